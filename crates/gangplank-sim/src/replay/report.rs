//! The figures of one replay.

use gangplank::Name;
use serde::Serialize;

use super::host::Outcome;
use super::usage::Usage;
use crate::trace::GPU;
use crate::{Policy, Simulation};

/// The classes of job size, each with the least that it asks for.
const SIZES: [(&str, u64); 6] = [
    ("no GPU", 0),
    ("under 1 GPU", 1),
    ("1 GPU", GPU),
    ("2-7 GPUs", GPU + 1),
    ("8-15 GPUs", 8 * GPU),
    ("16+ GPUs", 16 * GPU),
];

/// How well one policy served a trace, from the first arrival to the last end.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReplayReport {
    /// The policy's name.
    pub policy: Name,
    /// The time from the first arrival to the last end.
    pub span_seconds: f64,
    /// The mean share of the GPUs that jobs held.
    pub gpu_utilisation_percent: f64,
    /// The mean number of GPUs that were idle while a job waited.
    pub stranded_gpus: f64,
    /// How many times a job was evicted.
    pub evictions: u64,
    /// The work that evicted jobs had to do again.
    pub lost_gpu_hours: f64,
    /// How many jobs never ran. They count in no wait.
    pub never_started: usize,
    /// The first job that the empty cluster cannot hold, and why.
    pub never_started_because: Option<String>,
    /// The waits of all jobs.
    pub wait: Waits,
    /// The waits in each class of size that has jobs, smallest first.
    pub wait_by_size: Vec<WaitsOf>,
    /// The waits in each of the trace's queues, by name.
    pub wait_by_queue: Vec<WaitsOf>,
}

/// How long some jobs waited, from arrival to the start of the run that they finished.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Waits {
    /// How many jobs ran. With none, every figure is 0.
    pub jobs: usize,
    /// The mean.
    pub mean_seconds: f64,
    /// The least wait that half of the jobs do not exceed.
    pub median_seconds: f64,
    /// The least wait that 95% of the jobs do not exceed.
    pub p95_seconds: f64,
    /// The longest.
    pub max_seconds: f64,
}

/// The waits of one class of size, or of one queue.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WaitsOf {
    /// The class, as in `16+ GPUs`, or the queue.
    pub name: Name,
    /// Its waits.
    #[serde(flatten)]
    pub waits: Waits,
}

impl Waits {
    fn new(mut millis: Vec<u64>) -> Self {
        let jobs = millis.len();
        let sum: u128 = millis.iter().map(|&wait| u128::from(wait)).sum();
        let [median_seconds, p95_seconds, max_seconds] = [50, 95, 100].map(|percent| {
            let rank = jobs.saturating_mul(percent).div_ceil(100).checked_sub(1);
            rank.map_or(0.0, |rank| *millis.select_nth_unstable(rank).1 as f64 / 1000.0)
        });
        let mean_seconds = sum as f64 / 1000.0 / jobs.max(1) as f64;
        Self { jobs, mean_seconds, median_seconds, p95_seconds, max_seconds }
    }
}

fn classes(all: impl Iterator<Item = (Name, Vec<u64>)>) -> Vec<WaitsOf> {
    let with_jobs = all.filter(|(_, waits)| !waits.is_empty());
    with_jobs.map(|(name, waits)| WaitsOf { name, waits: Waits::new(waits) }).collect()
}

impl ReplayReport {
    pub(super) fn new(
        simulation: &Simulation,
        policy: &Policy,
        outcomes: &[Outcome],
        usage: &Usage,
    ) -> Self {
        let trace = &simulation.trace;
        let mut by_size = SIZES.map(|(name, _)| (Name::from(name), Vec::new()));
        let mut by_queue: Vec<_> = trace.queues.iter().map(|q| (q.clone(), Vec::new())).collect();
        let (mut all, mut lost) = (Vec::new(), 0.0);
        for (row, outcome) in trace.rows.iter().zip(outcomes) {
            let gpus = trace.gpus(row);
            lost += gpus as f64 * outcome.lost as f64;
            let Some(started) = outcome.started else { continue };
            let wait = started.abs_diff(row.submitted);
            let size = SIZES.iter().rposition(|&(_, least)| gpus >= least).unwrap_or(0);
            for waits in [&mut all, &mut by_size[size].1, &mut by_queue[row.queue].1] {
                waits.push(wait);
            }
        }
        by_queue.sort();
        Self {
            policy: policy.name.clone(),
            span_seconds: usage.span() / 1000.0,
            gpu_utilisation_percent: simulation.percent(usage.mean_allocated()),
            stranded_gpus: usage.mean_idle_while_jobs_wait(simulation.capacity) / GPU as f64,
            evictions: outcomes.iter().map(|outcome| u64::from(outcome.evictions)).sum(),
            lost_gpu_hours: lost / GPU as f64 / 3_600_000.0,
            never_started: outcomes.len().saturating_sub(all.len()),
            never_started_because: None,
            wait: Waits::new(all),
            wait_by_size: classes(by_size.into_iter()),
            wait_by_queue: classes(by_queue.into_iter()),
        }
    }
}
