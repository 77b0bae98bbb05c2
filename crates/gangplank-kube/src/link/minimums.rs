//! Each group's minimums as the validator resolves them, without a scheduler.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gangplank_model::{Name, Pod, PodGroup, PodPhase};
use gangplank_resource::{Amount, ResourceName, Resources};
use gangplank_validate::{Minimum, Source, TaskFacts, resolve_job};

use super::gangs::members_of;
use crate::{Cluster, GroupMinimums};

pub(crate) fn minimums(cluster: &Cluster) -> Vec<GroupMinimums> {
    let of_jobs = cluster.jobs.iter().filter_map(|job| {
        let PodGroup { name, min_member, min_task_member, terms, .. } =
            resolve_job(job).resolved?.group;
        Some(GroupMinimums {
            name,
            min_member,
            min_task_member,
            min_resources: terms.min_resources,
        })
    });
    let mut members = members_of(cluster.groups.iter().map(|group| &group.name), &cluster.pods);
    let of_groups = cluster
        .groups
        .iter()
        .map(|group| of_group(group, members.remove(&group.name).unwrap_or_default()));
    let mut all = Vec::from_iter(of_jobs.chain(of_groups));
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}

fn of_group(group: &PodGroup, mut pods: Vec<&Pod>) -> GroupMinimums {
    pods.retain(|pod| pod.phase != PodPhase::Failed && !pod.terminating);
    pods.sort_by_key(|pod| (Reverse(pod.spec.priority), &pod.task, pod.index));
    let mut counts: BTreeMap<&Name, u32> =
        group.min_task_member.keys().map(|task| (task, 0)).collect();
    pods.iter().for_each(|pod| *counts.entry(&pod.task).or_default() += 1);
    let facts = |(task, &pods): (&&Name, _)| TaskFacts {
        minimum: group.min_task_member.get(*task).copied(),
        pods,
        due: true,
    };
    let (tasks, mut facts): (Vec<&Name>, Vec<_>) =
        counts.iter().map(|entry| (*entry.0, facts(entry))).unzip();
    let minimum = Minimum::resolve(Source::PodGroup, group.min_member, &mut facts);

    let mut picked =
        Vec::from_iter(pods.iter().map(|pod| (tasks.partition_point(|&task| *task < pod.task), 1)));
    minimum.pick_members(&facts, &mut picked);
    let slot = Resources::new().with(ResourceName::PODS, Amount::new(1));
    let members = pods.iter().zip(picked).filter(|&(_, (_, count))| count > 0);
    let asked = members.fold(Resources::new(), |sum, (pod, _)| &(&sum + &pod.spec.request) + &slot);
    GroupMinimums {
        name: group.name.clone(),
        min_member: minimum.total,
        min_task_member: tasks
            .iter()
            .zip(facts)
            .filter_map(|(&task, facts)| Some((task.clone(), facts.minimum?)))
            .collect(),
        min_resources: &asked + &(&group.terms.min_resources - &asked).remainder,
    }
}
