//! Brute force: every order of the pods, on every node.

use std::cmp::Reverse;
use std::collections::HashSet;

use gangplank_model::{Name, Pod};

use super::filter::{Board, PodSet};
use super::{Gang, Scope, World, request_of};
use crate::harness::skip_case;

const MOST_DEAD_ENDS: usize = 300_000;

impl World {
    /// Whether some choice of members passes the queues and can be placed, now.
    pub fn can_start(&self, gang: &Gang) -> bool {
        let allowed =
            |members: &[&Pod]| self.quota_allows(gang, request_of(members.iter().copied()));
        self.minimums(gang).iter().any(|pods| allowed(pods) && self.can_place(pods, Scope::ALL))
    }

    /// Whether these pods can go on any nodes, one at a time in some order.
    pub(crate) fn can_place(&self, pods: &[&Pod], scope: Scope) -> bool {
        let search = |scope| Search::new(Board::new(self, pods, scope), pods).succeeds();
        let has_rules = pods.iter().any(|pod| pod.spec.pod_rules.is_some());
        // Trying every order is dear, so first see whether it fails whatever the order.
        (!has_rules || !scope.ordered || search(Scope { ordered: false, ..scope })) && search(scope)
    }

    /// Whether these pods can go on these nodes, one at a time in some order.
    pub(crate) fn accepts(&self, placement: &[(&Pod, &Name)], scope: Scope) -> bool {
        let pods: Vec<_> = placement.iter().map(|&(pod, _)| pod).collect();
        let mut board = Board::new(self, &pods, scope);
        for (candidate, (_, node)) in board.candidates.iter_mut().zip(placement) {
            candidate.usable &= self.nodes.keys().position(|n| n == *node).map_or(0, |at| 1 << at);
        }
        Search::new(board, &pods).succeeds()
    }

    /// Whether the first choice of members is placed by taking the largest pod first, each to
    /// the fullest node that passes the filters, and never going back.
    pub fn greedy_places(&self, gang: &Gang) -> bool {
        let Some(mut pods) = self.minimums(gang).into_iter().next() else { return false };
        let size = |[cpu, memory, gpu, _]: [u64; 4]| (gpu, cpu, memory);
        pods.sort_by_key(|pod| Reverse(size(request_of([*pod]).0)));
        let mut board = Board::new(self, &pods, Scope::ALL);
        (0..pods.len()).all(|pod| {
            let fitting = (0..board.free.len()).filter(|&node| board.passes(pod, node));
            let fullest = fitting.min_by_key(|&node| size(board.free[node].0));
            fullest.map(|node| board.place(pod, node)).is_some()
        })
    }
}

impl Board {
    fn place(&mut self, pod: usize, node: usize) {
        self.free[node] = self.free[node] - self.candidates[pod].request;
        self.pods_on[node] |= 1 << pod;
    }

    fn lift(&mut self, pod: usize, node: usize) {
        self.free[node] = self.free[node] + self.candidates[pod].request;
        self.pods_on[node] &= !(1 << pod);
    }
}

struct Search {
    board: Board,
    /// For each pod, those that nothing tells apart from it.
    twins: Vec<PodSet>,
    /// The pods for which the order matters.
    ordered: PodSet,
    /// How many of each kind of pod are on each node.
    counts: Vec<u8>,
    dead_ends: HashSet<Vec<u8>>,
}

impl Search {
    fn new(board: Board, pods: &[&Pod]) -> Self {
        let kind = |at: usize| (&pods[at].group, &pods[at].spec, board.candidates[at].usable);
        let twins_of = |a| (0..pods.len()).map(|b| PodSet::from(kind(a) == kind(b)) << b).sum();
        let watchers = board.candidates.iter().enumerate();
        let ordered = watchers.filter_map(|(at, pod)| Some(pod.watches()? | 1 << at));
        Self {
            twins: (0..pods.len()).map(twins_of).collect(),
            ordered: ordered.fold(0, |a, b| a | b),
            counts: vec![0; pods.len() * board.free.len()],
            dead_ends: HashSet::new(),
            board,
        }
    }

    fn succeeds(mut self) -> bool {
        self.places((1 << self.twins.len()) - 1)
    }

    fn places(&mut self, left: PodSet) -> bool {
        if left == 0 {
            return true;
        }
        if self.dead_ends.contains(&self.counts) {
            return false;
        }
        let unordered = left & !self.ordered;
        let mut next = if unordered == 0 { left } else { 1 << unordered.trailing_zeros() };
        let nodes = self.board.free.len();
        while next != 0 {
            let pod = next.trailing_zeros() as usize;
            next &= !self.twins[pod];
            for node in 0..nodes {
                if !self.board.passes(pod, node) {
                    continue;
                }
                let cell = self.twins[pod].trailing_zeros() as usize * nodes + node;
                self.board.place(pod, node);
                self.counts[cell] += 1;
                if self.places(left & !(1 << pod)) {
                    return true;
                }
                self.counts[cell] -= 1;
                self.board.lift(pod, node);
            }
        }
        self.dead_ends.insert(self.counts.clone());
        if self.dead_ends.len() > MOST_DEAD_ENDS {
            skip_case();
        }
        false
    }
}
