//! `learn SPELL`: a short path to it from what a character knows.

use super::QueryError;
use crate::base::value::{RecordId, SheetId};
use crate::engine::Outcome;
use crate::game::Game;
use crate::library::lints::Student;
use crate::report::{LearningPath, Lesson};
use indexmap::IndexSet;

/// It has no lessons if the character knows the spell already.
pub(crate) fn path(game: &Game, character: RecordId, goal: SheetId) -> Outcome<LearningPath> {
    let program = game.program();
    let sources = game.library().sources();
    let system = game.system_of(character);
    let name = &game.state()[character].name;
    let mut student = Student::new(game.engine(), sources, game.state(), system, Some(character))
        .ok_or_else(|| QueryError::NothingToLearn { system: program[system].name }.refused())?;
    let mut path = LearningPath {
        character: name.to_string(),
        goal: program[goal].name.to_string(),
        lessons: Vec::new(),
        unmet: Vec::new(),
    };
    if student.own.contains(&goal) {
        return Ok(path);
    }

    // If the character as they are has no way there, one with every attribute and trait may.
    let library = program[system].spells.values().copied().collect();
    let spells = student.path(goal, &library).or_else(|| {
        student.is_gifted = true;
        student.path(goal, &library)
    });
    let spells = spells.ok_or_else(|| {
        QueryError::Unlearnable { character: name.clone(), spell: program[goal].name.clone() }.refused()
    })?;
    student.is_gifted = false;

    let mut known = student.own.clone();
    let mut unmet = IndexSet::new();
    for spell in spells {
        let lacks = student.lacks(spell, &known).into_iter().map(|span| sources.text(span));
        unmet.extend(lacks.filter(|requirement| !requirement.starts_with('"')).map(String::from));
        let requires = program[spell].requires.as_ref().map(|(span, _)| sources.text(*span).into());
        path.lessons.push(Lesson { spell: program[spell].name.to_string(), requires });
        known.insert(spell);
    }
    path.unmet = unmet.into_iter().collect();
    Ok(path)
}
