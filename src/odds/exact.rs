//! Exact odds, a slice at a time. Figures share a slice where one needs nothing in its states that the other does not.

use super::Progress;
use super::answer::{Answer, OpenEnd, Tally};
use super::budget::is_over_budget;
use super::course::{Course, Slots, Stage, slots_read};
use super::endings::Endings;
use super::figures::Figures;
use super::graph::{Graph, Outdated, Slice, State};
use super::memo::Place;
use super::player::Player;
use super::weight::{Weight, lcm};
use crate::base::limits;
use crate::base::value::{Number, Value};
use crate::engine::Outcome;
use crate::ir::{Expr, ExprKind};
use dashu_int::UBig;
use rustc_hash::FxHashMap;
use std::rc::Rc;

const MOST_WAYS: usize = 1_000_000;
/// A count with no limit is told value by value up to twice its mean, and within these.
const OPEN_ENDS: [i64; 2] = [12, 200];

/// A course for some figures.
pub(super) struct Route {
    course: Course,
    /// A last play that makes no state.
    last: Option<Stage>,
    carried: Slots,
}

/// By the slots that are read at the end, and whether the last play may be left out of the graph.
pub(super) type Routes = FxHashMap<(Slots, bool), Rc<Route>>;

pub(super) struct Exact<'e, 'a> {
    pub player: &'e mut Player<'a>,
    pub figures: &'e mut Figures,
    pub routes: &'e mut Routes,
    pub start: &'e State,
    pub progress: Progress<'e>,
}

/// What has been found so far.
#[derive(Default)]
struct Findings {
    pending: Vec<usize>,
    /// By figure, each with what its weights are out of.
    tallies: FxHashMap<usize, (Tally, UBig)>,
    /// `None` until the first slice has shown which change. Only the first few have a figure.
    fields: Option<Vec<(Place, Option<usize>)>>,
    endless: Option<Weight>,
    failure: Option<Answer>,
}

impl Exact<'_, '_> {
    pub fn answer(mut self) -> Outcome<Answer> {
        let refused = self.figures.refused;
        let mut found = Findings { pending: [refused].into_iter().chain(0..refused).collect(), ..Findings::default() };
        while let Some(&lead) = found.pending.first() {
            match self.open_count(lead) {
                Some(slot) => self.answer_open_count(lead, slot, &mut found)?,
                None => self.answer_slice(lead, &mut found)?,
            }
            if let Some(failure) = found.failure {
                return Ok(failure);
            }
        }
        let endless = found.endless.unwrap_or(Weight::NEVER);
        let all = found.tallies.values().fold(endless.over.clone(), |all, (_, own)| lcm(&all, own));
        let mut take = |figure: usize| {
            let (mut tally, own) = found.tallies.remove(&figure).unwrap_or((Tally::default(), UBig::ONE));
            tally.scale(&(&all / own));
            tally
        };
        let fields = found.fields.into_iter().flatten();
        Ok(Answer {
            fields: fields
                .map(|(place, figure)| ((place.record, place.slot), figure.map(&mut take).unwrap_or_default()))
                .collect(),
            probes: (0..refused).map(&mut take).collect(),
            refused: take(refused).ayes(),
            endless: endless.scaled(&all),
            all,
            ..Answer::default()
        })
    }

    fn route(&mut self, wanted: Slots, may_end_openly: bool) -> Rc<Route> {
        let question = &self.player.question;
        let route = self.routes.entry((wanted, may_end_openly)).or_insert_with_key(|(wanted, _)| {
            let mut course = Course::of(question, wanted.clone());
            let last = may_end_openly.then(|| course.take_last(question)).flatten();
            Rc::new(Route { carried: course.carried(), course, last })
        });
        route.clone()
    }

    fn route_of(&mut self, figure: usize) -> Rc<Route> {
        self.route(self.figures.all[figure].slots.clone(), true)
    }

