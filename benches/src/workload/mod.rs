//! Named ways to make a cluster of any size from a seed.

mod adversarial;
mod builder;
mod planted;
mod presets;

pub use adversarial::ADVERSARIAL;
use builder::Builder;
pub use builder::request;
pub use planted::planted;
pub use presets::{
    BACKLOG, FRACTIONS, MIXED, PREEMPT, PRESETS, QUEUE_TREE, SPREAD, TOPOLOGY, UNIFORM, UNIQUE,
    census,
};

use crate::Cluster;

/// A kind of cluster.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    /// Its name in benchmark results.
    pub name: &'static str,
    fill: fn(&mut Builder, usize),
}

impl Workload {
    const fn new(name: &'static str, fill: fn(&mut Builder, usize)) -> Self {
        Self { name, fill }
    }

    /// The cluster of this size, which for a preset is its number of nodes.
    pub fn build(&self, size: usize, seed: u64) -> Cluster {
        let mut builder = Builder::new(seed);
        (self.fill)(&mut builder, size);
        builder.cluster
    }
}
