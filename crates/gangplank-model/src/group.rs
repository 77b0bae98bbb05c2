//! Gangs whose pods the host creates and watches.

use std::collections::BTreeMap;

use gangplank_resource::Resources;
use serde::{Deserialize, Serialize};

use crate::{Name, Selector, Terms, Topology};

/// A gang whose [`Pod`](crate::Pod)s arrive one by one.
///
/// ```
/// # use gangplank_model::PodGroup;
/// let group = PodGroup::new("train", 5).queue("research").min_task_member("server", 1);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct PodGroup {
    /// Its name, unique among groups and jobs.
    pub name: Name,
    /// How many pods must start together.
    pub min_member: u32,
    /// How many of those each task must have.
    pub min_task_member: BTreeMap<Name, u32>,
    /// How its pods form sub-groups. A pod joins the first policy that it suits.
    pub sub_groups: Vec<SubGroupPolicy>,
    /// Its queue, priority and other terms.
    pub terms: Terms,
}

impl PodGroup {
    /// A group in the default queue.
    pub fn new(name: impl Into<Name>, min_member: u32) -> Self {
        Self { name: name.into(), min_member, ..Self::default() }
    }

    /// Sets a task's minimum.
    #[must_use]
    pub fn min_task_member(mut self, task: impl Into<Name>, minimum: u32) -> Self {
        self.min_task_member.insert(task.into(), minimum);
        self
    }

    appenders! {
        /// Adds a way to form sub-groups.
        sub_group(policy: SubGroupPolicy) => sub_groups += policy;
    }

    terms_setters!();
}

/// Splits a group's pods into smaller gangs, each of which starts whole.
///
/// ```
/// # use gangplank_model::{PodGroup, SubGroupPolicy};
/// // Pods with the same `replica` label start in fours, and two such fours must start.
/// let policy = SubGroupPolicy::new("replicas", 4).key("replica").min_sub_groups(2);
/// let group = PodGroup::new("serve", 8).sub_group(policy);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct SubGroupPolicy {
    /// Its name.
    pub name: Name,
    /// The pods that it applies to.
    pub selector: Selector,
    /// Labels that those pods must have. Pods with equal values form one sub-group.
    pub keys: Vec<Name>,
    /// How many pods of a sub-group must start together, at least 1.
    pub size: u32,
    /// How many sub-groups the group's minimum includes.
    pub min_sub_groups: u32,
    /// How close together each sub-group's pods must be.
    pub topology: Option<Topology>,
}

impl SubGroupPolicy {
    /// Sub-groups of `size` pods, of which none is required.
    pub fn new(name: impl Into<Name>, size: u32) -> Self {
        Self { name: name.into(), size, ..Self::default() }
    }

    appenders! {
        /// Adds a label whose value tells sub-groups apart.
        key(key: impl Into<Name>) => keys += key.into();
    }

    setters! {
        /// Sets the pods that it applies to.
        selector(selector: Selector) => selector = selector;
        /// Sets how many sub-groups the minimum includes.
        min_sub_groups(count: u32) => min_sub_groups = count;
        /// Sets how close together each sub-group's pods must be.
        topology(topology: Topology) => topology = Some(topology);
    }
}
