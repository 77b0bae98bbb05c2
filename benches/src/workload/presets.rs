//! Clusters like those that people run. The size is the number of nodes.

use gangplank::{
    Amount, Devices, Domain, HostPort, Name, PodGroup, PodRules, PodSpec, PodTerm, Queue,
    ResourceName, Selector, Spread, Topology, Within,
};

use super::Workload;
use super::builder::{A100, Builder, CPU, H100, HOSTNAME, LOW, NORMAL, T4, URGENT, ZONE, request};
use crate::Cluster;

/// Like empty nodes, which like gangs of 100 one-GPU pods fill.
pub const UNIFORM: Workload = Workload::new("uniform", uniform);
/// Four pools, a third loaded. Gangs of many shapes in 8 queues ask for more than is free.
pub const MIXED: Workload = Workload::new("mixed", mixed);
/// The same nodes, and lone pods of which no two ask for the same.
pub const UNIQUE: Workload = Workload::new("unique", unique);
/// A nearly full cluster and a long line of gangs.
pub const BACKLOG: Workload = Workload::new("backlog", backlog);
/// A cluster full of low-priority gangs, which urgent ones and a second queue evict.
pub const PREEMPT: Workload = Workload::new("preempt", preempt);
/// Racks of 16 in blocks of 8, and gangs that must stay in one of either.
pub const TOPOLOGY: Workload = Workload::new("topology", topology);
/// Gangs with anti-affinity, zone spread or a host port.
pub const SPREAD: Workload = Workload::new("spread", spread);
/// [`MIXED`] over 1,000 leaf queues in a tree five deep.
pub const QUEUE_TREE: Workload = Workload::new("queue-tree", queue_tree);
/// Empty nodes with devices, and lone pods of which half ask for part of a GPU.
pub const FRACTIONS: Workload = Workload::new("fractions", fractions);

/// The presets, each with the most floors that its cold cycle should take.
pub const PRESETS: [(Workload, f64); 7] = [
    (UNIFORM, 5.0),
    (MIXED, 5.0),
    (BACKLOG, 5.0),
    (UNIQUE, 8.0),
    (TOPOLOGY, 15.0),
    (SPREAD, 15.0),
    (PREEMPT, 15.0),
];

/// A cluster with just these counts, for telling apart what each kind of object costs.
pub fn census(nodes: usize, groups: usize, pods_each: usize, shapes: usize) -> Cluster {
    let mut b = Builder::new(0);
    b.nodes(nodes, A100);
    for index in 0..groups {
        b.workers(pods_each, PodSpec::new(request(100, 100 + (index % shapes) as u64, 0)));
    }
    // A label for each gang would make each spec a shape of its own.
    let mut specs = std::collections::HashMap::new();
    for pod in &mut b.cluster.pods {
        let plain = || std::sync::Arc::new(PodSpec::new(pod.spec.request.clone()));
        pod.spec = specs.entry(pod.spec.request.clone()).or_insert_with(plain).clone();
    }
    b.cluster
}

fn uniform(b: &mut Builder, nodes: usize) {
    b.nodes(nodes, A100);
    for _ in 0..nodes * 8 / 100 {
        b.workers(100, PodSpec::new(request(8000, 65_536, 1)));
    }
}

pub(super) fn mixed(b: &mut Builder, nodes: usize) {
    let queues = team_queues(b, nodes);
    loaded_pools(b, nodes, &queues, (0.0, 0.66));
    training_gangs(b, &queues, nodes * 4);
}

fn queue_tree(b: &mut Builder, nodes: usize) {
    let mut level = team_queues(b, nodes);
    for fanout in [1u32, 5, 5, 5] {
        let children = level.iter().flat_map(|parent| (0..fanout).map(move |at| (parent, at)));
        let child =
            |(parent, at)| Queue::new(format!("{parent}-{at}")).parent(parent).weight(1 + at % 3);
        level = children.map(child).map(|queue| b.queue(queue)).collect();
    }
    loaded_pools(b, nodes, &level, (0.0, 0.66));
    training_gangs(b, &level, nodes * 4);
}

