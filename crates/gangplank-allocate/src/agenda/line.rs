//! The order of one pass: queues level by level, then groups within the queue.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use gangplank_model::{Name, Time};

use crate::ids::{Column, GroupId, Id, QueueId, Sum};
use crate::quota::Fraction;
use crate::state::State;
use crate::store::{Presence, Status};

/// A group's place within its queue. Lower goes first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Turn {
    priority: Reverse<i32>,
    /// `None` for a group that has yet to start. Boxed, since that is most of them.
    held: Option<Box<Fraction>>,
    birth: Time,
    name: Name,
    group: GroupId,
}

impl Turn {
    #[inline]
    pub(crate) fn of(state: &State, id: GroupId) -> Self {
        Self::new(state, id, || state.store.request_of(id, Status::is_active))
    }

    /// The same, where it is known what the group's active pods ask for.
    pub(crate) fn holding(state: &State, id: GroupId, held: &Sum) -> Self {
        Self::new(state, id, || held.clone())
    }

    #[inline]
    fn new(state: &State, id: GroupId, held: impl FnOnce() -> Sum) -> Self {
        let group = &state.store.groups[id];
        let has_started =
            !group.standing.below_minimum || group.standing.presence == Presence::Running;
        let held = has_started.then(|| {
            let (held, total) = (held(), state.quota.total());
            let measured = held.iter().filter(|(column, _)| *column != Column::PODS);
            let shares = measured.map(|(column, units)| Fraction::new(units, total.get(column)));
            shares.max().unwrap_or_default().into()
        });
        let (priority, name) = (Reverse(group.standing.priority), group.name.clone());
        Self { priority, held, birth: group.birth(), name, group: id }
    }
}

/// A queue's place among its siblings. Lower goes first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct QueueTurn {
    priority: Reverse<i32>,
    share: Fraction,
    rank: usize,
    queue: QueueId,
}

#[derive(Clone, Debug, Default)]
struct Level {
    /// The groups that were there when the pass began, the first last.
    groups: Vec<Turn>,
    latecomers: BinaryHeap<Reverse<Turn>>,
    /// The children that have groups in line.
    children: BinaryHeap<Reverse<QueueTurn>>,
}

impl Level {
    #[inline]
    fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.latecomers.is_empty() && self.children.is_empty()
    }
}

/// It is empty between passes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    levels: Vec<Level>,
    /// The leaves that have had groups in this pass.
    leaves: Vec<QueueId>,
    last_leaf: QueueId,
    pub(super) length: usize,
}

impl Line {
    /// Makes a place for a group. One in a queue that is closed, missing or no leaf has no turn.
    #[inline]
    fn level_of(&mut self, state: &State, group: GroupId) -> Option<&mut Level> {
        let queue = Some(state.store.groups[group].queue)
            .filter(|&q| state.quota.branch(q).barriers.is_empty())?;
        let level = &mut self.levels[queue.index()];
        self.length += 1;
        if level.is_empty() && self.leaves.last() != Some(&queue) {
            self.leaves.push(queue);
        }
        Some(level)
    }

    pub(crate) fn open(&mut self, state: &State, groups: impl Iterator<Item = GroupId>) {
        self.levels.resize_with(state.store.queues.bound(), Level::default);
        self.leaves.clear();
        for group in groups {
            self.level_of(state, group)
                .into_iter()
                .for_each(|level| level.groups.push(Turn::of(state, group)));
        }
        for leaf in &self.leaves {
            let groups = &mut self.levels[leaf.index()].groups;
            groups.sort_unstable_by(|a, b| b.cmp(a));
        }
    }

    #[inline]
    pub(super) fn push(&mut self, state: &State, turn: Turn) {
        if let Some(level) = self.level_of(state, turn.group) {
            level.latecomers.push(Reverse(turn));
        }
    }

    pub(super) fn shrink_to(&mut self, capacity: usize) {
        self.leaves.iter().for_each(|leaf| self.levels[leaf.index()].groups.shrink_to(capacity));
    }

    /// Ranks the queues anew.
    pub(crate) fn order_queues(&mut self, state: &State) {
        self.leaves.sort_unstable();
        self.leaves.dedup();
        let ancestors = self.leaves.iter().flat_map(|&leaf| state.quota.path(leaf));
        ancestors.for_each(|queue| self.levels[queue.index()].children.clear());
        self.leaves.retain(|leaf| !self.levels[leaf.index()].is_empty());
        for queue in &self.leaves {
            for (queue, parent) in state.quota.path(*queue).zip(state.quota.path(*queue).skip(1)) {
                let (branch, siblings) =
                    (state.quota.branch(queue), &mut self.levels[parent.index()].children);
                siblings.push(Reverse(QueueTurn {
                    priority: Reverse(branch.priority),
                    share: branch.share(),
                    rank: branch.rank,
                    queue,
                }));
                if siblings.len() > 1 {
                    break;
                }
            }
        }
    }

    /// Ranks anew the queues of the group that was last taken.
    #[inline]
    pub(super) fn reorder_path(&mut self, state: &State, shares_changed: bool) {
        let mut queue = self.last_leaf;
        while let Some(parent) = state.quota.branch(queue).parent {
            let is_empty = self.levels[queue.index()].is_empty();
            let siblings = &mut self.levels[parent.index()].children;
            let has_rivals = siblings.len() > 1;
            match siblings.peek_mut() {
                Some(first) if is_empty => drop(PeekMut::pop(first)),
                Some(mut first) if shares_changed && has_rivals => {
                    first.0.share = state.quota.branch(queue).share()
                }
                _ if !shares_changed => return,
                _ => {}
            }
            queue = parent;
        }
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<GroupId> {
        let mut queue = QueueId::ROOT;
        while let Some(first) = self.levels[queue.index()].children.peek() {
            queue = first.0.queue;
        }
        self.last_leaf = queue;
        let Level { groups, latecomers, .. } = &mut self.levels[queue.index()];
        let is_late =
            latecomers.peek().is_some_and(|late| groups.last().is_none_or(|first| late.0 < *first));
        let turn = if is_late { latecomers.pop()?.0 } else { groups.pop()? };
        self.length -= 1;
        Some(turn.group)
    }

    /// The groups in line, in the order in which they would be tried if none started.
    pub(crate) fn drain(&mut self, state: &State) -> Vec<GroupId> {
        std::iter::from_fn(|| self.pop().inspect(|_| self.reorder_path(state, false))).collect()
    }
}
