//! What a pod asks for, and its rules.

use std::sync::Arc;

use gangplank_model::*;

use crate::write::*;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

fn cpu(amount: &str, rest: &str) -> String {
    format!("{{resources: {{requests: {{cpu: {amount}}}}}, {rest}}}")
}

#[test]
fn requests_add_up_as_in_kubernetes() {
    let sidecar = |amount| cpu(amount, "restartPolicy: Always");
    let [one, four] = ["1", "4"].map(|amount| cpu(amount, ""));
    for (spec, request) in [
        (format!("containers: [{one}, {four}]"), "cpu=5"),
        (format!("containers: [{one}], initContainers: [{four}, {four}]"), "cpu=4"),
        (
            format!(
                "containers: [{one}], initContainers: [{}, {four}, {}], overhead: {{cpu: 250m}}",
                sidecar("1"),
                sidecar("2")
            ),
            "cpu=5250m",
        ),
        (format!("containers: [{one}], initContainers: [{one}, {}]", sidecar("2")), "cpu=3"),
        (
            "containers: [{resources: {requests: {cpu: 0}, limits: {cpu: 2, memory: 1Ki}}}]".into(),
            "memory=1Ki",
        ),
        (format!("containers: [{0}, {0}]", cpu("0.1m", "")), "cpu=2m"),
        (format!("containers: [{0}, {0}]", "{resources: {requests: {memory: 0.5}}}"), "memory=1"),
        (format!("containers: [{four}], resources: {{requests: {{cpu: 6}}}}"), "cpu=6"),
        (
            format!("containers: [{four}], resources: {{limits: {{cpu: 6, memory: 1Mi}}}}"),
            "cpu=4,memory=1Mi",
        ),
    ] {
        assert_eq!(clean(&[pod("p", &spec)]).pods[0].spec.request.to_string(), request, "{spec}");
    }
}

#[test]
fn a_pod_being_resized_holds_the_larger_amount_unless_that_is_infeasible() {
    let infeasible = "{type: PodResizePending, reason: Infeasible}";
    for (wanted, condition, held) in
        [("1", "", "cpu=3"), ("9", "", "cpu=9"), ("9", infeasible, "cpu=3")]
    {
        let spec = format!("nodeName: n1, containers: [{}]", cpu(wanted, "name: c"));
        let given = cpu("2", "name: c, allocatedResources: {cpu: 3}");
        let status =
            format!("status: {{conditions: [{condition}], containerStatuses: [{given}]}}\n");
        assert_eq!(clean(&[pod("p", &spec), status]).pods[0].spec.request.to_string(), held);
    }
}

#[test]
fn nodes_get_devices_only_when_a_pod_shares_a_gpu() {
    assert_eq!(clean(&[node("n1"), pod("p", "")]).nodes[0].devices, None);
    let cluster = clean(&[node("n1"), pod("p, annotations: {gpu-fraction: '0.25'}", "")]);
    assert!(cluster.nodes[0].devices.is_some());
    assert_eq!(cluster.pods[0].spec.request.to_string(), "cpu=1,nvidia.com/gpu=250m");

    let whole = "containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]";
    for (fraction, spec, code) in [
        ("1.5", "", "OutOfRange"),
        ("0", "", "OutOfRange"),
        ("half", "", "MalformedAmount"),
        ("0.5", whole, "Contradiction"),
    ] {
        let name = format!("p, annotations: {{gpu-fraction: '{fraction}'}}");
        assert_eq!(codes(&read(&[pod(&name, spec)]).diagnostics), [code]);
    }
}

