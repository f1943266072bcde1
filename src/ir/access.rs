//! What each formula and instruction reads and writes: def-use sets, and their transitive closure over fields.
//!
//! An [`Access`] is what the code itself names. A [`Footprint`] is every stored field that running it may touch, through
//! rules, defaults and limits. It may say too much, and never too little. For `target.a -= caster.b`, where `a` is at
//! most `c`, it reads `a` and `c` of the aim and `b` of the caster, and writes `a` of the aim.
//!
//! An action's values and functions read the state as the action found it, so they add nothing to a footprint.

use super::{
    Contextual, Expr, ExprKind, Formula, Handler, HandlerBody, KindId, Local, Op, Owner, Program, Role, RuleId, Sort,
};
use crate::base::value::{RecordId, Value, Word};
use std::collections::BTreeSet;
use std::sync::OnceLock;

/// Whose field it is, as far as the code alone can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Base {
    This,
    Caster,
    Aim,
    Record(RecordId),
    Any,
}

impl Base {
    fn of(expr: &Expr) -> Self {
        match expr.kind {
            ExprKind::Contextual(Contextual::This) => Self::This,
            ExprKind::Contextual(Contextual::Caster) => Self::Caster,
            ExprKind::Contextual(Contextual::Aim) => Self::Aim,
            ExprKind::Constant(Value::Record(record)) => Self::Record(record),
            _ => Self::Any,
        }
    }

