//! The nodes that running pods tie a group's network domain to, or a sub-group's.

use gangplank_model::Topology;

use super::Request;
use crate::ids::{CohortId, Id, Rank};
use crate::index::Network;
use crate::place::Confinement;
use crate::state::State;
use crate::store::{Status, Store};

/// The nodes of a cohort's active pods.
fn active_nodes(store: &Store, cohort: CohortId) -> impl Iterator<Item = Rank> {
    let cohort = &store.cohorts[cohort];
    let pods = cohort.pods.iter().map(|&pod| &store.pods[pod]).filter(|pod| pod.status.is_active());
    let active = pods.take(cohort.count_if(Status::is_active) as usize);
    active.filter_map(|pod| store.nodes[pod.node?].rank)
}

/// Adds each node that rules out a domain which the anchors still allow. So they stay few, however
/// large the group grows.
pub(super) fn add_anchors(
    network: &Network,
    anchors: &mut Vec<Rank>,
    nodes: impl IntoIterator<Item = Rank>,
) {
    let holders = |rank: &Rank| &network.of_node[rank.index()];
    for node in nodes {
        let is_allowed = |domain: &&u32| anchors.iter().all(|rank| holders(rank).contains(domain));
        let rules_out = |first: &Rank| {
            holders(first).iter().filter(is_allowed).any(|domain| !holders(&node).contains(domain))
        };
        if anchors.first().is_none_or(rules_out) {
            anchors.push(node);
        }
    }
}

impl Request {
    #[inline]
    pub(super) fn read_anchors(&mut self, state: &mut State) {
        self.anchors.clear();
        self.part_anchors.clear();
        if state.store.groups[self.group].topology().is_some() || !self.roster.parts.is_empty() {
            self.find_anchors(state);
        }
    }

    fn find_anchors(&mut self, State { store, index, .. }: &mut State) {
        let mut nodes = vec![Vec::new(); self.roster.parts.len() + 1];
        for seat in &self.roster.seats {
            nodes[seat.part.unwrap_or(self.roster.parts.len())]
                .extend(active_nodes(store, seat.cohort));
        }
        let mut anchors = |topology: Option<&Topology>, mut nodes: Vec<Rank>| {
            let mut anchors = Vec::new();
            if let Some(topology) = topology.filter(|_| !nodes.is_empty()) {
                // Anchors are compared, so they may not depend on how the pods were filed.
                nodes.sort_unstable();
                add_anchors(&index.network(store, &topology.within), &mut anchors, nodes);
            }
            anchors
        };
        self.anchors = anchors(store.groups[self.group].topology(), nodes.concat());
        let topologies = self
            .roster
            .parts
            .iter()
            .map(|part| self.roster.policies[part.policy].topology.as_ref());
        self.part_anchors
            .extend(topologies.zip(nodes).map(|(topology, nodes)| anchors(topology, nodes)));
    }

    /// `None` if the sub-group has no topology.
    pub(super) fn confinement_of(&self, part: usize) -> Option<Confinement> {
        let topology = self.roster.policies[self.roster.parts[part].policy].topology.clone()?;
        Some(Confinement { topology, anchors: self.part_anchors[part].clone() })
    }
}
