//! Tentative placements for one gang.
//!
//! Invariant: dropping a [`Trial`] leaves the state as it was. Choosing nodes is not its job.

use gangplank_model::DeviceSet;
use smallvec::SmallVec;

use super::gauge::how_many;
use super::rules::Tests;
use super::{Gang, Outlook, Ranking, Take, Takes};
use crate::Placement;
use crate::ids::{CohortId, Column, FilterId, Id, Rank, Row, VetoId, WatchId, few};
use crate::index::{Area, Query, Spot, Walk};
use crate::state::State;
use crate::store::{DeviceRoom, View};

pub(crate) struct Trial<'a> {
    pub(super) state: &'a mut State,
    pub(super) gang: &'a Gang,
    pub(super) outlook: &'a Outlook,
    /// One for each of the gang's shapes.
    pub(super) shapes: SmallVec<[Placing; 2]>,
    /// The shapes, scarcest first, until the search takes them.
    pub(super) order: SmallVec<[usize; 4]>,
    pub(super) takes: Takes,
    /// The emptiest domain of each spread: its count, and how many at least have that.
    pub(super) floors: SmallVec<[(WatchId, (u32, u32)); 1]>,
    /// The group's bound pods, where the view would otherwise leave them out.
    staying: Vec<(CohortId, Rank)>,
}

/// A shape, with what its placement keeps reading.
pub(super) struct Placing {
    pub cohort: CohortId,
    pub request: Row,
    pub filter: FilterId,
    pub column: Column,
    /// How many pods are still to be placed.
    pub left: u32,
    pub area: Option<Area>,
    /// `None` if nothing but room and its filter decides where it may go and would like to.
    pub tests: Option<Box<Tests>>,
}

impl<'a> Trial<'a> {
    #[inline(always)]
    pub(crate) fn new(state: &'a mut State, gang: &'a Gang, outlook: &'a Outlook) -> Self {
        state.index.trim();
        state.index.room(&state.store, outlook.room);
        if state.config.placement == Placement::LeastStranded {
            state.index.census.refresh(&state.store);
        }
        if outlook.neighbours != View::Empty {
            state.show_hooks(outlook.neighbours);
        }
        let (shapes, order, takes, floors, staying) = Default::default();
        let mut trial = Self { state, gang, outlook, shapes, order, takes, floors, staying };
        trial.prepare();
        trial
    }

    fn prepare(&mut self) {
        let (gang, outlook) = (self.gang, self.outlook);
        let mut scarcities = SmallVec::<[_; 2]>::new();
        for (at, shape) in gang.shapes.iter().enumerate() {
            let State { store, index, .. } = &*self.state;
            let cohort = &store.cohorts[shape.cohort];
            let (column, scarcity) = index.layout.scarcest(store, &cohort.request);
            self.shapes.push(Placing {
                cohort: shape.cohort,
                request: cohort.request.clone(),
                filter: cohort.filter,
                column,
                left: shape.count,
                area: shape.area.clone(),
                tests: self.tests_of(shape.cohort),
            });
            self.order.push(at);
            scarcities.push(scarcity);
        }
        if self.order.len() > 1 {
            self.order.sort_by(|&a, &b| scarcities[b].cmp(&scarcities[a]));
        }
        if outlook.ranking == Ranking::Soonest {
            self.update_shortlists();
        }
        // An earlier stage may end, so its pods prove nothing about what could ever fit.
        if outlook.room == View::Empty && !(outlook.lenient && self.state.is_next_stage(gang.group))
        {
            self.keep_own_pods();
        }
        if self.shapes.iter().any(|shape| shape.tests.is_some()) {
            self.prepare_rules();
        }
    }

    fn keep_own_pods(&mut self) {
        for pod in self.state.store.pods_of(self.gang.group, |status| status.is_active()) {
            let (store, pod) = (&self.state.store, &self.state.store.pods[pod]);
            let Some(rank) = pod.node.and_then(|node| store.nodes[node].rank) else { continue };
            let (cohort, devices) = (pod.cohort, pod.devices);
            let request = store.cohorts[cohort].request.clone();
            if let Some(spot) = self.spot_mut(rank) {
                spot.free.take(&request, 1);
                spot.devices.post(devices, request.get(spot.devices.column), true);
            }
            if self.outlook.neighbours == View::Empty {
                self.count_for_rules(cohort, rank, 1);
                self.staying.push((cohort, rank));
            }
        }
    }

