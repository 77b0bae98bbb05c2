//! What pods and groups look up by name: priority classes, namespaces, tiers and queues.

use std::collections::BTreeMap;
use std::sync::Arc;

use gangplank_model::{
    Blocker, Labels, Name, Namespaces, PodRules, PodSpec, Queue, Selector, Terms, Test,
};
use gangplank_validate::MAX_DEPTH;
use hashbrown::{HashMap, HashSet};

use crate::object::{Class, NAMESPACE_LABEL, Need, Open, OpenTerm, Slot};
use crate::pool::Pool;

/// The classes that every cluster has, and that manifests therefore lack.
const BUILT_IN: [(&str, i32); 2] =
    [("system-cluster-critical", 2_000_000_000), ("system-node-critical", 2_000_001_000)];

#[derive(Debug, Default)]
pub(crate) struct Catalog {
    classes: HashMap<Name, Class>,
    default_class: Option<Class>,
    namespaces: BTreeMap<Name, Labels>,
    has_namespace_objects: bool,
    /// The tier names, or `None` if HyperNodes are not read and any name may be right.
    pub(crate) tiers: Option<HashSet<Name>>,
    parents: HashMap<Name, Name>,
    /// The queues that need something that we cannot honour.
    unsupported: HashMap<Name, Name>,
}

impl Catalog {
    /// Adds, changes or removes a class. Of several defaults the lowest counts, as in Kubernetes.
    pub(crate) fn set_class(&mut self, name: Name, class: Option<Class>) {
        let old = match class {
            Some(class) => self.classes.insert(name, class),
            None => self.classes.remove(&name),
        };
        let lowest = |class: &Class| (class.value, class.never_evicts);
        self.default_class = match old {
            Some(_) => self.classes.values().copied().filter(|c| c.is_default).min_by_key(lowest),
            None => class
                .filter(|c| c.is_default)
                .into_iter()
                .chain(self.default_class)
                .min_by_key(lowest),
        };
    }

    pub(crate) fn set_namespace(&mut self, name: Name, labels: Option<Labels>) {
        self.has_namespace_objects = true;
        match labels {
            Some(labels) => {
                self.namespaces.insert(name.clone(), labels.with(NAMESPACE_LABEL, name))
            }
            None => self.namespaces.remove(&name),
        };
    }

    /// Adds the namespaces that pods are in, which a selector can match by name.
    pub(crate) fn see_namespaces<'n>(&mut self, names: impl Iterator<Item = &'n Name>) {
        let mut last = None;
        for name in names.filter(|&name| last.replace(name) != Some(name)) {
            let by_name = || Labels::from_iter([(NAMESPACE_LABEL, name)]);
            self.namespaces.entry(name.clone()).or_insert_with(by_name);
        }
    }

    pub(crate) fn set_queue(
        &mut self,
        name: &Name,
        parent: Option<&Name>,
        unsupported: Option<Name>,
    ) {
        for (map, value) in
            [(&mut self.parents, parent.cloned()), (&mut self.unsupported, unsupported)]
        {
            match value {
                Some(value) => map.insert(name.clone(), value),
                None => map.remove(name),
            };
        }
    }

    fn class(&self, name: &str) -> Option<Class> {
        self.classes.get(name).copied().or_else(|| {
            let &(_, value) = BUILT_IN.iter().find(|&&(known, _)| known == name)?;
            Some(Class { value, ..Class::default() })
        })
    }

    pub(crate) fn meets(&self, need: &Need) -> bool {
        match need {
            Need::Class(name) => self.class(name).is_some(),
            Need::Tier(name) => self.tiers.as_ref().is_none_or(|tiers| tiers.contains(name)),
            Need::Namespaces => self.has_namespace_objects,
        }
    }

    /// Fills in what a group takes from its class and its queue.
    pub(crate) fn complete_terms(&self, terms: &mut Terms, class: Option<&Name>) {
        terms.protected |= class.is_some_and(|name| is_system(name));
        if let Some(class) = class.and_then(|name| self.class(name)) {
            terms.priority = terms.priority.or(Some(class.value));
            terms.never_evicts |= class.never_evicts;
        }
        if terms.blocker.is_none() && !self.unsupported.is_empty() {
            let own = terms.queue.as_deref().unwrap_or(Queue::DEFAULT);
            let line = std::iter::successors(Some(own), |&queue| {
                self.parents.get(queue).map(Name::as_str)
            });
            let need = line
                .take(MAX_DEPTH)
                .chain([Queue::ROOT])
                .find_map(|queue| self.unsupported.get(queue));
            terms.blocker = need.cloned().map(Blocker::Unsupported);
        }
    }

    /// Fills in what a spec takes from its class, its final labels and the Namespaces.
    #[inline]
    pub(crate) fn complete_spec(&self, spec: &mut Arc<PodSpec>, open: &Open, pool: &mut Pool) {
        let class = open
            .class
            .as_ref()
            .and_then(|name| self.class(name))
            .or(self.default_class)
            .unwrap_or_default();
        let priority = if open.states_priority { spec.priority } else { class.value };
        let never_evicts = if open.states_policy { spec.never_evicts } else { class.never_evicts };
        let protected = spec.protected || open.class.as_deref().is_some_and(is_system);
        let wanted = (priority, never_evicts, protected);
        if wanted == (spec.priority, spec.never_evicts, spec.protected) && open.terms.is_empty() {
            return;
        }
        let mut complete = PodSpec::clone(spec);
        (complete.priority, complete.never_evicts, complete.protected) = wanted;
        if let Some(rules) = spec.pod_rules.as_deref().filter(|_| !open.terms.is_empty()) {
            let mut rules = rules.clone();
            open.terms.iter().for_each(|term| self.complete_term(&mut rules, term, &spec.labels));
            complete.pod_rules = Some(pool.pod_rules.share(rules));
        }
        *spec = pool.specs.share(complete);
    }

    fn complete_term(&self, rules: &mut PodRules, open: &OpenTerm, labels: &Labels) {
        let term = match open.slot {
            Slot::Affinity(at) => &mut rules.affinity[at],
            Slot::AntiAffinity(at) => &mut rules.anti_affinity[at],
            Slot::Preferred(at) => &mut rules.preferred[at].1,
            Slot::Spread(at) => {
                let selector = &mut rules.spread[at].selector;
                add_own_values(selector, open, labels);
                if selector.requirements.is_empty() {
                    *selector = Selector::nothing();
                }
                return;
            }
        };
        add_own_values(&mut term.selector, open, labels);
        if let (Some(selector), Namespaces::Named(names)) = (&open.namespaces, &mut term.namespaces)
        {
            let matching = self.namespaces.iter().filter(|(_, labels)| selector.matches(labels));
            names.extend(matching.map(|(name, _)| name.clone()));
        }
    }
}

fn is_system(class: &str) -> bool {
    class.starts_with("system-")
}

/// Keys that the pod itself lacks are ignored.
fn add_own_values(selector: &mut Selector, open: &OpenTerm, labels: &Labels) {
    let mut add = |keys: &[Name], test: fn(Vec<Name>) -> Test| {
        for (key, value) in keys.iter().filter_map(|key| Some((key, labels.get(key)?))) {
            *selector = std::mem::take(selector).require(key, test(vec![value.clone()]));
        }
    };
    add(&open.match_keys, Test::In);
    add(&open.mismatch_keys, Test::NotIn);
}
