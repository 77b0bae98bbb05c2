//! Refused groups that lack much the same sleep in one lane, behind one gate.
//!
//! The gate asks for no more than the least of its groups does. While it is shut, none of them can
//! start, so a cycle costs the number of lanes and not the number of waiting groups.

use std::collections::VecDeque;
use std::time::Duration;

use foldhash::HashMap;
use gangplank_model::Time;
use smallvec::SmallVec;

use crate::admit::object;
use crate::ids::{CohortId, Column, FilterId, GroupId, Id, LaneId, QueueId, Rank, Row, Slots, Sum};
use crate::place::Gauge;
use crate::quota::{Ask, Objection};
use crate::state::{Bearer, News, State};
use crate::store::{Presence, Store};

/// Something that a group which holds nothing must have before it can start.
#[derive(Clone, Debug)]
pub(crate) enum Lack {
    /// Room for so many pods of a cohort, at least one of them on a node that has gained room
    /// since.
    Room(CohortId, u32),
    /// So much quota.
    Quota(Box<Row>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Class {
    queue: QueueId,
    priority: i32,
    /// `None` for quota.
    filter: Option<FilterId>,
    column: Column,
    /// The logarithms of the amount in that column, and of the number of pods.
    size: (u32, u32),
}

#[derive(Clone, Debug)]
struct Lane {
    class: Class,
    /// The least that any of its groups has needed: of each resource, of pods, and of time.
    each: Row,
    count: u32,
    run_time: Option<Duration>,
    /// By age, then by name.
    sleepers: VecDeque<Sleeper>,
    /// The position of the one that is in line.
    woken: usize,
}

#[derive(Clone, Debug)]
struct Sleeper {
    birth: Time,
    group: GroupId,
    lack: Lack,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lanes {
    lanes: Slots<LaneId, Lane>,
    ids: HashMap<Class, LaneId>,
    /// For each group, its lane and the age that it has there.
    beds: Vec<Option<(LaneId, Time)>>,
    /// The nodes that gained room before this pass, or `None` if they are many.
    freed: Option<SmallVec<[Rank; 8]>>,
}

impl Lane {
    fn position(&self, store: &Store, birth: Time, group: GroupId) -> usize {
        let is_before = |other: &Sleeper| {
            other.birth < birth
                || (other.birth == birth
                    && store.groups[other.group].name < store.groups[group].name)
        };
        if self.sleepers.back().is_none_or(is_before) {
            self.sleepers.len()
        } else {
            self.sleepers.partition_point(is_before)
        }
    }

    fn gauge(&self, state: &State) -> Option<Gauge> {
        let ends = state.now.zip(self.run_time).map(|(now, time)| now + time);
        let bearer = Some(Bearer { priority: self.class.priority, ends });
        Some(Gauge {
            filter: self.class.filter?,
            each: self.each.clone(),
            count: self.count,
            bearer,
        })
    }
}

/// The most of each resource that is free on one of these nodes, if a filter admits any.
fn most_free(state: &mut State, filter: FilterId, nodes: &[Rank]) -> Option<Row> {
    let view = state.roomiest_view();
    let State { store, index, .. } = state;
    index.room(store, view);
    let admitted = nodes.iter().filter(|&&rank| index.admits(store, filter, false, rank));
    admitted.map(|rank| index.known_room(view).free[rank.index()].clone()).reduce(
        |mut most, free| {
            most.raise_to(&free);
            most
        },
    )
}

fn has_quota(state: &mut State, queue: QueueId, amount: &Row) -> bool {
    let (presence, beyond_pods) = (Presence::Absent, Sum::default());
    let ask = Ask { queue, amount: amount.wide(), beyond_pods, presence, enters_cordoned: false };
    // With cordons, what guarantees hold can fall during a pass. With leaving pods, it can be less
    // now than later.
    let is_steady = !state.index.layout.has_cordons && !state.has_leaving_pods();
    let mut allowed = true;
    object(state, &ask, state.roomiest_view(), |objection| {
        allowed &= !is_steady && matches!(objection, Objection::Guaranteed(_));
    });
    allowed
}

impl Lanes {
    #[inline]
    fn bed(&self, group: GroupId) -> Option<(LaneId, Time)> {
        self.beds.get(group.index()).copied().flatten()
    }

    pub(super) fn insert(&mut self, state: &State, id: GroupId, lack: Lack) {
        let (store, group) = (&state.store, &state.store.groups[id]);
        let (each, room) = match &lack {
            &Lack::Room(cohort, count) => (&store.cohorts[cohort].request, Some((cohort, count))),
            Lack::Quota(amount) => (&**amount, None),
        };
        let (column, count) =
            (state.index.layout.scarcest(store, each).0, room.map_or(1, |room| room.1));
        let class = Class {
            queue: group.queue,
            priority: group.standing.priority,
            filter: room.map(|(cohort, _)| store.cohorts[cohort].filter),
            column,
            size: (
                each.get(column).checked_ilog2().unwrap_or(0),
                count.checked_ilog2().unwrap_or(0),
            ),
        };
        let new = || Lane {
            class,
            each: each.clone(),
            count,
            run_time: None,
            sleepers: VecDeque::new(),
            woken: 0,
        };
        let lane_id = *self.ids.entry(class).or_insert_with(|| self.lanes.insert(new()));
        let lane = &mut self.lanes[lane_id];
        lane.each.lower_to(each);
        lane.count = lane.count.min(count);
        lane.run_time = lane.run_time.into_iter().chain(group.run_time()).min();
        let (birth, position) = (group.birth(), lane.position(store, group.birth(), id));
        lane.sleepers.insert(position, Sleeper { birth, group: id, lack });
        lane.woken += usize::from(position <= lane.woken);
        self.beds.resize(store.groups.bound().max(self.beds.len()), None);
        self.beds[id.index()] = Some((lane_id, birth));
    }

    #[inline]
    pub(super) fn remove(&mut self, store: &Store, group: GroupId) {
        if let Some((lane, birth)) = self.bed(group) {
            self.remove_at(lane, self.lanes[lane].position(store, birth, group));
        }
    }

    fn remove_at(&mut self, id: LaneId, position: usize) {
        let lane = &mut self.lanes[id];
        lane.sleepers
            .remove(position)
            .into_iter()
            .for_each(|sleeper| self.beds[sleeper.group.index()] = None);
        if lane.sleepers.is_empty() {
            self.ids.remove(&lane.class);
            self.lanes.remove(id);
        }
    }

    /// Whether a pod fits on one of the nodes that gained room.
    #[inline]
    fn fits_freed(&self, state: &mut State, gauge: &Gauge) -> bool {
        let view = state.roomiest_view();
        self.freed.as_ref().is_none_or(|freed| {
            freed.iter().any(|&rank| {
                gauge.on(state, view, rank) > 0
                    && state.index.admits(&state.store, gauge.filter, false, rank)
            })
        })
    }

    fn has_room(&self, state: &mut State, gauge: &Gauge) -> bool {
        self.fits_freed(state, gauge)
            && (gauge.count == 1 || gauge.total(state, state.roomiest_view()) == gauge.count)
    }

    /// Lines up the first group of each lane whose gate may be open.
    pub(super) fn wake(&mut self, state: &mut State, mut line_up: impl FnMut(&State, GroupId)) {
        let ranks = state.news.freed.iter().filter_map(|&node| state.store.nodes.get(node)?.rank);
        self.freed = (state.news.freed.len() <= News::MOST_FREED).then(|| ranks.collect());
        self.lanes.values_mut().for_each(|lane| lane.woken = 0);
        // One comparison with the most that a freed node has rules out nearly every lane.
        let mut most_freed = HashMap::<FilterId, Option<Row>>::default();
        for lane in self.lanes.values() {
            if let (Some(filter), Some(freed)) = (lane.class.filter, &self.freed) {
                let most =
                    most_freed.entry(filter).or_insert_with(|| most_free(state, filter, freed));
                if !most.as_ref().is_some_and(|most| most.covers(&lane.each)) {
                    continue;
                }
            }
            if lane.gauge(state).is_none_or(|gauge| self.fits_freed(state, &gauge)) {
                line_up(state, lane.sleepers[0].group);
            }
        }
    }

    /// Whether a group whose turn has come is worth trying. If it slept, its lane's next is lined
    /// up.
    #[inline]
    pub(super) fn let_out(
        &mut self,
        state: &mut State,
        group: GroupId,
        mut line_up: impl FnMut(&State, GroupId),
    ) -> bool {
        let Some((id, _)) = self.bed(group) else { return true };
        let lane = &self.lanes[id];
        let is_open = match lane.gauge(state) {
            Some(gauge) => self.has_room(state, &gauge),
            None => has_quota(state, lane.class.queue, &lane.each),
        };
        if !is_open {
            return false;
        }
        // Room and quota only shrink in a pass, so those that lack them now can be passed over
        // ahead of their turn.
        let may_start = |at: &usize| match lane.sleepers[*at] {
            Sleeper { group, lack: Lack::Room(cohort, count), .. } => {
                self.has_room(state, &Gauge::new(state, cohort, count, state.bearer(group)))
            }
            Sleeper { lack: Lack::Quota(ref amount), .. } => {
                has_quota(state, lane.class.queue, amount)
            }
        };
        let (own, Some(next)) = (lane.woken, (lane.woken..lane.sleepers.len()).find(may_start))
        else {
            return false;
        };
        let after = lane
            .sleepers
            .get(if next == own { own + 1 } else { next })
            .map(|sleeper| sleeper.group);
        self.lanes[id].woken = next;
        if next == own {
            self.remove_at(id, own);
        }
        after.into_iter().for_each(|group| line_up(state, group));
        next == own
    }
}
