//! Every finding, with its wording and serde form. `SNAPSHOTS=overwrite` rewrites `golden/`.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use gangplank_model::*;
use gangplank_resource::{Amount, ResourceName, Resources};
use gangplank_validate::*;
use snapbox::{assert_data_eq, file};

fn resources(text: &str) -> Resources {
    text.parse().unwrap()
}

fn task(name: &str, replicas: u32) -> Task {
    Task::new(name, replicas, resources("cpu=1"))
}

fn job(tasks: impl IntoIterator<Item = Task>) -> Job {
    tasks.into_iter().fold(Job::new("j"), Job::task)
}

fn capped(name: &str, capability: &str) -> Queue {
    Queue::new(name).capability(capability.parse().unwrap())
}

/// What is checked, what is found, and the code and field of each finding.
type Case = (&'static str, Vec<Finding>, &'static str);

fn job_cases() -> Vec<Case> {
    let of = |tasks: &[Task]| check_job(&job(tasks.to_vec()));
    let parts = |total, size, min| task("a", 4).partitions(Partitions::new(total, size).min(min));
    let after = |name, other| task(name, 1).depends_on(other);
    let stating = |minimum, task| check_job(&job([task]).min_available(minimum));
    vec![
        ("a later dependency", of(&[after("a", "b"), task("b", 1)]), ""),
        ("a nameless, empty job", check_job(&Job::new("")), "MissingName name, NoTasks tasks"),
        ("two tasks of one name", of(&[task("a", 1), task("a", 1)]), "DuplicateName tasks[1].name"),
        ("a job minimum too high", stating(3, task("a", 2)), "MinimumAboveReplicas minAvailable"),
        ("one too low", stating(1, task("a", 3).min_available(2)), "MinimumRaised minAvailable"),
        (
            "a task minimum too high",
            of(&[task("a", 2).min_available(3)]),
            "MinimumAboveReplicas tasks[0].minAvailable",
        ),
        ("too many pods", of(&[task("a", 2_000_000_000)]), "LimitExceeded tasks"),
        ("replicas that wrap", of(&[task("a", u32::MAX), task("b", 2)]), "LimitExceeded tasks"),
        ("an unknown task", of(&[after("a", "\u{7}")]), "UnknownDependency tasks[0].dependsOn[0]"),
        ("a task on itself", of(&[after("a", "a")]), "Cycle tasks[0].dependsOn[0]"),
        (
            "a cycle with a tail",
            of(&[after("tail", "b"), after("a", "b"), after("b", "c"), after("c", "a")]),
            "Cycle tasks[1].dependsOn",
        ),
        (
            "one dependency twice",
            of(&[task("a", 1), after("b", "a").depends_on("a")]),
            "RepeatedDependency tasks[1].dependsOn[1]",
        ),
        ("empty partitions", of(&[parts(4, 0, 0)]), "MustBePositive tasks[0].partitions.size"),
        ("too few partitions", of(&[parts(1, 2, 0)]), "PartitionMismatch tasks[0].partitions"),
        ("too many needed", of(&[parts(2, 2, 3)]), "PartitionMismatch tasks[0].partitions.min"),
        (
            "two task minimums",
            of(&[parts(2, 2, 1).min_available(3)]),
            "PartitionMismatch tasks[0].minAvailable",
        ),
        (
            "one and a half GPUs",
            of(&[Task::new("a", 1, resources("nvidia.com/gpu=1.5"))]),
            "FractionalGpus tasks[0].spec.request.nvidia.com/gpu",
        ),
    ]
}

fn group_and_node_cases() -> Vec<Case> {
    let policy = |size| SubGroupPolicy::new("racks", size);
    let group = || PodGroup::new("g", 1).min_task_member("a", 2);
    let pods = ["x", "y", "z"].map(|name| Pod::new(name, PodSpec::default()).task("a"));
    let one_failed = [&pods[0], &pods[1], &pods[2].clone().phase(PodPhase::Failed)];
    let no_skew = PodRules::default().spread(Spread::new(Selector::default(), "zone", 0));
    let devices = |allocatable, resource| {
        check_node(&Node::new("n", resources(allocatable)).devices(Devices::new(resource)))
    };
    let names = |count| (0..count).map(|at| (format!("r{at}").into(), Amount::new(1))).collect();
    vec![
        (
            "bad sub-groups",
            check_group(&group().sub_group(policy(1)).sub_group(policy(0))),
            "DuplicateName subGroups[1].name, MustBePositive subGroups[1].size",
        ),
        ("a pod to spare", check_members(&group(), &pods), "MinimumRaised minMember"),
        ("the spare one failed", check_members(&group(), one_failed), ""),
        ("half a GPU", check_pod_spec(&PodSpec::new(resources("nvidia.com/gpu=0.5"))), ""),
        (
            "no skew",
            check_pod(&Pod::new("p", PodSpec::default().pod_rules(no_skew))),
            "MustBePositive spec.podRules.spread[0].maxSkew",
        ),
        ("resources at the limit", check_node(&Node::new("n", names(MAX_RESOURCE_NAMES))), ""),
        (
            "one more",
            check_pod_spec(&PodSpec::new(names(MAX_RESOURCE_NAMES + 1))),
            "LimitExceeded request",
        ),
        ("devices of CPU", devices("cpu=4", ResourceName::CPU), "DevicesNotGpus devices.resource"),
        ("half a device", devices("gpu=1.5", "gpu".into()), "FractionalGpus allocatable.gpu"),
        ("64 devices", devices("gpu=64", "gpu".into()), ""),
        ("65 devices", devices("gpu=65", "gpu".into()), "LimitExceeded allocatable.gpu"),
    ]
}

