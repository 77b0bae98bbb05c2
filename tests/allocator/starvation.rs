//! Under an endless stream of small jobs, every gang that can fit starts.

use std::collections::BTreeMap;
use std::time::Duration;

use gangplank_allocate::Config;
use gangplank_model::{Job, Name, PodSpec, Task, Time};
use gangplank_tests::ensure;
use gangplank_tests::generate::{self, Features};
use gangplank_tests::harness::{Dice, check};
use gangplank_tests::host::{Event, Host};

use crate::runs::any_features;

const TICK: Duration = Duration::from_mins(10);
/// No job runs longer than this.
const LONGEST: u32 = 4;
/// Time for the stream to fill the nodes, and for three gangs to become overdue and take turns.
const TICKS: u32 = 40;

/// Runs the stream, and returns the large gangs that could fit and never started.
fn starved(dice: &mut Dice, config: Config) -> Result<Vec<Name>, String> {
    let features = Features { queues: false, ..any_features(dice) };
    let mut empty = Host::new(config.clone());
    let mut host = Host::new(config);
    let cluster = generate::cluster(dice, features, 3);
    empty.apply(cluster.clone())?;
    host.apply(cluster)?;
    let large = dice.list(1..=3, |dice, at| {
        generate::job(dice, features, format!("large{at}"), 5).priority(0).created(Time::default())
    });
    empty.apply(large.iter().cloned().map(Event::Submit))?;
    let fitting = empty.world.gangs.values().filter(|gang| empty.world.can_start(gang));
    let mut owed: Vec<_> = fitting.map(|gang| gang.job.name.clone()).collect();
    let tells_run_times = dice.one_in(2);
    let mut ends = BTreeMap::<Name, u32>::new();
    for tick in 0..TICKS {
        if tick == LONGEST {
            host.apply(large.iter().cloned().map(Event::Submit))?;
        }
        let ended = ends.extract_if(.., |_, end| *end <= tick).map(|(name, _)| Event::Cancel(name));
        host.apply(ended.collect::<Vec<_>>())?;
        host.release()?;
        let queued = host.world.gangs.keys().filter(|name| !ends.contains_key(*name));
        for serial in queued.filter(|name| name.starts_with("small")).count()..4 {
            let spec = PodSpec::new("cpu=2,memory=1".parse().unwrap()).label("task", "small");
            let mut job =
                Job::new(format!("small{tick}.{serial}")).task(Task::with_spec("small", 1, spec));
            job.terms.run_time = tells_run_times.then_some(TICK * LONGEST);
            host.apply([Event::Submit(job.created(host.now))])?;
        }
        for (start, _) in host.cycle()?.starts() {
            owed.retain(|name| *name != start.group);
            ends.entry(start.group.clone()).or_insert(tick + dice.within(2..=LONGEST));
        }
        if owed.is_empty() {
            break;
        }
        host.wait(TICK);
    }
    Ok(owed)
}

#[test]
fn every_gang_that_can_fit_starts() {
    check(100, |dice| {
        let starved = starved(dice, Config::default())?;
        ensure!(starved.is_empty(), "starved: {starved:?}");
        Ok(())
    });
}

#[test]
fn without_reservations_the_same_stream_starves_gangs() {
    let config = Config::default().reserve_after(None);
    let starves = |seed| !starved(&mut Dice::seeded(seed), config.clone()).unwrap().is_empty();
    assert!((0..100).any(starves));
}
