//! `gangplank explain`.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::{Context, bail};
use gangplank::explain::Explanation;
use gangplank::{Binding, Name};
use gangplank_kube::{Cluster, Diagnostic};

use super::{Manifests, cycle};
use crate::output::{Format, print_json, print_text};
use crate::{json, text};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The group, job or pod, as NAMESPACE/NAME or a name that only one has
    group: String,
    #[command(flatten)]
    manifests: Manifests,
    #[command(flatten)]
    flags: cycle::Flags,
}

/// Everything that `explain` says, in either form.
pub(crate) struct Report<'a> {
    pub(crate) explanation: Explanation,
    /// What the cycle gave the group.
    pub(crate) bindings: Vec<&'a Binding>,
    pub(crate) diagnostics: &'a [Diagnostic],
}

pub(crate) fn run(Args { group, manifests, flags }: &Args) -> anyhow::Result<ExitCode> {
    let cluster = flags.read(&manifests.paths)?;
    let name = meant_by(group, &cluster)?;
    let cycle = &mut *flags.run(cluster);
    let explanation = cycle.scheduler.explain(&name);
    let report = Report {
        explanation: explanation.with_context(|| format!("{name} has ended, or was set aside"))?,
        bindings: cycle.plan.bindings().iter().filter(|binding| binding.group == name).collect(),
        diagnostics: &cycle.diagnostics,
    };
    match manifests.output {
        Format::Text => print_text(text::explanation(&report, manifests.all))?,
        Format::Json => print_json(&json::explanation(&report))?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The group that someone means by its name, or by that of its job or one of its pods.
fn meant_by(typed: &str, cluster: &Cluster) -> anyhow::Result<Name> {
    let defined =
        cluster.jobs.iter().map(|job| &job.name).chain(cluster.groups.iter().map(|g| &g.name));
    let groups = defined.chain(cluster.pods.iter().filter_map(|pod| pod.group.as_ref()));
    let groups: BTreeSet<_> = groups.collect();
    if let Some(&exact) = groups.get(&Name::from(typed)) {
        return Ok(exact.clone());
    }
    let is_typed = |name: &str| name == typed || bare(name) == typed;
    let pods = cluster.pods.iter().filter(|pod| is_typed(&pod.name));
    let readings: [Vec<&Name>; 3] = [
        groups.iter().copied().filter(|name| is_typed(name)).collect(),
        groups.iter().copied().filter(|name| is_typed(without_uid(name))).collect(),
        pods.clone().filter_map(|pod| pod.group.as_ref()).collect(),
    ];
    match readings.iter().find(|found| !found.is_empty()).map(Vec::as_slice) {
        Some([only]) => return Ok((*only).clone()),
        Some([a, b, ..]) => {
            bail!("{typed} is in several namespaces: write it in full, as {a} or {b}")
        }
        _ => {}
    }
    if let Some(found) = cluster.diagnostics.iter().find(|found| is_typed(&found.name)) {
        bail!("{typed} is not a group that can be scheduled: {found}");
    }
    if pods.count() > 0 {
        bail!("{typed} is another scheduler's pod; --scheduler-name takes such pods");
    }
    let likeness = |name: &str| {
        let name = without_uid(name);
        strsim::jaro_winkler(bare(name), bare(typed)) + strsim::jaro_winkler(name, typed) / 100.0
    };
    let scored = groups.iter().map(|name| (likeness(name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        None => bail!("there is no group {typed}, nor any other in the input"),
        Some((0.8.., name)) => bail!("there is no group {typed}; did you mean {name}?"),
        Some(_) => {
            bail!("there is no group {typed}; `gangplank plan --all` lists the groups that wait")
        }
    }
}

fn bare(name: &str) -> &str {
    name.split_once('/').map_or(name, |(_, bare)| bare)
}

/// Volcano names a Job's PodGroup `JOB-UID`.
fn without_uid(name: &str) -> &str {
    const DASHES_AT: [usize; 5] = [0, 9, 14, 19, 24];
    let split = name.len().checked_sub(37).and_then(|at| name.split_at_checked(at));
    let is_uid = |tail: &str| DASHES_AT.iter().all(|&at| tail.as_bytes()[at] == b'-');
    split.filter(|(_, tail)| is_uid(tail)).map_or(name, |(job, _)| job)
}
