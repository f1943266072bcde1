//! The lexer and the grammar must agree on where texts, comments, hooks and brackets are, in any file that parses.

use super::lexer::{Kind, Lexeme, lexemes};
use super::{Grammar, Rule};
use pest::Parser;
use pest::iterators::Pair;
use proptest::prelude::{Strategy, prop};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;

/// Each `§` is filled with some of `NOISE`.
const ENTRIES: [&str; 19] = [
    "a: \"§\"",
    "a: “§”",
    "a: „§“, \"§”",
    "a: 1 // §",
    "/// §",
    "a: f(\"§\", [1, (2)])[3] // §",
    "a: [ // §\n 1 ]",
    "a: 2d6!>=5[fire§] + {1d4, 1d6}kh1",
    "a: 2d(f(\"§\"))",
    "a: O'Hara.b + D'Arcy.b // §",
    "hook: \"§\"",
    "hook \"§\" { a: \"§\" }",
    "hook success {§}",
    "HOOK every 1 min // §\n{ if a { \"§\" } }",
    "hook a, b { /*§*/ `§` }",
    "hook a { ['\\x41','{', '§'] // §\n }",
    "a: 1; hook a { § }; b: \"§\"",
    "effect { if hook { say \"§\" } }",
    "effect { hook = \"§\" }",
];

const NOISE: [&str; 26] = [
    "a", " ", "é", "3", "hook a ", "\"", "\\\"", "\\", "“", "”", "„", "'", "`", "//", "/*", "*/", "{", "}", "{}", "(",
    ")", "[", "]", ";", "\n", "\r\n",
];

fn entry() -> impl Strategy<Value = String> {
    let noise = prop::collection::vec(prop::sample::select(&NOISE[..]), 0..4).prop_map(|noise| noise.concat());
    (prop::sample::select(&ENTRIES[..]), prop::collection::vec(noise, 2))
        .prop_map(|(entry, fills)| fills.iter().fold(entry.to_owned(), |entry, fill| entry.replacen('§', fill, 1)))
}

fn range(pair: &Pair<Rule>) -> Range<usize> {
    pair.as_span().start()..pair.as_span().end()
}

/// Where the lexer closes each bracket. In Rhai, the grammar pairs off only braces.
fn bracket_pairs(all: &[Lexeme], is_in_script: impl Fn(&Lexeme) -> bool) -> BTreeMap<usize, usize> {
    let mut open = Vec::new();
    let mut pairs = BTreeMap::new();
    for lexeme in all.iter().filter(|lexeme| matches!(lexeme.text, "{" | "}") || !is_in_script(lexeme)) {
        match lexeme.kind {
            Kind::Open => open.push(lexeme.start),
            Kind::Close => _ = pairs.insert(open.pop().expect("a bracket is open"), lexeme.start),
            _ => {}
        }
    }
    assert!(open.is_empty(), "every bracket is closed");
    pairs
}

/// False if the file does not parse.
fn compare(text: &str) -> bool {
    let Ok(tree) = Grammar::parse(Rule::only_declaration, text) else { return false };
    let nodes: Vec<Pair<Rule>> = tree.flatten().collect();
    let is_broken = |node: &Pair<Rule>| match node.as_rule() {
        Rule::formula => Grammar::parse(Rule::only_values, node.as_str()).is_err(),
        rule => rule == Rule::broken,
    };
    if nodes.iter().any(is_broken) {
        return false;
    }
    let all: Vec<Lexeme> = lexemes(text).collect();
    let leaves: Vec<&Pair<Rule>> = nodes.iter().filter(|&node| node.clone().into_inner().next().is_none()).collect();
    let leaf_at = |lexeme: &Lexeme| leaves.iter().find(|leaf| range(leaf).contains(&lexeme.start));
    for lexeme in &all {
        let leaf = leaf_at(lexeme);
        match (lexeme.kind, leaf.map(|leaf| leaf.as_rule())) {
            (_, Some(Rule::text)) => assert_eq!(leaf.map(|leaf| leaf.as_str()), Some(lexeme.text)),
            (Kind::Text, rule) => assert!(matches!(rule, Some(Rule::script | Rule::label | Rule::formula))),
            (Kind::Comment, rule) => {
                let has_code = leaves.iter().any(|leaf| (lexeme.start..lexeme.end()).contains(&range(leaf).start));
                assert!(rule == Some(Rule::script) || rule.is_none() && !has_code, "{lexeme:?}");
            }
            // The grammar passes over a word only in a comment.
            (Kind::Word, None) => assert!(lexeme.text.starts_with(['d', 'D']), "{lexeme:?}"),
            _ => {}
        }
    }
    let pairs = bracket_pairs(&all, |lexeme| leaf_at(lexeme).is_some_and(|leaf| leaf.as_rule() == Rule::script));
    for node in &nodes {
        let Range { start, end } = range(node);
        match node.as_rule() {
            Rule::text => assert!(all.iter().any(|lexeme| lexeme.start == start && lexeme.kind == Kind::Text)),
            Rule::arguments | Rule::index | Rule::label | Rule::formula => {
                assert_eq!(pairs.get(&start), Some(&(end - 1)))
            }
            _ => {}
        }
        let child =
            |rule| node.clone().into_inner().find(|child| child.as_rule() == rule).map(|child| range(&child).start);
        if let Some(open) = child(Rule::open) {
            assert_eq!(pairs.get(&open).copied(), child(Rule::close));
        }
    }
    true
}

#[test]
fn the_lexer_and_the_grammar_agree() {
    let config = Config { cases: 6_000, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() };
    let files =
        prop::collection::vec(entry(), 1..4).prop_map(|entries| format!("spell \"A\" {{\n{}\n}}", entries.join("\n")));
    let parsed = Cell::new(0);
    let outcome = TestRunner::new(config).run(&files, |text| {
        parsed.set(parsed.get() + usize::from(compare(&text)));
        Ok(())
    });
    outcome.unwrap();
    assert!(parsed.get() > 1_500, "only {} files parsed", parsed.get());
}
