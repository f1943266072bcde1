//! What is read at the end: the probes, whether anything was refused, and the fields that have changed.

use super::answer::Answer;
use super::course::{Slots, slots_read};
use super::memo::{Code, FrameId, Memo, Place, Setting, TaskId, Values, Work};
use super::question::{Question, slot_value, slots};
use crate::base::source::Span;
use crate::base::value::Value;
use crate::engine::{Eval, Outcome, WORLD};
use crate::ir::{Expr, ExprKind, RuleId, Shape};
use dashu_int::UBig;
use rustc_hash::FxHashMap;

pub(super) struct Figure {
    pub expr: Expr,
    pub task: TaskId,
    pub slots: Slots,
}

/// The probes have their own numbers, and the others follow.
pub(super) struct Figures {
    pub all: Vec<Figure>,
    pub refused: usize,
    fields: FxHashMap<Place, usize>,
}

/// The field at a place, if an answer tells of it.
pub(super) fn told_field(eval: &Eval, own_records: usize, Place { record, slot }: Place) -> Option<RuleId> {
    let is_the_tables = record != WORLD && (record.0 as usize) < own_records;
    let field = is_the_tables.then(|| eval.program()[eval.state()[record].kind].slots[slot]);
    field.filter(|&field| eval.program()[field].is_writable())
}

impl Figures {
    pub fn new(memo: &mut Memo, question: &Question) -> Self {
        let mut figures = Self { all: Vec::new(), refused: question.probes.len(), fields: FxHashMap::default() };
        for expr in question.probes.iter().cloned().chain([slot_value(slots::REFUSED, Shape::YES_NO)]) {
            figures.add(memo, expr);
        }
        figures
    }

    fn add(&mut self, memo: &mut Memo, expr: Expr) -> usize {
        let setting = Setting { figure: Some(self.all.len()), ..Setting::of(FrameId::NONE) };
        let task = memo.task(Work::Value(Code::owned(expr.clone())), setting);
        self.all.push(Figure { slots: slots_read(&expr).collect(), expr, task });
        self.all.len() - 1
    }

    /// `None` unless an answer tells of it.
    pub fn of_field(&mut self, memo: &mut Memo, place: Place) -> Option<usize> {
        if let Some(&known) = self.fields.get(&place) {
            return Some(known);
        }
        let own_records = memo.pool.first;
        let field = told_field(&memo.run(), own_records, place)?;
        let node = |kind| Expr::new(Span::NOWHERE, Shape::OTHER, kind);
        let record = node(ExprKind::Constant(Value::Record(place.record)));
        let figure = self.add(memo, node(ExprKind::Get(Box::new(record), field)));
        self.fields.insert(place, figure);
        Some(figure)
    }

    /// Adds some trials that ended alike to a sample. Every value is a leaf.
    pub fn count(
        &mut self,
        memo: &mut Memo,
        values: &mut Values,
        with_fields: bool,
        trials: &UBig,
        answer: &mut Answer,
    ) -> Outcome<()> {
        let mut asked: Vec<(usize, Option<Place>)> = (0..self.refused).map(|probe| (probe, None)).collect();
        if with_fields {
            let changed = memo.places.variables.iter().filter(|variable| values[variable.now] != variable.start);
            for place in changed.map(|variable| variable.place).collect::<Vec<_>>() {
                asked.extend(self.of_field(memo, place).map(|figure| (figure, Some(place))));
            }
        }
        for (figure, place) in asked {
            let leaf = memo.perform(self.all[figure].task, values)?;
            let tally = match place {
                Some(Place { record, slot }) => answer.fields.entry((record, slot)).or_default(),
                None => &mut answer.probes[figure],
            };
            let outcome = memo.diagrams.leaves.outcome(leaf);
            if let Err(fault) = tally.count(&memo.run(), self.all[figure].expr.span, outcome, trials) {
                answer.fail(fault, trials);
                break;
            }
        }
        if memo.perform(self.all[self.refused].task, values)? == super::diagram::Node::YES {
            answer.refused += trials;
        }
        Ok(())
    }
}
