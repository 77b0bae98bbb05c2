//! Gang scheduling as a library: start all of a job's pods or none, and explain every wait.
//!
//! It does no I/O, reads no clock and starts no thread. Start from [`Scheduler`], which is told
//! what changes, and [`Plan`], which is what each cycle decides.
//!
//! # A tour
//!
//! ```
//! use gangplank::{Job, Node, PodEvent, Queue, ReasonCode, Scheduler, Task, Time};
//!
//! // Describe the cluster and the work, in any order.
//! let mut scheduler = Scheduler::default();
//! scheduler.upsert_node(&Node::new("n1", "cpu=64,nvidia.com/gpu=8".parse()?))?;
//! scheduler.upsert_queue(&Queue::new("research").max_running_groups(1))?;
//! for name in ["train", "tune"] {
//!     let workers = Task::new("worker", 2, "nvidia.com/gpu=2".parse()?);
//!     scheduler.submit(&Job::new(name).queue("research").task(workers))?;
//! }
//!
//! // A cycle starts whole gangs. Waiting is an outcome, with data.
//! let plan = scheduler.cycle(Time::from_secs(0));
//! assert_eq!(plan.bindings().len(), 2);
//! assert_eq!(scheduler.waiting()[0].reasons[0].code(), ReasonCode::QueueGroupLimit);
//!
//! // Report what becomes of the pods, and the next cycle goes on from there.
//! for binding in plan.bindings() {
//!     scheduler.report(&binding.pod, binding.incarnation, PodEvent::Succeeded);
//! }
//! scheduler.remove_group("train");
//! assert_eq!(scheduler.cycle(Time::from_secs(60)).bindings()[0].group, "tune");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Where to look
//!
//! | to | use |
//! | --- | --- |
//! | count resources exactly | [`Resources`], [`Quantity`], [`Limits`] |
//! | describe work whose pods the scheduler creates | [`Job`], [`Task`] |
//! | describe work whose pods you watch | [`PodGroup`], [`Pod`] |
//! | say where pods may go | [`NodeRules`], [`PodRules`], [`Topology`] |
//! | share a cluster | [`Queue`], [`Config`] |
//! | learn why a group waits | [`Waiting`], [`Scheduler::explain`], [`Scheduler::what_if`] |
//! | add your own policy | [`NodeFilter`], [`NodePreference`] |
//! | survive a restart | [`Snapshot`] |
//! | check objects without a cluster | [`validate`] |
//!
//! The crate `gangplank-kube` reads Kubernetes objects, and `gangplank-sim` replays traces.
#![deny(clippy::arithmetic_side_effects)]

#[doc(inline)]
pub use gangplank_allocate::*;
#[doc(inline)]
pub use gangplank_model::*;
#[doc(inline)]
pub use gangplank_resource::*;
#[doc(inline)]
pub use gangplank_validate as validate;
