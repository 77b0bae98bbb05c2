//! Tries every choice of mixes, bin by bin, and never the same remainder twice at one bin.

use foldhash::HashSet;

use super::mixes::{Mixes, worth};
use super::{Budget, Verdict};
use crate::ids::{Row, Sum};

/// Whatever the prices, the bins that are left must be worth the pods that are left.
struct Bound {
    prices: Vec<u64>,
    from_bin: Vec<u128>,
}

impl Bound {
    fn new(prices: Vec<u64>, lists: &[&Mixes]) -> Self {
        let mut from_bin = vec![0; lists.len() + 1];
        for (at, mixes) in lists.iter().enumerate().rev() {
            from_bin[at] = mixes.best_worth(&prices).saturating_add(from_bin[at + 1]);
        }
        Self { prices, from_bin }
    }
}

/// The prices that were given, then each resource as the price, then each shape alone.
fn bounds(shapes: &[(Row, u32)], lists: &[&Mixes], prices: Vec<u64>) -> Vec<Bound> {
    const MOST: usize = 24;
    let mut asked = Sum::default();
    shapes.iter().for_each(|(each, _)| asked.add_rows(each, 1));
    let by_resource =
        asked.iter().map(|(column, _)| shapes.iter().map(|s| s.0.get(column)).collect());
    let alone =
        (0..shapes.len()).map(|only| (0..shapes.len()).map(|at| (at == only).into()).collect());
    let all = [prices].into_iter().chain(by_resource).chain(alone);
    all.take(MOST).map(|prices| Bound::new(prices, lists)).collect()
}

/// The mix of each bin, as far as bins are needed.
pub(super) fn exhaust(
    shapes: &[(Row, u32)],
    lists: &[&Mixes],
    prices: Vec<u64>,
    budget: &mut Budget,
) -> Verdict<Vec<usize>> {
    let bounds = bounds(shapes, lists, prices);
    let can_hold = |bin: usize, left: &[u32]| {
        bounds.iter().all(|bound| worth(left, &bound.prices) <= bound.from_bin[bin])
    };
    let wanted: Vec<u32> = shapes.iter().map(|shape| shape.1).collect();
    let mut seen = HashSet::default();
    // For each bin reached: what was left before it, and how many of its mixes were tried.
    let mut path = Vec::from_iter(can_hold(0, &wanted).then_some((wanted, 0)));
    while let Some(bin) = path.len().checked_sub(1) {
        let (before, tried) = &mut path[bin];
        let Some(mixes) = lists.get(bin).filter(|mixes| *tried < mixes.len()) else {
            path.pop();
            continue;
        };
        if !budget.spend(4 * shapes.len()) {
            return Verdict::Unknown;
        }
        let left: Vec<u32> = before
            .iter()
            .zip(mixes.get(*tried))
            .map(|(n, &taken)| n.saturating_sub(taken))
            .collect();
        *tried += 1;
        if left.iter().all(|&count| count == 0) {
            return Verdict::Found(path.into_iter().map(|(_, tried)| tried - 1).collect());
        }
        if can_hold(bin + 1, &left) && seen.insert((bin, left.clone())) {
            path.push((left, 0));
        }
    }
    Verdict::Impossible
}
