//! Resource vectors as text (`cpu=2,memory=4Gi`) and as serde maps.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Limits, Quantity, QuantityError, ResourceName, Resources};

/// Why some text or quantity is not an amount of a resource.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ResourceError {
    /// An entry is not `NAME=QUANTITY`.
    #[error("{entry:?} is not NAME=QUANTITY, as in cpu=2")]
    NotAPair {
        /// The entry as written.
        entry: String,
    },
    /// A resource is named twice.
    #[error("{resource:?} is given twice")]
    Repeated {
        /// The resource.
        resource: ResourceName,
    },
    /// A quantity cannot be read.
    #[error("the amount of {resource:?} is not a quantity: {cause}")]
    Malformed {
        /// The resource.
        resource: ResourceName,
        /// What is wrong with its quantity.
        cause: QuantityError,
    },
    /// A quantity is below zero.
    #[error("the amount of {resource:?} is negative: {quantity}")]
    Negative {
        /// The resource.
        resource: ResourceName,
        /// Its quantity.
        quantity: Quantity,
    },
    /// A quantity is above [`Amount::MAX`](crate::Amount::MAX).
    #[error("the amount of {resource:?} is too large to count: {quantity}")]
    TooLarge {
        /// The resource.
        resource: ResourceName,
        /// Its quantity.
        quantity: Quantity,
    },
}

type Quantities = BTreeMap<ResourceName, Quantity>;

fn read_pairs(text: &str) -> Result<Quantities, ResourceError> {
    let mut pairs = Quantities::new();
    for entry in text.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
        let pair = entry.split_once('=').filter(|(name, _)| !name.is_empty());
        let (name, quantity) =
            pair.ok_or_else(|| ResourceError::NotAPair { entry: entry.into() })?;
        let resource = ResourceName::from(name.trim());
        match quantity.parse() {
            Ok(quantity) => add_once(&mut pairs, resource, quantity)?,
            Err(cause) => return Err(ResourceError::Malformed { resource, cause }),
        }
    }
    Ok(pairs)
}

fn add_once(
    pairs: &mut Quantities,
    resource: ResourceName,
    quantity: Quantity,
) -> Result<(), ResourceError> {
    match pairs.insert(resource.clone(), quantity) {
        Some(_) => Err(ResourceError::Repeated { resource }),
        None => Ok(()),
    }
}

/// Serde's own maps let the later of two equal keys win in silence.
struct Pairs;

impl<'de> de::Visitor<'de> for Pairs {
    type Value = Quantities;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map from resources to quantities")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Quantities, A::Error> {
        let mut pairs = Quantities::new();
        while let Some((resource, quantity)) = map.next_entry()? {
            add_once(&mut pairs, resource, quantity).map_err(de::Error::custom)?;
        }
        Ok(pairs)
    }
}

fn to_amounts(pairs: Quantities) -> Result<Resources, ResourceError> {
    pairs.into_iter().map(|(name, quantity)| name.amount(quantity).map(|n| (name, n))).collect()
}

impl FromStr for Resources {
    type Err = ResourceError;

    fn from_str(text: &str) -> Result<Self, ResourceError> {
        to_amounts(read_pairs(text)?)
    }
}

impl FromStr for Limits {
    type Err = ResourceError;

    fn from_str(text: &str) -> Result<Self, ResourceError> {
        Self::from_quantities(read_pairs(text)?)
    }
}

impl fmt::Display for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().enumerate().try_for_each(|(at, (name, amount))| {
            write!(f, "{}{name}={}", if at == 0 { "" } else { "," }, name.quantity(amount))
        })
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.limited().fmt(f)
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{self}}}")
    }
}

impl Serialize for Resources {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(name, n)| (name.as_str(), name.quantity(n))))
    }
}

impl<'de> Deserialize<'de> for Resources {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        to_amounts(deserializer.deserialize_map(Pairs)?).map_err(de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Limits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_quantities(deserializer.deserialize_map(Pairs)?).map_err(de::Error::custom)
    }
}
