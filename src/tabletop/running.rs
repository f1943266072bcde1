//! Finds the running spell, or other entry, that a command means.

use super::Table;
use super::error::{Attempt, Trouble};
use super::line::Line;
use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::problem::Problem;
use crate::base::value::RecordId;
use crate::ir::{KindId, slot};

/// Which running spell or other entry a command means.
pub(super) struct Wanted<'t> {
    pub kind: Option<KindId>,
    pub line: Line<'t>,
    /// Only this character's will do.
    pub owner: Option<RecordId>,
}

impl Table {
    /// By number, by name, by name and target, or because there is only one.
    pub(super) fn find_entry(&self, Wanted { kind, line, owner }: Wanted) -> Attempt<RecordId> {
        let (program, state) = (self.program(), &self.machine.state);
        let held = |character: RecordId| {
            let own = kind
                .filter(|&kind| kind != program[program[kind].system].running)
                .and_then(|kind| program[kind].holder);
            let lists = own.map_or([Some(slot::RUNNING), kind.is_none().then_some(slot::PERMANENT)], |(_, field)| {
                [Some(program[field].slot), None]
            });
            lists.into_iter().flatten().flat_map(move |slot| state.value(character, slot).records())
        };
        let mut entries: Vec<RecordId> =
            owner.map_or_else(|| state.present().flat_map(held).collect(), |owner| held(owner).collect());
        let is_spell = kind.is_none_or(|kind| kind == program[program[kind].system].running);
        let whose = owner.map_or("there is".into(), |owner| format!("{} has", state[owner].name));
        let known = |name| {
            (entries.iter().any(|&entry| state[entry].key == name)
                || program.systems.iter().any(|system| system.spells.contains_key(&name)))
            .then_some(name)
        };
        let (mut rest, mut what) = (
            line,
            if is_spell {
                "running spell".into()
            } else {
                format!("{} spell", kind.map(|kind| program[kind].name.spoken()).unwrap_or_default())
            },
        );
        if let Some((name, after)) = self.longest(line, known, |next| next.is("on")) {
            entries.retain(|&entry| state[entry].key == name);
            (rest, what) =
                (after, format!("{} running", self.name_in(line.slice(..line.tokens.len() - after.tokens.len()))));
        } else if let Some((number, after)) = line.count() {
            entries.retain(|&entry| state.value(entry, slot::NUMBER).as_whole() == i64::try_from(number).ok());
            (rest, what) = (after, format!("running spell number {number}"));
        }
        if let Some(names) = rest.after("on") {
            let people = self.people(names)?;
            entries.retain(|&entry| {
                people
                    .iter()
                    .all(|&person| state.value(entry, slot::SUBJECTS).records().any(|subject| subject == person))
            });
            what += &format!(" on {}", self.text(names.span()));
        } else if !rest.is_empty() {
            let problem = Problem::new(Code::UnknownSpell, format!("there is no spell called {}", self.name_in(rest)))
                .at(rest.span());
            return Err(problem.suggest(self.name_in(rest), entries.iter().map(|&entry| &state[entry].name)).into());
        }
        if entries.iter().any(|&entry| Some(state[entry].owner) == self.actor()) {
            entries.retain(|&entry| Some(state[entry].owner) == self.actor());
        }
        match entries[..] {
            [only] => Ok(only),
            [] => Err(Trouble::refused(
                Problem::new(Code::NotRunning, format!("{whose} no {what}")).help("`show` lists what is running"),
            )),
            _ => {
                let choices =
                    entries.iter().take(super::phrases::LISTED).map(|&entry| super::phrases::entry_title(state, entry));
                let problem = Problem::new(Code::Ambiguous, format!("this could be {}", series(choices, "or")));
                Err(Trouble::refused(problem.help("give its number, or add `on NAME`")))
            }
        }
    }
}
