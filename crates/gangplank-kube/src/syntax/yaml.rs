//! YAML events into a tape, with aliases and merge keys written out.

use std::ops::Range;

use gangplank_model::Name;
use granit_parser::{ErrorKind, Event, Options, Parser, ScalarKind, Tag};
use hashbrown::{HashMap, HashSet};

use super::Fault;
use super::builder::{Builder, ROOT, Sink, too_deep};
use super::tape::{Shape, Token};

/// Aliases may expand a source by this many bytes, and by this many times its own size on top.
const ALIAS_BYTES: usize = 64 << 20;
const ALIAS_FACTOR: usize = 32;

pub(super) fn parse(source: &str, sink: &mut dyn Sink) -> Result<(), Fault> {
    // Files that were joined keep their byte-order marks.
    if source.contains('\u{feff}') {
        return parse(&source.replace('\u{feff}', ""), sink);
    }
    let mut loader = Loader {
        out: Builder::new(source, sink),
        frames: Vec::new(),
        anchors: HashMap::new(),
        anchored: Vec::new(),
        allowance: source.len().saturating_mul(ALIAS_FACTOR).saturating_add(ALIAS_BYTES),
        line: 1,
    };
    let mut options = Options::default();
    options.emit_comments = false;
    for event in Parser::new_from_str_with_options(source, options) {
        let (event, span) = event.map_err(|error| {
            let line = error.marker().line() as u32;
            match error.kind() {
                // The parser looks ahead, and so may pass its own limit before we pass ours.
                ErrorKind::RecursionLimitExceeded => too_deep(line),
                _ => Fault::new(line, Name::from(error.info()).to_string()),
            }
        })?;
        loader.line = span.start.line() as u32;
        loader.take(event)?;
    }
    Ok(())
}

/// What YAML adds to a container that has not ended.
#[derive(Default)]
struct Frame {
    anchor: usize,
    is_map: bool,
    /// Whether a mapping's next child is a key.
    wants_key: bool,
    merges: bool,
}

struct Loader<'a> {
    out: Builder<'a>,
    frames: Vec<Frame>,
    /// Each anchor's tokens in `anchored`. They outlive the list item that they were in.
    anchors: HashMap<usize, Range<usize>>,
    anchored: Vec<Token>,
    /// The bytes that anchors and aliases may still copy.
    allowance: usize,
    line: u32,
}

