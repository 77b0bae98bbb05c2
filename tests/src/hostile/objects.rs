//! Calls with ordinary objects, often spoiled, under a few names that collide.

use std::sync::Arc;
use std::time::Duration;

use gangplank_allocate::{Config, Placement, PodEvent};
use gangplank_model::{
    Blocker, Devices, DisruptionBudget, Domain, Incarnation, Job, Name, Node, OnPodLoss, Pod,
    PodGroup, PodPhase, PodSpec, Queue, Selector, SubGroupPolicy, Terms, Time, Topology, Within,
};
use gangplank_resource::{Amount, ResourceName, Resources};

use crate::generate::{self, Features};
use crate::harness::Dice;
use crate::host::Call;

const NODES: [&str; 4] = ["n0", "n1", "n2", "n3"];
const QUEUES: [&str; 6] = ["default", "qa", "qb", "qc", "team", "root"];
const DOMAINS: [&str; 4] = ["r0", "r1", "r2", "b0"];
const TASKS: [&str; 3] = ["t0", "t1", ""];

pub(super) fn call(dice: &mut Dice, pods: &[Pod]) -> Call {
    match dice.below(32) {
        0..=4 => Call::UpsertNode(node(dice)),
        5..=9 => Call::Submit(job(dice)),
        10 | 11 => Call::UpsertGroup(group(dice)),
        12..=16 => Call::UpsertPod(pod(dice, pods)),
        17..=22 => report(dice, pods),
        23 | 24 => Call::UpsertQueue(queue(dice)),
        25 | 26 => Call::UpsertDomain(domain(dice)),
        27 => {
            let covered = dice.pick(&[Selector::default(), Selector::default().equal("app", "x")]);
            Call::UpsertBudget(DisruptionBudget::new("budget", covered, count(dice)))
        }
        28 => Call::SetConfig(config(dice)),
        29 => Call::RemoveGroup(group_name(dice)),
        30 => Call::RemoveNode(dice.pick(&NODES).into()),
        _ => match dice.below(3) {
            0 => Call::RemoveQueue(dice.pick(&QUEUES).into()),
            1 => Call::RemoveDomain(dice.pick(&DOMAINS).into()),
            _ => Call::RemoveBudget("budget".into()),
        },
    }
}

pub(super) fn group_name(dice: &mut Dice) -> Name {
    dice.pick(&["a", "b", "c", "d", "e"]).into()
}

pub(super) fn duration(dice: &mut Dice) -> Duration {
    let seconds = dice.pick(&[0, 1, 60, 1000, 2000, 2000, 100_000]);
    if dice.one_in(32) { Duration::MAX } else { Duration::from_secs(seconds) }
}

fn time(dice: &mut Dice) -> Time {
    dice.pick(&[Time::default(), Time::from_secs(-5000), Time::MIN, Time::MAX])
}

fn count(dice: &mut Dice) -> u32 {
    dice.pick(&[1, 1, 2, 2, 3, 0, 0, u32::MAX])
}

fn spoil(dice: &mut Dice, resources: &mut Resources) {
    if dice.one_in(10) {
        let name = dice.pick(&["cpu", "memory", "nvidia.com/gpu", "pods", "example.com/fpga"]);
        let units = dice.pick(&[0, 1, 250, 600, 1500, 1 << 63, u64::MAX - 615, u64::MAX]);
        resources.set(name.into(), Amount::new(units));
    }
}

fn config(dice: &mut Dice) -> Config {
    let mut config = Config::default()
        .placement(dice.pick(&[Placement::Pack, Placement::Spread, Placement::LeastStranded]))
        .preempt(!dice.one_in(4))
        .reclaim(!dice.one_in(4))
        .reserve_after((!dice.one_in(4)).then(|| duration(dice)));
    (config.reservation_lapse, config.release_timeout) = (duration(dice), duration(dice));
    config.search_steps = dice.pick(&[100_000, 100_000, 10, 0]);
    config
}

fn node(dice: &mut Dice) -> Node {
    let at = dice.below(NODES.len());
    let mut node = generate::node(dice, at);
    spoil(dice, &mut node.allocatable);
    node.devices = dice.sometimes(3, |dice| {
        Devices::new(ResourceName::GPU).unhealthy(dice.sometimes(3, |dice| dice.pick(&[0, 1, 63])))
    });
    node
}

fn queue(dice: &mut Dice) -> Queue {
    let at = dice.below(5);
    let mut queue = generate::queue(dice, at);
    match dice.below(12) {
        8 => queue.name = Queue::ROOT.into(),
        9 | 10 => queue.parent = Some(dice.pick(&QUEUES).into()),
        11 => (queue.weight, queue.max_running_groups) = (count(dice), Some(count(dice))),
        _ => {}
    }
    let mut capability = queue.capability.limited().clone();
    for resources in [&mut capability, &mut queue.guarantee, &mut queue.deserved] {
        spoil(dice, resources);
    }
    queue.capability(capability.into())
}

fn domain(dice: &mut Dice) -> Domain {
    let mut domain = Domain::new(dice.pick(&DOMAINS), count(dice));
    domain.tier_name = dice.sometimes(2, |_| "rack".into());
    domain.nodes = dice.list(0..=3, |dice, _| dice.pick(&NODES).into());
    domain.children = dice.list(0..=1, |dice, _| dice.pick(&DOMAINS).into());
    domain.selectors.extend(dice.sometimes(3, |_| Selector::default().equal("rack", &domain.name)));
    domain
}

