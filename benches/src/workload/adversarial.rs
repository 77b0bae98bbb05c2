//! Inputs made to defeat the scheduler's caches. Each grows in proportion to its size.

use gangplank::{
    Amount, Name, NodeRules, PodGroup, PodRules, PodSpec, PodTerm, Queue, ResourceName, Resources,
    Selector, SubGroupPolicy, Test, Topology, Within,
};

use super::Workload;
use super::builder::{A100, Builder, CPU, HOSTNAME, LOW, Pool, URGENT, ZONE, request};
use super::presets::mixed;

/// The inputs, each with its full size: a number of nodes, unless its name says what is counted.
pub const ADVERSARIAL: [(Workload, usize); 18] = [
    (Workload::new("unlike-nodes", unlike_nodes), 10_000),
    (Workload::new("unlike-taints", unlike_taints), 10_000),
    (Workload::new("pinned", pinned), 10_000),
    (Workload::new("selectors", selectors), 4000),
    (Workload::new("50-resources", many_resources), 10_000),
    (Workload::new("pods-in-one-gang", one_gang), 100_000),
    (Workload::new("groups-that-never-fit", never_fit), 100_000),
    (Workload::new("cpu-apart-from-memory", cpu_apart_from_memory), 10_000),
    (Workload::new("anti-affinity", anti_affinity), 10_000),
    (Workload::new("shared-anti-affinity", shared_anti_affinity), 10_000),
    (Workload::new("hopeless-packing", hopeless_packing), 1000),
    (Workload::new("victims", victims), 1000),
    (Workload::new("claimants-in-a-full-queue", full_queue), 4000),
    (Workload::new("elastic-unlike-pods", elastic_unlike_pods), 4000),
    (Workload::new("elastic-sub-groups", elastic_sub_groups), 4000),
    (Workload::new("elastic-holding-back", elastic_holding_back), 4000),
    (Workload::new("elastic-in-a-domain", elastic_in_a_domain), 4000),
    (Workload::new("filter-hook", filter_hook), 10_000),
];

/// Every node has a size of its own, and a label value of its own.
fn unlike_nodes(b: &mut Builder, nodes: usize) {
    mixed(b, nodes);
    let serial = b.name("serial");
    for (node, index) in b.cluster.nodes.iter_mut().zip(0u64..) {
        node.allocatable += &request(index % 9973, index, 0);
        node.labels = node.labels.with(&serial, index.to_string());
    }
}

/// Every GPU node's taint has a value of its own, which one toleration covers.
fn unlike_taints(b: &mut Builder, nodes: usize) {
    mixed(b, nodes);
    for node in &mut b.cluster.nodes {
        node.taints.iter_mut().for_each(|taint| taint.value = node.name.clone());
    }
}

/// Four lone pods are pinned to each hostname.
fn pinned(b: &mut Builder, nodes: usize) {
    let mut hosts = vec![b.nodes(nodes, A100); 4].concat();
    b.random.shuffle(&mut hosts);
    for host in hosts {
        let rules = NodeRules::default().select(b.name(HOSTNAME), host);
        b.workers(1, PodSpec::new(request(8000, 65_536, 2)).node_rules(rules));
    }
}

/// As many gangs as nodes, each with a selector of its own over labels that cross.
fn selectors(b: &mut Builder, nodes: usize) {
    b.nodes(nodes, A100);
    let keys = [("rack", nodes / 16 + 1), ("image", 31), ("firmware", 17)];
    let value = |b: &mut Builder, values: usize| {
        let number = b.random.usize(..values);
        b.name(&number.to_string())
    };
    for index in 0..nodes {
        for (key, values) in keys {
            let (key, value) = (b.name(key), value(b, values));
            let labels = &mut b.cluster.nodes[index].labels;
            *labels = labels.with(key, value);
        }
    }
    for _ in 0..nodes {
        let [rack, image, firmware] =
            keys.map(|(key, values)| (b.name(key), vec![value(b, values), value(b, values)]));
        let mut rules = NodeRules::default();
        let narrow_or_wide = if b.random.bool() { Test::In } else { Test::NotIn };
        rules.selector = Selector::default()
            .require(rack.0, narrow_or_wide(rack.1))
            .require(image.0, Test::NotIn(image.1))
            .require(firmware.0, Test::NotIn(firmware.1));
        b.workers(4, PodSpec::new(request(8000, 65_536, 1)).node_rules(rules));
    }
}

