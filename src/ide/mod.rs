//! What an editor asks of a library that is being typed. Places are byte offsets.

mod blocks;
mod names;

pub(crate) use blocks::blocks;
pub(crate) use names::{Meaning, Offer};

use crate::base::diagnostic::Diagnostic;
use crate::base::source::Source;
use crate::ir::Program;
use crate::library::{Library, Rulebook, ScriptReader};
use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

/// A library as it was last checked.
pub(crate) struct Analysis {
    library: Library,
    /// `None` while there are errors.
    rulebook: Option<Arc<Rulebook>>,
    draft: OnceCell<Program>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Severity {
    Error,
    Warning,
}

impl Analysis {
    /// With what `check` would say.
    pub fn new(sources: Vec<Source>, read_script: ScriptReader) -> (Self, Severity, Vec<Diagnostic>) {
        let (library, errors) = Library::draft(sources, Some(read_script));
        let rulebook = errors.is_empty().then(|| library.default_rulebook());
        let (severity, found) =
            if errors.is_empty() { (Severity::Warning, library.proofread()) } else { (Severity::Error, errors) };
        (Self { library, rulebook, draft: OnceCell::new() }, severity, found)
    }

    fn program(&self) -> &Program {
        self.rulebook.as_ref().map_or_else(
            || self.draft.get_or_init(|| self.library.indexed(None).program),
            |rulebook| &rulebook.engine.program,
        )
    }
}

/// The errors in the one spell that holds `offset`, found without the cost of all the other spells and characters.
/// What depends on those is left to the full check. `None` if the place is in no spell.
pub(crate) fn check_spell(
    sources: &[Source],
    edited: &Source,
    offset: usize,
    read_script: ScriptReader,
) -> Option<(Range<usize>, Vec<Diagnostic>)> {
    let mut found = None;
    let thin = |source: &Source| {
        let (text, mut kept, mut done) = (source.text(), String::new(), 0);
        for block in blocks(text).iter().filter(|block| block.depth == 0) {
            let head = &text[block.head.clone()];
            if head.starts_with("spell ") && source.name() == edited.name() && block.holds(offset) {
                found = Some((block.whole(), kept.len() + block.head.start - done));
            } else if ["spell ", "character ", "test ", "amend "].iter().any(|keyword| head.starts_with(keyword)) {
                kept.extend(Some(&text[done..block.head.start]).filter(|between| !between.trim().is_empty()));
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
        (place.bytes, place.source) = (start..start + place.bytes.len(), edited.clone());
        let is_about_a_sheet = error.kind.is_unknown_name() && edited.text().get(start..)?.starts_with('"');
        (!is_about_a_sheet).then_some(error)
    };
    let errors = Library::draft(thinned, Some(read_script)).1.into_iter().filter_map(put_back).collect();
    Some((spell, errors))
}
