//! The units that a system declares: `unit lb of weight`, `unit ton, tons = 2000 lb`, `unit round, rounds = 6 s`.

use crate::base::value::{DeclaredUnit, Measure, Number, Scale, Value, Word, unit};
use crate::compile::builder::Builder;
use crate::compile::check::Scratch;
use crate::compile::context::{Context, Place};
use crate::compile::errors::DeclarationError;
use crate::ir::{SystemId, Type};
use crate::syntax::ast::{self, Name, UnitSize};

/// A unit is defined by those before it. A measure is spelled by all its units, so it is made again at the end.
pub(super) fn declare(builder: &mut Builder, system: SystemId, units: &[&ast::Unit]) {
    let mut declared = Vec::new();
    for &written in units {
        let Some(one) = one_of(builder, system, written) else { continue };
        for &spelling in &written.spellings {
            let is_built_in = unit::named(spelling.word.as_str()).is_some();
            if is_built_in {
                builder.report(DeclarationError::BuiltInUnit(spelling.word).at(spelling.span));
            }
            builder.program[system].units.insert(spelling.word, one.clone());
        }
        declared.push((written, one));
    }
    let system = &mut builder.program[system];
    for (&name, scale) in &mut system.scales {
        let first = Measure::Declared(*scale);
        let of_it = declared.iter().filter_map(|(written, one)| match *one {
            Value::Amount(size, measure) if measure == first => Some(spelled(written, size)),
            _ => None,
        });
        *scale = Scale::new(name, of_it.collect()).unwrap_or(*scale);
        for one in system.units.values_mut() {
            if let Value::Amount(_, measure) = one
                && *measure == first
            {
                *measure = Measure::Declared(*scale);
            }
        }
    }
}

fn spelled(written: &ast::Unit, size: Number) -> DeclaredUnit {
    let singular = written.spellings[0].word;
    let plural: Word = written.spellings.get(1).map_or(singular, |plural| plural.word);
    DeclaredUnit { singular, plural, size }
}

fn one_of(builder: &mut Builder, system: SystemId, written: &ast::Unit) -> Option<Value> {
    let size = match &written.size {
        &UnitSize::BaseOf(measure) => return new_measure(builder, system, measure, written),
        UnitSize::Equals(size) => size,
    };
    let context = Context::new(system, Place::Constant);
    let one = builder.check(&context, &mut Scratch::default(), |checker| checker.constant(size, &Type::unknown()))?;
    if !matches!(one, Value::Amount(amount, measure) if amount > Number::ZERO && measure != Measure::Plain) {
        builder.report(DeclarationError::UnitWithoutSize(written.spellings[0].word).at(size.span));
        return None;
    }
    Some(one)
}

fn new_measure(builder: &mut Builder, system: SystemId, name: Name, written: &ast::Unit) -> Option<Value> {
    let is_taken =
        name.word == "duration" || name.word == "distance" || builder.program[system].scales.contains_key(&name.word);
    let Some(scale) = Scale::new(name.word, vec![spelled(written, Number::ONE)]).filter(|_| !is_taken) else {
        let unit = written.spellings[0].word;
        let error = match is_taken {
            true => DeclarationError::MeasureTwice { measure: name.word, unit },
            false => DeclarationError::UnitWithoutSize(unit),
        };
        builder.report(error.at(name.span));
        return None;
    };
    builder.program[system].scales.insert(name.word, scale);
    Some(Value::Amount(Number::ONE, Measure::Declared(scale)))
}
