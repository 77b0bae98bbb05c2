//! Asking for less: smaller pods, or lower `min_resources`.

use std::collections::BTreeMap;

use gangplank_resource::{Amount, ResourceName, Resources};

use super::{Lever, movable};
use crate::explain::Change;
use crate::explain::subject::Subject;

/// One lever for each resource of each task. Tasks with fewer pods come first, to be spared.
pub(in crate::explain) fn requests(subject: &Subject) -> Vec<Lever> {
    let mut largest = BTreeMap::new();
    let mut pods = BTreeMap::new();
    for kind in &subject.kinds {
        *pods.entry(&kind.task).or_insert(0) += u64::from(kind.needed);
        for (resource, amount) in kind.spec.request.iter() {
            let known = largest.entry((&kind.task, resource)).or_insert(amount);
            *known = amount.max(*known);
        }
    }
    let mut largest: Vec<_> = largest.into_iter().collect();
    largest.sort_by_key(|&((task, _), _)| pods.get(task));
    movable(largest.into_iter().map(|((task, resource), amount)| {
        let task = task.clone();
        shrinking(resource, amount, 1, move |to| Change::LowerRequest { task: task.clone(), to })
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
