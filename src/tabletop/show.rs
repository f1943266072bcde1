//! `show`: the state of play, or one character, spell, part or value.

use super::error::Attempt;
use super::line::Line;
use super::phrases::{entry_title, some_of, statuses};
use super::receipt;
use super::{Cell, Datum, Page, Receipt, Report, Section, Table};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::{RecordId, SheetId, Value, Word, unit};
use crate::compile::command::People;
use crate::engine::if_known;
use crate::engine::{Outcome, Run, Stored};
use crate::ir::{Role, RuleId, Sort, SystemId, slot};

/// A bare `show` keeps to about one screen.
const CHARACTERS_SHOWN: usize = 24;

impl Table {
    pub(super) fn show(&mut self, line: Line) -> Attempt<Report> {
        let key = Word::new(self.name_in(line));
        if line.is_empty() || key == "all" {
            return self.state_of_play(if line.is_empty() { CHARACTERS_SHOWN } else { usize::MAX });
        }
        let (program, state) = (self.program(), &self.machine.state);
        let own = self.system().ok();
        let spell = own
            .into_iter()
            .chain(program.system_ids())
            .find_map(|system| program[system].spells.get(&key))
            .map(|&spell| Value::Sheet(spell));
        let creature = program.people.get(&key).map(|&sheet| Value::Sheet(sheet));
        let part = || {
            let parts = (0..state.records.len() as u32)
                .map(RecordId)
                .filter(|&part| state[part].key == key && part.0 > 0 && state.is_present(part));
            parts.min_by_key(|&part| Some(state[part].owner) != self.actor()).map(Value::Record)
        };
        let scene = own.filter(|_| key == "scene").map(|system| Value::Record(system.scene()));
        let mut mark = String::new();
        let value =
            match self.named(key).map(|found| Value::Record(found.0)).or(spell).or(creature).or(scene).or_else(part) {
                Some(found) => found,
                None => {
                    let question =
                        self.question(line, "").map_err(|trouble| self.nothing_to_show(line).unwrap_or(trouble))?;
                    mark = self.sample_mark(&question.value.expr);
                    self.answer(&question.value.expr, question.locals)?
                }
            };
        match value {
            Value::Sheet(sheet) => Ok(vec![self.sheet_section(sheet)].into()),
            Value::Record(record) => self.aside(|run| record_page(run, record)).map(Report::Page),
            value => {
                let (name, datum) = (self.text(line.span()).to_owned(), Datum::of(&self.run(), &value));
                Ok(Report::Page(Page {
                    sections: vec![Section::new("", format!("{datum}{mark}"))],
                    facts: [(name, datum)].into(),
                }))
            }
        }
    }

    fn nothing_to_show(&self, line: Line) -> Option<super::Trouble> {
        let (program, name) = (self.program(), self.name_in(line));
        let spells = program
            .systems
            .iter()
            .flat_map(|system| system.spells.values())
            .map(|&spell| program[spell].name.to_string());
        let problem = Problem::new(Code::UnknownName, format!("nothing here is called {name}")).at(line.span());
        let is_name = name.chars().all(|letter| letter.is_alphanumeric() || " '’".contains(letter));
        is_name.then(|| problem.suggest(name, self.names().into_iter().chain(spells)).into())
    }

