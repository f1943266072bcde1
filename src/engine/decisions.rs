//! Decisions: options that are asked for late.
//!
//! Nothing waits in the middle of a command. An asking takes the answer that was typed beforehand, or else its default,
//! or else it stops the command, which is then run again from the start with one more answer and the same dice.

use super::place::Limits;
use super::{Eval, Example, Fault, FaultKind, Linked, Note, Outcome, Refusal, RuleError};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Measure, RecordId, Value, Word};
use crate::ir::{Access, Ask, DecisionId};
use std::sync::Arc;

/// `name=a, b`, for successive askings. The last stands for the rest.
pub(crate) struct Answer {
    pub name: Word,
    /// `None` for the table's own decisions.
    pub who: Option<RecordId>,
    /// As each place that asks it reads it. What cannot be read at one place matters only if that is reached.
    pub readings: Vec<(DecisionId, Result<Vec<Reply>, Problem>)>,
}

pub(crate) enum Reply {
    Value(Value),
    Formula {
        linked: Linked,
        access: Access,
        locals: usize,
    },
    /// `?`, which is as if nothing were typed.
    Open(Span),
}

/// All the answers of one command.
#[derive(Clone, Default)]
pub(crate) struct Answers(Option<Arc<[Arc<Answer>]>>);

impl Answers {
    pub fn all(&self) -> &[Arc<Answer>] {
        self.0.as_deref().unwrap_or_default()
    }

    /// It takes the place of an earlier answer to the same.
    pub fn add(&mut self, answer: Answer) {
        let others = self.all().iter().filter(|other| other.name != answer.name || other.who != answer.who);
        let others: Vec<_> = others.cloned().collect();
        self.0 = Some(others.into_iter().chain([Arc::new(answer)]).collect());
    }

    /// What the formulas among them read, at each place.
    pub fn formulas(&self) -> impl Iterator<Item = (DecisionId, &Access)> {
        let readings = self.all().iter().flat_map(|answer| &answer.readings);
        let replies =
            readings.flat_map(|(decision, replies)| replies.iter().flatten().map(move |reply| (*decision, reply)));
        replies.filter_map(|(decision, reply)| match reply {
            Reply::Formula { access, .. } => Some((decision, access)),
            _ => None,
        })
    }
}

impl PartialEq for Answers {
    fn eq(&self, other: &Self) -> bool {
        self.all().iter().map(Arc::as_ptr).eq(other.all().iter().map(Arc::as_ptr))
    }
}

impl std::fmt::Debug for Answers {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_list().entries(self.all().iter().map(|answer| answer.name)).finish()
    }
}

#[derive(Default)]
pub(crate) struct Decisions {
    answers: Answers,
    /// For each answer, the place of its next reply.
    pub next: Vec<usize>,
    /// Askings so far.
    pub(super) asked: u64,
    /// A decision with no answer stops the command, and does not take its default.
    pub is_asking: bool,
}

impl Decisions {
    #[inline]
    pub fn start(&mut self, answers: &Answers) {
        if self.answers.0.is_some() || answers.0.is_some() {
            self.answers = answers.clone();
            self.next.clear();
            self.next.resize(answers.all().len(), 0);
        }
    }
}

/// A decision that was made, for a receipt.
#[derive(Clone, Debug)]
pub(crate) struct Decided {
    pub decision: DecisionId,
    pub who: Option<RecordId>,
    pub answer: Value,
    pub is_default: bool,
    /// How many rolls came before it.
    pub order: u64,
}

/// A decision that stopped its command.
#[derive(Clone, Debug)]
pub(crate) struct Undecided {
    pub decision: DecisionId,
    pub who: Option<RecordId>,
    pub question: Option<String>,
    pub default: Value,
    pub limits: Limits,
    pub open: Option<OpenReply>,
}

/// The `?` that an answer would take the place of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenReply {
    pub span: Span,
    pub is_last: bool,
}

pub(super) struct Asking<'e, 'a> {
    eval: &'e mut Eval<'a>,
    ask: &'e Ask,
    who: Option<RecordId>,
    limits: Limits,
}

