//! Pods arriving, and what becomes of them.

use std::time::Duration;

use gangplank_model::{Incarnation, Pod, PodPhase};
use gangplank_validate::check_pod;
use serde::{Deserialize, Serialize};

use super::accept;
use crate::ids::PodId;
use crate::state::{Bar, NewPod, State};
use crate::store::{PodSlot, Status};
use crate::{Error, EvictionCause};

/// What became of a pod.
///
/// ```
/// # use gangplank_allocate::{PodEvent, Scheduler};
/// # use gangplank_model::{Job, Node, Task, Time};
/// # let mut scheduler = Scheduler::default();
/// # scheduler.upsert_node(&Node::new("n1", "cpu=8".parse()?))?;
/// # scheduler.submit(&Job::new("a").task(Task::new("worker", 1, "cpu=4".parse()?)))?;
/// for binding in scheduler.cycle(Time::from_secs(0)).bindings() {
///     scheduler.report(&binding.pod, binding.incarnation, PodEvent::Running);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum PodEvent {
    /// The bind failed, and the pod is pending again.
    BindFailed {
        /// For how long its group may not use that node, from the next cycle on.
        bar_node_for: Option<Duration>,
    },
    /// It has started.
    Running,
    /// It ended well.
    Succeeded,
    /// It ended badly. A job's pod is placed again.
    Failed,
    /// The eviction was refused. The pod stays, and is left alone for the release timeout, or until
    /// a disruption budget allows more.
    EvictionFailed,
    /// It no longer exists. A job's pod is placed again, unless it had succeeded.
    Gone,
}

#[inline]
fn status_of(pod: &Pod) -> Status {
    match (pod.phase, &pod.node) {
        (PodPhase::Failed, _) | (PodPhase::Succeeded, _) | (_, None) if pod.terminating => {
            Status::Failed
        }
        (PodPhase::Failed, _) => Status::Failed,
        (PodPhase::Succeeded, _) => Status::Succeeded,
        (_, Some(_)) if pod.terminating => Status::Leaving,
        (PodPhase::Running, Some(_)) => Status::Running,
        (_, Some(_)) => Status::Bound,
        (PodPhase::Gated, None) => Status::Gated,
        _ if pod.nominated_node.is_some() && pod.group.is_some() => Status::Nominated,
        _ => Status::Pending,
    }
}

impl State {
    #[inline]
    pub(crate) fn upsert_pod(&mut self, pod: &Pod) -> Result<(), Error> {
        // Pods come in runs that share a spec, which is then checked and looked up once.
        let last = self
            .last_cohort_with(&pod.spec)
            .filter(|_| !pod.name.is_empty())
            .map(|cohort| cohort.group);
        if last.is_none() {
            self.check_spec_of(pod)?;
        }
        let same_group = last
            .flatten()
            .filter(|&group| Some(&self.store.groups[group].name) == pod.group.as_ref());
        let group = same_group.or_else(|| Some(self.group_named(pod.group.as_ref()?)));
        let new = NewPod { group, task: &pod.task, index: pod.index, spec: &pod.spec };
        if let Some(job) = group.and_then(|group| self.store.groups[group].owning_job()) {
            return Err(Error::OwnedByJob { pod: pod.name.clone(), job: job.job.name.clone() });
        }
        let status = status_of(pod);
        let (id, is_new) =
            self.find_or_add_pod(&pod.name, new, status.hold().map_or(status, |_| Status::Pending));
        if !is_new {
            group.into_iter().for_each(|group| self.touch(group));
            return self.update_pod(id, pod, new, status);
        }
        self.store.pods[id].incarnation = pod.incarnation;
        self.news.any = true;
        if status.hold().is_some() {
            self.put(id, pod, status);
        }
        Ok(())
    }

    #[inline(never)]
    fn check_spec_of(&mut self, pod: &Pod) -> Result<(), Error> {
        accept(check_pod(pod))?;
        self.make_columns(&pod.name, [&pod.spec.request].into_iter())
    }

    /// Puts a pod where the host says that it is.
    #[inline(never)]
    fn put(&mut self, id: PodId, pod: &Pod, status: Status) {
        let named = if status == Status::Nominated { &pod.nominated_node } else { &pod.node };
        let node =
            named.as_ref().filter(|_| status.hold().is_some()).map(|name| self.node_named(name));
        let stays = node == self.store.pods[id].node;
        self.set_status(id, status, node);
        let slot = &mut self.store.pods[id];
        slot.ran |= pod.phase == PodPhase::Running && status.is_bound();
        slot.is_orphaned = false;
        if let Some(node) =
            node.filter(|_| !stays || (!pod.devices.is_empty() && pod.devices != slot.devices))
        {
            slot.devices = pod.devices;
            self.assume_devices_on(node);
            self.news.any = true;
        }
    }

