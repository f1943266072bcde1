//! One spell or character on its way out. Text from a source file gets in only through `literal`.

use crate::base::value::quoted;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Draft {
    pub name: String,
    /// Tells it from another of the same name.
    pub qualifier: String,
    /// Each choice's name and type.
    choices: Vec<(String, String)>,
    entries: Vec<String>,
    notes: Vec<String>,
    /// The fields that need a figure from the GM.
    pub asked: Vec<String>,
}

/// A control character other than a new line, or a mark that reorders what is shown.
fn is_hidden(letter: char) -> bool {
    (letter.is_control() && letter != '\n') || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Any text, as a text of the language.
pub(super) fn literal(text: &str) -> String {
    quoted(&text.replace("\r\n", "\n").replace(is_hidden, " "))
}

/// On one line, with single spaces.
pub(super) fn tidy(text: &str) -> String {
    text.split(|letter: char| letter.is_whitespace() || is_hidden(letter))
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

impl Draft {
    pub fn named(name: &str) -> Self {
        Self { name: tidy(name), ..Self::default() }
    }

    /// `entry` is code.
    pub fn push(&mut self, entry: String) {
        self.entries.push(entry);
    }

    /// `value` is code.
    pub fn set(&mut self, field: &str, value: impl std::fmt::Display) {
        self.push(format!("{field}: {value}"));
    }

    pub fn set_text(&mut self, field: &str, text: &str) {
        if !text.trim().is_empty() {
            self.set(field, literal(text.trim()));
        }
    }

    pub fn set_texts(&mut self, field: &str, texts: &[String]) {
        if !texts.is_empty() {
            self.set(field, texts.iter().map(|text| literal(text)).collect::<Vec<_>>().join(", "));
        }
    }

    pub fn ask(&mut self, field: &str, original: &str) {
        self.asked.push(field.into());
        let original = tidy(original);
        self.set(field, format!("ask {}", literal(if original.is_empty() { "not given" } else { &original })));
    }

    /// Sets the field to what `read` makes of the text, or else asks for it, and takes back any choice of a half reading.
    pub fn read(&mut self, field: &str, original: &str, read: impl FnOnce(&mut Self) -> Option<String>) {
        let choices = self.choices.len();
        match read(self) {
            Some(value) => self.set(field, value),
            None => {
                self.choices.truncate(choices);
                self.ask(field, original);
            }
        }
    }

    /// Gives the choice's name. Fields that name the same choice share it.
    pub fn choose(&mut self, name: &str, domain: &str) -> String {
        if !self.choices.iter().any(|choice| choice.0 == name) {
            self.choices.push((name.into(), domain.into()));
        }
        name.into()
    }

    pub fn note(&mut self, label: &str, text: &str) {
        if !text.trim().is_empty() {
            self.notes.push(if label.is_empty() { text.trim().into() } else { format!("{label}: {}", text.trim()) });
        }
    }

    /// All that stands between its braces.
    pub fn body(&self) -> String {
        let choices = self.choices.iter().map(|(name, domain)| format!("choose {name}: {domain}"));
        let notes = (!self.notes.is_empty()).then(|| format!("notes: {}", literal(&self.notes.join(". "))));
        indented(choices.chain(self.entries.iter().cloned()).chain(notes))
    }

    pub fn written(&self, kind: &str) -> String {
        format!("{kind} {} {{\n{}}}", literal(&self.name), self.body())
    }
}

/// Each line of each entry, two spaces in.
pub(super) fn indented(entries: impl IntoIterator<Item = String>) -> String {
    let mut text = String::new();
    for entry in entries {
        for line in entry.lines() {
            text.extend(["  ", line, "\n"]);
        }
    }
    text
}
