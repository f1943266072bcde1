//! Expressions: operators by precedence, and each kind of operand.

use super::ast::{Each, Expr, ExprKind, Generator, Operator, UnknownUnit};
use super::literals::{self, number, one_unit};
use super::problems::SyntaxError;
use super::remarks::{self, Remark};
use super::{Input, Node, Rule, dice, readings};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Comparison, Quantifier, Value, unit};
use pest::pratt_parser::{Assoc, Op, PrattParser};
use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let left = |rule| Op::infix(rule, Assoc::Left);
    let postfix = Op::postfix;
    PrattParser::new()
        .op(left(Rule::k_or))
        .op(left(Rule::k_and))
        .op(Op::prefix(Rule::k_not))
        .op(left(Rule::comparison)
            | left(Rule::k_is)
            | left(Rule::is_not)
            | left(Rule::is_in)
            | left(Rule::not_in)
            | left(Rule::k_vs))
        .op(left(Rule::k_otherwise))
        .op(Op::prefix(Rule::k_rolled) | Op::prefix(Rule::pick_from))
        .op(left(Rule::plus) | left(Rule::minus))
        .op(left(Rule::times) | left(Rule::divide) | left(Rule::k_mod) | left(Rule::percent))
        .op(Op::prefix(Rule::negative) | Op::prefix(Rule::positive))
        .op(Op::infix(Rule::power, Assoc::Right))
        .op(left(Rule::k_against))
        .op(postfix(Rule::dot_field)
            | postfix(Rule::index)
            | postfix(Rule::arguments)
            | postfix(Rule::word)
            | postfix(Rule::label)
            | postfix(Rule::divisor)
            | postfix(Rule::spaced_bound)
            | postfix(Rule::advantage))
});

fn operator(node: &Node) -> Operator {
    match (node.rule(), node.text()) {
        (Rule::k_or, _) => Operator::Or,
        (Rule::k_and, _) => Operator::And,
        (Rule::is_in, _) => Operator::In,
        (Rule::not_in, _) => Operator::NotIn,
        (Rule::k_otherwise, _) => Operator::Otherwise,
        (Rule::k_against, _) => Operator::Against,
        (Rule::plus, _) => Operator::Arithmetic(Arithmetic::Add),
        (Rule::minus, _) => Operator::Arithmetic(Arithmetic::Subtract),
        (Rule::times, _) => Operator::Arithmetic(Arithmetic::Multiply),
        (Rule::divide, _) => Operator::Arithmetic(Arithmetic::Divide),
        (Rule::k_mod | Rule::percent, _) => Operator::Arithmetic(Arithmetic::Remainder),
        (Rule::power, _) => Operator::Arithmetic(Arithmetic::Power),
        (Rule::k_is, _) | (_, "==") => Operator::Comparison(Comparison::Equal),
        (Rule::is_not, _) | (_, "!=" | "≠") => Operator::Comparison(Comparison::NotEqual),
        (_, "<") => Operator::Comparison(Comparison::Less),
        (_, ">") => Operator::Comparison(Comparison::Greater),
        (_, "<=" | "≤") => Operator::Comparison(Comparison::AtMost),
        _ => Operator::Comparison(Comparison::AtLeast),
    }
}

/// In `a otherwise 0 + 2`, readers disagree on whether the 2 is always added.
fn sum_after_otherwise(expression: &Node) -> Option<Problem> {
    let mut is_fallback = false;
    let operator = expression.children().find(|child| {
        match child.rule() {
            Rule::k_otherwise => is_fallback = true,
            Rule::k_and | Rule::k_or | Rule::comparison | Rule::k_is | Rule::is_not | Rule::is_in | Rule::not_in => {
                is_fallback = false
            }
            _ => {}
        }
        is_fallback && matches!(child.rule(), Rule::plus | Rule::minus | Rule::times)
    })?;
    Some(Problem::of(SyntaxError::OperatorAfterOtherwise { sign: operator.text().into() }).at(operator.span()))
}

