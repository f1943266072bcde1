//! The last pass: spells and characters, checked against the fields that their system declares.

use super::records::{own_fields, settable};
use super::{choices, handlers, requirements};
use crate::base::source::Span;
use crate::base::value::{SheetId, Value, Word};
use crate::compile::builder::Builder;
use crate::compile::check::names::find_spell;
use crate::compile::check::{Scratch, Typed};
use crate::compile::context::{Context, Place};
use crate::compile::declare::Definition;
use crate::compile::declare::sheets::{Layers, new_sheet};
use crate::compile::errors::{SheetError, SpellEntry};
use crate::compile::procedures::Procedures;
use crate::compile::{dependencies, index};
use crate::ir::{
    ActionId, ExprKind as Ir, KindId, Program, Role, RuleId, Setting, Shape, Sort, Subject, SystemId, Written, slot,
};
use crate::syntax::ast::{self, Entry, Name};
use indexmap::IndexMap;

/// `has_cycle` says that the rules themselves go round in a circle, for which no spell is to blame.
pub(in crate::compile) fn fill<'a>(
    builder: &mut Builder<'a>,
    sheets: Vec<Layers<'a>>,
    definitions: &[Definition<'a>],
    has_cycle: bool,
) {
    let focus = builder.findings.index.sheets_in_focus();
    for (id, layers) in (0..).map(SheetId).zip(sheets) {
        if focus.as_ref().is_some_and(|focus| !focus.contains(&id)) {
            continue;
        }
        let kind = builder.program[id].kind;
        let mut context = Context::new(builder.program[kind].system, Place::Constant);
        if builder.program[kind].role == Role::Spell {
            context.place = Place::Spell;
            context.this = Some(kind);
            context.spell = Some(id);
            context.action = casting_action(&builder.program, context.system, &layers);
            builder.program[id].action = context.action;
            builder.program[id].choices = choices::lower(builder, definitions, &layers, &mut context);
        }
        Filler::new(builder, &mut context, id, has_cycle).fill(None, &layers);
    }
}

/// The first action that takes a spell; among those of its name, one meant for spells without some field wins.
fn casting_action(program: &Program, system: SystemId, layers: &Layers) -> Option<ActionId> {
    let takes_spell = |action: &ActionId| matches!(program[*action].subject, Subject::Spell { .. });
    let candidates = program[system].actions.values().find(|actions| actions.iter().any(takes_spell))?;
    let has = |field: RuleId| {
        layers.iter().copied().flatten().any(|entry| match entry {
            Entry::Setting(name, _) | Entry::Ask(name, _) => name.word == program[field].name,
            Entry::Table(table) => table.field.word == program[field].name,
            _ => false,
        })
    };
    candidates.iter().copied().max_by_key(|&action| match program[action].subject {
        Subject::Spell { without: Some(field) } if has(field) => 0,
        Subject::Spell { without: Some(_) } => 2,
        _ => 1,
    })
}

/// A part of a sheet, with all that its layers say of it.
struct Part<'a> {
    name: &'a ast::Text,
    /// The layer that last wrote it, to tell a repeat from an amendment.
    layer: Option<usize>,
    /// The value in `kind "Name": value`.
    first: Option<&'a ast::Expr>,
    layers: Layers<'a>,
}

/// Fills in one spell, character or part.
struct Filler<'b, 'a> {
    builder: &'b mut Builder<'a>,
    context: &'b mut Context,
    id: SheetId,
    kind: KindId,
    has_cycle: bool,
    written: Vec<RuleId>,
    parts: IndexMap<(KindId, Word), Part<'a>>,
    /// An entry was not understood. A field that seems to be missing is most likely that one.
    has_stray_entry: bool,
}

impl<'b, 'a> Filler<'b, 'a> {
    fn new(builder: &'b mut Builder<'a>, context: &'b mut Context, id: SheetId, has_cycle: bool) -> Self {
        let kind = builder.program[id].kind;
        Self {
            builder,
            context,
            id,
            kind,
            has_cycle,
            written: Vec::new(),
            parts: IndexMap::new(),
            has_stray_entry: false,
        }
    }

    fn fill(mut self, first: Option<&ast::Expr>, layers: &Layers<'a>) {
        if let Some(value) = first {
            self.first_value(value);
        }
        for (layer, entries) in layers.iter().enumerate() {
            let mut seen = Vec::new();
            for entry in *entries {
                self.entry(entry, layer, &mut seen);
            }
        }
        if !self.has_stray_entry {
            self.report_missing();
        }
        self.fill_parts();
        if self.builder.program[self.kind].is_static
            && !self.has_cycle
            && let Some(cycle) = dependencies::spell_cycle(&self.builder.program, self.id)
        {
            self.builder.report(cycle);
        }
    }

