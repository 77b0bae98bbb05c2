//! Each group's minimums as the validator resolves them, without a scheduler.

use gangplank_model::PodGroup;
use gangplank_validate::{resolve_group, resolve_job};

use super::gangs::members_of;
use crate::{Cluster, GroupMinimums};

pub(crate) fn minimums(cluster: &Cluster) -> Vec<GroupMinimums> {
    let of_jobs = cluster.jobs.iter().filter_map(|job| Some(resolve_job(job).resolved?.group));
    let mut members = members_of(cluster.groups.iter().map(|group| &group.name), &cluster.pods);
    let of_groups = (cluster.groups.iter())
        .map(|group| resolve_group(group, members.remove(&group.name).unwrap_or_default()));
    let listed = |PodGroup { name, min_member, min_task_member, terms, .. }| GroupMinimums {
        name,
        min_member,
        min_task_member,
        min_resources: terms.min_resources,
    };
    let mut all = Vec::from_iter(of_jobs.chain(of_groups).map(listed));
    all.sort_by(|a, b| a.name.cmp(&b.name));
    all
}
