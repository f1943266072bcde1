//! `spells`: searching the library, with what each spell would take of the one who acts.

use crate::base::value::{RecordId, SheetId, Value, Word, fold};
use crate::command::CommandError;
use crate::command::resolve::own_spells;
use crate::command::tree::{Name, Search};
use crate::engine::{Call, FaultKind, Outcome, Run, if_known};
use crate::game::{Game, form};
use crate::ir::{Setting, Written};
use crate::report::{Datum, Fact, Outlook, SpellList, SpellRow};

const LISTED: usize = 50;

pub(crate) fn list(game: &mut Game, search: &Search) -> Outcome<SpellList> {
    let actor = game.actor();
    let is_bare = !search.is_all && search.words.is_empty() && search.filters.is_empty();
    let own = actor.filter(|_| is_bare).and_then(|actor| own_spells(game, actor));
    let owner = actor.filter(|_| own.is_some()).map(|actor| game.state()[actor].name.to_string());
    let mut found = match own {
        Some(own) => own.into_iter().collect(),
        None => matches(game, search)?,
    };
    found.sort_by_key(|&spell| game.program()[spell].key);
    let most = if search.is_all || search.only_ready { usize::MAX } else { LISTED };
    let left_out = found.len().saturating_sub(most);

    let mut spells = Vec::new();
    for spell in found.into_iter().take(most) {
        let outlook = actor.map(|caster| game.read(|run| outlook(run, caster, spell))).transpose()?;
        if search.only_ready && matches!(outlook, Some(Outlook::Refused { .. })) {
            continue;
        }
        let program = game.program();
        let system = program[program[program[spell].kind].system].name.to_string();
        spells.push(SpellRow { name: program[spell].name.to_string(), system, outlook });
    }
    Ok(SpellList { owner, spells, left_out })
}

fn matches(game: &Game, search: &Search) -> Outcome<Vec<SheetId>> {
    let program = game.program();
    let scopes = game.systems_in_play().map(|system| &program[program[system].spell].scope);
    let fields = || scopes.clone().flat_map(|scope| program.visible(scope)).map(|field| program[field].name);
    let is_unknown = |(name, _): &&(Name, Name)| !fields().any(|field| field == name.word());
    if let Some((name, _)) = search.filters.iter().find(is_unknown) {
        let problem = CommandError::UnknownField { kind: Word::new("spell"), field: name.text.clone() }.at(name.span);
        return Err(problem.suggest(&name.text, fields()).into());
    }
    let words: Vec<String> = search.words.iter().map(|word| fold(word)).collect();
    let filters: Vec<(Word, String)> =
        search.filters.iter().map(|(name, value)| (name.word(), fold(&value.text))).collect();
    let fits = |&spell: &SheetId| {
        words.iter().all(|word| mentions(game, spell, word))
            && filters.iter().all(|(field, value)| has(game, spell, *field, value))
    };
    Ok(game.systems_in_play().flat_map(|system| program[system].spells.values().copied()).filter(fits).collect())
}

fn mentions(game: &Game, spell: SheetId, word: &str) -> bool {
    let sheet = &game.program()[spell];
    let is_text = |setting: &&Setting| match &setting.written {
        Written::Constant(value) => value.items().iter().any(|item| matches!(item, Value::Text(_))),
        Written::Formula(_) => false,
    };
    let says_it = |setting: &Setting| fold(game.library().sources().text(setting.span)).contains(word);
    sheet.key.as_str().contains(word) || sheet.settings.iter().filter(is_text).any(says_it)
}

fn has(game: &Game, spell: SheetId, field: Word, wanted: &str) -> bool {
    let program = game.program();
    let sheet = &program[spell];
    let is_wanted =
        |item: &Value| fold(&item.to_string()) == wanted || fold(&item.spoken(&|_| String::new())) == wanted;
    let value = program.field(sheet.kind, field).and_then(|field| sheet.constant(&program[field]));
    value.is_some_and(|value| is_wanted(value) || value.items().iter().any(is_wanted))
}

pub(super) fn outlook(run: &mut Run, caster: RecordId, spell: SheetId) -> Outcome<Outlook> {
    let program = run.program();
    let Some(call) = form::smallest_cast(run, caster, spell)? else {
        return Ok(Outlook::Ready { choices: Vec::new(), figures: Vec::new() });
    };
    if let Err(fault) = begin_on_someone(run, &call) {
        return match fault.kind {
            FaultKind::Halted => Err(fault),
            FaultKind::Missing(_) => Ok(Outlook::Asks { why: fault.problem.words().message }),
            _ => Ok(Outlook::Refused { why: fault.problem.words().message }),
        };
    }
    let fact = |run: &Run, name: Word, value: &Value| Fact { name: name.to_string(), value: Datum::of(run, value) };
    let choices = call.choices.iter().map(|(name, value)| fact(run, *name, value)).collect();
    let mut figures = Vec::new();
    for shown in &program[call.action].shown {
        if if_known(run.allows(shown.condition.as_ref()))? == Some(true)
            && let Some(value) = if_known(run.cell(shown.rule))?.filter(|value| *value != Value::None)
        {
            figures.push(fact(run, program[shown.rule].name, &value));
        }
    }
    Ok(Outlook::Ready { choices, figures })
}

/// Begins a cast with no target or, if the rules want one, on the caster or someone else.
fn begin_on_someone(run: &mut Run, call: &Call) -> Outcome<()> {
    let unaimed = match run.begin(call) {
        Err(fault) if fault.kind == FaultKind::Refused && run.program()[call.action].targets.is_some() => fault,
        outcome => return outcome,
    };
    let on = |target| Call { targets: Value::list([Value::Record(target)]), ..call.clone() };
    let on_self = match run.begin(&on(call.caster)) {
        Err(fault) if fault.kind == FaultKind::Refused => fault,
        outcome => return outcome,
    };
    let why = on_self.problem.words().message;
    if why == unaimed.problem.words().message {
        return Err(unaimed);
    }
    let state = run.state();
    let other = state.present().find(|&one| one != call.caster && state[one].kind == state[call.caster].kind);
    match other.map(|other| run.begin(&on(other))) {
        // A refusal that holds for any target is the real reason.
        Some(Err(fault)) if fault.kind == FaultKind::Refused && fault.problem.words().message != why => Err(unaimed),
        Some(outcome) => outcome,
        None => Err(on_self),
    }
}
