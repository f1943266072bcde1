//! The typed, slot-resolved program: a library under one choice of house rules.

mod access;
mod action;
mod code;
mod collections;
mod expr;
mod need;
mod sheet;
mod types;

pub(crate) use crate::base::value::Builtin;
pub(crate) use access::Access;
pub(crate) use action::{Action, Stage, Subject};
pub(crate) use code::{
    Ask, Audience, Decider, Decision, Handler, HandlerBody, Hook, Instruction, Op, Procedure, Reason, Routine,
    Surroundings, Trigger,
};
pub(crate) use collections::{Collection, Entries, rearranged, sorted};
pub(crate) use expr::{
    Contextual, Each, Expr, ExprKind, Formula, Ladder, Local, Pattern, Question, Rung, Table, Term, size_on_a_ladder,
};
pub(crate) use need::Need;
pub(crate) use sheet::{Choice, Setting, Sheet, Written};
pub(crate) use types::{Domain, Shape, Type};

use crate::base::problem::Problem;
use crate::base::source::Span;
use crate::base::value::{RecordId, Scale, SheetId, Value, Word};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(crate) type Names<T> = IndexMap<Word, T, FxBuildHasher>;

macro_rules! indexed {
    ($($id:ident => $list:ident: $item:ty),*) => {$(
        impl std::ops::Index<$id> for Program {
            type Output = $item;
            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.0 as usize]
            }
        }
        impl std::ops::IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.0 as usize]
            }
        }
    )*};
}

macro_rules! ids {
    ($($id:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $id(pub u32);
    )*};
}

ids!(SystemId, VariantId, KindId, RuleId, ActionId, HookId, ReasonId, DecisionId);
indexed!(
    SystemId => systems: System, VariantId => variants: Variant, KindId => kinds: Kind, RuleId => rules: Rule,
    ActionId => actions: Action, SheetId => sheets: Sheet, HookId => hooks: Hook, ReasonId => reasons: Reason,
    DecisionId => decisions: Decision
);

impl ReasonId {
    /// For what a spell takes back as it ends. The reason before it is the GM's own, which needs no words.
    pub const ENDED: Self = Self(1);
    /// For a field that the GM gives back to its sheet.
    pub const RESET: Self = Self(2);
}

/// The house rule that something comes from; `None` is the system itself.
pub(crate) type Origin = Option<VariantId>;

/// Systems, kinds, slots and sheets are numbered alike under every choice of house rules,
/// so one state serves them all.
#[derive(Debug, Default)]
pub(crate) struct Program {
    pub systems: Vec<System>,
    pub variants: Vec<Variant>,
    pub kinds: Vec<Kind>,
    pub rules: Vec<Rule>,
    pub actions: Vec<Action>,
    pub sheets: Vec<Sheet>,
    pub hooks: Vec<Hook>,
    pub reasons: Vec<Reason>,
    pub decisions: Vec<Decision>,
    pub listening: Listening,
    /// Characters and creatures.
    pub people: Names<SheetId>,
    /// How many more misspelled names get a suggestion. Only compiling a library is held to a limit.
    pub suggestions_left: AtomicUsize,
    pub accesses: access::Accesses,
    pub formula_count: u32,
    /// Nothing recurses, so each local has one slot for the whole program.
    pub local_count: u32,
}

/// What the program's `when` blocks wait for, so that the engine need not look for them where there are none.
#[derive(Debug, Default)]
pub(crate) struct Listening {
    pub events: Vec<Word>,
    pub has_conditions: bool,
    /// Some condition reads more than the fields of its own record.
    pub looks_afar: bool,
    /// The events that are triggered outside any action, when a cast's values can only be remembered.
    pub late_events: Vec<Word>,
}

