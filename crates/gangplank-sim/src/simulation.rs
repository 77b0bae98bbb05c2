//! A trace on a cluster, and what both kinds of run share.

use std::collections::HashSet;

use gangplank::{Config, Devices, Name, Node, ResourceName, Scheduler};

use crate::trace::Kind;
use crate::{Policy, Trace, best_fit};

/// Why a simulation cannot run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No node has a GPU.
    #[error("no node has any nvidia.com/gpu")]
    NoGpus,
    /// Two nodes have one name.
    #[error("two nodes are named {0}")]
    RepeatedNode(Name),
    /// A replay needs times, and the trace has none.
    #[error("a replay needs each job's times: add the columns submitted and duration")]
    NoTimes,
    /// Filling the cluster would take too many jobs, since they ask for too little GPU or none.
    #[error(
        "the trace's jobs ask for so little GPU that filling the nodes takes over {limit} pods"
    )]
    TooLittleDemand {
        /// The most pods in one fill.
        limit: u64,
    },
    /// The scheduler refused a node, a queue or a job.
    #[error(transparent)]
    Refused(#[from] gangplank::Error),
}

/// A trace and the nodes that it runs on, for any number of policies.
///
/// ```
/// # use gangplank_sim::{Simulation, Trace, synthetic_nodes};
/// let simulation = Simulation::new(Trace::synthetic(1), synthetic_nodes())?;
/// # Ok::<(), gangplank_sim::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Simulation {
    pub(crate) trace: Trace,
    pub(crate) nodes: Vec<Node>,
    /// Thousandths of a GPU, over all nodes.
    pub(crate) capacity: u64,
}

impl Simulation {
    /// If any job asks for part of a GPU, the nodes hand out theirs as devices.
    ///
    /// # Errors
    /// If no node has a GPU, or two have one name.
    pub fn new(trace: Trace, mut nodes: Vec<Node>) -> Result<Self, Error> {
        let gpus = |node: &Node| node.allocatable.get(&ResourceName::GPU).units();
        let capacity = nodes.iter().map(gpus).fold(0, u64::saturating_add);
        if capacity == 0 {
            return Err(Error::NoGpus);
        }
        let mut names = HashSet::new();
        if let Some(node) = nodes.iter().find(|node| !names.insert(&node.name)) {
            return Err(Error::RepeatedNode(node.name.clone()));
        }
        if trace.kinds.iter().any(Kind::shares_gpus) {
            for node in nodes.iter_mut().filter(|node| gpus(node) > 0) {
                node.devices.get_or_insert(Devices::new(ResourceName::GPU));
            }
        }
        Ok(Self { trace, nodes, capacity })
    }

    /// A scheduler with the nodes and no work.
    pub(crate) fn scheduler(&self, config: Config) -> Result<Scheduler, Error> {
        let mut scheduler = Scheduler::new(config);
        self.nodes.iter().try_for_each(|node| scheduler.upsert_node(node))?;
        Ok(scheduler)
    }

    pub(crate) fn scheduler_for(&self, policy: &Policy) -> Result<Scheduler, Error> {
        let mut scheduler = self.scheduler(policy.config.clone())?;
        if policy.best_fit {
            best_fit::install(&mut scheduler, &self.nodes);
        }
        Ok(scheduler)
    }

    pub(crate) fn percent(&self, gpus: f64) -> f64 {
        100.0 * gpus / self.capacity as f64
    }
}

/// The scheduler's name for a job. Names sort as their numbers do, and so break ties in order.
pub(crate) fn group_name(number: usize) -> Name {
    format!("{number:010}").into()
}

pub(crate) fn group_number(name: &Name) -> Option<usize> {
    name.parse().ok()
}
