//! Results by what was read to get them: a decision tree over registers, in the order in which the code read them.

use super::registers::Register;
use crate::odds::diagram::Node;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Default)]
pub(super) enum Link {
    #[default]
    Missing,
    Branch(u32),
    Result(u32),
}

/// Most registers only ever hold one value here, so the first is kept at hand.
struct Branch {
    register: Register,
    first: Node,
    onward: Link,
}

pub(super) struct Tree<T> {
    pub root: Link,
    branches: Vec<Branch>,
    others: FxHashMap<(u32, Node), Link>,
    results: Vec<T>,
}

pub(super) enum Walk<'t, T, Stop> {
    Found(&'t T),
    Missing,
    /// The reader could not say, at this link.
    Stopped(Link, Stop),
}

impl<T> Default for Tree<T> {
    fn default() -> Self {
        Self { root: Link::Missing, branches: Vec::new(), others: FxHashMap::default(), results: Vec::new() }
    }
}

impl<T> Tree<T> {
    /// The result, if nothing was read for it.
    #[inline]
    pub fn only(&self) -> Option<&T> {
        if let Link::Result(index) = self.root { self.results.get(index as usize) } else { None }
    }

    #[inline(always)]
    pub fn walk<Stop>(
        &self,
        mut link: Link,
        mut read: impl FnMut(Register) -> Result<Node, Stop>,
    ) -> Walk<'_, T, Stop> {
        loop {
            link = match link {
                Link::Missing => return Walk::Missing,
                Link::Result(index) => return Walk::Found(&self.results[index as usize]),
                Link::Branch(index) => match read(self.branches[index as usize].register) {
                    Ok(node) => self.onward(index, node),
                    Err(stop) => return Walk::Stopped(link, stop),
                },
            }
        }
    }

    #[inline(always)]
    fn onward(&self, index: u32, node: Node) -> Link {
        let branch = &self.branches[index as usize];
        if branch.first == node { branch.onward } else { self.others.get(&(index, node)).copied().unwrap_or_default() }
    }

    /// Each entry is true by itself, so where the order of reading differs from the tree's, the new one may take over.
    pub fn insert(&mut self, reads: &[(Register, Node)], result: T) {
        let mut from = None;
        let mut link = self.root;
        for &(register, node) in reads {
            let index = match link {
                Link::Branch(index) if self.branches[index as usize].register == register => index,
                _ => {
                    let index = self.branches.len() as u32;
                    self.branches.push(Branch { register, first: node, onward: Link::Missing });
                    self.link(from, Link::Branch(index));
                    index
                }
            };
            from = Some((index, node));
            link = self.onward(index, node);
        }
        self.link(from, Link::Result(self.results.len() as u32));
        self.results.push(result);
    }

    fn link(&mut self, from: Option<(u32, Node)>, to: Link) {
        match from {
            None => self.root = to,
            Some((index, node)) if self.branches[index as usize].first == node => {
                self.branches[index as usize].onward = to
            }
            Some(edge) => _ = self.others.insert(edge, to),
        }
    }
}
