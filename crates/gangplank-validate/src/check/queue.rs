//! Queues, alone and as a tree.

use std::collections::BTreeMap;
use std::iter::successors;

use gangplank_model::Queue;
use gangplank_resource::{Amount, ResourceName, Resources};

use super::{MAX_DEPTH, MAX_RESOURCE_NAMES, check_resource_names};
use crate::finding::{Code, Finding, Findings, Kind};
use crate::graph;

/// Checks a queue alone.
///
/// ```
/// # use gangplank_model::Queue;
/// # use gangplank_validate::{Code, check_queue};
/// let queue = Queue::new("a").capability("cpu=4".parse()?).guarantee("cpu=8".parse()?);
/// assert_eq!(check_queue(&queue)[0].code, Code::GuaranteeAboveCapability);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn check_queue(queue: &Queue) -> Vec<Finding> {
    let mut findings = Findings::about_named(Kind::Queue, &queue.name);
    let lists = [queue.capability.limited(), &queue.guarantee, &queue.deserved];
    check_resource_names(&mut findings, "capability", lists.into_iter());
    if queue.weight == 0 {
        findings.add(Code::MustBePositive, "weight", "the weight is 0", "set it to 1 or more");
    }
    if queue.name == Queue::ROOT && queue.parent.is_some() {
        findings.add(Code::RootHasParent, "parent", "the root has a parent", "remove the parent");
    } else if queue.parent.as_ref() == Some(&queue.name) {
        findings.add(Code::Cycle, "parent", "it is its own parent", "name another queue, or none");
    }
    for (code, list, amounts) in [
        (Code::GuaranteeAboveCapability, "guarantee", &queue.guarantee),
        (Code::DeservedAboveCapability, "deserved", &queue.deserved),
    ] {
        for (resource, amount) in amounts.iter() {
            if let Some(most) = queue.capability.get(resource).filter(|&most| amount > most) {
                let [amount, most] = [amount, most].map(|amount| resource.quantity(amount));
                let message = format!("{amount} is above its capability of {most}");
                let fix = format!("lower it to {most}, or raise the capability");
                findings.add(code, path(list, resource), message, fix);
            }
        }
    }
    for (resource, amount) in queue.guarantee.iter() {
        if amount > queue.deserved.get(resource) {
            let amount = resource.quantity(amount);
            let deserved = match queue.deserved.named(resource) {
                Some(less) => format!("deserves only {}", resource.quantity(less)),
                None => "does not say what it deserves".into(),
            };
            findings.add(
                Code::GuaranteeAboveDeserved,
                path("guarantee", resource),
                format!("it is guaranteed {amount} {resource} but {deserved}; the guarantee holds"),
                format!("set deserved {resource} to {amount} or more"),
            );
        }
    }
    findings.list
}

/// Checks how queues relate to each other, and leaves the rest to [`check_queue`].
///
/// The root and the default queue need not be given. A missing parent is a warning, since it may
/// be defined elsewhere.
///
/// ```
/// # use gangplank_model::Queue;
/// # use gangplank_validate::{Code, check_queue_tree};
/// let findings = check_queue_tree(&[Queue::new("a").parent("b"), Queue::new("b").parent("a")]);
/// assert_eq!(findings.iter().map(|found| found.code).collect::<Vec<_>>(), [Code::Cycle; 2]);
/// ```
pub fn check_queue_tree(queues: &[Queue]) -> Vec<Finding> {
    let mut findings = Findings::about(Kind::Queue, "");
    let parents = link_to_parents(&mut findings, queues);
    let survey = graph::survey(&parents);
    for (queue, names) in survey.in_cycles(|at| &queues[at].name) {
        let message = format!("queues {names} are each other's ancestors");
        let fix = "give one of them another parent, or none";
        findings.of(queue).add(Code::Cycle, "parent", message, fix);
    }
    let has_root = queues.iter().any(|queue| queue.name == Queue::ROOT);
    let mut children = vec![Vec::new(); queues.len()];
    for (at, queue) in queues.iter().enumerate() {
        let Some(chain) = survey.chain[at] else { continue };
        let depth = chain.saturating_sub(has_root.into());
        if depth > MAX_DEPTH {
            let message = format!("it is {depth} levels deep, and the limit is {MAX_DEPTH}");
            findings.of(&queue.name).add(Code::LimitExceeded, "parent", message, "move it up");
        } else if let Some(&parent) = parents[at].first() {
            let ancestors = successors(Some(parent), |&above| parents[above].first().copied());
            check_capability(findings.of(&queue.name), queue, ancestors.map(|at| &queues[at]));
            children[parent].push(queue);
        }
    }
    for (queue, children) in queues.iter().zip(&children) {
        if queue.name != Queue::ROOT {
            check_sum(findings.of(&queue.name), "guarantee", queue, children, |q| &q.guarantee);
            check_sum(&mut findings, "deserved", queue, children, |q| &q.deserved);
        }
    }
    findings.list
}

