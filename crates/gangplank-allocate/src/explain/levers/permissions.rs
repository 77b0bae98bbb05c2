//! Letting the group use nodes that are already there.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gangplank_model::{Name, Topology};

use super::{Lever, movable};
use crate::explain::subject::{Kind, Spot, Subject, forbidding};
use crate::explain::{Change, Filter};
use crate::{RuleKind, Scheduler};

/// The most sub-group topologies that are widened.
const TOPOLOGIES: usize = 16;

/// One list of levers for each sort of permission.
pub(in crate::explain) fn permissions(scheduler: &Scheduler, subject: &Subject) -> Vec<Vec<Lever>> {
    let required = subject.definition.topologies().filter(|(_, topology)| topology.required);
    let tiers = required.take(TOPOLOGIES).map(|(part, topology)| tiers(scheduler, part, topology));
    vec![
        movable([taints(subject)]),
        movable(tiers),
        movable([cordons(subject)]),
        movable([selectors(subject)]),
        movable([rules(subject)]),
    ]
}

/// The ready nodes that are large enough for a pod, but keep it off.
fn refusing(subject: &Subject) -> impl Iterator<Item = (&Kind, &Spot)> {
    let spots =
        subject.kinds.iter().flat_map(|kind| kind.spots.iter().map(move |spot| (kind, spot)));
    spots.filter(|(kind, spot)| {
        !spot.is_eligible() && spot.node.ready && kind.fit_when_empty(&spot.node) > 0
    })
}

/// Picks first from what stands before the most room.
fn by_room<K: Ord>(rooms: impl Iterator<Item = (K, u32)>, change: impl Fn(K) -> Change) -> Lever {
    let mut sums = BTreeMap::new();
    for (key, room) in rooms {
        let sum = sums.entry(key).or_insert(0u64);
        *sum = sum.saturating_add(room.into());
    }
    let mut sums: Vec<_> = sums.into_iter().collect();
    sums.sort_by_key(|&(_, room)| Reverse(room));
    Lever::pick(sums.into_iter().map(|(key, _)| change(key)))
}

fn taints(subject: &Subject) -> Lever {
    let rooms = refusing(subject).flat_map(|(kind, spot)| {
        let room = if spot.filter == Some(Filter::Selector) { 0 } else { spot.room };
        forbidding(&kind.spec, &spot.node).map(move |taint| (taint, room))
    });
    by_room(rooms, |taint| Change::Tolerate { taint: taint.clone() })
}

fn cordons(subject: &Subject) -> Lever {
    let cordoned = refusing(subject).filter(|(_, spot)| spot.node.cordoned);
    let rooms = cordoned.map(|(_, spot)| {
        (&spot.node.name, if spot.filter == Some(Filter::Cordon) { spot.room } else { 0 })
    });
    by_room(rooms, |node| Change::Uncordon { nodes: vec![node.clone()] })
}

fn selectors(subject: &Subject) -> Lever {
    let rooms = refusing(subject).flat_map(|(kind, spot)| {
        let all = kind.spec.node_rules.iter().flat_map(|rules| &rules.selector.requirements);
        let failed =
            all.filter(|required| !required.test.passes(spot.node.labels.get(&required.key)));
        failed.map(|required| ((&kind.task, &required.key), spot.room))
    });
    by_room(rooms, |(task, key)| Change::DropSelector { task: task.clone(), key: key.clone() })
}

fn rules(subject: &Subject) -> Lever {
    let required = subject.kinds.iter().flat_map(|kind| {
        let has = kind.spec.pod_rules.iter().flat_map(|rules| {
            [
                (RuleKind::Affinity, !rules.affinity.is_empty()),
                (RuleKind::AntiAffinity, !rules.anti_affinity.is_empty()),
                (RuleKind::Spread, rules.spread.iter().any(|spread| spread.required)),
            ]
        });
        has.filter(|&(_, has)| has).map(|(rule, _)| ((&kind.task, rule), kind.needed))
    });
    by_room(required, |(task, rule)| Change::SoftenRule { task: task.clone(), rule })
}

/// Allows each higher tier in turn, and last of all, any nodes.
fn tiers(scheduler: &Scheduler, part: Option<&Name>, topology: &Topology) -> Lever {
    let network = scheduler.network(&topology.within);
    let allowed = network.highest_tier(&topology.within);
    let mut higher: Vec<_> =
        network.tiers.iter().copied().filter(|&tier| Some(tier) > allowed).collect();
    higher.dedup();
    let part = part.cloned();
    Lever::scale((higher.len() + 1) as u64, move |dial| {
        match higher.get((dial as usize).saturating_sub(1)) {
            Some(&tier) => Change::AllowTier { part: part.clone(), tier },
            None => Change::SoftenTopology { part: part.clone() },
        }
    })
}
