//! A trace over time: jobs arrive, wait, run and end.

mod host;
pub(crate) mod report;
pub(crate) mod usage;

use std::time::Duration;

use gangplank::{Config, Forecast, Job, Name};

use crate::trace::{GPU, Kind};
use crate::{Error, Policy, ReplayReport, Simulation};
use host::{Host, Outcome};
use usage::Usage;

/// What one policy made of a trace.
///
/// ```
/// # use gangplank::Node;
/// # use gangplank_sim::{Policy, Simulation, Trace};
/// # let nodes = vec![Node::new("n1", "nvidia.com/gpu=8".parse()?)];
/// # let trace = Trace::from_csv(b"submitted,duration,gpus\n0,600,8\n60,600,4\n")?;
/// # let simulation = Simulation::new(trace, nodes)?;
/// let replay = simulation.replay(&Policy::default(), |_| ())?;
/// let starts = replay.jobs().filter_map(|job| job.started).map(|time| time.as_secs());
/// assert_eq!(Vec::from_iter(starts), [0, 600]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Replay<'a> {
    /// Its figures.
    pub report: ReplayReport,
    pub(crate) simulation: &'a Simulation,
    pub(crate) usage: Usage,
    outcomes: Vec<Outcome>,
}

/// What became of one job. Times count from the trace's zero.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JobRun {
    /// Its name in the trace, or else `job-` and its number there.
    pub name: Name,
    /// Its queue in the trace.
    pub queue: Name,
    /// Its GPUs, over all workers.
    pub gpus: f64,
    /// How many pods it has.
    pub workers: u32,
    /// When it arrived.
    pub submitted: Duration,
    /// When it started the run that it finished, if it ever did.
    pub started: Option<Duration>,
    /// How long it runs.
    pub duration: Duration,
    /// How many times it was evicted, and had to start over.
    pub evictions: u32,
}

impl Replay<'_> {
    /// Each job, in the order of the trace.
    pub fn jobs(&self) -> impl Iterator<Item = JobRun> {
        let trace = &self.simulation.trace;
        let since_zero = |millis: i64| Duration::from_millis(millis.unsigned_abs());
        trace.rows.iter().zip(&self.outcomes).enumerate().map(move |(at, (row, outcome))| JobRun {
            name: trace.name(at),
            queue: trace.queues[row.queue].clone(),
            gpus: trace.gpus(row) as f64 / GPU as f64,
            workers: trace.kinds[row.kind].workers,
            submitted: since_zero(row.submitted),
            started: outcome.started.map(since_zero),
            duration: Duration::from_millis(row.duration),
            evictions: outcome.evictions,
        })
    }
}

impl Simulation {
    /// Submits each job at its time, and runs a cycle whenever a job arrives or ends, or the
    /// scheduler asks for one. Pods start and stop at once, and an evicted job starts over.
    /// `progress` is told the share of the jobs that have ended.
    ///
    /// A job that could not start even on the empty cluster is left out, and reported.
    ///
    /// # Errors
    /// If the trace has no times, or the scheduler refuses a node, a queue or a job.
    pub fn replay(&self, policy: &Policy, progress: impl FnMut(f64)) -> Result<Replay<'_>, Error> {
        if !self.trace.timed {
            return Err(Error::NoTimes);
        }
        let mut jobs: Vec<_> = self.trace.kinds.iter().map(Kind::job).collect();
        let obstacles = self.obstacles(&mut jobs)?;
        let rows = &self.trace.rows;
        let arrivals = (0..rows.len()).filter(|&at| obstacles[rows[at].kind].is_none());
        let mut arrivals: Vec<_> = arrivals.map(|at| (rows[at].submitted, at)).collect();
        arrivals.sort_unstable();
        let (outcomes, usage) = Host::new(self, policy, jobs)?.run(&arrivals, progress)?;
        let mut report = ReplayReport::new(self, policy, &outcomes, &usage);
        report.never_started_because = rows.iter().enumerate().find_map(|(at, row)| {
            let obstacle = obstacles[row.kind].as_ref()?;
            Some(format!("{}: {obstacle}", self.trace.name(at)))
        });
        Ok(Replay { report, simulation: self, usage, outcomes })
    }

    /// For each kind of job, what keeps it off the empty cluster.
    fn obstacles(&self, jobs: &mut [Job]) -> Result<Vec<Option<String>>, Error> {
        let mut empty = self.scheduler(Config::default())?;
        let obstacle = |job: &mut Job| {
            job.name = "probe".into();
            empty.submit(job)?;
            let forecast = empty.forecast(&job.name);
            empty.remove_group(&job.name);
            Ok(match forecast {
                Some(Forecast::Waits(waiting)) => waiting.reasons.first().map(ToString::to_string),
                _ => None,
            })
        };
        jobs.iter_mut().map(obstacle).collect()
    }
}
