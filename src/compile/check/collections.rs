//! Lists, sets, bags, maps and structures: how they are written, and how their insides are read.
//!
//! `[a: 1]` is whichever of the last three is expected. Where nothing is, plain names make it a structure.

use super::access::Arguments;
use super::{Checker, Typed};
use crate::base::source::Span;
use crate::base::value::{Quantifier, Trouble, Value, Word, map};
use crate::compile::errors::{ExpressionError, SheetError};
use crate::ir::{self, Builtin, Collection, Entries, ExprKind as Ir, Shape, Type};
use crate::syntax::ast::{self, ExprKind, Name};

type Written = [(ast::Expr, ast::Expr)];

pub(super) fn list(checker: &mut Checker, span: Span, items: &[ast::Expr], hint: Option<&Type>) -> Typed {
    if let Some(map) = hint.filter(|hint| items.is_empty() && hint.item.is_none() && hint.map().is_some()) {
        return Typed::new(span, Ir::Constant(Value::Map([].into())), map.clone().without(Shape::NONE));
    }
    let item = hint.map(Type::items);
    let mut list = Typed::list(span, items.iter().map(|written| checker.check(written, item.as_ref())).collect());
    if let (Ir::Constant(value), Some(hint)) = (&mut list.expr.kind, hint)
        && hint.collection != Collection::List
    {
        *value = Value::list(ir::sorted(&hint.items().words, value.items()));
    }
    list
}

/// The value as a set or bag of type `ty` holds it. Whatever has such a type has been through this, and so they compare.
pub(in crate::compile) fn arranged(value: ir::Expr, ty: &Type) -> ir::Expr {
    let builtin = match ty.collection {
        Collection::List => return value,
        Collection::Bag => Builtin::AsBag,
        Collection::Set => Builtin::AsSet,
    };
    let ir::Expr { span, shape, .. } = value;
    if let Some(constant) = value.constant() {
        return ir::Expr { span, shape, kind: Ir::Constant(ty.arranged(constant.clone())) };
    }
    let words = Typed::constant(span, Value::list(ty.items().words.into_iter().map(Value::Word)));
    Typed::builtin(span, builtin, [value, words.expr], shape).expr
}

/// The same for a value that may be arranged already.
pub(super) fn arranged_like(typed: Typed, ty: &Type) -> Typed {
    let is_arranged = || typed.ty.collection == ty.collection && typed.ty.items().words == ty.items().words;
    if ty.collection == Collection::List || is_arranged() {
        return typed;
    }
    Typed { expr: arranged(typed.expr, ty), ty: typed.ty }
}

pub(super) fn entries(checker: &mut Checker, span: Span, written: &Written, hint: Option<&Type>) -> Typed {
    if let Some(bag) = hint.filter(|hint| hint.collection == Collection::Bag && hint.items().entries.is_none()) {
        return self::bag(checker, span, written, bag);
    }
    let is_name = |(key, _): &(ast::Expr, ast::Expr)| name_of(checker, key).is_some();
    match hint.and_then(|hint| hint.items().entries) {
        Some(expected) if expected.fields.is_empty() => self::map(checker, span, written, &expected),
        None if !written.iter().all(is_name) => {
            self::map(checker, span, written, &Entries::map(Type::unknown(), Type::unknown()))
        }
        expected => structure(checker, span, written, expected.as_deref()),
    }
}

/// A name in round brackets is a formula.
fn name_of(checker: &Checker, key: &ast::Expr) -> Option<Name> {
    let ExprKind::Name(word) = key.kind else { return None };
    (!checker.sources.text(key.span).starts_with('(')).then_some(Name { word, span: key.span })
}

fn folded(checker: &mut Checker, span: Span, constant: Result<Value, Trouble>, ty: Type) -> Typed {
    match constant {
        Ok(value) => Typed::new(span, Ir::Constant(ty.arranged(value)), ty),
        Err(trouble) => checker.report(span, ExpressionError::Arithmetic(trouble)),
    }
}

fn joined(checker: &mut Checker, span: Span, keys: Vec<Typed>, values: Vec<Typed>, ty: Entries) -> Typed {
    let keys = Typed::list(span, keys);
    let values = Typed::list(span, values);
    match keys.expr.constant().zip(values.expr.constant()) {
        _ if keys.ty.is_unknown() || values.ty.is_unknown() => Typed::unknown(span),
        Some((keys, values)) => folded(checker, span, map::of(keys.items(), values.items()), ty.into()),
        None => Typed::builtin(span, Builtin::Map, [keys.expr, values.expr], ty),
    }
}

