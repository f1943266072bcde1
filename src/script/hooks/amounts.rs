//! Exact fractions and units in hooks, through the rules' own arithmetic.

use super::convert::{Amount, from_rhai, to_rhai};
use super::host::{Reply, give, with_host};
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Comparison, Value, unit};
use crate::engine::Fault;
use crate::ir::{Builtin, Type};
use rhai::{Dynamic, Engine, INT};

pub(super) const FUNCTIONS: [&str; 14] = [
    "fraction", "seconds", "minutes", "hours", "days", "yards", "feet", "metres", "miles", "floor", "ceil", "round",
    "min", "max",
];

const OPERATORS: [(&str, Arithmetic); 6] = [
    ("+", Arithmetic::Add),
    ("-", Arithmetic::Subtract),
    ("*", Arithmetic::Multiply),
    ("/", Arithmetic::Divide),
    ("min", Arithmetic::Min),
    ("max", Arithmetic::Max),
];

const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<", Comparison::Less),
    ("<=", Comparison::AtMost),
    (">", Comparison::Greater),
    (">=", Comparison::AtLeast),
];

fn apply(operator: Arithmetic, left: &Value, right: &Value) -> Reply<Dynamic> {
    with_host(|host| {
        let result = host.run().apply(operator, left, right, Span::NOWHERE)?;
        host.charge(if let Value::Dice(dice) = &result { dice.addends.len() * 256 } else { 0 })
            .map(|()| to_rhai(&host.run(), result))
    })
}

fn number(value: &Dynamic) -> Reply<Value> {
    with_host(|host| from_rhai(&host.run(), value, &Type::default()))
}

/// Registers a function of two amounts, either of which may be a plain integer.
fn of_two<T: Clone + Send + Sync + 'static>(
    rhai: &mut Engine,
    name: &str,
    work: impl Fn(&Value, &Value) -> Reply<T> + Copy + Send + Sync + 'static,
) {
    rhai.register_fn(name, move |a: Amount, b: Amount| work(&a.0, &b.0));
    rhai.register_fn(name, move |a: Amount, b: INT| work(&a.0, &Value::whole(b)));
    rhai.register_fn(name, move |a: INT, b: Amount| work(&Value::whole(a), &b.0));
}

pub(super) fn register(rhai: &mut Engine) {
    rhai.register_type_with_name::<Amount>("amount");
    for (name, operator) in OPERATORS {
        of_two(rhai, name, move |a, b| apply(operator, a, b));
    }
    for (name, comparison) in COMPARISONS {
        of_two(rhai, name, move |a, b| {
            with_host(|_| comparison.holds(a, b).map_err(|trouble| Fault::trouble(Span::NOWHERE, trouble)))
        });
    }
    rhai.register_fn("-", |a: Amount| apply(Arithmetic::Multiply, &Value::whole(-1), &a.0));
    rhai.register_fn("fraction", |a: Dynamic, b: Dynamic| apply(Arithmetic::Divide, &number(&a)?, &number(&b)?));
    for name in FUNCTIONS {
        if let Some((size, measure)) = unit::named(name).filter(|_| name != "min") {
            rhai.register_fn(name, move |count: Dynamic| {
                apply(Arithmetic::Multiply, &number(&count)?, &Value::Amount(size, measure))
            });
        }
    }
    for (name, builtin) in
        [("floor", Builtin::Floor), ("ceil", Builtin::Ceil), ("round", Builtin::Round), ("abs", Builtin::Abs)]
    {
        rhai.register_fn(name, move |amount: Dynamic| -> Reply<Dynamic> {
            let amount = number(&amount)?;
            give(|host| host.run().builtin(builtin, &amount, &Value::None, Span::NOWHERE))
        });
    }
    for name in ["to_string", "to_debug"] {
        rhai.register_fn(name, |amount: Amount| amount.0.to_string());
    }
}
