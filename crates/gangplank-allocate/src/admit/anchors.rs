//! The nodes that a group's running pods tie its network domain to.

use crate::ids::{CohortId, GroupId, Id, Rank};
use crate::state::State;
use crate::store::{Status, Store};

/// The nodes of the cohorts' active pods, in order.
pub(super) fn active_nodes(store: &Store, cohorts: impl Iterator<Item = CohortId>) -> Vec<Rank> {
    let cohorts =
        cohorts.map(|id| &store.cohorts[id]).filter(|c| c.count_if(Status::is_active) > 0);
    let pods = cohorts.flat_map(|cohort| &cohort.pods).map(|&pod| &store.pods[pod]);
    let active = pods.filter(|pod| pod.status.is_active());
    let mut ranks: Vec<_> = active.filter_map(|pod| store.nodes[pod.node?].rank).collect();
    ranks.sort_unstable();
    ranks.dedup();
    ranks
}

/// Adds each node that rules out a domain which the anchors still allow. So they stay few, however
/// large the group grows.
pub(super) fn add_anchors(
    state: &mut State,
    group: GroupId,
    anchors: &mut Vec<Rank>,
    nodes: impl IntoIterator<Item = Rank>,
) {
    let Some(topology) = state.store.groups[group].topology() else { return };
    let network = state.index.network(&state.store, &topology.within);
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