fn map(checker: &mut Checker, span: Span, written: &Written, expected: &Entries) -> Typed {
    let mut keys = Vec::new();
    let mut values = Vec::new();
    for (key, value) in written {
        keys.push(checker.fitted(key, &expected.key));
        values.push(checker.fitted(value, &expected.value));
    }
    let union = |all: &[Typed]| all.iter().fold(Type::default(), |ty, one| ty.union(&one.ty));
    let ty = Entries::map(union(&keys), union(&values));
    joined(checker, span, keys, values, ty)
}

fn bag(checker: &mut Checker, span: Span, written: &Written, ty: &Type) -> Typed {
    let counts = map(checker, span, written, &Entries::map(ty.items(), Shape::WHOLE.into()));
    let ty = ty.clone().without(Shape::NONE);
    match counts.expr.constant() {
        _ if counts.ty.is_unknown() => counts,
        Some(counts) => folded(checker, span, map::spread(counts.entries()), ty),
        None => {
            let spread = Typed::builtin(span, Builtin::Spread, [counts.expr], ty.clone());
            Typed { expr: arranged(spread.expr, &ty), ty }
        }
    }
}

fn structure(checker: &mut Checker, span: Span, written: &Written, expected: Option<&Entries>) -> Typed {
    let mut fields: Vec<(Name, Typed)> = Vec::new();
    for (key, value) in written {
        let name =
            name_of(checker, key).unwrap_or(Name { word: Word::new(checker.sources.text(key.span)), span: key.span });
        if let Some((first, _)) = fields.iter().find(|(earlier, _)| earlier.word == name.word) {
            return checker.report(span, SheetError::WrittenTwice(name.word).at(name.span).at(first.span));
        }
        let value = match expected.map(|expected| (expected, expected.field(name.word))) {
            Some((_, Some(ty))) => checker.fitted(value, ty),
            Some((expected, None)) => return no_such_field(checker, name, expected),
            None => checker.check(value, None),
        };
        fields.push((name, value));
    }
    if let Some(expected) = expected {
        let is_given = |name: Word| fields.iter().any(|(given, _)| given.word == name);
        if let Some(&(missing, _)) = expected.fields.iter().find(|(name, ty)| !is_given(*name) && !ty.has(Shape::NONE))
        {
            return checker.report(span, ExpressionError::LacksField(missing));
        }
        fields.sort_by_key(|(name, _)| expected.key.words.iter().position(|&word| word == name.word));
    }
    let own = || Entries::structure(fields.iter().map(|(name, value)| (name.word, value.ty.clone())).collect());
    let ty = expected.cloned().unwrap_or_else(own);
    let (keys, values) = fields.into_iter().map(|(name, value)| (key_of(name), value)).unzip();
    joined(checker, span, keys, values, ty)
}

fn key_of(field: Name) -> Typed {
    Typed::constant(field.span, Value::Word(field.word))
}

fn no_such_field(checker: &mut Checker, name: Name, entries: &Entries) -> Typed {
    let problem = ExpressionError::NoSuchEntry(name.word).at(name.span);
    checker.report(name.span, problem.suggest(name.word.as_str(), &entries.key.words))
}

/// `base.name`, where the base is no record: a field of a structure, or that field of each item of a list.
pub(super) fn field(checker: &mut Checker, base: Typed, name: Name, arguments: Arguments) -> Typed {
    let span = base.expr.span.to(name.span);
    let item = base.ty.items();
    if base.ty.is_unknown() {
        return Typed::unknown(span);
    }
    if base.ty.item.is_some() && (item.kind.is_some() || item.entries.is_some()) {
        return field_of_each(checker, span, base, name, arguments);
    }
    let Some(entries) = base.ty.entries.as_deref().filter(|_| arguments.is_none()) else {
        let operand = checker.operators().operand(&base);
        return checker.report(span, ExpressionError::HasNoFields(operand));
    };
    let ty = match entries.field(name.word) {
        Some(ty) => ty.clone().or(base.ty.shape & Shape::NONE),
        None if entries.key.words.contains(&name.word) => entries.value.clone().or(Shape::NONE),
        None => return no_such_field(checker, name, entries),
    };
    Typed::builtin(span, Builtin::Entry, [base.expr, key_of(name).expr], ty)
}

