//! Taking a formula apart, where the engine would have to run it for too many inputs.
//!
//! `rolled 3d6 <= level(target)` becomes the level, and a roll against it, which all targets of that level share.
//! `count(each one in guards where one.asleep)` becomes a test for each guard, and a sum of those diagrams. The engine
//! still works out every part; only their putting together is done here.

use super::Memo;
use super::registers::{Name, Register, Values};
use super::task::{Code, FrameId, Grain, Setting, Task, TaskId, Work};
use crate::base::value::{Arithmetic, Quantifier, Value};
use crate::engine::{Fault, Outcome};
use crate::ir::{Builtin, Contextual, Each, Expr, ExprKind, Local, Op, RuleId, Shape};
use crate::odds::budget::with_stack;
use crate::odds::diagram::{Node, lists};
use std::rc::Rc;

/// With more diagrams than this among its inputs, arithmetic is done an operator at a time.
const FEW_OPERANDS: usize = 2;
/// And with more than this, a loop is done an item at a time.
const FEW_ITEMS: usize = 3;

pub(super) struct Opened {
    form: Form,
    /// The same work in one piece, for values that the form cannot take.
    whole: TaskId,
    frame: FrameId,
}

enum Form {
    /// Each part goes to its register, where the rest reads it.
    Parts {
        parts: Vec<(Register, TaskId)>,
        rest: TaskId,
    },
    Register(Register),
    Cell(RuleId),
    Each {
        quantifier: Quantifier,
        item: Register,
        source: TaskId,
        filter: Option<TaskId>,
        body: TaskId,
    },
    Gathering {
        builtin: Builtin,
        list: TaskId,
        zero: Value,
    },
    Lists {
        operator: Arithmetic,
        left: TaskId,
        right: TaskId,
    },
    In {
        item: TaskId,
        list: TaskId,
    },
    Guards {
        arms: Vec<(TaskId, TaskId)>,
        last: TaskId,
    },
    /// `total + addend`, in a loop.
    Adding {
        total: Register,
        addend: TaskId,
    },
    Start {
        subjects: TaskId,
        start: TaskId,
    },
}

/// For a task's first run.
pub(super) fn examine(memo: &mut Memo, id: TaskId) -> Grain {
    let Task { work, setting, .. } = &memo.tasks[id.0 as usize];
    let (work, setting) = (work.clone(), *setting);
    let Some(expr) = work.code().map(Code::expr).filter(|_| !setting.is_as_opened) else { return Grain::Whole };
    let mut opener = Opener { memo, work: &work, setting };
    let form = match expr.has_roll() {
        true => opener.parts(expr, &|part| !part.has_roll() && !part.children().is_empty()),
        false => opener.adding(expr),
    };
    form.map_or(Grain::Whole, |form| opener.grain(form))
}

/// For a task that has been found to read a spread, or else so many diagrams. Says whether it was taken apart.
pub(super) fn open(memo: &mut Memo, id: TaskId, reads_a_spread: bool, diagrams: usize) -> bool {
    if !reads_a_spread && diagrams <= FEW_OPERANDS {
        return false;
    }
    let Task { work, setting, grain: Grain::Whole, .. } = &memo.tasks[id.0 as usize] else { return false };
    let (work, setting) = (work.clone(), *setting);
    let mut opener = Opener { memo, work: &work, setting };
    let loops = |expr: &Expr| expr.walk().any(|(part, _)| matches!(part.kind, ExprKind::Each(_)));
    let form = match (&work, work.code().map(Code::expr)) {
        (_, Some(expr)) if reads_a_spread || diagrams > FEW_ITEMS && loops(expr) => opener.by_its_lists(expr),
        (_, Some(expr)) if is_arithmetic(expr) && !expr.has_roll() => opener.parts(expr, &is_arithmetic),
        (&Work::Instruction(instruction), _) if let Op::Start { on: Some(on), .. } = &instruction.op => {
            (reads_a_spread && !on.expr.has_roll()).then(|| Form::Start {
                subjects: opener.memo.task(Work::Value(Code::Formula(on)), setting),
                start: opener.memo.task(Work::StartOn(instruction), setting),
            })
        }
        _ => None,
    };
    let Some(form) = form else { return false };
    let grain = opener.grain(form);
    let task = &mut memo.tasks[id.0 as usize];
    task.grain = grain;
    task.forget();
    true
}

fn is_arithmetic(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Arithmetic(..)) && !expr.shape.contains(Shape::OTHER)
}

fn is_on_lists(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Each(each) => each.generators.len() == 1,
        ExprKind::Builtin(builtin, _) => {
            matches!(builtin, Builtin::Count | Builtin::Sum | Builtin::Highest | Builtin::Lowest | Builtin::First)
        }
        ExprKind::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, ..) => expr.shape.contains(Shape::OTHER),
        ExprKind::In(..) => true,
        _ => false,
    }
}

