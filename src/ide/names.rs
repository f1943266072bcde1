//! What the name at a place means, and what could be typed there.

use super::Analysis;
use super::blocks::{blocks, token_at, words};
use crate::base::source::{Source, Span};
use crate::base::value::Word;
use crate::ir::{Kind, Program, Role, Rule, Scope, Sort, System};
use crate::library::shipped;
use crate::render::{self, Look};
use crate::tabletop::Table;
use std::ops::Range;

const DECLARATIONS: &str = "use rules include script system variant group spell character creature amend test";
const SHEET_WORDS: &str = "requires choose hook effect";

#[derive(Default)]
pub(crate) struct Meaning {
    /// Plain text; may be empty.
    pub about: String,
    pub defined_at: Option<(Source, Range<usize>)>,
}

pub(crate) struct Offer {
    pub text: String,
    pub doc: String,
    pub is_field: bool,
}

/// What is in reach at a place.
struct Surroundings<'a> {
    system: &'a System,
    /// Innermost first, then the rest of the system.
    scopes: Vec<&'a Scope>,
    /// The kind whose fields are being filled in, inside a spell, a character or a part of one.
    sheet: Option<&'a Kind>,
    depth: usize,
}

fn surroundings<'a>(program: &'a Program, text: &str, offset: usize) -> Option<Surroundings<'a>> {
    let named = |line: &str| {
        let is_choice = ["use ", "rules ", "system ", "variant "]
            .iter()
            .any(|keyword| line.trim_start_matches('\u{feff}').starts_with(keyword));
        is_choice.then(|| words(line).find_map(|word| program.system_named(Word::known(word)?)))?
    };
    let system = &program[text[..offset].lines().rev().chain(text.lines()).find_map(named)?];
    let heads: Vec<_> = blocks(text)
        .into_iter()
        .filter(|block| block.holds(offset) || (block.end == offset && !text[..offset].ends_with('}')))
        .map(|block| &text[block.head])
        .collect();
    let kinds: Vec<_> = [system.spell, system.character, system.running, system.scene]
        .into_iter()
        .chain(system.kinds.values().copied())
        .map(|kind| &program[kind])
        .collect();
    let actions = || system.actions.values().flatten().map(|&action| &program[action]);
    let kind_of = |head: &str| {
        words(head).find_map(|word| {
            kinds.iter().copied().find(|kind| kind.name == if word == "creature" { "character" } else { word })
        })
    };
    let scope_of = |head: &&str| {
        let action = actions().find(|action| words(head).nth(1) == Some(action.name.as_str()));
        action.map(|action| &action.scope).or(kind_of(head).map(|kind| &kind.scope))
    };
    let scopes = heads
        .iter()
        .rev()
        .filter_map(scope_of)
        .chain(kinds.iter().map(|kind| &kind.scope))
        .chain(actions().map(|action| &action.scope))
        .collect();
    let sheet = heads.last().filter(|_| heads.iter().all(|head| head.contains('"'))).and_then(|head| kind_of(head));
    Some(Surroundings { system, scopes, sheet, depth: heads.len() })
}

impl<'a> Surroundings<'a> {
    fn rule(&self, program: &'a Program, name: &str) -> Option<&'a Rule> {
        let name = Word::known(name)?;
        self.scopes.iter().find_map(|scope| program.find(scope, name, None)).map(|rule| &program[rule])
    }
}

impl Analysis {
    pub fn meaning(&self, text: &str, offset: usize) -> Option<Meaning> {
        let (program, token) = (self.program(), token_at(text, offset));
        let (around, name) = (surroundings(program, text, offset)?, &text[token.range]);
        let place = |span: Span| Some((self.library.sources().get(span.source)?.clone(), span.range()));
        if let Some(rule) = around.rule(program, name).filter(|_| !token.is_quoted) {
            let about = format!("{}: {}\n{}", rule.name, rule.domain.ty.describe(program), rule.doc);
            return Some(Meaning { about, defined_at: place(rule.span) });
        }
        let key = Word::known(name)?;
        if let Some(&sheet) = around.system.spells.get(&key).or(program.people.get(&key)).filter(|_| token.is_quoted) {
            let is_priced = self.rulebook.is_some() && program[sheet].kind == around.system.spell;
            let about =
                is_priced.then(|| render::text(&Table::new(&self.library, 0).spell_summary(sheet), Look::Plain));
            return Some(Meaning { about: about.unwrap_or_default(), defined_at: place(program[sheet].span) });
        }
        self.block_named(name).filter(|_| !token.is_quoted)
    }

