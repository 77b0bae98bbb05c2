//! The groups that have waited long enough for a reservation, and when the others will have.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use foldhash::HashMap;
use gangplank_model::{Name, Time};

use crate::ids::{FilterId, GroupId, Id};
use crate::state::State;
use crate::store::Roster;

/// Lower gets the reservation: the highest priority, then the longest wait.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Seniority {
    priority: Reverse<i32>,
    blocked_since: Option<Time>,
    birth: Time,
    name: Name,
    pub group: GroupId,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Overdue {
    coming: BTreeSet<(Time, GroupId)>,
    /// For each group, its time in `coming`.
    due_at: Vec<Option<Time>>,
    /// By a filter of theirs, so that all who compete for reserved nodes are passed over at once.
    by_filter: BTreeMap<FilterId, BTreeSet<Seniority>>,
    filed: HashMap<GroupId, (FilterId, Seniority)>,
    /// Those that cannot fit as the nodes are.
    shelved: BTreeSet<GroupId>,
    /// When the first reservation lapses.
    pub lapses_at: Option<Time>,
}

impl Overdue {
    /// Enters a blocked group that is not entered.
    pub(super) fn file(&mut self, state: &State, id: GroupId) {
        let group = &state.store.groups[id];
        let Some((since, after)) = group.blocked_since.zip(state.config.reserve_after) else {
            return;
        };
        let resumes = state.reserved.streaks.get(&id).and_then(|streak| streak.resumes);
        if group.standing.has_waiting_pods {
            self.postpone(id, resumes.unwrap_or(Time::MIN).max(since + after));
        }
    }

    /// Sets a group aside until a time.
    pub(crate) fn postpone(&mut self, group: GroupId, until: Time) {
        self.remove(group);
        self.due_at.resize((group.index() + 1).max(self.due_at.len()), None);
        self.due_at[group.index()] = Some(until);
        self.coming.insert((until, group));
    }

    pub(crate) fn shelve(&mut self, group: GroupId) {
        self.remove(group);
        self.shelved.insert(group);
    }

    pub(super) fn unshelve(&mut self) {
        std::mem::take(&mut self.shelved)
            .into_iter()
            .for_each(|group| self.postpone(group, Time::MIN));
    }

    #[inline]
    pub(super) fn remove(&mut self, group: GroupId) {
        let Some(due_at) = self.due_at.get_mut(group.index()) else { return };
        if let Some(time) = due_at.take() {
            self.coming.remove(&(time, group));
        } else if let Some((filter, seniority)) = self.filed.remove(&group) {
            let rivals = self.by_filter.entry(filter).or_default();
            rivals.remove(&seniority);
            if rivals.is_empty() {
                self.by_filter.remove(&filter);
            }
        } else {
            self.shelved.remove(&group);
        }
    }

    /// When the next group becomes overdue.
    #[inline]
    pub(crate) fn next_due(&self) -> Option<Time> {
        self.coming.first().map(|first| first.0)
    }

    /// Enters those whose time has come among the overdue.
    pub(crate) fn promote(&mut self, state: &State, now: Time) {
        while let Some(&(_, id)) = self.coming.first().filter(|first| first.0 <= now) {
            self.remove(id);
            let (group, roster) = (&state.store.groups[id], Roster::of(&state.store, id));
            let Some(seat) = roster.waiting_seats(&state.store).next() else { continue };
            let (priority, name) = (Reverse(group.standing.priority), group.name.clone());
            let seniority = Seniority {
                priority,
                blocked_since: group.blocked_since,
                birth: group.birth(),
                name,
                group: id,
            };
            let filter = state.store.cohorts[seat.cohort].filter;
            self.by_filter.entry(filter).or_default().insert(seniority.clone());
            self.filed.insert(id, (filter, seniority));
        }
    }

    /// The most senior overdue group of each filter.
    pub(crate) fn firsts(
        &mut self,
        state: &State,
        now: Time,
    ) -> Vec<Reverse<(Seniority, FilterId)>> {
        self.promote(state, now);
        self.by_filter
            .iter()
            .filter_map(|(&filter, rivals)| Some(Reverse((rivals.first()?.clone(), filter))))
            .collect()
    }

    pub(crate) fn after(&self, filter: FilterId, seniority: &Seniority) -> Option<Seniority> {
        self.by_filter
            .get(&filter)?
            .range((Bound::Excluded(seniority), Bound::Unbounded))
            .next()
            .cloned()
    }
}
