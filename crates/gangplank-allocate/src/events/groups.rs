//! Jobs and pod groups arriving, changing and going.

use foldhash::HashSet;
use gangplank_model::{Job, Name, PodGroup, Terms};
use gangplank_validate::{check_group, check_job};

use super::accept;
use crate::ids::{GroupId, PodId, QueueId};
use crate::state::{NewPod, State};
use crate::store::{Details, Group, JobDetails, Kind, Status};
use crate::{Error, EvictionCause};

/// Whether the terms say no more than every group has fields for.
#[inline]
fn are_common(terms: &Terms) -> bool {
    terms.run_time.is_none()
        && terms.topology.is_none()
        && terms.blocker.is_none()
        && terms.min_resources.is_empty()
        && !(terms.protected || terms.indivisible || terms.never_evicts)
}

impl State {
    #[inline]
    pub(crate) fn upsert_group(&mut self, group: &PodGroup) -> Result<(), Error> {
        accept(check_group(group))?;
        self.make_columns(&group.name, [&group.terms.min_resources].into_iter())?;
        let is_common = are_common(&group.terms)
            && group.min_task_member.is_empty()
            && group.sub_groups.is_empty();
        let details = (!is_common).then(|| {
            let (min_task_member, sub_groups) =
                (group.min_task_member.clone(), group.sub_groups.clone());
            Box::new(Details { min_task_member, sub_groups, ..Details::default() })
        });
        self.define(&group.name, Kind::PodGroup, group.min_member, &group.terms, details);
        Ok(())
    }

    pub(crate) fn submit(&mut self, job: &Job) -> Result<(), Error> {
        accept(check_job(job))?;
        let requests = || job.tasks.iter().map(|task| &task.spec.request);
        self.make_columns(&job.name, requests().chain([&job.terms.min_resources]))?;
        let tasks = job.tasks.iter().filter(|_| !job.watched);
        let places = tasks.flat_map(|task| (0..task.replicas).map(move |index| (task, index)));
        let pods: Vec<_> =
            places.map(|(task, index)| (job.pod_name(task, index), task, index)).collect();
        for (name, ..) in &pods {
            let Some(owner) = self
                .store
                .pods
                .find(name)
                .map(|pod| self.store.member(self.store.pods[pod].cohort).group)
            else {
                continue;
            };
            if owner != Some(&job.name) {
                return Err(Error::PodNameTaken {
                    job: job.name.clone(),
                    pod: name.clone(),
                    owner: owner.cloned(),
                });
            }
        }
        requests().for_each(|request| drop(self.store.columns.row(request)));
        let details = Box::new(Details { job: Some(JobDetails::new(job)), ..Details::default() });
        let group = self.define(
            &job.name,
            Kind::Job,
            job.min_available.unwrap_or(0),
            &job.terms,
            Some(details),
        );
        if job.watched {
            return Ok(());
        }
        let mut others: HashSet<_> = self.store.pods_of(group, |_| true).into_iter().collect();
        for (name, task, index) in pods {
            let new = NewPod { group: Some(group), task: &task.name, index, spec: &task.spec };
            let (pod, is_new) = self.find_or_add_pod(&name, new, Status::Pending);
            self.store.pods[pod].is_owned = true;
            if !is_new {
                others.remove(&pod);
                self.adopt(pod, new);
            }
        }
        others.into_iter().for_each(|pod| self.retire(pod));
        Ok(())
    }

    /// Brings a pod in line with its task. One that has started keeps its spec.
    fn adopt(&mut self, id: PodId, new: NewPod<'_>) {
        let (pod, cohort) = (&self.store.pods[id], self.store.cohort_of(id));
        let has_started = pod.status.is_bound() || pod.status == Status::Succeeded;
        let spec = if has_started { cohort.spec.clone() } else { new.spec.clone() };
        let new = NewPod { spec: &spec, ..new };
        let is_changed = !new.is_like(cohort) || pod.index != new.index;
        if !has_started && (is_changed || pod.status != Status::Nominated) {
            self.note_loss(id);
            self.set_status(id, Status::Pending, None);
        }
        if is_changed {
            self.redefine_pod(id, new);
        }
    }

    /// Takes a pod from a job that no longer has a place for it.
    fn retire(&mut self, pod: PodId) {
        self.store.pods[pod].is_owned = true;
        match self.store.pods[pod].status {
            Status::Bound | Status::Running => self.evict(pod, EvictionCause::Cancelled),
            Status::Leaving | Status::Stuck => {}
            _ => {
                self.note_loss(pod);
                self.remove_pod(pod);
            }
        }
    }

    #[inline]
    fn define(
        &mut self,
        name: &Name,
        kind: Kind,
        minimum: u32,
        terms: &Terms,
        mut details: Option<Box<Details>>,
    ) -> GroupId {
        if let Some(details) = &mut details {
            details.min_resources = self.store.columns.row(&terms.min_resources);
            details.terms = terms.clone();
        }
        let id = self.group_named(name);
        let queue = terms.queue.as_ref().map_or(QueueId::DEFAULT, |queue| self.queue_named(queue));
        self.set_queue_of(id, queue);
        let group = &mut self.store.groups[id];
        let was_job = group.kind == Kind::Job;
        (group.kind, group.stated_minimum, group.stated_priority, group.details) =
            (kind, minimum, terms.priority, details);
        group.created = terms.created.or(group.created);
        group.started = terms.started.or(group.started);
        // The host's time may be the echo of a status that we gave it.
        group.blocked_since = group.blocked_since.or(terms.blocked_since);
        if (was_job || kind == Kind::Job) && !group.cohorts.is_empty() {
            self.refile_pods(id);
        }
        // It may have named a new resource, which queues then have a share of.
        self.quota.demand_changed();
        self.touch(id);
        self.news.any = true;
        id
    }

    /// Files a group's pods anew after its job changed.
    fn refile_pods(&mut self, id: GroupId) {
        for pod in self.store.pods_of(id, |_| true) {
            let group = &self.store.groups[id];
            self.store.pods[pod].is_owned &=
                group.owning_job().is_some() || group.kind == Kind::Missing;
            let (cohort, index) = (self.store.cohort_of(pod), self.store.pods[pod].index);
            if cohort.partition != group.partition_of(&cohort.task, index) {
                let (task, spec) = (cohort.task.clone(), cohort.spec.clone());
                self.redefine_pod(pod, NewPod { group: Some(id), task: &task, index, spec: &spec });
            }
        }
    }

    pub(crate) fn remove_group(&mut self, name: &str) {
        let Some(id) =
            self.store.groups.find(name).filter(|&id| self.store.groups[id].kind != Kind::Missing)
        else {
            return;
        };
        if self.store.groups[id].owning_job().is_some() {
            self.store.pods_of(id, |_| true).into_iter().for_each(|pod| self.retire(pod));
        }
        // The pods that are left go on counting against its queue.
        let group = &mut self.store.groups[id];
        let Group { name, queue, cohorts, standing, unsettled, unseated, .. } =
            std::mem::take(group);
        *group = Group { name, queue, cohorts, standing, unsettled, unseated, ..Group::default() };
        self.timers.bars.remove(&id);
        self.reserved.streaks.remove(&id);
        self.refile_pods(id);
        self.touch(id);
        self.news.any = true;
    }
}
