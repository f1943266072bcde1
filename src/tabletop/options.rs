//! `option=value`: finding the option, and reading its value by its type.

use super::Table;
use super::error::{Attempt, Trouble};
use super::line::{Line, Setting};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::value::{RecordId, Value, Word};
use crate::compile::command::{Context, Place};
use crate::engine::Call;
use crate::ir::{KindId, Role, Shape, Type};
use crate::syntax::command::TokenKind;

impl Table {
    pub(super) fn apply_setting(&self, call: &mut Call, setting: Setting) -> Attempt<()> {
        let (program, name) = (self.program(), Word::new(&setting.name.text));
        let action = &program[call.action];
        let Some((choosable, domain)) = call.choosable(program, name) else {
            if let Some(&variant) = action.dormant.get(&name) {
                return Err(self.dormant(name, action.system, variant));
            }
            let choices = call.spell.iter().flat_map(|&spell| &program[spell].choices);
            let known =
                choices.map(|choice| choice.name).chain(action.options.iter().map(|&option| program[option].name));
            let problem = Problem::new(Code::UnknownOption, format!("`{}` has no option `{name}`", action.name))
                .at(setting.name.span);
            let siblings =
                program[action.system].actions[&action.name].iter().flat_map(|&sibling| &program[sibling].options);
            return Err(match siblings.into_iter().any(|&option| program[option].name == name) {
                true => Trouble::refused(
                    Problem::new(Code::Refused, format!("`{name}` does not apply to this sort of spell"))
                        .help(format!("leave out `{name}`")),
                ),
                false => problem
                    .help(format!("`help {}` lists its options", action.name))
                    .suggest(name.as_str(), known)
                    .into(),
            });
        };
        let value = self.option_value(setting, &domain.ty, call.caster)?;
        call.choose(choosable, value);
        Ok(())
    }

    /// Names and text need no quotes.
    pub(super) fn option_value(&self, Setting { name, value }: Setting, ty: &Type, caster: RecordId) -> Attempt<Value> {
        let (text, is_quoted) = (self.name_in(value), value.tokens[0].kind == TokenKind::Quoted);
        let is_word = !is_quoted
            && ((ty.has(Shape::NONE) && text.eq_ignore_ascii_case("none")) || ty.words.contains(&Word::new(text)));
        match ty.kind {
            _ if is_word => {}
            Some(kind) => return self.named_value(value, kind, caster),
            None if let Some(kind) = ty.items().kind => return self.named_values(value, kind, caster),
            None if ty.has(Shape::TEXT) && !ty.has(Shape::AMOUNT) => return Ok(Value::Text(text.into())),
            None if ty.items().has(Shape::TEXT) && !is_quoted && !text.starts_with('[') => {
                return Ok(Value::list(text.split(',').map(|item| Value::Text(item.trim().into()))));
            }
            None => {}
        }
        let context = Context {
            about: Some((Word::new(&name.text), "this command".into())),
            ..Context::new(self.system_of(caster), Place::Constant)
        };
        let expr = self.expression(value, "a value").map_err(|mut trouble| {
            if value.tokens.iter().any(|token| token.is("on")) {
                trouble.problem.set_help("targets come before the options");
            }
            trouble
        })?;
        Ok(self.checker(context).constant(&expr, ty)?)
    }

    /// Names with commas between them, in square brackets or not.
    fn named_values(&self, line: Line, kind: KindId, caster: RecordId) -> Attempt<Value> {
        let written = self.text(line.span());
        let is_bracketed = written.starts_with('[') && written.ends_with(']');
        let inside = if is_bracketed { line.span().part(1, written.len() - 1) } else { line.span() };
        let tokens = self.tokens(inside)?;
        let names = tokens.split(|token| token.kind == TokenKind::Comma).filter(|name| !name.is_empty());
        let mut values = Vec::new();
        for name in names.map(|name| Line::new(name, line.whole)) {
            let value = self.named_value(name, kind, caster)?;
            if values.contains(&value) {
                let message = format!("{} is named twice", self.name_in(name));
                return Err(Problem::new(Code::Duplicate, message).at(name.span()).into());
            }
            values.push(value);
        }
        Ok(Value::list(values))
    }

    fn named_value(&self, line: Line, kind: KindId, caster: RecordId) -> Attempt<Value> {
        let (program, state, declared) = (self.program(), &self.machine.state, &self.program()[kind]);
        let (name, key) = (self.name_in(line), Word::new(self.name_in(line)));
        let parts = match (declared.role, declared.holder) {
            (Role::Spell, _) => {
                let (spell, rest) = self.spell_in(line, declared.system)?;
                return rest.nothing().map(|()| Value::Sheet(spell));
            }
            (_, Some((holder, field))) if holder == state[caster].kind => state.value(caster, program[field].slot),
            _ => return self.targets_of_kind(line, kind),
        };
        if let Some(part) = parts.records().find(|&part| state[part].key == key) {
            return Ok(Value::Record(part));
        }
        let problem =
            Problem::new(Code::UnknownPart, format!("{} has no `{}` called {name}", state[caster].name, declared.name));
        let problem = problem.suggest(name, parts.records().map(|part| &state[part].name));
        // A name that the library has somewhere was understood; any other is a slip.
        let is_known = program.sheets.iter().any(|sheet| sheet.key == key && sheet.owner.is_some());
        Err(if is_known { Trouble::refused(problem) } else { problem.at(line.span()).into() })
    }

    fn targets_of_kind(&self, line: Line, kind: KindId) -> Attempt<Value> {
        let person = self.person(line)?;
        let wrong =
            Problem::new(Code::WrongType, format!("a {} is needed here", self.program()[kind].name)).at(line.span());
        if self.machine.state[person].kind == kind { Ok(Value::Record(person)) } else { Err(wrong.into()) }
    }
}
