//! Text for people: a summary first, and what is alike folded, unless `all` is set.
//!
//! Names escape their control characters when they are displayed, so the only escape sequences
//! here are those of [`paint`].

mod diagnostics;
mod explain;
mod plan;
mod queues;
mod simulation;
mod table;
mod waiting;

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};

pub(crate) use diagnostics::validation;
pub(crate) use explain::explanation;
pub(crate) use plan::plan;
pub(crate) use simulation::{fills, ignored_columns, replays, simulation_title};

pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();

/// The most entries of one section.
const ROWS: usize = 12;
/// The most names in one sentence.
const NAMES: usize = 3;

pub(crate) fn paint(style: Style, text: impl Display) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{style}{text}{style:#}"))
}

fn heading(f: &mut Formatter<'_>, style: Style, title: &str) -> fmt::Result {
    writeln!(f, "\n{}", paint(style, title))
}

/// How many entries of a list to show.
fn room(all: bool, folded: usize) -> usize {
    if all { usize::MAX } else { folded }
}

/// Says how many entries of a list were left out, if any were.
fn left_out(f: &mut Formatter<'_>, listed: usize, shown: usize, noun: &str) -> fmt::Result {
    match listed.saturating_sub(shown) {
        0 => Ok(()),
        rest => {
            let rest = counted(rest, &format!("more {noun}"));
            writeln!(f, "  {}", paint(FAINT, format_args!("and {rest}; --all lists them")))
        }
    }
}

/// As in `1 pod` and `4,096 pods`.
fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

fn number(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", number(thousands), count % 1000),
    }
}

/// As in `a, b, c and 7 more`.
fn some_of(names: impl ExactSizeIterator<Item: Display>, room: usize) -> String {
    let rest = names.len().saturating_sub(room);
    // One more name is no longer than "and 1 more".
    let (room, rest) = if rest == 1 { (names.len(), 0) } else { (room, rest) };
    let shown: Vec<_> = names.take(room).map(|name| name.to_string()).collect();
    match rest {
        0 => shown.join(", "),
        rest => format!("{} and {} more", shown.join(", "), number(rest)),
    }
}

/// The items with equal keys together, in order of first appearance.
fn fold_by<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut positions = std::collections::BTreeMap::new();
    let mut folds: Vec<Vec<T>> = Vec::new();
    for item in items {
        let at = *positions.entry(key(&item)).or_insert(folds.len());
        match folds.get_mut(at) {
            Some(fold) => fold.push(item),
            None => folds.push(vec![item]),
        }
    }
    folds
}
