//! `gangplank validate`.

use std::process::ExitCode;

use gangplank_kube::Reader;

use super::{Manifests, exit_code};
use crate::output::{Format, print_json, print_text};
use crate::{input, text};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    manifests: Manifests,
}

pub(crate) fn run(Args { manifests }: &Args) -> anyhow::Result<ExitCode> {
    let mut reader = Reader::new();
    input::read_paths(&mut reader, &manifests.paths)?;
    let validation = reader.validate();
    match manifests.output {
        Format::Text => print_text(text::validation(&validation, manifests.all))?,
        Format::Json => print_json(&validation)?,
    }
    Ok(exit_code(&validation.diagnostics))
}