fn features(dice: &mut Dice) -> Features {
    Features {
        rules: dice.one_in(4),
        topology: dice.one_in(5),
        queues: dice.one_in(3),
        ..Features::ALL
    }
}

fn spoil_spec(dice: &mut Dice, spec: &mut PodSpec) {
    spoil(dice, &mut spec.request);
    match dice.below(32) {
        24..=28 => spec.request.set(ResourceName::GPU, Amount::new(dice.pick(&[500, 300, 700]))),
        29 => spec.priority = dice.pick(&[i32::MIN, i32::MAX]),
        30 => spec.never_evicts = true,
        31 => spec.unsupported = Some("claims".into()),
        _ => {}
    }
}

fn spoil_terms(dice: &mut Dice, terms: &mut Terms) {
    terms.run_time = dice.sometimes(3, duration);
    match dice.below(24) {
        15 => terms.created = dice.sometimes(2, time),
        16 => terms.blocked_since = Some(time(dice)),
        17 => terms.started = Some(time(dice)),
        18 | 19 => terms.min_resources = generate::spec(dice, Features::PLAIN).request.times(3),
        20 => terms.indivisible = true,
        21 => terms.priority = Some(dice.pick(&[i32::MIN, i32::MAX])),
        22 => terms.blocker = Some(Blocker::Invalid("spoiled".into())),
        23 => spoil(dice, &mut terms.min_resources),
        _ => {}
    }
}

fn job(dice: &mut Dice) -> Job {
    let (name, features) = (group_name(dice), features(dice));
    let mut job = generate::job(dice, features, name.as_str().into(), 5);
    job.watched = dice.one_in(8);
    job.on_pod_loss = dice.pick(&[OnPodLoss::Replace, OnPodLoss::Restart]);
    spoil_terms(dice, &mut job.terms);
    for task in &mut job.tasks {
        spoil_spec(dice, Arc::make_mut(&mut task.spec));
        match dice.below(24) {
            18..=20 if task.name != "t0" => task.depends_on.push("t0".into()),
            21 => task.depends_on.push(dice.pick(&TASKS).into()),
            22 => task.replicas = count(dice),
            23 => (task.min_available, job.min_available) = (Some(count(dice)), Some(count(dice))),
            _ => {}
        }
    }
    job
}

fn group(dice: &mut Dice) -> PodGroup {
    let mut group = PodGroup::new(group_name(dice), count(dice));
    group.terms = job(dice).terms;
    if dice.one_in(4) {
        group = group.min_task_member(dice.pick(&TASKS), count(dice));
    }
    group.sub_groups.extend(dice.sometimes(4, |dice| {
        let mut policy =
            SubGroupPolicy::new("s", count(dice)).key("app").min_sub_groups(count(dice));
        policy.topology = dice.sometimes(2, |_| Topology::hard(Within::Label("zone".into())));
        policy
    }));
    group
}

/// A new pod, or a known one with something changed.
fn pod(dice: &mut Dice, known: &[Pod]) -> Pod {
    let fresh = |dice: &mut Dice| {
        let features = features(dice);
        let mut spec = generate::spec(dice, features);
        spoil_spec(dice, &mut spec);
        let name = dice.pick(&["p0", "p1", "p2", "p3", "p4", "p5", "p6", "a-t0-0"]);
        Pod::new(name, spec).group(group_name(dice)).task(dice.pick(&TASKS)).index(count(dice))
    };
    let old = if dice.one_in(3) { dice.any(known).cloned() } else { None };
    let mut pod = old.unwrap_or_else(|| fresh(dice));
    dice.list(0..=2, |dice, _| match dice.below(9) {
        0 | 1 => pod.node = Some(dice.pick(&NODES).into()),
        2 => pod.nominated_node = Some(dice.pick(&NODES).into()),
        3 => pod.terminating = !pod.terminating,
        4 => pod.group = dice.sometimes(2, group_name),
        5 => pod.incarnation = Incarnation(dice.pick(&[1, 2, u64::MAX])),
        6 => pod.devices = dice.list(1..=2, |dice, _| dice.pick(&[0, 1, 63])).into(),
        7 => pod.spec = fresh(dice).spec,
        _ => {
            let ended = dice.pick(&[PodPhase::Succeeded, PodPhase::Failed]);
            pod.phase = dice.pick(&[PodPhase::Running, PodPhase::Gated, ended]);
        }
    });
    pod
}

fn report(dice: &mut Dice, known: &[Pod]) -> Call {
    let bound_only = !dice.one_in(4);
    let pod = dice.any(known.iter().filter(|pod| pod.node.is_some() || !bound_only));
    let (name, incarnation) =
        pod.map_or(("p0".into(), 0), |pod| (pod.name.clone(), pod.incarnation.0));
    let event = match dice.below(8) {
        0..=2 => PodEvent::Gone,
        3 => PodEvent::BindFailed { bar_node_for: dice.sometimes(2, duration) },
        4 => PodEvent::Running,
        5 => PodEvent::Succeeded,
        6 => PodEvent::Failed,
        _ => PodEvent::EvictionFailed,
    };
    Call::Report(name, Incarnation(incarnation.wrapping_sub(dice.one_in(10).into())), event)
}
