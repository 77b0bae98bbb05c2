//! The facts: nodes, queues, groups and pods, and where each pod is. No policy.
//!
//! Events may arrive in any order, so a node, queue or group has a slot as soon as something
//! names it, and keeps it until nothing does.

mod devices;
mod group;
mod node;
mod pod;
mod roster;

use std::collections::BTreeMap;

use gangplank_model::{DeviceSet, DisruptionBudget, Domain, Name, Queue};
use gangplank_resource::Resources;

pub(crate) use devices::DeviceRoom;
pub(crate) use group::{Details, Group, JobDetails, Kind, Presence, Standing};
pub(crate) use node::{Held, NodeSlot, View};
pub(crate) use pod::{Cohort, Counts, Hold, PodSlot, Status, pod_request};
pub(crate) use roster::{Owed, Roster, Seat};

use crate::ids::{CohortId, Columns, GroupId, HasName, Named, NodeId, PodId, QueueId, Slots, Sum};
use crate::{Binding, Capacity};

#[derive(Clone, Debug)]
pub(crate) struct Store {
    pub columns: Columns,
    pub nodes: Named<NodeId, NodeSlot>,
    pub queues: Named<QueueId, QueueSlot>,
    pub groups: Named<GroupId, Group>,
    pub cohorts: Slots<CohortId, Cohort>,
    pub pods: Named<PodId, PodSlot>,
    pub domains: BTreeMap<Name, Domain>,
    pub budgets: BTreeMap<Name, DisruptionBudget>,
}

#[derive(Clone, Debug)]
pub(crate) struct QueueSlot {
    pub name: Name,
    /// `None` while it is only named by groups.
    pub queue: Option<Queue>,
    pub groups: usize,
}

/// The amounts that a queue states.
pub(crate) fn lists_of(queue: &Queue) -> [&Resources; 3] {
    [queue.capability.limited(), &queue.guarantee, &queue.deserved]
}

impl HasName for QueueSlot {
    fn name(&self) -> &Name {
        &self.name
    }
}

impl Default for Store {
    fn default() -> Self {
        let mut queues = Named::default();
        for name in [Queue::ROOT, Queue::DEFAULT, ""] {
            let queue = (!name.is_empty()).then(|| Queue::new(name));
            queues.find_or_insert(name, || QueueSlot { name: name.into(), queue, groups: 0 });
        }
        let (columns, nodes, groups, cohorts, pods, domains, budgets) = Default::default();
        Self { columns, nodes, queues, groups, cohorts, pods, domains, budgets }
    }
}

impl Store {
    pub(crate) fn make_room(&mut self, Capacity { nodes, groups, pods }: Capacity) {
        /// Above any real cluster. A wrong guess must not take all memory.
        const MOST: usize = 1 << 22;
        self.nodes.make_room(nodes.min(MOST));
        self.groups.make_room(groups.min(MOST));
        self.cohorts.make_room(groups.saturating_add(groups / 2).min(pods).min(MOST));
        self.pods.make_room(pods.min(MOST));
    }

    #[inline]
    pub(crate) fn cohort_of(&self, pod: PodId) -> &Cohort {
        &self.cohorts[self.pods[pod].cohort]
    }

    #[inline]
    pub(crate) fn cohorts_of(&self, group: GroupId) -> impl Iterator<Item = &Cohort> + Clone {
        self.groups[group].cohorts.iter().map(|&cohort| &self.cohorts[cohort])
    }

    /// A group's pods whose status passes a test, in no fixed order.
    pub(crate) fn pods_of(&self, group: GroupId, keep: impl Fn(Status) -> bool) -> Vec<PodId> {
        let cohorts = self.cohorts_of(group).filter(|cohort| cohort.count_if(&keep) > 0);
        let pods = cohorts.flat_map(|cohort| cohort.pods.iter().copied());
        pods.filter(|&pod| keep(self.pods[pod].status)).collect()
    }

    /// What those pods ask for together.
    #[inline]
    pub(crate) fn request_of(&self, group: GroupId, keep: impl Fn(Status) -> bool) -> Sum {
        let mut sum = Sum::default();
        self.cohorts_of(group).for_each(|c| sum.add_rows(&c.request, c.count_if(&keep)));
        sum
    }

    /// What a group's active pods take from the cluster as it would be without other groups. On a
    /// node that other schedulers have overcommitted, that is less than they ask for.
    pub(crate) fn room_taken_alone(&self, group: GroupId) -> Sum {
        let mut by_node = BTreeMap::<NodeId, Sum>::new();
        for pod in self.pods_of(group, Status::is_active) {
            let Some(node) = self.pods[pod].node else { continue };
            by_node.entry(node).or_default().add_rows(&self.cohort_of(pod).request, 1);
        }
        let mut taken = Sum::default();
        for (node, mut asked) in by_node {
            asked.lower_to(&self.nodes[node].free(View::Empty).wide());
            taken.add(&asked);
        }
        taken
    }

    /// Sorts pods of one group by task, then as a task's pods are taken.
    pub(crate) fn sort_pods(&self, pods: &mut [PodId]) {
        pods.sort_by_key(|&pod| (&self.cohort_of(pod).task, self.pods[pod].order()));
    }

    /// Where a pod of a group is, in the host's names.
    #[inline]
    pub(crate) fn binding(&self, pod: PodId) -> Option<Binding> {
        let PodSlot { node, devices, .. } = self.pods[pod];
        Some(self.binding_to(pod, self.cohort_of(pod).group?, node?, devices))
    }

    #[inline(always)]
    pub(crate) fn binding_to(
        &self,
        pod: PodId,
        group: GroupId,
        node: NodeId,
        devices: DeviceSet,
    ) -> Binding {
        let (pod, task) = (&self.pods[pod], self.cohort_of(pod).task.clone());
        let (group, node) = (self.groups[group].name.clone(), self.nodes[node].name.clone());
        Binding {
            pod: pod.name.clone(),
            incarnation: pod.incarnation,
            group,
            task,
            index: pod.index,
            node,
            devices,
        }
    }

    /// The disruption budgets that evicting a pod would spend.
    pub(crate) fn budgets_over(&self, pod: PodId) -> impl Iterator<Item = &DisruptionBudget> {
        let (name, spec) = (&self.pods[pod].name, &self.cohort_of(pod).spec);
        self.budgets.values().filter(move |budget| {
            budget.namespace == spec.namespace
                && budget.selector.matches(&spec.labels)
                && !budget.disrupted.contains(name)
        })
    }
}
