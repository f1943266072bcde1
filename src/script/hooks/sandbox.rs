//! The Rhai engine. It starts with nothing, and gets only functions that cannot reach outside or run away.

use super::error::{HookError, HookLimit};
use super::host::{may_go_on, with_host};
use super::{amounts, calls, collections, game, order, switch};
use crate::base::limits;
use rhai::packages::{ArithmeticPackage, BasicIteratorPackage, BasicStringPackage, LogicPackage, Package};
use rhai::{Dynamic, Engine, EvalAltResult, LexError, Token};
use std::sync::LazyLock;

/// Ways to run code that `check` cannot see, to swallow an error, or to copy a value uncounted.
pub(super) const DISABLED: [&str; 8] = ["eval", "Fn", "curry", "call", "try", "print", "debug", "is_def_fn"];

pub(super) static RHAI: LazyLock<Engine> = LazyLock::new(engine);

/// Rhai compares two texts by itself unless its operators take the slower road, so only a script that needs this gets it.
pub(super) static RHAI_FOR_WORDS: LazyLock<Engine> = LazyLock::new(|| {
    let mut rhai = engine();
    rhai.set_fast_operators(false);
    rhai
});

fn engine() -> Engine {
    let mut rhai = Engine::new_raw();
    let packages = [
        ArithmeticPackage::new().as_shared_module(),
        LogicPackage::new().as_shared_module(),
        BasicStringPackage::new().as_shared_module(),
        BasicIteratorPackage::new().as_shared_module(),
    ];
    for package in packages {
        rhai.register_global_module(package);
    }
    for symbol in DISABLED {
        rhai.disable_symbol(symbol);
    }
    // Every limit is set, because Rhai's defaults differ between debug and release builds.
    rhai.set_strict_variables(true)
        .set_fail_on_invalid_map_property(true)
        .set_allow_anonymous_fn(false)
        .set_max_strings_interned(0)
        .set_max_operations(limits::HOOK_OPERATIONS)
        .set_max_call_levels(limits::HOOK_CALLS)
        .set_max_expr_depths(limits::NESTING, limits::NESTING)
        .set_max_string_size(limits::HOOK_TEXT)
        .set_max_array_size(limits::HOOK_ITEMS)
        .set_max_map_size(limits::HOOK_ITEMS)
        .set_max_variables(256)
        .set_max_functions(4096)
        .on_progress(|operations| (operations % 16 == 0 && !may_go_on(16)).then_some(Dynamic::UNIT));
    // Rhai marks these callbacks as deprecated only to say that they may change.
    #[allow(deprecated)]
    rhai.on_parse_token(|token, _, _| match &token {
        Token::StringConstant(text) | Token::InterpolatedString(text) | Token::Identifier(text)
            if text.len() > limits::HOOK_LITERAL =>
        {
            Token::LexError(Box::new(LexError::StringTooLong(limits::HOOK_LITERAL)))
        }
        // As in the rules, it is a plain variable. Rhai's own would let a function change its argument uncounted.
        Token::Reserved(word) if word.as_str() == "this" => Token::Identifier(word.clone()),
        _ => token,
    });
    #[allow(deprecated)]
    rhai.on_var(|name, _, context| match context.scope().get(name) {
        Some(value) if value.is_int() => Ok(None),
        Some(value) => with_host(|host| host.charge_for(value)).map(|()| None),
        None => super::variables::cast_value(name),
    });
    #[allow(deprecated)]
    rhai.on_missing_function(|name, arguments, is_method, _| calls::missing(name, arguments, is_method));
    collections::register(&mut rhai);
    amounts::register(&mut rhai);
    game::register(&mut rhai);
    order::register(&mut rhai);
    switch::register(&mut rhai);
    rhai
}

pub(super) fn on_a_large_stack<T>(work: impl FnOnce() -> T) -> T {
    let needed = if cfg!(debug_assertions) { 32 << 20 } else { 4 << 20 };
    stacker::maybe_grow(needed, 2 * needed, work)
}

pub(super) fn classify(error: &EvalAltResult, has_target: bool) -> HookError {
    let text = error.to_string();
    let text = text.split(" (line ").next().unwrap_or_default();
    match error {
        EvalAltResult::ErrorTooManyOperations(_) => HookError::OverLimit(HookLimit::Operations),
        EvalAltResult::ErrorStackOverflow(_) => HookError::OverLimit(HookLimit::Calls),
        EvalAltResult::ErrorDataTooLarge(..) => HookError::OverLimit(HookLimit::ValueSize),
        EvalAltResult::ErrorAssignmentToConstant(name, _) => HookError::AssignsCastValue { name: name.clone() },
        EvalAltResult::ErrorRuntime(thrown, _) => HookError::Thrown { text: thrown.to_string() },
        EvalAltResult::ErrorFunctionNotFound(call, _) => HookError::NoOverload { call: call.clone() },
        EvalAltResult::ErrorDotExpr(..) | EvalAltResult::ErrorIndexingType(..) if text.contains("()") => {
            HookError::FieldOfNothing { has_target }
        }
        _ => HookError::Other { text: text.into() },
    }
}

/// A map that is written out is the one thing that Rhai builds, keys and all, where no callback sees it.
pub(super) fn bytes_per_operation(ast: &rhai::AST) -> usize {
    let mut most = 0;
    let mut visit = |path: &[rhai::ASTNode]| {
        if let Some(rhai::ASTNode::Expr(rhai::Expr::Map(map, _))) = path.last() {
            most = map.0.iter().map(|(key, _)| 256 + key.name.len()).fold(most, usize::max);
        }
        true
    };
    on_a_large_stack(|| ast.walk(&mut visit));
    most
}
