//! What is free on each node in one view, with a log of changes for the caches built on it.

use super::Index;
use super::layout::Layout;
use super::sketch::Sketch;
use crate::ids::{Id, Rank, Row, Sum};
use crate::store::{DeviceRoom, Store, View};

#[derive(Clone, Debug, Default)]
pub(crate) struct Room {
    pub free: Vec<Row>,
    /// Empty in a cluster without devices.
    pub devices: Vec<DeviceRoom>,
    /// The sum over nodes that are ready and not cordoned, or in the empty view, over all.
    pub total: Sum,
    pub(super) sketches: Vec<Sketch>,
    is_stale: Vec<bool>,
    stale: Vec<Rank>,
    log: Vec<Rank>,
    /// How many entries were dropped from the front of the log.
    forgotten: usize,
}

#[inline(always)]
fn measure(store: &Store, layout: &Layout, view: View, rank: Rank) -> (Row, Option<DeviceRoom>) {
    let mut free = store.nodes[layout.id(rank)].free(view);
    let devices = layout.has_devices.then(|| store.device_room(layout.id(rank), view));
    if let Some(devices) = devices.as_ref().filter(|devices| !devices.free.is_empty()) {
        free.set(devices.column, free.get(devices.column).min(devices.total()));
    }
    (free, devices)
}

/// On devices, the largest request that fits stands for the sum, so that a search skips small gaps.
#[inline(always)]
fn sketch(layout: &Layout, free: &Row, devices: Option<&DeviceRoom>) -> Sketch {
    let Some(devices) = devices.filter(|devices| !devices.free.is_empty()) else {
        return layout.sketcher.sketch(free);
    };
    let mut reachable = free.clone();
    reachable.set(devices.column, free.get(devices.column).min(devices.largest_request()));
    layout.sketcher.sketch(&reachable)
}

impl Room {
    fn of(store: &Store, layout: &Layout, view: View) -> Self {
        let count = layout.nodes.len();
        let mut room = Self { is_stale: vec![false; count], ..Self::default() };
        room.free.reserve_exact(count);
        room.sketches.reserve_exact(count);
        for rank in layout.ranks() {
            let (free, devices) = measure(store, layout, view, rank);
            if view == View::Empty || store.nodes[layout.id(rank)].is_open() {
                room.total.post(&free, 1, true);
            }
            room.sketches.push(sketch(layout, &free, devices.as_ref()));
            room.free.push(free);
            room.devices.extend(devices);
        }
        room
    }

    #[inline]
    pub(super) fn mark(&mut self, rank: Rank) {
        if let Some(is_stale @ false) = self.is_stale.get_mut(rank.index()) {
            *is_stale = true;
            self.stale.push(rank);
        }
    }

    fn catch_up(&mut self, store: &Store, layout: &Layout, view: View) {
        if self.free.len() != layout.nodes.len() {
            *self = Self::of(store, layout, view);
        }
        while let Some(rank) = self.stale.pop() {
            let at = rank.index();
            self.is_stale[at] = false;
            let (free, devices) = measure(store, layout, view, rank);
            self.sketches[at] = sketch(layout, &free, devices.as_ref());
            if let Some(devices) = devices {
                self.devices[at] = devices;
            }
            if view == View::Empty || store.nodes[layout.id(rank)].is_open() {
                self.total.post(&self.free[at], 1, false);
                self.total.post(&free, 1, true);
            }
            self.free[at] = free;
            self.log.push(rank);
        }
        // A cache that is further behind than this is cheaper to build anew.
        let kept = self.free.len();
        if self.log.len() > 2 * kept {
            self.forgotten += self.log.drain(..self.log.len() - kept).len();
        }
    }

    /// A number that grows with every change.
    #[inline]
    pub(super) fn version(&self) -> usize {
        self.forgotten + self.log.len()
    }

    /// The nodes that changed since a version, if that is still known.
    #[inline]
    pub(super) fn changed_since(&self, version: usize) -> Option<&[Rank]> {
        self.log.get(version.checked_sub(self.forgotten)?..)
    }

    pub(super) fn audit(
        &self,
        store: &Store,
        layout: &Layout,
        view: View,
        faults: &mut Vec<String>,
    ) {
        let fresh = Self::of(store, layout, view);
        if (&self.free, &self.devices, &self.sketches, &self.total)
            != (&fresh.free, &fresh.devices, &fresh.sketches, &fresh.total)
        {
            faults.push(format!("the free room in the view {view:?} is stale"));
        }
    }
}

impl Index {
    /// The room in a view, brought up to date.
    #[inline]
    pub(crate) fn room(&mut self, store: &Store, view: View) -> &Room {
        let room = &mut self.rooms[view as usize];
        if !room.stale.is_empty() || room.free.len() != self.layout.nodes.len() {
            room.catch_up(store, &self.layout, view);
        }
        room
    }

    /// The room in a view, as of the last call of [`Self::room`].
    #[inline]
    pub(crate) fn known_room(&self, view: View) -> &Room {
        &self.rooms[view as usize]
    }
}
