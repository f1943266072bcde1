//! Odds, comparisons and advice as text charts.

use super::{ACCENT, BOLD, DIM, Look, clean, hang, padded};
use crate::base::limits;
use crate::report::{Advice, Comparison, Datum, Distribution, Figure, MeanOver, Measured, Odds};
use anstyle::Style;
use unicode_width::UnicodeWidthStr;

/// A longer distribution of whole numbers is drawn in groups.
const ROWS: usize = 24;

pub(super) fn number(value: f64, unit: &str) -> String {
    match (unit, value * 100.0) {
        ("%", percent) if percent > 0.0 && percent < 0.05 => "<0.1%".into(),
        ("%", percent) if (99.95..100.0).contains(&percent) => ">99.9%".into(),
        ("%", percent) => format!("{percent:.1}%"),
        ("", _) => format!("{value:.2}"),
        _ => format!("{} {unit}", format!("{value:.1}").trim_end_matches(".0")),
    }
}

pub(super) fn figure(figure: &Figure) -> String {
    let error = figure
        .error
        .map(|error| if figure.is_chance() { format!(" ±{:.2}", error * 100.0) } else { format!(" ±{error:.3}") });
    format!("{}{}", number(figure.value(), figure.unit), error.unwrap_or_default())
}

pub(super) fn mean_over(over: MeanOver) -> String {
    let outcomes = match (over.leaves_out_refused, over.leaves_out_endless) {
        (false, false) => "over all outcomes",
        (true, false) => "over what is not refused",
        (false, true) => "over what ends",
        (true, true) => "over what ends and is not refused",
    };
    format!("{outcomes}{}", if over.counts_none_as_zero { ", with none as 0" } else { "" })
}

fn never_ends(is_sampled: bool) -> String {
    if is_sampled { format!("not over after {} tries", limits::TRIES) } else { Distribution::NEVER_ENDS.into() }
}

/// For a report that has figures with `±`.
pub(super) const SAMPLED: &str = "Figures with ± are SAMPLED, not exact; each ± is a 95% interval.";

