//! The queue tree's accounts: what each queue holds, may hold, is guaranteed and deserves.
//!
//! It knows no node. The cluster is two sums that it is given: the total, and what is free.

mod account;
mod deserved;
mod fraction;
mod guarantee;
mod limits;
mod tree;

use std::collections::BTreeMap;

pub(crate) use account::{Account, Entry, Uncovered};
pub(crate) use fraction::Fraction;
pub(crate) use limits::{Ask, Objection};
pub(crate) use tree::Branch;

use crate::ids::{Id, QueueId, Sum};
use crate::store::Store;

#[derive(Clone, Debug, Default)]
pub(crate) struct Quota {
    /// The cluster total.
    total: Sum,
    /// What all groups hold for their `min_resources`.
    held_back: Sum,
    /// Each queue's own groups, without its children's. While the tree is current, a leaf's entry
    /// is not kept up, as its branch says the same.
    own: Vec<Account>,
    /// How many groups of each priority run in each queue.
    priorities: Vec<BTreeMap<i32, u32>>,
    branches: Vec<Branch>,
    /// The queues that lead to the root, parents first.
    top_down: Vec<QueueId>,
    has_guarantees: bool,
    tree_is_current: bool,
    guarantees_are_current: bool,
    deserved_is_current: bool,
}

#[inline]
fn grown<T: Default>(table: &mut Vec<T>, queue: QueueId) -> &mut T {
    if table.len() <= queue.index() {
        table.resize_with(queue.index().saturating_add(1), T::default);
    }
    &mut table[queue.index()]
}

impl Quota {
    #[inline]
    pub(crate) fn branch(&self, queue: QueueId) -> &Branch {
        &self.branches[queue.index()]
    }

    /// A queue, then each one above it.
    #[inline]
    pub(crate) fn path(&self, queue: QueueId) -> impl Iterator<Item = QueueId> + Clone {
        std::iter::successors(Some(queue), |&queue| self.branch(queue).parent)
    }

    pub(crate) fn leaves(&self) -> impl Iterator<Item = QueueId> {
        self.top_down.iter().copied().filter(|&queue| self.branch(queue).children.is_empty())
    }

    #[inline]
    pub(crate) fn total(&self) -> &Sum {
        &self.total
    }

    pub(crate) fn has_guarantees(&self) -> bool {
        self.has_guarantees
    }

    pub(crate) fn held_back(&self) -> &Sum {
        &self.held_back
    }

    pub(crate) fn own(&self, queue: QueueId) -> Account {
        match self.branches.get(queue.index()) {
            Some(leaf) if self.tree_is_current && leaf.children.is_empty() => leaf.account.clone(),
            _ => self.own.get(queue.index()).cloned().unwrap_or_default(),
        }
    }

    pub(crate) fn queues_changed(&mut self) {
        if self.tree_is_current {
            self.own = (0..self.branches.len()).map(|at| self.own(QueueId::new(at))).collect();
        }
        self.tree_is_current = false;
    }

    /// Notes that pods came or went, which changes what queues ask for.
    #[inline]
    pub(crate) fn demand_changed(&mut self) {
        self.deserved_is_current = false;
    }

    #[inline]
    pub(crate) fn total_mut(&mut self) -> &mut Sum {
        self.guarantees_are_current = false;
        &mut self.total
    }

    /// Makes one change to the accounts of a queue and of all above it.
    #[inline]
    pub(crate) fn post(&mut self, queue: QueueId, change: impl Fn(&mut Account)) {
        if !self.tree_is_current || !self.branch(queue).children.is_empty() {
            change(grown(&mut self.own, queue));
        }
        if !self.tree_is_current {
            return;
        }
        let mut next = Some(queue);
        while let Some(queue) = next {
            let branch = &mut self.branches[queue.index()];
            change(&mut branch.account);
            next = branch.parent;
            if self.has_guarantees && self.guarantees_are_current {
                self.recount_idle(queue);
            }
        }
    }

    pub(crate) fn post_uncovered(&mut self, queue: QueueId, uncovered: &Uncovered, enters: bool) {
        match uncovered {
            Uncovered::Held(amount) if enters => self.held_back.add(amount),
            Uncovered::Held(amount) => self.held_back.sub(amount),
            Uncovered::Wanted(_) => {}
        }
        self.post(queue, |account| account.post_uncovered(uncovered, enters));
        self.demand_changed();
    }

    #[inline]
    pub(crate) fn count_priority(&mut self, queue: QueueId, priority: i32, enters: bool) {
        let priorities = grown(&mut self.priorities, queue);
        let groups = priorities.entry(priority).or_default();
        *groups = groups.saturating_add_signed(if enters { 1 } else { -1 });
        if *groups == 0 {
            priorities.remove(&priority);
        }
    }

    /// The priorities of the groups that run in a queue, lowest first.
    pub(crate) fn running_priorities(
        &self,
        queue: QueueId,
    ) -> impl DoubleEndedIterator<Item = i32> {
        self.priorities.get(queue.index()).into_iter().flat_map(|counts| counts.keys().copied())
    }

    /// Brings the tree and the guarantees up to date.
    #[inline]
    pub(crate) fn refresh(&mut self, store: &Store) {
        if !self.tree_is_current {
            self.grow_tree(store);
            (self.tree_is_current, self.guarantees_are_current) = (true, false);
        }
        if !self.guarantees_are_current {
            self.scale_guarantees();
            (self.guarantees_are_current, self.deserved_is_current) = (true, false);
        }
    }

    /// Brings what queues deserve up to date. It then stands for a whole cycle.
    #[inline]
    pub(crate) fn refresh_deserved(&mut self, store: &Store) {
        if !std::mem::replace(&mut self.deserved_is_current, true) {
            self.divide(store);
        }
    }

    /// Whether the sums up the tree, and what follows from them, equal fresh ones.
    pub(crate) fn is_sound(&self, store: &Store) -> bool {
        let mut fresh = self.clone();
        fresh.queues_changed();
        fresh.refresh(store);
        fresh.refresh_deserved(store);
        store.queues.iter().all(|(queue, _)| fresh.branch(queue) == self.branch(queue))
    }
}
