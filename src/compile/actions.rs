//! Declares actions: their subjects, options, rules and the values that their steps roll.

use super::Compiler;
use super::declare::Body;
use super::gather::{Item, unknown};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::ir::{self, ActionId, Names, Owner, Role, Sort, Subject, SystemId};
use crate::syntax::ast::{self, MemberKind, Statement, StatementKind};

/// Words that the prompt keeps for itself.
pub(crate) const COMMANDS: [&str; 26] = [
    "add", "advise", "again", "as", "compare", "end", "expect", "help", "log", "odds", "quit", "quote", "redo",
    "reload", "remove", "rest", "roll", "rules", "set", "show", "simulate", "spells", "undo", "wait", "why", "write",
];

type Declared<'a> = (Item<'a>, &'a ast::Action);

impl<'a> Compiler<'a> {
    pub(super) fn declare_actions(&mut self, system: SystemId, actions: &[Declared<'a>]) {
        let first = self.members.len();
        for &(item, action) in actions {
            match item.origin {
                Some(variant) if !item.on => {
                    self.gathered[system.0 as usize].additions(action.name.word);
                    self.program[system].dormant.insert(action.name.word, variant);
                }
                _ => self.gather_action(system, item, action, actions),
            }
        }
        for (owner, items) in Vec::from(&self.members[first..]) {
            let Owner::Action(action) = owner else { continue };
            self.declare_options(action, &items);
            for step in self.arranged(&items, super::arrange::step) {
                if let MemberKind::Step { body, condition, .. } = &step.member.kind {
                    self.declare_lets(action, step, body, condition.is_some(), &mut Vec::new());
                }
            }
            self.declare_rules(owner, &items);
            self.link_options(action);
        }
    }

    fn gather_action(&mut self, system: SystemId, item: Item<'a>, action: &'a ast::Action, all: &[Declared<'a>]) {
        let name = action.name;
        let subject = self.subject(system, &action.subject);
        let mut rivals = self.program[system]
            .actions
            .get(&name.word)
            .into_iter()
            .flatten()
            .map(|&rival| self.program[rival].subject);
        let differs =
            |rival| matches!((rival, subject), (Subject::Spell { .. }, Subject::Spell { .. }) if rival != subject);
        if COMMANDS.contains(&name.word.as_str()) || name.word == "rolled" || !rivals.all(differs) {
            let problem = Problem::new(Code::Duplicate, format!("there is already a command called `{}`", name.word))
                .at(name.span);
            return self.problems.push(
                problem.help(format!("choose another name, or add to an action with `in {} {{ ... }}`", name.word)),
            );
        }
        let gathered = &mut self.gathered[system.0 as usize];
        let mut bodies = vec![item.holding(&action.members)];
        let mut targets = action.targets;
        if let Some(like) = action.like {
            let Some(&(model_item, model)) =
                all.iter().find(|(item, model)| item.on && model.name.word == like.word && model.like.is_none())
            else {
                return self.problems.push(unknown("action", like, all.iter().map(|(_, action)| action.name.word)));
            };
            bodies.insert(0, model_item.holding(&model.members));
            bodies.extend(gathered.additions(like.word));
            targets = targets.or(model.targets);
        }
        // Where two actions share a name, `in NAME` means the one that is written out.
        if action.like.is_none() || !all.iter().any(|(_, other)| other.name.word == name.word && other.like.is_none()) {
            bodies.extend(gathered.additions(name.word));
        }
        let items = gathered.flatten(bodies, &self.program, system, &mut self.problems);
        let id = ActionId(self.program.actions.len() as u32);
        self.program.actions.push(ir::Action {
            name: name.word,
            doc: item.member.doc.clone(),
            system,
            origin: item.origin,
            subject,
            model: action.like.map(|name| name.word),
            targets: targets.map(|name| name.word),
            scope: Names::default(),
            cells: Vec::new(),
            goals: Vec::new(),
            advised: Vec::new(),
            options: Vec::new(),
            required: Vec::new(),
            dormant: Names::default(),
            checks: Default::default(),
            steps: Default::default(),
            handlers: Vec::new(),
            shown: Vec::new(),
            says: None,
        });
        self.program[system].actions.entry(name.word).or_default().push(id);
        // The options in an `options` block are members like any other, after the block that guards them.
        let unpack = |item: Item<'a>| {
            let inner = if let MemberKind::Options { members, .. } = &item.member.kind { &members[..] } else { &[] };
            std::iter::once(item).chain(inner.iter().map(move |member| Item { member, ..item }))
        };
        self.members.push((Owner::Action(id), items.into_iter().flat_map(unpack).collect()));
    }

    fn subject(&mut self, system: SystemId, subject: &ast::Subject) -> Subject {
        let &ir::System { spell, character, .. } = &self.program[system];
        let (found, problem) = match subject {
            ast::Subject::Nothing => return Subject::Nothing,
            ast::Subject::Spell { without: None } => return Subject::Spell { without: None },
            ast::Subject::Spell { without: Some(field) } => {
                let found = self.program.field(spell, field.word).filter(|&field| self.program[field].is_writable());
                (
                    found.map(|field| Subject::Spell { without: Some(field) }),
                    unknown("field of a spell", *field, self.program[spell].scope.keys()),
                )
            }
            ast::Subject::Entry { name, kind } => {
                let held = self.program.visible(&self.program[character].scope).filter_map(|rule| {
                    match self.program[rule].sort {
                        Sort::Holds(held) if self.program[held].role == Role::Entry => {
                            Some((self.program[rule].name, held))
                        }
                        _ => None,
                    }
                });
                let held: Vec<_> = held.collect();
                let found = held.iter().find(|held| held.0 == kind.word).map(|held| Subject::Entry(name.word, held.1));
                (found, unknown("record of a character", *kind, held.iter().map(|held| held.0)))
            }
        };
        found.unwrap_or_else(|| {
            self.problems.push(problem);
            Subject::Nothing
        })
    }

    fn declare_options(&mut self, action: ActionId, items: &[Item<'a>]) {
        for item in items.iter().filter(|item| !item.on) {
            if let (MemberKind::Field(field), Some(variant)) = (&item.member.kind, item.origin) {
                self.program[action].dormant.insert(field.name.word, variant);
            }
        }
    }

    /// An option that is not typed takes what the action's spell or entry has under the same name.
    fn link_options(&mut self, action: ActionId) {
        let required = self.program[action]
            .options
            .iter()
            .copied()
            .filter(|option| matches!(self.definitions[option.0 as usize].body, Body::Nothing));
        self.program[action].required = required.collect();
        let kind = match self.program[action].subject {
            Subject::Nothing => return,
            Subject::Spell { .. } => self.program[self.program[action].system].spell,
            Subject::Entry(_, kind) => kind,
        };
        for option in self.program[action].options.clone() {
            let field = self.program.field(kind, self.program[option].name);
            let usable =
                |field: &ir::Rule| field.is_writable() && field.domain.ty.overlaps(&self.program[option].domain.ty);
            self.program[option].sort = Sort::Option(field.filter(|&field| usable(&self.program[field])));
        }
    }

    /// A `let` outside any loop names a value of the whole action.
    fn declare_lets(
        &mut self,
        action: ActionId,
        step: Item<'a>,
        body: &'a [Statement],
        is_conditional: bool,
        variables: &mut Vec<&'a Statement>,
    ) {
        let outer = variables.len();
        for statement in body {
            match &statement.kind {
                StatementKind::Var(..) => variables.push(statement),
                StatementKind::If(_, yes, no) => {
                    self.declare_lets(action, step, yes, true, variables);
                    self.declare_lets(action, step, no, true, variables);
                }
                StatementKind::Let(names, value) => {
                    for &name in names {
                        if self.is_free(Owner::Action(action), step.origin, name) {
                            let body = Body::Let {
                                variables: variables.clone(),
                                value,
                                is_item: names.len() > 1,
                                is_conditional,
                            };
                            self.new_rule(Owner::Action(action), name, Sort::Rolled, step.origin, body);
                        }
                    }
                }
                _ => {}
            }
        }
        variables.truncate(outer);
    }
}
