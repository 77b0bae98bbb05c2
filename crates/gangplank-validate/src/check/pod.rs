//! Pods, and what they ask for.

use std::fmt::Display;

use gangplank_model::{Pod, PodSpec};

use super::{check_resource_names, is_whole};
use crate::finding::{Code, Finding, Findings, Kind};

/// Checks a pod.
///
/// ```
/// # use gangplank_model::{Pod, PodSpec};
/// let pod = Pod::new("a", PodSpec::new("nvidia.com/gpu=1.5".parse()?));
/// assert_eq!(gangplank_validate::check_pod(&pod)[0].field, "spec.request.nvidia.com/gpu");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[inline]
pub fn check_pod(pod: &Pod) -> Vec<Finding> {
    let mut findings = Findings::about_named(Kind::Pod, &pod.name);
    check_resource_names(&mut findings, "spec.request", [&pod.spec.request].into_iter());
    check_spec(&mut findings, &"spec.", &pod.spec);
    findings.list
}

/// Checks what a pod asks for: once is enough for all the pods that share it.
///
/// ```
/// # use gangplank_model::PodSpec;
/// assert!(gangplank_validate::check_pod_spec(&PodSpec::new("gpu=0.5".parse()?)).is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[inline]
pub fn check_pod_spec(spec: &PodSpec) -> Vec<Finding> {
    let mut findings = Findings::about(Kind::PodSpec, "");
    check_resource_names(&mut findings, "request", [&spec.request].into_iter());
    check_spec(&mut findings, &"", spec);
    findings.list
}

pub(super) fn check_spec(findings: &mut Findings<'_>, prefix: &dyn Display, spec: &PodSpec) {
    for (resource, amount) in spec.request.iter().filter(|(resource, _)| resource.is_gpu()) {
        if amount.units() > resource.units_per_whole() && !is_whole(resource, amount) {
            findings.add(
                Code::FractionalGpus,
                format!("{prefix}request.{resource}"),
                format!(
                    "{} is more than one GPU, but not a whole number",
                    resource.readable(amount)
                ),
                "ask for whole GPUs, or for a part of one",
            );
        }
    }
    let Some(rules) = &spec.pod_rules else { return };
    for (at, _) in rules.spread.iter().enumerate().filter(|(_, spread)| spread.max_skew == 0) {
        let field = format!("{prefix}podRules.spread[{at}].maxSkew");
        findings.add(Code::MustBePositive, field, "the skew is 0", "set it to 1 or more");
    }
}
