//! Declared types: `whole 0..10`, `low | normal | high`, `list of text`.

use super::Compiler;
use super::context::{Context, Place};
use super::gather::unknown;
use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::{Problem, closest};
use crate::ir::{Domain, Shape, SystemId, Type};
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

pub(super) type Limits<'a> = [Option<&'a ast::Expr>; 2];

impl<'a> Compiler<'a> {
    /// The domain without its limits, which may read rules whose types are not known yet.
    pub(super) fn declared_domain(&mut self, system: SystemId, written: &'a ast::Domain) -> (Domain, Limits<'a>) {
        let mut found = (Domain { written: self.sources.text(written.span).into(), ..Domain::default() }, [None; 2]);
        found.0.ty = self.alternatives(system, written, &mut found, 0);
        let words = found.0.ty.items().words;
        if !words.is_empty() && !self.program[system].word_sets.contains(&words) {
            self.program[system].word_sets.push(words);
        }
        found
    }

    fn alternatives(
        &mut self,
        system: SystemId,
        written: &'a ast::Domain,
        found: &mut (Domain, Limits<'a>),
        depth: usize,
    ) -> Type {
        if depth > limits::NESTING {
            self.problems.push(Problem::new(Code::Cycle, "this type is made from itself").at(written.span));
            return Type::unknown();
        }
        let mut ty = Type::default();
        let mut follows_a_word = false;
        for alternative in &written.alternatives {
            let more = match alternative {
                Alternative::Word(name) => Type { words: vec![name.word], ..Type::default() },
                Alternative::ListOf(items) => self.alternatives(system, items, found, depth + 1).list(),
                Alternative::Named(name) => match self.gathered[system.0 as usize].types.get(&name.word) {
                    Some(alias) => self.alternatives(system, alias, found, depth + 1),
                    None => self.named_type(system, *name, written.alternatives.len()),
                },
                Alternative::Range(low, high) => {
                    found.1 = [low.as_ref(), high.as_ref()];
                    let shape =
                        low.iter().chain(high).fold(Shape::empty(), |shape, limit| shape | literal_shape(limit));
                    match shape {
                        _ if ty.has(Shape::AMOUNT) => Shape::empty(),
                        _ if shape.intersects(Shape::DURATION | Shape::DISTANCE) => shape - Shape::NUMBER,
                        _ => shape | Shape::WHOLE,
                    }
                    .into()
                }
                Alternative::Literal(literal) => {
                    let context = Context::new(system, Place::Constant);
                    let value = self.checking(&context, &mut Default::default(), |checker| {
                        checker.constant(literal, &Type::unknown())
                    });
                    found.0.only.extend(value.clone());
                    value.as_ref().map_or(Type::unknown(), Type::of)
                }
            };
            if let Alternative::Named(name) = alternative {
                let is_word = more.words == [name.word];
                let is_alias = self.gathered[system.0 as usize].types.contains_key(&name.word);
                if follows_a_word && !is_word && !is_alias && name.word != "none" && !more.is_unknown() {
                    self.problems.push(type_among_words(*name));
                    return Type::unknown();
                }
                follows_a_word |= is_word;
            }
            follows_a_word |= matches!(alternative, Alternative::Word(_));
            ty = ty.union(&more);
            // One loop is enough to report, and following each of its branches would never end.
            if ty.is_unknown() {
                break;
            }
        }
        ty
    }

    fn named_type(&mut self, system: SystemId, name: Name, alternatives: usize) -> Type {
        let declared = &self.program[system];
        let known = SHAPES.iter().find(|(spelling, _)| name.word == *spelling).map(|(_, shape)| Type::from(*shape));
        let known = known.or(match name.word.as_str() {
            "point" => Some(Type::point()),
            "lasting" => Some(Type::lasting()),
            "character" => Some(declared.character.into()),
            "spell" => Some(declared.spell.into()),
            _ => None,
        });
        // A part's name means the part where it stands alone or with `none`; among other words it is a word.
        let part = declared.kinds.get(&name.word).filter(|_| alternatives <= 2).map(|&kind| Type::from(kind));
        if let Some(ty) = known.or(part) {
            return ty;
        }
        let builtin = SHAPES.iter().map(|shape| shape.0).chain(["point", "lasting", "character", "spell"]);
        let own = self.gathered[system.0 as usize].types.keys().chain(declared.kinds.keys()).map(|word| word.as_str());
        let types: Vec<String> = builtin.chain(own).map(String::from).collect();
        let is_alias = self.gathered[system.0 as usize].types.values().any(|alias| alias.span == name.span);
        if (alternatives == 1 && !is_alias)
            || (name.word.as_str().len() > 5
                && closest(name.word.as_str(), &types[..7]).is_some_and(|near| near.len() > 5))
        {
            self.problems.push(unknown("type", name, types));
            return Type::unknown();
        }
        Type { words: vec![name.word], ..Type::default() }
    }

    pub(super) fn lower_limits(
        &mut self,
        context: &Context,
        limits: Limits,
        domain: &Type,
    ) -> [Option<crate::ir::Formula>; 2] {
        let measure = domain.items().shape.measure();
        let expected = measure.map_or(Type::unknown(), |measure| Shape::amount(measure).into());
        limits.map(|limit| limit.map(|limit| self.lower(context, |checker| checker.expect(limit, &expected))))
    }
}

fn type_among_words(name: Name) -> Problem {
    let word = name.word;
    Problem::new(Code::Ambiguous, format!("`{word}` is the name of a type, but here it follows a word"))
        .at(name.span)
        .help(format!("for the word, write `word {word}`; for the type, put `{word}` before the words"))
}

fn literal_shape(limit: &ast::Expr) -> Shape {
    match &limit.kind {
        ExprKind::Literal(value) => Shape::of(value),
        ExprKind::Negative(inner) => literal_shape(inner),
        _ => Shape::empty(),
    }
}
