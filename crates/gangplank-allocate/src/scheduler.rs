//! The public API, declared ahead of its implementation.
#![allow(unused, clippy::todo, missing_docs)]

use std::time::Duration;

use gangplank_model::*;
use serde::{Deserialize, Serialize};

use crate::*;

/// A call that was refused, and changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    // Also: Invalid(Vec<gangplank_validate::Finding>), TooManyResources, UnknownFormat.
    #[error("pod name {pod} is taken")]
    PodNameTaken { job: Name, pod: Name, owner: Name },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum PodEvent {
    /// The bind failed: the pod is pending again, and the node may be barred to its group.
    BindFailed {
        bar_node_for: Option<Duration>,
    },
    Running,
    Succeeded,
    Failed,
    /// The eviction was refused: the pod stays.
    EvictionFailed,
    Gone,
}

/// Everything needed to restore a scheduler, as serde data with a format version.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapshot {
    pub version: u32,
    pub config: Config,
    pub nodes: Vec<Node>,
    pub queues: Vec<Queue>,
    pub domains: Vec<Domain>,
    pub budgets: Vec<DisruptionBudget>,
    pub jobs: Vec<Job>,
    pub groups: Vec<PodGroup>,
    pub pods: Vec<Pod>,
}

#[derive(Debug, Default)]
pub struct Scheduler {}

impl Scheduler {
    pub fn new(config: Config) -> Self {
        todo!()
    }
    pub fn config(&self) -> Config {
        todo!()
    }
    pub fn set_config(&mut self, config: Config) {
        todo!()
    }
    pub fn add_filter(&mut self, filter: impl NodeFilter + 'static) {
        todo!()
    }
    pub fn add_preference(&mut self, preference: impl NodePreference + 'static) {
        todo!()
    }

    pub fn upsert_node(&mut self, node: &Node) -> Result<(), Error> {
        todo!()
    }
    /// Its pods fail.
    pub fn remove_node(&mut self, name: &str) {
        todo!()
    }
    pub fn upsert_queue(&mut self, queue: &Queue) -> Result<(), Error> {
        todo!()
    }
    pub fn remove_queue(&mut self, name: &str) {
        todo!()
    }
    pub fn upsert_domain(&mut self, domain: &Domain) -> Result<(), Error> {
        todo!()
    }
    pub fn remove_domain(&mut self, name: &str) {
        todo!()
    }
    pub fn upsert_budget(&mut self, budget: &DisruptionBudget) {
        todo!()
    }
    pub fn remove_budget(&mut self, name: &str) {
        todo!()
    }
    /// Adds or changes (scales) a job. Unless it is `watched`, the scheduler creates its pods.
    pub fn submit(&mut self, job: &Job) -> Result<(), Error> {
        todo!()
    }
    pub fn upsert_group(&mut self, group: &PodGroup) -> Result<(), Error> {
        todo!()
    }
    /// Cancels a job (the next plan evicts its bound pods), or forgets a pod group or ended job.
    pub fn remove_group(&mut self, name: &str) {
        todo!()
    }
    /// One incarnation never moves backwards, so a stale event after a binding is harmless.
    pub fn upsert_pod(&mut self, pod: &Pod) -> Result<(), Error> {
        todo!()
    }
    /// A report about an unknown pod or another incarnation is ignored.
    pub fn report(&mut self, pod: &str, incarnation: Incarnation, event: PodEvent) {
        todo!()
    }

    pub fn cycle(&mut self, now: Time) -> Plan {
        todo!()
    }
    pub fn reject(&mut self, plan: &Plan) {
        todo!()
    }
    /// Undoes a group's bindings and nominations, and the evictions made for it.
    pub fn reject_group(&mut self, plan: &Plan, group: &str) {
        todo!()
    }
    /// When to call `cycle` if no event comes first; a time not after the last cycle means now.
    pub fn next_cycle(&self) -> Option<Time> {
        todo!()
    }

    /// Every group below its minimum, by name.
    pub fn waiting(&self) -> Vec<Waiting> {
        todo!()
    }
    pub fn group(&self, name: &str) -> Option<GroupStatus> {
        todo!()
    }
    pub fn groups(&self) -> Vec<GroupStatus> {
        todo!()
    }
    pub fn queue(&self, name: &str) -> Option<QueueStatus> {
        todo!()
    }
    pub fn queues(&self) -> Vec<QueueStatus> {
        todo!()
    }
    pub fn node(&self, name: &str) -> Option<NodeStatus> {
        todo!()
    }
    pub fn nodes(&self) -> Vec<NodeStatus> {
        todo!()
    }
    /// A group's pods as the scheduler now sees them, by task and index.
    pub fn pods(&self, group: &str) -> Vec<Pod> {
        todo!()
    }
    /// Every nomination that stands.
    pub fn nominations(&self) -> Vec<Binding> {
        todo!()
    }
    /// What changed since the last call in why groups wait and in queues' conditions.
    pub fn status_changes(&mut self) -> Vec<StatusChange> {
        todo!()
    }

    /// What the group would get if it were first in line now.
    pub fn forecast(&self, group: &str) -> Option<Forecast> {
        todo!()
    }
    /// Runs any events, cycles and queries on a copy, which is then dropped.
    pub fn what_if<R>(&mut self, imagine: impl FnOnce(&mut Scheduler) -> R) -> R {
        todo!()
    }

    pub fn save(&self) -> Snapshot {
        todo!()
    }
    pub fn restore(snapshot: &Snapshot) -> Result<Self, Error> {
        todo!()
    }
    /// Recomputes every account and index from scratch, and lists those that differ.
    pub fn audit(&self) -> Vec<String> {
        todo!()
    }
}