    /// As it is written, so that a formula needs no caster.
    pub(super) fn sheet_section(&self, id: SheetId) -> Section {
        let (program, sheet) = (self.program(), &self.program()[id]);
        let kind = &program[sheet.kind];
        let mut section = Section::new(format!("{} ({})", sheet.name, program[kind.system].name), "");
        let asked = |span| sheet.choices.iter().find(|choice| choice.span == span);
        let chosen =
            sheet.choices.iter().filter(|choice| sheet.settings.iter().all(|setting| setting.span != choice.span));
        chosen.for_each(|choice| section.row([&format!("choose {}", choice.name), &choice.domain.written]));
        for setting in &sheet.settings {
            let field = &program[kind.slots[setting.slot]];
            match (&setting.written, &field.sort) {
                (crate::ir::Written::Constant(Value::Text(text)), _) if field.name == "description" => {
                    section.text = text.to_string()
                }
                (crate::ir::Written::Constant(parts), Sort::Holds(_)) => {
                    for part in parts.items().iter().filter_map(Value::sheet).map(|part| &program[part]) {
                        let own = part
                            .settings
                            .iter()
                            .map(|own| (&program[program[part.kind].slots[own.slot]], own.span))
                            .filter(|own| own.0.is_writable());
                        let own = own
                            .map(|(field, span)| format!("{} {}", field.name, self.text(span)))
                            .collect::<Vec<_>>()
                            .join(", ");
                        section.row([
                            field.name.as_str(),
                            &format!("{}{}{own}", part.name, if own.is_empty() { "" } else { ": " }),
                        ]);
                    }
                }
                _ if asked(setting.span).is_some() => section.row([
                    field.name.as_str(),
                    &format!("ask {}", asked(setting.span).and_then(|ask| ask.hint.as_deref()).unwrap_or_default()),
                ]),
                _ => section.row([field.name.as_str(), self.text(setting.span)]),
            }
        }
        sheet.requires.iter().for_each(|requires| section.row(["requires", self.text(requires.0)]));
        sheet.handlers.iter().for_each(|handler| section.row(["has", self.text(handler.span)]));
        self.sources().place(sheet.span).into_iter().for_each(|place| section.row(["written at", &place]));
        section
    }

    fn state_of_play(&mut self, most: usize) -> Attempt<Report> {
        let (clock, actor) = (self.machine.state.clock(), self.actor());
        let titles: Vec<(SystemId, String)> =
            self.program().system_ids().map(|system| (system, self.rules_title(system))).collect();
        let mut page = Page::default();
        page.facts.insert("clock".into(), Datum::Text(Value::seconds(clock).to_string()));
        self.aside(|run| {
            let mut everyone: Vec<RecordId> = run.state().present().collect();
            let hidden = everyone.split_off(everyone.len().min(most));
            let mut running = Section::new("Running", "");
            for (system, title) in &titles {
                let mut section = Section::new(title, scene_line(run, system.scene())?);
                let mut fresh = Vec::new();
                for &character in &everyone {
                    if run.state()[character].kind == run.program()[*system].character {
                        let rows = section.rows.len();
                        character_rows(run, character, actor == Some(character), &mut section, &mut page)?;
                        let is_full = |cell: &Cell| !matches!(cell, Cell::Gauge { value, most } if value < most);
                        let is_extra = run.state()[character].sheet.is_some_and(|sheet| !run.program()[sheet].at_table)
                            && actor != Some(character);
                        if most < usize::MAX
                            && is_extra
                            && section.rows[rows..].iter().all(|row| row.len() > 2 && row.iter().all(is_full))
                        {
                            section.rows.truncate(rows);
                            fresh.push(run.state()[character].name.clone());
                        }
                    }
                }
                if !fresh.is_empty() {
                    section.row(["Untouched", &some_of(&fresh)]);
                }
                page.sections.push(section);
            }
            let mut spells = run.running_spells();
            spells.sort();
            for &entry in spells.iter().take(most) {
                running.row([
                    entry_title(run.state(), entry),
                    run.state()[run.state()[entry].owner].name.to_string(),
                    entry_state(run, entry)?,
                ]);
            }
            page.sections.extend((!spells.is_empty()).then_some(running));
            let more = hidden.len() + spells.len().saturating_sub(most);
            let more = if more == 0 {
                String::new()
            } else {
                format!(" {more} more characters and spells are in `show all`.")
            };
            page.sections.insert(0, Section::new("", format!("The clock is at {}.{more}", unit::moment(clock))));
            Ok(())
        })?;
        Ok(Report::Page(page))
    }

