//! The yardstick of the `process/` rows: reads JSON into a `Value`, or YAML into nothing.
//!
//! It is a process of its own so that, like the command, it starts with a cold heap.

use std::hint::black_box;
use std::{env, fs, mem};

use anyhow::{Context, Result};
use granit_parser::{Options, Parser};

fn main() -> Result<()> {
    let file = env::args().nth(1).context("give a .json or .yaml file")?;
    let text = fs::read_to_string(&file)?;
    if file.ends_with(".json") {
        // The command does not free its answers either.
        mem::forget(black_box(serde_json::from_str::<serde_json::Value>(&text)?));
        return Ok(());
    }
    let mut options = Options::default();
    options.emit_comments = false;
    for event in Parser::new_from_str_with_options(&text, options) {
        black_box(event?);
    }
    Ok(())
}
