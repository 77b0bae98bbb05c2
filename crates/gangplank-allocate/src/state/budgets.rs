//! Disruption budgets: the host's figures, less what plans have evicted since.

use std::collections::BTreeSet;

use gangplank_model::DisruptionBudget;

use super::State;
use crate::ids::PodId;

/// What has been taken off one budget since the host last changed it.
#[derive(Clone, Debug)]
pub(crate) struct Charges {
    /// What the host said that it allows.
    pub stated: u32,
    /// The pods whose eviction may still come to nothing.
    pub pods: BTreeSet<PodId>,
}

impl State {
    pub(crate) fn upsert_budget(&mut self, budget: &DisruptionBudget) {
        let Some(known) = self.store.budgets.get_mut(&budget.name) else {
            self.store.budgets.insert(budget.name.clone(), budget.clone());
            return self.news.any = true;
        };
        let before = known.clone();
        let charges = self.charges.remove(&budget.name);
        known.allowed = charges.as_ref().map_or(known.allowed, |charges| charges.stated);
        // A repeated event cannot know of the evictions that are under way. A new figure may.
        let standing = charges.filter(|charges| known == budget && !charges.pods.is_empty());
        known.clone_from(budget);
        if let Some(charges) = standing {
            known.allowed = known.allowed.saturating_sub(charges.pods.len() as u32);
            self.charges.insert(budget.name.clone(), charges);
        }
        self.news.any |= *known != before;
        if known.allowed > before.allowed {
            self.forget_refused_evictions();
        }
    }

    pub(crate) fn remove_budget(&mut self, name: &str) {
        if self.store.budgets.remove(name).is_some() {
            self.charges.remove(name);
            self.news.any = true;
            self.forget_refused_evictions();
        }
    }

    /// Counts an eviction against the pod's budgets.
    pub(crate) fn charge_budgets(&mut self, pod: PodId) {
        let names: Vec<_> =
            self.store.budgets_over(pod).map(|budget| budget.name.clone()).collect();
        for name in names {
            let Some(budget) = self.store.budgets.get_mut(&name) else { continue };
            let new = || Charges { stated: budget.allowed, pods: BTreeSet::new() };
            self.charges.entry(name).or_insert_with(new).pods.insert(pod);
            budget.allowed = budget.allowed.saturating_sub(1);
        }
    }

    /// Takes back what still stands of that, as the pod was not evicted after all.
    pub(crate) fn refund_budgets(&mut self, pod: PodId) {
        for (name, charges) in &mut self.charges {
            if charges.pods.remove(&pod)
                && let Some(budget) = self.store.budgets.get_mut(name)
            {
                budget.allowed = budget.allowed.saturating_add(1);
            }
        }
    }

    /// Makes it final, as the pod has stopped.
    pub(super) fn close_charges(&mut self, pod: PodId) {
        self.charges.values_mut().for_each(|charges| _ = charges.pods.remove(&pod));
    }

    /// Lets a pod whose eviction was refused be chosen again.
    pub(super) fn forget_refusal(&mut self, pod: PodId) {
        self.timers.restart(pod, false);
        self.refund_budgets(pod);
    }

    /// A budget has eased, so an eviction that it may have refused is worth another try.
    fn forget_refused_evictions(&mut self) {
        let timed = self.timers.pods.keys().copied();
        let spared: Vec<_> = timed.filter(|&pod| self.store.pods[pod].status.is_active()).collect();
        spared.into_iter().for_each(|pod| self.forget_refusal(pod));
    }
}
