//! A Volcano Job with the PodGroup and pods that were made from it, and the pods still to come.

use std::sync::Arc;

use gangplank_model::{Job, Name, PodGroup, PodSpec, Task, Time};
use gangplank_validate::PARTITION_LABEL;
use hashbrown::{HashMap, HashSet};

use super::gangs::{Gangs, block, future_pod, named_after};
use super::report::{Purpose, Settled};
use crate::object::{Membership, Owner, PodObject, Template, VolcanoJob};

type Pods = Vec<Settled<PodObject>>;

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
        self.join_pod_groups(&mut jobs);
        let members = self.claim_pods(&jobs, pods);
        let mut surplus = HashSet::new();
        for (job, members) in jobs.into_iter().zip(members) {
            self.add_volcano_job(job, members, pods, &mut surplus);
        }
        pods.retain(|pod| !surplus.contains(&pod.origin.name));
    }

    /// Renames each Job after its PodGroup, and takes what only that knows.
    fn join_pod_groups(&mut self, jobs: &mut [Settled<VolcanoJob>]) {
        let mut owned =
            Vec::from_iter(self.groups.iter().filter(|group| group.body.owner.is_some()));
        owned.sort_by_key(|group| group.body.group.terms.created);
        let newest: HashMap<_, _> =
            owned.into_iter().map(|group| (&group.body.owner, group)).collect();
        let names: HashSet<Name> = jobs.iter().map(|job| job.origin.name.clone()).collect();
        let mut taken = HashSet::new();
        for Settled { origin, fault, body: VolcanoJob { job, stored_group, .. } } in jobs {
            let made = stored_group.as_ref().and_then(|name| self.declared(name));
            let made = made.or_else(|| newest.get(&Some(origin.name.clone())).copied());
            let free = |name: &Name| !names.contains(name) && !taken.contains(name);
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
        let mut by_name = HashMap::new();
        for (at, job) in jobs.iter().enumerate() {
            let aliases = job.body.stored_group.iter().chain([&job.origin.name]);
            by_name.extend(
                aliases.filter(|name| self.declared(name).is_none()).map(|name| (name, at)),
            );
        }
        by_name.extend(jobs.iter().enumerate().map(|(at, job)| (&job.body.job.name, at)));
        let by_owner = |owner: &Name| jobs.binary_search_by(|job| job.origin.name.cmp(owner)).ok();
        let mut members = vec![Vec::new(); jobs.len()];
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

    fn add_volcano_job(
        &mut self,
        read: Settled<VolcanoJob>,
        members: Vec<usize>,
        pods: &mut Pods,
        surplus: &mut HashSet<Name>,
    ) {
        let Settled {
            origin,
            mut fault,
            body: VolcanoJob { mut job, templates, class, creates_pods, .. },
        } = read;
        self.catalog.complete_terms(&mut job.terms, class.as_ref());
        let mut unnamed: HashSet<usize> = members.iter().copied().collect();
        for &at in &members {
            pods[at].body.membership = Membership::Group(job.name.clone());
        }
        let batch = |task: &Task| {
            (
                format!("{}-{}-", origin.name.as_str(), task.name.as_str()),
                task.replicas * u32::from(creates_pods),
            )
        };
        let batches =
            if fault.is_none() { Vec::from_iter(job.tasks.iter().map(batch)) } else { Vec::new() };
        let mut existing = vec![HashSet::new(); batches.len()];
        for (position, (prefix, wanted)) in batches.iter().enumerate() {
            let (task, template) = (&job.tasks[position], &templates[position]);
            for (at, index) in named_after(prefix, pods) {
                let Settled { origin: pod_origin, body: object, .. } = &mut pods[at];
                if !unnamed.remove(&at) {
                    if index >= *wanted {
                        continue;
                    }
                    if matches!(object.membership, Membership::Group(_)) || object.owner.is_some() {
                        fault = fault.or_else(|| self.name_taken(&origin, &pod_origin.name));
                        continue;
                    }
                    object.membership = Membership::Group(job.name.clone());
                }
                existing[position].insert(index);
                (object.pod.task, object.pod.index) = (task.name.clone(), index);
                // A written Job says what the stored pods that have not started should become.
                if origin.uid.is_none()
                    && pod_origin.uid.is_some()
                    && object.pod.node.is_none()
                    && !object.has_ended()
                {
                    (object.pod.spec, object.open) =
                        (self.spec_at(task, template, index), template.open.clone());
                    surplus.extend((index >= task.replicas).then(|| pod_origin.name.clone()));
                }
            }
        }
        if let Some(fault) = fault.or_else(|| self.reserve(&origin, &batches)) {
            return self.made.push(block(stand_in(job), Some(fault)));
        }
        let mut otherwise_named: HashMap<Name, usize> = HashMap::new();
        for object in
            unnamed.iter().map(|&at| &pods[at].body).filter(|object| !object.pod.terminating)
        {
            *otherwise_named.entry_ref(&object.pod.task).or_default() += 1;
        }
        for (((task, template), (prefix, wanted)), existing) in
            job.tasks.iter_mut().zip(&templates).zip(batches).zip(existing)
        {
            self.catalog.complete_spec(&mut task.spec, &template.open, self.pool);
            if self.report.purpose == Purpose::Plan {
                let missing = (0..wanted).filter(|index| !existing.contains(index));
                let missing = missing.skip(otherwise_named.get(&task.name).copied().unwrap_or(0));
                self.add_future_pods(&job.name, task, template, &prefix, missing);
            }
        }
        self.jobs.push(job);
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

    fn add_future_pods(
        &mut self,
        group: &Name,
        task: &Task,
        template: &Template,
        prefix: &str,
        indexes: impl Iterator<Item = u32>,
    ) {
        let (mut spec, mut partition) = (task.spec.clone(), None);
        for index in indexes {
            if partition != partition_of(task, index) {
                (spec, partition) =
                    (self.spec_at(task, template, index), partition_of(task, index));
                self.catalog.complete_spec(&mut spec, &template.open, self.pool);
            }
            let mut object =
                future_pod(prefix, index, spec.clone(), template, Membership::Group(group.clone()));
            object.pod.task = task.name.clone();
            self.add_pod(object, None);
        }
    }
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
