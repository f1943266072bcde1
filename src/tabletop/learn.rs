//! `learn SPELL`: a short path to it from what the one who acts knows.

use super::error::{Attempt, Trouble};
use super::line::Line;
use super::{Report, Section, Table};
use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::problem::Problem;
use crate::library::lints::Student;

impl Table {
    pub(super) fn learn(&self, line: Line) -> Attempt<Report> {
        let (program, character) = (self.program(), self.acting()?);
        let (system, name) = (self.system_of(character), &self.machine.state[character].name);
        let (goal, rest) = self.spell_in(line, system)?;
        rest.nothing()?;
        let refuse = |message: String| Trouble::refused(Problem::new(Code::Unlearnable, message));
        let mut student =
            Student::new(&self.rulebook.engine, self.library.sources(), &self.machine.state, system, Some(character))
                .ok_or_else(|| refuse(format!("nobody needs to learn spells in {}", program[system].name)))?;
        if student.own.contains(&goal) {
            return Ok(Report::saying(format!("{name} knows {} already", program[goal].name)));
        }
        let library = program[system].spells.values().copied().collect();
        let path = student.path(goal, &library).or_else(|| {
            student.is_gifted = true;
            student.path(goal, &library)
        });
        let path = path.ok_or_else(|| {
            refuse(format!("{name} could never learn {}", program[goal].name))
                .helping("`spellwright check` says why".into())
        })?;
        student.is_gifted = false;
        let (mut section, mut known, mut lacking) = (
            Section::new(format!("How {name} can learn {}", program[goal].name), ""),
            student.own.clone(),
            indexmap::IndexSet::new(),
        );
        for (index, &spell) in path.iter().enumerate() {
            let lacks = student.lacks(spell, &known).into_iter().map(|span| self.text(span));
            lacking.extend(lacks.filter(|text| !text.starts_with('"')).map(|text| format!("`{text}`")));
            let requires =
                program[spell].requires.as_ref().map(|requires| format!("requires {}", self.text(requires.0)));
            section.row([(index + 1).to_string(), program[spell].name.to_string(), requires.unwrap_or_default()]);
            known.insert(spell);
        }
        section.text = if lacking.is_empty() {
            String::new()
        } else {
            format!("{name} would first have to meet {}.", series(lacking, "and"))
        };
        Ok(vec![section].into())
    }
}
