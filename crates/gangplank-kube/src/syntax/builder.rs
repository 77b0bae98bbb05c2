//! Fills a tape, and hands each object over as soon as it is complete.

use super::tape::{Shape, Tape, Token, Value};
use super::{Fault, MAX_NESTING};

/// Takes the objects of a source.
pub(crate) trait Sink {
    /// Takes a document, or one item of `list`. A list then comes without those items.
    fn take(&mut self, value: Value<'_>, list: Value<'_>);
    /// Forgets what it took: the source is read again in another syntax.
    fn restart(&mut self);
}

/// Where a document's first token goes.
pub(super) const ROOT: usize = 1;

#[derive(Clone, Copy)]
pub(super) struct Open {
    pub(super) at: usize,
    copied: usize,
}

pub(super) struct Builder<'a> {
    pub(super) tape: Tape<'a>,
    /// The containers that have not ended, outermost first.
    pub(super) open: Vec<Open>,
    /// How much copied text must stay until the document ends, because anchors point into it.
    pub(super) pinned: usize,
    sink: &'a mut dyn Sink,
}

impl<'a> Builder<'a> {
    pub(super) fn new(source: &'a str, sink: &'a mut dyn Sink) -> Self {
        Self { tape: Tape::new(source), open: Vec::new(), pinned: 0, sink }
    }

    /// Adds a scalar whose text is the copied text from `start` on.
    #[inline]
    pub(super) fn push_copied(&mut self, shape: Shape, line: u32, start: usize) {
        let (start, length) = (start as u32, (self.tape.copied.len() - start) as u32);
        self.tape.tokens.push(Token { shape, copied: true, line, start, length });
    }

    #[inline]
    pub(super) fn begin(&mut self, shape: Shape, line: u32) -> Result<(), Fault> {
        if self.open.len() == MAX_NESTING {
            return Err(too_deep(line));
        }
        self.open.push(Open { at: self.tape.tokens.len(), copied: self.tape.copied.len() });
        self.tape.tokens.push(Token { shape, line, ..Token::default() });
        Ok(())
    }

    /// Makes the container at `at` hold every later token.
    #[inline]
    pub(super) fn seal(&mut self, at: usize) {
        self.tape.tokens[at].length = (self.tape.tokens.len() - at - 1) as u32;
    }

    /// Ends the innermost container, and says whether it was handed over and has left the tape.
    #[inline]
    pub(super) fn end(&mut self) -> bool {
        let Some(ended) = self.open.pop() else { return false };
        self.seal(ended.at);
        self.open.len() <= 2 && self.hand_over(ended)
    }

    fn hand_over(&mut self, ended: Open) -> bool {
        let shape = |at: usize| self.tape.tokens[at].shape;
        let list = match self.open[..] {
            [] => 0,
            [_] if shape(ROOT) == Shape::List => 0,
            [_, Open { at, .. }]
                if (shape(ROOT), shape(at)) == (Shape::Map, Shape::List)
                    && self.tape.value(at - 1).text() == "items" =>
            {
                // The list is shown as far as its first few fields, so an item costs no long scan.
                self.tape.tokens[ROOT].length = (at - ROOT - 2).min(4) as u32;
                ROOT
            }
            _ => return false,
        };
        let (value, list) = (self.tape.value(ended.at), self.tape.value(list));
        let typed = |of: Value<'_>| !of.get("kind").is_null() && !of.get("apiVersion").is_null();
        // An item that takes its type from the list waits until the list has named it.
        if !(list.is_null() || typed(value) || typed(list)) {
            return false;
        }
        self.sink.take(value, list);
        if self.open.is_empty() {
            self.pinned = 0;
        }
        self.tape.tokens.truncate(ended.at);
        self.tape.copied.truncate(ended.copied.max(self.pinned));
        true
    }
}

#[cold]
pub(super) fn too_deep(line: u32) -> Fault {
    Fault::new(line, format!("it is nested deeper than the limit of {MAX_NESTING} levels"))
}
