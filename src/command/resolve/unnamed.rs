//! A figure or word that is typed without the name of its option: `cast Shield 3`, `hurt Orc 8 fire`.

use super::{Scope, value};
use crate::base::value::{Measure, Value, Word};
use crate::command::error::CommandError;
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
            (_, []) => return Err(CommandError::NotTaken { action: program[call.action].name }.at(typed.span).into()),
            _ => {
                let options = if needed.is_empty() { all } else { needed };
                return Err(CommandError::Unnamed { typed: typed.text.clone(), options }.at(typed.span).into());
            }
        };
        settings.push(setting(name));
    }
    Ok(settings)
}
