//! Expressions: operators by precedence, and each kind of operand.

use super::ast::*;
use super::{Builder, Node, Rule, errors};
use crate::diagnostic::Problem;
use crate::dice::{self, Die, Keep};
use crate::limits;
use crate::source::Span;
use crate::value::{Arithmetic, Comparison, Number, Quantifier, Trouble, Value, unit};
use pest::pratt_parser::{Assoc, Op, PrattParser};
use std::cell::RefCell;
use std::sync::LazyLock;

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let left = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(left(Rule::k_or))
        .op(left(Rule::k_and))
        .op(Op::prefix(Rule::k_not))
        .op(left(Rule::comparison) | left(Rule::k_is) | left(Rule::is_not) | left(Rule::is_in) | left(Rule::not_in))
        .op(left(Rule::k_otherwise))
        .op(Op::prefix(Rule::k_rolled))
        .op(left(Rule::plus) | left(Rule::minus))
        .op(left(Rule::times) | left(Rule::divide))
        .op(Op::prefix(Rule::negative) | Op::prefix(Rule::positive))
        .op(Op::infix(Rule::power, Assoc::Right))
        .op(Op::postfix(Rule::dot_field) | Op::postfix(Rule::index) | Op::postfix(Rule::arguments))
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
    let trouble = |trouble: Trouble| Problem::new("arithmetic", trouble.to_string()).at(node.span());
    let mut parts = (node.rule() == Rule::fraction).then(|| node.children()).into_iter().flatten();
    match (parts.next(), parts.next()) {
        (Some(top), Some(bottom)) => {
            number(&top)?.over(number(&bottom)?).ok_or_else(|| trouble(Trouble::DivisionByZero))
        }
        _ => Number::parse(node.text()).ok_or_else(|| trouble(Trouble::Overflow)),
    }
}

fn one_unit(node: &Node) -> Result<Value, Problem> {
    let (size, measure) = unit::named(node.text()).ok_or_else(|| {
        Problem::new("unknown_unit", format!("`{}` is not a unit", node.text()))
            .at(node.span())
            .help("the units are s, min, hour, day, week, month and year; ft, yd, m, km and mile")
            .suggest(node.text(), unit::spellings())
    })?;
    Ok(Value::Amount(size, measure))
}

