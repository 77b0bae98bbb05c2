//! The scheduler.
#![allow(dead_code)]

mod config;
mod hook;
mod outcome;
mod scheduler;

pub use config::{Config, Placement};
pub use hook::{Member, NodeFilter, NodePreference};
pub use outcome::*;
pub use scheduler::{Error, PodEvent, Scheduler, Snapshot};
