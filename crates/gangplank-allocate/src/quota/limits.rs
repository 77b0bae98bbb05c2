//! Whether the queues allow a group what it asks for.

use super::Quota;
use crate::ids::{Column, QueueId, Sum};
use crate::store::{Presence, View};

/// What a group wants on top of what it holds.
#[derive(Clone, Debug)]
pub(crate) struct Ask {
    pub queue: QueueId,
    /// The more of what its pods ask for and what its `min_resources` lacks, less what it holds
    /// back.
    pub amount: Sum,
    /// The part of `amount` that no pod will take from a node.
    pub beyond_pods: Sum,
    pub presence: Presence,
    /// Whether its pods may also use cordoned nodes, whose room is not counted as free.
    pub enters_cordoned: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Objection {
    GroupLimit(QueueId, u32),
    Capability(QueueId, Sum),
    /// The cluster has this much too little, once what others hold back is counted.
    Cluster(Sum),
    Guaranteed(Sum),
}

impl Quota {
    /// Whether the answer depends on what is free in the cluster.
    #[inline]
    pub(crate) fn reads_free(&self, ask: &Ask) -> bool {
        self.has_guarantees || !self.held_back.is_zero() || !ask.beyond_pods.is_zero()
    }

    /// Whether starting one group could make the queues refuse another.
    pub(crate) fn can_object(&self, queue: QueueId) -> bool {
        self.branch(queue).is_limited || self.has_guarantees || !self.held_back.is_zero()
    }

    /// How much more of a resource the capabilities allow a queue.
    pub(crate) fn headroom(&self, queue: QueueId, view: View, column: Column) -> u128 {
        let limited = self.path(queue).map(|queue| self.branch(queue)).filter_map(|branch| {
            let &(_, most) = branch.capability.iter().find(|limit| limit.0 == column)?;
            Some(most.saturating_sub(branch.account.used_of(view, column)))
        });
        limited.min().unwrap_or(u128::MAX)
    }

    /// Reports each objection. `free` is needed if [`Self::reads_free`].
    #[inline]
    pub(crate) fn object(
        &self,
        ask: &Ask,
        view: View,
        free: Option<&Sum>,
        mut report: impl FnMut(Objection),
    ) {
        if self.branch(ask.queue).is_limited {
            self.path(ask.queue).for_each(|queue| self.check_limits(queue, ask, view, &mut report));
        }
        let Some(free) = free else { return };
        let held_back = if view == View::Empty { Sum::default() } else { self.held_back.clone() };
        let free = free.beyond(&held_back);
        let mut short = Sum::default();
        for (column, units) in ask.amount.beyond(&free).iter() {
            // Otherwise the nodes have the answer, and a more exact one.
            if held_back.get(column) > 0 || ask.beyond_pods.get(column) > 0 {
                short.set(column, units);
            }
        }
        if !short.is_zero() {
            report(Objection::Cluster(short));
        }
        if self.has_guarantees {
            let kept = self.kept_for_others(ask, view, &free);
            if !kept.is_zero() {
                report(Objection::Guaranteed(kept));
            }
        }
    }

    fn check_limits(
        &self,
        queue: QueueId,
        ask: &Ask,
        view: View,
        report: &mut impl FnMut(Objection),
    ) {
        let branch = self.branch(queue);
        if let Some(limit) = branch.group_limit.filter(|_| ask.presence != Presence::Running)
            && view != View::Empty
            && branch.account.running_groups(view, ask.presence) >= limit
        {
            report(Objection::GroupLimit(queue, limit));
        }
        if branch.capability.is_empty() {
            return;
        }
        let mut excess = Sum::default();
        for &(column, most) in branch.capability.iter().filter(|c| ask.amount.get(c.0) > 0) {
            let wanted =
                branch.account.used_of(view, column).saturating_add(ask.amount.get(column));
            excess.set(column, wanted.saturating_sub(most));
        }
        if !excess.is_zero() {
            report(Objection::Capability(queue, excess));
        }
    }

    /// How much of an ask would be there, but is guaranteed to other queues.
    fn kept_for_others(&self, ask: &Ask, view: View, free: &Sum) -> Sum {
        let mut kept = Sum::default();
        for (column, wanted) in ask.amount.iter() {
            // Going up: what is idle for queues off the path, and what is idle for the asker.
            let mut on_path = self.branch(ask.queue).idle_below[view as usize].get(column);
            let (mut others, mut own, mut short) = (0u128, 0, 0);
            let mut judge = |wanted: u128, there_is: u128, others: u128, own: u128| {
                let usable = there_is.saturating_sub(others).max(own);
                if wanted <= there_is {
                    short = wanted.saturating_sub(usable).max(short);
                }
            };
            for branch in self.path(ask.queue).map(|queue| self.branch(queue)) {
                let below = branch.idle_below[view as usize].get(column);
                others = others.saturating_add(below.saturating_sub(on_path));
                on_path = branch.idle[view as usize].get(column);
                own = on_path.saturating_sub(others).max(own);
                if others > 0 {
                    let used = branch.account.used_of(view, column);
                    judge(wanted, branch.most(column).saturating_sub(used), others, own);
                }
            }
            // The nodes refuse what is more than is free, unless cordoned ones make up the rest.
            let free = free.get(column);
            judge(if ask.enters_cordoned { wanted.min(free) } else { wanted }, free, others, own);
            kept.set(column, short);
        }
        kept
    }
}
