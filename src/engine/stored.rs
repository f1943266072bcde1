//! What a field holds: its own value, and the changes in force on it.
//!
//! A field shows its own value with those changes applied in order, held within its limits. So a spell's end only
//! removes its changes, and the order in which spells end cannot matter.
//!
//! A lasting write moves the own value, and always shows in full. Where a limit stops the own value, or has hidden
//! part of a change, the changes give way: with 10 of 10 hits and +3 in force, 2 of harm leaves 8 and +0.
//!
//! A field that follows its default inherits the changes on whatever the default reads. A lasting step from there
//! ends the following, so those changes become the field's own changes, and still end with their spells.

use crate::base::value::{Arithmetic, Number, RecordId, Trouble, Value};
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Stored {
    /// It follows the field's default.
    #[default]
    Default,
    Own(Value),
    Changed(Arc<Changed>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Changed {
    own: Option<Value>,
    /// Earliest first, and never empty.
    changes: Vec<Temporary>,
}

/// A change that lasts until its spell ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Temporary {
    pub spell: RecordId,
    /// `None` puts `value` in the place of all that came before.
    pub operator: Option<Arithmetic>,
    pub value: Value,
}

impl Stored {
    pub fn new(own: Option<Value>, changes: Changes) -> Self {
        match own {
            _ if !changes.0.is_empty() => Self::Changed(Arc::new(Changed { own, changes: changes.0 })),
            Some(own) => Self::Own(own),
            None => Self::Default,
        }
    }

    /// Its value, where that needs no working out.
    #[inline(always)]
    pub fn plain(&self) -> Option<&Value> {
        match self {
            Self::Own(value) => Some(value),
            _ => None,
        }
    }

    pub fn own(&self) -> Option<&Value> {
        match self {
            Self::Default => None,
            Self::Own(value) => Some(value),
            Self::Changed(changed) => changed.own.as_ref(),
        }
    }

    #[inline(always)]
    pub fn temporaries(&self) -> &[Temporary] {
        match self {
            Self::Changed(changed) => &changed.changes,
            _ => &[],
        }
    }

    pub fn changes(&self) -> Changes {
        Changes(self.temporaries().to_vec())
    }

    pub fn with_own(&self, own: Option<Value>) -> Self {
        Self::new(own, self.changes())
    }

    /// The same, with other numbers for the records that it names.
    pub fn renumbered(&self, renumber: &impl Fn(RecordId) -> RecordId) -> Self {
        let change = |change: &Temporary| Temporary {
            spell: renumber(change.spell),
            operator: change.operator,
            value: change.value.renumbered(renumber),
        };
        let changes = Changes(self.temporaries().iter().map(change).collect());
        Self::new(self.own().map(|own| own.renumbered(renumber)), changes)
    }

    pub fn visit_records(&self, visit: &mut impl FnMut(RecordId)) {
        self.own().into_iter().for_each(|own| own.visit_records(visit));
        for change in self.temporaries() {
            visit(change.spell);
            change.value.visit_records(visit);
        }
    }

    /// About how many values it holds.
    pub fn size(&self) -> usize {
        self.own().map_or(0, Value::size)
            + self.temporaries().iter().map(|change| 2 + change.value.size()).sum::<usize>()
    }
}

/// `own` with `changes` applied, before any limit. Nothing is added to `none` or to a word.
pub(super) fn applied(own: Value, changes: &[Temporary]) -> Result<Value, Trouble> {
    changes.iter().try_fold(own, |so_far, change| match change.operator {
        None => Ok(change.value.clone()),
        Some(_) if matches!(so_far, Value::None | Value::Word(_)) => Ok(so_far),
        Some(operator) => operator.apply(&so_far, &change.value),
    })
}

/// The changes on one field, being edited.
pub(crate) struct Changes(pub Vec<Temporary>);

impl Changes {
    /// Adds a change. A spell's changes end together, so one that repeats itself does not make the list grow.
    pub fn push(&mut self, new: Temporary) -> Result<(), Trouble> {
        let mut all = std::mem::take(&mut self.0);
        if new.operator.is_none() {
            all.retain(|earlier| earlier.spell != new.spell);
        }
        all.push(new);
        for change in all {
            let mut since_last_set = self.0.iter_mut().rev().take_while(|earlier| earlier.operator.is_some());
            match since_last_set.find(|earlier| earlier.spell == change.spell) {
                Some(earlier) if earlier.operator == change.operator => {
                    earlier.value = Arithmetic::Add.apply(&earlier.value, &change.value)?;
                }
                _ => self.0.push(change),
            }
        }
        Ok(())
    }

    /// Adds whatever turns `before` into `after`. A point is a list, but has no items to gain or lose.
    pub fn push_difference(
        &mut self,
        spell: RecordId,
        before: &Value,
        after: &Value,
        is_point: bool,
    ) -> Result<(), Trouble> {
        let mut push = |operator, value| self.0.push(Temporary { spell, operator, value });
        match (before, after) {
            _ if before == after => {}
            (Value::Amount(..), Value::Amount(..)) => {
                push(Some(Arithmetic::Add), Arithmetic::Subtract.apply(after, before)?)
            }
            (Value::List(_), Value::List(_)) if !is_point => {
                push(Some(Arithmetic::Subtract), Arithmetic::Subtract.apply(before, after)?);
                push(Some(Arithmetic::Add), Arithmetic::Subtract.apply(after, before)?);
            }
            _ => push(None, after.clone()),
        }
        Ok(())
    }

    pub fn drop_replacements(&mut self) {
        self.0.retain(|change| change.operator.is_some());
    }

    pub fn last_replacement(&mut self) -> Option<&mut Value> {
        self.0.iter_mut().rfind(|change| change.operator.is_none()).map(|change| &mut change.value)
    }

    /// A lasting change moves each replacement as it moves the own value, or the replacement would hide it.
    pub fn shift_replacements(&mut self, operator: Arithmetic, by: &Value) -> Result<(), Trouble> {
        let can_move = |change: &&mut Temporary| {
            change.operator.is_none() && matches!(change.value, Value::Amount(..) | Value::List(_) | Value::Dice(_))
        };
        for change in self.0.iter_mut().filter(can_move) {
            change.value = operator.apply(&change.value, by)?;
        }
        Ok(())
    }

    /// Takes `excess`, which may be negative, out of what the changes come to. The latest give way first, and a bonus
    /// or penalty only as far as 0. `None` on overflow.
    pub fn give_way(&mut self, mut excess: Number) -> Option<()> {
        for change in self.0.iter_mut().rev() {
            let Value::Amount(amount, _) = &mut change.value else { continue };
            let given = match change.operator {
                None => excess,
                Some(_) => excess.clamp((*amount).min(Number::ZERO), (*amount).max(Number::ZERO)),
            };
            *amount = amount.minus(given)?;
            excess = excess.minus(given)?;
        }
        Some(())
    }

    /// Takes items out of what the changes add to a list.
    pub fn take_items(&mut self, items: &Value) -> Result<(), Trouble> {
        for change in self.0.iter_mut().filter(|change| change.operator == Some(Arithmetic::Add)) {
            change.value = Arithmetic::Subtract.apply(&change.value, items)?;
        }
        Ok(())
    }
}
