//! Machines.

use std::fmt;

use gangplank_resource::{ResourceName, Resources};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Labels, Name};

/// A machine that runs pods.
///
/// ```
/// # use gangplank_model::{Node, Taint, TaintEffect};
/// let node = Node::new("n1", "cpu=64,nvidia.com/gpu=8".parse()?)
///     .label("zone", "a")
///     .taint(Taint::new("gpu", "present", TaintEffect::Forbid));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Node {
    /// Its name, unique among nodes.
    pub name: Name,
    /// What pods may use. If `pods` is not named, their number is unlimited.
    pub allocatable: Resources,
    /// What selectors and topology keys read.
    pub labels: Labels,
    /// What keeps pods away unless they tolerate it.
    pub taints: Vec<Taint>,
    /// An unready node keeps its pods and takes no more.
    pub ready: bool,
    /// A cordoned node takes only pods whose rules allow that.
    pub cordoned: bool,
    /// Set if its GPUs are handed out one by one, whole or in part.
    pub devices: Option<Devices>,
}

impl Default for Node {
    fn default() -> Self {
        Self::new(Name::default(), Resources::new())
    }
}

impl Node {
    /// A ready node with no labels or taints.
    pub fn new(name: impl Into<Name>, allocatable: Resources) -> Self {
        let (labels, taints) = Default::default();
        Self {
            name: name.into(),
            allocatable,
            labels,
            taints,
            ready: true,
            cordoned: false,
            devices: None,
        }
    }

    /// Adds a label.
    #[must_use]
    pub fn label(mut self, key: impl Into<Name>, value: impl Into<Name>) -> Self {
        self.labels = self.labels.with(key, value);
        self
    }

    appenders! {
        /// Adds a taint.
        taint(taint: Taint) => taints += taint;
    }

    setters! {
        /// Sets whether it is ready.
        ready(ready: bool) => ready = ready;
        /// Sets whether it is cordoned.
        cordoned(cordoned: bool) => cordoned = cordoned;
        /// Hands out its GPUs as devices.
        devices(devices: Devices) => devices = Some(devices);
    }
}

/// A node's GPUs as separate devices, numbered from 0. Its allocatable amount gives their number.
///
/// ```
/// # use gangplank_model::{Devices, Node};
/// # use gangplank_resource::ResourceName;
/// let node = Node::new("n1", "nvidia.com/gpu=8".parse()?)
///     .devices(Devices::new(ResourceName::GPU).unhealthy([3]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Devices {
    /// The GPU resource that the devices provide.
    pub resource: ResourceName,
    /// Devices that keep their pods and take no more.
    #[serde(default)]
    pub unhealthy: DeviceSet,
}

impl Devices {
    /// Healthy devices of a GPU resource.
    pub fn new(resource: ResourceName) -> Self {
        Self { resource, unhealthy: DeviceSet::default() }
    }

    setters! {
        /// Sets which devices are unhealthy.
        unhealthy(devices: impl IntoIterator<Item = u8>) => unhealthy = devices.into_iter().collect();
    }
}

/// Some of a node's devices, by number. Numbers from [`CAPACITY`](Self::CAPACITY) up name none.
///
/// ```
/// # use gangplank_model::DeviceSet;
/// let devices = DeviceSet::from_iter([5, 0, 5]);
/// assert_eq!((devices.len(), Vec::from(devices)), (2, vec![0, 5]));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "Vec<u8>")]
pub struct DeviceSet(u64);

impl DeviceSet {
    /// The most devices that a node can have.
    pub const CAPACITY: u8 = 64;

    /// How many devices it names.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Whether it names no device.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it names this device.
    pub fn contains(self, device: u8) -> bool {
        self.0.checked_shr(device.into()).is_some_and(|bits| bits & 1 == 1)
    }

    /// The device numbers, ascending.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u8> {
        let rest = std::iter::successors(Some(self.0), |bits| Some(bits & bits.wrapping_sub(1)));
        rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as u8)
    }
}

impl FromIterator<u8> for DeviceSet {
    fn from_iter<I: IntoIterator<Item = u8>>(devices: I) -> Self {
        Self(devices.into_iter().filter_map(|at| 1u64.checked_shl(at.into())).fold(0, |a, b| a | b))
    }
}

impl From<Vec<u8>> for DeviceSet {
    fn from(devices: Vec<u8>) -> Self {
        devices.into_iter().collect()
    }
}

impl From<DeviceSet> for Vec<u8> {
    fn from(devices: DeviceSet) -> Self {
        devices.iter().collect()
    }
}

impl fmt::Debug for DeviceSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl<'de> Deserialize<'de> for DeviceSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let devices = Vec::<u8>::deserialize(deserializer)?;
        match devices.iter().find(|&&device| device >= Self::CAPACITY) {
            None => Ok(devices.into()),
            Some(device) => Err(de::Error::custom(format_args!(
                "there is no device {device}: the numbers are below {}",
                Self::CAPACITY
            ))),
        }
    }
}

/// A mark that keeps pods off a node.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Taint {
    /// Its key.
    pub key: Name,
    /// Its value, which may be empty.
    pub value: Name,
    /// What it does to pods that do not tolerate it.
    pub effect: TaintEffect,
}

impl Taint {
    /// A taint.
    pub fn new(key: impl Into<Name>, value: impl Into<Name>, effect: TaintEffect) -> Self {
        Self { key: key.into(), value: value.into(), effect }
    }
}

/// What a [`Taint`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum TaintEffect {
    /// Pods go elsewhere if they can (`PreferNoSchedule`).
    Avoid,
    /// Pods are not placed here (`NoSchedule`).
    Forbid,
    /// Pods are not placed here, and the host removes those that are (`NoExecute`).
    Expel,
}
