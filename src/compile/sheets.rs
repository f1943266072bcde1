//! Spells and characters, checked against the fields that their system declares.

use super::Compiler;
use super::checker::{Typed, find_spell};
use super::context::{Context, Place};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{SheetId, Value, Word};
use crate::ir::{
    self, Choice, Domain, ExprKind as Ir, KindId, Role, RuleId, Setting, Sort, Subject, SystemId, Written, slot,
};
use crate::syntax::ast::{self, Entry, Name, SheetKind};

/// A sheet's entries: its own, then those of each `amend`.
pub(super) type Layers<'a> = Vec<&'a [Entry]>;

struct PartEntry<'a> {
    kind: KindId,
    name: &'a ast::Text,
    /// The layer that last wrote it, to tell a repeat from an amendment.
    layer: usize,
    first: Option<&'a ast::Expr>,
    layers: Layers<'a>,
}

impl<'a> Compiler<'a> {
    fn new_sheet(&mut self, name: &ast::Text, kind: KindId, owner: Option<SheetId>, at_table: bool) -> SheetId {
        self.program.sheets.push(ir::Sheet {
            name: name.text.trim().into(),
            key: Word::new(&name.text),
            span: name.span,
            kind,
            owner,
            at_table,
            settings: Vec::new(),
            choices: Vec::new(),
            handlers: Vec::new(),

            action: None,
            requires: None,
        });
        SheetId(self.program.sheets.len() as u32 - 1)
    }