/// Every node has 50 resources, and every gang asks for five of the uncommon ones.
fn many_resources(b: &mut Builder, nodes: usize) {
    let names: Vec<ResourceName> = (0..46).map(|at| format!("example.com/r{at}").into()).collect();
    let stock: Resources = names.iter().map(|name| (name.clone(), Amount::new(4))).collect();
    b.nodes(nodes, A100);
    b.cluster.nodes.iter_mut().for_each(|node| node.allocatable += &stock);
    for _ in 0..nodes {
        let mut each = request(8000, 65_536, 1);
        for _ in 0..5 {
            each.set(b.pick(&names), Amount::new(b.random.u64(1..=3)));
        }
        b.workers(4, PodSpec::new(each));
    }
}

fn one_gang(b: &mut Builder, pods: usize) {
    b.nodes(pods.div_ceil(8), A100);
    b.workers(pods, PodSpec::new(request(8000, 65_536, 1)));
}

/// No two ask for the same, and each asks for more of one resource than any node has.
fn never_fit(b: &mut Builder, groups: usize) {
    b.nodes(groups / 10, A100);
    for index in 0..groups as u64 {
        let each = match index % 3 {
            0 => request(A100.millicpu + 1 + index, 1024, 1),
            1 => request(1000, A100.mebibytes + 1 + index, 1),
            _ => request(1000, 1024 + index, A100.gpus + 1),
        };
        b.workers(1, PodSpec::new(each));
    }
}

/// Like nodes have CPU or memory free by turns. Only the last tenth have both, as pods need.
fn cpu_apart_from_memory(b: &mut Builder, nodes: usize) {
    let Pool { millicpu, mebibytes, .. } = CPU;
    for (index, host) in b.nodes(nodes, CPU).chunks(1).enumerate().take(nodes * 9 / 10) {
        let left = b.random.u64(..1000);
        let used = match index % 2 {
            0 => request(millicpu - left, 1024, 0),
            _ => request(1000, mebibytes - left, 0),
        };
        b.gang([("main", 1, PodSpec::new(used))], host, |group| group);
    }
    for _ in 0..nodes * 2 {
        let each = request(b.random.u64(1000..16_000), b.random.u64(1000..128_000), 0);
        b.workers(1, PodSpec::new(each));
    }
}

/// Every gang keeps its own pods on different hosts.
fn anti_affinity(b: &mut Builder, nodes: usize) {
    b.nodes(nodes, A100);
    for _ in 0..nodes / 2 {
        let own = b.next_gang().into();
        let spec = apart(b, "gang", own);
        b.workers(16, spec);
    }
}

/// Lone pods of four apps, no two of one app on a host, and a tenth too many for that.
fn shared_anti_affinity(b: &mut Builder, nodes: usize) {
    b.nodes(nodes, A100);
    for index in 0..nodes * 44 / 10 {
        let app = b.name(&format!("app-{}", index % 4));
        let spec = apart(b, "app", app.clone()).label(b.name("app"), app);
        b.workers(1, spec);
    }
}

fn apart(b: &mut Builder, key: &str, value: Name) -> PodSpec {
    let term = PodTerm::new(Selector::default().equal(b.name(key), value), b.name(HOSTNAME));
    PodSpec::new(request(8000, 65_536, 1)).pod_rules(PodRules::default().apart_from(term))
}

