//! A made-up trace and its cluster, so that the simulator runs with no download.

use fastrand::Rng;
use gangplank::Node;

use super::{Builder, Entry, GPU, Kind, Trace, resources};

const JOBS: usize = 20_000;
const NODES: usize = 32;
const GIBIBYTE: u64 = 1 << 30;
const MINUTE: u64 = 60_000;
/// Keeps the nodes busy enough that large gangs starve.
const MEAN_GAP: u64 = 39_000;

/// Thousandths of a GPU, and how many jobs in a thousand ask for that.
const SIZES: [(u64, usize); 11] = [
    (200, 80),
    (300, 80),
    (500, 100),
    (700, 80),
    (800, 60),
    (GPU, 450),
    (2 * GPU, 90),
    (4 * GPU, 45),
    (8 * GPU, 10),
    (16 * GPU, 4),
    (32 * GPU, 1),
];

/// The 32 nodes of 8 GPUs that [`Trace::synthetic`] is sized for.
pub fn synthetic_nodes() -> Vec<Node> {
    let node = |at| Node::new(format!("node-{at:02}"), resources(96_000, 768 * GIBIBYTE, 8 * GPU));
    (0..NODES).map(node).collect()
}

impl Trace {
    /// 20,000 jobs over nine days in three queues, from a fifth of a GPU to gangs of 32 GPUs.
    /// One in twenty has a higher priority.
    #[expect(clippy::arithmetic_side_effects, reason = "every number is drawn from a small range")]
    pub fn synthetic(seed: u64) -> Self {
        let sizes: Vec<_> = SIZES.iter().flat_map(|&(gpus, n)| [gpus].repeat(n)).collect();
        let (mut random, mut builder, mut now) = (Rng::with_seed(seed), Builder::default(), 0);
        for _ in 0..JOBS {
            now += random.u64(..=2 * MEAN_GAP / 1000) * 1000;
            let mut kind = Kind::of_gpus(sizes[random.u32(..sizes.len() as u32) as usize]);
            let gpus_each = kind.gpus / u64::from(kind.workers);
            kind.cpu = gpus_each * 4 * random.u64(1..=3);
            kind.memory = (gpus_each * 32 * random.u64(1..=3)).div_ceil(GPU) * GIBIBYTE;
            // Most jobs are short, and most GPU time goes to the few long ones.
            let shortest = 2 << random.u8(..9);
            builder.add(Entry {
                submitted: now.cast_signed(),
                duration: random.u64(shortest..2 * shortest) * MINUTE * 3 / 4,
                priority: (random.u8(..20) == 0).into(),
                queue: ["language", "language", "speech", "vision"][usize::from(random.u8(..4))],
                kind,
                ..Entry::default()
            });
        }
        Self { timed: true, ..builder.trace }
    }
}
