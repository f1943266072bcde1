//! An option's value, read by its type. Names and text need no quotes.

use super::{Scope, people};
use crate::base::problem::Problem;
use crate::base::source::{Source, SourceId, Sources, Span};
use crate::base::value::{Measure, Number, RecordId, Value, Word, unit};
use crate::command::error::CommandError;
use crate::command::print;
use crate::command::tree::{Given, Name, Setting};
use crate::compile::command::{Context, Place};
use crate::engine::{Fault, Outcome};
use crate::game::form::Parameter;
use crate::ir::{KindId, Role, Shape, Type};
use crate::report::Datum;
use crate::syntax::command::{Token, TokenKind, tokens};
use crate::syntax::lexer::lexemes;
use crate::syntax::parse_values;

pub(super) fn read(scope: Scope, setting: &Setting, ty: &Type, caster: RecordId) -> Outcome<Value> {
    let reader = OptionReader { scope, option: &setting.name, caster };
    match &setting.value {
        Given::Typed(typed) => reader.typed(typed, ty),
        Given::Built(datum) => reader.built(datum, ty),
    }
}

#[derive(Clone, Copy)]
struct OptionReader<'a> {
    scope: Scope<'a>,
    option: &'a Name,
    caster: RecordId,
}

impl OptionReader<'_> {
    fn typed(self, typed: &Name, ty: &Type) -> Outcome<Value> {
        let text = &*typed.text;
        let is_none = ty.has(Shape::NONE) && text.eq_ignore_ascii_case("none");
        let is_word = !typed.is_quoted && (is_none || Word::known(text).is_some_and(|word| ty.words.contains(&word)));
        let items = ty.items();
        match (ty.kind, items.kind) {
            _ if is_word => self.constant(typed.span, ty),
            (Some(kind), _) => self.named(typed, kind),
            (None, Some(kind)) => self.all_named(&self.split(typed)?, kind),
            _ if ty.has(Shape::TEXT) && !ty.has(Shape::AMOUNT) => Ok(Value::Text(typed.text.clone())),
            _ if items.has(Shape::TEXT) && !typed.is_quoted && !text.starts_with('[') => {
                Ok(Value::list(text.split(',').map(|item| Value::Text(item.trim().into()))))
            }
            _ => self.constant(typed.span, ty),
        }
    }

    fn built(self, datum: &Datum, ty: &Type) -> Outcome<Value> {
        let name = |item: &Datum| Name::built(&item.to_string());
        match (datum, ty.kind, ty.items().kind) {
            (Datum::Whole(whole), ..) if ty.has(Shape::WHOLE) => Ok(Value::whole(*whole)),
            (Datum::YesNo(yes), ..) if ty.has(Shape::YES_NO) => Ok(Value::YesNo(*yes)),
            (Datum::Text(_), Some(kind), _) => self.named(&name(datum), kind),
            (Datum::List(items), None, Some(kind)) => self.all_named(&items.iter().map(name).collect::<Vec<_>>(), kind),
            // A figure with a unit is text in the language, and so is whatever needs the checker to say what is wrong.
            _ => {
                let source = Source::new("command", print::datum(datum));
                let span = Span::new(SourceId::COMMAND, 0, source.text().len());
                let sources = Sources { command: Some(&source), ..self.scope.sources };
                let is_quoted = matches!(datum, Datum::Text(_));
                let text = if is_quoted { datum.to_string() } else { source.text().into() };
                let reader = OptionReader { scope: Scope { sources, ..self.scope }, ..self };
                reader.typed(&Name { text: text.into(), span, is_quoted }, ty).map_err(|mut fault| {
                    fault.problem.marks.clear();
                    fault
                })
            }
        }
    }

    fn constant(self, span: Span, ty: &Type) -> Outcome<Value> {
        let text = self.scope.sources.text(span);
        let written = parse_values(text, span)?;
        let mut context = Context::new(self.scope.game.system_of(self.caster), Place::Constant);
        context.about = Some((self.option.word(), "this command".into()));
        Ok(self.scope.checker(context).constant(&written, ty)?)
    }

    /// Names with commas between them, in square brackets or not.
    fn split(self, typed: &Name) -> Outcome<Vec<Name>> {
        let sources = self.scope.sources;
        let written = sources.text(typed.span);
        let is_bracketed = written.starts_with('[') && written.ends_with(']');
        let inside = if is_bracketed { typed.span.part(1, written.len() - 1) } else { typed.span };
        let name = |words: &[Token]| {
            let span = words.first()?.span.to(words.last()?.span);
            let text = if let [only] = words { only.text.clone() } else { sources.text(span).into() };
            Some(Name { text, span, is_quoted: words[0].kind == TokenKind::Quoted })
        };
        let tokens = tokens(sources.text(inside), inside)?;
        let mut names = Vec::new();
        for words in tokens.split(|token| token.kind == TokenKind::Comma) {
            // `and` parts two names, unless it stands in one.
            let is_known = |name: &Name| Word::known(&name.text).is_some();
            match name(words).filter(is_known) {
                Some(whole) => names.push(whole),
                None => names.extend(words.split(|token| token.is("and")).filter_map(name)),
            }
        }
        Ok(names)
    }

    fn all_named(self, names: &[Name], kind: KindId) -> Outcome<Value> {
        let program = self.scope.game.program();
        if program[kind].role == Role::Character {
            let characters = people::all(self.scope, names)?;
            return match characters.iter().all(|&one| self.scope.game.state()[one].kind == kind) {
                true => Ok(Value::list(characters.into_iter().map(Value::Record))),
                false => Err(CommandError::WrongKind { kind: program[kind].name }.at(self.option.span).into()),
            };
        }
        let mut values = Vec::new();
        for name in names {
            let value = self.named(name, kind)?;
            if values.contains(&value) {
                return Err(CommandError::NamedTwice { name: name.text.clone() }.at(name.span).into());
            }
            values.push(value);
        }
        Ok(Value::list(values))
    }

    /// A spell, one of the caster's parts, or a character.
    fn named(self, name: &Name, kind: KindId) -> Outcome<Value> {
        let program = self.scope.game.program();
        let state = self.scope.game.state();
        match (program[kind].role, program[kind].holder) {
            (Role::Spell, _) => self.scope.spell(name, program[kind].system).map(Value::Sheet),
            (_, Some((holder, list))) if holder == state[self.caster].kind => {
                part(self.scope, self.caster, kind, state.value(self.caster, program[list].slot), name)
                    .map(Value::Record)
            }
            _ => match self.scope.character(name)? {
                character if state[character].kind == kind => Ok(Value::Record(character)),
                _ => Err(CommandError::WrongKind { kind: program[kind].name }.at(name.span).into()),
            },
        }
    }
}

