//! The part of a JSON file that is in memory: read a piece at a time, and dropped once it is spent.
//!
//! Invariant: a piece ends with `}` or with the file, so only a string is ever cut in two.

use std::io::{self, BufRead, Read};

/// Small enough to stay in the CPU's cache, and large enough to make system calls rare.
const PIECE: usize = 64 << 10;

pub(super) struct Window<'a> {
    rest: &'a mut dyn BufRead,
    piece: Vec<u8>,
    /// Whether the file could not be read to its end as UTF-8.
    pub(super) failed: bool,
    /// Where the text begins that no token points into, while the tape has this many tokens.
    spent: Option<(usize, usize)>,
}

impl<'a> Window<'a> {
    pub(super) fn new(rest: &'a mut dyn BufRead) -> Self {
        Self { rest, piece: Vec::new(), failed: false, spent: None }
    }

    /// Adds the next piece to `text`, and says whether there was one.
    pub(super) fn extend(&mut self, text: &mut String) -> bool {
        let before = text.len();
        match self.next_piece() {
            Ok(piece) => text.push_str(piece),
            Err(_) => self.failed = true,
        }
        text.len() > before
    }

    fn next_piece(&mut self) -> io::Result<&str> {
        self.piece.clear();
        self.rest.take(PIECE as u64).read_to_end(&mut self.piece)?;
        self.rest.read_until(b'}', &mut self.piece)?;
        str::from_utf8(&self.piece).map_err(io::Error::other)
    }

    /// Notes that the object at `start..end` has left the tape, which now has `tokens` tokens.
    /// Gives the position that `end` has afterwards.
    pub(super) fn spend(
        &mut self,
        text: &mut String,
        [start, end]: [usize; 2],
        tokens: usize,
    ) -> usize {
        let (from, _) = self.spent.filter(|&(_, then)| then == tokens).unwrap_or((start, tokens));
        self.spent = Some((from, tokens));
        // What follows has to move, so this waits until that is the smaller part.
        if end - from < text.len() - end {
            return end;
        }
        text.drain(from..end);
        from
    }
}
