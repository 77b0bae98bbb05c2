//! Input past a stated limit is refused, and input just within it is read.

use gangplank_kube::{MAX_FUTURE_PODS, MAX_NESTING};

use crate::write::*;

#[test]
fn nesting_is_limited_in_json_and_in_yaml() {
    for start in ["", "# YAML\n"] {
        let nested =
            |levels: usize| reader([start, &"[".repeat(levels), &"]".repeat(levels)].concat());
        assert!(nested(MAX_NESTING).is_ok());
        for levels in [MAX_NESTING + 1, 100_000] {
            assert!(nested(levels).unwrap_err().cause.contains("nested deeper"));
        }
    }
}

#[test]
fn aliases_cannot_expand_without_bound() {
    let level =
        |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    let bomb = String::from("a0: &a0 x\n") + &String::from_iter((1..20).map(level));
    assert!(reader(bomb).unwrap_err().cause.contains("aliases expand"));
}

#[test]
fn one_anchor_may_serve_thousands_of_objects() {
    let first = format!(
        "- &p {{apiVersion: v1, kind: Pod, metadata: {{name: p}}, spec: {{schedulerName: volcano, {CONTAINERS}}}}}\n"
    );
    let rest = (0..3000).map(|n| format!("- {{<<: *p, metadata: {{name: p{n}}}}}\n"));
    assert_eq!(clean(&[first, rest.collect()]).pods.len(), 3001);
}

#[test]
fn too_many_pods_are_refused_before_any_is_made() {
    let parallelism = MAX_FUTURE_PODS / 10 + 1;
    let spec = format!(
        "spec: {{parallelism: {parallelism}, template: {{spec: {{schedulerName: volcano, {CONTAINERS}}}}}}}"
    );
    for manifest in [workers("j", 2_000_000_000), object("batch/v1", "Job", "j", &spec)] {
        let cluster = read(&[manifest]);
        assert_eq!(codes(&cluster.diagnostics), ["LimitExceeded"]);
        assert!(cluster.pods.is_empty() && is_invalid(&cluster.groups[0]));
    }
}

#[test]
fn an_object_has_a_bounded_number_of_diagnostics() {
    let tasks = Vec::from_iter((0..500).map(|n| task(&format!("t{n}"), "replicas: x")));
    assert_eq!(read(&[job("j", &format!("tasks: [{}]", tasks.join(",")))]).diagnostics.len(), 50);
}

#[test]
fn resource_names_are_limited_over_all_containers() {
    let containers =
        Vec::from_iter((0..200).map(|n| format!("{{resources: {{limits: {{a.io/r{n}: 1}}}}}}")));
    let cluster =
        read(&[pod("p", &format!("nodeName: n1, containers: [{}]", containers.join(",")))]);
    assert_eq!(codes(&cluster.diagnostics), ["LimitExceeded"]);
    assert_eq!(gangplank_validate::check_pod(&cluster.pods[0]), []);
}