#[derive(Debug)]
pub(crate) struct System {
    pub name: Word,
    pub doc: String,
    pub scene: KindId,
    pub character: KindId,
    pub spell: KindId,
    pub running: KindId,
    /// Parts and records, by name.
    pub kinds: Names<KindId>,
    /// Several actions share a name when each takes a different sort of spell.
    pub actions: Names<Vec<ActionId>>,
    /// Actions of house rules that are off.
    pub dormant: Names<VariantId>,
    pub variants: Names<VariantId>,
    pub spells: Names<SheetId>,
    /// Each with its values.
    pub events: Names<Vec<(Word, Type)>>,
    /// Those at its top, if it has a hook to call them; or why one cannot be called outside the steps that use it.
    pub procedures: Option<Names<Result<Procedure, Problem>>>,
    pub procedure_names: Vec<Word>,
    /// What to tell someone who types a phrase that is no command.
    pub hints: Vec<(Arc<str>, Arc<str>)>,
    /// The names of its declared types.
    pub types: Vec<Word>,
    /// The words of each declared type that has nothing else.
    pub word_types: Names<Vec<Word>>,
    /// One of each unit that it declares, by each spelling.
    pub units: Names<Value>,
    /// The measures that it declares.
    pub scales: Names<Scale>,
    /// The words of each declared type.
    pub word_sets: Vec<Vec<Word>>,
}

impl SystemId {
    /// The first record is the table's own; one scene for each system follows.
    pub fn scene(self) -> RecordId {
        RecordId(self.0 + 1)
    }
}

#[derive(Debug)]
pub(crate) struct Variant {
    pub name: Word,
    pub doc: String,
    pub on: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Scene,
    Character,
    Spell,
    Part {
        of_spell: bool,
    },
    /// Made by `start`: a running spell, or a `record` of the system's own.
    Entry,
}

/// The slots that the engine itself keeps. A system's fields follow them.
pub(crate) mod slot {
    pub const PRESENT: usize = 0;

    pub const POSITION: usize = 1;
    pub const RUNNING: usize = 2;
    pub const PERMANENT: usize = 3;
    pub const SUMMONER: usize = 4;
    pub const SUMMONED_BY: usize = 5;

    /// Of an entry, and of a part named after a spell.
    pub const SPELL: usize = 1;
    pub const SUBJECTS: usize = 2;
    pub const LENGTH: usize = 3;
    pub const DUE: usize = 4;
    pub const BEGAN: usize = 5;
    pub const NUMBER: usize = 6;
    pub const MEMORY: usize = 7;
    /// Yes if its spell, with effects still to come, is no longer in the library.
    pub const STALLED: usize = 8;
    /// The names of its subjects that are no characters of its system.
    pub const OUTSIDERS: usize = 9;
}

/// A sort of record or sheet.
#[derive(Debug)]
pub(crate) struct Kind {
    pub name: Word,
    pub doc: String,
    pub system: SystemId,
    pub role: Role,
    /// The kind that holds this one, and the field that holds it.
    pub holder: Option<(KindId, RuleId)>,
    pub scope: Scope,
    pub slots: Vec<RuleId>,
    /// Its records are sheets, which play cannot change.
    pub is_static: bool,
    pub shown: Vec<Shown>,
    /// A text, and when `show` gives it.
    pub statuses: Vec<(Formula, Formula)>,
    /// The statuses whose text is fixed: the rule for each, and its text.
    pub flags: Vec<(RuleId, ReasonId)>,
    pub cautions: Vec<Caution>,
    pub regains: Vec<Regain>,
    pub periodics: Vec<Periodic>,
    pub when_ended: Vec<Routine>,
    pub handlers: Vec<Handler>,
    /// The action that keeps an entry going, and when it is tried.
    pub renewal: Option<(ActionId, Formula)>,
}

impl Kind {
    /// What its timers and its end run.
    pub fn routines(&self) -> impl Iterator<Item = &Routine> {
        let regains = self.regains.iter().map(|regain| &regain.then);
        regains.chain(self.periodics.iter().map(|periodic| &periodic.routine)).chain(&self.when_ended)
    }
}

