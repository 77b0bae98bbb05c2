//! What jobs and pod groups have in common.

use std::time::Duration;

use gangplank_resource::Resources;
use serde::{Deserialize, Serialize};

use crate::{Name, Time, Topology};

/// The terms on which a [`Job`](crate::Job) or [`PodGroup`](crate::PodGroup) waits and runs.
///
/// Both have builder methods that set them.
///
/// ```
/// # use gangplank_model::Job;
/// let job = Job::new("train").queue("research").priority(10).indivisible();
/// assert_eq!((job.terms.priority, job.terms.indivisible), (Some(10), true));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Terms {
    /// Its queue; `None` is [`Queue::DEFAULT`](crate::Queue::DEFAULT).
    pub queue: Option<Name>,
    /// Higher goes first. `None` takes the highest of its pods' priorities.
    pub priority: Option<i32>,
    /// When it was submitted. `None` is stamped by its first cycle.
    pub created: Option<Time>,
    /// Since when it has been blocked, for a host that knows this from before the scheduler.
    pub blocked_since: Option<Time>,
    /// When it started, for a group that already runs.
    pub started: Option<Time>,
    /// How long it runs at most. A group with a known run time may backfill.
    pub run_time: Option<Duration>,
    /// How close together its pods must be.
    pub topology: Option<Topology>,
    /// What must be free for it to start, if that is more than its pods ask for. The excess stays
    /// held while it runs.
    pub min_resources: Resources,
    /// Whether none of its pods may be evicted.
    pub protected: bool,
    /// Whether it is evicted only whole, even when it runs above its minimum.
    pub indivisible: bool,
    /// Whether nothing may be evicted for it.
    pub never_evicts: bool,
    /// Set by a host that found it unfit to start. Its bound pods still hold their room.
    pub blocker: Option<Blocker>,
}

/// Why a host keeps a group from starting.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Blocker {
    /// It contradicts itself or cannot be understood; the text says how.
    Invalid(Name),
    /// It needs something that the scheduler cannot honour; the text says what.
    Unsupported(Name),
}

/// The builder methods of a type with a `terms` field.
macro_rules! terms_setters {
    () => {
        setters! {
            /// Sets the queue.
            queue(queue: impl Into<Name>) => terms.queue = Some(queue.into());
            /// Sets the priority.
            priority(priority: i32) => terms.priority = Some(priority);
            /// Sets when it was submitted.
            created(time: crate::Time) => terms.created = Some(time);
            /// Sets how long it runs at most.
            run_time(time: std::time::Duration) => terms.run_time = Some(time);
            /// Sets how close together its pods must be.
            topology(topology: Topology) => terms.topology = Some(topology);
            /// Sets what must be free for it to start.
            min_resources(resources: Resources) => terms.min_resources = resources;
            /// Keeps its pods from being evicted.
            protected() => terms.protected = true;
            /// Has it evicted only whole.
            indivisible() => terms.indivisible = true;
            /// Keeps anything from being evicted for it.
            never_evicts() => terms.never_evicts = true;
        }
    };
}
