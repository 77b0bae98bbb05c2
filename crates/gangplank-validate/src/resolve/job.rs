//! From a job to the objects that follow from it.

use std::cmp::Reverse;

use gangplank_model::{Job, PodGroup, Selector, SubGroupPolicy, Task};
use gangplank_resource::Resources;
use serde::{Deserialize, Serialize};

use super::min_resources;
use crate::{Finding, Minimum, Progress, Source, Stages, TaskFacts, check_job};

/// The label by which a resolved group's sub-group policy selects a task's pods: the task's name.
pub const TASK_LABEL: &str = "volcano.sh/task-spec";
/// The label that tells a task's partitions apart: a pod's index divided by the partition size.
pub const PARTITION_LABEL: &str = "volcano.sh/partition-id";

/// What [`resolve_job`] found, and what the job means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct JobReport {
    /// Every error and warning.
    pub findings: Vec<Finding>,
    /// The objects that follow from the job, unless there is an error.
    pub resolved: Option<Resolved>,
}

/// A valid job with its minimums worked out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Resolved {
    /// The job with the minimums that hold written out. It schedules as the original does.
    pub job: Job,
    /// Its first gang, for a host that creates the pods itself and labels those of a partitioned
    /// task with [`TASK_LABEL`] and [`PARTITION_LABEL`].
    pub group: PodGroup,
}

/// Checks a job and, if it has no error, resolves its minimums.
///
/// ```
/// # use gangplank_model::{Job, Task};
/// let job = Job::new("mpi")
///     .task(Task::new("worker", 4, "cpu=8".parse()?))
///     .task(Task::new("launcher", 1, "cpu=1".parse()?).depends_on("worker"));
/// let group = gangplank_validate::resolve_job(&job).resolved.unwrap().group;
/// assert_eq!((group.min_member, group.min_task_member["launcher"]), (4, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn resolve_job(job: &Job) -> JobReport {
    let findings = check_job(job);
    let valid = !findings.iter().any(Finding::is_error);
    let resolved = valid.then(|| Resolved { job: corrected(job), group: group_of(job) });
    JobReport { findings, resolved }
}

pub(crate) fn has_stages(job: &Job) -> bool {
    job.tasks.iter().any(|task| !task.depends_on.is_empty())
}

pub(crate) fn first_gang(job: &Job) -> (Minimum, Vec<TaskFacts>) {
    gang_at(job, Progress::default())
}

fn gang_at(job: &Job, progress: Progress) -> (Minimum, Vec<TaskFacts>) {
    let mut tasks = Stages::new(job).facts(|_| progress);
    (Minimum::resolve(Source::of(job), job.min_available.unwrap_or(0), &mut tasks), tasks)
}

fn corrected(job: &Job) -> Job {
    let mut corrected = job.clone();
    // Its task minimums may give way in one stage and hold in the next, which no numbers can say.
    if job.defaulted && has_stages(job) {
        return corrected;
    }
    let (whole, facts) = gang_at(job, Progress { begun: true, ready: 0 });
    corrected.min_available = Some(whole.total);
    for (task, facts) in corrected.tasks.iter_mut().zip(facts) {
        task.min_available = facts.minimum;
        if let (None, Some(partitions)) = (facts.minimum, &mut task.partitions) {
            partitions.min = 0;
        }
    }
    corrected
}

fn group_of(job: &Job) -> PodGroup {
    let (minimum, facts) = first_gang(job);
    let mut group = PodGroup::new(&job.name, minimum.total);
    let tasks = || job.tasks.iter().zip(&facts);
    group.min_task_member =
        tasks().filter_map(|(task, facts)| Some((task.name.clone(), facts.minimum?))).collect();
    group.sub_groups = tasks().filter_map(|(task, facts)| sub_groups_of(task, facts)).collect();
    group.terms = job.terms.clone();
    group.terms.min_resources = resources_of(job, minimum, &facts);
    group
}

fn resources_of(job: &Job, minimum: Minimum, facts: &[TaskFacts]) -> Resources {
    let mut members: Vec<_> = job.tasks.iter().map(|task| task.replicas).enumerate().collect();
    members.sort_by_key(|&(at, _)| Reverse(job.tasks[at].spec.priority));
    minimum.pick_members(facts, &mut members);
    let members = members.iter().map(|&(at, count)| (&*job.tasks[at].spec, count));
    min_resources(members, &job.terms.min_resources)
}

fn sub_groups_of(task: &Task, facts: &TaskFacts) -> Option<SubGroupPolicy> {
    let partitions = task.partitions.as_ref()?;
    let required = facts.due && facts.minimum.is_some();
    let mut policy = SubGroupPolicy::new(&task.name, partitions.size)
        .selector(Selector::default().equal(TASK_LABEL, &task.name))
        .key(PARTITION_LABEL)
        .min_sub_groups(if required { partitions.min } else { 0 });
    policy.topology = partitions.topology.clone();
    Some(policy)
}
