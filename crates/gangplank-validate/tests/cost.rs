//! Large inputs are answered without recursion or memory for each pod, and valid ones are free.

use allocation_counter::measure;
use gangplank_model::{
    Devices, Domain, Job, Node, Pod, PodGroup, PodRules, PodSpec, Queue, Selector, Spread, Task,
};
use gangplank_resource::{ResourceName, Resources};
use gangplank_validate::*;

fn chain(length: usize) -> Job {
    (0..length).fold(Job::new("chain"), |job, at| {
        let task = Task::new(at.to_string(), 1, Resources::new());
        job.task(if at + 1 < length { task.depends_on((at + 1).to_string()) } else { task })
    })
}

fn codes(findings: &[Finding]) -> Vec<Code> {
    findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn the_longest_chain_of_tasks_resolves() {
    let group = resolve_job(&chain(MAX_TASKS)).resolved.unwrap().group;
    assert_eq!((group.min_member, group.min_task_member.len()), (1, MAX_TASKS));
    assert_eq!(codes(&check_job(&chain(MAX_TASKS + 1))), [Code::LimitExceeded]);
}

#[test]
fn the_longest_cycle_of_tasks_is_one_short_finding() {
    let mut job = chain(MAX_TASKS);
    job.tasks[MAX_TASKS - 1].depends_on.push("0".into());
    let findings = check_job(&job);
    assert_eq!(codes(&findings), [Code::Cycle]);
    assert!(findings[0].message.len() < 100, "{}", findings[0].message);
}

#[test]
fn replicas_cost_no_memory() {
    for (replicas, valid) in [(MAX_PODS, true), (MAX_PODS + 1, false), (2_000_000_000, false)] {
        let job = Job::new("wide").task(Task::new("a", replicas, Resources::new()));
        let heap = measure(|| assert_eq!(resolve_job(&job).resolved.is_some(), valid));
        assert!(heap.bytes_total < 10_000, "{replicas}: {heap:?}");
    }
}

#[test]
fn trees_are_refused_just_past_their_deepest_level() {
    for (levels, too_deep) in [(MAX_DEPTH, 0), (MAX_DEPTH + 1, 1), (50_000, 50_000 - MAX_DEPTH)] {
        let below = |at: usize| if at == 1 { Queue::ROOT.into() } else { (at - 1).to_string() };
        let queue = |at: usize| Queue::new(at.to_string()).parent(below(at));
        let queues: Vec<_> = (1..=levels).map(queue).chain([Queue::new(Queue::ROOT)]).collect();
        let domain = |at: usize| match Domain::new(at.to_string(), at as u32) {
            lowest if at == 1 => lowest,
            domain => domain.child(below(at)),
        };
        let domains: Vec<_> = (1..=levels).map(domain).collect();
        let without_root = check_queue_tree(&queues[..levels]);
        for findings in [check_queue_tree(&queues), without_root, check_domain_tree(&domains)] {
            assert_eq!(codes(&findings), vec![Code::LimitExceeded; too_deep]);
        }
    }
}

#[test]
fn checking_a_valid_object_allocates_nothing() {
    let resources: Resources =
        "cpu=8,memory=1Gi,nvidia.com/gpu=2,example.com/nic=1".parse().unwrap();
    let rules = PodRules::default().spread(Spread::new(Selector::default(), "zone", 1));
    let pod = Pod::new("p", PodSpec::new(resources.clone()).pod_rules(rules));
    let node = Node::new("n", resources.clone()).devices(Devices::new(ResourceName::GPU));
    let group = PodGroup::new("g", 2).min_task_member("a", 1).min_resources(resources.clone());
    let queue = Queue::new("q").guarantee(resources.clone()).deserved(resources.clone());
    let task = |name| Task::new(name, 2, resources.clone()).min_available(1);
    let job = Job::new("j").min_available(3).task(task("a")).task(task("b"));
    let heap = measure(|| {
        let (pod, spec) = (check_pod(&pod), check_pod_spec(&pod.spec));
        let rest = [check_node(&node), check_group(&group), check_queue(&queue), check_job(&job)];
        assert!([pod, spec].iter().chain(&rest).all(Vec::is_empty));
    });
    assert_eq!(heap.count_total, 0);
}
