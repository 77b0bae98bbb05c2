//! A pod group's minimums, which depend on the pods that it has.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gangplank_model::{Name, Pod, PodGroup, PodPhase};

use super::min_resources;
use crate::{Minimum, Source, TaskFacts};

/// The pods that count toward a group, and its minimum with them.
pub(crate) struct Members<'a> {
    pub(crate) minimum: Minimum,
    pods: Vec<&'a Pod>,
    /// Sorted, and in step with `facts`.
    tasks: Vec<&'a Name>,
    facts: Vec<TaskFacts>,
}

impl<'a> Members<'a> {
    pub(crate) fn of(group: &'a PodGroup, pods: impl IntoIterator<Item = &'a Pod>) -> Self {
        let counts = |pod: &&Pod| pod.phase != PodPhase::Failed && !pod.terminating;
        let pods = Vec::from_iter(pods.into_iter().filter(counts));
        let empty = |minimum| TaskFacts { minimum, pods: 0, due: true };
        let mut tasks: BTreeMap<&Name, _> =
            group.min_task_member.iter().map(|(task, &least)| (task, empty(Some(least)))).collect();
        for pod in &pods {
            let task = tasks.entry(&pod.task).or_insert(empty(None));
            task.pods = task.pods.saturating_add(1);
        }
        let (tasks, mut facts): (Vec<_>, Vec<_>) = tasks.into_iter().unzip();
        let minimum = Minimum::resolve(Source::PodGroup, group.min_member, &mut facts);
        Self { minimum, pods, tasks, facts }
    }
}

/// The group with the minimums that hold while it has these pods, in total, per task and in
/// resources. [`check_members`](crate::check_members) warns where they are raised.
///
/// ```
/// # use gangplank_model::{Pod, PodGroup, PodSpec};
/// let spec = PodSpec::new("cpu=2".parse()?);
/// let pods = ["x", "y", "z"].map(|name| Pod::new(name, spec.clone()).task("worker"));
/// let group = PodGroup::new("a", 1).min_task_member("worker", 2);
/// let group = gangplank_validate::resolve_group(&group, &pods);
/// assert_eq!(group.min_member, 2);
/// assert_eq!(group.terms.min_resources.to_string(), "cpu=4,pods=2");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn resolve_group<'a>(group: &'a PodGroup, pods: impl IntoIterator<Item = &'a Pod>) -> PodGroup {
    let Members { minimum, mut pods, tasks, facts } = Members::of(group, pods);
    pods.sort_by_key(|pod| (Reverse(pod.spec.priority), &pod.task, pod.index));
    let position = |pod: &Pod| tasks.partition_point(|&task| *task < pod.task);
    let mut picked = Vec::from_iter(pods.iter().map(|pod| (position(pod), 1)));
    minimum.pick_members(&facts, &mut picked);
    let members = pods.iter().zip(&picked).map(|(pod, &(_, count))| (&*pod.spec, count));

    let mut resolved = group.clone();
    resolved.min_member = minimum.total;
    let held = |(&task, facts): (&&Name, TaskFacts)| Some((task.clone(), facts.minimum?));
    resolved.min_task_member = tasks.iter().zip(facts).filter_map(held).collect();
    resolved.terms.min_resources = min_resources(members, &group.terms.min_resources);
    resolved
}
