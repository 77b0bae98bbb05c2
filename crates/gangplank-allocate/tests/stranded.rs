//! Least-stranded placement, where it differs from `pack`.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use gangplank_allocate::{Config, Placement, Plan, Scheduler};
use gangplank_model::{
    Devices, Job, Node, NodeRules, NodeTerm, PodRules, PodSpec, Selector, Spread, Task, Time,
};
use gangplank_resource::Resources;

fn node(name: &str, allocatable: &str) -> Node {
    let allocatable: Resources = allocatable.parse().unwrap();
    let gpu = allocatable.iter().map(|(name, _)| name.clone()).find(|name| name.is_gpu());
    Node::new(name, allocatable).devices(Devices::new(gpu.unwrap()))
}

fn task(replicas: u32, request: &str) -> Task {
    Task::new("main", replicas, request.parse().unwrap())
}

/// The first cycle over jobs that have their turns in this order.
fn plan(placement: Placement, nodes: &[Node], tasks: &[Task]) -> Plan {
    let mut scheduler = Scheduler::new(Config::default().placement(placement));
    nodes.iter().for_each(|node| scheduler.upsert_node(node).unwrap());
    for (at, task) in tasks.iter().enumerate() {
        scheduler.submit(&Job::new(format!("job-{at}")).task(task.clone())).unwrap();
    }
    let plan = scheduler.cycle(Time::default());
    assert_eq!(scheduler.audit(), [""; 0]);
    plan
}

#[test]
fn it_starts_jobs_that_pack_strands() {
    for (case, nodes, requests) in [
        (
            "CPU is left beside GPUs",
            &["cpu=8,gpu=1", "cpu=16,gpu=1"][..],
            &["cpu=8", "cpu=8,gpu=1", "cpu=8,gpu=1"][..],
        ),
        (
            "memory is left beside GPUs",
            &["memory=8Gi,gpu=1", "memory=16Gi,gpu=1"],
            &["memory=8Gi", "memory=8Gi,gpu=1", "memory=8Gi,gpu=1"],
        ),
        ("gaps suit the pods to come", &["gpu=2"], &["gpu=0.4", "gpu=0.4", "gpu=0.6", "gpu=0.6"]),
        ("the odd GPU goes first", &["gpu=2", "gpu=3"], &["gpu=1", "gpu=2", "gpu=2"]),
    ] {
        for gpu in ["nvidia.com/gpu", "amd.com/gpu"] {
            let nodes = nodes.iter().zip(["a", "b"]);
            let nodes: Vec<_> =
                nodes.map(|(has, name)| node(name, &has.replace("gpu", gpu))).collect();
            let tasks: Vec<_> = requests.iter().map(|r| task(1, &r.replace("gpu", gpu))).collect();
            let started = [Placement::Pack, Placement::LeastStranded]
                .map(|placement| plan(placement, &nodes, &tasks).bindings().len());
            assert_eq!(started, [tasks.len() - 1, tasks.len()], "{case}, {gpu}");
        }
    }
}

#[test]
fn comparing_a_few_nodes_loses_no_preference_and_no_placement() {
    let zone = |at| if at < 90 { "a" } else { "b" };
    let like = |at| node(&format!("n{at:02}"), "nvidia.com/gpu=1").label("zone", zone(at));
    let nodes: Vec<_> = (0..100).map(like).collect();
    let spec = PodSpec::new("nvidia.com/gpu=1".parse().unwrap()).label("job", "x");
    let in_b = NodeTerm::new(Selector::default().equal("zone", "b"));
    let even = Spread::new(Selector::default().equal("job", "x"), "zone", 1);
    for (case, replicas, spec, expected_in_b) in [
        ("every node", 100, spec.clone(), 10),
        ("a preference", 10, spec.clone().node_rules(NodeRules::default().prefer(1, in_b)), 10),
        ("a spread", 8, spec.pod_rules(PodRules::default().spread(even)), 4),
    ] {
        let plan =
            plan(Placement::LeastStranded, &nodes, &[Task::with_spec("main", replicas, spec)]);
        let in_b = plan.bindings().iter().filter(|bound| bound.node.as_str() >= "n90").count();
        assert_eq!((plan.bindings().len(), in_b), (replicas as usize, expected_in_b), "{case}");
    }
}
