//! Replays and fills whose results can be worked out by hand, and laws that hold for any.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use std::fmt::Write;
use std::time::Duration;

use gangplank::{Config, Node, Placement};
use gangplank_sim::{
    Error, Policy, Replay, Simulation, Trace, fill_chart, nodes_from_csv, replay_chart,
    synthetic_nodes, write_jobs_csv,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn simulation(nodes: usize, trace: &str) -> Simulation {
    let node = |at| Node::new(format!("n{at}"), "nvidia.com/gpu=8".parse().unwrap());
    Simulation::new(Trace::from_csv(trace.as_bytes()).unwrap(), (0..nodes).map(node).collect())
        .unwrap()
}

fn replay<'a>(simulation: &'a Simulation, policy: &Policy) -> Replay<'a> {
    simulation.replay(policy, |_| ()).unwrap()
}

fn starts(replay: &Replay<'_>) -> Vec<Option<u64>> {
    replay.jobs().map(|job| job.started.map(|time| time.as_secs())).collect()
}

fn reserving(after: Option<u64>) -> Policy {
    Policy::new("", Config::default().reserve_after(after.map(Duration::from_secs)))
}

#[test]
fn the_figures_follow_from_the_runs() {
    let simulation = simulation(1, "submitted,duration,gpus,queue\n50,100,4,root\n0,100,6,b\n");
    let replay = replay(&simulation, &Policy::default());
    assert_eq!(starts(&replay), [Some(100), Some(0)]);
    let report = replay.report;
    assert_eq!((report.span_seconds, report.gpu_utilisation_percent), (200.0, 62.5));
    assert_eq!((report.stranded_gpus, report.wait.mean_seconds), (0.5, 25.0));
    let queues = report.wait_by_queue.iter().map(|q| (q.name.as_str(), q.waits.p95_seconds));
    assert_eq!(queues.collect::<Vec<_>>(), [("b", 0.0), ("root", 50.0)]);
}

#[test]
fn a_reservation_ends_starvation_and_known_durations_backfill() {
    let trace = "submitted,duration,gpus\n0,1000,4\n10,100,8\n200,2000,4\n300,50,4\n";
    let simulation = simulation(1, trace);
    let mut known = reserving(Some(60));
    known.known_durations = true;
    for (case, policy, expected) in [
        ("never", reserving(None), [0, 2200, 200, 1000]),
        ("hidden", reserving(Some(60)), [0, 1000, 1100, 1100]),
        ("known", known, [0, 1000, 1100, 300]),
    ] {
        assert_eq!(starts(&replay(&simulation, &policy)), expected.map(Some), "{case}");
    }
}

#[test]
fn an_evicted_job_starts_over() {
    let simulation = simulation(2, "submitted,duration,gpus,priority\n0,7200,16,0\n3600,100,1,1\n");
    let replay = replay(&simulation, &Policy::new("", Config::default().preempt(true)));
    assert_eq!(starts(&replay), [Some(3700), Some(3600)]);
    assert_eq!((replay.report.evictions, replay.report.lost_gpu_hours), (1, 16.0));
    assert_eq!(replay.report.span_seconds, 10_900.0);
}

#[test]
fn a_job_that_can_never_start_is_reported_and_holds_up_nobody() {
    let simulation = simulation(2, "name,submitted,duration,gpus\nhuge,0,9,17\nodd,5,9,15\n");
    let replay = replay(&simulation, &Policy::default());
    assert_eq!(starts(&replay), [None, Some(5)]);
    assert_eq!(replay.report.never_started, 1);
    assert!(replay.report.never_started_because.unwrap().starts_with("huge: "));
}

#[test]
fn a_run_that_makes_no_sense_is_refused() {
    let policy = Policy::default();
    assert_eq!(simulation(1, "gpus\n1\n").replay(&policy, |_| ()).unwrap_err(), Error::NoTimes);
    let endless = simulation(1, "gpus,workers\n0,1000\n").fill(&policy, 1, |_| ());
    assert!(matches!(endless, Err(Error::TooLittleDemand { .. })));
    assert_eq!(Simulation::new(Trace::default(), Vec::new()).unwrap_err(), Error::NoGpus);
}

