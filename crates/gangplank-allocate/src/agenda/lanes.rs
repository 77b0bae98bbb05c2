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
use crate::quota::Ask;
use crate::state::{Bearer, News, State};
use crate::store::{Presence, Store};

/// Something that a group which holds nothing must have before it can start.
#[derive(Clone, Debug)]
pub(crate) enum Lack {
    /// Room for so many pods of a cohort, at least one of them on a node that has gained room
    /// since.
    Room(CohortId, u32),
    /// So much quota.
    Quota(Sum),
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

#[derive(Clone, Copy, Debug)]
struct Sleeper {
    birth: Time,
    group: GroupId,
    room: Option<(CohortId, u32)>,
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

    fn has_quota(&self, state: &mut State) -> bool {
        let (queue, amount, view) = (self.class.queue, self.each.wide(), state.roomiest_view());
        let mut allowed = true;
        object(
            state,
            &Ask {
                queue,
                amount,
                beyond_pods: Sum::default(),
                presence: Presence::Absent,
                enters_cordoned: false,
            },
            view,
            |_| allowed = false,
        );
        allowed
    }
}

impl Lanes {
    #[inline]
    fn bed(&self, group: GroupId) -> Option<(LaneId, Time)> {
        self.beds.get(group.index()).copied().flatten()
    }

    pub(super) fn insert(&mut self, state: &State, id: GroupId, lack: Lack) {
        let (store, group) = (&state.store, &state.store.groups[id]);
        let (each, room) = match lack {
            Lack::Room(cohort, count) => {
                (store.cohorts[cohort].request.clone(), Some((cohort, count)))
            }
            Lack::Quota(amount) => (amount.narrow(), None),
        };
        let (column, count) =
            (state.index.layout.scarcest(store, &each).0, room.map_or(1, |room| room.1));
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
        lane.each.lower_to(&each);
        lane.count = lane.count.min(count);
        lane.run_time = lane.run_time.into_iter().chain(group.run_time()).min();
        let (birth, position) = (group.birth(), lane.position(store, group.birth(), id));
        lane.sleepers.insert(position, Sleeper { birth, group: id, room });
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
        let nothing_freed = self.freed.as_ref().is_some_and(SmallVec::is_empty);
        self.lanes.values_mut().for_each(|lane| lane.woken = 0);
        for lane in self.lanes.values().filter(|lane| !nothing_freed || lane.class.filter.is_none())
        {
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
            None => lane.has_quota(state),
        };
        if !is_open {
            return false;
        }
        // Room only shrinks in a pass, so those that lack it now can be passed over ahead of their
        // turn.
        let has_room = |at: &usize| {
            let Sleeper { group, room, .. } = lane.sleepers[*at];
            room.is_none_or(|(cohort, count)| {
                self.has_room(state, &Gauge::new(state, cohort, count, state.bearer(group)))
            })
        };
        let (own, Some(next)) = (lane.woken, (lane.woken..lane.sleepers.len()).find(has_room))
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
