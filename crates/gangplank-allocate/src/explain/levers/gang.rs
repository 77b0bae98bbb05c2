//! Asking for less: a lower minimum, smaller pods, or lower `min_resources`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gangplank_model::{Job, Name};
use gangplank_resource::{Amount, ResourceName, Resources};
use gangplank_validate::{Progress, Stages};

use super::{Lever, movable, saturated};
use crate::explain::Change;
use crate::explain::facts::Definition;
use crate::explain::subject::Subject;

/// The most tasks that each get a turn at being lowered first.
const FIRST_TASKS: usize = 4;

/// A task minimum that would hold against a lower total.
#[derive(Clone)]
struct Floor {
    task: Name,
    pods: u32,
    /// The size of its partitions, or 1.
    step: u32,
}

impl Floor {
    /// By how many steps it can fall and still start something.
    fn steps(&self) -> u32 {
        (self.pods / self.step).saturating_sub(1)
    }
}

/// Alternative ways to lower the minimum: the total alone, or with each task's falling first.
pub(in crate::explain) fn minimums(subject: &Subject) -> Vec<Lever> {
    let holding = &subject.status.min_task_member;
    let (stated, mut floors, policies) = match &subject.definition {
        Definition::Job(job) => {
            let (stated, floors) = job_floors(job, holding);
            (stated, floors, Vec::new())
        }
        Definition::Group(group) => {
            let sizes = group.sub_groups.iter();
            let sizes = sizes.map(|of| (of.name.clone(), of.size.max(1), of.min_sub_groups));
            let floor = |(task, &pods): (&Name, _)| Floor { task: task.clone(), pods, step: 1 };
            let stated = group.min_member.max(subject.status.min_member);
            (stated, holding.iter().map(floor).collect(), sizes.collect())
        }
    };
    let held = floors.iter().fold(0u32, |sum, floor| sum.saturating_add(floor.pods));
    let is_needed = |task: &Name| subject.kinds.iter().any(|kind| kind.task == *task);
    floors.retain(|floor| floor.steps() > 0);
    floors.sort_by_key(|floor| (!is_needed(&floor.task), Reverse(floor.pods)));
    let total_alone = lowering(stated, stated.saturating_sub(1), Vec::new(), policies.clone());
    let with_tasks = (0..floors.len().min(FIRST_TASKS)).map(|first| {
        let mut order = floors.clone();
        order[..=first].rotate_right(1);
        lowering(stated, stated.saturating_sub(held), order, policies.clone())
    });
    // The first is kept even if it cannot move, so that there is always one to combine with.
    [total_alone].into_iter().chain(with_tasks).collect()
}

/// The job's `min_available` as if it were written out, and the task minimums under it.
fn job_floors(job: &Job, holding: &BTreeMap<Name, u32>) -> (u32, Vec<Floor>) {
    let facts = Stages::new(job).facts(|_| Progress::default());
    let sum = |of: fn(Option<u32>, u32) -> u32| {
        facts.iter().fold(0u32, |sum, task| sum.saturating_add(of(task.minimum, task.pods)))
    };
    let stated = match job.min_available {
        None | Some(0) => sum(Option::unwrap_or),
        Some(stated) if holding.is_empty() => stated,
        Some(stated) => stated.max(sum(|minimum, _| minimum.unwrap_or(0))),
    };
    let floors = job.tasks.iter().zip(&facts).filter_map(|(task, facts)| {
        let step = task.partitions.as_ref().map_or(1, |partitions| partitions.size.max(1));
        let pods = facts.minimum.filter(|_| holding.contains_key(&task.name))?;
        Some(Floor { task: task.name.clone(), pods, step })
    });
    (stated, floors.collect())
}

/// Takes `slack` off the total alone, and then steps off each floor in turn.
fn lowering(stated: u32, slack: u32, floors: Vec<Floor>, policies: Vec<(Name, u32, u32)>) -> Lever {
    let most = floors.iter().map(Floor::steps).fold(slack, u32::saturating_add);
    Lever::scale(most.into(), move |dial| {
        let mut steps = saturated(dial).saturating_sub(slack);
        let mut to = stated.saturating_sub(saturated(dial).min(slack));
        let mut tasks = BTreeMap::new();
        for floor in floors.iter() {
            let taken = steps.min(floor.steps());
            if taken > 0 {
                steps -= taken;
                to = to.saturating_sub(taken * floor.step).max(1);
                tasks.insert(floor.task.clone(), floor.pods - taken * floor.step);
            }
        }
        let sub_groups = policies.iter().filter_map(|(policy, size, count)| {
            let within = (tasks.get(policy).unwrap_or(&to) / size).max(1);
            (within < *count).then(|| (policy.clone(), within))
        });
        Change::LowerMinimum { to, sub_groups: sub_groups.collect(), tasks }
    })
}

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
