//! What a gang scheduler is told about, as plain data with builders and serde.
//!
//! Work is a [`Job`], for hosts that let the scheduler own the pods, or a [`PodGroup`] with its
//! [`Pod`]s, for hosts that watch them. It waits in a [`Queue`] and runs on [`Node`]s.
//!
//! ```
//! use gangplank_model::{Job, Task};
//!
//! let job = Job::new("train")
//!     .queue("research")
//!     .task(Task::new("server", 1, "cpu=2".parse()?))
//!     .task(Task::new("worker", 8, "nvidia.com/gpu=4".parse()?).min_available(4));
//! assert_eq!(job.pod_name(&job.tasks[1], 0), "train-worker-0");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Serde forms
//!
//! Fields and variants are in camel case, and amounts are Kubernetes quantities. A field that has
//! a default may be left out. An unknown one is refused, so a slip is never taken as absent.
//!
//! ```
//! # use gangplank_model::Job;
//! let error = serde_json::from_str::<Job>(r#"{"name": "a", "minAvaliable": 2}"#).unwrap_err();
//! assert!(error.to_string().starts_with("unknown field `minAvaliable`, expected one of"));
//! ```
#![deny(clippy::arithmetic_side_effects)]

/// Builder methods that set the field at a path to a value.
macro_rules! setters {
    ($($(#[$doc:meta])* $method:ident($($argument:ident: $type:ty),*) => $($field:ident).+ = $value:expr;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $method(mut self, $($argument: $type),*) -> Self {
            self.$($field).+ = $value;
            self
        }
    )*};
}

/// Builder methods that append to a list.
macro_rules! appenders {
    ($($(#[$doc:meta])* $method:ident($($argument:ident: $type:ty),*) => $field:ident += $value:expr;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $method(mut self, $($argument: $type),*) -> Self {
            self.$field.push($value);
            self
        }
    )*};
}

#[macro_use]
mod terms;

mod budget;
mod group;
mod job;
mod labels;
mod name;
mod node;
mod node_rules;
mod pod;
mod pod_rules;
mod queue;
mod time;
mod topology;

pub use budget::DisruptionBudget;
pub use group::{PodGroup, SubGroupPolicy};
pub use job::{Job, OnPodLoss, Partitions, Task};
pub use labels::{Labels, Requirement, Selector, Test};
pub use name::Name;
pub use node::{DeviceSet, Devices, Node, Taint, TaintEffect};
pub use node_rules::{NodeRules, NodeTerm, Toleration};
pub use pod::{Incarnation, Pod, PodPhase, PodSpec};
pub use pod_rules::{HostPort, Namespaces, PodRules, PodTerm, Spread};
pub use queue::Queue;
pub use terms::{Blocker, Terms};
pub use time::Time;
pub use topology::{Domain, Topology, Within};
