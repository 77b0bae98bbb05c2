//! Adding, moving and removing pods.

use std::sync::Arc;

use gangplank_model::{DeviceSet, Incarnation, Name, PodSpec};

use super::State;
use crate::ids::{CohortId, GroupId, NodeId, PodId};
use crate::store::{Cohort, Hold, PodSlot, Status, pod_request};

/// What a pod is, apart from its name and how far it has come.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NewPod<'a> {
    pub group: Option<GroupId>,
    pub task: &'a Name,
    pub index: u32,
    pub spec: &'a Arc<PodSpec>,
}

impl NewPod<'_> {
    #[inline(always)]
    pub(crate) fn is_like(&self, cohort: &Cohort) -> bool {
        cohort.group == self.group && cohort.task == *self.task && cohort.spec == *self.spec
    }
}

impl State {
    /// The cohort that took the last pod, if it has this very spec.
    #[inline]
    pub(crate) fn last_cohort_with(&self, spec: &Arc<PodSpec>) -> Option<&Cohort> {
        self.store.cohorts.get(self.last_cohort).filter(|cohort| Arc::ptr_eq(&cohort.spec, spec))
    }

    #[inline(always)]
    fn cohort_for(&mut self, pod: NewPod<'_>) -> CohortId {
        let group = pod.group.map(|group| &self.store.groups[group]);
        let partition = group.map_or(0, |group| group.partition_of(pod.task, pod.index));
        let is_it = |cohort: &Cohort| cohort.partition == partition && pod.is_like(cohort);
        if group.is_none() || !self.store.cohorts.get(self.last_cohort).is_some_and(is_it) {
            self.last_cohort = self.other_cohort(pod, partition);
        }
        self.last_cohort
    }

    #[inline(never)]
    fn other_cohort(&mut self, pod: NewPod<'_>, partition: u32) -> CohortId {
        /// Looking further would make a group of unlike pods quadratic.
        const LATEST: usize = 4;
        let cohorts = pod.group.map_or(&[][..], |group| &self.store.groups[group].cohorts);
        for &id in &cohorts[cohorts.len().saturating_sub(LATEST)..] {
            if self.store.cohorts[id].partition == partition && pod.is_like(&self.store.cohorts[id])
            {
                return id;
            }
        }
        self.add_cohort(pod, partition)
    }

    fn add_cohort(&mut self, pod: NewPod<'_>, partition: u32) -> CohortId {
        let request = pod_request(self.store.columns.row(&pod.spec.request));
        let id = self.store.cohorts.insert(Cohort {
            group: pod.group,
            position_in_group: pod
                .group
                .map_or(0, |group| self.store.groups[group].cohorts.len() as u32),
            task: pod.task.clone(),
            partition,
            spec: pod.spec.clone(),
            request,
            filter: self.index.filters.acquire(pod.spec),
            is_unsupported: pod.spec.unsupported.is_some(),
            counts: Default::default(),
            pods: Default::default(),
            first_pending: Some(0),
        });
        pod.group.into_iter().for_each(|group| self.store.groups[group].cohorts.push(id));
        self.index.rules.add(&self.store, &self.index.layout, id);
        id
    }

    /// The pod of a name. If there is none it is added, and `true` says so.
    #[inline(always)]
    pub(crate) fn find_or_add_pod(
        &mut self,
        name: &Name,
        pod: NewPod<'_>,
        status: Status,
    ) -> (PodId, bool) {
        let (id, is_new) = self.store.pods.find_or_insert(name, || PodSlot {
            name: name.clone(),
            incarnation: Incarnation::default(),
            devices: DeviceSet::default(),
            cohort: CohortId::default(),
            index: pod.index,
            node: None,
            position_in_cohort: 0,
            position_on_node: 0,
            status,
            ran: false,
            just_bound: false,
            is_owned: false,
            is_orphaned: false,
        });
        if is_new {
            self.join(id, pod);
        }
        (id, is_new)
    }

