//! A spellbook as one HTML page, or as Markdown.

use super::markdown::escaped;
use super::odds::figure;
use crate::base::value::fold;
use crate::report::{Book, Card, Prospect};
use askama::Template;
use std::collections::{BTreeMap, BTreeSet};

/// Deeper branches are drawn at this depth, so that a tree fits a phone.
const DEEPEST: usize = 12;

#[derive(Template)]
#[template(path = "spellbook.html", config = "src/render/askama.toml")]
struct Page<'a> {
    title: &'a str,
    book: &'a Book,
    /// Each field that tells spells apart, with its values.
    filters: Vec<(String, BTreeSet<&'a str>)>,
    trees: Vec<(&'a str, Vec<Branch>)>,
}

/// A spell in a tree, in the order of drawing.
struct Branch {
    spell: usize,
    has_branches: bool,
    /// How many lists end after it.
    closes: usize,
    /// Its other prerequisites.
    also: Vec<usize>,
}

/// When a spell takes its place in a tree: by whether all, some or none of its prerequisites have theirs.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Ready,
    Reached,
    Unreached,
}

const MEANS: &str = "A mean is over all outcomes, with none as 0. A figure with ± is sampled.";

fn odds(prospect: &Prospect) -> String {
    let told = prospect
        .odds
        .iter()
        .map(|(name, own)| format!("{}{name} {}", if own.is_chance() { "" } else { "mean " }, figure(own)));
    told.collect::<Vec<_>>().join(", ")
}

fn tags(card: &Card) -> impl Iterator<Item = (&str, &str)> {
    card.tags
        .iter()
        .flat_map(|(field, values)| values.iter().map(move |value| (field.as_str(), value.as_str())))
        .chain([("system", card.system.as_str())])
}

impl Page<'_> {
    fn odds(&self, prospect: &Prospect) -> String {
        odds(prospect)
    }

    fn tags(&self, card: &Card) -> String {
        let own = card.prospect.iter().filter(|prospect| prospect.is_own).map(|_| "own".into());
        super::to_json(&tags(card).map(|(field, value)| format!("{field}={value}")).chain(own).collect::<Vec<String>>())
    }
}

/// Each spell hangs under the last-learned of its prerequisites in the same school.
fn tree(book: &Book, members: &BTreeSet<usize>) -> Vec<Branch> {
    let inside = |spell: usize| {
        book.spells[spell].builds_on.iter().copied().filter(move |other| *other != spell && members.contains(other))
    };
    let (mut depths, mut under) = (BTreeMap::<usize, usize>::new(), BTreeMap::<Option<usize>, Vec<usize>>::new());
    let mut unlocks = BTreeMap::<usize, Vec<usize>>::new();
    members.iter().for_each(|&spell| inside(spell).for_each(|needed| unlocks.entry(needed).or_default().push(spell)));
    // A loop is entered where one of its branches is already there, or else anywhere.
    let mut waiting: BTreeSet<(Turn, usize)> = members
        .iter()
        .map(|&spell| (if inside(spell).next().is_none() { Turn::Ready } else { Turn::Unreached }, spell))
        .collect();
    let mut placed = BTreeMap::<usize, usize>::new();
    while let Some((_, spell)) = waiting.pop_first() {
        if depths.contains_key(&spell) {
            continue;
        }
        let parent = inside(spell)
            .filter_map(|needed| Some((*depths.get(&needed)?, needed)))
            .filter(|parent| parent.0 < DEEPEST)
            .max();
        depths.insert(spell, parent.map_or(0, |parent| parent.0 + 1));
        under.entry(parent.map(|parent| parent.1)).or_default().push(spell);
        for &next in unlocks.get(&spell).into_iter().flatten() {
            let is_ready = *placed.entry(next).and_modify(|count| *count += 1).or_insert(1) == inside(next).count();
            waiting.insert((if is_ready { Turn::Ready } else { Turn::Reached }, next));
        }
    }
    under.values_mut().for_each(|spells| spells.sort_unstable());
    let children =
        |parent: Option<usize>| under.get(&parent).into_iter().flatten().rev().map(move |&spell| (spell, parent));
    let (mut stack, mut branches): (Vec<_>, Vec<Branch>) = (children(None).collect(), Vec::new());
    while let Some((spell, parent)) = stack.pop() {
        stack.extend(children(Some(spell)));
        let closes = depths[&spell].saturating_sub(stack.last().map_or(0, |next| depths[&next.0]));
        let also = book.spells[spell]
            .builds_on
            .iter()
            .copied()
            .filter(|&other| Some(other) != parent)
            .collect::<BTreeSet<_>>();
        branches.push(Branch {
            spell,
            has_branches: under.contains_key(&Some(spell)),
            closes,
            also: also.into_iter().take(4).collect(),
        });
    }
    branches
}

/// One page that needs no other file: cards to search and filter, and a tree of prerequisites for each school.
pub fn book_html(book: &Book, title: &str) -> String {
    let (mut filters, mut schools) =
        (indexmap::IndexMap::<&str, BTreeSet<&str>>::new(), BTreeMap::<String, (&str, BTreeSet<usize>)>::new());
    for (index, (field, value)) in
        book.spells.iter().enumerate().flat_map(|(index, card)| tags(card).map(move |tag| (index, tag)))
    {
        filters.entry(field).or_default().insert(value);
        if book.grouped_by.as_deref() == Some(field) {
            schools.entry(fold(value)).or_insert((value, BTreeSet::new())).1.insert(index);
        }
    }
    let filters = filters
        .into_iter()
        .filter(|(_, values)| values.len() > 1)
        .map(|(field, values)| (field.into(), values))
        .collect();
    let has_tree = |members: &BTreeSet<usize>| members.iter().any(|&spell| !book.spells[spell].builds_on.is_empty());
    let trees = schools
        .values()
        .filter(|(_, members)| has_tree(members))
        .map(|(name, members)| (*name, tree(book, members)))
        .collect();
    Page { title, book, filters, trees }.render().unwrap_or_default()
}

/// A heading and a list for each spell.
pub fn book_markdown(book: &Book, title: &str) -> String {
    let mut out =
        format!("# {}\n\nRules: {}. Made by `{}`.\n", escaped(title), escaped(&book.rules.join("; ")), book.made_by);
    if book.character.is_some() {
        out += &format!("{MEANS}\n");
    }
    for card in &book.spells {
        out += &format!("\n## {}\n\n", escaped(&card.name));
        out.extend((!card.description.is_empty()).then(|| format!("{}\n\n", escaped(&card.description))));
        let requires = (!card.requires.is_empty())
            .then(|| ("requires".into(), card.requires.iter().map(|piece| piece.0.as_str()).collect()));
        let prospect = book.character.clone().zip(card.prospect.as_ref().filter(|prospect| prospect.is_own));
        let prospect = prospect.map(|(name, prospect)| {
            (name, format!("{}{}{}", prospect.quote, if prospect.odds.is_empty() { "" } else { "; " }, odds(prospect)))
        });
        let fields = card
            .fields
            .iter()
            .map(|(name, value)| (name.replace('_', " "), value.to_string()))
            .chain(requires)
            .chain(prospect);
        out.extend(fields.map(|(name, text)| format!("- **{}**: {}\n", escaped(&name), escaped(&text))));
    }
    out
}
