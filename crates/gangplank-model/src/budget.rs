//! Limits on evictions.

use serde::{Deserialize, Serialize};

use crate::{Name, Selector};

/// How many more of some pods may be evicted.
///
/// The scheduler counts `allowed` down as it evicts, until the host gives a new value.
///
/// ```
/// # use gangplank_model::{DisruptionBudget, Selector};
/// let budget = DisruptionBudget::new("servers", Selector::default().equal("role", "server"), 1);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct DisruptionBudget {
    /// Its name, unique among budgets.
    pub name: Name,
    /// The namespace of the pods that it covers.
    pub namespace: Name,
    /// What their labels match.
    pub selector: Selector,
    /// How many may be evicted.
    pub allowed: u32,
    /// Pods that it has already accounted for, and that cost nothing more to evict.
    pub disrupted: Vec<Name>,
}

impl DisruptionBudget {
    /// A budget over the matching pods that have no namespace.
    pub fn new(name: impl Into<Name>, selector: Selector, allowed: u32) -> Self {
        Self { name: name.into(), selector, allowed, ..Self::default() }
    }

    setters! {
        /// Sets the namespace of the pods that it covers.
        namespace(namespace: impl Into<Name>) => namespace = namespace.into();
    }
}
