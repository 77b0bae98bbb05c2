//! Vectors of named amounts, and their arithmetic.

use std::borrow::Borrow;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use smallvec::SmallVec;

use crate::{Amount, Difference, ResourceName, Share};

/// Amounts of any named resources. Up to four common ones use no heap.
///
/// A resource that is not named counts as zero. A zero that was written stays named, since some
/// readers tell the two apart; arithmetic drops it.
///
/// ```
/// # use gangplank_resource::{ResourceName, Resources};
/// let node: Resources = "cpu=64,nvidia.com/gpu=8".parse()?;
/// let fit = node.how_many_fit(&"cpu=4,nvidia.com/gpu=3".parse()?).unwrap();
/// assert_eq!((fit.count, fit.limited_by), (2, ResourceName::GPU));
/// # Ok::<(), gangplank_resource::ResourceError>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Resources(SmallVec<[(ResourceName, Amount); 4]>);

/// How many copies of a request fit, and what stops one more.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Fit {
    /// The number of whole copies.
    pub count: u64,
    /// The resource that runs out; of several, the first in the vector's order.
    pub limited_by: ResourceName,
}

impl Resources {
    /// No resources.
    pub fn new() -> Self {
        Self::default()
    }

    /// The amount of a resource, zero if it is not named.
    pub fn get(&self, name: &ResourceName) -> Amount {
        self.named(name).unwrap_or_default()
    }

    /// The amount of a resource, if it is named.
    pub fn named(&self, name: &ResourceName) -> Option<Amount> {
        self.0.get(self.position(name).ok()?).map(|&(_, amount)| amount)
    }

    /// Names a resource with this amount, replacing any earlier one.
    pub fn set(&mut self, name: ResourceName, amount: Amount) {
        match self.position(&name) {
            Ok(at) => self.0[at].1 = amount,
            Err(at) => self.0.insert(at, (name, amount)),
        }
    }

    /// Like [`set`](Self::set), by value.
    #[must_use]
    pub fn with(mut self, name: ResourceName, amount: Amount) -> Self {
        self.set(name, amount);
        self
    }

    /// The named resources: the common ones first, then the others by name.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&ResourceName, Amount)> + Clone {
        self.0.iter().map(|(name, amount)| (name, *amount))
    }

    /// Whether no resource is named.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Every amount taken `count` times, saturating.
    #[must_use]
    pub fn times(&self, count: u64) -> Self {
        Self::positive(self.iter().map(|(name, amount)| (name, amount.times(count))))
    }

    /// How many copies of `request` these resources hold, or `None` if it asks for nothing.
    pub fn how_many_fit(&self, request: &Self) -> Option<Fit> {
        let counts = request.iter().filter_map(|(name, each)| {
            Some((self.get(name).units().checked_div(each.units())?, name))
        });
        counts.min().map(|(count, name)| Fit { count, limited_by: name.clone() })
    }

    /// The largest share of `whole` that these resources make up, over all resources.
    pub fn dominant_share(&self, whole: &Self) -> Share {
        self.iter().map(|(name, held)| Share::new(held, whole.get(name))).max().unwrap_or_default()
    }

    pub(crate) fn positive<'a>(entries: impl Iterator<Item = (&'a ResourceName, Amount)>) -> Self {
        let kept = entries.filter(|&(_, amount)| amount > Amount::ZERO);
        kept.map(|(name, amount)| (name.clone(), amount)).collect()
    }

    fn position(&self, name: &ResourceName) -> Result<usize, usize> {
        self.0.binary_search_by(|(known, _)| known.cmp(name))
    }

    fn beyond(&self, other: &Self) -> Self {
        Self::positive(self.iter().map(|(name, own)| (name, own.sub(other.get(name)).remainder)))
    }
}

/// Of two entries with one name, the later wins.
impl FromIterator<(ResourceName, Amount)> for Resources {
    fn from_iter<I: IntoIterator<Item = (ResourceName, Amount)>>(entries: I) -> Self {
        let mut all = Self(entries.into_iter().collect());
        if !all.0.is_sorted_by(|a, b| a.0 < b.0) {
            all.0.reverse();
            all.0.sort_by(|a, b| a.0.cmp(&b.0));
            all.0.dedup_by(|a, b| a.0 == b.0);
        }
        all
    }
}

impl Add for &Resources {
    type Output = Resources;

    fn add(self, other: Self) -> Resources {
        let own = self.iter().map(|(name, amount)| (name, amount.add(other.get(name))));
        Resources::positive(own.chain(other.iter().filter(|(name, _)| self.named(name).is_none())))
    }
}

impl AddAssign<&Resources> for Resources {
    fn add_assign(&mut self, other: &Self) {
        *self = (&*self).add(other);
    }
}

impl<R: Borrow<Resources>> Sum<R> for Resources {
    fn sum<I: Iterator<Item = R>>(all: I) -> Self {
        all.fold(Self::new(), |sum, next| (&sum).add(next.borrow()))
    }
}

impl Sub for &Resources {
    type Output = Difference<Resources>;

    fn sub(self, wanted: Self) -> Difference<Resources> {
        Difference { remainder: self.beyond(wanted), shortfall: wanted.beyond(self) }
    }
}
