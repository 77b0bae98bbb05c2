//! Jobs and pod groups in one form, small enough to keep a million of.

use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashMap;
use gangplank_model::{Job, Name, PodGroup, SubGroupPolicy, Task, Terms, Time, Topology};
use gangplank_validate::Stages;
use smallvec::SmallVec;

use super::Store;
use crate::ids::{CohortId, GroupId, HasName, QueueId, Row};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It is only named by pods.
    #[default]
    Missing,
    PodGroup,
    Job,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub name: Name,
    pub kind: Kind,
    pub queue: QueueId,
    pub stated_minimum: u32,
    pub stated_priority: Option<i32>,
    pub created: Option<Time>,
    pub blocked_since: Option<Time>,
    pub started: Option<Time>,
    /// `None` for a pod group that says no more than the fields above.
    pub details: Option<Box<Details>>,
    pub cohorts: SmallVec<[CohortId; 4]>,
    /// What its queue's account now says of it.
    pub standing: Standing,
    /// Whether `standing` is out of date.
    pub unsettled: bool,
    /// Whether its place on the agenda is out of date.
    pub unseated: bool,
    /// Whether it lost a pod since the last cycle.
    pub lost_a_pod: bool,
    /// The last attempt whose plan bound pods of it.
    pub last_start: u64,
    /// Whether the last search for victims ended at its limit.
    pub gave_up_evicting: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    pub terms: Terms,
    pub min_resources: Row,
    pub min_task_member: BTreeMap<Name, u32>,
    pub sub_groups: Vec<SubGroupPolicy>,
    pub job: Option<JobDetails>,
}

#[derive(Clone, Debug)]
pub(crate) struct JobDetails {
    /// Its terms are those of the group.
    pub job: Job,
    pub stages: Stages,
    /// Left empty for a job with so few tasks that a scan is faster.
    positions: HashMap<Name, usize>,
}

impl JobDetails {
    const FEW_TASKS: usize = 8;

    pub(crate) fn new(job: &Job) -> Self {
        let mut positions = HashMap::default();
        if job.tasks.len() > Self::FEW_TASKS {
            positions.extend(job.tasks.iter().map(|task| task.name.clone()).zip(0..));
        }
        Self { job: job.clone(), stages: Stages::new(job), positions }
    }

    pub(crate) fn position(&self, task: &Name) -> Option<usize> {
        match self.positions.is_empty() {
            true => self.job.tasks.iter().position(|known| known.name == *task),
            false => self.positions.get(task).copied(),
        }
    }

    pub(crate) fn task(&self, name: &Name) -> Option<&Task> {
        self.job.tasks.get(self.position(name)?)
    }
}

/// Whether a group takes up one of its queue's running groups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Presence {
    #[default]
    Absent,
    /// Its only bound pods are leaving.
    Ending,
    Nominated,
    Running,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Standing {
    pub priority: i32,
    /// How many placed pods it has above its total minimum.
    pub surplus: u32,
    pub presence: Presence,
    pub below_minimum: bool,
    pub has_nominations: bool,
    /// Whether it has pods that are due and still to be bound.
    pub has_waiting_pods: bool,
}

impl Standing {
    /// Whether it holds resources to no purpose, and so goes first.
    #[inline]
    pub(crate) fn is_urgent(self) -> bool {
        self.has_nominations || (self.below_minimum && self.presence == Presence::Running)
    }
}

impl HasName for Group {
    #[inline]
    fn name(&self) -> &Name {
        &self.name
    }
}

impl Group {
    /// Whether neither the host nor any pod still names it.
    pub(crate) fn is_forgotten(&self) -> bool {
        self.kind == Kind::Missing && self.cohorts.is_empty()
    }

    /// Whether one of its rarer terms is so.
    #[inline]
    pub(crate) fn says(&self, test: impl FnOnce(&Terms) -> bool) -> bool {
        self.details.as_ref().is_some_and(|details| test(&details.terms))
    }

    #[inline]
    pub(crate) fn topology(&self) -> Option<&Topology> {
        self.details.as_ref()?.terms.topology.as_ref()
    }

    #[inline]
    pub(crate) fn run_time(&self) -> Option<Duration> {
        self.details.as_ref()?.terms.run_time
    }

    /// When it will have ended, if it runs and its run time is known.
    #[inline]
    pub(crate) fn expected_end(&self) -> Option<Time> {
        Some(self.started? + self.run_time()?)
    }

    #[inline]
    pub(crate) fn min_resources(&self) -> Option<&Row> {
        Some(&self.details.as_ref()?.min_resources).filter(|least| !least.is_zero())
    }

    #[inline]
    pub(crate) fn job(&self) -> Option<&JobDetails> {
        self.details.as_ref()?.job.as_ref()
    }

    /// Its job, if the scheduler creates that job's pods.
    #[inline]
    pub(crate) fn owning_job(&self) -> Option<&JobDetails> {
        self.job().filter(|details| !details.job.watched)
    }

    /// The partition of its job that holds this place of a task, or 0.
    #[inline]
    pub(crate) fn partition_of(&self, task: &Name, index: u32) -> u32 {
        let size = || Some(self.job()?.task(task)?.partitions.as_ref()?.size);
        size().and_then(|size| index.checked_div(size)).unwrap_or(0)
    }

    /// Its age for the order, in which no timestamp is youngest.
    #[inline]
    pub(crate) fn birth(&self) -> Time {
        self.created.unwrap_or(Time::MAX)
    }
}

impl Store {
    /// A group's terms as they now stand.
    fn terms(&self, group: &Group) -> Terms {
        let mut terms = group.details.as_ref().map(|d| d.terms.clone()).unwrap_or_default();
        terms.queue = Some(self.queues[group.queue].name.clone());
        terms.priority = group.stated_priority;
        (terms.created, terms.started) = (group.created, group.started);
        terms.blocked_since = group.blocked_since;
        terms
    }

    pub(crate) fn as_job(&self, group: GroupId) -> Option<Job> {
        let group = &self.groups[group];
        let mut job = group.job()?.job.clone();
        job.terms = self.terms(group);
        Some(job)
    }

    pub(crate) fn as_pod_group(&self, group: GroupId) -> Option<PodGroup> {
        let group = Some(&self.groups[group]).filter(|group| group.kind == Kind::PodGroup)?;
        let mut stated = PodGroup::new(&group.name, group.stated_minimum);
        if let Some(details) = &group.details {
            stated.min_task_member = details.min_task_member.clone();
            stated.sub_groups = details.sub_groups.clone();
        }
        stated.terms = self.terms(group);
        Some(stated)
    }
}
