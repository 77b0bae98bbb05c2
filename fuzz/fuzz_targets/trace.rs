//! Any bytes are refused with a printable error at a line that exists, or are nodes or a trace.
//! A trace that was read runs.
#![no_main]

use gangplank_sim::{CsvError, Error, Policy, Simulation, Trace, nodes_from_csv};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Err(error) = nodes_from_csv(bytes) {
        check_error(&error, bytes);
    }
    match Trace::from_csv(bytes) {
        Ok(trace) => check_replay(trace),
        Err(error) => check_error(&error, bytes),
    }
});

fn check_error(error: &CsvError, bytes: &[u8]) {
    let line_ends = bytes.iter().filter(|byte| matches!(byte, b'\r' | b'\n')).count();
    assert!((1..=line_ends + 1).contains(&error.line));
    assert!(!error.to_string().contains(char::is_control));
}

fn check_replay(trace: Trace) {
    let nodes = b"sn,cpu_milli,memory_mib,gpu,model\na,64000,262144,8,T4\nb,8000,1024,2,\n";
    let jobs = trace.job_count();
    let simulation = Simulation::new(trace, nodes_from_csv(nodes).unwrap()).unwrap();
    match simulation.replay(&Policy::default(), |_| ()) {
        Ok(replay) => {
            assert_eq!(replay.report.wait.jobs + replay.report.never_started, jobs);
            assert!(replay.report.gpu_utilisation_percent < 100.001);
        }
        Err(error) => assert_eq!(error, Error::NoTimes),
    }
}
