//! Where each group stands, and what it holds back for its `min_resources`.

use super::State;
use crate::ids::{GroupId, QueueId, Sum};
use crate::quota::Uncovered;
use crate::store::{Counts, Kind, Presence, Roster, Standing, Status};

impl State {
    #[inline]
    pub(super) fn recount_group(&mut self, queue: QueueId, old: Standing, new: Standing) {
        if (old.presence, old.below_minimum) != (new.presence, new.below_minimum) {
            self.quota.post(queue, |account| account.recount_group(old, new));
        }
        for (standing, enters) in [(old, false), (new, true)] {
            if standing.presence == Presence::Running && self.config.evicts() {
                self.quota.count_priority(queue, standing.priority, enters);
            }
        }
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
            if !is_plain || !self.uncovered.is_empty() {
                self.set_uncovered(id, self.uncovered_of(id));
            }
        }
    }

    /// The same after a running group has only placed more pods, without reading all its others.
    pub(crate) fn settle_growth(
        &mut self,
        id: GroupId,
        (pods, request): (u32, &Sum),
        has_waiting_pods: bool,
    ) {
        let group = &mut self.store.groups[id];
        if self.news.unsettled == [id] && group.standing.presence == Presence::Running {
            group.standing.surplus = group.standing.surplus.saturating_add(pods);
            (group.standing.has_waiting_pods, group.unsettled) = (has_waiting_pods, false);
            self.news.unsettled.clear();
            let held_back = self.held_back(id).beyond(request);
            self.set_uncovered(id, (!held_back.is_zero()).then_some(Uncovered::Held(held_back)));
        }
        self.settle();
    }

    fn set_uncovered(&mut self, id: GroupId, uncovered: Option<Uncovered>) {
        if self.uncovered.get(&id) != uncovered.as_ref() {
            self.post_uncovered(id, false);
            self.uncovered.remove(&id);
            self.uncovered.extend(uncovered.map(|uncovered| (id, uncovered)));
            self.post_uncovered(id, true);
        }
    }

    pub(super) fn post_uncovered(&mut self, id: GroupId, enters: bool) {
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
