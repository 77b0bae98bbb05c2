//! What is said of a faulty object, and what becomes of it.

use gangplank_kube::Severity::{Error, Warning};

use crate::write::*;

fn requesting(list: &str) -> String {
    pod("p", &format!("containers: [{{resources: {{requests: {{{list}}}}}}}]"))
}

#[test]
fn a_near_miss_names_the_likely_intent() {
    let tasks = format!("tasks: [{}]", task("w", "replicas: 2"));
    let spec = format!("spec: {{{tasks}}}");
    for (manifest, severity, said) in [
        (job("j", &format!("minAvaliable: 1, {tasks}")), Warning, "did you mean minAvailable?"),
        (
            job("j, uid: u", &format!("min_available: 1, {tasks}")),
            Warning,
            "did you mean minAvailable?",
        ),
        (pod("p", "nodeselector: {a: b}"), Warning, "did you mean nodeSelector?"),
        (pod("p", "replicas: 2"), Warning, "spelling and indentation"),
        (queue("q", "guarantee: {cpu: 1}"), Warning, "use resource"),
        (
            pod("p, annotations: {volcano.sh/preemptible: 'false'}", ""),
            Warning,
            "did you mean volcano.sh/preemptable?",
        ),
        (pod("p, annotations: {gpu_fraction: '0.5'}", ""), Warning, "did you mean gpu-fraction?"),
        (requesting("memory: 1GB"), Error, r#"did you mean "Gi"?"#),
        (requesting("memory: 512m"), Warning, "did you mean 512Mi?"),
        (requesting("cpus: 1"), Warning, "did you mean cpu?"),
        (requesting("gpu: 1"), Warning, "did you mean nvidia.com/gpu?"),
        (requesting("nvidia.com/gpu: 0.5"), Error, "gpu-fraction"),
        (
            pod("p", "tolerations: [{key: a, effect: noschedule}]"),
            Error,
            "did you mean NoSchedule?",
        ),
        (pod("p, labels: {scheduling.k8s.io/group-name: g}", ""), Warning, "use the annotation"),
        (
            pod("p, annotations: {scheduling.volcano.sh/group-name: g}", ""),
            Warning,
            "scheduling.k8s.io/group-name",
        ),
        (pod("p, annotations: {scheduling.x-k8s.io/pod-group: g}", ""), Warning, "use the label"),
        (object("batch.volcano.sh/v1alpha1", "job", "j", &spec), Error, "did you mean Job?"),
        (
            object("batch.volcano.sh/v1beta1", "Job", "j", &spec),
            Error,
            "did you mean batch.volcano.sh/v1alpha1?",
        ),
        (object("batch/v1", "Job", "j", &spec), Error, "did you mean batch.volcano.sh/v1alpha1?"),
        (object("v1", "Queue", "q", ""), Error, "did you mean scheduling."),
        (object("", "Node", "n", ""), Error, "did you mean v1?"),
        (object("v1", "", "n", ""), Error, "kind: it is missing"),
        (object("scheduling.run.ai/v2", "Queue", "q", ""), Warning, "is not read"),
        (group("g", "minMember: '2'"), Warning, "in quotes"),
        (group("g", "minMember: 010"), Error, "octal"),
        (group("g", "minMember: 1.5"), Error, "a whole number"),
        (group("g", "minMember: -1"), Error, "from 0 to"),
        (group("g", "minMember: 1, minMember: 2"), Error, "given twice"),
        (group("g", "minMember: 1, priorityClassName: x"), Warning, "no PriorityClass x"),
        (group("g", "queue: a"), Warning, "one by one"),
        (group("G_1", "minMember: 1"), Warning, "refuses the name"),
        (group("a/b", "minMember: 1"), Error, "refuses the name"),
        (group("''", "minMember: 1"), Error, "metadata.name: it is missing"),
        ("replicaCount: 3".into(), Warning, "no apiVersion or kind"),
    ] {
        let diagnostics = read(std::slice::from_ref(&manifest)).diagnostics;
        let [only] = &diagnostics[..] else { panic!("{manifest}{diagnostics:#?}") };
        assert!(only.severity == severity && only.to_string().contains(said), "{manifest}{only}");
    }
}

#[test]
fn a_field_that_a_newer_cluster_stores_is_passed_over() {
    clean(&[pod("p, uid: u", "somethingNew: true")]);
}

#[test]
fn every_fault_is_found_at_once_with_its_field_and_line() {
    let spec = "\
spec:
  queue: [a]
  tasks:
  - name: a
    replicas: 4
    partitionPolicy:
      totalPartitions: 2
      partitionSize: 2
      minPartitions: 3
    dependsOn:
      name:
      - b
    template: {spec: {containers: [{resources: {limits: {cpu: lots}}}]}}";
    let cluster = read(&[object("batch.volcano.sh/v1alpha1", "Job", "j", spec), node("n1")]);
    let found =
        cluster.diagnostics.iter().map(|d| (d.name.as_str(), d.field.as_str(), d.line.unwrap()));
    assert_eq!(
        Vec::from_iter(found),
        [
            ("default/j", "spec.queue", 6),
            ("default/j", "spec.tasks[0].dependsOn.name[0]", 16),
            ("default/j", "spec.tasks[0].partitionPolicy.minPartitions", 13),
            ("default/j", "spec.tasks[0].template.spec.containers[0].resources.limits.cpu", 17),
        ]
    );
    assert_eq!((cluster.nodes.len(), cluster.pods.len()), (1, 0));
}

#[test]
fn an_unreadable_count_is_blamed_once() {
    let manifest = job("j", &format!("minAvailable: 2, tasks: [{}]", task("w", "replicas: two")));
    assert_eq!(codes(&read(&[manifest]).diagnostics), ["WrongType"]);
}

#[test]
fn an_invalid_bound_pod_holds_what_could_be_read() {
    let spec = "nodeName: n1, containers: [{resources: {requests: {cpu: 3, memory: 1GB}}}]";
    let cluster = read(&[pod("p", spec)]);
    assert_eq!(cluster.pods[0].spec.request.to_string(), "cpu=3");
    assert!(cluster.diagnostics[0].is_error());
}

#[test]
fn an_invalid_pending_pod_blocks_only_a_group_that_needs_it() {
    for (minimum, blocked) in [(1, false), (2, true)] {
        let pods = [pod(&member("a", "g"), ""), pod(&member("b", "g"), "priority: high")];
        let cluster = read(&[group("g", &format!("minMember: {minimum}")), pods.concat()]);
        assert_eq!((pod_names(&cluster), is_invalid(&cluster.groups[0])), (vec!["a"], blocked));
    }
    assert!(is_invalid(&read(&[pod("alone", "priority: high")]).groups[0]));
}

#[test]
fn what_is_optimistic_or_unread_is_said_once_for_each_kind() {
    let claim = "volumes: [{persistentVolumeClaim: {claimName: c}}]";
    let cluster = read(&[
        pod("a", claim),
        pod("b", claim),
        pod("bound", &format!("nodeName: n1, {claim}")),
        object("apps/v1", "Deployment", "a", ""),
        object("apps/v1", "Deployment", "b", ""),
        object("v1", "ResourceQuota", "a", ""),
        object("v1", "Service", "a", ""),
        object("v1", "Pod", "x", &format!("spec: {{{CONTAINERS}}}")),
        object(
            "batch/v1",
            "Job",
            "y",
            &format!("spec: {{parallelism: 2, template: {{spec: {{{CONTAINERS}, {claim}}}}}}}"),
        ),
        queue("q", "dequeueStrategy: fifo"),
    ]);
    assert_eq!(
        Vec::from_iter(cluster.diagnostics.iter().map(|d| d.message.as_str())),
        [
            "3 pending pods, such as default/x, are left to other schedulers",
            "the kind Deployment is not read, and stands for no pods (here and in 1 more)",
            "a volume claim is left out of account, so the plan may be optimistic (here and in 1 more)",
            "dequeueStrategy: fifo is left out of account, so the plan may be optimistic",
            "ResourceQuota is left out of account, so the plan may be optimistic",
        ]
    );
}

#[test]
fn an_empty_input_says_so() {
    assert_eq!(codes(&reader("").unwrap().finish().diagnostics), ["NoNodes"]);
    assert_eq!(codes(&reader("# nothing").unwrap().validate().diagnostics), ["NoObjects"]);
}

#[test]
fn control_characters_do_not_reach_a_message() {
    let evil = r#""a\e[2J""#;
    let spec = format!(
        "{evil}: 1, priorityClassName: {evil}, priority: {evil}, overhead: {{{evil}: {evil}}}"
    );
    let diagnostics = read(&[pod(evil, &spec), object("x/v1", evil, evil, "")]).diagnostics;
    assert!(diagnostics.len() >= 6);
    for diagnostic in diagnostics {
        assert!(!diagnostic.to_string().contains(char::is_control), "{diagnostic:?}");
    }
}

#[test]
fn a_name_that_kubernetes_refuses_is_reported() {
    for name in ["Upper", "'a b'", "a.", "-a", "a, namespace: default."] {
        assert_eq!(codes(&read(&[pod(name, "")]).diagnostics), ["InvalidName"], "{name}");
    }
    assert_eq!(pod_names(&clean(&[pod("'', generateName: a.b-", "")])), ["a.b"]);
}
