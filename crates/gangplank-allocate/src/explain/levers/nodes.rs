//! Adding nodes, and choosing which to copy.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gangplank_model::{Name, Node, Test, Within};
use gangplank_resource::{Amount, ResourceName, Resources};

use super::{Lever, movable, saturated};
use crate::explain::subject::{Kind, Spot, Subject, node_filter};
use crate::explain::{Change, edit};
use crate::{Reason, ReasonCode, Scheduler};

/// The most nodes of one make that are tried.
const MOST_NODES: u64 = 100_000;
/// The most makes of node in one remedy.
const MAKES: usize = 8;

/// One lever for each make of node that some of its pods need. The most useful is last.
pub(in crate::explain) fn more_nodes(scheduler: &Scheduler, subject: &Subject) -> Vec<Lever> {
    let mut kinds: Vec<_> = subject.kinds.iter().collect();
    kinds.sort_by_key(|kind| Reverse(kind.needed));
    let mut makes: Vec<Node> = Vec::new();
    for node in kinds.into_iter().flat_map(|kind| originals(scheduler, subject, kind)) {
        if makes.len() < MAKES && !makes.contains(&node) {
            makes.push(node);
        }
    }
    movable(makes.iter().rev().map(|like| nodes_like(scheduler, subject, like)))
}

pub(in crate::explain) fn nodes_like(
    scheduler: &Scheduler,
    subject: &Subject,
    like: &Node,
) -> Lever {
    let copy = edit::copy_of(like, Name::default());
    let (mut for_pods, mut at_worst) = (0, 0);
    for kind in subject.kinds.iter().filter(|kind| node_filter(&kind.spec, &copy).is_none()) {
        let each = u64::from(kind.fit_when_empty(like));
        if each > 0 {
            let lacking = u64::from(kind.needed.saturating_sub(kind.fit()));
            for_pods = lacking.div_ceil(each).saturating_add(for_pods);
            at_worst = u64::from(kind.needed).saturating_add(at_worst);
        }
    }
    let size = like.allocatable.clone();
    let to_hold = move |amounts: &Resources| {
        let provided = amounts.iter().filter(|(name, _)| size.get(name) > Amount::ZERO);
        provided.map(|(name, n)| n.units().div_ceil(size.get(name).units())).max().unwrap_or(0)
    };
    // What is held for others may swallow new nodes before the group sees them.
    let held = [subject.terms().min_resources.clone(), scheduler.promised()];
    let most = held.iter().map(&to_hold).fold(at_worst, u64::saturating_add).min(MOST_NODES);
    let like = Box::new(like.clone());
    let add = move |count| Change::AddNodes { count: saturated(count), like: like.clone() };
    Lever::scale(most, add).estimated(move |reasons| {
        let on_nodes = reasons.iter().filter(|reason| reason.code() != ReasonCode::QueueCapability);
        on_nodes.filter_map(Reason::shortfall).map(&to_hold).fold(for_pods.max(1), u64::max)
    })
}

/// The best node to copy in each zone that the pods spread over, or else an invented one.
fn originals(scheduler: &Scheduler, subject: &Subject, kind: &Kind) -> Vec<Node> {
    let spread = kind.spec.pod_rules.iter().flat_map(|rules| &rules.spread);
    let keys: Vec<_> = spread.filter(|spread| spread.required).map(|spread| &spread.key).collect();
    let nearness = super::waiting::nearness(scheduler, subject, kind);
    let mut best = BTreeMap::new();
    for (at, spot) in kind.spots.iter().enumerate().filter(|(_, spot)| spot.is_eligible()) {
        let (Spot { node, filter, .. }, each) = (spot, kind.fit_when_empty(&spot.node));
        if each == 0 {
            continue;
        }
        let hosts = |other: &&Kind| other.spots[at].is_eligible() && other.fit_when_empty(node) > 0;
        let kinds = subject.kinds.iter().filter(hosts).count();
        // Of nodes that hold all the pods, the smallest will do.
        let size = (each.min(kind.needed), Reverse(each));
        let merit = (nearness.get(at), kinds, size, filter.is_none(), Reverse(&node.name));
        let zone =
            keys.iter().map(|key| node.labels.get(key).filter(|_| !edit::names_host(node, key)));
        let known = best.entry(zone.collect::<Vec<_>>()).or_insert((merit, node));
        if merit > known.0 {
            *known = (merit, node);
        }
    }
    match best.is_empty() {
        true => Vec::from_iter(invented(subject, kind)),
        false => best.into_values().map(|(_, node)| node.clone()).collect(),
    }
}

/// The smallest node that one such pod would accept.
fn invented(subject: &Subject, kind: &Kind) -> Option<Node> {
    let whole = |(name, amount): (&ResourceName, Amount)| {
        let step = if name.is_gpu() { name.units_per_whole() } else { 1 };
        (name.clone(), Amount::new(step).times(amount.units().div_ceil(step)))
    };
    let mut node = Node::new("", kind.spec.request.times(1).iter().map(whole).collect());
    // An empty value stands for the node's own name.
    for rules in kind.spec.pod_rules.iter() {
        let terms = rules.affinity.iter().chain(&rules.anti_affinity).map(|term| &term.key);
        let keys = terms.chain(rules.spread.iter().map(|spread| &spread.key));
        node = keys.fold(node, |node, key| node.label(key, ""));
    }
    for (_, topology) in subject.definition.topologies() {
        if let Within::Label(key) = &topology.within {
            node = node.label(key, "new");
        }
    }
    for rules in kind.spec.node_rules.iter() {
        let selectors =
            [&rules.selector].into_iter().chain(rules.any_of.first().map(|t| &t.labels));
        for required in selectors.flat_map(|selector| &selector.requirements) {
            let value = match &required.test {
                Test::In(values) => values.first()?.clone(),
                Test::Exists => "true".into(),
                Test::Above(bound) => bound.checked_add(1)?.to_string().into(),
                Test::Below(bound) => bound.checked_sub(1)?.to_string().into(),
                _ => continue,
            };
            node = node.label(&required.key, value);
        }
    }
    Some(node)
}
