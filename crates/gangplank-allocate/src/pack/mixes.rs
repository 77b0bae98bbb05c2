//! The mixes that one bin can take.

use super::{Bin, Budget};
use crate::ids::{Row, product};

#[derive(Debug)]
pub(super) struct Mixes {
    /// One count for each shape, mix after mix. There is at least one.
    counts: Vec<u32>,
    shapes: usize,
    /// Whether every mix is listed, so that a search of them proves something.
    pub is_complete: bool,
}

impl Mixes {
    /// Tries at most `allowance` combinations. If there are more, it takes counts in coarser steps.
    pub(super) fn of(
        shapes: &[(Row, u32)],
        bin: &Bin,
        allowance: usize,
        budget: &mut Budget,
    ) -> Self {
        // The shape with the most choices goes last, where its count is simply what still fits.
        let mut order: Vec<usize> = (0..shapes.len()).filter(|&at| bin.most[at] > 0).collect();
        order.sort_by_key(|&at| bin.most[at]);
        let mut mixes = Self { counts: Vec::new(), shapes: shapes.len(), is_complete: false };
        let mut choices = bin.most.iter().copied().max().unwrap_or(0).max(1);
        let mut is_exact = true;
        loop {
            mixes.counts.clear();
            let has_ended = mixes.list(shapes, bin, &order, choices, allowance.max(1), budget);
            mixes.is_complete = is_exact && has_ended;
            if has_ended || choices == 1 {
                return mixes;
            }
            (choices, is_exact) = (choices.min(24) / 2, false);
        }
    }

    /// An odometer over the shapes in `order`, each counting down in at most `choices` strides.
    fn list(
        &mut self,
        shapes: &[(Row, u32)],
        bin: &Bin,
        order: &[usize],
        choices: u32,
        allowance: usize,
        budget: &mut Budget,
    ) -> bool {
        let (mut free, mut mix, mut from) = (bin.free.clone(), vec![0; shapes.len()], 0);
        for _ in 0..allowance {
            budget.spend(order.len());
            for &at in &order[from..] {
                mix[at] = free.how_many(&shapes[at].0, bin.most[at]);
                free.take(&shapes[at].0, mix[at]);
            }
            let mut filled = (free.clone(), mix.clone());
            for &at in order {
                let more = filled.0.how_many(&shapes[at].0, bin.most[at] - mix[at]);
                filled.0.take(&shapes[at].0, more);
                filled.1[at] += more;
            }
            // With every count tried, a mix that can still grow is met again in its full form.
            if filled.1 == mix || order.iter().any(|&at| bin.most[at] > choices) {
                self.counts.extend(filled.1);
            }
            let Some((&last, others)) = order.split_last() else { return true };
            free.give(&shapes[last].0, std::mem::take(&mut mix[last]));
            let Some(turning) = others.iter().rposition(|&at| mix[at] > 0) else { return true };
            let at = order[turning];
            let stride = bin.most[at].div_ceil(choices).min(mix[at]);
            mix[at] -= stride;
            free.give(&shapes[at].0, stride);
            from = turning + 1;
        }
        false
    }

    pub(super) fn len(&self) -> usize {
        self.counts.len() / self.shapes
    }

    pub(super) fn get(&self, at: usize) -> &[u32] {
        &self.counts[at * self.shapes..][..self.shapes]
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.counts.chunks_exact(self.shapes)
    }

    /// The most that a mix is worth at these prices.
    pub(super) fn best_worth(&self, prices: &[u64]) -> u128 {
        self.iter().map(|mix| worth(mix, prices)).max().unwrap_or(0)
    }
}

pub(super) fn worth(counts: &[u32], prices: &[u64]) -> u128 {
    counts
        .iter()
        .zip(prices)
        .map(|(&count, &price)| product(price, count))
        .fold(0, u128::saturating_add)
}
