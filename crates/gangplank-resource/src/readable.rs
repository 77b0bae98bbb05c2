//! Amounts in the units that people use. Programs read [`Quantity`](crate::Quantity) instead.

use std::fmt::{self, Display};

use crate::quantity::BINARY_SUFFIXES;
use crate::{Amount, ResourceName, Resources};

impl ResourceName {
    /// An amount for people to read. Bytes are rounded up to three decimals of their unit.
    ///
    /// ```
    /// # use gangplank_resource::{Amount, ResourceName};
    /// assert_eq!(ResourceName::CPU.readable(Amount::new(1500)).to_string(), "1.5");
    /// assert_eq!(ResourceName::MEMORY.readable(Amount::new(3 << 29)).to_string(), "1.5Gi");
    /// ```
    pub fn readable(&self, amount: Amount) -> impl Display {
        fmt::from_fn(move |f| {
            let units = amount.units();
            let (mut unit, mut suffix) = (self.units_per_whole(), "");
            if self.is_bytes() {
                // A round decimal amount, such as `500M`, stays as it was written.
                let exact = self.quantity(amount).to_string();
                if exact.len() <= 4 && !exact.ends_with('i') {
                    return f.write_str(&exact);
                }
                let steps = units.checked_ilog2().unwrap_or(0) / 10;
                (unit, suffix) = (1024u64.saturating_pow(steps), BINARY_SUFFIXES[steps as usize]);
            }
            let thousandths = u128::from(units).saturating_mul(1000).div_ceil(unit.into());
            let whole = (thousandths / 1000) as u64;
            match (thousandths % 1000) as u16 {
                0 => write!(f, "{whole}{suffix}"),
                part if part.is_multiple_of(100) => write!(f, "{whole}.{}{suffix}", part / 100),
                part if part.is_multiple_of(10) => write!(f, "{whole}.{:02}{suffix}", part / 10),
                part => write!(f, "{whole}.{part:03}{suffix}"),
            }
        })
    }
}

impl Resources {
    /// The amounts for people to read, each as [`ResourceName::readable`] gives it.
    ///
    /// ```
    /// # use gangplank_resource::Resources;
    /// let resources: Resources = "cpu=500m,memory=1536Mi".parse()?;
    /// assert_eq!(resources.readable().to_string(), "0.5 cpu, 1.5Gi memory");
    /// # Ok::<(), gangplank_resource::ResourceError>(())
    /// ```
    pub fn readable(&self) -> impl Display {
        fmt::from_fn(|f| {
            self.iter().enumerate().try_for_each(|(at, (name, amount))| {
                write!(f, "{}{} {name}", if at == 0 { "" } else { ", " }, name.readable(amount))
            })
        })
    }
}
