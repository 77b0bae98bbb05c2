//! A cluster as its host knows it.

use std::collections::BTreeMap;
use std::sync::Arc;

use gangplank_allocate::Config;
use gangplank_model::{
    DisruptionBudget, Domain, Job, Name, Node, Pod, PodGroup, PodPhase, Queue, Topology, Within,
};

use super::{Vector, occupied_by};

/// The label that names a pod's sub-group. Its task names the policy.
pub(crate) const PART_LABEL: &str = "part";

/// Every object, and where each pod is.
#[derive(Clone, Debug)]
pub struct World {
    /// How the scheduler is set up.
    pub config: Config,
    /// The nodes.
    pub nodes: BTreeMap<Name, Arc<Node>>,
    /// The queues, with `root` and `default`.
    pub queues: BTreeMap<Name, Arc<Queue>>,
    /// The network domains.
    pub domains: BTreeMap<Name, Arc<Domain>>,
    /// The disruption budgets, counted down by evictions.
    pub budgets: BTreeMap<Name, DisruptionBudget>,
    /// The jobs and pod groups.
    pub gangs: BTreeMap<Name, Arc<Gang>>,
    /// The pods, other schedulers' too.
    pub pods: BTreeMap<Name, Pod>,
}

/// A job, and the pod group that means the same.
#[derive(Clone, Debug)]
pub struct Gang {
    /// The job. If it is `watched`, the scheduler is given the group and its pods instead.
    pub job: Job,
    /// Its minimums and terms.
    pub group: PodGroup,
    /// Whether it only waits for its pods to go.
    pub cancelled: bool,
}

impl Gang {
    pub(crate) fn name(&self) -> &Name {
        &self.group.name
    }

    pub(crate) fn queue(&self) -> &str {
        self.group.terms.queue.as_deref().unwrap_or(Queue::DEFAULT)
    }

    pub(crate) fn priority(&self) -> i32 {
        let of_pods = self.job.tasks.iter().map(|task| task.spec.priority).max();
        self.group.terms.priority.or(of_pods).unwrap_or_default()
    }

    /// The position of a pod's sub-group policy, and its sub-group there.
    pub(crate) fn sub_group<'a>(&self, pod: &'a Pod) -> Option<(usize, &'a Name)> {
        let policy = self.group.sub_groups.iter().position(|policy| policy.name == pod.task)?;
        Some((policy, pod.spec.labels.get(PART_LABEL)?))
    }
}

/// Whether a pod takes room on a node and in its queue.
pub(crate) fn holds(pod: &Pod) -> bool {
    pod.node.is_some() && pod.phase <= PodPhase::Running
}

/// Whether a pod holds room and is not leaving.
pub(crate) fn is_live(pod: &Pod) -> bool {
    holds(pod) && !pod.terminating
}

/// Whether a pod is still to be bound.
pub(crate) fn is_waiting(pod: &Pod) -> bool {
    pod.node.is_none() && pod.phase == PodPhase::Pending && !pod.terminating
}

impl World {
    pub(crate) fn new(config: Config) -> Self {
        let queues =
            [Queue::ROOT, Queue::DEFAULT].map(|name| (name.into(), Queue::new(name).into()));
        let (nodes, domains, budgets, gangs, pods) = Default::default();
        Self { config, nodes, queues: queues.into(), domains, budgets, gangs, pods }
    }

    /// A gang's pods.
    pub fn pods_of<'a>(&'a self, gang: &Gang) -> impl Iterator<Item = &'a Pod> + use<'a> {
        let name = Some(gang.name().clone());
        self.pods.values().filter(move |pod| pod.group == name)
    }

    pub(crate) fn gang_of(&self, pod: &Pod) -> Option<&Gang> {
        Some(&self.gangs[pod.group.as_ref()?])
    }

    /// The pods that are bound or nominated, each with its node.
    pub(crate) fn residents(&self) -> impl Iterator<Item = (&Pod, &Name)> {
        self.pods.values().filter_map(|pod| {
            let bound = pod.node.as_ref().filter(|_| holds(pod));
            Some((pod, bound.or(pod.nominated_node.as_ref())?))
        })
    }

    pub(crate) fn free_on(&self, node: &Node) -> Vector {
        let here = self.residents().filter(|&(_, on)| *on == node.name);
        Vector::allocatable(node) - occupied_by(here.map(|(pod, _)| pod))
    }

    pub(crate) fn open_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.values().map(|node| &**node).filter(|node| node.ready && !node.cordoned)
    }

    pub(crate) fn has_nominations(&self) -> bool {
        self.pods.values().any(|pod| pod.nominated_node.is_some())
    }

    pub(crate) fn is_nominated(&self, gang: &Gang) -> bool {
        self.pods_of(gang).any(|pod| pod.nominated_node.is_some())
    }

    pub(crate) fn without(&self, gone: impl Fn(&Pod) -> bool) -> Self {
        let mut world = self.clone();
        world.pods.retain(|_, pod| !gone(pod));
        world
    }

    pub(crate) fn without_nominations(&self) -> Self {
        let mut world = self.clone();
        world.pods.values_mut().for_each(|pod| pod.nominated_node = None);
        world
    }

    /// The cluster once its terminating pods are gone.
    pub(crate) fn released(&self) -> Self {
        self.without(|pod| pod.terminating)
    }

    /// The domains that a topology allows, each as its tier and its nodes.
    pub fn allowed_domains(&self, topology: &Topology) -> Vec<(u32, Vec<&Name>)> {
        let members = |keep: &dyn Fn(&Node) -> bool| {
            self.nodes.values().filter(|node| keep(node)).map(|node| &node.name).collect()
        };
        let highest = match &topology.within {
            Within::Label(key) => {
                let values = self.nodes.values().filter_map(|node| node.labels.get(key));
                let sharing = |value| members(&|node| node.labels.get(key) == Some(value));
                return values.map(|value| (0, sharing(value))).collect();
            }
            Within::Tier(tier) => Some(*tier),
            Within::TierNamed(name) => {
                let named = self.domains.values().find(|d| d.tier_name.as_ref() == Some(name));
                named.map(|domain| domain.tier)
            }
            _ => Some(u32::MAX),
        };
        let allowed = self.domains.values().filter(|domain| Some(domain.tier) <= highest);
        allowed.map(|domain| (domain.tier, members(&|node| self.contains(domain, node)))).collect()
    }

    fn contains(&self, domain: &Domain, node: &Node) -> bool {
        let mut children = domain.children.iter().filter_map(|child| self.domains.get(child));
        domain.nodes.contains(&node.name)
            || domain.selectors.iter().any(|selector| selector.matches(&node.labels))
            || children.any(|child| self.contains(child, node))
    }
}
