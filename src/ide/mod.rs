//! What an editor asks of a library that is being typed. Places are byte offsets.
//!
//! Check the files with [`Analysis::new`], then ask about any of them by its text. The text may have been edited
//! since, so there is no need to check again for every key.
//!
//! ```
//! use spellwright::Source;
//! use spellwright::ide::Analysis;
//!
//! let text = "system runes { action carve { depth = 2; effort = depth * 3; show effort } }";
//! let no_scripts = |_: &Source, _: &str| Err(String::new());
//! let (analysis, _, findings) = Analysis::new(vec![Source::new("runes.spell", text)], &no_scripts);
//! assert!(findings.is_empty());
//!
//! let meaning = analysis.meaning(text, text.rfind("depth").unwrap()).unwrap();
//! assert_eq!(meaning.about.trim(), "depth: a whole number");
//! assert_eq!(meaning.defined_at.unwrap().1.start, text.find("depth").unwrap());
//! ```

mod blocks;
mod completion;
mod cursor;
mod declared;
mod keywords;
mod names;
mod reach;

pub use blocks::{Block, blocks};

use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};
use crate::compile::Compiled;
use crate::library::{Library, ScriptReader};
use cursor::Cursor;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

/// A library as it was last checked.
pub struct Analysis {
    library: Library,
    has_errors: bool,
    /// Kept for the next question, which is most often in the same declaration.
    latest: Mutex<Option<(Span, Arc<Compiled>)>>,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The library cannot be used.
    Error,
    /// It can, but it is unlikely to be what its author meant.
    Warning,
}

/// What a name stands for.
#[derive(Clone, Debug, Default)]
pub struct Meaning {
    /// Plain text; may be empty.
    pub about: String,
    /// The file and the bytes that define it, unless it is built in.
    pub defined_at: Option<(Source, Range<usize>)>,
}

/// Something that could be typed.
#[derive(Clone, Debug)]
pub struct Offer {
    /// What to insert.
    pub text: String,
    /// Its `///` lines; may be empty.
    pub doc: String,
    /// It is a field or rule, and not a keyword, word or spell.
    pub is_field: bool,
}

impl Analysis {
    /// Checks `sources` as one library. The findings are its errors or, if it has none, its warnings.
    pub fn new(sources: Vec<Source>, read_script: ScriptReader) -> (Self, Severity, Vec<Diagnostic>) {
        let (library, errors) = Library::draft(sources, Some(read_script));
        let analysis = Self { library, has_errors: !errors.is_empty(), latest: Mutex::default() };
        if analysis.has_errors {
            return (analysis, Severity::Error, errors);
        }
        let warnings = analysis.library.proofread();
        (analysis, Severity::Warning, warnings)
    }

    /// What the name at `offset` of a file's `text` stands for: for hover, and for going to its definition.
    pub fn meaning(&self, text: &str, offset: usize) -> Option<Meaning> {
        let cursor = Cursor::new(self.library.sources().files, text, offset);
        let compiled = self.indexed(&cursor);
        let definition = names::definition(&compiled, &cursor, self.library.sources().files)?;
        names::Explainer { library: &self.library, program: &compiled.program, can_price: !self.has_errors }
            .explain(&definition)
    }

    /// The word at `offset` of a file's `text`, and what could stand in its place.
    pub fn offers(&self, text: &str, offset: usize) -> (Range<usize>, Vec<Offer>) {
        let cursor = Cursor::new(self.library.sources().files, text, offset);
        let offers = completion::offers(&self.indexed(&cursor), &cursor);
        (cursor.token.range, offers)
    }

    fn indexed(&self, cursor: &Cursor) -> Arc<Compiled> {
        let focus = cursor.declaration();
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|(earlier, _)| *earlier != focus);
        let (_, compiled) =
            latest.get_or_insert_with(|| (focus, Arc::new(self.library.indexed(cursor.house_rule(), focus))));
        compiled.clone()
    }
}

/// The bytes of the one spell that holds `offset` in `edited`, and its errors, found without the cost of all the other
/// spells and characters. What depends on those is left to the full check. `None` if the place is in no spell.
pub fn check_spell(
    sources: &[Source],
    edited: &Source,
    offset: usize,
    read_script: ScriptReader,
) -> Option<(Range<usize>, Vec<Diagnostic>)> {
    let mut found = None;
    // Each file loses its sheets and tests, but for that spell.
    let thin = |source: &Source| {
        let text = source.text();
        let mut kept = String::new();
        let mut done = 0;
        for block in blocks(text).iter().filter(|block| block.depth == 0) {
            let head = &text[block.head.clone()];
            if head.starts_with("spell ") && source.name() == edited.name() && block.holds(offset) {
                found = Some((block.whole(), kept.len() + block.head.start - done));
            } else if ["spell ", "character ", "test ", "amend "].iter().any(|keyword| head.starts_with(keyword))
                && !head.starts_with("amend system ")
            {
                let between = &text[done..block.head.start];
                if !between.trim().is_empty() {
                    kept.push_str(between);
                }
                done = block.end;
            }
        }
        Source::new(source.name(), kept + &text[done..])
    };
    let thinned = sources.iter().map(thin).collect();
    let (spell, moved_to) = found?;
    let put_back = |mut error: Diagnostic| {
        error.locations.truncate(1);
        let place = error.locations.first_mut().filter(|place| place.file == edited.name())?;
        let start = place.bytes.start.checked_sub(moved_to).filter(|&start| start < spell.len())? + spell.start;
        place.bytes = start..start + place.bytes.len();
        place.source = edited.clone();
        let (line, line_start) = edited.line_of(start);
        place.line = line;
        place.column = edited.text().get(line_start..start)?.chars().count() + 1;
        let is_about_a_sheet = error.kind.is_unknown_name() && edited.text().get(start..)?.starts_with('"');
        (!is_about_a_sheet).then_some(error)
    };
    let errors = Library::draft(thinned, Some(read_script)).1.into_iter().filter_map(put_back).collect();
    Some((spell, errors))
}
