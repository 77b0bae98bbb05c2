//! How teams share a cluster.

use gangplank_resource::{Limits, Resources};
use serde::{Deserialize, Serialize};

use crate::Name;

/// A line that groups wait in, with its limits and its claim on the cluster.
///
/// ```
/// # use gangplank_model::Queue;
/// let queue = Queue::new("research")
///     .capability("nvidia.com/gpu=64".parse()?)
///     .guarantee("nvidia.com/gpu=16".parse()?)
///     .max_running_groups(4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Queue {
    /// Its name, unique among queues.
    pub name: Name,
    /// The queue above it; `None` is [`Queue::ROOT`]. Only leaves hold groups.
    pub parent: Option<Name>,
    /// The most that it and its children may hold.
    pub capability: Limits,
    /// The most groups that may run or be nominated in it and its children.
    pub max_running_groups: Option<u32>,
    /// What is kept for it even while it is idle.
    pub guarantee: Resources,
    /// Its fair share of the resources named here. If none is named, `weight` decides.
    pub deserved: Resources,
    /// Its part of what its siblings' `deserved` leaves, at least 1.
    pub weight: u32,
    /// Among siblings, higher goes first.
    pub priority: i32,
    /// Whether other queues may take back what it holds above its share.
    pub reclaimable: bool,
    /// A closed queue keeps its pods, and neither it nor its children start more.
    pub open: bool,
}

impl Default for Queue {
    fn default() -> Self {
        Self::new(Self::DEFAULT)
    }
}

impl Queue {
    /// The top of the tree, which always exists.
    pub const ROOT: &'static str = "root";
    /// The queue of groups that name none, which always exists.
    pub const DEFAULT: &'static str = "default";

    /// An open queue under the root, with weight 1 and no limits.
    pub fn new(name: impl Into<Name>) -> Self {
        Self {
            name: name.into(),
            parent: None,
            capability: Limits::unlimited(),
            max_running_groups: None,
            guarantee: Resources::new(),
            deserved: Resources::new(),
            weight: 1,
            priority: 0,
            reclaimable: true,
            open: true,
        }
    }

    setters! {
        /// Sets the queue above it.
        parent(parent: impl Into<Name>) => parent = Some(parent.into());
        /// Sets the most that it may hold.
        capability(limits: Limits) => capability = limits;
        /// Sets the most groups that may run in it.
        max_running_groups(count: u32) => max_running_groups = Some(count);
        /// Sets what is kept for it.
        guarantee(resources: Resources) => guarantee = resources;
        /// Sets its fair share.
        deserved(resources: Resources) => deserved = resources;
        /// Sets its weight.
        weight(weight: u32) => weight = weight;
        /// Sets its priority.
        priority(priority: i32) => priority = priority;
        /// Sets whether others may take back what it holds above its share.
        reclaimable(reclaimable: bool) => reclaimable = reclaimable;
        /// Sets whether it starts groups.
        open(open: bool) => open = open;
    }
}
