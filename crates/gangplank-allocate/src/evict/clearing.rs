//! What it costs to free some room on one node.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::Rights;
use super::rights::is_evictable;
use super::units::{Cost, is_divisible};
use crate::ids::{CohortId, GroupId, PodId, Rank, Row, Sum};
use crate::state::State;
use crate::store::Status;

/// A pod that could be taken.
#[derive(Clone, Copy)]
struct Candidate {
    cost: Cost,
    group: GroupId,
    cohort: CohortId,
    pod: PodId,
}

/// The cheapest pods on a node whose going would free `wanted`, and their cost. The `essential`
/// pods are known to go only with their whole group.
pub(super) fn clearing(
    state: &State,
    rights: &Rights,
    rank: Rank,
    wanted: &Row,
    essential: &[PodId],
) -> Option<(Cost, SmallVec<[PodId; 8]>)> {
    let (store, node) = (&state.store, &state.store.nodes[state.index.layout.id(rank)]);
    let mut short = node.short_later(wanted);
    let (mut total, mut pods, mut last_whole) = (Cost::NOTHING, SmallVec::new(), None);
    if short.is_zero() {
        return Some((total, pods));
    }
    let mut candidates = SmallVec::<[Candidate; 8]>::new();
    // The last come first, as they mostly will in the end.
    for &pod in node.pods.iter().rev() {
        let cohort = store.pods[pod].cohort;
        if let Some(group) = store.cohorts[cohort].group
            && rights.over(state, group).is_some()
            && is_evictable(state, pod)
        {
            candidates.push(Candidate { cost: Cost::NOTHING, group, cohort, pod });
        }
    }
    let candidates = &mut candidates[..];
    if !candidates.is_sorted_by_key(|candidate| Reverse(candidate.group)) {
        candidates.sort_unstable_by_key(|candidate| Reverse(candidate.group));
    }
    for of_group in candidates.chunk_by_mut(|a, b| a.group == b.group) {
        price(state, of_group, &short, essential);
    }
    let last_first = |candidate: &Candidate| Reverse(store.pods[candidate.pod].order());
    candidates.sort_unstable_by(|a, b| {
        a.cost.cmp(&b.cost).then_with(|| last_first(a).cmp(&last_first(b)))
    });
    for &mut Candidate { cost, group, cohort, pod } in candidates {
        let request = &store.cohorts[cohort].request;
        if short.overlaps(request) {
            short.sub_rows(request, 1);
            if !cost.whole || last_whole.replace(group) != Some(group) {
                total = total.and(cost);
            }
            pods.push(pod);
            if short.is_zero() {
                return Some((total, pods));
            }
        }
    }
    None
}

/// Prices one group's pods: those above its minimum at their own cost, the others at the group's.
fn price(state: &State, candidates: &mut [Candidate], short: &Sum, essential: &[PodId]) {
    let (store, Some(&Candidate { group, .. })) = (&state.store, candidates.first()) else {
        return;
    };
    let divisible = is_divisible(state, group);
    let mut surplus = if divisible { store.groups[group].standing.surplus as usize } else { 0 };
    if (1..candidates.len()).contains(&surplus) {
        // Its surplus is the lowest in priority, then one that is enough, then the last.
        candidates.sort_unstable_by_key(|candidate| {
            let cohort = &store.cohorts[candidate.cohort];
            let is_enough = cohort.request.wide().covers(short);
            (cohort.spec.priority, !is_enough, Reverse(store.pods[candidate.pod].order()))
        });
    }
    let (mut of_whole, mut of_last) = (None, None);
    for Candidate { cost, cohort, pod, .. } in candidates {
        *cost = if surplus > 0 && !essential.contains(pod) {
            surplus = surplus.saturating_sub(1);
            let of_pod = || Cost::new(state, group, false, &store.cohorts[*cohort].request.wide());
            let known = of_last.filter(|last: &(_, Cost)| last.0 == *cohort);
            of_last.insert(known.unwrap_or_else(|| (*cohort, of_pod()))).1
        } else {
            let all = || store.request_of(group, Status::is_active);
            *of_whole.get_or_insert_with(|| Cost::new(state, group, true, &all()))
        };
    }
}
