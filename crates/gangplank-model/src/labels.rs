//! Labels, and the selectors that match them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Name;

/// A map from keys to values. Cloning shares it.
///
/// ```
/// # use gangplank_model::Labels;
/// let labels = Labels::from_iter([("zone", "a"), ("pool", "a100")]).with("zone", "b");
/// assert_eq!(format!("{labels:?}"), r#"{"pool": "a100", "zone": "b"}"#);
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Labels(Arc<[(Name, Name)]>);

impl Labels {
    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&Name> {
        if self.0.len() <= 16 {
            return self.0.iter().find(|(known, _)| *known == key).map(|(_, value)| value);
        }
        let at = self.0.binary_search_by(|(known, _)| known.as_str().cmp(key)).ok()?;
        self.0.get(at).map(|(_, value)| value)
    }

    /// The pairs, by key.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, &Name)> {
        self.0.iter().map(|(key, value)| (key, value))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These labels with one more, which replaces any of the same key.
    #[must_use]
    pub fn with(&self, key: impl Into<Name>, value: impl Into<Name>) -> Self {
        self.0.iter().cloned().chain([(key.into(), value.into())]).collect()
    }
}

/// Of two pairs with one key, the later wins.
impl<K: Into<Name>, V: Into<Name>> FromIterator<(K, V)> for Labels {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let mut pairs: Vec<(Name, Name)> =
            pairs.into_iter().map(|(k, v)| (k.into(), v.into())).collect();
        if !pairs.is_sorted_by(|a, b| a.0 < b.0) {
            pairs.reverse();
            pairs.sort_by(|a, b| a.0.cmp(&b.0));
            pairs.dedup_by(|a, b| a.0 == b.0);
        }
        Self(pairs.into())
    }
}

impl fmt::Debug for Labels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl Serialize for Labels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Labels {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BTreeMap::<Name, Name>::deserialize(deserializer).map(Self::from_iter)
    }
}

/// A test of one label's value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Test {
    /// The label is present, with one of these values.
    In(Vec<Name>),
    /// The label is absent, or has none of these values.
    NotIn(Vec<Name>),
    /// The label is present.
    Exists,
    /// The label is absent.
    Absent,
    /// The label is an integer above this.
    Above(i64),
    /// The label is an integer below this.
    Below(i64),
}

impl Test {
    /// Whether a label with this value, or an absent one, passes.
    pub fn passes(&self, value: Option<&Name>) -> bool {
        let number = || value?.parse::<i64>().ok();
        match self {
            Self::In(listed) => value.is_some_and(|value| listed.contains(value)),
            Self::NotIn(listed) => !value.is_some_and(|value| listed.contains(value)),
            Self::Exists => value.is_some(),
            Self::Absent => value.is_none(),
            Self::Above(bound) => number().is_some_and(|number| number > *bound),
            Self::Below(bound) => number().is_some_and(|number| number < *bound),
        }
    }
}

/// A [`Test`] of the label with one key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Requirement {
    /// The label's key.
    pub key: Name,
    /// What its value must pass.
    pub test: Test,
}

impl Requirement {
    /// The label with this key must pass the test.
    pub fn new(key: impl Into<Name>, test: Test) -> Self {
        Self { key: key.into(), test }
    }
}

/// Requirements that must all hold. The default has none, and matches everything.
///
/// ```
/// # use gangplank_model::{Labels, Selector, Test};
/// let selector = Selector::default().equal("pool", "a100").require("spot", Test::Absent);
/// assert!(selector.matches(&Labels::from_iter([("pool", "a100")])));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Selector {
    /// The requirements.
    pub requirements: Vec<Requirement>,
}

impl Selector {
    /// A selector that matches nothing.
    pub fn nothing() -> Self {
        Self::default().require("", Test::In(Vec::new()))
    }

    appenders! {
        /// Also requires that a label passes a test.
        require(key: impl Into<Name>, test: Test) => requirements += Requirement::new(key, test);
    }

    /// Also requires that a label has this value.
    #[must_use]
    pub fn equal(self, key: impl Into<Name>, value: impl Into<Name>) -> Self {
        self.require(key, Test::In(vec![value.into()]))
    }

    /// Whether the labels meet every requirement.
    pub fn matches(&self, labels: &Labels) -> bool {
        self.requirements.iter().all(|required| required.test.passes(labels.get(&required.key)))
    }
}
