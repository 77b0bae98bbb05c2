//! The life of a job whose pods the scheduler creates.

use std::time::Duration;

use gangplank_allocate::{Error, EvictionCause, PodEvent, StartKind};
use gangplank_model::{Job, Node, OnPodLoss, Task, Time};

use super::{Scene, cpus, job};

const BIND_FAILED: PodEvent = PodEvent::BindFailed { bar_node_for: None };

#[test]
fn a_gang_gets_its_minimum_or_nothing() {
    for (nodes, minimum, plan, reasons) in [
        ([4, 4], 2, "a-w-0>n1 a-w-1>n2", ""),
        ([6, 2], 2, "", "Fragmented"),
        ([4, 2], 2, "", "InsufficientResources(cpu=2)"),
        ([6, 2], 1, "a-w-0>n1", ""),
    ] {
        Scene::new(&nodes)
            .submit(job("a", 2, 4).min_available(minimum))
            .plans(plan)
            .waits("a", reasons);
    }
}

#[test]
fn a_lost_pod_is_replaced_before_anything_else_starts() {
    for event in [BIND_FAILED, PodEvent::Failed, PodEvent::Gone] {
        let mut scene = Scene::new(&[4]);
        scene.submit(job("a", 2, 2)).plans("a-w-0>n1 a-w-1>n1");
        let first = scene.incarnations["a-w-1"];
        scene.submit(job("b", 1, 2).priority(9)).report("a-w-1", event).plans("a-w-1>n1");
        assert_eq!(scene.plan.starts().next().unwrap().0.kind, StartKind::Replace, "{event:?}");
        assert_eq!(scene.plan.broken(), ["a"], "{event:?}");
        assert_ne!(scene.incarnations["a-w-1"], first, "{event:?}");
    }
}

#[test]
fn a_late_report_never_frees_a_successor() {
    for event in [BIND_FAILED, PodEvent::Succeeded, PodEvent::Failed, PodEvent::Gone] {
        let mut scene = Scene::new(&[2]);
        scene.submit(job("a", 1, 2)).submit(job("b", 1, 2)).plans("a-w-0>n1");
        let first = scene.incarnations["a-w-0"];
        scene.report("a-w-0", PodEvent::Failed).fail_over().plans("a-w-0>n1");
        scene.scheduler.report("a-w-0", first, event);
        scene.report("unknown", event).plans("").waits("a", "");
    }
}

#[test]
fn a_late_report_never_frees_the_pod_of_a_job_submitted_again() {
    let mut scene = Scene::new(&[2]);
    scene.submit(job("a", 1, 2)).plans("a-w-0>n1");
    let first = scene.incarnations["a-w-0"];
    scene.report("a-w-0", PodEvent::Succeeded).scheduler.remove_group("a");
    scene.plans("").fail_over().submit(job("a", 1, 2)).plans("a-w-0>n1").submit(job("b", 1, 2));
    scene.scheduler.report("a-w-0", first, PodEvent::Succeeded);
    scene.plans("");
}

#[test]
fn a_node_is_barred_for_as_long_as_the_host_says() {
    let barring = PodEvent::BindFailed { bar_node_for: Some(Duration::from_mins(5)) };
    let mut scene = Scene::new(&[2, 4]);
    scene.submit(job("a", 1, 2)).plans("a-w-0>n1").report("a-w-0", barring).plans("a-w-0>n2");
    scene.report("a-w-0", barring).fail_over().plans("").waits("a", "PlacementRules");
    assert!(!scene.scheduler.waiting()[0].never_fits);
    assert_eq!(scene.scheduler.next_cycle(), Some(Time::from_secs(300)));
    scene.submit(job("b", 1, 2)).after(4).plans("b-w-0>n1").after(1).plans("a-w-0>n2");
}

