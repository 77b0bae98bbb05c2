//! The one place where a gang's minimums are resolved, for jobs and for pod groups.

use std::collections::HashMap;

use gangplank_model::{Job, Task};

/// The kind of object that states a minimum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A job as its author wrote it.
    Job,
    /// A job whose task minimums may have been filled in; see [`Job::defaulted`].
    DefaultedJob,
    /// A pod group.
    PodGroup,
}

impl Source {
    /// The source for a job.
    pub fn of(job: &Job) -> Self {
        if job.defaulted { Self::DefaultedJob } else { Self::Job }
    }
}

/// What [`Minimum::resolve`] needs to know of one task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskFacts {
    /// Its minimum, if one is set.
    pub minimum: Option<u32>,
    /// A job's replicas, or the pods that a pod group has of this task.
    pub pods: u32,
    /// Whether its dependencies are met.
    pub due: bool,
}

/// How many pods must start together.
///
/// ```
/// # use gangplank_validate::{Minimum, Source, TaskFacts};
/// let mut tasks = [TaskFacts { minimum: Some(3), pods: 5, due: true }];
/// let minimum = Minimum::resolve(Source::Job, 2, &mut tasks);
/// assert_eq!((minimum.total, minimum.raised), (3, true));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Minimum {
    /// The number of pods, over the tasks that are due.
    pub total: u32,
    /// Whether that is more than was stated, because the task minimums add up to more.
    pub raised: bool,
}

impl Minimum {
    /// Resolves a stated minimum against the tasks' own. For a job, a stated 0 is unset.
    ///
    /// Afterwards each task's `minimum` is the one that holds, and `due` says whether it counts.
    pub fn resolve(source: Source, stated: u32, tasks: &mut [TaskFacts]) -> Self {
        let is_job = source != Source::PodGroup;
        if is_job && stated == 0 {
            tasks.iter_mut().for_each(|task| task.minimum = task.minimum.or(Some(task.pods)));
            return Self { total: sum_of_minimums(tasks, true), raised: false };
        }
        if !is_job && tasks.iter().all(|task| task.pods == 0) {
            return Self { total: stated, raised: false };
        }
        if !is_job && stated < sum_of_minimums(tasks, true) {
            tasks.iter_mut().for_each(|task| task.due &= task.pods > 0);
        }
        let due = || tasks.iter().filter(|task| task.due);
        let least = sum_of_minimums(tasks, true);
        let most = if is_job { sum(due().map(|task| task.pods)) } else { u32::MAX };
        let filled_in = match source {
            Source::Job => false,
            Source::DefaultedJob => due().all(|task| task.minimum == Some(task.pods)),
            Source::PodGroup => due().all(|task| task.minimum.is_none_or(|set| task.pods <= set)),
        };
        if stated < least && filled_in {
            tasks.iter_mut().for_each(|task| task.minimum = None);
            return Self { total: stated, raised: false };
        }
        let total = stated.saturating_sub(sum_of_minimums(tasks, false)).min(most).max(least);
        Self { total, raised: stated < least }
    }

    /// Which pods make up the minimum: each task's own first, then the rest in the order given.
    ///
    /// Each entry of `batches` is a task's position and a number of its pods. That number is
    /// lowered to how many of them belong to the minimum.
    pub fn pick_members(self, tasks: &[TaskFacts], batches: &mut [(usize, u32)]) {
        let mut owed: Vec<_> =
            tasks.iter().map(|task| task.due.then_some(task.minimum.unwrap_or(0))).collect();
        let mut rest = self.total.saturating_sub(sum_of_minimums(tasks, true));
        for (task, pods) in batches {
            let Some(Some(owed)) = owed.get_mut(*task) else {
                *pods = 0;
                continue;
            };
            let own = (*pods).min(*owed);
            let filling = pods.saturating_sub(own).min(rest);
            *owed = owed.saturating_sub(own);
            rest = rest.saturating_sub(filling);
            *pods = own.saturating_add(filling);
        }
    }
}

fn sum(counts: impl Iterator<Item = u32>) -> u32 {
    counts.fold(0, u32::saturating_add)
}

fn sum_of_minimums(tasks: &[TaskFacts], due: bool) -> u32 {
    sum(tasks.iter().filter(|task| task.due == due).filter_map(|task| task.minimum))
}

/// How far one task of a job has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// Whether any of its pods is bound or has succeeded.
    pub begun: bool,
    /// How many of its pods run or have succeeded.
    pub ready: u32,
}

/// A job's tasks with their dependencies looked up, to tell which are due.
///
/// ```
/// # use gangplank_model::{Job, Task};
/// # use gangplank_validate::{Progress, Stages};
/// let job = Job::new("mpi")
///     .task(Task::new("worker", 4, Default::default()))
///     .task(Task::new("launcher", 1, Default::default()).depends_on("worker"));
/// let at_first = Stages::new(&job).facts(|_| Progress::default());
/// assert_eq!((at_first[0].due, at_first[1].due), (true, false));
/// ```
#[derive(Clone, Debug)]
pub struct Stages(Vec<Stage>);

#[derive(Clone, Debug)]
struct Stage {
    minimum: Option<u32>,
    replicas: u32,
    after: Vec<usize>,
    any: bool,
}

impl Stages {
    /// Reads a job's tasks. A dependency on an unknown task is left out.
    pub fn new(job: &Job) -> Self {
        let mut positions = HashMap::new();
        if job.tasks.iter().any(|task| !task.depends_on.is_empty()) {
            positions.extend(job.tasks.iter().map(|task| &task.name).zip(0usize..));
        }
        let stage = |task: &Task| Stage {
            minimum: stated_minimum(task),
            replicas: task.replicas,
            after: task.depends_on.iter().filter_map(|name| positions.get(name).copied()).collect(),
            any: task.any_dependency,
        };
        let mut stages: Vec<_> = job.tasks.iter().map(stage).collect();
        let links =
            stages.iter().enumerate().flat_map(|(at, s)| s.after.iter().map(move |&on| [at, on]));
        for linked in links.flatten().collect::<Vec<_>>() {
            let stage = &mut stages[linked];
            stage.minimum = stage.minimum.or(Some(stage.replicas));
        }
        Self(stages)
    }

    /// The facts of each task, given the progress of the task at each position.
    pub fn facts(&self, progress: impl Fn(usize) -> Progress) -> Vec<TaskFacts> {
        let met = |&on: &usize| progress(on).ready >= self.0[on].minimum.unwrap_or(0);
        let facts = |(at, stage): (usize, &Stage)| TaskFacts {
            minimum: stage.minimum,
            pods: stage.replicas,
            due: stage.after.iter().all(met)
                || (stage.any && stage.after.iter().any(met))
                || progress(at).begun,
        };
        self.0.iter().enumerate().map(facts).collect()
    }
}

pub(crate) fn stated_minimum(task: &Task) -> Option<u32> {
    let partitions = task.partitions.as_ref().filter(|partitions| partitions.min > 0);
    task.min_available.max(partitions.map(|p| p.min.saturating_mul(p.size)))
}
