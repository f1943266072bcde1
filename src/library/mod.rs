//! Sources in; a checked program and diagnostics out.

mod correcting;
mod declared;
pub(crate) mod errors;
mod input;
pub(crate) mod lints;
mod load;
mod precedence;
mod report;
pub(crate) mod shipped;
mod sort;

pub(crate) use shipped::demo_source;

use crate::base::code::Code;
use crate::base::diagnostic::{Diagnostic, counted, series};
use crate::base::problem::Problem;
use crate::base::source::{Source, SourceId, Sources, Span};
use crate::base::value::Word;
use crate::compile::index::Index;
use crate::compile::{self, Compiled, Input};
use crate::engine::{Engine, Machine, Run, State};
use crate::ir::SystemId;
use crate::script::Hooks;
use crate::syntax::ast::{Block, Declaration, Test};
use indexmap::IndexMap;
use sort::Sorted;
use std::sync::{Arc, Mutex, PoisonError};

/// Each holds every spell, so a library with many house rules cannot keep them all.
const RULEBOOKS_KEPT: usize = 12;

/// For each system, its house rules that are on, sorted.
pub(crate) type Rules = Vec<Vec<Word>>;

/// The declarations of one source.
type File = Arc<[Declaration]>;

/// Finds the text of `script "NAME"` for the source that names it, or says why not.
pub type ScriptReader<'a> = &'a dyn Fn(&Source, &str) -> Result<Source, String>;

/// Checked spells, characters and systems. Cloning is cheap, and clones may be used on any thread.
#[derive(Clone)]
pub struct Library(Arc<Contents>);

struct Contents {
    sources: Arc<[Source]>,
    files: Vec<File>,
    scripts: Vec<SourceId>,
    sorted: Sorted,
    /// The default choice of house rules, and the latest others that were asked for.
    rulebooks: Mutex<IndexMap<Rules, Arc<Rulebook>>>,
}

/// The library under one choice of house rules.
pub(crate) struct Rulebook {
    pub engine: Arc<Engine>,
    /// The table before play.
    pub start: State,
}

/// What a game plays by, other than its sheets.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RuleSort {
    System,
    HouseRule,
    Group,
    Script,
}

/// A test in a file, and the house rules that the file asks for.
pub(crate) struct FileTest<'a> {
    pub test: &'a Test,
    pub rules: Rules,
}

impl Library {
    /// Checks `sources` as one library. The error holds every independent mistake.
    pub fn load(sources: Vec<Source>) -> Result<Self, Vec<Diagnostic>> {
        Self::load_or_report(sources, None)
    }

    /// Like [`Library::load`], for a library whose files may say `script "helpers.rhai"`.
    pub fn load_with_scripts(sources: Vec<Source>, read_script: ScriptReader) -> Result<Self, Vec<Diagnostic>> {
        Self::load_or_report(sources, Some(read_script))
    }

    fn load_or_report(sources: Vec<Source>, read_script: Option<ScriptReader>) -> Result<Self, Vec<Diagnostic>> {
        let (library, errors) = Self::draft(sources, read_script);
        if errors.is_empty() { Ok(library) } else { Err(errors) }
    }

    /// With errors, the library is good only for its sources and for [`Library::indexed`].
    pub(crate) fn draft(sources: Vec<Source>, read_script: Option<ScriptReader>) -> (Self, Vec<Diagnostic>) {
        let (library, mut errors) = Self::check(sources.clone(), read_script, None);
        correcting::verify(&mut errors, &sources, |corrected| Self::check(corrected, read_script, Some(&library)).1);
        (library, errors)
    }

    /// The shipped files that `earlier` has are not parsed again.
    fn check(
        sources: Vec<Source>,
        read_script: Option<ScriptReader>,
        earlier: Option<&Self>,
    ) -> (Self, Vec<Diagnostic>) {
        let loaded = load::load(sources, read_script, earlier);
        let mut problems = loaded.problems;
        let mut sorted = sort::sort(&loaded.files, &loaded.sources, loaded.own, &mut problems);
        sorted.warnings.extend(loaded.warnings);
        let rulebooks = Mutex::default();
        let library = Self(Arc::new(Contents {
            sources: loaded.sources.into(),
            files: loaded.files,
            scripts: loaded.scripts,
            sorted,
            rulebooks,
        }));
        // Each choice of house rules that a file makes must work.
        for (rules, asked_at) in library.0.sorted.to_check() {
            let found = library.compile(&rules, problems.is_empty(), true).err().unwrap_or_default();
            problems.extend(found.into_iter().map(|mut problem| {
                if let Some(span) = asked_at.filter(|_| problem.code() == Code::Clash) {
                    problem.lead_with(span, None);
                }
                problem
            }));
        }
        // So must each house rule of the user's, but while it is off it has no say over spells and characters.
        for (_, rules) in library.0.sorted.unchosen() {
            let found = library.compile(&rules, false, true).err().unwrap_or_default();
            problems.extend(found.into_iter().filter(|problem| !library.is_about_a_sheet(problem)));
        }
        let errors = report::errors(problems, &loaded.skipped, library.sources());
        (library, errors)
    }

