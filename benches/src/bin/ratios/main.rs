//! Prints each speed and memory figure beside its target.
//!
//! The two sides of a ratio take turns within one run, and the fastest turn of each counts.

mod cold;
mod heap;
mod memory;
mod process;
mod quality;
mod replay;
mod table;
mod warm;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;

use crate::table::Table;

/// Prints each speed and memory figure beside its target.
#[derive(Parser)]
struct Options {
    /// Run only the rows whose name contains one of these; end one with `$` to match a name's end.
    /// Rows under `large/` run only for a filter that starts with `large`.
    filters: Vec<String>,
    /// The seed of the workloads.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How long to repeat each timed row. Raise it to profile one.
    #[arg(long, default_value_t = 0.5)]
    seconds: f64,
    /// A trace to replay on 80 nodes of 8 GPUs, such as Philly's, for the row `replay`.
    #[arg(long)]
    trace: Option<PathBuf>,
}

fn main() -> Result<()> {
    let mut table = Table::new(Options::parse());
    cold::presets(&mut table)?;
    cold::variations(&mut table)?;
    #[cfg(feature = "peer")]
    cold::peer(&mut table)?;
    warm::unchanged(&mut table)?;
    warm::steady(&mut table)?;
    cold::scaling(&mut table)?;
    memory::per_object(&mut table)?;
    process::plan(&mut table)?;
    cold::adversarial(&mut table)?;
    warm::explain(&mut table)?;
    warm::churn(&mut table)?;
    replay::trace(&mut table)?;
    quality::planted_gangs(&mut table)?;
    quality::evictions(&mut table)?;
    ensure!(table.rows > 0, "no row matches; run with no filter to see their names");
    println!("\n{} of {} targets met", table.rows - table.missed, table.rows);
    Ok(())
}
