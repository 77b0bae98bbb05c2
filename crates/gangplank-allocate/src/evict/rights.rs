//! Whose pods one waiting group may take.

use std::collections::BTreeSet;

use crate::admit::Request;
use crate::ids::{Column, GroupId, PodId, QueueId, Sum};
use crate::state::State;
use crate::store::{Status, View};
use crate::{EvictionCause, Protection};

#[derive(Clone, Debug, Default)]
pub(crate) struct Rights {
    pub(super) queue: QueueId,
    /// Groups of its queue below this priority may be preempted, and there is one.
    pub(super) outranks: Option<i32>,
    /// The queues that it may reclaim from, in order.
    pub(super) donors: Vec<QueueId>,
    /// What those and the queues above them used before any victim was lifted.
    pub(super) used: Vec<(QueueId, Sum)>,
    /// What its queue may still take of each resource that it is measured on.
    pub(super) ceiling: Vec<(Column, u128)>,
    pub(super) has_claim: bool,
    pub(super) never_evicts: bool,
}

/// Whose pods some rights cover: those below a priority in one queue, and those of other queues.
pub(super) type Reach = (Option<(QueueId, i32)>, Vec<QueueId>);

/// Whether a bound pod may be evicted at all.
#[inline(always)]
pub(super) fn is_evictable(state: &State, id: PodId) -> bool {
    let (pod, cohort) = (&state.store.pods[id], state.store.cohort_of(id));
    pod.status.is_active()
        && !pod.just_bound
        && !cohort.spec.protected
        && cohort
            .group
            .is_some_and(|group| !state.store.groups[group].says(|terms| terms.protected))
        && !state.timers.is_timed(id)
}

impl Rights {
    pub(crate) fn of(state: &State, request: &Request) -> Self {
        let (group, quota) = (&state.store.groups[request.group], &state.quota);
        let never_evicts = group.says(|terms| terms.never_evicts)
            || state.store.cohorts_of(request.group).any(|cohort| cohort.spec.never_evicts);
        let mut rights = Self { queue: group.queue, never_evicts, ..Self::default() };
        let Some(preferred) = request.preferred.as_ref().filter(|_| !never_evicts) else {
            return rights;
        };
        let priority = group.standing.priority;
        let has_lower =
            quota.running_priorities(group.queue).next().is_some_and(|lowest| lowest < priority);
        rights.outranks = (state.config.preempt && has_lower).then_some(priority);
        if !state.config.reclaim {
            return rights;
        }
        let own = quota.branch(group.queue);
        let used = own.account.used(View::Later);
        let left = own
            .deserved
            .iter()
            .map(|&(column, due)| (column, due.floor().saturating_sub(used.get(column))));
        rights.ceiling = left.collect();
        // Stand-ins may ask for other resources, and are held to the ceiling when they are tried.
        let has_stand_ins = request.has_alternatives();
        let everyone = || request.offers.iter().map(|offer| offer.available).collect();
        let members = if has_stand_ins { &everyone() } else { preferred };
        let ask = request.ask(state, members, View::Later);
        let mut asked = rights.ceiling.iter().filter(|(column, _)| ask.amount.get(*column) > 0);
        rights.has_claim = asked.clone().next().is_some()
            && (has_stand_ins || asked.all(|&(column, left)| ask.amount.get(column) <= left));
        if rights.has_claim {
            let leaves = quota
                .leaves()
                .filter(|&queue| queue != group.queue && shelter(state, queue).is_none());
            rights.donors = leaves.collect();
            rights.donors.sort_unstable();
            let paths: BTreeSet<_> =
                rights.donors.iter().flat_map(|&donor| quota.path(donor)).collect();
            rights.used =
                paths.into_iter().map(|q| (q, quota.branch(q).account.used(View::Later))).collect();
        }
        rights
    }

    pub(super) fn reach(&self) -> Reach {
        (self.outranks.map(|priority| (self.queue, priority)), self.donors.clone())
    }

    pub(super) fn reach_anyone(&self) -> bool {
        self.outranks.is_some() || !self.donors.is_empty()
    }

    /// The rule under which a group's pods may be taken.
    #[inline]
    pub(super) fn over(&self, state: &State, group: GroupId) -> Option<EvictionCause> {
        let group = &state.store.groups[group];
        if group.queue == self.queue {
            return (Some(group.standing.priority) < self.outranks)
                .then_some(EvictionCause::Preempted);
        }
        self.donors.binary_search(&group.queue).ok().map(|_| EvictionCause::Reclaimed)
    }

    /// What `protections` depends on, so that groups with equal keys can share the answer.
    pub(crate) fn key(&self) -> (QueueId, Option<i32>, bool, bool) {
        (self.queue, self.outranks, self.has_claim, self.never_evicts)
    }

    /// What keeps running pods from the group, in order.
    pub(crate) fn protections(&self, state: &State) -> Vec<Protection> {
        /// More would only make the answer long.
        const MOST: usize = 16;
        if self.never_evicts {
            return vec![Protection::NeverEvicts];
        }
        let (store, quota, mut found) = (&state.store, &state.quota, BTreeSet::new());
        if quota
            .running_priorities(self.queue)
            .next_back()
            .is_some_and(|top| Some(top) >= self.outranks)
        {
            found.insert(Protection::Priority);
        }
        let others = quota
            .leaves()
            .filter(|&q| q != self.queue && quota.running_priorities(q).next().is_some());
        for queue in others {
            let name = || store.queues[queue].name.clone();
            let is_guaranteed = quota
                .path(queue)
                .any(|q| q != QueueId::ROOT && !quota.branch(q).guarantee.is_zero());
            found.insert(match shelter(state, queue) {
                _ if !self.has_claim => Protection::NoClaim,
                Some(shelter) => shelter(name()),
                None if is_guaranteed => Protection::Guarantee(name()),
                None => Protection::WithinShare(name()),
            });
        }
        for cohort in store.cohorts.values().filter(|cohort| cohort.count_if(Status::is_active) > 0)
        {
            if cohort.group.is_some_and(|group| self.over(state, group).is_none()) {
                continue;
            }
            for &pod in cohort.pods.iter().filter(|&&pod| store.pods[pod].status.is_active()) {
                match is_evictable(state, pod) {
                    true => found.extend(
                        store
                            .budgets_over(pod)
                            .map(|budget| Protection::Budget(budget.name.clone())),
                    ),
                    false => found.extend([Protection::ProtectedPods]),
                }
            }
        }
        found.into_iter().take(MOST).collect()
    }
}

/// Why nothing can be reclaimed from a queue.
fn shelter(state: &State, queue: QueueId) -> Option<fn(gangplank_model::Name) -> Protection> {
    let branch = state.quota.branch(queue);
    if state.store.queues[queue].queue.as_ref().is_none_or(|queue| !queue.reclaimable) {
        return Some(Protection::NotReclaimable);
    }
    branch
        .above_deserved(&branch.account.used(View::Later))
        .next()
        .is_none()
        .then_some(Protection::WithinShare)
}
