//! What a [`Reader`](crate::Reader) gives back.

use std::collections::BTreeMap;

use gangplank_allocate::{Error, Scheduler};
use gangplank_model::{DisruptionBudget, Domain, Job, Name, Node, Pod, PodGroup, Queue, Time};
use gangplank_resource::Resources;
use serde::Serialize;

use crate::{Diagnostic, Severity};

/// The objects of some manifests as the model. The order of the input does not show in it.
///
/// A namespaced object is named `NAMESPACE/NAME`.
///
/// ```
/// # use gangplank_kube::Reader;
/// let mut reader = Reader::new();
/// reader.read("n1.yaml", b"
/// apiVersion: v1
/// kind: Node
/// metadata: {name: n1}
/// status: {allocatable: {cpu: 8}}
/// ")?;
/// assert_eq!(reader.finish().nodes[0].allocatable.to_string(), "cpu=8");
/// # Ok::<(), gangplank_kube::ReadError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cluster {
    /// The valid Nodes.
    pub nodes: Vec<Node>,
    /// The valid Queues. An invalid `root` or `default` is here too, closed.
    pub queues: Vec<Queue>,
    /// The valid HyperNodes.
    pub domains: Vec<Domain>,
    /// The PodDisruptionBudgets. An invalid one allows nothing.
    pub budgets: Vec<DisruptionBudget>,
    /// The valid Volcano Jobs, each under its PodGroup's name if it has one. They are `watched`.
    pub jobs: Vec<Job>,
    /// The other PodGroups, a group for each lone pod, and a blocked one for each invalid Job.
    pub groups: Vec<PodGroup>,
    /// Our pods, those that Jobs have yet to create included, and other schedulers' bound pods.
    pub pods: Vec<Pod>,
    /// Sorted, errors first.
    pub diagnostics: Vec<Diagnostic>,
    /// The newest creation or condition time, or the epoch.
    pub now: Time,
}

impl Cluster {
    /// Gives everything to a scheduler. What it refuses is added to `diagnostics`.
    pub fn load_into(&mut self, scheduler: &mut Scheduler) {
        let mut refused = Vec::new();
        let mut check = |kind: &str, name: &Name, outcome: Result<(), Error>| {
            if let Err(error) = outcome {
                let refusal = Diagnostic::general(Severity::Error, "Refused", error.to_string());
                refused.push(Diagnostic { kind: kind.into(), name: name.clone(), ..refusal });
            }
        };
        self.nodes.iter().for_each(|node| check("Node", &node.name, scheduler.upsert_node(node)));
        self.queues
            .iter()
            .for_each(|queue| check("Queue", &queue.name, scheduler.upsert_queue(queue)));
        self.domains.iter().for_each(|d| check("HyperNode", &d.name, scheduler.upsert_domain(d)));
        self.budgets.iter().for_each(|budget| scheduler.upsert_budget(budget));
        self.jobs.iter().for_each(|job| check("Job", &job.name, scheduler.submit(job)));
        self.groups.iter().for_each(|g| check("PodGroup", &g.name, scheduler.upsert_group(g)));
        self.pods.iter().for_each(|pod| check("Pod", &pod.name, scheduler.upsert_pod(pod)));
        if !refused.is_empty() {
            self.diagnostics.append(&mut refused);
            self.diagnostics.sort_unstable();
        }
    }
}

/// What the validator alone makes of some manifests.
///
/// ```
/// let mut reader = gangplank_kube::Reader::new();
/// reader.read("group.yaml", b"
/// apiVersion: scheduling.volcano.sh/v1beta1
/// kind: PodGroup
/// metadata: {name: train}
/// spec: {minMember: 4}
/// ")?;
/// assert_eq!(reader.validate().groups[0].min_member, 4);
/// # Ok::<(), gangplank_kube::ReadError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Validation {
    /// Every group, by name.
    pub groups: Vec<GroupMinimums>,
    /// Sorted, errors first.
    pub diagnostics: Vec<Diagnostic>,
}

/// What must start together in one group. For a Job with stages, it is the first stage.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GroupMinimums {
    /// `NAMESPACE/NAME`.
    pub name: Name,
    /// How many pods.
    pub min_member: u32,
    /// How many of each task.
    pub min_task_member: BTreeMap<Name, u32>,
    /// What those pods ask for, or the group's own `minResources` where that is more.
    pub min_resources: Resources,
}
