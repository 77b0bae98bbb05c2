//! Adding and removing groups and queues, and keeping each group's standing.

use gangplank_model::{Name, Queue};

use super::State;
use crate::Config;
use crate::ids::{GroupId, QueueId, Sum};
use crate::quota::Uncovered;
use crate::store::{Counts, Group, Kind, Presence, QueueSlot, Roster, Standing, Status, lists_of};

impl State {
    #[inline]
    pub(crate) fn group_named(&mut self, name: &Name) -> GroupId {
        let missing = || Group { name: name.clone(), queue: QueueId::UNKNOWN, ..Group::default() };
        self.store.groups.find_or_insert(name, missing).0
    }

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

    fn forget_queue_if_unused(&mut self, id: QueueId) {
        let slot = &self.store.queues[id];
        if id > QueueId::UNKNOWN && slot.groups == 0 && slot.queue.is_none() {
            self.store.queues.remove(id);
            self.quota.queues_changed();
        }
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

    #[inline]
    fn recount_group(&mut self, queue: QueueId, old: Standing, new: Standing) {
        if (old.presence, old.below_minimum) != (new.presence, new.below_minimum) {
            self.quota.post(queue, |account| account.recount_group(old, new));
        }
        for (standing, enters) in [(old, false), (new, true)] {
            if standing.presence == Presence::Running && self.config.evicts() {
                self.quota.count_priority(queue, standing.priority, enters);
            }
        }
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

    /// Notes that a group or its pods changed.
    #[inline]
    pub(crate) fn touch(&mut self, id: GroupId) {
        let group = &mut self.store.groups[id];
        if !std::mem::replace(&mut group.unsettled, true) {
            self.news.unsettled.push(id);
            if !std::mem::replace(&mut group.unseated, true) {
                self.news.unseated.push(id);
            }
        }
    }

    /// Works out the standing of each group that changed, and enters it in the accounts.
    #[inline]
    pub(crate) fn settle(&mut self) {
        self.flush_to_queues();
        while let Some(id) = self.news.unsettled.pop() {
            let (standing, group) = (self.standing_of(id), &mut self.store.groups[id]);
            let (queue, old) = (group.queue, std::mem::replace(&mut group.standing, standing));
            let is_plain = group.details.is_none();
            group.unsettled = false;
            if old != standing {
                self.recount_group(queue, old, standing);
            }
            if is_plain && self.uncovered.is_empty() {
                continue;
            }
            let uncovered = self.uncovered_of(id);
            if self.uncovered.get(&id) != uncovered.as_ref() {
                self.post_uncovered(id, false);
                self.uncovered.remove(&id);
                self.uncovered.extend(uncovered.map(|uncovered| (id, uncovered)));
                self.post_uncovered(id, true);
            }
        }
    }

    /// The same after a running group has only placed more pods, without reading all its others.
    pub(crate) fn settle_growth(&mut self, id: GroupId, pods: u32, has_waiting_pods: bool) {
        let is_simple = self.news.unsettled == [id] && !self.holds_back(id);
        let group = &mut self.store.groups[id];
        if is_simple && group.standing.presence == Presence::Running {
            group.standing.surplus = group.standing.surplus.saturating_add(pods);
            (group.standing.has_waiting_pods, group.unsettled) = (has_waiting_pods, false);
            self.news.unsettled.clear();
        }
        self.settle();
    }

    fn post_uncovered(&mut self, id: GroupId, enters: bool) {
        if let Some(uncovered) = self.uncovered.get(&id) {
            self.quota.post_uncovered(self.store.groups[id].queue, uncovered, enters);
        }
    }

    #[inline]
    pub(crate) fn holds_back(&self, group: GroupId) -> bool {
        matches!(self.uncovered.get(&group), Some(Uncovered::Held(_)))
    }

    /// What a group now holds for its `min_resources`.
    #[inline]
    pub(crate) fn held_back(&self, group: GroupId) -> Sum {
        match self.uncovered.get(&group) {
            Some(Uncovered::Held(amount)) => amount.clone(),
            _ => Sum::default(),
        }
    }

    #[inline]
    pub(super) fn uncovered_of(&self, id: GroupId) -> Option<Uncovered> {
        let group = &self.store.groups[id];
        let least = group.min_resources()?.wide();
        let runs = matches!(group.standing.presence, Presence::Running | Presence::Nominated);
        let covers = |status: Status| {
            status.is_placed()
                || status == Status::Nominated
                || (status == Status::Pending && !runs)
        };
        let amount = Some(least.beyond(&self.store.request_of(id, covers)))
            .filter(|amount| !amount.is_zero())?;
        let waits = group.standing.below_minimum && group.standing.has_waiting_pods;
        if runs {
            Some(Uncovered::Held(amount))
        } else {
            waits.then_some(Uncovered::Wanted(amount))
        }
    }

    pub(super) fn standing_of(&self, id: GroupId) -> Standing {
        let group = &self.store.groups[id];
        let cohorts = self.store.cohorts_of(id);
        let counts = cohorts.clone().fold(Counts::default(), |sum, cohort| sum.and(cohort.counts));
        let any = |test: fn(Status) -> bool| counts.of(test) > 0;
        let has_nominations = any(|status| status == Status::Nominated);
        let presence = match () {
            () if any(|status| status.is_active() || status == Status::Stuck) => Presence::Running,
            () if has_nominations => Presence::Nominated,
            () if any(|status| status == Status::Leaving) => Presence::Ending,
            () => Presence::Absent,
        };
        let (placed, stated) = (counts.of(Status::is_placed), group.stated_minimum);
        // A group that names no tasks or sub-groups has just the minimum that it states.
        let (minimum, is_paid, has_waiting_pods) = match group.details {
            None => (stated, placed >= stated, any(Status::is_waiting)),
            Some(_) => {
                let roster = Roster::of(&self.store, id);
                let has_waiting_pods = roster.waiting_seats(&self.store).next().is_some();
                (roster.minimum.total, roster.owed().is_paid(), has_waiting_pods)
            }
        };
        let below_minimum = match group.kind {
            Kind::Missing => has_waiting_pods,
            _ => !is_paid || (placed == 0 && group.says(|terms| terms.blocker.is_some())),
        };
        let priority = group.stated_priority.or_else(|| {
            let tasks = group.job().into_iter().flat_map(|job| &job.job.tasks);
            let specs = cohorts.clone().map(|c| &c.spec).chain(tasks.map(|task| &task.spec));
            specs.map(|spec| spec.priority).max()
        });
        Standing {
            priority: priority.unwrap_or(0),
            surplus: placed.saturating_sub(minimum),
            presence,
            below_minimum,
            has_nominations,
            has_waiting_pods,
        }
    }
}