    #[inline]
    pub(super) fn query(&self, shape: usize) -> Query<'_> {
        self.shapes[shape].query(self.outlook, self.state.config.placement)
    }

    /// Starts a walk over the nodes that may fit a shape.
    #[inline]
    pub(super) fn walk(&mut self, shape: usize) -> Walk {
        self.walk_without(shape, None)
    }

    /// The same, which may leave out the nodes of a veto.
    #[inline]
    pub(super) fn walk_without(&mut self, shape: usize, vetoed: Option<VetoId>) -> Walk {
        let placing = &self.shapes[shape];
        let mut query =
            Query { vetoed, ..placing.query(self.outlook, self.state.config.placement) };
        if let Some(tests) = self.shapes[shape]
            .tests
            .as_ref()
            .filter(|_| self.outlook.room == self.outlook.neighbours)
        {
            let index = &self.state.index;
            query.avoided =
                index.rules.avoided(&tests.required, query.view, index.layout.nodes.len());
        }
        self.state.index.walk(&self.state.store, query)
    }

    /// The node's entry in the overlay, which is made if need be.
    #[inline]
    fn spot_mut(&mut self, rank: Rank) -> Option<&mut Spot> {
        if self.state.index.overlay.get(rank).is_none() {
            let spot = self.spot(rank);
            self.state.index.overlay.insert(rank, spot);
        }
        self.state.index.overlay.get_mut(rank)
    }

    /// What is free on a node for this gang, after its tentative placements.
    #[inline]
    pub(crate) fn spot(&self, rank: Rank) -> Spot {
        self.read(rank, |free, devices| Spot {
            free: free.clone(),
            devices: devices.cloned().unwrap_or_default(),
        })
    }

    #[inline(always)]
    pub(super) fn read<R>(
        &self,
        rank: Rank,
        read: impl FnOnce(&Row, Option<&DeviceRoom>) -> R,
    ) -> R {
        let room = self.state.index.known_room(self.outlook.room);
        let (nothing, mut free) = (Row::default(), &room.free[rank.index()]);
        let mut devices = room.devices.get(rank.index());
        if let Some(spot) = self.state.index.overlay.get(rank) {
            (free, devices) = (&spot.free, Some(&spot.devices));
        } else if self.state.reserved.kept_from(rank, self.outlook.bearer).is_some() {
            free = &nothing;
        }
        read(free, devices.filter(|devices| !devices.free.is_empty()))
    }

    /// How many more pods of a shape the node has room for, up to `most`.
    #[inline]
    pub(crate) fn room_for(&self, shape: usize, rank: Rank, most: u32) -> u32 {
        let request = &self.shapes[shape].request;
        self.read(rank, |free, devices| how_many(free, devices, request, most))
    }

    /// How many pods of a shape there is room for on all its nodes, up to `most`. Rules play no
    /// part.
    pub(crate) fn room_in_all(&mut self, shape: usize, most: u32) -> u32 {
        let (mut walk, mut found) = (self.walk(shape), 0);
        while found < most {
            let Some(order) = self.state.index.next(&self.state.store, &mut walk) else { break };
            found += self.room_for(shape, Query::rank(order), most - found);
        }
        found
    }

    pub(crate) fn state(&self) -> &State {
        self.state
    }

    /// Places pods for which there is room, each on the devices that suit the placement policy.
    #[inline]
    pub(super) fn take(&mut self, shape: usize, rank: Rank, count: u32) {
        let request = &self.shapes[shape].request;
        if self.read(rank, |_, devices| devices.is_none_or(|d| request.get(d.column) == 0)) {
            let devices = DeviceSet::default();
            return self.apply(Take { shape: shape as u32, rank, count, devices });
        }
        for _ in 0..count {
            let devices = self.best_devices(shape, rank);
            self.apply(Take { shape: shape as u32, rank, count: 1, devices });
        }
    }

    #[inline]
    pub(super) fn apply(&mut self, take: Take) {
        self.spot_mut(take.rank);
        self.post(take, true);
        self.takes.push(take);
    }

    /// Takes placements back until there are only `kept`.
    #[inline]
    pub(super) fn undo_to(&mut self, kept: usize) {
        while self.takes.len() > kept {
            self.takes.pop().into_iter().for_each(|take| self.post(take, false));
        }
    }

    #[inline]
    fn post(&mut self, Take { shape, rank, count, devices }: Take, takes: bool) {
        let placing = &mut self.shapes[shape as usize];
        placing.left = if takes { placing.left - count } else { placing.left + count };
        if let Some(spot) = self.state.index.overlay.get_mut(rank) {
            let post = if takes { Row::take } else { Row::give };
            post(&mut spot.free, &placing.request, count);
            if !devices.is_empty() {
                spot.devices.post(devices, placing.request.get(spot.devices.column), takes);
            }
        }
        if let Some(tests) = &placing.tests {
            let (cohort, has_hooks) = (placing.cohort, !tests.hooks.is_empty());
            let pods = if takes { count.cast_signed() } else { -count.cast_signed() };
            self.count_for_rules(cohort, rank, pods);
            if has_hooks {
                let State { store, index, hooks, .. } = &mut *self.state;
                hooks.tell(store, cohort, index.layout.id(rank), pods);
            }
        }
    }

    /// The placements by shape, then by node, so that consecutive ranks sit together.
    #[inline]
    pub(super) fn takes(&self) -> Takes {
        let mut takes: Takes = few(self.takes.iter().copied());
        if takes.len() > 1 && !self.outlook.keeps_order {
            takes.sort_by_key(|take| (take.shape, take.rank));
        }
        takes
    }
}

impl Placing {
    #[inline]
    pub(super) fn query(&self, outlook: &Outlook, placement: Placement) -> Query<'_> {
        Query {
            view: outlook.room,
            filter: self.filter,
            lenient: outlook.lenient,
            area: self.area.as_ref(),
            request: &self.request,
            column: self.column,
            emptiest_first: placement == Placement::Spread || outlook.room == View::Empty,
            avoided: None,
            vetoed: None,
        }
    }
}

impl Drop for Trial<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.shapes.iter().any(|shape| shape.tests.is_some()) {
            self.floors.clear();
            self.undo_to(0);
        }
        while let Some((cohort, rank)) = self.staying.pop() {
            self.count_for_rules(cohort, rank, -1);
        }
        self.state.index.overlay.clear();
    }
}