/// Builds expressions within the limits on their size, and collects their mistakes.
pub(super) struct ExprBuilder<'a> {
    pub input: Input<'a>,
    pub problems: Vec<Problem>,
    /// How deep the tree is at the node being built.
    pub depth: usize,
    /// The operands in the chains of operators around that node.
    terms: usize,
    /// Labels and the like, waiting for the expression that they stand in to be whole.
    remarks: Vec<Remark>,
}

impl<'a> ExprBuilder<'a> {
    pub(super) fn new(input: Input<'a>) -> Self {
        Self { input, problems: Vec::new(), depth: 0, terms: 0, remarks: Vec::new() }
    }

    /// What was built, where any mistake is fatal.
    pub(super) fn finish(self, built: Expr) -> Result<Expr, Problem> {
        self.problems.into_iter().next().map_or(Ok(built), Err)
    }

    pub(super) fn expression_in(&mut self, parent: &Node) -> Expr {
        self.expression(parent.child(Rule::expression))
    }

    pub(super) fn expressions(&mut self, parent: &Node) -> Vec<Expr> {
        parent.all(Rule::expression).map(|node| self.expression(node)).collect()
    }

    /// One value, or a list without brackets.
    pub(super) fn values(&mut self, node: Node) -> Expr {
        let mut items = self.expressions(&node);
        if items.len() == 1 {
            return items.remove(0);
        }
        if let Some(problem) = literals::comma_in_number(&node) {
            return self.broken(node.span(), problem);
        }
        Expr { span: node.span(), kind: ExprKind::List(items) }
    }

    pub(super) fn labelled(&mut self, node: Node) -> Expr {
        let amount = self.expression_in(&node);
        match node.quoted() {
            Some(label) => Expr { span: amount.span, kind: ExprKind::Labelled(Box::new(amount), label) },
            None => amount,
        }
    }

    pub(super) fn broken(&mut self, span: Span, problem: Problem) -> Expr {
        self.problems.push(problem);
        Expr { span, kind: ExprKind::Broken }
    }

    pub(super) fn expression(&mut self, node: Node) -> Expr {
        let is_prefix = |child: &Node| {
            matches!(child.rule(), Rule::negative | Rule::positive | Rule::k_not | Rule::k_rolled | Rule::pick_from)
        };
        let pieces = node.pair.clone().into_inner().len();
        if self.depth >= limits::NESTING {
            return self.broken(node.span(), Problem::of(SyntaxError::TooDeep).at(node.span()));
        }
        // Only a chain of operators deepens the tree, so the items of a list or table do not add up.
        let outer = self.terms;
        self.terms += pieces / 2;
        self.depth += 1;
        let earlier_remarks = self.remarks.len();
        let mut shaped = if pieces == 1 {
            self.operand(node.inner())
        } else if self.terms >= limits::TERMS || node.children().filter(is_prefix).count() > limits::TERMS {
            self.broken(node.span(), Problem::of(SyntaxError::TooManyTerms).at(node.span()))
        } else {
            stacker::maybe_grow(pieces * 4096 + (64 << 10), 32 << 20, || self.by_precedence(&node))
        };
        self.depth -= 1;
        self.terms = outer;
        self.apply_remarks(&mut shaped, earlier_remarks);
        let slashes = readings::double_slash(self.input, &node, &mut shaped);
        self.problems.extend(slashes);
        shaped
    }

    /// An operand that is a whole expression.
    pub(super) fn lone_operand(&mut self, node: Node) -> Expr {
        let earlier_remarks = self.remarks.len();
        let mut operand = self.operand(node);
        self.apply_remarks(&mut operand, earlier_remarks);
        operand
    }

    /// Applies those from `first` on, which stand in `expr` itself and not in brackets within it.
    fn apply_remarks(&mut self, expr: &mut Expr, first: usize) {
        if self.remarks.len() > first {
            let own = self.remarks.split_off(first);
            if let Err(problem) = remarks::apply(self.input, expr, &own) {
                *expr = self.broken(expr.span, problem);
            }
        }
    }

