//! Amounts squeezed into one SIMD register, to rule out many nodes with one comparison.

use crate::ids::{Column, Row};

const LANES: usize = 8;
/// The lanes from here on are shared by the uncommon resources.
const FIRST_SHARED_LANE: usize = 5;

/// The step of an amount: its five leading bits, numbered in order. Nodes in one step tie.
#[inline]
pub(crate) fn step(units: u64) -> u16 {
    let dropped = (u64::BITS - units.leading_zeros()).saturating_sub(5);
    (dropped * 16 + (units >> dropped) as u32) as u16
}

/// A logarithm with eight bits after the point.
#[inline]
fn magnitude(units: u64) -> i16 {
    let zeros = units.leading_zeros();
    ((u64::BITS - zeros) << 8) as i16 | i16::from((units.wrapping_shl(zeros) >> 55) as u8)
}

/// Invariant: if one row covers another, so does its sketch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sketch([i16; LANES]);

impl Sketch {
    /// Covers nothing.
    pub(super) const NONE: Self = Self([i16::MIN; LANES]);

    #[inline]
    pub(super) fn covers(self, wanted: Self) -> bool {
        self.0.iter().zip(wanted.0).fold(true, |all, (&own, wanted)| all & (own >= wanted))
    }

    #[inline]
    pub(super) fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].max(other.0[lane])))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sketcher {
    /// What brings CPU to the scale of memory in this cluster.
    cpu_to_memory: i16,
}

impl Sketcher {
    pub(super) fn new(total: &Row) -> Self {
        let [cpu, memory] = [Column::CPU, Column::MEMORY].map(|c| magnitude(total.get(c)));
        Self { cpu_to_memory: memory.saturating_sub(cpu) }
    }

    #[inline]
    pub(super) fn sketch(self, row: &Row) -> Sketch {
        let of = |column| magnitude(row.get(column));
        let (cpu, memory) = (of(Column::CPU), of(Column::MEMORY));
        // Maxima alone would promise room where one node has the CPU and another the memory.
        let both = cpu.saturating_add(self.cpu_to_memory).min(memory);
        let mut lanes = [cpu, memory, of(Column::GPU), of(Column::PODS), both, 0, 0, 0];
        for (&units, lane) in row.uncommon().iter().zip((FIRST_SHARED_LANE..LANES).cycle()) {
            lanes[lane] = lanes[lane].max(magnitude(units));
        }
        Sketch(lanes)
    }
}
