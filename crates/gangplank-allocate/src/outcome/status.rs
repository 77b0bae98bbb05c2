//! Answers to questions about groups, queues and nodes.

use std::collections::BTreeMap;

use gangplank_model::{Name, Node, Queue, Time};
use gangplank_resource::Resources;
use serde::{Deserialize, Serialize};

use super::{Binding, Eviction, ReasonCode, Waiting};

/// Where one group stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GroupStatus {
    /// The group.
    pub name: Name,
    /// Its queue.
    pub queue: Name,
    /// Its own priority, or else the highest of its pods'.
    pub priority: i32,
    /// Whether it has its minimum.
    pub phase: GroupPhase,
    /// How many pods must run together, over the tasks that are due.
    pub min_member: u32,
    /// The task minimums that hold, due or not.
    pub min_task_member: BTreeMap<Name, u32>,
    /// What its minimum asks for, with one `pods` for each pod.
    pub min_resources: Resources,
    /// How many of its pods are bound or have succeeded.
    pub placed: u32,
    /// How many of its pods are still to be placed, nominated ones too.
    pub pending: u32,
    /// What its bound pods hold.
    pub allocated: Resources,
    /// Since when it has been blocked.
    pub blocked_since: Option<Time>,
    /// Why it is below its minimum, if it is.
    pub waiting: Option<Waiting>,
}

/// Whether a group has its minimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GroupPhase {
    /// It is below its minimum.
    Pending,
    /// Its minimum is bound or has succeeded.
    Running,
}

/// Whole nodes that are kept for an overdue group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Reservation {
    /// The nodes, by name.
    pub nodes: Vec<Name>,
    /// When the pods in its way will have ended, if all their run times are known.
    pub expected_start: Option<Time>,
}

/// Where one queue stands. Its figures include its children's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct QueueStatus {
    /// The queue as it was given.
    pub queue: Queue,
    /// What its bound pods hold, terminating ones too.
    pub allocated: Resources,
    /// Its fair share now, of each resource that it is measured on.
    pub deserved: Resources,
    /// Its guarantee, scaled down where there is too little to meet it.
    pub guaranteed: Resources,
    /// How many groups run or are nominated.
    pub running_groups: u32,
    /// How many groups are below their minimum.
    pub waiting_groups: u32,
    /// What is wrong with it.
    pub conditions: Vec<QueueCondition>,
}

/// Something that is wrong with a queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "code")]
#[non_exhaustive]
pub enum QueueCondition {
    /// The guarantees add up to more than there is, so its own is scaled down.
    #[non_exhaustive]
    GuaranteeUnmet {
        /// By how much.
        shortfall: Resources,
    },
    /// Its parents do not lead to the root: one is missing, or they form a cycle or too long a
    /// chain.
    #[non_exhaustive]
    Detached {
        /// The parent at which the chain ends.
        parent: Name,
    },
}

impl QueueCondition {
    /// The name of the variant.
    pub fn code(&self) -> &'static str {
        match self {
            Self::GuaranteeUnmet { .. } => "GuaranteeUnmet",
            Self::Detached { .. } => "Detached",
        }
    }
}

/// Where one node stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NodeStatus {
    /// The node as it was given.
    pub node: Node,
    /// What neither bound nor nominated pods hold.
    pub free: Resources,
    /// The pods that are bound to it, by name.
    pub pods: Vec<Name>,
}

/// A change in why something waits. The figures are a query.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StatusChange {
    /// A group's first reason changed.
    #[non_exhaustive]
    Group {
        /// The group.
        name: Name,
        /// The new code, or `None` if it no longer waits.
        code: Option<ReasonCode>,
    },
    /// The kinds of a queue's conditions changed.
    #[non_exhaustive]
    Queue {
        /// The queue.
        name: Name,
        /// Its conditions now; none if they cleared.
        conditions: Vec<QueueCondition>,
    },
}

/// What a group would get if it were first in line now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Forecast {
    /// It already has its minimum.
    Running,
    /// Its minimum would be bound here.
    Starts(Vec<Binding>),
    /// Its minimum would be nominated, and start once pods are gone.
    #[non_exhaustive]
    Nominated {
        /// Where.
        nominations: Vec<Binding>,
        /// The pods that would be evicted for it.
        evictions: Vec<Eviction>,
    },
    /// It would wait.
    Waits(Waiting),
}
