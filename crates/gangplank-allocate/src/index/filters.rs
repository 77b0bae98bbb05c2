//! Node rules, interned and counted, so that each distinct set is evaluated once per node.

use std::sync::Arc;

use foldhash::HashMap;
use gangplank_model::{Node, NodeRules, PodSpec, TaintEffect};
use gangplank_resource::ResourceName;

use crate::ids::{FilterId, Id, Slots};
use crate::store::{DeviceRoom, Store};

/// What a node must be for a pod, whatever is on it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Filter {
    pub rules: Arc<NodeRules>,
    /// The GPUs that the pod wants a part of, which only a node with such devices can give.
    shared: Vec<ResourceName>,
}

impl Filter {
    /// With `lenient`, a cordoned or unready node counts as if it were back.
    #[inline]
    pub(crate) fn admits(&self, node: &Node, lenient: bool) -> bool {
        let has_devices =
            |gpu: &ResourceName| node.devices.as_ref().is_some_and(|d| d.resource == *gpu);
        (lenient || (node.ready && (!node.cordoned || self.rules.enters_cordoned)))
            && self.rules.tolerates(node)
            && self.rules.selects(node)
            && self.shared.iter().all(has_devices)
    }

    /// The most that [`Self::score`] can give.
    #[inline]
    pub(crate) fn best_score(&self) -> i64 {
        self.rules.preferred.iter().fold(0, |sum, (weight, _)| sum.saturating_add((*weight).into()))
    }

    /// The weights of the preferences that a node meets, less one for each discouraging taint.
    pub(crate) fn score(&self, node: &Node) -> i64 {
        /// Above any one preference that Kubernetes allows, as a taint weighs more there too.
        const SOFT_TAINT: i64 = 150;
        let met = self.rules.preferred.iter().filter(|(_, term)| term.matches(node));
        let taints = self.rules.untolerated(node).filter(|t| t.effect == TaintEffect::Avoid);
        let weights = met.map(|&(weight, _)| weight.into()).chain(taints.map(|_| -SOFT_TAINT));
        weights.fold(0, i64::saturating_add)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Filters {
    slots: Slots<FilterId, (Filter, usize)>,
    ids: HashMap<Filter, FilterId>,
    /// Lately used filters, so that rules which the host shares are found by address.
    recent: [FilterId; 8],
}

impl Default for Filters {
    fn default() -> Self {
        let none = Filter { rules: Arc::default(), shared: Vec::new() };
        let mut slots = Slots::default();
        // The first slot has no rules, and one reference that is never released.
        let ids = HashMap::from_iter([(none.clone(), slots.insert((none, 1)))]);
        Self { slots, ids, recent: Default::default() }
    }
}

impl Filters {
    #[inline]
    pub(crate) fn get(&self, id: FilterId) -> &Filter {
        &self.slots[id].0
    }

    #[inline]
    pub(crate) fn acquire(&mut self, spec: &PodSpec) -> FilterId {
        let parts = spec.request.iter().filter(|(name, amount)| {
            !amount.units().is_multiple_of(DeviceRoom::WHOLE.into()) && name.is_gpu()
        });
        let shared: Vec<_> = parts.map(|(name, _)| name.clone()).collect();
        let rules = spec.node_rules.as_ref().unwrap_or(&self.slots[FilterId::default()].0.rules);
        let is_it = |id: &FilterId| {
            let known = self.slots.get(*id).map(|(filter, _)| filter);
            known.is_some_and(|known| Arc::ptr_eq(&known.rules, rules) && known.shared == shared)
        };
        let id = match self.recent.into_iter().find(is_it) {
            Some(id) => id,
            None => self.intern(Filter { rules: rules.clone(), shared }),
        };
        self.slots[id].1 += 1;
        id
    }

    fn intern(&mut self, filter: Filter) -> FilterId {
        let id = *self.ids.entry(filter).or_insert_with_key(|f| self.slots.insert((f.clone(), 0)));
        self.recent.rotate_right(1);
        self.recent[0] = id;
        id
    }

    /// Returns whether that was its last use.
    pub(super) fn release(&mut self, id: FilterId) -> bool {
        self.slots[id].1 -= 1;
        let unused = if self.slots[id].1 == 0 { self.slots.remove(id) } else { None };
        unused.is_some_and(|(filter, _)| self.ids.remove(&filter).is_some())
    }

    pub(super) fn audit(&self, store: &Store, faults: &mut Vec<String>) {
        let mut uses = vec![0; self.slots.bound()];
        uses[0] = 1;
        store.cohorts.values().for_each(|cohort| uses[cohort.filter.index()] += 1);
        if self.slots.iter().any(|(id, &(_, counted))| counted != uses[id.index()]) {
            faults.push("a node filter's uses are miscounted".into());
        }
    }
}
