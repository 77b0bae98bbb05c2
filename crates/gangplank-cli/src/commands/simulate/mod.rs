//! `gangplank simulate`.

mod policies;
mod progress;
mod sources;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use gangplank_sim::{Policy, fill_chart, replay_chart, write_jobs_csv};
use serde::Serialize;

use crate::output::{Format, print_json, print_text};
use crate::text;
use policies::{Placements, Scheduling};
use progress::Progress;
use sources::Sources;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Parser)]
enum Command {
    /// Follow the trace over time, and measure how long jobs wait
    Replay(Replay),
    /// Place jobs one at a time up to 130% of the GPUs, and measure how many are allocated
    Fill(Fill),
}

#[derive(clap::Args)]
struct Replay {
    #[command(flatten)]
    common: Common,
    /// Write a row for each job and policy to this file
    #[arg(long, value_name = "FILE")]
    jobs_csv: Option<PathBuf>,
    /// In text, list every queue
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    scheduling: Scheduling,
}

#[derive(clap::Args)]
struct Fill {
    #[command(flatten)]
    common: Common,
    /// How many orders of arrival to take the mean of
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1000))]
    seeds: u32,
    #[command(flatten)]
    placements: Placements,
}

#[derive(clap::Args)]
struct Common {
    #[command(flatten)]
    sources: Sources,
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    /// Draw the policies as SVG in this file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

/// The first policy's figures are at the top level, however many there are.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'a, T> {
    #[serde(flatten)]
    first: &'a T,
    compared_with: &'a [T],
    timing: Timing,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Timing {
    load_seconds: f64,
    run_seconds: Vec<f64>,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    const EXAMPLE: [&str; 4] = ["simulate", "replay", "--reserve-after", "never,30m"];
    let example = <Command as clap::Parser>::try_parse_from(EXAMPLE)?;
    match args.command.as_ref().unwrap_or(&example) {
        Command::Replay(args) => replay(args)?,
        Command::Fill(args) => fill(args)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn replay(args: &Replay) -> Result<()> {
    let (started, common) = (Instant::now(), &args.common);
    let (simulation, title) = common.sources.load()?;
    let (replays, timing) = compare(started, &args.scheduling.policies(), |policy, progress| {
        simulation.replay(policy, progress)
    })?;
    if let Some(path) = &args.jobs_csv {
        let written = File::create(path).and_then(|file| write_jobs_csv(&replays, file));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    common.save_chart(|| replay_chart(&title, &replays))?;
    let reports: Vec<_> = replays.into_iter().map(|replay| replay.report).collect();
    match common.output {
        Format::Text => print_text(text::replays(&title, &reports, args.all)),
        Format::Json => print_document(&reports, timing),
    }
}

fn fill(args: &Fill) -> Result<()> {
    let (started, common) = (Instant::now(), &args.common);
    let (simulation, title) = common.sources.load()?;
    let (fills, timing) = compare(started, &args.placements.policies(), |policy, progress| {
        simulation.fill(policy, args.seeds, progress)
    })?;
    common.save_chart(|| fill_chart(&title, &fills))?;
    match common.output {
        Format::Text => print_text(text::fills(&title, &fills)),
        Format::Json => print_document(&fills, timing),
    }
}

/// Runs each policy in turn. The input has been loading since `started`.
fn compare<T>(
    started: Instant,
    policies: &[Policy],
    run: impl Fn(&Policy, &dyn Fn(f64)) -> Result<T, gangplank_sim::Error>,
) -> Result<(Vec<T>, Timing)> {
    let load_seconds = started.elapsed().as_secs_f64();
    let progress = Progress::new(policies.len());
    let timed = policies.iter().enumerate().map(|(at, policy)| {
        let started = Instant::now();
        let result = run(policy, &|share| progress.show(at, &policy.name, share))?;
        Ok((result, started.elapsed().as_secs_f64()))
    });
    let (results, run_seconds) = timed.collect::<Result<_>>()?;
    Ok((results, Timing { load_seconds, run_seconds }))
}

fn print_document(results: &[impl Serialize], timing: Timing) -> Result<()> {
    let (first, compared_with) = results.split_first().context("no policy was given")?;
    print_json(&Document { first, compared_with, timing })
}

impl Common {
    fn save_chart(&self, draw: impl FnOnce() -> String) -> Result<()> {
        let Some(path) = &self.chart else { return Ok(()) };
        fs::write(path, draw()).with_context(|| format!("cannot write {}", path.display()))
    }
}
