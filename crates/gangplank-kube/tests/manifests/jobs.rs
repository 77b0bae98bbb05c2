//! Jobs, with the objects that were made from them and the pods still to come.

use std::sync::Arc;
use std::time::Duration;

use gangplank_model::*;

use crate::write::*;

const STORED: &str = "j, uid: u1, creationTimestamp: '1970-01-01T00:00:09Z'";

fn stored_pod(name: &str, spec: &str) -> String {
    pod(&format!("{}, uid: {name}", member(name, "j-u1")), spec)
}

#[test]
fn a_job_has_future_pods_that_share_their_tasks_spec() {
    let tasks = [
        task("a", "replicas: 2"),
        task("''", "replicas: 1, dependsOn: {name: [a], iteration: any}"),
    ];
    let spec =
        format!("runningEstimate: 1h30m, priorityClassName: high, tasks: [{}]", tasks.join(","));
    let cluster = clean(&[job("j", &spec), class("high", "value: 3")]);
    assert_eq!(pod_names(&cluster), ["j-a-0", "j-a-1", "j-default1-0"]);
    let (job, pod) = (&cluster.jobs[0], find_pod(&cluster, "j-a-1"));
    assert!(job.watched && !job.defaulted && job.tasks[1].any_dependency);
    assert_eq!((job.terms.priority, job.terms.run_time), (Some(3), Some(Duration::from_mins(90))));
    assert_eq!((pod.task.as_str(), pod.index, pod.spec.priority), ("a", 1, 3));
    assert_eq!(pod.spec.labels.get("volcano.sh/job-name"), Some(&"j".into()));
    assert!(Arc::ptr_eq(&pod.spec, &job.tasks[0].spec));
}

#[test]
fn a_stored_job_is_one_group_with_its_pod_group_and_pods() {
    let owned =
        "made, ownerReferences: [{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, name: j}]";
    for (pod_group, name) in [
        (group("j-u1", "minMember: 2"), "default/j-u1"),
        (group(owned, "minMember: 2"), "default/made"),
        (String::new(), "default/j"),
    ] {
        let cluster = clean(&[workers(STORED, 2), pod_group, stored_pod("j-w-0", "nodeName: n1")]);
        assert_eq!((cluster.jobs[0].name.as_str(), cluster.groups.len()), (name, 0));
        assert_eq!(pod_names(&cluster), ["j-w-0", "j-w-1"]);
        assert!(
            cluster.pods.iter().all(|pod| pod.group.as_deref() == Some(name) && pod.task == "w")
        );
    }
}

#[test]
fn an_edited_job_changes_the_pods_that_have_not_started() {
    let larger = "containers: [{resources: {requests: {cpu: 5}}}]";
    let cluster = clean(&[
        workers(STORED, 3),
        group("j-u1", "minMember: 3"),
        stored_pod("j-w-0", &format!("nodeName: n1, {larger}")),
        stored_pod("j-w-1", larger),
        stored_pod("j-w-2", larger),
        stored_pod("j-gone-0", larger),
        workers("j", 2),
    ]);
    let job = &cluster.jobs[0];
    assert_eq!((job.name.as_str(), job.terms.created), ("default/j-u1", Some(Time::from_secs(9))));
    assert_eq!(
        Vec::from_iter(cluster.pods.iter().map(|pod| pod.spec.request.to_string())),
        ["cpu=5", "cpu=1"]
    );
}

#[test]
fn a_job_that_is_ending_gets_no_pods() {
    for (phase, pods) in [("Restarting", 2), ("Aborted", 0), ("Completing", 0)] {
        assert_eq!(
            clean(&[workers("j", 2), format!("status: {{state: {{phase: {phase}}}}}\n")])
                .pods
                .len(),
            pods
        );
    }
    assert_eq!(clean(&[workers("j, deletionTimestamp: '2026-01-01T00:00:00Z'", 2)]).pods, []);
}

#[test]
fn an_invalid_job_keeps_its_bound_pods_in_its_queue() {
    let spec = format!("queue: q, minAvailable: 9, tasks: [{}]", task("w", "replicas: 2"));
    let cluster = read(&[job(STORED, &spec), stored_pod("j-w-0", "nodeName: n1")]);
    let group = &cluster.groups[0];
    assert!(is_invalid(group) && group.terms.queue == Some("q".into()));
    assert_eq!((cluster.pods.len(), cluster.pods[0].group.as_ref()), (1, Some(&group.name)));
}

#[test]
fn a_future_pod_cannot_take_the_name_of_another() {
    let namesake = job("a", &format!("tasks: [{}]", task("b-w", "replicas: 1")));
    for other in [namesake, pod(&member("a-b-w-0", "other"), "")] {
        let cluster = read(&[workers("a-b", 1), other]);
        assert_eq!((codes(&cluster.diagnostics), cluster.pods.len()), (vec!["NameTaken"], 1));
    }
}

#[test]
fn pod_rules_can_tell_partitions_apart() {
    let rule = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: z, labelSelector: {}, matchLabelKeys: [volcano.sh/partition-id]}]";
    let policy = "partitionPolicy: {totalPartitions: 2, partitionSize: 2}";
    let spec = format!(
        "tasks: [{{name: w, replicas: 4, {policy}, template: {{spec: {{{CONTAINERS}, {rule}}}}}}}]"
    );
    let cluster = clean(&[job("j", &spec)]);
    for (pod, id) in cluster.pods.iter().zip(["0", "0", "1", "1"]) {
        let selector = &pod.spec.pod_rules.as_ref().unwrap().spread[0].selector;
        assert_eq!(*selector, Selector::default().equal("volcano.sh/partition-id", id));
    }
    assert_eq!(cluster.jobs[0].tasks[0].partitions, Some(Partitions::new(2, 2)));
}

#[test]
fn a_batch_job_has_the_pods_that_its_controller_would_still_create() {
    let existing = |name: &str, phase| {
        pod(&format!("{}, labels: {{job-name: j}}", member(name, "g")), "nodeName: n1")
            + &format!("status: {{phase: {phase}}}\n")
    };
    for (spec, rest, names) in [
        ("", String::new(), &["j-0"][..]),
        ("parallelism: 3, completions: 2,", String::new(), &["j-0", "j-1"]),
        ("parallelism: 3, completions: 5,", "status: {succeeded: 4}\n".into(), &["j-0"]),
        ("parallelism: 3,", "status: {succeeded: 1}\n".into(), &[]),
        ("suspend: true,", String::new(), &[]),
        ("", "status: {conditions: [{type: Failed, status: 'True'}]}\n".into(), &[]),
        ("parallelism: 2,", existing("j-0-x", "Running"), &["j-0-x", "j-1"]),
        ("parallelism: 1,", existing("j-x", "Failed"), &["j-0", "j-x"]),
    ] {
        let template =
            format!("{{metadata: {{{}}}, spec: {{{CONTAINERS}}}}}", member("name: t", "g"));
        let cluster = clean(&[
            object("batch/v1", "Job", "j", &format!("spec: {{{spec} template: {template}}}")),
            rest,
        ]);
        assert_eq!(pod_names(&cluster), names, "{spec}");
        assert!(cluster.pods.iter().all(|pod| pod.group == Some("default/g".into())));
    }
}