    fn counts(&self, route: &Route) -> Vec<u32> {
        route.carried.iter().copied().filter(|&slot| self.player.question.slots[slot as usize].is_count).collect()
    }

    /// The first count that only the figures read.
    fn tally(&self, route: &Route) -> Option<u32> {
        self.counts(route).into_iter().find(|&slot| route.course.readers(&self.player.question, slot).is_empty())
    }

    /// The count that a figure is, if there is no limit to it.
    fn open_count(&mut self, figure: usize) -> Option<u32> {
        let ExprKind::Supplied(slot) = self.figures.all[figure].expr.kind else { return None };
        let route = self.player.question.has_no_limit().then(|| self.route_of(figure))?;
        let is_only_asked = route.course.readers(&self.player.question, slot).is_empty();
        (is_only_asked && self.counts(&route).contains(&slot)).then_some(slot)
    }

    /// For the counts that are only ever compared with fixed numbers.
    fn caps(&self, route: &Route, asked: Option<&Expr>) -> Vec<(u32, i64)> {
        let question = &self.player.question;
        let cap = |slot| Some((slot, cap(slot, route.course.readers(question, slot).into_iter().chain(asked))?));
        self.counts(route).into_iter().filter(|_| question.has_no_limit()).filter_map(cap).collect()
    }

    fn answer_slice(&mut self, lead: usize, found: &mut Findings) -> Outcome<()> {
        let own = self.route_of(lead);
        let has_no_limit = self.player.question.has_no_limit();
        let mut along = found.pending.clone();
        along.retain(|&figure| {
            let route = self.route_of(figure);
            let reads_a_count = self.counts(&route).iter().any(|slot| self.figures.all[figure].slots.contains(slot));
            let is_alike = !(has_no_limit && reads_a_count) && route.carried.is_subset(&own.carried);
            figure == lead || is_alike && (self.counts(&own).is_empty() || self.counts(&route) == self.counts(&own))
        });
        let tally = self.tally(&own).filter(|_| !has_no_limit);
        let wanted = along.iter().flat_map(|&figure| &self.figures.all[figure].slots).copied().collect();
        let route = self.route(wanted, tally.is_none());
        let tally = tally.filter(|&slot| route.course.readers(&self.player.question, slot).is_empty());
        let caps = self.caps(&route, Some(&self.figures.all[lead].expr));
        let slice = Slice { figures: vec![lead], tally, caps, most_ways: MOST_WAYS, keeps_every_field: false };
        self.with_endings(&route, slice, found, |exact, graph, endings, found| {
            if found.fields.is_none() {
                let fields = exact.changed_fields(graph, endings);
                found.pending.extend(fields.iter().filter_map(|(_, figure)| *figure));
                along.extend(fields.iter().filter_map(|(_, figure)| *figure));
                found.fields = Some(fields);
            }
            for &figure in &along {
                let memo = &mut exact.player.memo;
                if endings.failure.is_some() || graph.lacks(memo, figure) {
                    continue;
                }
                let tally = endings.tally(memo, &exact.figures.all[figure])?;
                if graph.lacks(memo, figure) {
                    endings.failure = None;
                    continue;
                }
                found.tallies.insert(figure, tally);
                found.pending.retain(|&other| other != figure);
            }
            Ok(())
        })
    }

