//! The network, and how close together a gang must be on it.

use serde::{Deserialize, Serialize};

use crate::{Name, Selector};

/// Nodes that are close on the network, such as a rack. It also holds its children's nodes.
///
/// ```
/// # use gangplank_model::Domain;
/// let rack = Domain::new("rack-1", 1).node("n1").node("n2");
/// let block = Domain::new("block-1", 2).child("rack-1");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Domain {
    /// Its name, unique among domains.
    pub name: Name,
    /// Lower is closer.
    pub tier: u32,
    /// A name for its tier.
    pub tier_name: Option<Name>,
    /// Member nodes, by name.
    pub nodes: Vec<Name>,
    /// Member nodes, by label: those that match any of these.
    pub selectors: Vec<Selector>,
    /// The domains inside it.
    pub children: Vec<Name>,
}

impl Domain {
    /// A domain with no members yet.
    pub fn new(name: impl Into<Name>, tier: u32) -> Self {
        Self { name: name.into(), tier, ..Self::default() }
    }

    appenders! {
        /// Adds a node.
        node(node: impl Into<Name>) => nodes += node.into();
        /// Adds the nodes that match a selector.
        select(selector: Selector) => selectors += selector;
        /// Adds a domain inside it.
        child(domain: impl Into<Name>) => children += domain.into();
    }

    setters! {
        /// Names its tier.
        tier_name(name: impl Into<Name>) => tier_name = Some(name.into());
    }
}

/// Asks for pods in one domain, of the lowest tier that can hold them.
///
/// ```
/// # use gangplank_model::{Job, Topology, Within};
/// let in_one_rack = Job::new("train").topology(Topology::hard(Within::Tier(1)));
/// let in_one_zone = Job::new("tune").topology(Topology::soft(Within::Label("zone".into())));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Topology {
    /// The domains that are allowed.
    pub within: Within,
    /// If false, the pods go anywhere when no domain can hold them.
    pub required: bool,
}

impl Topology {
    /// The pods wait unless one allowed domain holds them.
    pub fn hard(within: Within) -> Self {
        Self { within, required: true }
    }

    /// The pods go into one domain if they can, and otherwise anywhere.
    pub fn soft(within: Within) -> Self {
        Self { within, required: false }
    }
}

/// The domains that a [`Topology`] allows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Within {
    /// Any one [`Domain`].
    AnyTier,
    /// One at or below this tier.
    Tier(u32),
    /// One at or below the tier with this name.
    TierNamed(Name),
    /// The nodes that share one value of this label.
    Label(Name),
}