#[test]
fn a_pod_that_succeeds_frees_its_room_and_still_counts() {
    let mut scene = Scene::new(&[4]);
    scene.submit(job("a", 2, 2)).submit(job("b", 1, 2)).plans("a-w-0>n1 a-w-1>n1");
    scene.report("a-w-0", PodEvent::Succeeded).plans("b-w-0>n1").waits("a", "");
    assert!(scene.plan.broken().is_empty());
    scene.report("a-w-0", PodEvent::Gone).report("b-w-0", PodEvent::Succeeded).plans("");
}

#[test]
fn room_on_any_of_several_freed_nodes_wakes_a_gang() {
    for ended in ["a-w-0 b-w-0", "b-w-0 a-w-0"] {
        let mut scene = Scene::new(&[1, 4]);
        scene.submit(job("a", 1, 1)).submit(job("b", 1, 4)).submit(job("c", 1, 4));
        scene.plans("a-w-0>n1 b-w-0>n2").report(ended, PodEvent::Succeeded).plans("c-w-0>n2");
    }
}

#[test]
fn a_job_that_restarts_releases_the_rest_and_keeps_its_age() {
    let mut scene = Scene::new(&[4]);
    scene.submit(job("old", 2, 2).on_pod_loss(OnPodLoss::Restart)).plans("old-w-0>n1 old-w-1>n1");
    scene.after(1).report("old-w-1", PodEvent::Failed);
    scene.fail_over().plans("old-w-0!n1");
    assert_eq!(scene.plan.evictions()[0].cause, EvictionCause::Restarted);
    scene.submit(job("new", 2, 2)).report("old-w-0", PodEvent::Gone).plans("old-w-0>n1 old-w-1>n1");
}

#[test]
fn a_job_that_restarts_keeps_running_above_its_minimum() {
    let mut scene = Scene::new(&[4]);
    scene.submit(job("a", 2, 2).min_available(1).on_pod_loss(OnPodLoss::Restart));
    scene.plans("a-w-0>n1 a-w-1>n1").report("a-w-1", PodEvent::Failed).plans("a-w-1>n1");
    assert!(scene.plan.broken().is_empty());
}

#[test]
fn a_job_scales() {
    let mut scene = Scene::new(&[6]);
    let sized = |replicas| job("a", replicas, 2).min_available(1);
    scene.submit(sized(1)).plans("a-w-0>n1").submit(sized(1)).plans("");
    scene.submit(sized(4)).plans("a-w-1>n1 a-w-2>n1");
    assert_eq!(scene.plan.starts().next().unwrap().0.kind, StartKind::Grow);
    scene.submit(sized(2)).plans("a-w-2!n1");
    assert_eq!(scene.plan.evictions()[0].cause, EvictionCause::Cancelled);
    scene.report("a-w-2", PodEvent::Gone).plans("");
    assert_eq!(scene.scheduler.pods("a").len(), 2);
}

#[test]
fn a_pod_that_is_scaled_away_and_back_is_placed_once_it_is_gone() {
    let mut scene = Scene::new(&[8]);
    let sized = |replicas| job("a", replicas, 2).min_available(1);
    scene.submit(sized(2)).plans("a-w-0>n1 a-w-1>n1").submit(sized(1)).plans("a-w-1!n1");
    scene.submit(sized(2)).plans("").report("a-w-1", PodEvent::Gone).plans("a-w-1>n1");
}

#[test]
fn a_cancelled_job_holds_its_room_until_its_pods_are_gone() {
    let mut scene = Scene::new(&[4]);
    scene.submit(job("a", 2, 2)).submit(job("b", 1, 4)).plans("a-w-0>n1 a-w-1>n1");
    scene.scheduler.remove_group("a");
    scene.fail_over().plans("b-w-0?n1 a-w-0!n1 a-w-1!n1").waits("b", "WaitingForRelease");
    scene
        .report("a-w-0", PodEvent::Gone)
        .plans("")
        .report("a-w-1", PodEvent::Gone)
        .plans("b-w-0>n1");
    assert!(scene.scheduler.group("a").is_none());
}

