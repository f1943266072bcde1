//! Steps as flat instructions, so that a run can stop at any of them and go on later.

use super::{ActionId, DecisionId, Domain, Formula, HookId, KindId, Local, Origin, ReasonId, RuleId, SystemId, Type};
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, SheetId, Word};
use std::ops::Range;

#[derive(Debug, Default)]
pub(crate) struct Routine {
    pub code: Vec<Instruction>,
    pub locals: Range<usize>,
}

#[derive(Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    pub span: Span,
    pub reason: ReasonId,
    /// It may roll dice, leaving aside any hooks that it fires.
    pub rolls: bool,
}

/// Why something changed: a step, check or hook, as a receipt names it.
#[derive(Debug)]
pub(crate) struct Reason {
    pub label: String,
    pub origin: Origin,
}

#[derive(Debug)]
pub(crate) enum Op {
    /// Gives the action one value, or one for each item of a list.
    Let(Vec<RuleId>, Formula),
    /// Gives a `var` of the action another value.
    Change(RuleId, Formula),
    /// Rolls an option's default, unless it has a value.
    RollDefault(RuleId, Formula),
    Ask(Box<Ask>),
    /// Runs whatever waits for a condition that has come to hold.
    Notice,
    /// Values whose `let` was passed by are `none` from here on.
    Blank(Vec<RuleId>),
    Assign(Local, Formula),
    Jump(usize),
    JumpUnless(Formula, usize),
    /// Takes the next item of `list`, or jumps to `done`.
    Next {
        list: Local,
        index: Local,
        item: Local,
        done: usize,
    },
    /// Comes before a jump out of a loop, after which dice are no longer rolled for its item.
    LeaveLoop,
    Write {
        record: Formula,
        field: RuleId,
        operator: Option<Arithmetic>,
        value: Formula,
        mode: AssignMode,
    },
    Start {
        owner: Formula,
        kind: KindId,
        on: Option<Formula>,
        lasting: Option<Formula>,
        fields: Vec<(RuleId, Formula)>,
    },
    AddPart {
        owner: Formula,
        kind: KindId,
        name: Formula,
        fields: Vec<(RuleId, Formula)>,
    },
    End(Formula),
    Fire(Word, Audience),
    Say(Formula),
    Refuse {
        code: crate::base::code::Code,
        message: Formula,
        help: Option<Formula>,
    },
    Offer {
        action: ActionId,
        goal: RuleId,
    },
    Stop,
}

/// Whom an event reaches, and what it tells them.
#[derive(Debug, Default)]
pub(crate) struct Audience {
    /// `None` for every target.
    pub on: Option<Formula>,
    pub values: Vec<(Word, Formula)>,
}

/// The asking of a decision.
#[derive(Debug)]
pub(crate) struct Ask {
    pub decision: DecisionId,
    /// A character, or something of theirs.
    pub who: Formula,
    pub question: Option<Formula>,
    pub limits: [Option<Formula>; 2],
    pub default: Formula,
    pub answer: Local,
}

/// A place where a decision is asked, with all that is needed to read an answer that is typed for it.
#[derive(Debug)]
pub(crate) struct Decision {
    pub name: Word,
    /// Its limits are the asking's.
    pub domain: Domain,
    pub decider: Decider,
    pub surroundings: Surroundings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decider {
    Caster,
    /// One who must be named with the answer.
    Someone,
    /// The scene's decisions are nobody's.
    Table,
}

/// What a formula can read at some place in the code.
#[derive(Clone, Debug)]
pub(crate) struct Surroundings {
    pub system: SystemId,
    pub origin: Origin,
    pub action: Option<ActionId>,
    pub triggers: Vec<ActionId>,
    pub this: Option<KindId>,
    /// The spell in whose effect it stands.
    pub spell: Option<SheetId>,
    pub is_in_effect: bool,
    pub hears: bool,
    pub choices: Vec<(Word, Type)>,
    pub locals: Vec<(Word, Local, Type)>,
}

/// A procedure with code of its own, for hooks. Everywhere else it is written out where it is used.
#[derive(Debug)]
#[cfg_attr(not(feature = "hooks"), allow(dead_code, reason = "only hooks call one"))]
pub(crate) struct Procedure {
    pub parameters: Vec<(Local, Type)>,
    pub routine: Routine,
    pub result: Option<Local>,
}

impl Op {
    /// The event that it triggers.
    pub fn event(&self) -> Option<Word> {
        if let Self::Fire(event, _) = self { Some(*event) } else { None }
    }

