//! Finds a hook's mistakes without running it.

use super::{Hooks, amounts, collections, game, sandbox};
use crate::diagnostic::Problem;
use crate::ir::{HookId, Program, SystemId};
use crate::source::Span;
use rhai::{AST, ASTNode, Expr, FnCallExpr, LexError, ParseErrorType, Position, Stmt};

fn builtin_functions<'a>() -> impl Iterator<Item = &'a str> {
    game::FUNCTIONS.into_iter().map(|function| function.0).chain(amounts::FUNCTIONS).chain(collections::FUNCTIONS)
}

pub(super) fn syntax_error(error: &ParseErrorType, span: Span, variables: &[&str]) -> Problem {
    let barred = |word: &str| sandbox::DISABLED.contains(&word) || ["import", "export", "catch"].contains(&word);
    let problem = match error {
        ParseErrorType::VariableUndefined(name) if variables.is_empty() => {
            Problem::new("unknown_name", format!("nothing here is called `{name}`"))
                .help("a shared function sees only what is passed to it")
        }
        ParseErrorType::VariableUndefined(name) => {
            Problem::new("unknown_name", format!("nothing in this hook is called `{name}`")).suggest(name, variables)
        }
        ParseErrorType::Reserved(word)
        | ParseErrorType::BadInput(LexError::ImproperSymbol(word, _) | LexError::UnexpectedInput(word))
            if barred(word) =>
        {
            let problem = Problem::new("not_allowed", format!("`{word}` cannot be used in a hook"));
            if matches!(word.as_str(), "print" | "debug") { problem.help("write `say(...)`") } else { problem }
        }
        ParseErrorType::BadInput(LexError::UnexpectedInput(bar)) if bar.starts_with('|') => {
            Problem::new("not_allowed", "a hook cannot have closures").help("write a `for` loop, or a named `fn`")
        }
        ParseErrorType::BadInput(LexError::StringTooLong(most)) => {
            Problem::new("limit", format!("this is over the limit of {most} bytes for a text written in a hook"))
        }
        ParseErrorType::ExprTooDeep => {
            Problem::new("limit", format!("this hook is nested past the limit of {} levels", crate::limits::NESTING))
        }
        ParseErrorType::AssignmentToInvalidLHS(_) => {
            Problem::new("hook_syntax", "this cannot be assigned to").help("give it a name with `let` first")
        }
        other => Problem::new("hook_syntax", format!("this hook cannot be read: {other}")),
    };
    problem.at(span)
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
                problems.push(
                    Problem::new("misplaced", "a shared script holds only functions")
                        .at(self.span(*span, statement.position())),
                );
            }
            for function in ast.iter_functions() {
                if let Some(earlier) = functions.insert((function.name, function.params.len()), *span) {
                    let problem = Problem::new("duplicate", format!("two scripts define `{}`", function.name));
                    problems.push(problem.at(span.part(0, 0)).at(earlier.part(0, 0)));
                }
            }
        }
        // A function in a script that could not be read would only be reported again as unknown.
        let is_complete = files().count() == self.shared().len();
        let shared: Vec<String> = functions.keys().map(|function| function.0.to_string()).collect();
        for (span, ast) in files() {
            self.inspect(ast, span, is_complete.then_some(&shared), None, &mut problems);
        }
        for id in (0..program.hooks.len() as u32).map(HookId).filter(|&id| is_users(program[id].script)) {
            match self.compiled(id, program) {
                Ok(hook) => self.inspect(
                    &hook.own,
                    program[id].script,
                    is_complete.then_some(&shared),
                    Some((program, program[id].system)),
                    &mut problems,
                ),
                Err(problem) => problems.push(problem),
            }
        }
        problems.dedup();
        problems
    }

    fn inspect(
        &self,
        ast: &AST,
        script: Span,
        shared: Option<&Vec<String>>,
        game: Option<(&Program, SystemId)>,
        problems: &mut Vec<Problem>,
    ) {
        let own: Vec<&str> = ast.iter_functions().map(|function| function.name).collect();
        let known =
            || builtin_functions().chain(own.iter().copied()).chain(shared.into_iter().flatten().map(String::as_str));
        let call = |call: &FnCallExpr, is_method: bool| {
            let name = call.name.as_str();
            let is_own = own.contains(&name) || shared.is_none_or(|shared| shared.iter().any(|known| known == name));
            let takes =
                game::FUNCTIONS.iter().find(|function| function.0 == name && !is_own).map(|function| function.1);
            if let Some(takes) = takes.filter(|&takes| takes != call.args.len() + usize::from(is_method)) {
                return Err(Problem::new(
                    "wrong_count",
                    format!("`{name}` takes {}", crate::diagnostic::counted(takes, "value")),
                ));
            }
            match (name, call.args.first(), game) {
                _ if shared.is_some() && call.op_token.is_none() && !known().any(|known| known == name) => {
                    Err(Problem::new("unknown_name", format!("a hook has no function called `{name}`"))
                        .suggest(name, known()))
                }
                ("roll", Some(Expr::StringConstant(text, _)), Some((program, system))) => {
                    game::dice(program, system, text).map(drop)
                }
                ("summon", Some(Expr::StringConstant(text, _)), Some((program, system))) => {
                    game::creature(program, system, text).map(drop)
                }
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
                _ => Ok(()),
            };
            found.extend(checked.err());
            true
        };
        sandbox::on_a_large_stack(|| ast.walk(&mut visit));
        problems.extend(found.into_iter().map(|(at, problem)| problem.at(self.span(script, at))));
    }
}

/// Checks `caster.field`, `target.field` and `scene.field`.
fn field(base: &Expr, rest: &Expr, program: &Program, system: SystemId) -> Result<(), (Position, Problem)> {
    let first = if let Expr::Dot(chain, ..) | Expr::Index(chain, ..) = rest { &chain.lhs } else { rest };
    // A variable that the script itself declared has an index.
    let (Expr::Variable(variable, None, _), Expr::Property(property, at)) = (base, first) else { return Ok(()) };
    let kind = match variable.1.as_str() {
        _ if variable.0.is_some() || game::PROPERTIES.iter().any(|(name, _)| property.2 == *name) => return Ok(()),
        "caster" | "target" => program[system].character,
        "scene" => program[system].scene,
        "spell" => program[system].spell,
        _ => return Ok(()),
    };
    game::find_field(program, kind, &property.2).map(drop).map_err(|problem| (*at, problem))
}
