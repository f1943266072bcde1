//! A word reaches a hook as text, which Rhai would compare by the alphabet. Words go by the order of their type.

use super::error::HookError;
use super::host::{Host, Reply, refusal, system, with_host};
use super::sandbox;
use crate::base::value::Word;
use crate::engine::Outcome;
use rhai::{AST, ASTNode, Engine, Expr, ImmutableString, Stmt};
use std::cmp::Ordering;

const COMPARISONS: [&str; 4] = ["<", "<=", ">", ">="];

/// Whether a script has a comparison that could be of two texts.
pub(super) fn may_compare_words(ast: &AST) -> bool {
    let is_number = |operand: &Expr| match operand {
        Expr::IntegerConstant(..) => true,
        Expr::FnCall(call, _) => ["-", "*", "/", "%"].contains(&call.name.as_str()),
        _ => false,
    };
    let mut may = false;
    let mut visit = |path: &[ASTNode]| {
        if let Some(ASTNode::Expr(Expr::FnCall(call, _)) | ASTNode::Stmt(Stmt::FnCall(call, _))) = path.last() {
            may |= COMPARISONS.contains(&call.name.as_str()) && !call.args.iter().any(is_number);
        }
        !may
    };
    sandbox::on_a_large_stack(|| ast.walk(&mut visit));
    may
}

/// The place of each text in its type, if some type has them all. Two such types must agree.
pub(super) fn ranks(host: &mut Host, texts: &[&str]) -> Outcome<Option<Vec<usize>>> {
    let system = system(host);
    let mut run = host.run();
    let sets = &run.program()[system].word_sets;
    run.spend(sets.iter().map(Vec::len).sum::<usize>() * texts.len() / 32)?;
    let places = |set: &Vec<Word>| -> Option<Vec<usize>> {
        let among: Vec<Word> = set.iter().copied().filter(|word| texts.contains(&word.as_str())).collect();
        texts.iter().map(|text| among.iter().position(|word| word == text)).collect()
    };
    let mut orders = sets.iter().filter_map(places);
    let Some(first) = orders.next() else { return Ok(None) };
    if orders.all(|other| other == first) { Ok(Some(first)) } else { Err(no_order(texts)) }
}

fn no_order(texts: &[&str]) -> Box<crate::engine::Fault> {
    let distinct: indexmap::IndexSet<&str> = texts.iter().copied().collect();
    refusal(HookError::NoOrder { texts: distinct.into_iter().map(String::from).collect() })
}

/// Only two texts that are no words go by the alphabet.
fn compare(a: &str, b: &str) -> Reply<Ordering> {
    with_host(|host| match ranks(host, &[a, b])? {
        Some(ranks) => Ok(ranks[0].cmp(&ranks[1])),
        None if ranks(host, &[a])?.is_none() && ranks(host, &[b])?.is_none() => Ok(a.cmp(b)),
        None => Err(no_order(&[a, b])),
    })
}

pub(super) fn register(rhai: &mut Engine) {
    let tests = [Ordering::is_lt, Ordering::is_le, Ordering::is_gt, Ordering::is_ge];
    for (name, holds) in COMPARISONS.into_iter().zip(tests) {
        rhai.register_fn(name, move |a: &str, b: &str| compare(a, b).map(holds));
    }
    for (name, beaten) in [("min", Ordering::Greater), ("max", Ordering::Less)] {
        rhai.register_fn(name, move |a: ImmutableString, b: ImmutableString| {
            compare(&a, &b).map(|order| if order == beaten { b } else { a })
        });
    }
}
