//! `write NAME`: the last action's values as a `spell`.

use super::error::{Attempt, Trouble};
use super::line::Line;
use super::{Last, Report, Request, Table};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::{Value, Word};
use crate::engine::if_known;
use crate::ir::Sort;

impl Table {
    pub(super) fn write_spell(&mut self, line: Line) -> Attempt<Report> {
        let (name, file) = match line.cut("to") {
            (name, Some(file)) if self.name_in(file).to_lowercase().ends_with(".spell") => {
                (name, Some(self.name_in(file).to_owned()))
            }
            _ => (line, None),
        };
        name.something("a name for the spell, as in `write Ember Rain`")?;
        let (name, frame) = (self.name_in(name).to_owned(), self.machine.frame.clone());
        let nothing = || {
            Trouble::refused(
                Problem::new(Code::NothingToWrite, "the last action was no improvisation")
                    .help("improvise, or `quote` an improvisation, first"),
            )
        };
        let (Last::Action, Some(action)) = (&self.last, frame.action) else { return Err(nothing()) };
        let mut run = self.run();
        let (program, system) = (run.program(), &run.program()[run.program()[action].system]);
        if system.spells.contains_key(&Word::new(&name)) || name.trim().is_empty() {
            return Err(Trouble::refused(
                Problem::new(Code::Duplicate, format!("there is already a spell called \"{name}\""))
                    .help("choose another name"),
            ));
        }
        // A field is written if the action, or the entry that it is about, has a value of that name.
        let (mut fields, mut shared) = (Vec::new(), 0);
        for id in program.visible(&program[system.spell].scope).filter(|&field| program[field].is_writable()) {
            let field = &program[id];
            let option =
                program.value(action, field.name).filter(|&option| matches!(program[option].sort, Sort::Option(_)));
            let kept =
                frame.subject.and_then(|entry| Some((entry, program.field(run.state()[entry].kind, field.name)?)));
            let value = match (option, kept) {
                (Some(option), _) => if_known(run.cell(option))?,
                (None, Some((entry, kept))) if !program[action].options.is_empty() => {
                    if_known(run.get(&Value::Record(entry), kept))?
                }
                _ => None,
            };
            shared += usize::from(option.is_some());
            let default = field.body.as_ref().and_then(|default| default.expr.constant());
            if let Some(value) = value.filter(|value| Some(value) != default && field.domain.ty.admits(value)) {
                let written = run.written(&value);
                let bare = written
                    .strip_prefix('[')
                    .and_then(|list| list.strip_suffix(']'))
                    .filter(|_| !value.items().is_empty());
                fields.push(format!("  {}: {}\n", field.name, bare.unwrap_or(&written)));
            }
        }
        // Casting a written spell is an improvisation only where it runs by an improvisation's rules.
        let is_plain_cast = frame.spell.is_some() && program[action].model.is_none();
        if shared == 0 || is_plain_cast {
            return Err(nothing());
        }
        let text = format!("spell {} {{\n{}}}\n", Value::Text(name.as_str().into()), fields.concat());
        let (system, home) =
            (system.name.to_string(), run.state()[frame.caster].sheet.map(|sheet| program[sheet].span.source));
        let home = home
            .filter(|&source| self.library.is_users(source))
            .and_then(|source| self.sources().get(source))
            .map(|source| source.name().to_owned());
        Ok(Report::Request(Request::WriteSpell { name, system, text, file, home }))
    }
}
