//! `compare`: one question under several rules or options, perhaps swept over fields and options.

use super::asking::{answer, cell, distribution, refused};
use super::chances::{Comparison, ComparisonRow, Measured};
use super::clauses::Clauses;
use super::error::{Attempt, Trouble};
use super::line::{Line, Setting};
use super::setting::Field;
use super::supposing::{self, Played};
use super::{Datum, Report, Table};
use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::value::{Value, Word};
use crate::engine::Run;
use crate::ir::{Shape, Type};
use crate::odds::{Explorer, Question};
use crate::syntax::command::TokenKind;

/// Something that is swept, and its values.
struct Axis {
    name: String,
    place: Place,
    values: Vec<Value>,
}

enum Place {
    Field(Field),
    Option(Word),
}

/// What one alternative comes to at each point of the sweep.
struct Column {
    swept: Vec<String>,
    measures: Vec<String>,
    points: Vec<(Vec<Datum>, Measured)>,
}

impl Table {
    pub(super) fn compare(&mut self, line: Line) -> Attempt<Report> {
        let tokens = self.with_names_whole(line);
        let clauses = Clauses::new(Line::new(&tokens, line.whole), &["under", "vs", "over", "for", "to"]);
        // Without `under`, what is played now is the first alternative.
        let alternatives: Vec<Option<Line>> =
            std::iter::once(clauses.one("under")?).chain(clauses.all("vs").map(Some)).collect();
        if matches!(alternatives[..], [None]) && clauses.all("over").next().is_none() {
            let problem = Problem::new(Code::Syntax, "`compare` needs something to compare").at(line.whole);
            return Err(problem
                .help("add `under RULES vs RULES`, `under option=1 vs option=2`, or `over FIELD=1..5`")
                .into());
        }
        let played = Played::of(&self.machine.state);
        let (mut columns, mut titles) = (Vec::new(), Vec::new());
        for alternative in alternatives {
            let kept = (self.rules.clone(), self.last.clone(), self.epoch, self.machine.state.mark());
            let column = self.column(&clauses, alternative, &played);
            titles.push(alternative.map_or_else(
                || self.system().map(|system| self.rules_title(system)).unwrap_or_default(),
                |line| self.text(line.span()).to_owned(),
            ));
            self.machine.state.roll_back(kept.3);
            self.switch_rules(kept.0)?;
            (self.last, self.epoch) = (kept.1, kept.2);
            columns.push(column?);
        }
        let (swept, measures) = (columns[0].swept.clone(), columns[0].measures.clone());
        if columns.iter().any(|column| column.measures != measures || column.points.len() != columns[0].points.len()) {
            return Err(Problem::new(Code::Syntax, "these rules measure or allow different things")
                .help("say what to measure with `for`, and list the values after `over`")
                .into());
        }
        let mut rows: Vec<_> =
            columns[0].points.iter().map(|point| ComparisonRow { at: point.0.clone(), results: Vec::new() }).collect();
        for column in columns {
            rows.iter_mut().zip(column.points).for_each(|(row, point)| row.results.push(point.1));
        }
        let comparison =
            Comparison { question: self.text(clauses.head.span()).into(), swept, alternatives: titles, measures, rows };
        self.exported(Report::Comparison(Box::new(comparison)), clauses.one("to")?)
    }

    fn column(&mut self, clauses: &Clauses, alternative: Option<Line>, played: &Played) -> Attempt<Column> {
        let (rules, options) = alternative
            .map(Line::settings)
            .transpose()?
            .map_or((None, Vec::new()), |(rules, options)| (Some(rules), options));
        if let Some(rules) = rules.filter(|rules| !rules.is_empty()) {
            let (system, rules) = self.rules_in(rules.span())?;
            self.switch_rules(rules)?;
            self.run().keep_within_limits(system.scene())?;
        }
        let (mut question, total) = self.plays(clauses.head)?;
        let mut settings = Vec::new();
        for setting in options {
            settings.extend(self.take_setting(&mut question, setting)?);
        }
        let measures = self.measures(&mut question, total.as_ref(), clauses.one("for")?)?;
        let axes = clauses.all("over").map(|axis| self.axis(axis, &question)).collect::<Attempt<Vec<_>>>()?;
        let count = axes
            .iter()
            .try_fold(1_usize, |count, axis| count.checked_mul(axis.values.len()))
            .filter(|&count| count <= limits::SWEEP);
        let count = count.ok_or_else(|| {
            Trouble::refused(Problem::new(Code::Limit, format!("a sweep has at most {} points", limits::SWEEP)))
        })?;
        let points = self.asking(|engine, machine, progress| {
            let (mut explorer, mark) = (Explorer::new(engine, machine, question), machine.state.mark());
            let point = |point: usize| {
                machine.state.roll_back(mark);
                let (mut at, mut stride) = (Vec::new(), count);
                let mut fields: Vec<_> = settings.iter().map(|(field, value)| (field, value)).collect();
                for axis in &axes {
                    stride /= axis.values.len();
                    let value = &axis.values[point / stride % axis.values.len()];
                    at.push(Datum::of(&Run::new(engine, machine), value));
                    match &axis.place {
                        Place::Field(field) => fields.push((field, value)),
                        &Place::Option(name) => {
                            for call in explorer.calls() {
                                if let Some((choosable, _)) = call.choosable(&engine.program, name) {
                                    call.choose(choosable, value.clone());
                                }
                            }
                        }
                    }
                }
                supposing::write_on_sheets(&mut Run::new(engine, machine), &fields, played)?;
                let found = answer(&mut explorer, machine, None, &|_, _| {}).map_err(|mut fault| {
                    let place: Vec<_> =
                        axes.iter().zip(&at).map(|(axis, value)| format!("{}={value}", axis.name)).collect();
                    if !place.is_empty() && fault.kind != crate::engine::FaultKind::Halted {
                        let words = fault.problem.words();
                        fault.problem.reword(words.code, format!("{}, at {}", words.message, place.join(" ")));
                    }
                    fault
                })?;
                progress(point + 1, count);
                let run = Run::new(engine, machine);
                let measures = measures
                    .iter()
                    .enumerate()
                    .map(|(index, name)| distribution(&run, name.clone(), &found, index, &[]))
                    .collect();
                Ok((at, Measured { refused: refused(&found), trials: found.trials(), measures }))
            };
            (0..count).map(point).collect()
        })?;
        Ok(Column { swept: axes.into_iter().map(|axis| axis.name).collect(), measures, points })
    }

