//! How minimums are resolved: the rules as tables, then their laws over random jobs.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use gangplank_model::{Job, Partitions, Task};
use gangplank_resource::ResourceName;
use gangplank_validate::{Minimum, Progress, Source, Stages, TaskFacts, resolve_job};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn stated_and_task_minimums_resolve_to_one_total() {
    use Source::{DefaultedJob, Job, PodGroup};
    // Each task is its minimum and its pods. The outcome is the total, whether it was raised, and
    // whether the task minimums hold.
    let (elastic, full) = ([(Some(3), 5), (Some(2), 2)], [(Some(5), 5), (Some(2), 2)]);
    for (case, source, stated, tasks, outcome) in [
        ("unset", Job, 0, [(Some(3), 5), (None, 2)], (5, false, true)),
        ("at the sum", Job, 5, elastic, (5, false, true)),
        ("above the sum", Job, 6, elastic, (6, false, true)),
        ("only set minimums count", Job, 4, [(Some(3), 5), (None, 2)], (4, false, true)),
        ("below the sum", Job, 4, elastic, (5, true, true)),
        ("written in full", Job, 4, full, (7, true, true)),
        ("filled in", DefaultedJob, 4, full, (4, false, false)),
        ("stored, not filled in", DefaultedJob, 4, elastic, (5, true, true)),
        ("a group with no pods to spare", PodGroup, 4, full, (4, false, false)),
        ("a group with pods to spare", PodGroup, 4, elastic, (5, true, true)),
        ("a group with no pods", PodGroup, 4, [(Some(3), 0), (Some(2), 0)], (4, false, true)),
        ("a task with no pods yet", PodGroup, 4, [(Some(4), 4), (Some(1), 0)], (4, false, true)),
        ("a group that counts it", PodGroup, 5, [(Some(4), 4), (Some(1), 0)], (5, false, true)),
        ("a group short of pods", PodGroup, 9, [(None, 1), (None, 1)], (9, false, true)),
        ("no wrapping", Job, 0, [(None, u32::MAX), (None, 2)], (u32::MAX, false, true)),
    ] {
        let mut facts = tasks.map(|(minimum, pods)| TaskFacts { minimum, pods, due: true });
        let minimum = Minimum::resolve(source, stated, &mut facts);
        let hold =
            facts.iter().zip(tasks).all(|(now, (set, _))| set.is_none() || now.minimum == set);
        assert_eq!((minimum.total, minimum.raised, hold), outcome, "{case}");
    }
}

fn task(name: &str, replicas: u32, cpus: u32) -> Task {
    Task::new(name, replicas, format!("cpu={cpus}").parse().unwrap())
}

/// The minimum when each task has this many pods running.
fn gang(job: &Job, ready: &[u32]) -> (u32, Vec<TaskFacts>) {
    let progress = |at: usize| Progress { begun: ready[at] > 0, ready: ready[at] };
    let mut facts = Stages::new(job).facts(progress);
    let minimum = Minimum::resolve(Source::of(job), job.min_available.unwrap_or(0), &mut facts);
    (minimum.total, facts)
}

#[test]
fn a_task_counts_once_its_dependencies_run() {
    let job = |last: Task| {
        let last = last.depends_on("a").depends_on("b");
        Job::new("j").task(task("a", 4, 1).min_available(2)).task(task("b", 3, 1)).task(last)
    };
    let (all, any) = (job(task("c", 1, 1)), job(task("c", 1, 1).any_dependency()));
    for (case, job, ready, total) in [
        ("at first", &all, [0, 0, 0], 5),
        ("one of two met", &all, [2, 2, 0], 5),
        ("both met", &all, [2, 3, 0], 6),
        ("begun, and a dependency lost", &all, [1, 3, 1], 6),
        ("any: none met", &any, [1, 2, 0], 5),
        ("any: one met", &any, [2, 0, 0], 6),
        ("stated: less what is not due", &all.clone().min_available(7), [0, 0, 0], 6),
        ("stated: at most the due replicas", &all.clone().min_available(8), [0, 0, 0], 7),
        ("stated: at least the due minimums", &all.clone().min_available(1), [0, 0, 0], 5),
    ] {
        assert_eq!(gang(job, &ready).0, total, "{case}");
    }
}

