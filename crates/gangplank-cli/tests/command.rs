//! `plan`, `validate` and `explain` as a user meets them. `SNAPSHOTS=overwrite` rewrites
//! `snapshots/`.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use std::fs;
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};
use snapbox::{assert_data_eq, file};
use support::Outcome;

const EXAMPLE: &str = "../../examples/cluster.yaml";

fn run(words: &str, stdin: &str) -> Outcome {
    let words = words.replace("EXAMPLE", EXAMPLE);
    support::run(&words.split(' ').collect::<Vec<_>>(), stdin)
}

fn node(name: &str, cpu: u32) -> Value {
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name},
           "status": {"allocatable": {"cpu": cpu}}})
}

fn job(name: &str, replicas: u32, requests: &Value) -> Value {
    let spec = json!({"containers": [{"name": "main", "resources": {"requests": requests}}]});
    json!({"apiVersion": "batch.volcano.sh/v1alpha1", "kind": "Job", "metadata": {"name": name},
           "spec": {"tasks": [{"name": "worker", "replicas": replicas, "template": {"spec": spec}}]}})
}

fn list(items: impl IntoIterator<Item = Value>) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": Vec::from_iter(items)}).to_string()
}

/// 100 small nodes, and 5,100 jobs of many sizes.
fn backlog() -> String {
    let nodes = (0..100).map(|at| node(&format!("node-{at:03}"), 4));
    let jobs =
        (0..5100).map(|at| job(&format!("job-{at:04}"), 1 + at / 100 * 3, &json!({"cpu": 4})));
    list(nodes.chain(jobs))
}

#[test]
fn text_reads_as_it_did() {
    for (words, exit, snapshot) in [
        ("plan EXAMPLE", 0, file!["snapshots/plan.txt"]),
        ("plan tests/inputs/evictions.yaml --preempt", 0, file!["snapshots/plan-evictions.txt"]),
        ("plan tests/inputs/faulty.yaml", 1, file!["snapshots/plan-faulty.txt"]),
        ("validate tests/inputs/faulty.yaml", 1, file!["snapshots/validate.txt"]),
        ("explain research/pretrain EXAMPLE", 0, file!["snapshots/explain-room.txt"]),
        ("explain evaluate EXAMPLE", 0, file!["snapshots/explain-queue.txt"]),
        ("explain finetune EXAMPLE", 0, file!["snapshots/explain-starts.txt"]),
    ] {
        let outcome = run(words, "");
        assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(exit), ""), "{words}");
        assert_data_eq!(outcome.stdout, snapshot.raw());
    }
}

#[test]
fn the_docs_show_what_the_command_prints() {
    for (page, words) in [("command", "plan"), ("explain", "explain research/pretrain")] {
        let printed = run(&format!("{words} EXAMPLE"), "").stdout;
        let shown = format!("$ gangplank {words} examples/cluster.yaml\n{printed}```");
        assert!(
            fs::read_to_string(format!("../../docs/{page}.md")).unwrap().contains(&shown),
            "{shown}"
        );
    }
}

#[test]
fn json_keeps_its_form() {
    for (words, snapshot) in [
        ("plan tests/inputs/evictions.yaml --preempt", file!["snapshots/plan.json"]),
        ("validate tests/inputs/faulty.yaml", file!["snapshots/validate.json"]),
        ("explain evaluate EXAMPLE", file!["snapshots/explain.json"]),
    ] {
        let outcome = run(&format!("{words} -o json"), "");
        let timing = outcome.json()["timing"].take();
        let timed = timing["loadSeconds"].is_f64() && timing["cycleSeconds"].is_f64();
        assert_eq!(timed, words.starts_with("plan"));
        let untimed =
            outcome.stdout.replace(&timing.to_string(), if timed { "{}" } else { "null" });
        assert_data_eq!(untimed, snapshot.raw());
    }
}

#[test]
fn thousands_of_waiting_groups_fit_a_screen_unless_all_are_asked_for() {
    let cluster = backlog();
    assert_data_eq!(run("plan -", &cluster).stdout, file!["snapshots/plan-backlog.txt"].raw());
    let all = run("plan - --all", &cluster).stdout;
    assert_eq!(all.matches("default/job-").count(), 5100);
}

#[test]
fn a_folder_is_read_recursively_without_hidden_or_other_files() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("manifests");
    fs::create_dir_all(folder.join("jobs")).unwrap();
    fs::create_dir_all(folder.join("empty")).unwrap();
    for (name, content) in [
        ("node.JSON", node("n1", 4).to_string()),
        ("jobs/a.yml", job("a", 2, &json!({"cpu": 2})).to_string()),
        ("jobs/.#a.yml", "[".into()),
        ("notes.txt", "[".into()),
    ] {
        fs::write(folder.join(name), content).unwrap();
    }
    let plan = |path: &Path| support::run(&["plan", "-o", "json", path.to_str().unwrap()], "");
    assert_eq!(plan(&folder).json()["bindings"].as_array().unwrap().len(), 2);
    assert!(plan(&folder.join("empty")).stderr.contains("holds no .yaml, .yml or .json file"));
}

