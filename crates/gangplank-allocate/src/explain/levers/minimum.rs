//! Asking for fewer pods. The total and each task minimum have a lever, and they make one change.

use std::collections::BTreeMap;
use std::rc::Rc;

use gangplank_model::{Job, Name, SubGroupPolicy};
use gangplank_validate::{Progress, Stages};

use super::{Lever, Moves, movable, saturated};
use crate::explain::Change;
use crate::explain::facts::Definition;
use crate::explain::subject::Subject;

/// The most task minimums that are lowered.
const TASKS: usize = 16;

/// A group's minimum as it is stated.
pub(in crate::explain) struct Stated {
    total: u32,
    floors: Vec<Floor>,
    policies: Vec<SubGroupPolicy>,
}

/// A task minimum that would hold against a lower total.
struct Floor {
    task: Name,
    pods: u32,
    /// The size of its partitions, or 1.
    step: u32,
    /// Whether it is only implied, and must be written out to keep holding.
    implied: bool,
}

impl Stated {
    /// The minimum less some steps of each floor, and under `None`, of the total alone.
    pub(super) fn lowered(&self, cuts: &BTreeMap<Option<usize>, u64>) -> Change {
        let steps = |of| saturated(cuts.get(&of).copied().unwrap_or(0));
        let (mut to, mut tasks) = (self.total.saturating_sub(steps(None)), BTreeMap::new());
        for (at, floor) in self.floors.iter().enumerate() {
            let cut = steps(Some(at)).saturating_mul(floor.step);
            if cut > 0 || floor.implied {
                to = to.saturating_sub(cut).max(1);
                tasks.insert(floor.task.clone(), floor.pods.saturating_sub(cut));
            }
        }
        let sub_groups = self.policies.iter().filter_map(|policy| {
            let within = tasks.get(&policy.name).unwrap_or(&to).checked_div(policy.size)?.max(1);
            (within < policy.min_sub_groups).then(|| (policy.name.clone(), within))
        });
        Change::LowerMinimum { to, sub_groups: sub_groups.collect(), tasks }
    }

    fn of(subject: &Subject) -> Self {
        let holding = &subject.status.min_task_member;
        let group = match &subject.definition {
            Definition::Job(job) => return Self::of_job(job, holding),
            Definition::Group(group) => group,
        };
        let floor =
            |(task, &pods): (&Name, _)| Floor { task: task.clone(), pods, step: 1, implied: false };
        Self {
            total: group.min_member.max(subject.status.min_member),
            floors: holding.iter().map(floor).collect(),
            policies: group.sub_groups.clone(),
        }
    }

    fn of_job(job: &Job, holding: &BTreeMap<Name, u32>) -> Self {
        let facts = Stages::new(job).facts(|_| Progress::default());
        let sum = |of: fn(Option<u32>, u32) -> u32| {
            facts.iter().fold(0u32, |sum, task| sum.saturating_add(of(task.minimum, task.pods)))
        };
        let total = match job.min_available {
            None | Some(0) => sum(Option::unwrap_or),
            Some(stated) if holding.is_empty() => stated,
            Some(stated) => stated.max(sum(|minimum, _| minimum.unwrap_or(0))),
        };
        // Under a stated total, one task's spare pods could stand in for another's.
        let has_spare_pods =
            facts.iter().any(|task| task.minimum.is_some_and(|set| set < task.pods));
        let imply = has_spare_pods && job.min_available.unwrap_or(0) == 0;
        let floors = job.tasks.iter().zip(&facts).filter_map(|(task, facts)| {
            let step = task.partitions.as_ref().map_or(1, |partitions| partitions.size.max(1));
            let pods = *holding.get(&task.name).filter(|_| imply || facts.minimum.is_some())?;
            Some(Floor { task: task.name.clone(), pods, step, implied: facts.minimum.is_none() })
        });
        Self { total, floors: floors.collect(), policies: Vec::new() }
    }
}

/// The ways to lower the minimum: with the task minimums, and if those could give way, without.
pub(in crate::explain) fn minimums(subject: &Subject) -> Vec<Vec<Lever>> {
    let stated = Rc::new(Stated::of(subject));
    let lever = |floor, most: u32| Lever::new(Moves::Cut(stated.clone(), floor), most.into());
    let held = stated.floors.iter().fold(0u32, |sum, floor| sum.saturating_add(floor.pods));
    let is_needed = |task: &Name| subject.kinds.iter().any(|kind| kind.task == *task);
    // Small tasks come first, to be spared, and none falls to 0.
    let mut floors: Vec<_> = stated.floors.iter().enumerate().collect();
    floors.sort_by_key(|(_, floor)| (is_needed(&floor.task), floor.pods));
    let floors = floors.iter().skip(floors.len().saturating_sub(TASKS));
    let floors =
        floors.map(|&(at, floor)| lever(Some(at), (floor.pods / floor.step).saturating_sub(1)));
    let with_tasks = movable(floors.chain([lever(None, stated.total.saturating_sub(held.max(1)))]));
    match &subject.definition {
        Definition::Job(job) if !job.defaulted => vec![with_tasks],
        _ if held == 0 => vec![with_tasks],
        _ => vec![movable([lever(None, stated.total.saturating_sub(1))]), with_tasks],
    }
}
