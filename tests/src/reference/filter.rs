//! Kubernetes' filters and the network topology, for one pod on one node at a time.

use gangplank_model::{HostPort, Name, Node, Pod, PodRules, PodTerm, Spread, Topology};

use super::{Vector, World, occupied_by, request_of};

/// Positions in a board's pods.
pub(super) type PodSet = u128;
/// Positions in a board's nodes.
pub(super) type NodeSet = u32;

/// Which rules a search obeys, besides resources and each pod's choice of nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    /// Host ports and anti-affinity.
    pub exclusions: bool,
    /// Affinity and spread, which depend on the order in which pods are placed.
    pub ordered: bool,
    /// Hard network topology.
    pub topology: bool,
}

impl Scope {
    /// Every rule.
    pub const ALL: Self = Self { exclusions: true, ordered: true, topology: true };
    /// None.
    pub const RESOURCES: Self = Self { exclusions: false, ordered: false, topology: false };
}

/// Nodes with their pods, and some candidates, which come first among the pods.
pub(super) struct Board {
    pub(super) free: Vec<Vector>,
    pub(super) pods_on: Vec<PodSet>,
    pub(super) candidates: Vec<Candidate>,
}

#[derive(Default)]
pub(super) struct Candidate {
    pub(super) request: Vector,
    pub(super) usable: NodeSet,
    /// Pods that may not share a domain with it, and each node's domain.
    apart: Vec<(PodSet, Vec<NodeSet>)>,
    /// The pods that match all its affinity terms, and each node's domain under each term.
    near: Option<(PodSet, Vec<Vec<NodeSet>>)>,
    spreads: Vec<Skew>,
    /// Pods that must lie with it in one of some domains.
    together: Vec<(PodSet, Vec<NodeSet>)>,
}

struct Skew {
    counted: PodSet,
    domains: Vec<NodeSet>,
    max_skew: u32,
    too_few_domains: bool,
}

impl Candidate {
    /// The pods whose places decide its affinity and spread, if it has such rules.
    pub(super) fn watches(&self) -> Option<PodSet> {
        let near = self.near.iter().map(|&(matching, _)| matching);
        near.chain(self.spreads.iter().map(|skew| skew.counted)).reduce(|a, b| a | b)
    }
}

/// Whether a pod's selector, tolerations and the node's state let it use the node.
pub(crate) fn may_use(pod: &Pod, node: &Node) -> bool {
    let none = Default::default();
    let rules = pod.spec.node_rules.as_deref().unwrap_or(&none);
    let open = node.ready && (!node.cordoned || rules.enters_cordoned);
    open && rules.selects(node) && rules.tolerates(node)
}

impl Board {
    pub(super) fn new(world: &World, candidates: &[&Pod], scope: Scope) -> Self {
        let is_candidate = |pod: &Pod| candidates.iter().any(|other| other.name == pod.name);
        let residents: Vec<_> = world.residents().filter(|(pod, _)| !is_candidate(pod)).collect();
        let pods = candidates.iter().copied().chain(residents.iter().map(|&(pod, _)| pod));
        let nodes = world.nodes.values().map(|node| &**node).collect();
        let reader = Reader { world, nodes, pods: pods.collect() };
        let mut board = Self {
            free: Vec::new(),
            pods_on: Vec::new(),
            candidates: (0..candidates.len()).map(|at| reader.candidate(at, scope)).collect(),
        };
        for node in &reader.nodes {
            let here =
                || residents.iter().zip(candidates.len()..).filter(|(r, _)| *r.1 == node.name);
            board.free.push(Vector::allocatable(node) - occupied_by(here().map(|(r, _)| r.0)));
            board.pods_on.push(here().map(|(_, at)| 1 << at).sum());
        }
        board
    }

    /// Whether a candidate may go on a node next.
    pub(super) fn passes(&self, pod: usize, node: usize) -> bool {
        let candidate = &self.candidates[pod];
        let with_peers = |peers| self.nodes_of(peers) | 1 << node;
        candidate.usable >> node & 1 == 1
            && candidate.request.fits_in(self.free[node])
            && candidate.apart.iter().all(|(pods, domain)| self.nodes_of(*pods) & domain[node] == 0)
            && candidate.together.iter().all(|(peers, domains)| {
                domains.iter().any(|domain| with_peers(*peers) & !domain == 0)
            })
            && candidate.near.iter().all(|(matching, terms)| self.near(pod, node, *matching, terms))
            && candidate.spreads.iter().all(|skew| self.even_enough(pod, node, skew))
    }

    fn near(&self, pod: usize, node: usize, matching: PodSet, terms: &[Vec<NodeSet>]) -> bool {
        let occupied = self.nodes_of(matching);
        let is_first =
            matching >> pod & 1 == 1 && terms.iter().flatten().all(|d| d & occupied == 0);
        terms.iter().all(|domain| domain[node] & occupied != 0 || (is_first && domain[node] != 0))
    }

    fn even_enough(&self, pod: usize, node: usize, skew: &Skew) -> bool {
        let count = |domain: &NodeSet| -> u32 {
            let nodes = (0..self.pods_on.len()).filter(|at| domain >> at & 1 == 1);
            nodes.map(|at| (self.pods_on[at] & skew.counted).count_ones()).sum()
        };
        let least = skew.domains.iter().map(count).min().filter(|_| !skew.too_few_domains);
        skew.domains.iter().find(|domain| *domain >> node & 1 == 1).is_some_and(|domain| {
            count(domain) + u32::from(skew.counted >> pod & 1 == 1)
                <= least.unwrap_or(0) + skew.max_skew
        })
    }

