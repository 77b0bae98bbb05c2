//! Gangs described as tasks times replicas.

use std::sync::Arc;

use gangplank_resource::Resources;
use serde::{Deserialize, Serialize};

use crate::{Name, PodSpec, Terms, Topology};

/// A gang made of tasks. The scheduler creates its pods, and names them `JOB-TASK-INDEX`.
///
/// ```
/// # use gangplank_model::{Job, Task};
/// let job = Job::new("mpi")
///     .task(Task::new("worker", 4, "cpu=8".parse()?))
///     .task(Task::new("launcher", 1, "cpu=1".parse()?).depends_on("worker"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Job {
    /// Its name, unique among groups and jobs.
    pub name: Name,
    /// Its roles, in order.
    pub tasks: Vec<Task>,
    /// How many pods must start together. `None` or 0 is the sum over its tasks.
    pub min_available: Option<u32>,
    /// Whether an earlier system may have filled in task minimums equal to the replicas. If they
    /// all are, they give way to a lower `min_available`.
    pub defaulted: bool,
    /// If true, the scheduler creates no pods: the host reports them, as for a pod group.
    pub watched: bool,
    /// What happens when it loses a pod.
    pub on_pod_loss: OnPodLoss,
    /// Its queue, priority and other terms.
    pub terms: Terms,
}

impl Job {
    /// A job in the default queue, with no tasks yet.
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The name of one of its pods.
    pub fn pod_name(&self, task: &Task, index: u32) -> Name {
        format!("{}-{}-{index}", self.name.as_str(), task.name.as_str()).into()
    }

    appenders! {
        /// Adds a task.
        task(task: Task) => tasks += task;
    }

    setters! {
        /// Sets how many pods must start together.
        min_available(minimum: u32) => min_available = Some(minimum);
        /// Leaves it to the host to create and report its pods.
        watched() => watched = true;
        /// Sets what happens when it loses a pod.
        on_pod_loss(policy: OnPodLoss) => on_pod_loss = policy;
    }

    terms_setters!();
}

/// What a [`Job`] does when a pod fails or goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum OnPodLoss {
    /// The others keep running, and the lost pod is placed again.
    #[default]
    Replace,
    /// If that leaves it below its minimum, the others are released and it waits at its old age.
    Restart,
}

/// A role in a [`Job`]: some number of like pods.
///
/// ```
/// # use gangplank_model::{PodSpec, Task};
/// let elastic = Task::new("worker", 8, "nvidia.com/gpu=1".parse()?).min_available(2);
/// let labelled = Task::with_spec("server", 1, PodSpec::new("cpu=2".parse()?).label("role", "ps"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Task {
    /// Its name, unique in the job.
    pub name: Name,
    /// How many pods it has.
    pub replicas: u32,
    /// How many of them the job's minimum must include.
    pub min_available: Option<u32>,
    /// What each pod asks for.
    pub spec: Arc<PodSpec>,
    /// The tasks whose minimums must run, or have succeeded, before this one is due.
    pub depends_on: Vec<Name>,
    /// Whether one of those tasks is enough.
    pub any_dependency: bool,
    /// How its pods form sub-groups.
    pub partitions: Option<Partitions>,
}

impl Task {
    /// Pods that ask for `request` each, on any node.
    pub fn new(name: impl Into<Name>, replicas: u32, request: Resources) -> Self {
        Self::with_spec(name, replicas, PodSpec::new(request))
    }

    /// Pods with labels or rules.
    pub fn with_spec(name: impl Into<Name>, replicas: u32, spec: impl Into<Arc<PodSpec>>) -> Self {
        Self {
            name: name.into(),
            replicas,
            min_available: None,
            spec: spec.into(),
            depends_on: Vec::new(),
            any_dependency: false,
            partitions: None,
        }
    }

    appenders! {
        /// Waits for another task.
        depends_on(task: impl Into<Name>) => depends_on += task.into();
    }

    setters! {
        /// Sets how many of its pods the job's minimum must include.
        min_available(minimum: u32) => min_available = Some(minimum);
        /// Is due as soon as any one of its dependencies is met.
        any_dependency() => any_dependency = true;
        /// Splits it into sub-groups.
        partitions(partitions: Partitions) => partitions = Some(partitions);
    }
}

/// Splits a task into sub-groups of consecutive indexes, each of which starts whole.
///
/// ```
/// # use gangplank_model::{Partitions, Task, Topology, Within};
/// let racks = Partitions::new(4, 8).min(2).topology(Topology::hard(Within::Tier(1)));
/// let task = Task::new("worker", 32, "nvidia.com/gpu=8".parse()?).partitions(racks);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Partitions {
    /// How many there are. Times `size`, this is the task's replicas.
    pub total: u32,
    /// How many pods each has.
    pub size: u32,
    /// How many the job's minimum includes. Above 0, it sets the task's minimum.
    pub min: u32,
    /// How close together each one's pods must be.
    pub topology: Option<Topology>,
}

impl Partitions {
    /// `total` partitions of `size` pods.
    pub fn new(total: u32, size: u32) -> Self {
        Self { total, size, ..Self::default() }
    }

    setters! {
        /// Sets how many the job's minimum includes.
        min(count: u32) => min = count;
        /// Sets how close together each one's pods must be.
        topology(topology: Topology) => topology = Some(topology);
    }
}
