//! The nodes in name order, and what is true of all of them.

use foldhash::HashMap;
use gangplank_model::{Name, Node, NodeRules, Selector, TaintEffect, Test};
use gangplank_resource::{Amount, Share};

use super::sketch::Sketcher;
use crate::ids::{Column, Id, NodeId, Rank, Row, Sum};
use crate::store::Store;

#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    pub is_current: bool,
    pub nodes: Vec<NodeId>,
    /// Whether any node has a taint that only discourages.
    pub has_soft_taints: bool,
    pub has_devices: bool,
    pub has_cordons: bool,
    pub(super) sketcher: Sketcher,
    allocatable: Row,
    /// The nodes with each value of a label, for the keys that were asked for.
    by_label: HashMap<Name, HashMap<Name, Vec<Rank>>>,
}

/// How scarce a request is. The greater is placed first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Scarcity {
    is_device: bool,
    share: Share,
}

impl Layout {
    pub(super) fn of(store: &mut Store) -> Self {
        let nodes = store.nodes.sorted(|slot| slot.node.is_some());
        let (mut layout, mut allocatable) = (Self::default(), Sum::default());
        for (rank, &id) in nodes.iter().enumerate() {
            let slot = &mut store.nodes[id];
            slot.rank = Some(Rank::new(rank));
            allocatable.add_rows(&slot.allocatable, 1);
            let Some(node) = &slot.node else { continue };
            layout.has_devices |= node.devices.is_some();
            layout.has_cordons |= node.cordoned && node.ready;
            layout.has_soft_taints |= node.taints.iter().any(|t| t.effect == TaintEffect::Avoid);
        }
        let allocatable = allocatable.narrow();
        Self {
            is_current: true,
            nodes,
            sketcher: Sketcher::new(&allocatable),
            allocatable,
            ..layout
        }
    }

    #[inline]
    pub(crate) fn id(&self, rank: Rank) -> NodeId {
        self.nodes[rank.index()]
    }

    #[inline]
    pub(crate) fn node<'a>(&self, store: &'a Store, rank: Rank) -> &'a Node {
        &store.nodes[self.id(rank)].node.as_slice()[0]
    }

    pub(crate) fn ranks(&self) -> impl Iterator<Item = Rank> + use<> {
        (0..self.nodes.len()).map(Rank::new)
    }

    /// The resource that a request is packed by: devices first, then the largest share of the
    /// cluster.
    #[inline]
    pub(crate) fn scarcest(&self, store: &Store, request: &Row) -> (Column, Scarcity) {
        let mut best = (Column::PODS, Scarcity::default());
        request.for_each(|column, units| {
            if column == Column::PODS {
                return;
            }
            let share = Share::new(Amount::new(units), Amount::new(self.allocatable.get(column)));
            let scarcity = Scarcity { is_device: store.columns.is_device(column), share };
            let is_earlier = || store.columns.name(column) < store.columns.name(best.0);
            if scarcity.cmp(&best.1).then_with(|| is_earlier().cmp(&false)).is_gt() {
                best = (column, scarcity);
            }
        });
        best
    }

    pub(super) fn labelled(&mut self, store: &Store, key: &Name) -> &HashMap<Name, Vec<Rank>> {
        const MOST_KEYS: usize = 64;
        if self.by_label.len() >= MOST_KEYS && !self.by_label.contains_key(key) {
            self.by_label.clear();
        }
        self.by_label.entry(key.clone()).or_insert_with(|| {
            let mut by_value: HashMap<Name, Vec<Rank>> = HashMap::default();
            for (rank, &id) in self.nodes.iter().enumerate() {
                if let Some(value) = store.nodes[id].node.as_ref().and_then(|n| n.labels.get(key)) {
                    by_value.entry(value.clone()).or_default().push(Rank::new(rank));
                }
            }
            by_value
        })
    }

    /// At most `most` nodes that include all that match, if the label index can name so few.
    pub(super) fn few_matching(
        &mut self,
        store: &Store,
        selector: &Selector,
        most: usize,
    ) -> Option<Vec<Rank>> {
        let listed = selector.requirements.iter().filter_map(|required| {
            let Test::In(values) = &required.test else { return None };
            let by_value = self.labelled(store, &required.key);
            let lists = values.iter().filter_map(|value| by_value.get(value));
            let is_few = lists.clone().map(Vec::len).sum::<usize>() <= most;
            is_few.then(|| lists.flatten().copied().collect::<Vec<_>>())
        });
        listed.min_by_key(Vec::len)
    }

    /// The same for a pod's node rules, in order and without repeats.
    pub(super) fn few_selected(
        &mut self,
        store: &Store,
        rules: &NodeRules,
        most: usize,
    ) -> Option<Vec<Rank>> {
        let mut ranks = self.few_matching(store, &rules.selector, most).or_else(|| {
            let of_terms = rules.any_of.iter().map(|term| {
                let by_name = term.name.iter().find_map(|test| {
                    let Test::In(names) = test else { return None };
                    let ranks = names.iter().filter_map(|n| store.nodes[store.nodes.find(n)?].rank);
                    Some(ranks.collect())
                });
                by_name.or_else(|| self.few_matching(store, &term.labels, most))
            });
            let of_terms: Vec<Vec<Rank>> = of_terms.collect::<Option<_>>()?;
            (!of_terms.is_empty()).then(|| of_terms.concat())
        })?;
        ranks.sort_unstable();
        ranks.dedup();
        Some(ranks)
    }
}
