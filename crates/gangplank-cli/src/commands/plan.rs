//! `gangplank plan`.

use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::time::Duration;

use gangplank::{Binding, GroupStatus, Plan, QueueStatus};
use gangplank_kube::Diagnostic;

use super::cycle::{self, Cycle};
use super::{Manifests, exit_code, timed};
use crate::output::{Format, print_json, print_text};
use crate::{json, text};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    manifests: Manifests,
    #[command(flatten)]
    flags: cycle::Flags,
}

/// Everything that `plan` says, in either form.
pub(crate) struct Report<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) nodes: usize,
    pub(crate) nominations: Vec<Binding>,
    pub(crate) groups: Vec<GroupStatus>,
    pub(crate) queues: Vec<QueueStatus>,
    pub(crate) diagnostics: &'a [Diagnostic],
    pub(crate) load_time: Duration,
    pub(crate) cycle_time: Duration,
}

pub(crate) fn run(Args { manifests, flags }: &Args) -> anyhow::Result<ExitCode> {
    let (cluster, load_time) = timed(|| flags.read(&manifests.paths));
    let cluster = cluster?;
    let nodes = cluster.nodes.len();
    let Cycle { scheduler, plan, diagnostics, time } = &*flags.run(cluster);
    let ((nominations, groups, queues), answering) =
        timed(|| (scheduler.nominations(), scheduler.groups(), scheduler.queues()));
    let report = ManuallyDrop::new(Report {
        plan,
        nodes,
        nominations,
        groups,
        queues,
        diagnostics,
        load_time,
        cycle_time: time.saturating_add(answering),
    });
    match manifests.output {
        Format::Text => print_text(text::plan(&report, manifests.all))?,
        Format::Json => print_json(&json::plan(&report))?,
    }
    Ok(exit_code(report.diagnostics))
}
