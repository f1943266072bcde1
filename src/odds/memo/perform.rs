//! Doing a task on what the registers hold.

use super::forms;
use super::observe::observe;
use super::registers::{Name, Register, Registers, Values};
use super::staging::{self, Guess};
use super::task::{Done, Fact, FrameId, Grain, TaskId, Work};
use super::tree::{Link, Walk};
use super::{Memo, Place};
use crate::engine::{Fault, Outcome};
use crate::ir::slot;
use crate::odds::budget::{over_budget, with_stack};
use crate::odds::diagram::{Found, Node, Nodes, apply};
use smallvec::SmallVec;

/// The rolls made in loops lie beneath all others, where they can. What is rolled once for many targets then comes
/// first, and given that, the targets do not depend on one another.
const LOOP_LEVELS: u32 = 1 << 14;

/// What a task read and wrote.
pub(in crate::odds) struct Touched {
    pub value: Node,
    pub read: Vec<Register>,
    pub written: Vec<Register>,
}

enum Stop {
    Fault(Box<Fault>),
    /// A value of the action must be worked out first.
    Needs(Register),
    /// It depends on the dice, and is not among the inputs.
    Varies(Register),
}

impl From<Box<Fault>> for Stop {
    fn from(fault: Box<Fault>) -> Self {
        Self::Fault(fault)
    }
}

/// An error is a value of the action that has not been worked out.
#[inline(always)]
fn known(registers: &Registers, values: &Values, register: Register) -> Result<Node, Register> {
    match values[register] {
        Node::UNSET if matches!(registers.name(register), Name::Derived(_)) => Err(register),
        node => Ok(node),
    }
}

impl Memo<'_> {
    /// Gives a task's value. One that writes gives yes where it goes through, and elsewhere its fault.
    #[inline]
    pub fn perform(&mut self, id: TaskId, values: &mut Values) -> Outcome<Node> {
        self.registers.extend(values);
        if self.dice.is_some() {
            return self.sample(id, values);
        }
        let mut link = self.tasks[id.0 as usize].shortcuts.root;
        loop {
            match self.tasks[id.0 as usize].shortcuts.walk(link, |register| known(&self.registers, values, register)) {
                Walk::Found(done) => return Ok(done.apply(values)),
                Walk::Missing => return self.perform_afresh(id, values),
                Walk::Stopped(at, register) => {
                    link = if self.derive_for(id, register, values)? { at } else { Link::Missing }
                }
            }
        }
    }

    /// Whether it gives the same in every state, until something is forgotten.
    #[inline]
    pub fn is_constant(&self, id: TaskId) -> bool {
        matches!(self.tasks[id.0 as usize].facts.only(), Some(Fact::Sure(_)))
    }

    #[inline]
    fn sample(&mut self, id: TaskId, values: &mut Values) -> Outcome<Node> {
        let mut link = self.tasks[id.0 as usize].facts.root;
        let leaf = loop {
            match self.tasks[id.0 as usize].facts.walk(link, |register| known(&self.registers, values, register)) {
                Walk::Found(&Fact::Sure(leaf)) => break leaf,
                Walk::Found(Fact::Chance { roll, leaves }) => {
                    break leaves[self.dice.as_mut().map_or(0, |dice| dice.branch(*roll, &self.diagrams))];
                }
                Walk::Stopped(at, register) => {
                    link = match self.derive_for(id, register, values)? {
                        true => at,
                        false => self.tasks[id.0 as usize].facts.root,
                    }
                }
                Walk::Missing => {
                    if let Some(value) = self.by_parts(id, values)? {
                        return Ok(value);
                    }
                    self.learn(id, values, &[], &[])?;
                    link = self.tasks[id.0 as usize].facts.root;
                }
            }
        };
        if leaf.may_fail() || self.tasks[id.0 as usize].work.is_pure() {
            return Ok(leaf);
        }
        self.writes[leaf.number()].iter().for_each(|&(register, leaf)| values[register] = leaf);
        Ok(Node::YES)
    }

    /// Says whether the task's trees still stand.
    fn derive_for(&mut self, id: TaskId, register: Register, values: &mut Values) -> Outcome<bool> {
        let forgettings = self.forgettings;
        self.derive(self.tasks[id.0 as usize].setting.frame, register, values)?;
        Ok(self.forgettings == forgettings)
    }

    pub(super) fn derive(&mut self, frame: FrameId, register: Register, values: &mut Values) -> Outcome<()> {
        if let Some(task) = self.frames[frame.0 as usize].derivations.get(register.index()).copied().flatten() {
            let value = with_stack(|| self.perform(task, values))?;
            self.has_unknown_cells |= value.may_fail();
            values[register] = value;
        }
        Ok(())
    }

    fn learn(&mut self, id: TaskId, values: &mut Values, narrowed: &[Register], nodes: &[Node]) -> Outcome<()> {
        staging::inputs(self, id);
        self.registers.extend(values);
        observe(self, id, &Guess { values, narrowed, nodes })?;
        self.registers.extend(values);
        Ok(())
    }

    /// `None` if it is done whole.
    fn by_parts(&mut self, id: TaskId, values: &mut Values) -> Outcome<Option<Node>> {
        if matches!(self.tasks[id.0 as usize].grain, Grain::Unexamined) {
            self.tasks[id.0 as usize].grain = forms::examine(self, id);
        }
        let Grain::Opened(opened) = &self.tasks[id.0 as usize].grain else { return Ok(None) };
        let opened = opened.clone();
        with_stack(|| opened.perform(self, values)).map(Some)
    }

    #[inline(never)]
    fn perform_afresh(&mut self, id: TaskId, values: &mut Values) -> Outcome<Node> {
        loop {
            if let Some(value) = self.by_parts(id, values)? {
                return Ok(value);
            }
            let Some((read, done)) = Application::new(id).run(self, values)? else { continue };
            let value = done.apply(values);
            if let Some(read) = read {
                self.kept += 1 + read.len();
                self.tasks[id.0 as usize].shortcuts.insert(&read, done);
            }
            return Ok(value);
        }
    }

    /// For a task that is never taken apart. It must be done again, from the same values, if it gives `None`.
    pub fn touch(&mut self, id: TaskId, values: &mut Values) -> Outcome<Option<Touched>> {
        self.registers.extend(values);
        let Some((Some(read), done)) = Application::new(id).run(self, values)? else { return Ok(None) };
        let read = read.into_iter().map(|(register, _)| register).collect();
        let written = done.writes.iter().filter(|&&(register, node)| values[register] != node);
        let written = written.map(|&(register, _)| register).collect();
        Ok(Some(Touched { value: done.apply(values), read, written }))
    }
}

