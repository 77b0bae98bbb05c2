//! Resource names, and the unit that each is counted in.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Amount, Quantity, ResourceError};

/// The name of a resource. Any text is a name, and the common ones use no heap.
///
/// `Display` escapes control characters, so a name is safe to print.
///
/// ```
/// # use gangplank_resource::{Amount, ResourceName};
/// assert_eq!(ResourceName::CPU.amount("1.5".parse()?)?, Amount::new(1500));
/// assert_eq!(ResourceName::MEMORY.quantity(Amount::new(1 << 30)).to_string(), "1Gi");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct ResourceName(Repr);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Repr {
    Cpu,
    Memory,
    Gpu,
    Pods,
    Storage,
    // A thin pointer keeps the name at two words.
    Other(Arc<Box<str>>),
}

impl ResourceName {
    /// `cpu`, counted in thousandths.
    pub const CPU: Self = Self(Repr::Cpu);
    /// `memory`, counted in bytes.
    pub const MEMORY: Self = Self(Repr::Memory);
    /// `nvidia.com/gpu`, counted in thousandths.
    pub const GPU: Self = Self(Repr::Gpu);
    /// `pods`: every pod takes one.
    pub const PODS: Self = Self(Repr::Pods);
    /// `ephemeral-storage`, counted in bytes.
    pub const STORAGE: Self = Self(Repr::Storage);

    /// The name as text.
    pub fn as_str(&self) -> &str {
        match &self.0 {
            Repr::Cpu => "cpu",
            Repr::Memory => "memory",
            Repr::Gpu => "nvidia.com/gpu",
            Repr::Pods => "pods",
            Repr::Storage => "ephemeral-storage",
            Repr::Other(name) => name,
        }
    }

    /// Whether this is `gpu` or ends in `/gpu`. A pod may ask for a part of one.
    pub fn is_gpu(&self) -> bool {
        match &self.0 {
            Repr::Other(name) => &***name == "gpu" || name.ends_with("/gpu"),
            common => *common == Repr::Gpu,
        }
    }

    /// Whether this is memory, storage or huge pages.
    pub fn is_bytes(&self) -> bool {
        match &self.0 {
            Repr::Other(name) => name.starts_with("hugepages-"),
            common => matches!(common, Repr::Memory | Repr::Storage),
        }
    }

    /// How many smallest units make one: 1000 for CPUs and GPUs, otherwise 1.
    pub fn units_per_whole(&self) -> u64 {
        if self.0 == Repr::Cpu || self.is_gpu() { 1000 } else { 1 }
    }

    /// Converts a quantity of this resource, rounding up to its smallest unit.
    ///
    /// # Errors
    /// If the quantity is negative, or above [`Amount::MAX`].
    pub fn amount(&self, quantity: Quantity) -> Result<Amount, ResourceError> {
        if quantity.is_negative() {
            return Err(ResourceError::Negative { resource: self.clone(), quantity });
        }
        let units = quantity.ceil_scaled(self.decimals()).and_then(|units| units.try_into().ok());
        units.map(Amount::new).ok_or(ResourceError::TooLarge { resource: self.clone(), quantity })
    }

    /// An amount of this resource as a quantity. Bytes print with binary suffixes.
    pub fn quantity(&self, amount: Amount) -> Quantity {
        Quantity::from_units(amount.units(), self.decimals(), self.is_bytes())
    }

    fn decimals(&self) -> i32 {
        if self.units_per_whole() == 1 { 0 } else { 3 }
    }
}

impl From<&str> for ResourceName {
    fn from(name: &str) -> Self {
        [Self::CPU, Self::MEMORY, Self::GPU, Self::PODS, Self::STORAGE]
            .into_iter()
            .find(|common| common.as_str() == name)
            .unwrap_or_else(|| Self(Repr::Other(Arc::new(name.into()))))
    }
}

impl From<String> for ResourceName {
    fn from(name: String) -> Self {
        name.as_str().into()
    }
}

impl From<ResourceName> for String {
    fn from(name: ResourceName) -> Self {
        name.as_str().into()
    }
}

impl fmt::Display for ResourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_str() {
            name if name.contains(char::is_control) => name.escape_debug().fmt(f),
            name => f.pad(name),
        }
    }
}

impl fmt::Debug for ResourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
