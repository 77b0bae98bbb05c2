//! Nodes, Queues, HyperNodes and disruption budgets.

use gangplank_model::*;

use crate::write::*;

fn hyper_node(name: &str, spec: &str) -> String {
    object("topology.volcano.sh/v1alpha1", "HyperNode", name, &format!("spec: {{{spec}}}"))
}

#[test]
fn a_node_falls_back_on_its_capacity_only_as_a_whole() {
    for (status, offered) in
        [("capacity: {cpu: 8}", "cpu=8"), ("capacity: {cpu: 8}, allocatable: {pods: 1}", "pods=1")]
    {
        let cluster = clean(&[object("v1", "Node", "n1", &format!("status: {{{status}}}"))]);
        assert_eq!(cluster.nodes[0].allocatable.to_string(), offered);
    }
}

#[test]
fn taints_that_echo_a_passing_state_become_that_state() {
    let taints = ["node.kubernetes.io/unschedulable", "node.kubernetes.io/unreachable", "gpu"];
    let taints = taints.map(|key| format!("{{key: {key}, effect: NoSchedule}}")).join(",");
    let node = &clean(&[node("n1"), format!("spec: {{taints: [{taints}]}}\n")]).nodes[0];
    assert_eq!((node.cordoned, node.ready), (true, false));
    assert_eq!(node.taints, [Taint::new("gpu", "", TaintEffect::Forbid)]);
}

#[test]
fn a_queue_keeps_all_its_terms() {
    let spec = "weight: 0, parent: root, priority: 2, reclaimable: no, podgroupnumber: 5, \
        capability: {cpu: 0, memory: 1e30}, deserved: {pods: 2}, guarantee: {resource: {pods: 1}}";
    let name = "q, annotations: {gangplank/max-running-groups: '3'}";
    let expected = Queue::new("q")
        .priority(2)
        .reclaimable(false)
        .max_running_groups(3)
        .capability("cpu=0".parse().unwrap())
        .deserved("pods=2".parse().unwrap())
        .guarantee("pods=1".parse().unwrap())
        .open(false);
    assert_eq!(clean(&[queue(name, spec), "status: {state: Closing}\n".into()]).queues, [expected]);
}

#[test]
fn queues_in_a_cycle_are_set_aside_and_an_invalid_default_is_closed() {
    let cluster = read(&[
        queue("a", "parent: b"),
        queue("b", "parent: a"),
        queue("default", "capability: {cpu: x}"),
    ]);
    assert_eq!(cluster.queues, [Queue::new("default").open(false)]);
    assert_eq!(codes(&cluster.diagnostics), ["Cycle", "Cycle", "MalformedAmount"]);
}

#[test]
fn a_missing_parent_or_tier_is_an_error_only_for_a_plan() {
    let manifest = queue("q", "parent: gone")
        + &group("g", "minMember: 1, networkTopology: {highestTierName: rack}");
    let cluster = read(std::slice::from_ref(&manifest));
    assert!(is_invalid(&cluster.groups[0]) && cluster.queues.len() == 1);
    for (diagnostics, is_error) in
        [(cluster.diagnostics, true), (reader(manifest).unwrap().validate().diagnostics, false)]
    {
        let found = Vec::from_iter(diagnostics.iter().map(|d| (d.code, d.line, d.is_error())));
        assert_eq!(
            found,
            [("UnknownTier", Some(10), is_error), ("MissingParent", Some(5), is_error)]
        );
    }
}

#[test]
fn affinity_on_a_queue_keeps_the_groups_below_it_waiting() {
    let affinity =
        "affinity: {nodeGroupAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [a]}}";
    let cluster = read(&[
        queue("top", affinity),
        queue("leaf", "parent: top"),
        queue("free", "affinity: {nodeGroupAffinity: {}}"),
        group("a", "minMember: 1, queue: leaf"),
        group("b", "minMember: 1, queue: free"),
    ]);
    let blockers = Vec::from_iter(cluster.groups.into_iter().map(|group| group.terms.blocker));
    assert_eq!(blockers, [Some(Blocker::Unsupported("Queue affinity".into())), None]);
}

#[test]
fn a_hyper_node_has_members_by_name_pattern_and_label() {
    let members = [
        r"regexMatch: {pattern: '-\d$'}",
        "exactMatch: {name: x}",
        "labelMatch: {matchLabels: {rack: a}}",
    ];
    let members =
        members.map(|selector| format!("{{type: Node, selector: {{{selector}}}}}")).join(",");
    let cluster = clean(&[
        hyper_node("rack", &format!("tier: 1, tierName: rack, members: [{members}]")),
        hyper_node(
            "block",
            "tier: 2, members: [{type: HyperNode, selector: {exactMatch: {name: rack}}}]",
        ),
        group("g", "minMember: 1, networkTopology: {highestTierName: rack}"),
        node("gpu-1"),
        node("gpu-12"),
    ]);
    let rack = Domain::new("rack", 1)
        .tier_name("rack")
        .node("gpu-1")
        .node("x")
        .select(Selector::default().equal("rack", "a"));
    assert_eq!(cluster.domains, [Domain::new("block", 2).child("rack"), rack]);

    let broken = read(&[hyper_node(
        "h",
        "tier: 1, members: [{type: Node, selector: {regexMatch: {pattern: '('}}}]",
    )]);
    assert_eq!((broken.diagnostics[0].code, broken.domains.len()), ("MalformedPattern", 0));
}

#[test]
fn a_budget_allows_what_its_status_says_and_otherwise_nothing() {
    let budget = |rest: &str| {
        read(&[object("policy/v1", "PodDisruptionBudget", "b", rest)]).budgets.remove(0)
    };
    let mut expected =
        DisruptionBudget::new("default/b", Selector::default(), 2).namespace("default");
    expected.disrupted.push("default/p".into());
    assert_eq!(
        budget("spec: {selector: {}}\nstatus: {disruptionsAllowed: 2, disruptedPods: {p: t}}"),
        expected
    );
    assert_eq!(budget("spec: {selector: {}, maxUnavailable: 3}").allowed, 0);
    assert_eq!(budget("spec: {selector: []}\nstatus: {disruptionsAllowed: 2}").allowed, 0);
    assert_eq!(budget("spec: {}").selector, Selector::nothing());
}
