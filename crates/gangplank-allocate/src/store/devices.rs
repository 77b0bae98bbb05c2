//! What is free on each GPU of a node that hands them out one by one.

use std::cmp::Reverse;

use gangplank_model::DeviceSet;
use smallvec::{SmallVec, smallvec};

use super::{Hold, Store, View};
use crate::ids::{Column, NodeId, PodId};

/// Thousandths of each device. It is empty for a node without devices.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct DeviceRoom {
    pub column: Column,
    pub free: SmallVec<[u16; 8]>,
}

/// A request as a number of devices, and the part of each.
#[inline]
fn split(request: u64) -> (usize, u16) {
    let whole = u64::from(DeviceRoom::WHOLE);
    (request.div_ceil(whole).try_into().unwrap_or(usize::MAX), request.min(whole) as u16)
}

impl DeviceRoom {
    pub(crate) const WHOLE: u16 = 1000;

    pub(crate) fn total(&self) -> u64 {
        self.free.iter().map(|&free| u64::from(free)).sum()
    }

    /// The most that one pod could get: all whole devices, or else the largest part of one.
    #[inline]
    pub(crate) fn largest_request(&self) -> u64 {
        let amounts = self.free.iter().map(|&free| u64::from(free));
        let whole = amounts.clone().filter(|&free| free == u64::from(Self::WHOLE)).sum();
        amounts.fold(whole, u64::max)
    }

    /// How many pods that ask for `request` fit.
    #[inline]
    pub(crate) fn how_many(&self, request: u64) -> u32 {
        let (devices, part) = split(request);
        let parts = self.free.iter().filter_map(|free| free.checked_div(part));
        parts.map(usize::from).sum::<usize>().checked_div(devices).map_or(u32::MAX, |n| n as u32)
    }

    /// The fullest devices that have room for one pod, or failing that, the emptiest.
    pub(crate) fn tightest(&self, request: u64) -> DeviceSet {
        let (devices, part) = split(request);
        let mut order: SmallVec<[_; 8]> = (self.free.iter().zip(0u8..))
            .map(|(&free, device)| (free < part, free.abs_diff(part), device))
            .collect();
        order.sort_unstable();
        order.into_iter().take(devices).map(|(.., device)| device).collect()
    }

    /// One choice of devices for each different outcome, the tightest first.
    pub(crate) fn choices(&self, request: u64) -> SmallVec<[DeviceSet; 8]> {
        if request == 0 || request >= Self::WHOLE.into() {
            return smallvec![self.tightest(request)];
        }
        let mut fitting: SmallVec<[_; 8]> =
            self.free.iter().zip(0u8..).filter(|(free, _)| u64::from(**free) >= request).collect();
        fitting.sort_unstable();
        fitting.dedup_by_key(|(free, _)| **free);
        fitting.into_iter().map(|(_, device)| DeviceSet::from_iter([device])).collect()
    }

    /// Takes one pod's part of these devices, or gives it back.
    #[inline]
    pub(crate) fn post(&mut self, devices: DeviceSet, request: u64, takes: bool) {
        let part = split(request).1;
        for device in devices.iter() {
            if let Some(free) = self.free.get_mut(usize::from(device)) {
                *free = if takes { free.saturating_sub(part) } else { free.saturating_add(part) };
            }
        }
    }

    fn suits(&self, devices: DeviceSet, request: u64) -> bool {
        let existing = devices.iter().filter(|&device| usize::from(device) < self.free.len());
        existing.count() == split(request).0
    }
}

impl Store {
    /// A node's devices with nothing on them, unhealthy ones too.
    fn bare_devices(&self, node: NodeId) -> Option<DeviceRoom> {
        let slot = &self.nodes[node];
        let column = self.columns.find(&slot.node.as_ref()?.devices.as_ref()?.resource)?;
        let count = split(slot.allocatable.get(column)).0;
        Some(DeviceRoom { column, free: smallvec![DeviceRoom::WHOLE; count] })
    }

    /// The devices of each of a node's GPU pods. Pods that name none are fitted tightly, largest
    /// first.
    pub(crate) fn devices_in_use(&self, node: NodeId) -> SmallVec<[(PodId, DeviceSet); 8]> {
        let Some(mut room) = self.bare_devices(node) else { return SmallVec::new() };
        let column = room.column;
        let request = |pod: PodId| self.cohort_of(pod).request.get(column);
        let users = self.nodes[node].pods.iter().filter(|&&pod| request(pod) > 0);
        let (mut known, mut unknown): (SmallVec<[_; 8]>, SmallVec<[_; 8]>) = users
            .map(|&pod| (pod, self.pods[pod].devices))
            .partition(|&(pod, devices)| room.suits(devices, request(pod)));
        if unknown.is_empty() {
            return known;
        }
        known.iter().for_each(|&(pod, devices)| room.post(devices, request(pod), true));
        let is_nominated = |pod: PodId| self.pods[pod].status.hold() == Some(Hold::Nominated);
        unknown.sort_by_key(|&(pod, _)| {
            (is_nominated(pod), Reverse(request(pod)), &self.pods[pod].name)
        });
        for (pod, _) in unknown {
            let devices = room.tightest(request(pod));
            room.post(devices, request(pod), true);
            known.push((pod, devices));
        }
        known
    }

    pub(crate) fn device_room(&self, node: NodeId, view: View) -> DeviceRoom {
        let Some(mut room) = self.bare_devices(node) else { return DeviceRoom::default() };
        // A nominated pod takes over from a leaving one, so the larger of the two is held.
        let mut with_leaving = room.clone();
        for (pod, devices) in self.devices_in_use(node) {
            let (cohort, hold) = (self.cohort_of(pod), self.pods[pod].status.hold());
            let request = cohort.request.get(room.column);
            if hold != Some(Hold::Leaving) && (view != View::Empty || cohort.group.is_none()) {
                room.post(devices, request, true);
            }
            if hold != Some(Hold::Nominated) && view == View::Now {
                with_leaving.post(devices, request, true);
            }
        }
        let stated = self.nodes[node].node.as_ref().and_then(|node| node.devices.as_ref());
        let unhealthy = stated.map(|devices| devices.unhealthy).unwrap_or_default();
        for ((free, now), device) in room.free.iter_mut().zip(with_leaving.free).zip(0u8..) {
            *free = if unhealthy.contains(device) { 0 } else { now.min(*free) };
        }
        room
    }
}
