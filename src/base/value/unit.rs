//! Units of time and length. Durations are held in seconds, distances in yards.

use super::{Number, Scale};

/// What an amount measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// A bare number.
    Plain,
    /// Seconds.
    Time,
    /// Yards.
    Length,
    /// One that a system declares, in its first unit.
    #[serde(skip)]
    Declared(Scale),
}

struct Unit {
    /// The singular and the plural that we print, then other spellings.
    spellings: &'static [&'static str],
    measure: Measure,
    size: (i128, i128),
}

const DAY: i128 = 86_400;

const fn unit(spellings: &'static [&'static str], measure: Measure, size: (i128, i128)) -> Unit {
    Unit { spellings, measure, size }
}

const UNITS: [Unit; 12] = [
    unit(&["year", "years", "yr", "yrs"], Measure::Time, (365 * DAY, 1)),
    unit(&["month", "months"], Measure::Time, (30 * DAY, 1)),
    unit(&["week", "weeks", "wk", "wks"], Measure::Time, (7 * DAY, 1)),
    unit(&["day", "days"], Measure::Time, (DAY, 1)),
    unit(&["hour", "hours", "h", "hr", "hrs"], Measure::Time, (3600, 1)),
    unit(&["min", "min", "mins", "minute", "minutes"], Measure::Time, (60, 1)),
    unit(&["s", "s", "sec", "secs", "second", "seconds"], Measure::Time, (1, 1)),
    unit(&["mile", "miles", "mi"], Measure::Length, (1760, 1)),
    unit(&["yd", "yd", "yds", "yard", "yards"], Measure::Length, (1, 1)),
    unit(&["ft", "ft", "foot", "feet"], Measure::Length, (1, 3)),
    unit(&["km", "km", "kilometre", "kilometres", "kilometer", "kilometers"], Measure::Length, (1_250_000, 1143)),
    unit(&["m", "m", "metre", "metres", "meter", "meters"], Measure::Length, (1250, 1143)),
];

impl Unit {
    fn size(&self) -> Number {
        Number::ratio(self.size.0, self.size.1).unwrap_or(Number::ONE)
    }

    fn spell(&self, count: Number) -> String {
        format!("{count} {}", self.spellings[usize::from(count > Number::ONE || count == Number::ZERO)])
    }
}

/// The size and measure of the unit with this spelling.
pub(crate) fn named(spelling: &str) -> Option<(Number, Measure)> {
    let unit = UNITS.iter().find(|unit| unit.spellings.iter().any(|known| known.eq_ignore_ascii_case(spelling)))?;
    Some((unit.size(), unit.measure))
}

pub(crate) fn spellings() -> impl Iterator<Item = &'static str> {
    UNITS.iter().flat_map(|unit| unit.spellings).copied()
}

/// The unit that amounts of a measure are held in; empty for plain numbers.
pub(crate) fn base(measure: Measure) -> &'static str {
    match measure {
        Measure::Plain => "",
        Measure::Time => "s",
        Measure::Length => "yd",
        Measure::Declared(scale) => scale.base_unit(),
    }
}

/// An amount in the unit that suits it, spelled so that it reads back exactly.
pub(crate) fn spell(amount: Number, measure: Measure) -> String {
    if let Measure::Declared(scale) = measure {
        return scale.spell(amount);
    }
    let units = || UNITS.iter().filter(|unit| unit.measure == measure);
    let Some(base) = units().find(|unit| unit.size == (1, 1)) else { return amount.to_string() };
    let exact =
        units().find_map(|unit| Some((unit, amount.over(unit.size())?.as_whole().filter(|&count| count != 0)?)));
    match exact {
        Some((unit, count)) if measure == Measure::Time && count > 100 && unit.size.0 < DAY => {
            mixed_time(amount.floor())
        }
        Some((unit, count)) => unit.spell(Number::whole(count)),
        None => base.spell(amount),
    }
}

/// "5 min 20 s".
fn mixed_time(mut seconds: i64) -> String {
    let mut parts = Vec::new();
    for unit in UNITS.iter().filter(|unit| unit.measure == Measure::Time && unit.size.0 <= DAY) {
        let size = unit.size.0 as i64;
        if seconds >= size {
            parts.push(unit.spell(Number::whole(seconds / size)));
            seconds %= size;
        }
    }
    parts.join(" ")
}

/// A moment on the clock: `0:01:00`, or `day 3, 6:00:00` from the second day on.
pub(crate) fn moment(clock: Number) -> String {
    let days = clock.floor() / DAY as i64;
    let seconds = clock.floor() % DAY as i64;
    let day = if days > 0 { format!("day {}, ", days + 1) } else { String::new() };
    format!("{day}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
