//! The nearest fits for an action that comes next, found by trying the rungs of its own ladders against its own checks.

use super::parse_action::spell_out;
use crate::base::value::{Number, RecordId, Value};
use crate::engine::if_known;
use crate::engine::{Call, Outcome, Run};
use crate::ir::{ActionId, Domain, ExprKind, Pattern, RuleId, Shape, Subject};

const OFFERS: usize = 4;
/// Enough for every way to change three of six dimensions, and still instant.
const TRIES: usize = 6_000;

/// The values worth trying for an option: the keys of its ladders and tables, its words, or whole numbers near `now`.
pub(super) fn candidates(
    run: &mut Run,
    action: ActionId,
    option: Option<RuleId>,
    domain: &Domain,
    now: &Value,
    reach: i64,
) -> Outcome<Vec<Value>> {
    let program = run.program();
    let bodies = program[action].scope.values().flatten().filter_map(|&rule| program[rule].body.as_ref());
    let mut values: Vec<Value> = Vec::new();
    for (expr, _) in bodies
        .filter(|_| option.is_some() && domain.ty.has(Shape::DURATION | Shape::DISTANCE))
        .flat_map(|body| body.expr.walk())
    {
        match &expr.kind {
            ExprKind::Ladder(ladder) if ladder.key.rule() == option => {
                values.extend(ladder.rungs.iter().map(|rung| rung.key.clone()))
            }
            ExprKind::Table(table) if table.key.rule() == option => {
                let measure = domain.ty.shape.measure().unwrap_or(crate::base::value::Measure::Plain);
                values.extend(table.rows.iter().flat_map(|row| &row.0).filter_map(|pattern| match pattern {
                    Pattern::Is(value) => Some(value.clone()),
                    Pattern::Range(low, high) => high.or(*low).map(|end| Value::Amount(end, measure)),
                }));
            }
            _ => {}
        }
    }
    if values.is_empty() {
        values = run.listed_values(domain, now, reach)?;
    }
    values.retain(|value| value != now);
    Ok(values)
}

/// The fewest changes that the action accepts, with `goal` as high as it can be.
pub(super) fn nearest_fits(run: &mut Run, caster: RecordId, action: ActionId, goal: RuleId) -> Outcome<Vec<String>> {
    let program = run.program();
    let subject = match program[action].subject {
        Subject::Entry(_, kind) => {
            program[kind].holder.and_then(|(_, field)| run.state().value(caster, program[field].slot).records().last())
        }
        _ => None,
    };
    let bare = Call { action, caster, subject, ..Call::default() };
    run.nested(Default::default(), |run| {
        let score = |run: &mut Run, call: &Call| {
            if_known(run.begin(call).and_then(|()| run.cell(goal))).map(|goal| goal?.amount())
        };
        let as_it_is = score(run, &bare)?;
        let mut dimensions = Vec::new();
        for &option in &program[action].options {
            run.open(&bare);
            let now = if_known(run.cell(option))?.unwrap_or_default();
            dimensions.push((option, candidates(run, action, Some(option), &program[option].domain, &now, 8)?));
        }
        // Each round changes one more option, and builds only on tries that failed but came nearer.
        let (mut fits, mut failing) = (Vec::<(Number, Call)>::new(), vec![(0, bare.clone())]);
        while fits.len() < OFFERS && !failing.is_empty() {
            let (mut found, mut next) = (Vec::new(), Vec::new());
            for (first, earlier) in failing {
                run.open(&earlier);
                let before = if_known(run.cell(goal))?.and_then(|goal| goal.amount());
                for (index, (option, values)) in dimensions.iter().enumerate().skip(first) {
                    for value in values {
                        let mut call = earlier.clone();
                        call.options.push((*option, value.clone()));
                        match score(run, &call)? {
                            Some(score) if Some(score) > as_it_is => found.push((score, call)),
                            None if as_it_is.is_none()
                                && if_known(run.cell(goal))?.and_then(|goal| goal.amount()) < before =>
                            {
                                next.push((index + 1, call))
                            }
                            _ => {}
                        }
                    }
                }
            }
            found.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
            for (score, call) in found {
                let changes = |call: &Call| call.options.iter().map(|option| option.0).collect::<Vec<_>>();
                if !fits.iter().any(|(_, other)| changes(other).iter().all(|option| changes(&call).contains(option))) {
                    fits.push((score, call));
                }
            }
            next.truncate(TRIES / dimensions.iter().map(|dimension| dimension.1.len()).sum::<usize>().max(1));
            failing = next;
        }
        fits.sort_by_key(|(score, call)| (std::cmp::Reverse(*score), call.options.len()));
        let best = fits.iter().take(OFFERS).map(|fit| &fit.1);
        Ok(best.chain(as_it_is.map(|_| &bare)).map(|call| spell_out(run, call)).collect())
    })
}
