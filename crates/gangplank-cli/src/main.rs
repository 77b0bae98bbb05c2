//! The `gangplank` command: arguments in, text or JSON out, and the libraries' public API between.
#![deny(clippy::arithmetic_side_effects)]

mod commands;
mod input;
mod json;
mod output;
mod text;
mod values;

use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use gangplank::Name;

/// Gang scheduling over Kubernetes and Volcano manifests: what starts, what waits, and why.
#[derive(Parser)]
#[command(name = "gangplank", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run one scheduling cycle over manifests
    Plan(commands::plan::Args),
    /// Check manifests, and resolve each group's minimums; needs no nodes
    Validate(commands::validate::Args),
    /// Say why one group waits, and what would start it
    Explain(commands::explain::Args),
    /// Run a trace of jobs, and compare policies; alone, it shows an example
    Simulate(commands::simulate::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Plan(args) => commands::plan::run(&args),
        Command::Validate(args) => commands::validate::run(&args),
        Command::Explain(args) => commands::explain::run(&args),
        Command::Simulate(args) => commands::simulate::run(&args),
    };
    outcome.unwrap_or_else(|error| {
        let cause = Name::from(format!("{error:#}"));
        // With standard error closed, the exit status is all that can be said.
        let _ = writeln!(anstream::stderr(), "{} {cause}", text::paint(text::BAD, "error:"));
        ExitCode::from(2)
    })
}
