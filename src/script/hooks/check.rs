//! Finds a hook's mistakes without running it.

use super::calls::{self, Call};
use super::error::{Habit, ScriptError};
use super::{Hooks, amounts, collections, fields, game, sandbox};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::Word;
use crate::ir::{HookId, KindId, Program, RuleId, Shape, SystemId, Type};
use rhai::{AST, ASTNode, Expr, FnCallExpr, LexError, ParseErrorType, Position, Stmt};

pub(super) fn builtin_functions<'a>() -> impl Iterator<Item = &'a str> {
    game::FUNCTIONS.into_iter().map(|function| function.0).chain(amounts::FUNCTIONS).chain(collections::FUNCTIONS)
}

fn habit(found: &str) -> Option<Habit> {
    let sides = found.trim_start_matches(|letter: char| letter.is_ascii_digit()).strip_prefix('d');
    match found {
        "and" | "or" | "not" => Some(Habit::LogicWords),
        "“" | "”" | "‘" | "’" => Some(Habit::CurlyQuotes),
        _ if sides.is_some_and(|sides| sides.bytes().all(|byte| byte.is_ascii_digit())) => Some(Habit::BareDice),
        _ => None,
    }
}

/// `found` is the word at `span`.
pub(super) fn syntax_error(error: &ParseErrorType, span: Span, found: &str, variables: &[&str]) -> Problem {
    let barred = |word: &str| sandbox::DISABLED.contains(&word) || ["import", "export", "catch"].contains(&word);
    let problem = match error {
        ParseErrorType::VariableUndefined(name) if variables.is_empty() => {
            Problem::of(ScriptError::UnknownInSharedFunction { name: name.clone() })
        }
        ParseErrorType::VariableUndefined(name) => {
            Problem::of(ScriptError::UnknownVariable { name: name.clone() }).suggest(name, variables)
        }
        ParseErrorType::Reserved(word)
        | ParseErrorType::BadInput(LexError::ImproperSymbol(word, _) | LexError::UnexpectedInput(word))
            if barred(word) =>
        {
            Problem::of(ScriptError::Barred { word: word.clone() })
        }
        ParseErrorType::BadInput(LexError::UnexpectedInput(bar)) if bar.starts_with('|') => {
            Problem::of(ScriptError::Closure)
        }
        ParseErrorType::BadInput(LexError::StringTooLong(most)) => {
            Problem::of(ScriptError::LongLiteral { most: *most })
        }
        ParseErrorType::ExprTooDeep => Problem::of(ScriptError::TooDeep),
        ParseErrorType::AssignmentToInvalidLHS(_) => Problem::of(ScriptError::NotAssignable),
        other => Problem::of(ScriptError::Unreadable { reason: other.to_string() }),
    };
    match habit(found) {
        Some(habit) => problem.at(span).help(habit),
        None => problem.at(span),
    }
}

impl Hooks {
    /// Shipped hooks are left to the tests, so that a start does not pay for them.
    pub fn check(&self, program: &Program, is_users: impl Fn(Span) -> bool) -> Vec<Problem> {
        let mut problems = Vec::new();
        let files = || self.shared().iter().filter_map(|(span, ast)| Some((*span, ast.as_ref().ok()?)));
        let mut functions = rustc_hash::FxHashMap::default();
        for (span, ast) in self.shared() {
            let Ok(ast) = ast.as_ref().map_err(|problem| problems.push(problem.clone())) else { continue };
            if let Some(statement) = ast.statements().first() {
                problems
                    .push(Problem::of(ScriptError::StatementInSharedScript).at(self.span(*span, statement.position())));
            }
            for function in ast.iter_functions() {
                if let Some(earlier) = functions.insert((function.name, function.params.len()), *span) {
                    let problem = Problem::of(ScriptError::DuplicateFunction { name: function.name.into() });
                    problems.push(problem.at(span.part(0, 0)).at(earlier.part(0, 0)));
                }
            }
        }
        // A function in a script that could not be read would only be reported again as unknown.
        let is_complete = files().count() == self.shared().len();
        let shared: Vec<String> = functions.keys().map(|function| function.0.to_string()).collect();
        for (span, ast) in files() {
            self.inspect(ast, span, is_complete.then_some(&shared), program, None, &mut problems);
        }
        for id in (0..program.hooks.len() as u32).map(HookId).filter(|&id| is_users(program[id].script)) {
            match self.compiled(id, program) {
                Ok(hook) => self.inspect(
                    &hook.own,
                    program[id].script,
                    is_complete.then_some(&shared),
                    program,
                    Some(program[id].system),
                    &mut problems,
                ),
                Err(problem) => problems.push(problem),
            }
        }
        problems.dedup_by(|a, b| a.place() == b.place() && a.code() == b.code());
        problems
    }

