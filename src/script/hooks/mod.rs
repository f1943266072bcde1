//! Hooks, in Rhai. Nothing here is built until a library has a hook.

mod amounts;
mod calls;
mod check;
mod collections;
mod convert;
mod error;
mod fields;
mod game;
mod host;
mod maps;
mod order;
mod sandbox;
mod switch;
mod variables;

pub(crate) use error::{Habit, HookError, HookLimit, ScriptError};

use crate::base::problem::Problem;
use crate::base::source::{Source, SourceId, Sources, Span};
use crate::engine::{Engine, Fault, FaultKind, Machine, Outcome, Scripts};
use crate::ir::{HookId, Program};
use game::KnownDice;
use host::Host;
use rhai::{AST, EvalAltResult, Position};
use std::sync::{Arc, OnceLock};

/// What every hook can name, besides the cast's values.
const VARIABLES: [&str; 10] =
    ["caster", "target", "targets", "spell", "scene", "clock", "cast", "this", "this_spell", "memory"];

pub(crate) struct Hooks {
    sources: Arc<[Source]>,
    /// The `.rhai` files whose functions every hook may call.
    files: Vec<SourceId>,
    shared: OnceLock<Vec<(Span, Result<AST, Problem>)>>,
    compiled: Box<[OnceLock<Result<Compiled, Problem>>]>,
}

struct Compiled {
    own: AST,
    with_shared: AST,
    bytes_per_operation: usize,
    may_compare_words: bool,
    /// If not, its odds need not tell apart all the lists that they may be.
    may_read_targets: bool,
    dice: Arc<KnownDice>,
}

impl Hooks {
    pub fn new(sources: Arc<[Source]>, files: Vec<SourceId>, program: &Program) -> Self {
        Self {
            sources,
            files,
            shared: OnceLock::new(),
            compiled: program.hooks.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    fn text(&self, span: Span) -> &str {
        Sources { files: &self.sources, command: None }.text(span)
    }

    fn parse(&self, script: Span, variables: impl Iterator<Item = &'static str>) -> Result<AST, Problem> {
        let mut scope = rhai::Scope::new();
        let variables: Vec<_> = variables.collect();
        for &name in &variables {
            scope.push(name, ());
        }
        let compile = |text: &str| {
            sandbox::on_a_large_stack(|| sandbox::RHAI.compile_with_scope(&scope, text)).map_err(|error| {
                let span = self.span(script, error.position());
                check::syntax_error(error.err_type(), span, self.text(span), &variables)
            })
        };
        let ast = compile(self.text(script))?;
        let offset = |position| self.span(script, position).range().start - script.range().start;
        let switches: Vec<usize> = switch::positions(&ast).into_iter().map(offset).collect();
        if switches.is_empty() { Ok(ast) } else { compile(&switch::guarded(self.text(script), switches)) }
    }

    fn shared(&self) -> &[(Span, Result<AST, Problem>)] {
        self.shared.get_or_init(|| {
            let whole = |&file: &SourceId| Span::new(file, 0, self.sources[file.0 as usize].text().len());
            self.files.iter().map(whole).map(|span| (span, self.parse(span, std::iter::empty()))).collect()
        })
    }

    fn compiled(&self, id: HookId, program: &Program) -> Result<&Compiled, Problem> {
        let compiled = self.compiled[id.0 as usize].get_or_init(|| {
            let hook = &program[id];
            let own =
                self.parse(hook.script, VARIABLES.into_iter().chain(hook.values.iter().map(|value| value.as_str())))?;
            let shared = self.shared().iter().filter_map(|(_, ast)| ast.as_ref().ok());
            let functions = shared.fold(AST::empty(), |all, file| all.merge(&file.clone_functions_only()));
            let with_shared = functions.merge(&own);
            let bytes_per_operation = sandbox::bytes_per_operation(&with_shared);
            let may_compare_words = order::may_compare_words(&with_shared);
            let mut scripts = self.shared().iter().map(|(file, _)| *file).chain([hook.script]);
            let may_read_targets = scripts.any(|script| self.text(script).contains("targets"));
            Ok(Compiled {
                own,
                with_shared,
                bytes_per_operation,
                may_compare_words,
                may_read_targets,
                dice: Arc::default(),
            })
        });
        compiled.as_ref().map_err(Problem::clone)
    }

    /// Rhai counts lines and characters, and gives no length.
    fn span(&self, script: Span, position: Position) -> Span {
        let text = self.text(script);
        let line: usize = text.split_inclusive('\n').take(position.line().unwrap_or(1) - 1).map(str::len).sum();
        let start =
            line + text[line..].chars().take(position.position().unwrap_or(1) - 1).map(char::len_utf8).sum::<usize>();
        let start = text.len() - text[start..].trim_start_matches(' ').len();
        let word =
            text[start..].find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len() - start);
        script.part(start, start + word.max(text[start..].chars().next().map_or(0, char::len_utf8)))
    }

    /// Where an error happened: in the hook, or in the file of the innermost function.
    fn place_of(&self, mut error: &EvalAltResult, hook: Span, own: &AST) -> Option<Span> {
        let mut script = hook;
        let mut place = None;
        loop {
            place = Some(error.position())
                .filter(|position| !position.is_none())
                .map(|position| self.span(script, position))
                .or(place);
            let EvalAltResult::ErrorInFunctionCall(name, _, inner, _) = error else { return place };
            let defines = |ast: &AST| ast.iter_functions().any(|function| function.name == name);
            let file = self.shared().iter().rfind(|(_, ast)| ast.as_ref().is_ok_and(defines)).filter(|_| !defines(own));
            (script, error) = (file.map_or(hook, |file| file.0), inner);
        }
    }
}

impl Scripts for Hooks {
    fn run(&self, id: HookId, engine: Arc<Engine>, machine: &mut Machine) -> Outcome<()> {
        let compiled = self.compiled(id, &engine.program).map_err(Fault::refused)?;
        let script = engine.program[id].script;
        let has_target = !machine.frame.reached().items().is_empty();
        let (result, fault) = Host::lend(engine, id, compiled, machine, || {
            let (mut scope, memory) = variables::variables(compiled.may_read_targets)?;
            let rhai = if compiled.may_compare_words { &sandbox::RHAI_FOR_WORDS } else { &sandbox::RHAI };
            sandbox::on_a_large_stack(|| rhai.run_ast_with_scope(&mut scope, &compiled.with_shared))?;
            variables::keep_memory(&scope, &memory)
        });
        let place = result.as_ref().err().and_then(|error| self.place_of(error, script, &compiled.own));
        // The host's own fault comes first: Rhai may have swallowed it, or dressed it as something else.
        let mut fault = match (fault, result) {
            (Some(fault), _) => fault,
            (None, Err(error)) => {
                let error = error.unwrap_inner();
                let is_thrown = matches!(error, EvalAltResult::ErrorRuntime(..));
                Fault::new(
                    if is_thrown { FaultKind::Refused } else { FaultKind::Failed },
                    Problem::of(sandbox::classify(error, has_target)),
                )
            }
            (None, Ok(())) => return Ok(()),
        };
        fault.problem.marks.retain(|mark| self.sources.get(mark.span.source.0 as usize).is_some());
        if let Some(place) = place {
            fault.problem.lead_with(place, None);
        }
        Err(fault)
    }
}
