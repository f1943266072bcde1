//! What could come next in a command that is being typed.

use super::Table;
use super::line::Line;
use crate::base::source::{SourceId, Span};
use crate::base::value::{SheetId, Word, fold};
use crate::compile::command::People;
use crate::ir::{ActionId, KindId, Shape, Sort, Subject, Type, slot};
use crate::syntax::command::{TokenKind, tokens};

/// The most candidates that are worth listing.
const MOST: usize = 100;

/// Ways to finish a command.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completions {
    /// The byte at which the thing being typed starts. A name may have spaces in it.
    pub start: usize,
    /// What could replace the text from there on.
    pub candidates: Vec<String>,
}

/// The candidates that begin with what was typed from `start` on.
fn matching<S: AsRef<str>>(text: &str, start: usize, candidates: impl IntoIterator<Item = S>) -> Option<Completions> {
    let typed = begun(&text[start..]);
    let candidates = candidates.into_iter().filter(|candidate| fold(candidate.as_ref()).starts_with(&typed)).take(MOST);
    let candidates: indexmap::IndexSet<String> = candidates.map(|candidate| candidate.as_ref().into()).collect();
    (!candidates.is_empty()).then(|| Completions { start, candidates: candidates.into_iter().collect() })
}

/// Folded, but a space at the end still counts.
fn begun(text: &str) -> String {
    format!("{}{}", fold(text), if text.ends_with(' ') && !text.trim().is_empty() { " " } else { "" })
}

impl Table {
    /// Ways to finish `text`, which is a command up to the cursor.
    pub fn complete(&self, text: &str) -> Completions {
        let whole = Span::new(SourceId::COMMAND, 0, text.len());
        let Ok(tokens) = tokens(text, whole) else { return Completions::default() };
        self.complete_line(text, Line::new(&tokens, whole)).unwrap_or_default()
    }

    fn complete_line(&self, text: &str, line: Line) -> Option<Completions> {
        let is_finished = |line: Line| line.tokens.first().is_some_and(|first| (first.span.end as usize) < text.len());
        let Some((verb, rest)) = line.split_first().filter(|_| is_finished(line)) else {
            return matching(text, line.span().start as usize, self.verbs());
        };
        let (program, state, start) = (self.program(), &self.machine.state, rest.span().start as usize);
        let word = line
            .tokens
            .last()
            .filter(|last| last.span.end as usize == text.len() && last.kind == TokenKind::Word)
            .map_or(text.len(), |last| last.span.start as usize);
        let people = || state.present().map(|person| &state[person].name);
        match verb.text.to_lowercase().as_str() {
            "compare" if rest.cut("under").1.is_some() => {
                let rules = program
                    .systems
                    .iter()
                    .flat_map(|system| std::iter::once(&system.name).chain(system.variants.keys()));
                matching(text, word, rules.map(|name| name.as_str()).chain(["with ", "vs ", "over ", "for "]))
            }
            verb @ ("odds" | "advise" | "compare") => {
                let mut found = self.complete_line(text, rest.cut("then").1.unwrap_or(rest))?;
                let clauses: &[&str] = if verb == "compare" {
                    &["under ", "over ", "for "]
                } else if verb == "odds" {
                    &["then ", "for ", "exactly"]
                } else {
                    &["for ", "if ", "over "]
                };
                if found.candidates.pop_if(|last| last == "rolled ").is_some() {
                    found.candidates.extend(matching(text, found.start, clauses).unwrap_or_default().candidates);
                }
                Some(found)
            }
            "quote" | "times" | "of" => self.complete_line(text, rest),
            "simulate" => self.complete_line(text, rest.cut("of").1?),
            _ if line.count().is_some() => self.complete_line(text, rest),
            "again" => {
                let earlier = self.history.failed.as_ref().or(self.history.turns.last().map(|turn| &turn.command))?;
                let earlier = earlier.split(" rolled ").next()?;
                let earlier = earlier
                    .split_once('=')
                    .map_or(Some(earlier), |(before, _)| Some(before.trim_end().rsplit_once(' ')?.0))?;
                tokens(earlier, Span::new(SourceId::COMMAND, 0, earlier.len()))
                    .ok()?
                    .first()
                    .filter(|verb| !verb.is("again"))?;
                let found = self.complete(&format!("{earlier} {}", &text[start..]));
                Some(Completions { start: (start + found.start).checked_sub(earlier.len() + 1)?, ..found })
            }
            "remove" if rest.after("all").is_some() && is_finished(rest) => {
                self.complete_creature(text, rest.slice(1..))
            }
            "end" if rest.cut("on").1.is_some() => matching(text, rest.cut("on").1?.span().start as usize, people()),
            "as" | "remove" => matching(text, start, people()),
            "add" => {
                self.complete_creature(text, rest.count().filter(|_| is_finished(rest)).map_or(rest, |count| count.1))
            }
            "learn" => self.complete_spell(text, start),
            "help" => matching(text, start, self.help_topics()),
            "end" => matching(
                text,
                start,
                state
                    .present()
                    .flat_map(|person| state.value(person, slot::RUNNING).records())
                    .map(|entry| &state[entry].name),
            ),
            "show" => matching(text, start, people())
                .or_else(|| self.complete_spell(text, start))
                .or_else(|| self.complete_field(text, start, word)),
            "rules" if rest.tokens.len() > 1 || is_finished(rest) => {
                let system = &program[program.system_named(Word::new(&rest.tokens[0].text))?];
                if is_finished(rest.slice(1..)) {
                    matching(text, word, system.variants.keys())
                } else {
                    matching(text, word, ["with "])
                }
            }
            "rules" => matching(text, start, program.systems.iter().map(|system| system.name)),
            "set" | "why" | "expect" => self.complete_field(text, start, word),
            name => self.complete_action(
                text,
                *program[self.system().ok()?].actions.get(&Word::new(name))?.first()?,
                rest,
                word,
            ),
        }
    }

