//! The ladder from a greedy pass to an exact search, for shapes whose areas are settled.

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::Trial;
use super::topology::narrowed;
use crate::ids::{Rank, WatchId};
use crate::index::{Query, Rule, Test, Walk};
use crate::pack::{Bin, Budget, Verdict, pack};

/// A node, and the most that it takes of each shape alone.
pub(super) type Candidate = (Rank, Vec<u32>);

impl Trial<'_> {
    /// Places these shapes, in this order of preference. On failure, none of them is placed.
    #[inline]
    pub(super) fn search(&mut self, shapes: &[usize], budget: &mut Budget) -> Verdict {
        let before = self.takes.len();
        let Some(stuck) = shapes.iter().position(|&shape| !self.place_greedily(shape)) else {
            return Verdict::Found(());
        };
        self.undo_to(before);
        let first = shapes[0];
        if stuck == 0
            && self.required(first).iter().all(|test| !self.is_opened_by_others(first, *test))
            && self.entangling(first).len() <= 1
            && self.gathering(shapes).is_none()
        {
            return Verdict::Impossible;
        }
        self.search_exactly(shapes, budget)
    }

    #[cold]
    fn search_exactly(&mut self, shapes: &[usize], budget: &mut Budget) -> Verdict {
        if let Some(watch) = self.gathering(shapes) {
            return self.gather(watch, shapes, budget);
        }
        if shapes.iter().any(|&shape| self.fails_alone(shape)) {
            return Verdict::Impossible;
        }
        let Some(candidates) = self.candidates(shapes, budget) else { return Verdict::Unknown };
        let bins = candidates
            .iter()
            .map(|(rank, most)| Bin { free: self.spot(*rank).free, most: most.clone() });
        let wanted =
            shapes.iter().map(|&at| (self.shapes[at].request.clone(), self.shapes[at].left));
        // Packing knows only room and each node's limits. If that fails, so does the real thing.
        let (wanted, bins) = (Vec::from_iter(wanted), Vec::from_iter(bins));
        let verdict =
            budget.lend(budget.0.saturating_sub(budget.0 / 8), |share| pack(&wanted, &bins, share));
        match verdict {
            Verdict::Impossible => Verdict::Impossible,
            Verdict::Found(counts) if self.replay(shapes, &candidates, &counts) => {
                Verdict::Found(())
            }
            _ => self.backtrack(shapes, candidates, budget),
        }
    }

    /// Whether a pod of another shape that is still to be placed could turn a test's no into a yes.
    pub(super) fn is_opened_by_others(&self, shape: usize, test: Test) -> bool {
        let opens = |other: usize| {
            other != shape && self.shapes[other].left > 0 && self.feeds(other, test.watch)
        };
        test.rule.can_open() && (0..self.shapes.len()).any(opens)
    }

    /// The watches through which a shape's own pods affect each other across nodes.
    /// With at most one, the greedy pass places as many of them as any order would.
    fn entangling(&self, shape: usize) -> SmallVec<[WatchId; 2]> {
        let tests = self.required(shape).iter().filter(|test| {
            self.feeds(shape, test.watch)
                && match test.rule {
                    Rule::Spread { .. } => true,
                    Rule::Apart => !self.watch(test.watch).partition.is_per_node,
                    _ => false,
                }
        });
        tests.map(|test| test.watch).collect()
    }

    /// Whether a shape cannot be placed even with the other shapes and its hardest tests left out.
    fn fails_alone(&mut self, shape: usize) -> bool {
        let (before, all) = (self.takes.len(), self.shapes[shape].tests.clone());
        let entangling = self.entangling(shape);
        let is_kept = |trial: &Self, test: Test, only: Option<&WatchId>| {
            let is_own_choice = entangling.contains(&test.watch) && only != Some(&test.watch);
            let may_go_first =
                test.rule == Rule::Near && all.as_ref().is_some_and(|all| trial.may_go_first(all));
            !trial.is_opened_by_others(shape, test) && !is_own_choice && !may_go_first
        };
        (0..entangling.len().max(1)).any(|at| {
            let mut relaxed = all.clone();
            relaxed
                .iter_mut()
                .for_each(|t| t.required.retain(|test| is_kept(self, *test, entangling.get(at))));
            self.shapes[shape].tests = relaxed;
            // One watch can carry both a spread and an anti-affinity, and then greedy proves
            // nothing.
            let fails = self.entangling(shape).len() <= 1 && !self.place_greedily(shape);
            self.undo_to(before);
            self.shapes[shape].tests.clone_from(&all);
            fails
        })
    }

    /// An affinity that no pod answers yet and that all who answer it have, so they share one
    /// domain.
    fn gathering(&self, shapes: &[usize]) -> Option<WatchId> {
        let unsettled = shapes.iter().filter_map(|&shape| self.shapes[shape].tests.as_deref());
        let first_pods = unsettled.filter(|tests| self.may_go_first(tests));
        let mut wanted = first_pods.flat_map(|tests| {
            let near = tests.required.iter().filter(|test| test.rule == Rule::Near);
            near.filter(|test| !tests.gathered.contains(&test.watch))
        });
        let is_closed = |test: &&Test| {
            let feeders = (0..self.shapes.len())
                .filter(|&at| self.shapes[at].left > 0 && self.feeds(at, test.watch));
            feeders.into_iter().all(|at| self.required(at).contains(test))
        };
        wanted.find(is_closed).map(|test| test.watch)
    }

    /// Tries each domain of a watch as the area of the shapes that must be near.
    fn gather(&mut self, watch: WatchId, shapes: &[usize], budget: &mut Budget) -> Verdict {
        let near = Test { watch, rule: Rule::Near };
        let members: Vec<_> =
            shapes.iter().copied().filter(|&at| self.required(at).contains(&near)).collect();
        let saved: Vec<_> = members
            .iter()
            .map(|&at| (self.shapes[at].area.clone(), self.shapes[at].tests.clone()))
            .collect();
        let Some(&first) = members.first() else { return Verdict::Unknown };
        let mut walk = self.walk(first);
        let (partition, mut tried) = (self.watch(watch).partition.clone(), HashSet::default());
        let mut verdict = Verdict::Impossible;
        while let Some(order) = self.state.index.next(&self.state.store, &mut walk) {
            let Some(domain) = partition.domain(Query::rank(order)).filter(|&d| tried.insert(d))
            else {
                continue;
            };
            let area = &partition.areas()[domain as usize];
            for (&at, (own, tests)) in members.iter().zip(&saved) {
                self.shapes[at].area = Some(narrowed(own.as_ref(), area));
                self.shapes[at].tests.clone_from(tests);
                self.shapes[at].tests.iter_mut().for_each(|tests| tests.gathered.push(watch));
            }
            let has_budget = budget.spend(area.len() + 32);
            match if has_budget { self.search(shapes, budget) } else { Verdict::Unknown } {
                Verdict::Impossible => {}
                other => verdict = other,
            }
            if verdict.is_found() || !has_budget {
                break;
            }
        }
        for (at, (area, tests)) in members.into_iter().zip(saved) {
            (self.shapes[at].area, self.shapes[at].tests) = (area, tests);
        }
        verdict
    }

    /// The nodes worth searching, in the order of the first shape that fits each.
    fn candidates(&mut self, shapes: &[usize], budget: &mut Budget) -> Option<Vec<Candidate>> {
        let pods: u32 = shapes.iter().map(|&shape| self.shapes[shape].left).sum();
        // With as many nodes as the gang has pods, a shape always finds one that the others left
        // alone.
        let is_local =
            |test: &Test| !test.rule.can_open() && self.watch(test.watch).partition.is_per_node;
        let are_local = shapes.iter().all(|&shape| self.required(shape).iter().all(is_local));
        let enough = if are_local { pods } else { u32::MAX };
        let (mut positions, mut candidates) = (HashMap::default(), Vec::<Candidate>::new());
        for (at, &shape) in shapes.iter().enumerate() {
            let (mut walk, mut found) = (self.walk(shape), 0);
            let mut ranked =
                self.best_merit(shape).map(|_| self.by_merit(shape, &mut walk).into_iter());
            while found < enough {
                let walked =
                    || self.state.index.next(&self.state.store, &mut walk).map(Query::rank);
                let Some(rank) = ranked.as_mut().map_or_else(walked, Iterator::next) else { break };
                let most = self.probe(shape, rank, u32::MAX, |test| !test.rule.can_open());
                if !budget.spend(8 + shapes.len() / 4) {
                    return None;
                }
                if most > 0 {
                    found += 1;
                    let position = *positions.entry(rank).or_insert(candidates.len());
                    if position == candidates.len() {
                        candidates.push((rank, vec![0; shapes.len()]));
                    }
                    candidates[position].1[at] = most;
                }
            }
        }
        Some(candidates)
    }

    fn by_merit(&mut self, shape: usize, walk: &mut Walk) -> Vec<Rank> {
        let walked = std::iter::from_fn(|| self.state.index.next(&self.state.store, walk));
        let mut ranks: Vec<_> = walked.map(Query::rank).collect();
        ranks.retain(|&rank| self.room_for(shape, rank, 1) > 0);
        ranks.sort_by_cached_key(|&rank| self.merit(shape, rank));
        ranks
    }

    /// Carries out a packing under every rule, if going round its pods finds an order that they
    /// allow.
    fn replay(&mut self, shapes: &[usize], candidates: &[Candidate], counts: &[Vec<u32>]) -> bool {
        let before = self.takes.len();
        let mut left: Vec<_> = (candidates.iter().zip(counts))
            .flat_map(|(&(rank, _), counts)| {
                shapes.iter().zip(counts).map(move |(&shape, &n)| (shape, rank, n))
            })
            .collect();
        loop {
            let placed = self.takes.len();
            left.retain_mut(|(shape, rank, count)| {
                while *count > 0
                    && self.room_for(*shape, *rank, 1) > 0
                    && self.refusal(*shape, *rank, |_| true).is_none()
                {
                    self.take(*shape, *rank, 1);
                    *count -= 1;
                }
                *count > 0
            });
            if left.is_empty() {
                return true;
            }
            if self.takes.len() == placed {
                self.undo_to(before);
                return false;
            }
        }
    }
}