    /// For a read in a rule of `owner`. A rule may be reached with any aim.
    fn within(self, owner: Self) -> Self {
        match self {
            Self::This => owner,
            Self::Aim => Self::Any,
            other => other,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Access {
    /// The cells, fields, rules and functions that it names.
    pub rules: Vec<RuleId>,
    /// The cast's values that it finds by name.
    pub recalled: Vec<Word>,
    pub locals: Vec<Local>,
    /// Those of `rules` that belong to a record or sheet.
    members: Vec<(Base, RuleId)>,
}

impl Access {
    pub fn of(expr: &Expr) -> Self {
        let mut access = Self::default();
        let mut changes_aim = false;
        for (expr, _) in expr.walk() {
            if let Some(rule) = expr.rule() {
                access.rules.push(rule);
            }
            match &expr.kind {
                ExprKind::Get(base, rule) | ExprKind::Call(Some(base), rule, _) => {
                    access.members.push((Base::of(base), *rule))
                }
                ExprKind::Recall(name) => access.recalled.push(*name),
                ExprKind::Local(local) => access.locals.push(*local),
                ExprKind::Aimed(..) => changes_aim = true,
                _ => {}
            }
        }
        for (base, _) in access.members.iter_mut().filter(|(base, _)| changes_aim && *base == Base::Aim) {
            *base = Base::Any;
        }
        access
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Footprint {
    /// All that is written is read too, since a write is checked against what was there.
    pub reads: BTreeSet<(Base, RuleId)>,
    pub writes: BTreeSet<(Base, RuleId)>,
    /// It may run a hook, or set off other code, and so touch anything.
    pub is_unbounded: bool,
}

impl Footprint {
    pub fn of_access(program: &Program, access: &Access) -> Self {
        let mut footprint = Self::default();
        footprint.read(program, access.members.clone());
        footprint
    }

    pub fn of_op(program: &Program, op: &Op) -> Self {
        let mut footprint = Self::default();
        for formula in op.formulas() {
            footprint.add(program.footprint(formula));
        }
        match op {
            Op::Write { record, field, .. } => {
                let base = Base::of(&record.expr);
                footprint.write(program, base, *field);
                if program[*field].moves_limits {
                    footprint.clamp(program, base, program[*field].owner);
                }
            }
            Op::Start { kind, .. } | Op::AddPart { kind, .. } => footprint.make(program, *kind),
            // An answer may be a formula.
            Op::End(_) | Op::Ask(_) | Op::Notice => footprint.is_unbounded = true,
            Op::Fire(event, _) => footprint.is_unbounded |= program.listening.events.contains(event),
            _ => {}
        }
        footprint
    }

    pub fn of_handler(program: &Program, handler: &Handler) -> Self {
        let mut footprint = Self { is_unbounded: matches!(handler.body, HandlerBody::Script(_)), ..Self::default() };
        for instruction in handler.code() {
            footprint.add(&Self::of_op(program, &instruction.op));
            footprint.is_unbounded |= matches!(instruction.op, Op::Fire(..));
        }
        footprint
    }

    pub fn add(&mut self, other: &Self) {
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        self.is_unbounded |= other.is_unbounded;
    }

    /// For code that runs with another aim than this footprint's.
    pub fn add_unaimed(&mut self, other: &Self) {
        let unaimed = |&(base, field): &(Base, RuleId)| (base.within(Base::Any), field);
        self.reads.extend(other.reads.iter().map(unaimed));
        self.writes.extend(other.writes.iter().map(unaimed));
        self.is_unbounded |= other.is_unbounded;
    }

    /// A worklist, since two fields may limit each other.
    fn read(&mut self, program: &Program, mut waiting: Vec<(Base, RuleId)>) {
        let mut seen = BTreeSet::new();
        while let Some((base, id)) = waiting.pop() {
            if !seen.insert((base, id)) {
                continue;
            }
            let rule = &program[id];
            if !matches!(rule.sort, Sort::Derived | Sort::Function(_)) {
                self.reads.insert((base, id));
            }
            for formula in rule.body.iter().chain(&rule.domain.low).chain(&rule.domain.high) {
                waiting.extend(program.access(formula).members.iter().map(|&(inner, rule)| (inner.within(base), rule)));
            }
        }
    }

    fn write(&mut self, program: &Program, base: Base, field: RuleId) {
        self.writes.insert((base, field));
        self.read(program, vec![(base, field)]);
    }

    /// A limit has moved on a record of `owner`, so whatever has a moving limit may be pulled in.
    fn clamp(&mut self, program: &Program, base: Base, owner: Owner) {
        let is_character = matches!(owner, Owner::Kind(kind) if program[kind].role == Role::Character);
        for &field in program.kinds.iter().filter(|kind| !kind.is_static).flat_map(|kind| &kind.slots) {
            if program[field].has_moving_limit() || program[field].moves_with_default {
                self.write(
                    program,
                    if is_character && program[field].owner == owner { base } else { Base::Any },
                    field,
                );
            }
        }
    }

    fn make(&mut self, program: &Program, kind: KindId) {
        self.read(program, program[kind].slots.iter().map(|&field| (Base::Any, field)).collect());
        if let Some((_, list)) = program[kind].holder {
            self.write(program, Base::Any, list);
            if program[list].moves_limits {
                self.clamp(program, Base::Any, Owner::Kind(kind));
            }
        }
    }
}

/// Each formula's sets, worked out when first needed.
#[derive(Debug, Default)]
pub(crate) struct Accesses(OnceLock<Box<[OnceLock<Box<Sets>>]>>);

#[derive(Debug)]
struct Sets {
    access: Access,
    footprint: OnceLock<Footprint>,
}

impl Program {
    fn sets(&self, formula: &Formula) -> &Sets {
        let all = self.accesses.0.get_or_init(|| (0..self.formula_count).map(|_| OnceLock::new()).collect());
        all[formula.id as usize]
            .get_or_init(|| Box::new(Sets { access: Access::of(&formula.expr), footprint: OnceLock::new() }))
    }

    /// Only for a program that is complete.
    pub fn access(&self, formula: &Formula) -> &Access {
        &self.sets(formula).access
    }

    /// Only for a program that is complete.
    pub fn footprint(&self, formula: &Formula) -> &Footprint {
        let sets = self.sets(formula);
        sets.footprint.get_or_init(|| Footprint::of_access(self, &sets.access))
    }
}

impl Op {
    pub fn reads_local(&self, program: &Program, local: Local) -> bool {
        matches!(self, Self::Next { list, index, .. } if *list == local || *index == local)
            || self.formulas().into_iter().any(|formula| program.access(formula).locals.contains(&local))
    }

    /// The local whose earlier value it replaces without reading.
    pub fn defined_local(&self) -> Option<Local> {
        match *self {
            Self::Assign(local, _) | Self::Next { item: local, .. } => Some(local),
            Self::Ask(ref ask) => Some(ask.answer),
            _ => None,
        }
    }

    pub fn defined_cells(&self) -> &[RuleId] {
        match self {
            Self::Let(cells, _) => cells,
            Self::Change(cell, _) | Self::RollDefault(cell, _) => std::slice::from_ref(cell),
            _ => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Access, Base, Footprint};
    use crate::base::source::Span;
    use crate::base::value::{AssignMode, Word};
    use crate::ir::{
        ActionId, Contextual, Domain, Expr, ExprKind, Formula, Local, Op, Owner, Program, Rule, RuleId, Shape, Sort,
        Type,
    };

    fn node(kind: ExprKind) -> Expr {
        Expr { span: Span::NOWHERE, shape: Shape::WHOLE, kind }
    }

    fn get(base: Contextual, rule: RuleId) -> Expr {
        node(ExprKind::Get(Box::new(node(ExprKind::Contextual(base))), rule))
    }

    fn formula(program: &mut Program, expr: Expr) -> Formula {
        program.formula_count += 1;
        Formula { id: program.formula_count - 1, expr }
    }

    fn rule(program: &mut Program, sort: Sort, body: Option<Expr>) -> RuleId {
        let rule = Rule {
            name: Word::new("any"),
            doc: String::new(),
            span: Span::NOWHERE,
            owner: Owner::Action(ActionId(0)),
            sort,
            slot: 0,
            domain: Domain::from(Type::default()),
            body: body.map(|body| formula(program, body)),
            reads: Vec::new(),
            definer: None,
            origin: None,
            uncapped: None,
            moves_limits: false,
            moves_with_default: false,
            kept_from: None,
            rolls_default: false,
            is_variable: false,
            dependents: Vec::new(),
            is_watched: false,
        };
        program.rules.push(rule);
        RuleId(program.rules.len() as u32 - 1)
    }

    #[test]
    fn a_write_reads_through_rules_and_limits_that_form_a_loop() {
        let mut program = Program::default();
        let [a, b, c] = [(); 3].map(|()| rule(&mut program, Sort::Field, None));
        let derived = rule(&mut program, Sort::Derived, Some(get(Contextual::This, b)));
        program[a].domain.high = Some(formula(&mut program, get(Contextual::This, c)));
        program[c].domain.low = Some(formula(&mut program, get(Contextual::This, a)));
        let record = formula(&mut program, node(ExprKind::Contextual(Contextual::Aim)));
        let value = formula(&mut program, get(Contextual::Caster, derived));
        let footprint =
            Footprint::of_op(&program, &Op::Write { record, field: a, operator: None, value, mode: AssignMode::Exact });
        assert_eq!(footprint.reads, [(Base::Aim, a), (Base::Aim, c), (Base::Caster, b)].into());
        assert_eq!(footprint.writes, [(Base::Aim, a)].into());
        assert!(!footprint.is_unbounded);
    }

    #[test]
    fn a_changed_aim_may_be_anyone() {
        let mut program = Program::default();
        let field = rule(&mut program, Sort::Field, None);
        let aimed = ExprKind::Aimed(Box::new(node(ExprKind::Local(Local(7)))), Box::new(get(Contextual::Aim, field)));
        let access = Access::of(&node(aimed));
        assert_eq!(access.locals, [Local(7)]);
        assert_eq!(Footprint::of_access(&program, &access).reads, [(Base::Any, field)].into());
    }

    #[test]
    fn an_ending_may_touch_anything() {
        let mut program = Program::default();
        let entries = formula(&mut program, node(ExprKind::Contextual(Contextual::Subject)));
        assert!(Footprint::of_op(&program, &Op::End(entries)).is_unbounded);
    }
}
