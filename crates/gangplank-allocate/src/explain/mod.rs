//! Why one group waits, and what would start it: the answer of [`Scheduler::explain`].
//!
//! Every remedy is tried by the code that schedules, on one copy of the state, and the
//! scheduler that was asked is left as it was.

mod edit;
mod facts;
mod funnel;
mod levers;
mod remedy;
mod sandbox;
mod search;
mod subject;
mod wording;

use gangplank_model::{Name, Node};
use gangplank_resource::Resources;
use serde::{Deserialize, Serialize};

pub use funnel::{Dropped, Filter, Funnel, Miss};
pub use remedy::{Change, Remedy};

use crate::{GroupStatus, QueueStatus, Scheduler};
use subject::Subject;

/// Why a group waits, and what would start it. For a running group, the lists are empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Explanation {
    /// Where it stands, with its reasons.
    pub status: GroupStatus,
    /// How the nodes drop out, for each of the first 16 kinds of pod that its minimum still needs.
    pub funnels: Vec<Funnel>,
    /// The queues whose limits stop it.
    pub full_queues: Vec<FullQueue>,
    /// The waiting groups whose turn comes before its own.
    pub ahead: Vec<Name>,
    /// Alternatives, any one of which would start it if it were first in line.
    pub remedies: Vec<Remedy>,
}

/// A queue whose capability or group limit stops a group.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FullQueue {
    /// The group's own queue, or one above it.
    pub status: QueueStatus,
    /// The other groups that use it up, those that hold the most of its capability first.
    pub holders: Vec<Holder>,
}

/// A group that runs or is nominated in a queue.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Holder {
    /// The group.
    pub group: Name,
    /// What it holds of the queue's quota.
    pub holds: Resources,
}

impl Scheduler {
    /// Why a group waits, and the smallest changes that would start it; `None` if it is unknown.
    ///
    /// Each remedy has been tried, as by [`forecast`](Self::forecast). Asking changes nothing.
    ///
    /// ```
    /// # use gangplank_allocate::Scheduler;
    /// # use gangplank_model::{Job, Node, Task};
    /// let mut scheduler = Scheduler::default();
    /// scheduler.upsert_node(&Node::new("n1", "cpu=8".parse()?))?;
    /// scheduler.submit(&Job::new("a").task(Task::new("worker", 3, "cpu=4".parse()?)))?;
    ///
    /// let remedies = scheduler.explain("a").unwrap().remedies;
    /// assert_eq!(remedies[0].to_string(), "lower the minimum to 2");
    /// assert_eq!(remedies[1].to_string(), "lower the request of task worker to 2.666 cpu");
    /// assert_eq!(remedies[2].to_string(), "add 1 node like n1 (8 cpu)");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn explain(&mut self, group: &str) -> Option<Explanation> {
        let status = self.group(group)?;
        let (funnels, full_queues, ahead, remedies) = Default::default();
        let mut explanation = Explanation { status, funnels, full_queues, ahead, remedies };
        if explanation.status.waiting.is_none() {
            return Some(explanation);
        }
        explanation.ahead = self.ask_about(group, |state, id| state.ahead_of(id))?;
        if let Some(subject) = Subject::study(self, &explanation.status) {
            explanation.funnels = subject.kinds.iter().map(Funnel::of).collect();
            explanation.remedies = search::remedies(self, &subject);
            explanation.full_queues = subject.full_queues;
        }
        Some(explanation)
    }

    /// The fewest more nodes like this one that would start a group if it were first in line.
    ///
    /// It is 0 if the group needs none, and `None` if the group is unknown or no number up to
    /// 100,000 would do, as when its queue stops it. See [`Change::AddNodes`] for what the copies
    /// are.
    ///
    /// ```
    /// # use gangplank_allocate::Scheduler;
    /// # use gangplank_model::{Job, Node, Task};
    /// let mut scheduler = Scheduler::default();
    /// scheduler.submit(&Job::new("a").task(Task::new("worker", 5, "nvidia.com/gpu=4".parse()?)))?;
    ///
    /// let large = Node::new("large", "nvidia.com/gpu=8".parse()?);
    /// assert_eq!(scheduler.nodes_needed("a", &large), Some(3));
    /// let small = Node::new("small", "nvidia.com/gpu=2".parse()?);
    /// assert_eq!(scheduler.nodes_needed("a", &small), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn nodes_needed(&mut self, group: &str, like: &Node) -> Option<u32> {
        let status = self.group(group)?;
        if status.waiting.is_none() {
            return Some(0);
        }
        let subject = Subject::study(self, &status)?;
        search::nodes_needed(self, &subject, like)
    }
}
