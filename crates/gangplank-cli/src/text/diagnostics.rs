//! What is wrong with the input, each fault with its place and its fix.

use std::fmt::{self, Display, Formatter};

use gangplank_kube::{Diagnostic, GroupMinimums, Severity, Validation};

use super::table::Table;
use super::{
    BAD, CAUTION, GOOD, NAMES, ROWS, STRONG, counted, fold_by, left_out, number, paint, room,
    some_of,
};

pub(crate) fn validation(validation: &Validation, all: bool) -> impl Display {
    let Validation { groups, diagnostics, .. } = validation;
    fmt::from_fn(move |f| {
        let checked = paint(STRONG, counted(groups.len(), "group"));
        if diagnostics.is_empty() {
            writeln!(f, "{checked}: {}.", paint(GOOD, "no errors or warnings"))?;
        } else {
            writeln!(f, "{checked}: {}.", tally(diagnostics))?;
        }
        section(f, diagnostics, all)?;
        minimums(f, groups, all)
    })
}

/// As in `1 error and 2 warnings`.
pub(super) fn tally(diagnostics: &[Diagnostic]) -> String {
    let count = |severity| diagnostics.iter().filter(|found| found.severity == severity).count();
    let counts =
        [(count(Severity::Error), "error", BAD), (count(Severity::Warning), "warning", CAUTION)];
    let present = counts.into_iter().filter(|&(count, ..)| count > 0);
    let parts = present.map(|(count, noun, style)| paint(style, counted(count, noun)).to_string());
    parts.collect::<Vec<_>>().join(" and ")
}

pub(super) fn section(f: &mut Formatter<'_>, diagnostics: &[Diagnostic], all: bool) -> fmt::Result {
    let shown = room(all || diagnostics.len() <= 2 * ROWS, NAMES);
    for alike in fold_by(diagnostics, |&found| (found.severity, found.code)) {
        alike.iter().take(shown).try_for_each(|found| entry(f, found))?;
        left_out(f, alike.len(), shown, "such fault")?;
    }
    Ok(())
}

fn entry(f: &mut Formatter<'_>, found: &Diagnostic) -> fmt::Result {
    let Diagnostic { kind, name, field, message, .. } = found;
    let label = match found.severity {
        Severity::Error => paint(BAD, "error:"),
        Severity::Warning => paint(CAUTION, "warning:"),
    };
    let object = format!("{kind} {name}");
    match object.trim() {
        "" => writeln!(f, "\n{label} {message}")?,
        object => writeln!(f, "\n{label} {}: {message}", paint(STRONG, object))?,
    }
    let line = found.line.map(|line| format!(":{line}")).unwrap_or_default();
    let file = found.file.iter().map(|file| format!("{file}{line}"));
    let place: Vec<_> = file.chain((!field.is_empty()).then(|| field.to_string())).collect();
    if !place.is_empty() {
        writeln!(f, "  at:  {}", place.join(", "))?;
    }
    found.fix.iter().try_for_each(|fix| writeln!(f, "  fix: {fix}"))
}

fn minimums(f: &mut Formatter<'_>, groups: &[GroupMinimums], all: bool) -> fmt::Result {
    if groups.is_empty() {
        return Ok(());
    }
    let mut table = Table::with_header(&["GROUP", "MINIMUM", "PER TASK", "RESOURCES"]);
    for group in groups.iter().take(room(all, ROWS)) {
        let tasks = group.min_task_member.iter().map(|(task, least)| format!("{task} {least}"));
        table.row([
            group.name.to_string(),
            number(group.min_member as usize),
            some_of(tasks, room(all, NAMES)),
            group.min_resources.readable().to_string(),
        ]);
    }
    write!(f, "\n{table}")?;
    left_out(f, groups.len(), room(all, ROWS), "group")
}