struct Opener<'m, 'a> {
    memo: &'m mut Memo<'a>,
    work: &'m Work<'a>,
    setting: Setting<'a>,
}

impl Opener<'_, '_> {
    fn grain(&mut self, form: Form) -> Grain {
        let whole = self.indivisible(None);
        Grain::Opened(Rc::new(Opened { form, whole, frame: self.setting.frame }))
    }

    /// The same work, perhaps with other code.
    fn indivisible(&mut self, expr: Option<Expr>) -> TaskId {
        let work = match (expr, self.work) {
            (Some(expr), Work::Holds(_)) => Work::Holds(Code::owned(expr)),
            (Some(expr), _) => Work::Value(Code::owned(expr)),
            (None, same) => same.clone(),
        };
        let task = self.memo.task(work, self.setting);
        self.memo.tasks[task.0 as usize].grain = Grain::Indivisible;
        task
    }

    fn value(&mut self, expr: &Expr) -> TaskId {
        self.memo.task(Work::Value(Code::owned(expr.clone())), self.setting)
    }

    fn test(&mut self, expr: &Expr) -> TaskId {
        self.memo.task(Work::Holds(Code::owned(expr.clone())), self.setting)
    }

    fn local(&mut self, local: Local) -> Register {
        self.memo.registers.named(Name::Local(local))
    }

    fn adding(&mut self, expr: &Expr) -> Option<Form> {
        let ExprKind::Arithmetic(Arithmetic::Add, total, addend) = &expr.kind else { return None };
        if !self.setting.is_in_loop || self.memo.dice.is_some() || addend.shape != Shape::WHOLE {
            return None;
        }
        let total = match total.kind {
            ExprKind::Local(local) => self.local(local),
            ExprKind::Cell(rule) if self.memo.program()[rule].is_variable => {
                self.memo.registers.named(Name::Cell(rule))
            }
            _ => return None,
        };
        Some(Form::Adding { total, addend: self.value(addend) })
    }

    fn by_its_lists(&mut self, expr: &Expr) -> Option<Form> {
        let may_be_no_condition = matches!(self.work, Work::Holds(_)) && expr.shape != Shape::YES_NO;
        if may_be_no_condition || expr.has_roll() {
            return self.parts(expr, &|part| is_on_lists(part) && !part.has_roll());
        }
        Some(match &expr.kind {
            ExprKind::Labelled(inner, _) => return self.by_its_lists(inner),
            &ExprKind::Cell(rule) => Form::Cell(rule),
            &ExprKind::Local(local) => Form::Register(self.local(local)),
            &ExprKind::Supplied(index) => Form::Register(self.memo.registers.named(Name::Supplied(index))),
            ExprKind::Contextual(Contextual::Reached) => Form::Register(Register::REACHED),
            ExprKind::Guards(arms, Some(last)) => Form::Guards {
                arms: arms.iter().map(|(test, result)| (self.test(test), self.value(result))).collect(),
                last: self.value(last),
            },
            _ if !is_on_lists(expr) => return self.parts(expr, &is_on_lists),
            ExprKind::Each(each) => self.each(each),
            ExprKind::Builtin(builtin, arguments) => Form::Gathering {
                builtin: *builtin,
                list: self.value(arguments.first()?),
                zero: arguments.get(1).and_then(Expr::constant).cloned().unwrap_or_default(),
            },
            ExprKind::Arithmetic(operator, left, right) => {
                Form::Lists { operator: *operator, left: self.value(left), right: self.value(right) }
            }
            ExprKind::In(item, list) => Form::In { item: self.value(item), list: self.value(list) },
            _ => return None,
        })
    }

    fn each(&mut self, Each { quantifier, generators, filter, body }: &Each) -> Form {
        let (local, source) = &generators[0];
        let is_a_test = matches!(quantifier, Quantifier::Any | Quantifier::All);
        Form::Each {
            quantifier: *quantifier,
            item: self.local(*local),
            source: self.value(source),
            filter: filter.as_ref().map(|filter| self.test(filter)),
            body: if is_a_test { self.test(body) } else { self.value(body) },
        }
    }

    fn parts(&mut self, expr: &Expr, is_part: &dyn Fn(&Expr) -> bool) -> Option<Form> {
        let mut rest = expr.clone();
        let mut parts = Vec::new();
        self.hoist(&mut rest, is_part, &mut Vec::new(), &mut parts);
        (!parts.is_empty()).then(|| Form::Parts { parts, rest: self.indivisible(Some(rest)) })
    }

