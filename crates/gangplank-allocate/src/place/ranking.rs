//! Which of the fitting nodes a pod would rather have.

use gangplank_model::DeviceSet;

use super::{Ranking, Trial};
use crate::ids::{Id, Rank};
use crate::index::{Query, Rule, step};
use crate::state::State;

/// Lower is better: the negated score of preferences, a cost, then the place in the walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub merit: (i64, i64),
    pub order: u64,
}

/// The score of so many pods in a domain under a preferred spread, against weights of up to 100.
fn crowding(pods: u32) -> i64 {
    i64::from(pods).saturating_mul(-100)
}

impl Trial<'_> {
    /// The best merit that any node could have, or `None` if all have the same.
    #[inline]
    pub(super) fn best_merit(&self, shape: usize) -> Option<(i64, i64)> {
        let (placing, State { index, hooks, .. }) = (&self.shapes[shape], &*self.state);
        match self.outlook.ranking {
            Ranking::Any => return None,
            Ranking::Soonest => return Some((i64::MIN, 0)),
            Ranking::Policy if !hooks.preferences.is_empty() => return Some((i64::MIN, i64::MIN)),
            Ranking::Policy => {}
        }
        let preferred = placing.tests.as_ref().map_or(&[][..], |tests| &tests.preferred);
        let of_nodes = index.filters.get(placing.filter).best_score();
        if of_nodes == 0
            && preferred.is_empty()
            && !index.layout.has_soft_taints
            && !self.minds_stranding()
        {
            return None;
        }
        let view = self.outlook.neighbours;
        let of_pods = preferred.iter().map(|test| match test.rule {
            Rule::Prefer(weight) if self.watch(test.watch).total(view, test.rule) > 0 => {
                weight.max(0).into()
            }
            Rule::PreferFewer => crowding(self.watch(test.watch).least(view).0),
            _ => 0,
        });
        let cost = if self.minds_stranding() { self.least_possible_loss(shape) } else { 0 };
        Some((of_pods.fold(of_nodes, i64::saturating_add).saturating_neg(), cost))
    }

    pub(super) fn merit(&mut self, shape: usize, rank: Rank) -> (i64, i64) {
        if self.outlook.ranking == Ranking::Soonest {
            return self.soonness(shape, rank);
        }
        let cost = if self.minds_stranding() { self.least_loss(shape, rank).0 } else { 0 };
        let (placing, State { store, index, hooks, .. }) = (&self.shapes[shape], &*self.state);
        let node = index.layout.node(store, rank);
        let of_pods = placing.tests.iter().flat_map(|tests| &tests.preferred).map(|test| {
            match (test.rule, self.watch(test.watch).at(rank, self.outlook.neighbours, test.rule)) {
                (Rule::Prefer(weight), Some(1..)) => weight.into(),
                (Rule::PreferFewer, count) => crowding(count.unwrap_or(u32::MAX)),
                _ => 0,
            }
        });
        let of_hooks =
            hooks.preferences.iter().map(|hook| hook.score(store.member(placing.cohort), node));
        let of_node = index.filters.get(placing.filter).score(node);
        (of_pods.chain(of_hooks).fold(of_node, i64::saturating_add).saturating_neg(), cost)
    }

    /// A node's place in the walk, after the tentative placements on it.
    #[inline]
    pub(super) fn order_now(&self, shape: usize, rank: Rank) -> u64 {
        let Query { column, emptiest_first, view, .. } = self.query(shape);
        let free = match self.state.index.overlay.get(rank) {
            Some(spot) => &spot.free,
            None => &self.state.index.known_room(view).free[rank.index()],
        };
        Query::order(emptiest_first, step(free.get(column)), rank)
    }

    /// Whether the pod just placed on a node made its domain attract the next.
    pub(super) fn began_to_attract(&self, shape: usize, rank: Rank) -> bool {
        self.shapes[shape].tests.iter().flat_map(|tests| &tests.preferred).any(|test| {
            matches!(test.rule, Rule::Prefer(1..))
                && self.feeds(shape, test.watch)
                && self.watch(test.watch).at(rank, self.outlook.neighbours, test.rule) == Some(1)
        })
    }

    pub(super) fn best_devices(&mut self, shape: usize, rank: Rank) -> DeviceSet {
        if self.minds_stranding()
            && let (_, Some(device)) = self.least_loss(shape, rank)
        {
            return device;
        }
        let request = &self.shapes[shape].request;
        self.read(rank, |_, devices| {
            devices.map(|d| d.tightest(request.get(d.column))).unwrap_or_default()
        })
    }
}
