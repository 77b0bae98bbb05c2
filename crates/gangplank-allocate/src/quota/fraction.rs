//! Exact ratios, so that the order of queues never depends on rounding.

use std::cmp::Ordering;

/// Anything over zero is infinite, except zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fraction {
    over: u128,
    under: u128,
}

impl Fraction {
    pub(crate) const ZERO: Self = Self { over: 0, under: 1 };

    #[inline]
    pub(crate) fn new(over: u128, under: u128) -> Self {
        if over == 0 { Self::ZERO } else { Self { over, under } }
    }

    /// Rounded down.
    pub(crate) fn floor(self) -> u128 {
        self.over.checked_div(self.under).unwrap_or(u128::MAX)
    }

    /// `amount` divided by this.
    #[inline]
    pub(super) fn divides(self, amount: u128) -> Self {
        Self::new(amount.saturating_mul(self.under), self.over)
    }

    /// Compares by continued fractions, which needs no wider product.
    #[cold]
    fn compare_wide(self, other: Self) -> Ordering {
        let rest = |f: Self| f.over.checked_rem(f.under);
        match (rest(self), rest(other)) {
            (Some(own), Some(theirs)) => self.floor().cmp(&other.floor()).then_with(|| {
                Self { over: other.under, under: theirs }
                    .compare_wide(Self { over: self.under, under: own })
            }),
            (own, theirs) => own.is_none().cmp(&theirs.is_none()),
        }
    }
}

impl Default for Fraction {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Ord for Fraction {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        if (self.over | self.under | other.over | other.under) > u64::MAX.into() {
            return self.compare_wide(*other);
        }
        let product = |a: u128, b: u128| u128::from(a as u64).wrapping_mul((b as u64).into());
        product(self.over, other.under).cmp(&product(other.over, self.under))
    }
}

impl PartialOrd for Fraction {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Fraction {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Fraction {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_and_narrow_fractions_compare_alike() {
        let small = || (0..7).flat_map(|over| (0..7).map(move |under| (over, under)));
        let wide = |(over, under): (u128, u128)| Fraction::new(over << 90, under << 90);
        for (a, b) in small().flat_map(|a| small().map(move |b| (a, b))) {
            let narrow = Fraction::new(a.0, a.1).cmp(&Fraction::new(b.0, b.1));
            assert_eq!(wide(a).cmp(&wide(b)), narrow, "{a:?} against {b:?}");
        }
    }
}
