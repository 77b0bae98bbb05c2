//! Runs a trace of jobs through the scheduler's public API, to compare policies.
//!
//! Start from a [`Trace`] and a [`Simulation`]. A [replay](Simulation::replay) follows the trace
//! over time, and measures waits. A [fill](Simulation::fill) places jobs until the cluster is
//! full, and measures the GPUs that are stranded. The same input always gives the same result.
//!
//! ```
//! use gangplank::Node;
//! use gangplank_sim::{Policy, Simulation, Trace};
//!
//! let trace = Trace::from_csv(b"submitted,duration,gpus\n0,600,8\n60,600,4\n")?;
//! let simulation = Simulation::new(trace, vec![Node::new("n1", "nvidia.com/gpu=8".parse()?)])?;
//! let replay = simulation.replay(&Policy::default(), |_| ())?;
//! assert_eq!(replay.report.wait.max_seconds, 540.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(clippy::arithmetic_side_effects)]

mod best_fit;
mod chart;
mod csv;
mod fill;
mod policy;
mod replay;
mod simulation;
mod trace;

pub use chart::{fill_chart, replay_chart};
pub use csv::jobs::write_jobs_csv;
pub use csv::nodes::nodes_from_csv;
pub use csv::{CsvError, CsvFault};
pub use fill::Fill;
pub use policy::Policy;
pub use replay::report::{ReplayReport, Waits, WaitsOf};
pub use replay::{JobRun, Replay};
pub use simulation::{Error, Simulation};
pub use trace::Trace;
pub use trace::synthetic::synthetic_nodes;
