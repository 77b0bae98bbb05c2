//! A scheduler in steady state: one gang ends, one like it arrives, one cycle.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use gangplank::{Error, Name, Plan, Pod, PodEvent, PodGroup, PodPhase, Scheduler, Time};

use crate::{Cluster, NOW, timed};

/// A host that keeps the amount of work constant.
pub struct Steady {
    scheduler: Scheduler,
    gangs: HashMap<Name, (PodGroup, Vec<Pod>)>,
    running: Vec<Name>,
    random: Rng,
    now: Time,
    arrivals: u64,
}

impl Steady {
    /// Runs the first cycle, and another after `idle`, which can make waiting groups overdue.
    ///
    /// # Errors
    /// If the scheduler refuses an object.
    pub fn new(cluster: &Cluster, idle: Duration, seed: u64) -> Result<Self> {
        let bound = cluster.gangs().filter(|(_, pods)| pods.iter().all(|pod| pod.node.is_some()));
        let gangs = cluster.gangs().map(|(g, pods)| (g.name.clone(), (g.clone(), pods.to_vec())));
        let mut steady = Self {
            scheduler: cluster.load()?,
            gangs: gangs.collect(),
            running: bound.map(|(group, _)| group.name.clone()).collect(),
            random: Rng::with_seed(seed),
            now: NOW + idle,
            arrivals: 0,
        };
        for now in [NOW, steady.now] {
            let plan = steady.scheduler.cycle(now);
            steady.note_starts(&plan);
        }
        Ok(steady)
    }

    /// Replaces a random running gang, and returns the time for the events and the cycle.
    ///
    /// # Errors
    /// If no gang runs, or the scheduler refuses an object.
    pub fn step(&mut self) -> Result<Duration> {
        ensure!(!self.running.is_empty(), "no gang runs");
        let ended = self.running.swap_remove(self.random.usize(..self.running.len()));
        let (group, old_pods) = self.gangs.remove(&ended).context("a gang started twice")?;
        self.now = self.now + Duration::from_millis(1);
        let (group, pods) = self.successor(group, &old_pods);
        let (plan, time) = timed(|| {
            for pod in &old_pods {
                self.scheduler.report(&pod.name, pod.incarnation, PodEvent::Gone);
            }
            self.scheduler.remove_group(&ended);
            self.scheduler.upsert_group(&group)?;
            pods.iter().try_for_each(|pod| self.scheduler.upsert_pod(pod))?;
            Ok::<_, Error>(self.scheduler.cycle(self.now))
        });
        self.gangs.insert(group.name.clone(), (group, pods));
        self.note_starts(&plan?);
        Ok(time)
    }

    fn successor(&mut self, group: PodGroup, pods: &[Pod]) -> (PodGroup, Vec<Pod>) {
        self.arrivals += 1;
        let mut group = group.created(self.now);
        group.name = format!("default/next-{:06}", self.arrivals).into();
        let renamed = |pod: &Pod| {
            let mut pod = pod.clone().group(&group.name).phase(PodPhase::Pending);
            pod.name = format!("{}-{}-{}", group.name, pod.task, pod.index).into();
            pod.node = None;
            pod
        };
        let pods = pods.iter().map(renamed).collect();
        (group, pods)
    }

    fn note_starts(&mut self, plan: &Plan) {
        self.running.extend(plan.starts().map(|(start, _)| start.group.clone()));
    }
}