    fn by_precedence(&mut self, node: &Node) -> Expr {
        self.problems.extend(sum_after_otherwise(node));
        self.problems.extend(readings::foreign_operator(self.input, node));
        let whole = node.whole;
        let this = RefCell::new(self);
        PRECEDENCE
            .map_primary(|pair| this.borrow_mut().operand(Node::new(pair, whole)))
            .map_prefix(|pair, operand: Expr| {
                let span = Node::new(pair.clone(), whole).span().to(operand.span);
                let kind = match pair.as_rule() {
                    Rule::negative => ExprKind::Negative(Box::new(operand)),
                    Rule::k_not => ExprKind::Not(Box::new(operand)),
                    Rule::k_rolled => ExprKind::Rolled(Box::new(operand)),
                    Rule::pick_from => ExprKind::Pick(Box::new(operand)),
                    _ => operand.kind,
                };
                Expr { span, kind }
            })
            .map_postfix(|operand, pair| this.borrow_mut().postfix(operand, Node::new(pair, whole)))
            .map_infix(|left, pair, right| Expr {
                span: left.span.to(right.span),
                kind: ExprKind::Binary(operator(&Node::new(pair, whole)), Box::new(left), Box::new(right)),
            })
            .parse(node.pair.clone().into_inner())
    }

    fn postfix(&mut self, mut operand: Expr, node: Node) -> Expr {
        let span = operand.span.to(node.span());
        let unit = (node.rule() == Rule::word).then(|| one_unit(&node).ok()).flatten();
        let kind = match (node.rule(), unit) {
            (_, Some(unit)) => {
                let unit = Expr { span: node.span(), kind: ExprKind::Literal(unit) };
                ExprKind::Binary(Operator::Arithmetic(Arithmetic::Multiply), Box::new(operand), Box::new(unit))
            }
            (Rule::word, None) => self.with_word(operand, &node),
            (Rule::dot_field, _) => ExprKind::Field(Box::new(operand), node.name()),
            (Rule::arguments, _) => ExprKind::Call(Box::new(operand), self.expressions(&node)),
            (Rule::index, _) if !remarks::labels(&node, &mut operand) => {
                ExprKind::Index(Box::new(operand), Box::new(self.expression_in(&node)))
            }
            _ => {
                self.remarks.push(Remark::of(&node));
                operand.kind
            }
        };
        Expr { span, kind }
    }

    fn operand(&mut self, node: Node) -> Expr {
        let span = node.span();
        let kind = match node.rule() {
            Rule::name | Rule::spaced_name | Rule::loose_name => Ok(ExprKind::Name(node.as_name().word)),
            Rule::number | Rule::fraction => number(&node).map(|number| ExprKind::Literal(Value::number(number))),
            Rule::quantity => self.quantity(&node),
            Rule::text => Ok(ExprKind::Text(node.as_text())),
            Rule::until => Ok(ExprKind::Literal(Value::Until(node.child(Rule::text).as_text().text))),
            Rule::dice => dice::read(self.input, &mut self.remarks, &node, None),
            Rule::list if node.has(Rule::entry_value) => self.entries(&node),
            Rule::parenthesis | Rule::list => self.bracketed(&node),
            Rule::kept_totals => {
                let keep = dice::group_keep(&node.child(Rule::group_keep).inner());
                keep.map(|keep| ExprKind::KeptTotals(keep, self.expressions(&node)))
            }
            Rule::if_then => {
                let mut parts = self.expressions(&node).into_iter();
                let condition = parts.next();
                Ok(ExprKind::Guards([condition, None].into_iter().zip(parts).collect()))
            }
            Rule::cases => match node.find(Rule::guards) {
                Some(guards) => Ok(ExprKind::Guards(guards.all(Rule::guard).map(|guard| self.guard(guard)).collect())),
                None => Ok(self.table(&node).kind),
            },
            _ => Ok(self.each(&node)),
        };
        kind.map(|kind| Expr { span, kind }).unwrap_or_else(|problem| self.broken(span, problem))
    }

    fn guard(&mut self, node: Node) -> (Option<Expr>, Expr) {
        let condition = node.find(Rule::expression).map(|condition| self.expression(condition));
        (condition, self.labelled(node.child(Rule::labelled)))
    }

