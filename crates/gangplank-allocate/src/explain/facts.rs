//! What an explanation reads from the state. The rest of it works in the host's names.

use std::sync::Arc;

use gangplank_model::{Domain, Job, Name, Pod, PodGroup, Queue, Within};
use gangplank_resource::{Amount, Resources};

use super::Holder;
use super::subject::Kind;
use crate::Scheduler;
use crate::admit::Request;
use crate::ids::{GroupId, QueueId};
use crate::index::Network;
use crate::place::{Outlook, Ranking, Trial};
use crate::state::State;
use crate::store::{Presence, View};

/// The most kinds of pod that are looked at, each of which costs a pass over the nodes.
const KINDS: usize = 16;

/// A group as the host gave it.
#[derive(Clone)]
pub(super) enum Definition {
    Job(Job),
    Group(PodGroup),
}

impl Scheduler {
    pub(super) fn definition(&self, group: &str) -> Option<Definition> {
        self.read(|store| {
            let id = store.groups.find(group)?;
            store
                .as_job(id)
                .map(Definition::Job)
                .or_else(|| store.as_pod_group(id).map(Definition::Group))
        })
    }

    /// The kinds of pod that a group's minimum still needs, with their spots in order of rank.
    pub(super) fn kinds(&self, group: &str) -> Vec<Kind> {
        let kinds = self
            .ask_about(group, |state, id| state.without_nominations(id, |state| kinds(state, id)));
        kinds.unwrap_or_default()
    }

    /// A queue and those above it, as far as they exist.
    pub(super) fn queue_chain(&self, queue: &str) -> Vec<Queue> {
        self.ask(|State { store, quota, .. }| {
            let path = store.queues.find(queue).into_iter().flat_map(|id| quota.path(id));
            path.filter_map(|id| store.queues[id].queue.clone()).collect()
        })
    }

    pub(super) fn all_domains(&self) -> Vec<Domain> {
        self.read(|store| store.domains.values().cloned().collect())
    }

    pub(super) fn network(&self, within: &Within) -> Arc<Network> {
        self.ask(|state| state.index.network(&state.store, within))
    }

    /// The groups that count against a queue, in no fixed order.
    pub(super) fn holders(&self, queue: &str) -> Vec<Holder> {
        self.ask(|State { store, quota, .. }| {
            let queue = store.queues.find(queue);
            let holding = store.groups.iter().filter(|(_, group)| {
                group.standing.presence != Presence::Absent
                    && quota.path(group.queue).any(|id| Some(id) == queue)
            });
            let holders = holding.map(|(id, group)| Holder {
                group: group.name.clone(),
                holds: store
                    .columns
                    .resources(&store.request_of(id, |status| status.hold().is_some())),
            });
            holders.collect()
        })
    }

    /// The groups with pods bound or nominated to a node, by name.
    pub(super) fn groups_on(&self, node: &str) -> Vec<Name> {
        let mut groups: Vec<_> = self.read(|store| {
            let pods = store.nodes.find(node).into_iter().flat_map(|id| &store.nodes[id].pods);
            let groups = pods.filter_map(|&pod| store.cohort_of(pod).group);
            groups.map(|id| store.groups[id].name.clone()).collect()
        });
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    /// In no fixed order.
    pub(super) fn terminating_pods(&self) -> Vec<Pod> {
        self.ask(|state| {
            let pods = state.store.pods.iter().filter(|(_, pod)| pod.status.is_terminating());
            pods.map(|(id, _)| state.pod(id)).collect()
        })
    }

    /// All the guarantees as they are stated, and what is held for groups' `min_resources`.
    pub(super) fn promised(&self) -> Resources {
        self.ask(|State { store, quota, .. }| {
            let mut promised = quota.held_back().clone();
            let top = quota.branch(QueueId::ROOT).children.iter();
            top.for_each(|&queue| promised.add(&quota.branch(queue).promised));
            store.columns.resources(&promised)
        })
    }
}

fn kinds(state: &mut State, group: GroupId) -> Vec<Kind> {
    let request = Request::of(state, group);
    let everyone = || request.offers.iter().map(|offer| offer.available).collect();
    let gang = request.gang(state, &request.preferred.clone().unwrap_or_else(everyone)).0;
    let outlook = Outlook { ranking: Ranking::Any, ..Outlook::of(View::Now, None) };
    let ranks: Vec<_> = state.index.layout.ranks().collect();
    let mut trial = Trial::new(state, &gang, &outlook);
    let shapes = gang.shapes.iter().enumerate().take(KINDS);
    let kinds = shapes.map(|(at, shape)| {
        let cohort = &trial.state().store.cohorts[shape.cohort];
        let mut kind = Kind::new(cohort.task.clone(), cohort.spec.clone(), shape.count);
        kind.spots.reserve_exact(ranks.len());
        for &rank in &ranks {
            let (rule, fit) = (trial.rule_against(at, rank), trial.capacity(at, rank));
            let free = trial.spot(rank).free;
            let State { store, index, .. } = trial.state();
            kind.add_spot(index.layout.node(store, rank), rule, fit, |name| {
                Amount::new(store.columns.find(name).map_or(0, |column| free.get(column)))
            });
        }
        kind
    });
    kinds.collect()
}