impl<'e, 'a> Asking<'e, 'a> {
    pub fn new(eval: &'e mut Eval<'a>, ask: &'e Ask) -> Outcome<Self> {
        let who = eval.value(&ask.who)?.record();
        let who = who.ok_or_else(|| Fault::unfit(ask.who.expr.span, &Value::None, RuleError::NobodyToAsk))?;
        let who = Some(eval.state().head_of(who)).filter(|&head| eval.state().is_character(head));
        let mut limits = [None; 2];
        for (limit, formula) in limits.iter_mut().zip(&ask.limits) {
            *limit = formula.as_ref().map(|formula| eval.amount(formula)).transpose()?;
        }
        Ok(Self { eval, ask, who, limits })
    }

    pub fn answer(mut self) -> Outcome<Value> {
        let answers = self.eval.machine.decisions.answers.clone();
        self.eval.machine.decisions.asked += 1;
        let typed = self.next_reply(&answers)?;
        let answer = match typed {
            Some((Reply::Value(value), _)) => self.admitted(value.clone())?,
            Some((Reply::Formula { linked, locals, .. }, _)) => {
                self.eval.reserve_locals(*locals);
                let value = linked.value(self.eval)?;
                self.admitted(value)?
            }
            Some((&Reply::Open(span), is_last)) => self.unanswered(Some(OpenReply { span, is_last }))?,
            None => self.unanswered(None)?,
        };
        let is_default = matches!(typed, None | Some((Reply::Open(_), _)));
        let order = self.eval.machine.dice.rolls;
        let decided =
            || Decided { decision: self.ask.decision, who: self.who, answer: answer.clone(), is_default, order };
        self.eval.machine.note(|| Note::Decided(Box::new(decided())));
        Ok(answer)
    }

    /// With whether it is the last of its list.
    fn next_reply<'r>(&mut self, answers: &'r Answers) -> Outcome<Option<(&'r Reply, bool)>> {
        for (answer, next) in answers.all().iter().zip(&mut self.eval.machine.decisions.next) {
            let reading = answer.readings.iter().find(|(decision, _)| *decision == self.ask.decision);
            let Some((_, replies)) = reading.filter(|_| answer.who == self.who) else { continue };
            let replies = replies.as_ref().map_err(|problem| Fault::new(FaultKind::Broken, problem.clone()))?;
            let last = replies.len().saturating_sub(1);
            let place = last.min(*next);
            *next = last.min(place + 1);
            return Ok(replies.get(place).map(|reply| (reply, place == last)));
        }
        Ok(None)
    }

    fn objection(&self, value: &Value) -> Option<String> {
        let program = self.eval.program();
        program[self.ask.decision].domain.objection(value, self.limits[0], self.limits[1], program)
    }

    fn admitted(&mut self, value: Value) -> Outcome<Value> {
        let Some(allowed) = self.objection(&value) else { return Ok(value) };
        let decision = &self.eval.program()[self.ask.decision];
        let measure = decision.domain.ty.shape.measure().unwrap_or(Measure::Plain);
        let example = self.limits[1].or(self.limits[0]).map(|limit| Example::Value(Value::Amount(limit, measure)));
        let value = self.eval.written(&value);
        Err(Fault::refused(Problem::of(Refusal::OptionOutOfRange { name: decision.name, value, allowed, example })))
    }

    fn unanswered(&mut self, open: Option<OpenReply>) -> Outcome<Value> {
        let Ask { decision, default: formula, question, .. } = self.ask;
        let default = self.eval.value(formula)?;
        if let Some(allowed) = self.objection(&default) {
            let name = self.eval.program()[*decision].name;
            let error = RuleError::DefaultOutOfRange { name, value: self.eval.written(&default), allowed };
            return Err(Fault::broken(formula.expr.span, error));
        }
        if !self.eval.machine.decisions.is_asking {
            return Ok(default);
        }
        let question = question.as_ref().map(|question| self.eval.text(question)).transpose()?;
        let undecided = Undecided { decision: *decision, who: self.who, question, default, limits: self.limits, open };
        Err(Fault::new(FaultKind::Halted, Problem::of(undecided)))
    }
}
