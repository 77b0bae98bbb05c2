//! The nodes split into domains by the value of a label.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use gangplank_model::{Name, Node, NodeRules};

use super::Area;
use super::layout::Layout;
use crate::ids::{Id, Rank};
use crate::store::Store;

/// How to split the nodes. The default makes each node a domain.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Split {
    pub key: Option<Name>,
    /// Nodes without all of these labels are left out.
    pub required_keys: Vec<Name>,
    /// Nodes that these rules do not select are left out.
    pub selected_by: Option<Arc<NodeRules>>,
    /// Nodes whose taints these rules do not tolerate are left out.
    pub tolerated_by: Option<Arc<NodeRules>>,
}

impl Split {
    fn value<'a>(&self, node: &'a Node) -> Option<&'a Name> {
        let is_counted = self.required_keys.iter().all(|key| node.labels.get(key).is_some())
            && self.selected_by.as_ref().is_none_or(|rules| rules.selects(node))
            && self.tolerated_by.as_ref().is_none_or(|rules| rules.tolerates(node));
        self.key
            .as_ref()
            .map_or(Some(&node.name), |key| node.labels.get(key))
            .filter(|_| is_counted)
    }
}

/// Domains are numbered in the order of their first nodes.
#[derive(Debug, Default)]
pub(crate) struct Partition {
    of_node: Vec<u32>,
    pub domains: u32,
    /// Whether no domain has two nodes.
    pub is_per_node: bool,
    /// Whether every node is in a domain.
    pub is_total: bool,
    areas: OnceLock<Vec<Area>>,
}

impl Partition {
    const OUTSIDE: u32 = u32::MAX;

    pub(super) fn new(store: &Store, layout: &Layout, split: &Split) -> Self {
        let (mut numbers, mut inside) = (HashMap::default(), 0);
        let of_node = layout.ranks().map(|rank| {
            let Some(value) = split.value(layout.node(store, rank)) else { return Self::OUTSIDE };
            inside += 1;
            let next = numbers.len() as u32;
            *numbers.entry(value.as_str()).or_insert(next)
        });
        let of_node = of_node.collect();
        let (is_per_node, is_total) = (numbers.len() == inside, layout.nodes.len() == inside);
        Self {
            of_node,
            domains: numbers.len() as u32,
            is_per_node,
            is_total,
            areas: OnceLock::new(),
        }
    }

    #[inline]
    pub(crate) fn domain(&self, rank: Rank) -> Option<u32> {
        self.of_node.get(rank.index()).copied().filter(|&domain| domain != Self::OUTSIDE)
    }

    /// The nodes of each domain.
    pub(crate) fn areas(&self) -> &[Area] {
        self.areas.get_or_init(|| {
            let mut lists = vec![Vec::new(); self.domains as usize];
            for rank in (0..self.of_node.len()).map(Rank::new) {
                self.domain(rank).into_iter().for_each(|domain| lists[domain as usize].push(rank));
            }
            lists.into_iter().map(Area::from).collect()
        })
    }
}
