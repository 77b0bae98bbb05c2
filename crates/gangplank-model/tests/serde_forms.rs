//! The stored form of every model type, with every field and variant in use.
//!
//! Hosts keep these forms in databases. `SNAPSHOTS=overwrite` rewrites the files in `golden/`.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::fmt::Debug;
use std::time::Duration;

use gangplank_model::*;
use gangplank_resource::{ResourceName, Resources};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use snapbox::{Data, assert_data_eq, file};

fn pin<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T, golden: Data) {
    let json = serde_json::to_string_pretty(value).unwrap() + "\n";
    assert_eq!(&serde_json::from_str::<T>(&json).unwrap(), value);
    assert_data_eq!(json, golden.raw());
    let form = serde_json::to_value(value).unwrap();
    for (path, changed) in with_a_stray_field(&form) {
        assert!(serde_json::from_value::<T>(changed).is_err(), "{path} takes unknown fields");
    }
}

/// A copy of the value for each object in it, in which that object has one more field.
fn with_a_stray_field(value: &Value) -> Vec<(String, Value)> {
    let (mut copies, mut paths) = (Vec::new(), vec![String::new()]);
    while let Some(path) = paths.pop() {
        let mut copy = value.clone();
        match copy.pointer_mut(&path).unwrap() {
            Value::Array(items) => paths.extend((0..items.len()).map(|at| format!("{path}/{at}"))),
            Value::Object(fields) => {
                paths.extend(fields.keys().map(|key| format!("{path}/{}", key.replace('/', "~1"))));
                // No map of labels, counts or amounts can hold a list, so those refuse it too.
                fields.insert("stray".into(), json!([]));
                copies.push((path, copy));
            }
            _ => {}
        }
    }
    copies
}

fn resources(text: &str) -> Resources {
    text.parse().unwrap()
}

fn peers() -> Selector {
    Selector::default().equal("job", "train")
}

#[test]
fn node() {
    let node = Node::new("n1", resources("cpu=63500m,memory=1.5Ti,nvidia.com/gpu=8"))
        .label("zone", "a")
        .taint(Taint::new("spot", "", TaintEffect::Avoid))
        .taint(Taint::new("gpu", "a100", TaintEffect::Forbid))
        .taint(Taint::new("broken", "", TaintEffect::Expel))
        .cordoned(true)
        .devices(Devices::new(ResourceName::GPU).unhealthy([3]));
    pin(&node, file!["golden/node.json"]);
}

#[test]
fn queue() {
    let queue = Queue::new("research")
        .parent("lab")
        .capability("cpu=64,nvidia.com/gpu=0".parse().unwrap())
        .max_running_groups(4)
        .guarantee(resources("cpu=8"))
        .deserved(resources("cpu=16"))
        .weight(3)
        .priority(-1)
        .reclaimable(false);
    pin(&queue, file!["golden/queue.json"]);
}

#[test]
fn domain_and_budget() {
    let domain =
        Domain::new("block", 2).tier_name("spine").node("n1").select(peers()).child("rack");
    pin(&domain, file!["golden/domain.json"]);
    let mut budget = DisruptionBudget::new("servers", peers(), 1).namespace("lab");
    budget.disrupted.push("server-0".into());
    pin(&budget, file!["golden/budget.json"]);
}

#[test]
fn job() {
    let partitions = Partitions::new(2, 4).min(1).topology(Topology::hard(Within::Tier(1)));
    let task = Task::new("worker", 8, resources("cpu=2")).min_available(4).partitions(partitions);
    let mut job = Job::new("train")
        .task(task.depends_on("server").any_dependency())
        .min_available(4)
        .on_pod_loss(OnPodLoss::Restart)
        .queue("research")
        .priority(10)
        .created(Time::from_secs(60))
        .run_time(Duration::from_millis(90_500))
        .topology(Topology::soft(Within::AnyTier))
        .min_resources(resources("cpu=10"))
        .protected()
        .never_evicts();
    job.terms.blocked_since = Some(Time::from_secs(61));
    job.terms.started = Some(Time::from_secs(62));
    job.terms.blocker = Some(Blocker::Unsupported("resourceClaims".into()));
    pin(&job, file!["golden/job.json"]);
}

