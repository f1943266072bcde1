//! Opens a saved game against the library as it is now.

use super::facts::Facts;
use super::format::{Entry, FORMAT, Header, MAGIC, SavedTurn};
use super::known::Known;
use super::restore::Restorer;
use super::{NEEDED_RULES, STARTING_RULES, SaveLog, notices};
use crate::base::value::{RecordId, Value, Word};
use crate::engine::{WORLD, world};
use crate::game::{Game, History, HouseRules, Turn};
use crate::library::{Library, Rules};
use crate::report::{Lost, Notice, OpenError};

pub(crate) struct Opened {
    pub game: Game,
    pub history: History,
    pub save_log: SaveLog,
    pub missing: Vec<Lost>,
    pub notices: Vec<Notice>,
    /// Anything after so many bytes is a last line that is damaged or cut short.
    pub whole_bytes: usize,
}

/// What is wrong with a line.
pub(crate) enum Damage {
    NoSeed,
    NotJson(serde_json::Error),
    TooManyUndone,
    OutOfOrder { turn: usize, after: usize },
    Senseless,
}

impl Damage {
    fn on(self, line: usize) -> OpenError {
        OpenError::Damaged { line, why: self.to_string() }
    }
}

pub(crate) fn open(library: &Library, text: &str) -> Result<Opened, OpenError> {
    let last_line = text.trim_end().rfind('\n').map_or(0, |end| end + 1);
    let is_last = |line: usize| line > 1 && line > text[..last_line].matches('\n').count();
    match open_whole(library, text) {
        Err(OpenError::Damaged { line, .. }) if is_last(line) => open_whole(library, &text[..last_line]),
        opened => opened,
    }
}

fn open_whole(library: &Library, text: &str) -> Result<Opened, OpenError> {
    let mut replay = Replay::of(library, text, true)?;
    // A game that was never begun, or was undone to its start, starts as a new one would.
    if replay.history.turns().is_empty() && replay.game.house_rules().first != *library.default_rules() {
        replay = Replay::of(library, text, false)?;
    }
    replay.save_log.resume(text, replay.history.turns().len());
    replay.settle_in();
    let notices = replay.notices();
    let Replay { game, history, save_log, known } = replay;
    Ok(Opened {
        game,
        history,
        save_log,
        missing: known.losses.missing.into_iter().collect(),
        notices,
        whole_bytes: text.len(),
    })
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

/// A fresh table under the house rules that the game began with, whatever the files ask for now.
fn as_it_began(library: &Library, seed: u64, facts: &Facts, known: &mut Known) -> Option<Game> {
    let usual = library.default_rulebook();
    let program = &usual.engine.program;
    let needed_now = library.needed_rules();
    let mut needed = facts.rules(NEEDED_RULES, program, &needed_now);
    for (then, now) in needed.iter_mut().zip(&needed_now) {
        then.retain(|name| now.contains(name));
    }
    let mut first = Rules::new();
    for (system, names) in program.system_ids().zip(facts.rules(STARTING_RULES, program, library.default_rules())) {
        let (kept, gone): (Vec<Word>, Vec<Word>) =
            names.iter().partition(|name| program[system].variants.contains_key(*name));
        known.losses.missing.extend(gone.iter().map(|name| Lost::HouseRule { name: name.to_string() }));
        first.push(library.with_their_needs(system, &kept));
    }
    match library.rulebook(&first) {
        Ok(rulebook) => {
            Some(Game::under(library, HouseRules::new(first, needed), rulebook.start.clone(), rulebook, seed))
        }
        Err(problems) => {
            known.why_rules_failed = problems.first().map(|problem| problem.words().message);
            None
        }
    }
}

/// A game, being brought up to the end of its text.
struct Replay<'t> {
    game: Game,
    history: History,
    save_log: SaveLog,
    known: Known<'t>,
}

impl<'t> Replay<'t> {
    fn of(library: &Library, text: &'t str, keeps_its_rules: bool) -> Result<Self, OpenError> {
        let header = header(text)?;
        let seed = header.seed.parse().map_err(|_| Damage::NoSeed.on(1))?;
        let facts = Facts::of_campaign(text);
        let mut known = Known::new(text);
        let game = keeps_its_rules.then(|| as_it_began(library, seed, &facts, &mut known)).flatten();
        let game = game.unwrap_or_else(|| Game::new(library, seed));
        known.index(game.program(), game.state());
        let save_log = SaveLog { facts, format: header.format, ..SaveLog::new(&game) };
        let mut replay = Self { game, history: History::default(), save_log, known };

        let mut chosen = Value::None;
        for (index, line) in text.lines().enumerate().skip(1).filter(|(_, line)| !line.trim().is_empty()) {
            replay.read(line).map_err(|damage| damage.on(index + 1))?;
            if replay.save_log.format > FORMAT {
                return Err(OpenError::Newer(replay.save_log.format));
            }
            if *replay.game.state().value(WORLD, world::RULES) != chosen {
                chosen = replay.game.state().value(WORLD, world::RULES).clone();
                // If these rules no longer combine, that is told later, provided that they are still the ones chosen.
                _ = replay.game.follow_chosen_rules();
            }
        }
        Ok(replay)
    }

