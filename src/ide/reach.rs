//! The context and locals that the checker has, or would have, at a place.

use super::blocks::{Block, words};
use super::cursor::Cursor;
use crate::base::source::Span;
use crate::base::value::{SheetId, Word};
use crate::compile::Compiled;
use crate::compile::command::{Context, Place};
use crate::compile::index::{Binding, Definition, Lookup, Member, Resolution, Resolver};
use crate::ir::{KindId, Owner, Program, Role, RuleId, SystemId, Type};

pub(super) struct Reach<'a> {
    program: &'a Program,
    pub context: Context,
    locals: &'a [Binding],
    /// The kind whose fields are being filled in, directly inside a spell, a character or a part of one.
    pub sheet: Option<KindId>,
}

impl<'a> Reach<'a> {
    /// `None` if the file names no system.
    pub fn at(compiled: &'a Compiled, cursor: &Cursor) -> Option<Self> {
        let program = &compiled.program;
        let system = system(program, cursor)?;
        let sheet = sheet_kind(program, system, cursor);
        if let Some(lookup) = nearest_lookup(compiled, cursor) {
            // A formula's locals end with it; a step's last to the end of their block.
            let is_here = lookup.span.end as usize >= cursor.as_checked(cursor.token.line_start);
            let locals = if is_here || lookup.context.place.may_roll() { &lookup.locals[..] } else { &[] };
            return Some(Self { program, context: lookup.context.clone(), locals, sheet });
        }
        let mut opened = cursor.blocks.iter().rev().filter_map(|block| opened_by(compiled, cursor, block));
        let context = opened.next().unwrap_or_else(|| Context::new(system, Place::Rule));
        Some(Self { program, context, locals: &[], sheet })
    }

    pub fn resolver(&self) -> Resolver<'_> {
        let Self { program, context, locals, .. } = self;
        Resolver { program, context, locals, reader: context.origin, people: None }
    }

    /// What a name would mean here.
    pub fn value(&self, word: Word) -> Option<Definition> {
        let built_in = |ty| Definition::Value { ty, declared: Span::NOWHERE };
        match self.resolver().value(word)? {
            Resolution::Local(local) => Some(Definition::Value { ty: local.ty, declared: local.name.span }),
            Resolution::Choice(ty) | Resolution::Contextual(_, ty) | Resolution::FirstTarget(ty) => Some(built_in(ty)),
            Resolution::Previous(rule) | Resolution::OfAction(rule) | Resolution::OfScene(_, rule) => {
                Some(Definition::Rule(rule))
            }
            Resolution::OfThis(kind) | Resolution::OfActor(_, kind) => self.member(kind, word).map(Definition::Rule),
            Resolution::Person(_, kind) => Some(built_in(kind.into())),
        }
    }

    pub fn member(&self, kind: KindId, word: Word) -> Option<RuleId> {
        if let Member::Rule(rule) = self.resolver().member(kind, word)? { Some(rule) } else { None }
    }

    pub fn type_of(&self, name: &str) -> Option<Type> {
        match self.value(Word::known(name)?)? {
            Definition::Rule(rule) => Some(self.program[rule].domain.ty.clone()),
            Definition::Value { ty, .. } => Some(ty),
            _ => None,
        }
    }

    /// The kind of record that a name before a dot stands for. In a test, it may be a character's.
    pub fn kind_of(&self, base: &str) -> Option<KindId> {
        match self.type_of(base) {
            Some(ty) => ty.kind,
            None => self.program.people.get(&Word::known(base)?).map(|&person| self.program[person].kind),
        }
    }
}

/// The one that is named last above the cursor, or else first in the file.
pub(super) fn system(program: &Program, cursor: &Cursor) -> Option<SystemId> {
    let named = |line: &str| {
        let line = line.trim_start_matches('\u{feff}');
        let is_choice =
            ["use ", "rules ", "system ", "amend system ", "variant "].iter().any(|keyword| line.starts_with(keyword));
        is_choice.then(|| words(line).find_map(|word| program.system_named(Word::known(word)?)))?
    };
    cursor.text[..cursor.offset].lines().rev().chain(cursor.text.lines()).find_map(named)
}

/// It goes by the keyword, since a sheet that is half typed may not have been declared.
fn sheet_kind(program: &Program, system: SystemId, cursor: &Cursor) -> Option<KindId> {
    if !cursor.blocks.iter().all(|block| cursor.head(block).contains(['"', '“'])) {
        return None;
    }
    words(cursor.head(cursor.blocks.last()?)).find_map(|keyword| match keyword {
        "spell" => Some(program[system].spell),
        "character" | "creature" => Some(program[system].character),
        _ => program[system].kinds.get(&Word::known(keyword)?).copied(),
    })
}

/// The last name that was looked up before the cursor, in its own block or in that block's head.
fn nearest_lookup<'a>(compiled: &'a Compiled, cursor: &Cursor) -> Option<&'a Lookup> {
    let block = cursor.blocks.last()?;
    let reach = cursor.as_checked(block.head.start)..=cursor.as_checked(cursor.offset);
    let near = compiled.index.lookups(cursor.checked.id).filter(|lookup| reach.contains(&lookup.span.range().start));
    let nearest = near.max_by_key(|lookup| lookup.span.start)?;
    let since = cursor.checked.text.get(nearest.span.range().start..*reach.end())?;
    let is_in_closed_block = since.matches('}').count() > since.matches('{').count();
    (!is_in_closed_block).then_some(nearest)
}

/// The context inside a block whose head names an action, a kind or a spell.
fn opened_by(compiled: &Compiled, cursor: &Cursor, block: &Block) -> Option<Context> {
    let program = &compiled.program;
    let head = cursor.as_checked(block.head.start)..cursor.as_checked(block.head.end);
    let references = compiled.index.references(cursor.checked.id);
    references.filter(|named| head.contains(&named.span.range().start)).find_map(|named| match named.definition {
        Definition::Owner(Owner::Action(action), _) => {
            Some(Context { action: Some(action), ..Context::new(program[action].system, Place::Rule) })
        }
        Definition::Owner(Owner::Kind(kind), _) => {
            Some(Context { this: Some(kind), ..Context::new(program[kind].system, Place::Rule) })
        }
        Definition::Sheet(sheet) => inside_spell(program, sheet),
        _ => None,
    })
}

fn inside_spell(program: &Program, spell: SheetId) -> Option<Context> {
    let sheet = &program[spell];
    let kind = &program[sheet.kind];
    (kind.role == Role::Spell).then(|| Context {
        action: sheet.action,
        this: Some(sheet.kind),
        choices: sheet.choices.iter().map(|choice| (choice.name, choice.domain.ty.clone())).collect(),
        ..Context::new(kind.system, Place::Spell)
    })
}
