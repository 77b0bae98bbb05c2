//! Adding and removing groups, and moving them between the queues' accounts.

use gangplank_model::Name;

use super::State;
use crate::Config;
use crate::ids::{GroupId, QueueId};
use crate::store::{Group, Standing};

impl State {
    #[inline]
    pub(crate) fn group_named(&mut self, name: &Name) -> GroupId {
        let missing = || Group { name: name.clone(), queue: QueueId::UNKNOWN, ..Group::default() };
        self.store.groups.find_or_insert(name, missing).0
    }

    /// Moves a group, with all that it holds, to another queue's account.
    #[inline]
    pub(crate) fn set_queue_of(&mut self, group: GroupId, queue: QueueId) {
        let old = self.store.groups[group].queue;
        if old == queue {
            return;
        }
        self.post_group(group, false);
        self.store.groups[group].queue = queue;
        self.post_group(group, true);
        self.store.queues[queue].groups += usize::from(queue != QueueId::UNKNOWN);
        self.store.queues[old].groups -= usize::from(old != QueueId::UNKNOWN);
        self.forget_queue_if_unused(old);
    }

    #[inline(always)]
    fn post_group(&mut self, id: GroupId, enters: bool) {
        let Group { standing, ref cohorts, .. } = self.store.groups[id];
        if cohorts.is_empty() && standing == Standing::default() {
            return;
        }
        self.post_holdings(id, enters);
    }

    fn post_holdings(&mut self, id: GroupId, enters: bool) {
        let queue = self.store.groups[id].queue;
        self.flush_to_queues();
        for cohort in self.store.cohorts_of(id) {
            self.quota.post(queue, |account| account.post_cohort(cohort, enters));
        }
        self.post_uncovered(id, enters);
        self.quota.demand_changed();
        self.post_standing(id, enters);
    }

    fn post_standing(&mut self, id: GroupId, enters: bool) {
        let (Group { queue, standing, .. }, none) = (&self.store.groups[id], Standing::default());
        let (old, new) = if enters { (none, *standing) } else { (*standing, none) };
        self.recount_group(*queue, old, new);
    }

    pub(crate) fn set_config(&mut self, config: Config) {
        // Priorities are counted only where they can evict.
        let groups = self.store.groups.ids();
        groups.iter().for_each(|&group| self.post_standing(group, false));
        self.config = config;
        groups.iter().for_each(|&group| self.post_standing(group, true));
        (self.news.any, self.news.for_all) = (true, true);
    }

    /// Frees the slot of a group that nothing names any more.
    pub(crate) fn drop_group(&mut self, group: GroupId) {
        self.set_queue_of(group, QueueId::UNKNOWN);
        self.timers.bars.remove(&group);
        self.reserved.streaks.remove(&group);
        self.store.groups.remove(group);
    }
}
