//! Expressions: operators by precedence, and each kind of operand.

use super::ast::*;
use super::remarks::{self, Remark};
use super::{Builder, Node, Rule, dice, errors, readings};
use crate::base::code::Code;
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Arithmetic, Comparison, Number, Quantifier, Trouble, Value, unit};
use pest::pratt_parser::{Assoc, Op, PrattParser};
use std::cell::RefCell;
use std::sync::LazyLock;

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
        .op(Op::prefix(Rule::k_rolled))
        .op(left(Rule::plus) | left(Rule::minus))
        .op(left(Rule::times) | left(Rule::divide) | left(Rule::k_mod) | left(Rule::percent))
        .op(Op::prefix(Rule::negative) | Op::prefix(Rule::positive))
        .op(Op::infix(Rule::power, Assoc::Right))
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

fn number(node: &Node) -> Result<Number, Problem> {
    let trouble = |trouble: Trouble| Problem::new(Code::Arithmetic, trouble.to_string()).at(node.span());
    let mut parts = (node.rule() == Rule::fraction).then(|| node.children()).into_iter().flatten();
    match (parts.next(), parts.next()) {
        (Some(top), Some(bottom)) => {
            number(&top)?.over(number(&bottom)?).ok_or_else(|| trouble(Trouble::DivisionByZero))
        }
        _ => Number::parse(node.text()).ok_or_else(|| trouble(Trouble::Overflow)),
    }
}

fn one_unit(node: &Node) -> Result<Value, Problem> {
    let (size, measure) = unit::named(node.text()).ok_or_else(|| errors::unknown_unit(node.text(), node.span()))?;
    Ok(Value::Amount(size, measure))
}

/// `3 s`, `1/2 mile`, `1 hour 30 min`.
fn quantity(node: &Node) -> Result<Value, Problem> {
    let trouble = |trouble: Trouble| Problem::new(Code::WrongUnit, trouble.to_string()).at(node.span());
    let amount = |amount: Node| {
        Arithmetic::Multiply
            .apply(&Value::number(number(&amount.inner())?), &one_unit(&amount.child(Rule::unit))?)
            .map_err(trouble)
    };
    node.children()
        .skip(1)
        .try_fold(amount(node.inner())?, |sum, next| Arithmetic::Add.apply(&sum, &amount(next)?).map_err(trouble))
}

impl Builder<'_> {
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
        if let Some(problem) = errors::comma_in_number(node.text(), node.span()) {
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
        let is_prefix =
            |child: &Node| matches!(child.rule(), Rule::negative | Rule::positive | Rule::k_not | Rule::k_rolled);
        let pieces = node.pair.clone().into_inner().len();
        if self.depth >= limits::NESTING {
            return self.broken(node.span(), errors::too_deep(node.span()));
        }
        // Only a chain of operators deepens the tree, so the items of a list or table do not add up.
        let outer = self.terms;
        self.terms += pieces / 2;
        self.depth += 1;
        let earlier_remarks = self.remarks.len();
        let mut shaped = if pieces == 1 {
            self.operand(node.inner())
        } else if self.terms >= limits::TERMS || node.children().filter(is_prefix).count() > limits::TERMS {
            let problem =
                Problem::new(Code::Limit, format!("this expression is over the limit of {} terms", limits::TERMS));
            self.broken(node.span(), problem.at(node.span()).help("split it into several rules"))
        } else {
            stacker::maybe_grow(pieces * 4096 + (64 << 10), 32 << 20, || self.by_precedence(&node))
        };
        self.depth -= 1;
        self.terms = outer;
        self.apply_remarks(&mut shaped, earlier_remarks);
        let slashes = readings::double_slash(self.offers(), &node, &mut shaped);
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
            if let Err(problem) = remarks::apply(self.offers(), expr, &own) {
                *expr = self.broken(expr.span, problem);
            }
        }
    }

    fn by_precedence(&mut self, node: &Node) -> Expr {
        self.problems.extend(errors::sum_after_otherwise(node));
        self.problems.extend(readings::foreign_operator(self.offers(), node));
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
            Rule::quantity => self.quantity(&node).map(ExprKind::Literal),
            Rule::text => Ok(ExprKind::Text(node.as_text())),
            Rule::until => Ok(ExprKind::Literal(Value::Until(node.child(Rule::text).as_text().text))),
            Rule::dice => dice::read(self, &node, None),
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
        (
            node.find(Rule::expression).map(|condition| self.expression(condition)),
            self.labelled(node.child(Rule::labelled)),
        )
    }

    /// In `1d8 + 3 fire`, the word after the number may be a label and no unit.
    fn quantity(&mut self, node: &Node) -> Result<Value, Problem> {
        let amount = node.inner();
        let word = amount.child(Rule::unit);
        if node.children().nth(1).is_some() || unit::named(word.text()).is_some() {
            return quantity(node);
        }
        self.remarks.push(Remark::of(&word));
        number(&amount.inner()).map(Value::number)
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
                let dice = dice::read(self, node, Some(count));
                self.remarks.extend(remarks.map(|remark| Remark::of(&remark)));
                dice
            }
            (Some(inside), false) => Ok(inside.kind),
            (None, false) => Ok(ExprKind::List(items)),
            (None, true) => {
                let problem = Problem::new(Code::Syntax, "a list cannot count dice").at(node.span());
                Err(problem.help("a formula for the count goes in round brackets, as in `(n)d6`"))
            }
        }
    }

    pub(super) fn pattern(&mut self, node: Node) -> Pattern {
        let Some(sign) = node.children().find(|child| child.rule() != Rule::bound) else {
            return Pattern::Is(self.expression(node.inner()));
        };
        let is_low = |bound: &Node| bound.start() < sign.start() && !node.has(Rule::k_less);
        let (low, high): (Vec<_>, Vec<_>) = node.all(Rule::bound).partition(is_low);
        let mut end = |found: Vec<Node>| found.into_iter().next().map(|bound| self.expression(bound));
        Pattern::Range(end(low), end(high))
    }

    pub(super) fn table(&mut self, node: &Node) -> Expr {
        let mut keys = self.expressions(node);
        if let (Some(parameters), true) = (node.find(Rule::parameters), keys.is_empty()) {
            keys.extend(
                parameters
                    .all(Rule::parameter)
                    .map(|key| Expr { span: key.name().span, kind: ExprKind::Name(key.name().word) }),
            );
        }
        let heading = node.find(Rule::heading).map(|heading| self.patterns(&heading));
        let span = keys.first().map_or(node.inner().span(), |key| node.inner().span().to(key.span));
        let columns = match (keys.len(), heading) {
            (1, None) => None,
            (2, Some(heading)) => Some((keys.remove(1), heading)),
            _ => {
                let problem = Problem::new(
                    Code::Table,
                    "a table with two keys starts with a line of column headings, and no other does",
                );
                return self.broken(span, problem.at(span).help("every other row is written `key: value`"));
            }
        };
        let row = |row: Node| Row {
            span: row.span(),
            patterns: self.patterns(&row),
            cells: row.all(Rule::labelled).map(|cell| self.labelled(cell)).collect(),
        };
        let rows = node.all(Rule::row).map(row).collect();
        Expr {
            span,
            kind: ExprKind::Table(Box::new(Table {
                is_ladder: node.has(Rule::k_ladder),
                key: keys.remove(0),
                columns,
                rows,
            })),
        }
    }

    fn patterns(&mut self, parent: &Node) -> Vec<Pattern> {
        parent.all(Rule::pattern).map(|pattern| self.pattern(pattern)).collect()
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
