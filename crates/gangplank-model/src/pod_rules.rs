//! Where a pod may go, given where other pods are.

use serde::{Deserialize, Serialize};

use crate::{Name, PodSpec, Selector};

/// Rules between pods, with the meaning that Kubernetes gives them.
///
/// ```
/// # use gangplank_model::{PodRules, PodTerm, Selector, Spread};
/// let peers = Selector::default().equal("job", "train");
/// let rules = PodRules::default()
///     .apart_from(PodTerm::new(peers.clone(), "host"))
///     .spread(Spread::new(peers, "zone", 1));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct PodRules {
    /// Ports that no other pod on the node may use.
    pub host_ports: Vec<HostPort>,
    /// Each term's domain must hold a pod that matches all the terms. If none does anywhere, a
    /// pod that matches them itself may go first.
    pub affinity: Vec<PodTerm>,
    /// No term's domain may hold a matching pod. This also keeps matching pods away later.
    pub anti_affinity: Vec<PodTerm>,
    /// Weights for domains that hold a matching pod: positive attracts and negative repels.
    pub preferred: Vec<(i32, PodTerm)>,
    /// Limits on how unevenly pods lie over domains.
    pub spread: Vec<Spread>,
}

impl PodRules {
    appenders! {
        /// Uses a host port.
        host_port(port: HostPort) => host_ports += port;
        /// Requires a matching pod in the same domain.
        near(term: PodTerm) => affinity += term;
        /// Forbids a matching pod in the same domain.
        apart_from(term: PodTerm) => anti_affinity += term;
        /// Prefers domains with a matching pod, or with a negative weight, those without.
        prefer(weight: i32, term: PodTerm) => preferred += (weight, term);
        /// Adds a spread constraint.
        spread(spread: Spread) => spread += spread;
    }
}

/// Some pods, and the node label whose values are the domains that they are looked for in.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PodTerm {
    /// What the pods' labels match.
    pub selector: Selector,
    /// Where the pods are looked for.
    #[serde(default)]
    pub namespaces: Namespaces,
    /// The node label.
    pub key: Name,
}

impl PodTerm {
    /// Matching pods of the same namespace, by the domains of a node label.
    pub fn new(selector: Selector, key: impl Into<Name>) -> Self {
        Self { selector, namespaces: Namespaces::Own, key: key.into() }
    }

    setters! {
        /// Sets where the pods are looked for.
        namespaces(namespaces: Namespaces) => namespaces = namespaces;
    }

    /// Whether `other` matches, when the term belongs to a pod in the namespace `own`.
    pub fn matches(&self, own: &Name, other: &PodSpec) -> bool {
        let in_scope = match &self.namespaces {
            Namespaces::Own => other.namespace == *own,
            Namespaces::All => true,
            Namespaces::Named(names) => names.contains(&other.namespace),
        };
        in_scope && self.selector.matches(&other.labels)
    }
}

/// The namespaces that a [`PodTerm`] looks in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Namespaces {
    /// That of the pod with the term.
    #[default]
    Own,
    /// Every one.
    All,
    /// These.
    Named(Vec<Name>),
}

/// A limit on how many more matching pods one domain may hold than the emptiest.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Spread {
    /// The pods that are counted, in the pod's own namespace.
    pub selector: Selector,
    /// The node label whose values are the domains.
    pub key: Name,
    /// The largest difference allowed, at least 1.
    pub max_skew: u32,
    /// If false, emptier domains are only preferred.
    pub required: bool,
    /// With fewer domains than this, the emptiest counts as holding none.
    pub min_domains: u32,
    /// Whether nodes that the pod does not select are left out of the count.
    pub selected_nodes_only: bool,
    /// Whether nodes whose taints forbid the pod are left out of the count.
    pub tolerated_nodes_only: bool,
}

impl Spread {
    /// A required spread over the nodes that the pod selects.
    pub fn new(selector: Selector, key: impl Into<Name>, max_skew: u32) -> Self {
        Self {
            selector,
            key: key.into(),
            max_skew,
            required: true,
            min_domains: 1,
            selected_nodes_only: true,
            tolerated_nodes_only: false,
        }
    }

    setters! {
        /// Makes it a preference.
        preferred() => required = false;
        /// Sets the number of domains below which the emptiest counts as holding none.
        min_domains(count: u32) => min_domains = count;
    }
}

/// A port of the node. Two clash if number and protocol agree, and the addresses overlap.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct HostPort {
    /// Its number.
    pub port: u16,
    /// Its protocol, compared as text.
    pub protocol: Name,
    /// The one address that it listens on, or `None` for all.
    pub address: Option<Name>,
}

impl HostPort {
    /// A TCP port on every address.
    pub fn new(port: u16) -> Self {
        Self { port, protocol: "TCP".into(), address: None }
    }

    setters! {
        /// Sets the protocol.
        protocol(protocol: impl Into<Name>) => protocol = protocol.into();
        /// Listens on one address only.
        address(address: impl Into<Name>) => address = Some(address.into());
    }
}
