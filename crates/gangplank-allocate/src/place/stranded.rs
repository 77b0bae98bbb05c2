//! Least-stranded placement: the node and device that lose least of their usable GPU.

use gangplank_model::DeviceSet;

use super::{Ranking, Trial};
use crate::Placement;
use crate::ids::Rank;
use crate::index::Query;

/// How many nodes with about the same free room are compared. More gains next to nothing.
const ALIKE: u32 = 4;

/// The nodes that a walk has given from its present step. Taking only a few from each keeps the
/// cost from growing with the cluster.
#[derive(Default)]
pub(super) struct Sample {
    step: u64,
    nodes: u32,
    room: u32,
    /// Whether some nodes may have been passed over.
    pub is_partial: bool,
}

impl Trial<'_> {
    #[inline]
    pub(super) fn minds_stranding(&self) -> bool {
        self.state.config.placement == Placement::LeastStranded
            && self.outlook.ranking == Ranking::Policy
            && !self.state.index.census.worths().is_empty()
    }

    /// A new sample, unless placing a pod can make a node that was passed over the preferred one.
    #[inline]
    pub(super) fn sample(&self, shape: usize) -> Option<Sample> {
        let is_settled =
            || self.shapes[shape].tests.as_ref().is_none_or(|t| t.preferred.is_empty());
        (self.minds_stranding() && is_settled()).then(Sample::default)
    }

    /// Counts a node that has room and meets every preference. Returns whether its step now has
    /// enough such nodes, with room for all the pods that are left.
    #[inline]
    pub(super) fn completes_step(&mut self, shape: usize, order: u64, sample: &mut Sample) -> bool {
        let (rank, left) = (Query::rank(order), self.shapes[shape].left);
        if self.refusal(shape, rank, |_| true).is_some() {
            return false;
        } else if sample.step != Query::step(order) {
            (sample.step, sample.nodes, sample.room) = (Query::step(order), 0, 0);
        }
        let is_plain = self.shapes[shape].tests.is_none();
        let room = if is_plain && left > 1 { self.room_for(shape, rank, left) } else { 1 };
        (sample.nodes, sample.room) = (sample.nodes + 1, sample.room.saturating_add(room));
        let is_complete = sample.nodes >= ALIKE && sample.room >= left;
        sample.is_partial |= is_complete;
        is_complete
    }

    /// The usable GPU that a node loses to one more pod of a shape, and the device for a part of
    /// one.
    #[inline]
    pub(super) fn least_loss(&self, shape: usize, rank: Rank) -> (i64, Option<DeviceSet>) {
        let request = &self.shapes[shape].request;
        self.read(rank, |free, devices| {
            let worths = self.state.index.census.worths().iter();
            let losses = worths.map(|worth| worth.loss(free, devices, request));
            let (loss, device) =
                losses.fold((0, None), |a, b| (b.0.saturating_add(a.0), a.1.or(b.1)));
            (loss, device.map(|device| DeviceSet::from_iter([device])))
        })
    }

    /// A loss that no node can beat. Taking part of a device can even make the rest more usable.
    #[inline]
    pub(super) fn least_possible_loss(&self, shape: usize) -> i64 {
        let (worths, request) = (self.state.index.census.worths(), &self.shapes[shape].request);
        if worths.iter().any(|worth| request.get(worth.column) > 0) { i64::MIN } else { 0 }
    }
}
