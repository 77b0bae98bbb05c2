//! One gang on a few nodes: the verdict is that of brute force.

use gangplank_allocate::{Config, Placement};
use gangplank_model::{Name, Topology, Within};
use gangplank_tests::generate::{self, Features};
use gangplank_tests::harness::{Dice, Verdict, check};
use gangplank_tests::host::{Event, Host};
use gangplank_tests::{ensure, ensure_eq};

const CASES: u64 = 500;

fn shapes() -> Features {
    Features { extra_tasks: 3, ..Features::default() }
}

/// Up to 6 nodes with other schedulers' pods, and a gang `g` of up to 4 shapes and 12 pods.
fn instance(dice: &mut Dice, features: Features) -> Result<Host, String> {
    let placement = dice.pick(&[Placement::Pack, Placement::Spread, Placement::LeastStranded]);
    let mut host = Host::new(Config::default().placement(placement));
    let job = generate::job(dice, features, "g".into(), 12);
    let count = dice.within(1..=6) as usize;
    let nodes = match dice.one_in(3) {
        true => (0..count).map(|at| generate::node(dice, at)).collect(),
        false => generate::nodes_around(dice, &job, count),
    };
    let foreign = dice.list(0..=if features.rules { 3 } else { 1 }, |dice, at| {
        let node = dice.pick(&nodes).name;
        let mut pod = generate::foreign_pod(dice, features, format!("f{at}"), node);
        if !dice.one_in(4) {
            std::sync::Arc::make_mut(&mut pod.spec).request = Default::default();
        }
        Event::Foreign(pod)
    });
    host.apply(nodes.into_iter().map(Event::Node).chain(foreign))?;
    if features.topology {
        host.apply(generate::domains(dice))?;
    }
    host.apply([Event::Submit(job)])?;
    Ok(host)
}

/// The host's checks hold each verdict against brute force, and each placement against the filters.
fn agrees_with_brute_force(title: &str, features: Features) {
    let (mut all, mut feasible, mut missed) = (0, 0, 0);
    check(CASES, |dice| {
        let mut host = instance(dice, features)?;
        let gang = host.world.gangs["g"].clone();
        let (possible, easy) = (host.world.can_start(&gang), host.world.greedy_places(&gang));
        let started = host.cycle()?.bindings().len();
        // Brute force takes no pod beyond a minimum, though one may be what answers an affinity.
        let possible = possible || (features.rules && started > gang.group.min_member as usize);
        ensure_eq!(started > 0, possible, "the verdict is not that of brute force");
        all += 1;
        feasible += u32::from(possible);
        missed += u32::from(possible && !easy);
        Ok(())
    });
    let share = 100.0 * f64::from(missed) / f64::from(feasible);
    println!("{title}: {all} instances, {feasible} feasible, greedy misses {missed} ({share:.1}%)");
    assert!(missed > 0 && feasible < all, "the instances are too easy to prove anything");
}

#[test]
fn by_resources() {
    agrees_with_brute_force("resources", shapes());
}

#[test]
fn with_a_choice_of_members() {
    agrees_with_brute_force("elastic", Features { elastic: true, ..shapes() });
}

#[test]
fn with_pod_rules() {
    agrees_with_brute_force("pod rules", Features { rules: true, ..shapes() });
}

#[test]
fn with_topology() {
    agrees_with_brute_force("topology", Features { topology: true, ..shapes() });
}

#[test]
fn with_sub_groups() {
    let features = Features { topology: true, sub_groups: true, elastic: true, ..shapes() };
    agrees_with_brute_force("sub-groups", features);
}

#[test]
fn with_everything() {
    agrees_with_brute_force(
        "everything",
        Features { extra_tasks: 3, queues: false, ..Features::ALL },
    );
}

#[test]
fn a_gang_takes_the_lowest_tier_that_holds_it() {
    check(CASES, |dice| -> Verdict {
        let mut host = instance(dice, Features { topology: true, ..shapes() })?;
        let mut gang = (*host.world.gangs["g"]).clone();
        let Some(asked) = gang.group.terms.topology.clone() else { return Ok(()) };
        let mut tiers: Vec<_> = host.world.allowed_domains(&asked).iter().map(|d| d.0).collect();
        tiers.sort_unstable();
        let mut world = host.world.clone();
        let lowest = tiers.into_iter().map(|tier| match &asked.within {
            Within::Label(_) => Topology::hard(asked.within.clone()),
            _ => Topology::hard(Within::Tier(tier)),
        });
        let lowest = lowest.into_iter().find(|topology| {
            gang.group.terms.topology = Some(topology.clone());
            world.gangs.insert("g".into(), gang.clone().into());
            world.can_start(&gang)
        });
        let plan = host.cycle()?;
        let holds_all = |nodes: &[&Name]| plan.bindings().iter().all(|b| nodes.contains(&&b.node));
        let within = |topology| world.allowed_domains(&topology).iter().any(|d| holds_all(&d.1));
        ensure!(lowest.is_none_or(within), "a lower tier would have held it");
        Ok(())
    });
}
