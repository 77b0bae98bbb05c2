//! Re-picks each bin's mix against what the others leave unplaced.
//!
//! This is the method of multipliers. A bin picks the mix that leaves the least squared lack, and
//! after each pass a shape that still lacks is asked for in excess, which makes it dearer.

use super::Budget;
use super::mixes::{Mixes, worth};

/// Lacks are kept in sixteenths of a pod, so that the excess can grow gently.
const FINE: i64 = 16;
const MOST_PASSES: usize = 400;

fn fine(pods: u32) -> i64 {
    i64::from(pods).saturating_mul(FINE)
}

/// The mix of each bin, or else the prices of the shapes at which it gave up.
pub(super) fn balance(
    wanted: &[u32],
    lists: &[&Mixes],
    budget: &mut Budget,
) -> Result<Vec<usize>, Vec<u64>> {
    let weights = weights(wanted.len(), lists);
    let mut chosen = vec![0; lists.len()];
    let mut lack: Vec<i64> = wanted.iter().map(|&count| fine(count)).collect();
    let post = |lack: &mut [i64], mix: &[u32], sign: i64| {
        for (lack, &count) in lack.iter_mut().zip(mix) {
            *lack = lack.saturating_sub(sign.saturating_mul(fine(count)));
        }
    };
    lists.iter().for_each(|mixes| post(&mut lack, mixes.get(0), 1));
    let (mut excess, mut prices) = (vec![0i64; wanted.len()], vec![1; wanted.len()]);
    // A quarter of the budget is left for the exhaustive search.
    let keep = budget.0 / 4;
    for pass in 0..MOST_PASSES.min(4 * lists.len()) {
        for (mixes, chosen) in lists.iter().zip(&mut chosen) {
            if lack.iter().all(|&lack| lack <= 0) {
                break;
            }
            budget.spend(mixes.len());
            post(&mut lack, mixes.get(*chosen), -1);
            let penalty = |mix: &[u32]| -> u128 {
                let terms = mix.iter().zip(&lack).zip(&excess).zip(&weights);
                let left = terms.map(|(((&count, lack), excess), &weight)| {
                    let left = lack.saturating_add(*excess).saturating_sub(fine(count));
                    (left.max(0) as u64).saturating_mul(weight)
                });
                left.fold(0, |sum: u128, left| sum.saturating_add(u128::from(left).pow(2)))
            };
            let best = mixes.iter().map(penalty).enumerate().min_by_key(|&(_, penalty)| penalty);
            *chosen = best.map_or(0, |(at, _)| at);
            post(&mut lack, mixes.get(*chosen), 1);
        }
        if lack.iter().all(|&lack| lack <= 0) {
            return Ok(chosen);
        }
        for (at, excess) in excess.iter_mut().enumerate() {
            *excess = excess.saturating_add(lack[at] / 2).clamp(0, i64::from(u32::MAX));
            let pressure = excess.saturating_add(lack[at]).max(0) as u64;
            prices[at] = pressure.saturating_mul(weights[at].saturating_pow(2));
        }
        let is_refuted = || {
            let there_is: u128 =
                lists.iter().map(|mixes| mixes.best_worth(&prices)).fold(0, u128::saturating_add);
            there_is < worth(wanted, &prices)
        };
        if budget.0 <= keep || (pass % 4 == 0 && is_refuted()) {
            break;
        }
    }
    Err(prices)
}

/// How much room a pod of each shape takes, from 1 to 256: the fewer fit, the more.
fn weights(shapes: usize, lists: &[&Mixes]) -> Vec<u64> {
    let mut slots = vec![1u64; shapes];
    for (at, slots) in slots.iter_mut().enumerate() {
        let most = |mixes: &&Mixes| mixes.iter().map(|mix| u64::from(mix[at])).max().unwrap_or(0);
        *slots = lists.iter().map(most).fold(*slots, u64::saturating_add);
    }
    let fewest = slots.iter().copied().min().unwrap_or(1);
    slots.into_iter().map(|slots| fewest.saturating_mul(256).div_ceil(slots)).collect()
}
