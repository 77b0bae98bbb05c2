//! The last resort: pod by pod, on every node and in every order that could matter.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use gangplank_model::DeviceSet;

use super::search::Candidate;
use super::{Take, Trial};
use crate::index::{Rule, Test};
use crate::pack::{Budget, Verdict};

struct Board<'a> {
    /// The shapes whose order matters come first.
    shapes: Vec<(usize, usize)>,
    ordered: usize,
    nodes: &'a [Candidate],
    /// For each node, the one before it that nothing tells it from.
    twins: Vec<Option<usize>>,
    pods_on: Vec<u32>,
}

/// The choice for one pod: a shape and a node of the board, and one of that node's sets of devices.
#[derive(Clone, Copy, Debug, Default)]
struct Move {
    shape: usize,
    node: usize,
    devices: usize,
}

/// A sum of these names a set of placements, whatever their order.
fn fingerprint(take: Take) -> u128 {
    let half = |seed| FixedState::with_seed(seed).hash_one((take.shape, take.rank, take.devices));
    u128::from(half(1)) << 64 | u128::from(half(2))
}

impl Trial<'_> {
    pub(super) fn backtrack(
        &mut self,
        shapes: &[usize],
        nodes: Vec<Candidate>,
        budget: &mut Budget,
    ) -> Verdict {
        // Two shapes that cannot stand each other are found out sooner without the rest in the way.
        let columns: Vec<_> = shapes.iter().copied().enumerate().collect();
        if (3..=6).contains(&shapes.len()) {
            let pairs =
                columns.iter().flat_map(|&a| columns[a.0 + 1..].iter().map(move |&b| [a, b]));
            for pair in pairs {
                if budget.lend(budget.0 / 64, |share| self.refutes(&pair, &nodes, share)) {
                    return Verdict::Impossible;
                }
            }
        }
        self.explore(&columns, &nodes, budget)
    }

    /// Whether some shapes cannot be placed, even without the tests that the others might open.
    fn refutes(
        &mut self,
        some: &[(usize, usize)],
        nodes: &[Candidate],
        budget: &mut Budget,
    ) -> bool {
        let is_outside = |other: &usize| some.iter().all(|&(_, shape)| shape != *other);
        let outside: Vec<_> = (0..self.shapes.len()).filter(is_outside).collect();
        let saved: Vec<_> =
            some.iter().map(|&(_, shape)| self.shapes[shape].tests.clone()).collect();
        for (&(_, shape), tests) in some.iter().zip(&saved) {
            let mut relaxed = tests.clone();
            let is_open = |test: &Test| {
                test.rule.can_open() && outside.iter().any(|&o| self.feeds(o, test.watch))
            };
            relaxed.iter_mut().for_each(|tests| tests.required.retain(|test| !is_open(test)));
            self.shapes[shape].tests = relaxed;
        }
        let before = self.takes.len();
        let verdict = self.explore(some, nodes, budget);
        self.undo_to(before);
        some.iter().zip(saved).for_each(|(&(_, shape), tests)| self.shapes[shape].tests = tests);
        verdict == Verdict::Impossible
    }

    fn board<'a>(&self, shapes: &[(usize, usize)], nodes: &'a [Candidate]) -> Board<'a> {
        let mut tests: Vec<Test> =
            shapes.iter().flat_map(|&(_, shape)| self.required(shape)).copied().collect();
        let mut seen = HashSet::default();
        tests.retain(|test| seen.insert(*test));
        let is_ordered = |&(_, shape): &(usize, usize)| {
            let touches =
                |test: &&Test| self.feeds(shape, test.watch) || self.required(shape).contains(test);
            tests.iter().filter(touches).any(|test| test.rule.can_open())
        };
        let (mut ordered, free): (Vec<_>, Vec<_>) = shapes.iter().copied().partition(is_ordered);
        let has_hooks =
            self.shapes.iter().any(|s| s.tests.as_ref().is_some_and(|t| !t.hooks.is_empty()));
        let mut last_alike = HashMap::default();
        let twins = nodes.iter().enumerate().map(|(at, (rank, most))| {
            let neighbourhood = tests.iter().map(|test| {
                let watch = self.watch(test.watch);
                let domain = watch.partition.domain(*rank).filter(|_| !watch.partition.is_per_node);
                (domain, watch.at(*rank, self.outlook.neighbours, test.rule))
            });
            let look = (
                self.spot(*rank),
                most,
                neighbourhood.collect::<Vec<_>>(),
                has_hooks.then_some(at),
            );
            last_alike.insert(look, at)
        });
        let (twins, count) = (twins.collect(), ordered.len());
        ordered.extend(free);
        Board { shapes: ordered, ordered: count, nodes, twins, pods_on: vec![0; nodes.len()] }
    }

    fn explore(
        &mut self,
        shapes: &[(usize, usize)],
        nodes: &[Candidate],
        budget: &mut Budget,
    ) -> Verdict {
        budget.spend(nodes.len() * 16);
        let mut board = self.board(shapes, nodes);
        let (before, mut seen) = (self.takes.len(), HashSet::default());
        let mut path: Vec<(Move, u128)> = Vec::new();
        let mut from = Move::default();
        while board.shapes.iter().any(|&(_, shape)| self.shapes[shape].left > 0) {
            if !budget.spend(8 + board.shapes.len()) {
                self.undo_to(before);
                return Verdict::Unknown;
            }
            if let Some((chosen, take)) = self.next_move(&board, from, budget) {
                let state = path.last().map_or(0, |last| last.1).wrapping_add(fingerprint(take));
                from = Move { devices: chosen.devices + 1, ..chosen };
                if !seen.insert(state) {
                    continue;
                }
                self.apply(take);
                if !self.has_room_left(&board, budget) {
                    self.undo_to(self.takes.len() - 1);
                    continue;
                }
                board.pods_on[chosen.node] += 1;
                path.push((chosen, state));
                // Pods whose order does not matter take their nodes in order.
                let goes_on =
                    chosen.shape >= board.ordered && self.shapes[take.shape as usize].left > 0;
                from = if goes_on { Move { devices: 0, ..chosen } } else { Move::default() };
            } else {
                let Some((last, _)) = path.pop() else { return Verdict::Impossible };
                self.undo_to(self.takes.len() - 1);
                board.pods_on[last.node] -= 1;
                from = Move { devices: last.devices + 1, ..last };
            }
        }
        Verdict::Found(())
    }

    /// The first allowed move at or after `from`.
    fn next_move(
        &self,
        board: &Board<'_>,
        from: Move,
        budget: &mut Budget,
    ) -> Option<(Move, Take)> {
        let first = board.shapes.iter().position(|&(_, shape)| self.shapes[shape].left > 0)?;
        for at in first.max(from.shape)..board.ordered.max(first + 1) {
            let (column, shape) = board.shapes[at];
            let start = if at == from.shape { from } else { Move::default() };
            let nodes = board.nodes.iter().enumerate().skip(start.node);
            for (node, &(rank, ref most)) in nodes.take_while(|_| self.shapes[shape].left > 0) {
                budget.spend(1);
                let has_idle_twin = board.pods_on[node] == 0
                    && board.twins[node].is_some_and(|t| board.pods_on[t] == 0);
                if most[column] == 0
                    || has_idle_twin
                    || self.room_for(shape, rank, 1) == 0
                    || self.refusal(shape, rank, |_| true).is_some()
                {
                    continue;
                }
                let choice = if node == start.node { start.devices } else { 0 };
                let request = &self.shapes[shape].request;
                let devices = self.read(rank, |_, devices| match devices {
                    Some(devices) => {
                        devices.choices(request.get(devices.column)).get(choice).copied()
                    }
                    None => (choice == 0).then(DeviceSet::default),
                });
                if let Some(devices) = devices {
                    let take = Take { shape: shape as u32, rank, count: 1, devices };
                    return Some((Move { shape: at, node, devices: choice }, take));
                }
            }
        }
        None
    }

    /// Whether each shape alone still has room, under the tests that can no longer open.
    fn has_room_left(&self, board: &Board<'_>, budget: &mut Budget) -> bool {
        board.shapes.iter().all(|&(column, shape)| {
            let is_final = |test: Test| match test.rule {
                Rule::Spread { .. } => false,
                _ => !self.is_opened_by_others(shape, test),
            };
            let mut lacking = self.shapes[shape].left;
            for &(rank, ref most) in board.nodes {
                if lacking == 0 {
                    break;
                }
                budget.spend(1);
                let room = self.room_for(shape, rank, most[column].min(lacking));
                if room > 0 && self.refusal(shape, rank, is_final).is_none() {
                    lacking -= room;
                }
            }
            lacking == 0
        })
    }
}