fn bar(share: f64, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * (width * 8) as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

fn right(text: &str, width: usize) -> String {
    format!("{}{text}", " ".repeat(width.saturating_sub(text.width())))
}

pub(super) fn write_odds(out: &mut String, odds: &Odds, look: Look) {
    let how = match odds.trials {
        None => "exact".into(),
        Some(trials) if odds.fell_back => {
            format!("SAMPLED, not exact: there are too many ways for it to go; {trials} trials, ± at 95%")
        }
        Some(trials) => format!("sampled: {trials} trials, ± at 95%"),
    };
    hang(out, "", 0, &format!("Odds of {} ({how})", odds.question), look, BOLD);
    for words in &odds.read_as {
        hang(out, "", 2, &format!("read as {words}"), look, DIM);
    }
    let exactly = |own: &Figure| {
        let fraction = (odds.wants_fractions && own.error.is_none()).then(|| own.fraction());
        let is_telling = |fraction: &String| !fraction.chars().all(|digit| digit.is_ascii_digit());
        fraction.filter(is_telling).map(|fraction| format!(" = {fraction}")).unwrap_or_default()
    };
    if let Some(refused) = &odds.refused {
        *out += &format!("refused: {}{}\n", figure(refused), exactly(refused));
    }
    if let Some(never) = &odds.never_ends {
        *out += &format!("{}: {}{}\n", never_ends(odds.trials.is_some()), figure(never), exactly(never));
    }
    for distribution in odds.distributions.iter().filter(|distribution| distribution.name != Distribution::REFUSED) {
        let name = look.paint(BOLD, &clean(&distribution.name));
        match (&distribution.expected, &distribution.outcomes[..]) {
            (Some(chance), _) if chance.is_chance() => {
                *out += &format!("{name}: {}{}\n", figure(chance), exactly(chance))
            }
            (Some(alone), []) if distribution.mean_over.is_none() => {
                *out += &format!("{name}: {}{}\n", figure(alone), exactly(alone))
            }
            (None, []) => *out += &format!("{name}: none\n"),
            (_, [(only, _)]) if !matches!(only, Datum::Word(_)) || distribution.mean_over.is_none() => {
                *out += &format!("{name}: {}\n", clean(&only.to_string()))
            }
            (mean, _) => {
                *out += &format!(
                    "{name}{}\n",
                    mean.as_ref()
                        .zip(distribution.mean_over)
                        .map(|(mean, over)| format!(": mean {}{} {}", figure(mean), exactly(mean), mean_over(over)))
                        .unwrap_or_default()
                );
                write_chart(out, distribution, odds.wants_fractions, look);
            }
        }
    }
    if odds.distributions.is_empty() {
        *out += "The dice decide no field. Ask for something else with `for`.\n";
    }
    if odds.more_fields > 0 {
        *out += &format!(
            "and {}: ask for one with `for`\n",
            crate::base::diagnostic::counted(odds.more_fields, "more field")
        );
    }
}

/// The label, chance and text of each row.
fn rows(distribution: &Distribution, wants_fractions: bool) -> Vec<(String, f64, String)> {
    let alone =
        |(value, chance): &(Datum, Figure)| (clean(&value.to_string()).into_owned(), chance.value(), figure(chance));
    let (whole, others): (Vec<_>, Vec<_>) =
        distribution.outcomes.iter().partition(|outcome| matches!(outcome.0, Datum::Whole(_)));
    if wants_fractions {
        return distribution.outcomes.iter().map(alone).collect();
    }
    // `none`, `refused` and `never ends` come last, and keep their rows however many go before them.
    let at_most = |most: usize, outcomes: &[&(Datum, Figure)]| {
        let last = outcomes.len().saturating_sub(3);
        if last <= most + 1 {
            return outcomes.iter().copied().map(alone).collect::<Vec<_>>();
        }
        let rest = outcomes[most..last].iter().map(|(_, chance)| chance.value()).sum();
        let lump = (format!("{} more", last - most), rest, number(rest, "%"));
        outcomes[..most]
            .iter()
            .copied()
            .map(alone)
            .chain([lump])
            .chain(outcomes[last..].iter().copied().map(alone))
            .collect()
    };
    if whole.len() <= ROWS {
        return at_most(4 * ROWS, &distribution.outcomes.iter().collect::<Vec<_>>());
    }
    // The far tails are one row each, and the rest is cut into equal groups.
    let chances: Vec<f64> = whole.iter().map(|outcome| outcome.1.value()).collect();
    let tail = |chances: &mut dyn Iterator<Item = &f64>| {
        chances
            .scan(0.0, |sum, chance| Some(std::mem::replace(sum, *sum + chance) + chance))
            .take_while(|sum| *sum < 0.0005)
            .count()
    };
    let low = tail(&mut chances.iter());
    let high = chances.len() - tail(&mut chances.iter().rev());
    let size = (high - low).div_ceil(ROWS - 2).max(1);
    let groups = std::iter::once(0..low)
        .chain((low..high).step_by(size).map(|first| first..high.min(first + size)))
        .chain(std::iter::once(high..chances.len()));
    let group = |range: std::ops::Range<usize>| {
        let first = &whole[range.start].0;
        let last = &whole[range.end - 1].0;
        let chance = chances[range.clone()].iter().sum();
        (if range.len() == 1 { first.to_string() } else { format!("{first}..{last}") }, chance, number(chance, "%"))
    };
    groups.filter(|range| !range.is_empty()).map(group).chain(at_most(ROWS, &others)).collect()
}

fn write_chart(out: &mut String, distribution: &Distribution, wants_fractions: bool, look: Look) {
    let rows = rows(distribution, wants_fractions);
    let [labels, figures] = [|row: &(String, f64, String)| row.0.width(), |row: &(String, f64, String)| row.2.width()]
        .map(|width| rows.iter().map(width).max().unwrap_or(0));
    let most = rows.iter().map(|row| row.1).fold(0.0, f64::max);
    for (index, (label, chance, text)) in rows.iter().enumerate() {
        let end = if wants_fractions {
            distribution.outcomes[index].1.fraction()
        } else {
            look.paint(ACCENT, &bar(chance / most, 36))
        };
        *out += format!("  {}  {}  {end}", right(label, labels), right(text, figures)).trim_end();
        out.push('\n');
    }
}

/// One measure of a comparison.
pub(super) struct Measure<'a> {
    pub title: String,
    /// For a mean.
    pub over: Option<MeanOver>,
    /// For each row and alternative. What is always refused has none, since 0 would make it look cheap.
    pub figures: Vec<Vec<Option<&'a Figure>>>,
}

