//! What some groups hold and ask for.

use crate::ids::{Row, Sum};
use crate::store::{Lane, Presence, Standing, Status, View};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Account {
    staying: Sum,
    leaving: Sum,
    nominated: Sum,
    pending: Sum,
    /// The part of running groups' `min_resources` that their pods do not cover.
    held_back: Sum,
    /// By [`Presence`]. Absent groups are not counted.
    groups: [u32; 4],
    pub waiting_groups: u32,
}

/// The part of one group's `min_resources` that its pods do not cover.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Uncovered {
    /// It runs, and holds that much back.
    Held(Sum),
    /// It waits, and asks for that much too.
    Wanted(Sum),
}

impl Account {
    pub(crate) fn post_uncovered(&mut self, uncovered: &Uncovered, enters: bool) {
        let (sum, amount) = match uncovered {
            Uncovered::Held(amount) => (&mut self.held_back, amount),
            Uncovered::Wanted(amount) => (&mut self.pending, amount),
        };
        if enters { sum.add(amount) } else { sum.sub(amount) }
    }

    #[inline]
    pub(crate) fn post_pods(&mut self, status: Status, each: &Row, count: u32, enters: bool) {
        let sum = match status.lane() {
            Some(Lane::Staying) => &mut self.staying,
            Some(Lane::Leaving) => &mut self.leaving,
            Some(Lane::Nominated) => &mut self.nominated,
            None if status == Status::Pending => &mut self.pending,
            None => return,
        };
        sum.post(each, count, enters);
    }

    #[inline]
    pub(crate) fn post_group(&mut self, standing: Standing, enters: bool) {
        let change = |counted: bool| {
            if enters { i32::from(counted) } else { 0i32.saturating_sub(counted.into()) }
        };
        let groups = &mut self.groups[standing.presence as usize];
        *groups = groups.saturating_add_signed(change(standing.presence != Presence::Absent));
        self.waiting_groups =
            self.waiting_groups.saturating_add_signed(change(standing.below_minimum));
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.staying.add(&other.staying);
        self.leaving.add(&other.leaving);
        self.nominated.add(&other.nominated);
        self.pending.add(&other.pending);
        self.held_back.add(&other.held_back);
        self.groups = std::array::from_fn(|at| self.groups[at].saturating_add(other.groups[at]));
        self.waiting_groups = self.waiting_groups.saturating_add(other.waiting_groups);
    }

    /// What counts against limits. A nominated pod takes over from a leaving one.
    #[inline]
    pub(crate) fn used(&self, view: View) -> Sum {
        if view == View::Empty {
            return Sum::default();
        }
        let mut used = self.nominated.clone();
        if view == View::Now {
            used.raise_to(&self.leaving);
        }
        used.add(&self.staying);
        used.add(&self.held_back);
        used
    }

    /// What bound pods hold.
    pub(crate) fn allocated(&self) -> Sum {
        let mut bound = self.staying.clone();
        bound.add(&self.leaving);
        bound
    }

    /// All that it holds or waits for.
    pub(super) fn demand(&self) -> Sum {
        let mut demand = self.used(View::Later);
        demand.add(&self.leaving);
        demand.add(&self.pending);
        demand
    }

    /// The groups that count against a limit, apart from one whose presence is `own`.
    pub(crate) fn running_groups(&self, view: View, own: Presence) -> u32 {
        let of = |presence| self.groups[presence as usize].saturating_sub((own == presence).into());
        match view {
            View::Now => of(Presence::Running)
                .saturating_add(of(Presence::Ending).max(of(Presence::Nominated))),
            View::Later => of(Presence::Running).saturating_add(of(Presence::Nominated)),
            View::Empty => 0,
        }
    }
}
