//! What one cycle decided.

use gangplank_model::{DeviceSet, Incarnation, Name, Time};
use serde::{Deserialize, Serialize};

/// What changed in one cycle. The scheduler assumes that it is carried out, until told otherwise.
///
/// ```
/// # use gangplank_allocate::Scheduler;
/// # use gangplank_model::{Job, Node, Task, Time};
/// # let mut scheduler = Scheduler::default();
/// # scheduler.upsert_node(&Node::new("n1", "cpu=8".parse()?))?;
/// # scheduler.submit(&Job::new("a").task(Task::new("worker", 2, "cpu=4".parse()?)))?;
/// let plan = scheduler.cycle(Time::from_secs(0));
/// for (start, bindings) in plan.starts() {
///     assert_eq!((start.group.as_str(), bindings.len()), ("a", 2));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[must_use = "the scheduler assumes that a plan is carried out"]
pub struct Plan {
    pub(crate) starts: Vec<Start>,
    pub(crate) bindings: Vec<Binding>,
    pub(crate) nominations: Vec<Binding>,
    pub(crate) withdrawn: Vec<Binding>,
    pub(crate) evictions: Vec<Eviction>,
    pub(crate) broken: Vec<Name>,
}

impl Plan {
    /// The pods to start now. Those of one group are together, by task and index.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// The same bindings, by group, in the order in which the groups had their turn.
    pub fn starts(&self) -> impl Iterator<Item = (&Start, &[Binding])> {
        self.starts.iter().zip(self.bindings.chunk_by(|a, b| a.group == b.group))
    }

    /// New or moved promises of room that other pods have yet to leave.
    pub fn nominations(&self) -> &[Binding] {
        &self.nominations
    }

    /// Earlier nominations that no longer stand, for pods that are neither bound nor nominated.
    pub fn withdrawn(&self) -> &[Binding] {
        &self.withdrawn
    }

    /// The pods to stop. Each holds its room until it is reported gone.
    pub fn evictions(&self) -> &[Eviction] {
        &self.evictions
    }

    /// The groups that losing pods took below their minimum since the last cycle.
    pub fn broken(&self) -> &[Name] {
        &self.broken
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// One group's part of a [`Plan`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Start {
    /// The group.
    pub group: Name,
    /// What its bindings do for it.
    pub kind: StartKind,
    /// Since when it was blocked, if it had to wait.
    pub blocked_since: Option<Time>,
}

/// What a group's bindings do for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StartKind {
    /// It held nothing, and now starts.
    Start,
    /// It ran below its minimum, and is whole again.
    Replace,
    /// It gets pods above its minimum, or its next stage.
    Grow,
}

/// A pod and its node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Binding {
    /// The pod.
    pub pod: Name,
    /// Which bearer of that name it is. Later reports about it must say the same.
    pub incarnation: Incarnation,
    /// Its group.
    pub group: Name,
    /// Its task.
    pub task: Name,
    /// Its place in its task.
    pub index: u32,
    /// The node.
    pub node: Name,
    /// The GPUs that it gets, on a node that has devices.
    #[serde(default)]
    pub devices: DeviceSet,
}

impl Binding {
    /// Its place in a list: by group, then by task and index.
    #[inline]
    pub(crate) fn order(&self) -> (&Name, &Name, u32, usize, &Name) {
        (&self.group, &self.task, self.index, self.pod.len(), &self.pod)
    }
}

/// A pod to stop, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Eviction {
    /// The pod, where it now is.
    pub victim: Binding,
    /// The rule that takes it.
    pub cause: EvictionCause,
    /// The group that gets its room, for preemption and reclaim.
    pub claimant: Option<Name>,
}

/// The rule under which a pod is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum EvictionCause {
    /// A group of higher priority in its queue needs the room.
    Preempted,
    /// Its queue holds more than it deserves, and another needs the room.
    Reclaimed,
    /// Its job fell below its minimum, and restarts.
    Restarted,
    /// Its job was cancelled, or scaled down past it.
    Cancelled,
}
