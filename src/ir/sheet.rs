//! A spell, character or part as its file gives it.

use super::{ActionId, Domain, Formula, Handler, KindId, Need, Rule};
use crate::base::source::Span;
use crate::base::value::{SheetId, Value, Word};
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Sheet {
    pub name: Arc<str>,
    pub key: Word,
    pub span: Span,
    pub kind: KindId,
    /// For a part, the spell or character that has it.
    pub owner: Option<SheetId>,
    /// A character, and not a creature that waits to be added.
    pub at_table: bool,
    pub settings: Vec<Setting>,
    pub choices: Vec<Choice>,
    pub handlers: Vec<Handler>,
    /// The action that casts it.
    pub action: Option<ActionId>,
    pub requires: Option<(Span, Need)>,
}

impl Sheet {
    #[inline]
    pub fn setting(&self, slot: usize) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.slot == slot)
    }

    /// What it has for a field, written or by default, unless that is a formula.
    pub fn constant<'a>(&'a self, field: &'a Rule) -> Option<&'a Value> {
        match self.setting(field.slot).filter(|_| field.is_writable()).map(|setting| &setting.written) {
            Some(Written::Constant(value)) => Some(value),
            Some(Written::Formula(_)) => None,
            None => field.constant(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Setting {
    pub slot: usize,
    pub span: Span,
    pub written: Written,
}

#[derive(Debug)]
pub(crate) enum Written {
    Constant(Value),
    Formula(Formula),
}

#[derive(Debug)]
pub(crate) struct Choice {
    pub name: Word,
    pub span: Span,
    pub domain: Domain,
    pub default: Option<Formula>,
    /// With `ask`, what the GM should know.
    pub hint: Option<Arc<str>>,
}
