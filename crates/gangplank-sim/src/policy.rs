//! What a simulation varies.

use gangplank::{Config, Name};

/// One way to schedule a trace.
///
/// ```
/// # use gangplank::Config;
/// # use gangplank_sim::Policy;
/// let policy = Policy::new("no reservations", Config::default().reserve_after(None));
/// let backfill = Policy::new("backfill", Config::default()).known_durations(true);
/// assert!(backfill.known_durations && !policy.known_durations);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Policy {
    /// Its name in reports and charts.
    pub name: Name,
    /// How the scheduler decides.
    pub config: Config,
    /// Whether nodes are ranked by the baseline of published results: the least free CPU and GPU,
    /// each as a share of the largest node's. The configured placement breaks ties.
    pub best_fit: bool,
    /// Whether the scheduler is told how long each job will run.
    pub known_durations: bool,
    /// Whether all jobs wait in one queue, instead of in their own with equal weights.
    pub one_queue: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self::new("default", Config::default())
    }
}

impl Policy {
    /// A scheduler that knows each job's queue, and not its duration.
    pub fn new(name: impl Into<Name>, config: Config) -> Self {
        let name = name.into();
        Self { name, config, best_fit: false, known_durations: false, one_queue: false }
    }

    /// Sets whether nodes are ranked by the best-fit baseline.
    #[must_use]
    pub fn best_fit(self, best_fit: bool) -> Self {
        Self { best_fit, ..self }
    }

    /// Sets whether the scheduler is told how long each job will run.
    #[must_use]
    pub fn known_durations(self, known_durations: bool) -> Self {
        Self { known_durations, ..self }
    }

    /// Sets whether all jobs wait in one queue.
    #[must_use]
    pub fn one_queue(self, one_queue: bool) -> Self {
        Self { one_queue, ..self }
    }
}
