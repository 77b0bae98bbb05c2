//! Who goes next, and who need not be asked at all.
//!
//! Invariant: a cycle decides as if it tried every waiting group. A group is skipped only where
//! trying it is certain to fail.

mod ahead;
mod lanes;
mod line;
mod overdue;

use std::collections::BTreeSet;

use gangplank_model::Time;
pub(crate) use lanes::Lack;
use line::Line;
pub(crate) use line::Turn;
pub(crate) use overdue::Overdue;

use crate::ids::{GroupId, Id};
use crate::state::State;
use crate::store::{Kind, Presence};

/// How many entries a list keeps room for between cycles.
const SPARE_CAPACITY: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct Agenda {
    /// Groups that are nominated, or run below their minimum.
    urgent: BTreeSet<GroupId>,
    /// Groups to try in every pass, each with the ticket that it had then.
    restless: Vec<(GroupId, u32)>,
    /// An entry with an older ticket than its group's is void.
    tickets: Vec<u32>,
    lanes: lanes::Lanes,
    line: Line,
    pub overdue: Overdue,
    /// Groups that are blocked from now on, unless this pass starts them.
    unstamped: Vec<GroupId>,
}

impl Agenda {
    /// Gives each group that changed its place, and drops those that are gone.
    pub(crate) fn reseat(&mut self, state: &mut State, now: Time) {
        state.settle();
        if std::mem::take(&mut state.news.for_all) {
            state.news.unseated = state.store.groups.ids();
        }
        if std::mem::take(&mut state.news.foreign_left) {
            self.overdue.unshelve();
        }
        self.tickets.resize(state.store.groups.bound(), 0);
        let mut changed = std::mem::take(&mut state.news.unseated);
        for id in changed.drain(..) {
            self.tickets[id.index()] = self.tickets[id.index()].wrapping_add(1);
            if !self.urgent.is_empty() {
                self.urgent.remove(&id);
            }
            self.lanes.remove(&state.store, id);
            self.overdue.remove(id);
            match state.store.groups[id].is_forgotten() {
                true => state.drop_group(id),
                false => self.seat(state, id, now),
            }
        }
        state.news.unseated = changed;
        // A queue that only a dropped group named has gone with it.
        state.quota.refresh(&state.store);
    }

    #[inline]
    fn seat(&mut self, state: &mut State, id: GroupId, now: Time) {
        let group = &mut state.store.groups[id];
        let standing = group.standing;
        group.unseated = false;
        // It has no age and no wait until it arrives, and a snapshot could not hold them.
        if group.kind == Kind::Missing {
            return self.urgent.extend(standing.has_nominations.then_some(id));
        }
        group.created.get_or_insert(now);
        group.started =
            (standing.presence == Presence::Running).then(|| group.started.unwrap_or(now));
        if !standing.below_minimum {
            group.blocked_since = None;
            state.reserved.streaks.remove(&id);
        } else if group.blocked_since.is_some() {
            self.overdue.file(state, id);
        } else {
            self.unstamped.push(id);
        }
        state.index.note_end(&state.store, id);
        if standing.is_urgent() {
            self.urgent.insert(id);
        } else if standing.has_waiting_pods {
            self.try_again(id);
        }
    }

    /// Starts the wait of the groups that a pass left below their minimum.
    pub(crate) fn stamp_blocked(&mut self, state: &mut State, now: Time) {
        while let Some(id) = self.unstamped.pop() {
            if state
                .store
                .groups
                .get(id)
                .is_some_and(|g| g.standing.below_minimum && g.blocked_since.is_none())
            {
                state.store.groups[id].blocked_since = Some(now);
                self.overdue.file(state, id);
            }
        }
    }

    /// Gives back the memory that a cycle with much work needed.
    pub(crate) fn shrink(&mut self, state: &mut State) {
        self.restless.shrink_to(SPARE_CAPACITY.max(2 * self.restless.len()));
        self.unstamped.shrink_to(SPARE_CAPACITY);
        state.news.shrink_to(SPARE_CAPACITY);
        self.line.shrink_to(SPARE_CAPACITY);
    }

    /// The groups that go before all others, in order.
    pub(crate) fn urgent(&self, state: &State) -> Vec<GroupId> {
        let mut urgent: Vec<_> = self.urgent.iter().copied().collect();
        urgent.sort_by_cached_key(|&group| Turn::of(state, group));
        urgent
    }

    /// Has a refused group tried in the next pass.
    #[inline]
    pub(crate) fn try_again(&mut self, group: GroupId) {
        self.restless.push((group, self.tickets[group.index()]));
    }

    /// Lets a refused group sleep until what it lacks may be there.
    #[inline]
    pub(crate) fn put_to_sleep(&mut self, state: &State, group: GroupId, lack: Lack) {
        self.lanes.insert(state, group, lack);
    }

    /// Lines up every group that might start.
    pub(crate) fn open_line(&mut self, state: &mut State) {
        let is_valid = |&(group, ticket): &(GroupId, u32)| self.tickets[group.index()] == ticket;
        self.line.open(state, self.restless.drain(..).filter(is_valid).map(|(group, _)| group));
        self.lanes.wake(state, |state, group| self.line.push(state, Turn::of(state, group)));
        state.news.freed.clear();
        self.line.order_queues(state);
    }

    pub(crate) fn is_line_empty(&self) -> bool {
        self.line.length == 0
    }

    /// Puts a group that has just started back in line for its other pods.
    pub(crate) fn line_up(&mut self, state: &State, turn: Turn) {
        self.line.push(state, turn);
    }

    /// Notes that the last group's turn is over. With `moved_others`, other queues' shares changed
    /// too.
    #[inline]
    pub(crate) fn end_turn(&mut self, state: &State, has_started: bool, moved_others: bool) {
        if moved_others {
            self.line.order_queues(state)
        } else {
            self.line.reorder_path(state, has_started)
        }
    }

    /// The next group to try. Its turn must be ended before another is asked for.
    #[inline]
    pub(crate) fn next(&mut self, state: &mut State) -> Option<GroupId> {
        loop {
            let group = self.line.pop()?;
            if self
                .lanes
                .let_out(state, group, |state, next| self.line.push(state, Turn::of(state, next)))
            {
                return Some(group);
            }
            self.line.reorder_path(state, false);
        }
    }
}
