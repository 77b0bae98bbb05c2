//! PriorityClasses, Namespaces and PodDisruptionBudgets.

use gangplank_model::{DisruptionBudget, Labels, Selector};

use super::field::INT32;
use super::scope::Scope;
use crate::syntax::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Class {
    pub(crate) value: i32,
    pub(crate) is_default: bool,
    pub(crate) never_evicts: bool,
}

impl Scope<'_> {
    pub(super) fn priority_class(&mut self) -> Class {
        self.metadata();
        let [value, is_default, policy] = self.fields(
            self.root,
            ["value", "globalDefault", "preemptionPolicy"],
            ignored!(apiVersion kind metadata description),
        );
        if value.is_null() {
            self.missing(self.root, "value");
        }
        Class {
            value: self.integer(value, INT32).unwrap_or(0),
            is_default: self.flag(is_default).unwrap_or(false),
            never_evicts: self.never_evicts(policy).unwrap_or(false),
        }
    }

    pub(super) fn never_evicts(&mut self, policy: Value<'_>) -> Option<bool> {
        self.choice(policy, &[("PreemptLowerPriority", false), ("Never", true)])
    }

    pub(super) fn namespace_labels(&mut self) -> Labels {
        let (meta, ..) = self.open();
        self.labels(meta.marks.labels)
    }

    /// A budget that cannot be understood allows nothing, so that a slip never costs a pod.
    pub(super) fn budget(&mut self) -> DisruptionBudget {
        let (_, spec, status) = self.open();
        let unused = ignored!(minAvailable maxUnavailable unhealthyPodEvictionPolicy);
        let [selector] = self.fields(spec, ["selector"], unused);
        let [allowed, disrupted, conditions] = self.fields(
            status,
            ["disruptionsAllowed", "disruptedPods", "conditions"],
            ignored!(currentHealthy desiredHealthy expectedPods observedGeneration),
        );
        if allowed.is_null() {
            let message = "it has no status.disruptionsAllowed, so it allows no eviction";
            self.warn(
                status.or(self.root),
                "NoStatus",
                message,
                "take it from a cluster, or set that",
            );
        }
        self.conditions(conditions, drop);
        let selector = self.label_selector(selector).unwrap_or_else(Selector::nothing);
        let mut budget =
            DisruptionBudget::new(&self.origin.name, selector, 0).namespace(&self.namespace);
        for (pod, _) in self.entries(disrupted) {
            budget.disrupted.push(self.reading.pool.join(&self.namespace, pod).into());
        }
        budget.disrupted.sort_unstable();
        budget.allowed = self.count(allowed).filter(|_| self.errors == 0).unwrap_or(0);
        budget
    }
}
