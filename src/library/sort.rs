//! Sorts declarations by system, and works out which house rules start out on.

use super::File;
use super::errors::{GiveSystemFile, LoadError, Warning};
use super::{Rules, shipped};
use crate::base::problem::Problem;
use crate::base::source::{Source, SourceId, Span};
use crate::base::value::Word;
use crate::ir::{Names, SystemId};
use crate::syntax::ast::{Declaration, Name, RuleSet};

/// Where a declaration is.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub file: usize,
    /// Among that file's declarations.
    pub index: usize,
}

pub(super) struct System {
    pub name: Name,
    pub place: Place,
    /// Shipped ones first, and then by the names of their files, so that the order of loading does not matter.
    pub amendments: Vec<Place>,
    pub variants: Vec<Variant>,
    /// Sorted, and each once.
    pub needed: Vec<Word>,
    /// Each house rule that a `use` or `rules` line names, with the file of that line.
    pub asked: Vec<(Word, usize)>,
}

pub(super) struct Variant {
    pub name: Name,
    pub place: Place,
    /// `variant a of gurps with b` needs `b`.
    needs: Vec<Word>,
}

/// A file's `rules` line.
struct Choice {
    file: usize,
    system: usize,
    variants: Vec<Word>,
    span: Span,
}

#[derive(Default)]
pub(super) struct Sorted {
    own: usize,
    pub systems: Vec<System>,
    pub groups: Names<Place>,
    pub sheets: Vec<(SystemId, Place)>,
    choices: Vec<Choice>,
    pub default_rules: Rules,
    pub warnings: Vec<Problem>,
}

impl System {
    pub fn variant(&self, name: Word) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.name.word == name)
    }

    pub fn complete(&self, chosen: &[Word]) -> Vec<Word> {
        self.with_their_needs(&[&self.needed, chosen].concat())
    }

    /// The transitive closure of `chosen` under "needs", sorted.
    pub fn with_their_needs(&self, chosen: &[Word]) -> Vec<Word> {
        let mut on: indexmap::IndexSet<Word> = chosen.iter().copied().collect();
        let mut next = 0;
        while let Some(&name) = on.get_index(next) {
            on.extend(
                self.variants.iter().filter(|variant| variant.name.word == name).flat_map(|variant| &variant.needs),
            );
            next += 1;
        }
        on.sort();
        on.into_iter().collect()
    }
}

pub(super) fn sort(files: &[File], sources: &[Source], own: usize, problems: &mut Vec<Problem>) -> Sorted {
    let mut sorted = Sorted { own, ..Sorted::default() };
    let all = || {
        files.iter().enumerate().flat_map(|(file, list)| {
            list.iter().enumerate().map(move |(index, declaration)| (Place { file, index }, declaration))
        })
    };
    // A user's own system, house rule or group takes the place of a shipped one of the same name.
    let mut is_new = |place: Place, name: Name, earlier: Option<Name>| {
        if let Some(earlier) = earlier.filter(|_| place.file < own) {
            problems.push(Problem::of(LoadError::DefinedTwice(name.word)).at(name.span).at(earlier.span));
        }
        earlier.is_none()
    };
    let mut group_names = Names::default();
    for (place, declaration) in all() {
        match declaration {
            Declaration::System(block)
                if is_new(
                    place,
                    block.name,
                    sorted.systems.iter().map(|system| system.name).find(|name| name.word == block.name.word),
                ) =>
            {
                sorted.systems.push(System {
                    name: block.name,
                    place,
                    amendments: Vec::new(),
                    variants: Vec::new(),
                    needed: Vec::new(),
                    asked: Vec::new(),
                });
            }
            Declaration::Group(block) if is_new(place, block.name, group_names.get(&block.name.word).copied()) => {
                group_names.insert(block.name.word, block.name);
                sorted.groups.insert(block.name.word, place);
            }
            _ => {}
        }
    }
    for (place, declaration) in all() {
        if let Declaration::Variant { of, block } = declaration
            && let Some(system) = sorted.systems.iter_mut().find(|system| system.name.word == of.system.word)
            && is_new(
                place,
                block.name,
                system.variants.iter().map(|variant| variant.name).find(|name| name.word == block.name.word),
            )
        {
            system.variants.push(Variant {
                name: block.name,
                place,
                needs: of.variants.iter().map(|name| name.word).collect(),
            });
        }
    }
    for system in &mut sorted.systems {
        system.variants.sort_by_key(|variant| variant.name.word);
    }
    for (file, declarations) in files.iter().enumerate() {
        sorted.sort_file(file, declarations, problems);
    }
    for system in &mut sorted.systems {
        system.amendments.sort_by_key(|place| (place.file < own, sources[place.file].name()));
    }
    sorted.choose_defaults(sources);
    sorted
}

impl Sorted {
    pub fn is_users(&self, source: SourceId) -> bool {
        (source.0 as usize) < self.own
    }

