//! The GM's overrides: `set` and `rules`.

use super::error::{Attempt, Trouble};
use super::line::Line;
use super::{Report, Section, Table};
use crate::base::code::Code;
use crate::base::diagnostic::series;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, RecordId, Value, Word};
use crate::compile::command::{Checked, Context, assigning};
use crate::engine::{Fault, Outcome, Run, WORLD, Write, world};
use crate::ir::{Builtin, Expr, ExprKind, Owner, RuleId, Sort, SystemId};
use crate::library::Rules;
use crate::syntax::command::{TokenKind, place};

/// A field of something at the table.
pub(super) struct Field {
    record: Checked<Expr>,
    pub rule: RuleId,
    span: Span,
}

impl Field {
    /// `None` for a part that its character lacks.
    pub fn record(&self, run: &mut Run) -> Outcome<Option<RecordId>> {
        run.reserve_locals(self.record.locals);
        Ok(run.evaluate(&self.record.value)?.record())
    }

    pub fn assign(&self, run: &mut Run, operator: Option<Arithmetic>, value: Value, mode: AssignMode) -> Outcome<()> {
        if let Some(record) = self.record(run)? {
            return run.assign(Write { record, field: self.rule, operator, value, mode, span: Span::NOWHERE });
        }
        let program = run.program();
        let problem = Problem::new(Code::UnknownPart, "there is no such thing to change").at(self.span);
        if let ExprKind::Builtin(Builtin::Part, arguments) = &self.record.value.kind
            && let [parts @ Expr { kind: ExprKind::Get(owner, list), .. }, name] = &arguments[..]
            && let (Sort::Holds(kind), Some(owner)) = (&program[*list].sort, run.evaluate(owner)?.record())
        {
            // As in a file, a part's first field is enough to make it.
            let (name, first) =
                (run.evaluate(name)?, program[*kind].slots.iter().find(|&&field| program[field].is_writable()));
            if first == Some(&self.rule) && operator.is_none() && program[*kind].role != crate::ir::Role::Entry {
                return run.add_part(owner, *kind, &name, vec![(self.rule, value)]).map(drop);
            }
            let (name, known) = (run.spoken(&name), run.evaluate(parts)?);
            let message = format!("{} has no {} called {name}", run.state()[owner].name, program[*kind].name);
            let mut problem = problem;
            problem.reword(problem.code(), message);
            let problem = problem.suggest(&name, known.items().iter().map(|part| run.name_of(part)));
            return Err(Fault::new(crate::engine::FaultKind::Broken, problem));
        }
        Err(Fault::new(crate::engine::FaultKind::Broken, problem))
    }
}

impl Table {
    pub(super) fn field_in(&self, line: Line) -> Attempt<Field> {
        let span = line.something("something to set, as in `set Aldric.hits -= 2`")?;
        let Checked { value: (record, rule), locals } =
            self.checker(self.context()?).place(&place(self.text(span), span)?)?;
        Ok(Field { record: Checked { value: record, locals }, rule, span })
    }

    /// The field's own system decides what its words mean.
    pub(super) fn context_for(&self, field: &Field) -> Attempt<Context> {
        let Owner::Kind(kind) = self.program()[field.rule].owner else { return self.context() };
        Ok(Context { system: self.program()[kind].system, ..self.context()? })
    }

    pub(super) fn set(&mut self, line: Line) -> Attempt<Report> {
        let (line, rolls) = self.rolled(line)?;
        let sign = line.tokens.iter().enumerate().find_map(|(at, token)| {
            if let TokenKind::Assign(operator) = token.kind { Some((at, operator)) } else { None }
        });
        let Some((at, operator)) = sign else {
            return Err(Problem::new(Code::Syntax, "`set` needs a `=`")
                .at(line.whole)
                .help("write `set NAME.field = 5`, or use `+=` or `-=`")
                .into());
        };
        let (field, value) = (self.field_in(line.slice(..at))?, line.slice(at + 1..));
        let ty = &self.program()[field.rule].domain.ty;
        let value =
            self.checker(self.context_for(&field)?).assigned(operator, &self.expression(value, "a value")?, ty)?;
        let mut report = self.turn(line.whole, rolls, |run| {
            run.reserve_locals(value.locals);
            let mode = assigning(field.rule, &value.value);
            run.evaluate(&value.value)
                .and_then(|value| field.assign(run, operator, value, mode))
                .map(|()| String::new())
        })?;
        if let Report::Receipt(receipt) = &mut report
            && receipt.changes.is_empty()
            && receipt.headline.is_empty()
        {
            receipt.headline = "It was that already".into();
        }
        Ok(report)
    }

