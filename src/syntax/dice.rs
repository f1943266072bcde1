//! Reads one term of dice with its modifiers.

use super::ast::{self, Expr, ExprKind};
use super::problems::{Ambiguity, DiceError, Meaning, Reading, SyntaxError};
use super::remarks::Remark;
use super::{Input, Node, Rule, readings};
use crate::base::dice::{Chain, Die, End, FaceUse, Keep, Parameter, Sorting, Term, USUAL_EXPLOSIONS, words};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::unit;

type Read<T = ()> = Result<T, Problem>;

/// After `2d`, one of these alone in brackets is as likely its sides as an armour divisor.
const USUAL_SIDES: [&str; 5] = ["4", "6", "8", "12", "20"];

/// Digits with perhaps a sign. Too many of them are left for a limit to refuse.
pub(super) fn figure(text: &str) -> i64 {
    let size = text.trim_start_matches(|letter: char| !letter.is_ascii_digit()).parse().unwrap_or(i64::MAX);
    if text.starts_with(['-', '−', '–']) { -size } else { size }
}

fn keep_named(name: &str, number: i64) -> Option<Keep> {
    match name.to_ascii_lowercase().as_str() {
        "kh" | "k" => Some(Keep::Highest(number)),
        "kl" => Some(Keep::Lowest(number)),
        "dh" | "ph" => Some(Keep::DropHighest(number)),
        "dl" | "pl" | "d" => Some(Keep::DropLowest(number)),
        _ => None,
    }
}

/// What follows the brace in `{1d8, 1d6}kh1`.
pub(super) fn group_keep(node: &Node) -> Read<Keep> {
    let number = node.find(Rule::digits).map_or(1, |digits| figure(digits.text()));
    let keep = keep_named(node.inner().text(), number).filter(|_| !node.has(Rule::formula));
    keep.ok_or_else(|| Problem::of(SyntaxError::FormulaInGroupKeep).at(node.span()))
}

/// What stands inside `[[1d20 + 5]]`, if this list is such a roll.
pub(super) fn inline_roll(list: &Node, items: &mut [Expr]) -> Option<Expr> {
    let [Expr { kind: ExprKind::List(inner), .. }] = items else { return None };
    let [roll] = &mut inner[..] else { return None };
    if !list.text().starts_with("[[") || roll.dice_mut().is_empty() {
        return None;
    }
    inner.pop()
}

/// `node` holds the die and its clauses. `count` is the formula before it, if there is one.
pub(super) fn read(input: Input, remarks: &mut Vec<Remark>, node: &Node, count: Option<Expr>) -> Read<ExprKind> {
    let head = node.find(Rule::dice_head).unwrap_or_else(|| node.clone());
    let die = head.find(Rule::die).unwrap_or_else(|| head.child(Rule::lone_die));
    let written_count = head.find(Rule::digits).map_or(1, |digits| figure(digits.text()));
    let dice = ast::Dice {
        term: Term::plain(written_count, Die::Sides(6)),
        formulas: count.map(|count| (Parameter::Count, count)).into_iter().collect(),
        head: Span { end: die.span().end, ..node.span() },
    };
    let mut reader = Reader { input, remarks, dice, last: None };
    reader.read(node, &die)?;
    Ok(ExprKind::Dice(Box::new(reader.dice)))
}

struct Reader<'b, 'a> {
    /// Gets the armour divisor of `6d(2)`.
    remarks: &'b mut Vec<Remark>,
    input: Input<'a>,
    dice: ast::Dice,
    /// The keep, drop or count, which must come last.
    last: Option<Span>,
}

impl Reader<'_, '_> {
    fn read(&mut self, node: &Node, die: &Node) -> Read {
        if die.has(Rule::stray) {
            return Err(self.stray_letters());
        }
        if let Some(sides) = die.find(Rule::sides) {
            self.sides(&sides, die, node)?;
        }
        for modifier in die.all(Rule::modifier) {
            self.modifier(&modifier)?;
        }
        for clause in node.children() {
            match clause.rule() {
                Rule::counting => self.counting(&clause)?,
                Rule::explosion_limit => self.explosion_limit(&clause)?,
                _ => {}
            }
        }
        let term = &self.dice.term;
        let has_several = readings::keeps_several(term, !self.has_formula(Parameter::Count));
        let has_sides = die.find(Rule::sides).is_some_and(|sides| !sides.has(Rule::formula));
        if let Some(problem) = readings::touching(self.input, self.dice.head, term, has_several, has_sides) {
            return Err(problem);
        }
        // The compiler checks every other term, once it knows its formulas.
        if self.input.mode.is_trial && self.dice.formulas.is_empty() {
            term.check_as_written().map_err(|_| Problem::of(DiceError::Impossible))?;
        }
        Ok(())
    }

