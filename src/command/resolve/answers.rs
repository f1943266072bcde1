//! Answers that are typed beforehand: `reroll=yes, no`, `reroll=(roll < 6)`, `Rival.counter=yes`.

use super::{Scope, value};
use crate::base::source::Span;
use crate::base::value::{RecordId, Word};
use crate::command::error::CommandError;
use crate::command::tree::{Given, Name, Setting};
use crate::compile::command::Context;
use crate::engine::{Answer, Answers, Call, Linked, Outcome, Reply};
use crate::game::form::{self, Parameter};
use crate::ir::{Access, Decider, Decision};
use crate::report::Datum;
use crate::syntax::lexer::{Kind, lexemes};
use crate::syntax::parse_values;

/// `Rival.counter` as its two names.
fn split(name: &Name) -> (Option<Name>, Word) {
    let Some((who, decision)) = name.text.rsplit_once('.') else { return (None, name.word()) };
    let who = Name { text: who.trim().trim_matches(['"', '“', '”']).into(), ..name.clone() };
    (Some(who), Word::new(decision))
}

pub(super) fn is_for_a_decision(scope: Scope, call: &Call, name: &Name) -> bool {
    let program = scope.game.program();
    if program.decisions.is_empty() || Parameter::named(program, call, name.word()).is_some() {
        return false;
    }
    let (_, name) = split(name);
    form::decisions(program, Some(call)).any(|(_, decision)| decision.name == name)
}

/// For a command that is no action.
pub(crate) fn all(scope: Scope, settings: &[Setting]) -> Outcome<Answers> {
    let mut answers = Answers::default();
    for setting in settings {
        answers.add(read(scope, None, setting)?);
    }
    Ok(answers)
}

pub(super) fn read(scope: Scope, call: Option<&Call>, setting: &Setting) -> Outcome<Answer> {
    let (named, name) = split(&setting.name);
    let places: Vec<_> =
        form::decisions(scope.game.program(), call).filter(|(_, decision)| decision.name == name).collect();
    let is_ever = |decider| places.iter().any(|(_, decision)| decision.decider == decider);
    let who = match (named, call) {
        _ if places.is_empty() => return Err(CommandError::NeverAsked { name }.at(setting.name.span).into()),
        (Some(named), _) => Some(scope.character(&named)?),
        (None, Some(call)) if is_ever(Decider::Caster) => Some(call.caster),
        (None, _) if is_ever(Decider::Table) => None,
        (None, _) => return Err(whose(scope, call, name).at(setting.name.span).into()),
    };
    let read = |decision| replies(scope, setting, decision, who.unwrap_or_default());
    let mut readings: Vec<_> = places.into_iter().map(|(id, decision)| (id, read(decision))).collect();
    if readings.iter().all(|(_, replies)| replies.is_err()) {
        readings.swap_remove(0).1?;
    }
    let readings = readings.into_iter().map(|(id, replies)| (id, replies.map_err(|fault| fault.problem)));
    Ok(Answer { name, who, readings: readings.collect() })
}

fn whose(scope: Scope, call: Option<&Call>, name: Word) -> CommandError {
    let state = scope.game.state();
    let example = call.and_then(|call| call.targets.records().next()).or(state.present().next());
    CommandError::WhoseDecision { name, example: example.map(|one| state[one].name.clone()) }
}

fn replies(scope: Scope, setting: &Setting, decision: &Decision, who: RecordId) -> Outcome<Vec<Reply>> {
    let plain = |value: Given| {
        let setting = Setting { name: setting.name.clone(), value };
        value::read(scope, &setting, &decision.domain.ty, who).map(Reply::Value)
    };
    let typed = match &setting.value {
        Given::Typed(typed) => typed,
        Given::Built(Datum::List(items)) if decision.domain.ty.item.is_none() && !items.is_empty() => {
            return items.iter().map(|item| plain(Given::Built(item.clone()))).collect();
        }
        built => return Ok(vec![plain(built.clone())?]),
    };
    let mut pieces = pieces(scope.sources.text(typed.span), typed.span);
    // Commas make one list, if a list is wanted and its answers are not each in brackets.
    let stands_apart = |piece: &Span| scope.sources.text(*piece).starts_with(['[', '(', '?']);
    if decision.domain.ty.item.is_some() && !pieces.iter().all(stands_apart) {
        pieces = vec![typed.span];
    }
    let reply = |span: Span| match scope.sources.text(span) {
        "?" => Ok(Reply::Open(span)),
        "" => Err(CommandError::NotASetting.at(typed.span).into()),
        text if text.starts_with('(') && text.ends_with(')') => formula(scope, span, decision),
        text => {
            let is_quoted = text.starts_with(['"', '“']);
            plain(Given::Typed(Name { text: text.trim_matches(['"', '“', '”']).into(), span, is_quoted }))
        }
    };
    pieces.into_iter().map(reply).collect()
}

/// What stands between the commas that are in no brackets.
fn pieces(text: &str, whole: Span) -> Vec<Span> {
    let mut pieces = Vec::new();
    let mut current: Option<Span> = None;
    let mut depth = 0_usize;
    for lexeme in lexemes(text) {
        let span = whole.part(lexeme.start, lexeme.end());
        match lexeme.kind {
            Kind::Mark if lexeme.text == "," && depth == 0 => {
                pieces.push(current.take().unwrap_or(span.part(0, 0)));
                continue;
            }
            Kind::Open => depth += 1,
            Kind::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
        current = Some(current.map_or(span, |start| start.to(span)));
    }
    pieces.extend(current);
    pieces
}

fn formula(scope: Scope, span: Span, decision: &Decision) -> Outcome<Reply> {
    let written = parse_values(scope.sources.text(span), span)?;
    let checked = scope.checker(Context::of(&decision.surroundings)).answer(&written, decision)?;
    let linked = Linked::new(scope.game.engine(), &checked.value);
    Ok(Reply::Formula { linked, access: Access::of(&checked.value), locals: checked.locals })
}
