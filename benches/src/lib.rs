//! Seeded synthetic clusters, and the runs that the benchmarks time on them.
//!
//! `cargo bench` times the runs with criterion. `cargo ratios` sets them against their targets.
//!
//! ```
//! use gangplank_benches::workload::UNIFORM;
//!
//! assert_eq!(UNIFORM.build(100, 1).pods.len(), 800);
//! ```

mod churn;
mod cluster;
pub mod manifest;
#[cfg(feature = "peer")]
pub mod peer;
mod steady;
pub mod workload;

pub use churn::Churn;
pub use cluster::{Cluster, ColdCycle, NOW, timed};
pub use steady::Steady;
