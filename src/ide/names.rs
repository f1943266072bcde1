//! What the name at a place means: hover, and going to its definition.

use super::Meaning;
use super::cursor::Cursor;
use super::declared;
use super::reach::Reach;
use crate::base::source::{Source, Span};
use crate::base::value::{SheetId, Value, Word};
use crate::compile::Compiled;
use crate::compile::index::Definition;
use crate::ir::{Owner, Program, Role, Written, slot};
use crate::library::Library;
use crate::render::{self, Look};
use crate::table::Table;

pub(super) fn definition(compiled: &Compiled, cursor: &Cursor, files: &[Source]) -> Option<Definition> {
    if cursor.word().is_empty() || cursor.lead().contains("//") {
        return None;
    }
    let declared = |sorts| declared::find(&compiled.program, cursor, files, sorts);
    if let Some(name) = declared(declared::called_for(cursor)) {
        return Some(Definition::Declaration(name));
    }
    match recorded(compiled, cursor).or_else(|| unchecked(compiled, cursor)) {
        Some(Definition::Value { ty, declared: Span::NOWHERE }) => {
            Some(Definition::Value { ty, declared: declared(&[declared::Sort::EventValue]).unwrap_or(Span::NOWHERE) })
        }
        known => known.or_else(|| declared(declared::ANYWHERE).map(Definition::Declaration)),
    }
}

/// What the compiler resolved there. Of several answers the last is best, since types are known by then.
fn recorded(compiled: &Compiled, cursor: &Cursor) -> Option<Definition> {
    let offset = cursor.as_checked(cursor.offset);
    // A hole in a text is in quotes too, so the token may be wider than the name as well as narrower.
    let is_still_there = |span: Span| {
        let written = cursor.checked.text.get(span.range()).unwrap_or_default();
        written.contains(cursor.word()) || (cursor.token.is_quoted && cursor.word().contains(written))
    };
    let references = compiled.index.references(cursor.checked.id).rev();
    let here = references.filter(|named| (named.span.start as usize..=named.span.end as usize).contains(&offset));
    let innermost = here.filter(|named| is_still_there(named.span)).min_by_key(|named| named.span.range().len())?;
    Some(innermost.definition.clone())
}

/// The compiler reads no tests or scripts, nor what was typed since. Its resolver is asked what it would say.
fn unchecked(compiled: &Compiled, cursor: &Cursor) -> Option<Definition> {
    let program = &compiled.program;
    let reach = Reach::at(compiled, cursor)?;
    let word = Word::known(cursor.word())?;
    if cursor.token.is_quoted {
        let sheet = program[reach.context.system].spells.get(&word).or(program.people.get(&word))?;
        return Some(Definition::Sheet(*sheet));
    }
    match (cursor.base(), reach.sheet) {
        (Some(base), _) => reach.member(reach.kind_of(base)?, word).map(Definition::Rule),
        (None, Some(kind)) if cursor.lead().trim().is_empty() => reach.member(kind, word).map(Definition::Rule),
        _ => reach.value(word),
    }
}

pub(super) struct Explainer<'a> {
    pub library: &'a Library,
    pub program: &'a Program,
    /// Only a library without errors can seat a table.
    pub can_price: bool,
}

impl Explainer<'_> {
    pub fn explain(&self, definition: &Definition) -> Option<Meaning> {
        let program = self.program;
        Some(match definition {
            &Definition::Rule(rule) => {
                let rule = &program[rule];
                self.meaning(format!("{}: {}\n{}", rule.name, rule.domain.ty.describe(program), rule.doc), rule.span)
            }
            &Definition::Sheet(sheet) => self.sheet(sheet),
            Definition::Value { ty, declared } => self.meaning(ty.describe(program), *declared),
            Definition::Function(examples) => self.meaning(examples.join("\n"), Span::NOWHERE),
            &Definition::Owner(Owner::Kind(kind), Span::NOWHERE) => {
                self.meaning(program[kind].doc.clone(), Span::NOWHERE)
            }
            &Definition::Owner(_, name) | &Definition::Declaration(name) => self.declaration(name)?,
        })
    }

    fn meaning(&self, about: String, span: Span) -> Meaning {
        let source = self.library.sources().get(span.source);
        Meaning { about, defined_at: source.map(|source| (source.clone(), span.range())) }
    }

    /// A part that is named after a spell stands for that spell.
    fn sheet(&self, mut id: SheetId) -> Meaning {
        let program = self.program;
        if program[program[id].kind].role == (Role::Part { of_spell: true })
            && let Some(setting) = program[id].setting(slot::SPELL)
            && let Written::Constant(Value::Sheet(spell)) = setting.written
        {
            id = spell;
        }
        let mut about = String::new();
        if self.can_price && program[program[id].kind].role == Role::Spell {
            about = render::text(&Table::new(self.library, 0).spell_summary(id), Look::Plain);
        }
        self.meaning(about, program[id].span)
    }

    /// The heading that holds `name`, with the doc lines above it.
    fn declaration(&self, name: Span) -> Option<Meaning> {
        let source = self.library.sources().get(name.source)?;
        let (before, after) = source.text().split_at_checked(name.start as usize)?;
        let start = before.rfind(['\n', '\r', '{', ';', '}']).map_or(0, |at| at + 1);
        let end = before.len() + after.find(['\n', '\r', '{', ';', '}']).unwrap_or(after.len());
        let above = before[..start].trim_end().lines().rev();
        let mut doc: Vec<&str> = above.map_while(|line| line.trim().strip_prefix("///")).map(str::trim).collect();
        doc.reverse();
        Some(self.meaning(format!("{}\n{}", source.text()[start..end].trim(), doc.join(" ")), name))
    }
}
