//! The choices that a host makes for the whole scheduler.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How a [`Scheduler`](crate::Scheduler) decides. The default evicts nothing.
///
/// ```
/// # use gangplank_allocate::{Config, Placement, Scheduler};
/// let scheduler = Scheduler::new(Config::default().placement(Placement::Spread).preempt(true));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// Which of the fitting nodes a pod takes.
    pub placement: Placement,
    /// Whether a group may evict groups of lower priority in its queue.
    pub preempt: bool,
    /// Whether a queue within its share may evict from queues above theirs.
    pub reclaim: bool,
    /// How long a group is blocked before nodes are reserved for it; `None` is never.
    pub reserve_after: Option<Duration>,
    /// How long a reservation lasts while no pod leaves its way.
    pub reservation_lapse: Duration,
    /// How long a terminating pod is expected to go. After that, no group waits for its room.
    pub release_timeout: Duration,
    /// The most steps of one attempt to place a gang. On up to 12 nodes, a gang of up to 24 pods
    /// gets 32 times as many.
    pub search_steps: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            placement: Placement::Pack,
            preempt: false,
            reclaim: false,
            reserve_after: Some(Duration::from_mins(30)),
            reservation_lapse: Duration::from_hours(12),
            release_timeout: Duration::from_mins(15),
            search_steps: 20_000_000,
        }
    }
}

impl Config {
    /// Sets which of the fitting nodes a pod takes.
    #[must_use]
    pub fn placement(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    /// Sets whether groups may preempt.
    #[must_use]
    pub fn preempt(self, preempt: bool) -> Self {
        Self { preempt, ..self }
    }

    /// Sets whether queues may reclaim.
    #[must_use]
    pub fn reclaim(self, reclaim: bool) -> Self {
        Self { reclaim, ..self }
    }

    /// Sets how long a group is blocked before nodes are reserved for it.
    #[must_use]
    pub fn reserve_after(self, reserve_after: Option<Duration>) -> Self {
        Self { reserve_after, ..self }
    }

    /// Sets how long a reservation lasts without progress.
    #[must_use]
    pub fn reservation_lapse(self, reservation_lapse: Duration) -> Self {
        Self { reservation_lapse, ..self }
    }

    /// Sets how long a terminating pod is waited for.
    #[must_use]
    pub fn release_timeout(self, release_timeout: Duration) -> Self {
        Self { release_timeout, ..self }
    }

    /// Sets the most steps of one attempt to place a gang.
    #[must_use]
    pub fn search_steps(self, search_steps: u64) -> Self {
        Self { search_steps, ..self }
    }

    pub(crate) fn evicts(&self) -> bool {
        self.preempt || self.reclaim
    }
}

/// Which of the fitting nodes a pod takes. Preferences outrank it, and ties go by name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Placement {
    /// The one with the least free of the pod's scarcest resource.
    #[default]
    Pack,
    /// The one with the most.
    Spread,
    /// The node and device that leave the least GPU unusable by the pods now held or waiting.
    LeastStranded,
}

/// About how many objects a new scheduler will be told of.
///
/// ```
/// # use gangplank_allocate::{Capacity, Config, Scheduler};
/// let capacity = Capacity { nodes: 5000, groups: 2000, pods: 80_000 };
/// let scheduler = Scheduler::with_capacity(Config::default(), capacity);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Capacity {
    /// The nodes.
    pub nodes: usize,
    /// The jobs and pod groups.
    pub groups: usize,
    /// The pods, those of jobs and of other schedulers too.
    pub pods: usize,
}
