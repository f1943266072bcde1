//! Keeps `switch` from missing silently.
//!
//! Rhai's `switch` matches no case for a type of ours, and has no callback. So `switch x` is compiled as `switch+x`,
//! which leaves every column where it was, and that `+` refuses a thing at the table and passes anything else through.

use super::convert::Thing;
use super::error::ScriptError;
use super::host::{Reply, with_host};
use super::sandbox;
use crate::base::problem::Problem;
use crate::engine::Fault;
use rhai::{AST, ASTNode, Dynamic, Engine, Expr, Position, Stmt};

const KEYWORD: &str = "switch";

/// Where each `switch` stands.
pub(super) fn positions(ast: &AST) -> Vec<Position> {
    let mut positions = Vec::new();
    let mut visit = |path: &[ASTNode]| {
        if let Some(ASTNode::Stmt(Stmt::Switch(_, position))) = path.last() {
            positions.push(*position);
        }
        true
    };
    sandbox::on_a_large_stack(|| ast.walk(&mut visit));
    positions
}

/// `text` with a guard on the `switch` at each of these byte offsets.
pub(super) fn guarded(text: &str, mut offsets: Vec<usize>) -> String {
    offsets.sort_unstable();
    offsets.dedup();
    let mut guarded = String::new();
    let mut copied = 0;
    for offset in offsets.into_iter().filter(|&offset| text[offset..].starts_with(KEYWORD)) {
        let end = offset + KEYWORD.len();
        guarded.push_str(&text[copied..end]);
        guarded.push('+');
        copied = end + usize::from(text[end..].starts_with(' '));
    }
    guarded + &text[copied..]
}

/// What a `switch` was written on.
pub(super) fn subject(guarded: &Expr) -> &Expr {
    match guarded {
        Expr::FnCall(call, _) if call.name == "+" && call.args.len() == 1 => &call.args[0],
        other => other,
    }
}

pub(super) fn register(rhai: &mut Engine) {
    rhai.register_fn("+", |value: Dynamic| value);
    rhai.register_fn("+", |thing: Thing| -> Reply<Dynamic> {
        with_host(|host| {
            let name = host.run().name_of(&thing.0);
            let problem = Problem::of(ScriptError::SwitchOnThing { name });
            Err(Fault::failed(problem))
        })
    });
}
