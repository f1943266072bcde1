//! A spell's `requires`: a condition on a character, in which a name in quotes is a spell that they know.

use super::Compiler;
use super::context::{Context, Place};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::Word;
use crate::ir::{Need, SystemId};
use crate::syntax::ast::{self, ExprKind, Operator};

impl Compiler<'_> {
    pub(super) fn need(&mut self, system: SystemId, written: &ast::Expr) -> Need {
        stacker::maybe_grow(128 << 10, 4 << 20, || match &written.kind {
            ExprKind::Binary(Operator::And, left, right) => {
                Need::All(vec![self.need(system, left), self.need(system, right)]).flattened()
            }
            ExprKind::Binary(Operator::Or, left, right) => {
                Need::Any(vec![self.need(system, left), self.need(system, right)]).flattened()
            }
            ExprKind::Not(inner) => Need::Not(Box::new(self.need(system, inner))),
            ExprKind::Text(name) => {
                if self.program.learning(system).is_none() {
                    let problem = Problem::new(
                        Code::Misplaced,
                        format!("nobody learns spells in {}, so none can be required", self.program[system].name),
                    );
                    self.problems
                        .push(problem.at(name.span).help("the system needs a part such as `part knows of spell`"));
                }
                Need::Spell(self.program[system].spells.get(&Word::new(&name.text)).copied(), name.span)
            }
            _ => {
                let context =
                    Context { this: Some(self.program[system].character), ..Context::new(system, Place::Rule) };
                let test = self.lower(&context, |checker| checker.condition(written));
                let list = self.program.learning(system).map(|learning| learning.1);
                let mut waiting: Vec<_> = test.expr.walk().filter_map(|(expr, _)| expr.rule()).collect();
                let mut seen = rustc_hash::FxHashSet::default();
                while let Some(rule) = waiting.pop() {
                    waiting.extend(self.program[rule].reads.iter().filter(|_| !seen.contains(&rule)));
                    seen.insert(rule);
                }
                Need::Test { counts_spells: list.is_some_and(|list| seen.contains(&list)), test }
            }
        })
    }
}