    fn complete_creature(&self, text: &str, line: Line) -> Option<Completions> {
        let sheets = self.program().people.values().map(|&sheet| &self.program()[sheet]);
        matching(text, line.span().start as usize, sheets.filter(|sheet| !sheet.at_table).map(|sheet| &sheet.name))
    }

    /// The actor's own spells if any fit, or else the library's.
    fn complete_spell(&self, text: &str, start: usize) -> Option<Completions> {
        let (program, typed) = (self.program(), begun(&text[start..]));
        let own = Table::actor(self).and_then(|actor| self.own_spells(actor)).unwrap_or_default();
        let sorted = &program[self.system().ok()?].spells;
        let first = sorted.partition_point(|name, _| name.as_str() < typed.as_str());
        let library =
            sorted[first..].iter().take_while(|(name, _)| name.as_str().starts_with(&typed)).map(|(_, &spell)| spell);
        let names = |spells: &mut dyn Iterator<Item = SheetId>| {
            let fitting = spells.filter(|&spell| program[spell].key.as_str().starts_with(&typed)).take(MOST);
            let candidates: Vec<String> = fitting.map(|spell| program[spell].name.to_string()).collect();
            (!candidates.is_empty()).then_some(Completions { start, candidates })
        };
        names(&mut own.into_iter()).or_else(|| names(&mut library.into_iter()))
    }

