//! A host whose clock jumps from one event to the next. Times are in milliseconds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use gangplank::{Incarnation, Job, Name, Plan, PodEvent, Queue, Scheduler, Time};

use super::usage::Usage;
use crate::simulation::{group_name, group_number};
use crate::{Error, Policy, Simulation, Trace};

#[derive(Clone, Debug, Default)]
pub(super) struct Outcome {
    /// The start of its latest run, unless that was cut short.
    pub(super) started: Option<i64>,
    pub(super) evictions: u32,
    /// The time that it ran before its evictions.
    pub(super) lost: u64,
}

/// A run that will end unless it is evicted first. The earliest end is the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Run {
    end: i64,
    row: usize,
    evictions_before: u32,
    group: Name,
    pods: Vec<(Name, Incarnation)>,
}

pub(super) struct Host<'a> {
    trace: &'a Trace,
    policy: &'a Policy,
    scheduler: Scheduler,
    /// One for each kind, renamed for each arrival.
    jobs: Vec<Job>,
    runs: BinaryHeap<Reverse<Run>>,
    outcomes: Vec<Outcome>,
    usage: Usage,
    now: i64,
    allocated: u64,
    waiting: usize,
    ended: usize,
}

impl<'a> Host<'a> {
    pub(super) fn new(
        simulation: &'a Simulation,
        policy: &'a Policy,
        jobs: Vec<Job>,
    ) -> Result<Self, Error> {
        let (trace, mut scheduler) = (&simulation.trace, simulation.scheduler_for(policy)?);
        for name in trace.queues.iter().filter(|_| !policy.one_queue) {
            scheduler.upsert_queue(&Queue::new(leaf(name)))?;
        }
        let outcomes = vec![Outcome::default(); trace.rows.len()];
        let (runs, usage, now, allocated, waiting, ended) = Default::default();
        Ok(Self {
            trace,
            policy,
            scheduler,
            jobs,
            runs,
            outcomes,
            usage,
            now,
            allocated,
            waiting,
            ended,
        })
    }

    /// Runs the rows that `arrivals` lists by time, until none is left to arrive or to end.
    pub(super) fn run(
        mut self,
        arrivals: &[(i64, usize)],
        mut progress: impl FnMut(f64),
    ) -> Result<(Vec<Outcome>, Usage), Error> {
        let (mut coming, mut cycles) = (arrivals.iter().peekable(), 0u64);
        while let Some(next) = self.next_moment(coming.peek().map(|&&(time, _)| time)) {
            self.now = next;
            self.end_runs();
            while let Some(&(_, row)) = coming.next_if(|&&(time, _)| time <= next) {
                self.submit(row)?;
            }
            while self.cycle() {}
            self.usage.record(self.now, self.allocated, self.waiting > 0);
            cycles = cycles.wrapping_add(1);
            if cycles.is_multiple_of(1024) {
                progress(self.ended as f64 / arrivals.len() as f64);
            }
        }
        Ok((self.outcomes, self.usage))
    }

    fn next_moment(&mut self, arrival: Option<i64>) -> Option<i64> {
        while self.runs.peek().is_some_and(|Reverse(run)| self.was_evicted(run)) {
            self.runs.pop();
        }
        let event = arrival.into_iter().chain(self.runs.peek().map(|run| run.0.end)).min()?;
        let timer = self.scheduler.next_cycle().map_or(event, Time::as_millis);
        Some(event.min(timer.max(self.now.saturating_add(1))))
    }

    fn was_evicted(&self, run: &Run) -> bool {
        self.outcomes[run.row].evictions != run.evictions_before
    }

    fn end_runs(&mut self) {
        while self.runs.peek().is_some_and(|run| run.0.end <= self.now) {
            let Some(Reverse(run)) = self.runs.pop().filter(|run| !self.was_evicted(&run.0)) else {
                continue;
            };
            for (pod, incarnation) in &run.pods {
                self.scheduler.report(pod, *incarnation, PodEvent::Succeeded);
            }
            self.scheduler.remove_group(&run.group);
            self.release(run.row);
            self.ended = self.ended.saturating_add(1);
        }
    }

    fn release(&mut self, row: usize) {
        self.allocated = self.allocated.saturating_sub(self.trace.gpus(&self.trace.rows[row]));
    }

    fn submit(&mut self, at: usize) -> Result<(), Error> {
        let row = &self.trace.rows[at];
        let job = &mut self.jobs[row.kind];
        job.name = group_name(at);
        job.terms.created = Some(Time::from_millis(row.submitted));
        job.terms.priority = Some(row.priority);
        job.terms.queue = (!self.policy.one_queue).then(|| leaf(&self.trace.queues[row.queue]));
        job.terms.run_time =
            self.policy.known_durations.then(|| Duration::from_millis(row.duration));
        self.waiting = self.waiting.saturating_add(1);
        Ok(self.scheduler.submit(job)?)
    }

    /// Runs a cycle and carries out its plan. Returns whether evictions freed room for another.
    fn cycle(&mut self) -> bool {
        let plan = self.scheduler.cycle(Time::from_millis(self.now));
        self.start(&plan);
        self.evict(&plan);
        !plan.evictions().is_empty()
    }

    fn start(&mut self, plan: &Plan) {
        for (start, bindings) in plan.starts() {
            let Some(at) = group_number(&start.group) else { continue };
            let (row, outcome) = (&self.trace.rows[at], &mut self.outcomes[at]);
            outcome.started = Some(self.now);
            self.runs.push(Reverse(Run {
                end: self.now.saturating_add_unsigned(row.duration),
                row: at,
                evictions_before: outcome.evictions,
                group: start.group.clone(),
                pods: bindings.iter().map(|bound| (bound.pod.clone(), bound.incarnation)).collect(),
            }));
            self.allocated = self.allocated.saturating_add(self.trace.gpus(row));
            self.waiting = self.waiting.saturating_sub(1);
        }
    }

    /// No job has pods above its minimum, so each goes whole.
    fn evict(&mut self, plan: &Plan) {
        for victim in plan.evictions().iter().map(|eviction| &eviction.victim) {
            self.scheduler.report(&victim.pod, victim.incarnation, PodEvent::Gone);
            let Some(at) = group_number(&victim.group) else { continue };
            let outcome = &mut self.outcomes[at];
            if let Some(started) = outcome.started.take() {
                outcome.evictions = outcome.evictions.saturating_add(1);
                outcome.lost = outcome.lost.saturating_add(self.now.abs_diff(started));
                self.release(at);
                self.waiting = self.waiting.saturating_add(1);
            }
        }
    }
}

/// The scheduler's name for a trace's queue. Its own root holds no jobs.
fn leaf(name: &Name) -> Name {
    if *name == Queue::ROOT { "root/jobs".into() } else { name.clone() }
}
