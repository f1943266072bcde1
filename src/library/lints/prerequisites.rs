//! Prerequisites that name no spell, spells that nobody could learn, and characters who could not have learned theirs.

use super::Student;
use super::learning::Spells;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::ir::{Need, Program, SystemId};
use crate::library::Rulebook;
use crate::library::errors::Warning;
use std::sync::Arc;

const MOST_NEEDS_NAMED: usize = 6;

pub(super) fn check(rulebook: &Rulebook, sources: Sources) -> Vec<Problem> {
    let program = &rulebook.engine.program;
    let state = &rulebook.start;
    let mut lint = Lint { program, sources, problems: Vec::new() };
    for system in program.system_ids() {
        let spells: Spells = program[system].spells.values().copied().collect();
        if spells.iter().all(|&spell| program[spell].requires.is_none()) {
            continue;
        }
        let Some(mut student) = Student::new(&rulebook.engine, sources, state, system, None) else { continue };
        lint.dangling(system);
        lint.unlearnable(&mut student, &spells);
        for character in state.present().filter(|&character| state[character].kind == program[system].character) {
            student.turn_to(character);
            lint.character(&mut student, &state[character].name);
        }
    }
    lint.problems
}

struct Lint<'a> {
    program: &'a Program,
    sources: Sources<'a>,
    problems: Vec<Problem>,
}

impl Lint<'_> {
    fn written(&self, needs: &[Span]) -> Vec<String> {
        needs.iter().take(MOST_NEEDS_NAMED).map(|&need| self.sources.text(need).into()).collect()
    }

    fn dangling(&mut self, system: SystemId) {
        let spells = || self.program[system].spells.values().map(|&spell| &self.program[spell]);
        let leaves = spells().filter_map(|spell| spell.requires.as_ref()).flat_map(|(_, need)| need.leaves());
        let spans = leaves.filter_map(|(leaf, _)| if let Need::Spell(None, span) = leaf { Some(*span) } else { None });
        for (index, span) in spans.enumerate() {
            let name = self.sources.text(span).trim_matches(['"', '“', '”']);
            let mut problem = Problem::of(Warning::UnknownSpell(name.into())).at(span);
            if index < limits::SUGGESTIONS {
                problem = problem.suggest(name, spells().map(|spell| &spell.name));
            }
            self.problems.push(problem);
        }
    }

    fn unlearnable(&mut self, student: &mut Student, spells: &Spells) {
        let learnable = student.learn_all(Spells::default(), spells);
        for &spell in spells.difference(&learnable) {
            let Some((requires, _)) = self.program[spell].requires else { continue };
            let lacking = self.written(&student.lacks(spell, &learnable));
            let warning = Warning::Unlearnable { spell: self.program[spell].name.clone(), lacking };
            self.problems.push(Problem::of(warning).at(requires));
        }
    }

    fn character(&mut self, student: &mut Student, name: &Arc<str>) {
        let own = student.own.clone();
        // A spell whose needs are plainly unmet is taken as given, so that those built on it are not blamed too.
        let mut given = Spells::default();
        let mut others = own.clone();
        for &spell in own.difference(&student.learn_all(Spells::default(), &own)) {
            others.swap_remove(&spell);
            let lacking = student.lacks(spell, &others);
            others.insert(spell);
            let Some(&first) = lacking.first() else { continue };
            let warning = Warning::UnmetRequirement {
                character: name.clone(),
                spell: self.program[spell].name.clone(),
                lacking: self.written(&lacking),
            };
            self.problems.push(Problem::of(warning).at(student.place_of(spell)).at(first));
            given.insert(spell);
        }
        let ordered = student.learn_all(given, &own);
        for &spell in own.difference(&ordered) {
            let lacking = self.written(&student.lacks(spell, &ordered));
            let warning =
                Warning::NoOrder { character: name.clone(), spell: self.program[spell].name.clone(), lacking };
            self.problems.push(Problem::of(warning).at(student.place_of(spell)));
        }
    }
}
