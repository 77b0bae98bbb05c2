//! Rows that time a scheduler that has already run.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use gangplank::Scheduler;
use gangplank_benches::workload::BACKLOG;
use gangplank_benches::{Churn, NOW, Steady, timed};

use crate::heap;
use crate::table::Target::AtMost;
use crate::table::{SIZES, Table};

/// Two times count as the same within this factor.
const SAME: f64 = 1.2;

pub(crate) fn unchanged(table: &mut Table) -> Result<()> {
    const CYCLES: u32 = 10_000;
    let cycles = |scheduler: &mut Scheduler| {
        let times = (0..CYCLES).map(|step| NOW + Duration::from_millis(step.into()));
        timed(|| times.for_each(|now| drop(black_box(scheduler.cycle(now))))).1
    };
    for (prefix, nodes) in [("", 10_000), ("large/", 100_000)] {
        let row = format!("{prefix}unchanged/backlog/{nodes}");
        if !table.wants(&row) {
            continue;
        }
        let settled = |nodes| BACKLOG.build(nodes, table.options.seed).cold_cycle();
        let (mut small, mut large) = (settled(100)?.scheduler, settled(nodes)?.scheduler);
        let allocations = heap::measured(|| cycles(&mut large)).1.allocations;
        let [small, large] = table.fastest(|| Ok([cycles(&mut small), cycles(&mut large)]))?;
        let note = format!("{:?} against {:?} at 100 nodes", large / CYCLES, small / CYCLES);
        table.print(&format!("{row}/time"), large.div_duration_f64(small), "x", AtMost(SAME), note);
        let note = format!("in {CYCLES} cycles");
        table.print(&format!("{row}/allocations"), allocations as f64, "", AtMost(0.0), note);
    }
    Ok(())
}

pub(crate) fn steady(table: &mut Table) -> Result<()> {
    const STEPS: usize = 1000;
    for (name, idle) in [("fresh", Duration::ZERO), ("overdue", Duration::from_hours(1))] {
        let row = format!("steady/backlog/{name}");
        if !table.wants(&row) {
            continue;
        }
        let seed = table.options.seed;
        let clusters = SIZES.map(|nodes| BACKLOG.build(nodes, seed));
        let percentiles = |cluster| {
            let mut steady = Steady::new(cluster, idle, seed)?;
            let mut times = (0..STEPS).map(|_| steady.step()).collect::<Result<Vec<_>>>()?;
            times.sort();
            anyhow::Ok((times[STEPS / 2], times[STEPS * 99 / 100]))
        };
        let [small, large, tail, cold] = table.fastest(|| {
            let ((small, _), (large, tail)) =
                (percentiles(&clusters[0])?, percentiles(&clusters[1])?);
            Ok([small, large, tail, clusters[1].cold_cycle()?.total()])
        })?;
        let note = format!("{large:.1?} at 10,000 nodes against {small:.1?} at 1,000");
        table.print(
            &format!("{row}/median"),
            large.div_duration_f64(small),
            "x",
            AtMost(3.0),
            note,
        );
        let note = format!("{tail:.1?} against a cold cycle of {cold:.1?}");
        table.print(
            &format!("{row}/p99"),
            100.0 * tail.div_duration_f64(cold),
            "%",
            AtMost(5.0),
            note,
        );
    }
    Ok(())
}

/// Of some waiting groups from all along the line, the one that takes longest to explain.
pub(crate) fn explain(table: &mut Table) -> Result<()> {
    const GROUPS: usize = 8;
    let row = "explain/backlog/10000";
    if !table.wants(row) {
        return Ok(());
    }
    let cluster = BACKLOG.build(10_000, table.options.seed);
    let [cold, mut times @ ..] = table.fastest(|| {
        let mut cold = cluster.cold_cycle()?;
        let mut times = [cold.total(); 1 + GROUPS];
        let groups = cold.waiting.iter().step_by(cold.waiting.len() / GROUPS);
        for (time, waiting) in times[1..].iter_mut().zip(groups) {
            *time = timed(|| cold.scheduler.explain(&waiting.group)).1;
        }
        Ok(times)
    })?;
    times.sort();
    let (median, slowest) = (times[GROUPS / 2], times[GROUPS - 1]);
    let note = format!("{slowest:.1?} (median {median:.1?}) against a cold cycle of {cold:.1?}");
    table.print(row, slowest.div_duration_f64(cold), "x", AtMost(1.0), note);
    Ok(())
}

/// A scheduler that has seen many jobs come and go, against a new one that runs as many.
pub(crate) fn churn(table: &mut Table) -> Result<()> {
    const SAMPLE: u32 = 2000;
    for (prefix, jobs) in [("", 200_000), ("large/", 10_000_000)] {
        let row = format!("{prefix}churn/{jobs}");
        if !table.wants(&row) {
            continue;
        }
        let (new, new_heap) = heap::measured(Churn::new);
        drop(new?);
        let (old, old_heap) = heap::measured(|| {
            let mut churn = Churn::new()?;
            churn.pass(jobs).map(|_| churn)
        });
        let mut old = old?;
        let [new, old] =
            table.fastest(|| Ok([Churn::new()?.pass(SAMPLE.into())?, old.pass(SAMPLE.into())?]))?;
        let note = format!("{:.2?} a job against {:.2?}", old / SAMPLE, new / SAMPLE);
        table.print(&format!("{row}/time"), old.div_duration_f64(new), "x", AtMost(SAME), note);
        let note = format!("{:.2} MB against {:.2}", old_heap.bytes / 1e6, new_heap.bytes / 1e6);
        table.print(
            &format!("{row}/memory"),
            old_heap.bytes / new_heap.bytes,
            "x",
            AtMost(SAME),
            note,
        );
    }
    Ok(())
}
