//! What the passes find out besides the program: mistakes, and for an editor what each name means.

use super::errors::{Conflict, DeclarationError};
use super::index::Index;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::Word;
use crate::ir::{Origin, Program, VariantId};
use indexmap::IndexSet;

pub(super) struct Findings {
    pub problems: Vec<Problem>,
    pub clashes: Vec<Clash>,
    pub index: Index,
}

/// Two house rules that both replace or declare one thing.
pub(super) struct Clash {
    pub variants: [VariantId; 2],
    pub conflict: Conflict,
    pub name: Word,
    pub spans: [Span; 2],
}

/// A `replace`: who wrote it, and where.
#[derive(Clone, Copy)]
pub(super) struct Replacement {
    pub origin: Origin,
    pub span: Span,
}

impl Findings {
    pub fn new(index: Index) -> Self {
        Self { problems: Vec::new(), clashes: Vec::new(), index }
    }

    /// A house rule may replace what the system replaced in a group, but not what another house rule did.
    pub fn replaced_twice(&mut self, name: Word, first: Replacement, second: Replacement) {
        if first.origin == second.origin {
            self.problems.push(DeclarationError::ReplacedTwice(name).at(second.span).at(first.span));
        } else if let (Some(one), Some(other)) = (first.origin, second.origin) {
            let spans = [first.span, second.span];
            self.clashes.push(Clash { variants: [one, other], conflict: Conflict::Replace, name, spans });
        }
    }

    /// Turns the clashes into one problem for each pair of house rules.
    pub fn report_clashes(&mut self, program: &Program) {
        let key = |clash: &Clash| (clash.variants, clash.conflict);
        self.clashes.sort_by_key(key);
        for clashes in self.clashes.chunk_by(|a, b| key(a) == key(b)) {
            let first = &clashes[0];
            let names: IndexSet<Word> = clashes.iter().map(|clash| clash.name).collect();
            let error = DeclarationError::Clash {
                house_rules: first.variants.map(|variant| program[variant].name),
                conflict: first.conflict,
                names: names.into_iter().collect(),
            };
            self.problems.push(error.at(first.spans[0]).at(first.spans[1]));
        }
    }
}