impl Done {
    #[inline(always)]
    fn apply(&self, values: &mut Values) -> Node {
        self.writes.iter().for_each(|&(register, node)| values[register] = node);
        self.value
    }
}

/// One task, being done on diagrams.
struct Application {
    task: TaskId,
    /// Those of its inputs that depend on the dice.
    varying: SmallVec<[Register; 4]>,
    read: Vec<Register>,
    /// Of the fork that its own dice make.
    level: u32,
    has_rolled: bool,
}

/// What it read, unless something was forgotten meanwhile; and what it does.
type Applied = (Option<Vec<(Register, Node)>>, Done);

impl Application {
    fn new(task: TaskId) -> Self {
        Self { task, varying: SmallVec::new(), read: Vec::new(), level: 0, has_rolled: false }
    }

    /// Which inputs vary is found on the way, and each such find starts it again. `None` if it took the task apart.
    fn run(mut self, memo: &mut Memo, values: &mut Values) -> Outcome<Option<Applied>> {
        let setting = memo.tasks[self.task.0 as usize].setting;
        loop {
            let forgettings = memo.forgettings;
            let nodes = self.varying.iter().map(|&register| memo.diagrams.whole(values[register]));
            let nodes: Nodes = nodes.collect::<Outcome<_>>()?;
            let is_deep = setting.is_in_loop || nodes.iter().any(|&node| memo.diagrams.deepest(node) >= LOOP_LEVELS);
            let levels = values[Register::LEVELS].number() as u32;
            self.level = if is_deep { LOOP_LEVELS + levels / LOOP_LEVELS } else { levels % LOOP_LEVELS };
            self.read.clear();
            memo.consulted.clear();
            let mut settle = |memo: &mut Memo, nodes: &[Node]| self.settle(memo, values, nodes);
            match apply(memo, &mut Found::default(), &nodes, &mut settle) {
                Ok(result) => {
                    let done = self.done(memo, values, result)?;
                    let read = self.read.iter().map(|&register| (register, values[register]));
                    return Ok(Some(((memo.forgettings == forgettings).then(|| read.collect()), done)));
                }
                Err(Stop::Fault(fault)) => return Err(fault),
                Err(Stop::Needs(register)) => memo.derive(setting.frame, register, values)?,
                Err(Stop::Varies(register)) => {
                    let is_spread = values[register].is_spread();
                    if forms::open(memo, self.task, is_spread, self.varying.len() + 1) {
                        return Ok(None);
                    }
                    self.varying.push(register);
                }
            }
        }
    }

