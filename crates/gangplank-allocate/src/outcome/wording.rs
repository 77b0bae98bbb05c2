//! One plain sentence for each outcome, in the units that people use.

use std::fmt::{self, Display, Formatter};

use gangplank_model::Within;

use super::{EvictionCause, Protection, QueueCondition, Reason, ReasonCode, RuleKind, Waiting};

pub(crate) fn join<T>(
    f: &mut Formatter<'_>,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(at, item)| {
        f.write_str(if at == 0 { "" } else { separator })?;
        write(f, item)
    })
}

impl Display for Waiting {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.group)?;
        join(f, "; ", &self.reasons, |f, reason| reason.fmt(f))?;
        f.write_str(if self.never_fits { " (it can never fit)" } else { "" })
    }
}

impl Display for ReasonCode {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Display for Reason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid { detail } => write!(f, "it is invalid: {detail}"),
            Self::Unsupported { need } => write!(f, "it needs {need}, which is not supported"),
            Self::GroupNotFound {} => f.write_str("its pods name a group that does not exist"),
            Self::QueueNotFound { queue } => write!(f, "queue {queue} does not exist"),
            Self::QueueNotLeaf { queue } => {
                write!(f, "queue {queue} has child queues, and only a leaf holds groups")
            }
            Self::QueueClosed { queue } => write!(f, "queue {queue} is closed"),
            Self::NotEnoughMembers { task, have, need } => {
                write!(f, "it has {have} of the {need} pods that it needs")?;
                task.iter().try_for_each(|task| write!(f, " in {task}"))
            }
            Self::QueueGroupLimit { queue, limit } => {
                write!(f, "queue {queue} is at its limit of running groups, {limit}")
            }
            Self::QueueCapability { queue, shortfall } => {
                write!(
                    f,
                    "it would take queue {queue} past its capability by {}",
                    shortfall.readable()
                )
            }
            Self::GuaranteedToOthers { shortfall } => {
                write!(f, "{} of what it needs is guaranteed to other queues", shortfall.readable())
            }
            Self::NoMatchingNodes { task } => {
                f.write_str("no ready, uncordoned node suits the selectors and tolerations of ")?;
                if task.is_empty() { f.write_str("its pods") } else { write!(f, "task {task}") }
            }
            Self::InsufficientResources { needed, shortfall } => {
                join(f, "; ", shortfall.iter(), |f, (name, short)| {
                    let need = needed.get(name);
                    let [need, free, short] =
                        [need, (need - short).remainder, short].map(|n| name.readable(n));
                    write!(f, "needs {need} {name}, {free} free: {short} short")
                })
            }
            Self::Fragmented { pods: 1 } => {
                f.write_str("enough is free in sum, but no one node has room for its pod")
            }
            Self::Fragmented { pods } => {
                write!(
                    f,
                    "enough is free in sum, but its {pods} pods cannot be packed on the nodes"
                )
            }
            Self::PlacementRules { rule } => write!(f, "its pods would fit, but for {rule}"),
            Self::Topology { topology } => match &topology.within {
                Within::Tier(tier) => write!(f, "no network domain up to tier {tier} can hold it"),
                Within::TierNamed(name) => {
                    write!(f, "no network domain up to tier {name} can hold it")
                }
                Within::Label(key) => write!(f, "no nodes that share one {key} can hold it"),
                _ => f.write_str("no one network domain can hold it"),
            },
            Self::Reserved { holder } => {
                write!(f, "the room is reserved for {holder}, which is overdue")
            }
            Self::WaitingForRelease {} => f.write_str("it is nominated, and waits for pods to go"),
            Self::SearchLimit {} => {
                f.write_str("the search ended before it found a placement or a proof")
            }
            Self::AwaitingCycle {} => {
                f.write_str("nothing blocks it, and it waits for the next cycle")
            }
        }
    }
}

impl Display for RuleKind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::HostPort => "host ports that are taken",
            Self::Affinity => "pod affinity",
            Self::AntiAffinity => "pod anti-affinity",
            Self::Spread => "topology spread",
            Self::Barred => "nodes that are barred after a failed bind",
            Self::Hook(name) => return write!(f, "the filter {name}"),
            Self::Several => "several placement rules together",
        })
    }
}

impl Display for Protection {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeverEvicts => f.write_str("it never evicts"),
            Self::Priority => f.write_str("it may not preempt the other groups of its queue"),
            Self::NoClaim => f.write_str("its queue has no claim on what other queues hold"),
            Self::NotReclaimable(queue) => write!(f, "queue {queue} is not reclaimable"),
            Self::WithinShare(queue) => write!(f, "queue {queue} keeps its share"),
            Self::Guarantee(queue) => write!(f, "queue {queue} keeps its guarantee"),
            Self::Budget(budget) => write!(f, "disruption budget {budget} allows no more"),
            Self::ProtectedPods => f.write_str("some pods may not be evicted"),
        }
    }
}

impl Display for QueueCondition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::GuaranteeUnmet { shortfall } => {
                write!(
                    f,
                    "guarantees add up to more than there is: its own is {} short",
                    shortfall.readable()
                )
            }
            Self::Detached { parent } => write!(f, "its parent {parent} does not lead to the root"),
        }
    }
}

impl Display for EvictionCause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Preempted => "preempted",
            Self::Reclaimed => "reclaimed",
            Self::Restarted => "restarted",
            Self::Cancelled => "cancelled",
        })
    }
}
