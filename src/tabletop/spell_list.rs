//! `spells`: searching the library, with what each spell would take of the one who acts.

use super::error::Attempt;
use super::line::Line;
use super::{Report, Section, Table};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::{RecordId, SheetId, Value, Word, fold};
use crate::engine::if_known;
use crate::engine::{Call, FaultKind, Outcome, Run};
use crate::ir::{Role, Written};

const LISTED: usize = 50;

impl Table {
    /// The spells that a character's parts name, unless their system has no such parts.
    pub(super) fn own_spells(&self, character: RecordId) -> Option<Vec<SheetId>> {
        let (program, state) = (self.program(), &self.machine.state);
        let slots = program[state[character].kind].slots.iter().map(|&field| &program[field]);
        let lists = slots.filter_map(|field| {
            if let crate::ir::Sort::Holds(kind) = field.sort { Some((program[kind].role, field.slot)) } else { None }
        });
        let parts = lists
            .clone()
            .filter(|list| list.0 != Role::Entry)
            .flat_map(|(_, slot)| state.value(character, slot).records());
        let mut named: indexmap::IndexSet<_> =
            parts.flat_map(|part| state[part].fields.iter().filter_map(|stored| stored.own()?.sheet())).collect();
        // A spell that its system casts in some other way is not one that has to be learned.
        let system = &program[program[state[character].kind].system];
        let is_other = |action: &crate::ir::ActionId| {
            matches!(program[*action].subject, crate::ir::Subject::Spell { without: Some(_) })
        };
        if system.actions.values().flatten().any(is_other) {
            named.extend(system.spells.values().filter(|&&spell| program[spell].action.as_ref().is_some_and(is_other)));
        }
        lists.clone().any(|list| list.0 == Role::Part { of_spell: true }).then(|| named.into_iter().collect())
    }

    pub(super) fn spells(&mut self, line: Line) -> Attempt<Report> {
        let (words, filters) = line.settings()?;
        let (words, is_all) = words.after("all").map_or((words, false), |rest| (rest, true));
        let (words, only_ready) = words.after("ready").map_or((words, false), |rest| (rest, true));
        let (program, actor) = (self.program(), self.actor());
        let systems: Vec<_> =
            program.system_ids().filter(|&system| actor.is_none_or(|actor| self.system_of(actor) == system)).collect();
        for filter in &filters {
            let fields = || {
                systems
                    .iter()
                    .flat_map(|&system| program.visible(&program[program[system].spell].scope))
                    .map(|field| program[field].name)
            };
            if !fields().any(|field| field == Word::new(&filter.name.text)) {
                let problem = Problem::new(Code::UnknownField, format!("a spell has no field `{}`", filter.name.text))
                    .at(filter.name.span);
                return Err(problem.suggest(&filter.name.text, fields()).into());
            }
        }
        let own = actor
            .filter(|_| !is_all && words.is_empty() && filters.is_empty())
            .and_then(|actor| self.own_spells(actor));
        let title = match own.as_ref().zip(self.actor_name()) {
            Some((_, actor)) => format!("Spells of {actor}"),
            None => "Spells".into(),
        };
        let mut spells = own
            .unwrap_or_else(|| systems.iter().flat_map(|&system| program[system].spells.values().copied()).collect());
        let wanted: Vec<String> = words.tokens.iter().map(|word| fold(&word.text)).collect();
        let filters: Vec<(Word, String)> =
            filters.iter().map(|filter| (Word::new(&filter.name.text), fold(self.name_in(filter.value)))).collect();
        spells.retain(|&spell| {
            wanted.iter().all(|word| self.mentions(spell, word))
                && filters.iter().all(|(field, value)| self.has(spell, *field, value))
        });
        spells.sort_by_key(|&spell| program[spell].key);

        let (mut section, mut left_out) = (Section::new(title, ""), 0);
        for spell in spells {
            if section.rows.len() >= LISTED && !is_all && !only_ready {
                left_out += 1;
                continue;
            }
            let (name, system) = (
                self.program()[spell].name.to_string(),
                self.program()[self.program()[self.program()[spell].kind].system].name,
            );
            match actor.map(|caster| self.aside(|run| prospect(run, caster, spell))).transpose()? {
                Some(Ok(figures)) => section.row([name, "ready".into(), figures]),
                Some(Err(why)) if !only_ready => section.row([name, "no".into(), why]),
                Some(Err(_)) => {}
                None => section.row([name, system.to_string()]),
            }
        }
        section.text = match (section.rows.len(), left_out) {
            (0, _) => "None. `spells all` lists the whole library.".into(),
            (_, 0) => String::new(),
            _ => format!(
                "The first {LISTED}; {left_out} more are in `spells all`. Narrow it with a word, or with `field=value`."
            ),
        };
        Ok(vec![section].into())
    }