    /// Gives an option to every action that has it. Anything else is a field, which is returned with its value.
    fn take_setting(&self, question: &mut Question, setting: Setting) -> Attempt<Option<(Field, Value)>> {
        let name = Word::new(&setting.name.text);
        let mut takers = question.calls_mut().filter(|call| call.choosable(self.program(), name).is_some()).peekable();
        if takers.peek().is_some() {
            return takers.try_for_each(|call| self.apply_setting(call, setting)).map(|()| None);
        }
        drop(takers);
        let field =
            self.field_in(Line::new(std::slice::from_ref(setting.name), setting.value.whole)).map_err(|no_field| {
                let last = question.calls_mut().last();
                last.and_then(|call| self.apply_setting(call, setting).err()).unwrap_or(no_field)
            })?;
        let ty = &self.program()[field.rule].domain.ty;
        let value =
            self.checker(self.context_for(&field)?).constant(&self.expression(setting.value, "a value")?, ty)?;
        Ok(Some((field, value)))
    }

    /// What `for` asks, or else what the action's system prefers.
    fn measures(&self, question: &mut Question, total: Option<&Type>, wanted: Option<Line>) -> Attempt<Vec<String>> {
        if let Some(wanted) = wanted {
            let probes = self.listed(wanted, "something to measure")?;
            return probes.iter().map(|written| self.measure(question, total, written)).collect();
        }
        let program = self.program();
        let goals = question.last_call().map_or(&[][..], |call| &program[call.action].goals);
        question.probes = goals.iter().map(|goal| cell(program, goal.0)).collect();
        if goals.is_empty() {
            return Err(Problem::new(Code::Syntax, "this needs something to measure")
                .help("add `for` and a value or condition, or give the action a line such as `prefer lowest cost`")
                .into());
        }
        Ok(goals.iter().map(|goal| program[goal.0].name.spoken()).collect())
    }

    /// `FIELD`, `FIELD=1..5` or `FIELD=a, b`.
    fn axis(&self, line: Line, question: &Question) -> Attempt<Axis> {
        let sign =
            line.tokens.iter().position(|token| token.kind == TokenKind::Assign(None)).unwrap_or(line.tokens.len());
        let (name, values) = (line.slice(..sign), line.slice(sign + 1..));
        let word = Word::new(self.text(name.something("something to sweep, as in `over FIELD=1..5`")?));
        let option = question.calls().rev().find_map(|call| Some((call, call.choosable(self.program(), word)?.1)));
        let (place, domain, context) = match option {
            Some((call, domain)) => (Place::Option(word), domain, self.context_of(call.action, call.spell)),
            None => {
                let field = self.field_in(name)?;
                let (domain, context) = (&self.program()[field.rule].domain, self.context_for(&field)?);
                (Place::Field(field), domain, context)
            }
        };
        let (checker, span) =
            (self.checker(crate::compile::command::Context { action: None, ..context }), values.span());
        let constant =
            |span| Attempt::Ok(checker.constant(&crate::syntax::parse_values(self.text(span), span)?, &domain.ty)?);
        let is_figure = |text: &str| text.trim().parse::<u64>().is_ok();
        if let Some((low, high)) =
            self.text(span).split_once(['-', '–']).filter(|ends| is_figure(ends.0) && is_figure(ends.1))
        {
            let problem = Problem::new(Code::Syntax, "a range is written with two dots").at(span);
            return Err(problem.help(format!("write `{}..{}`", low.trim(), high.trim())).into());
        }
        let limits = [&domain.low, &domain.high].map(|limit| limit.as_ref()?.expr.constant().cloned());
        let ends = match self.text(span).find("..") {
            Some(dots) => {
                [Some(constant(span.part(0, dots))?), Some(constant(span.part(dots + 2, span.range().len()))?)]
            }
            None => limits.map(|limit| limit.filter(|_| values.is_empty())),
        };
        let values: Vec<Value> = match ends.map(|end| end?.as_whole()) {
            [Some(low), Some(high)] => (low..=high).take(limits::SWEEP + 1).map(Value::whole).collect(),
            _ if values.is_empty() => {
                let none = (domain.ty.has(Shape::NONE) && !domain.ty.words.is_empty()).then_some(Value::None);
                let words = none.into_iter().chain(domain.ty.words.iter().copied().map(Value::Word));
                domain
                    .only
                    .iter()
                    .cloned()
                    .chain(words)
                    .chain([false, true].map(Value::YesNo).into_iter().filter(|value| domain.ty.admits(value)))
                    .collect()
            }
            _ => self.listed(values, "values")?.iter().map(|value| constant(value.span)).collect::<Attempt<_>>()?,
        };
        if values.is_empty() {
            return Err(Problem::new(Code::Syntax, "this needs its values")
                .at(line.span())
                .help(format!("write `{}=1..5`, or list them", self.text(name.span())))
                .into());
        }
        Ok(Axis { name: self.text(name.span()).into(), place, values })
    }
}
