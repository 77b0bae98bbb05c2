//! How much of a node's free GPU the present mix of pods could still use.
//!
//! A gap on a device is worth what the pods that suit it best would make of it, the rest of the
//! gap included. A node is worth the sum of its gaps, as far as its CPU and memory can feed them.
//! Amounts here are in fractions of a thousandth of a GPU, so that rare pods still count.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gangplank_model::DeviceSet;
use smallvec::SmallVec;

use crate::ids::{Column, Row};
use crate::store::DeviceRoom;

const WHOLE: u64 = DeviceRoom::WHOLE as u64;
/// Bits after the point in a worth, and in a rate.
const WORTH_BITS: u32 = 8;
const RATE_BITS: u32 = 40;
/// No node counts for more, so that sums and differences of worths cannot overflow.
const MOST: u64 = 1 << 48;
/// A gap can wait for a pod that suits it: it is judged by the best one in this many.
const CHOOSINESS: u64 = 16;
/// Only the commonest sizes count, which bounds the cost of the table.
const SIZES: usize = 32;
/// How many appetites stand for all, from lean to hungry.
const QUANTILES: usize = 4;

/// By step of some resource per GPU: the GPUs that pods ask for, and how much of that resource.
pub(super) type Appetites = BTreeMap<u16, [u128; 2]>;

/// Amounts of GPU, each with about how many pods ask for it.
type Sizes = SmallVec<[(u64, u64); SIZES]>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Worth {
    pub column: Column,
    sizes: Sizes,
    /// By the thousandths that are free on one device.
    of_gap: Vec<u32>,
    /// By the number of whole GPUs: what pods of several GPUs would leave over.
    odd_ones: Vec<u32>,
    /// For each quantile, the GPU that a unit of CPU feeds, and a unit of memory.
    rates: [[Option<u64>; 2]; QUANTILES],
}

impl Worth {
    pub(super) const OTHER_COLUMNS: [Column; 2] = [Column::CPU, Column::MEMORY];

    pub(super) fn update(
        &mut self,
        column: Column,
        sizes: &BTreeMap<u64, u64>,
        appetites: &[Appetites; 2],
    ) {
        let [cpu, memory] = appetites.each_ref().map(rates);
        (self.column, self.rates) = (column, std::array::from_fn(|at| [cpu[at], memory[at]]));
        let sizes = commonest(sizes);
        if sizes != self.sizes {
            (self.of_gap, self.odd_ones, self.sizes) = (gaps(&sizes), odd_ones(&sizes), sizes);
        }
    }

    /// The worth that a node loses to one more pod, which must fit. If the pod takes part of a
    /// device, also the device on which that is least; of equals, the fullest.
    #[inline]
    pub(crate) fn loss(
        &self,
        free: &Row,
        devices: Option<&DeviceRoom>,
        request: &Row,
    ) -> (i64, Option<u8>) {
        let devices = devices.filter(|devices| devices.column == self.column);
        let gaps = devices.map_or(&[][..], |devices| &devices.free);
        let of_gap = |gap: u64| u64::from(self.of_gap[gap as usize]);
        let (whole, sum) = match devices {
            None => {
                let whole = free.get(self.column) / WHOLE;
                (whole, whole.saturating_mul(of_gap(WHOLE)))
            }
            Some(_) => gaps.iter().map(|&gap| u64::from(gap)).fold((0, 0), |(whole, sum), gap| {
                (u64::saturating_add(whole, (gap == WHOLE).into()), of_gap(gap).saturating_add(sum))
            }),
        };
        let before = self.usable(whole, sum, self.fed(|column| free.get(column)));
        let fed = self.fed(|column| free.get(column).saturating_sub(request.get(column)));
        let loss = |whole, sum| before.saturating_sub(self.usable(whole, sum, fed));

        let asked = request.get(self.column);
        let fitting =
            gaps.iter().map(|&gap| u64::from(gap)).zip(0u8..).filter(|gap| gap.0 >= asked);
        let choices = fitting.take_while(|_| (1..WHOLE).contains(&asked)).map(|(gap, device)| {
            let sum =
                sum.saturating_sub(of_gap(gap)).saturating_add(of_gap(gap.saturating_sub(asked)));
            (loss(whole.saturating_sub((gap == WHOLE).into()), sum), gap, device)
        });
        choices.min().map_or_else(
            || {
                let taken = (asked / WHOLE).min(whole);
                let sum = sum.saturating_sub(taken.saturating_mul(of_gap(WHOLE)));
                (loss(whole.saturating_sub(taken), sum), None)
            },
            |(loss, _, device)| (loss, Some(device)),
        )
    }