fn unique(b: &mut Builder, nodes: usize) {
    let queues = team_queues(b, nodes);
    loaded_pools(b, nodes, &queues, (0.0, 0.66));
    for index in 0..nodes as u64 * 4 {
        let mebibytes = 1024 + index / 7919 + b.random.u64(0..=300) * 101;
        let spec = PodSpec::new(request(500 + index % 7919, mebibytes, b.random.u64(0..=1)));
        let (role, queue) = (("main", 1, spec.node_rules(b.on_pool(None))), b.pick(&queues));
        b.gang([role], &[], |group| group.queue(queue));
    }
}

fn backlog(b: &mut Builder, nodes: usize) {
    let queues = team_queues(b, nodes);
    loaded_pools(b, nodes, &queues, (0.85, 1.0));
    training_gangs(b, &queues, nodes * 10);
}

fn preempt(b: &mut Builder, nodes: usize) {
    b.cluster.config = b.cluster.config.clone().preempt(true).reclaim(true);
    let [research, product] = ["research", "product"].map(|name| b.queue(Queue::new(name)));
    let hosts = b.nodes(nodes, A100).into_iter();
    let mut slots: Vec<_> = hosts.flat_map(|host| std::iter::repeat_n(host, 4)).collect();
    while !slots.is_empty() {
        let size = slots.len().min(b.pick(&[1, 2, 4, 8, 16]));
        let taken = slots.split_off(slots.len() - size);
        let minimum = if b.random.f64() < 0.3 { (size / 2).max(1) } else { size };
        let role = ("worker", size, PodSpec::new(request(16_000, 131_072, 2)));
        b.gang([role], &taken, |mut group: PodGroup| {
            group.min_member = minimum as u32;
            group.queue(&research).priority(LOW)
        });
    }
    for index in 0..(nodes / 20).max(2) {
        let gpus = b.pick(&[2, 4, 8]);
        let spec = PodSpec::new(request(8000 * gpus, 65_536 * gpus, gpus));
        let role = ("worker", b.pick(&[2, 4, 8]), spec);
        let (queue, priority) =
            if index % 2 == 1 { (&research, URGENT) } else { (&product, NORMAL) };
        b.gang([role], &[], |group| group.queue(queue).priority(priority));
    }
}

fn topology(b: &mut Builder, nodes: usize) {
    let mut hosts = b.nodes(nodes, H100);
    let mut level = hosts.clone();
    for (tier, label, fanout) in [(1, "rack", 16), (2, "block", 8), (3, "spine", nodes.max(1))] {
        let add_domain = |(index, members): (usize, &[Name])| {
            let name = Name::from(format!("{label}-{index}"));
            let add = if tier == 1 { Domain::node } else { Domain::child };
            b.cluster.domains.push(members.iter().fold(Domain::new(&name, tier), add));
            name
        };
        level = level.chunks(fanout).enumerate().map(add_domain).collect();
    }
    b.random.shuffle(&mut hosts);
    for host in hosts.chunks(1).take(nodes / 4) {
        let spec = PodSpec::new(request(8000, 65_536, b.random.u64(1..=8)));
        b.gang([("main", 1, spec)], host, |group| group);
    }
    let mut wanted = nodes;
    while wanted > 0 {
        let size = b.pick(&[2, 4, 8, 8, 12, 32, 64]);
        let within = Topology::hard(Within::Tier(if size <= 12 { 1 } else { 2 }));
        let role = ("worker", size, PodSpec::new(request(128_000, 1_024_000, 8)));
        b.gang([role], &[], |group| group.topology(within));
        wanted = wanted.saturating_sub(size);
    }
}

