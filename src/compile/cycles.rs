//! Which rule reads which: finds loops, chains too deep to run, and the fields that move others' limits.

use super::Compiler;
use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::value::SheetId;
use crate::ir::{Expr, ExprKind, Owner, RuleId, Sort, Written};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Open,
    /// With the depth of its evaluation.
    Done(usize),
}

/// Visits all that `root` reads, and returns the first loop met.
fn search<'a>(
    root: RuleId,
    visits: &mut rustc_hash::FxHashMap<RuleId, Visit>,
    reads: impl Fn(RuleId) -> &'a [RuleId],
    depth: impl Fn(RuleId) -> usize,
) -> Option<Vec<RuleId>> {
    let mut found = None;
    let mut path = Vec::new();
    if let std::collections::hash_map::Entry::Vacant(unseen) = visits.entry(root) {
        unseen.insert(Visit::Open);
        path.push((root, 0));
    }
    while let Some((rule, next)) = path.last_mut() {
        let rule = *rule;
        *next += 1;
        match reads(rule).get(*next - 1).map(|read| (*read, visits.get(read))) {
            Some((read, None)) => {
                visits.insert(read, Visit::Open);
                path.push((read, 0));
            }
            Some((read, Some(Visit::Open))) if found.is_none() => {
                found = Some(path.iter().map(|step| step.0).skip_while(|&step| step != read).collect());
            }
            Some(_) => {}
            None => {
                let below = reads(rule)
                    .iter()
                    .map(|read| if let Some(Visit::Done(depth)) = visits.get(read) { *depth } else { 0 });
                visits.insert(rule, Visit::Done(depth(rule) + below.max().unwrap_or(0)));
                path.pop();
            }
        }
    }
    found
}

fn reads_of(expr: &Expr) -> impl Iterator<Item = RuleId> {
    expr.walk().filter_map(|(expr, _)| expr.rule())
}

