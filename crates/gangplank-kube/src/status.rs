//! The scheduler's reasons as the conditions and events that Kubernetes users look for.
//!
//! A [`Condition`] or [`Event`] serialises to at most 1 kB of JSON, whatever the cluster's size.
//! The host adds the times.
//!
//! ```
//! # use gangplank_allocate::Scheduler;
//! # use gangplank_model::{Job, Task};
//! use gangplank_kube::status;
//!
//! let mut scheduler = Scheduler::default();
//! scheduler.submit(&Job::new("a").queue("gone").task(Task::new("worker", 2, "cpu=4".parse()?)))?;
//! let waiting = scheduler.group("a").and_then(|group| group.waiting);
//! let [unschedulable, _] = status::group_conditions(waiting.as_ref());
//! assert_eq!((unschedulable.status, unschedulable.reason), ("True", "QueueNotFound"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use gangplank_allocate::{QueueCondition, Scheduler, StatusChange, Waiting};
use serde::Serialize;

/// Leaves room in 1 kB for the other fields, and for the times that a host adds.
const MAX_MESSAGE_BYTES: usize = 800;

/// An entry of an object's `status.conditions`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Condition {
    /// Such as `Unschedulable`.
    #[serde(rename = "type")]
    pub type_: &'static str,
    /// `True` or `False`.
    pub status: &'static str,
    /// One word for programs.
    pub reason: &'static str,
    /// A sentence for people.
    pub message: String,
}

/// What an Event on an object should say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// `Normal` or `Warning`.
    #[serde(rename = "type")]
    pub type_: &'static str,
    /// One word for programs.
    pub reason: &'static str,
    /// A sentence for people.
    pub message: String,
}

/// A PodGroup's `Unschedulable` and `Scheduled` conditions, of which exactly one is true.
///
/// `waiting` is `None` for a group that has its minimum. Otherwise the reason is its first code.
pub fn group_conditions(waiting: Option<&Waiting>) -> [Condition; 2] {
    let first = waiting.and_then(|waiting| waiting.reasons.first());
    let reason = first.map_or("Scheduled", |reason| reason.code().as_str());
    let condition = |type_, holds| Condition {
        type_,
        status: if holds { "True" } else { "False" },
        reason,
        message: if holds { group_message(waiting) } else { String::new() },
    };
    [condition("Unschedulable", waiting.is_some()), condition("Scheduled", waiting.is_none())]
}

/// `PodScheduled=False` for a pending pod of a waiting group. Autoscalers watch for its reason.
pub fn pod_condition(waiting: &Waiting) -> Condition {
    let message = group_message(Some(waiting));
    Condition { type_: "PodScheduled", status: "False", reason: "Unschedulable", message }
}

/// A queue's condition, such as `GuaranteeUnmet`.
pub fn queue_condition(condition: &QueueCondition) -> Condition {
    let (code, message) = (condition.code(), bounded(condition.to_string()));
    Condition { type_: code, status: "True", reason: code, message }
}

/// The events to record on the PodGroup or Queue that a change names; none if it is gone.
pub fn events(scheduler: &Scheduler, change: &StatusChange) -> Vec<Event> {
    let event = |type_, reason, message| Event { type_, reason, message };
    match change {
        StatusChange::Group { name, .. } => Vec::from_iter(scheduler.group(name).map(|group| {
            let message = group_message(group.waiting.as_ref());
            match group.waiting {
                Some(_) => event("Warning", "Unschedulable", message),
                None => event("Normal", "Scheduled", message),
            }
        })),
        StatusChange::Queue { name, .. } if scheduler.queue(name).is_none() => Vec::new(),
        StatusChange::Queue { conditions, .. } if conditions.is_empty() => {
            vec![event("Normal", "ConditionsCleared", "nothing is wrong with it now".into())]
        }
        StatusChange::Queue { conditions, .. } => conditions
            .iter()
            .map(queue_condition)
            .map(|condition| event("Warning", condition.reason, condition.message))
            .collect(),
        _ => Vec::new(),
    }
}

fn group_message(waiting: Option<&Waiting>) -> String {
    bounded(waiting.map_or_else(|| "its minimum is placed".into(), Waiting::to_string))
}

/// Cuts a message so that it fits as JSON too, where quotes and backslashes take two bytes.
fn bounded(mut message: String) -> String {
    let mut bytes = 0usize;
    let cut = message.char_indices().find(|&(_, c)| {
        bytes = bytes.saturating_add(if matches!(c, '"' | '\\') { 2 } else { c.len_utf8() });
        bytes > MAX_MESSAGE_BYTES
    });
    if let Some((at, _)) = cut {
        message.replace_range(at.., "...");
    }
    message
}
