//! Declared types: `whole 0..10`, `low | normal | high`, `list of text`.

use super::builder::Builder;
use super::check::Scratch;
use super::context::{Context, Place};
use super::errors::{DeclarationError, SheetError, Sought, unknown};
use super::index::Definition;
use crate::base::limits;
use crate::base::problem::closest;
use crate::base::value::{Measure, Word};
use crate::ir::{Collection, Domain, Entries, Formula, Shape, SystemId, Type};
use crate::syntax::ast::{self, Alternative, ExprKind, Name};

const SHAPES: [(&str, Shape); 8] = [
    ("whole", Shape::WHOLE),
    ("number", Shape::NUMBER),
    ("yes_no", Shape::YES_NO),
    ("text", Shape::TEXT),
    ("duration", Shape::DURATION),
    ("distance", Shape::DISTANCE),
    ("dice", Shape::DICE.union(Shape::WHOLE)),
    ("none", Shape::NONE),
];

/// A domain without its limits, which may read rules whose types are not known yet.
pub(super) struct Written<'a> {
    pub domain: Domain,
    pub limits: Limits<'a>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Limits<'a> {
    low: Option<&'a ast::Expr>,
    high: Option<&'a ast::Expr>,
}

impl Limits<'_> {
    /// The low and high limits of a value of type `ty`.
    pub fn lower(
        self,
        builder: &mut Builder,
        context: &Context,
        scratch: &mut Scratch,
        ty: &Type,
    ) -> [Option<Formula>; 2] {
        [self.low, self.high].map(|limit| {
            let limit = limit?;
            let limited = ty.map().map_or_else(|| ty.items(), |map| map.value.clone());
            let measure = limited.shape.measure();
            let expected = measure.map_or(Type::unknown(), |measure| Shape::amount(measure).into());
            let expr = builder.check(context, scratch, |checker| checker.expect(limit, &expected));
            Some(builder.formula(expr))
        })
    }
}

/// Reads a declared type, and makes its words known to the system.
pub(super) fn read<'a>(builder: &mut Builder<'a>, system: SystemId, written: &'a ast::Domain) -> Written<'a> {
    let domain = Domain { written: builder.sources.text(written.span).into(), ..Domain::default() };
    let mut reader =
        Reader { builder, system, found: Written { domain, limits: Limits::default() }, inner_words: Vec::new() };
    let ty = reader.union(written, 0);
    let inner_words = reader.inner_words;
    let mut found = reader.found;
    let words = ty.items().words;
    found.domain.ty = ty;
    let word_sets = &mut builder.program[system].word_sets;
    for words in inner_words.into_iter().chain([words]) {
        if !words.is_empty() && !word_sets.contains(&words) {
            word_sets.push(words);
        }
    }
    found
}

/// Nothing holds a `var` or a result within limits, so it may not be given any.
pub(super) fn without_limits<'a>(builder: &mut Builder<'a>, system: SystemId, written: &'a ast::Domain) -> Type {
    if written.alternatives.iter().any(|alternative| matches!(alternative, Alternative::Range(..))) {
        builder.report(DeclarationError::LimitOnAVariable.at(written.span));
    }
    read(builder, system, written).domain.ty
}

/// A parameter is a number, unless it has a type.
pub(super) fn of_parameter<'a>(builder: &mut Builder<'a>, system: SystemId, parameter: &'a ast::Parameter) -> Type {
    parameter.domain.as_ref().map_or(Shape::NUMBER.into(), |domain| read(builder, system, domain).domain.ty)
}

struct Reader<'b, 'a> {
    builder: &'b mut Builder<'a>,
    system: SystemId,
    found: Written<'a>,
    /// The words of its keys, values and fields.
    inner_words: Vec<Vec<Word>>,
}