    #[inline(never)]
    fn update_pod(
        &mut self,
        id: PodId,
        pod: &Pod,
        new: NewPod<'_>,
        told: Status,
    ) -> Result<(), Error> {
        let PodSlot { status: known, node, incarnation, is_owned, is_orphaned, index, .. } =
            self.store.pods[id];
        if let Some(job) = self.store.member(self.store.pods[id].cohort).group.filter(|_| is_owned)
        {
            return Err(Error::OwnedByJob { pod: pod.name.clone(), job: job.clone() });
        }
        let is_successor = incarnation != pod.incarnation;
        let node_is_back = || {
            pod.node
                .as_ref()
                .and_then(|n| self.store.nodes.find(n))
                .is_some_and(|n| self.store.nodes[n].node.is_some())
        };
        let status = match told {
            _ if is_successor || (is_orphaned && node_is_back()) => told,
            // A nomination that the host tells of is only the echo of ours.
            Status::Nominated => known.max(Status::Pending),
            // It was deleted before our bind was seen, and may still have reached the node.
            Status::Failed if pod.phase < PodPhase::Succeeded && known.is_bound() => {
                known.max(Status::Leaving)
            }
            _ if known >= Status::Succeeded => known,
            _ => known.max(told),
        };
        // A nomination was made for its old group.
        let is_regrouped = !is_successor && new.group != self.store.cohort_of(id).group;
        let status =
            if is_regrouped && status == Status::Nominated { Status::Pending } else { status };
        if is_successor || (status != known && !status.is_placed()) {
            self.note_loss(id);
        }
        if is_successor {
            self.set_status(id, Status::Pending, None);
            self.store.pods[id].incarnation = pod.incarnation;
        }
        let is_changed = !new.is_like(self.store.cohort_of(id)) || index != new.index;
        if is_changed {
            self.redefine_pod(id, new);
            self.store.pods[id].node.into_iter().for_each(|node| self.assume_devices_on(node));
        }
        if is_successor
            || status.hold().is_none() && status != known
            || told.is_bound() && status.is_bound()
        {
            self.put(id, pod, status);
        } else {
            self.set_status(id, status, node);
        }
        self.news.any |= is_successor || is_changed || status != known;
        Ok(())
    }

    pub(crate) fn report(&mut self, name: &str, incarnation: Incarnation, event: PodEvent) {
        let Some(id) =
            self.store.pods.find(name).filter(|&id| self.store.pods[id].incarnation == incarnation)
        else {
            return;
        };
        let PodSlot { status, node, is_owned, ran, .. } = self.store.pods[id];
        // A job's pod keeps its last incarnation while it waits, so this report is a repeat.
        if is_owned && !status.is_bound() {
            return;
        }
        match (event, status) {
            (PodEvent::Running, Status::Bound) => self.set_status(id, Status::Running, node),
            (PodEvent::BindFailed { bar_node_for }, Status::Bound) => {
                if let Some(((lasts, node), group)) =
                    bar_node_for.zip(node).zip(self.store.cohort_of(id).group)
                {
                    let bars = self.timers.bars.entry(group).or_default();
                    let bar = Bar { node: self.store.nodes[node].name.clone(), lasts, until: None };
                    bars.retain(|known| known.node != bar.node);
                    bars.push(bar);
                }
                self.end(id, Some(Status::Pending));
            }
            (PodEvent::BindFailed { .. }, Status::Leaving | Status::Stuck) if is_owned => {
                self.end(id, None)
            }
            (PodEvent::Succeeded, _) if status < Status::Succeeded => {
                self.end(id, Some(Status::Succeeded))
            }
            (PodEvent::Failed, _) if status < Status::Succeeded => {
                self.end(id, Some(Status::Failed))
            }
            (PodEvent::Gone, _) => self.end(id, None),
            (PodEvent::EvictionFailed, Status::Leaving | Status::Stuck) => {
                self.set_status(id, if ran { Status::Running } else { Status::Bound }, node);
                match is_owned && !self.has_place(id) {
                    true => self.evict(id, EvictionCause::Cancelled),
                    false => self.timers.restart(id, true),
                }
            }
            _ => return,
        }
        self.news.any = true;
    }

    /// Whether a job still has a place for its pod.
    pub(super) fn has_place(&self, pod: PodId) -> bool {
        let cohort = self.store.cohort_of(pod);
        let task = cohort
            .group
            .and_then(|group| self.store.groups[group].owning_job()?.task(&cohort.task));
        // A pod that the host gave before the job came may have a task and an index, but not the
        // name.
        let PodSlot { name, index, .. } = &self.store.pods[pod];
        let number = || {
            let job = &self.store.groups[cohort.group?].name;
            let rest = name.strip_prefix(job.as_str())?.strip_prefix('-')?;
            rest.strip_prefix(cohort.task.as_str())?.strip_prefix('-')?.parse().ok()
        };
        task.is_some_and(|task| *index < task.replicas) && number() == Some(*index)
    }

    /// Takes a pod off its node, and leaves it with a status or removes it.
    fn end(&mut self, id: PodId, status: Option<Status>) {
        if status != Some(Status::Succeeded) || self.store.pods[id].status == Status::Nominated {
            self.note_loss(id);
        }
        match (self.store.pods[id].is_owned, status) {
            (true, _) if !self.has_place(id) => self.remove_pod(id),
            (true, None | Some(Status::Pending | Status::Failed)) => self.requeue(id),
            (_, Some(status)) => self.set_status(id, status, None),
            (false, None) => self.remove_pod(id),
        }
    }

    /// Makes a job's pod pending again, as its task now describes it.
    pub(super) fn requeue(&mut self, id: PodId) {
        self.set_status(id, Status::Pending, None);
        let cohort = self.store.cohort_of(id);
        let task = cohort
            .group
            .and_then(|group| self.store.groups[group].owning_job()?.task(&cohort.task));
        if let Some(task) = task.filter(|task| task.spec != cohort.spec).cloned() {
            let (group, index) = (cohort.group, self.store.pods[id].index);
            self.redefine_pod(id, NewPod { group, task: &task.name, index, spec: &task.spec });
        }
    }

    pub(super) fn lose_node(&mut self, id: PodId) {
        let pod = &mut self.store.pods[id];
        let is_nominated = pod.status == Status::Nominated;
        pod.is_orphaned = !is_nominated && !pod.is_owned;
        self.end(id, Some(if is_nominated { Status::Pending } else { Status::Failed }));
        self.news.any = true;
    }
}
