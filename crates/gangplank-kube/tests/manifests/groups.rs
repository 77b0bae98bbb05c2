//! PodGroups of each API, and which group a pod is in.

use std::time::Duration;

use gangplank_kube::Reader;
use gangplank_model::*;

use crate::write::*;

#[test]
fn a_volcano_group_keeps_all_its_terms() {
    let spec = "minMember: 4, queue: q, priorityClassName: high, minTaskMember: {w: 2}, \
        minResources: {cpu: 2, requests.cpu: 2, limits.cpu: 3, count/pods: 4}, networkTopology: {mode: soft}, \
        subGroupPolicy: [{name: s, subGroupSize: 2, minSubGroups: 1, matchLabelKeys: [k], networkTopology: {highestTierAllowed: 1}}]";
    let name = "g, annotations: {volcano.sh/preemptable: 'false'}";
    let cluster = clean(&[group(name, spec), class("high", "value: 5\npreemptionPolicy: Never")]);
    let policy = SubGroupPolicy::new("s", 2)
        .key("k")
        .min_sub_groups(1)
        .topology(Topology::hard(Within::Tier(1)));
    let expected = PodGroup::new("default/g", 4)
        .queue("q")
        .priority(5)
        .never_evicts()
        .protected()
        .created(Time::MAX)
        .min_task_member("w", 2)
        .min_resources("cpu=2".parse().unwrap())
        .topology(Topology::soft(Within::AnyTier))
        .sub_group(policy);
    assert_eq!(cluster.groups, [expected]);
}

#[test]
fn a_native_group_has_a_topology_key_and_may_go_only_whole() {
    let spec = "spec: {schedulingPolicy: {gang: {minCount: 3}}, disruptionMode: PodGroup, priority: 4, \
        schedulingConstraints: {topology: [{key: rack}]}}";
    let native = |spec| object("scheduling.k8s.io/v1alpha2", "PodGroup", "g", spec);
    let mut expected = PodGroup::new("default/g", 3)
        .priority(4)
        .created(Time::MAX)
        .topology(Topology::hard(Within::Label("rack".into())));
    expected.terms.indivisible = true;
    assert_eq!(clean(&[native(spec)]).groups, [expected]);
    assert_eq!(clean(&[native("spec: {schedulingPolicy: {basic: {}}}")]).groups[0].min_member, 1);
    assert!(is_invalid(&read(&[native("spec: {}")]).groups[0]));
}

#[test]
fn a_pod_is_ours_by_its_group_or_its_scheduler() {
    for (name, spec, expected) in [
        (member("p", "g").as_str(), "", Some("default/g")),
        ("p, namespace: ml, labels: {scheduling.x-k8s.io/pod-group: g}", "", Some("ml/g")),
        ("p", "schedulingGroup: {podGroupName: g}", Some("default/g")),
        ("p", "schedulerName: kube-batch", Some("default/p")),
        ("p", "schedulerName: mine", Some("default/p")),
        ("p", "schedulerName: theirs", None),
    ] {
        let mut reader = Reader::new().scheduler_name("mine");
        let manifest = object("v1", "Pod", name, &format!("spec: {{nodeName: n1, {spec}}}"));
        reader.read("in", manifest.as_bytes()).unwrap();
        assert_eq!(reader.finish().pods[0].group.as_deref(), expected, "{name} {spec}");
    }
}

#[test]
fn a_lone_pod_is_a_group_of_one_that_joins_no_other() {
    let lone =
        pod("a, annotations: {scheduling.volcano.sh/queue-name: q}", "activeDeadlineSeconds: 60");
    let expected = PodGroup::new("default/a", 1)
        .queue("q")
        .created(Time::MAX)
        .run_time(Duration::from_secs(60));
    assert_eq!(clean(std::slice::from_ref(&lone)).groups, [expected]);
    for namesake in [group("a", "minMember: 1"), workers("a", 1), pod(&member("z", "a"), "")] {
        let cluster = clean(&[lone.clone(), namesake]);
        assert_eq!(find_pod(&cluster, "a").group.as_deref(), Some("default/pod/a"));
    }
}

#[test]
fn a_group_is_blocked_since_its_condition_unless_it_started_later() {
    let condition = |kind, second| {
        format!(
            "{{type: {kind}, status: 'True', lastTransitionTime: '1970-01-01T00:00:0{second}Z'}}"
        )
    };
    for (started, blocked) in [(1, Some(Time::from_secs(2))), (3, None)] {
        let status = format!(
            "status: {{conditions: [{}, {}]}}\n",
            condition("Unschedulable", 2),
            condition("Scheduled", started)
        );
        assert_eq!(
            clean(&[group("g", "minMember: 1"), status]).groups[0].terms.blocked_since,
            blocked
        );
    }
}

#[test]
fn a_run_time_is_known_only_if_every_pod_has_a_deadline() {
    let running = pod(&member("a", "g"), "nodeName: n1, activeDeadlineSeconds: 60")
        + "status: {startTime: '1970-01-01T00:00:05Z'}\n";
    for (other, run_time) in
        [("activeDeadlineSeconds: 90", Some(Duration::from_secs(90))), ("", None)]
    {
        let cluster =
            clean(&[group("g", "minMember: 1"), running.clone(), pod(&member("b", "g"), other)]);
        let terms = &cluster.groups[0].terms;
        assert_eq!((terms.run_time, terms.started), (run_time, Some(Time::from_secs(5))));
    }
}

#[test]
fn validation_resolves_a_groups_minimums_from_its_pods() {
    let worker = |n| {
        pod(&format!("{}, labels: {{volcano.sh/task-spec: w}}", member(&format!("p{n}"), "g")), "")
    };
    let manifest = group("g", "minMember: 1, minTaskMember: {w: 2}, minResources: {memory: 1Gi}")
        + &String::from_iter((0..3).map(worker));
    let validation = reader(manifest).unwrap().validate();
    let minimums = &validation.groups[0];
    assert_eq!((minimums.min_member, minimums.min_task_member["w"]), (2, 2));
    assert_eq!(minimums.min_resources.to_string(), "cpu=2,memory=1Gi,pods=2");
    assert_eq!(codes(&validation.diagnostics), ["MinimumRaised"]);
}
