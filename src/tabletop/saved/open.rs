//! Opens a saved game against the library as it is now.

use super::facts::Facts;
use super::format::{Entry, FORMAT, Header, MAGIC, SavedTurn};
use super::notices::Comparer;
use super::restore::{Known, Restorer};
use super::{NEEDED_RULES, Notice, STARTING_RULES};
use crate::base::value::{RecordId, Value, Word};
use crate::engine::{Run, WORLD, world};
use crate::library::{Library, Rules};
use crate::tabletop::{Report, Table};

/// Why a text cannot be opened as a game.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum OpenError {
    /// It is something else.
    #[error("it is not a Spellwright campaign")]
    Unrelated,
    /// It is empty, or stops inside its first line: no game was ever saved in it.
    #[error("nothing was saved in it")]
    Unfinished,
    /// A later release wrote it.
    #[error("it has format {0}, and this release reads format {FORMAT}; upgrade Spellwright to open it")]
    Newer(u32),
    /// A line in it, other than the last, makes no sense.
    #[error("line {line} is damaged: {why}")]
    Damaged {
        /// Counted from 1.
        line: usize,
        /// What is wrong with it.
        why: String,
    },
}

/// What was found on opening a game.
#[derive(Clone, Debug, PartialEq)]
pub struct Recap {
    /// The length of the log.
    pub turns: usize,
    /// The last few turns.
    pub recent: Report,
    /// What play changed that the library no longer has. It is kept, and comes back when they do.
    pub missing: Vec<String>,
    /// What edits of the library have done to the game since it was saved. Saving it again records that they were told.
    pub notices: Vec<Notice>,
    /// How many bytes of the text were whole. Anything after them is a last line that is damaged or cut short.
    pub whole_bytes: usize,
}

fn header(text: &str) -> Result<Header, OpenError> {
    let first = text.split_inclusive('\n').next().unwrap_or_default();
    let opening = format!("{{\"spellwright\":\"{MAGIC}\",");
    if !first.contains('}') && first == text && (opening.starts_with(text) || text.starts_with(&opening)) {
        return Err(OpenError::Unfinished);
    }
    let header = serde_json::from_str::<Header>(first.trim_start_matches('\u{FEFF}')).ok();
    let header = header.filter(|header| header.spellwright == MAGIC).ok_or(OpenError::Unrelated)?;
    if header.format > FORMAT { Err(OpenError::Newer(header.format)) } else { Ok(header) }
}

impl Table {
    /// Goes on with a game from [`Table::save`], under a library that may have been edited since.
    pub fn open(library: &Library, text: &str) -> Result<(Self, Recap), OpenError> {
        let last_line = text.trim_end().rfind('\n').map_or(0, |end| end + 1);
        match Self::open_whole(library, text) {
            Err(OpenError::Damaged { line, .. }) if line > 1 && line > text[..last_line].matches('\n').count() => {
                Self::open_whole(library, &text[..last_line])
            }
            opened => opened,
        }
    }

    fn open_whole(library: &Library, text: &str) -> Result<(Self, Recap), OpenError> {
        let (mut table, mut known) = Self::replay(library, text, true)?;
        // A game that was never begun, or was undone to its start, starts as a new one would.
        if table.history.turns.is_empty() && table.history.first_rules != *library.default_rules() {
            (table, known) = Self::replay(library, text, false)?;
        }
        table.ledger.resume(text, table.history.turns.len());
        let notices = table.settle_in(&mut known);
        let recap = Recap {
            turns: table.history.turns.len(),
            recent: table.log_page(3),
            missing: known.losses.missing.into_iter().collect(),
            notices,
            whole_bytes: text.len(),
        };
        Ok((table, recap))
    }

