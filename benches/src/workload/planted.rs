//! Tight packings that are known to exist.

use gangplank::PodSpec;

use super::builder::{Builder, Pool, request};
use crate::Cluster;

/// One gang of 2 to 4 shapes, and 50 to 1,000 nodes that each hold 1 to 8 of its pods with up to
/// 10% of CPU and memory to spare. With an odd seed, pods also ask for GPUs, with none to spare.
pub fn planted(seed: u64) -> Cluster {
    let mut b = Builder::new(seed);
    let mut shapes = vec![([0; 3], 0); b.random.usize(2..=4)];
    for (each, _) in &mut shapes {
        let gpus = b.random.u64(0..=2) * (seed % 2);
        *each = [b.random.u64(1..=32) * 500, b.random.u64(1..=64) * 1024, gpus];
    }
    for _ in 0..b.random.usize(50..=1000) {
        let mut sum = [0; 3];
        for _ in 0..b.random.usize(1..=8) {
            let at = b.random.usize(..shapes.len());
            let (each, replicas) = &mut shapes[at];
            *replicas += 1;
            sum = std::array::from_fn(|resource| sum[resource] + each[resource]);
        }
        let [millicpu, mebibytes] = [sum[0], sum[1]].map(|n| n + b.random.u64(0..=n / 10));
        b.node(Pool { name: "planted", millicpu, mebibytes, gpus: sum[2] });
    }
    let roles = shapes.into_iter().zip(["a", "b", "c", "d"]).map(|((each, replicas), task)| {
        (task, replicas, PodSpec::new(request(each[0], each[1], each[2])))
    });
    b.gang(roles, &[], |group| group);
    b.cluster
}
