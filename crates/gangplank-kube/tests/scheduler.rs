//! Manifests into a scheduler, and its answers back as conditions and events.
#![allow(clippy::unwrap_used)]

use gangplank_allocate::Scheduler;
use gangplank_kube::{Reader, status};
use gangplank_model::{Job, Node, Queue, Task, Time};

fn with_one_node() -> Scheduler {
    let mut scheduler = Scheduler::default();
    scheduler.upsert_node(&Node::new("n1", "cpu=4".parse().unwrap())).unwrap();
    scheduler
}

fn gang(replicas: u32) -> Job {
    Job::new("a").task(Task::new("worker", replicas, "cpu=4".parse().unwrap()))
}

/// The type and reason of each event since the last call.
fn events(scheduler: &mut Scheduler) -> Vec<(&'static str, &'static str)> {
    let _ = scheduler.cycle(Time::default());
    let changes = scheduler.status_changes();
    let events = changes.iter().flat_map(|change| status::events(scheduler, change));
    events.map(|event| (event.type_, event.reason)).collect()
}

#[test]
fn a_cluster_is_planned_under_the_names_of_its_manifests() {
    let manifest = "
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: j, namespace: ml}
spec:
  tasks:
  - {name: w, replicas: 2, template: &t {spec: {containers: [{resources: {limits: {cpu: 1}}}]}}}
  - {name: later, replicas: 1, dependsOn: {name: [w]}, template: *t}
";
    let mut reader = Reader::new();
    reader.read("job.yaml", manifest.as_bytes()).unwrap();
    let (mut cluster, mut scheduler) = (reader.finish(), with_one_node());
    cluster.load_into(&mut scheduler);
    let plan = scheduler.cycle(cluster.now);
    let bound = Vec::from_iter(plan.bindings().iter().map(|binding| binding.pod.as_str()));
    assert_eq!(bound, ["ml/j-w-0", "ml/j-w-1"]);
}

#[test]
fn a_groups_conditions_and_events_follow_its_wait() {
    let mut scheduler = with_one_node();
    scheduler.submit(&gang(2)).unwrap();
    assert_eq!(events(&mut scheduler), [("Warning", "Unschedulable")]);
    assert_eq!(events(&mut scheduler), []);
    let waiting = scheduler.waiting().remove(0);
    let [unschedulable, scheduled] = status::group_conditions(Some(&waiting));
    assert_eq!(
        (unschedulable.status, unschedulable.reason, scheduled.status),
        ("True", "InsufficientResources", "False")
    );
    let pod = status::pod_condition(&waiting);
    assert_eq!((pod.type_, pod.status, pod.reason), ("PodScheduled", "False", "Unschedulable"));
    assert_eq!(pod.message, waiting.to_string());

    scheduler.upsert_node(&Node::new("n2", "cpu=4".parse().unwrap())).unwrap();
    assert_eq!(events(&mut scheduler), [("Normal", "Scheduled")]);
    assert_eq!(status::group_conditions(None).map(|condition| condition.status), ["False", "True"]);
}

#[test]
fn an_unmet_guarantee_is_an_event_until_it_clears() {
    let mut scheduler = with_one_node();
    let queue = |guarantee: &str| Queue::new("q").guarantee(guarantee.parse().unwrap());
    scheduler.upsert_queue(&queue("cpu=9")).unwrap();
    assert_eq!(events(&mut scheduler), [("Warning", "GuaranteeUnmet")]);
    scheduler.upsert_queue(&queue("cpu=1")).unwrap();
    assert_eq!(events(&mut scheduler), [("Normal", "ConditionsCleared")]);
}

#[test]
fn a_condition_stays_within_a_kilobyte_of_json() {
    for filler in ["q", "\"", "\u{1}", "🚀"] {
        let mut scheduler = with_one_node();
        scheduler.submit(&gang(1).queue(filler.repeat(5000))).unwrap();
        let _ = scheduler.cycle(Time::default());
        let [condition, _] = status::group_conditions(scheduler.waiting().first());
        let bytes = serde_json::to_vec(&condition).unwrap().len();
        assert!((800..=1000).contains(&bytes), "{filler:?}: {bytes}");
    }
}
