//! The one cycle that `plan` and `explain` both run.

use std::mem::{self, ManuallyDrop};
use std::path::PathBuf;
use std::time::Duration;

use gangplank::{Capacity, Config, Placement, Plan, Scheduler, Time};
use gangplank_kube::{Cluster, Diagnostic, Reader};

use super::timed;
use crate::input;
use crate::values::{self, NodeSet, ReserveAfter};

#[derive(clap::Args)]
#[command(next_help_heading = "Scheduling")]
pub(super) struct Flags {
    /// Let a group evict groups of lower priority in its queue
    #[arg(long)]
    preempt: bool,
    /// Let a queue within its share evict from queues above theirs
    #[arg(long)]
    reclaim: bool,
    /// Which of the fitting nodes a pod takes
    #[arg(long, default_value = "pack", value_parser = values::placement())]
    placement: Placement,
    /// Also place the pods with this schedulerName
    #[arg(long, value_name = "NAME")]
    scheduler_name: Option<String>,
    /// Reserve nodes for a group that has been blocked this long, or never
    #[arg(long, default_value = "30m", value_name = "DURATION")]
    reserve_after: ReserveAfter,
    /// The time of the cycle [default: the newest time in the input]
    #[arg(long, value_name = "RFC3339", value_parser = values::time)]
    now: Option<Time>,
    /// Imagine more nodes, as in 4:cpu=96,nvidia.com/gpu=8 or 2:cpu=8:zone=a; may be repeated
    #[arg(long, value_name = "COUNT:RESOURCES[:LABELS]")]
    add_nodes: Vec<NodeSet>,
}

/// A cluster after its cycle.
pub(super) struct Cycle {
    pub(super) scheduler: Scheduler,
    pub(super) plan: Plan,
    pub(super) diagnostics: Vec<Diagnostic>,
    /// How long it took to build the scheduler and decide.
    pub(super) time: Duration,
}

impl Flags {
    /// The result is never dropped: the process ends next, which frees it at no cost.
    pub(super) fn run(&self, mut cluster: Cluster) -> ManuallyDrop<Cycle> {
        let groups = cluster.jobs.len().saturating_add(cluster.groups.len());
        let capacity = Capacity { nodes: cluster.nodes.len(), groups, pods: cluster.pods.len() };
        let (mut scheduler, building) = timed(|| {
            let mut scheduler = Scheduler::with_capacity(self.config(), capacity);
            cluster.load_into(&mut scheduler);
            scheduler
        });
        let now = self.now.unwrap_or(cluster.now);
        let diagnostics = mem::take(&mut cluster.diagnostics);
        // The scheduler has its own copy, so the cycle and the answers can reuse this memory.
        drop(cluster);
        let (plan, deciding) = timed(|| scheduler.cycle(now));
        let time = building.saturating_add(deciding);
        ManuallyDrop::new(Cycle { scheduler, plan, diagnostics, time })
    }

    pub(super) fn read(&self, paths: &[PathBuf]) -> anyhow::Result<Cluster> {
        let mut reader = Reader::new();
        if let Some(name) = &self.scheduler_name {
            reader = reader.scheduler_name(name.as_str());
        }
        input::read_paths(&mut reader, paths)?;
        input::read_imagined(&mut reader, &self.add_nodes)?;
        Ok(reader.finish())
    }

    fn config(&self) -> Config {
        Config::default()
            .placement(self.placement)
            .preempt(self.preempt)
            .reclaim(self.reclaim)
            .reserve_after(self.reserve_after.0)
    }
}
