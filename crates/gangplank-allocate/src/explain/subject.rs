//! Everything that an explanation reads about its group, gathered once.

use std::cmp::Reverse;
use std::sync::Arc;

use gangplank_model::{Domain, Name, Node, Pod, PodSpec, Queue, TaintEffect, Terms};
use gangplank_resource::{Amount, ResourceName, Resources, Share};

use super::facts::Definition;
use super::{Filter, FullQueue};
use crate::{GroupStatus, Reason, ReasonCode, RuleKind, Scheduler};

/// A waiting group.
pub(super) struct Subject {
    pub(super) status: GroupStatus,
    pub(super) definition: Definition,
    /// Its pods, if the host creates them.
    pub(super) pods: Vec<Pod>,
    pub(super) kinds: Vec<Kind>,
    /// Its queue and those above it, as far as they exist.
    pub(super) queues: Vec<Queue>,
    pub(super) full_queues: Vec<FullQueue>,
    /// The network, if it has a topology.
    pub(super) domains: Vec<Domain>,
}

/// Like pods that its minimum still needs.
pub(super) struct Kind {
    pub(super) task: Name,
    pub(super) spec: Arc<PodSpec>,
    pub(super) needed: u32,
    /// What one takes of a node: its request, and one `pods`.
    pub(super) takes: Resources,
    /// One for each node, in the same order for every kind.
    pub(super) spots: Vec<Spot>,
}

/// One node, as one kind of pod sees it.
pub(super) struct Spot {
    pub(super) node: Node,
    /// What keeps the pod off whatever is free.
    pub(super) filter: Option<Filter>,
    /// How many pods it takes.
    pub(super) fit: u32,
    /// How many it has the resources for.
    pub(super) room: u32,
    /// What one more than that lacks.
    pub(super) lacks: Resources,
    /// The same, as a share of the pod.
    pub(super) distance: Share,
}

impl Subject {
    /// `None` for pods that name a missing group.
    pub(super) fn study(scheduler: &Scheduler, status: &GroupStatus) -> Option<Self> {
        let definition = scheduler.definition(&status.name)?;
        let watched = !matches!(&definition, Definition::Job(job) if !job.watched);
        let has_topology = definition.topologies().next().is_some();
        Some(Self {
            status: status.clone(),
            pods: if watched { scheduler.pods(&status.name) } else { Vec::new() },
            kinds: scheduler.kinds(&status.name),
            queues: scheduler.queue_chain(&status.queue),
            full_queues: full_queues(scheduler, status),
            domains: if has_topology { scheduler.all_domains() } else { Vec::new() },
            definition,
        })
    }

    pub(super) fn reasons(&self) -> &[Reason] {
        reasons(&self.status)
    }

    pub(super) fn waits_for(&self, codes: &[ReasonCode]) -> bool {
        self.reasons().iter().any(|reason| codes.contains(&reason.code()))
    }

    pub(super) fn terms(&self) -> &Terms {
        match &self.definition {
            Definition::Job(job) => &job.terms,
            Definition::Group(group) => &group.terms,
        }
    }
}

impl Kind {
    pub(super) fn fit(&self) -> u32 {
        self.spots.iter().fold(0, |sum, spot| sum.saturating_add(spot.fit))
    }

    /// How many of these pods a node would take if it were empty, whatever the filters.
    pub(super) fn fit_when_empty(&self, node: &Node) -> u32 {
        self.room(|name| match node.allocatable.named(name) {
            None if *name == ResourceName::PODS => Amount::MAX,
            named => named.unwrap_or_default(),
        })
    }

    fn room(&self, free: impl Fn(&ResourceName) -> Amount) -> u32 {
        let each = self.takes.iter();
        let counts = each.filter_map(|(name, each)| free(name).units().checked_div(each.units()));
        counts.min().and_then(|count| count.try_into().ok()).unwrap_or(u32::MAX)
    }

    pub(super) fn new(task: Name, spec: Arc<PodSpec>, needed: u32) -> Self {
        let takes = &spec.request + &Resources::new().with(ResourceName::PODS, Amount::new(1));
        Self { task, spec, needed, takes, spots: Vec::new() }
    }

    /// Adds the next node, with how many pods it would take if it let them in at all.
    pub(super) fn add_spot(
        &mut self,
        node: &Node,
        rule: Option<RuleKind>,
        fit: u32,
        free: impl Fn(&ResourceName) -> Amount,
    ) {
        let room = self.room(&free);
        let one_more = u64::from(room).saturating_add(1);
        let lacks = self.takes.iter().filter_map(|(name, each)| {
            let short = (free(name) - each.times(one_more)).shortfall;
            (short > Amount::ZERO).then(|| (name.clone(), short))
        });
        let lacks: Resources = lacks.collect();
        let filter = node_filter(&self.spec, node).or(rule.map(Filter::Rule));
        let fit = if filter.is_some() { 0 } else { fit };
        let distance = lacks.dominant_share(&self.takes);
        self.spots.push(Spot { node: node.clone(), filter, fit, room, lacks, distance });
    }
}

impl Spot {
    /// The distance of a node that has none of some resource to spare.
    pub(super) fn farthest() -> Share {
        Share::new(Amount::new(1), Amount::new(1))
    }

    /// Whether only other pods keep the pod off, if anything does.
    pub(super) fn is_eligible(&self) -> bool {
        matches!(self.filter, None | Some(Filter::Rule(_)))
    }
}

/// The first thing about a node itself that keeps a pod off it.
pub(super) fn node_filter(spec: &PodSpec, node: &Node) -> Option<Filter> {
    let rules = spec.node_rules.as_deref();
    if rules.is_some_and(|rules| !rules.selects(node)) {
        return Some(Filter::Selector);
    }
    let cordoned = node.cordoned && !rules.is_some_and(|rules| rules.enters_cordoned);
    let taint = forbidding(spec, node).next().map(|taint| Filter::Taint(taint.clone()));
    taint.or(cordoned.then_some(Filter::Cordon)).or((!node.ready).then_some(Filter::Unready))
}

/// The taints that keep a pod off a node.
pub(super) fn forbidding<'a>(
    spec: &'a PodSpec,
    node: &'a Node,
) -> impl Iterator<Item = &'a gangplank_model::Taint> {
    let tolerations = spec.node_rules.as_ref().map_or(&[][..], |rules| &rules.tolerations);
    let forbids = node.taints.iter().filter(|taint| taint.effect != TaintEffect::Avoid);
    forbids.filter(|taint| !tolerations.iter().any(|toleration| toleration.covers(taint)))
}

fn reasons(status: &GroupStatus) -> &[Reason] {
    status.waiting.as_ref().map_or(&[], |waiting| &waiting.reasons)
}

fn full_queues(scheduler: &Scheduler, status: &GroupStatus) -> Vec<FullQueue> {
    let mut full: Vec<FullQueue> = Vec::new();
    for reason in reasons(status) {
        if let Reason::QueueCapability { queue, .. } | Reason::QueueGroupLimit { queue, .. } =
            reason
            && full.iter().all(|known| known.status.queue.name != *queue)
            && let Some(account) = scheduler.queue(queue)
        {
            let mut holders = scheduler.holders(queue);
            holders.retain(|holder| holder.group != status.name);
            holders.sort_by_cached_key(|holder| {
                let limits = account.queue.capability.limited().iter();
                let shares = limits.map(|(name, most)| Share::new(holder.holds.get(name), most));
                (Reverse(shares.max()), holder.group.clone())
            });
            full.push(FullQueue { status: account, holders });
        }
    }
    full
}
