//! Adding, changing and removing nodes.

use gangplank_model::{Name, Node};

use super::State;
use crate::ids::{NodeId, Row};
use crate::store::NodeSlot;

impl State {
    #[inline]
    pub(crate) fn node_named(&mut self, name: &Name) -> NodeId {
        let missing = || NodeSlot { name: name.clone(), ..NodeSlot::default() };
        self.store.nodes.find_or_insert(name, missing).0
    }

    /// Defines a node, or takes its definition away. Its pods stay.
    #[inline]
    pub(crate) fn set_node(&mut self, id: NodeId, node: Option<&Node>) {
        let slot = &mut self.store.nodes[id];
        if slot.node.as_ref() == node {
            return;
        }
        if slot.node.is_some() {
            self.quota.total_mut().sub_rows(&slot.offered(), 1);
        }
        match node {
            Some(node) => slot.define(node, &mut self.store.columns),
            None => (slot.node, slot.rank, slot.allocatable) = (None, None, Row::default()),
        }
        self.quota.total_mut().add_rows(&slot.offered(), 1);
        self.network_changed();
        self.assume_devices_on(id);
        self.forget_node_if_unused(id);
    }

    /// Notes that nodes or domains changed, which bears on every index and every waiting group.
    #[inline]
    pub(crate) fn network_changed(&mut self) {
        self.index.nodes_changed();
        (self.news.any, self.news.for_all) = (true, true);
    }

    #[inline]
    pub(crate) fn forget_node_if_unused(&mut self, id: NodeId) {
        if self.store.nodes.get(id).is_some_and(|slot| slot.node.is_none() && slot.pods.is_empty())
        {
            self.store.nodes.remove(id);
        }
    }

    /// Notes that the host, not a plan, changed the pods or the devices of a node.
    #[inline]
    pub(crate) fn assume_devices_on(&mut self, id: NodeId) {
        let slot = &self.store.nodes[id];
        if !slot.pods.is_empty() && slot.node.as_ref().is_some_and(|node| node.devices.is_some()) {
            self.unpinned.insert(id);
            self.index.node_use_changed(&self.store, id, true);
            self.news.node_freed(id);
        }
    }

    /// Records the devices that are assumed for pods, so that they do not shift under a plan.
    pub(crate) fn pin_devices(&mut self) {
        while let Some(node) = self.unpinned.pop_first() {
            if self.store.nodes.get(node).is_some() {
                let in_use = self.store.devices_in_use(node);
                in_use
                    .into_iter()
                    .for_each(|(pod, devices)| self.store.pods[pod].devices = devices);
            }
        }
    }
}
