//! Why a group waits, as data. The words are in [`super::wording`].

use gangplank_model::{Name, Topology};
use gangplank_resource::Resources;
use serde::{Deserialize, Serialize};

use super::Reservation;

/// A group below its minimum, with everything that blocks it.
///
/// ```
/// # use gangplank_allocate::{ReasonCode, Scheduler};
/// # use gangplank_model::{Job, Node, Task, Time};
/// # let mut scheduler = Scheduler::default();
/// scheduler.upsert_node(&Node::new("n1", "cpu=8".parse()?))?;
/// scheduler.submit(&Job::new("a").task(Task::new("worker", 3, "cpu=4".parse()?)))?;
/// let waiting = &scheduler.waiting()[0];
/// assert_eq!(waiting.reasons[0].code(), ReasonCode::InsufficientResources);
/// assert!(waiting.never_fits);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Waiting {
    /// The group.
    pub group: Name,
    /// Each thing that blocks it; never empty.
    pub reasons: Vec<Reason>,
    /// Whether it is proven that it could not start even if every other group were gone.
    pub never_fits: bool,
    /// With evictions on, what kept it from evicting its way in.
    pub protections: Vec<Protection>,
    /// The nodes that are kept for it, if it is overdue.
    pub reservation: Option<Reservation>,
}

macro_rules! reasons {
    ($($(#[$doc:meta])* $code:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {
        /// One thing that keeps a group from starting.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(tag = "code")]
        #[non_exhaustive]
        pub enum Reason {
            $($(#[$doc])* #[non_exhaustive] $code { $($(#[$field_doc])* $field: $type,)* },)*
        }

        /// A [`Reason`] without its figures.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum ReasonCode {
            $($(#[$doc])* $code,)*
        }

        impl Reason {
            /// Its kind.
            pub fn code(&self) -> ReasonCode {
                match self {
                    $(Self::$code { .. } => ReasonCode::$code,)*
                }
            }
        }

        impl ReasonCode {
            /// The name of the variant.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$code => stringify!($code),)*
                }
            }
        }
    };
}

reasons! {
    /// It contradicts itself or cannot be understood.
    Invalid {
        /// How.
        detail: Name,
    }
    /// It needs something that the scheduler cannot honour.
    Unsupported {
        /// What.
        need: Name,
    }
    /// Its pods name a group that the scheduler has not been given.
    GroupNotFound {}
    /// Its queue, or one above it, is missing.
    QueueNotFound {
        /// The missing queue.
        queue: Name,
    }
    /// Its queue has children, and only leaves hold groups.
    QueueNotLeaf {
        /// Its queue.
        queue: Name,
    }
    /// Its queue, or one above it, is closed.
    QueueClosed {
        /// The closed queue.
        queue: Name,
    }
    /// Fewer pods exist than its minimum, leaving out gated, failed and terminating ones.
    NotEnoughMembers {
        /// The task or sub-group policy that is short, or `None` for the total.
        task: Option<Name>,
        /// How many pods there are.
        have: u32,
        /// How many it needs.
        need: u32,
    }
    /// A queue already runs its maximum number of groups.
    QueueGroupLimit {
        /// Its queue, or one above it.
        queue: Name,
        /// The maximum.
        limit: u32,
    }
    /// Its minimum, on top of what a queue holds, would pass that queue's capability.
    QueueCapability {
        /// Its queue, or one above it.
        queue: Name,
        /// By how much.
        shortfall: Resources,
    }
    /// Enough is free, but other queues' guarantees hold it.
    GuaranteedToOthers {
        /// How much of its need they hold.
        shortfall: Resources,
    }
    /// Selectors, affinity, taints, cordons or readiness leave a required pod no node.
    NoMatchingNodes {
        /// That pod's task.
        task: Name,
    }
    /// The nodes that it may use have too little free in sum.
    InsufficientResources {
        /// What it needs on those nodes, of each resource that is short.
        needed: Resources,
        /// How much of that is not free.
        shortfall: Resources,
    }
    /// Enough is free in sum, but it is proven that the pods cannot be packed.
    Fragmented {
        /// How many pods it must place.
        pods: u32,
    }
    /// The pods would fit, but a rule forbids it.
    PlacementRules {
        /// Which kind of rule.
        rule: RuleKind,
    }
    /// No allowed network domain can hold it, or one of its sub-groups.
    Topology {
        /// What it asks for.
        topology: Topology,
    }
    /// The room is held for an overdue group.
    Reserved {
        /// That group.
        holder: Name,
    }
    /// It is nominated, and waits for pods to go.
    WaitingForRelease {}
    /// The bounded search ended with neither a placement nor a proof.
    SearchLimit {}
    /// Nothing blocks it now, and it waits for the next cycle.
    AwaitingCycle {}
}

impl Reason {
    /// How much is missing, for the reasons that have a figure.
    pub fn shortfall(&self) -> Option<&Resources> {
        match self {
            Self::InsufficientResources { shortfall, .. }
            | Self::QueueCapability { shortfall, .. }
            | Self::GuaranteedToOthers { shortfall } => Some(shortfall),
            _ => None,
        }
    }
}

/// The kind of rule behind [`Reason::PlacementRules`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum RuleKind {
    /// Host ports.
    HostPort,
    /// Required pod affinity.
    Affinity,
    /// Required anti-affinity, its own or another pod's.
    AntiAffinity,
    /// A required topology spread.
    Spread,
    /// Nodes that are barred to it after a failed bind.
    Barred,
    /// The host's [`NodeFilter`](crate::NodeFilter) of this name.
    Hook(Name),
    /// No one of these alone, but several together.
    Several,
}

/// What kept pods from being evicted for a waiting group.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Protection {
    /// The waiting group never evicts.
    NeverEvicts,
    /// Groups in its queue do not have a lower priority, or preemption is off.
    Priority,
    /// Its queue would hold more than it deserves, or reclaim is off.
    NoClaim,
    /// This queue is not reclaimable.
    NotReclaimable(Name),
    /// This queue holds no more than it deserves.
    WithinShare(Name),
    /// This queue would fall below its guarantee.
    Guarantee(Name),
    /// This disruption budget is spent.
    Budget(Name),
    /// Pods are marked as protected, were only just bound, or are another scheduler's.
    ProtectedPods,
}