impl Measure<'_> {
    pub fn heading(&self) -> String {
        self.over.map_or(self.title.clone(), |over| format!("{}, {}", self.title, mean_over(over)))
    }
}

/// Each measure; and the chance of refusal, if there ever is one.
pub(super) fn measures(comparison: &Comparison) -> Vec<Measure<'_>> {
    let results = || comparison.rows.iter().flat_map(|row| &row.results);
    let mut measures = Vec::new();
    for (index, name) in comparison.measures.iter().enumerate() {
        let figures = grid(comparison, |result| result.measures[index].expected.as_ref());
        let is_chance = figures.iter().flatten().flatten().any(|figure| figure.is_chance());
        let over = results().filter_map(|result| result.measures[index].mean_over).reduce(|a, b| MeanOver {
            leaves_out_refused: a.leaves_out_refused || b.leaves_out_refused,
            leaves_out_endless: a.leaves_out_endless || b.leaves_out_endless,
            counts_none_as_zero: a.counts_none_as_zero || b.counts_none_as_zero,
        });
        let title = match is_chance {
            _ if name.contains("chance(") || name.contains("mean(") => name.clone(),
            true => format!("chance: {name}"),
            false => format!("mean {name}"),
        };
        measures.push(Measure { title, over: over.filter(|_| !is_chance), figures });
    }
    let is_asked_for = comparison.measures.iter().any(|name| name == Distribution::REFUSED);
    if !is_asked_for && results().any(|result| result.refused.value() > 0.0) {
        let figures = grid(comparison, |result| Some(&result.refused));
        measures.push(Measure { title: "chance: refused".into(), over: None, figures });
    }
    if results().filter_map(|result| result.never_ends.as_ref()).any(|never| never.value() > 0.0) {
        let figures = grid(comparison, |result| result.never_ends.as_ref());
        measures.push(Measure {
            title: format!("chance: {}", never_ends(is_sampled(comparison))),
            over: None,
            figures,
        });
    }
    measures
}

fn grid<'a>(
    comparison: &'a Comparison,
    of: impl Fn(&'a Measured) -> Option<&'a Figure>,
) -> Vec<Vec<Option<&'a Figure>>> {
    comparison.rows.iter().map(|row| row.results.iter().map(&of).collect()).collect()
}

pub(super) fn is_sampled(comparison: &Comparison) -> bool {
    comparison.rows.iter().flat_map(|row| &row.results).any(|result| result.trials.is_some())
}

pub(super) fn point(at: &[Datum]) -> String {
    at.iter().map(Datum::to_string).collect::<Vec<_>>().join(", ")
}

