//! Rows that time `gangplank plan` as a whole process, against one that only parses its input.
//!
//! They need GNU `time`, which reports the peak memory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use gangplank_benches::manifest;
use gangplank_benches::workload::{BACKLOG, MIXED, UNIFORM, UNIQUE};
use serde_json::Value;

use crate::table::Target::AtMost;
use crate::table::{SIZES, Table};

pub(crate) fn plan(table: &mut Table) -> Result<()> {
    let seed = table.options.seed;
    for format in ["json", "yaml"] {
        for preset in [UNIFORM, MIXED, BACKLOG, UNIQUE] {
            for nodes in SIZES {
                let row = format!("process/{format}/{}/{nodes}", preset.name);
                measure(table, &row, format, || manifest::list(&preset.build(nodes, seed)))?;
            }
        }
    }
    let jobs = || manifest::small_jobs(&UNIFORM.build(1000, seed), 100_000);
    measure(table, "process/json/jobs/100000", "json", jobs)
}

fn measure(table: &mut Table, row: &str, format: &str, list: impl Fn() -> Value) -> Result<()> {
    if !table.wants(row) {
        return Ok(());
    }
    let command = build("gangplank-cli", "gangplank")?;
    let yardstick = build("gangplank-benches", "parse")?;
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("cluster").with_extension(format);
    let bytes = write(&list(), &file)?;
    let mut peak = 0.0;
    let [parser, process] = table.fastest(|| {
        let (time, memory) = run(&command, &["plan", "-o", "json"], &file)?;
        peak = memory;
        Ok([run(&yardstick, &[], &file)?.0, time])
    })?;
    let note = format!("{process:.1?} against {parser:.1?} for {:.1} MB", bytes / 1e6);
    let most = if is_json(&file) { 1.0 } else { 1.5 };
    table.print(&format!("{row}/time"), process.div_duration_f64(parser), "x", AtMost(most), note);
    if is_json(&file) {
        let note = format!("{:.1} MB at the peak", peak / 1e6);
        table.print(&format!("{row}/memory"), peak / bytes, "x", AtMost(3.0), note);
    }
    Ok(())
}

/// Builds a program beside this one, and returns its path.
fn build(package: &str, program: &str) -> Result<PathBuf> {
    let arguments = ["build", "--release", "--quiet", "--package", package, "--bin", program];
    let mut cargo = Command::new(env!("CARGO"));
    let status = cargo.args(arguments).current_dir(env!("CARGO_MANIFEST_DIR")).status()?;
    ensure!(status.success(), "cannot build {program}");
    Ok(std::env::current_exe()?.with_file_name(program))
}

fn is_json(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "json")
}

/// Returns the size of the file.
fn write(list: &Value, file: &Path) -> Result<f64> {
    let text = if is_json(file) { list.to_string() } else { serde_saphyr::to_string(list)? };
    fs::write(file, &text)?;
    Ok(text.len() as f64)
}

/// Runs a program on the file, and returns its time by the clock and its peak resident bytes.
fn run(program: &Path, arguments: &[&str], file: &Path) -> Result<(Duration, f64)> {
    let mut command = Command::new("time");
    command.args(["-f", "%M"]).arg(program).args(arguments).arg(file);
    let start = Instant::now();
    let output = command.stdout(Stdio::null()).output().context("cannot run GNU time")?;
    let time = start.elapsed();
    let report = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{} failed: {report}", program.display());
    Ok((time, report.lines().last().unwrap_or_default().parse::<f64>()? * 1024.0))
}
