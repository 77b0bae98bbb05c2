//! Checks jobs, queues and the rest of the model, and resolves a gang's minimums.
//!
//! Start from [`resolve_job`]. It needs no cluster, so it suits an admission webhook. Each
//! `check_` function gives all its [`Finding`]s at once, and none for an object that is in order.
//!
//! ```
//! use gangplank_model::{Job, Task};
//! use gangplank_validate::{Code, resolve_job};
//!
//! let job = Job::new("train")
//!     .min_available(1)
//!     .task(Task::new("worker", 5, "cpu=2".parse()?).min_available(3));
//! let report = resolve_job(&job);
//! assert_eq!(report.findings[0].code, Code::MinimumRaised);
//!
//! let group = report.resolved.unwrap().group;
//! assert_eq!(group.min_member, 3);
//! assert_eq!(group.terms.min_resources.to_string(), "cpu=6,pods=3");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | check one object | [`check_job`], [`check_group`], [`check_pod`], [`check_queue`], [`check_node`], [`check_domain`] |
//! | check objects against each other | [`check_queue_tree`], [`check_domain_tree`], [`check_members`] |
//! | write out the minimums that hold | [`resolve_job`], [`resolve_group`] |
//! | follow minimums as pods come and go, in a scheduler | [`Minimum`], [`Stages`] |
#![deny(clippy::arithmetic_side_effects)]

mod check;
mod finding;
mod graph;
mod minimum;
mod resolve;

pub use check::domain::{check_domain, check_domain_tree};
pub use check::group::{check_group, check_members};
pub use check::job::check_job;
pub use check::node::check_node;
pub use check::pod::{check_pod, check_pod_spec};
pub use check::queue::{check_queue, check_queue_tree};
pub use check::{MAX_DEPTH, MAX_PODS, MAX_RESOURCE_NAMES, MAX_TASKS};
pub use finding::{Code, Finding, Kind, Severity};
pub use minimum::{Minimum, Progress, Source, Stages, TaskFacts};
pub use resolve::group::resolve_group;
pub use resolve::job::{JobReport, PARTITION_LABEL, Resolved, TASK_LABEL, resolve_job};
