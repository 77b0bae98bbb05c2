//! A quick upper bound on how many pods of one size fit, by room alone.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::Shape;
use crate::ids::{CohortId, FilterId, Id, Rank, Row, few};
use crate::index::Query;
use crate::state::{Bearer, State};
use crate::store::{DeviceRoom, View};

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

    /// The scarcest shape that lacks room, and how many of it fit.
    pub(crate) fn scarcest_short<'a>(
        state: &mut State,
        shapes: &'a [Shape],
        view: View,
        bearer: Option<Bearer>,
    ) -> Option<(&'a Shape, u32)> {
        let mut shapes: SmallVec<[_; 4]> = few(shapes);
        if shapes.len() > 1 {
            let State { store, index, .. } = &*state;
            shapes.sort_by_key(|shape| {
                Reverse(index.layout.scarcest(store, &store.cohorts[shape.cohort].request).1)
            });
        }
        shapes.iter().find_map(|&shape| {
            let fitting = Self::new(state, shape.cohort, shape.count, bearer).total(state, view);
            (fitting < shape.count).then_some((shape, fitting))
        })
    }

    /// How many fit on a node, whether or not the filter admits it.
    #[inline]
    pub(crate) fn on(&self, state: &mut State, view: View, rank: Rank) -> u32 {
        if state.reserved.kept_from(rank, self.bearer).is_some() {
            return 0;
        }
        let room = state.index.room(&state.store, view);
        how_many(&room.free[rank.index()], room.devices.get(rank.index()), &self.each, self.count)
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

/// How many pods fit in a node's room and on its devices, up to `most`.
#[inline]
pub(super) fn how_many(free: &Row, devices: Option<&DeviceRoom>, each: &Row, most: u32) -> u32 {
    let devices = devices.filter(|devices| !devices.free.is_empty());
    let on_devices = devices.map_or(u32::MAX, |devices| devices.how_many(each.get(devices.column)));
    free.how_many(each, most).min(on_devices)
}
