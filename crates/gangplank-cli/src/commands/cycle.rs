//! The one cycle that `plan` and `explain` both run.

use std::mem::ManuallyDrop;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use gangplank::{Config, Placement, Plan, Scheduler, Time};
use gangplank_kube::{Cluster, Reader};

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
    pub(super) cluster: Cluster,
    pub(super) scheduler: Scheduler,
    pub(super) plan: Plan,
    pub(super) load_time: Duration,
    /// When the manifests had become model objects.
    pub(super) loaded: Instant,
}

impl Flags {
    /// The result is never dropped: the process ends next, which frees it at no cost.
    pub(super) fn run(&self, paths: &[PathBuf]) -> anyhow::Result<ManuallyDrop<Cycle>> {
        let started = Instant::now();
        let mut cluster = self.read(paths)?;
        let loaded = Instant::now();
        let mut scheduler = Scheduler::new(self.config());
        cluster.load_into(&mut scheduler);
        let plan = scheduler.cycle(self.now.unwrap_or(cluster.now));
        let load_time = loaded.duration_since(started);
        Ok(ManuallyDrop::new(Cycle { cluster, scheduler, plan, load_time, loaded }))
    }

    fn read(&self, paths: &[PathBuf]) -> anyhow::Result<Cluster> {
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
