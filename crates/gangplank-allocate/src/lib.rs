//! A deterministic, event-driven gang scheduler that explains every wait.
//!
//! It does no I/O, reads no clock and starts no thread. Start from [`Scheduler`], which is told
//! what changes, and [`Plan`], which is what each cycle decides.
#![deny(clippy::arithmetic_side_effects)]

// The modules are layers: each uses only those before it.
mod config;

mod hook;

mod outcome;

mod error;

mod ids;

mod store;

mod index;

mod quota;

mod state;

mod pack;

mod place;

mod admit;

mod evict;

mod reserve;

mod diagnose;

mod agenda;

mod cycle;

mod events;

mod queries;

mod snapshot;

mod scheduler;

pub mod explain;

pub use config::{Capacity, Config, Placement};
pub use error::Error;
pub use events::PodEvent;

pub use hook::{Member, NodeFilter, NodePreference};
pub use outcome::*;
pub use scheduler::Scheduler;
pub use snapshot::Snapshot;
