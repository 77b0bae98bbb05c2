//! Places the pods of one shape, each on the best node for it, and never takes one back.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ranking::Key;
use super::rules::Refusal;
use super::stranded::Sample;
use super::topology::narrowed;
use super::{Ranking, Trial};
use crate::Placement;
use crate::index::{Query, Rule, Walk};

/// After so many refusals in a row, it is worth asking which nodes a rule leaves at all.
const PATIENCE: usize = 16;

/// Nodes, best first. They are drawn from the walk only while it could still offer a better one.
struct Candidates {
    walk: Option<Walk>,
    /// No node that the walk has yet to give is better than this.
    frontier: Key,
    is_ranked: bool,
    seen: BinaryHeap<Reverse<Key>>,
    sample: Option<Sample>,
}

impl Trial<'_> {
    /// Returns whether all of the shape's pods are placed. Those that are stay placed either way.
    #[inline]
    pub(super) fn place_greedily(&mut self, shape: usize) -> bool {
        self.place_from(shape, self.sample(shape))
    }

    #[inline]
    fn place_from(&mut self, shape: usize, sample: Option<Sample>) -> bool {
        let best = self.best_merit(shape);
        let listed = self.shortlisted(shape);
        let (walk, veto) = listed.is_none().then(|| self.walk_unrefused(shape)).unzip();
        let mut candidates = Candidates {
            walk,
            frontier: Key { merit: best.unwrap_or_default(), order: 0 },
            is_ranked: best.is_some(),
            seen: listed
                .map_or_else(BinaryHeap::new, |keys| keys.into_iter().map(Reverse).collect()),
            sample,
        };
        let has_tests = self.shapes[shape].tests.is_some();
        // Under `pack`, a node that is the best stays so until it is full.
        let one_by_one = has_tests
            || (self.outlook.ranking == Ranking::Policy
                && self.state.config.placement != Placement::Pack);
        let (mut uneven, mut refusals) = (Vec::new(), 0);
        while self.shapes[shape].left > 0 {
            let Some(key) = self.next_best(shape, &mut candidates) else {
                return candidates.sample.is_some_and(|sample| sample.is_partial)
                    && self.place_from(shape, None);
            };
            let rank = Query::rank(key.order);
            let count =
                self.room_for(shape, rank, if one_by_one { 1 } else { self.shapes[shape].left });
            match (count, self.refusal(shape, rank, |_| count > 0)) {
                (1.., None) => {}
                (1.., Some(Refusal::Rule(Rule::Spread { .. }))) => {
                    uneven.push(Reverse(key));
                    continue;
                }
                (1.., Some(Refusal::Rule(rule))) => {
                    refusals += 1;
                    if refusals == PATIENCE {
                        self.narrow(shape, rule, &mut candidates);
                    }
                    continue;
                }
                (_, Some(Refusal::Hook(_))) => {
                    veto.flatten()
                        .into_iter()
                        .for_each(|veto| self.state.index.count_refusal(veto));
                    continue;
                }
                _ => continue,
            }
            let floors = if uneven.is_empty() { 0 } else { self.floor_sum() };
            self.take(shape, rank, count);
            refusals = 0;
            if !one_by_one || self.shapes[shape].left == 0 {
                continue;
            }
            let key = self.key(shape, self.order_now(shape, rank), &candidates);
            candidates.seen.push(Reverse(key));
            if !uneven.is_empty() && self.floor_sum() > floors {
                candidates.seen.extend(uneven.drain(..));
            }
            if candidates.is_ranked && has_tests {
                candidates.frontier.merit = self.best_merit(shape).unwrap_or_default();
            }
            if candidates.is_ranked && has_tests && self.began_to_attract(shape, rank) {
                let seen = std::mem::take(&mut candidates.seen).into_iter();
                candidates.seen =
                    seen.map(|old| Reverse(self.key(shape, old.0.order, &candidates))).collect();
            }
        }
        true
    }

    /// Walks only the nodes that a rule leaves, if those are few.
    fn narrow(&mut self, shape: usize, rule: Rule, candidates: &mut Candidates) {
        let Some(tests) = self.shapes[shape].tests.as_deref() else { return };
        let is_binding = rule != Rule::Near || !self.may_go_first(tests);
        let (view, most) = (self.outlook.neighbours, self.state.index.layout.nodes.len() / 8);
        let mut of_rule = tests.required.iter().filter(|test| test.rule == rule && is_binding);
        let Some(few) =
            of_rule.find_map(|test| self.watch(test.watch).few_passing(view, rule, most))
        else {
            return;
        };
        let area = narrowed(self.shapes[shape].area.as_ref(), &few);
        let own = self.shapes[shape].area.replace(area);
        (candidates.walk, candidates.frontier.order) = (Some(self.walk_unrefused(shape).0), 0);
        self.shapes[shape].area = own;
    }

    fn floor_sum(&self) -> u64 {
        self.floors.iter().map(|(_, (least, _))| u64::from(*least)).sum()
    }

    #[inline]
    fn key(&mut self, shape: usize, order: u64, candidates: &Candidates) -> Key {
        let merit = candidates.is_ranked.then(|| self.merit(shape, Query::rank(order)));
        Key { merit: merit.unwrap_or_default(), order }
    }

    #[inline]
    fn next_best(&mut self, shape: usize, candidates: &mut Candidates) -> Option<Key> {
        loop {
            let best = candidates.seen.peek().map(|best| best.0);
            if let Some(walk) = &mut candidates.walk
                && best.is_none_or(|best| best > candidates.frontier)
            {
                let Some(order) = self.state.index.next(&self.state.store, walk) else {
                    candidates.walk = None;
                    continue;
                };
                candidates.frontier.order = order;
                if candidates.is_ranked && self.room_for(shape, Query::rank(order), 1) == 0 {
                    continue;
                }
                let key = self.key(shape, order, candidates);
                if key == candidates.frontier && best.is_none_or(|best| best > key) {
                    return Some(key);
                }
                if let (Some(sample), Some(walk)) = (&mut candidates.sample, &mut candidates.walk)
                    && key.merit.0 == candidates.frontier.merit.0
                    && self.completes_step(shape, order, sample)
                {
                    walk.skip_step(order);
                }
                candidates.seen.push(Reverse(key));
                continue;
            }
            let Reverse(key) = candidates.seen.pop()?;
            // Only preferences about other pods change while a node waits here.
            let is_settled =
                self.shapes[shape].tests.as_ref().is_none_or(|t| t.preferred.is_empty());
            let fresh = if is_settled { key } else { self.key(shape, key.order, candidates) };
            if fresh <= key {
                return Some(key);
            }
            candidates.seen.push(Reverse(fresh));
        }
    }
}