impl Loader<'_> {
    fn take(&mut self, event: Event<'_>) -> Result<(), Fault> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_string = |tag: &Tag| tag.is_yaml_core_schema_tag("str");
                let bare =
                    style.kind() == ScalarKind::Plain && !tag.as_deref().is_some_and(is_string);
                self.scalar(&value, bare, anchor_id)
            }
            Event::MappingStart { anchor_id, .. } => self.begin(Shape::Map, anchor_id),
            Event::SequenceStart { anchor_id, .. } => self.begin(Shape::List, anchor_id),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => self.end(),
            Event::Alias { anchor_id, .. } => self.alias(anchor_id),
            _ => Ok(()),
        }
    }

    fn fault(&self, cause: &str) -> Fault {
        Fault::new(self.line, cause)
    }

    /// Counts one child of the innermost container, and says whether it is a key.
    fn next_child(&mut self) -> bool {
        let Some(frame) = self.frames.last_mut() else { return false };
        let is_key = frame.wants_key;
        frame.wants_key = frame.is_map && !is_key;
        is_key
    }

    fn next_container(&mut self) -> Result<(), Fault> {
        match self.next_child() {
            true => Err(self.fault("a key must be text; if this is a template, render it first")),
            false => Ok(()),
        }
    }

    fn scalar(&mut self, text: &str, bare: bool, anchor: usize) -> Result<(), Fault> {
        let null = bare && matches!(text, "" | "~" | "null" | "Null" | "NULL");
        if self.frames.is_empty() {
            let cause = "this is plain text, not manifests; give kubectl -o yaml or -o json";
            return if null { Ok(()) } else { Err(self.fault(cause)) };
        }
        if self.starts_another_object(text) {
            self.end()?;
            self.begin(Shape::Map, 0)?;
        }
        let is_key = self.next_child();
        if let (true, "<<", Some(frame)) = (is_key && bare, text, self.frames.last_mut()) {
            frame.merges = true;
        }
        let shape = match (null && !is_key, bare) {
            (true, _) => Shape::Null,
            (false, true) => Shape::Bare,
            (false, false) => Shape::Quoted,
        };
        let start = self.out.tape.copied.len();
        self.out.tape.copied.push_str(text);
        self.out.push_copied(shape, self.line, start);
        self.remember(anchor, self.out.tape.tokens.len() - 1)
    }

    /// Outputs of kubectl that were joined without `---` look like one mapping that begins again.
    fn starts_another_object(&self, key: &str) -> bool {
        matches!(self.frames[..], [Frame { wants_key: true, .. }])
            && matches!(key, "apiVersion" | "kind")
            && self.out.tape.tokens.len() > ROOT + 1
            && self.out.tape.value(ROOT + 1).text() == key
    }

    fn begin(&mut self, shape: Shape, anchor: usize) -> Result<(), Fault> {
        self.next_container()?;
        let is_map = shape == Shape::Map;
        self.frames.push(Frame { anchor, is_map, wants_key: is_map, merges: false });
        self.out.begin(shape, self.line)
    }

    fn end(&mut self) -> Result<(), Fault> {
        let (Some(frame), Some(&open)) = (self.frames.pop(), self.out.open.last()) else {
            return Ok(());
        };
        if frame.merges {
            self.merge(open.at)?;
        }
        self.out.seal(open.at);
        self.remember(frame.anchor, open.at)?;
        self.out.end();
        if self.frames.is_empty() && !self.anchors.is_empty() {
            self.anchors = HashMap::new();
            self.anchored.clear();
        }
        Ok(())
    }

    fn remember(&mut self, anchor: usize, at: usize) -> Result<(), Fault> {
        if anchor == 0 {
            return Ok(());
        }
        self.spend(at)?;
        let start = self.anchored.len();
        self.anchored.extend_from_slice(&self.out.tape.tokens[at..]);
        self.anchors.insert(anchor, start..self.anchored.len());
        self.out.pinned = self.out.tape.copied.len();
        Ok(())
    }

    fn alias(&mut self, anchor: usize) -> Result<(), Fault> {
        let Some(range) = self.anchors.get(&anchor).cloned() else {
            return Err(self.fault("this alias is inside its own anchor, or in another object"));
        };
        if matches!(self.anchored[range.start].shape, Shape::Map | Shape::List) {
            self.next_container()?;
        } else {
            self.next_child();
        }
        let at = self.out.tape.tokens.len();
        self.out.tape.tokens.extend_from_slice(&self.anchored[range]);
        self.spend(at)
    }

    /// Charges for a copy of the tokens from `at` on.
    fn spend(&mut self, at: usize) -> Result<(), Fault> {
        let text = |token: &Token| token.length as usize - token.descendants();
        let bytes = self.out.tape.tokens[at..].iter().map(|token| size_of::<Token>() + text(token));
        self.allowance = self.allowance.checked_sub(bytes.sum()).ok_or_else(|| {
            self.fault(&format!(
                "aliases expand it past the limit of {} MiB plus {ALIAS_FACTOR} times its size",
                ALIAS_BYTES >> 20
            ))
        })?;
        Ok(())
    }

    /// Replaces the `<<` entries of the mapping at `at`. Its own keys win, then the earlier merge.
    fn merge(&mut self, at: usize) -> Result<(), Fault> {
        self.out.seal(at);
        let entries = self.out.tape.value(at).entries();
        let own = entries.clone().filter(|&(key, _)| key != "<<");
        let mut seen: HashSet<&str> = own.clone().map(|(key, _)| key).collect();
        let mut kept: Vec<_> = own.map(|(_, value)| value).collect();
        for (_, merged) in entries.filter(|&(key, _)| key == "<<") {
            for map in merged.items().chain((merged.shape() != Shape::List).then_some(merged)) {
                if map.shape() != Shape::Map {
                    return Err(Fault::new(merged.key_line(), "<< merges only mappings"));
                }
                kept.extend(map.entries().filter(|(key, _)| seen.insert(key)).map(|(_, v)| v));
            }
        }
        let tokens: Vec<Token> = kept.iter().flat_map(|v| v.tokens_with_key()).copied().collect();
        drop(seen);
        self.out.tape.tokens.splice(at + 1.., tokens);
        Ok(())
    }
}
