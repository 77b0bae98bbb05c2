//! Groups whose pods the host creates and reports.

use gangplank_allocate::PodEvent;
use gangplank_model::{Blocker, Incarnation, Pod, PodGroup, PodPhase, PodSpec, Queue};

use super::{Scene, cpus, job, pod};

fn with_group(nodes: &[u32], group: PodGroup) -> Scene {
    let mut scene = Scene::new(nodes);
    scene.scheduler.upsert_group(&group).unwrap();
    scene
}

#[test]
fn pods_wait_for_their_group() {
    let mut scene = Scene::new(&[4]);
    scene.pods([pod("p", "g", 1)]).plans("").waits("g", "GroupNotFound");
    scene.scheduler.upsert_group(&PodGroup::new("g", 2)).unwrap();
    scene.plans("").waits("g", "NotEnoughMembers").pods([pod("q", "g", 1)]).plans("p>n1 q>n1");
}

#[test]
fn what_counts_toward_a_minimum() {
    let other = || pod("q", "g", 1);
    for (other, plan, reasons) in [
        (other().node("n1"), "p>n1", ""),
        (other().node("n1").phase(PodPhase::Succeeded), "p>n1", ""),
        (other().node("n1").phase(PodPhase::Failed), "", "NotEnoughMembers"),
        (other().node("n1").terminating(), "", "NotEnoughMembers"),
        (other().phase(PodPhase::Gated), "", "NotEnoughMembers"),
    ] {
        let mut scene = with_group(&[4], PodGroup::new("g", 2));
        scene.pods([pod("p", "g", 1), other]).plans(plan).waits("g", reasons);
    }
}

#[test]
fn a_stale_event_does_not_undo_a_binding() {
    let mut scene = with_group(&[2, 2], PodGroup::new("g", 1));
    scene.pods([pod("p", "g", 2)]).plans("p>n1").pods([pod("p", "g", 2)]).plans("");
    scene.pods([pod("p", "g", 2).incarnation(Incarnation(7))]).plans("p>n1");
    assert_eq!(scene.incarnations["p"], Incarnation(7));
}

#[test]
fn the_host_knows_best_where_a_pod_is() {
    let mut scene = with_group(&[2, 2], PodGroup::new("g", 1));
    scene.pods([pod("p", "g", 2)]).plans("p>n1").pods([pod("p", "g", 2).node("n2")]);
    scene.submit(job("a", 1, 2)).plans("a-w-0>n1");
}

#[test]
fn a_pod_that_arrives_before_its_node_holds_it() {
    let mut scene = Scene::new(&[]);
    scene.pods([Pod::new("foreign", PodSpec::new(cpus(3))).node("n1")]).submit(job("a", 1, 2));
    scene.scheduler.upsert_node(&gangplank_model::Node::new("n1", cpus(4))).unwrap();
    scene.plans("").waits("a", "InsufficientResources(cpu=1)");
    scene.report("foreign", PodEvent::Gone).plans("a-w-0>n1");
}

#[test]
fn a_nomination_holds_its_room_against_a_higher_priority() {
    let mut scene = with_group(&[4], PodGroup::new("g", 1));
    let leaving = Pod::new("leaving", PodSpec::new(cpus(2))).node("n1").terminating();
    scene.pods([leaving, pod("p", "g", 4)]).plans("p?n1").fail_over();
    scene.submit(job("a", 1, 2).priority(9)).plans("").waits("a", "InsufficientResources(cpu=2)");
    scene.report("leaving", PodEvent::Gone).plans("p>n1");
}

#[test]
fn a_withdrawal_outlives_its_pod_and_a_failover() {
    let mut scene = Scene::new(&[]);
    scene.pods([pod("p", "g", 1).nominated_node("n1")]).report("p", PodEvent::Gone);
    scene.fail_over().plans("p~n1");
}

#[test]
fn a_blocked_or_unsupported_group_holds_up_nobody() {
    let mut invalid = PodGroup::new("g", 1);
    invalid.terms.blocker = Some(Blocker::Invalid("why".into()));
    let mut claims = PodSpec::new(cpus(1));
    claims.unsupported = Some("resourceClaims".into());
    for (group, spec, reason) in [
        (invalid, PodSpec::new(cpus(1)), "Invalid"),
        (PodGroup::new("g", 1), claims, "Unsupported"),
    ] {
        let mut scene = with_group(&[1], group);
        scene.pods([Pod::new("p", spec).group("g")]).submit(job("z", 1, 1)).plans("z-w-0>n1");
        assert_eq!(scene.scheduler.waiting()[0].reasons[0].code().as_str(), reason);
    }
}

#[test]
fn min_resources_are_held_until_the_group_ends() {
    for (nodes, limit, reason) in
        [(8, 99, "InsufficientResources(cpu=1)"), (99, 8, "QueueCapability(cpu=1)")]
    {
        let mut scene = with_group(&[nodes], PodGroup::new("g", 1).min_resources(cpus(6)));
        scene.scheduler.upsert_queue(&Queue::default().capability(cpus(limit).into())).unwrap();
        scene
            .plans("")
            .waits("g", "NotEnoughMembers")
            .pods([pod("driver", "g", 1)])
            .plans("driver>n1");
        scene.submit(job("a", 1, 3)).fail_over().plans("").waits("a", reason);
        scene.pods([pod("executor", "g", 5)]).plans("executor>n1").waits("a", reason);
        scene.report("driver executor", PodEvent::Succeeded).plans("a-w-0>n1");
    }
}

#[test]
fn min_resources_that_can_never_fit_are_reported_without_pods() {
    let mut scene = with_group(&[4], PodGroup::new("g", 1).min_resources(cpus(6)));
    scene.plans("").waits("g", "NotEnoughMembers InsufficientResources(cpu=2)");
    assert!(scene.scheduler.waiting()[0].never_fits);
}
