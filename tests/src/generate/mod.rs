//! Small, valid clusters and jobs, tight enough that choices matter.

mod cluster;
mod run;
mod work;

pub use cluster::{cluster, domains, foreign_pod, node, nodes_around, queue, queues};
pub use run::event;
pub use work::{job, spec};

/// The features that generated objects may use. The default has none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// The most tasks of a job, beyond its first.
    pub extra_tasks: usize,
    /// Minimums below the replicas.
    pub elastic: bool,
    /// Ports, affinity, anti-affinity, spread and preferences.
    pub rules: bool,
    /// Network topology.
    pub topology: bool,
    /// Partitions.
    pub sub_groups: bool,
    /// A tree of queues with limits and shares.
    pub queues: bool,
    /// Pods and groups that may not be evicted, or may not evict.
    pub protections: bool,
}

impl Features {
    /// Queues, and elastic jobs of one task.
    pub const PLAIN: Self = Self {
        extra_tasks: 0,
        elastic: true,
        rules: false,
        topology: false,
        sub_groups: false,
        queues: true,
        protections: false,
    };
    /// Everything.
    pub const ALL: Self = Self {
        extra_tasks: 1,
        rules: true,
        topology: true,
        sub_groups: true,
        protections: true,
        ..Self::PLAIN
    };
}

/// The leaves of the queue tree.
const LEAVES: [&str; 4] = ["default", "qa", "qb", "qc"];

/// Thousandths of a cpu, units of memory and whole GPUs.
fn resources(cpu: u32, memory: u32, gpus: u32) -> gangplank_resource::Resources {
    crate::reference::Vector([cpu.into(), memory.into(), u64::from(gpus) * 1000, 0]).resources()
}