pub(super) fn write_comparison(out: &mut String, comparison: &Comparison, look: Look) {
    let over =
        if comparison.swept.is_empty() { String::new() } else { format!(", over {}", comparison.swept.join(" and ")) };
    hang(out, "", 0, &format!("Comparing {}{over}", comparison.question), look, BOLD);
    if is_sampled(comparison) {
        hang(out, "", 0, SAMPLED, look, Style::new());
    }
    let points: Vec<String> = comparison.rows.iter().map(|row| clean(&point(&row.at)).into()).collect();
    let lead = points.iter().map(|point| point.width()).max().unwrap_or(0);
    let column = (super::WIDTH.saturating_sub(lead + 2) / comparison.alternatives.len()).clamp(12, 38) - 2;
    let titles: Vec<String> = comparison.alternatives.iter().map(|title| clean(title).into()).collect();
    let letter = |index: usize| char::from(b'A' + (index % 26) as u8).to_string();
    let are_short = titles.iter().all(|title| title.width() <= column);
    titles
        .iter()
        .enumerate()
        .filter(|_| !are_short)
        .for_each(|(index, title)| hang(out, &format!("  {}: ", letter(index)), 5, title, look, Style::new()));
    for measure in measures(comparison) {
        let name = measure.heading();
        let rows = measure.figures;
        let heading: String = titles
            .iter()
            .enumerate()
            .map(|(index, title)| {
                format!("  {}", padded(&if are_short { title.clone() } else { letter(index) }, column))
            })
            .collect();
        *out += &format!(
            "{}\n{}\n",
            look.paint(BOLD, &clean(&name)),
            look.paint(DIM, format!("  {}{heading}", " ".repeat(lead)).trim_end())
        );
        let all = || rows.iter().flatten().flatten();
        let most = all().map(|own| own.value().abs()).fold(f64::MIN_POSITIVE, f64::max);
        let width = all().map(|own| figure(own).width()).max().unwrap_or(1);
        let room = column.saturating_sub(width + 1);
        for (point, row) in points.iter().zip(&rows) {
            let cell = |own: &Option<&Figure>| {
                let drawn = own.map(|own| bar(own.value().abs() / most, room)).unwrap_or_default();
                format!(
                    "  {} {}{}",
                    right(&own.map_or("-".into(), figure), width),
                    look.paint(ACCENT, &drawn),
                    " ".repeat(room - drawn.width())
                )
            };
            *out += format!("  {}{}", right(point, lead), row.iter().map(cell).collect::<String>()).trim_end();
            out.push('\n');
        }
    }
}

pub(super) fn write_advice(out: &mut String, advice: &Advice, look: Look) {
    let found = match (advice.unbeaten, advice.choices.len()) {
        (0, _) => "none is sure to meet the condition".into(),
        (all, shown) if all > shown => format!("nothing beats {all} of them, and these {shown} show their range"),
        _ => "nothing beats these".into(),
    };
    hang(out, "", 0, &format!("Advice on {}", advice.question), look, BOLD);
    hang(
        out,
        "",
        0,
        &format!(
            "For {}. Of {} that the rules allow, {found}.",
            advice.goals.join(", "),
            crate::base::diagnostic::counted(advice.tried, "choice")
        ),
        look,
        Style::new(),
    );
    let figures = || advice.choices.iter().flat_map(|(_, figures)| figures);
    if figures().any(|figure| !figure.is_chance()) {
        hang(out, "", 0, "Means are over all outcomes, with none as 0.", look, DIM);
    }
    if figures().any(|figure| figure.error.is_some()) {
        hang(out, "", 0, SAMPLED, look, Style::new());
    }
    let names: Vec<String> =
        advice.goals.iter().map(|goal| clean(goal.split_once(' ').map_or("", |goal| goal.1)).into()).collect();
    for (command, figures) in &advice.choices {
        let figures: Vec<String> =
            names.iter().zip(figures).map(|(name, own)| format!("{name} {}", figure(own))).collect();
        *out += &format!("  {}\n      {}\n", look.paint(ACCENT, &clean(command)), figures.join(", "));
    }
    if !advice.not_tried.is_empty() {
        hang(
            out,
            "",
            0,
            &format!("Not tried: {}. Name some after `over`, or give them.", advice.not_tried.join(", ")),
            look,
            DIM,
        );
    }
}
