//! Words are in the order of their type. The engine compares only numbers, so a word stands for its place in that order.

use super::Typed;
use super::operators::Operators;
use crate::base::source::Span;
use crate::base::value::{Value, Word};
use crate::compile::errors::ExpressionError;
use crate::ir::{self, Builtin, Shape, Type};

pub(super) struct Order(Vec<Word>);

impl Order {
    /// The order of the declared types that have all these words. It is reported if none has, or if two disagree.
    pub fn of(operators: &mut Operators, span: Span, types: &[&Type]) -> Option<Self> {
        let words = types.iter().fold(Type::default(), |all, ty| all.union(&ty.items())).words;
        let sets = &operators.program[operators.context.system].word_sets;
        let fitting: Vec<&Vec<Word>> = sets.iter().filter(|set| words.iter().all(|word| set.contains(word))).collect();
        let among = |set: &[Word]| set.iter().copied().filter(|word| words.contains(word)).collect::<Vec<_>>();
        match fitting.iter().min_by_key(|set| set.len()) {
            Some(order) if fitting.iter().all(|other| among(other) == among(order)) => Some(Self(order.to_vec())),
            found => {
                operators.faults.report(span, ExpressionError::NoOrder { words, has_several: found.is_some() });
                None
            }
        }
    }

    fn listed(&self, span: Span) -> ir::Expr {
        Typed::constant(span, Value::list(self.0.iter().copied().map(Value::Word))).expr
    }

    /// The place of a word, or of each word of a list.
    pub fn rank(&self, words: Typed) -> Typed {
        let span = words.expr.span;
        let place = Type::from(Shape::WHOLE | words.ty.shape & Shape::NONE);
        let ty = if words.ty.item.is_some() { place.list() } else { place };
        Typed::builtin(span, Builtin::Rank, [words.expr, self.listed(span)], ty)
    }

    /// The word in a place, or in each place of a list.
    pub fn word(&self, ranks: Typed) -> Typed {
        let span = ranks.expr.span;
        let word = Type { words: self.0.clone(), ..Type::default() }.or(ranks.ty.shape & Shape::NONE);
        let ty = if ranks.ty.item.is_some() { word.list() } else { word };
        Typed::builtin(span, Builtin::Ranked, [ranks.expr, self.listed(span)], ty)
    }

    /// With both ends included. A missing end is open.
    pub fn between(&self, ends: [Option<Value>; 2]) -> Vec<Value> {
        let words: Vec<Value> = self.0.iter().copied().map(Value::Word).collect();
        let [low, high] = ends.map(|end| words.iter().position(|word| Some(word) == end.as_ref()));
        words.get(low.unwrap_or(0)..high.map_or(words.len(), |high| high + 1)).unwrap_or_default().to_vec()
    }
}