#[test]
fn what_cannot_be_read_or_found_exits_2_with_its_cause() {
    for (words, stdin, cause) in [
        ("plan missing.yaml", "", "cannot read missing.yaml"),
        ("validate -", "a: 1\nb: [", "<stdin>:2:"),
        ("plan EXAMPLE --add-nodes cpu=4", "", "write COUNT:RESOURCES"),
        ("plan EXAMPLE --add-nodes 2000000000:cpu=4", "", "the count must be from 0 to 100000"),
        ("plan EXAMPLE --add-nodes 1:memory=4GB", "", "did you mean \"Gi\"?"),
        ("plan EXAMPLE --add-nodes 1:cpu=4:zone", "", "the label \"zone\" is not KEY=VALUE"),
        ("plan EXAMPLE --reserve-after 30", "", "write a duration such as"),
        ("plan EXAMPLE --reserve-after=-5m", "", "write a duration such as"),
        ("plan EXAMPLE --now yesterday", "", "write a time such as"),
        ("explain pretrian EXAMPLE", "", "did you mean research/pretrain?"),
        ("explain default/pretrain EXAMPLE", "", "did you mean research/pretrain?"),
        ("explain xyz EXAMPLE", "", "there is no group xyz;"),
    ] {
        let Outcome { code, stdout, stderr } = run(words, stdin);
        assert_eq!((code, stdout.as_str()), (Some(2), ""), "{words}");
        assert!(stderr.contains(cause), "{words}: {stderr}");
    }
}

#[test]
fn imagined_nodes_stand_in_for_a_cluster() {
    let jobs = job("a", 3, &json!({"cpu": 4})).to_string();
    let plan = run("plan - -o json --add-nodes 1:cpu=8 --add-nodes 1:cpu=4", &jobs).json();
    let nodes = plan["bindings"].as_array().unwrap().iter().map(|binding| binding["node"].as_str());
    let mut nodes: Vec<_> = nodes.flatten().collect();
    nodes.sort_unstable();
    assert_eq!(
        (nodes, &plan["diagnostics"]),
        (vec!["imagined-1", "imagined-1", "imagined-2"], &json!([]))
    );

    let with = |labels| {
        let flag = format!("--add-nodes 1:cpu=64,memory=512Gi,nvidia.com/gpu=8{labels}");
        run(&format!("explain pretrain EXAMPLE -o json {flag}"), "").json()["phase"].take()
    };
    assert_eq!([with(""), with(":pool=h100")], ["Pending", "Running"]);
}

#[test]
fn a_group_is_found_by_the_name_of_its_job_or_pod() {
    let stored = "a-0f8fad5b-d9cb-469f-a165-70867728950e";
    let group = json!({"apiVersion": "scheduling.volcano.sh/v1beta1", "kind": "PodGroup",
                       "metadata": {"name": stored}, "spec": {"minMember": 1}});
    let cluster = list([node("n1", 1), group, job("b", 1, &json!({"cpu": 2}))]);
    for (typed, name) in [("a", stored), ("default/a", stored), ("b-worker-0", "b")] {
        let found = run(&format!("explain {typed} - -o json"), &cluster).json();
        assert_eq!(found["name"], format!("default/{name}"));
    }
}

#[test]
fn a_reservation_follows_the_clock_and_the_flag() {
    let reserved = |flags: &str| {
        let plan = run(&format!("plan tests/inputs/overdue.yaml -o json{flags}"), "").json();
        plan["groups"].as_array().unwrap().iter().any(|group| group["reservation"].is_object())
    };
    assert!(!reserved("") && reserved(" --reserve-after 0"));
    assert!(reserved(" --now 2026-03-02T11:00:00+01:00 --reserve-after 1h"));
    assert!(!reserved(" --now 2026-03-02T10:00:00Z --reserve-after 1d"));
    assert!(!reserved(" --now 2030-01-01T00:00:00Z --reserve-after never"));
}

#[test]
fn colour_is_for_terminals() {
    let mut as_on_a_terminal = support::command(&["plan", EXAMPLE]);
    let coloured = support::finish(as_on_a_terminal.env("CLICOLOR_FORCE", "1"), "").stdout;
    assert!(coloured.contains("\u{1b}[32mStarting"));
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), run("plan EXAMPLE", "").stdout);
}

#[test]
fn control_characters_in_the_input_are_never_printed() {
    let evil = "x\u{1b}]0;y\u{7}\r\u{7f}\u{9b}2J";
    let mut tainted = node(evil, 8);
    tainted["spec"] = json!({"taints": [{"key": evil, "value": evil, "effect": "NoSchedule"}]});
    let mut strange = job(evil, 1, &json!({"cpu": 1, format!("example.com/{evil}"): 1}));
    strange["spec"]["queue"] = evil.into();
    strange["spec"][evil] = evil.into();
    let cluster = list([
        tainted,
        strange,
        job("a", 1, &json!({"cpu": 1})),
        job("b", 1, &json!({evil: evil})),
    ]);
    for words in [
        "plan -",
        "validate -",
        "explain a -",
        &format!("explain {evil} -"),
        &format!("plan {evil}"),
    ] {
        for format in ["text", "json"] {
            let args: Vec<_> = words.split(' ').chain(["-o", format]).collect();
            let stdin = if args.contains(&"-") { &cluster } else { "" };
            let outcome =
                support::finish(support::command(&args).env("CLICOLOR_FORCE", "1"), stdin);
            let mut printed = outcome.stdout + &outcome.stderr;
            for style in ["0", "1", "2", "31", "32", "33"] {
                printed = printed.replace(&format!("\u{1b}[{style}m"), "");
            }
            assert!(printed.contains("2J"), "{words}: {printed}");
            assert!(!printed.contains(|c: char| c.is_control() && c != '\n'), "{printed:?}");
        }
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for format in ["text", "json"] {
        let mut child = support::command(&["plan", "-", "-o", format]).spawn().unwrap();
        drop(child.stdout.take());
        child.stdin.take().unwrap().write_all(node("n1", 1).to_string().as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]));
    }
}