    pub fn formulas(&self) -> Vec<&Formula> {
        match self {
            Self::Blank(_)
            | Self::LeaveLoop
            | Self::Notice
            | Self::Jump(_)
            | Self::Next { .. }
            | Self::Offer { .. }
            | Self::Stop => Vec::new(),
            Self::Let(_, one)
            | Self::Change(_, one)
            | Self::RollDefault(_, one)
            | Self::Assign(_, one)
            | Self::JumpUnless(one, _)
            | Self::End(one)
            | Self::Say(one) => {
                vec![one]
            }
            Self::Write { record, value, .. } => vec![record, value],
            Self::Start { owner, on, lasting, fields, .. } => {
                [owner].into_iter().chain(on).chain(lasting).chain(fields.iter().map(|field| &field.1)).collect()
            }
            Self::AddPart { owner, name, fields, .. } => {
                [owner, name].into_iter().chain(fields.iter().map(|field| &field.1)).collect()
            }
            Self::Fire(_, Audience { on, values }) => on.iter().chain(values.iter().map(|(_, value)| value)).collect(),
            Self::Ask(ask) => {
                [&ask.who, &ask.default].into_iter().chain(&ask.question).chain(ask.limits.iter().flatten()).collect()
            }
            Self::Refuse { message, help, .. } => [message].into_iter().chain(help).collect(),
        }
    }
}

/// A hook or a plain effect.
#[derive(Debug)]
pub(crate) struct Handler {
    pub trigger: Trigger,
    pub body: HandlerBody,
    /// The cast's values that it reads.
    pub reads: Vec<Word>,
    /// Its heading.
    pub span: Span,
    pub whole: Span,
    pub reason: ReasonId,
}

impl Handler {
    /// Empty for a hook.
    pub fn code(&self) -> &[Instruction] {
        match &self.body {
            HandlerBody::Script(_) => &[],
            HandlerBody::Once(routine) | HandlerBody::ForEachTarget(routine) => &routine.code,
        }
    }

    #[inline]
    pub fn handles(&self, event: &str) -> bool {
        matches!(&self.trigger, Trigger::Events(events) if events.iter().any(|own| *own == event))
    }

    /// Whether it runs after its cast is over.
    pub fn acts_later(&self) -> bool {
        match &self.trigger {
            Trigger::Events(events) => events.iter().any(|event| *event == "end"),
            Trigger::Every(_) | Trigger::Hears(_) | Trigger::Becomes(_) => true,
        }
    }
}

#[derive(Debug)]
pub(crate) enum Trigger {
    Events(Vec<Word>),
    Every(Formula),
    /// An event that reaches its holder, or someone whom its spell is on.
    Hears(Word),
    /// A condition that turns from false to true.
    Becomes(Formula),
}

#[derive(Debug)]
pub(crate) enum HandlerBody {
    Script(HookId),
    Once(Routine),
    /// An effect that speaks of `target`.
    ForEachTarget(Routine),
}

#[derive(Debug)]
#[cfg_attr(not(feature = "hooks"), allow(dead_code, reason = "only running a hook reads all of it"))]
pub(crate) struct Hook {
    /// The Rhai between the braces.
    pub script: Span,
    pub system: SystemId,
    /// The cast's values that the script mentions.
    pub values: Vec<Word>,
    pub mentions_target: bool,
}
