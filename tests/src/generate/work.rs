//! Jobs, and what their pods ask for.

use gangplank_model::{
    HostPort, Job, Namespaces, NodeRules, NodeTerm, Partitions, PodRules, PodSpec, PodTerm,
    Selector, Spread, Task, Test, Time, Toleration, Topology, Within,
};

use super::{Features, LEAVES, resources};
use crate::harness::Dice;

/// A job of at most `most_pods` pods, as [`Event::Submit`](crate::host::Event::Submit) wants it.
pub fn job(dice: &mut Dice, features: Features, name: String, most_pods: u32) -> Job {
    let mut job = Job::new(name).created(Time::from_secs(-i64::from(dice.within(0..=3))));
    let elastic = features.elastic && dice.one_in(2);
    let extra_tasks = dice.below(features.extra_tasks + 1) as u32;
    let mut left = most_pods;
    for at in 0..=extra_tasks {
        let most = (left - (extra_tasks - at)).min(2 * most_pods / (extra_tasks + 2));
        job.tasks.push(task(dice, features, at, most, elastic));
        left -= job.tasks[at as usize].replicas;
    }
    if elastic {
        let of_partitions = |task: &Task| task.partitions.as_ref().map(|p| p.min * p.size);
        let least: u32 =
            job.tasks.iter().filter_map(|t| t.min_available.or(of_partitions(t))).sum();
        job.min_available = Some(dice.within(least.max(1)..=most_pods - left));
    }
    job.watched = dice.one_in(2);
    job.terms.priority = dice.sometimes(2, |dice| dice.within(0..=2) as i32);
    if features.queues {
        job = job.queue(if dice.one_in(40) {
            dice.pick(&["team", "lost"])
        } else {
            dice.pick(&LEAVES)
        });
    }
    if features.topology && !dice.one_in(3) {
        job = job.topology(topology(dice));
    }
    if features.protections {
        (job.terms.protected, job.terms.never_evicts) = (dice.one_in(12), dice.one_in(16));
    }
    job
}

fn task(dice: &mut Dice, features: Features, at: u32, most_pods: u32, elastic: bool) -> Task {
    let name = format!("t{at}");
    let spec = spec(dice, features).label("task", name.clone());
    let mut task = Task::with_spec(name, dice.within(1..=most_pods), spec);
    if features.sub_groups && dice.one_in(2) {
        let size = dice.within(1..=task.replicas.min(3));
        let mut partitions = Partitions::new(task.replicas / size, size);
        partitions.min = if elastic { dice.within(0..=partitions.total) } else { 0 };
        partitions.topology = (features.topology && !dice.one_in(4)).then(|| topology(dice));
        task.replicas = partitions.total * size;
        task.partitions = Some(partitions);
    } else if elastic && dice.one_in(2) {
        task.min_available = Some(dice.within(0..=task.replicas));
    }
    task
}

/// What a pod asks for.
pub fn spec(dice: &mut Dice, features: Features) -> PodSpec {
    let cpu = dice.pick(&[1000, 1000, 2000, 2000, 3000, 4000, 500, 0]);
    let request = resources(cpu, dice.pick(&[0, 1, 1, 2, 3, 4]), dice.pick(&[0, 0, 0, 0, 1, 2]));
    let mut spec = PodSpec::new(request).priority(dice.one_in(6).into());
    spec.node_rules = dice.sometimes(6, |dice| node_rules(dice, features).into());
    spec.protected = features.protections && dice.one_in(16);
    if features.rules || features.protections {
        spec = spec.label("app", dice.pick(&["x", "y"]));
    }
    if features.rules {
        spec.namespace = dice.sometimes(12, |_| "other".into()).unwrap_or_default();
        let mut rules = PodRules::default();
        dice.list(0..=2, |dice, _| add_rule(dice, &mut rules));
        spec.pod_rules = (rules != PodRules::default()).then(|| rules.into());
    }
    spec
}

fn node_rules(dice: &mut Dice, features: Features) -> NodeRules {
    let mut rules = NodeRules::default();
    let zone = |dice: &mut Dice| vec![dice.pick(&["a", "b", "c"]).into()];
    let in_zone = |test| NodeTerm::new(Selector::default().require("zone", test));
    match dice.below(if features.rules { 6 } else { 5 }) {
        0 => rules.selector = in_zone(Test::In(zone(dice))).labels,
        1 => rules.any_of = vec![in_zone(Test::NotIn(zone(dice)))],
        2 => rules.any_of = vec![NodeTerm::default().name(Test::NotIn(vec!["n0".into()]))],
        3 => rules.tolerations = vec![Toleration::key("special"), Toleration::key("spot")],
        4 => rules.enters_cordoned = true,
        _ => rules.preferred = vec![(5, in_zone(Test::In(zone(dice))))],
    }
    rules
}

fn add_rule(dice: &mut Dice, rules: &mut PodRules) {
    let (label, value) = dice.pick(&[("app", "x"), ("app", "y"), ("task", "t0"), ("task", "t1")]);
    let (selector, key) =
        (Selector::default().equal(label, value), dice.pick(&["host", "zone", "rack"]));
    let mut term = PodTerm::new(selector.clone(), key);
    if dice.one_in(10) {
        term.namespaces = dice.pick(&[Namespaces::All, Namespaces::Named(vec!["other".into()])]);
    }
    match dice.below(9) {
        0 | 1 => rules.anti_affinity.push(term),
        2 | 3 => rules.affinity.push(term),
        4..=6 if rules.spread.iter().all(|spread| spread.key != key) => {
            let mut spread = Spread::new(selector, key, dice.pick(&[1, 1, 2]));
            spread.min_domains = dice.pick(&[1, 1, 1, 3]);
            (spread.selected_nodes_only, spread.tolerated_nodes_only) =
                (!dice.one_in(4), dice.one_in(4));
            rules.spread.push(if dice.one_in(6) { spread.preferred() } else { spread });
        }
        7 => rules.preferred.push((dice.pick(&[10, -10]), term)),
        _ => {
            let port = HostPort::new(80);
            let [one, other] =
                ["10.0.0.1", "10.0.0.2"].map(|address| port.clone().address(address));
            rules.host_ports.push(dice.pick(&[port.clone(), port.protocol("UDP"), one, other]));
        }
    }
}

fn topology(dice: &mut Dice) -> Topology {
    let by_name = [Within::AnyTier, Within::TierNamed("rack".into()), Within::Label("zone".into())];
    let within = dice.pick(&[&[Within::Tier(1), Within::Tier(2)], &by_name[..]].concat());
    if dice.one_in(5) { Topology::soft(within) } else { Topology::hard(within) }
}
