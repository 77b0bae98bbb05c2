//! Exact fractions, so that an order never depends on rounding.

use std::cmp::Ordering;

use crate::Amount;

/// The part of a whole that is held. Holding any of a whole of zero is an infinite share.
///
/// ```
/// # use gangplank_resource::{Amount, Share};
/// let share = |held, whole| Share::new(Amount::new(held), Amount::new(whole));
/// assert_eq!(share(1, 3), share(2, 6));
/// assert_eq!(share(1, 4).to_f64(), 0.25);
/// assert!(share(1, 0) > share(u64::MAX, 1));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Share {
    held: u64,
    whole: u64,
}

impl Share {
    /// Nothing is held.
    pub const ZERO: Self = Self { held: 0, whole: 1 };

    /// `held` out of `whole`.
    #[inline]
    pub fn new(held: Amount, whole: Amount) -> Self {
        if held == Amount::ZERO {
            Self::ZERO
        } else {
            Self { held: held.units(), whole: whole.units() }
        }
    }

    /// The nearest float, for display.
    pub fn to_f64(self) -> f64 {
        self.held as f64 / self.whole as f64
    }
}

impl Default for Share {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Ord for Share {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let product = |a: u64, b: u64| u128::from(a).wrapping_mul(b.into()); // 128 bits always hold it
        product(self.held, other.whole).cmp(&product(other.held, self.whole))
    }
}

impl PartialOrd for Share {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Share {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Share {}
