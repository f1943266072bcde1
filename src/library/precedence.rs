//! A user's own name wins over one that a shipped system gained after the first release.
//!
//! The shipped files give way: in their text, `armor` becomes `gurps_armor`. So each side keeps its own meaning
//! in every scope, command and saved game, and the compiler never meets the clash.

use super::declared::{Declaration as Named, Declared, Home, Layout};
use super::errors::Warning;
use super::{File, shipped};
use crate::base::problem::Problem;
use crate::base::source::{Source, Span};
use crate::base::value::Word;
use crate::syntax::ast::Declaration;
use crate::syntax::lexer::{Kind, lexemes};
use indexmap::{IndexMap, IndexSet};

/// The names of one system that give way, each with the user's declaration of it.
pub(super) struct Yielded {
    system: Word,
    names: IndexMap<Word, Span>,
}

/// The first `own` files are the user's.
pub(super) fn yielded(files: &[File], own: usize) -> Vec<Yielded> {
    let (users, shipped) = files.split_at(own);
    let systems = shipped.iter().flat_map(|file| file.iter()).filter_map(|declaration| match declaration {
        Declaration::System(block) => Some(block.name.word),
        _ => None,
    });
    let yielded = systems.map(|system| Yielded { system, names: contested(system, users, shipped) });
    yielded.filter(|yielded| !yielded.names.is_empty()).collect()
}

fn contested(system: Word, users: &[File], shipped: &[File]) -> IndexMap<Word, Span> {
    let is_first = shipped::first_words(system.as_str());
    let mut layout = Layout::default();
    let mut theirs = declared(system, users, &IndexSet::new(), &mut layout);
    theirs.retain(|name| !is_first(name.word));
    if theirs.is_empty() {
        return IndexMap::new();
    }
    let ours = declared(system, shipped, &house_rules(system, users), &mut layout);
    // No file of the first release has code inside a later action or kind.
    let is_within_sight = |home: &Home| !matches!(*home, Home::In(name) if !is_first(name));
    let clash = |theirs: &Named, ours: &Named| {
        let their_reach = layout.reach(theirs.home);
        let our_reach = layout.reach(ours.home);
        if our_reach.contains(&Home::Everywhere) || !our_reach.is_disjoint(&their_reach) {
            return true;
        }
        let is_linked = layout.is_filled_from(theirs, ours) || layout.is_filled_from(ours, theirs);
        (is_linked || their_reach.contains(&Home::Everywhere)) && our_reach.iter().any(is_within_sight)
    };
    let mut by_word: IndexMap<Word, Vec<&Named>> = IndexMap::new();
    for name in &ours {
        by_word.entry(name.word).or_default().push(name);
    }
    let mut contested = IndexMap::new();
    for name in &theirs {
        let mut namesakes = by_word.get(&name.word).into_iter().flatten().filter(|ours| ours.sort == name.sort);
        if !contested.contains_key(&name.word) && namesakes.any(|ours| clash(name, ours)) {
            contested.insert(name.word, name.span);
        }
    }
    contested
}

/// A user's house rule takes the place of a shipped one of the same name.
fn house_rules(system: Word, files: &[File]) -> IndexSet<Word> {
    let names = files.iter().flat_map(|file| file.iter()).filter_map(|declaration| match declaration {
        Declaration::Variant { of, block } if of.system.word == system => Some(block.name.word),
        _ => None,
    });
    names.collect()
}

fn declared(system: Word, files: &[File], replaced: &IndexSet<Word>, layout: &mut Layout) -> Vec<Named> {
    let mut declared = Declared { names: Vec::new(), layout };
    for file in files {
        let mut current = file.iter().find_map(Declaration::system);
        for declaration in file.iter() {
            match declaration {
                Declaration::Use(_) | Declaration::System(_) | Declaration::Amendment(_) => {
                    current = declaration.system()
                }
                _ => {}
            }
            match declaration {
                Declaration::Variant { block, .. } if replaced.contains(&block.name.word) => {}
                Declaration::System(block) | Declaration::Amendment(block) | Declaration::Variant { block, .. }
                    if declaration.system() == Some(system) =>
                {
                    declared.add_members(&block.members, Home::Everywhere);
                }
                Declaration::Group(group) => declared.add_members(&group.members, Home::In(group.name.word)),
                Declaration::Sheet(sheet) if current == Some(system) => declared.add_choices(sheet),
                _ => {}
            }
        }
    }
    declared.names
}

impl Yielded {
    fn new_name(&self, name: Word) -> Word {
        Word::new(&format!("{}_{name}", self.system))
    }

    pub fn warnings(&self) -> impl Iterator<Item = Problem> {
        self.names.iter().map(|(&name, &span)| {
            Problem::of(Warning::NameGivesWay { system: self.system, name, new_name: self.new_name(name) }).at(span)
        })
    }

    /// A shipped source with the new names, if it is of this system.
    pub fn renamed(&self, source: &Source, file: &File) -> Option<Source> {
        let is_ours = file.iter().find_map(Declaration::system) == Some(self.system);
        is_ours.then(|| Source::new(source.name(), self.in_code(source.text())))
    }

    fn in_code(&self, code: &str) -> String {
        let mut renamed = String::new();
        let mut done = 0;
        for lexeme in lexemes(code) {
            let replacement = match lexeme.kind {
                Kind::Text => self.in_holes(lexeme.text),
                Kind::Word => match self.names.keys().find(|name| name.as_str() == lexeme.text) {
                    Some(&name) => self.new_name(name).to_string(),
                    None => continue,
                },
                _ => continue,
            };
            renamed += &code[done..lexeme.start];
            renamed += &replacement;
            done = lexeme.end();
        }
        renamed + &code[done..]
    }

    /// In a text, only what stands in `{ }` is code.
    fn in_holes(&self, text: &str) -> String {
        let pieces = text.split_inclusive(['{', '}']);
        pieces.map(|piece| if piece.ends_with('}') { self.in_code(piece) } else { piece.into() }).collect()
    }
}
