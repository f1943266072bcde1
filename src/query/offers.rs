//! The nearest fits for an action that comes next.
//!
//! This is a breadth-first search over its options, judged by its own checks. Each round changes one more option,
//! and builds only on tries that were refused but came nearer. So the fits with the fewest changes are found first.

use crate::base::value::{Number, RecordId, Value};
use crate::command::print;
use crate::engine::{Call, Outcome, Run, if_known};
use crate::game::form::{self, Parameter};
use crate::ir::{ActionId, RuleId, Subject};
use std::cmp::Reverse;

const OFFERS: usize = 4;
/// Enough for every way to change three of six dimensions, and still instant.
const TRIES: usize = 6_000;
/// How far a whole number is moved.
const REACH: i64 = 8;

struct Dimension<'p> {
    option: Parameter<'p>,
    others: Vec<Value>,
}

struct Fit {
    score: Number,
    call: Call,
}

/// A refused try. Only the dimensions from `first_open` on may be changed further, so that no set is tried twice.
struct Lead {
    call: Call,
    first_open: usize,
}

struct Search<'p> {
    goal: RuleId,
    dimensions: Vec<Dimension<'p>>,
    /// The score with nothing changed, unless that is refused.
    as_it_is: Option<Number>,
}

/// The fewest changes that the action accepts, with `goal` as high as it can be.
pub(super) fn nearest_fits(run: &mut Run, caster: RecordId, action: ActionId, goal: RuleId) -> Outcome<Vec<String>> {
    let subject = match run.program()[action].subject {
        Subject::Entry(_, kind) => form::things(run, kind, caster).last().and_then(Value::record),
        _ => None,
    };
    let bare = Call { action, caster, subject, ..Call::default() };
    run.nested(Default::default(), |run| {
        let search = Search { goal, as_it_is: score(run, &bare, goal)?, dimensions: dimensions(run, &bare)? };
        let fits = search.fits(run, &bare)?;
        let best = fits.iter().take(OFFERS).map(|fit| &fit.call);
        Ok(best.chain(search.as_it_is.map(|_| &bare)).map(|call| print::call(run, call)).collect())
    })
}

/// `None` if the call is refused.
fn score(run: &mut Run, call: &Call, goal: RuleId) -> Outcome<Option<Number>> {
    let value = if_known(run.begin(call).and_then(|()| run.cell(goal)))?;
    Ok(value.and_then(|value| value.amount()))
}

fn dimensions<'p>(run: &mut Run<'p>, bare: &Call) -> Outcome<Vec<Dimension<'p>>> {
    let mut dimensions = Vec::new();
    for option in form::parameters(run.program(), bare) {
        let now = option.default(run, bare)?.unwrap_or_default();
        let mut others = option.values(run, &now, REACH)?;
        others.retain(|value| *value != now);
        dimensions.push(Dimension { option, others });
    }
    Ok(dimensions)
}

impl Search<'_> {
    fn fits(&self, run: &mut Run, bare: &Call) -> Outcome<Vec<Fit>> {
        let tries_for_each_lead = self.dimensions.iter().map(|dimension| dimension.others.len()).sum::<usize>();
        let mut fits: Vec<Fit> = Vec::new();
        let mut leads = vec![Lead { call: bare.clone(), first_open: 0 }];
        while fits.len() < OFFERS && !leads.is_empty() {
            let mut found = Vec::new();
            for lead in std::mem::take(&mut leads) {
                self.follow(run, lead, &mut found, &mut leads)?;
            }
            found.sort_by_key(|fit| Reverse(fit.score));
            for fit in found {
                if !fits.iter().any(|simpler| changes_no_more(&simpler.call, &fit.call)) {
                    fits.push(fit);
                }
            }
            leads.truncate(TRIES / tries_for_each_lead.max(1));
        }
        fits.sort_by_key(|fit| (Reverse(fit.score), fit.call.options.len()));
        Ok(fits)
    }

    fn follow(&self, run: &mut Run, lead: Lead, found: &mut Vec<Fit>, leads: &mut Vec<Lead>) -> Outcome<()> {
        // A refused action's values can still be read.
        let goal_now = |run: &mut Run| Outcome::Ok(if_known(run.cell(self.goal))?.and_then(|goal| goal.amount()));
        run.open(&lead.call);
        let before = goal_now(run)?;
        for (index, dimension) in self.dimensions.iter().enumerate().skip(lead.first_open) {
            for value in &dimension.others {
                let mut call = lead.call.clone();
                dimension.option.give(&mut call, value.clone());
                match score(run, &call, self.goal)? {
                    Some(score) if Some(score) > self.as_it_is => found.push(Fit { score, call }),
                    None if self.as_it_is.is_none() && goal_now(run)? < before => {
                        leads.push(Lead { call, first_open: index + 1 })
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

/// Whether `call` gives every option that `simpler` does.
fn changes_no_more(simpler: &Call, call: &Call) -> bool {
    simpler.options.iter().all(|(option, _)| call.options.iter().any(|(other, _)| other == option))
}
