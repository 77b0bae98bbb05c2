//! Which nodes to reserve: those whose pods will be out of the way first, or else are fewest.

use gangplank_model::Time;
use smallvec::SmallVec;

use super::ranking::Key;
use super::{Ranking, Trial};
use crate::ids::{Column, Rank, Row};
use crate::index::{Need, Query};
use crate::state::State;
use crate::store::Hold;

/// How many lists of nodes are kept beyond two for each reservation, for the next holders. It is
/// also the most shapes of one gang that get a list.
const SPARE_LISTS: usize = 6;

/// The pods that keep some room on a node from being free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Way {
    /// When enough of them will have ended, or [`Time::MAX`] if that is not known.
    pub clear_at: Time,
    /// The same for all of them whose end is known. Nodes are chosen by this: in simulation, it
    /// gives shorter waits than reserving the first gap to open on a node that stays busy.
    drained_at: Time,
    pub pods: u32,
}

impl Way {
    pub(crate) fn to(state: &State, rank: Rank, wanted: &Row) -> Self {
        let (store, node) = (&state.store, &state.store.nodes[state.index.layout.id(rank)]);
        let mut short: SmallVec<[(Column, u128); 4]> = node.short_later(wanted).iter().collect();
        let (mut pods, mut ending) = (0, SmallVec::<[(Time, &Row); 8]>::new());
        for &pod in node.pods.iter().take_while(|_| !short.is_empty()) {
            let (cohort, status) = (store.cohort_of(pod), store.pods[pod].status);
            let Some(group) = cohort.group else { continue };
            if status.hold() != Some(Hold::Leaving)
                && short.iter().any(|&(column, _)| cohort.request.get(column) > 0)
            {
                pods += 1;
                let end = store.groups[group].expected_end().filter(|_| status.is_active());
                ending.extend(end.map(|end| (end, &cohort.request)));
            }
        }
        ending.sort_unstable_by_key(|&(end, _)| end);
        let is_enough = |(_, request): &(Time, &Row)| {
            short.retain(|(column, units)| {
                *units = units.saturating_sub(request.get(*column).into());
                *units > 0
            });
            short.is_empty()
        };
        let ends = ending.iter().copied().find(is_enough).zip(ending.last());
        let unknown = if pods == 0 { Time::MIN } else { Time::MAX };
        let (clear_at, drained_at) =
            ends.map_or((unknown, unknown), |(first, last)| (first.0, last.0));
        Self { clear_at, drained_at, pods }
    }
}

impl Trial<'_> {
    /// The merit of a node for as many pods of a shape as it could take.
    pub(super) fn soonness(&self, shape: usize, rank: Rank) -> (i64, i64) {
        let count = self.room_for(shape, rank, self.gang.shapes[shape].count);
        let mut wanted = Row::default();
        wanted.give(&self.shapes[shape].request, count);
        let way = Way::to(self.state, rank, &wanted);
        (way.drained_at.as_millis(), way.pods.into())
    }

    fn soonest_key(&self, shape: usize, rank: Rank) -> Option<Key> {
        let key = || Key { merit: self.soonness(shape, rank), order: self.order_now(shape, rank) };
        (self.room_for(shape, rank, 1) > 0).then(key)
    }

    /// `None` unless nothing but room and a filter decides which nodes the shape would reserve.
    #[inline]
    fn need(&self, shape: usize) -> Option<Need> {
        let placing = &self.shapes[shape];
        let is_plain = placing.tests.is_none() && placing.area.is_none();
        (self.outlook.ranking == Ranking::Soonest && is_plain).then(|| Need {
            filter: placing.filter,
            request: placing.request.clone(),
            count: self.gang.shapes[shape].count,
        })
    }

    /// Brings each shape's list up to date. Nothing may be placed yet.
    pub(super) fn update_shortlists(&mut self) {
        for shape in 0..self.shapes.len().min(SPARE_LISTS) {
            let Some(need) = self.need(shape) else { continue };
            let (mut list, changed) = self.state.index.take_shortlist(&self.state.store, need);
            let place = |rank| self.soonest_key(shape, rank).map(|key| (key.merit, key.order));
            list.update(changed.into_iter().map(|rank| (rank, place(rank))));
            let most = SPARE_LISTS + 2 * self.state.reserved.streaks.len().min(4 * SPARE_LISTS);
            self.state.index.shortlists.keep(list, most);
        }
    }

    /// Nodes that include the best for all the shape's pods that are left, if it has a list.
    #[inline]
    pub(super) fn shortlisted(&self, shape: usize) -> Option<Vec<Key>> {
        let need = self.need(shape).filter(|_| shape < SPARE_LISTS)?;
        let State { store, index, .. } = &*self.state;
        let listed = index.shortlists.in_order(&need)?.map(|(merit, order)| Key { merit, order });
        let untouched = listed.filter(|key| index.overlay.get(Query::rank(key.order)).is_none());
        let touched =
            index.overlay.ranks().filter(|&rank| index.admits(store, need.filter, false, rank));
        let touched = touched.filter_map(|rank| self.soonest_key(shape, rank));
        Some(untouched.take(self.shapes[shape].left as usize).chain(touched).collect())
    }
}
