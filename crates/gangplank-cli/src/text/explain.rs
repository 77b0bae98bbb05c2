//! `explain` as text: why, then what would help, then the detail behind both.

use std::fmt::{self, Display, Formatter};

use gangplank::explain::{Explanation, FullQueue, Funnel, Remedy};
use gangplank::{GroupStatus, Resources};

use super::table::Table;
use super::{
    BAD, CAUTION, GOOD, NAMES, ROWS, STRONG, counted, diagnostics, heading, left_out, number,
    paint, plan, room, some_of, waiting,
};
use crate::commands::explain::Report;

pub(crate) fn explanation(report: &Report<'_>, all: bool) -> impl Display {
    let Explanation { status, funnels, full_queues, ahead, remedies, .. } = &report.explanation;
    let GroupStatus { name, queue, .. } = status;
    fmt::from_fn(move |f| {
        write!(f, "{} ", paint(STRONG, name))?;
        match &status.waiting {
            None if report.bindings.is_empty() => {
                let pods = counted(status.placed as usize, "pod");
                writeln!(f, "{} in queue {queue}, with {pods}.", paint(GOOD, "runs"))?;
            }
            None => {
                let placed = plan::placed(report.bindings.iter().copied(), all);
                writeln!(f, "{} in queue {queue}: {placed}.", paint(GOOD, "starts"))?;
            }
            Some(why) => {
                write!(f, "{} in queue {queue}", paint(CAUTION, "waits"))?;
                if why.never_fits {
                    write!(f, ", and {} as it is", paint(BAD, "can never fit"))?;
                }
                writeln!(f, ":")?;
                waiting::sentences(why, all).iter().try_for_each(|said| writeln!(f, "  {said}"))?;
                what_would_help(f, remedies)?;
            }
        }
        funnels.iter().take(room(all, NAMES)).try_for_each(|one| funnel(f, one, all))?;
        left_out(f, funnels.len(), room(all, NAMES), "task")?;
        full_queues.iter().try_for_each(|full| full_queue(f, full, all))?;
        if !ahead.is_empty() {
            let names = some_of(ahead.iter(), room(all, NAMES));
            writeln!(f, "\n{} {names}", paint(STRONG, "Ahead of it in line:"))?;
        }
        // Warnings about other objects are for `plan`; any error may have changed the answer.
        let bears = report.diagnostics.iter().filter(|found| {
            all || found.is_error() || found.kind.is_empty() || [name, queue].contains(&&found.name)
        });
        diagnostics::section(f, &bears.cloned().collect::<Vec<_>>(), all)
    })
}

fn what_would_help(f: &mut Formatter<'_>, remedies: &[Remedy]) -> fmt::Result {
    let title = match remedies {
        [] => {
            return writeln!(
                f,
                "\nNo change to its size, its queue or the nodes was found to start it."
            );
        }
        [_] => "This would start it",
        _ => "Any one of these would start it",
    };
    heading(f, GOOD, title)?;
    remedies.iter().try_for_each(|remedy| writeln!(f, "  - {remedy}"))
}

fn funnel(f: &mut Formatter<'_>, funnel: &Funnel, all: bool) -> fmt::Result {
    let Funnel { task, request, dropped, .. } = funnel;
    let title = if task.is_empty() { "It".into() } else { format!("Task {task}") };
    let each =
        if request.is_empty() { String::new() } else { format!(" of {}", request.readable()) };
    let pods = counted(funnel.needed as usize, "pod");
    writeln!(f, "\n{} needs {pods}{each}", paint(STRONG, title))?;
    let width = number(funnel.nodes as usize).len().saturating_add(1);
    let row = |f: &mut Formatter<'_>, count: String, what: &dyn Display| {
        writeln!(f, "  {count:>width$}  {what}")
    };
    let noun = if funnel.nodes == 1 { "node" } else { "nodes" };
    row(f, number(funnel.nodes as usize), &noun)?;
    for step in dropped.iter().take(room(all, ROWS)) {
        row(f, format!("-{}", number(step.nodes as usize)), &step.filter)?;
    }
    left_out(f, dropped.len(), room(all, ROWS), "cause")?;
    let left = dropped.iter().fold(funnel.nodes, |left, step| left.saturating_sub(step.nodes));
    let fit = match (left, funnel.fit) {
        (0, _) => "left".into(),
        (_, u32::MAX) => "left, with room for any number".into(),
        (_, fit) => format!("left, with room for {}", counted(fit as usize, "pod")),
    };
    row(f, number(left as usize), &fit)?;
    let mut lead = "nearest:";
    funnel
        .misses
        .iter()
        .try_for_each(|miss| writeln!(f, "  {:8} {miss}", std::mem::take(&mut lead)))
}

fn full_queue(f: &mut Formatter<'_>, full: &FullQueue, all: bool) -> fmt::Result {
    let FullQueue { status, holders, .. } = full;
    let limited = status.queue.capability.limited();
    let amounts = limited.iter().map(|(name, most)| {
        format!("{} of {} {name}", name.readable(status.allocated.get(name)), name.readable(most))
    });
    let groups = status.queue.max_running_groups;
    let groups = groups
        .map(|most| format!("{} of {}", status.running_groups, counted(most as usize, "group")));
    let title = paint(STRONG, format!("Queue {}", status.queue.name));
    writeln!(f, "\n{title} holds {}", amounts.chain(groups).collect::<Vec<_>>().join(", "))?;
    let mut table = Table::default();
    for holder in holders.iter().take(room(all, ROWS)) {
        let counts = holder.holds.iter().filter(|(name, _)| limited.named(name).is_some());
        let counts: Resources = counts.map(|(name, amount)| (name.clone(), amount)).collect();
        table.row([holder.group.to_string(), counts.readable().to_string()]);
    }
    table.fmt(f)?;
    left_out(f, holders.len(), room(all, ROWS), "group")
}
