//! What each name in the sources resolved to. It is recorded only for an editor.

pub(crate) use super::check::names::{Binding, Member, Resolution, Resolver};
use super::context::Context;
use crate::base::source::{SourceId, Span};
use crate::base::value::{SheetId, Word};
use crate::ir::{Owner, RuleId, Type};
use crate::syntax::ast::Name;

#[derive(Clone)]
pub(crate) enum Definition {
    Rule(RuleId),
    /// A spell, a character, or a part of one.
    Sheet(SheetId),
    /// An action or a kind, and where it is named.
    Owner(Owner, Span),
    /// A local, a spell's choice, or a built-in name such as `caster`, which is declared nowhere.
    Value {
        ty: Type,
        declared: Span,
    },
    /// A built-in function, with examples of its use.
    Function(&'static [&'static str]),
    /// A system, house rule, group, type, step or procedure, by where it is named.
    Declaration(Span),
}

pub(crate) struct Reference {
    pub span: Span,
    pub definition: Definition,
}

/// What was in reach where a name was looked up.
pub(crate) struct Lookup {
    pub span: Span,
    pub context: Context,
    pub locals: Vec<Binding>,
}

#[derive(Default)]
pub(crate) struct Index {
    /// The head of the declaration that an editor is in. With none, nothing is recorded.
    focus: Option<Span>,
    references: Vec<Reference>,
    lookups: Vec<Lookup>,
    choices: Vec<Name>,
}

impl Index {
    pub fn recording(focus: Span) -> Self {
        Self { focus: Some(focus), ..Self::default() }
    }

    /// Notes that the name at `span` means `definition`, which is not worked out unless it is wanted.
    #[inline]
    pub fn refer(&mut self, span: Span, definition: impl FnOnce() -> Definition) {
        if self.focus.is_some() {
            self.references.push(Reference { span, definition: definition() });
        }
    }

    #[inline]
    pub(super) fn look_up(&mut self, span: Span, lookup: impl FnOnce() -> (Context, Vec<Binding>)) {
        if self.focus.is_some() {
            let (context, locals) = lookup();
            self.lookups.push(Lookup { span, context, locals });
        }
    }

    /// The sheets that are named in the focus. An editor need not wait for thousands of others.
    pub(super) fn sheets_in_focus(&self) -> Option<Vec<SheetId>> {
        let focus = self.focus?;
        let named = self.references(focus.source).filter(|named| focus.range().contains(&named.span.range().start));
        let sheets = named.filter_map(|named| match named.definition {
            Definition::Sheet(sheet) => Some(sheet),
            _ => None,
        });
        Some(sheets.collect())
    }

    pub(super) fn declare_choice(&mut self, name: Name) {
        if self.focus.is_some() {
            self.choices.push(name);
        }
    }

    /// Where the spell at hand declares a choice. Spells are checked one at a time, so it is the latest of that name.
    pub(super) fn choice(&self, word: Word) -> Span {
        self.choices.iter().rfind(|choice| choice.word == word).map_or(Span::NOWHERE, |choice| choice.span)
    }

    /// In the order of resolving. A name in a group is resolved again for each action that includes it.
    pub fn references(&self, source: SourceId) -> impl DoubleEndedIterator<Item = &Reference> {
        self.references.iter().filter(move |reference| reference.span.source == source)
    }

    pub fn lookups(&self, source: SourceId) -> impl Iterator<Item = &Lookup> {
        self.lookups.iter().filter(move |lookup| lookup.span.source == source)
    }
}
