//! The groups that wait, with those that wait alike folded together.

use std::cmp::Reverse;
use std::fmt::{self, Formatter};

use gangplank::{Reason, Waiting};

use super::{
    BAD, CAUTION, FAINT, NAMES, ROWS, STRONG, counted, fold_by, heading, left_out, paint, room,
    some_of,
};
use crate::values::timestamp;

pub(super) fn section(f: &mut Formatter<'_>, waiting: &[&Waiting], all: bool) -> fmt::Result {
    if waiting.is_empty() {
        return Ok(());
    }
    heading(f, CAUTION, "Waiting")?;
    let mut folds = fold_by(waiting.iter().copied(), |one| (one.never_fits, sentences(one, all)));
    if folds.len() > room(all, ROWS) {
        folds = fold_by(waiting.iter().copied(), |one| {
            let codes: Vec<_> = one.reasons.iter().map(Reason::code).collect();
            (one.never_fits, one.reservation.is_some(), codes)
        });
        folds.sort_by_key(|fold| Reverse(fold.len()));
    }
    folds.iter().take(room(all, ROWS)).try_for_each(|fold| entry(f, fold, all))?;
    let groups_in = |folds: usize, of: &[Vec<_>]| of.iter().take(folds).map(Vec::len).sum();
    left_out(f, groups_in(usize::MAX, &folds), groups_in(room(all, ROWS), &folds), "group")
}

fn entry(f: &mut Formatter<'_>, fold: &[&Waiting], all: bool) -> fmt::Result {
    let (first, said) = (fold[0], sentences(fold[0], all));
    let names = some_of(fold.iter().map(|one| &one.group), room(all, NAMES));
    let never =
        if first.never_fits { format!(" {}", paint(BAD, "can never fit")) } else { String::new() };
    match fold.len() {
        1 => writeln!(f, "  {}{never}", paint(STRONG, names))?,
        many => writeln!(f, "  {}{never}: {names}", paint(STRONG, counted(many, "group")))?,
    }
    if fold.iter().any(|one| sentences(one, all) != said) {
        writeln!(f, "    {}", paint(FAINT, format_args!("for example, {}:", first.group)))?;
    }
    said.iter().try_for_each(|sentence| writeln!(f, "    {sentence}"))
}

/// One sentence for each reason, then what kept it from evicting, and what is kept for it.
pub(super) fn sentences(waiting: &Waiting, all: bool) -> Vec<String> {
    let mut said: Vec<_> = waiting.reasons.iter().map(ToString::to_string).collect();
    if !waiting.protections.is_empty() {
        let protections = some_of(waiting.protections.iter(), room(all, NAMES));
        said.push(format!("evictions cannot start it: {protections}"));
    }
    said.extend(waiting.reservation.iter().map(|reservation| {
        let nodes = some_of(reservation.nodes.iter(), room(all, NAMES));
        let start = reservation.expected_start.and_then(timestamp);
        let start = start.map(|time| format!("; it should start by {time}")).unwrap_or_default();
        format!("it is overdue, so room is reserved for it on {nodes}{start}")
    }));
    said
}
