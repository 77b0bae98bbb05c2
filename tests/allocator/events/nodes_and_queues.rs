//! Nodes, devices, domains and queues that change under running and waiting work.

use gangplank_allocate::{PodEvent, QueueCondition};
use gangplank_model::{
    Devices, Domain, Job, Node, NodeRules, Pod, PodGroup, PodSpec, Queue, Taint, TaintEffect, Task,
    Topology, Within,
};
use gangplank_resource::ResourceName;

use super::{Scene, cpus, job, pod};

#[test]
fn a_change_to_a_node_wakes_the_groups_that_it_blocked() {
    let good = Node::new("n1", cpus(4));
    for (bad, reason, never_fits) in [
        (Node::new("n1", cpus(3)), "InsufficientResources(cpu=1)", true),
        (good.clone().taint(Taint::new("k", "", TaintEffect::Forbid)), "NoMatchingNodes", true),
        (good.clone().cordoned(true), "NoMatchingNodes", false),
        (good.clone().ready(false), "NoMatchingNodes", false),
    ] {
        let mut scene = Scene::new(&[]);
        scene.scheduler.upsert_node(&bad).unwrap();
        scene.submit(job("a", 1, 4)).plans("").waits("a", reason);
        assert_eq!(scene.scheduler.waiting()[0].never_fits, never_fits, "{bad:?}");
        scene.scheduler.upsert_node(&good).unwrap();
        scene.plans("a-w-0>n1").scheduler.upsert_node(&bad).unwrap();
        scene.plans("").waits("a", "");
    }
}

#[test]
fn a_lost_node_fails_its_pods() {
    let mut scene = Scene::new(&[2, 2]);
    scene.submit(job("a", 2, 2)).plans("a-w-0>n1 a-w-1>n2").scheduler.remove_node("n2");
    scene.plans("").waits("a", "InsufficientResources(cpu=2)");
    assert_eq!(scene.plan.broken(), ["a"]);
    assert!(scene.plans("").plan.broken().is_empty());
    scene.scheduler.upsert_node(&Node::new("n3", cpus(2))).unwrap();
    scene.plans("a-w-1>n3");
}

#[test]
fn a_replacement_rejoins_its_domain() {
    let mut scene = Scene::new(&[2, 2, 2]);
    scene
        .submit(job("a", 2, 2).topology(Topology::hard(Within::Tier(1))))
        .plans("")
        .waits("a", "Topology");
    let rack = Domain::new("r1", 1).node("n2").node("n3").node("n4");
    scene.scheduler.upsert_domain(&rack).unwrap();
    scene.scheduler.upsert_domain(&Domain::new("r2", 1).node("n1")).unwrap();
    scene.plans("a-w-0>n2 a-w-1>n3").scheduler.remove_node("n3");
    scene
        .plans("")
        .waits("a", "Topology")
        .scheduler
        .upsert_node(&Node::new("n4", cpus(9)))
        .unwrap();
    scene.plans("a-w-1>n4");
}

#[test]
fn a_change_to_a_queue_wakes_the_groups_that_it_blocked() {
    let q = || Queue::new("q");
    let other = || Queue::new("other");
    for (bad, good, reason) in [
        (q().open(false), q(), "QueueClosed"),
        (q().capability(cpus(3).into()), q().capability(cpus(4).into()), "QueueCapability(cpu=1)"),
        (q().max_running_groups(0), q().max_running_groups(1), "QueueGroupLimit"),
        (q().parent("missing"), Queue::new("missing"), "QueueNotFound"),
        (other().parent("q"), other(), "QueueNotLeaf"),
        (other().guarantee(cpus(1)), other(), "GuaranteedToOthers(cpu=1)"),
        (
            Queue::new("root").capability(cpus(0).into()),
            Queue::new("root"),
            "QueueCapability(cpu=4)",
        ),
    ] {
        let mut scene = Scene::new(&[4]);
        scene.submit(job("a", 2, 2).queue("q")).plans("").waits("a", "QueueNotFound");
        [q(), bad].iter().for_each(|queue| scene.scheduler.upsert_queue(queue).unwrap());
        scene.plans("").waits("a", reason).scheduler.upsert_queue(&good).unwrap();
        scene.plans("a-w-0>n1 a-w-1>n1");
    }
}

#[test]
fn what_a_queue_holds_follows_it_and_outlives_it() {
    let mut scene = Scene::new(&[8]);
    let capped = Queue::new("team").capability(cpus(4).into());
    for queue in [capped, Queue::new("q"), Queue::new("r").parent("team")] {
        scene.scheduler.upsert_queue(&queue).unwrap();
    }
    scene.submit(job("a", 1, 3).queue("q")).plans("a-w-0>n1").scheduler.remove_queue("q");
    scene.plans("").scheduler.upsert_queue(&Queue::new("q").parent("team")).unwrap();
    scene.submit(job("b", 1, 2).queue("r")).plans("").waits("b", "QueueCapability(cpu=1)");
    scene.scheduler.upsert_queue(&Queue::new("q")).unwrap();
    scene.plans("b-w-0>n1");
}

#[test]
fn guarantees_beyond_the_cluster_are_scaled_down() {
    let mut scene = Scene::new(&[8]);
    for (name, guarantee) in [("q", 12), ("r", 4)] {
        scene.scheduler.upsert_queue(&Queue::new(name).guarantee(cpus(guarantee))).unwrap();
    }
    scene.submit(job("a", 4, 2).min_available(1).queue("q")).plans("a-w-0>n1 a-w-1>n1 a-w-2>n1");
    let status = scene.scheduler.queue("q").unwrap();
    assert_eq!(status.guaranteed, cpus(6));
    let unmet = |condition: &_| matches!(condition, QueueCondition::GuaranteeUnmet { shortfall, .. } if *shortfall == cpus(6));
    assert!(status.conditions.iter().any(unmet));
}

