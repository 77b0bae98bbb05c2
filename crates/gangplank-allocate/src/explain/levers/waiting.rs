//! Waiting for what is in the way to leave.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use gangplank_model::Name;

use super::{LONGEST_LIST, Lever, movable};
use crate::Scheduler;
use crate::explain::Change;
use crate::explain::subject::{Kind, Subject};

/// The groups that fill its queues, and then those on the nodes that are nearest to taking a pod.
pub(in crate::explain) fn other_groups(scheduler: &Scheduler, subject: &Subject) -> Vec<Lever> {
    let mut seen = BTreeSet::from([subject.status.name.clone()]);
    let holders = subject.full_queues.iter().flat_map(|queue| &queue.holders);
    let holders = holders.map(|holder| holder.group.clone());
    let in_queues: Vec<_> = holders.take(LONGEST_LIST).filter(|g| seen.insert(g.clone())).collect();

    let mut missing: Vec<_> =
        subject.kinds.iter().map(|k| k.needed.saturating_sub(k.fit())).collect();
    let (mut on_nodes, mut enough) = (Vec::new(), None);
    for at in nearest_first(scheduler, subject) {
        if on_nodes.len() >= LONGEST_LIST {
            break;
        }
        for (kind, missing) in subject.kinds.iter().zip(&mut missing) {
            *missing = missing.saturating_sub(gain(kind, at));
        }
        let groups = scheduler.groups_on(&subject.kinds[0].spots[at].node.name);
        on_nodes.extend(groups.into_iter().filter(|group| seen.insert(group.clone())));
        if missing.iter().all(|&pods| pods == 0) {
            enough.get_or_insert(on_nodes.len() as u64);
        }
    }
    let ending = |groups: Vec<Name>| {
        Lever::pick(groups.into_iter().map(|group| Change::WaitFor { groups: vec![group] }))
    };
    let on_nodes = ending(on_nodes).estimated(move |_| enough.unwrap_or(u64::MAX));
    let pods = subject.status.min_member.into();
    // Ending a group of its own queue may free both quota and nodes, so the others are spared first.
    movable([on_nodes, ending(in_queues).estimated(move |_| pods)])
}

/// The other groups' terminating pods, those on the nodes of its nomination first.
pub(in crate::explain) fn terminating_pods(scheduler: &Scheduler, subject: &Subject) -> Vec<Lever> {
    let own = scheduler.pods(&subject.status.name).into_iter();
    let nominated: BTreeSet<_> = own.map(|pod| pod.nominated_node).collect();
    let mut pods = scheduler.terminating_pods();
    pods.retain(|pod| pod.group.as_ref() != Some(&subject.status.name));
    pods.sort_by_cached_key(|pod| (!nominated.contains(&pod.node), pod.name.clone()));
    movable([Lever::pick(pods.into_iter().map(|pod| Change::WaitForPods { pods: vec![pod.name] }))])
}

/// How many more such pods the node at a position would take if it were empty.
fn gain(kind: &Kind, at: usize) -> u32 {
    let spot = &kind.spots[at];
    if spot.is_eligible() { kind.fit_when_empty(&spot.node).saturating_sub(spot.fit) } else { 0 }
}

/// The positions of all nodes, in the order in which to clear them for the pods most in need.
fn nearest_first(scheduler: &Scheduler, subject: &Subject) -> Vec<usize> {
    let neediest = subject.kinds.iter().min_by_key(|k| Reverse(k.needed.saturating_sub(k.fit())));
    let Some(kind) = neediest else { return Vec::new() };
    let nearness = nearness(scheduler, subject, kind);
    let key = |at: usize| {
        let useless = subject.kinds.iter().all(|kind| gain(kind, at) == 0);
        let spot = &kind.spots[at];
        let gained = gain(kind, at);
        (
            useless,
            gained == 0,
            Reverse(nearness.get(at)),
            spot.distance,
            Reverse(gained),
            &spot.node.name,
        )
    };
    let mut order: Vec<_> = (0..kind.spots.len()).collect();
    order.sort_by_cached_key(|&at| key(at));
    order
}

/// How good a home a domain is for a group that must lie in one. The fields rank in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Home {
    already_runs_there: bool,
    large_enough: bool,
    fit: u64,
    number: Reverse<u32>,
}

/// The domain of each node; none at all if the group requires no topology.
pub(super) fn nearness(scheduler: &Scheduler, subject: &Subject, kind: &Kind) -> Vec<Option<Home>> {
    let Some((_, topology)) = subject.definition.topologies().find(|(_, t)| t.required) else {
        return Vec::new();
    };
    let hosts: BTreeSet<_> =
        scheduler.pods(&subject.status.name).into_iter().filter_map(|pod| pod.node).collect();
    let network = scheduler.network(&topology.within);
    let highest = network.highest_tier(&topology.within);
    let allowed = |domain: &u32| Some(network.tiers[*domain as usize]) <= highest;
    let homes: Vec<_> =
        network.of_node.iter().map(|all| all.iter().copied().rfind(allowed)).collect();
    let mut sums = HashMap::new();
    for (at, (spot, home)) in kind.spots.iter().zip(&homes).enumerate() {
        let (runs, fit, gained) = sums.entry(home).or_insert((false, 0, 0));
        *runs |= hosts.contains(&spot.node.name);
        *fit += u64::from(spot.fit);
        *gained += u64::from(gain(kind, at));
    }
    let merit = |home: &Option<u32>| {
        let &(already_runs_there, fit, gained) = sums.get(home)?;
        let large_enough = fit + gained >= kind.needed.into();
        Some(Home { already_runs_there, large_enough, fit, number: Reverse((*home)?) })
    };
    homes.iter().map(merit).collect()
}
