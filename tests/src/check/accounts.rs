//! The scheduler's figures are those of the host's books.

use gangplank_allocate::{GroupPhase, Scheduler};
use gangplank_model::Queue;

use crate::harness::Verdict;
use crate::reference::{RESOURCES, Vector, World, holds, is_waiting, request_of};

pub(crate) fn accounts(world: &World, scheduler: &Scheduler) -> Verdict {
    ensure_eq!(scheduler.audit(), [""; 0], "failed the audit");
    let promised =
        world.pods.values().filter_map(|p| Some((p.name.clone(), p.nominated_node.clone()?)));
    let mut standing: Vec<_> =
        scheduler.nominations().into_iter().map(|b| (b.pod, b.node)).collect();
    standing.sort();
    ensure_eq!(standing, promised.collect::<Vec<_>>(), "nominations differ from the plans'");
    for node in world.nodes.values() {
        let status = scheduler.node(&node.name).ok_or("lost a node")?;
        let here =
            world.pods.values().filter(|pod| holds(pod) && pod.node.as_ref() == Some(&node.name));
        ensure_eq!(
            status.pods,
            here.map(|pod| pod.name.clone()).collect::<Vec<_>>(),
            "node's pods"
        );
        let [told, known] = [Vector::of(&status.free), world.free_on(node)]
            .map(|free| free.only_those_in(Vector::of(&node.allocatable)));
        ensure_eq!(told, known, "node's free room: {}", node.name);
    }
    for queue in world.queues.values().filter(|queue| is_attached(world, queue)) {
        let status = scheduler.queue(&queue.name).ok_or("lost a queue")?;
        let told =
            (Vector::of(&status.allocated), Vector::of(&status.guaranteed), status.running_groups);
        let known = (
            world.sum_in(queue, holds),
            world.guarantee(queue),
            world.gangs_in(queue).filter(|gang| world.is_active(gang)).count() as u32,
        );
        ensure_eq!(told, known, "queue's held, guaranteed and running: {}", queue.name);
    }
    for gang in world.gangs.values().filter(|gang| !gang.cancelled) {
        let status = scheduler.group(gang.name()).ok_or("lost a group")?;
        let running = status.phase == GroupPhase::Running;
        let told = (running, status.min_member, status.placed, status.pending, status.priority);
        let pending = world.pods_of(gang).filter(|pod| is_waiting(pod)).count() as u32;
        let placed = world.counted(gang).len() as u32;
        let known =
            (world.is_running(gang), gang.group.min_member, placed, pending, gang.priority());
        ensure_eq!(
            told,
            known,
            "group's phase, minimum, placed, pending, priority: {}",
            gang.name()
        );
        let held = request_of(world.pods_of(gang).filter(|pod| holds(pod)));
        ensure_eq!(Vector::of(&status.allocated), held, "group's held: {}", gang.name());
    }
    Ok(())
}

/// Among leaves that go by weight, none gets more than it asks for or less than its guarantee,
/// and one that wants more has no less for its weight than a sibling, to within rounding.
pub(crate) fn shares(world: &World, scheduler: &Scheduler) -> Verdict {
    let is_leaf = |queue: &Queue| world.children(queue).next().is_none();
    let by_weight =
        world.queues.values().filter(|q| q.deserved.is_empty() && is_attached(world, q));
    let figures = by_weight.filter(|queue| is_leaf(queue)).map(|queue| {
        let deserved = scheduler.queue(&queue.name).map(|status| Vector::of(&status.deserved));
        let asked = world.sum_in(queue, |pod| holds(pod) || is_waiting(pod));
        let asked = asked - Vector::of(&queue.capability.excess(&asked.resources()));
        (queue, deserved.unwrap_or_default(), asked, world.guarantee(queue))
    });
    let figures: Vec<_> = figures.collect();
    for (queue, deserved, asked, guarantee) in &figures {
        for (at, resource) in RESOURCES.iter().enumerate().take(3) {
            let (own, least) = (deserved.0[at], guarantee.0[at]);
            let bounds = least..=asked.0[at].max(least);
            ensure!(
                bounds.contains(&own),
                "deserved is out of bounds: {} {resource} {own}",
                queue.name
            );
            let outdone = figures.iter().any(|(other, theirs, _, their_guarantee)| {
                let scaled = |amount: u64, weight: u32| amount * u64::from(weight);
                other.parent == queue.parent
                    && theirs.0[at] > their_guarantee.0[at]
                    && scaled(theirs.0[at] - 1, queue.weight) > scaled(own + 1, other.weight)
            });
            ensure!(
                own >= asked.0[at] || !outdone,
                "deserved is unfair: {} {resource}",
                queue.name
            );
        }
    }
    Ok(())
}

fn is_attached(world: &World, queue: &Queue) -> bool {
    world.lineage(&queue.name).any(|above| above.name == Queue::ROOT)
}
