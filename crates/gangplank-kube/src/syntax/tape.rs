//! A tree as a flat list of tokens, and a cursor over it.
//!
//! Invariant: a container's token is followed by its descendants, and a mapping's children are
//! keys and values in turn. A key is one token.

use std::borrow::Cow;
use std::fmt::Write;
use std::iter;

/// What a value is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Also a field that is absent.
    #[default]
    Null,
    /// A scalar without quotes, which may be a number or a boolean.
    Bare,
    Quoted,
    List,
    Map,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Token {
    pub(super) shape: Shape,
    /// Whether the text is in [`Tape::copied`] and not in the source.
    pub(super) copied: bool,
    pub(super) line: u32,
    pub(super) start: u32,
    /// A scalar's bytes, or a container's descendants.
    pub(super) length: u32,
}

impl Token {
    #[inline]
    pub(super) fn descendants(self) -> usize {
        if matches!(self.shape, Shape::List | Shape::Map) { self.length as usize } else { 0 }
    }
}

pub(super) struct Tape<'s> {
    /// All of the source, or what a window has read of it and not dropped.
    pub(super) source: Cow<'s, str>,
    /// The first is a null that stands for every absent field.
    pub(super) tokens: Vec<Token>,
    /// Text that differs from how the source spells it.
    pub(super) copied: String,
}

impl<'s> Tape<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        Self { source: source.into(), tokens: vec![Token::default()], copied: String::new() }
    }

    #[inline]
    pub(super) fn value(&self, at: usize) -> Value<'_> {
        Value { tape: self, at }
    }
}

/// A place in a tree. Asking for what it does not have gives a null, never a failure.
#[derive(Clone, Copy)]
pub(crate) struct Value<'t> {
    tape: &'t Tape<'t>,
    at: usize,
}

impl<'t> Value<'t> {
    #[inline]
    fn token(self) -> Token {
        self.tape.tokens[self.at]
    }

    #[inline]
    fn end(self) -> usize {
        self.at + 1 + self.token().descendants()
    }

    /// The tokens of a mapping's value, after that of its key.
    pub(super) fn tokens_with_key(self) -> &'t [Token] {
        &self.tape.tokens[self.at - 1..self.end()]
    }

    #[inline]
    pub(crate) fn absent(self) -> Self {
        self.tape.value(0)
    }

    #[inline]
    pub(crate) fn shape(self) -> Shape {
        self.token().shape
    }

    #[inline]
    pub(crate) fn is_null(self) -> bool {
        self.shape() == Shape::Null
    }

    /// This, or `other` if this is null.
    #[inline]
    pub(crate) fn or(self, other: Self) -> Self {
        if self.is_null() { other } else { self }
    }

    /// Whether it is a mapping or list with something in it.
    #[inline]
    pub(crate) fn has_children(self) -> bool {
        self.token().descendants() > 0
    }

    pub(crate) fn line(self) -> u32 {
        self.token().line
    }

    /// The line of its key, if it follows one, which is where a reader looks for a field.
    pub(crate) fn key_line(self) -> u32 {
        self.key().line()
    }

    #[inline]
    fn key(self) -> Self {
        self.tape.value(self.at.saturating_sub(1))
    }

    /// A scalar's text; empty for anything else.
    #[inline]
    pub(crate) fn text(self) -> &'t str {
        let Token { shape: Shape::Bare | Shape::Quoted, copied, start, length, .. } = self.token()
        else {
            return "";
        };
        let pool: &str = if copied { &self.tape.copied } else { &self.tape.source };
        pool.get(start as usize..start as usize + length as usize).unwrap_or_default()
    }

    #[inline]
    fn children(self, shape: Shape, keys: usize) -> impl Iterator<Item = Self> + Clone {
        let (mut next, end) = (self.at + 1, if self.shape() == shape { self.end() } else { 0 });
        iter::from_fn(move || {
            let child = (next + keys < end).then(|| self.tape.value(next + keys))?;
            next = child.end();
            Some(child)
        })
    }

    /// A list's items.
    #[inline]
    pub(crate) fn items(self) -> impl Iterator<Item = Self> + Clone {
        self.children(Shape::List, 0)
    }

    /// A mapping's keys and values.
    #[inline]
    pub(crate) fn entries(self) -> impl Iterator<Item = (&'t str, Self)> + Clone {
        self.children(Shape::Map, 1).map(move |value| (value.key().text(), value))
    }

    #[inline]
    pub(crate) fn get(self, key: &str) -> Self {
        // Most keys differ in length, which their tokens tell without a look at the text.
        let has_key = |value: &Self| {
            value.key().token().length as usize == key.len() && value.key().text() == key
        };
        self.children(Shape::Map, 1).find(has_key).unwrap_or(self.absent())
    }

    /// The path from here down to `target`, such as `spec.tasks[0].name`, and the line to show.
    pub(crate) fn path_to(self, target: Self) -> (String, u32) {
        let holds = |value: &Self| (value.at..value.end()).contains(&target.at);
        let (mut path, mut line, mut here) = (String::new(), self.line(), self);
        loop {
            if let Some((key, value)) = here.entries().find(|(_, value)| holds(value)) {
                path.extend([if path.is_empty() { "" } else { "." }, key]);
                (line, here) = (value.key_line(), value);
            } else if let Some((item, index)) = here.items().zip(0u32..).find(|(v, _)| holds(v)) {
                let _ = write!(path, "[{index}]");
                (line, here) = (item.line(), item);
            } else {
                return (path, line);
            }
        }
    }

    /// The deepest value that exists along a path.
    pub(crate) fn follow(self, path: &str) -> Self {
        let by_key = self.entries().find_map(|(key, value)| Some((value, path_step(path, key)?)));
        let by_index = || {
            let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
            Some((self.items().nth(index.parse().ok()?)?, rest.trim_start_matches('.')))
        };
        by_key.or_else(by_index).map_or(self, |(value, rest)| value.follow(rest))
    }
}

/// What is left of a path after `key`, if it begins with that key. Keys may hold dots.
pub(crate) fn path_step<'p>(path: &'p str, key: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(key).filter(|_| !key.is_empty())?;
    rest.strip_prefix('.').or((rest.is_empty() || rest.starts_with('[')).then_some(rest))
}
