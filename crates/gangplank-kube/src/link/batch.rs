//! The pods that the controller of a `batch/v1` Job has yet to create.

use std::time::Duration;

use gangplank_model::{Name, PodGroup, PodPhase};
use hashbrown::{HashMap, HashSet};

use super::future::{future_pod, named_after};
use super::gangs::{Gangs, block};
use super::report::Settled;
use crate::object::{BatchJob, Membership, Owner, PodObject};

/// What a pod that brings a group of its own counts as toward the limit on future pods.
const LONE_POD_COST: u32 = 10;

impl Gangs<'_> {
    pub(super) fn add_batch_jobs(
        &mut self,
        jobs: Vec<Settled<BatchJob>>,
        pods: &mut [Settled<PodObject>],
    ) {
        let mut owned: HashMap<Name, Vec<usize>> = HashMap::new();
        for (at, pod) in pods.iter().enumerate().take_while(|_| !jobs.is_empty()) {
            if let Some(Owner::Batch(job)) = &pod.body.owner {
                owned.entry_ref(job).or_default().push(at);
            }
        }
        for job in jobs {
            let prefix = format!("{}-", job.origin.name.as_str());
            let named = named_after(&prefix, pods);
            let mut own = owned.remove(&job.origin.name).unwrap_or_default();
            own.extend(named.iter().map(|&(at, _)| at).filter(|&at| pods[at].body.owner.is_none()));
            own.iter().for_each(|&at| end_by(&mut pods[at].body, job.body.deadline));
            let own = Vec::from_iter(own.iter().map(|&at| &pods[at].body));
            let live = own.iter().filter(|pod| pod.pod.phase != PodPhase::Failed);
            let used = live.map(|pod| pod.pod.index).chain(named.iter().map(|&(_, index)| index));
            let count = still_to_create(&job.body, &own);
            self.add_batch_job(job, prefix, count, &used.collect());
        }
    }

    fn add_batch_job(
        &mut self,
        job: Settled<BatchJob>,
        prefix: String,
        count: u32,
        used: &HashSet<u32>,
    ) {
        let Settled { origin, fault, body: BatchJob { template, membership, deadline, .. } } = job;
        if membership == Membership::Foreign {
            if count > 0 && fault.is_none() {
                self.leave_to_others(&format!("{prefix}0").into(), count.into());
            }
            return;
        }
        let alone = matches!(membership, Membership::Alone(_));
        let cost = count.saturating_mul(if alone { LONE_POD_COST } else { 1 });
        match (
            fault.or_else(|| self.reserve(&origin, [(&*prefix, cost)].into_iter()).err()),
            membership,
        ) {
            (Some(fault), Membership::Group(group)) => self.spoil(group, &origin, &fault),
            (Some(fault), Membership::Alone(terms)) => {
                if self.declared(&origin.name).is_none() && self.taken.insert(origin.name.clone()) {
                    let mut group = PodGroup::new(origin.name, 1);
                    group.terms = *terms;
                    self.made.push(block(group, Some(fault)));
                }
            }
            (_, membership) => {
                let mut spec = template.spec.clone();
                self.catalog.complete_spec(&mut spec, &template.open, self.pool);
                for index in
                    (0..=u32::MAX).filter(|index| !used.contains(index)).take(count as usize)
                {
                    let name = self.pool.numbered(&prefix, index);
                    let mut object =
                        future_pod(name, index, spec.clone(), &template, membership.clone());
                    end_by(&mut object, deadline);
                    self.add_pod(object, None);
                }
            }
        }
    }
}

fn still_to_create(job: &BatchJob, pods: &[&PodObject]) -> u32 {
    let count = |test: fn(&PodObject) -> bool| pods.iter().filter(|pod| test(pod)).count() as u32;
    let succeeded = count(|pod| pod.pod.phase == PodPhase::Succeeded).max(job.succeeded);
    let wanted = match job.completions {
        Some(completions) => completions.saturating_sub(succeeded).min(job.parallelism),
        // The first success of a work queue tells the others to drain.
        None if succeeded > 0 => 0,
        None => job.parallelism,
    };
    wanted.saturating_sub(count(|pod| !pod.has_ended() && !pod.pod.terminating))
}

/// A Job's deadline counts from before any of its pods starts, so it bounds each of them too.
fn end_by(pod: &mut PodObject, deadline: Option<Duration>) {
    pod.deadline = pod.deadline.into_iter().chain(deadline).min();
}