fn spread(b: &mut Builder, nodes: usize) {
    b.nodes(nodes, CPU);
    for _ in 0..nodes / 4 {
        let own = Selector::default().equal(b.name("gang"), b.next_gang());
        let rules = match b.random.u8(..3) {
            0 => PodRules::default().apart_from(PodTerm::new(own, b.name(HOSTNAME))),
            1 => PodRules::default().spread(Spread::new(own, b.name(ZONE), 1)),
            _ => PodRules::default().host_port(HostPort::new(b.random.u16(9000..9008))),
        };
        let each = request(b.random.u64(1..=12) * 1000, b.random.u64(2..=64) * 1024, 0);
        let replicas = b.pick(&[4, 8, 16, 32]);
        b.workers(replicas, PodSpec::new(each).pod_rules(rules));
    }
}

fn fractions(b: &mut Builder, nodes: usize) {
    for _ in 0..nodes {
        let pool = b.pick(&[H100, A100, T4]);
        b.node(pool);
    }
    for node in &mut b.cluster.nodes {
        node.devices = Some(Devices::new(ResourceName::GPU));
    }
    for _ in 0..nodes * 7 {
        let milli = b.pick(&[125, 250, 330, 470, 500, 810, 1000, 1000, 1000, 1000, 2000, 4000]);
        let each = request(milli * b.pick(&[4, 8, 12, 16]), milli * b.pick(&[32, 64]), 0);
        b.workers(1, PodSpec::new(each.with(ResourceName::GPU, Amount::new(milli))));
    }
}

fn team_queues(b: &mut Builder, nodes: usize) -> Vec<Name> {
    let nodes = nodes as u64;
    let team = |index: u32| {
        let queue = Queue::new(format!("team-{index}")).weight(1 + index % 3);
        match index % 4 {
            0 => queue.capability(request(nodes * 64_000, nodes << 20, nodes).into()),
            _ => queue,
        }
    };
    (0..8).map(|index| b.queue(team(index))).collect()
}

/// Nodes of every pool, each with one running pod that takes a random share of it.
fn loaded_pools(b: &mut Builder, nodes: usize, queues: &[Name], (low, high): (f64, f64)) {
    for index in 0..nodes {
        let pool = b.pick_weighted(&[(H100, 3), (A100, 3), (T4, 2), (CPU, 2)]);
        let (host, share) = (b.node(pool), b.between(low, high));
        if pool.gpus > 0 {
            let taint = b.gpu_taint("present");
            b.cluster.nodes[index].taints = vec![taint];
        }
        let [millicpu, mebibytes] = [pool.millicpu, pool.mebibytes]
            .map(|whole| ((whole as f64 * share * b.between(0.7, 1.0)) as u64).max(100));
        let used =
            request(millicpu, mebibytes, (pool.gpus as f64 * share).round_ties_even() as u64);
        let role = ("main", 1, PodSpec::new(used).node_rules(b.on_pool(Some(pool))));
        let queue = b.pick(queues);
        b.gang([role], &[host], |group| group.queue(queue));
    }
}

fn training_gangs(b: &mut Builder, queues: &[Name], pods: usize) {
    let wanted = b.cluster.pods.len() + pods;
    while b.cluster.pods.len() < wanted {
        let pool = b.pick(&[H100, A100, T4, CPU]);
        let gpus = b.pick(&[1, 1, 1, 2, 4, pool.gpus]).min(pool.gpus);
        let scale = gpus.max(1);
        let each =
            request(b.random.u64(4..=20) * 500 * scale, b.random.u64(4..=56) * 1024 * scale, gpus);
        let workers =
            b.pick_weighted(&[(1, 20), (2, 15), (4, 20), (8, 20), (16, 12), (32, 8), (64, 5)]);
        let mut roles =
            vec![("worker", workers, PodSpec::new(each).node_rules(b.on_pool(Some(pool))))];
        if workers > 1 && b.random.bool() {
            let server = request(b.random.u64(1..=8) * 1000, b.random.u64(2..=32) * 1024, 0);
            roles.push(("ps", 1 + workers / 8, PodSpec::new(server)));
        }
        let queue = b.pick(queues);
        b.gang(roles, &[], |group| group.queue(queue));
    }
}