    fn inspect(
        &self,
        ast: &AST,
        script: Span,
        shared: Option<&Vec<String>>,
        program: &Program,
        system: Option<SystemId>,
        problems: &mut Vec<Problem>,
    ) {
        let game = system.map(|system| (program, system));
        // A shared script serves the hooks of every system.
        let systems = || program.system_ids().filter(|&id| system.is_none_or(|own| own == id));
        let own: Vec<&str> = ast.iter_functions().map(|function| function.name).collect();
        let known =
            || builtin_functions().chain(own.iter().copied()).chain(shared.into_iter().flatten().map(String::as_str));
        let call = |call: &FnCallExpr, is_method: bool| {
            let name = call.name.as_str();
            let is_own = own.contains(&name) || shared.is_none_or(|shared| shared.iter().any(|known| known == name));
            let takes =
                game::FUNCTIONS.iter().find(|function| function.0 == name && !is_own).map(|function| function.1);
            if let Some(takes) = takes.filter(|&takes| takes != call.args.len() + usize::from(is_method)) {
                return Err(Problem::of(ScriptError::WrongCount { name: name.into(), takes }));
            }
            match (name, call.args.first(), game) {
                _ if shared.is_some() && call.op_token.is_none() && !known().any(|known| known == name) => {
                    let call = Call { name, count: call.args.len() + usize::from(is_method), is_method };
                    of_a_system(&call, program, systems()).unwrap_or_else(|| {
                        let known = known().chain(systems().flat_map(|system| calls::names(program, system)));
                        Err(Problem::of(ScriptError::UnknownFunction { name: name.into() }).suggest(name, known))
                    })
                }
                ("roll", Some(Expr::StringConstant(text, _)), Some((program, system))) => {
                    game::dice(program, system, text).map(drop)
                }
                ("summon", Some(Expr::StringConstant(text, _)), Some((program, system))) => {
                    game::creature(program, system, text).map(drop)
                }
                ("==" | "!=", _, Some((program, system))) => match &call.args[..] {
                    [value, Expr::StringConstant(text, _)] | [Expr::StringConstant(text, _), value] => {
                        could_be(value, text, program, system)
                    }
                    _ => Ok(()),
                },
                _ => Ok(()),
            }
        };
        let mut found: Vec<(Position, Problem)> = Vec::new();
        let mut visit = |path: &[ASTNode]| {
            let checked = match path.last() {
                Some(
                    ASTNode::Expr(Expr::FnCall(inner, at) | Expr::MethodCall(inner, at))
                    | ASTNode::Stmt(Stmt::FnCall(inner, at)),
                ) => call(inner, matches!(path.last(), Some(ASTNode::Expr(Expr::MethodCall(..)))))
                    .map_err(|problem| (*at, problem)),
                Some(ASTNode::Expr(Expr::Dot(dot, ..))) => {
                    game.map_or(Ok(()), |(program, system)| field(&dot.lhs, &dot.rhs, program, system))
                }
                Some(ASTNode::Stmt(Stmt::Switch(switch, at))) => game.map_or(Ok(()), |(program, system)| {
                    switched(super::switch::subject(&switch.0), program, system).map_err(|problem| (*at, problem))
                }),
                _ => Ok(()),
            };
            found.extend(checked.err());
            true
        };
        sandbox::on_a_large_stack(|| ast.walk(&mut visit));
        problems.extend(found.into_iter().map(|(at, problem)| problem.at(self.span(script, at))));
    }
}

