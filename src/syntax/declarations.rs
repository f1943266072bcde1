//! The top level of a file, and the entries of spells and characters.

use super::ast::*;
use super::{Builder, Node, Rule};
use crate::value::Word;

pub(super) fn rule_set(node: &Node) -> RuleSet {
    RuleSet { system: node.name(), variants: node.names().split_off(1) }
}

impl Builder<'_> {
    pub(super) fn declarations(&mut self, file: Node) -> Vec<Declaration> {
        let mut declarations = Vec::new();
        for node in file.children() {
            match node.rule() {
                Rule::declaration => declarations.push(self.declaration(node.inner())),
                Rule::broken_declaration => self.report_broken(&node, Rule::only_declaration),
                _ => {}
            }
        }
        declarations
    }

    fn declaration(&mut self, node: Node) -> Declaration {
        let text = || node.child(Rule::text).as_text();
        let rules = || rule_set(&node.child(Rule::rule_set));
        match node.rule() {
            Rule::use_line => Declaration::Use(rules()),
            Rule::rules_line => Declaration::Rules(rules()),
            Rule::include_book => Declaration::Include(text()),
            Rule::script_file => Declaration::Script(text()),
            Rule::system => Declaration::System(self.block(&node)),
            Rule::variant => Declaration::Variant { of: rules(), block: self.block(&node) },
            Rule::group => Declaration::Group(self.block(&node)),
            Rule::test => Declaration::Test(Test {
                name: text(),
                commands: node.all(Rule::command_line).map(|line| line.span()).collect(),
            }),
            _ => Declaration::Sheet(Sheet {
                amends: node.has(Rule::k_amend),
                kind: match node.child(Rule::sheet_kind).as_name().word.as_str() {
                    "spell" => SheetKind::Spell,
                    "character" => SheetKind::Character,
                    _ => SheetKind::Creature,
                },
                name: text(),
                entries: self.entries(&node),
                written: node.child(Rule::entries).all(Rule::entry).map(|entry| entry.span()).collect(),
            }),
        }
    }

    pub(super) fn block(&mut self, node: &Node) -> Block {
        Block { name: node.name(), doc: self.doc(node), members: self.members(node) }
    }

    /// The `///` lines just above a node that starts its line.
    pub(super) fn doc(&self, node: &Node) -> String {
        let before = self.text[..node.start()].trim_end_matches([' ', '\t']);
        if !before.ends_with(['\n', '\r']) {
            return String::new();
        }
        let mut lines: Vec<_> =
            before.lines().rev().map_while(|line| line.trim().strip_prefix("///")).map(str::trim).collect();
        lines.reverse();
        lines.join(" ")
    }

    /// The entries in the braces of `parent`, if it has any.
    pub(super) fn entries(&mut self, parent: &Node) -> Vec<Entry> {
        let mut entries = Vec::new();
        for node in parent.find(Rule::entries).iter().flat_map(Node::children) {
            match node.rule() {
                Rule::entry => entries.push(self.entry(node.inner())),
                Rule::broken => {
                    self.report_broken(&node, Rule::only_entry);
                    entries.push(Entry::Broken);
                }
                _ => {}
            }
        }
        entries
    }

    fn entry(&mut self, node: Node) -> Entry {
        match node.rule() {
            Rule::setting => match node.find(Rule::values) {
                Some(values) => Entry::Setting(node.name(), self.values(values)),
                None => Entry::Ask(node.name(), node.child(Rule::ask).quoted()),
            },
            Rule::requires => Entry::Requires(self.expression_in(&node)),
            Rule::choice => Entry::Choice(Box::new(self.field(&node))),
            Rule::part_entry => Entry::Part {
                kind: node.name(),
                name: node.child(Rule::text).as_text(),
                first: node.find(Rule::values).map(|values| self.values(values)),
                entries: self.entries(&node),
            },
            _ => Entry::Handler(Box::new(self.handler(&node))),
        }
    }

    pub(super) fn handler(&mut self, node: &Node) -> Handler {
        let keyword = node.inner().span();
        let written = node.find(Rule::trigger);
        let trigger = match &written {
            Some(trigger) if trigger.has(Rule::k_every) => Trigger::Every(self.expression_in(trigger)),
            Some(trigger) => Trigger::Events(trigger.names()),
            None => Trigger::Events(vec![Name { word: Word::new("success"), span: keyword }]),
        };
        let body = match node.rule() {
            Rule::hook => {
                let (open, close) = (node.child(Rule::open).span(), node.child(Rule::close).span());
                HandlerBody::Script(crate::source::Span { start: open.end, end: close.start, ..open })
            }
            _ => HandlerBody::Statements(self.statements_in(node)),
        };
        Handler { span: written.map_or(keyword, |trigger| keyword.to(trigger.span())), trigger, body }
    }
}