    fn read(&mut self, line: &str) -> Result<(), Damage> {
        match serde_json::from_str::<SavedTurn>(line) {
            Ok(turn) => self.turn(turn),
            Err(error) => {
                let entry = serde_json::from_str(line).map_err(|_| Damage::NotJson(error))?;
                self.entry(entry).ok_or(Damage::TooManyUndone)
            }
        }
    }

    fn turn(&mut self, turn: SavedTurn) -> Result<(), Damage> {
        let played = self.history.turns().len();
        if turn.turn != played + 1 {
            return Err(Damage::OutOfOrder { turn: turn.turn, after: played });
        }
        let library = self.game.library().clone();
        let SaveLog { facts, format, ids, .. } = &mut self.save_log;
        let committed = self.game.replay(turn.dice, |run| {
            Restorer::new(run, library.sources(), &mut self.known, facts, *format).restore(&turn)
        });
        let made = committed.result.ok_or(Damage::Senseless)?;

        // An undone turn's records are used again, and must not keep their ids.
        let new = committed.extent.mark.records as u32..self.game.state().records.len() as u32;
        for record in new.clone().map(RecordId) {
            ids.remove(&record);
        }
        for (record, made) in made.into_iter().zip(turn.made) {
            if let Some(record) = record.filter(|record| new.contains(&record.0)) {
                ids.insert(record, made.id);
            }
        }
        self.history.push(Turn {
            command: turn.command.into(),
            told: turn.told.map(String::into_boxed_str),
            extent: committed.extent,
        });
        Ok(())
    }

    fn entry(&mut self, entry: Entry) -> Option<()> {
        match entry {
            Entry::Undo(turns) => (0..turns).try_for_each(|_| self.history.step_back(&mut self.game))?,
            Entry::Redo(turns) => (0..turns).try_for_each(|_| self.history.step_forward(&mut self.game))?,
            Entry::Format(format) => self.save_log.format = format,
            Entry::Library(_) => {}
        }
        Some(())
    }

    /// Takes up the saved house rules, and brings what play changed within the limits that the library now sets.
    fn settle_in(&mut self) {
        let program = self.game.program();
        for (system, chosen) in HouseRules::chosen(self.game.state()) {
            let own = program.system_named(system).map(|system| &program[system].variants);
            let gone = chosen.iter().filter(|name| !own.is_some_and(|own| own.contains_key(*name)));
            self.known.losses.missing.extend(gone.map(|name| Lost::HouseRule { name: name.to_string() }));
        }
        if let Err(fault) = self.game.follow_chosen_rules() {
            self.known.why_rules_failed = Some(fault.problem.words().message);
            self.game.adopt_needed_rules();
            _ = self.game.follow_chosen_rules();
        }
        for system in self.game.program().system_ids() {
            if let Err(fault) = self.game.run().keep_within_limits(system.scene()) {
                self.known.losses.missing.insert(Lost::Limit { why: fault.problem.words().message });
            }
        }
    }

    /// What is new since the game was last opened. The text then says that it was told.
    fn notices(&mut self) -> Vec<Notice> {
        let Self { game, history, save_log, known } = self;
        let mut standing = known.losses.notices(history.turns().len());
        standing.extend(known.notices(&game.run()));
        let has_own_rules = known.why_rules_failed.is_none();
        if let Some(why) = known.why_rules_failed.take() {
            let playing = game.program().system_ids().map(|system| game.rules_title(system)).collect();
            standing.push(Notice::RulesChanged { why, playing });
        }
        let was_recorded = !save_log.facts.is_empty();
        let mut notices = notices::compare(game, &mut save_log.facts, |comparer| {
            standing.extend(comparer.stalled());
            let edits = if was_recorded { comparer.edits() } else { Vec::new() };
            let is_told_as_missing = |name: &str| {
                known
                    .losses
                    .missing
                    .iter()
                    .any(|lost| matches!(lost, Lost::Thing { owner: None, name: own, .. } if own == name))
            };
            let mut notices = comparer.untold(standing);
            notices.extend(
                edits.into_iter().filter(|edit| !matches!(edit, Notice::Gone { name } if is_told_as_missing(name))),
            );
            notices
        });
        if was_recorded && has_own_rules && history.turns().is_empty() {
            save_log.record_starting_rules(game);
            notices.clear();
        }
        if was_recorded || !notices.is_empty() {
            save_log.write_facts(game);
        }
        notices
    }
}
