//! The best-fit baseline of Weng et al., "Beware of Fragmentation", as a pair of hooks.
//!
//! A filter that refuses nothing keeps the count of what is free, and a preference reads it.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use gangplank::{
    Member, Name, Node, NodeFilter, NodePreference, ResourceName, Resources, Scheduler,
};

#[derive(Clone)]
struct BestFit {
    free: Arc<HashMap<Name, [AtomicU64; 2]>>,
    largest: [u64; 2],
}

pub(crate) fn install(scheduler: &mut Scheduler, nodes: &[Node]) {
    let sizes = nodes.iter().map(|node| (node.name.clone(), cpu_and_gpu(&node.allocatable)));
    let largest = sizes.clone().fold([1, 1], |a, (_, b)| [a[0].max(b[0]), a[1].max(b[1])]);
    let free = Arc::new(sizes.map(|(name, size)| (name, size.map(AtomicU64::new))).collect());
    let hook = BestFit { free, largest };
    scheduler.add_filter(hook.clone());
    scheduler.add_preference(hook);
}

fn cpu_and_gpu(resources: &Resources) -> [u64; 2] {
    [ResourceName::CPU, ResourceName::GPU].map(|name| resources.get(&name).units())
}

impl BestFit {
    /// For CPU and for GPU, what the node has free and what the pod asks for.
    fn amounts(&self, pod: Member<'_>, node: &str) -> impl Iterator<Item = (&AtomicU64, u64)> {
        self.free.get(node).into_iter().flatten().zip(cpu_and_gpu(&pod.spec.request))
    }
}

impl NodeFilter for BestFit {
    fn name(&self) -> &str {
        "best-fit"
    }

    fn allows(&self, _: Member<'_>, _: &Node) -> bool {
        true
    }

    fn placed(&mut self, pod: Member<'_>, node: &str) {
        for (free, asked) in self.amounts(pod, node) {
            free.fetch_sub(asked, Relaxed);
        }
    }

    fn released(&mut self, pod: Member<'_>, node: &str) {
        for (free, asked) in self.amounts(pod, node) {
            free.fetch_add(asked, Relaxed);
        }
    }
}

impl NodePreference for BestFit {
    /// Whole points from 0 to 100, as in the paper.
    fn score(&self, pod: Member<'_>, node: &Node) -> i64 {
        let left = self.amounts(pod, &node.name).zip(self.largest).map(|((free, asked), most)| {
            free.load(Relaxed).saturating_sub(asked) as f64 / most as f64
        });
        (100.0 - 50.0 * left.sum::<f64>()) as i64
    }
}
