//! Whole runs of events and cycles. The host checks every plan and status on the way.

use std::time::Duration;

use gangplank_allocate::{Config, Placement, Scheduler};
use gangplank_model::{Name, Node};
use gangplank_resource::Amount;
use gangplank_tests::generate::{self, Features};
use gangplank_tests::harness::{Dice, Verdict, check};
use gangplank_tests::host::{Event, Host, outline, placements};
use gangplank_tests::{ensure, ensure_eq, hostile};

const RUNS: u64 = 150;

/// Calls `cycle` between a few events, over and over.
pub(crate) fn run(
    dice: &mut Dice,
    config: Config,
    features: Features,
    mut cycle: impl FnMut(&mut Dice, &mut Host) -> Verdict,
) -> Result<Host, String> {
    let mut host = Host::new(config);
    host.apply(generate::cluster(dice, features, 4))?;
    // A change of a node or a queue wakes every group, which would hide one that oversleeps.
    let is_steady = dice.one_in(2);
    let may_happen = |event: &Event| {
        !is_steady || !matches!(event, Event::Node(_) | Event::NodeLost(_) | Event::Queue(_))
    };
    dice.repeat(0..=50, |dice, serial| match dice.below(8) {
        0..=4 => {
            host.apply(generate::event(dice, features, &host.world, serial).filter(may_happen))
        }
        5 => host.release(),
        _ => {
            host.wait(Duration::from_secs(1));
            cycle(dice, &mut host)
        }
    })?;
    cycle(dice, &mut host)?;
    Ok(host)
}

fn any_config(dice: &mut Dice) -> Config {
    let placement = dice.pick(&[Placement::Pack, Placement::Spread, Placement::LeastStranded]);
    let reserve_after = dice.sometimes(3, |_| Duration::from_secs(2));
    let config = Config::default().placement(placement).reserve_after(reserve_after);
    config.preempt(dice.one_in(2)).reclaim(dice.one_in(2))
}

/// Each feature is on in half of the runs, so that no one of them hides the others.
pub(crate) fn any_features(dice: &mut Dice) -> Features {
    let [rules, topology, sub_groups, queues] = [(); 4].map(|()| dice.one_in(2));
    Features { rules, topology, sub_groups, queues, ..Features::ALL }
}

fn any_run(dice: &mut Dice, cycle: impl FnMut(&mut Dice, &mut Host) -> Verdict) -> Verdict {
    let (config, features) = (any_config(dice), any_features(dice));
    run(dice, config, features, cycle).map(drop)
}

fn restored(host: &Host) -> Result<Scheduler, String> {
    Scheduler::restore(&host.scheduler.save()).map_err(|error| format!("cannot restore: {error}"))
}

#[test]
fn every_plan_keeps_the_rules_and_every_reason_is_true() {
    check(4 * RUNS, |dice| any_run(dice, |_, host| host.cycle().map(drop)));
}

#[test]
fn the_scheduler_decides_as_the_plain_reference() {
    check(2 * RUNS, |dice| {
        let config = Config::default().placement(dice.pick(&[Placement::Pack, Placement::Spread]));
        let outcome = run(dice, config, Features::PLAIN, |_, host| {
            host.release()?;
            let before = host.world.clone();
            let plan = host.cycle()?;
            let avoided =
                |node: &std::sync::Arc<Node>| node.taints.iter().any(|taint| taint.key == "spot");
            let (deserved, placed) = (host.deserved(), placements(&plan));
            let expected = before.clone().plain_cycle(&deserved);
            // A status rounds what a queue deserves down, and a near tie can hang on that.
            let agrees_rounded_up = |queue: &Name| {
                let mut deserved = deserved.clone();
                let raised =
                    deserved[queue].iter().map(|(name, due)| (name.clone(), due + Amount::new(1)));
                deserved.insert(queue.clone(), raised.collect());
                before.clone().plain_cycle(&deserved) == placed
            };
            // The reference at once retries a group that such a start lets in, not in the next pass.
            let frees_guarantees = before.queues.values().any(|queue| !queue.guarantee.is_empty())
                && plan.bindings().iter().any(|binding| before.nodes[&binding.node].cordoned);
            let agrees = placed == expected
                || frees_guarantees
                || before.nodes.values().any(avoided)
                || deserved.keys().any(agrees_rounded_up);
            ensure!(agrees, "the reference differs: {expected:?}");
            Ok(())
        });
        outcome.map(drop)
    });
}

