//! The unit that is placed on a node.

use std::sync::Arc;

use gangplank_resource::Resources;
use serde::{Deserialize, Serialize};

use crate::{DeviceSet, Labels, Name, NodeRules, PodRules};

/// What a pod asks for. Pods that are alike should share one, which the scheduler then reads once.
///
/// ```
/// # use gangplank_model::{NodeRules, PodSpec};
/// let spec = PodSpec::new("cpu=8,nvidia.com/gpu=0.5".parse()?)
///     .label("job", "train")
///     .node_rules(NodeRules::default().select("pool", "a100"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct PodSpec {
    /// What it holds on its node, besides one `pods`. A GPU amount is whole, or part of one device.
    pub request: Resources,
    /// Within a group, higher goes first and is evicted last.
    pub priority: i32,
    /// The scope of its labels for rules and budgets. Hosts without such scopes leave it empty.
    pub namespace: Name,
    /// What rules, budgets and sub-groups select it by.
    pub labels: Labels,
    /// The nodes that it may use.
    pub node_rules: Option<Arc<NodeRules>>,
    /// Its rules about other pods.
    pub pod_rules: Option<Arc<PodRules>>,
    /// Whether it may never be evicted.
    pub protected: bool,
    /// Whether nothing may be evicted for its group.
    pub never_evicts: bool,
    /// A need that the scheduler cannot honour. While the pod is pending, its group waits.
    pub unsupported: Option<Name>,
}

impl PodSpec {
    /// A pod that asks for these resources, on any node.
    pub fn new(request: Resources) -> Self {
        Self { request, ..Self::default() }
    }

    /// Adds a label.
    #[must_use]
    pub fn label(mut self, key: impl Into<Name>, value: impl Into<Name>) -> Self {
        self.labels = self.labels.with(key, value);
        self
    }

    setters! {
        /// Sets the priority.
        priority(priority: i32) => priority = priority;
        /// Sets the namespace.
        namespace(namespace: impl Into<Name>) => namespace = namespace.into();
        /// Sets the nodes that it may use.
        node_rules(rules: impl Into<Arc<NodeRules>>) => node_rules = Some(rules.into());
        /// Sets its rules about other pods.
        pod_rules(rules: impl Into<Arc<PodRules>>) => pod_rules = Some(rules.into());
        /// Keeps it from being evicted.
        protected() => protected = true;
        /// Keeps anything from being evicted for its group.
        never_evicts() => never_evicts = true;
    }
}

/// Tells apart the pods that bear one name in turn: an attempt number, or a hash of a unique id.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Incarnation(pub u64);

/// How far a pod has come. One incarnation only ever moves down this list.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum PodPhase {
    /// It exists, but may not be placed yet.
    Gated,
    /// It has not started. If it has a node, it is bound and holds its room there.
    #[default]
    Pending,
    /// It runs, so tasks that depend on it may start.
    Running,
    /// It ended well. It holds nothing, and still counts toward its group's minimum.
    Succeeded,
    /// It ended badly. It holds nothing and counts for nothing.
    Failed,
}

/// One pod, as a host that watches pods sees it.
///
/// ```
/// # use gangplank_model::{Pod, PodSpec};
/// let pod = Pod::new("train-0", PodSpec::new("cpu=2".parse()?)).group("train").task("worker");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Pod {
    /// Its name, unique among pods.
    pub name: Name,
    /// Which bearer of that name it is.
    pub incarnation: Incarnation,
    /// Its group. A pod with none is another scheduler's: it holds room, and is never placed.
    pub group: Option<Name>,
    /// Its role in the group, which may be empty.
    pub task: Name,
    /// Its place in its task. Pods are taken by index, then by length of name, then by name.
    pub index: u32,
    /// What it asks for.
    pub spec: Arc<PodSpec>,
    /// How far it has come.
    pub phase: PodPhase,
    /// Whether it has been told to stop. It holds its room until it is gone.
    pub terminating: bool,
    /// The node that it is bound to.
    pub node: Option<Name>,
    /// The node that it waits for, if it is not bound.
    pub nominated_node: Option<Name>,
    /// The devices that it uses there. If it names none, the scheduler assumes a tight fit.
    pub devices: DeviceSet,
}

impl Pod {
    /// A pending pod of no group.
    pub fn new(name: impl Into<Name>, spec: impl Into<Arc<PodSpec>>) -> Self {
        Self {
            name: name.into(),
            incarnation: Incarnation::default(),
            group: None,
            task: Name::default(),
            index: 0,
            spec: spec.into(),
            phase: PodPhase::Pending,
            terminating: false,
            node: None,
            nominated_node: None,
            devices: DeviceSet::default(),
        }
    }

    setters! {
        /// Sets the group.
        group(group: impl Into<Name>) => group = Some(group.into());
        /// Sets the task.
        task(task: impl Into<Name>) => task = task.into();
        /// Sets its place in its task.
        index(index: u32) => index = index;
        /// Sets the incarnation.
        incarnation(incarnation: Incarnation) => incarnation = incarnation;
        /// Sets the phase.
        phase(phase: PodPhase) => phase = phase;
        /// Binds it to a node.
        node(node: impl Into<Name>) => node = Some(node.into());
        /// Nominates it to a node.
        nominated_node(node: impl Into<Name>) => nominated_node = Some(node.into());
        /// Marks it as told to stop.
        terminating() => terminating = true;
    }
}
