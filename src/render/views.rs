//! Views in words, as pages.

use super::phrases::{record_title, some_of, spoken, typed};
use super::{events, help};
use crate::base::diagnostic::series;
use crate::report::{
    Book, Cell, CharacterState, Datum, Fact, Held, LearningPath, Log, Outlook, Page, RecordView, Report, RuleSet,
    Running, Section, SheetView, SpellList, StateOfPlay, SystemState, TimeLeft, View,
};
use indexmap::IndexMap;
use std::fmt::Write;

/// Room for a field and its value, so that a short row is allocated once.
const USUAL_FIELD_BYTES: usize = 24;

pub(crate) fn page(view: View) -> Report {
    let sections = match &view {
        View::Table(state) => state_of_play(state),
        View::Record(view) => vec![record(view)],
        View::Sheet(view) => vec![sheet(view)],
        View::Value { value, trials, .. } => vec![Section::new("", format!("{value}{}", sampled(*trials)))],
        View::Spells(list) => vec![spells(list)],
        View::Path(path) => vec![learning_path(path)],
        View::Rules { systems } => systems.iter().map(rule_set).collect(),
        View::Log(lines) => vec![log(lines)],
        View::Help { topics } => topics.iter().map(help::section).collect(),
    };
    Report::Page(Page { sections, facts: facts(&view), view: Some(Box::new(view)) })
}

pub(crate) fn worded_book(mut book: Book) -> Book {
    for prospect in book.spells.iter_mut().filter_map(|card| card.prospect.as_mut()) {
        prospect.quote = outlook(&prospect.outlook);
    }
    book
}

pub(super) fn sampled(trials: Option<usize>) -> String {
    trials.map(|trials| format!(" (sampled: {trials} trials)")).unwrap_or_default()
}

fn facts(view: &View) -> IndexMap<String, Datum> {
    match view {
        View::Value { expression, value, .. } => [(expression.clone(), value.clone())].into(),
        View::Record(record) => record.fields.iter().map(|fact| (fact.name.clone(), fact.value.clone())).collect(),
        View::Table(state) => {
            let mut facts = IndexMap::from([("clock".into(), state.clock.clone())]);
            for character in state.systems.iter().flat_map(|system| system.characters.iter().chain(&system.untouched)) {
                for pools in &character.pools {
                    let part = prefix(&pools.part);
                    let name = |field: &str| format!("{}.{part}{field}", character.name);
                    facts.extend(pools.gauges.iter().map(|gauge| (name(&gauge.field), Datum::Whole(gauge.value))));
                }
            }
            facts
        }
        _ => IndexMap::new(),
    }
}

fn prefix(part: &Option<String>) -> String {
    part.as_ref().map(|part| format!("{part} ")).unwrap_or_default()
}

fn state_of_play(state: &StateOfPlay) -> Vec<Section> {
    let mut opening = format!("The clock is at {}.", state.moment);
    if state.left_out > 0 {
        opening += &format!(" {} more characters and spells are in `show all`.", state.left_out);
    }
    let mut sections = vec![Section::new("", opening)];
    sections.extend(state.systems.iter().map(system));
    if !state.running.is_empty() {
        let mut section = Section::new("Running", "");
        for spell in &state.running {
            section.row([record_title(&spell.record), spell.owner.clone(), running(spell)]);
        }
        sections.push(section);
    }
    sections
}

fn system(system: &SystemState) -> Section {
    let settings = system.settings.iter().map(|setting| format!("{} {}", setting.name, typed(&setting.value)));
    let scene: Vec<String> = settings.chain(system.statuses.iter().cloned()).collect();
    let mut section = Section::new(&system.rules, scene.join(", "));
    for character in &system.characters {
        add_character(&mut section, character);
    }
    if !system.untouched.is_empty() {
        let names: Vec<String> = system.untouched.iter().map(|creature| creature.name.clone()).collect();
        section.row(["Untouched", &some_of(&names)]);
    }
    section
}

/// Two pools to a row, and then a row of notes. Only the first row has the name.
fn add_character(section: &mut Section, character: &CharacterState) {
    let mut title = format!("{}{}", character.name, if character.is_acting { " *" } else { "" });
    let mut notes: Vec<String> = character.summoner.iter().map(|summoner| format!("summoned by {summoner}")).collect();
    for pools in &character.pools {
        let part = prefix(&pools.part);
        notes.extend(pools.statuses.iter().map(|status| format!("{part}{status}")));
        for pair in pools.gauges.chunks(2) {
            let mut row = vec![Cell::Text(std::mem::take(&mut title))];
            for gauge in pair {
                row.push(Cell::Text(format!("{part}{}", gauge.field)));
                row.push(Cell::Gauge { value: gauge.value, most: gauge.most });
            }
            section.rows.push(row);
        }
    }
    if !notes.is_empty() || !title.is_empty() {
        section.row([title, notes.join("; ")]);
    }
}

fn running(running: &Running) -> String {
    let mut pieces = match &running.left {
        TimeLeft::Due => vec!["due now".into()],
        TimeLeft::Ending => vec!["ending now".into()],
        TimeLeft::Time(time) => vec![format!("{time} left")],
        TimeLeft::Length(Datum::None) => Vec::new(),
        TimeLeft::Length(length) => vec![length.to_string()],
    };
    pieces.extend_from_slice(&running.statuses);
    if !running.summons.is_empty() {
        pieces.push(format!("with {}", some_of(&running.summons)));
    }
    pieces.join("; ")
}

