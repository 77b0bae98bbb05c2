//! From bytes to one small tree for each object. Nothing here knows what the objects mean.
//!
//! JSON and YAML fill the same [`tape`], and the items of a list are handed over one at a time,
//! so memory does not grow with the list.
#![expect(
    clippy::arithmetic_side_effects,
    reason = "only positions in a source, which `MAX_SOURCE_BYTES` bounds; amounts stay text here"
)]

mod builder;
mod json;
mod tape;
mod window;
mod yaml;

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

pub(crate) use builder::Sink;
pub(crate) use tape::{Shape, Value, path_step};

/// The largest source, in bytes. A caller need read no more than one byte beyond it.
pub const MAX_SOURCE_BYTES: usize = 2 << 30;
/// The most levels of mappings and lists inside each other.
pub const MAX_NESTING: usize = 200;

/// Why a source cannot be read, and on which line.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) line: u32,
    pub(crate) cause: String,
}

impl Fault {
    fn new(line: u32, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::new(1, format!("it cannot be read: {error}"))
    }
}

/// Gives every object of a source to the sink, in order.
pub(crate) fn parse(bytes: &[u8], sink: &mut dyn Sink) -> Result<(), Fault> {
    let text = decode(bytes)?;
    parse_text(&text, sink).map_err(|fault| explain(fault, &text))
}

/// As [`parse`], but JSON is never in memory all at once. Anything else, and JSON with a fault, is
/// read again whole, so that the two cannot differ.
pub(crate) fn parse_file(file: impl Read + Seek, sink: &mut dyn Sink) -> Result<(), Fault> {
    let mut file = BufReader::new(file);
    let length = file.seek(SeekFrom::End(0))?;
    check_length(length)?;
    let most = MAX_SOURCE_BYTES as u64 + 1;
    file.rewind()?;
    let is_json = matches!(file.fill_buf()?.trim_ascii_start(), [b'{' | b'[', ..]);
    if is_json && json::stream(&mut file.by_ref().take(most), sink) {
        return Ok(());
    }
    sink.restart();
    file.rewind()?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize).map_err(io::Error::from)?;
    file.take(most).read_to_end(&mut bytes)?;
    parse(&bytes, sink)
}

fn check_length(bytes: u64) -> Result<(), Fault> {
    if bytes > MAX_SOURCE_BYTES as u64 {
        let limit = MAX_SOURCE_BYTES >> 30;
        return Err(Fault::new(1, format!("it is larger than the limit of {limit} GiB; split it")));
    }
    Ok(())
}

/// Where pasting or saving has left something that the parsers' own words do not point at.
fn explain(fault: Fault, text: &str) -> Fault {
    let line = text.lines().nth(fault.line.saturating_sub(1) as usize).unwrap_or_default();
    let cause = if line.contains('\0') {
        "this line has a NUL character; save the file as UTF-8"
    } else if line.contains('\u{a0}') {
        "this line has a no-break space; replace it with a plain one"
    } else if line.trim_start().starts_with("//") {
        "neither JSON nor YAML has // comments; remove this one"
    } else if line.starts_with("```") {
        "this line is a Markdown fence; remove it"
    } else if text.starts_with("Name: ") {
        "this is what kubectl describe prints; use kubectl get with -o json"
    } else {
        return fault;
    };
    Fault::new(fault.line, cause)
}

fn parse_text(text: &str, sink: &mut dyn Sink) -> Result<(), Fault> {
    if !text.trim_start().starts_with(['{', '[']) {
        return yaml::parse(text, sink);
    }
    match json::parse(text, sink) {
        Ok(()) => Ok(()),
        Err(json::Stop::Broken(fault)) => Err(fault),
        Err(json::Stop::NotJson(as_json)) => {
            sink.restart();
            let further =
                |as_yaml: Fault| if as_yaml.line > as_json.line { as_yaml } else { as_json };
            yaml::parse(text, sink).map_err(further)
        }
    }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    check_length(bytes.len() as u64)?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let cause = format!("this is not {} text; save the file as UTF-8", encoding.name());
        return Err(Fault::new(before.split('\n').count() as u32, cause));
    }
    Ok(text)
}
