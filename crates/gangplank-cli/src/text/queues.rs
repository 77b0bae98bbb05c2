//! The queue tree, with each queue's account.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};

use gangplank::{Amount, Queue, QueueCondition, QueueStatus, ResourceName};

use super::table::Table;
use super::{CAUTION, ROWS, STRONG, heading, left_out, number, paint, room};

pub(super) fn section(f: &mut Formatter<'_>, queues: &[QueueStatus], all: bool) -> fmt::Result {
    let tree = tree(queues.iter().filter(|status| !is_unused_default(status)));
    if tree.is_empty() {
        return Ok(());
    }
    heading(f, STRONG, "Queues")?;
    let mut table = Table::with_header(&[
        "QUEUE",
        "RUNNING",
        "WAITING",
        "RESOURCE",
        "HELD",
        "DESERVED",
        "GUARANTEED",
        "LIMIT",
    ]);
    for (depth, status) in tree.iter().take(room(all, ROWS)) {
        add_rows(&mut table, *depth, status);
    }
    table.fmt(f)?;
    left_out(f, tree.len(), room(all, ROWS), "queue")?;
    let conditions: Vec<_> =
        queues.iter().flat_map(|s| s.conditions.iter().map(move |c| (&s.queue.name, c))).collect();
    for (queue, condition) in conditions.iter().take(room(all, ROWS)) {
        writeln!(f, "  {} {condition}", paint(CAUTION, format_args!("queue {queue}:")))?;
    }
    left_out(f, conditions.len(), room(all, ROWS), "condition")
}

/// Whether it is one of the two queues that always exist, and has nothing of its own to show.
fn is_unused_default(status: &QueueStatus) -> bool {
    let idle = status.running_groups == 0 && status.waiting_groups == 0;
    status.queue == Queue::new(Queue::ROOT)
        || (status.queue == Queue::default() && idle && status.allocated.is_empty())
}

/// The queues with their depths, each before its children.
fn tree<'a>(
    queues: impl Iterator<Item = &'a QueueStatus> + Clone,
) -> Vec<(usize, &'a QueueStatus)> {
    let names: BTreeSet<_> = queues.clone().map(|status| status.queue.name.as_str()).collect();
    let mut children: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for status in queues {
        let detached =
            status.conditions.iter().any(|one| matches!(one, QueueCondition::Detached { .. }));
        let parent = status.queue.parent.as_deref().unwrap_or(Queue::ROOT);
        let nested = !detached && status.queue.name != parent && names.contains(parent);
        children.entry(nested.then_some(parent)).or_default().push(status);
    }
    let mut below = |parent, depth: usize| {
        children.remove(&parent).into_iter().flatten().rev().map(move |status| (depth, status))
    };
    let (mut ordered, mut stack) = (Vec::new(), Vec::from_iter(below(None, 0)));
    while let Some((depth, status)) = stack.pop() {
        stack.extend(below(Some(status.queue.name.as_str()), depth.saturating_add(1)));
        ordered.push((depth, status));
    }
    ordered
}

fn add_rows(table: &mut Table, depth: usize, status: &QueueStatus) {
    let QueueStatus { queue, allocated, deserved, guaranteed, .. } = status;
    let closed = if queue.open { "" } else { " (closed)" };
    let most = queue.max_running_groups.map(|most| format!(" of {most}")).unwrap_or_default();
    let mut lead = [
        format!("{}{}{closed}", "  ".repeat(depth), queue.name),
        number(status.running_groups as usize) + &most,
        number(status.waiting_groups as usize),
    ];
    let used = allocated.iter().chain(deserved.iter());
    let used = used.filter(|&(name, amount)| *name != ResourceName::PODS && amount > Amount::ZERO);
    let stated = guaranteed.iter().chain(queue.capability.limited().iter());
    let resources: BTreeSet<_> = used.chain(stated).map(|(name, _)| name).collect();
    if resources.is_empty() {
        return table.row(lead);
    }
    for name in resources {
        let held = Some(allocated.get(name));
        let amounts =
            [held, deserved.named(name), guaranteed.named(name), queue.capability.get(name)]
                .map(|amount| amount.map(|n| name.readable(n).to_string()).unwrap_or_default());
        table.row(std::mem::take(&mut lead).into_iter().chain([name.to_string()]).chain(amounts));
    }
}
