//! JSON, as one value or several in a row. Strings stay in the source unless they hold escapes.

use std::io::BufRead;

use super::Fault;
use super::builder::{Builder, Sink};
use super::tape::{Shape, Token};
use super::window::Window;

/// Why the text was not read.
pub(super) enum Stop {
    /// It may yet be YAML in flow style.
    NotJson(Fault),
    Broken(Fault),
}

pub(super) fn parse(source: &str, sink: &mut dyn Sink) -> Result<(), Stop> {
    Parser { at: 0, line: 1, out: Builder::new(source, sink), window: None }.documents()
}

/// Reads a file without holding all of it, and says whether it was sound JSON to its end.
pub(super) fn stream(file: &mut dyn BufRead, sink: &mut dyn Sink) -> bool {
    let (out, window) = (Builder::new("", sink), Some(Window::new(file)));
    let mut parser = Parser { at: 0, line: 1, out, window };
    parser.documents().is_ok() && parser.window.is_some_and(|window| !window.failed)
}

struct Parser<'a> {
    at: usize,
    line: u32,
    out: Builder<'a>,
    /// `None` if the tape has all of the source.
    window: Option<Window<'a>>,
}

const ONES: u64 = u64::from_ne_bytes([1; 8]);

impl Parser<'_> {
    fn documents(&mut self) -> Result<(), Stop> {
        loop {
            match self.peek() {
                Some(b'{' | b'[') => self.value()?,
                // Files that were joined keep their byte-order marks.
                Some(_) if self.eat("\u{feff}") => {}
                Some(_) => return Err(self.expected("an object")),
                None => return Ok(()),
            }
        }
    }

    #[inline(always)]
    fn bytes(&self) -> &[u8] {
        self.out.tape.source.as_bytes()
    }

    #[cold]
    fn read_more(&mut self) -> bool {
        self.window.as_mut().is_some_and(|window| window.extend(self.out.tape.source.to_mut()))
    }

    #[inline]
    fn word(&self) -> Option<u64> {
        Some(u64::from_le_bytes(*self.bytes().get(self.at..)?.first_chunk()?))
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.bytes().get(self.at).copied() {
                Some(b' ' | b'\r' | b'\t') => self.at += 1,
                Some(b'\n') => self.next_line(),
                None if self.read_more() => {}
                byte => return byte,
            }
        }
    }

    fn next_line(&mut self) {
        self.line += 1;
        self.at += 1;
        while let Some(word) = self.word() {
            let spaces = (word ^ (ONES * u64::from(b' '))).trailing_zeros() as usize / 8;
            self.at += spaces;
            if spaces < 8 {
                break;
            }
        }
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.bytes()[self.at..].starts_with(text.as_bytes());
        self.at += if found { text.len() } else { 0 };
        found
    }

    #[inline(always)]
    fn push(&mut self, shape: Shape, start: usize) {
        let (start, length) = (start as u32, (self.at - start) as u32);
        self.out.tape.tokens.push(Token { shape, copied: false, line: self.line, start, length });
    }

    #[inline(always)]
    fn value(&mut self) -> Result<(), Stop> {
        match self.peek() {
            Some(b'"') => self.string(),
            Some(b'{') => self.container(Shape::Map, b'}'),
            Some(b'[') => self.container(Shape::List, b']'),
            _ => self.bare(),
        }
    }

    fn container(&mut self, shape: Shape, closer: u8) -> Result<(), Stop> {
        self.out.begin(shape, self.line).map_err(Stop::Broken)?;
        let start = self.at;
        self.at += 1;
        let mut more = self.peek() != Some(closer);
        while more {
            if shape == Shape::Map {
                if self.peek() != Some(b'"') {
                    return Err(self.expected("a key in double quotes"));
                }
                self.string()?;
                if self.peek() != Some(b':') {
                    return Err(self.expected("':'"));
                }
                self.at += 1;
            }
            self.value()?;
            match self.peek() {
                Some(b',') => self.at += 1,
                Some(byte) if byte == closer => more = false,
                _ => return Err(self.expected(&format!("',' or '{}'", char::from(closer)))),
            }
        }
        self.at += 1;
        if let (true, Some(window)) = (self.out.end(), &mut self.window) {
            let tape = &mut self.out.tape;
            self.at = window.spend(tape.source.to_mut(), [start, self.at], tape.tokens.len());
        }
        Ok(())
    }

    /// A number keeps its text, so that no float rounds it. Whoever reads it checks its form.
    fn bare(&mut self) -> Result<(), Stop> {
        let start = self.at;
        let shape = if matches!(self.bytes().get(start), Some(b'-' | b'0'..=b'9')) {
            let numeric =
                |byte: &&u8| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
            self.at += self.bytes()[start..].iter().take_while(numeric).count();
            Shape::Bare
        } else if self.eat("true") || self.eat("false") {
            Shape::Bare
        } else if self.eat("null") {
            Shape::Null
        } else {
            return Err(self.expected("a value"));
        };
        self.push(shape, start);
        Ok(())
    }

    /// Moves to the next quote, backslash or control character, eight bytes at a time.
    #[inline(always)]
    fn skip_plain_text(&mut self) -> Option<u8> {
        let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word;
        while let Some(word) = self.word() {
            let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
            let found = (equal(b'"') | equal(b'\\') | below(word, b' ')) & (ONES << 7);
            if found != 0 {
                self.at += found.trailing_zeros() as usize / 8;
                return self.bytes().get(self.at).copied();
            }
            self.at += 8;
        }
        self.skip_plain_bytes()
    }

    /// The same one byte at a time, for the end of what is in memory.
    #[cold]
    fn skip_plain_bytes(&mut self) -> Option<u8> {
        let plain = |byte: &&u8| !matches!(byte, b'"' | b'\\' | ..b' ');
        loop {
            self.at += self.bytes()[self.at..].iter().take_while(plain).count();
            if self.at < self.bytes().len() || !self.read_more() {
                return self.bytes().get(self.at).copied();
            }
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<(), Stop> {
        self.at += 1;
        let start = self.at;
        if self.skip_plain_text() != Some(b'"') {
            return self.escaped_string(start);
        }
        self.push(Shape::Quoted, start);
        self.at += 1;
        Ok(())
    }

    fn escaped_string(&mut self, mut plain_from: usize) -> Result<(), Stop> {
        let start = self.out.tape.copied.len();
        loop {
            let next = self.skip_plain_text();
            let tape = &mut self.out.tape;
            tape.copied.push_str(tape.source.get(plain_from..self.at).unwrap_or_default());
            match next {
                Some(b'"') => break,
                Some(b'\\') => {
                    let escaped = self.escape().ok_or_else(|| self.expected("a valid escape"))?;
                    self.out.tape.copied.push(escaped);
                    plain_from = self.at;
                }
                _ => return Err(self.expected("a closing quote")),
            }
        }
        self.at += 1;
        self.out.push_copied(Shape::Quoted, self.line, start);
        Ok(())
    }

    fn escape(&mut self) -> Option<char> {
        self.at += 1;
        let escaped = match *self.bytes().get(self.at)? {
            byte @ (b'"' | b'\\' | b'/') => char::from(byte),
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => return self.unicode_escape(),
            _ => return None,
        };
        self.at += 1;
        Some(escaped)
    }

    /// Half a surrogate pair becomes the replacement character, as it does in Kubernetes.
    fn unicode_escape(&mut self) -> Option<char> {
        let unit = |at: usize| {
            let digits = self.out.tape.source.get(at..at + 5)?.strip_prefix('u')?;
            u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
        };
        let second = unit(self.at + 6).filter(|_| self.bytes()[self.at + 5] == b'\\');
        let units = [unit(self.at)?].into_iter().chain(second);
        let decoded = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
        self.at += 6 * decoded.len_utf16() - 1;
        Some(decoded)
    }

    #[cold]
    fn expected(&self, what: &str) -> Stop {
        let fault = |cause: String| Fault::new(self.line, cause);
        match self.out.tape.source.get(self.at..).and_then(|rest| rest.chars().next()) {
            None => Stop::Broken(fault(format!("the JSON ends early: expected {what}"))),
            // As YAML, a comment would become part of the next key.
            Some('/') => Stop::Broken(fault("JSON has no comments; remove this one".into())),
            Some(found) => Stop::NotJson(fault(format!("expected {what}, found {found:?}"))),
        }
    }
}
