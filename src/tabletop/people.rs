//! Who is at the table: finding them by name, choosing who acts, and adding and removing creatures.

use super::error::{Attempt, Trouble};
use super::line::Line;
use super::{Report, Table};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::{RecordId, Value, Word};
use crate::compile::command::People;
use crate::engine::world;
use crate::ir::KindId;
use crate::syntax::command::TokenKind;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// Where each name was last found. It is only a hint, checked at each use, so nothing has to keep it right.
#[derive(Default)]
pub(super) struct Roster(RefCell<FxHashMap<Word, RecordId>>);

impl People for Table {
    fn named(&self, name: Word) -> Option<(RecordId, KindId)> {
        let (state, mut hints) = (&self.machine.state, self.roster.0.borrow_mut());
        let fits = |id: &RecordId| state.is_character(*id) && state[*id].key == name && state.is_present(*id);
        let found =
            hints.get(&name).copied().filter(fits).or_else(|| state.present().find(|&id| state[id].key == name))?;
        hints.insert(name, found);
        Some((found, state[found].kind))
    }

    fn actor(&self) -> Option<(RecordId, KindId)> {
        Table::actor(self).map(|actor| (actor, self.machine.state[actor].kind))
    }

    fn names(&self) -> Vec<String> {
        self.machine.state.present().map(|character| self.machine.state[character].name.to_string()).collect()
    }
}

impl Table {
    fn nobody(&self, line: Line) -> Trouble {
        let name = self.name_in(line);
        let problem =
            Problem::new(Code::UnknownCharacter, format!("nobody at the table is called {name}")).at(line.span());
        let is_creature = self.program().people.contains_key(&Word::new(name));
        let is_here = self.named(Word::new(&format!("{name} 1"))).is_some();
        if is_creature && !is_here {
            problem.help(format!("`add {name}` brings them"))
        } else {
            problem.suggest(name, self.names())
        }
        .into()
    }

    pub(super) fn person(&self, line: Line) -> Attempt<RecordId> {
        line.something("a character's name")?;
        self.named(Word::new(self.name_in(line))).map(|found| found.0).ok_or_else(|| self.nobody(line))
    }

    /// Names with commas or `and` between them.
    pub(super) fn people(&self, mut line: Line) -> Attempt<Vec<RecordId>> {
        let parts = |token: &crate::syntax::command::Token| token.kind == TokenKind::Comma || token.is("and");
        let (mut people, oneself) = (indexmap::IndexSet::new(), Word::new("me"));
        line.something("a character's name")?;
        while !line.is_empty() {
            let first = line.slice(..line.tokens.iter().position(parts).unwrap_or(line.tokens.len()).max(1));
            let find = |name: Word| self.named(name).or_else(|| People::actor(self).filter(|_| name == oneself));
            let ((person, _), rest) = self.longest(line, find, parts).ok_or_else(|| self.nobody(first))?;
            if !people.insert(person) {
                return Err(Trouble::refused(Problem::new(
                    Code::Duplicate,
                    format!("{} is named twice", self.machine.state[person].name),
                )));
            }
            line = rest.slice(rest.tokens.iter().take_while(|token| parts(token)).count()..);
        }
        Ok(people.into_iter().collect())
    }

    pub(super) fn acting(&self) -> Attempt<RecordId> {
        Table::actor(self).ok_or_else(|| {
            let help = match self.machine.state.present().next() {
                Some(first) => format!("choose with `as NAME`, such as `as {}`", self.machine.state[first].name),
                None => "write a `character \"Name\" { ... }` in one of your files".into(),
            };
            Problem::new(Code::NoActor, "nobody is acting").help(help).into()
        })
    }

    pub(super) fn act_as(&mut self, line: Line) -> Attempt<Report> {
        let person = self.person(line)?;
        self.turn(line.whole, Vec::new(), |run| {
            run.set_world(world::ACTOR, Value::Record(person));
            Ok(format!("{} acts", run.state()[person].name))
        })
    }

    pub(super) fn add(&mut self, line: Line) -> Attempt<Report> {
        let people = &self.program().people;
        let find = |line: Line| people.get(&Word::new(self.name_in(line))).copied();
        let (count, name) = line.count().filter(|_| find(line).is_none()).unwrap_or((1, line));
        name.something("a creature's name, as in `add 4 Goblin`")?;
        let singular = || people.get(&Word::new(self.name_in(name).strip_suffix('s')?)).copied();
        let Some(sheet) = find(name).or_else(singular) else {
            let problem =
                Problem::new(Code::UnknownCharacter, format!("there is no creature called {}", self.name_in(name)))
                    .at(name.span());
            let known = people
                .values()
                .map(|&sheet| &self.program()[sheet])
                .filter(|sheet| !sheet.at_table)
                .map(|sheet| &sheet.name);
            return Err(problem
                .help("write one in a file: `creature \"Name\" { ... }`")
                .suggest(self.name_in(name), known)
                .into());
        };
        let key = self.program()[sheet].key;
        let original = self.rulebook.start.present().find(|&person| self.rulebook.start[person].key == key);
        if let Some(person) = original.filter(|&person| count == 1 && !self.machine.state.is_present(person)) {
            return self.turn(line.whole, Vec::new(), |run| {
                run.bring_back(person)?;
                Ok(format!("{} is back at the table", run.state()[person].name))
            });
        } else if count == 0 {
            return Err(Trouble::refused(Problem::new(Code::OutOfRange, "at least 1 must be added")));
        }
        self.turn(line.whole, Vec::new(), |run| run.add_creatures(sheet, count).map(|_| String::new()))
    }

    pub(super) fn remove(&mut self, line: Line) -> Attempt<Report> {
        let (line, with_hooks) = self.hooks_option(line)?;
        let leaving = match line.after("all") {
            Some(name) if self.person(line).is_err() => {
                let (state, name) = (&self.machine.state, self.name_in(name));
                let sheet = [Some(name), name.strip_suffix('s')]
                    .into_iter()
                    .find_map(|name| self.program().people.get(&Word::new(name?)));
                let all: Vec<_> = state
                    .present()
                    .filter(|&creature| sheet.is_some() && state[creature].sheet.as_ref() == sheet)
                    .collect();
                if all.is_empty() { Err(self.nobody(line.slice(1..))) } else { Ok(all) }?
            }
            _ => self.people(line)?,
        };
        self.turn(line.whole, Vec::new(), |run| {
            leaving.iter().try_for_each(|&person| run.dismiss(person, with_hooks)).map(|()| String::new())
        })
    }
}
