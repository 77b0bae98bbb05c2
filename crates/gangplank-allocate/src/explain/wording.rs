//! One plain phrase for each part of an explanation.

use std::fmt::{self, Display, Formatter};

use gangplank_model::{Name, Node, Taint};
use gangplank_resource::{ResourceName, Resources};

use super::{Change, Filter, Miss, Remedy};
use crate::outcome::join;

impl Display for Remedy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        join(f, ", and ", &self.changes, |f, change| change.fmt(f))?;
        match self.evictions {
            0 => Ok(()),
            count => write!(f, " (it would then evict {count} pod{})", plural(count)),
        }
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::LowerMinimum { to, tasks, sub_groups } => {
                write!(f, "lower the minimum to {to}")?;
                tasks
                    .iter()
                    .try_for_each(|(task, to)| write!(f, ", that of task {task} to {to}"))?;
                sub_groups
                    .iter()
                    .try_for_each(|(of, to)| write!(f, ", the sub-groups of {of} to {to}"))
            }
            Self::LowerRequest { task, to } => {
                write!(f, "lower the request of {} to {}", pods_of(task), exactly(to))
            }
            Self::LowerMinResources { to } => {
                write!(f, "lower its minResources to {}", exactly(to))
            }
            Self::AddNodes { count, like } => {
                write!(f, "add {count} node{} {}", plural(*count), described(like))
            }
            Self::CreateQueue { queue } => write!(f, "create queue {queue}"),
            Self::OpenQueue { queue } => write!(f, "open queue {queue}"),
            Self::RaiseCapability { queue, by } => {
                write!(f, "raise the capability of queue {queue} by {}", exactly(by))
            }
            Self::RaiseGroupLimit { queue, to } => {
                write!(f, "let queue {queue} run {to} group{} at once", plural(*to))
            }
            Self::Tolerate { taint } => write!(f, "tolerate the taint {}", written(taint)),
            Self::DropSelector { task, key } => {
                write!(f, "drop {key} from the node selector of {}", pods_of(task))
            }
            Self::SoftenRule { task, rule } => {
                write!(f, "make the {rule} of {} a preference", pods_of(task))
            }
            Self::Uncordon { nodes } => write!(f, "uncordon {}", some_of(nodes)),
            Self::AllowTier { part, tier } => {
                write!(f, "allow network tier {tier}{}", for_each(part))
            }
            Self::SoftenTopology { part } => write!(f, "make the topology soft{}", for_each(part)),
            Self::WaitFor { groups } => write!(f, "wait for {} to end", some_of(groups)),
            Self::WaitForPods { pods } => write!(f, "wait for {} to go", some_of(pods)),
        }
    }
}

/// What is true of the nodes that a filter drops.
impl Display for Filter {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Selector => f.write_str("not selected"),
            Self::Taint(taint) => write!(f, "tainted {}", written(taint)),
            Self::Cordon => f.write_str("cordoned"),
            Self::Unready => f.write_str("not ready"),
            Self::Rule(rule) => write!(f, "ruled out by {rule}"),
            Self::Resource(name) => write!(f, "short of {name}"),
            Self::Devices => f.write_str("short of room on healthy, single devices"),
        }
    }
}

impl Display for Miss {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { node, room, filter, shortfall } = self;
        let shortfall = shortfall.readable();
        match (filter, room) {
            (Some(filter), _) => write!(f, "{node} has room for {room}, but is {filter}"),
            (None, 0) => write!(f, "{node} lacks {shortfall}"),
            (None, _) => write!(f, "{node} has room for {room}, and one more lacks {shortfall}"),
        }
    }
}

fn plural(count: u32) -> &'static str {
    if count == 1 { "" } else { "s" }
}

fn pods_of(task: &Name) -> String {
    if task.is_empty() { "its pods".into() } else { format!("task {task}") }
}

fn for_each(part: &Option<Name>) -> String {
    part.as_ref().map(|part| format!(" for the sub-groups of {part}")).unwrap_or_default()
}

fn written(Taint { key, value, .. }: &Taint) -> String {
    if value.is_empty() { key.to_string() } else { format!("{key}={value}") }
}

/// Amounts that someone will type back in, so none is rounded.
fn exactly(resources: &Resources) -> impl Display {
    fmt::from_fn(|f| {
        join(f, ", ", resources.iter(), |f, (name, amount)| {
            let (readable, exact) = (name.readable(amount).to_string(), name.quantity(amount));
            let text = if readable.parse() == Ok(exact) { readable } else { exact.to_string() };
            write!(f, "{text} {name}")
        })
    })
}

fn described(node: &Node) -> impl Display {
    let size = node.allocatable.iter().filter(|&(name, amount)| {
        ![ResourceName::PODS, ResourceName::STORAGE].contains(name) && amount.units() > 0
    });
    let size: Resources = size.map(|(name, amount)| (name.clone(), amount)).collect();
    fmt::from_fn(move |f| {
        match (node.name.is_empty(), size.is_empty()) {
            (false, false) => return write!(f, "like {} ({})", node.name, size.readable()),
            (false, true) => return write!(f, "like {}", node.name),
            (true, false) => write!(f, "with {}", size.readable())?,
            (true, true) => f.write_str("of any size")?,
        }
        let mut lead = ", labelled ";
        node.labels.iter().filter(|(_, value)| !value.is_empty()).try_for_each(|(key, value)| {
            write!(f, "{}{key}={value}", std::mem::replace(&mut lead, ", "))
        })
    })
}

/// As in `a, b and c`, or `a, b, c, d and 7 more`.
fn some_of(names: &[Name]) -> impl Display {
    const SHOWN: usize = 4;
    fmt::from_fn(move |f| {
        let (first, rest) = names.split_at(names.len().saturating_sub(1).min(SHOWN));
        join(f, ", ", first, |f, name| name.fmt(f))?;
        f.write_str(if first.is_empty() { "" } else { " and " })?;
        match rest {
            [last] => last.fmt(f),
            more => write!(f, "{} more", more.len()),
        }
    })
}
