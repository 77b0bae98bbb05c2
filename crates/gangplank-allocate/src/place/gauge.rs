//! A quick upper bound on how many pods of one size fit, by room alone.

use crate::ids::{CohortId, FilterId, Id, Rank, Row};
use crate::index::Query;
use crate::state::{Bearer, State};
use crate::store::View;

#[derive(Clone, Debug)]
pub(crate) struct Gauge {
    pub filter: FilterId,
    pub each: Row,
    /// How many are wanted. No answer is above this.
    pub count: u32,
    pub bearer: Option<Bearer>,
}

impl Gauge {
    #[inline]
    pub(crate) fn new(state: &State, cohort: CohortId, count: u32, bearer: Option<Bearer>) -> Self {
        let cohort = &state.store.cohorts[cohort];
        Self { filter: cohort.filter, each: cohort.request.clone(), count, bearer }
    }

    /// How many fit on a node, whether or not the filter admits it.
    #[inline]
    pub(crate) fn on(&self, state: &mut State, view: View, rank: Rank) -> u32 {
        if state.reserved.kept_from(rank, self.bearer).is_some() {
            return 0;
        }
        let room = state.index.room(&state.store, view);
        let devices = room.devices.get(rank.index()).filter(|devices| !devices.free.is_empty());
        let on_devices = devices.map_or(u32::MAX, |d| d.how_many(self.each.get(d.column)));
        room.free[rank.index()].how_many(&self.each, self.count).min(on_devices)
    }

    /// How many fit on all the nodes that the filter admits.
    pub(crate) fn total(&self, state: &mut State, view: View) -> u32 {
        let column = state.index.layout.scarcest(&state.store, &self.each).0;
        let (filter, request) = (self.filter, &self.each);
        let query = Query {
            view,
            filter,
            lenient: false,
            area: None,
            request,
            column,
            emptiest_first: true,
            avoided: None,
            vetoed: None,
        };
        let (mut walk, mut found) = (state.index.walk(&state.store, query), 0u32);
        while found < self.count {
            let Some(order) = state.index.next(&state.store, &mut walk) else { break };
            found = found.saturating_add(self.on(state, view, Query::rank(order)));
        }
        found.min(self.count)
    }
}