    fn nodes_of(&self, pods: PodSet) -> NodeSet {
        self.pods_on.iter().enumerate().map(|(at, on)| NodeSet::from(on & pods != 0) << at).sum()
    }
}

/// Turns selectors into sets.
struct Reader<'a> {
    world: &'a World,
    nodes: Vec<&'a Node>,
    pods: Vec<&'a Pod>,
}

impl Reader<'_> {
    fn candidate(&self, at: usize, scope: Scope) -> Candidate {
        let pod = self.pods[at];
        let mut candidate = Candidate {
            request: request_of([pod]),
            usable: self.nodes_where(|node| may_use(pod, node)),
            ..Candidate::default()
        };
        if scope.exclusions {
            candidate.apart = self.exclusions(pod);
        }
        if scope.topology {
            candidate.together = self.topologies(pod);
        }
        if let Some(rules) = pod.spec.pod_rules.as_deref().filter(|_| scope.ordered) {
            let terms = &rules.affinity;
            let matching = self.pods_where(|other| terms.iter().all(|t| matches(t, pod, other)));
            let domains = terms.iter().map(|term| self.domains(&term.key)).collect();
            candidate.near = (!terms.is_empty()).then_some((matching, domains));
            let required = rules.spread.iter().filter(|spread| spread.required);
            candidate.spreads = required.map(|spread| self.skew(pod, rules, spread)).collect();
        }
        candidate
    }

    fn exclusions(&self, pod: &Pod) -> Vec<(PodSet, Vec<NodeSet>)> {
        let mut apart = Vec::new();
        for (at, other) in self.pods.iter().enumerate() {
            for (owner, target) in [(pod, *other), (*other, pod)] {
                let terms = owner.spec.pod_rules.iter().flat_map(|rules| &rules.anti_affinity);
                let repelling = terms.filter(|term| matches(term, owner, target));
                apart.extend(repelling.map(|term| (1 << at, self.domains(&term.key))));
            }
            if ports(pod).any(|own| ports(other).any(|theirs| clash(own, theirs))) {
                apart.push((1 << at, (0..self.nodes.len()).map(|node| 1 << node).collect()));
            }
        }
        apart.sort_by(|a, b| a.1.cmp(&b.1));
        let alike = apart.chunk_by(|a, b| a.1 == b.1);
        alike.map(|run| (run.iter().fold(0, |all, one| all | one.0), run[0].1.clone())).collect()
    }

    fn skew(&self, pod: &Pod, rules: &PodRules, spread: &Spread) -> Skew {
        let node_rules = pod.spec.node_rules.clone().unwrap_or_default();
        let eligible = self.nodes_where(|node| {
            rules.spread.iter().all(|each| !each.required || node.labels.get(&each.key).is_some())
                && (!spread.selected_nodes_only || node_rules.selects(node))
                && (!spread.tolerated_nodes_only || node_rules.tolerates(node))
        });
        let mut domains = self.domains(&spread.key);
        domains.iter_mut().for_each(|domain| *domain &= eligible);
        domains.retain(|&domain| domain != 0);
        domains.sort_unstable();
        domains.dedup();
        let counted = self.pods_where(|other| {
            !other.terminating
                && other.spec.namespace == pod.spec.namespace
                && spread.selector.matches(&other.spec.labels)
        });
        let too_few_domains = domains.len() < spread.min_domains as usize;
        Skew { counted, domains, max_skew: spread.max_skew, too_few_domains }
    }

    fn topologies(&self, pod: &Pod) -> Vec<(PodSet, Vec<NodeSet>)> {
        let Some(gang) = self.world.gang_of(pod) else { return Vec::new() };
        let rule = |topology: &Option<Topology>, is_peer: &dyn Fn(&Pod) -> bool| {
            let allowed = self.world.allowed_domains(topology.as_ref().filter(|t| t.required)?);
            let domains =
                allowed.iter().map(|(_, in_it)| self.nodes_where(|n| in_it.contains(&&n.name)));
            let peers = self.pods_where(|p| p.group == pod.group && !p.terminating && is_peer(p));
            Some((peers, domains.collect()))
        };
        let own = gang.sub_group(pod);
        let of_sub_group = own.and_then(|(policy, _)| {
            rule(&gang.group.sub_groups[policy].topology, &|other| gang.sub_group(other) == own)
        });
        rule(&gang.group.terms.topology, &|_| true).into_iter().chain(of_sub_group).collect()
    }

    /// For each node, the nodes with its value of a label; none if it lacks the label.
    fn domains(&self, key: &Name) -> Vec<NodeSet> {
        let sharing = |value| self.nodes_where(|node| node.labels.get(key) == Some(value));
        self.nodes.iter().map(|node| node.labels.get(key).map_or(0, sharing)).collect()
    }

    fn nodes_where(&self, keep: impl Fn(&Node) -> bool) -> NodeSet {
        self.nodes.iter().enumerate().map(|(at, node)| NodeSet::from(keep(node)) << at).sum()
    }

    fn pods_where(&self, keep: impl Fn(&Pod) -> bool) -> PodSet {
        self.pods.iter().enumerate().map(|(at, pod)| PodSet::from(keep(pod)) << at).sum()
    }
}

fn matches(term: &PodTerm, owner: &Pod, other: &Pod) -> bool {
    term.matches(&owner.spec.namespace, &other.spec)
}

fn ports(pod: &Pod) -> impl Iterator<Item = &HostPort> {
    pod.spec.pod_rules.iter().flat_map(|rules| &rules.host_ports)
}

fn clash(a: &HostPort, b: &HostPort) -> bool {
    let overlap = a.address.is_none() || b.address.is_none() || a.address == b.address;
    a.port == b.port && a.protocol == b.protocol && overlap
}
