//! The queues as a tree under the root.

use gangplank_model::{Name, Queue};
use gangplank_resource::Resources;
use gangplank_validate::MAX_DEPTH;

use super::{Account, Fraction, Quota};
use crate::Reason;
use crate::ids::{Column, Id, QueueId, Sum};
use crate::store::{Store, View};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Branch {
    pub parent: Option<QueueId>,
    /// By name.
    pub children: Vec<QueueId>,
    /// Its position by name.
    pub rank: usize,
    pub priority: i32,
    /// Why no group in it can start, whatever that asks for.
    pub barriers: Vec<Reason>,
    /// For a queue that does not lead to the root, the parent at which its chain ends.
    pub detached_at: Option<Name>,
    /// Its own groups and its children's.
    pub account: Account,
    /// Whether it or a queue above it has a capability or a group limit.
    pub is_limited: bool,
    /// The guarantee that it should have, and the one that there is room for.
    pub promised: Sum,
    pub guarantee: Sum,
    /// For each resource that it is measured on.
    pub deserved: Vec<(Column, Fraction)>,
    pub(super) capability: Vec<(Column, u128)>,
    pub(super) group_limit: Option<u32>,
    pub(super) weight: u32,
    pub(super) stated_guarantee: Sum,
    pub(super) stated_deserved: Vec<(Column, u128)>,
    /// By view: how much is kept unused for it or its children, and for its children alone.
    pub(super) idle: [Sum; View::ALL.len()],
    pub(super) idle_below: [Sum; View::ALL.len()],
}

impl Branch {
    fn of(store: &Store, queue: &Queue, rank: usize) -> Self {
        let entries = |resources: &Resources| -> Vec<_> {
            let entry = |(name, amount): (_, gangplank_resource::Amount)| {
                Some((store.columns.find(name)?, u128::from(amount.units())))
            };
            resources.iter().filter_map(entry).collect()
        };
        let mut stated_guarantee = Sum::default();
        entries(&queue.guarantee).into_iter().for_each(|(at, n)| stated_guarantee.set(at, n));
        Self {
            rank,
            priority: queue.priority,
            capability: entries(queue.capability.limited()),
            group_limit: queue.max_running_groups,
            weight: queue.weight,
            stated_guarantee,
            stated_deserved: entries(&queue.deserved),
            ..Self::default()
        }
    }

    /// The most that it may hold of a resource.
    pub(super) fn most(&self, column: Column) -> u128 {
        let limit = self.capability.iter().find(|limit| limit.0 == column);
        limit.map_or(u64::MAX.into(), |limit| limit.1)
    }

    /// The largest ratio of held to deserved.
    #[inline]
    pub(crate) fn share(&self) -> Fraction {
        let measured = self.deserved.iter().filter(|(column, _)| *column != Column::PODS);
        let shares = measured.map(|&(at, due)| due.divides(self.account.used_of(View::Later, at)));
        shares.fold(Fraction::ZERO, Fraction::max)
    }

    /// The resources in which `used` is more than it deserves.
    pub(crate) fn above_deserved(&self, used: &Sum) -> impl Iterator<Item = Column> + Clone {
        let above = self.deserved.iter().filter(|&&(column, due)| used.get(column) > due.floor());
        above.map(|&(column, _)| column)
    }
}

fn parent_name(queue: &Queue) -> &str {
    queue.parent.as_deref().unwrap_or(Queue::ROOT)
}

/// The missing parent that a queue's chain ends at, or its own parent if the chain has no end.
fn end_of_chain(store: &Store, queue: &Queue) -> Name {
    let mut parent = parent_name(queue);
    for _ in 0..MAX_DEPTH {
        match store.queues.find(parent).and_then(|id| store.queues[id].queue.as_ref()) {
            Some(next) => parent = parent_name(next),
            None => return parent.into(),
        }
    }
    parent_name(queue).into()
}

impl Quota {
    pub(super) fn grow_tree(&mut self, store: &Store) {
        self.own.resize_with(store.queues.bound(), Account::default);
        self.branches = vec![Branch::default(); store.queues.bound()];
        let mut children = vec![Vec::new(); store.queues.bound()];
        for (rank, id) in store.queues.sorted(|_| true).into_iter().enumerate() {
            let (slot, branch) = (&store.queues[id], &mut self.branches[id.index()]);
            if let Some(queue) = &slot.queue {
                *branch = Branch::of(store, queue, rank);
                let parent = store.queues.find(parent_name(queue)).filter(|_| id != QueueId::ROOT);
                parent.into_iter().for_each(|parent| children[parent.index()].push(id));
            }
            branch.account = self.own[id.index()].clone();
        }
        self.top_down = vec![QueueId::ROOT];
        let mut level = 0..1;
        for _ in 0..MAX_DEPTH {
            for at in level.clone() {
                let parent = self.top_down[at];
                let children = std::mem::take(&mut children[parent.index()]);
                children
                    .iter()
                    .for_each(|child| self.branches[child.index()].parent = Some(parent));
                self.top_down.extend(&children);
                self.branches[parent.index()].children = children;
            }
            level = level.end..self.top_down.len();
        }
        for &queue in self.top_down.iter().rev() {
            if let Branch { parent: Some(parent), account, .. } = self.branch(queue) {
                let (parent, account) = (*parent, account.clone());
                self.branches[parent.index()].account.add(&account);
            }
        }
        store.queues.iter().for_each(|(queue, _)| self.read_path(store, queue));
    }

    fn read_path(&mut self, store: &Store, id: QueueId) {
        let (slot, branch) = (&store.queues[id], self.branch(id));
        let is_detached = branch.parent.is_none() && id != QueueId::ROOT;
        let detached_at =
            slot.queue.as_ref().filter(|_| is_detached).map(|q| end_of_chain(store, q));
        let mut barriers = Vec::new();
        if is_detached {
            let queue = detached_at.clone().unwrap_or_else(|| slot.name.clone());
            barriers.push(Reason::QueueNotFound { queue });
        }
        if !branch.children.is_empty() {
            barriers.push(Reason::QueueNotLeaf { queue: slot.name.clone() });
        }
        let path = || self.path(id).filter_map(|queue| store.queues[queue].queue.as_ref());
        let closed = path().find(|queue| !queue.open);
        barriers.extend(closed.map(|queue| Reason::QueueClosed { queue: queue.name.clone() }));
        let is_limited =
            path().any(|q| q.max_running_groups.is_some() || !q.capability.limited().is_empty());
        let branch = &mut self.branches[id.index()];
        (branch.barriers, branch.detached_at, branch.is_limited) =
            (barriers, detached_at, is_limited);
    }
}
