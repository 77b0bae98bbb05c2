//! The row that times a replay, against parsing its trace alone.

use anyhow::Result;
use gangplank::Node;
use gangplank_benches::timed;
use gangplank_benches::workload::request;
use gangplank_sim::{Policy, Simulation, Trace};

use crate::table::Table;
use crate::table::Target::AtMost;

pub(crate) fn trace(table: &mut Table) -> Result<()> {
    let Some(path) = table.options.trace.as_ref().filter(|_| table.wants("replay")) else {
        return Ok(());
    };
    let bytes = std::fs::read(path)?;
    let nodes = (0..80).map(|at| Node::new(format!("node-{at:06}"), request(0, 0, 8)));
    let simulation = Simulation::new(Trace::from_csv(&bytes)?, nodes.collect())?;
    let mut policy = Policy::default();
    policy.one_queue = true;
    let mut mean_wait = 0.0;
    let [parse, replay] = table.fastest(|| {
        let (replay, time) = timed(|| simulation.replay(&policy, |_| ()));
        mean_wait = replay?.report.wait.mean_seconds / 3600.0;
        Ok([timed(|| Trace::from_csv(&bytes)).1, time])
    })?;
    let note = format!("{replay:.1?} against {parse:.1?}; jobs wait {mean_wait:.3} h");
    table.print("replay", replay.div_duration_f64(parse), "x", AtMost(50.0), note);
    Ok(())
}
