//! The reader, through its public API.
#![allow(clippy::unwrap_used)]

mod faults;
mod files;
mod groups;
mod jobs;
mod limits;
#[cfg(feature = "k8s-openapi")]
mod live;
mod pods;
mod setting;
mod streaming;
mod write;