    /// In `1d8 + 3 fire`, the word after the number may be a label and no unit.
    fn quantity(&mut self, node: &Node) -> Result<ExprKind, Problem> {
        if node.children().all(|amount| unit::named(amount.child(Rule::unit).text()).is_some()) {
            return literals::quantity(node).map(ExprKind::Literal);
        }
        let mut sum = self.amount(&node.inner())?;
        for next in node.children().skip(1).take(limits::NESTING) {
            let kind =
                ExprKind::Binary(Operator::Arithmetic(Arithmetic::Add), Box::new(sum), Box::new(self.amount(&next)?));
            sum = Expr { span: node.span(), kind };
        }
        match node.children().nth(limits::NESTING + 1) {
            Some(_) => Err(Problem::of(SyntaxError::TooManyTerms).at(node.span())),
            None => Ok(sum.kind),
        }
    }

    fn amount(&mut self, node: &Node) -> Result<Expr, Problem> {
        let count = node.inner();
        let word = node.child(Rule::unit);
        let kind = if unit::named(word.text()).is_some() {
            ExprKind::Literal(literals::amount(node)?)
        } else {
            let kind = ExprKind::Literal(Value::number(number(&count)?));
            self.with_word(Expr { span: count.span(), kind }, &word)
        };
        Ok(Expr { span: node.span(), kind })
    }

    /// A word that is no built-in unit. In a roll it is a label, and elsewhere it may be a unit of the system.
    fn with_word(&mut self, amount: Expr, word: &Node) -> ExprKind {
        if self.input.mode.is_roll || self.input.mode.is_trial {
            self.remarks.push(Remark::of(word));
            return amount.kind;
        }
        let unit = UnknownUnit { name: word.as_name(), otherwise: Arc::default() };
        self.remarks.push(Remark::unit(&unit));
        ExprKind::Measured(Box::new(amount), unit)
    }

    /// `[key: value, ...]`
    fn entries(&mut self, node: &Node) -> Result<ExprKind, Problem> {
        let keys = self.expressions(node);
        let values: Vec<Expr> = node.all(Rule::entry_value).map(|value| self.expression_in(&value)).collect();
        if keys.len() != values.len() || node.has(Rule::die) {
            return Err(Problem::of(SyntaxError::ItemsAmongEntries).at(node.span()));
        }
        Ok(ExprKind::Entries(keys.into_iter().zip(values).collect()))
    }

    /// Round or square brackets, which may count the dice that follow them.
    fn bracketed(&mut self, node: &Node) -> Result<ExprKind, Problem> {
        let mut items = self.expressions(node);
        let inside = match node.rule() {
            Rule::parenthesis => items.pop(),
            _ => dice::inline_roll(node, &mut items),
        };
        match (inside, node.has(Rule::die)) {
            (Some(count), true) => {
                let remarks = node.children().filter(|child| matches!(child.rule(), Rule::label | Rule::divisor));
                let dice = dice::read(self.input, &mut self.remarks, node, Some(count));
                self.remarks.extend(remarks.map(|remark| Remark::of(&remark)));
                dice
            }
            (Some(inside), false) => Ok(inside.kind),
            (None, false) => Ok(ExprKind::List(items)),
            (None, true) => Err(Problem::of(SyntaxError::ListAsCount).at(node.span())),
        }
    }

    pub(super) fn generator(&mut self, node: Node) -> Generator {
        let last = node.all(Rule::expression).nth(1).map(|last| self.expression(last));
        Generator { name: node.name(), source: self.expression_in(&node), last }
    }

    fn each(&mut self, node: &Node) -> ExprKind {
        ExprKind::Each(Box::new(Each {
            quantifier: match node.inner().as_name().word.as_str() {
                "any" => Quantifier::Any,
                "all" => Quantifier::All,
                "first" => Quantifier::First,
                _ => Quantifier::Each,
            },
            generators: node.all(Rule::generator).map(|generator| self.generator(generator)).collect(),
            filter: node.find(Rule::filter).map(|filter| self.expression_in(&filter)),
            body: node.find(Rule::expression).map(|body| self.expression(body)),
        }))
    }
}