#[test]
fn a_fill_keeps_to_devices_and_models() {
    let nodes = b"sn,cpu_milli,memory_mib,gpu,model\na,8000,99,5,T4\nb,8000,99,5,A10\n";
    let pods = b"cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec\n1,1,1,600,T4|P100\n";
    let simulation =
        Simulation::new(Trace::from_csv(pods).unwrap(), nodes_from_csv(nodes).unwrap());
    let fill = simulation.unwrap().fill(&Policy::default(), 2, |_| ()).unwrap();
    assert_eq!(fill.gpu_allocated_percent_by_seed, [30.0, 30.0]);
    assert_eq!((fill.placed_jobs, fill.refused_jobs, fill.stranded_gpus), (5.0, 16.0, 7.0));
}

#[test]
fn the_synthetic_trace_shows_what_the_policies_are_for() {
    let simulation = Simulation::new(Trace::synthetic(1), synthetic_nodes()).unwrap();
    let [never, default] = [reserving(None), Policy::default()].map(|policy| {
        replay(&simulation, &policy).report.wait_by_size.pop().unwrap().waits.p95_seconds
    });
    assert!(default < never * 0.75, "{default} against {never}");

    let allocated = |placement, best_fit| {
        let mut policy = Policy::new("", Config::default().placement(placement));
        policy.best_fit = best_fit;
        simulation.fill(&policy, 5, |_| ()).unwrap().gpu_allocated_percent
    };
    let (spread, best_fit) =
        (allocated(Placement::Spread, false), allocated(Placement::Spread, true));
    let least_stranded = allocated(Placement::LeastStranded, false);
    assert!(spread + 3.0 < best_fit.min(least_stranded), "{spread} {best_fit} {least_stranded}");
}

#[test]
fn users_text_stays_text() {
    let trace = "name,queue,submitted,duration,gpus\n=1+1,\"@a,\u{1b}\",0,1.5,0.25\n";
    let (simulation, hostile) = (simulation(1, trace), "</text><script>&\u{0}\u{ffff}");
    let policy = Policy::new(hostile, Config::default());
    let replays = [replay(&simulation, &policy)];
    let mut csv = Vec::new();
    write_jobs_csv(&replays, &mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert!(csv.contains("\n'=1+1,\"'@a,\\u{1b}\",0.25,1,0,0,1.5,1.5,0,"), "{csv}");

    let fills = [simulation.fill(&policy, 1, |_| ()).unwrap()];
    for svg in [replay_chart(hostile, &replays), fill_chart(hostile, &fills)] {
        let document = roxmltree::Document::parse(&svg).unwrap();
        let texts = document.descendants().filter(|node| node.is_text()).filter_map(|n| n.text());
        assert_eq!(texts.filter(|text| text.contains("</text><script>&")).count(), 2);
        assert!(document.descendants().any(|node| node.has_tag_name("polyline")));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn every_job_runs_once_within_the_clusters_gpus(
        jobs in prop::collection::vec((0..5000u32, 0..5000u32, 0..8usize, 0..3u8, 0..2u8), 1..40),
        [evicts, known, stranded] in any::<[bool; 3]>(),
    ) {
        let mut trace = String::from("submitted,duration,gpus,queue,priority\n");
        for (submitted, duration, size, queue, priority) in jobs {
            let gpus = ["0", "0.3", "0.5", "1", "3", "8", "13", "24"][size];
            writeln!(trace, "{submitted},{duration},{gpus},q{queue},{priority}").unwrap();
        }
        let placement = if stranded { Placement::LeastStranded } else { Placement::Pack };
        let config = Config::default().preempt(evicts).reclaim(evicts).placement(placement);
        let mut policy = Policy::new("", config);
        policy.known_durations = known;
        let simulation = simulation(3, &trace);
        let replay = replay(&simulation, &policy);
        prop_assert_eq!(replay.report.never_started, 0);
        let runs: Vec<_> = replay.jobs().map(|job| (job.started.unwrap(), job)).collect();
        for (now, job) in &runs {
            prop_assert!(*now >= job.submitted);
            let running = runs.iter().filter(|(from, job)| (*from..*from + job.duration).contains(now));
            prop_assert!(running.map(|(_, job)| job.gpus).sum::<f64>() < 24.001);
        }
    }
}
