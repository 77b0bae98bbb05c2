//! A pod's rules as questions of the form "how many such pods are in each of these domains?"

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use gangplank_model::{HostPort, Name, Namespaces, PodSpec, PodTerm, Selector, Spread, Test};

use crate::index::partition::Split;

/// What a pod wants of a count in its node's domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Rule {
    /// No pod uses a clashing port.
    Port,
    /// There is a matching pod.
    Near,
    /// There is no matching pod.
    Apart,
    /// There is no pod whose `Apart` rule matches this one.
    Repelled,
    Spread {
        max_skew: u32,
        min_domains: u32,
    },
    /// The score changes by this much if there is a matching pod.
    Prefer(i32),
    /// The score is higher where there are fewer matching pods.
    PreferFewer,
}

impl Rule {
    #[inline]
    pub(crate) fn is_required(self) -> bool {
        !matches!(self, Self::Prefer(_) | Self::PreferFewer)
    }

    /// Whether placing another pod can turn its no into a yes, so that the order of pods matters.
    #[inline]
    pub(crate) fn can_open(self) -> bool {
        matches!(self, Self::Near | Self::Spread { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Question {
    subject: Subject,
    pub split: Split,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Subject {
    /// Pods that match all of these. `None` is any namespace.
    Matching(Vec<(Selector, Option<Vec<Name>>)>),
    /// Pods with a port that clashes with this.
    Clashing(HostPort),
}

/// A hash of one label or port number. A pod without a watch's tag need not be matched against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tag(u64);

impl Tag {
    /// The tag of a watch that any pod might match.
    pub(super) const ANY: Self = Self(0);

    fn of(hasher: &RandomState, thing: impl std::hash::Hash) -> Self {
        Self(hasher.hash_one(thing) | 1)
    }

    pub(super) fn of_pod(hasher: &RandomState, spec: &PodSpec) -> impl Iterator<Item = Self> {
        let ports = spec.pod_rules.iter().flat_map(|rules| &rules.host_ports);
        let labels = spec.labels.iter().map(|label| Self::of(hasher, label));
        labels.chain(ports.map(|port| Self::of(hasher, port.port)))
    }
}

fn clash(a: &HostPort, b: &HostPort) -> bool {
    (a.port, &a.protocol) == (b.port, &b.protocol)
        && (a.address.is_none() || b.address.is_none() || a.address == b.address)
}

impl Question {
    pub(super) fn asked_by(spec: &PodSpec) -> Vec<(Self, Rule)> {
        let Some(rules) = &spec.pod_rules else { return Vec::new() };
        let about = |terms: &[PodTerm], key: &Name| {
            let scoped = terms.iter().map(|term| {
                let namespaces = match &term.namespaces {
                    Namespaces::All => None,
                    Namespaces::Named(names) => Some(names.clone()),
                    _ => Some(vec![spec.namespace.clone()]),
                };
                (term.selector.clone(), namespaces)
            });
            let split = Split { key: Some(key.clone()), ..Split::default() };
            Self { subject: Subject::Matching(scoped.collect()), split }
        };
        let alone = |term: &PodTerm| about(std::slice::from_ref(term), &term.key);
        let port = |port: &HostPort| {
            (Self { subject: Subject::Clashing(port.clone()), split: Split::default() }, Rule::Port)
        };
        (rules.host_ports.iter().map(port))
            .chain(rules.affinity.iter().map(|t| (about(&rules.affinity, &t.key), Rule::Near)))
            .chain(rules.anti_affinity.iter().map(|term| (alone(term), Rule::Apart)))
            .chain(rules.spread.iter().map(|spread| Self::of_spread(spec, spread, &rules.spread)))
            .chain(rules.preferred.iter().map(|(weight, t)| (alone(t), Rule::Prefer(*weight))))
            .collect()
    }

    fn of_spread(spec: &PodSpec, spread: &Spread, all: &[Spread]) -> (Self, Rule) {
        // Kubernetes counts no pods for a spread with an empty selector.
        let stated = Some(&spread.selector).filter(|selector| !selector.requirements.is_empty());
        let selector = stated.cloned().unwrap_or_else(Selector::nothing);
        let others = all.iter().filter(|o| o.required && spread.required && o.key != spread.key);
        let split = Split {
            key: Some(spread.key.clone()),
            required_keys: others.map(|other| other.key.clone()).collect(),
            selected_by: spec.node_rules.clone().filter(|_| spread.selected_nodes_only),
            tolerated_by: (spread.tolerated_nodes_only)
                .then(|| spec.node_rules.clone().unwrap_or_default()),
        };
        let subject = Subject::Matching(vec![(selector, Some(vec![spec.namespace.clone()]))]);
        let required = Rule::Spread { max_skew: spread.max_skew, min_domains: spread.min_domains };
        (Self { subject, split }, if spread.required { required } else { Rule::PreferFewer })
    }

    pub(super) fn counts(&self, spec: &PodSpec) -> bool {
        match &self.subject {
            Subject::Matching(terms) => terms.iter().all(|(selector, namespaces)| {
                namespaces.as_ref().is_none_or(|names| names.contains(&spec.namespace))
                    && selector.matches(&spec.labels)
            }),
            Subject::Clashing(port) => {
                spec.pod_rules.iter().flat_map(|r| &r.host_ports).any(|used| clash(port, used))
            }
        }
    }

    /// Lists of tags. Every pod that it counts has a tag of each list.
    pub(super) fn tags(&self, hasher: &RandomState) -> Vec<Vec<Tag>> {
        let terms = match &self.subject {
            Subject::Clashing(port) => return vec![vec![Tag::of(hasher, port.port)]],
            Subject::Matching(terms) => terms,
        };
        let requirements = terms.iter().flat_map(|(selector, _)| &selector.requirements);
        requirements
            .filter_map(|required| {
                let Test::In(values) = &required.test else { return None };
                Some(values.iter().map(|value| Tag::of(hasher, (&required.key, value))).collect())
            })
            .collect()
    }
}
