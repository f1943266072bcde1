//! What each formula and instruction names and sets: def-use sets.
//!
//! These are what the code itself says. Which stored fields one run reaches through them is for `engine::watch` to log.

use super::{Expr, ExprKind, Formula, Local, Op, Program, RuleId};
use crate::base::value::Word;
use std::sync::OnceLock;

#[derive(Debug, Default)]
pub(crate) struct Access {
    /// The cells, fields, rules and functions that it names.
    pub rules: Vec<RuleId>,
    /// The cast's values that it finds by name.
    pub recalled: Vec<Word>,
    pub locals: Vec<Local>,
}

impl Access {
    pub fn of(expr: &Expr) -> Self {
        let mut access = Self::default();
        for (expr, _) in expr.walk() {
            access.rules.extend(expr.rule());
            match &expr.kind {
                ExprKind::Recall(name) => access.recalled.push(*name),
                ExprKind::Local(local) => access.locals.push(*local),
                _ => {}
            }
        }
        access
    }
}

/// Each formula's, worked out when first needed.
#[derive(Debug, Default)]
pub(crate) struct Accesses(OnceLock<Box<[OnceLock<Box<Access>>]>>);

impl Program {
    /// Only for a program that is complete.
    pub fn access(&self, formula: &Formula) -> &Access {
        let all = self.accesses.0.get_or_init(|| (0..self.formula_count).map(|_| OnceLock::new()).collect());
        all[formula.id as usize].get_or_init(|| Box::new(Access::of(&formula.expr)))
    }
}

impl Op {
    pub fn reads_local(&self, program: &Program, local: Local) -> bool {
        matches!(self, Self::Next { list, index, .. } if *list == local || *index == local)
            || self.formulas().into_iter().any(|formula| program.access(formula).locals.contains(&local))
    }

    /// The local whose earlier value it replaces without reading.
    pub fn defined_local(&self) -> Option<Local> {
        match *self {
            Self::Assign(local, _) | Self::Next { item: local, .. } => Some(local),
            Self::Ask(ref ask) => Some(ask.answer),
            _ => None,
        }
    }

    pub fn defined_cells(&self) -> &[RuleId] {
        match self {
            Self::Let(cells, _) => cells,
            Self::Change(cell, _) | Self::RollDefault(cell, _) => std::slice::from_ref(cell),
            _ => &[],
        }
    }
}