/// Each house rule may have a helper of the same name, so a name has several candidates.
pub(crate) type Scope = Names<Vec<RuleId>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Kind(KindId),
    Action(ActionId),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Sort {
    /// Stored. Its body is its default, which it follows until written.
    Field,
    /// Stored. Its body is copied into it when the record is made.
    Starting,
    /// Stored, and written only by the engine.
    Kept,
    /// A list of parts or entries.
    Holds(KindId),
    Derived,
    Function(Vec<(Local, Type)>),
    /// Typed with the action. The rule, if any, is the field of its spell or entry that it falls back on.
    Option(Option<RuleId>),
    /// Set by a `let`, `var` or `ask` in a step.
    Rolled,
}

/// Anything that has a name and a value.
#[derive(Debug)]
pub(crate) struct Rule {
    pub name: Word,
    pub doc: String,
    pub span: Span,
    pub owner: Owner,
    pub sort: Sort,
    /// In the record, or among the action's cells.
    pub slot: usize,
    pub domain: Domain,
    pub body: Option<Formula>,
    /// The rules that its body reads.
    pub reads: Vec<RuleId>,
    /// Who first gave the name.
    pub definer: Origin,
    /// Who wrote the body.
    pub origin: Origin,
    /// For a sum with caps, the same sum without them.
    pub uncapped: Option<RuleId>,
    /// Writing it may move another field's limits.
    pub moves_limits: bool,
    /// Its written value shifts by as much as its default does. What that default reads has `moves_limits`.
    pub moves_with_default: bool,
    /// For a field of an entry that `starts at ACTION.VALUE`: that value.
    pub kept_from: Option<Word>,
    /// An option or starting field whose default is left to chance.
    pub rolls_default: bool,
    /// A value of the action that steps may change.
    pub is_variable: bool,
    /// For a variable, the action's rules that must be worked out again when it changes.
    pub dependents: Vec<RuleId>,
    /// Some `when` condition reads it.
    pub is_watched: bool,
}

impl Rule {
    pub fn is_writable(&self) -> bool {
        matches!(self.sort, Sort::Field | Sort::Starting)
    }

    /// Its body or default, unless that is a formula.
    pub fn constant(&self) -> Option<&Value> {
        self.body.as_ref()?.expr.constant()
    }

    pub fn has_moving_limit(&self) -> bool {
        self.domain.low.iter().chain(&self.domain.high).any(|limit| limit.expr.constant().is_none())
    }

    /// The engine's own bookkeeping has a space in its name, which no file can type.
    pub fn is_hidden(&self) -> bool {
        self.name.as_str().contains(' ')
    }
}

/// A line of a receipt, or of `show`.
#[derive(Debug)]
pub(crate) struct Shown {
    pub rule: RuleId,
    pub note: Option<Formula>,
    pub only_in_quotes: bool,
    pub condition: Option<Formula>,
}

/// What `check` says of a spell that meets the condition, and whose own effect changes someone else's field.
#[derive(Debug)]
pub(crate) struct Caution {
    pub field: Word,
    pub condition: Formula,
    pub text: Formula,
}

#[derive(Debug)]
pub(crate) struct Regain {
    /// `None` for `after TIME of CONDITION`, which adds to nothing, and starts over at any break.
    pub field: Option<RuleId>,
    /// The slot that keeps the fraction of a point already earned.
    pub progress: usize,
    pub every: Formula,
    pub ceiling: Option<Formula>,
    pub condition: Option<Formula>,
    /// Run after each point.
    pub then: Routine,
    pub reason: ReasonId,
}

#[derive(Debug)]
pub(crate) struct Periodic {
    pub every: Formula,
    pub condition: Option<Formula>,
    pub routine: Routine,
}

