//! Pod groups.

use gangplank_model::{Pod, PodGroup};

use super::{MAX_TASKS, check_resource_names, check_unique};
use crate::Minimum;
use crate::finding::{Code, Finding, Findings, Kind};
use crate::resolve::group::Members;

/// Checks a pod group alone. What its minimums mean depends on its pods: see [`check_members`].
///
/// ```
/// # use gangplank_model::{PodGroup, SubGroupPolicy};
/// let group = PodGroup::new("a", 4).sub_group(SubGroupPolicy::new("racks", 0));
/// assert_eq!(gangplank_validate::check_group(&group)[0].field, "subGroups[0].size");
/// ```
#[inline]
pub fn check_group(group: &PodGroup) -> Vec<Finding> {
    let mut findings = Findings::about_named(Kind::PodGroup, &group.name);
    let min_resources = [&group.terms.min_resources].into_iter();
    check_resource_names(&mut findings, "terms.minResources", min_resources);
    check_task_count(&mut findings, "minTaskMember", group.min_task_member.len());
    check_unique(&mut findings, "subGroups", &group.sub_groups, |policy| &policy.name);
    for (at, _) in group.sub_groups.iter().enumerate().filter(|(_, policy)| policy.size == 0) {
        let field = format!("subGroups[{at}].size");
        findings.add(Code::MustBePositive, field, "the sub-group size is 0", "set it to 1 or more");
    }
    findings.list
}

/// Warns if, with these pods, a group's task minimums raise its `min_member`.
///
/// ```
/// # use gangplank_model::{Pod, PodGroup, PodSpec};
/// # use gangplank_validate::{Code, check_members};
/// let group = PodGroup::new("a", 1).min_task_member("worker", 2);
/// let pods = ["x", "y", "z"].map(|name| Pod::new(name, PodSpec::default()).task("worker"));
/// assert_eq!(check_members(&group, &pods)[0].code, Code::MinimumRaised);
/// ```
pub fn check_members<'a>(
    group: &'a PodGroup,
    pods: impl IntoIterator<Item = &'a Pod>,
) -> Vec<Finding> {
    let minimum = Members::of(group, pods).minimum;
    let mut findings = Findings::about(Kind::PodGroup, &group.name);
    warn_if_raised(&mut findings, "minMember", group.min_member, minimum);
    findings.list
}

pub(super) fn warn_if_raised(findings: &mut Findings<'_>, field: &str, stated: u32, to: Minimum) {
    if to.raised {
        let total = to.total;
        findings.add(
            Code::MinimumRaised,
            field,
            format!("{stated} is below the sum of the task minimums, so the minimum is {total}"),
            format!("set it to {total}, or lower the task minimums"),
        );
    }
}

#[inline]
pub(super) fn check_task_count(findings: &mut Findings<'_>, field: &str, count: usize) {
    if count > MAX_TASKS {
        let message = format!("it has {count} tasks, and the limit is {MAX_TASKS}");
        findings.add(Code::LimitExceeded, field, message, "merge tasks that are alike");
    }
}
