//! Kubernetes and Volcano objects into gangplank's model, and its reasons into conditions and
//! events.
//!
//! Start from [`Reader`] for manifests and `kubectl` output. A host that watches an API server
//! turns on the feature `k8s-openapi` and uses `Converter`, and writes back with [`status`].
//!
//! ```no_run
//! use gangplank_allocate::Scheduler;
//! use gangplank_kube::Reader;
//!
//! let mut reader = Reader::new();
//! reader.read_file("dump.json", std::fs::File::open("dump.json")?)?;
//! let mut cluster = reader.finish();
//!
//! let mut scheduler = Scheduler::default();
//! cluster.load_into(&mut scheduler);
//! cluster.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
//! let plan = scheduler.cycle(cluster.now);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(clippy::arithmetic_side_effects)]

mod cluster;
mod diagnostic;
mod link;
#[cfg(feature = "k8s-openapi")]
mod live;
mod object;
mod pool;
mod reader;
pub mod status;
mod syntax;

pub use cluster::{Cluster, GroupMinimums, Validation};
pub use diagnostic::{Diagnostic, ReadError};
pub use gangplank_validate::Severity;
pub use link::MAX_FUTURE_PODS;
#[cfg(feature = "k8s-openapi")]
pub use live::{Converted, Converter};
pub use reader::Reader;
pub use syntax::{MAX_NESTING, MAX_SOURCE_BYTES};