    fn first_value(&mut self, value: &ast::Expr) {
        let field = own_fields(&self.builder.program, self.kind).next();
        match field {
            Some(field) => {
                self.written.push(field);
                self.set(field, value);
            }
            None => self.builder.report(SheetError::TakesNoValue(self.builder.program[self.kind].name).at(value.span)),
        }
    }

    /// `seen` are the fields that this layer has given so far.
    fn entry(&mut self, entry: &'a Entry, layer: usize, seen: &mut Vec<Name>) {
        let is_spell = self.builder.program[self.kind].role == Role::Spell;
        let only_in_spells = |entry, span| SheetError::OnlyInSpells(entry).at(span);
        match entry {
            Entry::Setting(name, value) => {
                if let Some(field) = self.field(*name, seen) {
                    self.set(field, value);
                }
            }
            Entry::Ask(name, _) => match self.field(*name, seen) {
                Some(field) if is_spell => self.ask(field, *name),
                Some(_) => self.builder.report(only_in_spells(SpellEntry::Ask, name.span)),
                None => {}
            },
            Entry::Part { kind, name, first, entries } => {
                let Some(part_kind) = self.part_kind(*kind) else { return };
                let new = || Part { name, layer: None, first: None, layers: Vec::new() };
                let part = self.parts.entry((part_kind, Word::new(&name.text))).or_insert_with(new);
                if part.layer.replace(layer) == Some(layer) {
                    let error = SheetError::PartWrittenTwice { kind: kind.word, name: name.text.clone() };
                    self.builder.report(error.at(name.span).at(part.name.span));
                }
                part.first = first.as_ref().or(part.first);
                part.layers.push(entries);
            }
            Entry::Handler(handler) if is_spell => {
                let context = Context { place: Place::Effect, ..self.context.clone() };
                let handler = handlers::lower(self.builder, &context, Procedures(&[]), handler);
                self.builder.program[self.id].handlers.push(handler);
            }
            Entry::Table(table) if is_spell => self.table(table, seen),
            Entry::Table(table) => self.builder.report(only_in_spells(SpellEntry::Table, table.field.span)),
            Entry::Requires(condition) if is_spell => {
                let need = requirements::lower(self.builder, self.context.system, condition);
                self.builder.program[self.id].requires = Some((condition.span, need));
            }
            Entry::Choice(_) if is_spell => {}
            Entry::Handler(handler) => self.builder.report(only_in_spells(SpellEntry::Handler, handler.span)),
            Entry::Requires(condition) => self.builder.report(only_in_spells(SpellEntry::Requires, condition.span)),
            Entry::Choice(field) => self.builder.report(only_in_spells(SpellEntry::Choose, field.name.span)),
            Entry::Broken => self.has_stray_entry = true,
        }
    }

    fn table(&mut self, table: &'a ast::SpellTable, seen: &mut Vec<Name>) {
        let Some(field) = self.field(table.field, seen) else { return };
        self.set(field, &table.value);
        if table.branching.rows.iter().any(|branch| !branch.body.is_empty()) {
            let context = Context { place: Place::Effect, ..self.context.clone() };
            let handler = handlers::of_table(self.builder, &context, table);
            self.builder.program[self.id].handlers.push(handler);
        }
    }

    fn field(&mut self, name: Name, seen: &mut Vec<Name>) -> Option<RuleId> {
        if let Some(earlier) = seen.iter().find(|seen| seen.word == name.word) {
            self.builder.report(SheetError::WrittenTwice(name.word).at(name.span).at(earlier.span));
        }
        let Some(field) = settable(self.builder, self.kind, name) else {
            self.has_stray_entry |= self.builder.program.field(self.kind, name.word).is_none();
            return None;
        };
        seen.push(name);
        self.written.push(field);
        // An amendment that gives the field anew takes its table's statements away with it.
        let handlers = &mut self.builder.program[self.id].handlers;
        if !handlers.is_empty() {
            let event = Program::table_event(name.word);
            handlers.retain(|handler| !handler.handles(event.as_str()));
        }
        Some(field)
    }

