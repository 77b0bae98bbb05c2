//! The four resources that generated clusters use, as plain numbers.

use std::array::from_fn;
use std::iter::Sum;
use std::ops::{Add, Sub};

use gangplank_model::{Node, Pod};
use gangplank_resource::{Amount, ResourceName, Resources};

pub(crate) const RESOURCES: [ResourceName; 4] =
    [ResourceName::CPU, ResourceName::MEMORY, ResourceName::GPU, ResourceName::PODS];
pub(super) const GPU: usize = 2;
pub(super) const PODS: usize = 3;
const NO_POD_LIMIT: u64 = (1 << 40) - 1;

/// Units of cpu, memory, GPU and pods. Subtraction stops at zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Vector(pub [u64; 4]);

impl Vector {
    pub(crate) const ZERO: Self = Self([0; 4]);

    pub(crate) fn of(resources: &Resources) -> Self {
        Self(from_fn(|at| resources.get(&RESOURCES[at]).units()))
    }

    pub(crate) fn allocatable(node: &Node) -> Self {
        let mut all = Self::of(&node.allocatable);
        if node.allocatable.named(&ResourceName::PODS).is_none() {
            all.0[PODS] = NO_POD_LIMIT;
        }
        all
    }

    /// The same amounts, leaving out those that are zero.
    pub fn resources(self) -> Resources {
        self.asked().map(|at| (RESOURCES[at].clone(), Amount::new(self.0[at]))).collect()
    }

    /// The positions of the amounts above zero.
    pub(crate) fn asked(self) -> impl Iterator<Item = usize> {
        (0..4).filter(move |&at| self.0[at] > 0)
    }

    pub(crate) fn only_those_in(self, other: Self) -> Self {
        self.zip(other, |own, other| if other > 0 { own } else { 0 })
    }

    pub(crate) fn fits_in(self, room: Self) -> bool {
        self - room == Self::ZERO
    }

    pub(crate) fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(from_fn(|at| combine(self.0[at], other.0[at])))
    }
}

/// What some pods ask for together, with one `pods` each.
pub(crate) fn request_of<'a>(pods: impl IntoIterator<Item = &'a Pod>) -> Vector {
    pods.into_iter().map(|pod| Vector::of(&pod.spec.request) + Vector([0, 0, 0, 1])).sum()
}

/// What bound and nominated pods take up. A nominated pod takes over from a terminating one.
pub(crate) fn occupied_by<'a>(pods: impl IntoIterator<Item = &'a Pod>) -> Vector {
    let (bound, nominated): (Vec<_>, Vec<_>) = pods.into_iter().partition(|pod| pod.node.is_some());
    let (leaving, staying): (Vec<_>, Vec<_>) = bound.into_iter().partition(|pod| pod.terminating);
    request_of(staying) + request_of(leaving).zip(request_of(nominated), u64::max)
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add)
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, u64::saturating_sub)
    }
}

impl Sum for Vector {
    fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
        vectors.fold(Self::ZERO, Add::add)
    }
}
