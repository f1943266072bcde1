//! All that can differ from one run to the next, as numbered registers.

use super::places::Place;
use crate::ir::{Local, RuleId};
use crate::odds::diagram::Node;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::odds) struct Register(u32);

impl Register {
    /// How many levels of the diagrams are taken. Like the next, it is the same on every path.
    pub const LEVELS: Self = Self(0);
    /// The newest record that may be in use.
    pub const NEWEST: Self = Self(1);
    /// The variables whose changes no `when` condition has been looked at for.
    pub const UNNOTICED: Self = Self(2);
    pub const CHOICES: Self = Self(3);
    pub const RUNNING: Self = Self(4);
    /// Where each list of answers stands.
    pub const REPLIES: Self = Self(5);
    /// Of the event that is being handled: whom it reaches, its values, and the loop over those whom it reaches.
    pub const REACHED: Self = Self(6);
    pub const EVENT: Self = Self(7);
    pub const AIMS: Self = Self(8);
    pub const NEXT_AIM: Self = Self(9);
    pub const AIM: Self = Self(10);
    /// The operands of one instruction.
    pub const HOLDER: Self = Self(11);
    pub const OPERAND: Self = Self(12);
    /// An `until` is over.
    pub const LEFT_LOOP: Self = Self(13);
    const FIXED: u32 = 14;

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::odds) enum Name {
    Fixed(u32),
    Field(Place),
    /// A field as the action found it.
    Opened(Place),
    /// A field as it was when `when` conditions were last looked at.
    Noticed(Place),
    /// A value of the action that is given to it: typed, or set by a step.
    Cell(RuleId),
    /// One that is worked out when it is first read.
    Derived(RuleId),
    Local(Local),
    Supplied(u32),
}

pub(in crate::odds) struct Registers {
    names: IndexSet<Name, FxBuildHasher>,
    /// What each holds at the table as it stands.
    defaults: Vec<Node>,
}

impl Default for Registers {
    fn default() -> Self {
        let names: IndexSet<_, _> = (0..Register::FIXED).map(Name::Fixed).collect();
        Self { defaults: vec![Node::UNSET; names.len()], names }
    }
}

impl Registers {
    pub fn named(&mut self, name: Name) -> Register {
        self.starting_at(name, Node::UNSET)
    }

    pub fn starting_at(&mut self, name: Name, default: Node) -> Register {
        let (index, is_new) = self.names.insert_full(name);
        if is_new {
            self.defaults.push(default);
        }
        Register(index as u32)
    }

    pub fn find(&self, name: Name) -> Option<Register> {
        self.names.get_index_of(&name).map(|index| Register(index as u32))
    }

    #[inline]
    pub fn name(&self, register: Register) -> Name {
        self.names[register.index()]
    }

    pub fn default(&self, register: Register) -> Node {
        self.defaults[register.index()]
    }

    pub fn len(&self) -> usize {
        self.defaults.len()
    }

    /// Gives `values` the registers that have been named since it was made.
    #[inline]
    pub fn extend(&self, values: &mut Values) {
        if values.0.len() < self.defaults.len() {
            values.0.extend_from_slice(&self.defaults[values.0.len()..]);
        }
    }

    pub fn reset(&self, values: &mut Values) {
        values.0.clone_from(&self.defaults);
    }
}

/// What every register holds, on some paths.
#[derive(Clone, Default)]
pub(in crate::odds) struct Values(Vec<Node>);

impl Values {
    /// Not if the register was named since these were last extended.
    pub fn has(&self, register: Register) -> bool {
        register.index() < self.0.len()
    }

    pub fn differences(&self, other: &Self) -> Vec<Register> {
        let pairs = self.0.iter().zip(&other.0).enumerate();
        pairs.filter(|(_, (own, other))| own != other).map(|(index, _)| Register(index as u32)).collect()
    }

    /// Carries over what is the same on every path.
    pub fn catch_up_with(&mut self, other: &Self) {
        for register in [Register::LEVELS, Register::NEWEST] {
            self[register] = other[register];
        }
    }
}

impl std::ops::Index<Register> for Values {
    type Output = Node;
    #[inline(always)]
    fn index(&self, register: Register) -> &Node {
        &self.0[register.index()]
    }
}

impl std::ops::IndexMut<Register> for Values {
    #[inline(always)]
    fn index_mut(&mut self, register: Register) -> &mut Node {
        &mut self.0[register.index()]
    }
}
