//! A system's functions, procedures and units, which a hook reaches by any name that Rhai does not know.

use super::check::builtin_functions;
use super::convert::{Thing, from_rhai, to_rhai};
use super::error::{HookError, ScriptError};
use super::fields::kind_of;
use super::host::{Reply, refusal, system, with_host};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Value, Word};
use crate::engine::{Fault, Outcome, Run};
use crate::ir::{KindId, Local, Procedure, Program, RuleId, Shape, Sort, SystemId, Type};
use rhai::Dynamic;

#[derive(Clone, Copy)]
pub(super) enum Callee<'a> {
    /// Its first argument is the thing that has it.
    Method(RuleId, &'a [(Local, Type)]),
    Function(RuleId, &'a [(Local, Type)]),
    Procedure(&'a Result<Procedure, Problem>),
    Unit(&'a Value),
}

/// A call as it is written. `a.f(b)` has two arguments.
pub(super) struct Call<'a> {
    pub name: &'a str,
    pub count: usize,
    pub is_method: bool,
}

impl Call<'_> {
    /// `None` if the system has nothing of that name. `kinds` are those that the first argument may have.
    pub fn resolve<'p>(
        &self,
        program: &'p Program,
        system: SystemId,
        kinds: impl Iterator<Item = KindId>,
    ) -> Option<Result<Callee<'p>, Problem>> {
        let word = Word::known(self.name)?;
        let function = |kind| {
            let rule = program.field(kind, word)?;
            if let Sort::Function(parameters) = &program[rule].sort { Some((rule, &parameters[..])) } else { None }
        };
        let system = &program[system];
        let methods = kinds.filter_map(function).map(|(rule, parameters)| Callee::Method(rule, parameters));
        let mut named: Vec<Callee> = methods.collect();
        let at_the_top = [
            function(system.scene).map(|(rule, parameters)| Callee::Function(rule, parameters)),
            system.procedures.as_ref().and_then(|procedures| procedures.get(&word)).map(Callee::Procedure),
            system.units.get(&word).map(Callee::Unit),
        ];
        let place = if self.is_method { named.len() } else { 0 };
        named.splice(place..place, at_the_top.into_iter().flatten());
        let first = *named.first()?;
        Some(match named.into_iter().find(|callee| callee.takes() == self.count).unwrap_or(first) {
            Callee::Procedure(Err(cause)) => {
                Err(Problem::of(ScriptError::ProcedureNeedsAction { name: word, cause: cause.clone() }))
            }
            callee if callee.takes() == self.count => Ok(callee),
            callee => {
                let takes = callee.takes() - usize::from(self.is_method && matches!(callee, Callee::Method(..)));
                Err(Problem::of(ScriptError::WrongCount { name: self.name.into(), takes }))
            }
        })
    }
}

impl Callee<'_> {
    fn takes(self) -> usize {
        match self {
            Self::Method(_, parameters) => 1 + parameters.len(),
            Self::Function(_, parameters) => parameters.len(),
            Self::Procedure(procedure) => procedure.as_ref().map_or(0, |procedure| procedure.parameters.len()),
            Self::Unit(_) => 1,
        }
    }

    fn call(self, run: &mut Run, system: SystemId, name: &str, given: &[&mut Dynamic]) -> Outcome<Value> {
        match self {
            Self::Method(rule, parameters) => {
                let this = from_rhai(run, given[0], &Type::default())?;
                let arguments = arguments(run, name, parameters, &given[1..])?;
                run.call(Some(this), rule, arguments)
            }
            Self::Function(rule, parameters) => {
                let arguments = arguments(run, name, parameters, given)?;
                run.call(Some(Value::Record(system.scene())), rule, arguments)
            }
            Self::Procedure(procedure) => {
                let procedure = procedure.as_ref().map_err(|problem| Fault::failed(problem.clone()))?;
                let arguments = arguments(run, name, &procedure.parameters, given)?;
                run.call_procedure(procedure, arguments)
            }
            Self::Unit(one) => {
                let count = argument(run, name, &Shape::NUMBER.into(), given[0])?;
                run.apply(Arithmetic::Multiply, &count, one, Span::NOWHERE)
            }
        }
    }
}

fn arguments(run: &Run, name: &str, parameters: &[(Local, Type)], given: &[&mut Dynamic]) -> Outcome<Vec<Value>> {
    parameters.iter().zip(given).map(|((_, ty), given)| argument(run, name, ty, given)).collect()
}

fn argument(run: &Run, name: &str, expected: &Type, given: &Dynamic) -> Outcome<Value> {
    let value = from_rhai(run, given, expected)?;
    let as_list = Value::list([value.clone()]);
    [value.clone(), as_list].into_iter().find(|value| expected.admits(value)).ok_or_else(|| {
        let expected = expected.describe(run.program());
        refusal(HookError::WrongArgument { name: name.into(), value: run.written(&value), expected })
    })
}

/// The names at the top of a system, to suggest from.
pub(super) fn names(program: &Program, system: SystemId) -> impl Iterator<Item = &str> {
    let system = &program[system];
    let rules = program.visible(&program[system.scene].scope).map(|rule| &program[rule]);
    let functions = rules.filter(|rule| matches!(rule.sort, Sort::Function(_))).map(|rule| rule.name);
    let others = system.procedures.iter().flat_map(|procedures| procedures.keys()).chain(system.units.keys());
    functions.chain(others.copied()).map(|name| name.as_str())
}

/// Rhai asks this after any call that fails, even that of an operator, a property or a function that it does have.
pub(super) fn missing(name: &str, given: &[&mut Dynamic], is_method: bool) -> Reply<Option<Dynamic>> {
    let is_a_name = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if !is_a_name || builtin_functions().any(|builtin| builtin == name) {
        return Ok(None);
    }
    with_host(|host| {
        let system = system(host);
        given.iter().try_for_each(|value| host.charge_for(value))?;
        let mut run = host.run();
        let kind = given.first().and_then(|first| Some(kind_of(&run, &first.read_lock::<Thing>()?.0)));
        let call = Call { name, count: given.len(), is_method };
        let Some(callee) = call.resolve(run.program(), system, kind.into_iter()) else { return Ok(None) };
        run.spend(32)?;
        let result = callee.map_err(Fault::failed)?.call(&mut run, system, name, given)?;
        let result = to_rhai(&run, result);
        host.charge_for(&result).map(|()| Some(result))
    })
}
