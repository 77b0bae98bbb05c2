//! Adding, changing and removing queues.

use gangplank_model::{Name, Queue};

use super::State;
use crate::ids::QueueId;
use crate::store::{QueueSlot, lists_of};

impl State {
    #[inline]
    pub(crate) fn queue_named(&mut self, name: &Name) -> QueueId {
        let missing = || QueueSlot { name: name.clone(), queue: None, groups: 0 };
        let (queue, is_new) = self.store.queues.find_or_insert(name, missing);
        if is_new {
            self.quota.queues_changed();
        }
        queue
    }

    /// Defines a queue, or takes its definition away.
    pub(crate) fn set_queue(&mut self, id: QueueId, queue: Option<&Queue>) {
        let slot = &mut self.store.queues[id];
        let built_in = || (id < QueueId::UNKNOWN).then(|| Queue::new(&slot.name));
        let queue = queue.cloned().or_else(built_in);
        if slot.queue == queue {
            return;
        }
        queue.iter().flat_map(lists_of).for_each(|list| drop(self.store.columns.row(list)));
        slot.queue = queue;
        self.quota.queues_changed();
        (self.news.any, self.news.for_all) = (true, true);
        self.forget_queue_if_unused(id);
    }

    pub(super) fn forget_queue_if_unused(&mut self, id: QueueId) {
        let slot = &self.store.queues[id];
        if id > QueueId::UNKNOWN && slot.groups == 0 && slot.queue.is_none() {
            self.store.queues.remove(id);
            self.quota.queues_changed();
        }
    }
}
