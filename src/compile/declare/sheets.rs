//! Gives every spell and character its number, so that any of them can name any other.

use super::repeats;
use crate::base::value::{SheetId, Word};
use crate::compile::builder::Builder;
use crate::compile::errors::SheetError;
use crate::compile::index::Definition;
use crate::ir::{self, KindId, Program, SystemId};
use crate::syntax::ast::{self, Entry, SheetKind};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

/// A sheet's entries: its own, then those of each `amend`.
pub(in crate::compile) type Layers<'a> = Vec<&'a [Entry]>;

/// Returns the layers of each sheet, by its id.
pub(in crate::compile) fn name<'a>(builder: &mut Builder, written: &[(SystemId, &'a ast::Sheet)]) -> Vec<Layers<'a>> {
    let mut layers: Vec<Layers> = Vec::new();
    let mut firsts = Vec::new();
    let mut repeated: IndexMap<SheetId, Vec<(SystemId, &ast::Sheet)>> = IndexMap::new();
    let mut amended: FxHashMap<SheetId, Vec<&ast::Sheet>> = FxHashMap::default();
    let definitions = written.iter().filter(|(_, sheet)| !sheet.amends);
    let amendments = written.iter().filter(|(_, sheet)| sheet.amends);
    for &(system, sheet) in definitions.chain(amendments) {
        let name = &sheet.name;
        let key = Word::new(&name.text);
        if key == "" {
            builder.report(SheetError::NoName(sheet.kind).at(name.span));
            continue;
        }
        let program = &mut builder.program;
        let is_spell = sheet.kind == SheetKind::Spell;
        let known = if is_spell { &program[system].spells } else { &program.people };
        let id = match (known.get(&key), sheet.amends) {
            (Some(&id), true) => {
                layers[id.0 as usize].push(&sheet.entries);
                amended.entry(id).or_default().push(sheet);
                id
            }
            (Some(&id), false) => {
                repeated.entry(id).or_insert_with(|| vec![firsts[id.0 as usize]]).push((system, sheet));
                id
            }
            (None, true) => {
                let problem = SheetError::NothingToAmend(sheet.kind, name.text.clone()).at(name.span);
                let problem = problem.suggest(&name.text, program.suggestable(known));
                builder.report(problem);
                continue;
            }
            (None, false) => {
                let kind = if is_spell { program[system].spell } else { program[system].character };
                let id = new_sheet(program, name, kind, None);
                program[id].at_table = sheet.kind == SheetKind::Character;
                let known = if is_spell { &mut program[system].spells } else { &mut program.people };
                known.insert(key, id);
                layers.push(vec![&sheet.entries]);
                firsts.push((system, sheet));
                id
            }
        };
        builder.findings.index.refer(name.span, || Definition::Sheet(id));
    }
    for (id, definitions) in repeated {
        match repeats::settle(&definitions, amended.get(&id).map_or(&[], Vec::as_slice), builder.sources) {
            Ok(chosen) => {
                layers[id.0 as usize][0] = &chosen.entries;
                builder.program[id].span = chosen.name.span;
            }
            Err(problem) => builder.report(problem),
        }
    }
    // Sorted, so that completion finds the names with one beginning at once.
    for system in &mut builder.program.systems {
        system.spells.sort_unstable_keys();
    }
    layers
}

pub(in crate::compile) fn new_sheet(
    program: &mut Program,
    name: &ast::Text,
    kind: KindId,
    owner: Option<SheetId>,
) -> SheetId {
    program.sheets.push(ir::Sheet {
        name: name.text.trim().into(),
        key: Word::new(&name.text),
        span: name.span,
        kind,
        owner,
        at_table: false,
        settings: Vec::new(),
        choices: Vec::new(),
        handlers: Vec::new(),
        action: None,
        requires: None,
    });
    SheetId(program.sheets.len() as u32 - 1)
}
