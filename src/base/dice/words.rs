//! A term as it is written, so that it reads back the same; and in plain words, so that the user sees how it was read.

use super::{Chain, Die, Faces, Keep, Parameter, Sorting, Term, USUAL_EXPLOSIONS};
use crate::base::diagnostic::series;
use std::fmt;

/// A longer run of faces is told by its ends.
const FACES_NAMED: i64 = 3;

impl fmt::Display for Die {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            // Books read these two as digits.
            Self::Sides(sides @ (66 | 666)) => write!(f, "d[1..{sides}]"),
            Self::Sides(sides) => write!(f, "d{sides}"),
            Self::Fate => f.write_str("dF"),
            Self::Listed(ranges) => {
                write!(f, "d[{}]", ranges.iter().map(|&range| dotted(range)).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

impl fmt::Display for Keep {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::All => Ok(()),
            Self::Highest(n) => write!(f, "kh{}", Figure(*n)),
            Self::Lowest(n) => write!(f, "kl{}", Figure(*n)),
            Self::DropHighest(n) => write!(f, "dh{}", Figure(*n)),
            Self::DropLowest(n) => write!(f, "dl{}", Figure(*n)),
        }
    }
}

/// A number that touches dice. A minus there would subtract.
struct Figure(i64);

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0 < 0 { write!(f, "({})", self.0) } else { write!(f, "{}", self.0) }
    }
}

/// A range as `counting` and listed dice write it.
pub(crate) fn dotted(range: (i64, i64)) -> String {
    match range {
        (low, high) if low == high => low.to_string(),
        (i64::MIN, high) => format!("..{high}"),
        (low, i64::MAX) => format!("{low}.."),
        (low, high) => format!("{low}..{high}"),
    }
}

/// A modifier once for each of its ranges, which are one face or have one open end.
fn write_modifier(f: &mut fmt::Formatter, name: &str, faces: &Faces) -> fmt::Result {
    faces.0.iter().try_for_each(|&range| match range {
        (i64::MIN, high) => write!(f, "{name}<={}", Figure(high)),
        (low, i64::MAX) => write!(f, "{name}>={}", Figure(low)),
        (face, _) => write!(f, "{name}{}", Figure(face)),
    })
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Written { term: self, closes_counts: true }.fmt(f)
    }
}

struct Written<'a> {
    term: &'a Term,
    /// `counting 8..` is written `counting 8..10`.
    closes_counts: bool,
}

impl fmt::Display for Written<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let term = self.term;
        write!(f, "{}{}", term.count, term.die)?;
        write_modifier(f, if term.keeps_rerolling { "rr" } else { "ro" }, &term.rerolled)?;
        if let Some(least) = term.at_least {
            write!(f, "min{}", Figure(least))?;
        }
        if let Some(most) = term.at_most {
            write!(f, "max{}", Figure(most))?;
        }
        let bang = match term.chain {
            Chain::Plain => "!",
            Chain::Compound => "!!",
            Chain::Penetrating => "!p",
        };
        match term.explosions {
            0 => {}
            _ if term.exploding.is_empty() => f.write_str(bang)?,
            _ => write_modifier(f, bang, &term.exploding)?,
        }
        write!(f, "{}", term.keep)?;
        if !term.failing.is_empty() {
            write_modifier(f, "cs", &term.counting)?;
            write_modifier(f, "df", &term.failing)?;
        }
        match term.sorting {
            Some(Sorting::Rising) => f.write_str("sa")?,
            Some(Sorting::Falling) => f.write_str("sd")?,
            None => {}
        }
        match term.explosions {
            0 | USUAL_EXPLOSIONS => {}
            1 => f.write_str(" up to 1 time")?,
            limit => write!(f, " up to {limit} times")?,
        }
        if term.failing.is_empty() && !term.counting.is_empty() {
            let written = |&range: &(i64, i64)| dotted(if self.closes_counts { closed(term, range) } else { range });
            let ranges: Vec<String> = term.counting.0.iter().map(written).collect();
            write!(f, " counting {}", ranges.join(", "))?;
        }
        term.label.iter().try_for_each(|label| write!(f, "[{label}]"))
    }
}

