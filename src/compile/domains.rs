//! Declared types: `whole 0..10`, `low | normal | high`, `list of text`.

use super::builder::Builder;
use super::check::{Scratch, Typed};
use super::context::{Context, Place};
use super::errors::{DeclarationError, Sought, unknown};
use super::index::Definition;
use crate::base::limits;
use crate::base::problem::closest;
use crate::ir::{Domain, Formula, Shape, SystemId, Type};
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
            let measure = ty.items().shape.measure();
            let expected = measure.map_or(Type::unknown(), |measure| Shape::amount(measure).into());
            let expr = builder.check(context, scratch, |checker| checker.expect(limit, &expected));
            Some(builder.formula(expr))
        })
    }
}

/// Reads a declared type, and makes its words known to the system.
pub(super) fn read<'a>(builder: &mut Builder<'a>, system: SystemId, written: &'a ast::Domain) -> Written<'a> {
    let domain = Domain { written: builder.sources.text(written.span).into(), ..Domain::default() };
    let mut reader = Reader { builder, system, found: Written { domain, limits: Limits::default() } };
    let ty = reader.union(written, 0);
    let mut found = reader.found;
    let words = ty.items().words;
    found.domain.ty = ty;
    let word_sets = &mut builder.program[system].word_sets;
    if !words.is_empty() && !word_sets.contains(&words) {
        word_sets.push(words);
    }
    found
}

/// The first value of `var name: domain = value`, with the variable's type.
pub(super) fn variable<'a>(
    builder: &mut Builder<'a>,
    context: &Context,
    scratch: &mut Scratch,
    domain: Option<&'a ast::Domain>,
    value: &ast::Expr,
) -> Typed {
    let declared = domain.map(|domain| read(builder, context.system, domain).domain.ty);
    builder.check(context, scratch, |checker| match declared {
        Some(ty) => Typed { expr: checker.expect(value, &ty), ty },
        None => checker.check(value, None),
    })
}

struct Reader<'b, 'a> {
    builder: &'b mut Builder<'a>,
    system: SystemId,
    found: Written<'a>,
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
                        return Type::unknown();
                    }
                    follows_a_word |= is_word;
                    named
                }
                Alternative::Range(low, high) => {
                    self.found.limits = Limits { low: low.as_ref(), high: high.as_ref() };
                    if ty.has(Shape::AMOUNT) { Type::default() } else { range_shape(self.found.limits).into() }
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
        let own = aliases.keys().chain(system.kinds.keys()).map(|word| word.as_str());
        let types: Vec<String> = built_in.chain(own).map(String::from).collect();
        let stands_alone = alternatives == 1 && !aliases.values().any(|(_, alias)| alias.span == name.span);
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

/// A range with no type before it takes its type from its limits.
fn range_shape(limits: Limits) -> Shape {
    let shape: Shape = [limits.low, limits.high].into_iter().flatten().map(literal_shape).collect();
    if shape.intersects(Shape::DURATION | Shape::DISTANCE) { shape - Shape::NUMBER } else { shape | Shape::WHOLE }
}

fn literal_shape(limit: &ast::Expr) -> Shape {
    match &limit.kind {
        ExprKind::Literal(value) => Shape::of(value),
        ExprKind::Negative(inner) => literal_shape(inner),
        _ => Shape::empty(),
    }
}