/// Fields that are lists are joined into one.
fn field_of_each(checker: &mut Checker, span: Span, list: Typed, name: Name, arguments: Arguments) -> Typed {
    let local = checker.hidden_local();
    let item = Typed::new(list.expr.span, Ir::Local(local), list.ty.items());
    let Typed { expr: body, ty } = checker.field(item, name, arguments);
    if ty.is_unknown() {
        return Typed::unknown(span);
    }
    let each = ir::Each { quantifier: Quantifier::Each, generators: vec![(local, list.expr)], filter: None, body };
    let each = Typed::new(span, Ir::Each(Box::new(each)), ty.clone().list());
    if ty.item.is_none() || ty.has(Shape::POINT) {
        return each;
    }
    Typed::builtin(span, Builtin::Flatten, [each.expr], ty.items().list())
}

/// `base[key]`: an entry of a map, or how many of a thing a bag holds.
pub(super) fn entry(checker: &mut Checker, span: Span, base: Typed, key: &ast::Expr) -> Typed {
    let Some(entries) = &base.ty.entries else {
        let thing = checker.expect(key, &base.ty.items());
        return Typed::builtin(span, Builtin::Copies, [base.expr, thing], Shape::WHOLE);
    };
    let key = checker.expect(key, &entries.key);
    let ty = entries.value.clone().or(Shape::NONE);
    Typed::builtin(span, Builtin::Entry, [base.expr, key], ty)
}

/// To go through a map is to go through its keys.
pub(super) fn keys_of_a_map(listed: Typed) -> Typed {
    match listed.ty.map().filter(|_| listed.ty.item.is_none()) {
        Some(map) => Typed::builtin(listed.expr.span, Builtin::Keys, [listed.expr], map.key.clone().list()),
        None => listed,
    }
}

/// `pick from LIST`, or from a map of weights.
pub(super) fn pick(checker: &mut Checker, span: Span, written: &ast::Expr) -> Typed {
    let weights = Type::from(Entries::map(Type::unknown(), Shape::WHOLE.into()));
    let hint = matches!(written.kind, ExprKind::Entries(_)).then_some(&weights);
    let things = checker.with_rolling(false, |checker| checker.check(written, hint));
    let ty = match (&things.ty.item, &things.ty.entries) {
        _ if things.ty.is_unknown() => return Typed::unknown(span),
        (Some(item), _) => Type::clone(item),
        (None, Some(entries)) if entries.value.has(Shape::NUMBER) => entries.key.clone(),
        _ => {
            let operand = checker.operators().operand(&things);
            return checker.report(span, ExpressionError::NotAList(operand));
        }
    };
    let has_something = |value: &Value| match value {
        Value::Map(weights) => weights.iter().any(|(_, weight)| *weight != Value::whole(0)),
        list => !list.items().is_empty(),
    };
    let ty = if things.expr.constant().is_some_and(has_something) { ty } else { ty.or(Shape::NONE) };
    Typed::new(span, Ir::Pick(things.boxed()), ty)
}

/// What `draw` gives. With no count, that is one thing.
pub(in crate::compile) fn draw(checker: &mut Checker, written: &ast::Draw) -> Typed {
    let span = written.span;
    let bag = checker.check(&written.from, None);
    if bag.expr.has_roll() {
        return checker.report(written.from.span, ExpressionError::RolledInPlace);
    }
    let count = match &written.count {
        Some(count) => checker.with_rolling(true, |checker| checker.expect(count, &Shape::WHOLE.into())),
        None => Typed::constant(span, Value::whole(1)).expr,
    };
    let Some(item) = bag.ty.item.as_deref().cloned() else {
        let operand = checker.operators().operand(&bag);
        return if bag.ty.is_unknown() {
            bag
        } else {
            checker.report(written.from.span, ExpressionError::NothingToDrawFrom(operand))
        };
    };
    let ty = Type { collection: Collection::Bag, ..item.clone().list() };
    let is_from_a_list = bag.ty.collection == Collection::List;
    let drawn = Typed::new(span, Ir::Draw(bag.boxed(), Box::new(count)), ty);
    match written.count {
        None => Typed::builtin(span, Builtin::First, [drawn.expr], item),
        Some(_) if is_from_a_list => Typed { expr: arranged(drawn.expr, &drawn.ty), ty: drawn.ty },
        Some(_) => drawn,
    }
}
