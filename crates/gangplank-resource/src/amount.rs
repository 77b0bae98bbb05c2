//! One resource's amount, and what a subtraction leaves.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

/// A count of a resource's smallest unit.
///
/// The unit is a thousandth for CPUs and GPUs, and one for everything else. A
/// [`ResourceName`](crate::ResourceName) converts to and from quantities. Sums saturate at
/// [`Amount::MAX`].
///
/// ```
/// # use gangplank_resource::Amount;
/// let difference = Amount::new(6) - Amount::new(8);
/// assert_eq!((difference.remainder, difference.shortfall), (Amount::ZERO, Amount::new(2)));
/// assert_eq!([Amount::MAX, Amount::new(1)].into_iter().sum::<Amount>(), Amount::MAX);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Amount(u64);

/// The result of `a - b`, for which `a + shortfall == b + remainder`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use = "a subtraction may have fallen short"]
pub struct Difference<T> {
    /// What is left of `a`.
    pub remainder: T,
    /// The part of `b` that `a` did not cover.
    pub shortfall: T,
}

impl Amount {
    /// Nothing.
    pub const ZERO: Self = Self(0);
    /// The largest amount, at which sums stop.
    pub const MAX: Self = Self(u64::MAX);

    /// An amount of this many smallest units.
    pub const fn new(units: u64) -> Self {
        Self(units)
    }

    /// The number of smallest units.
    pub const fn units(self) -> u64 {
        self.0
    }

    /// This amount taken `count` times, saturating.
    #[must_use]
    pub const fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count))
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = self.add(other);
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Self::add)
    }
}

impl Sub for Amount {
    type Output = Difference<Self>;

    fn sub(self, wanted: Self) -> Difference<Self> {
        Difference {
            remainder: Self(self.0.saturating_sub(wanted.0)),
            shortfall: Self(wanted.0.saturating_sub(self.0)),
        }
    }
}