    fn replay<'t>(library: &Library, text: &'t str, keeps_its_rules: bool) -> Result<(Self, Known<'t>), OpenError> {
        let header = header(text)?;
        let seed = header.seed.parse().map_err(|_| OpenError::Damaged { line: 1, why: "it has no seed".into() })?;
        let mut table = Self::new(library, seed);
        let facts = Facts::of_campaign(text);
        let mut known = Known::new(text);
        if keeps_its_rules {
            table.start_under_recorded_rules(&facts, &mut known);
        }
        table.ledger.facts = facts;
        table.ledger.format = header.format;
        known.index(table.program(), &table.machine.state);

        let mut chosen = Value::None;
        for (index, line) in text.lines().enumerate().skip(1).filter(|(_, line)| !line.trim().is_empty()) {
            table.restore_line(line, &mut known).map_err(|why| OpenError::Damaged { line: index + 1, why })?;
            if table.ledger.format > FORMAT {
                return Err(OpenError::Newer(table.ledger.format));
            }
            if *table.machine.state.value(WORLD, world::RULES) != chosen {
                chosen = table.machine.state.value(WORLD, world::RULES).clone();
                // If these rules no longer combine, that is told later, provided that they are still the ones chosen.
                _ = table.switch_rules(table.rules_in_state());
            }
        }
        Ok((table, known))
    }

    /// Lays the table under the house rules that the game began with, whatever the files ask for now.
    fn start_under_recorded_rules(&mut self, facts: &Facts, known: &mut Known) {
        let program = self.program();
        let needed_now = self.library.needed_rules();
        let mut needed = facts.rules(NEEDED_RULES, program, &needed_now);
        for (then, now) in needed.iter_mut().zip(&needed_now) {
            then.retain(|name| now.contains(name));
        }
        let recorded = facts.rules(STARTING_RULES, program, self.library.default_rules());
        let mut first = Rules::new();
        for (system, names) in program.system_ids().zip(&recorded) {
            let (kept, gone): (Vec<Word>, Vec<Word>) =
                names.iter().partition(|name| program[system].variants.contains_key(*name));
            known.losses.missing.extend(gone.iter().map(|name| format!("the house rule {name}")));
            first.push(self.library.with_their_needs(system, &kept));
        }
        match self.library.rulebook(&first) {
            Ok(rulebook) => {
                *self = Self::under(&self.library, first, rulebook.start.clone(), rulebook, self.seed());
                self.history.needed_rules = needed;
            }
            Err(problems) => {
                known.why_rules_failed = problems.into_iter().next().map(|problem| problem.words().message)
            }
        }
    }

    fn restore_line(&mut self, line: &str, known: &mut Known) -> Result<(), String> {
        let turn = match serde_json::from_str::<SavedTurn>(line) {
            Ok(turn) => turn,
            Err(error) => {
                let entry = serde_json::from_str(line).map_err(|_| error.to_string().replace("at line 1 ", "at "))?;
                return self.restore_entry(entry).ok_or("it undoes or redoes more than there is".into());
            }
        };
        if turn.turn != self.history.turns.len() + 1 {
            return Err(format!("turn {} follows turn {}", turn.turn, self.history.turns.len()));
        }
        let mark = self.machine.state.mark();
        let dice = self.machine.dice.generator.position();
        let run = Run::new(&self.rulebook.engine, &mut self.machine);
        let restorer = Restorer::new(run, self.library.sources(), known, &mut self.ledger.facts, self.ledger.format);
        let made = restorer.restore(&turn).ok_or("a value in it makes no sense")?;
        for record in (mark.records as u32..self.machine.state.records.len() as u32).map(RecordId) {
            self.ledger.ids.remove(&record);
        }
        for (record, made) in made.into_iter().zip(turn.made) {
            self.ledger
                .ids
                .extend(record.filter(|record| record.0 as usize >= mark.records).map(|record| (record, made.id)));
        }
        self.machine.dice.generator.seek(turn.dice);
        self.commit(turn.command.into(), turn.told.map(String::into_boxed_str), mark, dice);
        Ok(())
    }

    fn restore_entry(&mut self, entry: Entry) -> Option<()> {
        match entry {
            Entry::Undo(turns) => (0..turns).try_for_each(|_| self.step_back())?,
            Entry::Redo(turns) => (0..turns).try_for_each(|_| self.step_forward())?,
            Entry::Format(format) => self.ledger.format = format,
            Entry::Library(_) => {}
        }
        Some(())
    }

    /// Takes up the saved house rules, brings what play changed within the limits that the library now sets, and
    /// says what is new.
    fn settle_in(&mut self, known: &mut Known) -> Vec<Notice> {
        for chosen in self.machine.state.value(WORLD, world::RULES).items() {
            let [Value::Word(system), variants @ ..] = chosen.items() else { continue };
            let own = self.program().system_named(*system).map(|system| &self.program()[system].variants);
            let is_gone = |variant: &&Value| !matches!(variant, Value::Word(name) if own.is_some_and(|own| own.contains_key(name)));
            known
                .losses
                .missing
                .extend(variants.iter().filter(is_gone).map(|variant| format!("the house rule {variant}")));
        }
        if let Err(trouble) = self.switch_rules(self.rules_in_state()) {
            known.why_rules_failed = Some(trouble.problem.words().message);
            self.history.needed_rules = self.library.needed_rules();
            _ = self.switch_rules(self.rules_in_state());
        }
        for system in self.program().system_ids() {
            known
                .losses
                .missing
                .extend(self.run().keep_within_limits(system.scene()).err().map(|fault| fault.problem.words().message));
        }

        let mut standing = known.losses.notices(self.history.turns.len());
        standing.extend(known.renumbered(&self.machine.state));
        let playing: Vec<String> = self.program().system_ids().map(|system| self.rules_title(system)).collect();
        let has_own_rules = known.why_rules_failed.is_none();
        standing.extend(known.why_rules_failed.take().map(|why| Notice::RulesChanged { why, playing }));

        let was_recorded = !self.ledger.facts.is_empty();
        let run = Run::new(&self.rulebook.engine, &mut self.machine);
        let mut comparer = Comparer { run, library: &self.library, facts: &mut self.ledger.facts, rules: &self.rules };
        standing.extend(comparer.orphans());
        let mut notices = comparer.untold(standing);
        if was_recorded {
            notices.extend(comparer.edits());
        }
        if was_recorded && has_own_rules && self.history.turns.is_empty() {
            self.record_starting_rules();
            notices.clear();
        }
        if was_recorded || !notices.is_empty() {
            self.write_facts();
        }
        notices
    }
}
