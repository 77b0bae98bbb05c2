//! Asking for less: smaller pods, or lower `min_resources`.

use std::collections::BTreeMap;

use gangplank_resource::{Amount, ResourceName, Resources};

use super::{Lever, movable};
use crate::explain::Change;
use crate::explain::subject::Subject;

/// The most tasks whose requests are lowered together.
const TASKS: usize = 4;

/// One lever for each resource of the tasks with most pods. The smaller come first, to be spared.
pub(in crate::explain) fn requests(subject: &Subject) -> Vec<Lever> {
    let mut tasks = BTreeMap::new();
    for kind in &subject.kinds {
        let (pods, largest) = tasks.entry(&kind.task).or_insert((0, Resources::new()));
        *pods = kind.needed.saturating_add(*pods);
        *largest += &(&kind.spec.request - largest).remainder;
    }
    let mut tasks: Vec<_> = tasks.into_iter().collect();
    tasks.sort_by_key(|&(_, (pods, _))| pods);
    let tasks = tasks.iter().skip(tasks.len().saturating_sub(TASKS));
    movable(tasks.flat_map(|&(task, (_, ref largest))| {
        largest.iter().map(move |(resource, amount)| {
            let task = task.clone();
            shrinking(resource, amount, 1, move |to| Change::LowerRequest {
                task: task.clone(),
                to,
            })
        })
    }))
}

pub(in crate::explain) fn min_resources(subject: &Subject) -> Vec<Lever> {
    let stated = subject.terms().min_resources.iter();
    movable(stated.map(|(name, n)| shrinking(name, n, 0, |to| Change::LowerMinResources { to })))
}

/// Lowers an amount through the multiples of its resource's step, down to `least` of them.
fn shrinking(
    resource: &ResourceName,
    from: Amount,
    least: u64,
    change: impl Fn(Resources) -> Change + 'static,
) -> Lever {
    const MEBIBYTE: u64 = 1 << 20;
    let whole = resource.units_per_whole();
    let step = match from.units() {
        units if resource.is_gpu() && units >= whole => whole,
        units if resource.is_bytes() && units >= MEBIBYTE => MEBIBYTE,
        _ => 1,
    };
    let (steps, resource) = (from.units().div_ceil(step), resource.clone());
    Lever::scale(steps.saturating_sub(least), move |dial| {
        let to = Amount::new(step).times(steps.saturating_sub(dial));
        change(Resources::new().with(resource.clone(), to))
    })
}
