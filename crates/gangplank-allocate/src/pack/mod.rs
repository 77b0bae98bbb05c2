//! Packing counts of shapes into bins. It is pure: amounts go in, and a verdict comes out.
//!
//! Each bin takes one *mix*: a count of each shape, to which no pod can be added. The question is
//! whether some choice of mixes adds up to the counts that are wanted.

mod balance;
mod exhaust;
mod mixes;

use foldhash::HashMap;
use mixes::Mixes;

use crate::ids::{Row, Sum};

/// The answer to a question that a bounded search may leave open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Verdict<T = ()> {
    Found(T),
    Impossible,
    Unknown,
}

impl<T> Verdict<T> {
    #[inline]
    pub(crate) fn is_found(&self) -> bool {
        matches!(self, Self::Found(_))
    }

    #[inline]
    pub(crate) fn found(self) -> Option<T> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }

    #[inline(always)]
    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Verdict<U> {
        match self {
            Self::Found(found) => Verdict::Found(convert(found)),
            Self::Impossible => Verdict::Impossible,
            Self::Unknown => Verdict::Unknown,
        }
    }

    /// What is known after every alternative has failed.
    pub(crate) fn exhausted(any_unknown: bool) -> Self {
        if any_unknown { Self::Unknown } else { Self::Impossible }
    }
}

/// The steps that a search may still take. Time plays no part, so the outcome repeats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget(pub u64);

impl Budget {
    /// Returns whether there was that much.
    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> bool {
        self.0 = self.0.saturating_sub(steps as u64);
        self.0 > 0
    }

    /// Gives a search a budget of its own, and pays for what that spends.
    pub(crate) fn lend<R>(&mut self, steps: u64, search: impl FnOnce(&mut Self) -> R) -> R {
        let mut own = Self(steps);
        let outcome = search(&mut own);
        self.0 = self.0.saturating_sub(steps.saturating_sub(own.0));
        outcome
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bin {
    pub free: Row,
    /// The most that it takes of each shape alone.
    pub most: Vec<u32>,
}

/// For each bin, how many of each shape it takes, earlier bins first.
pub(crate) fn pack(
    shapes: &[(Row, u32)],
    bins: &[Bin],
    budget: &mut Budget,
) -> Verdict<Vec<Vec<u32>>> {
    if lacks_in_sum(shapes, bins) {
        return Verdict::Impossible;
    }
    let mut kinds = HashMap::default();
    let kind_of: Vec<usize> = (bins.iter())
        .map(|bin| {
            let next = kinds.len();
            *kinds.entry(bin).or_insert(next)
        })
        .collect();
    let mut kinds: Vec<_> = kinds.into_iter().collect();
    kinds.sort_unstable_by_key(|&(_, number)| number);
    // Listing may take a fifth of the budget, so that many passes over the lists are left.
    let each = (budget.0 / 5).checked_div((bins.len() * shapes.len()) as u64);
    let allowance = each.unwrap_or(budget.0 / 5).min(1 << 16) as usize;
    let lists: Vec<_> =
        kinds.iter().map(|(bin, _)| Mixes::of(shapes, bin, allowance, budget)).collect();
    let lists: Vec<&Mixes> = kind_of.iter().map(|&kind| &lists[kind]).collect();
    let wanted: Vec<u32> = shapes.iter().map(|shape| shape.1).collect();
    let is_complete = lists.iter().all(|mixes| mixes.is_complete);
    let chosen = match balance::balance(&wanted, &lists, budget) {
        Ok(chosen) => Verdict::Found(chosen),
        Err(prices) if is_complete => exhaust::exhaust(shapes, &lists, prices, budget),
        Err(_) => Verdict::Unknown,
    };
    chosen.map(|chosen| trim(wanted, lists.iter().zip(chosen).map(|(mixes, at)| mixes.get(at))))
}

fn lacks_in_sum(shapes: &[(Row, u32)], bins: &[Bin]) -> bool {
    let (mut needed, mut usable) = (Sum::default(), Sum::default());
    shapes.iter().for_each(|(each, count)| needed.add_rows(each, *count));
    for bin in bins {
        let mut reach = Sum::default();
        shapes.iter().zip(&bin.most).for_each(|((each, _), &most)| reach.add_rows(each, most));
        reach.lower_to(&bin.free.wide());
        usable.add(&reach);
    }
    !usable.covers(&needed)
}

/// Leaves out the pods beyond those wanted.
fn trim<'a>(mut wanted: Vec<u32>, mixes: impl Iterator<Item = &'a [u32]>) -> Vec<Vec<u32>> {
    let take = |(left, &count): (&mut u32, &u32)| {
        let taken = count.min(*left);
        *left -= taken;
        taken
    };
    mixes.map(|mix| wanted.iter_mut().zip(mix).map(take).collect()).collect()
}
