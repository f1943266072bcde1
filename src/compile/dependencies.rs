//! Which rule reads which: finds cycles, chains too deep to run, and the fields that move others' limits.

use super::errors::DeclarationError;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::SheetId;
use crate::ir::{Contextual, Expr, ExprKind, Formula, Owner, Program, Rule, RuleId, Sort, Written};
use rustc_hash::{FxHashMap, FxHashSet};

/// Passing from one rule to the next costs about as much stack as this many operators.
const DEPTH_OF_A_READ: usize = 4;
const MOST_PLACES_IN_A_CYCLE: usize = 4;

pub(super) struct Dependencies {
    /// For each rule, those that its body reads.
    reads: Vec<Vec<RuleId>>,
    /// The rules that some field's limit reads, or the default that it moves with, directly or not.
    read_by_limits: FxHashSet<RuleId>,
    pub has_cycle: bool,
}

impl Dependencies {
    pub fn install(self, program: &mut Program) {
        for (rule, reads) in program.rules.iter_mut().zip(self.reads) {
            rule.reads = reads;
        }
        for rule in self.read_by_limits {
            program[rule].moves_limits = true;
        }
    }
}

pub(super) fn analyse(program: &Program, problems: &mut Vec<Problem>) -> Dependencies {
    let reads: Vec<Vec<RuleId>> = program.rules.iter().map(direct_reads).collect();
    let reads_of_rule = |rule: RuleId| &reads[rule.0 as usize][..];
    let depth = |rule: RuleId| {
        let nodes = program[rule].body.iter().flat_map(|body| body.expr.walk());
        DEPTH_OF_A_READ + nodes.map(|(_, depth)| depth).max().unwrap_or(0)
    };
    let mut rules = (0..reads.len() as u32).map(RuleId);
    let mut search = CycleSearch::default();
    let mut has_cycle = false;
    for rule in rules.clone() {
        if let Some(found) = search.visit(rule, reads_of_rule, depth) {
            has_cycle = true;
            problems.push(cycle(program, &found, |rule| program[rule].span));
        }
    }
    if let Some(rule) = rules.find(|&rule| search.depth(rule) > limits::RULE_DEPTH) {
        problems.push(DeclarationError::TooDeep(program[rule].name).at(program[rule].span));
    }
    check_timers(program, problems);

    let fields = program.rules.iter().filter(|rule| rule.is_writable());
    let limits = fields.flat_map(|field| field.domain.low.iter().chain(&field.domain.high));
    let followed = program.rules.iter().filter(|rule| rule.moves_with_default).flat_map(|field| &field.body);
    let read = limits.chain(followed).flat_map(|formula| reads_of(&formula.expr));
    let read_by_limits = reachable(read.collect(), reads_of_rule);
    Dependencies { reads, read_by_limits, has_cycle }
}

pub(super) fn reads_of(expr: &Expr) -> impl Iterator<Item = RuleId> {
    expr.walk().filter_map(|(expr, _)| expr.rule())
}

fn direct_reads(rule: &Rule) -> Vec<RuleId> {
    let mut reads: Vec<RuleId> = rule.body.iter().flat_map(|body| reads_of(&body.expr)).collect();
    if let Sort::Option(Some(inherited)) = rule.sort {
        reads.push(inherited);
    }
    reads
}

/// The transitive closure of `waiting` under `reads`.
pub(super) fn reachable<'a>(mut waiting: Vec<RuleId>, reads: impl Fn(RuleId) -> &'a [RuleId]) -> FxHashSet<RuleId> {
    let mut reached = FxHashSet::default();
    while let Some(rule) = waiting.pop() {
        if reached.insert(rule) {
            waiting.extend(reads(rule));
        }
    }
    reached
}

/// A three-colour depth-first search, on a stack of its own. The open rules are exactly those on the path from
/// the root, so reading an open rule closes a cycle. A rule is done once all that it reads are, which gives its depth.
#[derive(Default)]
struct CycleSearch {
    visits: FxHashMap<RuleId, Visit>,
}

#[derive(Clone, Copy)]
enum Visit {
    Open,
    Done { depth: usize },
}

impl CycleSearch {
    fn depth(&self, rule: RuleId) -> usize {
        match self.visits.get(&rule) {
            Some(&Visit::Done { depth }) => depth,
            _ => 0,
        }
    }

