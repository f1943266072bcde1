//! Prerequisites that name no spell, spells that nobody could learn, and characters who could not have learned theirs.

use super::Student;
use super::learning::Spells;
use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::problem::Problem;
use crate::base::source::{Sources, Span};
use crate::ir::{Need, Program, SystemId};
use crate::library::Rulebook;

pub(super) fn check(rulebook: &Rulebook, sources: Sources) -> Vec<Problem> {
    let (program, state, mut problems) = (&rulebook.engine.program, &rulebook.start, Vec::new());
    let quoted =
        |spans: Vec<Span>| series(spans.into_iter().take(6).map(|span| format!("`{}`", sources.text(span))), "and");
    for system in program.system_ids() {
        let spells: Spells = program[system].spells.values().copied().collect();
        let has_any = spells.iter().any(|&spell| program[spell].requires.is_some());
        let Some(mut student) = has_any.then(|| Student::new(&rulebook.engine, sources, state, system, None)).flatten()
        else {
            continue;
        };
        problems.extend(dangling(program, system, sources));
        let learnable = student.learn_all(Spells::default(), &spells);
        for (spell, requires) in
            spells.difference(&learnable).filter_map(|&spell| Some((spell, program[spell].requires.as_ref()?.0)))
        {
            let problem = Problem::new(Code::Unlearnable, format!("nobody could ever learn {}", program[spell].name))
                .at(requires);
            problems.push(
                problem.help(format!(
                    "it waits for {}, which cannot be had first",
                    quoted(student.lacks(spell, &learnable))
                )),
            );
        }
        for character in state.present().filter(|&character| state[character].kind == program[system].character) {
            student.turn_to(character);
            let (own, name) = (student.own.clone(), &state[character].name);
            // A spell whose needs are plainly unmet is taken as given, so that those built on it are not blamed too.
            let (mut given, mut others) = (Spells::default(), own.clone());
            for &spell in own.difference(&student.learn_all(Spells::default(), &own)) {
                others.swap_remove(&spell);
                let lacking = student.lacks(spell, &others);
                others.insert(spell);
                if !lacking.is_empty() {
                    let message =
                        format!("{name} knows {}, but does not meet {}", program[spell].name, quoted(lacking.clone()));
                    problems
                        .push(Problem::new(Code::UnmetRequirement, message).at(student.place_of(spell)).at(lacking[0]));
                    given.insert(spell);
                }
            }
            let ordered = student.learn_all(given, &own);
            for &spell in own.difference(&ordered) {
                let problem = Problem::new(
                    Code::NoOrder,
                    format!("there is no order in which {name} could have learned {}", program[spell].name),
                )
                .at(student.place_of(spell));
                problems.push(problem.help(format!(
                    "it waits for {}, which they could have had only afterwards",
                    quoted(student.lacks(spell, &ordered))
                )));
            }
        }
    }
    problems
}

fn dangling<'a>(program: &'a Program, system: SystemId, sources: Sources<'a>) -> impl Iterator<Item = Problem> + 'a {
    let spells = &program[system].spells;
    let leaves =
        spells.values().filter_map(|&spell| program[spell].requires.as_ref()).flat_map(|requires| requires.1.leaves());
    leaves.filter_map(|(leaf, _)| if let Need::Spell(None, span) = leaf { Some(*span) } else { None }).enumerate().map(
        move |(index, span)| {
            let name = sources.text(span).trim_matches(['"', '“', '”']);
            let problem = Problem::new(Code::UnknownSpell, format!("there is no spell called \"{name}\"")).at(span);
            if index < crate::base::limits::SUGGESTIONS {
                problem.suggest(name, spells.values().map(|&spell| &program[spell].name))
            } else {
                problem
            }
        },
    )
}
