//! The top level of a file, and the entries of spells and characters.

use super::ast::{
    Block, Declaration, Entry, Expr, ExprKind, Handler, HandlerBody, Name, RuleSet, Sheet, SheetKind, SpellTable,
    Table, Test, Trigger,
};
use super::lexer::lexemes;
use super::problems::SyntaxError;
use super::{ExprBuilder, Input, Node, Rule};
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::Word;

pub(super) fn rule_set(node: &Node) -> RuleSet {
    RuleSet { system: node.name(), variants: node.names().split_off(1) }
}

/// Builds what a file lists: declarations, entries, members and statements. It goes on past an item that is broken.
pub(super) struct ItemBuilder<'a> {
    pub exprs: ExprBuilder<'a>,
    /// The items that could not be read.
    pub skipped: Vec<Span>,
}

impl<'a> ItemBuilder<'a> {
    pub(super) fn new(input: Input<'a>) -> Self {
        Self { exprs: ExprBuilder::new(input), skipped: Vec::new() }
    }

    /// Parses a file one declaration at a time: pest's record of a whole one would be ten times its size.
    pub(super) fn file(&mut self, mut visit: impl FnMut(&Node<'a>, Declaration)) -> Result<(), Problem> {
        let input = self.exprs.input;
        input.check_depth()?;
        let mut at = 0;
        loop {
            let root = input.parse_from(at, Rule::next_in_file)?;
            let next = root.inner();
            match next.rule() {
                Rule::declaration => visit(&root, self.declaration(next.inner())),
                Rule::broken_declaration => self.report_broken(&next, Rule::only_declaration),
                _ => return Ok(()),
            }
            at += root.pair.as_span().end();
        }
    }

    /// Reports an item that the grammar skipped, by parsing it alone.
    pub(super) fn report_broken(&mut self, item: &Node, alone: Rule) {
        self.skipped.push(item.span());
        let problem = Input::new(item.text(), item.span()).parse(alone).err();
        self.exprs.problems.push(problem.unwrap_or_else(|| Problem::of(SyntaxError::Unreadable).at(item.span())));
    }

    fn declaration(&mut self, node: Node) -> Declaration {
        let text = || node.child(Rule::text).as_text();
        let rules = || rule_set(&node.child(Rule::rule_set));
        match node.rule() {
            Rule::use_line => Declaration::Use(rules()),
            Rule::rules_line => Declaration::Rules(rules()),
            Rule::include_book => Declaration::Include(text()),
            Rule::script_file => Declaration::Script(text()),
            Rule::system if node.has(Rule::k_amend) => Declaration::Amendment(self.block(&node)),
            Rule::system => Declaration::System(self.block(&node)),
            Rule::variant => Declaration::Variant { of: rules(), block: self.block(&node) },
            Rule::group => Declaration::Group(self.block(&node)),
            Rule::test => Declaration::Test(Test {
                name: text(),
                commands: node.all(Rule::command_line).map(|line| line.span()).collect(),
            }),
            _ => Declaration::Sheet(self.sheet(&node)),
        }
    }

    fn sheet(&mut self, node: &Node) -> Sheet {
        let kind = node.child(Rule::sheet_kind);
        let (entries, written) = self.entries_with_spans(node);
        Sheet {
            amends: kind.start() > node.start(),
            kind: match kind.as_name().word.as_str() {
                "spell" => SheetKind::Spell,
                "character" => SheetKind::Character,
                _ => SheetKind::Creature,
            },
            name: node.child(Rule::text).as_text(),
            entries,
            written,
        }
    }

    pub(super) fn block(&mut self, node: &Node) -> Block {
        Block { name: node.name(), doc: self.doc(node), members: self.members(node) }
    }

    /// The `///` lines just above a node that starts its line.
    pub(super) fn doc(&self, node: &Node) -> String {
        let before = self.exprs.input.before(node.span()).trim_end_matches([' ', '\t']);
        if !before.ends_with(['\n', '\r']) {
            return String::new();
        }
        let doc_line = |line| lexemes(line).next()?.text.strip_prefix("///");
        let mut lines: Vec<_> = before.lines().rev().map_while(doc_line).map(str::trim).collect();
        lines.reverse();
        lines.join(" ")
    }

    /// The entries in the braces of `parent`, if it has any.
    pub(super) fn entries(&mut self, parent: &Node) -> Vec<Entry> {
        self.entries_with_spans(parent).0
    }

    fn entries_with_spans(&mut self, parent: &Node) -> (Vec<Entry>, Vec<Span>) {
        let entry = |node: Node| {
            let entry = match node.rule() {
                Rule::plain_entry => self.plain_entry(&node),
                Rule::entry => self.entry(node.inner()),
                Rule::broken => {
                    self.report_broken(&node, Rule::only_entry);
                    Entry::Broken
                }
                _ => return None,
            };
            Some((entry, node.span()))
        };
        let (mut entries, spans): (Vec<_>, _) =
            parent.find(Rule::entries).iter().flat_map(Node::children).filter_map(entry).unzip();
        entries.shrink_to_fit();
        (entries, spans)
    }

    fn plain_entry(&mut self, node: &Node) -> Entry {
        let mut parts = node.children();
        parts
            .next()
            .zip(parts.next_back())
            .map_or(Entry::Broken, |(name, value)| Entry::Setting(name.as_name(), self.exprs.lone_operand(value)))
    }

    fn entry(&mut self, node: Node) -> Entry {
        match node.rule() {
            Rule::setting => match node.find(Rule::values) {
                Some(values) => Entry::Setting(node.name(), self.exprs.values(values)),
                None => Entry::Ask(node.name(), node.child(Rule::ask).quoted()),
            },
            Rule::requires => Entry::Requires(self.exprs.expression_in(&node)),
            Rule::choice => Entry::Choice(Box::new(self.field(&node))),
            Rule::part_entry => Entry::Part {
                kind: node.name(),
                name: node.child(Rule::text).as_text(),
                first: node.find(Rule::values).map(|values| self.exprs.values(values)),
                entries: self.entries(&node),
            },
            Rule::spell_table => Entry::Table(Box::new(self.spell_table(&node))),
            _ => Entry::Handler(Box::new(self.handler(&node))),
        }
    }

    fn spell_table(&mut self, node: &Node) -> SpellTable {
        let key = self.exprs.expression_in(node);
        let branching = self.branching(node, Some(key.clone()));
        let rows = branching.rows.iter().map(|branch| branch.row.clone()).collect();
        let kind = ExprKind::Table(Box::new(Table { is_ladder: false, key, columns: None, rows }));
        SpellTable { field: node.name(), value: Expr { span: node.span(), kind }, branching }
    }

    pub(super) fn handler(&mut self, node: &Node) -> Handler {
        let keyword = node.inner().span();
        let written = node.find(Rule::trigger);
        let trigger = match &written {
            Some(trigger) if trigger.has(Rule::k_every) => Trigger::Every(self.exprs.expression_in(trigger)),
            Some(trigger) if trigger.has(Rule::k_when) => Trigger::When(self.exprs.expression_in(trigger)),
            Some(trigger) => Trigger::Events(trigger.names()),
            None => Trigger::Events(vec![Name { word: Word::new("success"), span: keyword }]),
        };
        let body = match node.rule() {
            Rule::hook => {
                let open = node.child(Rule::open).span();
                let close = node.child(Rule::close).span();
                HandlerBody::Script(Span { start: open.end, end: close.start, ..open })
            }
            _ => HandlerBody::Statements(self.statements_in(node)),
        };
        Handler {
            span: written.map_or(keyword, |trigger| keyword.to(trigger.span())),
            whole: node.span(),
            trigger,
            body,
        }
    }
}