    fn is_about_a_sheet(&self, problem: &Problem) -> bool {
        let Some(place) = problem.place() else { return false };
        let holds_place = |declaration: &Declaration| {
            let Declaration::Sheet(sheet) = declaration else { return false };
            let whole = sheet.name.span.to(*sheet.written.last().unwrap_or(&sheet.name.span));
            whole.range().contains(&place.range().start)
        };
        self.0.files.get(place.source.0 as usize).is_some_and(|file| file.iter().any(holds_place))
    }

    /// For each house rule of the user's that nothing asks for, what would keep it from being switched on.
    pub(crate) fn obstacles(&self) -> impl Iterator<Item = (Word, Vec<Problem>)> {
        self.0.sorted.unchosen().into_iter().filter_map(|(name, rules)| Some((name, self.rulebook(&rules).err()?)))
    }

    /// As much of the program as can be worked out, and what each name means. For an editor, which may be inside
    /// a house rule that is off. Of the sheets, only one that is named within `focus` is filled in.
    pub(crate) fn indexed(&self, house_rule: Option<Word>, focus: Span) -> Compiled {
        let systems = &self.0.sorted.systems;
        let mut rules = self.default_rules().clone();
        for (system, on) in systems.iter().zip(&mut rules) {
            if let Some(name) = house_rule.filter(|&name| system.variant(name).is_some() && !on.contains(&name)) {
                *on = system.complete(&[name]);
            }
        }
        let mut index = Index::recording(focus);
        input::index_top_level(&self.0.files, &self.0.sorted, &mut index);
        compile::compile(&self.input(&rules), index)
    }

    /// How many spells and characters it has, and how many tests.
    pub fn summary(&self) -> String {
        let program = &self.default_rulebook().engine.program;
        let counts = [
            (program.systems.iter().map(|system| system.spells.len()).sum(), "spell"),
            (program.people.len(), "character"),
            (self.tests().count(), "test"),
        ];
        let systems = series(program.systems.iter().map(|system| system.name), "and");
        format!(
            "{}{}{systems}",
            series(counts.map(|(count, noun)| counted(count, noun)), "and"),
            if systems.is_empty() { "" } else { " in " }
        )
    }

    /// The shipped spellbooks and a small party.
    pub fn demo() -> Result<Self, Vec<Diagnostic>> {
        Self::load(demo_source().into_iter().collect())
    }