/// One of `owner`'s `parts`.
pub(super) fn part(scope: Scope, owner: RecordId, kind: KindId, parts: &Value, name: &Name) -> Outcome<RecordId> {
    let program = scope.game.program();
    let state = scope.game.state();
    let key = name.word();
    if let Some(part) = parts.records().find(|&part| state[part].key == key) {
        return Ok(part);
    }
    // A name that the library has somewhere was understood; any other is the start of one, or a slip.
    let is_known = program.sheets.iter().any(|sheet| sheet.key == key && sheet.owner.is_some());
    let keyed = parts.records().filter(|_| !is_known).map(|part| (part, state[part].key, &state[part].name));
    if let Some(part) = people::only_one_starting(name, keyed)? {
        return Ok(part);
    }
    let mistake = CommandError::UnknownPart {
        owner: state[owner].name.clone(),
        kind: program[kind].name,
        name: name.text.clone(),
    };
    let problem = Problem::of(mistake).suggest(&name.text, parts.records().map(|part| &state[part].name));
    Err(if is_known { Fault::refused(problem) } else { problem.at(name.span).into() })
}

/// A bare number for a distance is in the unit in which the option's limit or default is written.
pub(super) fn in_usual_unit(scope: Scope, setting: &Setting, parameter: Parameter) -> Option<Value> {
    let Given::Typed(typed) = &setting.value else { return None };
    let ty = &parameter.domain.ty;
    let count = Number::parse(&typed.text).filter(|_| ty.has(Shape::DISTANCE) && !ty.has(Shape::NUMBER))?;
    let of_option = parameter.option().and_then(|option| scope.game.program()[option].body.as_ref());
    let default = parameter.choice.and_then(|choice| choice.default.as_ref()).or(of_option);
    let default = default.map(|default| scope.sources.text(default.expr.span)).unwrap_or_default();
    let words = lexemes(&parameter.domain.written).chain(lexemes(default));
    let mut sizes = words.filter_map(|word| unit::named(word.text)).filter(|(_, measure)| *measure == Measure::Length);
    let (size, measure) = sizes.next()?;
    sizes.all(|(other, _)| other == size).then(|| Some(Value::Amount(count.times(size)?, measure)))?
}