    fn has_formula(&self, parameter: Parameter) -> bool {
        self.dice.formulas.iter().any(|(own, _)| *own == parameter)
    }

    /// Refuses the term, and offers it with `part` written in each of these ways.
    fn refusal(&self, part: Span, why: Ambiguity, readings: impl IntoIterator<Item = Reading>) -> Problem {
        let head = self.dice.head;
        let rewrite = |reading: Reading| reading.meaning.written(self.input.replacing(head, part, &reading.text));
        readings::refusal(self.input, head, why, readings.into_iter().map(rewrite))
    }

    fn stray_letters(&self) -> Problem {
        let text = self.input.written(self.dice.head);
        let start = text.trim_end_matches(char::is_alphabetic).len();
        let letters = &text[start..];
        let part = self.dice.head.part(start, text.len());
        let is_advantage = ["adv", "dis", "advantage", "disadvantage"].contains(&letters.to_lowercase().as_str());
        match letters {
            "s" | "S" => {
                let readings = [Meaning::Seconds.written(" s"), Meaning::Sort.written("sa")];
                self.refusal(part, Ambiguity::SecondsOrSorted, readings)
            }
            _ if is_advantage || unit::named(letters).is_some() => {
                self.refusal(part, Ambiguity::TouchingLetters, [Meaning::Evident.written(format!(" {letters}"))])
            }
            _ => self.refusal(part, Ambiguity::UnknownLetters, [Meaning::Label.written(format!("[{letters}]"))]),
        }
    }

    /// Sets a figure of the term from digits, or leaves it to a formula.
    fn set(&mut self, parameter: Parameter, node: &Node) -> Read {
        if node.rule() != Rule::formula {
            self.dice.term.set(parameter, figure(node.text()));
            return Ok(());
        }
        let formula = super::parse_in(Input { text: node.text(), whole: node.span(), ..self.input })?;
        self.dice.formulas.push((parameter, formula));
        Ok(())
    }

    fn sides(&mut self, sides: &Node, die: &Node, whole: &Node) -> Read {
        if let Some(formula) = sides.find(Rule::formula) {
            return self.bracket_after_d(&formula, die);
        }
        let text = sides.text();
        self.dice.term.die = match text {
            "%" | "00" => Die::Sides(100),
            "f" | "F" => Die::Fate,
            "66" | "666" => {
                let is_count_rolled = self.dice.formulas.iter_mut().any(|(_, count)| !count.dice_mut().is_empty());
                let is_plain = !is_count_rolled && !die.has(Rule::modifier) && !whole.has(Rule::counting);
                return Err(readings::digit_dice(self.input, self.dice.head, sides.span(), is_plain));
            }
            _ if sides.has(Rule::digits) => Die::Sides(figure(text)),
            _ => {
                let range = |faces: Node| {
                    let low = figure(faces.inner().text());
                    (low, faces.children().nth(1).map_or(low, |high| figure(high.text())))
                };
                Die::Listed(sides.all(Rule::listed_faces).map(range).collect())
            }
        };
        Ok(())
    }

    /// `2d(n + 2)` gives the sides, and `6d(2)` an armour divisor.
    fn bracket_after_d(&mut self, formula: &Node, die: &Node) -> Read {
        let inside = formula.text()[1..formula.text().len() - 1].trim();
        let is_lone_number = crate::base::value::Number::parse(inside).is_some() && !inside.starts_with(['+', '-']);
        if !is_lone_number || die.rule() == Rule::lone_die {
            return self.set(Parameter::Sides, formula);
        }
        if USUAL_SIDES.contains(&inside) {
            let readings = [Meaning::Sides.written(inside), Meaning::Divisor.written(format!("6 ({inside})"))];
            return Err(self.refusal(formula.span(), Ambiguity::SidesOrDivisor, readings));
        }
        self.remarks.push(Remark::divisor(formula.span()));
        Ok(())
    }

    fn modifier(&mut self, modifier: &Node) -> Read {
        let first = modifier.inner();
        let name = first.text().to_ascii_lowercase();
        match first.rule() {
            Rule::sorting => {
                self.dice.term.sorting = Some(if name == "sa" { Sorting::Rising } else { Sorting::Falling });
                return Ok(());
            }
            Rule::bare_target => return Err(self.bare_target(&first)),
            Rule::keep => return self.keep(&first),
            _ if matches!(name.as_str(), "cs" | "cf" | "df") => return self.count(&name, modifier),
            _ => {}
        }
        if let Some(last) = self.last {
            let earlier = self.input.written(Span { end: modifier.span().start, ..last });
            let readings = [
                Meaning::ApplyFirst.written(format!("{}{earlier}", modifier.text())),
                Meaning::LeaveOut.written(earlier),
            ];
            return Err(self.refusal(last.to(modifier.span()), Ambiguity::Order, readings));
        }
        match name.as_str() {
            "min" | "mi" | "max" | "ma" => self.bound(&name, modifier),
            "r" | "ro" | "rr" => self.reroll(&name, modifier),
            _ => self.explode(&name, modifier),
        }
    }

