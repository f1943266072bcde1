//! A comparison as CSV, or as one HTML page with its plots drawn in.

use super::clean;
use super::odds::{SAMPLED, figure, is_sampled, mean_over, measures, number, point};
use crate::report::{Comparison, Datum, Figure, MeanOver};
use askama::Template;

/// The plot's corners, in the units of its `viewBox`.
const LEFT: f64 = 60.0;
const RIGHT: f64 = 610.0;
const TOP: f64 = 15.0;
const BOTTOM: f64 = 265.0;

#[derive(Template)]
#[template(path = "comparison.html", config = "src/render/askama.toml")]
struct Sheet<'a> {
    comparison: &'a Comparison,
    swept: String,
    sampled: Option<&'static str>,
    plots: Vec<Plot>,
}

struct Plot {
    name: String,
    /// Positions along each axis, with their labels.
    across: Vec<(String, String)>,
    up: Vec<(String, String)>,
    series: Vec<Series>,
    rows: Vec<(String, Vec<String>)>,
}

struct Series {
    /// An SVG path, broken where there is no figure. Empty where the points are not numbers, and so have no order.
    line: String,
    marks: Vec<Mark>,
}

struct Mark {
    x: String,
    y: String,
    /// For a bar: its path.
    bar: String,
    tip: String,
}

/// Round steps that cover `low..=high`.
fn ticks(low: f64, high: f64) -> Vec<f64> {
    let rough = (high - low).max(1e-9) / 5.0;
    let power = 10_f64.powf(rough.log10().floor());
    let step =
        [1.0, 2.0, 5.0, 10.0].into_iter().map(|factor| factor * power).find(|&step| step >= rough).unwrap_or(rough);
    let first = (low / step).floor() as i64;
    (first..=((high / step - 1e-9).ceil() as i64).max(first + 1)).map(|tick| tick as f64 * step).collect()
}

fn plot(comparison: &Comparison, name: String, rows: &[Vec<Option<&Figure>>]) -> Plot {
    let all = || rows.iter().flatten().flatten();
    let count = rows.len();
    let columns = comparison.alternatives.len();
    let unit = all().next().map_or("", |first| first.unit);
    let high = all().map(|own| own.value()).fold(0.0, f64::max);
    let ticks = ticks(all().map(|own| own.value()).fold(0.0, f64::min), if high > 0.0 { high } else { 1.0 });
    let y = |value: f64| BOTTOM - (BOTTOM - TOP) * (value - ticks[0]) / (ticks[ticks.len() - 1] - ticks[0]);
    let slot = (RIGHT - LEFT) / count as f64;
    let is_line = count > 2 && comparison.rows.iter().all(|row| matches!(row.at[..], [Datum::Whole(_)]));
    let x = |row: usize| LEFT + slot * (row as f64 + 0.5);
    let width = (slot * 0.8 / columns as f64).min(60.0);
    let series = (0..columns).map(|column| {
        let mut series = Series { line: String::new(), marks: Vec::new() };
        for (index, own) in rows.iter().enumerate().filter_map(|(index, row)| Some((index, row[column]?))) {
            let left = x(index) + width * (column as f64 - columns as f64 / 2.0);
            let top = y(own.value());
            let is_joined = index > 0 && rows[index - 1][column].is_some();
            series
                .line
                .extend(is_line.then(|| format!("{}{:.1} {top:.1}", if is_joined { 'L' } else { 'M' }, x(index))));
            let bar = if is_line {
                String::new()
            } else {
                format!("M{left:.1} {:.1}V{top:.1}h{:.1}V{:.1}z", y(0.0), width * 0.92, y(0.0))
            };
            let tip =
                format!("{} {}: {}", comparison.alternatives[column], point(&comparison.rows[index].at), figure(own));
            series.marks.push(Mark { x: format!("{:.1}", x(index)), y: format!("{top:.1}"), bar, tip });
        }
        series
    });
    let labels = comparison.rows.iter().enumerate().step_by(count.div_ceil(if is_line { 16 } else { 8 }));
    let cells = |row: &Vec<Option<&Figure>>| row.iter().map(|own| own.map_or("refused".into(), figure)).collect();
    Plot {
        name,
        across: labels.map(|(index, row)| (format!("{:.1}", x(index)), point(&row.at))).collect(),
        up: ticks
            .iter()
            .map(|&tick| (format!("{:.1}", y(tick)), number(tick, unit).replace(".00", "").replace(".0%", "%")))
            .collect(),
        series: series.collect(),
        rows: comparison.rows.iter().zip(rows).map(|(row, figures)| (point(&row.at), cells(figures))).collect(),
    }
}

/// One page that needs no other file, with a plot and a table for each measure.
pub fn html(comparison: &Comparison) -> String {
    let plots =
        measures(comparison).iter().map(|measure| plot(comparison, measure.heading(), &measure.figures)).collect();
    Sheet { comparison, swept: comparison.swept.join(", "), sampled: is_sampled(comparison).then_some(SAMPLED), plots }
        .render()
        .unwrap_or_default()
}

/// One row for each point and alternative. Chances lie between 0 and 1.
pub fn csv(comparison: &Comparison) -> String {
    // A spreadsheet would run a cell that starts like a formula.
    let text = |text: &str| {
        format!("{}{}", if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" }, clean(text))
    };
    let measures = measures(comparison);
    let is_sampled = is_sampled(comparison);
    let unusual_means = || {
        measures.iter().filter_map(|measure| Some((measure, measure.over.filter(|over| *over != MeanOver::default())?)))
    };

    let mut heading = comparison.swept.clone();
    heading.push("under".into());
    heading.extend(measures.iter().map(|measure| measure.title.clone()));
    heading.extend(unusual_means().map(|(measure, _)| format!("{} is taken", measure.title)));
    if is_sampled {
        heading.push("sampled trials".into());
        heading.extend(measures.iter().map(|measure| format!("± {}", measure.title)));
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut written = writer.write_record(heading.iter().map(|name| text(name)));

    for (index, row) in comparison.rows.iter().enumerate() {
        for (column, alternative) in comparison.alternatives.iter().enumerate() {
            let at = |value: &Datum| {
                if matches!(value, Datum::Whole(_)) { value.to_string() } else { text(&value.to_string()) }
            };
            let figures = || measures.iter().map(|measure| measure.figures[index][column]);
            let mut cells: Vec<String> = row.at.iter().map(at).collect();
            cells.push(text(alternative));
            cells.extend(figures().map(|own| own.map(|own| own.value().to_string()).unwrap_or_default()));
            cells.extend(unusual_means().map(|(_, over)| mean_over(over)));
            if is_sampled {
                cells.push(row.results[column].trials.map(|trials| trials.to_string()).unwrap_or_default());
                cells.extend(
                    figures()
                        .map(|own| own.and_then(|own| own.error).map(|error| error.to_string()).unwrap_or_default()),
                );
            }
            written = written.and(writer.write_record(cells));
        }
    }
    written.ok().and_then(|()| String::from_utf8(writer.into_inner().ok()?).ok()).unwrap_or_default()
}
