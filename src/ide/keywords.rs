//! What could be typed in a block besides the name of a value: keywords, types, events, procedures and units.

use super::blocks::words;
use super::cursor::Cursor;
use crate::ir::System;

const MEMBERS: &str = "character scene spell running action part record group include type unit events procedure \
    option options sum table ladder check step show quote says status regain renew prefer advise hook effect when \
    every replace adjust add remove in hint warn";
const STATEMENTS: &str =
    "let var if for repeat break return ask draw pick cases follow trigger start end say refuse raise lower add offer";
const GIVINGS: &str = "rolled draw pick cases follow";
const TYPES: &str = "whole number yes_no text duration distance dice lasting character list set bag map";
/// The first words of blocks that hold statements.
const ROUTINES: [&str; 8] = ["step", "procedure", "effect", "when", "every", "after", "regain", "table"];

pub(super) fn at(system: &System, cursor: &Cursor) -> Vec<&'static str> {
    let lead = cursor.lead().trim_end();
    let first_words = || cursor.blocks.iter().filter_map(|block| words(cursor.head(block)).next());
    if first_words().any(|first| first == "test") {
        return Vec::new();
    }
    let procedures = system.procedure_names.iter().map(|name| name.as_str());
    if first_words().any(|first| first == "hook") {
        return procedures.chain(system.units.keys().map(|name| name.as_str())).collect();
    }
    let is_in_routine = first_words().any(|first| ROUTINES.contains(&first));
    let last = words(lead).next_back().filter(|last| lead.ends_with(last)).unwrap_or_default();
    let is_declaring = !is_in_routine || lead.trim_start().starts_with("ask ");
    let listed = |list: &'static str| list.split_whitespace();
    if lead.is_empty() && is_in_routine {
        listed(STATEMENTS).chain(procedures).collect()
    } else if lead.is_empty() {
        listed(MEMBERS).collect()
    } else if ["trigger", "when", "hook", "effect"].contains(&last) {
        system.events.keys().map(|name| name.as_str()).collect()
    } else if last.starts_with(|letter: char| letter.is_ascii_digit()) {
        system.units.keys().map(|name| name.as_str()).collect()
    } else if is_declaring && (lead.ends_with(':') || ["of", "gives"].contains(&last)) {
        listed(TYPES).chain(system.types.iter().chain(system.scales.keys()).map(|name| name.as_str())).collect()
    } else if is_in_routine && lead.ends_with('=') {
        listed(GIVINGS).chain(procedures).collect()
    } else {
        Vec::new()
    }
}
