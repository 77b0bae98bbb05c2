//! Which pods may be evicted together, and brute force over every such set.

use gangplank_model::{Pod, Queue};

use super::cycle::measured;
use super::{Deserved, Gang, Scope, Vector, World, is_live, request_of};
use crate::harness::Verdict;

impl World {
    /// Some allowed set of evictions after which a gang would start.
    pub fn evictions_that_start(&self, gang: &Gang, deserved: &Deserved) -> Option<Vec<&Pod>> {
        let others = self.pods.values().filter(|pod| self.may_take(gang, pod).is_ok());
        let others: Vec<_> = others.collect();
        let mut subsets: Vec<u32> = (0..1 << others.len()).collect();
        subsets.sort_by_key(|subset| subset.count_ones());
        let victims = subsets.into_iter().map(|subset| -> Vec<_> {
            (0..others.len()).filter(|at| subset >> at & 1 == 1).map(|at| others[at]).collect()
        });
        victims.into_iter().find(|victims| {
            self.may_take_all(gang, victims, deserved).is_ok()
                && self.starts_after(gang, victims, deserved)
        })
    }

    /// Whether a gang starts once these victims are gone, within its share if it reclaims.
    pub(crate) fn starts_after(&self, gang: &Gang, victims: &[&Pod], deserved: &Deserved) -> bool {
        let after = self.after_evicting(victims);
        let reclaims = victims.iter().any(|pod| self.gang_of(pod).unwrap().queue() != gang.queue());
        after.minimums(gang).iter().any(|members| {
            let need = request_of(members.iter().copied());
            after.quota_allows(gang, need)
                && (!reclaims || self.released().has_claim(gang, need, deserved))
                && after.can_place(members, Scope::ALL)
        })
    }

    pub(crate) fn after_evicting(&self, victims: &[&Pod]) -> Self {
        self.without(|pod| pod.terminating || victims.iter().any(|victim| victim.name == pod.name))
    }

    /// Whether a gang's queue, with this much more, stays within what it deserves.
    fn has_claim(&self, gang: &Gang, need: Vector, deserved: &Deserved) -> bool {
        let queue = &self.queues[gang.queue()];
        let excess = self.held(queue) + need - Vector::of(&deserved[&queue.name]);
        let asked: Vec<_> = measured(queue).filter(|&at| need.0[at] > 0).collect();
        !asked.is_empty() && asked.iter().all(|&at| excess.0[at] == 0)
    }

    /// The rules about one victim alone.
    pub(crate) fn may_take(&self, claimant: &Gang, pod: &Pod) -> Verdict {
        let Some(owner) = self.gang_of(pod) else { return Err("evicted a foreign pod".into()) };
        ensure!(is_live(pod) && owner.name() != claimant.name(), "evicted a pod in vain: {pod:?}");
        ensure!(!pod.spec.protected && !owner.group.terms.protected, "evicted a protected pod");
        ensure!(!claimant.group.terms.never_evicts, "evicted for a group that never evicts");
        if owner.queue() == claimant.queue() {
            let outranked = owner.priority() < claimant.priority();
            ensure!(self.config.preempt && outranked, "preempted without the right: {}", pod.name);
        } else {
            let reclaimable = self.queues[owner.queue()].reclaimable;
            ensure!(
                self.config.reclaim && reclaimable,
                "reclaimed without the right: {}",
                pod.name
            );
        }
        Ok(())
    }

    /// The rules about victims together, that hold whichever groups they are evicted for.
    pub(crate) fn may_lose(&self, victims: &[&Pod]) -> Verdict {
        for budget in self.budgets.values() {
            let covered = victims.iter().filter(|pod| budget.selector.matches(&pod.spec.labels));
            let covered = covered.filter(|pod| pod.spec.namespace == budget.namespace);
            ensure!(
                covered.count() as u32 <= budget.allowed,
                "overspent a budget: {}",
                budget.name
            );
        }
        for gang in self.gangs.values() {
            let (lost, kept) = self.split(gang, victims);
            let sound = gang.is_met_by(&kept) && gang.keeps_whole(&lost, &kept);
            ensure!(
                lost.is_empty() || !kept.iter().any(|pod| is_live(pod)) || sound,
                "left a gang below its minimum: {}",
                gang.name()
            );
        }
        Ok(())
    }

    /// Every rule about one claimant's victims.
    pub(crate) fn may_take_all(
        &self,
        gang: &Gang,
        victims: &[&Pod],
        deserved: &Deserved,
    ) -> Verdict {
        victims.iter().try_for_each(|pod| self.may_take(gang, pod))?;
        self.may_lose(victims)?;
        let shared = |queue: &Queue| self.lineage(gang.queue()).any(|own| own.name == queue.name);
        let taken_from = |queue: &Queue| {
            self.sum_in(queue, |pod| victims.iter().any(|victim| victim.name == pod.name))
        };
        let held_by =
            |queue: &Queue| self.sum_in(queue, |pod| is_live(pod) || pod.nominated_node.is_some());
        let leaves = self.queues.values().filter(|queue| self.children(queue).next().is_none());
        for leaf in leaves.filter(|queue| !shared(queue)) {
            let (held, taken) = (held_by(leaf), taken_from(leaf));
            let borrowed = |queue: &Queue, held: Vector, used: Vector| -> Vec<_> {
                let deserved = Vector::of(&deserved[&queue.name]);
                measured(queue)
                    .filter(|&at| used.0[at] > 0 && held.0[at] > deserved.0[at])
                    .collect()
            };
            for queue in self.lineage(&leaf.name).filter(|queue| !shared(queue)) {
                let unmet = self.guarantee(queue) - (held_by(queue) - taken_from(queue));
                let guarded =
                    [borrowed(leaf, held, taken), borrowed(queue, held_by(queue), taken)].concat();
                ensure!(
                    guarded.iter().all(|&at| unmet.0[at] == 0),
                    "took a queue below its guarantee: {}",
                    queue.name
                );
            }
            let mut units = self.victim_units(victims);
            units.retain(|unit| leaf.name == self.gang_of(unit[0]).unwrap().queue());
            let mut units: Vec<_> = units.into_iter().map(request_of).collect();
            // Undo the evictions from the last: each found the queue above its share.
            let mut left = held - taken;
            while let Some(at) = units.iter().position(|&u| !borrowed(leaf, left + u, u).is_empty())
            {
                left = left + units.swap_remove(at);
            }
            ensure!(units.is_empty(), "reclaimed from a queue within its share: {}", leaf.name);
        }
        Ok(())
    }

    /// Victims as they can be spared: a gang that goes whole, a sub-group, or a single pod.
    pub(crate) fn victim_units(&self, victims: &[&Pod]) -> Vec<Vec<&Pod>> {
        let mut units = Vec::new();
        for gang in self.gangs.values() {
            let (lost, kept) = self.split(gang, victims);
            let whole = !kept.iter().any(|pod| is_live(pod));
            let together =
                |a: &&Pod, b: &&Pod| whole || (gang.sub_group(a).is_some() && a.spec == b.spec);
            units.extend(lost.chunk_by(together).map(<[_]>::to_vec));
        }
        units
    }

    /// A gang's counted pods: those among the victims, and the rest.
    fn split(&self, gang: &Gang, victims: &[&Pod]) -> (Vec<&Pod>, Vec<&Pod>) {
        let lost = |pod: &&Pod| victims.iter().any(|victim| victim.name == pod.name);
        self.counted(gang).into_iter().partition(lost)
    }
}