    /// `gurps with skill_costs`, as a choice for the whole table.
    pub(super) fn rules_in(&self, span: Span) -> Attempt<(SystemId, Rules)> {
        let (program, written) = (self.program(), crate::syntax::parse_rule_set(self.text(span), span)?);
        let name = written.system;
        let Some(system) = program.system_named(name.word) else {
            let problem =
                Problem::new(Code::UnknownSystem, format!("no system called `{}` is loaded", name.word)).at(name.span);
            return Err(match program.systems.iter().find(|system| system.variants.contains_key(&name.word)) {
                Some(owner) => problem.help(format!("it is a house rule: write `{} with {}`", owner.name, name.word)),
                None => problem.suggest(name.word.as_str(), program.systems.iter().map(|system| system.name)),
            }
            .into());
        };
        if let Some(unknown) =
            written.variants.iter().find(|variant| !program[system].variants.contains_key(&variant.word))
        {
            let problem =
                Problem::new(Code::UnknownName, format!("{} has no house rule called `{}`", name.word, unknown.word))
                    .at(unknown.span);
            return Err(problem.suggest(unknown.word.as_str(), program[system].variants.keys()).into());
        }
        let mut rules = self.rules.clone();
        rules[system.0 as usize] = self
            .library
            .complete_rules(system, &written.variants.iter().map(|variant| variant.word).collect::<Vec<_>>());
        Ok((system, rules))
    }

    pub(super) fn rules_title(&self, system: SystemId) -> String {
        let (name, on) = (self.program()[system].name, &self.rules[system.0 as usize]);
        if on.is_empty() {
            name.to_string()
        } else {
            format!("{name} with {}", on.iter().map(Word::to_string).collect::<Vec<_>>().join(", "))
        }
    }

    pub(super) fn choose_rules(&mut self, line: Line) -> Attempt<Report> {
        if line.is_empty() {
            return Ok(self.program().system_ids().map(|system| self.rules_section(system)).collect::<Vec<_>>().into());
        }
        let ((system, rules), earlier) = (self.rules_in(line.span())?, self.rules.clone());
        self.switch_rules(rules)?;
        let name = Value::Word(self.program()[system].name);
        let own = Value::list(
            std::iter::once(name.clone()).chain(self.rules[system.0 as usize].iter().copied().map(Value::Word)),
        );
        let needed = &self.library.needed_rules()[system.0 as usize];
        let why =
            if needed.is_empty() { String::new() } else { format!(" (the library needs {})", series(needed, "and")) };
        let headline = format!("Playing {}{why}", self.rules_title(system));
        let outcome = self.turn(line.whole, Vec::new(), |run| {
            let others = run
                .state()
                .value(WORLD, world::RULES)
                .items()
                .iter()
                .filter(|other| other.items().first() != Some(&name))
                .cloned();
            run.set_world(world::RULES, Value::list(others.chain([own])));
            run.keep_within_limits(system.scene()).map(|()| headline)
        });
        outcome.or_else(|trouble: Trouble| self.switch_rules(earlier).and(Err(trouble)))
    }

    fn rules_section(&self, system: SystemId) -> Section {
        let (program, declared) = (self.program(), &self.program()[system]);
        let mut section = Section::new(self.rules_title(system), &declared.doc);
        for variant in declared.variants.values().map(|&variant| &program[variant]) {
            section.row([variant.name.as_str(), if variant.on { "on" } else { "off" }, &variant.doc]);
        }
        section
    }
}
