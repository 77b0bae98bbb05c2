//! What became of each job, as CSV.

use std::io::{self, Write};
use std::time::Duration;

use gangplank::Name;

use crate::Replay;

const HEADER: [&str; 10] = [
    "name",
    "queue",
    "gpus",
    "workers",
    "submitted",
    "started",
    "ended",
    "duration",
    "evictions",
    "policy",
];

/// Writes a row for each job of each replay, in the order of the trace. Times are in seconds.
///
/// `started` and `ended` are those of the run that finished, and empty if there was none. A name
/// that a spreadsheet would take for a formula gets a leading `'`.
///
/// # Errors
/// If `out` fails.
pub fn write_jobs_csv(replays: &[Replay<'_>], out: impl Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(HEADER)?;
    for replay in replays {
        let policy = text(&replay.report.policy);
        for job in replay.jobs() {
            let ended = job.started.map(|started| started.saturating_add(job.duration));
            let [submitted, started, ended, duration] =
                [Some(job.submitted), job.started, ended, Some(job.duration)].map(seconds);
            writer.write_record([
                &text(&job.name),
                &text(&job.queue),
                &job.gpus.to_string(),
                &job.workers.to_string(),
                &submitted,
                &started,
                &ended,
                &duration,
                &job.evictions.to_string(),
                &policy,
            ])?;
        }
    }
    writer.flush()
}

fn seconds(time: Option<Duration>) -> String {
    time.map(|time| (time.as_millis() as f64 / 1000.0).to_string()).unwrap_or_default()
}

fn text(name: &Name) -> String {
    let guard = if name.starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{name}")
}
