//! Rows that judge the decisions, so that speed is not bought with worse ones.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;
use gangplank::{Name, ResourceName};
use gangplank_benches::workload::{PREEMPT, planted};

use crate::table::Target::{AtLeast, AtMost};
use crate::table::{SIZES, Table};

pub(crate) fn planted_gangs(table: &mut Table) -> Result<()> {
    const INSTANCES: u64 = 200;
    let row = format!("planted/{INSTANCES}");
    if !table.wants(&row) {
        return Ok(());
    }
    let (mut times, mut missed) = (Vec::<Duration>::new(), Vec::new());
    for seed in (0..INSTANCES).map(|at| table.options.seed.wrapping_mul(INSTANCES).wrapping_add(at))
    {
        let cold = planted(seed).cold_cycle()?;
        times.push(cold.total());
        missed.extend(cold.plan.bindings().is_empty().then_some(seed));
    }
    times.sort();
    let placed = 100.0 - 100.0 * missed.len() as f64 / INSTANCES as f64;
    missed.truncate(8);
    let (median, slowest) = (times[times.len() / 2], times[times.len() - 1]);
    let note = format!(
        "placed; median {median:.1?}, slowest {slowest:.1?}; first seeds missed {missed:?}"
    );
    table.print(&row, placed, "%", AtLeast(90.0), note);
    Ok(())
}

pub(crate) fn evictions(table: &mut Table) -> Result<()> {
    for nodes in SIZES {
        let row = format!("evictions/preempt/{nodes}");
        if !table.wants(&row) {
            continue;
        }
        let cluster = PREEMPT.build(nodes, table.options.seed);
        let plan = cluster.cold_cycle()?.plan;
        let requests: HashMap<&Name, f64> = cluster
            .pods
            .iter()
            .map(|pod| (&pod.name, pod.spec.request.get(&ResourceName::GPU).units() as f64))
            .collect();
        let waiting: f64 = cluster.pending().map(|pod| requests[&pod.name]).sum();
        let nominated: f64 = plan.nominations().iter().map(|n| requests[&n.pod]).sum();
        let evicted: f64 = plan.evictions().iter().map(|e| requests[&e.victim.pod]).sum();
        let (share, note) = (100.0 * nominated / waiting, "of the waiting GPUs");
        table.print(&format!("{row}/nominated"), share, "%", AtLeast(95.0), note);
        let note = "GPUs for each one nominated";
        table.print(&format!("{row}/evicted"), evicted / nominated, "x", AtMost(1.1), note);
    }
    Ok(())
}
