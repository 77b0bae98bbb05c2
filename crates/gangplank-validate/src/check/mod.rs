//! One module for each type of object.
//!
//! A scheduler checks every event, so text is built only once something is found.

pub(crate) mod domain;
pub(crate) mod group;
pub(crate) mod job;
pub(crate) mod node;
pub(crate) mod pod;
pub(crate) mod queue;

use std::collections::HashSet;

use gangplank_model::Name;
use gangplank_resource::{Amount, ResourceName, Resources};

use crate::finding::{Code, Findings};
use crate::graph;

/// The most pods that one job may have.
pub const MAX_PODS: u32 = 1_000_000;
/// The most tasks that one job or pod group may have.
pub const MAX_TASKS: usize = 100_000;
/// The most resource names that one object may use.
pub const MAX_RESOURCE_NAMES: usize = 128;
/// The most levels of queues below the root, and of domains inside each other.
pub const MAX_DEPTH: usize = 64;

#[inline]
fn check_resource_names<'a>(
    findings: &mut Findings<'_>,
    field: &str,
    lists: impl Iterator<Item = &'a Resources> + Clone,
) {
    if lists.clone().map(|list| list.iter().len()).sum::<usize>() <= MAX_RESOURCE_NAMES {
        return;
    }
    let mut seen = HashSet::new();
    let mut distinct = lists.flat_map(Resources::iter).filter(|&(name, _)| seen.insert(name));
    if distinct.nth(MAX_RESOURCE_NAMES).is_some() {
        let message = format!("it names more than {MAX_RESOURCE_NAMES} resources");
        findings.add(Code::LimitExceeded, field, message, "name fewer");
    }
}

/// Reports each entry of the list at `field` that repeats an earlier one's name.
#[inline]
fn check_unique<T>(findings: &mut Findings<'_>, field: &str, list: &[T], name: fn(&T) -> &Name) {
    const FEW: usize = 16;
    let repeated = |at: usize| {
        let message = format!("an earlier entry is also named {}", name(&list[at]));
        findings.add(Code::DuplicateName, format!("{field}[{at}].name"), message, "rename one");
    };
    if list.len() > FEW {
        graph::positions(list.iter().map(name), repeated);
    } else {
        let repeats = |&at: &usize| list[..at].iter().any(|other| name(other) == name(&list[at]));
        (1..list.len()).filter(repeats).for_each(repeated);
    }
}

fn is_whole(resource: &ResourceName, amount: Amount) -> bool {
    amount.units().is_multiple_of(resource.units_per_whole())
}
