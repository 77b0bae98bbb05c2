//! Ceilings in which "unlimited" and zero are different things.

use std::ops::Sub;

use serde::Serialize;

use crate::{Amount, Quantity, ResourceError, ResourceName, Resources};

/// A maximum for some resources. One that is not named is unlimited, and 0 is 0.
///
/// ```
/// # use gangplank_resource::Limits;
/// let limits: Limits = "cpu=4,nvidia.com/gpu=0".parse()?;
/// let excess = limits.excess(&"cpu=4,memory=1Ti,nvidia.com/gpu=1".parse()?);
/// assert_eq!(limits.to_string(), "cpu=4,nvidia.com/gpu=0");
/// assert_eq!(excess.to_string(), "nvidia.com/gpu=1");
/// # Ok::<(), gangplank_resource::ResourceError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent)]
pub struct Limits(Resources);

impl Limits {
    /// No limit on anything.
    pub fn unlimited() -> Self {
        Self::default()
    }

    /// Limits from quantities. One too large to represent is no limit.
    ///
    /// # Errors
    /// If a quantity is negative.
    pub fn from_quantities(
        entries: impl IntoIterator<Item = (ResourceName, Quantity)>,
    ) -> Result<Self, ResourceError> {
        let amounts =
            entries.into_iter().filter_map(|(name, quantity)| match name.amount(quantity) {
                Err(ResourceError::TooLarge { .. }) => None,
                amount => Some(amount.map(|amount| (name, amount))),
            });
        amounts.collect::<Result<_, _>>().map(Self)
    }

    /// The limit on a resource, or `None` if it is unlimited.
    pub fn get(&self, name: &ResourceName) -> Option<Amount> {
        self.0.named(name)
    }

    /// The resources that have a limit.
    pub fn limited(&self) -> &Resources {
        &self.0
    }

    /// By how much `used` passes the limits. Reaching one exactly is no excess.
    pub fn excess(&self, used: &Resources) -> Resources {
        Resources::positive(
            self.0.iter().map(|(name, most)| (name, most.sub(used.get(name)).shortfall)),
        )
    }
}

impl From<Resources> for Limits {
    fn from(limited: Resources) -> Self {
        Self(limited)
    }
}
