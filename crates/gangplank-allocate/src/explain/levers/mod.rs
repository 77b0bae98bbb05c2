//! What could be changed for a group, each as a dial from 0, which changes nothing, to its most.
//!
//! Levers only propose. Whether a setting helps is for [`super::search`] to try.

mod amounts;
mod minimum;
mod nodes;
mod permissions;
mod queues;
mod waiting;

pub(super) use amounts::{min_resources, requests};
pub(super) use minimum::minimums;
pub(super) use nodes::{more_nodes, nodes_like};
pub(super) use permissions::permissions;
pub(super) use queues::queues;
pub(super) use waiting::{other_groups, terminating_pods};

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Change;
use crate::Reason;

/// The most entries of a list to pick from, each of which may cost a trial.
const LONGEST_LIST: usize = 1024;

type Estimate = dyn Fn(&[Reason]) -> u64;

pub(super) struct Lever {
    pub(super) moves: Moves,
    pub(super) most: u64,
    estimate: Option<Box<Estimate>>,
}

pub(super) enum Moves {
    /// One change, which grows with the dial.
    Scale(Box<dyn Fn(u64) -> Change>),
    /// The first so many of these, the likeliest to help first.
    Pick(Vec<Change>),
    /// Steps off one of the minimum's floors, or off its total alone.
    Cut(Rc<minimum::Stated>, Option<usize>),
}

impl Lever {
    fn new(moves: Moves, most: u64) -> Self {
        Self { moves, most, estimate: None }
    }

    fn scale(most: u64, change: impl Fn(u64) -> Change + 'static) -> Self {
        Self::new(Moves::Scale(Box::new(change)), most)
    }

    fn pick(changes: impl IntoIterator<Item = Change>) -> Self {
        let changes: Vec<_> = changes.into_iter().take(LONGEST_LIST).collect();
        Self { most: changes.len() as u64, moves: Moves::Pick(changes), estimate: None }
    }

    /// Says where to look first, given why the group waits with the dial at 0.
    fn estimated(self, estimate: impl Fn(&[Reason]) -> u64 + 'static) -> Self {
        Self { estimate: Some(Box::new(estimate)), ..self }
    }

    pub(super) fn has_estimate(&self) -> bool {
        self.estimate.is_some()
    }

    pub(super) fn guess(&self, reasons: &[Reason]) -> u64 {
        self.estimate.as_ref().map_or(self.most, |estimate| estimate(reasons).min(self.most))
    }
}

/// The changes that each lever makes at its dial. The first cut speaks for them all.
pub(super) fn parts(levers: &[&Lever], dials: &[u64]) -> Vec<Vec<Change>> {
    let settings = || levers.iter().map(|lever| &lever.moves).zip(dials.iter().copied());
    let cuts = settings().filter_map(|(moves, dial)| match moves {
        Moves::Cut(_, floor) if dial > 0 => Some((*floor, dial)),
        _ => None,
    });
    let mut cuts = Some(cuts.collect::<BTreeMap<_, _>>());
    let part = |(moves, dial): (&Moves, u64)| match moves {
        _ if dial == 0 => Vec::new(),
        Moves::Scale(change) => vec![change(dial)],
        Moves::Pick(list) => list.iter().take(dial as usize).cloned().collect(),
        Moves::Cut(stated, _) => Vec::from_iter(cuts.take().map(|cuts| stated.lowered(&cuts))),
    };
    settings().map(part).collect()
}

/// Leaves out the levers that cannot move.
fn movable(levers: impl IntoIterator<Item = Lever>) -> Vec<Lever> {
    levers.into_iter().filter(|lever| lever.most > 0).collect()
}

fn saturated(count: u64) -> u32 {
    count.try_into().unwrap_or(u32::MAX)
}
