//! Declares a system: its scene, characters, spells, their parts, and the slots of each.

use super::declare::Body as RuleBody;
use super::gather::{Body, Gathered, Item, Part};
use super::{Compiler, SystemInput};
use crate::base::code::Code;
use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{Value, Word};
use crate::ir::{self, KindId, Names, Owner, Role, RuleId, Shape, Sort, SystemId, Type, VariantId};
use crate::syntax::ast::{self, MemberKind, Name, PartSort};

/// Events that every system has.
const EVENTS: [&str; 4] = ["success", "failure", "end", "always"];

impl<'a> Compiler<'a> {
    pub(super) fn declare_system(&mut self, input: &SystemInput<'a>, groups: &Names<&'a ast::Block>) {
        let system = SystemId(self.program.systems.len() as u32);
        let mut bodies = vec![Body { members: &input.block.members, origin: None, on: true }];
        let mut variants = Names::default();
        for block in &input.variants {
            let (id, on) = (VariantId(self.program.variants.len() as u32), input.on.contains(&block.name.word));
            self.program.variants.push(ir::Variant { name: block.name.word, doc: block.doc.clone(), on });
            variants.insert(block.name.word, id);
            bodies.push(Body { members: &block.members, origin: Some(id), on });
        }
        let sections =
            [("scene", Role::Scene), ("character", Role::Character), ("spell", Role::Spell), ("running", Role::Entry)];
        let [scene, character, spell, running] =
            sections.map(|(name, role)| self.new_kind(Word::new(name), role, system));
        self.program.systems.push(ir::System {
            name: input.block.name.word,
            doc: input.block.doc.clone(),
            scene,
            character,
            spell,
            running,
            kinds: Names::default(),
            actions: Names::default(),
            dormant: Names::default(),
            variants,
            spells: Names::default(),
            types: Vec::new(),
            events: EVENTS.map(Word::new).to_vec(),
            word_sets: vec![Type::lasting().words],
        });
        let mut gathered = Gathered::new(groups);
        let top = gathered.top_level(&bodies, &self.program, system, &mut self.problems);
        self.program[system].types = gathered.types.keys().copied().collect();
        self.gathered.push(gathered);

        let (mut actions, mut loose) = (Vec::new(), Vec::new());
        for item in top {
            match &item.member.kind {
                MemberKind::Action(action) => actions.push((item, action)),
                MemberKind::Events(names) => self.program[system].events.extend(names.iter().map(|name| name.word)),
                _ => loose.push(item),
            }
        }
        // Every kind exists before any field is declared, since a field's type may name one.
        let first = self.members.len();
        for kind in [scene, character, spell, running] {
            self.declare_builtin_fields(kind);
        }
        for (kind, own) in [(scene, loose), (character, Vec::new()), (spell, Vec::new()), (running, Vec::new())] {
            self.gather_kind(kind, own, Vec::new());
        }
        for domain in self.gathered[system.0 as usize].types.values().copied().collect::<Vec<_>>() {
            self.declared_domain(system, domain);
        }
        for (owner, items) in Vec::from(&self.members[first..]) {
            self.declare_rules(owner, &items);
            self.declare_progress(owner, &items);
        }
        self.declare_actions(system, &actions);
        self.gathered[system.0 as usize].report_unused(&mut self.problems);
    }

    fn new_kind(&mut self, name: Word, role: Role, system: SystemId) -> KindId {
        self.program.kinds.push(ir::Kind {
            name,
            doc: String::new(),
            system,
            role,
            holder: None,
            scope: Names::default(),
            slots: Vec::new(),
            is_static: role == Role::Spell,
            shown: Vec::new(),
            statuses: Vec::new(),
            flags: Vec::new(),
            regains: Vec::new(),
            periodics: Vec::new(),
            when_ended: Vec::new(),
            renewal: None,
        });
        KindId(self.program.kinds.len() as u32 - 1)
    }

    fn builtin(&mut self, kind: KindId, name: &str, sort: Sort, ty: Type, doc: &str) -> RuleId {
        let name = Name { word: Word::new(name), span: Span::NOWHERE };
        let rule = self.new_rule(Owner::Kind(kind), name, sort, None, RuleBody::Nothing);
        (self.program[rule].domain, self.program[rule].doc) = (ty.into(), doc.into());
        rule
    }

