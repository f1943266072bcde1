//! Interned names, which compare as cheaply as numbers.

use internment::Intern;
use std::fmt;
use unicode_normalization::UnicodeNormalization;

/// A name with its spelling variations folded away: a system's word, a field, or the key of a proper name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word(Intern<String>);

impl Word {
    /// The word for any spelling of a name.
    pub fn new(name: &str) -> Self {
        let plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        Self(if plain { Intern::from_ref(name) } else { Intern::new(fold(name)) })
    }

    /// The word, if anything has that name. Unlike `new`, it keeps nothing, so it is safe for any text.
    pub(crate) fn known(name: &str) -> Option<Self> {
        let folded = fold(name);
        Intern::<String>::is_interned(folded.as_str()).then(|| Self(Intern::new(folded)))
    }

    /// The folded spelling.
    pub fn as_str(self) -> &'static str {
        self.0.as_ref()
    }

    /// As prose: `very_high` is "very high".
    pub(crate) fn spoken(self) -> String {
        self.as_str().replace('_', " ")
    }
}

/// Folds letter case, Unicode normal form, apostrophes and runs of spaces.
pub(crate) fn fold(name: &str) -> String {
    let folded = match name.is_ascii() {
        true => name.to_ascii_lowercase(),
        false => name.replace(['’', '‘', 'ʼ'], "'").to_lowercase().nfkc().collect(),
    };
    let is_tidy = folded.split(' ').all(|word| !word.is_empty() && !word.contains(char::is_whitespace));
    if is_tidy { folded } else { folded.split_whitespace().collect::<Vec<_>>().join(" ") }
}

impl AsRef<str> for Word {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<&str> for Word {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
