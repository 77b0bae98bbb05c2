//! The room that a trial has changed, kept beside the index so that a refusal leaves no trace.

use crate::ids::{Id, Rank, Row};
use crate::store::DeviceRoom;

/// What is free on one node during a trial.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Spot {
    pub free: Row,
    pub devices: DeviceRoom,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    /// For each node, one more than its position in `spots`, or 0.
    positions: Vec<u32>,
    spots: Vec<(Rank, Spot)>,
}

impl Overlay {
    pub(super) fn for_nodes(count: usize) -> Self {
        Self { positions: vec![0; count], spots: Vec::new() }
    }

    #[inline]
    pub(crate) fn get(&self, rank: Rank) -> Option<&Spot> {
        let at = self.positions[rank.index()].checked_sub(1)?;
        Some(&self.spots[at as usize].1)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, rank: Rank) -> Option<&mut Spot> {
        let at = self.positions[rank.index()].checked_sub(1)?;
        Some(&mut self.spots[at as usize].1)
    }

    #[inline]
    pub(crate) fn insert(&mut self, rank: Rank, spot: Spot) {
        self.spots.push((rank, spot));
        self.positions[rank.index()] = self.spots.len() as u32;
    }

    pub(crate) fn ranks(&self) -> impl Iterator<Item = Rank> {
        self.spots.iter().map(|(rank, _)| *rank)
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.spots.iter().for_each(|(rank, _)| self.positions[rank.index()] = 0);
        self.spots.clear();
    }
}
