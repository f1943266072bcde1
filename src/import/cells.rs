//! Reads a cell as a value of a field's type, in any system.

use super::draft::{Draft, tidy};
use crate::base::value::{Measure, Number, Value, Word, unit};
use crate::ir::{Program, Rule, Shape};
use crate::library::{Library, Rulebook};
use indexmap::IndexMap;
use std::sync::Arc;

/// One spell's texts, by field.
pub(super) type Cells = IndexMap<String, String>;

/// The fields of one system's spells.
pub(super) struct Fields {
    rulebook: Arc<Rulebook>,
    pub system: Word,
}

impl Fields {
    /// `rules` is what follows `use`.
    pub fn of(library: &Library, rules: &str) -> Self {
        Self { rulebook: library.default_rulebook(), system: Word::new(rules.split(' ').next().unwrap_or_default()) }
    }

    fn program(&self) -> &Program {
        &self.rulebook.engine.program
    }

    pub fn all(&self) -> impl Iterator<Item = &Rule> {
        let program = self.program();
        let scope = program.system_named(self.system).map(|system| &program[program[system].spell].scope);
        scope
            .into_iter()
            .flat_map(|scope| program.visible(scope))
            .map(|field| &program[field])
            .filter(|field| field.is_writable())
    }

    /// Whether its spells are learned, and so can require one another.
    pub fn has_learning(&self) -> bool {
        self.program().system_named(self.system).and_then(|system| self.program().learning(system)).is_some()
    }

    pub fn is_required(&self, field: &Rule) -> bool {
        field.body.is_none() && self.program().is_on(field.definer)
    }

    /// Writes each cell. An empty one leaves its field at the default, or asks if there is none.
    pub fn write(&self, spell: &mut Draft, cells: &Cells) {
        for field in self.all() {
            let name = field.name.as_str();
            match cells.get(name).map(|text| text.trim()) {
                None => {}
                Some("") if !self.is_required(field) => {}
                Some(text) if name == "notes" => spell.note("", &prose(text)),
                Some(text) => match self.code(field, text) {
                    Some(code)
                        if code == "no"
                            && field.body.as_ref().and_then(|body| body.expr.constant())
                                == Some(&Value::YesNo(false)) => {}
                    Some(code) if code.is_empty() || code == "\"\"" => {}
                    Some(code) => spell.set(name, code),
                    None => spell.ask(name, text),
                },
            }
        }
    }

    fn code(&self, field: &Rule, text: &str) -> Option<String> {
        let domain = &field.domain;
        let [low, high] = [&domain.low, &domain.high].map(|limit| limit.as_ref()?.expr.constant()?.amount());
        let one = |ty: &crate::ir::Type, text: &str, is_item: bool| {
            if ty.has(Shape::TEXT) && ty.words.is_empty() && domain.only.is_empty() {
                return Some(super::draft::literal(&prose(text)));
            }
            let words = tidy(text).to_lowercase().replace(['−', '–'], "-");
            let words = words.trim_end_matches('.');
            let fits = |value: &Value| {
                let value = if is_item { Value::list(vec![value.clone()]) } else { value.clone() };
                domain.objection(&value, low, high, self.program()).is_none()
            };
            let value = readings(words, text).find(|value| ty.admits(value) && fits(value));
            match value {
                // Feet stay feet, so that the file can be checked against its source.
                Some(Value::Amount(_, Measure::Length)) if !words.contains([',', '-']) && words.contains(' ') => {
                    Some(words.into())
                }
                Some(value) => Some(value.to_string()),
                None if ty.has(Shape::DICE) => dice(words),
                None if ty.has(Shape::DICE_OF_TIME) => {
                    let (count, name) = words.rsplit_once(' ').filter(|(count, _)| !count.contains(['+', '-']))?;
                    unit::named(name)
                        .filter(|unit| unit.1 == Measure::Time)
                        .and(Some(format!("{} {name}", dice(count)?)))
                }
                None => None,
            }
        };
        match domain.ty.item.as_deref() {
            Some(item) => {
                Some(items(text).iter().map(|text| one(item, text, true)).collect::<Option<Vec<_>>>()?.join(", "))
            }
            None => one(&domain.ty, text, false),
        }
    }
}

