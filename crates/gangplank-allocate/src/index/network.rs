//! Network domains as sets of nodes, with how many pods of a shape each has room for.

use std::sync::Arc;

use foldhash::HashMap;
use gangplank_model::{Domain, Name, Within};
use smallvec::SmallVec;

use super::layout::Layout;
use super::{Index, Query};
use crate::ids::{FilterId, Id, Rank, Row};
use crate::store::{Store, View};

/// Some nodes, in order.
pub(crate) type Area = Arc<[Rank]>;

/// The declared domains, or those of one label, by tier and then by name.
#[derive(Debug, Default)]
pub(crate) struct Network {
    pub tiers: Vec<u32>,
    pub areas: Vec<Area>,
    /// The domains that hold each node, in order.
    pub of_node: Vec<SmallVec<[u32; 4]>>,
    tier_names: HashMap<Name, u32>,
}

impl Network {
    /// The highest tier that is allowed, or `None` if it goes by a name that no domain has.
    pub(crate) fn highest_tier(&self, within: &Within) -> Option<u32> {
        match within {
            Within::Tier(tier) => Some(*tier),
            Within::TierNamed(name) => self.tier_names.get(name).copied(),
            _ => Some(u32::MAX),
        }
    }

    fn new(tiers: Vec<u32>, of_node: Vec<SmallVec<[u32; 4]>>) -> Self {
        let mut members = vec![Vec::new(); tiers.len()];
        for (rank, domains) in of_node.iter().enumerate() {
            domains.iter().for_each(|&domain| members[domain as usize].push(Rank::new(rank)));
        }
        let areas = members.into_iter().map(Area::from).collect();
        Self { tiers, areas, of_node, tier_names: HashMap::default() }
    }

    fn by_label(store: &Store, layout: &mut Layout, key: &Name) -> Self {
        let mut of_node = vec![SmallVec::new(); layout.nodes.len()];
        let mut by_value: Vec<_> = layout.labelled(store, key).iter().collect();
        by_value.sort_unstable();
        for ((_, ranks), domain) in by_value.iter().zip(0..) {
            ranks.iter().for_each(|rank| of_node[rank.index()].push(domain));
        }
        Self::new(vec![0; by_value.len()], of_node)
    }

    fn declared(store: &Store, layout: &mut Layout) -> Self {
        let mut domains: Vec<_> = store.domains.values().collect();
        domains.sort_by_key(|domain| domain.tier);
        let numbers: HashMap<&Name, usize> = domains.iter().map(|d| &d.name).zip(0..).collect();
        let mut parents = vec![SmallVec::<[u32; 2]>::new(); domains.len()];
        let mut of_node = vec![SmallVec::<[u32; 4]>::new(); layout.nodes.len()];
        for (domain, number) in domains.iter().zip(0..) {
            let children = domain.children.iter().filter_map(|child| numbers.get(child));
            children.for_each(|&child| parents[child].push(number));
            own_nodes(store, layout, domain).iter().for_each(|r| of_node[r.index()].push(number));
        }
        let mut last_holding = vec![usize::MAX; domains.len()];
        for (rank, holders) in of_node.iter_mut().enumerate() {
            let mut level = std::mem::take(holders);
            for _ in 0..=gangplank_validate::MAX_DEPTH {
                level.retain(|d| std::mem::replace(&mut last_holding[*d as usize], rank) != rank);
                if level.is_empty() {
                    break;
                }
                holders.extend_from_slice(&level);
                level = level.iter().flat_map(|&d| parents[d as usize].iter().copied()).collect();
            }
            holders.sort_unstable();
        }
        // Of two tiers with one name, the lower is the safer reading.
        let named = domains.iter().rev().filter_map(|d| Some((d.tier_name.clone()?, d.tier)));
        let tiers = domains.iter().map(|domain| domain.tier).collect();
        Self { tier_names: named.collect(), ..Self::new(tiers, of_node) }
    }
}

