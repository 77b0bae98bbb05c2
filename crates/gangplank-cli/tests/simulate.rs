//! `gangplank simulate`, from arguments to output.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

mod support;

use std::fs;
use std::path::Path;

use serde_json::json;
use support::Outcome;

const TRACE: &str = "submitted,duration,gpus\n0,10000,4\n10,100,8\n2000,20000,4\n";

fn simulate(words: &str, more: &[&str], stdin: &str) -> Outcome {
    let words: Vec<_> = words.split_whitespace().collect();
    support::run(&[&["simulate"], &words[..], more].concat(), stdin)
}

#[test]
fn a_replay_writes_its_jobs_and_a_chart() {
    let [csv, svg] = ["csv", "svg"].map(|extension| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("replay").with_extension(extension);
        path.to_str().unwrap().to_owned()
    });
    let words = "replay - --nodes 1:nvidia.com/gpu=8 --one-queue --reserve-after 30m,never -o json";
    let report = simulate(words, &["--jobs-csv", &csv, "--chart", &svg], TRACE).json();
    assert_eq!(report["wait"]["maxSeconds"], json!(9990.0));
    assert_eq!(report["comparedWith"][0]["wait"]["maxSeconds"], json!(21_990.0));
    let csv = fs::read_to_string(csv).unwrap();
    let gang: Vec<_> = csv.lines().filter(|line| line.starts_with("job-2,")).collect();
    let expected = [
        "job-2,default,8,1,10,10000,10100,100,0,reserve 30m",
        "job-2,default,8,1,10,22000,22100,100,0,reserve never",
    ];
    assert_eq!(gang, expected);
    assert!(fs::read_to_string(svg).unwrap().contains("reserve never"));
}

#[test]
fn policies_stand_side_by_side() {
    let words = "replay - --nodes 1:nvidia.com/gpu=8 --reserve-after never,30m";
    let outcome = simulate(words, &[], &format!("{TRACE}0,1,64\n"));
    snapbox::assert_data_eq!(outcome.stdout, snapbox::file!["snapshots/replay.txt"]);
}

#[test]
fn a_fill_reports_the_share_allocated() {
    let words = "fill - --nodes 2:nvidia.com/gpu=8 --placement least-stranded -o json";
    assert_eq!(simulate(words, &[], "gpus\n3\n").json()["gpuAllocatedPercent"], json!(75.0));
}

#[test]
fn alone_it_compares_two_policies_on_the_synthetic_trace() {
    let outcome = simulate("", &[], "");
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
    assert!(outcome.stdout.contains("reserve never") && outcome.stdout.contains("16+ GPUs"));
}

#[test]
fn bad_input_exits_2_and_says_why() {
    for (words, stdin, cause) in [
        ("replay - --nodes 1:nvidia.com/gpu=8", "gpus\n1\nx\n", "line 3: gpus is \"x\""),
        ("replay - --nodes 1:nvidia.com/gpu=8", "gpus\n1\n", "submitted and duration"),
        ("replay - --nodes 1:cpu=8", TRACE, "no node has any nvidia.com/gpu"),
        ("replay --nodes 80", "", "COUNT:RESOURCES"),
        ("fill --nodes missing.csv", "", "cannot read missing.csv"),
        ("fill trace.csv", "", "--nodes"),
    ] {
        let outcome = simulate(words, &[], stdin);
        assert!(outcome.code == Some(2) && outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}
