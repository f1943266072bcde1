//! An action as a house rule sees it: its decisions, and the rules, checks and steps that can be edited by name.

use super::form;
use crate::base::source::Span;
use crate::game::Game;
use crate::ir::{self, ActionId, Ask, ExprKind, Formula, Op, Program, RuleId, Sort};
use crate::report::{Datum, Input, Member, MemberKind};
use indexmap::IndexMap;

/// Each once, in the order in which they can come up. `doc` is the question as it is written.
pub(super) fn decisions(game: &Game, action: ActionId) -> Vec<Input> {
    let program = game.program();
    let mut inputs = IndexMap::new();
    for instruction in &program[action].steps.code {
        if let Op::Ask(ask) = &instruction.op {
            let origin = program[instruction.reason].origin;
            let input = || Input { house_rule: program.house_rule(origin), ..decision(game, ask) };
            inputs.entry(program[ask.decision].name).or_insert_with(input);
        }
    }
    inputs.into_values().collect()
}

fn decision(game: &Game, ask: &Ask) -> Input {
    let decision = &game.program()[ask.decision];
    let written = |formula: &Formula| game.library().sources().text(formula.expr.span);
    let datum = |formula: &Formula| Datum::Text(written(formula).into());
    let whose = if decision.decider == ir::Decider::Someone { "NAME." } else { "" };
    let [low, high] = &ask.limits;
    Input {
        doc: ask.question.as_ref().map(written).unwrap_or_default().into(),
        low: low.as_ref().map(datum),
        high: high.as_ref().map(datum),
        default: Some(datum(&ask.default)),
        ..form::of_domain(game.program(), &format!("{whose}{}", decision.name), &decision.domain)
    }
}

pub(super) fn members(program: &Program, action: ActionId) -> Vec<Member> {
    let action = &program[action];
    let rules = program.visible(&action.scope).filter_map(|id| rule(program, id));
    let stages = action.stages.iter().map(|stage| Member {
        name: stage.name.to_string(),
        kind: if stage.is_check { MemberKind::Check } else { MemberKind::Step },
        doc: stage.doc.clone(),
        terms: Vec::new(),
        house_rule: program.house_rule(stage.origin),
    });
    rules.chain(stages).collect()
}

fn rule(program: &Program, id: RuleId) -> Option<Member> {
    let rule = &program[id];
    let kind = match rule.sort {
        _ if rule.span == Span::NOWHERE => return None,
        Sort::Derived | Sort::Function(_) => MemberKind::Rule,
        Sort::Rolled => MemberKind::Value,
        _ => return None,
    };
    let terms: indexmap::IndexSet<_> = terms(program, rule).iter().filter_map(|term| term.name).collect();
    Some(Member {
        name: rule.name.to_string(),
        kind,
        doc: rule.doc.clone(),
        terms: terms.iter().map(ToString::to_string).collect(),
        house_rule: program.house_rule(rule.definer),
    })
}

/// The terms of a sum, under any `adjust` that builds on it.
fn terms<'a>(program: &'a Program, rule: &'a ir::Rule) -> &'a [ir::Term] {
    if let Some(ExprKind::Sum(terms)) = rule.body.as_ref().map(|body| &body.expr.kind) {
        return terms;
    }
    let mut earlier = rule.reads.iter().map(|&id| &program[id]);
    let previous = earlier.find(|earlier| earlier.name == rule.name && earlier.owner == rule.owner);
    previous.map_or(&[], |previous| terms(program, previous))
}