#[test]
fn min_resources_take_task_minimums_then_priority_then_order() {
    let mut urgent = task("urgent", 2, 100);
    urgent.spec = (*urgent.spec).clone().priority(1).into();
    let tasks = [task("first", 2, 1), task("pinned", 2, 10).min_available(1), urgent];
    for (stated, cpus) in [(1, 10), (2, 110), (3, 210), (4, 211), (5, 212), (6, 222)] {
        let job = tasks.iter().cloned().fold(Job::new("j").min_available(stated), Job::task);
        let resources = resolve_job(&job).resolved.unwrap().group.terms.min_resources;
        assert_eq!(resources.to_string(), format!("cpu={cpus},pods={stated}"));
    }
}

#[test]
fn partitions_set_the_task_minimum_and_become_sub_groups() {
    let job = Job::new("j").task(task("a", 8, 1).partitions(Partitions::new(4, 2).min(3)));
    let group = resolve_job(&job).resolved.unwrap().group;
    assert_eq!((group.min_member, group.min_task_member["a"]), (6, 6));
    assert_eq!((group.sub_groups[0].size, group.sub_groups[0].min_sub_groups), (2, 3));
}

/// Valid jobs of up to four tasks, each with the pods that it has running.
fn job_in_progress() -> impl Strategy<Value = (Job, Vec<u32>)> {
    let one = (0..4u32, prop::option::of(0..5u32), any::<bool>(), 0..24usize, 0..4u32);
    (prop::collection::vec(one, 1..5), 0..9u32, any::<bool>()).prop_map(
        |(tasks, stated, stored)| {
            let (mut job, mut running) = (Job::new("j"), Vec::new());
            for (at, (replicas, minimum, partitioned, after, ready)) in
                tasks.into_iter().enumerate()
            {
                let mut task = task(&at.to_string(), replicas, 1);
                let minimum = minimum.map(|minimum| minimum.min(replicas));
                match minimum {
                    Some(min) if partitioned => {
                        task = task.partitions(Partitions::new(replicas, 1).min(min))
                    }
                    _ => task.min_available = minimum,
                }
                let earlier = (0..at).filter(|earlier| after < 8 && after >> earlier & 1 == 1);
                task.depends_on = earlier.map(|earlier| earlier.to_string().into()).collect();
                job = job.task(task);
                running.push(ready.min(replicas));
            }
            job.min_available = Some(stated.min(job.tasks.iter().map(|task| task.replicas).sum()));
            job.defaulted = stored;
            (job, running)
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_total_lies_between_the_due_minimums_and_replicas((job, ready) in job_in_progress()) {
        let (total, facts) = gang(&job, &ready);
        let due = || facts.iter().filter(|task| task.due);
        prop_assert!(due().filter_map(|task| task.minimum).sum::<u32>() <= total);
        prop_assert!(total <= due().map(|task| task.pods).sum());
    }

    #[test]
    fn the_corrected_job_means_the_same_and_needs_no_correction((job, ready) in job_in_progress()) {
        let resolved = resolve_job(&job).resolved.unwrap();
        prop_assert_eq!(gang(&resolved.job, &ready), gang(&job, &ready));
        let again = resolve_job(&resolved.job);
        let left_as_stored = job.defaulted && job.tasks.iter().any(|t| !t.depends_on.is_empty());
        prop_assert!(left_as_stored || again.findings.is_empty(), "{:?}", again.findings);
        prop_assert_eq!(again.resolved.unwrap(), resolved);
    }

    #[test]
    fn min_resources_cover_exactly_the_minimum((job, _) in job_in_progress()) {
        let group = resolve_job(&job).resolved.unwrap().group;
        let cpus = group.terms.min_resources.get(&ResourceName::CPU).units() / 1000;
        prop_assert_eq!(cpus, u64::from(group.min_member));
    }
}
