//! Warnings: what is not wrong, but is unlikely to be what its author meant. And the paths by which spells are learned.

mod learning;
mod prerequisites;
mod tables;

pub(crate) use learning::Student;

use crate::diagnostic::{Diagnostic, Problem};
use crate::ir::{Handler, HandlerBody, Instruction, Op, Program, Rule, Shape, Sheet, Sort, Trigger};
use crate::library::Library;
use crate::source::Span;
use crate::value::AssignMode;
use rustc_hash::FxHashMap;

impl Library {
    /// Every warning about the files that it was loaded from. This takes longer than [`Library::warnings`].
    pub fn proofread(&self) -> Vec<Diagnostic> {
        let mut problems = prerequisites::check(&self.default_rulebook(), self.sources());
        let mut mentions = Mentions { library: self, counts: None };
        for rulebook in self.checked_rulebooks() {
            let program = &rulebook.engine.program;
            problems.extend(tables::check(program));
            problems.extend(unused(program, &mut mentions));
        }
        problems.extend(self.never_fired());
        problems.extend(never_running(&self.default_rulebook().engine.program));
        problems.retain(|problem| problem.marks.first().is_some_and(|mark| self.is_users(mark.0.source)));
        problems.sort_by_key(|problem| (problem.marks.first().map(|mark| mark.0), problem.code));
        problems.dedup_by(|a, b| a.marks.first() == b.marks.first() && a.message == b.message);
        self.warnings().into_iter().chain(problems.into_iter().map(|problem| problem.locate(self.sources()))).collect()
    }

    /// Hooks and effects that wait for an event which no action fires, under any house rule that was checked.
    fn never_fired(&self) -> Vec<Problem> {
        let (rulebooks, default) = (self.checked_rulebooks(), self.default_rulebook());
        let actions = rulebooks.iter().flat_map(|rulebook| &rulebook.engine.program.actions);
        let fired: Vec<_> = actions
            .flat_map(|action| {
                action.steps.code.iter().filter_map(|step| {
                    if let Op::Fire(event, _) = step.op { Some((action.system, event)) } else { None }
                })
            })
            .collect();
        let program = &default.engine.program;
        let handlers = program
            .sheets
            .iter()
            .flat_map(|sheet| sheet.handlers.iter().map(move |handler| (program[sheet.kind].system, handler)));
        let warn = |(system, handler): (_, &crate::ir::Handler)| {
            let Trigger::Events(events) = &handler.trigger else { return None };
            let event = events
                .iter()
                .find(|&&event| event != "end" && event != "always" && !fired.contains(&(system, event)))?;
            Some(
                Problem::new("never_triggered", format!("this never runs: no action triggers `{event}`"))
                    .at(handler.span)
                    .help(format!("add `trigger {event}` to a step")),
            )
        };
        handlers.filter_map(warn).collect()
    }
}

/// Effects and hooks that need their spell to run on, in a spell that is over at once.
fn never_running(program: &Program) -> Vec<Problem> {
    let is_instant = |sheet: &Sheet, field: &Rule| sheet.constant(field).is_some_and(|value| value.is_word("instant"));
    let is_loan = |step: &Instruction| matches!(step.op, Op::Write { mode: AssignMode::UntilItEnds, .. });
    let needs_time = |handler: &&Handler| match (&handler.trigger, &handler.body) {
        (Trigger::Every(_), _) => true,
        (_, HandlerBody::Once(routine) | HandlerBody::ForEachTarget(routine)) => routine.code.iter().any(is_loan),
        (_, HandlerBody::Script(_)) => false,
    };
    let warn = |sheet: &Sheet| {
        let handler = sheet.handlers.iter().find(needs_time)?;
        let fields = program[sheet.kind].slots.iter().map(|&field| &program[field]);
        let lengths: Vec<_> = fields.filter(|field| field.domain.ty.has(Shape::UNTIL)).collect();
        let length = lengths.first().filter(|_| lengths.iter().all(|field| is_instant(sheet, field)))?;
        let problem = Problem::new("never_running", format!("this needs {} to run on, but it is instant", sheet.name));
        Some(problem.at(handler.span).help(format!("add something like `{}: 1 min`", length.name)))
    };
    program.sheets.iter().filter_map(warn).collect()
}

/// How often each word stands in the library outside comments. Tests and scripts use rules too, and they are only text.
struct Mentions<'a> {
    library: &'a Library,
    counts: Option<FxHashMap<String, usize>>,
}

impl Mentions<'_> {
    fn is_lone(&mut self, name: &str, span: Span) -> bool {
        let files = self.library.sources().files;
        let count = || {
            let mut counts = FxHashMap::default();
            let lines =
                files.iter().flat_map(|file| file.text().lines()).filter(|line| !line.trim_start().starts_with("//"));
            for word in lines.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_')) {
                *counts.entry(word.to_lowercase()).or_default() += 1;
            }
            counts
        };
        self.library.is_users(span.source) && self.counts.get_or_insert_with(count).get(name) == Some(&1)
    }
}

fn unused(program: &Program, mentions: &mut Mentions) -> Vec<Problem> {
    let rules = program.rules.iter().filter(|rule| {
        matches!(rule.sort, Sort::Derived | Sort::Function(_) | Sort::Option(_)) && rule.name != "status"
    });
    let lone = rules.filter(|rule| mentions.is_lone(rule.name.as_str(), rule.span));
    lone.map(|rule| {
        Problem::new("unused", format!("nothing uses `{}`", rule.name))
            .at(rule.span)
            .help("use it, `show` it, or take it out")
    })
    .collect()
}
