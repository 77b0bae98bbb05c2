//! Answers about groups, queues and nodes. They change nothing that a cycle could notice.

mod changes;
mod forecast;
mod groups;

pub(crate) use changes::Told;
use gangplank_model::{Pod, PodPhase};
use gangplank_resource::{Amount, ResourceName, Resources};
pub(crate) use groups::Round;

use crate::ids::{Column, NodeId, PodId, QueueId, narrow};
use crate::state::State;
use crate::store::{Presence, Status, View};
use crate::{NodeStatus, QueueCondition, QueueStatus};

impl State {
    pub(crate) fn queue_conditions(&self, id: QueueId) -> Vec<QueueCondition> {
        let branch = self.quota.branch(id);
        let short =
            Some(branch.promised.beyond(&branch.guarantee)).filter(|short| !short.is_zero());
        let unmet = short.map(|short| QueueCondition::GuaranteeUnmet {
            shortfall: self.store.columns.resources(&short),
        });
        unmet
            .into_iter()
            .chain(branch.detached_at.clone().map(|parent| QueueCondition::Detached { parent }))
            .collect()
    }

    pub(crate) fn queue_status(&self, id: QueueId) -> Option<QueueStatus> {
        let (queue, branch) = (self.store.queues[id].queue.clone()?, self.quota.branch(id));
        let columns = &self.store.columns;
        let deserved = branch
            .deserved
            .iter()
            .map(|&(column, due)| (columns.name(column).clone(), Amount::new(narrow(due.floor()))));
        let deserved = deserved
            .filter(|(name, amount)| *amount > Amount::ZERO || queue.deserved.named(name).is_some())
            .collect();
        Some(QueueStatus {
            queue,
            allocated: columns.resources(&branch.account.allocated()),
            deserved,
            guaranteed: columns.resources(&branch.guarantee),
            running_groups: branch.account.running_groups(View::Later, Presence::Absent),
            waiting_groups: branch.account.waiting_groups,
            conditions: self.queue_conditions(id),
        })
    }

    pub(crate) fn node_status(&mut self, id: NodeId) -> Option<NodeStatus> {
        let (store, slot) = (&self.store, &self.store.nodes[id]);
        let (node, rank) = (slot.node.clone()?, slot.rank?);
        let mut free = self.index.room(store, View::Now).free[crate::ids::Id::index(rank)].wide();
        if node.allocatable.named(&ResourceName::PODS).is_none() {
            free.set(Column::PODS, 0);
        }
        let bound =
            slot.pods.iter().map(|&pod| &store.pods[pod]).filter(|pod| pod.status.is_bound());
        let mut pods: Vec<_> = bound.map(|pod| pod.name.clone()).collect();
        pods.sort();
        let free: Resources = store.columns.resources(&free);
        Some(NodeStatus { node, free, pods })
    }

    /// A pod as the host would describe it.
    pub(crate) fn pod(&self, id: PodId) -> Pod {
        let (slot, cohort) = (&self.store.pods[id], self.store.cohort_of(id));
        let mut pod = Pod::new(&slot.name, cohort.spec.clone())
            .task(&cohort.task)
            .index(slot.index)
            .incarnation(slot.incarnation);
        pod.group = self.store.member(slot.cohort).group.cloned();
        pod.phase = match slot.status {
            Status::Gated => PodPhase::Gated,
            Status::Succeeded => PodPhase::Succeeded,
            Status::Failed => PodPhase::Failed,
            _ if slot.ran => PodPhase::Running,
            _ => PodPhase::Pending,
        };
        (pod.terminating, pod.devices) = (slot.status.is_terminating(), slot.devices);
        let node = slot.node.map(|node| self.store.nodes[node].name.clone());
        *(if slot.status == Status::Nominated { &mut pod.nominated_node } else { &mut pod.node }) =
            node;
        pod
    }
}