    fn mentions(&self, spell: SheetId, word: &str) -> bool {
        let sheet = &self.program()[spell];
        let is_text = |setting: &&crate::ir::Setting| matches!(&setting.written, Written::Constant(value) if value.items().iter().any(|item| matches!(item, Value::Text(_))));
        sheet.key.as_str().contains(word)
            || sheet.settings.iter().filter(is_text).any(|setting| fold(self.text(setting.span)).contains(word))
    }

    fn has(&self, spell: SheetId, field: Word, wanted: &str) -> bool {
        let (program, sheet) = (self.program(), &self.program()[spell]);
        let Some(field) = program.field(sheet.kind, field).map(|field| &program[field]) else { return false };
        let is_wanted = |item: &Value| {
            [item.to_string(), item.spoken(&|_| String::new())].iter().any(|spelling| fold(spelling) == wanted)
        };
        sheet.constant(field).is_some_and(|value| is_wanted(value) || value.items().iter().any(is_wanted))
    }
}

/// A cast with each choice at its least.
pub(super) fn smallest_call(run: &mut Run, caster: RecordId, spell: SheetId) -> Outcome<Option<Call>> {
    let sheet = &run.program()[spell];
    let Some(action) = sheet.action else { return Ok(None) };
    let mut call = Call { action, caster, spell: Some(spell), ..Call::default() };
    for choice in sheet.choices.iter().filter(|choice| choice.default.is_none()) {
        run.open(&call);
        let least =
            if_known(run.listed_values(&choice.domain, &Value::None, 1))?.and_then(|values| values.into_iter().next());
        call.choices.extend(
            least
                .filter(|_| sheet.settings.iter().all(|setting| setting.span != choice.span))
                .map(|least| (choice.name, least)),
        );
    }
    Ok(Some(call))
}

/// The figures of that cast's quote, or why it would be refused.
pub(super) fn prospect(run: &mut Run, caster: RecordId, spell: SheetId) -> Outcome<Result<String, String>> {
    let Some(call) = smallest_call(run, caster, spell)? else { return Ok(Ok(String::new())) };
    let (program, action) = (run.program(), call.action);
    match run.begin(&call) {
        Err(fault) if fault.kind == FaultKind::Halted => return Err(fault),
        Err(fault) if matches!(fault.kind, FaultKind::Missing(_)) => return Ok(Ok(fault.problem.words().message)),
        Err(fault) => return Ok(Err(fault.problem.words().message)),
        Ok(()) => {}
    }
    let mut figures: Vec<String> =
        call.choices.iter().map(|(name, value)| format!("at {name}={}:", run.written(value))).collect();
    for shown in &program[action].shown {
        if if_known(run.allows(shown.condition.as_ref()))? == Some(true)
            && let Some(value) = if_known(run.cell(shown.rule))?.filter(|value| *value != Value::None)
        {
            figures.push(format!("{} {},", program[shown.rule].name.spoken(), run.spoken(&value)));
        }
    }
    Ok(Ok(figures.join(" ").trim_end_matches([',', ':']).into()))
}