    #[inline(always)]
    fn join(&mut self, id: PodId, new: NewPod<'_>) {
        let cohort_id = self.cohort_for(new);
        let (pods, cohort) = (&mut self.store.pods, &mut self.store.cohorts[cohort_id]);
        let pod = &mut pods[id];
        (pod.index, pod.cohort) = (new.index, cohort_id);
        pod.position_in_cohort = cohort.pods.len() as u32;
        let status = pod.status;
        if cohort.pods.last().is_some_and(|&last| pods[last].order() > pods[id].order()) {
            cohort.first_pending = None;
        }
        cohort.pods.push(id);
        self.post(cohort_id, status, None, 1, true);
        self.quota.demand_changed();
    }

    /// Takes a pod that has no node out of its cohort.
    fn leave(&mut self, id: PodId) {
        let PodSlot { cohort: cohort_id, status, position_in_cohort, .. } = self.store.pods[id];
        self.post(cohort_id, status, None, 1, false);
        self.quota.demand_changed();
        let cohort = &mut self.store.cohorts[cohort_id];
        cohort.pods.swap_remove(position_in_cohort as usize);
        if let Some(&moved) = cohort.pods.get(position_in_cohort as usize) {
            self.store.pods[moved].position_in_cohort = position_in_cohort;
            cohort.first_pending = None;
        }
        // The next pod to join takes the position at the end.
        cohort.first_pending =
            cohort.first_pending.map(|first| first.min(cohort.pods.len() as u32));
        if !cohort.pods.is_empty() {
            return;
        }
        let Cohort { group, position_in_group, filter, .. } = *cohort;
        if let Some(cohorts) = group.map(|group| &mut self.store.groups[group].cohorts) {
            cohorts.swap_remove(position_in_group as usize);
            if let Some(&moved) = cohorts.get(position_in_group as usize) {
                self.store.cohorts[moved].position_in_group = position_in_group;
            }
        }
        self.flush_to_queues();
        self.index.release_filter(filter);
        self.index.rules.remove(&self.store, cohort_id);
        self.store.cohorts.remove(cohort_id);
    }

    pub(crate) fn remove_pod(&mut self, pod: PodId) {
        self.set_status(pod, Status::Failed, None);
        self.leave(pod);
        self.store.pods.remove(pod);
    }

    /// Changes what a pod is, and keeps it where it is.
    pub(crate) fn redefine_pod(&mut self, id: PodId, new: NewPod<'_>) {
        let PodSlot { status, node, devices, ran, .. } = self.store.pods[id];
        self.move_pods(&[id], Status::Failed, None);
        self.leave(id);
        self.join(id, new);
        (self.store.pods[id].devices, self.store.pods[id].ran) = (devices, ran);
        self.move_pods(&[id], status, node);
    }

    /// Moves one pod for good, and lets go of what only its old place needed.
    #[inline]
    pub(crate) fn set_status(&mut self, pod: PodId, status: Status, node: Option<NodeId>) {
        let PodSlot { status: old_status, node: old_node, .. } = self.store.pods[pod];
        if (old_status, old_node) == (status, node) {
            return;
        }
        self.move_pods(&[pod], status, node);
        self.quota.demand_changed();
        if !status.is_bound() && (old_status.is_terminating() || self.timers.is_timed(pod)) {
            self.close_charges(pod);
        }
        if status == Status::Leaving || (old_status.is_bound() && !status.is_active()) {
            self.timers.restart(pod, status == Status::Leaving);
        } else if old_status.is_terminating() {
            self.timers.restart(pod, false);
        }
        if let Some(old_node) = old_node {
            self.forget_node_if_unused(old_node);
        }
    }

    /// Moves pods that have one cohort, status and node. A node is given exactly for a status with
    /// a hold.
    #[inline]
    pub(crate) fn move_pods(&mut self, pods: &[PodId], status: Status, node: Option<NodeId>) {
        let Some(&first) = pods.first() else { return };
        let PodSlot { cohort, status: old_status, node: old_node, .. } = self.store.pods[first];
        self.post(cohort, old_status, old_node, pods.len() as u32, false);
        for &id in pods {
            if old_node != node {
                self.change_node(id, node);
            }
            let pod = &mut self.store.pods[id];
            pod.ran = status == Status::Running || (pod.ran && status.is_bound());
            pod.status = status;
            if let (Status::Pending, Some(first)) =
                (status, &mut self.store.cohorts[cohort].first_pending)
            {
                *first = pod.position_in_cohort.min(*first);
            }
        }
        self.post(cohort, status, node, pods.len() as u32, true);
        let is_freed =
            old_node != node || (status.hold() != old_status.hold() && !status.is_active());
        if let Some(old_node) = old_node.filter(|_| is_freed) {
            self.news.node_freed(old_node);
            self.news.foreign_left |= self.store.cohorts[cohort].group.is_none();
        }
    }