/// A term with a formula, in brackets, for each of `parameters`.
pub(crate) fn with_formulas(model: &Term, parameters: &[Parameter], formulas: impl Iterator<Item = String>) -> String {
    // Each formula stands in the term as a figure too large to be there otherwise, and is then put in its place.
    const FIRST_MARK: i64 = 7_000_000_000_000_000_000;
    let mut term = Term { label: None, ..model.clone() };
    let mut marks = Vec::new();
    for ((&parameter, formula), mark) in parameters.iter().zip(formulas).zip((FIRST_MARK..).step_by(10)) {
        term.set(parameter, mark);
        marks.push(match parameter {
            Parameter::Face { offset, .. } if offset != 0 => {
                (mark.saturating_add(offset), format!("(({formula}) + {offset})"))
            }
            _ => (mark, format!("({formula})")),
        });
    }
    let mut text = Written { term: &term, closes_counts: false }.to_string();
    for (mark, formula) in marks {
        text = text.replace(&mark.to_string(), &formula);
    }
    text.extend(model.label.iter().map(|label| format!("[{label}]")));
    text
}

/// A counted range with the ends that a die gives it, unless the die has no end to speak of.
fn closed(term: &Term, range: (i64, i64)) -> (i64, i64) {
    let low = range.0.max(term.bounded(term.die.lowest()));
    let high = range.1.min(term.bounded(term.die.highest()));
    if term.chain == Chain::Plain && low <= high { (low, high) } else { range }
}

/// "1 and 2", "15 to 20", "8 or more".
pub(crate) fn named(ranges: impl IntoIterator<Item = (i64, i64)>) -> String {
    let names = ranges.into_iter().flat_map(|range| match range {
        (i64::MIN, high) => vec![format!("{high} or less")],
        (low, i64::MAX) => vec![format!("{low} or more")],
        (low, high) if (0..FACES_NAMED).contains(&high.saturating_sub(low)) => {
            (low..=high).map(|face| face.to_string()).collect()
        }
        (low, high) => vec![format!("{low} to {high}")],
    });
    series(names.collect::<indexmap::IndexSet<_>>(), "and")
}

pub(crate) fn faces_of(die: &Die) -> String {
    match die {
        Die::Listed(_) => named(die.ranges()),
        _ => format!("{} to {}", die.lowest(), die.highest()),
    }
}

pub(crate) fn kept(keep: Keep) -> Option<String> {
    let (verb, number) = match keep {
        Keep::All => return None,
        Keep::Highest(n) => ("keeping the highest", n),
        Keep::Lowest(n) => ("keeping the lowest", n),
        Keep::DropHighest(n) => ("dropping the highest", n),
        Keep::DropLowest(n) => ("dropping the lowest", n),
    };
    Some(if number == 1 { verb.into() } else { format!("{verb} {number}") })
}

/// "2d6, rerolling 1 and 2 once". `None` for dice that are only added up, and have no label.
pub(crate) fn in_words(term: &Term) -> Option<String> {
    let on_the_die = |faces: &Faces| {
        named(faces.0.iter().map(|&(low, high)| (low.max(term.die.lowest()), high.min(term.die.highest()))))
    };
    let mut phrases = Vec::new();
    if !term.rerolled.is_empty() {
        let how_often = if term.keeps_rerolling { "until another face shows" } else { "once" };
        phrases.push(format!("rerolling {} {how_often}", on_the_die(&term.rerolled)));
    }
    phrases.extend(term.at_least.map(|least| format!("each die at least {least}")));
    phrases.extend(term.at_most.map(|most| format!("each die at most {most}")));
    if term.explosions > 0 {
        let faces =
            if term.exploding.is_empty() { term.die.highest().to_string() } else { on_the_die(&term.exploding) };
        let times = if term.explosions == 1 { "once".into() } else { format!("up to {} times", term.explosions) };
        let chain = match term.chain {
            Chain::Plain => "",
            Chain::Compound => " into one die",
            Chain::Penetrating => " into one die, 1 less each time",
        };
        phrases.push(format!("exploding on {faces} {times}{chain}"));
    }
    phrases.extend(kept(term.keep));
    if !term.counting.is_empty() {
        let counts: Vec<String> = term.counting.0.iter().map(|&range| named([closed(term, range)])).collect();
        phrases.push(format!("counting {}", counts.join(", and separately ")));
    }
    if !term.failing.is_empty() {
        let faces = named(term.failing.0.iter().map(|&range| closed(term, range)));
        phrases.push(format!("less one for each {faces}"));
    }
    phrases.extend(term.sorting.map(|sorting| match sorting {
        Sorting::Rising => "sorted up".to_owned(),
        Sorting::Falling => "sorted down".to_owned(),
    }));
    phrases.extend(term.label.iter().map(|label| format!("labelled \"{label}\"")));
    (!phrases.is_empty()).then(|| format!("{}{}, {}", term.count, term.die, phrases.join(", ")))
}
