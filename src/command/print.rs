//! Actions as text that the parser reads back.

use super::tree::{ActionLine, Given, Name, Setting};
use crate::base::source::Sources;
use crate::base::value::{Value, quoted};
use crate::engine::{Call, Run};
use crate::ir::slot;
use crate::report::Datum;

/// `written` gives a name or value as it should stand.
pub(super) fn line(action: &ActionLine, written: &dyn Fn(&Name) -> String) -> String {
    let mut words = vec![action.verb.text.to_string()];
    words.extend(action.subject.iter().chain(&action.unnamed).map(written));
    if !action.targets.is_empty() {
        let targets: Vec<String> = action.targets.iter().map(written).collect();
        words.push(format!("on {}", targets.join(", ")));
    }
    for Setting { name, value } in &action.settings {
        let value = match value {
            Given::Typed(value) => written(value),
            Given::Built(datum) => self::datum(datum),
        };
        words.push(format!("{}={value}", name.text));
    }
    if !action.rolls.shown.is_empty() {
        let rolls: Vec<String> = action.rolls.shown.iter().map(ToString::to_string).collect();
        words.push(format!("rolled {}", rolls.join(", ")));
    }
    words.join(" ")
}

pub(super) fn datum(datum: &Datum) -> String {
    match datum {
        Datum::Text(text) => quoted(text),
        Datum::Word(word) => word.replace(['=', '"'], ""),
        Datum::List(items) => format!("[{}]", items.iter().map(self::datum).collect::<Vec<_>>().join(", ")),
        Datum::Map(entries) => {
            let entries: Vec<String> =
                entries.iter().map(|(key, value)| format!("{key}: {}", self::datum(value))).collect();
            format!("[{}]", entries.join(", "))
        }
        plain => plain.to_string(),
    }
}

/// The same action, with each name and value as the text that it was typed as, so that it needs no source.
pub(crate) fn detached(mut action: ActionLine, sources: Sources) -> ActionLine {
    let values = action.settings.iter_mut().filter_map(|setting| match &mut setting.value {
        Given::Typed(value) => Some(value),
        Given::Built(_) => None,
    });
    for name in action.subject.iter_mut().chain(&mut action.targets).chain(&mut action.unnamed).chain(values) {
        name.text = sources.text(name.span).into();
    }
    action
}

/// The verb and subject of an action that is [`detached`], as [`corrected`] writes them.
pub(crate) fn head(action: &ActionLine) -> String {
    let words: Vec<&str> = std::iter::once(&action.verb).chain(&action.subject).map(|name| &*name.text).collect();
    words.join(" ")
}

/// `earlier`, with the targets, options and rolls that `again` gives in place of its own. Both are [`detached`].
pub(crate) fn corrected(mut earlier: ActionLine, corrections: ActionLine) -> String {
    if !corrections.targets.is_empty() {
        earlier.targets = corrections.targets;
    }
    if !corrections.unnamed.is_empty() {
        earlier.unnamed = corrections.unnamed;
    }
    for correction in corrections.settings {
        match earlier.settings.iter_mut().find(|setting| setting.name.word() == correction.name.word()) {
            Some(setting) => *setting = correction,
            None => earlier.settings.push(correction),
        }
    }
    if corrections.rolls.span.is_some() {
        earlier.rolls = corrections.rolls;
    }
    line(&earlier, &|name| name.text.to_string())
}

/// A call as it would be typed.
pub(crate) fn call(run: &Run, call: &Call) -> String {
    let program = run.program();
    let mut words = vec![program[call.action].name.to_string()];
    if let Some(spell) = call.spell {
        words.push(program[spell].name.to_string());
    }
    if let Some(number) = call.subject.and_then(|entry| run.state().value(entry, slot::NUMBER).as_whole()) {
        words.push(number.to_string());
    }
    let targets = call.targets.items().iter().map(|target| run.name_of(target));
    let targets: Vec<String> = targets.chain(call.outsiders.iter().map(|name| quoted(name))).collect();
    if !targets.is_empty() {
        words.push(format!("on {}", targets.join(", ")));
    }
    for (name, value) in run.typed_options(call) {
        words.push(format!("{name}={}", run.written(&value)));
    }
    words.join(" ")
}

/// A value as an option takes it. Names need no quotes there.
pub(crate) fn value(run: &Run, value: &Value) -> String {
    match value {
        Value::Record(_) | Value::Sheet(_) => run.name_of(value),
        _ => run.written(value),
    }
}

/// One answer of a list of them, which must not be taken for several.
pub(crate) fn answer(run: &Run, answer: &Value) -> String {
    if matches!(answer, Value::Record(_) | Value::Sheet(_)) { name(&run.name_of(answer)) } else { run.written(answer) }
}

/// In quotes only if it needs them.
pub(crate) fn name(name: &str) -> String {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || letter == ' ');
    if is_plain { name.into() } else { quoted(name) }
}
