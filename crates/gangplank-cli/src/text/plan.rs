//! `plan` as text.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

use gangplank::{Binding, Eviction, Plan, Reason, StartKind, Waiting};

use super::table::Table;
use super::{
    BAD, CAUTION, GOOD, NAMES, ROWS, STRONG, counted, diagnostics, fold_by, heading, left_out,
    number, paint, queues, room, some_of, waiting,
};
use crate::commands::plan::Report;

pub(crate) fn plan(report: &Report<'_>, all: bool) -> impl Display {
    fmt::from_fn(move |f| {
        let pending = Pending::of(report);
        summary(f, report, &pending)?;
        starts(f, report.plan, all)?;
        evictions(f, report.plan.evictions(), all)?;
        nominations(f, &report.nominations, all)?;
        waiting::section(f, &pending.waiting, all)?;
        queues::section(f, &report.queues, all)?;
        diagnostics::section(f, report.diagnostics, all)
    })
}

/// The groups that are below their minimum, by the section that tells of them.
#[derive(Default)]
struct Pending<'a> {
    nominated: Vec<&'a Waiting>,
    evicted: Vec<&'a Waiting>,
    waiting: Vec<&'a Waiting>,
}

impl<'a> Pending<'a> {
    fn of(report: &'a Report<'_>) -> Self {
        let victims: BTreeSet<_> =
            report.plan.evictions().iter().map(|e| &e.victim.group).collect();
        let mut pending = Self::default();
        for waiting in report.groups.iter().filter_map(|group| group.waiting.as_ref()) {
            match waiting.reasons[..] {
                [Reason::WaitingForRelease { .. }] => pending.nominated.push(waiting),
                _ if victims.contains(&waiting.group) => pending.evicted.push(waiting),
                _ => pending.waiting.push(waiting),
            }
        }
        pending
    }
}

fn summary(f: &mut Formatter<'_>, report: &Report<'_>, pending: &Pending<'_>) -> fmt::Result {
    let Report { plan, groups, .. } = report;
    let starting = plan.starts().filter(|(start, _)| start.kind == StartKind::Start).count();
    let running = groups.iter().filter(|group| group.waiting.is_none()).count();
    let size = format!("{} on {}", counted(groups.len(), "group"), counted(report.nodes, "node"));
    write!(f, "{}: {} starting", paint(STRONG, size), number(starting))?;
    let running = (running.saturating_sub(starting), "already running");
    let (nominated, evicted) = (pending.nominated.len(), pending.evicted.len());
    if_any(f, [running, (nominated, "nominated"), (evicted, "evicted")])?;
    write!(f, ", {} waiting", number(pending.waiting.len()))?;
    let never = pending.waiting.iter().filter(|waiting| waiting.never_fits).count();
    if never > 0 {
        write!(f, " ({} can never fit)", number(never))?;
    }
    write!(f, ".\n{} to bind", counted(plan.bindings().len(), "pod"))?;
    if_any(f, [(report.nominations.len(), "nominated"), (plan.evictions().len(), "to evict")])?;
    writeln!(f, ".")?;
    if !report.diagnostics.is_empty() {
        writeln!(f, "The input has {}.", diagnostics::tally(report.diagnostics))?;
    }
    Ok(())
}

fn if_any<const N: usize>(f: &mut Formatter<'_>, counts: [(usize, &str); N]) -> fmt::Result {
    let mut present = counts.into_iter().filter(|&(count, _)| count > 0);
    present.try_for_each(|(count, what)| write!(f, ", {} {what}", number(count)))
}

/// As in `4 pods on n1, n2`.
pub(super) fn placed<'a>(pods: impl ExactSizeIterator<Item = &'a Binding>, all: bool) -> String {
    let count = counted(pods.len(), "pod");
    let nodes: BTreeSet<_> = pods.map(|binding| &binding.node).collect();
    format!("{count} on {}", some_of(nodes.iter(), room(all, NAMES)))
}

/// A section with one row for each group.
fn by_group<T, const N: usize>(
    f: &mut Formatter<'_>,
    (style, title): (anstyle::Style, &str),
    groups: &[T],
    all: bool,
    row: impl Fn(&T) -> [String; N],
) -> fmt::Result {
    if groups.is_empty() {
        return Ok(());
    }
    heading(f, style, title)?;
    let mut table = Table::default();
    groups.iter().take(room(all, ROWS)).for_each(|group| table.row(row(group)));
    table.fmt(f)?;
    left_out(f, groups.len(), room(all, ROWS), "group")
}

fn starts(f: &mut Formatter<'_>, plan: &Plan, all: bool) -> fmt::Result {
    let starts: Vec<_> = plan.starts().collect();
    by_group(f, (GOOD, "Starting"), &starts, all, |(start, bindings)| {
        let note = match start.kind {
            StartKind::Replace => " (back to its minimum)",
            StartKind::Grow => " (it already runs)",
            _ => "",
        };
        [start.group.to_string(), placed(bindings.iter(), all) + note]
    })
}

fn evictions(f: &mut Formatter<'_>, evictions: &[Eviction], all: bool) -> fmt::Result {
    let groups = fold_by(evictions, |&eviction| (&eviction.victim.group, &eviction.claimant));
    by_group(f, (BAD, "Evicting"), &groups, all, |evictions| {
        let Eviction { victim, cause, claimant, .. } = evictions[0];
        let why = claimant.as_ref().map_or(cause.to_string(), |name| format!("{cause} for {name}"));
        [victim.group.to_string(), placed(evictions.iter().map(|one| &one.victim), all), why]
    })
}

fn nominations(f: &mut Formatter<'_>, nominations: &[Binding], all: bool) -> fmt::Result {
    let groups = fold_by(nominations, |&binding| &binding.group);
    by_group(f, (CAUTION, "Nominated, to start once pods are gone"), &groups, all, |pods| {
        [pods[0].group.to_string(), placed(pods.iter().copied(), all)]
    })
}