    fn comes_last(&mut self, node: &Node) -> Read {
        match self.last.replace(node.span()) {
            Some(_) => Err(Problem::of(DiceError::SecondKeep).at(node.span())),
            None => Ok(()),
        }
    }

    fn keep(&mut self, keep: &Node) -> Read {
        let number = keep.children().nth(1);
        let Some(choice) = keep_named(keep.inner().text(), 1) else {
            let number = number.map_or("1", |number| number.text());
            let readings = [
                Meaning::DropLowest.written(format!("dl{number}")),
                Meaning::CountShowing.written(format!(" counting {number}")),
            ];
            return Err(self.refusal(keep.span(), Ambiguity::AvraeDrop, readings));
        };
        self.comes_last(keep)?;
        self.dice.term.keep = choice;
        number.map_or(Ok(()), |number| self.set(Parameter::Kept, &number))
    }

    fn bound(&mut self, name: &str, modifier: &Node) -> Read {
        let term = &mut self.dice.term;
        let (bound, parameter) = match name {
            "min" | "mi" => (&mut term.at_least, Parameter::AtLeast),
            _ => (&mut term.at_most, Parameter::AtMost),
        };
        if bound.replace(0).is_some() {
            return Err(Problem::of(DiceError::SecondBound).at(modifier.span()));
        }
        modifier.children().next_back().map_or(Ok(()), |figure| self.set(parameter, &figure))
    }

    /// Adds the faces that a modifier names. Says whether it names any.
    fn faces(&mut self, of: FaceUse, modifier: &Node) -> Read<bool> {
        let Some(face) = modifier.children().skip(1).last() else { return Ok(false) };
        let (end, offset) = match relation_of(modifier) {
            ">=" | "≥" => (End::Low, 0),
            ">" => (End::Low, 1),
            "<=" | "≤" => (End::High, 0),
            "<" => (End::High, -1),
            _ => (End::Both, 0),
        };
        let range = self.new_range(of);
        self.set(Parameter::Face { of, range, end, offset }, &face).map(|()| true)
    }

    fn new_range(&mut self, of: FaceUse) -> usize {
        let ranges = &mut self.dice.term.faces_mut(of).0;
        ranges.push((i64::MIN, i64::MAX));
        ranges.len() - 1
    }

    fn reroll(&mut self, name: &str, modifier: &Node) -> Read {
        let faces = &modifier.text()[name.len()..];
        if faces == "<2" {
            let name = if name == "r" { "rr" } else { name };
            let readings = [
                Meaning::RerollOneAndTwo.written(format!("{name}<=2")),
                Meaning::RerollOnlyOne.written(format!("{name}1")),
            ];
            return Err(self.refusal(modifier.span(), Ambiguity::RerollBelowTwo, readings));
        }
        if name == "r" {
            let readings = [
                Meaning::RerollOnce.written(format!("ro{faces}")),
                Meaning::RerollAlways.written(format!("rr{faces}")),
            ];
            return Err(self.refusal(modifier.span(), Ambiguity::RerollOnceOrAlways, readings));
        }
        let term = &mut self.dice.term;
        if !term.rerolled.is_empty() && term.keeps_rerolling != (name == "rr") {
            return Err(Problem::of(DiceError::MixedRerolls).at(modifier.span()));
        }
        term.keeps_rerolling = name == "rr";
        if !self.faces(FaceUse::Rerolled, modifier)? {
            let lowest = self.dice.term.die.lowest();
            self.dice.term.rerolled.0.push((lowest, lowest));
        }
        Ok(())
    }