    fn report_missing(&mut self) {
        let program = &self.builder.program;
        let sheet = &program[self.id];
        let unwritten = own_fields(program, self.kind).filter(|field| !self.written.contains(field));
        let required = unwritten
            .map(|field| &program[field])
            .filter(|field| field.body.is_none() && (sheet.owner.is_some() || program.is_on(field.definer)));
        let fields: Vec<Word> = required.map(|field| field.name).collect();
        if !fields.is_empty() {
            let may_ask = program[self.kind].role == Role::Spell;
            let problem = SheetError::MissingFields { sheet: sheet.name.clone(), fields, may_ask }.at(sheet.span);
            self.builder.report(problem);
        }
    }

    fn part_kind(&mut self, name: Name) -> Option<KindId> {
        let program = &self.builder.program;
        let parts = program[self.kind].slots.iter().filter_map(|&field| match program[field].sort {
            Sort::Holds(kind) if program[kind].role != Role::Entry => Some((field, kind)),
            _ => None,
        });
        if let Some((field, kind)) = parts.clone().find(|&(field, _)| program[field].name == name.word) {
            self.builder.findings.index.refer(name.span, || index::Definition::Rule(field));
            return Some(kind);
        }
        let is_field = program.field(self.kind, name.word).is_some();
        let mut problem =
            SheetError::UnknownPart { kind: program[self.kind].name, part: name.word, is_field }.at(name.span);
        if !is_field {
            problem = problem.suggest(name.word.as_str(), parts.map(|(field, _)| program[field].name));
        }
        self.builder.report(problem);
        self.has_stray_entry = true;
        None
    }

    fn fill_parts(&mut self) {
        let mut lists: IndexMap<KindId, Vec<Value>> = IndexMap::new();
        for ((kind, _), part) in std::mem::take(&mut self.parts) {
            let id = new_sheet(&mut self.builder.program, part.name, kind, Some(self.id));
            self.builder.findings.index.refer(part.name.span, || index::Definition::Sheet(id));
            let mut filler = Filler::new(self.builder, self.context, id, self.has_cycle);
            if filler.builder.program[kind].role == (Role::Part { of_spell: true }) {
                filler.name_after_spell(part.name);
            }
            filler.fill(part.first, &part.layers);
            lists.entry(kind).or_default().push(Value::Sheet(id));
        }
        for (kind, list) in lists {
            let program = &self.builder.program;
            if let Some((_, field)) = program[kind].holder {
                self.store(program[field].slot, program[self.id].span, Written::Constant(Value::list(list)));
            }
        }
    }

    fn name_after_spell(&mut self, name: &ast::Text) {
        match find_spell(&self.builder.program, self.context.system, name) {
            Ok(spell) => {
                self.builder.program[self.id].name = self.builder.program[spell].name.clone();
                self.store(slot::SPELL, name.span, Written::Constant(Value::Sheet(spell)));
            }
            Err(problem) => self.builder.report(problem),
        }
    }

    fn ask(&mut self, field: RuleId, name: Name) {
        let rule = &self.builder.program[field];
        let slot = rule.slot;
        let answer = Typed::new(name.span, Ir::Recall(name.word), rule.domain.ty.clone());
        let answer = self.builder.formula(answer.expr);
        self.store(slot, name.span, Written::Formula(answer));
    }

    fn set(&mut self, field: RuleId, value: &ast::Expr) {
        let program = &self.builder.program;
        self.context.about = Some((program[field].name, program[self.id].name.clone()));
        let expr = self.builder.check(self.context, &mut Scratch::default(), |checker| {
            checker.expect(value, &checker.program[field].domain.ty)
        });
        self.context.about = None;
        let program = &self.builder.program;
        let rule = &program[field];
        let slot = rule.slot;
        let written = match expr.kind {
            _ if expr.shape.contains(Shape::UNKNOWN) => return,
            Ir::Constant(constant) => {
                let [low, high] =
                    [&rule.domain.low, &rule.domain.high].map(|limit| limit.as_ref()?.expr.constant()?.amount());
                if let Some(allowed) = rule.domain.objection(&constant, low, high, program) {
                    let sheet = program[self.id].name.clone();
                    let error = SheetError::OutOfRange { field: rule.name, sheet, value: constant, allowed };
                    return self.builder.report(error.at(value.span));
                }
                Written::Constant(constant)
            }
            _ if self.context.place == Place::Constant => {
                return self.builder.report(SheetError::FormulaInCharacter.at(value.span));
            }
            _ => Written::Formula(self.builder.formula(expr)),
        };
        self.store(slot, value.span, written);
    }

    fn store(&mut self, slot: usize, span: Span, written: Written) {
        let settings = &mut self.builder.program[self.id].settings;
        settings.retain(|setting| setting.slot != slot);
        settings.push(Setting { slot, span, written });
    }
}
