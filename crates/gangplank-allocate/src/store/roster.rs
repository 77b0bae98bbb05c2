//! A group's pods counted by task and sub-group, against its resolved minimums.

use std::collections::BTreeMap;

use gangplank_model::{Name, Topology};
use gangplank_validate::{Minimum, Progress, Source, TaskFacts};
use smallvec::{SmallVec, smallvec};

use super::{Cohort, Details, Group, JobDetails, Status, Store};
use crate::ids::{CohortId, GroupId, append, few};

#[derive(Clone, Debug, Default)]
pub(crate) struct Roster {
    /// The tasks that the group names, then one for all other pods.
    pub tasks: SmallVec<[TaskFacts; 2]>,
    /// How many pods of each task count toward the minimum.
    pub placed: SmallVec<[u32; 2]>,
    pub minimum: Minimum,
    /// One for each cohort of the group.
    pub seats: SmallVec<[Seat; 2]>,
    pub policies: Vec<Policy>,
    /// The sub-groups, by policy and then by the values that tell them apart.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Seat {
    pub cohort: CohortId,
    pub task: usize,
    pub part: Option<usize>,
}

/// One way to form sub-groups.
#[derive(Clone, Debug)]
pub(crate) struct Policy {
    pub name: Name,
    pub size: u32,
    pub min_parts: u32,
    pub topology: Option<Topology>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub policy: usize,
    pub placed: u32,
    pub waiting: u32,
    /// How many more pods it needs to be whole.
    pub lacking: u32,
}

/// What a group still lacks of its minimum.
#[derive(Clone, Debug, Default)]
pub(crate) struct Owed {
    pub total: u32,
    pub tasks: SmallVec<[u32; 2]>,
    /// Whole sub-groups, by policy.
    pub parts: Vec<u32>,
}

impl Owed {
    #[inline]
    pub(crate) fn is_paid(&self) -> bool {
        self.total == 0 && self.tasks.iter().chain(&self.parts).all(|&owed| owed == 0)
    }
}

const UNNAMED_TASK: TaskFacts = TaskFacts { minimum: None, pods: 0, due: true };

impl Roster {
    #[inline]
    pub(crate) fn of(store: &Store, group: GroupId) -> Self {
        let mut roster = Self::default();
        roster.read(store, group, &store.groups[group].cohorts);
        roster
    }

    /// Makes it the roster of these cohorts of a group. It is large, so that costs less than a new one.
    #[inline]
    pub(crate) fn read(&mut self, store: &Store, group: GroupId, cohorts: &[CohortId]) {
        let group = &store.groups[group];
        self.seats.clear();
        self.tasks.clear();
        self.placed.clear();
        self.policies.clear();
        self.parts.clear();
        let seat = |&cohort: &CohortId| Seat { cohort, task: 0, part: None };
        append(&mut self.seats, cohorts.iter().map(seat));
        let source = match (group.job(), group.details.as_deref()) {
            (Some(job), _) => self.read_job(store, job),
            (None, details) => self.read_pod_group(store, details),
        };
        append(&mut self.placed, self.tasks.iter().map(|_| 0));
        for seat in &self.seats {
            self.placed[seat.task] += store.cohorts[seat.cohort].count_if(Status::is_placed);
        }
        self.minimum = Minimum::resolve(source, group.stated_minimum, &mut self.tasks);
        if let Some(details) = &group.details {
            self.read_parts(store, details);
        }
    }

    fn read_job(&mut self, store: &Store, job: &JobDetails) -> Source {
        let named = job.job.tasks.len();
        let mut progress: SmallVec<[_; 4]> = smallvec![Progress::default(); named + 1];
        for seat in &mut self.seats {
            let cohort = &store.cohorts[seat.cohort];
            seat.task = job.position(&cohort.task).unwrap_or(named);
            progress[seat.task].begun |= cohort.count_if(Status::is_placed) > 0;
            progress[seat.task].ready +=
                cohort.count(Status::Running) + cohort.count(Status::Succeeded);
        }
        self.tasks = job.stages.facts(|task| progress[task]).into();
        if self.seats.iter().any(|seat| seat.task == named) {
            self.tasks.push(TaskFacts { minimum: Some(0), ..UNNAMED_TASK });
        }
        Source::of(&job.job)
    }

    #[inline]
    fn read_pod_group(&mut self, store: &Store, details: Option<&Details>) -> Source {
        if let Some(Details { min_task_member: named, .. }) = details {
            let facts = |&least| TaskFacts { minimum: Some(least), ..UNNAMED_TASK };
            self.tasks.extend(named.values().map(facts));
            let names: SmallVec<[&Name; 4]> = named.keys().collect();
            for seat in &mut self.seats {
                let task = &store.cohorts[seat.cohort].task;
                seat.task = names.binary_search(&task).unwrap_or(names.len());
            }
        }
        self.tasks.push(UNNAMED_TASK);
        for seat in &self.seats {
            self.tasks[seat.task].pods += store.cohorts[seat.cohort].existing();
        }
        Source::PodGroup
    }

