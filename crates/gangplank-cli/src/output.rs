//! Standard output, as text or JSON.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

use anyhow::Context;
use serde::Serialize;

use crate::json;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
}

/// Prints text, whose colours are kept only on a terminal.
pub(crate) fn print_text(text: impl Display) -> anyhow::Result<()> {
    finish(anstream::stdout().write_all(text.to_string().as_bytes()))
}

pub(crate) fn print_json(document: &impl Serialize) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    finish(json::write(&mut out, document).and_then(|()| out.flush()))
}

/// A reader that has seen enough, such as `head`, is no failure.
fn finish(written: io::Result<()>) -> anyhow::Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}
