//! Pod affinity, anti-affinity and topology spread.

use std::sync::Arc;

use gangplank_model::{HostPort, Name, Namespaces, PodRules, PodTerm, Selector, Spread};

use super::node_rules::STRENGTHS;
use crate::object::record::Need;
use crate::object::scope::Scope;
use crate::syntax::Value;

/// The label that Kubernetes gives every namespace.
pub(crate) const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";

/// A position in one of the lists of a [`PodRules`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slot {
    Affinity(usize),
    AntiAffinity(usize),
    Preferred(usize),
    Spread(usize),
}

/// What a term still takes from the pod's final labels and from the Namespaces.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct OpenTerm {
    pub(crate) slot: Slot,
    pub(crate) match_keys: Vec<Name>,
    pub(crate) mismatch_keys: Vec<Name>,
    pub(crate) namespaces: Option<Selector>,
}

impl Scope<'_> {
    pub(super) fn pod_rules(
        &mut self,
        ports: Vec<HostPort>,
        [near, apart]: [Value<'_>; 2],
        spread: Value<'_>,
        open: &mut Vec<OpenTerm>,
    ) -> Option<Arc<PodRules>> {
        if ports.is_empty() && near.or(apart).or(spread).is_null() {
            return None;
        }
        let mut rules = PodRules::default();
        rules.host_ports = ports;
        for (affinity, attracts) in [(near, true), (apart, false)] {
            let [required, preferred] = self.fields(affinity, STRENGTHS, &[]);
            let (list, slot): (_, fn(usize) -> Slot) = match attracts {
                true => (&mut rules.affinity, Slot::Affinity),
                false => (&mut rules.anti_affinity, Slot::AntiAffinity),
            };
            for term in self.items(required) {
                list.push(self.pod_term(term, slot(list.len()), open));
            }
            for entry in self.items(preferred) {
                let [_, term] = self.fields(entry, ["weight", "podAffinityTerm"], &[]);
                let weight: i32 = self.weight(entry).unwrap_or(1);
                if term.is_null() {
                    self.missing(entry, "podAffinityTerm");
                    continue;
                }
                let term = self.pod_term(term, Slot::Preferred(rules.preferred.len()), open);
                rules
                    .preferred
                    .push((if attracts { weight } else { weight.saturating_neg() }, term));
            }
        }
        for constraint in self.items(spread) {
            rules.spread.push(self.spread(constraint, Slot::Spread(rules.spread.len()), open));
        }
        (rules != PodRules::default()).then(|| self.reading.pool.pod_rules.share(rules))
    }

    fn pod_term(&mut self, value: Value<'_>, slot: Slot, open: &mut Vec<OpenTerm>) -> PodTerm {
        fields!(self, value, &[], {
            "labelSelector" => selector,
            "topologyKey" => _,
            "namespaces" => listed,
            "namespaceSelector" => selected,
            "matchLabelKeys" => match_keys,
            "mismatchLabelKeys" => mismatch_keys,
        });
        let selector = self.label_selector(selector).unwrap_or_else(Selector::nothing);
        let mut term = PodTerm::new(selector, self.required_name(value, "topologyKey"));
        let (listed, mut namespaces) = (self.names(listed), self.label_selector(selected));
        if namespaces.take_if(|selector| selector.requirements.is_empty()).is_some() {
            term.namespaces = Namespaces::All;
        } else if namespaces.is_some() || !listed.is_empty() {
            term.namespaces = Namespaces::Named(listed);
        }
        if namespaces.iter().flat_map(|s| &s.requirements).any(|r| r.key != NAMESPACE_LABEL) {
            self.expect(selected, Need::Namespaces);
        }
        let [match_keys, mismatch_keys] = [match_keys, mismatch_keys].map(|keys| self.names(keys));
        if namespaces.is_some() || !match_keys.is_empty() || !mismatch_keys.is_empty() {
            open.push(OpenTerm { slot, match_keys, mismatch_keys, namespaces });
        }
        term
    }

    fn spread(&mut self, value: Value<'_>, slot: Slot, open: &mut Vec<OpenTerm>) -> Spread {
        const POLICIES: [(&str, bool); 2] = [("Honor", true), ("Ignore", false)];
        fields!(self, value, &[], {
            "labelSelector" => selector,
            "topologyKey" => _,
            "maxSkew" => skew,
            "whenUnsatisfiable" => mode,
            "minDomains" => domains,
            "matchLabelKeys" => keys,
            "nodeAffinityPolicy" => affinity,
            "nodeTaintsPolicy" => taints,
        });
        let (selector, match_keys) = (self.label_selector(selector), self.names(keys));
        // Unlike in affinity, an empty selector counts no pods here.
        let selector = selector.filter(|s| !s.requirements.is_empty() || !match_keys.is_empty());
        if !match_keys.is_empty() {
            open.push(OpenTerm { slot, match_keys, mismatch_keys: Vec::new(), namespaces: None });
        }
        if skew.is_null() {
            self.missing(value, "maxSkew");
        }
        let skew = self.integer(skew, [1, i32::MAX.into()]).unwrap_or(1);
        let key = self.required_name(value, "topologyKey");
        let mut spread = Spread::new(selector.unwrap_or_else(Selector::nothing), key, skew);
        let modes = [("DoNotSchedule", true), ("ScheduleAnyway", false)];
        spread.required = self.choice(mode, &modes).unwrap_or(true);
        spread.min_domains = self.count(domains).unwrap_or(1);
        spread.selected_nodes_only = self.choice(affinity, &POLICIES).unwrap_or(true);
        spread.tolerated_nodes_only = self.choice(taints, &POLICIES).unwrap_or(false);
        spread
    }
}