    fn read_parts(&mut self, store: &Store, details: &Details) {
        let job_tasks = details.job.as_ref().map_or(&[][..], |job| &job.job.tasks);
        if details.sub_groups.is_empty() && job_tasks.iter().all(|task| task.partitions.is_none()) {
            return;
        }
        self.policies.extend(details.sub_groups.iter().map(|policy| Policy {
            name: policy.name.clone(),
            size: policy.size,
            min_parts: policy.min_sub_groups,
            topology: policy.topology.clone(),
        }));
        // Every task of a job has a policy, so that both have one position.
        self.policies.extend(job_tasks.iter().zip(&self.tasks).map(|(task, facts)| {
            let stated = task.partitions.clone().unwrap_or_default();
            let min_parts = if facts.due && facts.minimum.is_some() { stated.min } else { 0 };
            let (name, size, topology) = (task.name.clone(), stated.size, stated.topology);
            Policy { name, size, min_parts, topology }
        }));
        let mut members: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (at, seat) in self.seats.iter().enumerate() {
            let cohort = &store.cohorts[seat.cohort];
            let partitioned = job_tasks.get(seat.task).is_some_and(|t| t.partitions.is_some());
            let by_index = partitioned.then(|| (seat.task, cohort.partition, Vec::new()));
            if let Some(key) = by_index.or_else(|| sub_group_by_labels(details, cohort)) {
                members.entry(key).or_default().push(at);
            }
        }
        for ((policy, ..), seats) in members {
            let (mut placed, mut waiting) = (0, 0);
            for at in seats {
                self.seats[at].part = Some(self.parts.len());
                let cohort = &store.cohorts[self.seats[at].cohort];
                placed += cohort.count_if(Status::is_placed);
                waiting += cohort.count_if(Status::is_waiting);
            }
            let lacking = self.policies[policy].size.saturating_sub(placed);
            self.parts.push(Part { policy, placed, waiting, lacking });
        }
    }

    /// The minimum of a task, if it is due.
    #[inline]
    pub(crate) fn task_minimum(&self, task: usize) -> u32 {
        self.tasks[task].minimum.filter(|_| self.tasks[task].due).unwrap_or(0)
    }

    #[inline]
    pub(crate) fn placed_total(&self) -> u32 {
        self.placed.iter().sum()
    }

    #[inline(always)]
    pub(crate) fn owed(&self) -> Owed {
        let of_task = |task| self.task_minimum(task).saturating_sub(self.placed[task]);
        let mut parts: Vec<_> = self.policies.iter().map(|policy| policy.min_parts).collect();
        for part in self.parts.iter().filter(|part| part.lacking == 0) {
            parts[part.policy] = parts[part.policy].saturating_sub(1);
        }
        Owed {
            total: self.minimum.total.saturating_sub(self.placed_total()),
            tasks: few((0..self.tasks.len()).map(of_task)),
            parts,
        }
    }

    /// The seats of due tasks that have pods still to be bound.
    #[inline]
    pub(crate) fn waiting_seats<'a>(&'a self, store: &'a Store) -> impl Iterator<Item = &'a Seat> {
        self.seats.iter().filter(|seat| {
            self.tasks[seat.task].due && store.cohorts[seat.cohort].count_if(Status::is_waiting) > 0
        })
    }

    /// The names of the tasks that a group names, in the order of [`Self::tasks`].
    pub(crate) fn task_names(group: &Group) -> impl Iterator<Item = &Name> {
        let of_job = group.job().into_iter().flat_map(|job| &job.job.tasks).map(|task| &task.name);
        of_job.chain(group.details.iter().flat_map(|details| details.min_task_member.keys()))
    }
}

type PartKey<'a> = (usize, u32, Vec<(usize, &'a Name)>);

fn sub_group_by_labels<'a>(details: &Details, cohort: &'a Cohort) -> Option<PartKey<'a>> {
    let labels = &cohort.spec.labels;
    let value = |key: &Name| labels.get(key).filter(|v| !v.is_empty()).map(|v| (v.len(), v));
    let suited = details.sub_groups.iter().enumerate().filter(|(_, p)| p.selector.matches(labels));
    suited
        .filter_map(|(at, p)| Some((at, 0, p.keys.iter().map(value).collect::<Option<_>>()?)))
        .next()
}