    fn complete_action(&self, text: &str, mut action: ActionId, line: Line, word: usize) -> Option<Completions> {
        let (program, state, actor) = (self.program(), &self.machine.state, Table::actor(self));
        let (start, sign) = (
            line.span().start as usize,
            line.tokens.iter().rposition(|token| matches!(token.kind, TokenKind::Assign(_))),
        );
        let named = match program[action].subject {
            Subject::Spell { .. } => self.complete_spell(text, start),
            Subject::Entry(_, kind) => matching(text, start, self.part_names(kind)),
            Subject::Nothing => None,
        };
        if named.is_some() {
            return named;
        }
        let mut prefixes =
            (1..=line.tokens.len().min(12)).rev().map(|length| Word::new(&text[line.slice(..length).span().range()]));
        let spell =
            prefixes.find_map(|name| program[program[action].system].spells.get(&name)).map(|&spell| &program[spell]);
        action = spell
            .and_then(|spell| spell.action)
            .filter(|&own| program[own].name == program[action].name)
            .unwrap_or(action);
        let choices = spell
            .iter()
            .filter(|spell| spell.action == Some(action))
            .flat_map(|spell| &spell.choices)
            .map(|choice| (choice.name, &choice.domain));
        let options: Vec<_> = choices
            .chain(program[action].options.iter().map(|&option| (program[option].name, &program[option].domain)))
            .collect();
        let value = sign.and_then(|at| {
            let domain = options
                .iter()
                .find(|option| line.tokens.get(at.wrapping_sub(1)).is_some_and(|name| name.is(option.0.as_str())))?
                .1;
            let from = line.tokens[at..].iter().rfind(|token| token.kind != TokenKind::Word)?.span.end as usize;
            matching(
                text,
                from,
                self.values_of(&domain.ty).into_iter().chain(domain.only.iter().map(ToString::to_string)),
            )
        });
        let target = line
            .tokens
            .iter()
            .rposition(|token| token.is("on") || token.kind == TokenKind::Comma)
            .filter(|_| sign.is_none())
            .and_then(|at| {
                let same_system =
                    state.present().filter(|&person| actor.is_none_or(|actor| state[actor].kind == state[person].kind));
                matching(
                    text,
                    line.slice(at + 1..).span().start as usize,
                    same_system.map(|person| &state[person].name),
                )
                .filter(|_| (line.tokens[at].span.end as usize) < text.len())
            });
        let unused = options.iter().filter(|option| {
            !line.tokens.windows(2).any(|pair| pair[0].is(option.0.as_str()) && pair[1].kind == TokenKind::Assign(None))
        });
        let on =
            (program[action].targets.is_some() && sign.is_none() && !line.tokens.iter().any(|token| token.is("on")))
                .then(|| "on ".into());
        value.or(target).or_else(|| {
            matching(
                text,
                word,
                on.into_iter().chain(unused.map(|option| format!("{}=", option.0))).chain(["rolled ".into()]),
            )
            .filter(|_| !text.ends_with('='))
        })
    }

    fn part_names(&self, kind: KindId) -> Vec<String> {
        let (program, state) = (self.program(), &self.machine.state);
        let list =
            Table::actor(self).zip(program[kind].holder).filter(|(actor, (holder, _))| state[*actor].kind == *holder);
        list.into_iter()
            .flat_map(|(actor, (_, field))| state.value(actor, program[field].slot).records())
            .map(|part| state[part].name.to_string())
            .collect()
    }

    fn values_of(&self, ty: &Type) -> Vec<String> {
        let plain = [(Shape::YES_NO, "yes"), (Shape::YES_NO, "no"), (Shape::NONE, "none")]
            .into_iter()
            .filter(|(shape, _)| ty.has(*shape));
        let words = ty.items().words.into_iter().map(|word| word.to_string());
        ty.kind
            .into_iter()
            .flat_map(|kind| self.part_names(kind))
            .chain(words)
            .chain(plain.map(|(_, word)| word.into()))
            .collect()
    }

    /// In `set`, `why` and `expect`: a setting, a value of the last action, a character, a field, or a field's value.
    fn complete_field(&self, text: &str, start: usize, word: usize) -> Option<Completions> {
        let program = self.program();
        let (place, value) = text[start..]
            .split_once('=')
            .map_or((&text[start..], None), |(place, value)| (place, Some(value.trim_start_matches(['=', ' ']))));
        let (owner, field) =
            place.trim().rsplit_once('.').map_or((None, place.trim()), |(owner, field)| (Some(owner), field));
        let kinds: Vec<KindId> = match owner {
            Some(owner) => vec![self.named(Word::new(owner.trim_matches('"')))?.1],
            None => program.systems.iter().map(|system| system.scene).collect(),
        };
        if let Some(value) = value {
            let field = kinds.iter().find_map(|&kind| program.field(kind, Word::new(field)))?;
            return matching(text, text.len() - value.len(), self.values_of(&program[field].domain.ty));
        }
        let is_set = text.trim_start().starts_with("set");
        let last = self
            .last_context()
            .ok()?
            .action
            .filter(|_| owner.is_none() && !is_set)
            .map(|action| &program[action].scope);
        let rules = last
            .into_iter()
            .chain(kinds.iter().map(|&kind| &program[kind].scope))
            .flat_map(|scope| program.visible(scope))
            .map(|rule| &program[rule]);
        let names = rules
            .filter(|rule| {
                rule.is_writable() || (!is_set && !rule.doc.is_empty() && !matches!(rule.sort, Sort::Function(_)))
            })
            .map(|rule| rule.name.to_string());
        match owner {
            Some(_) => matching(text, text.len() - field.len(), names).filter(|_| text.ends_with(field)),
            None => matching(text, start, names.chain(self.names().into_iter().map(|name| name + ".")))
                .or_else(|| matching(text, word, self.names())),
        }
    }
}
