//! Steps as flat instructions, so that a run can stop at any of them and go on later.

use super::{ActionId, Formula, HookId, KindId, Local, Origin, ReasonId, RuleId, SystemId};
use crate::base::source::Span;
use crate::base::value::{Arithmetic, AssignMode, Word};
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
    Fire(Word, Option<Formula>),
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

impl Op {
    pub fn formulas(&self) -> Vec<&Formula> {
        match self {
            Self::Blank(_) | Self::Jump(_) | Self::Next { .. } | Self::Offer { .. } | Self::Stop => Vec::new(),
            Self::Let(_, one) | Self::Assign(_, one) | Self::JumpUnless(one, _) | Self::End(one) | Self::Say(one) => {
                vec![one]
            }
            Self::Write { record, value, .. } => vec![record, value],
            Self::Start { owner, on, lasting, fields, .. } => {
                [owner].into_iter().chain(on).chain(lasting).chain(fields.iter().map(|field| &field.1)).collect()
            }
            Self::AddPart { owner, name, fields, .. } => {
                [owner, name].into_iter().chain(fields.iter().map(|field| &field.1)).collect()
            }
            Self::Fire(_, on) => on.iter().collect(),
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
            Trigger::Every(_) => true,
        }
    }
}

#[derive(Debug)]
pub(crate) enum Trigger {
    Events(Vec<Word>),
    Every(Formula),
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
