//! What some groups hold and ask for.

use crate::ids::{Column, Row, Sum};
use crate::store::{Cohort, Hold, Presence, Standing, Status, View};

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

/// The sum of an account that a pod is entered in.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Entry {
    Staying,
    Leaving,
    Nominated,
    Pending,
}

impl Entry {
    pub(crate) const ALL: [Self; 4] =
        [Self::Staying, Self::Leaving, Self::Nominated, Self::Pending];

    /// `None` for a pod that neither holds nor asks for anything.
    #[inline]
    pub(crate) fn of(status: Status) -> Option<Self> {
        match status.hold() {
            Some(Hold::Staying) => Some(Self::Staying),
            Some(Hold::Leaving) => Some(Self::Leaving),
            Some(Hold::Nominated) => Some(Self::Nominated),
            None => (status == Status::Pending).then_some(Self::Pending),
        }
    }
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

    #[inline(always)]
    pub(crate) fn post_pods(&mut self, entry: Entry, each: &Row, count: u32, enters: bool) {
        let sum = match entry {
            Entry::Staying => &mut self.staying,
            Entry::Leaving => &mut self.leaving,
            Entry::Nominated => &mut self.nominated,
            Entry::Pending => &mut self.pending,
        };
        sum.post(each, count, enters);
    }

    /// Enters all the pods of a cohort, or takes them out.
    pub(crate) fn post_cohort(&mut self, cohort: &Cohort, enters: bool) {
        for status in Status::ALL {
            if let Some(entry) = Entry::of(status) {
                self.post_pods(entry, &cohort.request, cohort.count(status), enters);
            }
        }
    }

    /// Counts a group as `new` instead of `old`. The default standing counts for nothing.
    #[inline]
    pub(crate) fn recount_group(&mut self, old: Standing, new: Standing) {
        for (standing, change) in [(old, -1), (new, 1)] {
            if standing.presence != Presence::Absent {
                let groups = &mut self.groups[standing.presence as usize];
                *groups = groups.saturating_add_signed(change);
            }
            if standing.below_minimum {
                self.waiting_groups = self.waiting_groups.saturating_add_signed(change);
            }
        }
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
    pub(crate) fn used_of(&self, view: View, column: Column) -> u128 {
        let passing = match view {
            View::Empty => return 0,
            View::Later => self.nominated.get(column),
            View::Now => self.nominated.get(column).max(self.leaving.get(column)),
        };
        passing.saturating_add(self.staying.get(column)).saturating_add(self.held_back.get(column))
    }

    /// The same of every resource.
    pub(crate) fn used(&self, view: View) -> Sum {
        let sums = [&self.staying, &self.leaving, &self.nominated, &self.held_back];
        let columns = sums.into_iter().map(Sum::width).max().unwrap_or(0);
        Sum::from_fn(columns, |column| self.used_of(view, column))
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
