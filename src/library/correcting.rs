//! A correction is offered only after it has been tried.

use crate::base::diagnostic::{Correction, Diagnostic};
use crate::base::source::Source;
use std::ops::Range;

/// Makes every correction at once, has `check` read the result, and withdraws those that are still faulted.
pub(super) fn verify(
    errors: &mut [Diagnostic],
    sources: &[Source],
    check: impl FnOnce(Vec<Source>) -> Vec<Diagnostic>,
) {
    let corrections = errors.iter().enumerate().filter_map(|(error, found)| Some((error, found.correction()?)));
    let corrections: Vec<(usize, Correction)> = corrections.collect();
    if corrections.is_empty() {
        return;
    }
    let mut made = Vec::new();
    let corrected = sources.iter().map(|source| with_corrections(source, &corrections, &mut made)).collect();
    let remaining = check(corrected);
    for Made { error, file, place } in made {
        if remaining.iter().any(|left| left.faults(file, &place)) {
            errors[error].withdraw_correction();
        }
    }
}

/// A correction, at its place in the corrected text.
struct Made<'a> {
    error: usize,
    file: &'a str,
    place: Range<usize>,
}

/// `corrections` are in order of place.
fn with_corrections<'a>(source: &'a Source, corrections: &[(usize, Correction)], made: &mut Vec<Made<'a>>) -> Source {
    let mut text = String::new();
    let mut copied = 0;
    for (error, correction) in corrections {
        if correction.file != source.name() || correction.bytes.start < copied {
            continue;
        }
        text += &source.text()[copied..correction.bytes.start];
        made.push(Made { error: *error, file: source.name(), place: text.len()..text.len() + correction.meant.len() });
        text += &correction.meant;
        copied = correction.bytes.end;
    }
    text += &source.text()[copied..];
    Source::new(source.name(), text)
}
