//! The table as a whole: who is there, what is running, the rules and the log.

use super::record::{self, statuses};
use crate::base::value::{Number, RecordId, Value, Word, unit};
use crate::compile::command::People;
use crate::engine::{Outcome, Run};
use crate::game::{Game, History};
use crate::ir::{Formula, Rule, Sort, SystemId, slot};
use crate::report::{CharacterState, Datum, Gauge, HouseRule, Log, Pools, RuleSet, StateOfPlay, SystemState};

/// A bare `show` keeps to about one screen.
const SHOWN: usize = 24;
/// How many turns a bare `log` shows.
const RECENT: usize = 20;

pub(crate) fn of_play(game: &mut Game, is_all: bool) -> Outcome<StateOfPlay> {
    let most = if is_all { usize::MAX } else { SHOWN };
    let actor = game.actor();
    let titles: Vec<String> = game.program().system_ids().map(|system| game.rules_title(system)).collect();
    game.read(|run| {
        let mut characters: Vec<RecordId> = run.state().present().collect();
        let mut spells = run.running_spells();
        spells.sort();
        let left_out = characters.len().saturating_sub(most) + spells.len().saturating_sub(most);
        characters.truncate(most);
        spells.truncate(most);

        let mut systems = Vec::new();
        for (system, rules) in run.program().system_ids().zip(titles) {
            let mut state = scene(run, system, rules)?;
            for &id in &characters {
                if run.state()[id].kind != run.program()[system].character {
                    continue;
                }
                let character = character(run, id, actor == Some(id))?;
                let is_creature = run.state()[id].sheet.is_none_or(|sheet| !run.program()[sheet].at_table);
                match !is_all && is_creature && is_untouched(&character) {
                    true => state.untouched.push(character),
                    false => state.characters.push(character),
                }
            }
            systems.push(state);
        }
        let running = spells.into_iter().map(|entry| record::running(run, entry)).collect::<Outcome<_>>()?;
        let clock = run.state().clock();
        Ok(StateOfPlay {
            clock: Datum::of(run, &Value::seconds(clock)),
            moment: unit::moment(clock),
            systems,
            running,
            left_out,
        })
    })
}

fn scene(run: &mut Run, system: SystemId, rules: String) -> Outcome<SystemState> {
    let program = run.program();
    let settings = record::facts(run, system.scene(), |rule, _| program[rule].is_writable())?;
    let mut all_statuses = Vec::new();
    for record in run.family(system.scene()) {
        all_statuses.extend(statuses(run, record)?);
    }
    Ok(SystemState { rules, settings, statuses: all_statuses, characters: Vec::new(), untouched: Vec::new() })
}

fn character(run: &mut Run, character: RecordId, is_acting: bool) -> Outcome<CharacterState> {
    let mut pools = Vec::new();
    for record in run.family(character) {
        if run.is_spell_entry(record) {
            continue;
        }
        let gauges = gauges(run, record)?;
        let statuses = statuses(run, record)?;
        if !gauges.is_empty() || !statuses.is_empty() {
            pools.push(Pools {
                part: (record != character).then(|| run.state()[record].name.to_string()),
                gauges,
                statuses,
            });
        }
    }
    let state = run.state();
    // A creature that came with a running spell is listed under that.
    let summoner =
        state.value(character, slot::SUMMONER).record().filter(|_| state.get(character, slot::SUMMONED_BY).is_none());
    let name = |record: RecordId| state[record].name.to_string();
    Ok(CharacterState { name: name(character), is_acting, summoner: summoner.map(name), pools })
}

fn is_untouched(character: &CharacterState) -> bool {
    let is_full =
        |pools: &Pools| pools.statuses.is_empty() && pools.gauges.iter().all(|gauge| gauge.value >= gauge.most);
    !character.is_acting
        && character.summoner.is_none()
        && !character.pools.is_empty()
        && character.pools.iter().all(is_full)
}

/// It starts at something, or its default is its upper limit.
fn is_pool(field: &Rule) -> bool {
    let is_full = |(default, most): (&Formula, &Formula)| {
        let [default, most] = [&default.expr, &most.expr].map(|expr| (expr.constant(), expr.rule()));
        default == most && default != (None, None)
    };
    field.sort == Sort::Starting
        || field.sort == Sort::Field && field.body.as_ref().zip(field.domain.high.as_ref()).is_some_and(is_full)
}

fn gauges(run: &mut Run, record: RecordId) -> Outcome<Vec<Gauge>> {
    let program = run.program();
    let mut gauges = Vec::new();
    for &field in &program[run.state()[record].kind].slots {
        if !is_pool(&program[field]) || !program.is_on(program[field].definer) {
            continue;
        }
        let value = run.get(&Value::Record(record), field)?.amount();
        let [_, most] = run.field_limits(record, field)?;
        // A pool that can hold nothing is one that they do not have.
        if let Some((value, most)) = value.zip(most).filter(|&pool| pool != (Number::ZERO, Number::ZERO)) {
            gauges.push(Gauge { field: program[field].name.to_string(), value: value.floor(), most: most.floor() });
        }
    }
    Ok(gauges)
}

/// What `show NAME` means: a character, a spell, a creature, the scene, or a part. The actor's own come first.
pub(crate) fn thing_called(game: &Game, name: Word) -> Option<Value> {
    let program = game.program();
    let state = game.state();
    let own_system = game.systems_in_play().next();
    let character = game.named(name).map(|(character, _)| Value::Record(character));
    let spell =
        || own_system.into_iter().chain(program.system_ids()).find_map(|system| program[system].spells.get(&name));
    let sheet = || spell().or(program.people.get(&name)).map(|&sheet| Value::Sheet(sheet));
    let scene = || own_system.filter(|_| name == "scene").map(|system| Value::Record(system.scene()));
    let part = || {
        let parts = (1..state.records.len() as u32).map(RecordId);
        let parts = parts.filter(|&part| state[part].key == name && state.is_present(part));
        parts.min_by_key(|&part| Some(state[part].owner) != game.actor()).map(Value::Record)
    };
    character.or_else(sheet).or_else(scene).or_else(part)
}

pub(crate) fn rule_sets(game: &Game) -> Vec<RuleSet> {
    let program = game.program();
    let rule_set = |system: SystemId| {
        let variants = program[system].variants.values().map(|&variant| &program[variant]);
        let house_rules =
            variants.map(|own| HouseRule { name: own.name.to_string(), is_on: own.on, doc: own.doc.clone() });
        RuleSet {
            rules: game.rules_title(system),
            doc: program[system].doc.clone(),
            house_rules: house_rules.collect(),
        }
    };
    program.system_ids().map(rule_set).collect()
}

pub(crate) fn log(history: &History, count: Option<usize>) -> Log {
    let skipped = history.turns().len().saturating_sub(count.unwrap_or(RECENT));
    Log { skipped, lines: history.turns()[skipped..].iter().map(|turn| turn.summary().into()).collect() }
}