fn queue_cases() -> Vec<Case> {
    let (queue, two, four) = (Queue::new, || resources("cpu=2"), || resources("cpu=4"));
    let owed = |name| queue(name).guarantee(four()).deserved(four());
    vec![
        ("all at the capability", check_queue(&owed("q").capability(four().into())), ""),
        ("no weight", check_queue(&queue("q").weight(0)), "MustBePositive weight"),
        ("its own parent", check_queue(&queue("q").parent("q")), "Cycle parent"),
        ("a root with a parent", check_queue(&queue("root").parent("q")), "RootHasParent parent"),
        (
            "owed more than it may hold",
            check_queue(&owed("q").capability(two().into())),
            "GuaranteeAboveCapability guarantee.cpu, DeservedAboveCapability deserved.cpu",
        ),
        (
            "a guarantee alone",
            check_queue(&queue("q").guarantee(two())),
            "GuaranteeAboveDeserved guarantee.cpu",
        ),
        ("an implied parent", check_queue_tree(&[queue("q").parent("default")]), ""),
        ("a missing parent", check_queue_tree(&[queue("q").parent("p")]), "MissingParent parent"),
        ("two of one name", check_queue_tree(&[queue("q"), queue("q")]), "DuplicateName name"),
        (
            "a cycle of queues",
            check_queue_tree(&[queue("a").parent("b"), queue("b").parent("a")]),
            "Cycle parent, Cycle parent",
        ),
        (
            "above its grandparent",
            check_queue_tree(&[
                capped("root", "cpu=2"),
                queue("p"),
                capped("q", "cpu=4").parent("p"),
            ]),
            "CapabilityAboveParent capability.cpu",
        ),
        (
            "children owed more",
            check_queue_tree(&[owed("p"), owed("a").parent("p"), owed("b").parent("p")]),
            "ChildrenAboveParent guarantee.cpu, ChildrenAboveParent deserved.cpu",
        ),
    ]
}

fn domain_cases() -> Vec<Case> {
    let rack = || Domain::new("rack", 1).node("n");
    let over = |name, tier, child| Domain::new(name, tier).child(child);
    vec![
        ("a tree", check_domain_tree(&[over("block", 2, "rack"), rack()]), ""),
        ("no members", check_domain(&Domain::new("rack", 1)), "EmptyDomain nodes"),
        ("inside itself", check_domain(&over("rack", 1, "rack")), "Cycle children"),
        (
            "a missing child",
            check_domain_tree(&[over("block", 2, "rack")]),
            "MissingChild children",
        ),
        (
            "equal tiers",
            check_domain_tree(&[over("block", 1, "rack"), rack()]),
            "TierMismatch tier",
        ),
        (
            "a cycle of domains",
            check_domain_tree(&[over("a", 1, "b"), over("b", 2, "a")]),
            "Cycle children, Cycle children",
        ),
        (
            "two parents",
            check_domain_tree(&[over("a", 2, "rack"), over("b", 2, "rack"), rack()]),
            "SeveralParents name",
        ),
        (
            "one name for two tiers",
            check_domain_tree(&[rack().tier_name("t"), over("a", 2, "rack").tier_name("t")]),
            "TierMismatch tierName",
        ),
    ]
}

#[test]
fn each_fault_is_found_at_its_field_and_worded_with_its_fix() {
    let mut wording = String::new();
    let cases = [job_cases(), group_and_node_cases(), queue_cases(), domain_cases()].concat();
    for (case, findings, expected) in cases {
        let found: Vec<_> =
            findings.iter().map(|one| format!("{} {}", one.code, one.field)).collect();
        assert_eq!(found.join(", "), expected, "{case}");
        wording.extend(findings.iter().map(|finding| format!("{finding}\n")));
    }
    assert_data_eq!(wording, file!["golden/findings.txt"].raw());
}

#[test]
fn a_job_with_an_error_has_all_its_findings_and_is_not_resolved() {
    let report = resolve_job(&job([task("a", 1).min_available(2), task("a", 1).depends_on("b")]));
    let codes: Vec<_> = report.findings.iter().map(|finding| finding.code).collect();
    assert_eq!(codes, [Code::DuplicateName, Code::MinimumAboveReplicas, Code::UnknownDependency]);
    assert_eq!(report.resolved, None);
}

#[test]
fn a_report_keeps_its_serde_form() {
    let report = resolve_job(&job([task("a", 3).min_available(2)]).min_available(1));
    let json = serde_json::to_string_pretty(&report).unwrap() + "\n";
    assert_eq!(serde_json::from_str::<JobReport>(&json).unwrap(), report);
    assert_data_eq!(json, file!["golden/report.json"].raw());
}
