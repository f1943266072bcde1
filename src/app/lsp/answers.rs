//! The protocol's shapes for what `ide` finds.

use super::positions::Range;
use super::uri_of;
use crate::app::files;
use crate::base::diagnostic::{Diagnostic, Location};
use crate::base::source::Source;
use crate::ide::{self, Meaning, Offer, Severity};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// An editor is sent this many at most, and asks again as more is typed.
const OFFERS: usize = 500;

fn range_of(place: &Location) -> Range {
    Range::of(&place.source, place.bytes.clone())
}

pub(super) fn diagnostic((severity, found): &(Severity, Diagnostic)) -> Value {
    let related = |place: &Location| json!({ "location": { "uri": uri_of(&place.file), "range": range_of(place) }, "message": place.label });
    let label = found.locations.first().map(|place| &place.label).filter(|label| !label.is_empty());
    json!({
        "range": found.locations.first().map(range_of).unwrap_or_default(),
        "severity": if *severity == Severity::Error { 1 } else { 2 },
        "code": found.code,
        "source": "spellwright",
        "message": std::iter::once(&found.message).chain(label).chain(&found.help).cloned().collect::<Vec<_>>().join("\n"),
        "relatedInformation": found.locations.iter().skip(1).map(related).collect::<Vec<_>>(),
    })
}

pub(super) fn quick_fix(finding: &(Severity, Diagnostic), uri: &str, asked: &std::ops::Range<usize>) -> Option<Value> {
    let (fix, place) = (finding.1.correction()?, finding.1.locations.first()?);
    if place.bytes.start > asked.end || asked.start > place.bytes.end {
        return None;
    }
    let edit = json!({ "range": Range::of(&place.source, fix.bytes), "newText": fix.meant });
    Some(
        json!({ "title": format!("Change to {}", fix.meant), "kind": "quickfix", "isPreferred": true, "diagnostics": [diagnostic(finding)], "edit": { "changes": { uri: [edit] } } }),
    )
}

pub(super) fn hover(meaning: Meaning) -> Option<Value> {
    (!meaning.about.is_empty()).then(|| json!({ "contents": { "kind": "plaintext", "value": meaning.about.trim() } }))
}

pub(super) fn definition(meaning: Meaning) -> Option<Value> {
    let (source, bytes) = meaning.defined_at?;
    let path = if Path::new(source.name()).is_absolute() { source.name().into() } else { unpacked(&source)? };
    Some(json!({ "uri": uri_of(path.to_str()?), "range": Range::of(&source, bytes) }))
}

/// A copy of a shipped file, where an editor can open it.
fn unpacked(source: &Source) -> Option<PathBuf> {
    let path = dirs::cache_dir()?.join("spellwright").join(source.name());
    std::fs::create_dir_all(path.parent()?).ok()?;
    files::write(&path, source.text().as_bytes()).ok().map(|()| path)
}

pub(super) fn completion(
    source: &Source,
    offset: usize,
    (range, mut offers): (std::ops::Range<usize>, Vec<Offer>),
) -> Value {
    let is_cut = offers.len() > OFFERS;
    let typed = source.text()[range.start..offset].to_lowercase();
    offers.retain(|offer| !is_cut || offer.text.to_lowercase().contains(&typed));
    let range = Range::of(source, range.start..offset);
    let item = |offer: &Offer| json!({ "label": offer.text, "kind": if offer.is_field { 5 } else { 12 }, "detail": offer.doc, "textEdit": { "range": range, "newText": offer.text } });
    json!({ "isIncomplete": is_cut, "items": offers.iter().take(OFFERS).map(item).collect::<Vec<_>>() })
}

/// Declarations, and the blocks directly inside them.
pub(super) fn outline(source: &Source) -> Value {
    let mut symbols: Vec<(Value, Vec<Value>)> = Vec::new();
    for block in ide::blocks(source.text()).iter().filter(|block| block.depth < 2 && !block.head.is_empty()) {
        let symbol = json!({
            "name": source.text()[block.head.clone()].trim(),
            "kind": if block.depth == 0 { 23 } else { 6 },
            "range": Range::of(source, block.whole()),
            "selectionRange": Range::of(source, block.head.clone()),
        });
        match symbols.last_mut() {
            Some((_, children)) if block.depth == 1 => children.push(symbol),
            _ => symbols.push((symbol, Vec::new())),
        }
    }
    symbols.iter_mut().for_each(|(symbol, children)| symbol["children"] = std::mem::take(children).into());
    symbols.into_iter().map(|(symbol, _)| symbol).collect()
}

pub(super) fn formatting(source: &Source) -> Option<Value> {
    let tidy = crate::format(source).ok().filter(|tidy| tidy != source.text())?;
    Some(json!([{ "range": Range::of(source, 0..source.text().len()), "newText": tidy }]))
}
