//! Which nodes a pod may use, judged by the node alone.

use serde::{Deserialize, Serialize};

use crate::{Name, Node, Selector, Taint, TaintEffect, Test};

/// The nodes that a pod may use and prefers.
///
/// ```
/// # use gangplank_model::{Node, NodeRules, Toleration};
/// let rules = NodeRules::default().select("pool", "a100").tolerate(Toleration::key("gpu"));
/// assert!(rules.selects(&Node::new("n1", Default::default()).label("pool", "a100")));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct NodeRules {
    /// What every usable node matches.
    pub selector: Selector,
    /// If there are any, a usable node also matches one of these.
    pub any_of: Vec<NodeTerm>,
    /// A node scores the sum of the weights of the terms that it matches.
    pub preferred: Vec<(u32, NodeTerm)>,
    /// The taints that do not keep the pod away.
    pub tolerations: Vec<Toleration>,
    /// Whether cordoned nodes are usable.
    pub enters_cordoned: bool,
}

impl NodeRules {
    /// Requires a label with this value.
    #[must_use]
    pub fn select(mut self, key: impl Into<Name>, value: impl Into<Name>) -> Self {
        self.selector = self.selector.equal(key, value);
        self
    }

    appenders! {
        /// Adds an alternative, of which a usable node matches one.
        alternative(term: NodeTerm) => any_of += term;
        /// Prefers the nodes that match a term.
        prefer(weight: u32, term: NodeTerm) => preferred += (weight, term);
        /// Adds a toleration.
        tolerate(toleration: Toleration) => tolerations += toleration;
    }

    /// Whether the node matches the selector and one of the alternatives.
    pub fn selects(&self, node: &Node) -> bool {
        self.selector.matches(&node.labels)
            && (self.any_of.is_empty() || self.any_of.iter().any(|term| term.matches(node)))
    }

    /// The node's taints that no toleration covers.
    pub fn untolerated<'a>(&self, node: &'a Node) -> impl Iterator<Item = &'a Taint> {
        node.taints.iter().filter(|taint| !self.tolerations.iter().any(|t| t.covers(taint)))
    }

    /// Whether no taint of the node forbids the pod.
    pub fn tolerates(&self, node: &Node) -> bool {
        self.untolerated(node).all(|taint| taint.effect == TaintEffect::Avoid)
    }
}

/// A test of a node's labels and name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NodeTerm {
    /// What its labels match.
    pub labels: Selector,
    /// What its name passes.
    pub name: Vec<Test>,
}

impl NodeTerm {
    /// Matches the nodes whose labels match.
    pub fn new(labels: Selector) -> Self {
        Self { labels, name: Vec::new() }
    }

    appenders! {
        /// Also tests the node's name.
        name(test: Test) => name += test;
    }

    /// Whether the node matches.
    pub fn matches(&self, node: &Node) -> bool {
        self.labels.matches(&node.labels)
            && self.name.iter().all(|test| test.passes(Some(&node.name)))
    }
}

/// Covers the taints that agree with each field that is set. The default covers all.
///
/// ```
/// # use gangplank_model::{Taint, TaintEffect, Toleration};
/// let taint = Taint::new("gpu", "a100", TaintEffect::Forbid);
/// assert!(Toleration::key("gpu").covers(&taint));
/// assert!(!Toleration::key("gpu").value("h100").covers(&taint));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Toleration {
    /// The taint's key.
    pub key: Option<Name>,
    /// The taint's value.
    pub value: Option<Name>,
    /// The taint's effect.
    pub effect: Option<TaintEffect>,
}

impl Toleration {
    /// Covers every taint with this key.
    pub fn key(key: impl Into<Name>) -> Self {
        Self { key: Some(key.into()), ..Self::default() }
    }

    setters! {
        /// Covers only taints with this value.
        value(value: impl Into<Name>) => value = Some(value.into());
        /// Covers only taints with this effect.
        effect(effect: TaintEffect) => effect = Some(effect);
    }

    /// Whether it covers the taint.
    pub fn covers(&self, taint: &Taint) -> bool {
        self.effect.is_none_or(|effect| effect == taint.effect)
            && self.key.as_ref().is_none_or(|key| *key == taint.key)
            && self.value.as_ref().is_none_or(|value| *value == taint.value)
    }
}
