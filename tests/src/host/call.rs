//! The calls that change a scheduler, as data.

use gangplank_allocate::{Config, Error, PodEvent, Scheduler};
use gangplank_model::{
    DisruptionBudget, Domain, Incarnation, Job, Name, Node, Pod, PodGroup, Queue,
};
use serde::Serialize;

/// One call, named after the method that it makes.
#[derive(Clone, Debug, Serialize)]
#[expect(missing_docs)]
pub enum Call {
    SetConfig(Config),
    UpsertNode(Node),
    RemoveNode(Name),
    UpsertQueue(Queue),
    RemoveQueue(Name),
    UpsertDomain(Domain),
    RemoveDomain(Name),
    UpsertBudget(DisruptionBudget),
    RemoveBudget(Name),
    Submit(Job),
    UpsertGroup(PodGroup),
    RemoveGroup(Name),
    UpsertPod(Pod),
    Report(Name, Incarnation, PodEvent),
}

impl Call {
    /// Makes the call.
    pub fn on(&self, scheduler: &mut Scheduler) -> Result<(), Error> {
        match self {
            Self::SetConfig(config) => scheduler.set_config(config.clone()),
            Self::UpsertNode(node) => scheduler.upsert_node(node)?,
            Self::RemoveNode(name) => scheduler.remove_node(name),
            Self::UpsertQueue(queue) => scheduler.upsert_queue(queue)?,
            Self::RemoveQueue(name) => scheduler.remove_queue(name),
            Self::UpsertDomain(domain) => scheduler.upsert_domain(domain)?,
            Self::RemoveDomain(name) => scheduler.remove_domain(name),
            Self::UpsertBudget(budget) => scheduler.upsert_budget(budget),
            Self::RemoveBudget(name) => scheduler.remove_budget(name),
            Self::Submit(job) => scheduler.submit(job)?,
            Self::UpsertGroup(group) => scheduler.upsert_group(group)?,
            Self::RemoveGroup(name) => scheduler.remove_group(name),
            Self::UpsertPod(pod) => scheduler.upsert_pod(pod)?,
            Self::Report(pod, incarnation, event) => scheduler.report(pod, *incarnation, *event),
        }
        Ok(())
    }
}