/// `None` if no system has the name. What a method is called on is not known, so any kind's will do.
fn of_a_system(call: &Call, program: &Program, systems: impl Iterator<Item = SystemId>) -> Option<Result<(), Problem>> {
    let resolved = systems.filter_map(|system| {
        let kinds = (0..program.kinds.len() as u32).map(KindId).filter(|&kind| program[kind].system == system);
        // The scene's functions are those at the top, and must not pass for methods of anything else.
        let kinds = kinds.filter(|&kind| call.is_method || kind != program[system].scene);
        call.resolve(program, system, kinds)
    });
    resolved.map(|callee| callee.map(drop)).min_by_key(Result::is_err)
}

/// The kind of `caster`, `target`, `scene` or `spell`, unless the script has declared the name itself.
fn kind_of(base: &Expr, program: &Program, system: SystemId) -> Option<KindId> {
    match given_variable(base)? {
        "caster" | "target" => Some(program[system].character),
        "scene" => Some(program[system].scene),
        "spell" => Some(program[system].spell),
        _ => None,
    }
}

/// Rhai's `switch` matches no case for a thing at the table, and says nothing.
fn switched(subject: &Expr, program: &Program, system: SystemId) -> Result<(), Problem> {
    match given_variable(subject).filter(|_| kind_of(subject, program, system).is_some()) {
        Some(name) => Err(Problem::of(ScriptError::SwitchOnVariable { name: name.into() })),
        None => Ok(()),
    }
}

/// A variable that the script itself declared has an index.
fn given_variable(expr: &Expr) -> Option<&str> {
    let Expr::Variable(variable, None, _) = expr else { return None };
    variable.0.is_none().then(|| variable.1.as_str())
}

/// Checks `caster.field`, `target.field` and `scene.field`.
fn field(base: &Expr, rest: &Expr, program: &Program, system: SystemId) -> Result<(), (Position, Problem)> {
    let first = if let Expr::Dot(chain, ..) | Expr::Index(chain, ..) = rest { &chain.lhs } else { rest };
    match (kind_of(base, program, system), first) {
        (Some(kind), Expr::Property(property, at))
            if fields::PROPERTIES.iter().all(|(name, _)| property.2 != *name) =>
        {
            fields::find_field(program, kind, &property.2).map(drop).map_err(|problem| (*at, problem))
        }
        _ => Ok(()),
    }
}

/// A word reaches a hook as text, so a misspelled one would only ever compare as different.
fn could_be(value: &Expr, text: &str, program: &Program, system: SystemId) -> Result<(), Problem> {
    let rules: Vec<RuleId> = match value {
        Expr::Dot(dot, ..) => match (kind_of(&dot.lhs, program, system), &dot.rhs) {
            (Some(kind), Expr::Property(property, _)) => Vec::from_iter(program.field(kind, Word::new(&property.2))),
            _ => Vec::new(),
        },
        _ => {
            let actions = program[system].actions.values().flatten();
            actions.filter_map(|&action| program.value(action, Word::new(given_variable(value)?))).collect()
        }
    };
    let ty = rules.iter().fold(Type::default(), |all, &rule| all.union(&program[rule].domain.ty));
    let is_only_words = !ty.words.is_empty() && ty.outline() - Shape::NONE == Shape::OTHER;
    if !is_only_words || ty.words.iter().any(|word| *word == text) {
        return Ok(());
    }
    let problem = Problem::of(ScriptError::NeverEqual { rule: program[rules[0]].name, text: text.into() });
    Err(problem.suggest(text, ty.words))
}
