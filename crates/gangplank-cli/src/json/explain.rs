//! `explain -o json`.

use gangplank::Name;
use gangplank::explain::{Change, FullQueue, Funnel, Holder, Remedy};
use gangplank_kube::Diagnostic;
use serde::Serialize;

use super::plan::{group, placed, queue};
use super::{Each, as_text};
use crate::commands::explain::Report;

pub(crate) fn explanation(report: &Report<'_>) -> impl Serialize {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Document<'a, G, B, Q, R> {
        #[serde(flatten)]
        group: G,
        bindings: B,
        funnels: &'a [Funnel],
        full_queues: Q,
        ahead: &'a [Name],
        remedies: R,
        diagnostics: &'a [Diagnostic],
    }
    let explanation = &report.explanation;
    Document {
        group: group(&explanation.status),
        bindings: Each(report.bindings.iter().copied().map(placed)),
        funnels: &explanation.funnels,
        full_queues: Each(explanation.full_queues.iter().map(full_queue)),
        ahead: &explanation.ahead,
        remedies: Each(explanation.remedies.iter().map(remedy)),
        diagnostics: report.diagnostics,
    }
}

fn full_queue(full: &FullQueue) -> impl Serialize {
    #[derive(Serialize)]
    struct Entry<'a, A> {
        #[serde(flatten)]
        account: A,
        holders: &'a [Holder],
    }
    Entry { account: queue(&full.status), holders: &full.holders }
}

fn remedy(remedy: &Remedy) -> impl Serialize {
    #[derive(Serialize)]
    struct Entry<'a> {
        code: String,
        #[serde(serialize_with = "as_text")]
        message: &'a Remedy,
        changes: &'a [Change],
        evictions: u32,
    }
    let Remedy { changes, evictions, .. } = remedy;
    Entry { code: remedy.code(), message: remedy, changes, evictions: *evictions }
}