    fn settle(&mut self, memo: &mut Memo, values: &mut Values, nodes: &[Node]) -> Result<Option<Node>, Stop> {
        loop {
            let Memo { tasks, registers, consulted, diagrams, .. } = memo;
            let facts = &tasks[self.task.0 as usize].facts;
            let walked = facts.walk(facts.root, |register| {
                let node = known(registers, values, register).map_err(|cell| Some(Stop::Needs(cell)))?;
                if consulted.insert(register) {
                    self.read.push(register);
                }
                if node.is_leaf() {
                    return Ok(node);
                }
                let at = self.varying.iter().position(|&own| own == register).ok_or(Some(Stop::Varies(register)))?;
                Some(nodes[at]).filter(|node| node.is_leaf()).ok_or(None)
            });
            match walked {
                Walk::Found(&Fact::Sure(leaf)) => return Ok(Some(leaf)),
                Walk::Found(Fact::Chance { roll, leaves }) => {
                    self.has_rolled = true;
                    return Ok(Some(diagrams.fork(self.level, *roll, leaves)?));
                }
                Walk::Stopped(_, stop) => return stop.map_or(Ok(None), Err),
                Walk::Missing => memo.learn(self.task, values, &self.varying, nodes)?,
            }
        }
    }

    fn consult(&mut self, memo: &mut Memo, register: Register) {
        if memo.consulted.insert(register) {
            self.read.push(register);
        }
    }

    fn done(&mut self, memo: &mut Memo, values: &Values, result: Node) -> Outcome<Done> {
        let is_pure = memo.tasks[self.task.0 as usize].work.is_pure();
        let mut writes = if is_pure { Vec::new() } else { self.writes(memo, values, result)? };
        if self.has_rolled {
            self.consult(memo, Register::LEVELS);
            if self.level % LOOP_LEVELS == LOOP_LEVELS - 1 {
                return Err(over_budget());
            }
            let step = if self.level >= LOOP_LEVELS { LOOP_LEVELS } else { 1 };
            writes.push((Register::LEVELS, Node::numbered(values[Register::LEVELS].number() + step as usize)));
        }
        let value = if is_pure { result } else { memo.diagrams.faults(result)? };
        Ok(Done { value, writes: writes.into() })
    }

    /// A diagram for each register that is written, from one whose leaves are whole sets of writes.
    fn writes(&mut self, memo: &mut Memo, values: &Values, result: Node) -> Outcome<Vec<(Register, Node)>> {
        let mut leaves = memo.diagrams.leaves_of(result);
        let may_fail = result.may_fail();
        leaves.retain(|leaf| !leaf.may_fail());
        let mut all: Vec<_> = leaves.iter().flat_map(|leaf| &memo.writes[leaf.number()]).copied().collect();
        memo.diagrams.budget.spend(2 * all.len())?;
        all.sort_unstable();
        let mut writes = Vec::new();
        for alike in all.chunk_by(|a, b| a.0 == b.0) {
            let (register, last) = alike[alike.len() - 1];
            let is_always = !may_fail && alike.len() == leaves.len();
            let node = if register == Register::NEWEST || is_always && alike[0].1 == last {
                last
            } else {
                let mut before = Node::UNSET;
                if !is_always {
                    self.consult(memo, register);
                    before = memo.diagrams.whole(values[register])?;
                }
                let Memo { diagrams, writes: sets, .. } = memo;
                apply(diagrams, &mut Found::default(), &[result, before], &mut |_, nodes| {
                    let set = (nodes[0].is_leaf() && !nodes[0].may_fail()).then(|| &sets[nodes[0].number()]);
                    let written = set.and_then(|set| set.iter().find(|write| write.0 == register));
                    Outcome::Ok(nodes[0].is_leaf().then(|| written.map_or(nodes[1], |write| write.1)))
                })?
            };
            writes.push((register, node));
        }
        if matches!(memo.tasks[self.task.0 as usize].work, Work::StartOn(_)) {
            self.consult(memo, Register::HOLDER);
            for (register, node) in &mut writes {
                if let Name::Field(Place { record, slot: slot::SUBJECTS }) = memo.registers.name(*register)
                    && memo.pool.has(record)
                {
                    *node = values[Register::HOLDER];
                }
            }
        }
        Ok(writes)
    }
}
