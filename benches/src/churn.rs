//! A long-lived scheduler through which jobs pass, each with names and a shape of its own.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::{Result, ensure};
use gangplank::{Job, NodeRules, Plan, PodEvent, PodSpec, Scheduler, Task, Test, Time, Toleration};

use crate::workload::{UNIFORM, request};
use crate::{NOW, timed};

const NODES: usize = 1000;

/// A half-full cluster in which the oldest job ends whenever one arrives.
pub struct Churn {
    scheduler: Scheduler,
    running: VecDeque<Plan>,
    jobs: u64,
}

impl Churn {
    /// A scheduler that has seen only the jobs that it runs.
    ///
    /// # Errors
    /// As [`pass`](Self::pass).
    pub fn new() -> Result<Self> {
        let mut cluster = UNIFORM.build(NODES, 0);
        (cluster.groups, cluster.pods) = Default::default();
        let mut churn = Self { scheduler: cluster.load()?, running: VecDeque::new(), jobs: 0 };
        churn.pass(2 * NODES as u64 + 1)?;
        Ok(churn)
    }

    /// Passes this many jobs through, and returns the time for their events and cycles.
    ///
    /// # Errors
    /// If a job is refused or does not start.
    pub fn pass(&mut self, jobs: u64) -> Result<Duration> {
        let mut total = Duration::ZERO;
        for _ in 0..jobs {
            let job = self.next_job();
            let (result, time) = timed(|| self.replace_oldest(&job));
            result?;
            total += time;
        }
        Ok(total)
    }

    fn next_job(&mut self) -> Job {
        self.jobs += 1;
        let name = format!("job-{:09}", self.jobs);
        let mut spec = PodSpec::new(request(1000 + self.jobs % 7919, 1024 + self.jobs / 7919, 1));
        if self.jobs.is_multiple_of(10) {
            let mut rules = NodeRules::default().tolerate(Toleration::key(name.as_str()));
            rules.selector =
                rules.selector.require("pool", Test::NotIn(vec![name.as_str().into()]));
            spec = spec.node_rules(rules);
        }
        Job::new(name.as_str()).task(Task::with_spec("worker", 2, spec.label("job", name)))
    }

    fn replace_oldest(&mut self, job: &Job) -> Result<()> {
        if self.running.len() == 2 * NODES
            && let Some(oldest) = self.running.pop_front()
        {
            for (start, bindings) in oldest.starts() {
                for bound in bindings {
                    self.scheduler.report(&bound.pod, bound.incarnation, PodEvent::Succeeded);
                }
                self.scheduler.remove_group(&start.group);
            }
        }
        self.scheduler.submit(job)?;
        let now: Time = NOW + Duration::from_secs(self.jobs);
        let plan = self.scheduler.cycle(now);
        ensure!(plan.bindings().len() == 2, "{} did not start", job.name);
        self.running.push_back(plan);
        Ok(())
    }
}
