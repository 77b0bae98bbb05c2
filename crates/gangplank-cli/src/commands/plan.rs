//! `gangplank plan`.

use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::time::Duration;

use gangplank::{Binding, GroupStatus, Plan, QueueStatus};
use gangplank_kube::Diagnostic;

use super::{Manifests, cycle, exit_code};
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
    let cycle = flags.run(&manifests.paths)?;
    let report = ManuallyDrop::new(Report {
        plan: &cycle.plan,
        nodes: cycle.cluster.nodes.len(),
        nominations: cycle.scheduler.nominations(),
        groups: cycle.scheduler.groups(),
        queues: cycle.scheduler.queues(),
        diagnostics: &cycle.cluster.diagnostics,
        load_time: cycle.load_time,
        cycle_time: cycle.loaded.elapsed(),
    });
    match manifests.output {
        Format::Text => print_text(text::plan(&report, manifests.all))?,
        Format::Json => print_json(&json::plan(&report))?,
    }
    Ok(exit_code(report.diagnostics))
}