impl Compiler<'_> {
    pub(super) fn check_cycles(&mut self) {
        let rules = &self.program.rules;
        let reads = rules.iter().map(|rule| {
            let inherited = if let Sort::Option(field) = rule.sort { field } else { None };
            rule.body.iter().flat_map(|body| reads_of(&body.expr)).chain(inherited).collect()
        });
        let reads: Vec<Vec<RuleId>> = reads.collect();
        // Passing from one rule to the next costs about as much stack as four operators.
        let depth = |rule: RuleId| {
            4 + rules[rule.0 as usize]
                .body
                .iter()
                .flat_map(|body| body.expr.walk())
                .map(|node| node.1)
                .max()
                .unwrap_or(0)
        };
        let mut visits = Default::default();
        let ids = (0..rules.len() as u32).map(RuleId);
        let loops: Vec<_> =
            ids.clone().filter_map(|rule| search(rule, &mut visits, |rule| &reads[rule.0 as usize], depth)).collect();
        let too_deep = ids
            .clone()
            .find(|rule| matches!(visits.get(rule), Some(Visit::Done(depth)) if *depth > limits::RULE_DEPTH));
        for found in &loops {
            self.problems.push(self.cycle(found, |rule| self.program[rule].span));
        }
        if let Some(rule) = too_deep {
            let message = format!(
                "`{}` and the rules that it reads go deeper than the limit of {}",
                self.program[rule].name,
                limits::RULE_DEPTH
            );
            self.problems.push(Problem::new(Code::Limit, message).at(self.program[rule].span));
        }
        let fields = self.program.rules.iter().filter(|rule| rule.is_writable());
        let mut moving: Vec<RuleId> = fields
            .flat_map(|rule| rule.domain.low.iter().chain(&rule.domain.high))
            .flat_map(|limit| reads_of(&limit.expr))
            .collect();
        while let Some(rule) = moving.pop() {
            if !std::mem::replace(&mut self.program[rule].moves_limits, true) {
                moving.extend(&reads[rule.0 as usize]);
            }
        }
        self.program.rules.iter_mut().zip(reads).for_each(|(rule, reads)| rule.reads = reads);
        self.has_cycle = !loops.is_empty();
        self.check_timers();
    }

    /// The clock jumps from event to event, so nothing would notice when a timer's own reading of it changed.
    fn check_timers(&mut self) {
        let program = &self.program;
        let regains = program
            .kinds
            .iter()
            .flat_map(|kind| &kind.regains)
            .flat_map(|regain| regain.condition.iter().chain(&regain.ceiling).chain([&regain.every]));
        let periodics = program
            .kinds
            .iter()
            .flat_map(|kind| &kind.periodics)
            .flat_map(|periodic| periodic.condition.iter().chain([&periodic.every]));
        let mut seen = rustc_hash::FxHashSet::default();
        for timer in regains.chain(periodics) {
            let mut waiting = vec![&timer.expr];
            while let Some(expr) = waiting.pop() {
                if let Some((clock, _)) = expr
                    .walk()
                    .find(|(expr, _)| matches!(expr.kind, ExprKind::Contextual(crate::ir::Contextual::Clock)))
                {
                    let problem =
                        Problem::new(Code::Misplaced, "what is regained or repeated cannot depend on `clock`")
                            .at(timer.expr.span)
                            .at(clock.span);
                    self.problems
                        .push(problem.help("start a `record` for that long, and test whether its `remaining > 0 s`"));
                }
                waiting.extend(
                    reads_of(expr)
                        .filter(|&rule| seen.insert(rule))
                        .filter_map(|rule| Some(&program[rule].body.as_ref()?.expr)),
                );
            }
        }
    }

    fn cycle(&self, rules: &[RuleId], span: impl Fn(RuleId) -> crate::base::source::Span) -> Problem {
        let mut names: Vec<_> = rules.iter().map(|&rule| format!("`{}`", self.program[rule].name)).collect();
        names.dedup();
        let message = match &names[..] {
            [only] => format!("{only} is worked out from itself"),
            _ => format!(
                "these go round in a circle: {} needs {}",
                names[..names.len().min(12)].join(" needs "),
                names[0]
            ),
        };
        let help = match names.len() {
            1 => "use other values only; to build on a rule as it was, write `adjust` and `previous`",
            _ => "give one of them a value that does not depend on the others",
        };
        rules
            .iter()
            .take(4)
            .fold(Problem::new(Code::Cycle, message), |problem, &rule| problem.at(span(rule)))
            .help(help)
    }

    /// A spell's formulas may read the cast's values, which read the spell.
    pub(super) fn check_spell_cycles(&mut self, id: SheetId) {
        let (program, sheet) = (&self.program, &self.program[id]);
        let top = &program[sheet.owner.unwrap_or(id)];
        let formulas = sheet.settings.iter().filter_map(|setting| {
            let Written::Formula(formula) = &setting.written else { return None };
            let recalled = formula.expr.walk().filter_map(|(expr, _)| match expr.kind {
                ExprKind::Recall(name) if !top.choices.iter().any(|choice| choice.name == name) => {
                    program.value(top.action?, name)
                }
                _ => None,
            });
            let of_sheets =
                |rule: &RuleId| matches!(program[*rule].owner, Owner::Kind(kind) if program[kind].is_static);
            let reads: Vec<_> = reads_of(&formula.expr).filter(of_sheets).chain(recalled).collect();
            (!reads.is_empty()).then_some((program[sheet.kind].slots[setting.slot], setting.span, reads))
        });
        let formulas: Vec<_> = formulas.filter(|_| !self.has_cycle).collect();
        let own = |rule: RuleId| formulas.iter().find(|formula| formula.0 == rule);
        let reads = |rule: RuleId| own(rule).map_or(&program[rule].reads[..], |formula| &formula.2);
        let mut visits = Default::default();
        if let Some(mut found) = formulas.iter().find_map(|formula| search(formula.0, &mut visits, reads, |_| 0)) {
            let start = found.iter().position(|&rule| own(rule).is_some()).unwrap_or(0);
            found.rotate_left(start);
            self.problems.push(
                self.cycle(&found, |rule| own(rule).map_or(crate::base::source::Span::NOWHERE, |formula| formula.1)),
            );
        }
    }
}