    fn resolve(&self, rules: &RuleSet, problems: &mut Vec<Problem>) -> Option<(usize, Vec<Word>)> {
        let name = rules.system;
        let Some(index) = self.systems.iter().position(|system| system.name.word == name.word) else {
            let known = self.systems.iter().map(|system| system.name.word.as_str()).chain(shipped::system_names());
            let problem = Problem::of(LoadError::UnknownSystem(name.word)).at(name.span);
            problems.push(problem.suggest(name.word.as_str(), known).postscript(GiveSystemFile));
            return None;
        };
        let known = || self.systems[index].variants.iter().map(|variant| variant.name.word);
        let (found, unknown): (Vec<&Name>, Vec<_>) =
            rules.variants.iter().partition(|variant| known().any(|known| known == variant.word));
        problems.extend(unknown.into_iter().map(|variant| {
            let problem = Problem::of(LoadError::UnknownHouseRule { system: name.word, name: variant.word });
            problem.at(variant.span).suggest(variant.word.as_str(), known())
        }));
        Some((index, found.into_iter().map(|variant| variant.word).collect()))
    }

    /// Spells and characters belong to the system of the `use` above them, or else to the first that their file names.
    fn sort_file(&mut self, file: usize, declarations: &[Declaration], problems: &mut Vec<Problem>) {
        let mut current = declarations.iter().find_map(Declaration::system);
        let mut has_complained = false;
        for (index, declaration) in declarations.iter().enumerate() {
            match declaration {
                Declaration::System(block) => current = Some(block.name.word),
                Declaration::Amendment(block) => {
                    current = Some(block.name.word);
                    if let Some((system, _)) =
                        self.resolve(&RuleSet { system: block.name, variants: Vec::new() }, problems)
                    {
                        self.systems[system].amendments.push(Place { file, index });
                    }
                }
                Declaration::Variant { of, .. } => _ = self.resolve(of, problems),
                Declaration::Use(rules) => {
                    current = Some(rules.system.word);
                    if let Some((system, needed)) = self.resolve(rules, problems) {
                        let system = &mut self.systems[system];
                        system.asked.extend(needed.iter().map(|&name| (name, file)));
                        system.needed.extend(needed);
                        system.needed.sort();
                        system.needed.dedup();
                    }
                }
                Declaration::Rules(rules) => {
                    let span = rules.variants.iter().fold(rules.system.span, |span, name| span.to(name.span));
                    if let Some((system, variants)) = self.resolve(rules, problems) {
                        self.systems[system].asked.extend(variants.iter().map(|&name| (name, file)));
                        self.choices.push(Choice { file, system, variants, span });
                    }
                }
                Declaration::Sheet(sheet) if current.is_none() && !std::mem::replace(&mut has_complained, true) => {
                    let known =
                        self.systems.iter().map(|system| system.name.word.as_str()).chain(shipped::system_names());
                    let systems: indexmap::IndexSet<String> = known.map(String::from).collect();
                    let error =
                        LoadError::NoSystem { sheet: sheet.name.text.clone(), systems: systems.into_iter().collect() };
                    problems.push(Problem::of(error).at(sheet.name.span));
                }
                Declaration::Sheet(_) => {
                    if let Some(system) = self.systems.iter().position(|system| Some(system.name.word) == current) {
                        self.sheets.push((SystemId(system as u32), Place { file, index }));
                    }
                }
                _ => {}
            }
        }
    }

    fn choose_defaults(&mut self, sources: &[Source]) {
        for (index, system) in self.systems.iter().enumerate() {
            let mut choices = self
                .choices
                .iter()
                .filter(|choice| choice.system == index)
                .map(|choice| (system.complete(&choice.variants), choice));
            let first = choices.next();
            let rival = first.as_ref().and_then(|first| Some((first.1, choices.find(|other| other.0 != first.0)?.1)));
            if let Some((first, other)) = rival {
                let files = [first, other].map(|choice| sources[choice.file].name().into());
                let warning = Warning::RulesDisagree { files, system: system.name.word };
                self.warnings.push(Problem::of(warning).at(first.span).at(other.span));
            }
            self.default_rules
                .push(first.filter(|_| rival.is_none()).map_or_else(|| system.complete(&[]), |first| first.0));
        }
    }

    fn with(&self, mut rules: Rules, system: usize, variants: &[Word]) -> Rules {
        rules[system] = self.systems[system].complete(variants);
        rules
    }

    fn plain_rules(&self) -> Rules {
        self.systems.iter().map(|system| system.complete(&[])).collect()
    }

    /// The house rules for a file's tests: only those that the file itself asks for.
    pub fn rules_of(&self, file: usize) -> Rules {
        let own = self.choices.iter().filter(|choice| choice.file == file);
        own.fold(self.plain_rules(), |rules, choice| self.with(rules, choice.system, &choice.variants))
    }

    /// The default, each `rules` line, and each of the user's house rules alone; with the line that asked, if one did.
    pub fn to_check(&self) -> indexmap::IndexMap<Rules, Option<Span>> {
        let mut all = indexmap::IndexMap::from([(self.default_rules.clone(), None)]);
        all.extend(
            self.choices.iter().map(|choice| {
                (self.with(self.default_rules.clone(), choice.system, &choice.variants), Some(choice.span))
            }),
        );
        all
    }

    /// Each house rule of the user's that no choice covers, and the rules with it on.
    pub fn unchosen(&self) -> Vec<(Word, Rules)> {
        let chosen = self.to_check();
        let mut unchosen = Vec::new();
        for (index, system) in self.systems.iter().enumerate() {
            for variant in system.variants.iter().filter(|variant| variant.place.file < self.own) {
                let rules = self.with(self.default_rules.clone(), index, &[variant.name.word]);
                if !chosen.contains_key(&rules) {
                    unchosen.push((variant.name.word, rules));
                }
            }
        }
        unchosen
    }
}
