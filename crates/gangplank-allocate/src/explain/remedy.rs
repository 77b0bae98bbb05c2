//! What would start a group, as data that a host can apply. The words are in [`super::wording`].

use std::collections::BTreeMap;

use gangplank_model::{Name, Node, Taint};
use gangplank_resource::Resources;
use serde::{Deserialize, Serialize};

use crate::RuleKind;

/// Changes that together start a group, none of which can be left out or made a step smaller.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Remedy {
    /// One change, or several where several things block the group.
    pub changes: Vec<Change>,
    /// How many pods the group would then evict, with evictions on.
    pub evictions: u32,
}

impl Remedy {
    /// The codes of its changes, joined by `+`, as in `AddNodes+RaiseCapability`.
    pub fn code(&self) -> String {
        let mut codes: Vec<_> = self.changes.iter().map(Change::code).collect();
        codes.dedup();
        codes.join("+")
    }

    /// Joins neighbouring changes that are about the same thing.
    pub(super) fn new(parts: Vec<Change>, evictions: u32) -> Self {
        let mut changes = parts;
        changes.dedup_by(|next, earlier| earlier.absorb(next));
        for change in &mut changes {
            if let Some(names) = change.names() {
                names.sort_unstable();
            }
        }
        Self { changes, evictions }
    }
}

macro_rules! changes {
    ($($(#[$doc:meta])* $code:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {
        /// One part of a [`Remedy`].
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(tag = "code", rename_all_fields = "camelCase")]
        #[non_exhaustive]
        pub enum Change {
            $($(#[$doc])* #[non_exhaustive] $code { $($(#[$field_doc])* $field: $type,)* },)*
        }

        impl Change {
            /// The name of the variant.
            pub fn code(&self) -> &'static str {
                match self {
                    $(Self::$code { .. } => stringify!($code),)*
                }
            }
        }
    };
}

changes! {
    /// Lower the group's minimum.
    LowerMinimum {
        /// The job's new `min_available`, or the pod group's new `min_member`.
        to: u32,
        /// The task minimums that must fall with it, in pods. That of a task with partitions is a
        /// whole number of them.
        tasks: BTreeMap<Name, u32>,
        /// The `min_sub_groups` that must fall with it, by policy.
        sub_groups: BTreeMap<Name, u32>,
    }
    /// Lower what each pending pod of a task asks for: by steps of a whole GPU (or a thousandth of
    /// a shared one), a thousandth of a CPU, a mebibyte, or one of anything else.
    LowerRequest {
        /// The task.
        task: Name,
        /// The most that a pod may ask for, of the resources that change.
        to: Resources,
    }
    /// Lower the `min_resources` that the group states, by the same steps.
    LowerMinResources {
        /// The new amounts of the resources that change.
        to: Resources,
    }
    /// Add empty, ready nodes.
    AddNodes {
        /// How many.
        count: u32,
        /// What each is a copy of: a node of the cluster, or a nameless one if none would do. A
        /// copy is in the same network domains. Its own name replaces the original's in labels,
        /// and is the value of any label whose key ends in `hostname`.
        like: Box<Node>,
    }
    /// Create a missing queue, under the root and with no limits.
    CreateQueue {
        /// The queue.
        queue: Name,
    }
    /// Open a closed queue.
    OpenQueue {
        /// The queue.
        queue: Name,
    }
    /// Raise a queue's capability.
    RaiseCapability {
        /// The group's queue, or one above it.
        queue: Name,
        /// By how much.
        by: Resources,
    }
    /// Let a queue run more groups.
    RaiseGroupLimit {
        /// The group's queue, or one above it.
        queue: Name,
        /// Its new `max_running_groups`.
        to: u32,
    }
    /// Let the group's pods tolerate a taint.
    Tolerate {
        /// The taint.
        taint: Taint,
    }
    /// Drop a label from a task's node selector.
    DropSelector {
        /// The task.
        task: Name,
        /// The label's key.
        key: Name,
    }
    /// Make a task's required pod affinity, anti-affinity or spread a preference.
    SoftenRule {
        /// The task.
        task: Name,
        /// Which of the three.
        rule: RuleKind,
    }
    /// Uncordon nodes.
    Uncordon {
        /// The nodes, by name.
        nodes: Vec<Name>,
    }
    /// Allow a wider network domain.
    AllowTier {
        /// The partitioned task or sub-group policy, or `None` for the whole group.
        part: Option<Name>,
        /// The new highest tier.
        tier: u32,
    }
    /// Make a required topology a preference.
    SoftenTopology {
        /// The partitioned task or sub-group policy, or `None` for the whole group.
        part: Option<Name>,
    }
    /// Wait for other groups to end.
    WaitFor {
        /// The groups, by name.
        groups: Vec<Name>,
    }
    /// Wait for terminating pods to go.
    WaitForPods {
        /// The pods, by name.
        pods: Vec<Name>,
    }
}

impl Change {
    fn names(&mut self) -> Option<&mut Vec<Name>> {
        match self {
            Self::Uncordon { nodes: names }
            | Self::WaitFor { groups: names }
            | Self::WaitForPods { pods: names } => Some(names),
            _ => None,
        }
    }

    fn amounts(&mut self) -> Option<(Option<&Name>, &mut Resources)> {
        match self {
            Self::LowerRequest { task: of, to: amounts }
            | Self::RaiseCapability { queue: of, by: amounts } => Some((Some(of), amounts)),
            Self::LowerMinResources { to } => Some((None, to)),
            _ => None,
        }
    }

    /// Takes in another change, if the two can be said as one.
    fn absorb(&mut self, other: &mut Self) -> bool {
        if self.code() != other.code() {
            return false;
        }
        if let (Some(names), Some(more)) = (self.names(), other.names()) {
            names.append(more);
            return true;
        }
        match (self.amounts(), other.amounts()) {
            (Some((of, amounts)), Some((other_of, more))) if of == other_of => {
                more.iter().for_each(|(name, amount)| amounts.set(name.clone(), amount));
                true
            }
            _ => false,
        }
    }
}