    /// A system, house rule, action, step, part or group, with the doc lines above it.
    fn block_named(&self, name: &str) -> Option<Meaning> {
        self.library.sources().files.iter().find_map(|source| {
            let text = source.text();
            let defines = |head: &str| {
                let mut words = words(head);
                words.next().is_some_and(|keyword| {
                    ["system", "variant", "action", "step", "part", "record", "group", "procedure"].contains(&keyword)
                }) && words.next() == Some(name)
            };
            let head = blocks(text).into_iter().find(|block| defines(&text[block.head.clone()]))?.head;
            let mut doc: Vec<_> = text[..head.start]
                .trim_end()
                .lines()
                .rev()
                .map_while(|line| line.trim().strip_prefix("///"))
                .map(str::trim)
                .collect();
            doc.reverse();
            Some(Meaning {
                about: format!("{}\n{}", text[head.clone()].trim(), doc.join(" ")),
                defined_at: Some((source.clone(), head)),
            })
        })
    }

    /// What could stand in the range that is returned.
    pub fn offers(&self, text: &str, offset: usize) -> (Range<usize>, Vec<Offer>) {
        let (program, token) = (self.program(), token_at(text, offset));
        let item = text[token.line_start..token.range.start].rsplit(['{', ';']).next().unwrap_or_default();
        let word = |text: &str| Offer { text: text.into(), doc: String::new(), is_field: false };
        let field = |rule: &Rule| Offer { text: rule.name.to_string(), doc: rule.doc.clone(), is_field: true };
        let offers: Vec<Offer> = match surroundings(program, text, offset) {
            _ if item.contains("//") => Vec::new(),
            _ if item.trim() == "include \"" => shipped::book_names().map(|name| word(&name)).collect(),
            _ if ["use", "rules", "of"].contains(&words(item).next_back().unwrap_or_default())
                && token.line_start + item.len() == token.range.start
                && !item.starts_with(' ') =>
            {
                program
                    .systems
                    .iter()
                    .map(|system| system.name.as_str())
                    .chain(shipped::system_names())
                    .map(word)
                    .collect()
            }
            Some(around) if token.is_quoted => {
                let is_prose = item.contains(':') && !item.trim_start().starts_with("requires");
                around.system.spells.values().filter(|_| !is_prose).map(|&spell| word(&program[spell].name)).collect()
            }
            Some(around) if words(item).any(|word| word == "with") && around.depth == 0 => around
                .system
                .variants
                .values()
                .map(|&variant| Offer { doc: program[variant].doc.clone(), ..word(program[variant].name.as_str()) })
                .collect(),
            Some(Surroundings { sheet: Some(kind), .. }) if item.trim().is_empty() => {
                let rules = || program.visible(&kind.scope).map(|rule| &program[rule]);
                let parts = rules()
                    .filter_map(|rule| if let Sort::Holds(part) = rule.sort { Some(&program[part]) } else { None })
                    .filter(|part| part.role != Role::Entry);
                let parts = parts.map(|part| Offer { doc: part.doc.clone(), ..word(part.name.as_str()) });
                let keywords = SHEET_WORDS.split(' ').filter(|_| kind.role == Role::Spell).map(word);
                rules().filter(|rule| rule.is_writable()).map(field).chain(parts).chain(keywords).collect()
            }
            Some(around) if around.depth > 0 => {
                let being_set = item
                    .split_once(':')
                    .filter(|_| around.sheet.is_some())
                    .and_then(|(name, _)| around.rule(program, name.trim()));
                match being_set.map(|rule| rule.domain.ty.items().words.clone()).filter(|words| !words.is_empty()) {
                    Some(words) => words.iter().map(|known| word(known.as_str())).collect(),
                    None => around
                        .scopes
                        .iter()
                        .flat_map(|scope| program.visible(scope))
                        .map(|rule| field(&program[rule]))
                        .collect(),
                }
            }
            _ => DECLARATIONS.split(' ').map(word).collect(),
        };
        let mut seen = rustc_hash::FxHashSet::default();
        (token.range, offers.into_iter().filter(|offer| seen.insert(offer.text.clone())).collect())
    }
}
