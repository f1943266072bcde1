//! Rules and options that nothing reads.

use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::ir::{Program, Sort};
use crate::library::Library;
use crate::library::errors::Warning;
use rustc_hash::FxHashMap;

/// How often each word stands in the library outside comments. Tests and scripts use rules too, and they are only text.
pub(super) struct Mentions<'a> {
    library: &'a Library,
    counts: Option<FxHashMap<String, usize>>,
}

impl<'a> Mentions<'a> {
    pub fn new(library: &'a Library) -> Self {
        Self { library, counts: None }
    }

    fn is_lone(&mut self, name: &str, span: Span) -> bool {
        let files = self.library.sources().files;
        let count = || {
            let mut counts = FxHashMap::default();
            let lines =
                files.iter().flat_map(|file| file.text().lines()).filter(|line| !line.trim_start().starts_with("//"));
            for word in lines.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_')) {
                *counts.entry(word.to_lowercase()).or_default() += 1;
            }
            counts
        };
        self.library.is_users(span.source) && self.counts.get_or_insert_with(count).get(name) == Some(&1)
    }
}

pub(super) fn check(program: &Program, mentions: &mut Mentions) -> Vec<Problem> {
    let rules = program.rules.iter().filter(|rule| {
        matches!(rule.sort, Sort::Derived | Sort::Function(_) | Sort::Option(_)) && rule.name != "status"
    });
    let lone = rules.filter(|rule| mentions.is_lone(rule.name.as_str(), rule.span));
    lone.map(|rule| Problem::of(Warning::Unused(rule.name)).at(rule.span)).collect()
}
