//! The ways to take from a running group: a pod above its minimum, a sub-group, or all of it.

use std::cmp::Reverse;
use std::sync::Arc;

use gangplank_model::Time;
use smallvec::SmallVec;

use super::rights::is_evictable;
use crate::EvictionCause;
use crate::ids::{Column, GroupId, PodId, Row, Sum, narrow};
use crate::state::State;
use crate::store::Roster;

/// What an eviction destroys. The derived order is the order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost {
    pub whole: bool,
    pub priority: i32,
    /// Its dominant share of the cluster, in parts of 2^40.
    pub share: u64,
    pub age: Reverse<Time>,
}

impl Cost {
    pub(super) const NOTHING: Self =
        Self { whole: false, priority: i32::MIN, share: 0, age: Reverse(Time::MAX) };

    pub(super) fn new(state: &State, group: GroupId, whole: bool, lost: &Sum) -> Self {
        let (group, total) = (&state.store.groups[group], state.quota.total());
        // A float is exact enough for a preference, and gives equal answers for equal amounts.
        let mut share = 0.0;
        lost.for_each(|column, units| {
            if column != Column::PODS {
                share = f64::max(share, narrow(units) as f64 / narrow(total.get(column)) as f64);
            }
        });
        let share = (share * (1u64 << 40) as f64) as u64;
        Self { whole, priority: group.standing.priority, share, age: Reverse(group.birth()) }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self {
            whole: self.whole || other.whole,
            priority: self.priority.max(other.priority),
            share: self.share.saturating_add(other.share),
            age: self.age.max(other.age),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Member {
    pub pod: PodId,
    pub task: usize,
    pub part: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Unit {
    pub group: GroupId,
    pub cause: EvictionCause,
    pub cost: Cost,
    pub members: SmallVec<[Member; 1]>,
    /// What its group would no longer hold back.
    pub released: Row,
    /// The group as it was before any of its pods was lifted.
    pub roster: Arc<Roster>,
}

impl PartialEq for Unit {
    fn eq(&self, other: &Self) -> bool {
        (self.cost, &self.members) == (other.cost, &other.members)
    }
}

/// A group's units: single pods, the last to have been placed first, then sub-groups, then the
/// whole.
pub(super) fn units_of(state: &State, group: GroupId, cause: EvictionCause) -> Vec<Unit> {
    let (store, roster) = (&state.store, Arc::new(Roster::of(&state.store, group)));
    let mut members = Vec::new();
    for seat in &roster.seats {
        let active = store.cohorts[seat.cohort]
            .pods
            .iter()
            .filter(|&&pod| store.pods[pod].status.is_active());
        members.extend(active.map(|&pod| Member { pod, task: seat.task, part: seat.part }));
    }
    members.sort_by_key(|member| {
        let cohort = store.cohort_of(member.pod);
        (cohort.spec.priority, Reverse((member.task, &cohort.task, store.pods[member.pod].order())))
    });
    let unit = |members: &[Member], whole: bool| {
        let mut lost = if whole { state.held_back(group) } else { Sum::default() };
        let released = lost.narrow();
        members.iter().for_each(|member| lost.add_rows(&store.cohort_of(member.pod).request, 1));
        let is_allowed =
            !members.is_empty() && members.iter().all(|member| is_evictable(state, member.pod));
        let cost = Cost::new(state, group, whole, &lost);
        is_allowed.then(|| Unit {
            group,
            cause,
            cost,
            members: members.into(),
            released,
            roster: roster.clone(),
        })
    };
    let mut units = Vec::new();
    if is_divisible(state, group) {
        units.extend(members.chunks(1).filter_map(|alone| unit(alone, false)));
        let mut in_parts: Vec<_> =
            members.iter().copied().filter(|member| member.part.is_some()).collect();
        in_parts.sort_by_key(|member| Reverse(member.part));
        let parts = in_parts.chunk_by(|a, b| a.part == b.part).filter(|part| part.len() > 1);
        units.extend(parts.filter_map(|part| unit(part, false)));
    }
    // Its nominated pods would be left to start below the minimum.
    if !store.groups[group].standing.has_nominations {
        units.extend(unit(&members, true));
    }
    units
}

/// Whether a group has pods that it could lose and still run.
#[inline]
pub(super) fn is_divisible(state: &State, group: GroupId) -> bool {
    let group = &state.store.groups[group];
    group.standing.surplus > 0
        && !group.standing.below_minimum
        && !group.says(|terms| terms.indivisible)
}
