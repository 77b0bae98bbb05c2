//! A Volcano Job with the PodGroup and pods that were made from it, and the pods still to come.

use std::sync::Arc;

use gangplank_model::{Job, Name, PodGroup, PodSpec, Task, Time};
use gangplank_validate::PARTITION_LABEL;
use hashbrown::{HashMap, HashSet};

use super::future::{future_pod, named_after};
use super::gangs::{Gangs, block};
use super::report::{Purpose, Settled};
use crate::object::{Membership, Origin, Owner, PodObject, Template, VolcanoJob};

type Pods = Vec<Settled<PodObject>>;

/// The pods of one task.
struct Roll {
    /// Their names, less the index.
    prefix: String,
    wanted: u32,
    /// The indexes that are in the input.
    existing: HashSet<u32>,
    /// How many more are in the input under names that the controller would not give.
    otherwise_named: usize,
}

/// An edited copy of a stored Job keeps its PodGroup and its place in line.
pub(super) fn inherit(edited: &mut VolcanoJob, stored: &VolcanoJob) {
    edited.stored_group.clone_from(&stored.stored_group);
    if edited.job.terms.created == Some(Time::MAX) {
        edited.job.terms.created = stored.job.terms.created;
    }
}

impl Gangs<'_> {
    pub(super) fn add_volcano_jobs(&mut self, mut jobs: Vec<Settled<VolcanoJob>>, pods: &mut Pods) {
        if jobs.is_empty() {
            return;
        }
        self.expect_jobs(jobs.len());
        self.join_pod_groups(&mut jobs);
        let members = self.claim_pods(&jobs, pods);
        for (job, members) in jobs.into_iter().zip(members) {
            self.add_volcano_job(job, &members, pods);
        }
        pods.retain(|pod| !self.dropped.contains(&pod.origin.name));
    }

    /// Renames each Job after its PodGroup, and takes what only that knows.
    fn join_pod_groups(&mut self, jobs: &mut [Settled<VolcanoJob>]) {
        let mut owned =
            Vec::from_iter(self.groups.iter().filter(|group| group.body.owner.is_some()));
        owned.sort_by_key(|group| group.body.group.terms.created);
        let newest: HashMap<_, _> =
            owned.into_iter().map(|group| (&group.body.owner, group)).collect();
        let names = Vec::from_iter(jobs.iter().map(|job| job.origin.name.clone()));
        let mut taken = HashSet::with_capacity(jobs.len());
        for Settled { origin, fault, body: VolcanoJob { job, stored_group, .. } } in jobs {
            let made = stored_group.as_ref().and_then(|name| self.declared(name));
            let made = made.or_else(|| newest.get(&Some(origin.name.clone())).copied());
            let free = |name: &Name| names.binary_search(name).is_err() && !taken.contains(name);
            if let Some(group) = made
                .filter(|group| free(&group.origin.name))
                .or_else(|| self.declared(&origin.name))
            {
                let (terms, known) = (&mut job.terms, &group.body.group.terms);
                (terms.blocked_since, terms.started) = (known.blocked_since, known.started);
                terms.created = known.created.filter(|&time| time != Time::MAX).or(terms.created);
                terms.protected |= known.protected;
                *fault = fault.take().or_else(|| group.fault.clone());
                job.name = group.origin.name.clone();
            }
            taken.insert(job.name.clone());
        }
        drop(newest);
        self.taken = taken;
    }

    /// The positions of each Job's pods, by the group or the owner that they name.
    fn claim_pods(&self, jobs: &[Settled<VolcanoJob>], pods: &Pods) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); jobs.len()];
        if pods.is_empty() {
            return members;
        }
        let mut by_name = HashMap::with_capacity(jobs.len());
        for (at, job) in jobs.iter().enumerate() {
            let aliases = job.body.stored_group.iter().chain([&job.origin.name]);
            by_name.extend(
                aliases.filter(|name| self.declared(name).is_none()).map(|name| (name, at)),
            );
        }
        by_name.extend(jobs.iter().enumerate().map(|(at, job)| (&job.body.job.name, at)));
        let by_owner = |owner: &Name| jobs.binary_search_by(|job| job.origin.name.cmp(owner)).ok();
        for (position, pod) in pods.iter().enumerate() {
            let job = match (&pod.body.membership, &pod.body.owner) {
                (Membership::Group(group), _) if by_name.contains_key(group) => {
                    by_name.get(group).copied()
                }
                (Membership::Group(group), _) if self.declared(group).is_some() => None,
                (_, Some(Owner::Volcano(owner))) => by_owner(owner),
                _ => None,
            };
            if let Some(at) = job {
                members[at].push(position);
            }
        }
        members
    }

    fn add_volcano_job(&mut self, read: Settled<VolcanoJob>, members: &[usize], pods: &mut Pods) {
        let Settled { origin, fault, body: mut read } = read;
        self.catalog.complete_terms(&mut read.job.terms, read.class.as_ref());
        for &at in members {
            pods[at].body.membership = Membership::Group(read.job.name.clone());
        }
        let roster = match fault.map_or_else(|| self.take_roll(&origin, &read, members, pods), Err)
        {
            Ok(roster) => roster,
            Err(fault) => return self.made.push(block(stand_in(read.job), Some(fault))),
        };
        let VolcanoJob { mut job, templates, .. } = read;
        for ((task, template), roll) in job.tasks.iter_mut().zip(&templates).zip(roster) {
            self.catalog.complete_spec(&mut task.spec, &template.open, self.pool);
            if self.report.purpose == Purpose::Plan {
                self.add_future_pods(&job.name, task, template, &roll);
            }
        }
        self.jobs.push(job);
    }

    /// Finds the pods that each task has, or the error that sets the Job aside.
    fn take_roll(
        &mut self,
        origin: &Origin,
        read: &VolcanoJob,
        members: &[usize],
        pods: &mut Pods,
    ) -> Result<Vec<Roll>, Name> {
        let mut unmatched: HashSet<usize> = members.iter().copied().collect();
        let mut roster = Vec::with_capacity(read.job.tasks.len());
        for (task, template) in read.job.tasks.iter().zip(&read.templates) {
            let prefix = [&origin.name, "-", &task.name, "-"].concat();
            let wanted = if read.creates_pods { task.replicas } else { 0 };
            let mut existing = HashSet::new();
            for (at, index) in named_after(&prefix, pods) {
                let (is_member, pod) = (unmatched.remove(&at), &mut pods[at]);
                if !is_member && index >= wanted {
                    continue;
                }
                if !is_member
                    && (matches!(pod.body.membership, Membership::Group(_))
                        || pod.body.owner.is_some())
                {
                    return Err(self.name_taken(origin, &pod.origin.name));
                }
                existing.insert(index);
                pod.body.membership = Membership::Group(read.job.name.clone());
                (pod.body.pod.task, pod.body.pod.index) = (task.name.clone(), index);
                if is_superseded(pod, origin) && index < task.replicas {
                    (pod.body.pod.spec, pod.body.open) =
                        (self.spec_at(task, template, index), template.open.clone());
                } else if is_superseded(pod, origin) {
                    self.dropped.insert(pod.origin.name.clone());
                }
            }
            roster.push(Roll { prefix, wanted, existing, otherwise_named: 0 });
        }
        self.reserve(origin, roster.iter().map(|roll| (roll.prefix.as_str(), roll.wanted)))?;
        if unmatched.is_empty() {
            return Ok(roster);
        }
        let positions: HashMap<_, _> =
            read.job.tasks.iter().map(|task| &task.name).zip(0usize..).collect();
        for pod in unmatched.iter().map(|&at| &pods[at]) {
            if is_superseded(pod, origin) {
                self.dropped.insert(pod.origin.name.clone());
            } else if let Some(&at) = positions.get(&pod.body.pod.task) {
                let count = &mut roster[at].otherwise_named;
                *count = count.saturating_add((!pod.body.pod.terminating).into());
            }
        }
        Ok(roster)
    }

    /// The spec of one pod before it is completed. Only pod rules can tell partitions apart, so
    /// without any, all the pods of a task share one.
    fn spec_at(&mut self, task: &Task, template: &Template, index: u32) -> Arc<PodSpec> {
        match partition_of(task, index) {
            Some(id) => self
                .pool
                .specs
                .share(PodSpec::clone(&template.spec).label(PARTITION_LABEL, id.to_string())),
            None => template.spec.clone(),
        }
    }

    fn add_future_pods(&mut self, group: &Name, task: &Task, template: &Template, roll: &Roll) {
        let missing = (0..roll.wanted).filter(|index| !roll.existing.contains(index));
        let (mut spec, mut partition) = (task.spec.clone(), None);
        for index in missing.skip(roll.otherwise_named) {
            if partition != partition_of(task, index) {
                (spec, partition) =
                    (self.spec_at(task, template, index), partition_of(task, index));
                self.catalog.complete_spec(&mut spec, &template.open, self.pool);
            }
            let mut object = future_pod(
                self.pool.numbered(&roll.prefix, index),
                index,
                spec.clone(),
                template,
                Membership::Group(group.clone()),
            );
            object.pod.task = task.name.clone();
            self.add_pod(object, None);
        }
    }
}

/// A Job that was written or edited says what becomes of its stored pods that have not started.
fn is_superseded(pod: &Settled<PodObject>, job: &Origin) -> bool {
    job.uid.is_none()
        && pod.origin.uid.is_some()
        && pod.body.pod.node.is_none()
        && !pod.body.has_ended()
}

fn partition_of(task: &Task, index: u32) -> Option<u32> {
    task.spec.pod_rules.as_ref().and(index.checked_div(task.partitions.as_ref()?.size))
}

/// The group that holds the bound pods of a Job that is set aside.
fn stand_in(job: Job) -> PodGroup {
    let replicas = job.tasks.iter().fold(0, |sum: u32, task| sum.saturating_add(task.replicas));
    let minimum = job.min_available.filter(|&minimum| minimum > 0).unwrap_or(replicas);
    let mut group = PodGroup::new(job.name, minimum.max(1));
    group.terms = job.terms;
    group
}
