//! Kubernetes objects into the model. The API is declared ahead of its implementation.
#![allow(unused, clippy::todo, missing_docs)]

mod diagnostic;
pub mod status;

use std::collections::BTreeMap;

pub use diagnostic::{Diagnostic, ReadError, Severity};
use gangplank_allocate::Scheduler;
use gangplank_model::*;
use gangplank_resource::Resources;

/// The largest source. Read no more than one byte beyond it.
pub const MAX_SOURCE_BYTES: usize = 2 << 30;

#[derive(Debug, Default)]
pub struct Reader {}

impl Reader {
    pub fn new() -> Self {
        todo!()
    }
    /// Also takes the pods with this `schedulerName`.
    pub fn scheduler_name(self, name: impl Into<Name>) -> Self {
        todo!()
    }
    /// Reads one source. Nothing is borrowed afterwards.
    pub fn read(&mut self, source: &str, bytes: &[u8]) -> Result<(), ReadError> {
        todo!()
    }
    /// For `plan`.
    pub fn finish(self) -> Cluster {
        todo!()
    }
    /// For `validate`.
    pub fn validate(self) -> Validation {
        todo!()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cluster {
    pub nodes: Vec<Node>,
    pub queues: Vec<Queue>,
    pub domains: Vec<Domain>,
    pub budgets: Vec<DisruptionBudget>,
    pub jobs: Vec<Job>,
    pub groups: Vec<PodGroup>,
    pub pods: Vec<Pod>,
    /// Sorted, errors first.
    pub diagnostics: Vec<Diagnostic>,
    /// The newest creation or condition time, or the epoch.
    pub now: Time,
}

impl Cluster {
    /// Gives everything to a scheduler. What it refuses is added to `diagnostics`.
    pub fn load_into(&mut self, scheduler: &mut Scheduler) {
        todo!()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Validation {
    pub groups: Vec<GroupMinimums>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GroupMinimums {
    pub name: Name,
    pub min_member: u32,
    pub min_task_member: BTreeMap<Name, u32>,
    pub min_resources: Resources,
}

#[cfg(feature = "k8s-openapi")]
pub use live::*;
#[cfg(feature = "k8s-openapi")]
mod live {
    use k8s_openapi::api::{core::v1 as core, policy::v1 as policy, scheduling::v1 as scheduling};

    use super::*;

    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub struct Converted<T> {
        /// `None` if it is set aside: remove any earlier version from the scheduler.
        pub object: Option<T>,
        pub diagnostics: Vec<Diagnostic>,
    }

    #[derive(Debug)]
    pub struct Converter {}

    impl Converter {
        /// Only pods with this `schedulerName` get a group.
        pub fn new(scheduler_name: impl Into<Name>) -> Self {
            todo!()
        }
        /// Groups converted earlier keep their old priority: convert them again.
        pub fn upsert_priority_class(
            &mut self,
            class: &scheduling::PriorityClass,
        ) -> Vec<Diagnostic> {
            todo!()
        }
        pub fn remove_priority_class(&mut self, name: &str) {
            todo!()
        }
        pub fn upsert_namespace(&mut self, namespace: &core::Namespace) -> Vec<Diagnostic> {
            todo!()
        }
        pub fn remove_namespace(&mut self, name: &str) {
            todo!()
        }
        pub fn node(&mut self, node: &core::Node) -> Converted<Node> {
            todo!()
        }
        /// With the group of one that it needs, if it is ours and names none.
        pub fn pod(&mut self, pod: &core::Pod) -> Converted<(Pod, Option<PodGroup>)> {
            todo!()
        }
        pub fn budget(
            &mut self,
            budget: &policy::PodDisruptionBudget,
        ) -> Converted<DisruptionBudget> {
            todo!()
        }
        pub fn queue(&mut self, queue: &impl serde::Serialize) -> Converted<Queue> {
            todo!()
        }
        pub fn pod_group(&mut self, group: &impl serde::Serialize) -> Converted<PodGroup> {
            todo!()
        }
    }
}