/// The fields that hold anything, then the statuses.
fn fields_and_statuses(fields: &[Fact], statuses: &[String]) -> String {
    let holds_anything = |fact: &&Fact| match &fact.value {
        Datum::None => false,
        Datum::List(items) => !items.is_empty(),
        Datum::Text(text) => !text.is_empty(),
        _ => true,
    };
    let mut text = String::new();
    for fact in fields.iter().filter(holds_anything) {
        text.reserve(USUAL_FIELD_BYTES);
        text.extend([separator(&text), &fact.name, " "]);
        // Writing to a `String` cannot fail.
        let _ = write!(text, "{}", fact.value);
    }
    for status in statuses {
        text.extend([separator(&text), status]);
    }
    text
}

fn separator(list: &str) -> &'static str {
    if list.is_empty() { "" } else { ", " }
}

fn record(record: &RecordView) -> Section {
    let about = record.owner.as_ref().map_or(record.system.clone(), |owner| format!("{owner}'s {}", record.kind));
    let mut section =
        Section::new(format!("{} ({about})", record.name), fields_and_statuses(&record.fields, &record.statuses));
    for line in &record.lines {
        let parts: Vec<String> = line.parts.iter().map(|part| format!("{} {}", part.amount, part.reason)).collect();
        let detail = Some(events::note(line)).filter(|note| !note.is_empty()).unwrap_or(parts.join(" + "));
        section.row([line.name.clone(), line.value.to_string(), detail]);
    }
    section.rows.reserve(record.held.len());
    for held in &record.held {
        match held {
            Held::Part { kind, name, fields, statuses } => {
                section.row([kind.clone(), name.clone(), fields_and_statuses(fields, statuses)])
            }
            Held::Record { kind, running: own } => section.row([kind, &record_title(&own.record), &running(own)]),
        }
    }
    for spell in &record.under {
        let about = format!("{}'s; {}", spell.owner, running(spell));
        section.row(["under", &record_title(&spell.record), about.trim_end_matches([';', ' '])]);
    }
    section
}

fn sheet(sheet: &SheetView) -> Section {
    let mut section = Section::new(format!("{} ({})", sheet.name, sheet.system), &sheet.description);
    for line in &sheet.lines {
        section.row([&line.head, &line.written]);
    }
    if let Some(requires) = &sheet.requires {
        section.row(["requires", requires]);
    }
    for handler in &sheet.handlers {
        section.row(["has", handler]);
    }
    if let Some(place) = &sheet.place {
        section.row(["written at", place]);
    }
    for (caster, own) in &sheet.casters {
        section.row([format!("for {caster}"), outlook(own)]);
    }
    section
}

fn outlook(outlook: &Outlook) -> String {
    match outlook {
        Outlook::Ready { choices, figures } => {
            let choices: String =
                choices.iter().map(|choice| format!("at {}={}: ", choice.name, typed(&choice.value))).collect();
            let figures: Vec<String> =
                figures.iter().map(|figure| format!("{} {}", spoken(&figure.name), figure.value)).collect();
            format!("{choices}{}", figures.join(", ")).trim_end_matches([':', ' ']).into()
        }
        Outlook::Asks { why } | Outlook::Refused { why } => why.clone(),
    }
}

fn spells(list: &SpellList) -> Section {
    let text = match (list.spells.len(), list.left_out) {
        (0, _) => "None. `spells all` lists the whole library.".into(),
        (_, 0) => String::new(),
        (listed, more) => {
            format!(
                "The first {listed}; {more} more are in `spells all`. Narrow it with a word, or with `field=value`."
            )
        }
    };
    let mut section =
        Section::new(list.owner.as_ref().map_or("Spells".into(), |owner| format!("Spells of {owner}")), text);
    for spell in &list.spells {
        match &spell.outlook {
            Some(Outlook::Refused { why }) => section.row([spell.name.as_str(), "no", why]),
            Some(own) => section.row([spell.name.as_str(), "ready", &outlook(own)]),
            None => section.row([&spell.name, &spell.system]),
        }
    }
    section
}

fn learning_path(path: &LearningPath) -> Section {
    let mut section = Section::new(format!("How {} can learn {}", path.character, path.goal), "");
    if !path.unmet.is_empty() {
        let unmet = series(path.unmet.iter().map(|requirement| format!("`{requirement}`")), "and");
        section.text = format!("{} would first have to meet {unmet}.", path.character);
    }
    for (number, lesson) in (1_usize..).zip(&path.lessons) {
        let requires = lesson.requires.as_ref().map(|requires| format!("requires {requires}"));
        section.row([number.to_string(), lesson.spell.clone(), requires.unwrap_or_default()]);
    }
    section
}

fn rule_set(system: &RuleSet) -> Section {
    let mut section = Section::new(&system.rules, &system.doc);
    for house_rule in &system.house_rules {
        section.row([house_rule.name.as_str(), if house_rule.is_on { "on" } else { "off" }, &house_rule.doc]);
    }
    section
}

fn log(log: &Log) -> Section {
    let text = match (log.skipped, log.lines.len()) {
        (0, 0) => "Nothing has happened yet.".into(),
        (0, _) => String::new(),
        (skipped, shown) => format!("The last {shown} of {}; `log all` shows every one.", skipped + shown),
    };
    let mut section = Section::new("Log", text);
    for (number, line) in (log.skipped + 1..).zip(&log.lines) {
        section.row([&number.to_string(), line]);
    }
    section
}
