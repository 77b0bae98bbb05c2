//! Jobs, their tasks and the dependencies between them.

use gangplank_model::{Job, Partitions, Task};

use super::group::{check_task_count, warn_if_raised};
use super::pod::check_spec;
use super::{MAX_PODS, MAX_TASKS, check_resource_names, check_unique};
use crate::finding::{Code, Finding, Findings, Kind};
use crate::graph;
use crate::minimum::stated_minimum;
use crate::resolve::job::{first_gang, has_stages};

/// Checks a job. [`resolve_job`](crate::resolve_job) also works out its minimums.
///
/// ```
/// # use gangplank_model::Job;
/// # use gangplank_validate::{Code, check_job};
/// assert_eq!(check_job(&Job::new("empty"))[0].code, Code::NoTasks);
/// ```
pub fn check_job(job: &Job) -> Vec<Finding> {
    let mut findings = Findings::about_named(Kind::Job, &job.name);
    check_task_count(&mut findings, "tasks", job.tasks.len());
    if job.tasks.len() > MAX_TASKS {
        return findings.list;
    }
    if job.tasks.is_empty() {
        findings.add(Code::NoTasks, "tasks", "it has no tasks", "add one");
    }
    check_unique(&mut findings, "tasks", &job.tasks, |task| &task.name);
    let requests = job.tasks.iter().map(|task| &task.spec.request);
    check_resource_names(&mut findings, "tasks", requests.chain([&job.terms.min_resources]));
    for (at, task) in job.tasks.iter().enumerate() {
        check_task(&mut findings, at, task);
    }
    if has_stages(job) {
        check_dependencies(&mut findings, &job.tasks);
    }
    check_totals(&mut findings, job);
    findings.list
}

fn check_totals(findings: &mut Findings<'_>, job: &Job) {
    let replicas: u64 = job.tasks.iter().map(|task| u64::from(task.replicas)).sum();
    if replicas > MAX_PODS.into() {
        let message = format!("it has {replicas} pods, and the limit is {MAX_PODS}");
        findings.add(Code::LimitExceeded, "tasks", message, "lower the replicas");
    }
    let stated = job.min_available.unwrap_or(0);
    if u64::from(stated) > replicas {
        findings.add(
            Code::MinimumAboveReplicas,
            "minAvailable",
            format!("the minimum is {stated}, but the replicas add up to {replicas}"),
            format!("lower it to {replicas}, or add replicas"),
        );
    }
    let task_minimums: u64 = job.tasks.iter().filter_map(stated_minimum).map(u64::from).sum();
    if stated > 0 && (u64::from(stated) < task_minimums || has_stages(job)) {
        warn_if_raised(findings, "minAvailable", stated, first_gang(job).0);
    }
}

fn check_task(findings: &mut Findings<'_>, at: usize, task: &Task) {
    let Task { name, replicas, .. } = task;
    if let Some(minimum) = task.min_available.filter(|minimum| minimum > replicas) {
        findings.add(
            Code::MinimumAboveReplicas,
            format!("tasks[{at}].minAvailable"),
            format!("the minimum of task {name} is {minimum}, but its replicas are {replicas}"),
            format!("lower it to {replicas}, or add replicas"),
        );
    }
    if let Some(partitions) = &task.partitions {
        check_partitions(findings, at, task, partitions);
    }
    check_spec(findings, &format_args!("tasks[{at}].spec."), &task.spec);
}

fn check_partitions(findings: &mut Findings<'_>, at: usize, task: &Task, partitions: &Partitions) {
    let &Partitions { total, size, min, .. } = partitions;
    let Task { name, replicas, .. } = task;
    let field = |leaf: &str| format!("tasks[{at}].{leaf}");
    if size == 0 {
        let message = format!("the partition size of task {name} is 0");
        let fix = "set it to 1 or more";
        return findings.add(Code::MustBePositive, field("partitions.size"), message, fix);
    }
    let [all, least] = [total, min].map(|count| u64::from(count).saturating_mul(size.into()));
    if all != u64::from(*replicas) {
        findings.add(
            Code::PartitionMismatch,
            field("partitions"),
            format!(
                "its partitions make {total} x {size} = {all} pods, but task {name} has {replicas}"
            ),
            "make the replicas equal the number of partitions times their size",
        );
    }
    if min > total {
        findings.add(
            Code::PartitionMismatch,
            field("partitions.min"),
            format!("task {name} needs {min} partitions, but has {total}"),
            format!("lower it to {total}"),
        );
    }
    if let Some(minimum) = task.min_available.filter(|&set| min > 0 && u64::from(set) != least) {
        findings.add(
            Code::PartitionMismatch,
            field("minAvailable"),
            format!("the minimum of task {name} is {minimum}, but by its partitions it is {least}"),
            format!("remove it, or set it to {least}"),
        );
    }
}

fn check_dependencies(findings: &mut Findings<'_>, tasks: &[Task]) {
    const BREAK_IT: &str = "remove a dependency, so that one task can go first";
    let positions = graph::positions(tasks.iter().map(|task| &task.name), drop);
    let mut edges = vec![Vec::new(); tasks.len()];
    let mut last_named_by = vec![None; tasks.len()];
    for (at, Task { name, depends_on, .. }) in tasks.iter().enumerate() {
        for (entry, other) in depends_on.iter().enumerate() {
            let field = || format!("tasks[{at}].dependsOn[{entry}]");
            match positions.get(other.as_str()) {
                None => {
                    let message = format!("task {name} depends on {other}, which does not exist");
                    findings.add(
                        Code::UnknownDependency,
                        field(),
                        message,
                        "name a task of the job",
                    );
                }
                Some(&on) if last_named_by[on].replace(at) == Some(at) => {
                    let message = format!("task {name} names {other} twice");
                    findings.add(Code::RepeatedDependency, field(), message, "remove one");
                }
                Some(_) if other == name => {
                    let message = format!("task {name} depends on itself");
                    findings.add(Code::Cycle, field(), message, "remove that dependency");
                }
                Some(&on) => edges[at].push(on),
            }
        }
    }
    for cycle in graph::survey(&edges).cycles {
        let names = graph::name_some(cycle.iter().map(|&at| &tasks[at].name));
        let field = format!("tasks[{}].dependsOn", cycle[0]);
        findings.add(Code::Cycle, field, format!("tasks {names} depend on each other"), BREAK_IT);
    }
}
