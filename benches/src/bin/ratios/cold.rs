//! Rows that time cold cycles.

use std::time::Duration;

use anyhow::Result;
use gangplank::Placement;
use gangplank_benches::Cluster;
use gangplank_benches::workload::{ADVERSARIAL, FRACTIONS, MIXED, PRESETS, QUEUE_TREE, UNIQUE};

use crate::table::Target::AtMost;
use crate::table::{SIZES, Table};
use crate::{heap, memory};

/// The floor and the cold cycle of each of two clusters.
fn compare(table: &Table, first: &Cluster, second: &Cluster) -> Result<[Duration; 4]> {
    let cold = |cluster: &Cluster| cluster.cold_cycle().map(|cold| cold.total());
    table.fastest(|| Ok([first.floor(), cold(first)?, second.floor(), cold(second)?]))
}

pub(crate) fn presets(table: &mut Table) -> Result<()> {
    for (preset, floors) in PRESETS {
        for nodes in SIZES {
            let row = format!("cold/{}/{nodes}", preset.name);
            if !table.wants(&row) {
                continue;
            }
            let cluster = preset.build(nodes, table.options.seed);
            let [floor, total, steps @ ..] = table.fastest(|| {
                let floor = cluster.floor();
                let cold = cluster.cold_cycle()?;
                Ok([floor, cold.total(), cold.steps[0], cold.steps[1], cold.steps[2]])
            })?;
            let [events, cycle, status] = steps.map(|step| step.div_duration_f64(floor));
            let (cold, heap) = heap::measured(|| cluster.cold_cycle());
            let note = format!(
                "{total:.2?}; events {events:.1} + cycle {cycle:.1} + status {status:.1}; \
                 {} allocations; {} of {} pods bound",
                heap.allocations,
                cold?.plan.bindings().len(),
                cluster.pending().count(),
            );
            table.print(&row, total.div_duration_f64(floor), "floors", AtMost(floors), note);
        }
    }
    Ok(())
}

/// What a queue tree and least-stranded placement cost, against the same cluster without them.
pub(crate) fn variations(table: &mut Table) -> Result<()> {
    let (pack, stranded) = (Placement::Pack, Placement::LeastStranded);
    for (name, plain, varied, placement, most) in [
        ("queues", MIXED, QUEUE_TREE, pack, 2.0),
        ("least-stranded", FRACTIONS, FRACTIONS, stranded, 20.0),
        ("least-stranded", MIXED, MIXED, stranded, 20.0),
        ("least-stranded", UNIQUE, UNIQUE, stranded, 20.0),
    ] {
        for nodes in SIZES {
            let row = format!("{name}/{}/{nodes}", varied.name);
            if table.wants(&row) {
                let [plain, mut varied] =
                    [plain, varied].map(|w| w.build(nodes, table.options.seed));
                varied.config.placement = placement;
                let [_, plain, _, varied] = compare(table, &plain, &varied)?;
                let note = format!("{varied:.2?} against {plain:.2?}");
                table.print(&row, varied.div_duration_f64(plain), "x", AtMost(most), note);
            }
        }
    }
    Ok(())
}

#[cfg(feature = "peer")]
pub(crate) fn peer(table: &mut Table) -> Result<()> {
    use gangplank_benches::peer::first_cycle;
    use gangplank_benches::workload::UNIFORM;

    for (preset, least) in [(UNIFORM, 500.0), (UNIQUE, 75.0)] {
        let row = format!("peer/{}/10000", preset.name);
        if table.wants(&row) {
            let cluster = preset.build(10_000, table.options.seed);
            let [theirs] = table.fastest(|| Ok([first_cycle(&cluster).1]))?;
            let [ours] = table.fastest(|| Ok([cluster.cold_cycle()?.steps[1]]))?;
            let note = format!("{ours:.2?} against {theirs:.2?}");
            let target = crate::table::Target::AtLeast(least);
            table.print(&row, theirs.div_duration_f64(ours), "x", target, note);
        }
    }
    Ok(())
}

/// How the ratio to the floor, and the memory held, grow with ten times the cluster and the work.
pub(crate) fn scaling(table: &mut Table) -> Result<()> {
    for (prefix, nodes) in [("", 1000), ("large/", 10_000)] {
        for (preset, _) in PRESETS {
            let row = format!("{prefix}tenfold/{}/{}", preset.name, nodes * 10);
            if !table.wants(&row) {
                continue;
            }
            let seed = table.options.seed;
            let [small_floor, small, large_floor, large] =
                compare(table, &preset.build(nodes, seed), &preset.build(nodes * 10, seed))?;
            let (small, large) =
                (small.div_duration_f64(small_floor), large.div_duration_f64(large_floor));
            let note = format!("from {small:.1} to {large:.1} floors");
            table.print(&format!("{row}/time"), large / small, "x", AtMost(1.5), note);
            let small = memory::held(|| preset.build(nodes, seed))?;
            let large = memory::held(|| preset.build(nodes * 10, seed))?;
            let note = format!("from {:.1} to {:.1} MB", small / 1e6, large / 1e6);
            table.print(&format!("{row}/memory"), large / small, "x", AtMost(11.0), note);
        }
    }
    Ok(())
}

/// How each adversarial input grows from a quarter of its size, against n log n.
pub(crate) fn adversarial(table: &mut Table) -> Result<()> {
    for (input, size) in ADVERSARIAL {
        let row = format!("growth/{}/{size}", input.name);
        if !table.wants(&row) {
            continue;
        }
        let [quarter, full] = [size / 4, size].map(|size| input.build(size, table.options.seed));
        let [small_floor, small, floor, large] = compare(table, &quarter, &full)?;
        // The floor is linear, and grows more than fourfold only by outgrowing the CPU's caches.
        let linear = floor.div_duration_f64(small_floor).max(4.0);
        let most = linear * (size as f64).ln() / (size as f64 / 4.0).ln();
        let cold = full.cold_cycle()?;
        let [events, cycle, status] = cold.steps;
        let note = format!(
            "{large:.2?}, {:.1} floors; events {events:.1?} + cycle {cycle:.1?} + status {status:.1?}; \
             {} bound, {} evicted, {} waiting",
            large.div_duration_f64(floor),
            cold.plan.bindings().len(),
            cold.plan.evictions().len(),
            cold.waiting.len(),
        );
        table.print(&row, large.div_duration_f64(small), "x", AtMost(most), note);
    }
    Ok(())
}
