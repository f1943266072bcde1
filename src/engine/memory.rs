//! What a running spell remembers: a list of pairs in one slot. The cast's values are keyed by word, a hook's own by text.

use super::{Eval, FaultKind, Outcome, Run, State};
use crate::base::value::{RecordId, Value, Word};
use crate::ir::{Handler, slot};

pub(crate) struct Memory(Value);

impl Memory {
    pub fn of(state: &State, entry: RecordId) -> Self {
        Self(state.value(entry, slot::MEMORY).clone())
    }

    /// The spell's choices, and the cast's values that its hooks and effects read.
    pub(super) fn of_cast(eval: &mut Eval) -> Outcome<Self> {
        let Some(sheet) = eval.machine.frame.spell.map(|spell| &eval.program()[spell]) else {
            return Ok(Self(Value::None));
        };
        let program = eval.program();
        let is_late = |handler: &&Handler| {
            handler.acts_later() || program.listening.late_events.iter().any(|event| handler.handles(event.as_str()))
        };
        let of_action = sheet.action.iter().flat_map(|&action| &program[action].handlers).filter(is_late);
        let read = sheet.handlers.iter().chain(of_action).flat_map(|handler| handler.reads.iter().copied());
        let names: indexmap::IndexSet<Word> = sheet.choices.iter().map(|choice| choice.name).chain(read).collect();
        let mut pairs = Vec::new();
        for name in names {
            match eval.recall(name) {
                Ok(value) => pairs.push(Value::list([Value::Word(name), value])),
                Err(fault) if fault.kind == FaultKind::Halted => return Err(fault),
                // A script may only happen to use the word, for a value that this cast does not have.
                Err(_) => {}
            }
        }
        Ok(Self(Value::list(pairs)))
    }

    pub(super) fn into_value(self) -> Value {
        self.0
    }

    pub(super) fn cast_value(&self, name: Word) -> Option<Value> {
        self.0.items().iter().find_map(|pair| match pair.items() {
            [Value::Word(key), value] if *key == name => Some(value.clone()),
            _ => None,
        })
    }

    /// The pairs that hooks have kept.
    pub fn kept(&self) -> impl Iterator<Item = &Value> {
        self.0.items().iter().filter(|pair| matches!(pair.items(), [Value::Text(_), _]))
    }

    /// The same values of the cast, with these pairs for the hooks' own.
    pub fn keeping<'v>(&'v self, kept: impl IntoIterator<Item = &'v Value>) -> Self {
        let of_the_cast = self.0.items().iter().filter(|pair| matches!(pair.items(), [Value::Word(_), _]));
        Self(Value::list(of_the_cast.chain(kept).cloned()))
    }

    pub fn store(self, run: &mut Run, entry: RecordId) {
        if *run.state().value(entry, slot::MEMORY) != self.0 {
            run.set(entry, slot::MEMORY, self.0);
        }
    }
}
