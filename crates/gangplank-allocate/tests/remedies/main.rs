//! Remedies, checked by making each change as a host would and running a real cycle.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here is a failed test")]

mod scenarios;
mod world;

use std::collections::BTreeSet;

use gangplank_allocate::Scheduler;
use gangplank_allocate::explain::Change;
use gangplank_model::{Name, Time};
use gangplank_resource::{Amount, ResourceName, Resources};
use world::{SUBJECT, World};

fn worlds() -> impl Iterator<Item = (u64, World)> {
    let count = std::env::var("GANGPLANK_WORLDS").map_or(600, |count| count.parse().unwrap());
    (0..count).map(|seed| (seed, World::random(seed)))
}

/// Whether a cycle binds the subject, or evicts for it.
fn starts(mut scheduler: Scheduler) -> bool {
    let plan = scheduler.cycle(Time::from_secs(1));
    plan.bindings().iter().chain(plan.nominations()).any(|binding| binding.group == SUBJECT)
}

/// Each way to make a change one step smaller. `None` leaves it out.
fn one_step_less(change: &Change) -> Vec<Option<Change>> {
    let edited = |edit: &dyn Fn(&mut Change)| {
        let mut smaller = change.clone();
        edit(&mut smaller);
        Some(smaller)
    };
    let entries = match change {
        Change::LowerRequest { to: amounts, .. }
        | Change::LowerMinResources { to: amounts, .. }
        | Change::RaiseCapability { by: amounts, .. } => amounts.iter().len(),
        Change::Uncordon { nodes: names, .. } | Change::WaitFor { groups: names, .. } => {
            names.len()
        }
        Change::LowerMinimum { tasks, .. } => tasks.len().max(1),
        Change::AddNodes { .. } | Change::RaiseGroupLimit { .. } | Change::AllowTier { .. } => 1,
        _ => 0,
    };
    (0..entries).map(|at| edited(&|change| step_back(change, at))).chain([None]).collect()
}

fn step_back(change: &mut Change, at: usize) {
    fn move_by(amounts: &mut Resources, at: usize, by: impl Fn(&ResourceName, u64) -> u64) {
        let (name, amount) = amounts.iter().nth(at).map(|(name, n)| (name.clone(), n)).unwrap();
        amounts.set(name.clone(), Amount::new(by(&name, amount.units())));
    }
    let step = |name: &ResourceName| match name {
        name if name.is_bytes() => 1 << 20,
        name if name.is_gpu() => 1000,
        _ => 1,
    };
    match change {
        Change::LowerRequest { to, .. } | Change::LowerMinResources { to, .. } => {
            move_by(to, at, |name, units| units + step(name));
        }
        Change::RaiseCapability { by, .. } => move_by(by, at, |_, units| units - 1),
        Change::Uncordon { nodes: names, .. } | Change::WaitFor { groups: names, .. } => {
            names.remove(at);
        }
        Change::LowerMinimum { to, tasks, .. } => {
            *to += 1;
            tasks.values_mut().nth(at).into_iter().for_each(|minimum| *minimum += 1);
        }
        Change::AddNodes { count: n, .. }
        | Change::RaiseGroupLimit { to: n, .. }
        | Change::AllowTier { tier: n, .. } => *n -= 1,
        _ => {}
    }
}

#[test]
fn every_waiting_group_has_a_remedy_that_starts_it_and_one_step_less_does_not() {
    let mut codes = BTreeSet::new();
    for (seed, world) in worlds().filter(|(_, world)| !starts(world.build(&[]))) {
        let explanation = world.build(&[]).explain(SUBJECT).unwrap();
        assert!(!explanation.remedies.is_empty(), "seed {seed}: {:?}", explanation.status.waiting);
        for remedy in &explanation.remedies {
            assert!(starts(world.build(&remedy.changes)), "seed {seed}: it waits after: {remedy}");
            for (at, change) in remedy.changes.iter().enumerate() {
                codes.insert(change.code());
                for smaller in one_step_less(change) {
                    let mut less = remedy.changes.clone();
                    less.splice(at..=at, smaller);
                    assert!(
                        !world.allows(&less) || !starts(world.build(&less)),
                        "seed {seed}: {remedy}; but {less:?} will do"
                    );
                }
            }
        }
    }
    assert_eq!(codes.len(), 14, "the worlds call for too few kinds of change: {codes:?}");
}

#[test]
fn asking_changes_no_later_plan() {
    for (seed, world) in worlds().take(200) {
        let (mut asked, mut left_alone) = (world.build(&[]), world.build(&[]));
        assert_eq!(asked.explain(SUBJECT), asked.explain(SUBJECT), "seed {seed}");
        asked.nodes_needed(SUBJECT, world.first_node());
        assert_eq!(asked.save(), left_alone.save(), "seed {seed}");
        assert_eq!(asked.cycle(Time::from_secs(1)), left_alone.cycle(Time::from_secs(1)));
        assert_eq!(asked.status_changes(), left_alone.status_changes(), "seed {seed}");
    }
}

#[test]
fn nodes_needed_is_the_first_count_at_which_it_starts() {
    for (seed, world) in worlds().take(200) {
        let like = world.first_node().clone();
        let needed = world.build(&[]).nodes_needed(SUBJECT, &like);
        let with =
            |count| world.build_with(|world, _| (0..count).for_each(|_| world.add_node(&like)));
        let first = (0..16).find(|&count| starts(with(count)));
        assert_eq!(needed, first, "seed {seed}");
    }
}

#[test]
fn a_funnel_accounts_for_every_node() {
    for (seed, world) in worlds() {
        let mut scheduler = world.build(&[]);
        let names: Vec<Name> =
            scheduler.nodes().into_iter().map(|status| status.node.name).collect();
        for funnel in scheduler.explain(SUBJECT).unwrap().funnels {
            let left = funnel.nodes - funnel.dropped.iter().map(|step| step.nodes).sum::<u32>();
            assert_eq!(funnel.nodes as usize, names.len(), "seed {seed}");
            assert!(
                left <= funnel.fit && (left == 0) == (funnel.fit == 0),
                "seed {seed}: {funnel:?}"
            );
            for miss in funnel.misses.iter().filter(|miss| miss.filter.is_none()) {
                let free = scheduler.node(&miss.node).unwrap().free;
                let one_more = funnel.request.times(u64::from(miss.room) + 1);
                assert_eq!((&free - &one_more).shortfall, miss.shortfall, "seed {seed}");
            }
        }
    }
}