    /// `quote pool power=5`: a part as it would be, on the one who acts.
    pub(super) fn try_part(&mut self, line: Line) -> Option<Attempt<Report>> {
        let (first, rest) = line.split_first()?;
        let (system, name) = (&self.program()[self.system().ok()?], Word::new(&first.text));
        let &kind = system
            .kinds
            .get(&name)
            .filter(|_| !system.actions.contains_key(&name) && !system.dormant.contains_key(&name))?;
        let is_part = matches!(self.program()[kind].role, Role::Part { .. }) && !self.program()[kind].is_static;
        is_part.then(|| {
            let (owner, (title, settings)) = (self.acting()?, rest.settings()?);
            let title = if title.is_empty() { format!("New {name}") } else { self.name_in(title).to_owned() };
            let mut fields = Vec::new();
            for setting in settings {
                let (program, field) = (self.program(), Word::new(&setting.name.text));
                let writable = || program.visible(&program[kind].scope).filter(|&field| program[field].is_writable());
                let Some(rule) = writable().find(|&rule| program[rule].name == field) else {
                    let problem = Problem::new(Code::UnknownField, format!("a {name} has no field `{field}`"))
                        .at(setting.name.span);
                    return Err(problem.suggest(field.as_str(), writable().map(|rule| program[rule].name)).into());
                };
                fields.push((rule, self.option_value(setting, &program[rule].domain.ty, owner)?));
            }
            let written = fields
                .iter()
                .map(|(field, value)| (self.program()[*field].name, value))
                .map(|(field, value)| format!("{field}: {value}"));
            let written =
                format!("To keep it, write: {name} \"{title}\" {{ {} }}", written.collect::<Vec<_>>().join("; "));
            let mark = self.machine.state.mark();
            let lines = self.aside(|run| {
                let part = run.add_part(owner, kind, &Value::Text(title.as_str().into()), fields)?;
                receipt::lines(run, Some(&Value::Record(part)), &run.program()[kind].shown, true)
            });
            self.machine.state.roll_back(mark);
            Ok(Receipt { headline: title, is_quote: true, lines: lines?, events: vec![written], ..Receipt::default() }
                .into())
        })
    }
}

/// The fields and documented rules of a record, with their values.
fn values(run: &mut Run, record: RecordId) -> Outcome<Vec<(RuleId, Value)>> {
    let program = run.program();
    let mut values = Vec::new();
    for id in program.visible(&program[run.state()[record].kind].scope) {
        let rule = &program[id];
        let is_set = rule.is_writable() && *run.state().stored(record, rule.slot) != Stored::Default;
        if is_set
            || (program.is_on(rule.definer)
                && (rule.is_writable() || (rule.sort == Sort::Derived && !rule.doc.is_empty())))
        {
            values.extend(if_known(run.get(&Value::Record(record), id))?.map(|value| (id, value)));
        }
    }
    Ok(values)
}

fn pairs(run: &Run, values: &[(RuleId, Value)]) -> Vec<String> {
    let telling = values
        .iter()
        .filter(|(_, value)| !value.items().is_empty() && !matches!(value, Value::Text(text) if text.is_empty()));
    telling.map(|(field, value)| format!("{} {}", run.program()[*field].name, Datum::of(run, value))).collect()
}

fn scene_line(run: &mut Run, scene: RecordId) -> Outcome<String> {
    let settings = values(run, scene)?;
    let mut pieces: Vec<String> = settings
        .iter()
        .filter(|(field, _)| run.program()[*field].is_writable())
        .map(|(field, value)| format!("{} {}", run.program()[*field].name, run.written(value)))
        .collect();
    for record in run.family(scene) {
        pieces.extend(statuses(run, record)?);
    }
    Ok(pieces.join(", "))
}

/// A pool is a field that starts somewhere and has an upper limit.
fn gauges(run: &mut Run, record: RecordId) -> Outcome<Vec<(RuleId, Cell)>> {
    let program = run.program();
    let mut gauges = Vec::new();
    for &field in program[run.state()[record].kind]
        .slots
        .iter()
        .filter(|&&field| program[field].sort == Sort::Starting && program.is_on(program[field].definer))
    {
        if let (Some(value), Some(most)) =
            (run.get(&Value::Record(record), field)?.amount(), run.field_limits(record, field)?[1])
        {
            gauges.push((field, Cell::Gauge { value: value.floor(), most: most.floor() }));
        }
    }
    Ok(gauges)
}