    fn explode(&mut self, name: &str, modifier: &Node) -> Read {
        let relation = relation_of(modifier);
        let written = &modifier.text()[name.len() + relation.len()..];
        if name.starts_with('!') && matches!(relation, "<" | ">") {
            let step = if relation == ">" { 1 } else { -1 };
            let strict = match modifier.find(Rule::signed_digits) {
                Some(face) => figure(face.text()).saturating_add(step).to_string(),
                None => format!("({written} {step:+})"),
            };
            let readings = [
                Meaning::LeaveOut.written(format!("{name}{relation}={strict}")),
                Meaning::Include.written(format!("{name}{relation}={written}")),
            ];
            return Err(self.refusal(modifier.span(), Ambiguity::StrictExplosion, readings));
        }
        if name == "x" && relation.is_empty() && modifier.has(Rule::formula) {
            let readings = [
                Meaning::Multiply.written(format!(" * {written}")),
                Meaning::ExplodeOnFace.written(format!("!{written}")),
            ];
            return Err(self.refusal(modifier.span(), Ambiguity::MultiplyOrExplode, readings));
        }
        let chain = match name {
            "!!" => Chain::Compound,
            "!p" => Chain::Penetrating,
            _ => Chain::Plain,
        };
        let limit = if name == "xo" { 1 } else { USUAL_EXPLOSIONS };
        let term = &mut self.dice.term;
        let adds_a_face = !written.is_empty() && !term.exploding.is_empty();
        if term.explosions > 0 && !(adds_a_face && term.chain == chain && term.explosions == limit) {
            return Err(Problem::of(DiceError::SecondExplosion).at(modifier.span()));
        }
        term.chain = chain;
        term.explosions = limit;
        self.faces(FaceUse::Exploding, modifier).map(drop)
    }

    /// `cs`, `cf` and `df`.
    fn count(&mut self, name: &str, modifier: &Node) -> Read {
        if modifier.children().nth(1).is_none() {
            return Err(Problem::of(DiceError::CountWithoutFaces).at(modifier.span()));
        }
        if name == "df" {
            if self.dice.term.counting.is_empty() {
                return Err(Problem::of(DiceError::FailuresWithoutCount).at(modifier.span()));
            }
            return self.faces(FaceUse::Failing, modifier).map(drop);
        }
        let is_one_die = self.dice.term.count == 1 && !self.has_formula(Parameter::Count);
        if name == "cf" || is_one_die {
            let face = modifier.children().next_back().filter(|face| face.rule() != Rule::formula);
            let (low, high) = readings::faces_named(relation_of(modifier), face.map_or(1, |face| figure(face.text())));
            let is_top = low == self.dice.term.die.highest() && self.dice.term.chain == Chain::Plain;
            let faces = words::dotted(if is_top { (low, low) } else { (low, high) });
            let readings = [Meaning::Count.written(format!(" counting {faces}")), Meaning::PlainRoll.written("")];
            return Err(self.refusal(modifier.span(), Ambiguity::CountOrCritical, readings));
        }
        self.comes_last(modifier)?;
        self.faces(FaceUse::Counted, modifier).map(drop)
    }

    /// `6d6=6` and `10d10>7f1`.
    fn bare_target(&self, target: &Node) -> Problem {
        let relation = target.inner().text();
        let face = figure(target.child(Rule::digits).text());
        let Some(failing) = target.find(Rule::failing_faces) else {
            let dice = Span { end: target.span().start, ..self.dice.head };
            return readings::count_or_comparison(self.input, dice, self.dice.head, relation, face);
        };
        let inclusive = |relation: &str| relation.replace('=', "").replace('<', "<=").replace('>', ">=");
        let failing = inclusive(failing.text());
        let faces = words::dotted(readings::faces_named(&inclusive(relation), face));
        let readings = [
            Meaning::CountLessFailures.written(format!("cs{}{face}df{failing}", inclusive(relation))),
            Meaning::Successes.written(format!(" counting {faces}")),
        ];
        self.refusal(target.span(), Ambiguity::Roll20Count, readings)
    }

    fn counting(&mut self, clause: &Node) -> Read {
        self.comes_last(clause)?;
        for faces in clause.all(Rule::face_range) {
            let range = self.new_range(FaceUse::Counted);
            let sign = faces.children().find(|child| matches!(child.rule(), Rule::face_dots | Rule::k_or | Rule::k_up));
            for face in faces.children().filter(|child| matches!(child.rule(), Rule::signed_digits | Rule::formula)) {
                let end = match &sign {
                    None => End::Both,
                    Some(sign) if face.start() < sign.start() && !faces.has(Rule::k_less) => End::Low,
                    Some(_) => End::High,
                };
                self.set(Parameter::Face { of: FaceUse::Counted, range, end, offset: 0 }, &face)?;
            }
        }
        Ok(())
    }

    fn explosion_limit(&mut self, clause: &Node) -> Read {
        if self.dice.term.explosions == 0 {
            return Err(Problem::of(DiceError::LimitWithoutExplosion).at(clause.span()));
        }
        let limit = clause.find(Rule::digits).unwrap_or_else(|| clause.child(Rule::formula));
        self.set(Parameter::Explosions, &limit)
    }
}

fn relation_of<'a>(modifier: &Node<'a>) -> &'a str {
    modifier.find(Rule::relation).map_or("", |relation| relation.text())
}