    /// Its mean is found apart from its values, of which only the first can be listed.
    fn answer_open_count(&mut self, figure: usize, slot: u32, found: &mut Findings) -> Outcome<()> {
        let route = self.route(Slots::from([slot]), false);
        let mut caps = self.caps(&route, None);
        caps.retain(|&(own, _)| own != slot);
        let slice =
            Slice { figures: vec![figure], tally: Some(slot), caps, most_ways: MOST_WAYS, keeps_every_field: false };
        let mut mean = None;
        self.with_endings(&route, slice.clone(), found, |_, _, endings, _| {
            mean = endings.mean.take();
            Ok(())
        })?;

        let twice = mean.as_ref().map_or(0.0, |mean| 2.0 * mean.to_f64().value());
        let from = (twice.ceil() as i64).clamp(OPEN_ENDS[0], OPEN_ENDS[1]);
        let slice = Slice { tally: None, caps: [&slice.caps[..], &[(slot, from)]].concat(), ..slice };
        let kept_back = self.player.memo.diagrams.budget.left / 2;
        self.player.memo.diagrams.budget.left -= kept_back;
        let mut listed = (Tally::default(), UBig::ONE);
        let outcome = self.with_endings(&route, slice, found, |exact, _, endings, _| {
            listed = endings.tally(&mut exact.player.memo, &exact.figures.all[figure])?;
            Ok(())
        });
        if !is_over_budget(&outcome) || self.player.memo.pool.is_stale {
            outcome?;
        }
        self.player.memo.diagrams.budget.left += kept_back;
        listed.0.open_end = Some(OpenEnd { from, mean });
        found.tallies.insert(figure, listed);
        found.pending.retain(|&other| other != figure);
        Ok(())
    }

    /// `read` is not called if play can fail.
    fn with_endings(
        &mut self,
        route: &Route,
        mut slice: Slice,
        found: &mut Findings,
        mut read: impl FnMut(&mut Self, &Graph, &mut Endings, &mut Findings) -> Outcome<()>,
    ) -> Outcome<()> {
        loop {
            let mut graph = Graph::new(&route.course, &slice);
            let legs = (&route.course, route.last.as_ref());
            let mut endings = match Endings::of(&mut graph, self.player, legs, self.start, slice.tally, self.progress) {
                Ok(endings) => endings,
                Err(fault) => {
                    match graph.outdated {
                        Some(Outdated::FieldNeeded) => {}
                        Some(Outdated::SparseTally) => slice.tally = None,
                        None => return Err(fault),
                    }
                    continue;
                }
            };
            if endings.failure.is_none() {
                read(self, &graph, &mut endings, found)?;
            }
            found.endless.get_or_insert(endings.endless);
            let failure = |(fault, Weight { of, over })| Answer {
                fault: Some(fault),
                failed: of,
                all: over,
                ..Answer::default()
            };
            found.failure = found.failure.take().or(endings.failure.map(failure));
            return Ok(());
        }
    }

    fn changed_fields(&mut self, graph: &Graph, endings: &Endings) -> Vec<(Place, Option<usize>)> {
        let memo = &mut self.player.memo;
        let variables = memo.places.variables.iter().enumerate().filter(|_| self.player.question.with_fields);
        let changed =
            variables.filter(|(index, own)| graph.has_changed(*index) || endings.has_changed(own.now, own.start));
        let mut places: Vec<Place> = changed.map(|(_, variable)| variable.place).collect();
        places.sort_unstable();
        let told = places.into_iter().filter_map(|place| Some((place, self.figures.of_field(memo, place)?)));
        told.enumerate().map(|(at, (place, figure))| (place, (at < limits::FIELDS_CHARTED).then_some(figure))).collect()
    }
}

/// One more than the highest number that a count is compared with, if it is read in no other way.
fn cap<'e>(slot: u32, readers: impl Iterator<Item = &'e Expr>) -> Option<i64> {
    let is_it = |expr: &Expr| matches!(expr.kind, ExprKind::Supplied(own) if own == slot);
    let mut highest = Number::ZERO;
    for reader in readers {
        let mut unexplained = slots_read(reader).filter(|&own| own == slot).count();
        for (part, _) in reader.walk() {
            let others = match &part.kind {
                ExprKind::Compare(_, count, other) | ExprKind::In(count, other) if is_it(count) => other.constant(),
                ExprKind::Compare(_, other, count) if is_it(count) => other.constant(),
                _ => None,
            };
            unexplained -= usize::from(others.is_some());
            highest =
                others.iter().flat_map(|others| others.items()).filter_map(Value::amount).fold(highest, Number::max);
        }
        if unexplained > 0 {
            return None;
        }
    }
    highest.floor().checked_add(1)
}
