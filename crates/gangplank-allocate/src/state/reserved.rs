//! Nodes that are kept for overdue groups.
//!
//! They are not taken out of the index, since a claim binds some groups and not others.

use std::collections::BTreeMap;

use gangplank_model::{Name, Time};
use serde::{Deserialize, Serialize};

use super::State;
use crate::ids::{GroupId, Id, NodeId, Rank};
use crate::store::{Presence, Store};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Claim {
    pub group: GroupId,
    pub holder: Name,
    pub priority: i32,
    pub expected_start: Option<Time>,
    /// By name.
    pub nodes: Vec<NodeId>,
}

/// How a group's reservation is getting on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Streak {
    /// While it has one: the fewest pods that have been in its way, and since when.
    pub best: Option<(u32, Time)>,
    pub lapses: u32,
    /// After a lapse, when it may have one again.
    pub resumes: Option<Time>,
}

/// What decides whether a reservation keeps a group out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bearer {
    pub priority: i32,
    /// When it would end if it started now.
    pub ends: Option<Time>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Reserved {
    pub claims: Vec<Claim>,
    pub streaks: BTreeMap<GroupId, Streak>,
    /// By rank: the position of the claim on a node.
    on_node: Vec<Option<u32>>,
}

impl Reserved {
    pub(super) fn rank_nodes(&mut self, store: &Store, nodes: usize) {
        self.on_node = vec![None; nodes];
        for mut claim in std::mem::take(&mut self.claims) {
            claim.nodes.retain(|node| store.nodes.get(*node).is_some_and(|n| n.rank.is_some()));
            self.add(store, claim);
        }
    }

    pub(crate) fn add(&mut self, store: &Store, claim: Claim) {
        for node in &claim.nodes {
            if let Some(rank) = store.nodes[*node].rank {
                self.on_node[rank.index()] = Some(self.claims.len() as u32);
            }
        }
        self.claims.push(claim);
    }

    /// Lifts every claim, and returns them.
    pub(crate) fn take(&mut self, store: &Store) -> Vec<Claim> {
        let nodes = self.claims.iter().flat_map(|claim| &claim.nodes);
        let ranks = nodes.filter_map(|node| store.nodes[*node].rank);
        ranks.for_each(|rank| self.on_node[rank.index()] = None);
        std::mem::take(&mut self.claims)
    }

    #[inline]
    pub(crate) fn claim_of(&self, group: GroupId) -> Option<&Claim> {
        // Only a group with a streak can have one, which spares most of them the search.
        self.streaks.get(&group).and_then(|_| self.claims.iter().find(|claim| claim.group == group))
    }

    #[inline]
    pub(crate) fn claim_on(&self, rank: Rank) -> Option<&Claim> {
        if self.claims.is_empty() {
            return None;
        }
        Some(&self.claims[self.on_node[rank.index()]? as usize])
    }

    /// The claim that keeps a node from a group that neither outranks the holder nor ends in time.
    #[inline]
    pub(crate) fn kept_from(&self, rank: Rank, bearer: Option<Bearer>) -> Option<&Claim> {
        let bearer = bearer?;
        self.claim_on(rank).filter(|claim| {
            let backfills =
                bearer.ends.zip(claim.expected_start).is_some_and(|(end, due)| end <= due);
            bearer.priority <= claim.priority && !backfills
        })
    }
}

impl State {
    /// How reservations bind a group, or `None` if it comes before them in the order.
    #[inline]
    pub(crate) fn bearer(&self, id: GroupId) -> Option<Bearer> {
        let group = &self.store.groups[id];
        // What it holds back is its own, wherever that room lies.
        if group.standing.is_urgent() || self.holds_back(id) || self.reserved.claim_of(id).is_some()
        {
            return None;
        }
        let start =
            group.started.filter(|_| group.standing.presence == Presence::Running).or(self.now);
        let ends = start.zip(group.run_time()).map(|(start, time)| start + time);
        Some(Bearer { priority: group.standing.priority, ends })
    }
}