/// `3 s`, `1/2 mile`, `1 hour 30 min`.
fn quantity(node: &Node) -> Result<Value, Problem> {
    let trouble = |trouble: Trouble| Problem::new("wrong_unit", trouble.to_string()).at(node.span());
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

    fn broken(&mut self, span: Span, problem: Problem) -> Expr {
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
        let shaped = if pieces == 1 {
            self.operand(node.inner())
        } else if self.terms >= limits::TERMS || node.children().filter(is_prefix).count() > limits::TERMS {
            let problem =
                Problem::new("limit", format!("this expression is over the limit of {} terms", limits::TERMS));
            self.broken(node.span(), problem.at(node.span()).help("split it into several rules"))
        } else {
            stacker::maybe_grow(pieces * 4096 + (64 << 10), 32 << 20, || self.by_precedence(&node))
        };
        self.depth -= 1;
        self.terms = outer;
        shaped
    }

    fn by_precedence(&mut self, node: &Node) -> Expr {
        self.problems.extend(errors::sum_after_otherwise(node));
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

    fn postfix(&mut self, operand: Expr, node: Node) -> Expr {
        let (span, operand) = (operand.span.to(node.span()), Box::new(operand));
        let kind = match node.rule() {
            Rule::dot_field => ExprKind::Field(operand, node.name()),
            Rule::index => ExprKind::Index(operand, Box::new(self.expression_in(&node))),
            _ => ExprKind::Call(operand, self.expressions(&node)),
        };
        Expr { span, kind }
    }

    pub(super) fn operand(&mut self, node: Node) -> Expr {
        let span = node.span();
        let kind = match node.rule() {
            Rule::name | Rule::spaced_name | Rule::loose_name => Ok(ExprKind::Name(node.as_name().word)),
            Rule::number | Rule::fraction => number(&node).map(|number| ExprKind::Literal(Value::number(number))),
            Rule::quantity => quantity(&node).map(ExprKind::Literal),
            Rule::text => Ok(ExprKind::Text(node.as_text())),
            Rule::until => Ok(ExprKind::Literal(Value::Until(node.child(Rule::text).as_text().text))),
            Rule::list => Ok(ExprKind::List(self.expressions(&node))),
            Rule::dice | Rule::parenthesis => self.dice_or_parenthesis(&node),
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

    fn dice_or_parenthesis(&mut self, node: &Node) -> Result<ExprKind, Problem> {
        let head = node.find(Rule::dice_head);
        let inside = node.find(Rule::expression).map(|inside| self.expression(inside));
        let kind = match (head.as_ref().unwrap_or(node).find(Rule::die), inside) {
            (Some(die), count) => {
                let written = head.and_then(|head| head.find(Rule::digits));
                let term =
                    self.dice_term(written.map_or(1, |digits| digits.text().parse().unwrap_or(i64::MAX)), &die, node)?;
                ExprKind::Dice(count.map(Box::new), Box::new(term))
            }
            (None, inside) => inside.map_or(ExprKind::Broken, |inside| inside.kind),
        };
        let Some(unit) = node.find(Rule::unit) else { return Ok(kind) };
        let size = Expr { span: unit.span(), kind: ExprKind::Literal(one_unit(&unit)?) };
        Ok(ExprKind::Binary(
            Operator::Arithmetic(Arithmetic::Multiply),
            Box::new(Expr { span: node.span(), kind }),
            Box::new(size),
        ))
    }

    fn dice_term(&mut self, count: i64, die: &Node, whole: &Node) -> Result<dice::Term, Problem> {
        let piece = |rule| die.find(rule).map(|found| found.text().to_ascii_lowercase());
        let digits = |text: &str, unwritten: i64| match text.trim_start_matches(|letter: char| !letter.is_ascii_digit())
        {
            "" => unwritten,
            digits => digits.parse().unwrap_or(i64::MAX),
        };
        let keep = piece(Rule::keep).map_or(Keep::All, |keep| {
            let choose = match keep.get(..2) {
                Some("kl") => Keep::Lowest,
                Some("dh") => Keep::DropHighest,
                Some("dl") => Keep::DropLowest,
                _ => Keep::Highest,
            };
            choose(digits(&keep, 1))
        });
        let ranges = whole.find(Rule::counting).into_iter().flat_map(|counting| counting.all(Rule::pattern));
        Ok(dice::Term {
            count,
            die: match piece(Rule::sides).unwrap_or_default().as_str() {
                "f" => Die::Fate,
                "%" => Die::Sides(100),
                sides => Die::Sides(digits(sides, 6)),
            },
            keep,
            explosions: piece(Rule::explode).map_or(0, |depth| digits(&depth, dice::USUAL_EXPLOSIONS)),
            counting: ranges.map(|range| self.faces(range)).collect::<Result<_, _>>()?,
        })
    }

    fn faces(&mut self, node: Node) -> Result<(i64, i64), Problem> {
        fn face(expr: &Expr) -> Option<i64> {
            match &expr.kind {
                ExprKind::Literal(value) => value.as_whole(),
                ExprKind::Negative(inner) => face(inner).map(|face| -face),
                _ => None,
            }
        }
        let problem = Problem::new("dice", "faces to count are written as numbers")
            .at(node.span())
            .help("write `counting 8..10`");
        let faces = match self.pattern(node) {
            Pattern::Is(only) => face(&only).zip(face(&only)),
            Pattern::Range(low, high) => {
                low.as_ref().map_or(Some(i64::MIN), face).zip(high.as_ref().map_or(Some(i64::MAX), face))
            }
        };
        faces.ok_or(problem)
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
                    "table",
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