#[test]
fn a_stage_is_due_once_what_it_depends_on_runs() {
    let task = |name| Task::new(name, 1, cpus(1));
    for (any, after_one, after_both) in [(false, "", "j-c-0>n1"), (true, "j-c-0>n1", "")] {
        let mut last = task("c").depends_on("a").depends_on("b");
        last.any_dependency = any;
        let mut scene = Scene::new(&[4]);
        scene.submit(Job::new("j").task(task("a")).task(task("b")).task(last));
        scene.plans("j-a-0>n1 j-b-0>n1").plans("").waits("j", "");
        scene.report("j-a-0", PodEvent::Running).plans(after_one);
        scene.report("j-b-0", PodEvent::Succeeded).fail_over().plans(after_both);
    }
}

#[test]
fn a_later_stage_is_a_gang_of_its_own() {
    let second = Task::new("b", 2, cpus(2)).depends_on("a");
    let mut scene = Scene::new(&[4]);
    scene.submit(Job::new("j").task(Task::new("a", 1, cpus(1))).task(second)).plans("j-a-0>n1");
    scene.report("j-a-0", PodEvent::Running).plans("").waits("j", "InsufficientResources(cpu=1)");
    assert!(scene.plan.broken().is_empty());
    assert!(!scene.scheduler.waiting()[0].never_fits);
    scene.report("j-a-0", PodEvent::Succeeded).plans("j-b-0>n1 j-b-1>n1");
}

#[test]
fn a_plan_is_rejected_whole_or_by_group() {
    let mut scene = Scene::new(&[4]);
    scene.submit(job("a", 1, 2)).submit(job("b", 1, 2)).plans("a-w-0>n1 b-w-0>n1");
    let first = scene.plan.clone();
    scene.scheduler.reject(&first);
    scene.plans("a-w-0>n1 b-w-0>n1");
    scene.scheduler.reject_group(&scene.plan, "b");
    scene.plans("b-w-0>n1").scheduler.reject(&first);
    scene.plans("");
}

#[test]
fn a_job_is_refused_if_it_is_invalid_or_its_pod_names_are_taken() {
    let mut scene = Scene::new(&[4]);
    scene.submit(Job::new("a").task(Task::new("b-w", 1, cpus(1))));
    let before = scene.scheduler.save();
    assert!(matches!(scene.scheduler.submit(&job("a-b", 1, 1)), Err(Error::PodNameTaken { .. })));
    assert!(scene.scheduler.submit(&job("a", 1, 1).min_available(2)).is_err());
    assert!(scene.scheduler.submit(&job("huge", u32::MAX, 1)).is_err());
    assert_eq!(scene.scheduler.save(), before);
}

#[test]
fn a_job_without_a_time_is_as_old_as_its_first_cycle() {
    let mut scene = Scene::new(&[2]);
    scene.submit(job("x", 1, 2)).plans("x-w-0>n1").submit(job("b", 1, 2)).plans("");
    scene.after(1).submit(job("a", 1, 2)).submit(job("b", 1, 2)).plans("");
    scene.report("x-w-0", PodEvent::Succeeded).fail_over().plans("b-w-0>n1");
}

#[test]
fn a_job_that_shrinks_and_grows_again_gets_every_pod() {
    let elastic = |replicas| job("a", replicas, 1).min_available(1);
    let mut scene = Scene::new(&[3]);
    scene.submit(elastic(4)).plans("a-w-0>n1 a-w-1>n1 a-w-2>n1");
    scene.scheduler.upsert_node(&Node::new("n2", cpus(1))).unwrap();
    scene.plans("a-w-3>n2").submit(elastic(1)).plans("a-w-1!n1 a-w-2!n1 a-w-3!n2");
    scene.report("a-w-3 a-w-2 a-w-1", PodEvent::Gone).submit(elastic(2)).plans("a-w-1>n2");
}
