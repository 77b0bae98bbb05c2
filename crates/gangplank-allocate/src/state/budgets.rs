//! Disruption budgets: the host's figures, less what plans have evicted since.

use gangplank_model::DisruptionBudget;

use super::State;
use crate::ids::PodId;

impl State {
    pub(crate) fn upsert_budget(&mut self, budget: &DisruptionBudget) {
        let old = self.store.budgets.insert(budget.name.clone(), budget.clone());
        // The host's figure has none of our charges in it, so none may be refunded to it.
        for &pod in self.timers.pods.keys() {
            if self.store.covers(budget, pod) {
                self.store.pods[pod].has_spent_budgets = false;
            }
        }
        self.news.any |= old.as_ref() != Some(budget);
        if old.is_some_and(|old| old.allowed < budget.allowed) {
            self.forget_refused_evictions();
        }
    }

    pub(crate) fn remove_budget(&mut self, name: &str) {
        if self.store.budgets.remove(name).is_some() {
            self.news.any = true;
            self.forget_refused_evictions();
        }
    }

    /// Counts an eviction against the pod's budgets.
    pub(crate) fn spend_budgets(&mut self, pod: PodId) {
        self.store.pods[pod].has_spent_budgets = self.change_budgets(pod, -1);
    }

    /// Takes that back, if it still stands.
    pub(crate) fn refund_budgets(&mut self, pod: PodId) {
        if std::mem::take(&mut self.store.pods[pod].has_spent_budgets) {
            self.change_budgets(pod, 1);
        }
    }

    /// Returns whether the pod has any.
    fn change_budgets(&mut self, pod: PodId, change: i32) -> bool {
        let names: Vec<_> =
            self.store.budgets_over(pod).map(|budget| budget.name.clone()).collect();
        for name in &names {
            if let Some(budget) = self.store.budgets.get_mut(name) {
                budget.allowed = budget.allowed.saturating_add_signed(change);
            }
        }
        !names.is_empty()
    }

    /// A budget has eased, so an eviction that it may have refused is worth another try.
    fn forget_refused_evictions(&mut self) {
        let timed = self.timers.pods.keys().copied();
        let spared: Vec<_> = timed.filter(|&pod| self.store.pods[pod].status.is_active()).collect();
        spared.into_iter().for_each(|pod| self.timers.restart(pod, false));
    }
}