    /// Gives every spell and character its number, so that any of them can name any other.
    pub(super) fn name_sheets(&mut self, sheets: &[(SystemId, &'a ast::Sheet)]) -> Vec<Layers<'a>> {
        let mut layers: Vec<Layers> = Vec::new();
        let mut firsts = Vec::new();
        let mut repeats: indexmap::IndexMap<SheetId, Vec<(SystemId, &ast::Sheet)>> = Default::default();
        let mut amended: rustc_hash::FxHashMap<SheetId, Vec<&ast::Sheet>> = Default::default();
        let (amendments, definitions): (Vec<&(SystemId, &ast::Sheet)>, Vec<_>) =
            sheets.iter().partition(|(_, sheet)| sheet.amends);
        for &(system, sheet) in definitions.into_iter().chain(amendments) {
            let (name, key, is_spell) = (&sheet.name, Word::new(&sheet.name.text), sheet.kind == SheetKind::Spell);
            let (known, noun) =
                if is_spell { (&self.program[system].spells, "spell") } else { (&self.program.people, "character") };
            match (known.get(&key), sheet.amends) {
                _ if key == "" => {
                    self.problems.push(Problem::new(Code::NoName, format!("a {noun} needs a name")).at(name.span))
                }
                (Some(&id), true) => {
                    layers[id.0 as usize].push(&sheet.entries);
                    amended.entry(id).or_default().push(sheet);
                }
                (Some(&id), false) => {
                    repeats.entry(id).or_insert_with(|| vec![firsts[id.0 as usize]]).push((system, sheet))
                }
                (None, true) => {
                    let problem =
                        Problem::new(Code::UnknownName, format!("there is no {noun} \"{}\" to amend", name.text))
                            .at(name.span);
                    self.problems.push(problem.suggest(&name.text, self.program.suggestable(known)));
                }
                (None, false) => {
                    let kind = if is_spell { self.program[system].spell } else { self.program[system].character };
                    let id = self.new_sheet(name, kind, None, sheet.kind == SheetKind::Character);
                    if is_spell { &mut self.program[system].spells } else { &mut self.program.people }.insert(key, id);
                    layers.push(vec![&sheet.entries]);
                    firsts.push((system, sheet));
                }
            }
        }
        for (id, definitions) in repeats {
            match super::repeats::settle(&definitions, amended.get(&id).map_or(&[], Vec::as_slice), self.sources) {
                Ok(chosen) => {
                    layers[id.0 as usize][0] = &chosen.entries;
                    self.program[id].span = chosen.name.span;
                }
                Err(problem) => self.problems.push(problem),
            }
        }
        // Sorted, so that completion finds the names with one beginning at once.
        self.program.systems.iter_mut().for_each(|system| system.spells.sort_unstable_keys());
        layers
    }

    pub(super) fn fill_sheets(&mut self, sheets: Vec<Layers<'a>>) {
        for (id, layers) in (0..).map(SheetId).zip(sheets) {
            let kind = &self.program[self.program[id].kind];
            let mut context = Context::new(kind.system, Place::Constant);
            if kind.role == Role::Spell {
                (context.place, context.this) = (Place::Spell, Some(self.program[id].kind));
                context.action = self.casting_action(context.system, &layers);
                self.program[id].action = context.action;
                self.choices(id, &layers, &mut context);
            }
            self.fill(id, None, &layers, &mut context);
        }
    }

    /// The first action that takes a spell; among those of its name, one meant for spells without some field wins.
    fn casting_action(&self, system: SystemId, layers: &Layers) -> Option<ir::ActionId> {
        let takes_spell = |action: &ir::ActionId| matches!(self.program[*action].subject, Subject::Spell { .. });
        let candidates = self.program[system].actions.values().find(|actions| actions.iter().any(takes_spell))?;
        let has = |field: RuleId| {
            let is_it = |entry: &Entry| matches!(entry, Entry::Setting(name, _) | Entry::Ask(name, _) if name.word == self.program[field].name);
            layers.iter().any(|entries| entries.iter().any(is_it))
        };
        candidates.iter().copied().max_by_key(|&action| match self.program[action].subject {
            Subject::Spell { without: Some(field) } => [2, 0][usize::from(has(field))],
            _ => 1,
        })
    }

    fn choices(&mut self, id: SheetId, layers: &Layers<'a>, context: &mut Context) {
        let mut written = ir::Names::default();
        for (layer, entries) in layers.iter().enumerate() {
            for entry in *entries {
                match entry {
                    Entry::Choice(field) => {
                        if let Some((earlier_layer, earlier, _)) =
                            written.insert(field.name.word, (layer, field.name, entry))
                        {
                            self.problems.extend((earlier_layer == layer).then(|| repeated(field.name, earlier.span)));
                        }
                    }
                    Entry::Ask(name, _) => _ = written.insert(name.word, (layer, *name, entry)),
                    // An amendment may give a figure where the spell asked for one.
                    Entry::Setting(name, _) if matches!(written.get(&name.word), Some((_, _, Entry::Ask(..)))) => {
                        written.shift_remove(&name.word);
                    }
                    _ => {}
                }
            }
        }
        for (_, name, entry) in written.into_values() {
            let (mut domain, limits, default, hint) = match entry {
                Entry::Choice(field) => {
                    let (domain, limits) = self.declared_domain(context.system, &field.domain);
                    (domain, limits, field.default.as_ref(), None)
                }
                Entry::Ask(_, hint) => {
                    let Some(field) = self.program.field(self.program[id].kind, name.word) else { continue };
                    let Domain { ty, only, written, .. } = &self.program[field].domain;
                    let domain =
                        Domain { ty: ty.clone(), only: only.clone(), written: written.clone(), low: None, high: None };
                    (
                        domain,
                        self.definitions[field.0 as usize].limits,
                        None,
                        hint.as_ref().map(|hint| hint.text.clone()),
                    )
                }
                _ => continue,
            };
            [domain.low, domain.high] = self.lower_limits(context, limits, &domain.ty);
            let default = default.map(|default| self.lower(context, |checker| checker.expect(default, &domain.ty)));
            context.choices.push((name.word, domain.ty.clone()));
            self.program[id].choices.push(Choice { name: name.word, span: name.span, domain, default, hint });
        }
    }

    /// The field of `kind` that `name` may be given a value for.
    pub(super) fn settable(&mut self, kind: KindId, name: Name) -> Option<RuleId> {
        let (program, word) = (&self.program, name.word);
        let found = program.field(kind, word);
        let problem = match found.map(|field| &program[field].sort) {
            Some(Sort::Field | Sort::Starting) => return found,
            Some(Sort::Holds(_)) => Problem::new(Code::NotWritable, format!("`{word}` is a part, not a field"))
                .help(format!("write `{word} \"Name\": ...`")),
            Some(_) => {
                Problem::new(Code::NotWritable, format!("`{word}` is worked out by the rules, so it cannot be written"))
            }
            None => {
                let fields = program.visible(&program[kind].scope).filter(|&field| program[field].is_writable());
                let message =
                    format!("a {} has no field `{word}` in {}", program[kind].name, program[program[kind].system].name);
                Problem::new(Code::UnknownField, message)
                    .suggest(word.as_str(), fields.map(|field| program[field].name))
            }
        };
        self.problems.push(problem.at(name.span));
        None
    }

    /// `first` is the value in `kind "Name": value`.
    fn fill(&mut self, id: SheetId, first: Option<&'a ast::Expr>, layers: &Layers<'a>, context: &mut Context) {
        let (kind, problems) = (self.program[id].kind, self.problems.len());
        let is_spell = self.program[kind].role == Role::Spell;
        let mut parts: indexmap::IndexMap<(KindId, Word), PartEntry> = Default::default();
        let mut written: Vec<RuleId> = Vec::new();
        if let Some(value) = first {
            let field = self.own_fields(kind).next();
            match field {
                Some(field) => {
                    written.push(field);
                    self.set(id, field, value, context);
                }
                None => self.problems.push(
                    Problem::new(Code::UnknownField, format!("a {} takes no value", self.program[kind].name))
                        .at(value.span),
                ),
            }
        }
        for (layer, entries) in layers.iter().enumerate() {
            let mut seen: Vec<Name> = Vec::new();
            for entry in *entries {
                match entry {
                    Entry::Setting(name, _) | Entry::Ask(name, _) => {
                        self.problems.extend(
                            seen.iter()
                                .find(|seen| seen.word == name.word)
                                .map(|earlier| repeated(*name, earlier.span)),
                        );
                        let Some(field) = self.settable(kind, *name) else { continue };
                        seen.push(*name);
                        written.push(field);
                        match entry {
                            Entry::Setting(_, value) => self.set(id, field, value, context),
                            _ if is_spell => {
                                let asked = self.formula(
                                    Typed::new(name.span, Ir::Recall(name.word), self.program[field].domain.ty.clone())
                                        .expr,
                                );
                                self.store(id, self.program[field].slot, name.span, Written::Formula(asked));
                            }
                            _ => self.problems.push(only_in_spells("`ask`", name.span)),
                        }
                    }
                    Entry::Part { kind: part, name, first, entries } => {
                        let Some(part_kind) = self.part_kind(kind, *part) else { continue };
                        let new =
                            || PartEntry { kind: part_kind, name, layer: usize::MAX, first: None, layers: Vec::new() };
                        let found = parts.entry((part_kind, Word::new(&name.text))).or_insert_with(new);
                        if std::mem::replace(&mut found.layer, layer) == layer {
                            let problem = Problem::new(
                                Code::Duplicate,
                                format!("{} \"{}\" is written twice", part.word, name.text),
                            );
                            self.problems
                                .push(problem.mark(name.span, "again here").mark(found.name.span, "first here"));
                        }
                        found.first = first.as_ref().or(found.first);
                        found.layers.push(entries);
                    }
                    Entry::Handler(handler) if is_spell => {
                        let handler =
                            self.handler(&Context { place: Place::Effect, about: None, ..context.clone() }, handler);
                        self.program[id].handlers.push(handler);
                    }
                    Entry::Requires(condition) if is_spell => {
                        self.program[id].requires = Some((condition.span, self.need(context.system, condition)))
                    }
                    Entry::Handler(handler) => self.problems.push(only_in_spells("a hook or effect", handler.span)),
                    Entry::Requires(condition) => self.problems.push(only_in_spells("`requires`", condition.span)),
                    Entry::Choice(field) if !is_spell => {
                        self.problems.push(only_in_spells("`choose`", field.name.span))
                    }
                    Entry::Choice(_) | Entry::Broken => {}
                }
            }
        }
        // A field that seems to be missing is most likely the one that was mistyped.
        let is_broken = layers.iter().any(|entries| entries.iter().any(|entry| matches!(entry, Entry::Broken)));
        if !is_broken && !self.problems[problems..].iter().any(|problem| problem.code() == Code::UnknownField) {
            self.report_missing(id, &written);
        }
        self.fill_parts(id, parts.into_values(), context);
        if self.program[kind].is_static {
            self.check_spell_cycles(id);
        }
    }

    /// The fields that the system itself declares for `kind`.
    fn own_fields(&self, kind: KindId) -> impl Iterator<Item = RuleId> {
        self.program[kind]
            .slots
            .iter()
            .copied()
            .filter(|&field| self.program[field].is_writable() && self.program[field].span != Span::NOWHERE)
    }

    fn report_missing(&mut self, id: SheetId, written: &[RuleId]) {
        let sheet = &self.program[id];
        let is_required =
            |field: &ir::Rule| field.body.is_none() && (sheet.owner.is_some() || self.program.is_on(field.definer));
        let missing =
            self.own_fields(sheet.kind).filter(|field| is_required(&self.program[*field]) && !written.contains(field));
        let missing: Vec<_> = missing.map(|field| self.program[field].name).collect();
        if let Some(first) = missing.first() {
            let message = format!(
                "{} has no {}",
                sheet.name,
                crate::base::diagnostic::series(missing.iter().map(|name| format!("`{name}`")), "or")
            );
            let or_ask = if self.program[sheet.kind].role == Role::Spell {
                format!(", or `{first}: ask` to give it at each cast")
            } else {
                String::new()
            };
            self.problems.push(
                Problem::new(Code::MissingField, message).at(sheet.span).help(format!("add `{first}: ...`{or_ask}")),
            );
        }
    }

    fn part_kind(&mut self, holder: KindId, name: Name) -> Option<KindId> {
        let program = &self.program;
        let parts = program[holder].slots.iter().filter_map(|&field| match program[field].sort {
            Sort::Holds(kind) if program[kind].role != Role::Entry => Some((program[field].name, kind)),
            _ => None,
        });
        let found = parts.clone().find(|part| part.0 == name.word).map(|part| part.1);
        if found.is_none() {
            let problem =
                Problem::new(Code::UnknownField, format!("a {} has no part `{}`", program[holder].name, name.word))
                    .at(name.span);
            self.problems.push(match program.field(holder, name.word) {
                Some(_) => problem.help(format!("`{0}` is a field: write `{0}: ...`", name.word)),
                None => problem.suggest(name.word.as_str(), parts.map(|part| part.0)),
            });
        }
        found
    }

    fn fill_parts(&mut self, owner: SheetId, parts: impl Iterator<Item = PartEntry<'a>>, context: &mut Context) {
        let mut lists: indexmap::IndexMap<KindId, Vec<Value>> = Default::default();
        for part in parts {
            let id = self.new_sheet(part.name, part.kind, Some(owner), false);
            if self.program[part.kind].role == (Role::Part { of_spell: true }) {
                match find_spell(&self.program, context.system, part.name) {
                    Ok(spell) => {
                        self.program[id].name = self.program[spell].name.clone();
                        self.store(id, slot::SPELL, part.name.span, Written::Constant(Value::Sheet(spell)));
                    }
                    Err(problem) => self.problems.push(problem),
                }
            }
            self.fill(id, part.first, &part.layers, context);
            lists.entry(part.kind).or_default().push(Value::Sheet(id));
        }
        for (kind, list) in lists {
            if let Some((_, field)) = self.program[kind].holder {
                self.store(
                    owner,
                    self.program[field].slot,
                    self.program[owner].span,
                    Written::Constant(Value::list(list)),
                );
            }
        }
    }

    fn set(&mut self, id: SheetId, field: RuleId, value: &ast::Expr, context: &mut Context) {
        context.about = Some((self.program[field].name, self.program[id].name.clone()));
        let expr = self.checking(context, &mut Default::default(), |checker| {
            checker.expect(value, &checker.program[field].domain.ty)
        });
        context.about = None;
        let rule = &self.program[field];
        let slot = rule.slot;
        let written = match expr.kind {
            _ if expr.shape.contains(ir::Shape::UNKNOWN) => return,
            Ir::Constant(constant) => {
                let [low, high] =
                    [&rule.domain.low, &rule.domain.high].map(|limit| limit.as_ref()?.expr.constant()?.amount());
                if let Some(allowed) = rule.domain.objection(&constant, low, high, &self.program) {
                    let message = format!(
                        "the {} of {} is {constant}, and must be {allowed}",
                        rule.name.spoken(),
                        self.program[id].name
                    );
                    return self.problems.push(Problem::new(Code::OutOfRange, message).at(value.span));
                }
                Written::Constant(constant)
            }
            _ if context.place == Place::Constant => {
                return self.problems.push(
                    Problem::new(Code::NotConstant, "a character's field is a plain value, not a formula")
                        .at(value.span),
                );
            }
            _ => Written::Formula(self.formula(expr)),
        };
        self.store(id, slot, value.span, written);
    }

    fn store(&mut self, id: SheetId, slot: usize, span: Span, written: Written) {
        let settings = &mut self.program[id].settings;
        settings.retain(|setting| setting.slot != slot);
        settings.push(Setting { slot, span, written });
    }
}

fn repeated(name: Name, earlier: Span) -> Problem {
    let problem = Problem::new(Code::Duplicate, format!("`{}` is written twice", name.word));
    problem.mark(name.span, "again here").mark(earlier, "first here").help("keep one of them")
}

fn only_in_spells(what: &str, span: Span) -> Problem {
    Problem::new(Code::Misplaced, format!("{what} belongs in a spell")).at(span)
}
