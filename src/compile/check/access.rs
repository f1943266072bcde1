//! The checker's walk over names, and over what follows one: a dot, square brackets or arguments.

use super::builtins::{self, Call, Dice, Function};
use super::names::{Member, Resolution};
use super::unknown::Unknown;
use super::{Checker, Typed, collections};
use crate::base::dice::Reading;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, RecordId, Value, Word};
use crate::compile::context::{Context, Place};
use crate::compile::errors::{ExpressionError, Sought, unknown};
use crate::compile::index::Definition;
use crate::ir::{
    ActionId, Builtin, Collection, Contextual, ExprKind as Ir, KindId, Owner, Role, RuleId, Shape, Sort, Subject, Type,
    slot,
};
use crate::syntax::ast::{self, ExprKind, Name};

pub(super) type Arguments<'a> = Option<&'a [ast::Expr]>;

impl Checker<'_> {
    /// A word that `hint` allows comes before any name but a local; any other declared word comes last.
    pub(super) fn name(&mut self, name: Name, hint: Option<&Type>) -> Typed {
        let Name { word, span } = name;
        self.index
            .look_up(span, || (Context { origin: self.origin, ..self.context.clone() }, self.scratch.locals.clone()));
        let constant = |value| Typed::constant(span, value);
        let hinted = hint.map(|hint| hint.items().words).unwrap_or_default();
        let is_local = self.scratch.locals.iter().any(|local| local.name.word == word);
        match word.as_str() {
            "yes" | "true" => return constant(Value::YesNo(true)),
            "no" | "false" => return constant(Value::YesNo(false)),
            "none" => return constant(Value::None),
            _ if hinted.contains(&word) && !is_local => return constant(Value::Word(word)),
            _ => {}
        }
        if let Some(resolution) = self.resolver().value(word) {
            return self.resolved(name, resolution, None);
        }
        let is_declared = self.program[self.context.system].word_sets.iter().any(|set| set.contains(&word));
        if is_declared && (hinted.is_empty() || self.context.place != Place::Constant) {
            return constant(Value::Word(word));
        }
        if let Some(words) = self.program[self.context.system].word_types.get(&word) {
            return constant(Value::list(words.iter().copied().map(Value::Word)));
        }
        if self.program[self.context.system].procedure_names.contains(&word) {
            return self.report(span, ExpressionError::ProcedureInFormula(word));
        }
        let problem = self.unknown(name).value(hint);
        self.report(span, problem)
    }

    fn unknown(&self, name: Name) -> Unknown<'_> {
        Unknown { resolver: self.resolver(), name, written: self.sources.text(name.span) }
    }

    fn resolved(&mut self, name: Name, resolution: Resolution, arguments: Arguments) -> Typed {
        let span = name.span;
        match resolution {
            Resolution::Local(local) => self.value(span, local.name.span, Ir::Local(local.local), local.ty),
            Resolution::Choice(ty) => self.value(span, self.index.choice(name.word), Ir::Recall(name.word), ty),
            Resolution::Contextual(contextual, ty) => self.value(span, Span::NOWHERE, Ir::Contextual(contextual), ty),
            Resolution::FirstTarget(ty) => {
                let targets = Typed::new(span, Ir::Contextual(Contextual::Targets), ty.items().list()).expr;
                self.value(span, Span::NOWHERE, Ir::Builtin(Builtin::First, vec![targets]), ty)
            }
            Resolution::Previous(rule) => {
                self.index.refer(span, || Definition::Rule(rule));
                self.previous(rule, span)
            }
            Resolution::OfAction(rule) => {
                self.index.refer(span, || Definition::Rule(rule));
                self.of_action(span, rule, arguments)
            }
            Resolution::OfThis(kind) => {
                let this = Typed::new(span, Ir::Contextual(self.resolver().this()), kind);
                self.field(this, name, arguments)
            }
            Resolution::OfScene(system, rule) => {
                self.index.refer(span, || Definition::Rule(rule));
                let scene = record(span, system.scene(), self.program[system].scene);
                self.read(span, Some(scene), rule, arguments)
            }
            Resolution::Person(person, kind) => record(span, person, kind),
            Resolution::OfActor(actor, kind) => self.field(record(span, actor, kind), name, None),
        }
    }

    /// A spell outlives the action that cast it, and so finds its values by name.
    pub fn of_action(&mut self, span: Span, rule: RuleId, arguments: Arguments) -> Typed {
        let name = self.program[rule].name;
        if !self.context.place.is_in_spell() {
            self.read(span, None, rule, arguments)
        } else if matches!(self.program[rule].sort, Sort::Function(_)) {
            self.report(span, ExpressionError::FunctionOfAction(name))
        } else {
            self.recalled(span, rule)
        }
    }

    /// An effect sees the values of whichever action triggers it, and then what its spell remembers of its cast.
    fn recalled(&mut self, span: Span, rule: RuleId) -> Typed {
        let program = self.program;
        let name = program[rule].name;
        let Context { action: cast, triggers, .. } = self.context;
        let is_of_cast = cast.is_some_and(|cast| program[rule].owner == Owner::Action(cast));
        let lacks_it = |action: &&ActionId| {
            let remembers = is_of_cast && matches!(program[**action].subject, Subject::Entry(..));
            !remembers && program.value(**action, name).is_none()
        };
        let lacking: Vec<&ActionId> = triggers.iter().filter(lacks_it).collect();
        if let Some(&&action) = lacking.first().filter(|_| !is_of_cast || lacking.len() == triggers.len()) {
            return self.report(span, ExpressionError::NotInTrigger { name, action: program[action].name });
        }
        let others: Vec<RuleId> = self.resolver().of_triggers(name).collect();
        let own = self.type_of(rule);
        let ty = others.into_iter().fold(own, |ty, other| ty.union(&program[other].domain.ty));
        Typed::new(span, Ir::Recall(name), ty)
    }

    /// A formula of a spell, worked out with `target` standing for someone.
    pub(super) fn against(&mut self, span: Span, field: Typed, target: &ast::Expr) -> Typed {
        let is_of_spell =
            |rule: RuleId| matches!(self.program[rule].owner, Owner::Kind(kind) if self.program[kind].is_static);
        if !field.expr.rule().is_some_and(is_of_spell) && !field.ty.is_unknown() {
            return self.report(field.expr.span, ExpressionError::NotOfSpell);
        }
        let target = self.expect(target, &self.program[self.context.system].character.into());
        Typed::new(span, Ir::Aimed(Box::new(target), Box::new(field.expr)), field.ty)
    }

    /// A named value that is no rule.
    fn value(&mut self, span: Span, declared: Span, kind: Ir, ty: Type) -> Typed {
        self.index.refer(span, || Definition::Value { ty: ty.clone(), declared });
        Typed::new(span, kind, ty)
    }

    /// An edited function hands its own arguments on to the one before it.
    pub(super) fn previous(&mut self, rule: RuleId, span: Span) -> Typed {
        let this = self.context.this.map(|kind| Typed::new(span, Ir::Contextual(Contextual::This), kind));
        let Sort::Function(parameters) = &self.program[rule].sort else { return self.read(span, this, rule, None) };
        let arguments =
            parameters.iter().map(|(local, ty)| Typed::new(span, Ir::Local(*local), ty.clone()).expr).collect();
        Typed::new(span, Ir::Call(this.map(Typed::boxed), rule, arguments), self.type_of(rule))
    }

    /// A rule of the record `base`, or else of the action.
    pub fn read(&mut self, span: Span, base: Option<Typed>, id: RuleId, arguments: Arguments) -> Typed {
        let rule = &self.program[id];
        let absent = base.as_ref().map_or(Shape::empty(), |base| base.ty.shape & Shape::NONE);
        let ty = self.type_of(id).or(absent);
        let of_spell = matches!(rule.owner, Owner::Kind(kind) if self.program[kind].role == Role::Spell);
        let kind = match (&rule.sort, base, arguments) {
            (Sort::Function(parameters), base, Some(arguments)) if parameters.len() == arguments.len() => {
                let arguments =
                    parameters.iter().zip(arguments).map(|((_, ty), argument)| self.expect(argument, ty)).collect();
                Ir::Call(base.map(Typed::boxed), id, arguments)
            }
            (Sort::Function(parameters), ..) => {
                return self
                    .report(span, ExpressionError::WrongCount { function: rule.name, needed: parameters.len() });
            }
            (_, Some(base), Some([target])) if of_spell => {
                return self.against(span, Typed::new(span, Ir::Get(base.boxed(), id), ty), target);
            }
            (_, _, Some(_)) => return self.report(span, ExpressionError::TakesNoArguments(rule.name)),
            (_, Some(base), None) => Ir::Get(base.boxed(), id),
            (_, None, None) => Ir::Cell(id),
        };
        Typed::new(span, kind, ty)
    }

    /// What stands before a dot. In a command, a name in quotes or with a capital is a character.
    pub(super) fn record(&mut self, base: &ast::Expr) -> Typed {
        let span = base.span;
        let (word, is_proper) = match &base.kind {
            ExprKind::Text(text) => (Word::new(&text.text), true),
            ExprKind::Name(word) => (*word, self.sources.text(span).starts_with(char::is_uppercase)),
            _ => return self.check(base, None),
        };
        let name = Name { word, span };
        if let Some(people) = self.people.filter(|_| is_proper) {
            if let Some((person, kind)) = people.named(word) {
                return record(span, person, kind);
            }
            if self.resolver().value(word).is_none() {
                let problem = self.unknown(name).character(people.names());
                return self.report(span, problem);
            }
        }
        self.name(name, None)
    }

    pub(super) fn field(&mut self, base: Typed, name: Name, arguments: Arguments) -> Typed {
        let span = base.expr.span.to(name.span);
        let Some(kind) = base.ty.kind else {
            return collections::field(self, base, name, arguments);
        };
        let declared = &self.program[kind];
        let (builtin, ty) = match self.resolver().member(kind, name.word) {
            Some(Member::Rule(rule)) => {
                self.index.refer(name.span, || Definition::Rule(rule));
                return self.read(span, Some(base), rule, arguments);
            }
            Some(Member::Remaining) => {
                let due = self.read(span, Some(base), declared.slots[slot::DUE], None);
                let now = Typed::new(span, Ir::Contextual(Contextual::Now), Shape::DURATION);
                return self.operators().arithmetic(span, Arithmetic::Subtract, due, now);
            }
            Some(Member::Name) => (Builtin::Name, Type::from(Shape::TEXT)),
            Some(Member::Owner(holder)) => (Builtin::Owner, holder.into()),
            Some(Member::Summons) => (Builtin::Summons, Type::from(self.program[declared.system].character).list()),
            Some(Member::SpellsOn) => (Builtin::SpellsOn, Type::from(self.program[declared.system].running).list()),
            None => {
                let problem = self.unknown(name).member(kind);
                return self.report(name.span, problem);
            }
        };
        let absent = base.ty.shape & Shape::NONE;
        Typed::new(span, Ir::Builtin(builtin, vec![base.expr]), ty.or(absent))
    }

    /// `list[2]`, or `parts["Name"]`.
    pub(super) fn item(&mut self, span: Span, base: &ast::Expr, key: &ast::Expr) -> Typed {
        let base = self.unrolled_choices(base);
        if base.ty.entries.is_some() && base.ty.item.is_none() || base.ty.collection == Collection::Bag {
            return collections::entry(self, span, base, key);
        }
        let item = base.ty.items();
        let key = match (&key.kind, item.kind.map(|kind| &self.program[kind])) {
            (ExprKind::Text(text), Some(kind)) if kind.role == (Role::Part { of_spell: true }) => {
                let Some(spell) = self.spell(kind.system, text) else { return Typed::unknown(span) };
                Typed::constant(text.span, Value::Text(self.program[spell].name.clone()))
            }
            _ => self.check(key, None),
        };
        if base.ty.is_unknown() || key.ty.is_unknown() {
            return Typed::unknown(span);
        }
        if base.ty.item.is_none() {
            let operand = self.operators().operand(&base);
            return self.report(span, ExpressionError::NotAList(operand));
        }
        let kind = if item.kind.is_some() && !key.ty.has(Shape::NUMBER) {
            Ir::Builtin(Builtin::Part, vec![base.expr, key.expr])
        } else {
            Ir::Builtin(Builtin::Nth, vec![base.expr, self.operators().fit(key, &Shape::WHOLE.into()).expr])
        };
        Typed::new(span, kind, item.or(Shape::NONE))
    }

    /// A system's own function hides a built-in one of the same name.
    pub(super) fn call(&mut self, span: Span, callee: &ast::Expr, arguments: &[ast::Expr]) -> Typed {
        let name = match &callee.kind {
            &ExprKind::Name(word) => Name { word, span: callee.span },
            ExprKind::Field(base, name) => {
                let base = self.record(base);
                return self.field(base, *name, Some(arguments));
            }
            _ => return self.report(span, ExpressionError::MissingOperator),
        };
        if let Some(resolution) = self.resolver().function(name.word) {
            let mut own = self.resolved(name, resolution, Some(arguments));
            own.expr.span = span;
            return own;
        }
        let Some(function) = builtins::FUNCTIONS.iter().find(|function| name.word == function.name) else {
            if self.program[self.context.system].procedure_names.contains(&name.word) {
                return self.report(span, ExpressionError::ProcedureInFormula(name.word));
            }
            let known = builtins::FUNCTIONS.iter().map(|function| function.name);
            return self.report(name.span, unknown(Sought::Function, name, known));
        };
        self.index.refer(name.span, || Definition::Function(function.examples));
        let mut typed = Vec::with_capacity(arguments.len());
        for argument in arguments {
            let is_first = typed.is_empty();
            let words = Type {
                words: typed.first().map(|first: &Typed| first.ty.words.clone()).unwrap_or_default(),
                ..Type::default()
            };
            typed.push(if is_first {
                self.first_argument(function, argument)
            } else {
                self.check(argument, Some(&words))
            });
        }
        let operators = super::Operators {
            program: self.program,
            sources: self.sources,
            context: self.context,
            faults: &mut self.faults,
        };
        function.apply(Call { span, arguments: typed, operators, next_local: &mut self.next_local })
    }

    fn first_argument(&mut self, function: &Function, argument: &ast::Expr) -> Typed {
        let typed = match function.dice {
            Dice::Total | Dice::Kept => self.check(argument, None),
            Dice::Chosen if matches!(argument.kind, ExprKind::List(_)) => return self.unrolled_choices(argument),
            Dice::Chosen => return self.listed(argument, Reading::InOrder, None),
            Dice::Faces => self.listed(argument, Reading::Sorted, None),
            Dice::OneFace(reading) => self.listed(argument, reading, Some(function.name)),
            Dice::Counted => self.listed(argument, Reading::Sorted, Some(function.name)),
        };
        let takes_dice = matches!(function.dice, Dice::Kept | Dice::Counted);
        if typed.ty.items().has(Shape::ANY_DICE) && !takes_dice { self.operators().not_rolled(&typed) } else { typed }
    }
}

fn record(span: Span, record: RecordId, kind: KindId) -> Typed {
    Typed::new(span, Ir::Constant(Value::Record(record)), kind)
}