#[test]
fn group() {
    let policy = SubGroupPolicy::new("racks", 2).selector(peers()).key("part").min_sub_groups(1);
    let mut group = PodGroup::new("train", 5)
        .min_task_member("server", 1)
        .sub_group(policy.topology(Topology::hard(Within::TierNamed("rack".into()))))
        .topology(Topology::hard(Within::Label("zone".into())));
    group.terms.blocker = Some(Blocker::Invalid("its minimum is negative".into()));
    pin(&group, file!["golden/group.json"]);
}

#[test]
fn pod() {
    let tests = [Test::NotIn(vec!["a".into()]), Test::Exists, Test::Absent, Test::Above(1)];
    let every_test = tests.into_iter().fold(peers(), |all, test| all.require("key", test));
    let node_rules = NodeRules::default()
        .select("pool", "a100")
        .alternative(NodeTerm::new(every_test).name(Test::Below(9)))
        .prefer(5, NodeTerm::new(peers()))
        .tolerate(Toleration::key("gpu").value("a100").effect(TaintEffect::Forbid));
    let term = |namespaces| PodTerm::new(peers(), "host").namespaces(namespaces);
    let pod_rules = PodRules::default()
        .host_port(HostPort::new(53).protocol("UDP").address("127.0.0.1"))
        .near(term(Namespaces::Own))
        .apart_from(term(Namespaces::All))
        .prefer(-5, term(Namespaces::Named(vec!["lab".into()])))
        .spread(Spread::new(peers(), "zone", 1).min_domains(3));
    let spec = PodSpec::new(resources("nvidia.com/gpu=0.5"))
        .priority(2)
        .namespace("lab")
        .label("job", "train")
        .node_rules(node_rules)
        .pod_rules(pod_rules)
        .protected();
    let mut pod = Pod::new("train-0", spec)
        .incarnation(Incarnation(u64::MAX))
        .group("train")
        .task("worker")
        .index(7)
        .phase(PodPhase::Running)
        .terminating()
        .node("n1")
        .nominated_node("n2");
    pod.devices = DeviceSet::from_iter([5]);
    pin(&pod, file!["golden/pod.json"]);
    use PodPhase::{Failed, Gated, Pending, Running, Succeeded};
    pin(&[Gated, Pending, Running, Succeeded, Failed], file!["golden/phases.json"]);
}

#[test]
fn a_slip_is_refused_by_name() {
    fn refusal<T: DeserializeOwned + Debug>(json: &str) -> String {
        serde_json::from_str::<T>(json).unwrap_err().to_string()
    }
    for (said, expected) in [
        (refusal::<Job>(r#"{"min_available": 2}"#), "unknown field `min_available`, expected"),
        (refusal::<Job>(r#"{"tasks": [{"replica": 2}]}"#), "unknown field `replica`, expected"),
        (refusal::<PodGroup>(r#"{"queue": "a"}"#), "unknown field `queue`, expected"),
        (refusal::<Pod>(r#"{"devices": [64]}"#), "there is no device 64"),
        (refusal::<Node>(r#"{"allocatable": {"cpu": 1, "cpu": 2}}"#), "\"cpu\" is given twice"),
        (refusal::<Queue>(r#"{"capability": {"cpu": 1, "cpu": 2}}"#), "\"cpu\" is given twice"),
    ] {
        assert!(said.starts_with(expected), "{said}");
    }
}

#[test]
fn absent_fields_read_as_the_builders_set_them() {
    fn named<T: DeserializeOwned>() -> T {
        serde_json::from_str(r#"{"name": "a"}"#).unwrap()
    }
    assert_eq!(named::<Node>(), Node::new("a", Resources::new()));
    assert_eq!(named::<Queue>(), Queue::new("a"));
    assert_eq!(named::<Domain>(), Domain::new("a", 0));
    assert_eq!(named::<Job>(), Job::new("a"));
    assert_eq!(named::<Task>(), Task::new("a", 0, Resources::new()));
    assert_eq!(named::<PodGroup>(), PodGroup::new("a", 0));
    assert_eq!(named::<Pod>(), Pod::new("a", PodSpec::default()));
}
