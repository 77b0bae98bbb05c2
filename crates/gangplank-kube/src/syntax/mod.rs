//! From bytes to one small tree for each object. Nothing here knows what the objects mean.
//!
//! JSON and YAML fill the same [`tape`], and the items of a list are handed over one at a time,
//! so memory does not grow with the list.

mod builder;
mod json;
mod tape;
mod yaml;

use std::borrow::Cow;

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

/// Gives every object of a source to the sink, in order.
pub(crate) fn parse(bytes: &[u8], sink: &mut dyn Sink) -> Result<(), Fault> {
    let text = decode(bytes)?;
    if !text.trim_start().starts_with(['{', '[']) {
        return yaml::parse(&text, sink);
    }
    match json::parse(&text, sink) {
        Ok(()) => Ok(()),
        Err(json::Stop::Broken(fault)) => Err(fault),
        Err(json::Stop::NotJson(as_json)) => {
            sink.restart();
            let further =
                |as_yaml: Fault| if as_yaml.line > as_json.line { as_yaml } else { as_json };
            yaml::parse(&text, sink).map_err(further)
        }
    }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    if bytes.len() > MAX_SOURCE_BYTES {
        let limit = MAX_SOURCE_BYTES >> 30;
        return Err(Fault::new(1, format!("it is larger than the limit of {limit} GiB; split it")));
    }
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let cause = format!("this is not {} text; save the file as UTF-8", encoding.name());
        return Err(Fault::new(before.split('\n').count() as u32, cause));
    }
    Ok(text)
}
