//! A host's own say in placement.

use gangplank_model::{Name, Node, PodSpec};

/// The kind of pod that a hook is asked or told about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Member<'a> {
    /// Its group, or `None` for another scheduler's pod.
    pub group: Option<&'a Name>,
    /// Its task.
    pub task: &'a Name,
    /// What it asks for.
    pub spec: &'a PodSpec,
}

impl<'a> Member<'a> {
    /// A pod of a task, with which to test a hook.
    pub fn new(group: Option<&'a Name>, task: &'a Name, spec: &'a PodSpec) -> Self {
        Self { group, task, spec }
    }
}

/// Keeps pods off nodes, for reasons that the scheduler does not know.
///
/// It is told of every pod that takes or leaves a node, tentative ones too, so it can count
/// things. Its answers may depend on nothing else, unless [`revision`](Self::revision) changes.
/// A placement may turn a yes into a no, but never a no into a yes.
///
/// ```
/// # use gangplank_allocate::{Member, NodeFilter, Scheduler};
/// # use gangplank_model::Node;
/// struct Licences { free: i64 }
///
/// impl NodeFilter for Licences {
///     fn name(&self) -> &str { "licences" }
///     fn allows(&self, _: Member<'_>, _: &Node) -> bool { self.free > 0 }
///     fn placed(&mut self, _: Member<'_>, _node: &str) { self.free -= 1 }
///     fn released(&mut self, _: Member<'_>, _node: &str) { self.free += 1 }
/// }
///
/// Scheduler::default().add_filter(Licences { free: 4 });
/// ```
pub trait NodeFilter: Send + Sync {
    /// The name under which its refusals appear in reasons.
    fn name(&self) -> &str;

    /// Whether one more such pod may go on the node.
    fn allows(&self, pod: Member<'_>, node: &Node) -> bool;

    /// A number that is equal for pods which get the same answers, whatever is placed.
    ///
    /// The nodes that refuse a class are then remembered until the [`revision`](Self::revision)
    /// changes. Without one, each group has to ask about each refused node that it would prefer.
    /// A filter that looks only at the node returns `Some(0)`; one that counts pods, `None`.
    fn class(&self, _pod: Member<'_>) -> Option<u64> {
        None
    }

    /// A pod took a node, for real or on trial.
    fn placed(&mut self, _pod: Member<'_>, _node: &str) {}

    /// A pod left a node, or its trial was undone.
    fn released(&mut self, _pod: Member<'_>, _node: &str) {}

    /// A number that changes whenever its answers do, such as a counter. Cycles and queries read it.
    fn revision(&self) -> u64 {
        0
    }
}

/// Ranks the nodes that fit a pod. It never keeps a gang from starting.
///
/// ```
/// # use gangplank_allocate::{Member, Scheduler};
/// # use gangplank_model::Node;
/// let cheap_first = |_: Member<'_>, node: &Node| i64::from(node.labels.get("spot").is_some());
/// Scheduler::default().add_preference(cheap_first);
/// ```
pub trait NodePreference: Send + Sync {
    /// Higher is better. It is added to the weights of the pod's own preferences.
    fn score(&self, pod: Member<'_>, node: &Node) -> i64;
}

impl<F: Fn(Member<'_>, &Node) -> i64 + Send + Sync> NodePreference for F {
    fn score(&self, pod: Member<'_>, node: &Node) -> i64 {
        self(pod, node)
    }
}
