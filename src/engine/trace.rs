//! The evaluator's record of how one formula got its value: a tree of the nodes that ran, in order.

use super::{Eval, Linked, Outcome, unless_unknown};
use crate::base::value::Value;
use crate::ir::{Expr, ExprKind, Formula};

#[derive(Default)]
pub(super) struct Trace {
    node: usize,
    /// `None` if it needs a roll that was not made.
    pub value: Option<Value>,
    /// For a labelled node, the label as it then stood.
    pub label: Option<Value>,
    children: Vec<Trace>,
}

impl Trace {
    /// A node's address, which is only ever compared. A program does not move while it runs.
    pub fn id(expr: &Expr) -> usize {
        std::ptr::from_ref(expr).addr()
    }

    pub fn new(node: usize, value: Option<Value>, label: Option<Value>, mut children: Vec<Self>) -> Self {
        // One node may be linked twice over: as a condition, and as the value of that.
        match children.pop_if(|child| child.node == node) {
            Some(same) => same,
            None => Self { node, value, label, children },
        }
    }

    pub fn of_formula(eval: &mut Eval, formula: &Formula) -> Outcome<Self> {
        Self::record(eval, eval.engine.traced(formula))
    }

    pub fn of_expr(eval: &mut Eval, expr: &Expr) -> Outcome<Self> {
        Self::record(eval, &Linked::traced(eval.engine, expr))
    }

    fn record(eval: &mut Eval, linked: &Linked) -> Outcome<Self> {
        let outcome = linked.value(eval);
        let trace = eval.machine.traces.pop();
        unless_unknown(outcome).map(|_| trace.unwrap_or_default())
    }

    /// Each time that an operand ran.
    pub fn runs_of(&self, operand: &Expr) -> impl Iterator<Item = &Self> + use<'_> {
        let node = Self::id(operand);
        self.children.iter().filter(move |child| child.node == node)
    }

    /// The operands of this trace's own `expr` that ran. A closure may do the work of several nodes, so they may lie deeper.
    pub fn operands<'e>(&self, expr: &'e Expr) -> Vec<(&'e Expr, &Self)> {
        let near = expr.children();
        let find = |node| {
            let is_it = |expr: &&Expr| Self::id(expr) == node;
            near.iter().copied().find(is_it).or_else(|| expr.walk().map(|(inner, _)| inner).find(is_it))
        };
        self.children.iter().filter_map(|child| Some((find(child.node)?, child))).collect()
    }

    /// The branch that gave the value, if `expr` has branches.
    pub fn branch<'e>(&self, expr: &'e Expr) -> Option<(&'e Expr, &Self)> {
        let has_branches = matches!(expr.kind, ExprKind::Guards(..) | ExprKind::Table(_) | ExprKind::Otherwise(..));
        if has_branches { self.operands(expr).pop() } else { None }
    }
}
