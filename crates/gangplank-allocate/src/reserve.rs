//! Chooses the nodes to keep for an overdue group, and lets go of them when that leads nowhere.

use std::collections::BTreeMap;

use gangplank_model::Time;

use crate::admit::Request;
use crate::ids::{FilterId, Rank, Row};
use crate::pack::Verdict;
use crate::place::{Outlook, Ranking, Way};
use crate::state::{Claim, State};
use crate::store::View;

pub(crate) enum Outcome {
    /// It has a claim, which lapses at this time unless it makes progress.
    Reserved(Time),
    /// It may try again at this time.
    Lapsed(Time),
    /// Something other than room stops it for now, or the search ended at its limit.
    Blocked,
    /// It cannot fit until the nodes, or other schedulers' pods, change.
    Hopeless,
}

/// Whether a node that this filter admits is already kept for someone.
pub(crate) fn is_contested(state: &mut State, filter: FilterId) -> bool {
    let kept: usize = state.reserved.claims.iter().map(|claim| claim.nodes.len()).sum();
    if kept == 0 {
        return false;
    }
    let members = state.index.members(&state.store, filter, false);
    if members.len() <= kept {
        return members.iter().any(|&rank| state.reserved.claim_on(rank).is_some());
    }
    let nodes = state.reserved.claims.iter().flat_map(|claim| &claim.nodes);
    nodes
        .filter_map(|node| state.store.nodes[*node].rank)
        .any(|rank| members.binary_search(&rank).is_ok())
}

/// Reserves for a group that has just been refused.
pub(crate) fn reserve(state: &mut State, request: &Request, now: Time) -> Outcome {
    // Only room is imagined away: the queues, the rules and the hooks see the cluster as it will
    // be.
    let outlook = Outlook {
        room: View::Empty,
        ranking: Ranking::Soonest,
        ..Outlook::of(state.roomiest_view(), None)
    };
    let Verdict::Found(admitted) = request.admit(state, &outlook) else {
        let alone = Outlook { lenient: false, ..Outlook::alone() };
        return match request.admit(state, &alone) {
            Verdict::Impossible => Outcome::Hopeless,
            _ => Outcome::Blocked,
        };
    };
    let mut kept = BTreeMap::<Rank, Row>::new();
    for (take, pods) in admitted.by_node() {
        kept.entry(take.rank)
            .or_default()
            .give(&state.store.cohort_of(pods[0]).request, take.count);
    }
    let ways = kept.iter().map(|(&rank, wanted)| Way::to(state, rank, wanted));
    let (clear_at, in_the_way) =
        ways.fold((Time::MIN, 0), |(at, pods), way| (at.max(way.clear_at), pods + way.pods));
    let expected_start = Some(clear_at).filter(|&at| at > Time::MIN && at < Time::MAX);

    let lapse = state.config.reservation_lapse;
    let streak = state.reserved.streaks.entry(request.group).or_default();
    let best = streak.best.filter(|&(fewest, _)| fewest <= in_the_way).unwrap_or((in_the_way, now));
    let lapses_at = expected_start.map_or(best.1, |start| start.max(best.1)) + lapse;
    if lapses_at <= now {
        // Each lapse doubles the rest, so pods that never end idle the nodes for less and less of
        // the time.
        let rest = lapse
            .saturating_mul(2u32.saturating_pow(streak.lapses))
            .max(std::time::Duration::from_secs(1));
        (streak.best, streak.lapses, streak.resumes) =
            (None, streak.lapses.saturating_add(1), Some(now + rest));
        return Outcome::Lapsed(now + rest);
    }
    streak.best = Some(best);
    let group = &state.store.groups[request.group];
    let nodes = kept.into_keys().map(|rank| state.index.layout.id(rank)).collect();
    let (holder, priority) = (group.name.clone(), group.standing.priority);
    state
        .reserved
        .add(&state.store, Claim { group: request.group, holder, priority, expected_start, nodes });
    Outcome::Reserved(lapses_at)
}
