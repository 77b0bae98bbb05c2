//! Rows that count the heap. Bytes are as requested, without the allocator's own overhead.

use anyhow::Result;
use gangplank::Scheduler;
use gangplank_benches::workload::census;
use gangplank_benches::{Cluster, NOW};

use crate::heap::measured;
use crate::table::Target::AtMost;
use crate::table::{SIZES, Table};

/// The bytes that a scheduler keeps alive after a cold cycle, once its inputs and plan are dropped.
pub(crate) fn held(build: impl FnOnce() -> Cluster) -> Result<f64> {
    let (scheduler, heap) = measured(|| {
        let cluster = build();
        // It is not told how many objects will come, so its tables have their usual slack.
        cluster.load_into(Scheduler::new(cluster.config.clone())).map(|mut scheduler| {
            drop((scheduler.cycle(NOW), scheduler.waiting()));
            scheduler
        })
    });
    scheduler?;
    Ok(heap.bytes)
}

/// Each figure is the difference between two clusters that differ in one count.
pub(crate) fn per_object(table: &mut Table) -> Result<()> {
    for nodes in SIZES {
        let row = format!("memory/{nodes}");
        if !table.wants(&row) {
            continue;
        }
        // With no group at all, a scheduler builds no index of its nodes.
        let base = held(|| census(nodes, 1, 1, 1))?;
        let (groups, node) = (nodes, base / nodes as f64);
        let each = |pods_each, shapes| {
            let bytes = held(|| census(nodes, groups, pods_each, shapes))?;
            anyhow::Ok((bytes - base) / groups as f64)
        };
        let lone = each(1, 1)?;
        let pod = (each(9, 1)? - lone) / 8.0;
        for (object, bytes, most) in [
            ("node", node, 1000.0),
            ("pod", pod, 200.0),
            ("group", lone - pod, 400.0),
            ("shape", each(1, groups)? - lone, 300.0),
        ] {
            table.print(&format!("{row}/{object}"), bytes, "bytes", AtMost(most), "");
        }
    }
    Ok(())
}
