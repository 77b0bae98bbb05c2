//! Lifting what the group's queue, or one above it, forbids.

use gangplank_model::{Name, Queue};
use gangplank_resource::{Amount, ResourceName, Resources};

use super::{Lever, movable, saturated};
use crate::explain::Change;
use crate::explain::subject::Subject;
use crate::{Reason, ReasonCode};

pub(in crate::explain) fn queues(subject: &Subject) -> Vec<Lever> {
    use ReasonCode::{GuaranteedToOthers, QueueCapability, QueueGroupLimit};
    let missing = subject.reasons().iter().filter_map(|reason| match reason {
        Reason::QueueNotFound { queue } => Some(Change::CreateQueue { queue: queue.clone() }),
        _ => None,
    });
    let closed = subject.queues.iter().filter(|queue| !queue.open);
    let closed = closed.map(|queue| Change::OpenQueue { queue: queue.name.clone() });
    let mut levers = movable([Lever::pick(missing.chain(closed))]);
    // A missing or closed queue may hide the limits behind it.
    if !levers.is_empty()
        || subject.waits_for(&[QueueCapability, QueueGroupLimit, GuaranteedToOthers])
    {
        for queue in &subject.queues {
            let limited = queue.capability.limited().iter();
            let asked = limited.filter(|(resource, _)| asks_for(subject, resource));
            levers.extend(asked.map(|(resource, most)| capability(&queue.name, resource, most)));
        }
        levers.extend(subject.queues.iter().filter_map(group_limit));
    }
    movable(levers)
}

fn asks_for(subject: &Subject, resource: &ResourceName) -> bool {
    let mut lists =
        subject.kinds.iter().map(|kind| &kind.takes).chain([&subject.status.min_resources]);
    lists.any(|list| list.get(resource) > Amount::ZERO)
}

fn capability(queue: &Name, resource: &ResourceName, most: Amount) -> Lever {
    let (name, of) = (queue.clone(), resource.clone());
    let raise = move |units| {
        let by = Resources::new().with(of.clone(), Amount::new(units));
        Change::RaiseCapability { queue: name.clone(), by }
    };
    let (name, of) = (queue.clone(), resource.clone());
    Lever::scale((Amount::MAX - most).remainder.units(), raise).estimated(move |reasons| {
        let short = reasons.iter().filter_map(|reason| match reason {
            Reason::QueueCapability { queue, shortfall } if *queue == name => {
                Some(shortfall.get(&of))
            }
            _ => None,
        });
        short.max().unwrap_or_default().units()
    })
}

fn group_limit(queue: &Queue) -> Option<Lever> {
    let (limit, name) = (queue.max_running_groups?, queue.name.clone());
    let raise = move |more| Change::RaiseGroupLimit {
        queue: name.clone(),
        to: limit.saturating_add(saturated(more)),
    };
    Some(Lever::scale((u32::MAX - limit).into(), raise).estimated(|_| 1))
}