    #[inline]
    fn change_node(&mut self, id: PodId, node: Option<NodeId>) {
        let PodSlot { node: old_node, position_on_node, .. } = self.store.pods[id];
        if let Some(old_node) = old_node {
            let pods = &mut self.store.nodes[old_node].pods;
            pods.swap_remove(position_on_node as usize);
            if let Some(&moved) = pods.get(position_on_node as usize) {
                self.store.pods[moved].position_on_node = position_on_node;
            }
        }
        let pod = &mut self.store.pods[id];
        pod.node = node;
        let Some(node) = node else { return pod.devices = DeviceSet::default() };
        pod.position_on_node = self.store.nodes[node].pods.len() as u32;
        self.store.nodes[node].pods.push(id);
    }

    /// Enters pods in every account and index, or takes them out.
    #[inline(always)]
    fn post(
        &mut self,
        id: CohortId,
        status: Status,
        node: Option<NodeId>,
        count: u32,
        enters: bool,
    ) {
        let cohort = &mut self.store.cohorts[id];
        let pods = if enters { count.cast_signed() } else { -count.cast_signed() };
        cohort.counts.change(status, pods);
        self.index.census.post(cohort, status, count, enters);
        if let Some(group) = cohort.group {
            self.post_to_queues(id, status, pods);
            self.touch(group);
        }
        if let Some((hold, node)) = status.hold().zip(node) {
            self.post_on_node(id, hold, node, pods);
        }
    }

    fn post_on_node(&mut self, id: CohortId, hold: Hold, node: NodeId, pods: i32) {
        let (cohort, slot) = (&self.store.cohorts[id], &mut self.store.nodes[node]);
        let foreign = cohort.group.is_none();
        if foreign {
            self.quota.total_mut().sub_rows(&slot.offered(), 1);
        }
        slot.held.post(hold, foreign, &cohort.request, pods.unsigned_abs(), pods > 0);
        if foreign {
            self.quota.total_mut().add_rows(&slot.offered(), 1);
        }
        if hold == Hold::Leaving {
            self.leaving_pods = self.leaving_pods.saturating_add_signed(pods as isize);
        }
        if let Some(rank) = slot.rank.filter(|_| self.index.layout.is_current) {
            self.index.rules.post(id, rank, (hold, foreign), pods);
        }
        self.index.node_use_changed(&self.store, node, foreign);
        self.hooks.pods_moved(&self.store, id, node, hold, pods);
    }

    /// The first `count` pending pods of a cohort.
    #[inline]
    pub(crate) fn first_pending(
        &mut self,
        id: CohortId,
        count: u32,
    ) -> impl Iterator<Item = PodId> {
        let (pods, cohort) = (&mut self.store.pods, &mut self.store.cohorts[id]);
        let from = cohort.first_pending.unwrap_or_else(|| {
            cohort.pods.sort_by(|&a, &b| pods[a].order().cmp(&pods[b].order()));
            cohort.pods.iter().zip(0..).for_each(|(&pod, at)| pods[pod].position_in_cohort = at);
            0
        }) as usize;
        let is_pending = |pod: &PodId| pods[*pod].status == Status::Pending;
        let from = from + cohort.pods[from..].iter().take_while(|pod| !is_pending(pod)).count();
        cohort.first_pending = Some(from as u32);
        let (pods, count) = (&*pods, count.min(cohort.count(Status::Pending)));
        let rest = cohort.pods[from..].iter().copied();
        rest.filter(move |&pod| pods[pod].status == Status::Pending).take(count as usize)
    }
}