fn own_nodes(store: &Store, layout: &mut Layout, domain: &Domain) -> Vec<Rank> {
    let named = domain.nodes.iter().filter_map(|name| store.nodes[store.nodes.find(name)?].rank);
    let mut ranks: Vec<_> = named.collect();
    for selector in &domain.selectors {
        let few = layout.few_matching(store, selector, usize::MAX);
        let candidates = few.unwrap_or_else(|| layout.ranks().collect()).into_iter();
        ranks.extend(candidates.filter(|&r| selector.matches(&layout.node(store, r).labels)));
    }
    ranks
}

#[derive(Clone, Debug, Default)]
pub(super) struct Networks {
    /// By label, or `None` for the declared one.
    known: HashMap<Option<Name>, Arc<Network>>,
    /// The most recently used last.
    tallies: Vec<Tally>,
}

/// How many pods of one shape fit on each node and in each domain.
#[derive(Clone, Debug)]
struct Tally {
    network: Arc<Network>,
    subject: (View, FilterId, bool, Row),
    version: usize,
    /// `None` for a node that the filter does not admit.
    of_node: Vec<Option<u32>>,
    of_domain: Vec<u64>,
}

impl Tally {
    fn recount(&mut self, rank: Rank, free: &[Row]) {
        let Some(known) = &mut self.of_node[rank.index()] else { return };
        let slots = free[rank.index()].how_many(&self.subject.3, u32::MAX);
        let before = std::mem::replace(known, slots);
        for &domain in &self.network.of_node[rank.index()] {
            let sum = &mut self.of_domain[domain as usize];
            *sum = sum.saturating_sub(before.into()).saturating_add(slots.into());
        }
    }
}

impl Networks {
    const MOST_KEPT: usize = 8;

    pub(super) fn forget(&mut self, filter: FilterId) {
        self.tallies.retain(|tally| tally.subject.1 != filter);
    }
}

impl Index {
    pub(crate) fn network(&mut self, store: &Store, within: &Within) -> Arc<Network> {
        let key = if let Within::Label(key) = within { Some(key.clone()) } else { None };
        let known = &mut self.networks.known;
        if known.len() >= Networks::MOST_KEPT && !known.contains_key(&key) {
            known.clear();
        }
        let network = known.entry(key).or_insert_with_key(|key| match key {
            Some(key) => Network::by_label(store, &mut self.layout, key).into(),
            None => Network::declared(store, &mut self.layout).into(),
        });
        network.clone()
    }

    /// For each domain, at least as many pods as would fit in it. The query's area is not read.
    pub(crate) fn slots(
        &mut self,
        store: &Store,
        network: &Arc<Network>,
        query: Query<'_>,
    ) -> &[u64] {
        self.room(store, query.view);
        let subject = (query.view, query.filter, query.lenient, query.request.clone());
        let is_it = |t: &Tally| Arc::ptr_eq(&t.network, network) && t.subject == subject;
        let (mut tally, is_new) = match self.networks.tallies.iter().position(is_it) {
            Some(at) => (self.networks.tallies.remove(at), false),
            None => {
                let mut of_node = vec![None; self.layout.nodes.len()];
                let members = self.members(store, query.filter, query.lenient);
                members.iter().for_each(|rank| of_node[rank.index()] = Some(0));
                let of_domain = vec![0; network.areas.len()];
                (Tally { network: network.clone(), subject, version: 0, of_node, of_domain }, true)
            }
        };
        let room = &self.rooms[query.view as usize];
        match room.changed_since(tally.version).filter(|_| !is_new) {
            Some(changed) => changed.iter().for_each(|&rank| tally.recount(rank, &room.free)),
            None => self.layout.ranks().for_each(|rank| tally.recount(rank, &room.free)),
        }
        tally.version = room.version();
        let tallies = &mut self.networks.tallies;
        if tallies.len() >= Networks::MOST_KEPT {
            tallies.remove(0);
        }
        tallies.push(tally);
        tallies.last().map_or(&[], |tally| &tally.of_domain)
    }
}