/// The position of each queue's parent, as a list of one or none.
fn link_to_parents<'a>(findings: &mut Findings<'a>, queues: &'a [Queue]) -> Vec<Vec<usize>> {
    let positions = graph::positions(queues.iter().map(|queue| &queue.name), |at| {
        let message = "another queue has this name";
        findings.of(&queues[at].name).add(Code::DuplicateName, "name", message, "rename one");
    });
    let link = |queue: &'a Queue| {
        let parent = queue.parent.as_deref().unwrap_or(Queue::ROOT);
        if queue.name == Queue::ROOT || queue.name == parent {
            return Vec::new();
        }
        let position = positions.get(parent).copied();
        if let (None, Some(parent)) = (position, &queue.parent)
            && ![Queue::ROOT, Queue::DEFAULT].contains(&parent.as_str())
        {
            let message = format!("its parent {parent} does not exist");
            let fix = "add that queue, or name another";
            findings.of(&queue.name).add(Code::MissingParent, "parent", message, fix);
        }
        Vec::from_iter(position)
    };
    queues.iter().map(link).collect()
}

fn check_capability<'a>(
    findings: &mut Findings<'_>,
    queue: &Queue,
    ancestors: impl Iterator<Item = &'a Queue> + Clone,
) {
    for (resource, own) in queue.capability.limited().iter() {
        let nearest = ancestors.clone().find_map(|q| Some((&q.name, q.capability.get(resource)?)));
        if let Some((ancestor, most)) = nearest.filter(|&(_, most)| own > most) {
            let [own, most] = [own, most].map(|amount| resource.quantity(amount));
            findings.add(
                Code::CapabilityAboveParent,
                path("capability", resource),
                format!("{own} is above the {most} of queue {ancestor}, which also holds"),
                format!("lower it to {most}, or raise the capability of {ancestor}"),
            );
        }
    }
}

fn check_sum(
    findings: &mut Findings<'_>,
    list: &str,
    parent: &Queue,
    children: &[&Queue],
    amounts: fn(&Queue) -> &Resources,
) {
    let mut sums = BTreeMap::new();
    for (resource, amount) in children.iter().flat_map(|child| amounts(child).iter()) {
        *sums.entry(resource).or_insert(Amount::ZERO) += amount;
    }
    let above = sums.into_iter().filter(|&(resource, sum)| sum > amounts(parent).get(resource));
    for (resource, sum) in above.take(MAX_RESOURCE_NAMES) {
        let [own, sum] = [amounts(parent).get(resource), sum].map(|n| resource.quantity(n));
        let message = format!("its children's add up to {sum}, and its own is {own}");
        let fix = format!("raise it to {sum}, or lower theirs");
        findings.add(Code::ChildrenAboveParent, path(list, resource), message, fix);
    }
}

fn path(list: &str, resource: &ResourceName) -> String {
    format!("{list}.{resource}")
}
