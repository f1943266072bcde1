//! The names that some files declare for one system, and where each can be seen.

use crate::base::source::Span;
use crate::base::value::Word;
use crate::syntax::ast::{
    Action, Edit, Entry, Member, MemberKind, Name, PartSort, Sheet, Statement, StatementKind, Subject,
};
use indexmap::IndexSet;

/// Names of different sorts never get in each other's way.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Value,
    Procedure,
    Step,
    Check,
    Action,
    Event,
    Type,
    Unit,
    Group,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Home {
    /// The top of the system, or the scene.
    Everywhere,
    /// An action, a group or a kind.
    In(Word),
    /// A spell's `choose`.
    Choices,
}

#[derive(Clone, Copy)]
pub(super) struct Declaration {
    pub word: Word,
    pub span: Span,
    pub sort: Sort,
    pub home: Home,
    /// A field or option that may take the value of a namesake.
    is_field: bool,
}

/// An option takes its spell's field of the same name, and a record's field the value of the action that starts it.
#[derive(Clone, Copy)]
enum Link {
    None,
    SpellField,
    Option,
    ActionValue,
    RecordField,
}

/// What `from` declares is also in `to`, which includes it or is `like` it.
struct Copying {
    from: Home,
    to: Home,
}

/// How the homes of one system stand to one another, over everyone's files.
#[derive(Default)]
pub(super) struct Layout {
    copyings: Vec<Copying>,
    actions: Vec<Home>,
    records: Vec<Home>,
}

impl Layout {
    /// `home`, and all that it is copied into.
    pub fn reach(&self, home: Home) -> IndexSet<Home> {
        let mut reached = IndexSet::from([home]);
        let mut next = 0;
        while let Some(&from) = reached.get_index(next) {
            reached.extend(self.copyings.iter().filter(|copying| copying.from == from).map(|copying| copying.to));
            next += 1;
        }
        reached
    }

    /// Whether `taker` would take the value of `giver`, if they had one name.
    pub fn is_filled_from(&self, taker: &Declaration, giver: &Declaration) -> bool {
        let are_linked = |link| {
            self.links(giver).any(|other| {
                matches!(
                    (link, other),
                    (Link::Option, Link::SpellField) | (Link::RecordField, Link::Option | Link::ActionValue)
                )
            })
        };
        taker.sort == Sort::Value && self.links(taker).any(are_linked)
    }

    fn links(&self, name: &Declaration) -> impl Iterator<Item = Link> {
        self.reach(name.home).into_iter().map(|home| match (name.is_field, home) {
            (true, _) if self.actions.contains(&home) => Link::Option,
            (false, _) if self.actions.contains(&home) => Link::ActionValue,
            (true, Home::In(kind)) if kind == "spell" => Link::SpellField,
            (true, Home::In(kind)) if kind == "running" || self.records.contains(&home) => Link::RecordField,
            _ => Link::None,
        })
    }
}

/// One side's names, while they are read.
pub(super) struct Declared<'a> {
    pub names: Vec<Declaration>,
    pub layout: &'a mut Layout,
}

impl Declared<'_> {
    fn add(&mut self, name: Name, sort: Sort, home: Home) {
        self.names.push(Declaration { word: name.word, span: name.span, sort, home, is_field: false });
    }

    pub fn add_choices(&mut self, sheet: &Sheet) {
        for entry in &sheet.entries {
            if let Entry::Choice(field) = entry {
                self.add(field.name, Sort::Value, Home::Choices);
            }
        }
    }

    pub fn add_members(&mut self, members: &[Member], home: Home) {
        for member in members {
            if let MemberKind::Step { body, .. } = &member.kind {
                self.add_values(body, home);
            }
            if member.edit == Edit::Define {
                self.add_member(&member.kind, home);
            }
        }
    }

    fn add_member(&mut self, member: &MemberKind, home: Home) {
        match member {
            MemberKind::Rule(rule) => self.add(rule.name, Sort::Value, home),
            MemberKind::Field(field) => {
                let Name { word, span } = field.name;
                self.names.push(Declaration {
                    word,
                    span,
                    sort: Sort::Value,
                    home,
                    is_field: field.kept_from().is_none(),
                });
            }
            MemberKind::Procedure(procedure) => {
                self.add(procedure.name, Sort::Procedure, home);
                self.add_decisions(&procedure.body, home);
            }
            MemberKind::Step { name, .. } => self.add(*name, Sort::Step, home),
            MemberKind::Check { name, .. } => self.add(*name, Sort::Check, home),
            MemberKind::Type(name, _) => self.add(*name, Sort::Type, Home::Everywhere),
            MemberKind::Action(action) => self.add_action(action),
            MemberKind::Unit(unit) => {
                for &spelling in &unit.spellings {
                    self.add(spelling, Sort::Unit, Home::Everywhere);
                }
            }
            MemberKind::Events(events) => {
                for event in events {
                    self.add(event.name, Sort::Event, Home::Everywhere);
                }
            }
            MemberKind::Part { name, sort, members } => {
                if *sort == PartSort::Started {
                    self.layout.records.push(Home::In(name.word));
                }
                self.add(*name, Sort::Value, home);
                self.add(*name, Sort::Type, Home::Everywhere);
                self.add_members(members, Home::In(name.word));
            }
            MemberKind::Group(group) => {
                self.add(group.name, Sort::Group, Home::Everywhere);
                self.add_members(&group.members, Home::In(group.name.word));
            }
            MemberKind::Include(groups) => {
                self.layout
                    .copyings
                    .extend(groups.iter().map(|group| Copying { from: Home::In(group.word), to: home }));
            }
            MemberKind::Inside(name, members) if name.word == "scene" => self.add_members(members, Home::Everywhere),
            MemberKind::Inside(name, members) => self.add_members(members, Home::In(name.word)),
            MemberKind::Options { members, .. } | MemberKind::Together(_, members) => self.add_members(members, home),
            _ => {}
        }
    }

    fn add_action(&mut self, action: &Action) {
        let home = Home::In(action.name.word);
        self.layout.actions.push(home);
        self.add(action.name, Sort::Action, Home::Everywhere);
        self.add_members(&action.members, home);
        if let Some(model) = action.like {
            self.layout.copyings.push(Copying { from: Home::In(model.word), to: home });
        }
        if matches!(action.subject, Subject::Spell { .. }) {
            self.layout.copyings.push(Copying { from: Home::Choices, to: home });
        }
    }

    /// Outside loops, what a step names is a value of its action.
    fn add_values(&mut self, statements: &[Statement], home: Home) {
        for statement in statements {
            // Like an option, a `var` is changed by a spell's field of its name: it would be known only in its block.
            let is_field = matches!(statement.kind, StatementKind::Var(..));
            for &Name { word, span } in statement.names() {
                self.names.push(Declaration { word, span, sort: Sort::Value, home, is_field });
            }
            match &statement.kind {
                StatementKind::If(_, then, otherwise) => {
                    self.add_values(then, home);
                    self.add_values(otherwise, home);
                }
                StatementKind::For(.., body) | StatementKind::Repeat { body, .. } => self.add_decisions(body, home),
                _ => {}
            }
        }
    }

    /// A decision is typed as an option is, even from inside a loop.
    fn add_decisions(&mut self, statements: &[Statement], home: Home) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Ask(ask) => self.add(ask.name, Sort::Value, home),
                StatementKind::If(_, then, otherwise) => {
                    self.add_decisions(then, home);
                    self.add_decisions(otherwise, home);
                }
                StatementKind::For(.., body) | StatementKind::Repeat { body, .. } => self.add_decisions(body, home),
                _ => {}
            }
        }
    }
}
