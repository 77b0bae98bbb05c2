//! Evictions start a gang whenever they can, and come to an end.

use std::collections::BTreeSet;

use gangplank_allocate::Config;
use gangplank_model::{DisruptionBudget, Selector};
use gangplank_tests::ensure;
use gangplank_tests::generate::{self, Features};
use gangplank_tests::harness::{Dice, check};
use gangplank_tests::host::{Event, Host};

use crate::runs::{any_features, run};

/// A few nodes that are full of up to 9 pods, and a gang `g` that has just arrived.
fn full_cluster(dice: &mut Dice, features: Features) -> Result<Host, String> {
    let mut host = Host::new(Config::default());
    host.apply(generate::cluster(dice, features, 3))?;
    dice.repeat(2..=8, |dice, at| -> Result<(), String> {
        let job = generate::job(dice, features, format!("j{at}"), 3);
        let name = job.name.clone();
        host.apply([Event::Submit(job)])?;
        drop(host.cycle()?);
        let bound = host.world.pods.values().filter(|pod| pod.node.is_some()).count();
        if bound > 9 || !host.world.is_running(&host.world.gangs[&name]) {
            host.apply([Event::Cancel(name)])?;
            host.release()?;
            drop(host.cycle()?);
        }
        Ok(())
    })?;
    let budget = |dice: &mut Dice| {
        DisruptionBudget::new("budget", Selector::default().equal("app", "x"), dice.within(0..=3))
    };
    host.apply(dice.sometimes(4, budget).map(Event::Budget))?;
    let (preempt, reclaim) = dice.pick(&[(true, true), (true, true), (true, false), (false, true)]);
    let job = generate::job(dice, features, "g".into(), 4).priority(dice.pick(&[3, 3, 2, 1]));
    host.apply([
        Event::Config(Config::default().preempt(preempt).reclaim(reclaim)),
        Event::Submit(job),
    ])?;
    Ok(host)
}

fn agrees_with_brute_force(title: &str, features: impl Fn(&mut Dice) -> Features) {
    let (mut all, mut evicting) = (0, 0);
    check(400, |dice| {
        let features = features(dice);
        let mut host = full_cluster(dice, features)?;
        let before = host.world.clone();
        let plan = host.cycle()?;
        all += 1;
        evicting += u32::from(!plan.evictions().is_empty());
        // The host has checked any evictions that were made, so only a refusal is left to check.
        if plan.is_empty() {
            let victims = before.evictions_that_start(&before.gangs["g"], &host.deserved());
            let victims = victims.map(|pods| pods.iter().map(|pod| &pod.name).collect::<Vec<_>>());
            ensure!(victims.is_none(), "missed evictions that start it: {victims:?}");
        }
        Ok(())
    });
    println!("{title}: {all} instances, {evicting} with evictions");
    assert!(evicting > 0, "nothing was ever evicted");
}

#[test]
fn preemption_is_found_whenever_it_would_start_the_gang() {
    let one_queue =
        Features { extra_tasks: 1, queues: false, protections: true, ..Features::PLAIN };
    agrees_with_brute_force("preemption", |_| one_queue);
}

#[test]
fn reclaim_is_found_whenever_it_would_start_the_gang() {
    agrees_with_brute_force("reclaim", |_| Features::PLAIN);
}

#[test]
fn evictions_work_with_every_rule() {
    agrees_with_brute_force("every rule", any_features);
}

#[test]
fn evictions_lead_to_starts_and_stop() {
    const MOST_ROUNDS: usize = 20;
    check(300, |dice| {
        let features = any_features(dice);
        let config = Config::default().preempt(true).reclaim(true).reserve_after(None);
        // Victims come back as new pods, and nothing ends by itself.
        let settle = |_: &mut Dice, host: &mut Host| {
            let mut owed = BTreeSet::new();
            for _ in 0..MOST_ROUNDS {
                host.release()?;
                let plan = host.cycle()?;
                owed.retain(|group| plan.starts().all(|(start, _)| start.group != *group));
                ensure!(owed.is_empty(), "evictions led to no start: {owed:?}");
                owed.extend(
                    plan.evictions().iter().filter_map(|eviction| eviction.claimant.clone()),
                );
                if plan.evictions().is_empty() {
                    return Ok(());
                }
            }
            Err("evictions do not stop".into())
        };
        run(dice, config, features, settle).map(drop)
    });
}