    pub(crate) fn sources(&self) -> Sources<'_> {
        Sources { files: &self.0.sources, command: None }
    }

    /// The house rules that a new table starts with.
    pub(crate) fn default_rules(&self) -> &Rules {
        &self.0.sorted.default_rules
    }

    pub(crate) fn default_rulebook(&self) -> Arc<Rulebook> {
        self.rulebook(self.default_rules()).unwrap_or_else(|_| unreachable!("loading checked the default rules"))
    }

    /// Those that loading checked.
    pub(crate) fn checked_rulebooks(&self) -> impl Iterator<Item = Arc<Rulebook>> {
        let unchosen = self.0.sorted.unchosen().into_iter().map(|(_, rules)| rules);
        self.0.sorted.to_check().into_keys().chain(unchosen).filter_map(|rules| self.rulebook(&rules).ok())
    }

    /// Whether a source was given, and is not shipped.
    pub(crate) fn is_users(&self, source: SourceId) -> bool {
        self.0.sorted.is_users(source)
    }

    /// House rules that some file needs, and that therefore stay on.
    pub(crate) fn needed_rules(&self) -> Rules {
        self.0.sorted.systems.iter().map(|system| system.needed.clone()).collect()
    }

    /// The files that ask for a house rule of a system, other than these.
    pub(crate) fn files_asking(&self, system: usize, besides: &[Word]) -> Vec<String> {
        let asked = self.0.sorted.systems[system].asked.iter().filter(|(name, _)| !besides.contains(name));
        let files: indexmap::IndexSet<&str> = asked.map(|&(_, file)| self.0.sources[file].name()).collect();
        files.into_iter().map(String::from).collect()
    }

    /// Each system, house rule, group and script: its sort, its name, and where it is written.
    pub(crate) fn rule_texts(&self) -> impl Iterator<Item = (RuleSort, String, Vec<Span>)> {
        let sorted = &self.0.sorted;
        let variants = sorted.systems.iter().flat_map(|system| &system.variants).map(|variant| variant.place);
        let places =
            sorted.systems.iter().map(|system| system.place).chain(variants).chain(sorted.groups.values().copied());
        let blocks = places.filter_map(|sort::Place { file, index }| {
            let (sort, block, needs) = match &self.0.files[file][index] {
                Declaration::System(block) => (RuleSort::System, block, &[][..]),
                Declaration::Group(block) => (RuleSort::Group, block, &[][..]),
                Declaration::Variant { block, of } => (RuleSort::HouseRule, block, &of.variants[..]),
                _ => return None,
            };
            let members =
                block.members.iter().chain(self.amendments(sort, block.name.word).flat_map(|more| &more.members));
            let spans = needs.iter().map(|name| name.span).chain(members.map(|member| member.span));
            Some((sort, block.name.word.to_string(), spans.collect()))
        });
        let scripts = self.0.scripts.iter().map(|&id| {
            let script = &self.0.sources[id.0 as usize];
            let name = script.name().rsplit(['/', '\\']).next().unwrap_or_default();
            (RuleSort::Script, name.to_owned(), vec![Span::new(id, 0, script.text().len())])
        });
        blocks.chain(scripts)
    }

    fn amendments(&self, sort: RuleSort, name: Word) -> impl Iterator<Item = &Block> {
        let systems =
            self.0.sorted.systems.iter().filter(move |system| sort == RuleSort::System && system.name.word == name);
        systems
            .flat_map(|system| &system.amendments)
            .filter_map(|place| input::block(&self.0.files[place.file][place.index]))
    }

    /// `chosen`, with what those house rules themselves need.
    pub(crate) fn with_their_needs(&self, system: SystemId, chosen: &[Word]) -> Vec<Word> {
        self.0.sorted.systems[system.0 as usize].with_their_needs(chosen)
    }

    /// The names of the user's files that put a character at the table.
    #[cfg(feature = "terminal")]
    pub(crate) fn files_with_characters(&self) -> impl Iterator<Item = &str> {
        let brings_one = |declaration: &Declaration| match declaration {
            Declaration::Sheet(sheet) => sheet.kind == crate::syntax::ast::SheetKind::Character && !sheet.amends,
            _ => false,
        };
        let files = self.0.sources.iter().zip(&self.0.files).enumerate();
        let own = files.filter(|(file, _)| self.is_users(SourceId(*file as u32))).map(|(_, file)| file);
        own.filter(move |(_, declarations)| declarations.iter().any(brings_one)).map(|(source, _)| source.name())
    }

    /// `chosen`, with what the files and those house rules themselves need.
    pub(crate) fn complete_rules(&self, system: SystemId, chosen: &[Word]) -> Vec<Word> {
        self.0.sorted.systems[system.0 as usize].complete(chosen)
    }

    /// Things that are not wrong, but that a user should hear of.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.0.sorted.warnings.iter().map(|warning| warning.clone().locate(self.sources())).collect()
    }

    pub(crate) fn rulebook(&self, rules: &Rules) -> Result<Arc<Rulebook>, Vec<Problem>> {
        self.compile(rules, true, false)
    }

    /// `may_run` is false once errors are known: only a whole program can lay a table.
    fn compile(&self, rules: &Rules, may_run: bool, check_hooks: bool) -> Result<Arc<Rulebook>, Vec<Problem>> {
        let rulebooks = || self.0.rulebooks.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = rulebooks().get(rules) {
            return Ok(known.clone());
        }
        let Compiled { program, mut problems, .. } = compile::compile(&self.input(rules), Index::default());
        let hooks = Hooks::new(self.0.sources.clone(), self.0.scripts.clone(), &program);
        if check_hooks {
            problems.extend(hooks.check(&program, |script| self.0.sorted.is_users(script.source)));
        }
        if !problems.is_empty() || !may_run {
            return Err(problems);
        }
        let engine = Engine::new(program, Arc::new(hooks));
        let mut machine = Machine::default();
        let problems = Run::new(&engine, &mut machine).lay_table();
        if !problems.is_empty() {
            return Err(problems);
        }
        let rulebook = Arc::new(Rulebook { engine, start: machine.state });
        let mut kept = rulebooks();
        let oldest = kept.keys().position(|rules| rules != self.default_rules());
        if let Some(oldest) = oldest.filter(|_| kept.len() >= RULEBOOKS_KEPT) {
            kept.shift_remove_index(oldest);
        }
        kept.insert(rules.clone(), rulebook.clone());
        Ok(rulebook)
    }

    fn input(&self, rules: &Rules) -> Input<'_> {
        input::input(&self.0.files, &self.0.sorted, self.sources(), rules)
    }

    /// The tests in the files that the library was given.
    pub(crate) fn tests(&self) -> impl Iterator<Item = FileTest<'_>> {
        self.0.files.iter().enumerate().filter(|(file, _)| self.0.sorted.is_users(SourceId(*file as u32))).flat_map(
            move |(file, declarations)| {
                declarations.iter().filter_map(move |declaration| match declaration {
                    Declaration::Test(test) => Some(FileTest { test, rules: self.0.sorted.rules_of(file) }),
                    _ => None,
                })
            },
        )
    }
}
