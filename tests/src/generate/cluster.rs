//! Nodes, network domains, queues and other schedulers' pods.

use gangplank_model::{Domain, Job, Name, Node, Pod, Queue, Selector, Taint, TaintEffect};
use gangplank_resource::{Amount, ResourceName, Resources};

use super::{Features, LEAVES, resources, spec};
use crate::harness::Dice;
use crate::host::Event;
use crate::reference::Vector;

/// Up to `most_nodes` nodes, with domains and queues if the features have them.
pub fn cluster(dice: &mut Dice, features: Features, most_nodes: usize) -> Vec<Event> {
    let mut events = dice.list(1..=most_nodes, |dice, at| Event::Node(node(dice, at)));
    if features.topology {
        events.extend(domains(dice));
    }
    if features.queues {
        events.extend(queues(dice));
    }
    events
}

/// The node `nAT`.
pub fn node(dice: &mut Dice, at: usize) -> Node {
    let cpu = dice.within(2..=8) * 1000 + dice.pick(&[0, 0, 0, 30, 500]);
    let allocatable = resources(cpu, dice.within(2..=10), dice.pick(&[0, 2, 4, 4]));
    decorated(dice, at, allocatable)
}

/// Nodes that are just about large enough for one arrangement of a job's pods.
pub fn nodes_around(dice: &mut Dice, job: &Job, count: usize) -> Vec<Node> {
    let mut sizes = vec![Vector::ZERO; count];
    for task in &job.tasks {
        for _ in 0..task.replicas {
            let at = dice.below(count);
            sizes[at] = sizes[at] + Vector::of(&task.spec.request);
        }
    }
    let nodes = sizes.into_iter().enumerate().map(|(at, size)| {
        let spare =
            resources(dice.below(3) as u32 * 1000, dice.below(3) as u32, dice.below(2) as u32);
        let missing = Vector([dice.one_in(10).into(), dice.one_in(10).into(), 0, 0]);
        decorated(dice, at, (size + Vector::of(&spare) - missing).resources())
    });
    nodes.collect()
}

fn decorated(dice: &mut Dice, at: usize, mut allocatable: Resources) -> Node {
    if dice.one_in(8) {
        allocatable.set(ResourceName::PODS, Amount::new(dice.within(1..=4).into()));
    }
    let name = format!("n{at}");
    let mut node = Node::new(name.clone(), allocatable).label("host", name);
    for (key, values) in [("zone", ["a", "b", "c"]), ("rack", ["r0", "r1", "r2"])] {
        if !dice.one_in(16) {
            node = node.label(key, dice.pick(&values));
        }
    }
    match dice.below(40) {
        36 => node.taint(Taint::new("spot", "", TaintEffect::Avoid)),
        37 => node.taint(Taint::new("special", "", TaintEffect::Forbid)),
        38 => node.cordoned(true),
        39 => node.ready(false),
        _ => node,
    }
}

/// Three racks, and perhaps a block over two of them and a top over all.
pub fn domains(dice: &mut Dice) -> Vec<Event> {
    let rack = |name| {
        Domain::new(name, 1).tier_name("rack").select(Selector::default().equal("rack", name))
    };
    let mut all = vec![rack("r0"), rack("r1"), rack("r2")];
    let above = [
        Domain::new("b0", 2).child("r0").child("r1"),
        Domain::new("top", 3).child("b0").child("r2"),
    ];
    all.extend(above.into_iter().take(dice.below(3)));
    all.into_iter().map(Event::Domain).collect()
}

/// The leaves, of which the last two are under the queue `team`.
pub fn queues(dice: &mut Dice) -> Vec<Event> {
    (0..=LEAVES.len()).rev().map(|at| Event::Queue(queue(dice, at))).collect()
}

/// A leaf by its position, or after the leaves, their parent.
pub fn queue(dice: &mut Dice, at: usize) -> Queue {
    let mut queue = Queue::new(*LEAVES.get(at).unwrap_or(&"team"));
    queue.parent = (2..LEAVES.len()).contains(&at).then(|| "team".into());
    let amounts = |dice: &mut Dice, most: u32| match dice.below(4) {
        0 | 1 => resources(dice.within(1..=most) * 1000, 0, 0),
        2 => resources(0, 0, dice.within(1..=most / 2)),
        _ => resources(dice.within(1..=most) * 1000, dice.within(1..=most), 0),
    };
    queue.capability = dice.sometimes(4, |dice| amounts(dice, 12)).unwrap_or_default().into();
    let guarantee = dice.sometimes(6, |dice| amounts(dice, 6)).unwrap_or_default();
    queue.guarantee = (&guarantee - &queue.capability.excess(&guarantee)).remainder;
    queue.deserved = dice.sometimes(4, |dice| amounts(dice, 8)).unwrap_or_default();
    queue.max_running_groups = dice.sometimes(6, |dice| dice.within(1..=2));
    queue
        .weight(dice.pick(&[1, 1, 2, 3]))
        .priority(dice.one_in(8).into())
        .reclaimable(!dice.one_in(8))
        .open(!dice.one_in(24))
}

/// A pod that another scheduler has bound, whether or not it fits.
pub fn foreign_pod(dice: &mut Dice, features: Features, name: String, node: Name) -> Pod {
    Pod::new(name, spec(dice, features)).node(node)
}
