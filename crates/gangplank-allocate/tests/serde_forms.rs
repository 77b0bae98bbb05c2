//! The stored forms of what the scheduler gives out. `SNAPSHOTS=overwrite` rewrites `golden/`.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::fmt::Debug;
use std::time::Duration;

use gangplank_allocate::{Config, Plan, PodEvent, Scheduler, Snapshot};
use gangplank_model::*;
use gangplank_resource::{ResourceName, Resources};
use serde::Serialize;
use serde::de::DeserializeOwned;
use snapbox::{Data, assert_data_eq, file};

fn pin<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T, golden: Data) {
    let json = serde_json::to_string_pretty(value).unwrap() + "\n";
    assert_eq!(&serde_json::from_str::<T>(&json).unwrap(), value);
    assert_data_eq!(json, golden.raw());
}

fn gpus(count: &str) -> Resources {
    format!("nvidia.com/gpu={count}").parse().unwrap()
}

/// A scheduler with one of everything, and the plan in which it binds, evicts and nominates.
fn busy() -> (Scheduler, Plan) {
    let mut scheduler = Scheduler::new(Config::default().preempt(true));
    let node = Node::new("n1", gpus("3")).devices(Devices::new(ResourceName::GPU));
    scheduler.upsert_node(&node).unwrap();
    scheduler.upsert_domain(&Domain::new("rack", 1).node("n1")).unwrap();
    scheduler.upsert_queue(&Queue::new("owed").guarantee("cpu=1".parse().unwrap())).unwrap();
    scheduler.upsert_budget(&DisruptionBudget::new("all", Selector::default(), 2));
    scheduler.submit(&Job::new("low").task(Task::new("worker", 1, gpus("2")))).unwrap();
    let _ = scheduler.cycle(Time::from_secs(0));

    scheduler
        .submit(&Job::new("high").priority(1).task(Task::new("worker", 1, gpus("2"))))
        .unwrap();
    scheduler.submit(&Job::new("vast").task(Task::new("worker", 1, gpus("4")))).unwrap();
    scheduler.upsert_group(&PodGroup::new("shared", 1).priority(2)).unwrap();
    scheduler.upsert_pod(&Pod::new("half", PodSpec::new(gpus("0.5"))).group("shared")).unwrap();
    let plan = scheduler.cycle(Time::from_secs(60));
    (scheduler, plan)
}

#[test]
fn a_plan_and_its_events() {
    let (_, plan) = busy();
    assert_eq!([plan.bindings().len(), plan.nominations().len(), plan.evictions().len()], [1; 3]);
    pin(&plan, file!["golden/plan.json"]);
    use PodEvent::{BindFailed, EvictionFailed, Failed, Gone, Running, Succeeded};
    let bind_failed = BindFailed { bar_node_for: Some(Duration::from_secs(30)) };
    pin(
        &[bind_failed, Running, Succeeded, Failed, EvictionFailed, Gone],
        file!["golden/events.json"],
    );
}

#[test]
fn statuses_and_an_explanation() {
    let (mut scheduler, _) = busy();
    let statuses = (scheduler.queue("owed"), scheduler.node("n1"), scheduler.status_changes());
    pin(&statuses, file!["golden/statuses.json"]);
    pin(&scheduler.explain("vast").unwrap(), file!["golden/explanation.json"]);
}

#[test]
fn a_snapshot_of_version_1_restores() {
    let (scheduler, _) = busy();
    pin(&scheduler.save(), file!["golden/snapshot-1.json"]);
    let stored = std::fs::read("tests/golden/snapshot-1.json").unwrap();
    let stored: Snapshot = serde_json::from_slice(&stored).unwrap();
    assert_eq!(stored.version, 1);
    assert_eq!(Scheduler::restore(&stored).unwrap().groups(), scheduler.groups());
}
