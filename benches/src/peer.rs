//! The same pods through `forge-orchestration`, which knows no gangs, queues or selectors.

use std::collections::HashMap;
use std::time::Duration;

use forge_orchestration::scheduler::{
    NodeResources, OptimizedScheduler, ResourceRequirements, Workload,
};
use forge_orchestration::{GpuResources, NodeId};
use gangplank::{ResourceName, Resources};

use crate::{Cluster, timed};

/// Places the pending pods one by one. Returns how many were placed, and the time for that alone.
pub fn first_cycle(cluster: &Cluster) -> (usize, Duration) {
    let mut bound = HashMap::<_, Vec<_>>::new();
    for pod in &cluster.pods {
        bound.entry(pod.node.as_ref()).or_default().push(requirements(&pod.spec.request));
    }
    let scheduler = OptimizedScheduler::new();
    for node in &cluster.nodes {
        let whole = requirements(&node.allocatable);
        let empty = NodeResources::new(NodeId::new(), whole.cpu_millis, whole.memory_mb);
        let gpus = (0..whole.gpu_count).map(|device| GpuResources::new(device, "gpu", 81_920));
        let mut loaded = gpus.fold(empty, NodeResources::with_gpu);
        for held in bound.get(&Some(&node.name)).into_iter().flatten() {
            loaded.allocate(held);
        }
        scheduler.register_node(loaded);
    }
    scheduler.refresh_cache();
    let workloads: Vec<_> = cluster
        .pending()
        .map(|pod| {
            Workload::new(&*pod.name, &*pod.name).with_resources(requirements(&pod.spec.request))
        })
        .collect();
    timed(|| workloads.iter().filter_map(|pod| scheduler.schedule_fast_commit(pod)).count())
}

fn requirements(resources: &Resources) -> ResourceRequirements {
    let units = |name| resources.get(&name).units();
    ResourceRequirements::new()
        .cpu(units(ResourceName::CPU))
        .memory(units(ResourceName::MEMORY) >> 20)
        .gpu((units(ResourceName::GPU) / 1000) as u32, 0)
}