    /// In the order of `ir::slot`.
    fn declare_builtin_fields(&mut self, kind: KindId) {
        let &ir::System { character, spell, running, .. } = &self.program[self.program[kind].system];
        let hidden = |this: &mut Self, name| this.builtin(kind, name, Sort::Kept, Type::unknown(), "");
        let maybe = |ty: Type| ty.or(Shape::NONE);
        hidden(self, "is present");
        match self.program[kind].role {
            Role::Character => {
                let position =
                    self.builtin(kind, "position", Sort::Field, Type::point(), "Where they stand, in yards.");
                self.preset(position, Value::list([Value::whole(0), Value::whole(0)]));
                let doc = "Their spells that are still going.";
                let holder = self.builtin(kind, "running", Sort::Holds(running), Type::from(running).list(), doc);
                self.program[running].holder = Some((kind, holder));
                self.builtin(kind, "permanent spells", Sort::Holds(running), Type::from(running).list(), "");
                self.builtin(kind, "summoner", Sort::Kept, maybe(character.into()), "Who summoned them, if anyone.");
                hidden(self, "summoned by");
            }
            Role::Entry => {
                self.builtin(kind, "spell", Sort::Kept, maybe(spell.into()), "Its spell, unless it was improvised.");
                self.builtin(kind, "subjects", Sort::Kept, Type::from(character).list(), "Those whom it was cast on.");
                self.builtin(
                    kind,
                    "length",
                    Sort::Kept,
                    maybe(Type::lasting().without(Shape::DICE_OF_TIME)),
                    "How long it was started for.",
                );
                let due = self.builtin(
                    kind,
                    "due",
                    Sort::Field,
                    maybe(Shape::DURATION.into()),
                    "The moment on the clock when its time is up.",
                );
                self.program[due].domain.low = Some(self.constant(Value::seconds(crate::base::value::Number::ZERO)));
                self.builtin(
                    kind,
                    "began",
                    Sort::Kept,
                    Shape::DURATION.into(),
                    "The moment on the clock when it started.",
                );
                self.builtin(
                    kind,
                    "number",
                    Sort::Kept,
                    maybe(Shape::WHOLE.into()),
                    "Tells it from other running spells.",
                );
                hidden(self, "remembered values");
                hidden(self, "is stalled");
            }
            Role::Part { of_spell: true } => {
                self.builtin(kind, "spell", Sort::Kept, spell.into(), "The spell that it is named after.");
            }
            Role::Spell => {
                for (name, doc) in [("description", "What it does, for players."), ("notes", "Anything else.")] {
                    let field = self.builtin(kind, name, Sort::Field, Shape::TEXT.into(), doc);
                    self.preset(field, Value::Text("".into()));
                }
            }
            Role::Scene | Role::Part { .. } => {}
        }
    }

    fn constant(&mut self, value: Value) -> ir::Formula {
        self.formula(super::checker::Typed::constant(Span::NOWHERE, value).expr)
    }

    fn preset(&mut self, field: RuleId, value: Value) {
        self.program[field].body = Some(self.constant(value));
    }

    /// Collects a kind's members, and makes a kind of each of its parts.
    fn gather_kind(&mut self, kind: KindId, mut items: Vec<Item<'a>>, mut bodies: Vec<Body<'a>>) {
        let system = self.program[kind].system;
        let gathered = &mut self.gathered[system.0 as usize];
        bodies.extend(gathered.additions(self.program[kind].name));
        items.extend(gathered.flatten(bodies, &self.program, system, &mut self.problems));
        items.sort_by_key(|item| item.origin);
        let mut parts: Names<(Part, Vec<Body>)> = Names::default();
        for &item in &items {
            if let MemberKind::Part { name, sort, members } = &item.member.kind {
                parts
                    .entry(name.word)
                    .or_insert((Part { name: *name, sort: *sort, item }, Vec::new()))
                    .1
                    .push(item.holding(members));
            }
        }
        self.members.push((Owner::Kind(kind), items));
        for (part, bodies) in parts.into_values() {
            if let Some(new) = self.declare_part(kind, &part) {
                self.gather_kind(new, Vec::new(), bodies);
            }
        }
    }

    fn declare_part(&mut self, holder: KindId, part: &Part) -> Option<KindId> {
        let (system, holder_role, name) = (self.program[holder].system, self.program[holder].role, part.name);
        let taken =
            self.program[system].kinds.contains_key(&name.word) || self.program[holder].scope.contains_key(&name.word);
        let fault = match (holder_role, part.sort) {
            _ if taken || ["scene", "character", "spell", "running"].contains(&name.word.as_str()) => {
                "this name is taken"
            }
            (Role::Character, _)
            | (Role::Spell, PartSort::Named | PartSort::OfSpell)
            | (Role::Scene, PartSort::Started) => "",
            (_, PartSort::Started) => "only a character or the scene has records",
            _ => "only a character or a spell has parts",
        };
        if !fault.is_empty() {
            self.problems.push(
                Problem::new(Code::Misplaced, format!("`{}` cannot be declared here", name.word))
                    .mark(name.span, fault),
            );
            return None;
        }
        let role = if part.sort == PartSort::Started {
            Role::Entry
        } else {
            Role::Part { of_spell: part.sort == PartSort::OfSpell }
        };
        let kind = self.new_kind(name.word, role, system);
        let field = self.new_rule(Owner::Kind(holder), name, Sort::Holds(kind), part.item.origin, RuleBody::Nothing);
        (self.program[field].domain, self.program[field].doc) =
            (Type::from(kind).list().into(), part.item.member.doc.clone());
        let declared = &mut self.program[kind];
        (declared.holder, declared.is_static, declared.doc) =
            (Some((holder, field)), holder_role == Role::Spell, part.item.member.doc.clone());
        self.program[system].kinds.insert(name.word, kind);
        self.declare_builtin_fields(kind);
        Some(kind)
    }

    /// The hidden fields that keep each recovery's remainder. They are named, so that saved games can find them.
    fn declare_progress(&mut self, owner: Owner, items: &[Item]) {
        let Owner::Kind(kind) = owner else { return };
        for &item in items {
            if let MemberKind::Regain { field, every, .. } = &item.member.kind {
                let stem = match field {
                    Some(field) => format!("{} regained", field.word),
                    None => format!("part of {}", self.sources.text(every.span)),
                };
                let house_rule = self.program.house_rule(item.origin);
                let mut name = Word::new(&format!("{stem} {}", house_rule.unwrap_or_default())).to_string();
                while self.program[kind].scope.contains_key(&Word::new(&name)) {
                    name.push_str(" again");
                }
                self.builtin(kind, &name, Sort::Kept, Type::unknown(), "");
            }
        }
    }
}
