//! How the nodes drop out for one kind of pod.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gangplank_model::{Name, Taint};
use gangplank_resource::{ResourceName, Resources};
use serde::{Deserialize, Serialize};

use super::subject::{Kind, Spot};
use crate::RuleKind;

/// The most misses of each sort: nodes that are ruled out, and nodes that are too full.
const MISSES: usize = 3;

/// How the nodes drop out for like pods of one task, each pod judged alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Funnel {
    /// The task, which may be empty.
    pub task: Name,
    /// What each pod asks for.
    pub request: Resources,
    /// How many such pods the minimum still needs.
    pub needed: u32,
    /// How many nodes the cluster has.
    pub nodes: u32,
    /// The nodes that cannot take one, each counted at the first filter that it fails.
    pub dropped: Vec<Dropped>,
    /// How many such pods the other nodes have room for.
    pub fit: u32,
    /// If that is too few, the nodes that come nearest to taking one more.
    pub misses: Vec<Miss>,
}

/// One step of a [`Funnel`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dropped {
    /// Why the nodes drop out.
    pub filter: Filter,
    /// How many do.
    pub nodes: u32,
}

/// Why a node cannot take a pod, in the order in which it is asked.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Filter {
    /// The pod's node selector or node affinity does not match it.
    Selector,
    /// The pod does not tolerate this taint.
    Taint(Taint),
    /// It is cordoned.
    Cordon,
    /// It is not ready.
    Unready,
    /// A rule forbids the pod there.
    Rule(RuleKind),
    /// Too little of this resource is free. GPUs are asked about first.
    Resource(ResourceName),
    /// Enough GPU is free in sum, but not on its devices one by one.
    Devices,
}

/// A node that nearly takes one more pod.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Miss {
    /// The node.
    pub node: Name,
    /// How many such pods it has the resources for.
    pub room: u32,
    /// What keeps the pod off, if it is not for want of resources.
    pub filter: Option<Filter>,
    /// What one more pod lacks, if it is.
    pub shortfall: Resources,
}

impl Filter {
    fn stage(&self) -> u8 {
        match self {
            Self::Selector => 0,
            Self::Taint(_) => 1,
            Self::Cordon => 2,
            Self::Unready => 3,
            Self::Rule(_) => 4,
            Self::Resource(name) if name.is_gpu() => 5,
            Self::Resource(_) => 6,
            Self::Devices => 7,
        }
    }
}

impl Funnel {
    pub(super) fn of(kind: &Kind) -> Self {
        let mut counts = BTreeMap::new();
        for filter in kind.spots.iter().filter_map(first_failed) {
            let count = counts.entry((filter.stage(), filter)).or_insert(0u32);
            *count = count.saturating_add(1);
        }
        let dropped: Vec<_> =
            counts.into_iter().map(|((_, filter), nodes)| Dropped { filter, nodes }).collect();
        let fit = kind.fit();
        Self {
            task: kind.task.clone(),
            request: kind.spec.request.clone(),
            needed: kind.needed,
            nodes: kind.spots.len().try_into().unwrap_or(u32::MAX),
            misses: if fit < kind.needed { misses(kind, &dropped) } else { Vec::new() },
            dropped,
            fit,
        }
    }
}

fn first_failed(spot: &Spot) -> Option<Filter> {
    if spot.filter.is_some() || spot.fit > 0 {
        return spot.filter.clone();
    }
    let lacking = spot.lacks.iter().map(|(name, _)| name).min_by_key(|name| !name.is_gpu());
    let lacking = lacking.filter(|_| spot.room == 0);
    Some(lacking.map_or(Filter::Devices, |name| Filter::Resource(name.clone())))
}

fn misses(kind: &Kind, dropped: &[Dropped]) -> Vec<Miss> {
    let ruled_out =
        dropped.iter().rev().take(4 * MISSES).filter_map(|Dropped { filter, .. }| {
            let spots =
                kind.spots.iter().filter(|s| s.room > 0 && s.filter.as_ref() == Some(filter));
            spots.min_by_key(|spot| (Reverse(spot.room), &spot.node.name))
        });
    let too_full = kind.spots.iter().filter(|spot| spot.filter.is_none() && spot.fit == spot.room);
    // A node that lacks all of a pod besides those that it takes is no miss.
    let too_full = too_full.filter(|spot| spot.room == 0 || spot.distance < Spot::farthest());
    let mut too_full: Vec<_> =
        too_full.map(|spot| (spot.distance, &spot.node.name, spot)).collect();
    if too_full.len() > MISSES {
        too_full.select_nth_unstable_by_key(MISSES, |&(distance, name, _)| (distance, name));
        too_full.truncate(MISSES);
    }
    too_full.sort_unstable_by_key(|&(distance, name, _)| (distance, name));
    let miss = |spot: &Spot| Miss {
        node: spot.node.name.clone(),
        room: spot.room,
        filter: spot.filter.clone(),
        shortfall: if spot.filter.is_some() { Resources::new() } else { spot.lacks.clone() },
    };
    ruled_out.take(MISSES).chain(too_full.into_iter().map(|(.., spot)| spot)).map(miss).collect()
}
