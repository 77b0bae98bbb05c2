//! The parts that workloads are made of. Whatever repeats is shared, as a careful host shares it.

use std::collections::HashSet;
use std::sync::Arc;

use fastrand::Rng;
use gangplank::{
    Amount, Name, Node, NodeRules, Pod, PodGroup, PodPhase, PodSpec, Queue, ResourceName,
    Resources, Taint, TaintEffect, Time, Toleration,
};

use crate::Cluster;

pub(super) const HOSTNAME: &str = "kubernetes.io/hostname";
pub(super) const ZONE: &str = "topology.kubernetes.io/zone";
const GPU_TAINT: &str = "nvidia.com/gpu";
pub(super) const LOW: i32 = 10;
pub(super) const NORMAL: i32 = 100;
pub(super) const URGENT: i32 = 1000;

/// Amounts of the three usual resources, of which a zero is left out.
pub fn request(millicpu: u64, mebibytes: u64, gpus: u64) -> Resources {
    let amounts = [
        (ResourceName::CPU, millicpu),
        (ResourceName::MEMORY, mebibytes << 20),
        (ResourceName::GPU, gpus * 1000),
    ];
    amounts.into_iter().filter(|(_, n)| *n > 0).map(|(name, n)| (name, Amount::new(n))).collect()
}

/// A kind of machine.
#[derive(Clone, Copy)]
pub(super) struct Pool {
    pub(super) name: &'static str,
    pub(super) millicpu: u64,
    pub(super) mebibytes: u64,
    pub(super) gpus: u64,
}

pub(super) const H100: Pool =
    Pool { name: "h100", millicpu: 192_000, mebibytes: 2_048_000, gpus: 8 };
pub(super) const A100: Pool =
    Pool { name: "a100", millicpu: 96_000, mebibytes: 1_024_000, gpus: 8 };
pub(super) const T4: Pool = Pool { name: "t4", millicpu: 64_000, mebibytes: 256_000, gpus: 4 };
pub(super) const CPU: Pool = Pool { name: "cpu", millicpu: 64_000, mebibytes: 512_000, gpus: 0 };

/// A task's name, its replicas and what each asks for.
pub(super) type Role = (&'static str, usize, PodSpec);

pub(super) struct Builder {
    pub(super) cluster: Cluster,
    pub(super) random: Rng,
    names: HashSet<Name>,
    rules: HashSet<Arc<NodeRules>>,
}

impl Builder {
    pub(super) fn new(seed: u64) -> Self {
        let (cluster, names, rules) = Default::default();
        Self { cluster, random: Rng::with_seed(seed), names, rules }
    }

    pub(super) fn name(&mut self, text: &str) -> Name {
        self.names.get(text).cloned().unwrap_or_else(|| {
            let name = Name::from(text);
            self.names.insert(name.clone());
            name
        })
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    pub(super) fn pick_weighted<T: Copy>(&mut self, choices: &[(T, usize)]) -> T {
        let repeated = choices.iter().flat_map(|&(choice, n)| std::iter::repeat_n(choice, n));
        self.pick(&repeated.collect::<Vec<_>>())
    }

    pub(super) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.random.f64()
    }

    pub(super) fn queue(&mut self, queue: Queue) -> Name {
        let name = queue.name.clone();
        self.cluster.queues.push(queue);
        name
    }

    /// Adds an untainted node, and returns its name.
    pub(super) fn node(&mut self, pool: Pool) -> Name {
        let index = self.cluster.nodes.len();
        let name = Name::from(format!("node-{index:06}"));
        let whole = request(pool.millicpu, pool.mebibytes, pool.gpus);
        let mut node = Node::new(&name, whole.with(ResourceName::PODS, Amount::new(110)));
        node.labels = FromIterator::from_iter([
            (self.name(HOSTNAME), name.clone()),
            (self.name(ZONE), self.name(&format!("zone-{}", index % 3))),
            (self.name("pool"), self.name(pool.name)),
        ]);
        self.cluster.nodes.push(node);
        name
    }

    pub(super) fn nodes(&mut self, count: usize, pool: Pool) -> Vec<Name> {
        (0..count).map(|_| self.node(pool)).collect()
    }

    pub(super) fn gpu_taint(&mut self, value: &str) -> Taint {
        Taint::new(self.name(GPU_TAINT), self.name(value), TaintEffect::Forbid)
    }

    /// Rules that tolerate GPU nodes, and keep to one pool if it is given.
    pub(super) fn on_pool(&mut self, pool: Option<Pool>) -> Arc<NodeRules> {
        let toleration = Toleration::key(self.name(GPU_TAINT)).effect(TaintEffect::Forbid);
        let mut rules = NodeRules::default().tolerate(toleration);
        if let Some(pool) = pool {
            rules = rules.select(self.name("pool"), self.name(pool.name));
        }
        self.rules.get(&rules).cloned().unwrap_or_else(|| {
            let rules = Arc::new(rules);
            self.rules.insert(rules.clone());
            rules
        })
    }

    /// The value of the label `gang` on the pods of the next gang.
    pub(super) fn next_gang(&self) -> String {
        format!("gang-{:06}", self.cluster.groups.len())
    }

    /// Adds a pending gang of one task to the default queue.
    pub(super) fn workers(&mut self, replicas: usize, spec: PodSpec) {
        self.gang([("worker", replicas, spec)], &[], |group| group);
    }

    /// Adds a gang, whose first pods run on `hosts`. Its minimum is all its pods, unless `terms`
    /// says.
    pub(super) fn gang(
        &mut self,
        roles: impl IntoIterator<Item = Role>,
        hosts: &[Name],
        terms: impl FnOnce(PodGroup) -> PodGroup,
    ) {
        let roles: Vec<_> = roles.into_iter().collect();
        let label = Name::from(self.next_gang());
        let size = roles.iter().map(|(_, replicas, _)| *replicas as u32).sum();
        let created = Time::from_secs(self.cluster.groups.len() as i64);
        let group =
            PodGroup::new(format!("default/{label}"), size).queue(self.name(Queue::DEFAULT));
        let group = terms(group.priority(NORMAL).created(created));
        let mut hosts = hosts.iter().cloned();
        for (task, replicas, spec) in roles {
            let spec = spec.namespace(self.name("default")).label(self.name("gang"), &label);
            let spec = Arc::new(spec.priority(group.terms.priority.unwrap_or(NORMAL)));
            let task = self.name(task);
            for index in 0..replicas as u32 {
                let pod = Pod::new(format!("{}-{task}-{index}", group.name), spec.clone());
                let pod = pod.group(&group.name).task(&task).index(index);
                self.cluster.pods.push(match hosts.next() {
                    Some(host) => pod.node(host).phase(PodPhase::Running),
                    None => pod,
                });
            }
        }
        self.cluster.groups.push(group);
    }
}
