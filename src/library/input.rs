//! Hands a library's declarations to the compiler.

use super::File;
use super::Rules;
use super::sort::{Place, Sorted};
use crate::base::source::Sources;
use crate::compile::index::{Definition, Index};
use crate::compile::{Input, SystemInput};
use crate::syntax::ast::{Block, Declaration, RuleSet};

pub(super) fn input<'a>(files: &'a [File], sorted: &Sorted, sources: Sources<'a>, rules: &Rules) -> Input<'a> {
    let block = |place: Place| block(&files[place.file][place.index]);
    let systems = sorted.systems.iter().zip(rules).filter_map(|(system, on)| {
        let variants = system.variants.iter().filter_map(|variant| block(variant.place)).collect();
        let amendments = system.amendments.iter().filter_map(|&place| block(place)).collect();
        Some(SystemInput { block: block(system.place)?, amendments, variants, on: on.clone() })
    });
    let groups = sorted.groups.iter().filter_map(|(&name, &place)| Some((name, block(place)?)));
    let sheets = sorted.sheets.iter().filter_map(|&(system, place)| match &files[place.file][place.index] {
        Declaration::Sheet(sheet) => Some((system, sheet)),
        _ => None,
    });
    Input { sources, systems: systems.collect(), groups: groups.collect(), sheets: sheets.collect() }
}

pub(super) fn block(declaration: &Declaration) -> Option<&Block> {
    match declaration {
        Declaration::System(block)
        | Declaration::Amendment(block)
        | Declaration::Group(block)
        | Declaration::Variant { block, .. } => Some(block),
        _ => None,
    }
}

/// The names of systems and house rules are resolved before the compiler runs, so they are indexed here.
pub(super) fn index_top_level(files: &[File], sorted: &Sorted, index: &mut Index) {
    for declaration in files.iter().flat_map(|file| file.iter()) {
        if let Some(block) = block(declaration) {
            index.refer(block.name.span, || Definition::Declaration(block.name.span));
        }
        if let Declaration::Use(named) | Declaration::Rules(named) | Declaration::Variant { of: named, .. } =
            declaration
        {
            index_rule_set(named, sorted, index);
        }
    }
}

fn index_rule_set(named: &RuleSet, sorted: &Sorted, index: &mut Index) {
    let Some(system) = sorted.systems.iter().find(|system| system.name.word == named.system.word) else { return };
    index.refer(named.system.span, || Definition::Declaration(system.name.span));
    for name in &named.variants {
        if let Some(variant) = system.variant(name.word) {
            index.refer(name.span, || Definition::Declaration(variant.name.span));
        }
    }
}
