//! What queues allow, summed afresh from the pods.

use std::array::from_fn;
use std::iter::successors;

use gangplank_model::{Pod, Queue};

use super::{Gang, RESOURCES, Vector, World, holds, is_live, is_waiting, occupied_by, request_of};

impl World {
    /// A queue and those above it.
    pub(crate) fn lineage(&self, queue: &str) -> impl Iterator<Item = &Queue> + use<'_> {
        successors(self.queues.get(queue), |queue| self.queues.get(parent(queue)?)).map(|q| &**q)
    }

    pub(crate) fn children<'a>(&'a self, queue: &'a Queue) -> impl Iterator<Item = &'a Queue> {
        self.queues.values().map(|q| &**q).filter(|child| parent(child) == Some(&queue.name))
    }

    pub(crate) fn gangs_in<'a>(&'a self, queue: &'a Queue) -> impl Iterator<Item = &'a Gang> {
        let inside = |gang: &&Gang| self.lineage(gang.queue()).any(|q| q.name == queue.name);
        self.gangs.values().map(|gang| &**gang).filter(inside)
    }

    /// What some of the pods in a queue and its children ask for.
    pub(crate) fn sum_in(&self, queue: &Queue, keep: impl Fn(&Pod) -> bool) -> Vector {
        request_of(self.gangs_in(queue).flat_map(|gang| self.pods_of(gang)).filter(|pod| keep(pod)))
    }

    /// What a queue's bound and nominated pods hold.
    pub(crate) fn held(&self, queue: &Queue) -> Vector {
        let pods = self.gangs_in(queue).flat_map(|gang| self.pods_of(gang));
        occupied_by(pods.filter(|pod| holds(pod) || pod.nominated_node.is_some()))
    }

    pub(crate) fn is_active(&self, gang: &Gang) -> bool {
        self.pods_of(gang).any(|pod| is_live(pod) || pod.nominated_node.is_some())
    }

    /// The groups that count against a limit. A nominated one takes over from one that is ending.
    pub(crate) fn active_groups(&self, queue: &Queue) -> u32 {
        let (mut running, mut nominated, mut ending) = (0, 0, 0);
        for gang in self.gangs_in(queue) {
            if self.pods_of(gang).any(is_live) {
                running += 1;
            } else if self.is_nominated(gang) {
                nominated += 1;
            } else if self.pods_of(gang).any(holds) {
                ending += 1;
            }
        }
        running + u32::max(nominated, ending)
    }

    pub(crate) fn cluster_total(&self) -> Vector {
        let ours = self.open_nodes().map(|node| {
            let foreign = self.residents().filter(|(p, on)| p.group.is_none() && **on == node.name);
            Vector::allocatable(node) - request_of(foreign.map(|(pod, _)| pod))
        });
        ours.sum()
    }

    /// A queue's guarantee as asked: at least its children's, and no more than it may hold.
    fn guarantee_asked(&self, queue: &Queue) -> Vector {
        let of_children = self.children(queue).map(|child| self.guarantee_asked(child)).sum();
        Vector::of(&queue.guarantee).zip(of_children, u64::max).zip(capability(queue), u64::min)
    }

    /// A queue's guarantee, scaled down to what there is.
    pub(crate) fn guarantee(&self, queue: &Queue) -> Vector {
        let asked = self.guarantee_asked(queue);
        let Some(parent) = self.lineage(&queue.name).nth(1).filter(|_| asked != Vector::ZERO)
        else {
            return if asked == Vector::ZERO {
                asked
            } else {
                asked.zip(self.cluster_total(), u64::min)
            };
        };
        let pool = self.guarantee(parent);
        let all: Vector = self.children(parent).map(|child| self.guarantee_asked(child)).sum();
        Vector(from_fn(|at| {
            let scaled = u128::from(asked.0[at]) * u128::from(pool.0[at]);
            asked.0[at].min((scaled / u128::from(all.0[at].max(1))) as u64)
        }))
    }

    /// What is guaranteed to a queue or its children, and not in use.
    fn idle_guarantee(&self, queue: &Queue) -> Vector {
        let of_children = self.children(queue).map(|child| self.idle_guarantee(child)).sum();
        (self.guarantee(queue) - self.held(queue)).zip(of_children, u64::max)
    }

    /// By how much a need would pass a queue's capability.
    pub(crate) fn over_capability(&self, queue: &Queue, need: Vector) -> Vector {
        (self.held(queue) + need - capability(queue)).only_those_in(need)
    }

    /// How much of a need other queues' idle guarantees hold, in the cluster or under a parent.
    pub(crate) fn kept_by_guarantees(&self, gang: &Gang, need: Vector) -> Vector {
        if self.queues.values().all(|queue| queue.guarantee.is_empty()) {
            return Vector::ZERO;
        }
        let [mut kept, mut own_idle, mut worst] = [Vector::ZERO; 3];
        let lineage: Vec<_> = self.lineage(gang.queue()).collect();
        for pair in lineage.windows(2) {
            let (own, above) = (pair[0], pair[1]);
            own_idle = own_idle.zip(self.idle_guarantee(own) - kept, u64::max);
            let others = self.children(above).filter(|child| child.name != own.name);
            kept = kept + others.map(|child| self.idle_guarantee(child)).sum();
            let (mut room, mut need) = (capability(above) - self.held(above), need);
            if above.name == Queue::ROOT {
                let free = self.open_nodes().map(|node| self.free_on(node)).sum();
                room = room.zip(free, u64::min);
                if self.reaches_cordoned_nodes(gang) {
                    need = need.zip(free, u64::min);
                }
            }
            // What is guaranteed to the gang's own queue is never kept from it.
            let usable = (room - kept)
                .zip((self.idle_guarantee(above) - kept).zip(own_idle, u64::max), u64::max);
            let there = need.zip(room, |need, room| if need <= room { need } else { 0 });
            worst = worst.zip((there - usable).only_those_in(kept), u64::max);
        }
        worst
    }

    fn reaches_cordoned_nodes(&self, gang: &Gang) -> bool {
        let enters =
            |pod: &Pod| pod.spec.node_rules.as_ref().is_some_and(|rules| rules.enters_cordoned);
        self.nodes.values().any(|node| node.ready && node.cordoned)
            && self.pods_of(gang).any(|pod| is_waiting(pod) && enters(pod))
    }

    pub(crate) fn at_group_limit(&self, gang: &Gang, queue: &Queue) -> bool {
        let others =
            || self.without(|pod| pod.group.as_ref() == Some(gang.name())).active_groups(queue);
        queue
            .max_running_groups
            .is_some_and(|most| !self.pods_of(gang).any(is_live) && others() >= most)
    }

    /// Whether a gang's queue exists, is a leaf, and is open all the way up.
    pub(crate) fn queue_is_usable(&self, gang: &Gang) -> bool {
        let lineage: Vec<_> = self.lineage(gang.queue()).collect();
        lineage.last().is_some_and(|top| top.name == Queue::ROOT)
            && self.children(lineage[0]).next().is_none()
            && lineage.iter().all(|queue| queue.open)
    }

    /// Whether the queues let a gang take this much more.
    pub(crate) fn quota_allows(&self, gang: &Gang, need: Vector) -> bool {
        self.queue_is_usable(gang)
            && self.lineage(gang.queue()).all(|queue| {
                self.over_capability(queue, need) == Vector::ZERO
                    && !self.at_group_limit(gang, queue)
            })
            && self.kept_by_guarantees(gang, need) == Vector::ZERO
    }
}

fn parent(queue: &Queue) -> Option<&str> {
    (queue.name != Queue::ROOT).then(|| queue.parent.as_deref().unwrap_or(Queue::ROOT))
}

fn capability(queue: &Queue) -> Vector {
    Vector(from_fn(|at| queue.capability.get(&RESOURCES[at]).map_or(u64::MAX, |most| most.units())))
}