impl<'a> Reader<'_, 'a> {
    fn union(&mut self, written: &'a ast::Domain, depth: usize) -> Type {
        if depth > limits::NESTING {
            self.builder.report(DeclarationError::RecursiveType.at(written.span));
            return Type::unknown();
        }
        let aliases = &self.builder.gathered(self.system).types;
        let mut ty = Type::default();
        let mut follows_a_word = false;
        for alternative in &written.alternatives {
            let more = match alternative {
                Alternative::Word(name) => {
                    follows_a_word = true;
                    word(*name)
                }
                Alternative::ListOf(items) => self.union(items, depth + 1).list(),
                Alternative::SetOf(items) => {
                    Type { collection: Collection::Set, ..self.union(items, depth + 1).list() }
                }
                Alternative::BagOf(items) => {
                    Type { collection: Collection::Bag, ..self.union(items, depth + 1).list() }
                }
                Alternative::MapOf(keys, values) => {
                    let key = self.plain(keys, depth);
                    let value = self.union(values, depth + 1);
                    self.inner_words.push(value.items().words);
                    if key.is_unknown() || value.is_unknown() {
                        Type::unknown()
                    } else {
                        Entries::map(key, value).into()
                    }
                }
                Alternative::Structure(fields) => self.structure(fields, depth),
                Alternative::Named(name) => {
                    let alias = aliases.get(&name.word);
                    let named = match alias {
                        Some(&(declared, alias)) => {
                            self.builder.findings.index.refer(name.span, || Definition::Declaration(declared.span));
                            self.union(alias, depth + 1)
                        }
                        None => self.named(*name, written.alternatives.len()),
                    };
                    let is_word = named.words == [name.word];
                    if follows_a_word && !is_word && alias.is_none() && name.word != "none" && !named.is_unknown() {
                        self.builder.report(DeclarationError::TypeAmongWords(name.word).at(name.span));
                        // It is read on as a word, so that the others are still known.
                        ty = ty.union(&word(*name));
                        continue;
                    }
                    follows_a_word |= is_word;
                    named
                }
                Alternative::Range(low, high) => {
                    self.found.limits = Limits { low: low.as_ref(), high: high.as_ref() };
                    if ty.has(Shape::AMOUNT) { Type::default() } else { self.range_shape().into() }
                }
                Alternative::Literal(literal) => self.literal(literal),
            };
            ty = ty.union(&more);
            // One loop is enough to report, and following each of its branches would never end.
            if ty.is_unknown() {
                break;
            }
        }
        ty
    }

    /// A type inside another, where limits would have nothing to hold.
    fn plain(&mut self, written: &'a ast::Domain, depth: usize) -> Type {
        let outer =
            std::mem::replace(&mut self.found, Written { domain: Domain::default(), limits: Limits::default() });
        let ty = self.union(written, depth + 1);
        let Written { domain, limits } = std::mem::replace(&mut self.found, outer);
        if limits.low.or(limits.high).is_some() || !domain.only.is_empty() {
            self.builder.report(DeclarationError::LimitInside.at(written.span));
        }
        self.inner_words.push(ty.items().words);
        ty
    }

    fn structure(&mut self, written: &'a [(Name, ast::Domain)], depth: usize) -> Type {
        let mut fields: Vec<(Word, Type)> = Vec::new();
        for (name, domain) in written {
            if let Some((first, _)) = written[..fields.len()].iter().find(|(earlier, _)| earlier.word == name.word) {
                self.builder.report(SheetError::WrittenTwice(name.word).at(name.span).at(first.span));
            }
            let ty = self.plain(domain, depth);
            if ty.is_unknown() {
                return ty;
            }
            fields.push((name.word, ty));
        }
        Entries::structure(fields).into()
    }

    /// A range with no type before it takes its type from its limits.
    fn range_shape(&self) -> Shape {
        let limits = [self.found.limits.low, self.found.limits.high];
        let shape: Shape = limits.into_iter().flatten().map(|limit| self.literal_shape(limit)).collect();
        if shape.intersects(Shape::AMOUNT - Shape::NUMBER) { shape - Shape::NUMBER } else { shape | Shape::WHOLE }
    }

    fn literal_shape(&self, limit: &ast::Expr) -> Shape {
        match &limit.kind {
            ExprKind::Literal(value) => Shape::of(value),
            ExprKind::Negative(inner) => self.literal_shape(inner),
            ExprKind::Measured(_, unit) => {
                self.builder.program[self.system].units.get(&unit.name.word).map_or(Shape::empty(), Shape::of)
            }
            _ => Shape::empty(),
        }
    }

    fn literal(&mut self, literal: &ast::Expr) -> Type {
        let context = Context::new(self.system, Place::Constant);
        let scratch = &mut Scratch::default();
        let value = self.builder.check(&context, scratch, |checker| checker.constant(literal, &Type::unknown()));
        let Some(value) = value else { return Type::unknown() };
        let ty = Type::of(&value);
        self.found.domain.only.push(value);
        ty
    }

    /// A built-in type, a part, or else a word. It is one of so many `alternatives`.
    fn named(&mut self, name: Name, alternatives: usize) -> Type {
        let system = &self.builder.program[self.system];
        if let Some(&(_, shape)) = SHAPES.iter().find(|(spelling, _)| name.word == *spelling) {
            return shape.into();
        }
        if let Some(&scale) = system.scales.get(&name.word) {
            return Shape::amount(Measure::Declared(scale)).into();
        }
        match (name.word.as_str(), system.kinds.get(&name.word)) {
            ("point", _) => return Type::point(),
            ("lasting", _) => return Type::lasting(),
            ("character", _) => return system.character.into(),
            ("spell", _) => return system.spell.into(),
            // A part's name means the part where it stands alone or with `none`; among other words it is a word.
            (_, Some(&part)) if alternatives <= 2 => return part.into(),
            _ => {}
        }
        let aliases = &self.builder.gathered(self.system).types;
        let built_in = SHAPES.iter().map(|shape| shape.0).chain(["point", "lasting", "character", "spell"]);
        let own = aliases.keys().chain(system.kinds.keys()).chain(system.scales.keys()).map(|word| word.as_str());
        let types: Vec<String> = built_in.chain(own).map(String::from).collect();
        let is_only = |written: &[Alternative]| matches!(written, [Alternative::Named(only)] if only.span == name.span);
        let stands_alone = alternatives == 1 && !aliases.values().any(|(_, alias)| is_only(&alias.alternatives));
        // Short words are too often near a type's name by chance.
        let is_long = |word: &str| word.len() > 5;
        let spelling = name.word.as_str();
        let is_slip = is_long(spelling) && closest(spelling, &types[..SHAPES.len()]).is_some_and(|near| is_long(near));
        if stands_alone || is_slip {
            self.builder.report(unknown(Sought::Type, name, types));
            return Type::unknown();
        }
        word(name)
    }
}

fn word(name: Name) -> Type {
    Type { words: vec![name.word], ..Type::default() }
}
