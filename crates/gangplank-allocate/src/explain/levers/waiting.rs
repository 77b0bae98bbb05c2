//! Waiting for what is in the way to leave.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashMap};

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

    let (on_nodes, enough) = in_the_way(scheduler, subject, seen);
    let ending = |groups: Vec<Name>| {
        Lever::pick(groups.into_iter().map(|group| Change::WaitFor { groups: vec![group] }))
    };
    let on_nodes = ending(on_nodes).estimated(move |_| enough);
    let pods = subject.status.min_member.into();
    // Ending a group of its own queue may free both quota and nodes, so the others are spared
    // first.
    movable([on_nodes, ending(in_queues).estimated(move |_| pods)])
}

/// The groups on the nodes to clear, and after how many of them enough pods should fit.
fn in_the_way(
    scheduler: &Scheduler,
    subject: &Subject,
    mut seen: BTreeSet<Name>,
) -> (Vec<Name>, u64) {
    let kinds = &subject.kinds;
    let homes: Vec<_> = kinds.iter().map(|kind| nearness(scheduler, subject, kind)).collect();
    let mut orders: Vec<_> =
        kinds.iter().zip(&homes).map(|(kind, homes)| nearest_first(kind, homes)).collect();
    let mut missing: Vec<_> =
        kinds.iter().map(|kind| kind.needed.saturating_sub(kind.fit())).collect();
    let (mut groups, mut enough) = (Vec::new(), None);
    // Each kind that is short gets its room, and after that they take turns.
    for turn in (0..kinds.len()).cycle() {
        let short = missing.iter().position(|&pods| pods > 0);
        let kind = short.unwrap_or(turn);
        let Some(at) = orders[kind].next().filter(|_| groups.len() < LONGEST_LIST) else { break };
        let gained = gain(&kinds[kind], at);
        missing[kind] = if gained == 0 { 0 } else { missing[kind].saturating_sub(gained) };
        let here = scheduler.groups_on(&kinds[kind].spots[at].node.name);
        groups.extend(here.into_iter().filter(|group| seen.insert(group.clone())));
        if missing.iter().all(|&pods| pods == 0) {
            enough.get_or_insert(groups.len() as u64);
        }
    }
    (groups, enough.unwrap_or(u64::MAX))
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

/// The positions of all nodes, in the order in which to clear them for one kind of pod.
fn nearest_first(kind: &Kind, homes: &[Option<Home>]) -> impl Iterator<Item = usize> {
    let merits = kind.spots.iter().enumerate().map(|(at, spot)| {
        let gained = gain(kind, at);
        (gained > 0, homes.get(at), Reverse(spot.distance), gained, Reverse(at))
    });
    let mut merits: BinaryHeap<_> = merits.collect();
    std::iter::from_fn(move || merits.pop().map(|(.., Reverse(at))| at))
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
        let (runs, fit, gained) = sums.entry(home).or_insert((false, 0u64, 0u64));
        *runs |= hosts.contains(&spot.node.name);
        *fit = fit.saturating_add(spot.fit.into());
        *gained = gained.saturating_add(gain(kind, at).into());
    }
    let merit = |home: &Option<u32>| {
        let &(already_runs_there, fit, gained) = sums.get(home)?;
        let large_enough = fit.saturating_add(gained) >= kind.needed.into();
        Some(Home { already_runs_there, large_enough, fit, number: Reverse((*home)?) })
    };
    homes.iter().map(merit).collect()
}