/// A gang of three shapes whose sums fit unlike nodes with nothing to spare, so that it almost
/// surely cannot be packed and no simple bound says so. Lone pods wait behind it.
fn hopeless_packing(b: &mut Builder, nodes: usize) {
    let shapes = [("a", 3001, 7001), ("b", 5003, 4001), ("c", 7001, 2003)];
    let mut left = [0, 0];
    for (_, millicpu, mebibytes) in shapes {
        left = [left[0] + millicpu * 2 * nodes as u64, left[1] + mebibytes * 2 * nodes as u64];
    }
    for remaining in (1..=nodes as u64).rev() {
        let [millicpu, mebibytes] = left.map(|left| match remaining {
            1 => left,
            _ => left / remaining * b.random.u64(80..=120) / 100,
        });
        left = [left[0] - millicpu, left[1] - mebibytes];
        b.node(Pool { millicpu, mebibytes, ..CPU });
    }
    let role = |(task, cpu, memory)| (task, 2 * nodes, PodSpec::new(request(cpu, memory, 0)));
    b.gang(shapes.map(role), &[], |group| group);
    for _ in 0..nodes {
        b.workers(1, PodSpec::new(request(1000, 1024, 0)));
    }
}

/// One urgent gang needs half of a cluster that is full of lone one-GPU pods.
fn victims(b: &mut Builder, victims: usize) {
    b.cluster.config.preempt = true;
    for host in b.nodes(victims / 4, A100).chunks(1) {
        for _ in 0..A100.gpus {
            let role = ("main", 1, PodSpec::new(request(8000, 65_536, 1)));
            b.gang([role], host, |group| group.priority(LOW));
        }
    }
    let role = ("worker", victims / 8, PodSpec::new(request(64_000, 524_288, 8)));
    b.gang([role], &[], |group| group.priority(URGENT));
}

/// Lone pods fill their queue but not the nodes, and each urgent one must evict one of them.
fn full_queue(b: &mut Builder, claimants: usize) {
    b.cluster.config.preempt = true;
    let role = || ("main", 1, PodSpec::new(request(8000, 65_536, 1)));
    for host in b.nodes(claimants, A100).chunks(1) {
        (0..4).for_each(|_| b.gang([role()], host, |group| group.priority(LOW)));
    }
    b.queue(Queue::new(Queue::DEFAULT).capability(request(0, 0, 4 * claimants as u64).into()));
    (0..claimants).for_each(|_| b.gang([role()], &[], |group| group.priority(URGENT)));
}

/// Two gangs with a minimum of 8 grow by turns until the cluster is full.
fn elastic(b: &mut Builder, nodes: usize, terms: impl Fn(PodGroup) -> PodGroup) {
    b.nodes(nodes, A100);
    for _ in 0..2 {
        let role = ("worker", 4 * nodes, PodSpec::new(request(8000, 65_536, 1)));
        b.gang([role], &[], |mut group| {
            group.min_member = 8;
            terms(group)
        });
    }
}

/// Labels each pod with its index divided by `size`.
fn label_in_sets(b: &mut Builder, size: u32) {
    let key = b.name("set");
    for pod in &mut b.cluster.pods {
        pod.spec = (*pod.spec).clone().label(&key, (pod.index / size).to_string()).into();
    }
}

/// Every pod has a label of its own, as those of an indexed job have.
fn elastic_unlike_pods(b: &mut Builder, nodes: usize) {
    elastic(b, nodes, |group| group);
    label_in_sets(b, 1);
}

fn elastic_sub_groups(b: &mut Builder, nodes: usize) {
    elastic(b, nodes, |group| group.sub_group(SubGroupPolicy::new("sets", 8).key("set")));
    label_in_sets(b, 8);
}

/// Unlike pods in one sub-group, whose gang holds back room for them all.
fn elastic_holding_back(b: &mut Builder, nodes: usize) {
    let all = request(8000, 65_536, 1).times(4 * nodes as u64);
    elastic(b, nodes, |group| {
        group.sub_group(SubGroupPolicy::new("all", 8)).min_resources(all.clone())
    });
    label_in_sets(b, 1);
}

fn elastic_in_a_domain(b: &mut Builder, nodes: usize) {
    elastic(b, nodes, |group| group.topology(Topology::hard(Within::Label(ZONE.into()))));
}

fn filter_hook(b: &mut Builder, nodes: usize) {
    mixed(b, nodes);
    b.cluster.filtered = true;
}