fn character_rows(
    run: &mut Run,
    character: RecordId,
    is_acting: bool,
    section: &mut Section,
    page: &mut Page,
) -> Outcome<()> {
    let (name, program) = (run.state()[character].name.clone(), run.program());
    let mut title = format!("{name}{}", if is_acting { " *" } else { "" });
    // A creature that came with a running spell is listed under that.
    let summoner = run
        .state()
        .value(character, slot::SUMMONER)
        .record()
        .filter(|_| run.state().get(character, slot::SUMMONED_BY).is_none());
    let mut notes: Vec<String> =
        summoner.map(|by| format!("summoned by {}", run.state()[by].name)).into_iter().collect();
    for record in run.family(character).into_iter().filter(|&record| !run.is_spell_entry(record)).collect::<Vec<_>>() {
        let part = if record == character { String::new() } else { format!("{} ", run.state()[record].name) };
        notes.extend(statuses(run, record)?.into_iter().map(|status| format!("{part}{status}")));
        let gauges = gauges(run, record)?;
        for pair in gauges.chunks(2) {
            let mut row = vec![Cell::Text(std::mem::take(&mut title))];
            for (field, gauge) in pair {
                let label = format!("{part}{}", program[*field].name);
                if let Cell::Gauge { value, .. } = gauge {
                    page.facts.insert(format!("{name}.{label}"), Datum::Whole(*value));
                }
                row.extend([Cell::Text(label), gauge.clone()]);
            }
            section.rows.push(row);
        }
    }
    if !notes.is_empty() || !title.is_empty() {
        section.row([title, notes.join("; ")]);
    }
    Ok(())
}

fn entry_state(run: &mut Run, entry: RecordId) -> Outcome<String> {
    let state = run.state();
    let left = match state.value(entry, slot::DUE).amount().and_then(|due| due.minus(state.clock())) {
        Some(left) if left <= crate::base::value::Number::ZERO => "due now".into(),
        Some(left) => format!("{} left", Value::seconds(left)),
        None => run.spoken(state.value(entry, slot::LENGTH)),
    };
    let summons: Vec<_> = run.summons(entry).map(|creature| state[creature].name.clone()).collect();
    let summons = (!summons.is_empty()).then(|| format!("with {}", some_of(&summons)));
    Ok(Some(left)
        .filter(|left| left != "none")
        .into_iter()
        .chain(statuses(run, entry)?)
        .chain(summons)
        .collect::<Vec<_>>()
        .join("; "))
}

fn record_page(run: &mut Run, record: RecordId) -> Outcome<Page> {
    let (program, held) = (run.program(), run.state()[record].clone());
    let (kind, own) = (&program[held.kind], values(run, record)?);
    let facts = own.iter().map(|(field, value)| (program[*field].name.to_string(), Datum::of(run, value))).collect();
    let about = if held.owner == crate::engine::WORLD {
        program[kind.system].name.to_string()
    } else {
        format!("{}'s {}", run.state()[held.owner].name, kind.name)
    };
    let mut section = Section::new(
        format!("{} ({about})", held.name),
        [pairs(run, &own), statuses(run, record)?].concat().join(", "),
    );
    for line in receipt::lines(run, Some(&Value::Record(record)), &kind.shown, false)? {
        let parts = line
            .parts
            .iter()
            .filter(|_| line.note.is_empty())
            .map(|part| format!("{} {}", part.amount, part.reason))
            .collect::<Vec<_>>()
            .join(" + ");
        section.row([line.name, line.value.to_string(), format!("{parts}{}", line.note)]);
    }
    for part in run.family(record).into_iter().skip(1).filter(|_| held.owner == crate::engine::WORLD) {
        let (kind, mut own) = (&program[run.state()[part].kind], values(run, part)?);
        own.retain(|(field, _)| {
            *run.state().stored(part, program[*field].slot) != Stored::Default
                || kind.slots.iter().find(|&&first| program[first].is_writable()) == Some(field)
        });
        match kind.role {
            Role::Entry => {
                section.row([kind.name.to_string(), entry_title(run.state(), part), entry_state(run, part)?])
            }
            _ => section.row([
                kind.name.to_string(),
                run.state()[part].name.to_string(),
                [pairs(run, &own), statuses(run, part)?].concat().join(", "),
            ]),
        }
    }
    Ok(Page { sections: vec![section], facts })
}
