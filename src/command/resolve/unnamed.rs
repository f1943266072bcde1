//! A figure or word that is typed without the name of its option: `cast Shield 3`, `hurt Orc 8 fire`.

use super::{Scope, value};
use crate::base::problem::Problem;
use crate::base::value::{Measure, Value, Word};
use crate::command::error::CommandError;
use crate::command::hints;
use crate::command::tree::{ActionLine, Given, Name, Setting};
use crate::engine::{Call, Outcome};
use crate::game::form::{Parameter, parameters};
use crate::ir::Shape;

/// A setting for each. A plain figure goes to the one choice that is still needed; a word, or a figure with a unit,
/// to the one option that takes it.
pub(super) fn settings(scope: Scope, call: &Call, line: &ActionLine) -> Outcome<Vec<Setting>> {
    let program = scope.game.program();
    let mut settings: Vec<Setting> = Vec::new();
    for typed in &line.unnamed {
        let setting = |name: Word| Setting {
            name: Name { text: name.as_str().into(), span: typed.span, is_quoted: false },
            value: Given::Typed(typed.clone()),
        };
        let is_open =
            |parameter: &Parameter| line.settings.iter().chain(&settings).all(|own| own.name.word() != parameter.name);
        let reading = |parameter: &Parameter| {
            let ty = &parameter.domain.ty;
            let is_word = Word::known(&typed.text).is_some_and(|word| ty.items().words.contains(&word));
            let read = || value::read(scope, &setting(parameter.name), ty, call.caster).ok();
            (is_word || ty.items().has(Shape::AMOUNT | Shape::ANY_DICE)).then(read).flatten()
        };
        let mut takers: Vec<(Parameter, Value)> = Vec::new();
        for parameter in parameters(program, call).into_iter().filter(is_open) {
            takers.extend(reading(&parameter).map(|value| (parameter, value)));
        }
        let needed: Vec<Word> =
            takers.iter().filter(|(own, _)| own.is_required(program)).map(|(own, _)| own.name).collect();
        let is_plain = takers
            .iter()
            .any(|(_, value)| value.items().iter().any(|item| matches!(item, Value::Amount(_, Measure::Plain))));
        let all: Vec<Word> = takers.iter().map(|(own, _)| own.name).collect();
        let name = match (&needed[..], &all[..]) {
            (&[only], _) => only,
            ([], &[only]) if !is_plain => only,
            (_, []) => return Err(not_taken(scope, call, line, typed).into()),
            _ => {
                let options = if needed.is_empty() { all } else { needed };
                return Err(CommandError::Unnamed { typed: typed.text.clone(), options }.at(typed.span).into());
            }
        };
        settings.push(setting(name));
    }
    Ok(settings)
}

/// Offers the word that was probably meant, or else the system's hint, or else the spell's own choices.
fn not_taken(scope: Scope, call: &Call, line: &ActionLine, typed: &Name) -> Problem {
    let program = scope.game.program();
    let action = program[call.action].name;
    let error = match call.spell.map(|spell| &program[spell]).filter(|spell| !spell.choices.is_empty()) {
        Some(spell) => {
            let choices = spell.choices.iter().map(|choice| choice.name).collect();
            CommandError::NotAChoice { spell: spell.name.clone(), action, choices }
        }
        None => CommandError::NotTaken { action },
    };
    let rest: Vec<&str> = line.unnamed.iter().skip_while(|own| own.span != typed.span).map(|own| &*own.text).collect();
    let words = parameters(program, call).into_iter().flat_map(|parameter| parameter.domain.ty.items().words);
    let words: Vec<String> = words.map(|word| word.to_string()).collect();
    hints::advised(scope.game, error.at(typed.span), &rest.join(" ")).suggest_closest(&typed.text, &words)
}
