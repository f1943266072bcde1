//! Which house rules a game plays under.

use crate::base::value::{Value, Word};
use crate::engine::{Run, State, WORLD, world};
use crate::ir::Program;
use crate::library::{Library, Rules};

#[derive(Clone)]
pub(crate) struct HouseRules {
    pub on: Rules,
    /// In force until a `rules` command says otherwise.
    pub first: Rules,
    /// On whatever is chosen, because the library needed them when the game began.
    pub needed: Rules,
}

impl HouseRules {
    pub fn new(first: Rules, needed: Rules) -> Self {
        Self { on: first.clone(), first, needed }
    }

    /// What `rules` commands have chosen. The state holds it, so that undo and saving need know nothing of it.
    pub fn chosen(state: &State) -> impl Iterator<Item = (Word, Vec<Word>)> {
        state.value(WORLD, world::RULES).items().iter().filter_map(|choice| {
            let mut words = choice.items().iter().filter_map(|name| match name {
                Value::Word(name) => Some(*name),
                _ => None,
            });
            Some((words.next()?, words.collect()))
        })
    }

    pub(super) fn choose(run: &mut Run, system: Word, on: &[Word]) {
        let others = Self::chosen(run.state()).filter(|(other, _)| *other != system);
        let stored = |(system, on): (Word, Vec<Word>)| Value::list(std::iter::once(system).chain(on).map(Value::Word));
        let all = Value::list(others.chain([(system, on.to_vec())]).map(stored));
        run.set_world(world::RULES, all);
    }

    pub(super) fn asked_by(&self, state: &State, program: &Program, library: &Library) -> Rules {
        let mut rules = self.first.clone();
        for (name, mut chosen) in Self::chosen(state) {
            let Some(system) = program.system_named(name) else { continue };
            chosen.retain(|house_rule| program[system].variants.contains_key(house_rule));
            chosen.extend(&self.needed[system.0 as usize]);
            rules[system.0 as usize] = library.with_their_needs(system, &chosen);
        }
        rules
    }
}

pub(super) fn title(system: Word, on: &[Word]) -> String {
    let on: Vec<&str> = on.iter().map(|name| name.as_str()).collect();
    if on.is_empty() { system.to_string() } else { format!("{system} with {}", on.join(", ")) }
}