#[test]
fn a_long_lived_scheduler_decides_as_a_restored_one() {
    check(RUNS, |dice| {
        any_run(dice, |_, host| {
            let text = serde_json::to_string(&host.scheduler.save()).unwrap();
            let mut twin = Scheduler::restore(&serde_json::from_str(&text).unwrap()).unwrap();
            let its_plan = twin.cycle(host.now);
            ensure_eq!(host.cycle()?, its_plan, "the plans differ");
            ensure_eq!(host.scheduler.groups(), twin.groups(), "the groups differ");
            hostile::same_state(&host.scheduler.save(), &twin.save())
        })
    });
}

#[test]
fn a_second_cycle_has_nothing_to_do() {
    check(RUNS, |dice| {
        any_run(dice, |_, host| {
            drop(host.cycle()?);
            let due = host.scheduler.next_cycle().is_some_and(|next| next <= host.now);
            let again = outline(&host.cycle()?);
            ensure!(due || again.is_empty(), "the first cycle left work undone: {again}");
            Ok(())
        })
    });
}

#[test]
fn a_rejected_plan_is_made_again() {
    check(RUNS, |dice| {
        any_run(dice, |_, host| {
            let mut twin = restored(host)?;
            let (held, promised) = (twin.nodes(), twin.nominations());
            let rejected = twin.cycle(host.now);
            twin.reject(&rejected);
            ensure_eq!(twin.audit(), [""; 0], "failed the audit");
            if promised.is_empty() {
                ensure_eq!(twin.nodes(), held, "a rejected plan still holds room");
                ensure_eq!(
                    outline(&twin.cycle(host.now)),
                    outline(&rejected),
                    "another plan follows"
                );
            }
            host.cycle().map(drop)
        })
    });
}

#[test]
fn questions_change_no_later_plan() {
    check(RUNS, |dice| {
        any_run(dice, |dice, host| {
            let mut unasked = restored(host)?;
            for waiting in host.scheduler.waiting() {
                drop(host.scheduler.forecast(&waiting.group));
            }
            let (node, now) = (generate::node(dice, 0), host.now);
            host.scheduler
                .what_if(|imagined| drop((imagined.upsert_node(&node), imagined.cycle(now))));
            ensure_eq!(host.cycle()?, unasked.cycle(now), "the plans differ");
            Ok(())
        })
    });
}

#[test]
fn a_refused_gang_leaves_no_trace() {
    check(RUNS, |dice| {
        let features = Features { queues: false, ..any_features(dice) };
        let outcome = run(dice, Config::default(), features, |dice, host| {
            let mut twin = restored(host)?;
            let mut job = generate::job(dice, features, "extra".into(), 12).priority(9);
            job.watched = false;
            twin.submit(&job).unwrap();
            let its_plan = twin.cycle(host.now);
            let plan = host.cycle()?;
            if its_plan.bindings().iter().chain(its_plan.nominations()).all(|b| b.group != "extra")
            {
                ensure_eq!(outline(&plan), outline(&its_plan), "the plans differ");
                ensure_eq!(host.scheduler.nodes(), twin.nodes(), "the nodes differ");
            }
            Ok(())
        });
        outcome.map(drop)
    });
}

#[test]
fn the_order_of_input_does_not_matter() {
    check(2 * RUNS, |dice| {
        let (config, features) = (any_config(dice), any_features(dice));
        let mut host = Host::new(config.clone());
        host.apply(generate::cluster(dice, features, 5))?;
        let job = |dice: &mut Dice, name| generate::job(dice, features, name, 4);
        let running = dice.list(0..=4, |dice, at| job(dice, format!("old{at}")));
        host.apply(running.into_iter().map(|mut job| {
            job.watched = true;
            Event::Submit(job)
        }))?;
        drop(host.cycle()?);
        host.apply(dice.list(1..=5, |dice, at| Event::Submit(job(dice, format!("new{at}")))))?;
        let mut calls = host.world.calls();
        let [in_order, shuffled] = [(); 2].map(|()| {
            let mut scheduler = Scheduler::new(config.clone());
            calls.iter().for_each(|call| call.on(&mut scheduler).unwrap());
            dice.shuffle(&mut calls);
            (scheduler.cycle(host.now), scheduler.groups(), scheduler.queues(), scheduler.save())
        });
        ensure_eq!(in_order.0, shuffled.0, "the plans differ");
        ensure_eq!((in_order.1, in_order.2), (shuffled.1, shuffled.2), "the statuses differ");
        hostile::same_state(&in_order.3, &shuffled.3)
    });
}

#[test]
fn hostile_calls_never_break_the_accounts() {
    check(2 * RUNS, hostile::run);
}