/// Every value that the words could be. The field's type picks among them.
fn readings(words: &str, original: &str) -> impl Iterator<Item = Value> {
    let word = match words {
        "instantaneous" => Word::known("instant"),
        _ => Word::known(&words.replace([' ', '-'], "_")),
    };
    let amount = pattern!(r"^([^a-z]+?)[ -]?([a-z]+)$").captures(words).and_then(|found| {
        let (size, measure) = unit::named(&found[2])?;
        let ((a, b), (c, d)) = (number(&found[1])?.parts(), size.parts());
        Some(Value::Amount(Number::ratio(i128::from(a) * i128::from(c), i128::from(b) * i128::from(d))?, measure))
    });
    let readings = [
        word.map(Value::Word),
        number(words).map(|number| Value::Amount(number, Measure::Plain)),
        amount,
        flag(words).map(Value::YesNo),
        matches!(words, "none" | "-" | "—" | "n/a").then_some(Value::None),
        words.strip_prefix("until ").map(|event| Value::Until(event.into())),
        Some(Value::Text(tidy(original).into())),
    ];
    readings.into_iter().flatten()
}

pub(super) fn flag(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "yes" | "y" | "true" | "x" | "1" | "✓" | "✔" => Some(true),
        "no" | "n" | "false" | "0" | "-" | "" => Some(false),
        _ => None,
    }
}

/// A whole number, a fraction, or a decimal with a point or comma. "1,500" and "1.500" could each be two, so are neither.
fn number(text: &str) -> Option<Number> {
    let found = pattern!(r"^([+-]?[0-9]{1,12})(?:([.,/])([0-9]{1,6}))?$").captures(text)?;
    let Some(rest) = found.get(3).map(|rest| rest.as_str()) else { return Number::ratio(found[1].parse().ok()?, 1) };
    match &found[2] {
        "/" => Number::ratio(found[1].parse().ok()?, rest.parse().ok().filter(|&below| below != 0)?),
        _ if rest.len() == 3 && &found[1] != "0" => None,
        _ => Number::ratio(format!("{}{rest}", &found[1]).parse().ok()?, 10_i128.pow(rest.len() as u32)),
    }
}

/// Dice and numbers, added and taken away.
pub(super) fn dice(text: &str) -> Option<String> {
    const TERM: &str = "(?:[1-9][0-9]{0,2}d(?:[1-9][0-9]{0,2})?|[0-9]{1,6})";
    let bare = text.to_lowercase().replace('+', " + ").replace('-', " - ");
    Some(tidy(&bare)).filter(|sum| pattern!("^", TERM, "(?: [+-] ", TERM, "){0,9}$").is_match(sum))
}

/// The texts in a list or record as Python or JSON prints it: `['V', 'S']`. Of a record, only its name counts.
fn printed_items(text: &str) -> Option<Vec<String>> {
    const QUOTED: &str = r#"('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"#;
    let quoted = match text {
        _ if pattern!(r#"(?s)^\[?\{['"].*['"]name['"]:.*\}\]?$"#).is_match(text) => {
            pattern!(r#"['"]name['"]: *"#, QUOTED)
        }
        _ if pattern!(r"^\[(?:", QUOTED, r",? *)*\]$").is_match(text) => pattern!(QUOTED),
        _ => return None,
    };
    let unquoted = |found: regex::Captures| {
        let inner = &found[1][1..found[1].len() - 1];
        pattern!(r#"\\(['"\\])"#).replace_all(&inner.replace("\\n", "\n"), "$1").into_owned()
    };
    Some(quoted.captures_iter(text).map(unquoted).collect())
}

pub(super) fn items(text: &str) -> Vec<String> {
    let items = printed_items(text).unwrap_or_else(|| text.split([',', ';', '\n']).map(tidy).collect());
    items.into_iter().filter(|item| !item.is_empty()).collect()
}

/// Text without the marks of HTML or of a printed list.
pub(super) fn prose(text: &str) -> String {
    let text = printed_items(text).map_or(text.into(), |items| items.join("\n"));
    let text = pattern!(r"(?i)<br */?>|</p>|</li>").replace_all(&text, "\n");
    let text = pattern!(r"(?i)</?(?:p|b|i|u|em|strong|ul|ol|li|span|div|a)(?: [^<>]*)?>").replace_all(&text, "");
    let entities = [
        ("&nbsp;", " "),
        ("\u{A0}", " "),
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&#39;", "'"),
        ("&amp;", "&"),
    ];
    entities.iter().fold(text.into_owned(), |text, (entity, letter)| text.replace(entity, letter)).trim().into()
}