#[test]
fn priority_and_protection_follow_the_class_unless_the_pod_states_them() {
    let classes = [
        class("calm", "value: 7\npreemptionPolicy: Never"),
        class("low", "value: -1\nglobalDefault: true"),
        class("lower", "value: -2\nglobalDefault: yes"),
    ];
    for (name, spec, expected) in [
        ("p", "", (-2, false, false)),
        ("p", "priorityClassName: calm", (7, true, false)),
        ("p", "priorityClassName: gone, priority: 3", (3, false, false)),
        ("p, annotations: {volcano.sh/task-priority: '9'}", "priority: 3", (9, false, false)),
        ("p", "priorityClassName: system-node-critical", (2_000_001_000, false, true)),
        ("p, namespace: kube-system", "preemptionPolicy: Never", (-2, true, true)),
        ("p, labels: {volcano.sh/preemptable: 'false'}", "", (-2, false, true)),
    ] {
        let read = &clean(&[pod(name, spec), classes.concat()]).pods[0].spec;
        assert_eq!((read.priority, read.never_evicts, read.protected), expected, "{name} {spec}");
    }
}

#[test]
fn node_rules_select_as_in_kubernetes() {
    let node = Node::new("n1", Default::default()).label("size", "8");
    let size = |test: &str| format!("{{matchExpressions: [{{key: size, operator: {test}}}]}}");
    for (terms, selects) in [
        (size("In, values: [8]"), true),
        (size("NotIn, values: [8]"), false),
        (size("Gt, values: [7]"), true),
        (size("Lt, values: [8]"), false),
        (size("DoesNotExist"), false),
        (size("NotIn"), false),
        (format!("{}, {{}}, {}", size("Gt, values: [x]"), size("Exists")), true),
        ("{matchFields: [{key: metadata.name, operator: In, values: [n2]}]}".into(), false),
        ("{}".into(), false),
        (String::new(), false),
    ] {
        let spec =
            format!("affinity: {{nodeAffinity: {{{REQUIRED}: {{nodeSelectorTerms: [{terms}]}}}}}}");
        let cluster = read(&[pod("p", &spec)]);
        assert!(!cluster.diagnostics.iter().any(|d| d.is_error()), "{terms}");
        assert_eq!(
            cluster.pods[0].spec.node_rules.as_ref().unwrap().selects(&node),
            selects,
            "{terms}"
        );
    }
}

#[test]
fn only_a_toleration_of_the_cordon_enters_a_cordoned_node() {
    for (toleration, enters) in [
        ("operator: Exists", true),
        ("key: node.kubernetes.io/unschedulable, effect: NoSchedule", true),
        ("operator: Exists, effect: NoExecute", false),
        ("key: gpu, operator: Exists", false),
    ] {
        let cluster = clean(&[pod("p", &format!("tolerations: [{{{toleration}}}]"))]);
        assert_eq!(cluster.pods[0].spec.node_rules.as_ref().unwrap().enters_cordoned, enters);
    }
}

fn pod_rules(documents: &[String]) -> PodRules {
    PodRules::clone(find_pod(&clean(documents), "p").spec.pod_rules.as_ref().unwrap())
}

#[test]
fn host_ports_come_from_containers_and_sidecars() {
    let spec = "hostNetwork: true, \
        initContainers: [{ports: [{containerPort: 1}]}, {restartPolicy: Always, ports: [{containerPort: 2}]}], \
        containers: [{ports: [{containerPort: 9, hostPort: 3, protocol: UDP, hostIP: 10.0.0.1}]}]";
    let expected = [HostPort::new(2), HostPort::new(3).protocol("UDP").address("10.0.0.1")];
    assert_eq!(pod_rules(&[pod("p", spec)]).host_ports, expected);
    assert_eq!(
        clean(&[pod("p", "containers: [{ports: [{containerPort: 80}]}]")]).pods[0].spec.pod_rules,
        None
    );
}