    /// For each quantile of appetite, the GPU that this much CPU and memory can feed.
    #[inline]
    fn fed(&self, free: impl Fn(Column) -> u64) -> [u64; QUANTILES] {
        let free = Self::OTHER_COLUMNS.map(free);
        self.rates.map(|rates| {
            let feeds = rates.into_iter().zip(free).filter_map(|(rate, units)| {
                Some(u128::from(rate?).saturating_mul(units.into()) >> RATE_BITS)
            });
            feeds.fold(MOST.into(), u128::min) as u64
        })
    }

    #[inline]
    fn usable(&self, whole: u64, gaps: u64, fed: [u64; QUANTILES]) -> i64 {
        let odd = usize::try_from(whole).ok().and_then(|whole| self.odd_ones.get(whole));
        let gpus = gaps.saturating_sub(odd.map_or(0, |&odd| odd.into()));
        fed.into_iter().map(|fed| fed.min(gpus)).sum::<u64>().cast_signed()
    }
}

/// Counts keep their three leading bits, so that most events leave the tables as they are.
fn commonest(sizes: &BTreeMap<u64, u64>) -> Sizes {
    let rounded = |pods: u64| {
        let dropped = pods.ilog2().saturating_sub(2);
        pods >> dropped << dropped
    };
    let mut sizes: Sizes = sizes.iter().map(|(&size, &pods)| (size, rounded(pods))).collect();
    if sizes.len() > SIZES {
        sizes.select_nth_unstable_by_key(SIZES, |&(size, pods)| (Reverse(pods), size));
        sizes.truncate(SIZES);
        sizes.sort_unstable();
    }
    sizes
}

fn pods(sizes: &Sizes) -> u64 {
    sizes.iter().map(|&(_, pods)| pods).sum()
}

fn gaps(sizes: &Sizes) -> Vec<u32> {
    let parts = || sizes.iter().map(|&(size, pods)| (size.min(WHOLE), pods));
    // Gaps differ in worth only at multiples of what divides every size.
    let grain = parts().fold(WHOLE, |grain, (part, _)| greatest_divisor(grain, part));
    let (mut worths, all) = (vec![0u32; WHOLE as usize + 1], pods(sizes));
    for gap in (grain..=WHOLE).step_by(grain as usize) {
        let outcome = |part: u64| {
            (part << WORTH_BITS).saturating_add(worths[gap.saturating_sub(part) as usize].into())
        };
        let fitting = parts().take_while(|&(part, _)| part <= gap);
        let mut outcomes: Sizes = fitting.map(|(part, pods)| (outcome(part), pods)).collect();
        let (mut wanted, mut sum) = (all, 0u64);
        while let Some((best, pods)) = outcomes.iter_mut().max().filter(|_| wanted > 0) {
            let taken = wanted.min(pods.saturating_mul(CHOOSINESS));
            sum = sum.saturating_add(best.saturating_mul(taken));
            wanted = if *best == 0 { 0 } else { wanted.saturating_sub(taken) };
            *best = 0;
        }
        let same = worths.iter_mut().skip(gap as usize).take(grain as usize);
        same.for_each(|worth| *worth = sum.checked_div(all).unwrap_or(0) as u32);
    }
    worths
}

fn greatest_divisor(a: u64, b: u64) -> u64 {
    a.checked_rem(b).map_or(a, |rest| greatest_divisor(b, rest))
}

/// What is left over counts half, since a smaller pod may yet take it.
fn odd_ones(sizes: &Sizes) -> Vec<u32> {
    let (several, all) = (sizes.iter().filter(|&&(size, _)| size > WHOLE), pods(sizes));
    let of_count = |whole: u64| {
        let rest = |size: u64| whole.saturating_mul(WHOLE).checked_rem(size).unwrap_or(0);
        let left = several
            .clone()
            .map(|&(size, pods)| rest(size).saturating_mul(pods))
            .fold(0, u64::saturating_add);
        ((left << WORTH_BITS).checked_div(all).unwrap_or(0) / 2) as u32
    };
    (0..=DeviceSet::CAPACITY.into()).map(of_count).collect()
}

/// The rate in the middle of each equal share of the GPUs asked for; `None` where none is needed.
fn rates(appetites: &Appetites) -> [Option<u64>; QUANTILES] {
    let all: u128 = appetites.values().map(|[gpus, _]| gpus).sum();
    let (mut steps, mut passed, mut last) = (appetites.values(), 0u128, [0; 2]);
    std::array::from_fn(|at| {
        while passed.saturating_mul((2 * QUANTILES) as u128)
            <= all.saturating_mul((2 * at + 1) as u128)
        {
            last = *steps.next()?;
            passed = passed.saturating_add(last[0]);
        }
        let [gpus, other] = last;
        let rate = gpus.saturating_mul(1 << (RATE_BITS + WORTH_BITS)).checked_div(other)?;
        u64::try_from(rate).ok()?.checked_add(1)
    })
}