    /// Takes out the largest parts that can be worked out by themselves. One that would fail does so only if it is read.
    fn hoist(
        &mut self,
        expr: &mut Expr,
        is_part: &dyn Fn(&Expr) -> bool,
        bound: &mut Vec<Local>,
        parts: &mut Vec<(Register, TaskId)>,
    ) {
        bound.extend(expr.binds());
        let open_to_it = match expr.kind {
            ExprKind::HasOwn(_) => 0,
            ExprKind::Aimed(..) | ExprKind::Labelled(..) => 1,
            _ => usize::MAX,
        };
        for child in expr.children_mut().into_iter().take(open_to_it) {
            if is_part(child) && child.free_locals().iter().all(|local| !bound.contains(local)) {
                let (index, register) = self.memo.new_supplied(Node::UNSET);
                parts.push((register, self.value(child)));
                child.kind = ExprKind::Supplied(index);
            } else {
                with_stack(|| self.hoist(child, is_part, bound, parts));
            }
        }
    }
}

impl Opened {
    pub fn perform(&self, memo: &mut Memo, values: &mut Values) -> Outcome<Node> {
        memo.registers.extend(values);
        match self.by_form(memo, values)? {
            Some(value) => Ok(value),
            None => memo.perform(self.whole, values),
        }
    }

    fn by_form(&self, memo: &mut Memo, values: &mut Values) -> Outcome<Option<Node>> {
        match self.form {
            Form::Parts { ref parts, rest } => {
                for &(register, part) in parts {
                    values[register] = memo.perform(part, values)?;
                }
                memo.perform(rest, values).map(Some)
            }
            Form::Register(register) => Ok(Some(values[register]).filter(|node| node.is_spread())),
            Form::Cell(rule) => self.cell(memo, values, rule),
            Form::Each { quantifier, item, source, filter, body } => {
                let source = memo.perform(source, values)?;
                let Some(source) = memo.diagrams.as_list(source)? else { return Ok(None) };
                let mut visits = Vec::new();
                for &(own, is_there) in &source.items {
                    values[item] = own;
                    let passes = filter.map_or(Ok(Node::YES), |filter| memo.perform(filter, values))?;
                    let passes = memo.diagrams.and(is_there, passes)?;
                    if passes != Node::NO {
                        let value = memo.perform(body, values)?;
                        visits.push((memo.diagrams.whole(value)?, passes));
                    }
                }
                lists::each(&mut memo.diagrams, quantifier, source.shell, &visits).map(Some)
            }
            Form::Gathering { builtin, list, ref zero } => {
                let list = memo.perform(list, values)?;
                lists::gather(&mut memo.diagrams, builtin, list, zero)
            }
            Form::Lists { operator, left, right } => {
                let [left, right] = [memo.perform(left, values)?, memo.perform(right, values)?];
                lists::combine(&mut memo.diagrams, operator, left, right)
            }
            Form::In { item, list } => {
                let [item, list] = [memo.perform(item, values)?, memo.perform(list, values)?];
                lists::contains(&mut memo.diagrams, list, item)
            }
            Form::Guards { ref arms, last } => guards(memo, values, arms, last).map(Some),
            Form::Adding { total, .. } if values[total].is_leaf() => Ok(None),
            Form::Adding { total, addend } => {
                let addend = memo.perform(addend, values)?;
                lists::add(&mut memo.diagrams, values[total], addend)
            }
            Form::Start { subjects, start } => {
                let subjects = memo.perform(subjects, values)?;
                let Some(most) = lists::at_most(&mut memo.diagrams, subjects) else { return Ok(None) };
                values[Register::OPERAND] = most;
                values[Register::HOLDER] = subjects;
                memo.perform(start, values).map(Some)
            }
        }
    }

    fn cell(&self, memo: &mut Memo, values: &mut Values, rule: RuleId) -> Outcome<Option<Node>> {
        let varying = &memo.frames[self.frame.0 as usize].varying;
        let Some(register) = varying.iter().find(|cell| cell.rule == rule).map(|cell| cell.register) else {
            return Ok(None);
        };
        if values[register] == Node::UNSET {
            memo.derive(self.frame, register, values)?;
        }
        if !values[register].is_spread() {
            return Ok(None);
        }
        let too_soon = memo.diagrams.leaves.of_fault(Fault::not_rolled(&memo.program()[rule]));
        memo.diagrams.where_unset(values[register], too_soon).map(Some)
    }
}

fn guards(memo: &mut Memo, values: &mut Values, arms: &[(TaskId, TaskId)], mut last: TaskId) -> Outcome<Node> {
    let mut open = Vec::new();
    for &(test, result) in arms {
        match memo.perform(test, values)? {
            Node::NO => {}
            Node::YES => {
                last = result;
                break;
            }
            test => open.push((test, memo.perform(result, values)?)),
        }
    }
    let last = memo.perform(last, values)?;
    open.into_iter().try_rfold(last, |otherwise, (test, result)| memo.diagrams.blend(test, result, otherwise))
}