#[test]
fn terms_take_the_pods_own_values_and_the_namespaces_that_match() {
    let term = "topologyKey: zone, labelSelector: {}, matchLabelKeys: [app, absent], mismatchLabelKeys: [rev], \
        namespaces: [listed], namespaceSelector: {matchLabels: {team: ml}}";
    let everywhere = "weight: 5, podAffinityTerm: {topologyKey: host, namespaceSelector: {}}";
    let spec = format!(
        "affinity: {{podAffinity: {{{REQUIRED}: [{{{term}}}]}}, podAntiAffinity: {{{PREFERRED}: [{{{everywhere}}}]}}}}"
    );
    let rules = pod_rules(&[
        pod("p, labels: {app: a, rev: '2'}", &spec),
        object("v1", "Namespace", "ml, labels: {team: ml}", ""),
        object("v1", "Namespace", "web", ""),
    ]);
    let selector =
        Selector::default().equal("app", "a").require("rev", Test::NotIn(vec!["2".into()]));
    let near = PodTerm::new(selector, "zone")
        .namespaces(Namespaces::Named(vec!["listed".into(), "ml".into()]));
    let apart = PodTerm::new(Selector::nothing(), "host").namespaces(Namespaces::All);
    assert_eq!(rules, PodRules::default().near(near).prefer(-5, apart));
    assert_eq!(codes(&read(&[pod("p", &spec)]).diagnostics), ["NoNamespaces"]);
}

#[test]
fn a_spread_with_an_empty_selector_counts_no_pods() {
    let spread = |rest| {
        let spec = format!(
            "topologySpreadConstraints: [{{maxSkew: 2, topologyKey: zone, labelSelector: {{}}, {rest}}}]"
        );
        pod_rules(&[pod("p, labels: {app: a}", &spec)]).spread.remove(0)
    };
    assert_eq!(spread("minDomains: 3"), Spread::new(Selector::nothing(), "zone", 2).min_domains(3));
    let own = Spread::new(Selector::default().equal("app", "a"), "zone", 2).preferred();
    assert_eq!(spread("matchLabelKeys: [app], whenUnsatisfiable: ScheduleAnyway"), own);
}

#[test]
fn a_need_that_we_cannot_honour_matters_only_while_the_pod_is_pending() {
    for (name, spec, need) in [
        ("p", "resourceClaims: [{name: a}]", "resourceClaims"),
        (
            "p",
            "containers: [{resources: {limits: {volcano.sh/vgpu-number: 1}}}]",
            "volcano.sh/vgpu-number",
        ),
        ("p, annotations: {gpu-memory: '2000'}", "hostPID: true", "gpu-memory"),
    ] {
        let cluster = read(&[pod(name, spec)]);
        assert_eq!(cluster.pods[0].spec.unsupported, Some(need.into()));
        assert_eq!(codes(&cluster.diagnostics), ["Unsupported"]);
        assert_eq!(
            clean(&[pod(name, &format!("nodeName: n1, {spec}"))]).pods[0].spec.unsupported,
            None
        );
    }
}

#[test]
fn a_pods_state_is_read_from_its_spec_and_status() {
    let cluster = clean(&[
        pod("gated", "schedulingGates: [{name: a}]"),
        pod("going-7, deletionTimestamp: '2026-01-01T00:00:00Z'", "nodeName: n1")
            + "status: {phase: Running}\n",
        pod("named", "") + "status: {nominatedNodeName: n2}\n",
    ]);
    let [gated, going, named] = &cluster.pods[..] else { panic!("{:?}", cluster.pods) };
    assert_eq!(gated.phase, PodPhase::Gated);
    assert_eq!((going.phase, going.terminating, going.index), (PodPhase::Running, true, 7));
    assert_eq!(named.nominated_node, Some("n2".into()));
}

#[test]
fn pods_that_are_alike_share_one_spec() {
    let spec = "priorityClassName: high, nodeSelector: {a: b}";
    let cluster = clean(&[
        pod("a", spec),
        pod("b, labels: {x: y}", spec),
        pod("c", spec),
        class("high", "value: 1"),
    ]);
    let [a, b, c] = ["a", "b", "c"].map(|name| &find_pod(&cluster, name).spec);
    assert!(Arc::ptr_eq(a, c));
    assert!(Arc::ptr_eq(a.node_rules.as_ref().unwrap(), b.node_rules.as_ref().unwrap()));
}
