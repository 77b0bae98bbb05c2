//! One module for each subcommand, with its `Args` and its `run`.

mod cycle;
pub(crate) mod explain;
pub(crate) mod plan;
pub(crate) mod simulate;
pub(crate) mod validate;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use gangplank_kube::Diagnostic;

use crate::output::Format;

/// What every command over manifests takes.
#[derive(clap::Args)]
struct Manifests {
    /// A file, a folder of .yaml, .yml and .json files, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    /// In text, list everything, instead of folding what is alike
    #[arg(long)]
    all: bool,
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (work(), started.elapsed())
}

fn exit_code(diagnostics: &[Diagnostic]) -> ExitCode {
    ExitCode::from(u8::from(diagnostics.iter().any(Diagnostic::is_error)))
}