    /// Visits all that `root` reads, and returns the first cycle met.
    fn visit<'a>(
        &mut self,
        root: RuleId,
        reads: impl Fn(RuleId) -> &'a [RuleId],
        own_depth: impl Fn(RuleId) -> usize,
    ) -> Option<Vec<RuleId>> {
        if self.visits.contains_key(&root) {
            return None;
        }
        self.visits.insert(root, Visit::Open);
        let mut path = vec![(root, reads(root).iter())];
        let mut found = None;
        while let Some((rule, unread)) = path.last_mut() {
            let rule = *rule;
            let Some(&read) = unread.next() else {
                let below = reads(rule).iter().map(|&read| self.depth(read)).max().unwrap_or(0);
                self.visits.insert(rule, Visit::Done { depth: own_depth(rule) + below });
                path.pop();
                continue;
            };
            match self.visits.get(&read) {
                None => {
                    self.visits.insert(read, Visit::Open);
                    path.push((read, reads(read).iter()));
                }
                Some(Visit::Open) if found.is_none() => {
                    found = Some(path.iter().map(|&(rule, _)| rule).skip_while(|&rule| rule != read).collect());
                }
                Some(_) => {}
            }
        }
        found
    }
}

fn cycle(program: &Program, rules: &[RuleId], span: impl Fn(RuleId) -> Span) -> Problem {
    let mut names: Vec<_> = rules.iter().map(|&rule| program[rule].name).collect();
    names.dedup();
    let problem = Problem::of(DeclarationError::Cycle(names));
    rules.iter().take(MOST_PLACES_IN_A_CYCLE).fold(problem, |problem, &rule| problem.at(span(rule)))
}

/// The clock jumps from event to event, so nothing would notice when a timer's own reading of it changed.
fn check_timers(program: &Program, problems: &mut Vec<Problem>) {
    let mut timers: Vec<&Formula> = Vec::new();
    for regain in program.kinds.iter().flat_map(|kind| &kind.regains) {
        timers.extend(regain.condition.iter().chain(&regain.ceiling).chain([&regain.every]));
    }
    for periodic in program.kinds.iter().flat_map(|kind| &kind.periodics) {
        timers.extend(periodic.condition.iter().chain([&periodic.every]));
    }
    let mut seen = FxHashSet::default();
    for timer in timers {
        let mut waiting = vec![&timer.expr];
        while let Some(expr) = waiting.pop() {
            let clock = expr.walk().find(|(expr, _)| matches!(expr.kind, ExprKind::Contextual(Contextual::Clock)));
            if let Some((clock, _)) = clock {
                problems.push(DeclarationError::TimerReadsClock.at(timer.expr.span).at(clock.span));
            }
            let unseen = reads_of(expr).filter(|&rule| seen.insert(rule));
            waiting.extend(unseen.filter_map(|rule| Some(&program[rule].body.as_ref()?.expr)));
        }
    }
}

/// A spell's formulas may read the cast's values, which read the spell. The rules themselves must have no cycle.
pub(super) fn spell_cycle(program: &Program, id: SheetId) -> Option<Problem> {
    struct Field {
        rule: RuleId,
        span: Span,
        reads: Vec<RuleId>,
    }
    let sheet = &program[id];
    let spell = &program[sheet.owner.unwrap_or(id)];
    let is_of_a_sheet = |rule: &RuleId| matches!(program[*rule].owner, Owner::Kind(kind) if program[kind].is_static);
    let mut fields = Vec::new();
    for setting in &sheet.settings {
        let Written::Formula(formula) = &setting.written else { continue };
        let recalled = formula.expr.walk().filter_map(|(expr, _)| match expr.kind {
            ExprKind::Recall(name) if !spell.choices.iter().any(|choice| choice.name == name) => {
                program.value(spell.action?, name)
            }
            _ => None,
        });
        let reads: Vec<_> = reads_of(&formula.expr).filter(is_of_a_sheet).chain(recalled).collect();
        if !reads.is_empty() {
            fields.push(Field { rule: program[sheet.kind].slots[setting.slot], span: setting.span, reads });
        }
    }
    let own = |rule: RuleId| fields.iter().find(|field| field.rule == rule);
    let reads = |rule: RuleId| own(rule).map_or(&program[rule].reads[..], |field| &field.reads);
    let mut search = CycleSearch::default();
    let mut found = fields.iter().find_map(|field| search.visit(field.rule, reads, |_| 0))?;
    let start = found.iter().position(|&rule| own(rule).is_some()).unwrap_or(0);
    found.rotate_left(start);
    Some(cycle(program, &found, |rule| own(rule).map_or(Span::NOWHERE, |field| field.span)))
}
