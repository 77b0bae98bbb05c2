//! What happens next in a running cluster.

use gangplank_model::{DisruptionBudget, Selector};

use super::{Features, LEAVES, foreign_pod, job, node, queue};
use crate::harness::Dice;
use crate::host::Event;
use crate::reference::{World, holds, is_live};

const MOST_GANGS: usize = 7;

/// An event that makes sense in this cluster, if the one drawn does. `serial` names new things.
pub fn event(dice: &mut Dice, features: Features, world: &World, serial: usize) -> Option<Event> {
    let live = |dice: &mut Dice| {
        let ours = world.pods.values().filter(|pod| is_live(pod) && pod.group.is_some());
        dice.any(ours).map(|pod| pod.name.clone())
    };
    match dice.below(20) {
        0..=7 => (world.gangs.len() < MOST_GANGS)
            .then(|| Event::Submit(job(dice, features, format!("j{serial}"), 4))),
        8 | 9 => {
            let gang = dice.any(world.gangs.values().filter(|gang| !gang.cancelled))?;
            Some(Event::Cancel(gang.name().clone()))
        }
        10 => live(dice).map(Event::Succeeded),
        11 => live(dice).map(Event::Failed),
        12 => live(dice).map(Event::BindFailed),
        13 => {
            Some(Event::Gone(dice.any(world.pods.values().filter(|pod| holds(pod)))?.name.clone()))
        }
        14 | 15 => {
            let at = dice.below(5);
            Some(Event::Node(node(dice, at)))
        }
        16 => dice.any(world.nodes.keys()).cloned().map(Event::NodeLost),
        17 => features.queues.then(|| {
            let at = dice.below(LEAVES.len() + 1);
            Event::Queue(queue(dice, at))
        }),
        18 => {
            let node = dice.any(world.nodes.keys())?.clone();
            Some(Event::Foreign(foreign_pod(dice, features, format!("f{serial}"), node)))
        }
        _ => features.protections.then(|| {
            let covered = Selector::default().equal("app", "x");
            Event::Budget(DisruptionBudget::new("budget", covered, dice.within(0..=3)))
        }),
    }
}
