//! Parses the given sources, then whatever shipped files and scripts they ask for.

use super::errors::LoadError;
use super::{File, Library};
use super::{ScriptReader, precedence, shipped};
use crate::base::limits;
use crate::base::problem::Problem;
use crate::base::source::{Source, SourceId, Span};
use crate::syntax::ast::Declaration;
use crate::syntax::parse_file;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub(super) struct Loaded {
    pub sources: Vec<Source>,
    pub files: Vec<File>,
    /// How many of the sources were given, and not shipped or asked for.
    pub own: usize,
    pub scripts: Vec<SourceId>,
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
    pub skipped: Vec<Span>,
}

pub(super) fn load(sources: Vec<Source>, read_script: Option<ScriptReader>, earlier: Option<&Library>) -> Loaded {
    let mut loaded = Loaded { own: sources.len(), ..Loaded::default() };
    for source in sources.into_iter().chain(shipped::groups()) {
        loaded.add(source);
    }
    let own_systems = loaded.files.iter().flat_map(|file| file.iter()).filter_map(|declaration| {
        if let Declaration::System(block) = declaration { Some(block.name.word) } else { None }
    });
    let mut systems: FxHashSet<_> = own_systems.collect();
    let mut file = 0;
    while file < loaded.files.len() {
        let mut wanted = Vec::new();
        let mut scripts = Vec::new();
        for declaration in loaded.files[file].iter() {
            match declaration {
                Declaration::Use(rules) | Declaration::Rules(rules) | Declaration::Variant { of: rules, .. }
                    if systems.insert(rules.system.word) =>
                {
                    wanted.extend(shipped::system(rules.system.word.as_str()));
                }
                Declaration::Amendment(block) if systems.insert(block.name.word) => {
                    wanted.extend(shipped::system(block.name.word.as_str()));
                }
                Declaration::Include(name) => match shipped::book(&name.text) {
                    Some(book) => wanted.push(book),
                    None => {
                        let problem = Problem::of(LoadError::UnknownBook(name.text.clone())).at(name.span);
                        loaded.problems.push(problem.suggest(&name.text, shipped::book_names()));
                    }
                },
                Declaration::Script(name) => match read_script.map(|read| read(&loaded.sources[file], &name.text)) {
                    Some(Ok(script)) => scripts.push(script),
                    failure => {
                        let error =
                            LoadError::UnreadScript { name: name.text.clone(), why: failure.and_then(Result::err) };
                        loaded.problems.push(Problem::of(error).at(name.span));
                    }
                },
                _ => {}
            }
        }
        for script in scripts {
            if !loaded.sources.iter().any(|source| source.name() == script.name()) {
                loaded.scripts.push(SourceId(loaded.sources.len() as u32));
                loaded.sources.push(script);
                loaded.files.push(File::default());
            }
        }
        for source in wanted {
            // A user's copy of a shipped book takes its place.
            let file_name = |source: &Source| source.name().rsplit(['/', '\\']).next().map(String::from);
            let is_it = |known: &Source| {
                known.text() == source.text()
                    || (source.name().contains("/books/") && file_name(known) == file_name(&source))
            };
            if !loaded.sources.iter().enumerate().any(|(other, known)| other != file && is_it(known)) {
                loaded.add_shipped(source, earlier);
            }
        }
        file += 1;
    }
    loaded.give_way_to_users_names();
    loaded
}

impl Loaded {
    fn give_way_to_users_names(&mut self) {
        for yielded in precedence::yielded(&self.files, self.own) {
            self.warnings.extend(yielded.warnings());
            for place in self.own..self.files.len() {
                if let Some(source) = yielded.renamed(&self.sources[place], &self.files[place]) {
                    self.files[place] = self.parse(&source, place);
                    self.sources[place] = source;
                }
            }
        }
    }

    /// Spans hold their source's number, so a parse serves again only at the same place.
    fn add_shipped(&mut self, source: Source, earlier: Option<&Library>) {
        let place = self.sources.len();
        let is_same = |earlier: &&Library| earlier.0.sources.get(place).is_some_and(|own| own.text() == source.text());
        match earlier.filter(is_same) {
            Some(earlier) => {
                self.files.push(earlier.0.files[place].clone());
                self.sources.push(source);
            }
            None => self.add(source),
        }
    }

    fn add(&mut self, source: Source) {
        let file = self.parse(&source, self.sources.len());
        self.files.push(file);
        self.sources.push(source);
    }

    fn parse(&mut self, source: &Source, place: usize) -> File {
        let length = source.text().len();
        if length > limits::SOURCE_BYTES {
            self.problems.push(Problem::of(LoadError::TooLarge { file: source.name().into() }));
            return File::default();
        }
        let parsed = parse_file(source.text(), Span::new(SourceId(place as u32), 0, length));
        self.problems.extend(parsed.problems);
        self.skipped.extend(parsed.skipped);
        parsed.declarations.into()
    }
}