#[test]
fn cordoned_nodes_are_no_way_round_a_guarantee() {
    let mut rules = NodeRules::default();
    rules.enters_cordoned = true;
    let spec = PodSpec::new(cpus(4)).node_rules(rules);
    let mut scene = Scene::new(&[4]);
    scene.scheduler.upsert_node(&Node::new("n2", cpus(4)).cordoned(true)).unwrap();
    scene.scheduler.upsert_queue(&Queue::new("q").guarantee(cpus(2))).unwrap();
    scene.scheduler.upsert_group(&PodGroup::new("a", 2)).unwrap();
    scene.pods(["a-0", "a-1"].map(|name| Pod::new(name, spec.clone()).group("a")));
    scene.plans("").waits("a", "GuaranteedToOthers(cpu=2)").scheduler.remove_queue("q");
    scene.plans("a-0>n1 a-1>n2");
}

#[test]
fn a_guarantee_that_is_used_on_a_cordoned_node_frees_the_others() {
    let mut rules = NodeRules::default().select("kind", "spare");
    rules.enters_cordoned = true;
    let mut scene = Scene::new(&[4]);
    let spare = Node::new("n2", cpus(4)).label("kind", "spare").cordoned(true);
    scene.scheduler.upsert_node(&spare).unwrap();
    scene.scheduler.upsert_queue(&Queue::new("x").guarantee(cpus(4))).unwrap();
    scene.submit(job("a", 1, 4)).plans("").waits("a", "GuaranteedToOthers(cpu=4)");
    let task = Task::with_spec("w", 1, PodSpec::new(cpus(4)).node_rules(rules));
    scene.submit(Job::new("b").queue("x").task(task)).plans("b-w-0>n2 a-w-0>n1");
}

#[test]
fn a_gang_that_tolerates_cordons_starts_once_the_guarantee_is_used() {
    let mut rules = NodeRules::default();
    rules.enters_cordoned = true;
    let mut scene = Scene::new(&[2]);
    scene.scheduler.upsert_node(&Node::new("n2", cpus(2)).cordoned(true)).unwrap();
    scene.scheduler.upsert_queue(&Queue::new("x").guarantee(cpus(1))).unwrap();
    let task = Task::with_spec("w", 2, PodSpec::new(cpus(1)).node_rules(rules));
    scene.submit(Job::new("a").task(task)).submit(job("b", 1, 1).queue("x"));
    scene.plans("b-w-0>n1 a-w-0>n1 a-w-1>n2");
}

#[test]
fn a_group_in_a_parent_queue_is_not_hopeless_for_a_childs_guarantee() {
    let mut scene = Scene::new(&[4]);
    for queue in [Queue::new("parent"), Queue::new("child").parent("parent").guarantee(cpus(2))] {
        scene.scheduler.upsert_queue(&queue).unwrap();
    }
    scene.submit(job("a", 1, 4).queue("parent")).plans("").waits("a", "QueueNotLeaf");
    assert!(!scene.scheduler.waiting()[0].never_fits);
}

#[test]
fn a_pod_on_an_overcommitted_node_does_not_make_its_group_hopeless() {
    let mut scene = Scene::new(&[2, 2, 2]);
    scene.scheduler.upsert_queue(&Queue::new("q").guarantee(cpus(2))).unwrap();
    scene.scheduler.upsert_group(&PodGroup::new("a", 2)).unwrap();
    scene.scheduler.upsert_group(&PodGroup::new("b", 1)).unwrap();
    let foreign = Pod::new("foreign", PodSpec::new(cpus(2))).node("n1");
    scene.pods([foreign, pod("a-0", "a", 2).node("n1"), pod("a-1", "a", 2)]);
    scene.pods([pod("b-0", "b", 2).node("n2")]).plans("").waits("a", "GuaranteedToOthers(cpu=2)");
    assert!(!scene.scheduler.waiting()[0].never_fits);
    scene.report("b-0", PodEvent::Gone).plans("a-1>n2");
}

#[test]
fn a_part_of_a_gpu_needs_one_healthy_device() {
    let part = |name, gpu: &str| {
        Job::new(name).task(Task::new("w", 1, format!("nvidia.com/gpu={gpu}").parse().unwrap()))
    };
    let node = |unhealthy: &[u8]| {
        let devices = Devices::new(ResourceName::GPU).unhealthy(unhealthy.iter().copied());
        Node::new("n1", "nvidia.com/gpu=2".parse().unwrap()).devices(devices)
    };
    let devices = |scene: &Scene| Vec::from(scene.plan.bindings()[0].devices);
    let mut scene = Scene::new(&[]);
    scene.scheduler.upsert_node(&node(&[0])).unwrap();
    assert_eq!(devices(scene.submit(part("a", "0.6")).plans("a-w-0>n1")), [1]);
    scene.submit(part("b", "0.6")).plans("").scheduler.upsert_node(&node(&[])).unwrap();
    assert_eq!(devices(scene.plans("b-w-0>n1")), [0]);
    scene.submit(part("c", "0.5")).fail_over().plans("").waits("c", "Fragmented");
    assert_eq!(
        scene.scheduler.queue("default").unwrap().allocated.to_string(),
        "nvidia.com/gpu=1200m,pods=2"
    );
    assert_eq!(devices(scene.report("a-w-0", PodEvent::Succeeded).plans("c-w-0>n1")), [1]);
}
