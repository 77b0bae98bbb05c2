//! Plans that the host could not carry out.

use crate::ids::PodId;
use crate::state::State;
use crate::store::{PodSlot, Status};
use crate::{Binding, Plan, StartKind};

impl State {
    /// The pod of a binding, if it is still there and has a status that passes a test.
    fn still(&self, binding: &Binding, test: impl Fn(Status) -> bool) -> Option<PodId> {
        self.store.pods.find(&binding.pod).filter(|&id| {
            let pod = &self.store.pods[id];
            pod.incarnation == binding.incarnation
                && test(pod.status)
                && pod.node.is_some_and(|node| self.store.nodes[node].name == binding.node)
        })
    }

    /// Undoes what a plan did for the chosen groups, as far as events have not overtaken it.
    pub(crate) fn reject(&mut self, plan: &Plan, is_chosen: impl Fn(&str) -> bool) {
        for (start, bindings) in plan.starts().filter(|(start, _)| is_chosen(&start.group)) {
            for binding in bindings {
                let Some(pod) = self.still(binding, |status| status == Status::Bound) else {
                    continue;
                };
                self.requeue(pod);
                let Some(group) = self.store.cohort_of(pod).group else { continue };
                let group = &mut self.store.groups[group];
                group.blocked_since = start.blocked_since.or(group.blocked_since);
                group.started = group.started.filter(|_| start.kind != StartKind::Start);
            }
        }
        for nomination in plan.nominations.iter().filter(|nomination| is_chosen(&nomination.group))
        {
            self.still(nomination, |status| status == Status::Nominated)
                .into_iter()
                .for_each(|pod| self.requeue(pod));
        }
        for eviction in plan
            .evictions
            .iter()
            .filter(|e| is_chosen(e.claimant.as_ref().unwrap_or(&e.victim.group)))
        {
            let Some(pod) = self.still(&eviction.victim, Status::is_terminating) else { continue };
            let PodSlot { ran, node, is_owned, .. } = self.store.pods[pod];
            if eviction.claimant.is_none() || (is_owned && !self.has_place(pod)) {
                // Its job still needs it stopped, so the next plan says so again.
                let cause = if eviction.claimant.is_none() {
                    eviction.cause
                } else {
                    crate::EvictionCause::Cancelled
                };
                if !self.plan.evictions.iter().any(|known| known.victim == eviction.victim) {
                    self.evict(pod, cause);
                }
            } else {
                self.refund_budgets(pod);
                self.set_status(pod, if ran { Status::Running } else { Status::Bound }, node);
            }
        }
        self.plan
            .withdrawn
            .extend(plan.withdrawn.iter().filter(|old| is_chosen(&old.group)).cloned());
        self.plan.broken.extend(plan.broken.iter().filter(|group| is_chosen(group)).cloned());
        self.news.any |= !plan.is_empty();
    }
}
