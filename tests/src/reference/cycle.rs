//! A whole cycle by a scan per pod, for gangs of one shape with no rules and nothing terminating.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use gangplank_allocate::Placement;
use gangplank_model::{Name, Node, Pod, Queue};
use gangplank_resource::{Amount, Share};

use super::vector::{GPU, PODS};
use super::{Deserved, Gang, RESOURCES, Vector, World, holds, is_waiting, may_use, request_of};

impl World {
    /// The group and node of every binding that one cycle makes, sorted.
    pub fn plain_cycle(mut self, deserved: &Deserved) -> Vec<(Name, Name)> {
        let mut bindings = Vec::new();
        let mut blocked = BTreeSet::new();
        while let Some(gang) = self.next_in_line(&blocked, deserved) {
            let name = gang.name().clone();
            match self.take_turn(gang) {
                Some((world, nodes)) => {
                    bindings.extend(nodes.into_iter().map(|node| (name.clone(), node)));
                    self = world;
                    // A start inside one queue's guarantee may have opened the way for another.
                    blocked.clear();
                }
                None => drop(blocked.insert(name)),
            }
        }
        bindings.sort();
        bindings
    }

    fn next_in_line(&self, blocked: &BTreeSet<Name>, deserved: &Deserved) -> Option<&Gang> {
        let in_line =
            |gang: &&Gang| !blocked.contains(gang.name()) && self.pods_of(gang).any(is_waiting);
        let gangs = self.gangs.values().map(|gang| &**gang).filter(in_line);
        let broken = gangs.filter(|gang| self.is_active(gang) && !self.is_running(gang));
        let total = self.cluster_total();
        let turn = |gang: &&Gang| {
            let held = request_of(self.pods_of(gang).filter(|pod| holds(pod)));
            let dominant = (0..PODS).map(|at| share(held, total, at)).max();
            let age = (gang.group.terms.created, gang.name().clone());
            (Reverse(gang.priority()), self.is_running(gang), dominant, age)
        };
        if let Some(first) = broken.min_by_key(turn) {
            return Some(first);
        }
        let mut queue = &*self.queues[Queue::ROOT];
        while let Some(child) = self
            .children(queue)
            .filter(|child| self.gangs_in(child).any(|gang| in_line(&gang)))
            .min_by_key(|child| (Reverse(child.priority), self.share(child, deserved), &child.name))
        {
            queue = child;
        }
        self.gangs_in(queue).filter(in_line).min_by_key(turn)
    }

    fn share(&self, queue: &Queue, deserved: &Deserved) -> Option<Share> {
        let (held, deserved) = (self.held(queue), Vector::of(&deserved[&queue.name]));
        measured(queue).map(|at| share(held, deserved, at)).max()
    }

    /// Places a gang's minimum, or else one more of its pods.
    fn take_turn(&self, gang: &Gang) -> Option<(Self, Vec<Name>)> {
        let choices = if self.is_running(gang) { self.extras(gang) } else { self.minimums(gang) };
        let pods = choices.into_iter().next()?;
        self.quota_allows(gang, request_of(pods.iter().copied())).then_some(())?;
        let (mut world, mut nodes) = (self.clone(), Vec::new());
        for pod in pods {
            let node = world.best_node(pod)?.name.clone();
            world.pods.get_mut(&pod.name)?.node = Some(node.clone());
            nodes.push(node);
        }
        Some((world, nodes))
    }

    fn best_node(&self, pod: &Pod) -> Option<&Node> {
        let request = request_of([pod]);
        let nodes = || self.nodes.values().map(|node| &**node);
        let total = nodes().map(Vector::allocatable).sum();
        let asked = request.asked().filter(|&at| at != PODS);
        let scarcest = asked.min_by_key(|&at| Reverse((at == GPU, share(request, total, at))));
        let fitting = nodes().filter(|n| may_use(pod, n) && request.fits_in(self.free_on(n)));
        fitting.min_by_key(|node| {
            let free = self.free_on(node).0[scarcest.unwrap_or(PODS)];
            let dropped_bits = (u64::BITS - free.leading_zeros()).saturating_sub(5);
            let step = free >> dropped_bits << dropped_bits;
            if self.config.placement == Placement::Spread { !step } else { step }
        })
    }
}

/// The resources that a queue's share is measured on.
pub(super) fn measured(queue: &Queue) -> impl Iterator<Item = usize> {
    (0..PODS)
        .filter(|&at| queue.deserved.is_empty() || queue.deserved.named(&RESOURCES[at]).is_some())
}

fn share(part: Vector, whole: Vector, at: usize) -> Share {
    Share::new(Amount::new(part.0[at]), Amount::new(whole.0[at]))
}