impl Program {
    /// What `name` means to code written by `reader`: its own, the system's, then a house rule's that is on.
    pub fn find(&self, scope: &Scope, name: Word, reader: Origin) -> Option<RuleId> {
        let rank = |id: &RuleId| match self[*id].definer {
            definer if definer == reader => 0,
            None => 1,
            Some(variant) if self[variant].on => 2,
            Some(_) => 3,
        };
        scope.get(&name)?.iter().copied().min_by_key(rank)
    }

    pub fn field(&self, kind: KindId, name: Word) -> Option<RuleId> {
        self.find(&self[kind].scope, name, None)
    }

    pub fn value(&self, action: ActionId, name: Word) -> Option<RuleId> {
        self.find(&self[action].scope, name, None)
    }

    /// Whether an action is done to its targets by nobody in particular: its rules never read who acts.
    pub fn is_anyones(&self, action: ActionId) -> bool {
        let action = &self[action];
        let rules = action.scope.values().flatten().map(|&rule| &self[rule]);
        let of_rules = rules.flat_map(|rule| [&rule.body, &rule.domain.low, &rule.domain.high]).flatten();
        let code = action.checks.code.iter().chain(&action.steps.code);
        let formulas = of_rules.chain(code.flat_map(|instruction| instruction.op.formulas())).chain(&action.says);
        let mut parts = formulas.flat_map(|formula| formula.expr.walk());
        matches!(action.subject, Subject::Nothing)
            && action.targets.is_some()
            && action.handlers.is_empty()
            && !parts.any(|(part, _)| matches!(part.kind, ExprKind::Contextual(Contextual::Caster)))
    }

    /// The names that a user may type, in the order of their declaration.
    pub fn visible<'a>(&'a self, scope: &'a Scope) -> impl Iterator<Item = RuleId> + 'a {
        scope.keys().filter_map(|&name| self.find(scope, name, None)).filter(|&rule| !self[rule].is_hidden())
    }

    /// The names to suggest from, while suggestions last.
    pub fn suggestable<'a>(&'a self, sheets: &'a Names<SheetId>) -> impl Iterator<Item = &'a Arc<str>> {
        let is_allowed = self.take_suggestion();
        sheets.values().take_while(move |_| is_allowed).map(|&sheet| &self[sheet].name)
    }

    pub fn take_suggestion(&self) -> bool {
        self.suggestions_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    /// The event by which a spell's table is followed. No file can name it.
    pub fn table_event(field: Word) -> Word {
        Word::new(&format!("table {field}"))
    }

    /// The reverse of [`Self::table_event`].
    pub fn table_of(event: Word) -> Option<Word> {
        event.as_str().strip_prefix("table ").map(Word::new)
    }

    /// Every hook and effect, with its system.
    pub fn handlers(&self) -> impl Iterator<Item = (SystemId, &Handler)> {
        let of_sheets = self.sheets.iter().map(|sheet| (self[sheet.kind].system, &sheet.handlers));
        let of_actions = self.actions.iter().map(|action| (action.system, &action.handlers));
        let of_kinds = self.kinds.iter().map(|kind| (kind.system, &kind.handlers));
        let lists = of_sheets.chain(of_actions).chain(of_kinds);
        lists.flat_map(|(system, handlers)| handlers.iter().map(move |handler| (system, handler)))
    }

    /// Whether records of this kind are running spells, and not a system's own entries.
    pub fn is_running_spell(&self, kind: KindId) -> bool {
        self[self[kind].system].running == kind
    }

    pub fn is_on(&self, origin: Origin) -> bool {
        origin.is_none_or(|variant| self[variant].on)
    }

    pub fn house_rule(&self, origin: Origin) -> Option<String> {
        origin.map(|variant| self[variant].name.to_string())
    }

    pub fn system_ids(&self) -> impl Iterator<Item = SystemId> + use<> {
        (0..self.systems.len() as u32).map(SystemId)
    }

    pub fn system_named(&self, name: Word) -> Option<SystemId> {
        self.system_ids().find(|&system| self[system].name == name)
    }
}
