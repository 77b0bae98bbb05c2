//! What is cached for each node filter: its nodes, their pools and their free sum.
//!
//! A filter starts with no cache of its own: it shares the pool of all nodes, and tests each node
//! that it meets. Once that has cost as much as a cache would, it gets a list of its nodes, and
//! then a pool. So thousands of one-off selectors stay cheap, and so does one that is always used.

use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::pool::Pool;
use super::vetoes::Vetoes;
use super::walk::PoolKey;
use super::{Area, Index, Query};
use crate::ids::{FilterId, Id, Rank, Sum};
use crate::store::{Store, View};

/// So few nodes are sorted faster than a pool is kept up.
pub(super) const FEW_NODES: usize = 48;

#[derive(Clone, Debug, Default)]
pub(super) struct Scopes {
    /// Two for each filter: strict, then lenient.
    of_filters: Vec<Scope>,
    /// By the addresses of an area and of a filter's members. Holding both keeps those unique.
    of_areas: HashMap<[usize; 2], ([Area; 2], Scope)>,
    everything: Scope,
    pub(super) pools: Vec<(PoolKey, Pool)>,
    /// Free sums over the nodes of several filters, with the version of the room.
    sums: HashMap<SmallVec<[FilterId; 4]>, (usize, Sum)>,
    pub(super) vetoes: Vetoes,
    /// Roughly the bytes that all of this holds.
    pub(super) weight: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    pub(super) members: Option<Area>,
    /// How many nodes were looked at for want of a cache.
    pub(super) spent: usize,
    pub(super) pools: Vec<(PoolKey, usize)>,
}

impl Scope {
    /// The position of its pool for a query. If it has none, that will be `next`.
    fn pool(&mut self, query: Query<'_>, next: usize) -> usize {
        let known = self.pools.iter().find(|pool| pool.0 == query.pool_key());
        known.map(|pool| pool.1).unwrap_or_else(|| {
            self.pools.push((query.pool_key(), next));
            next
        })
    }
}

impl Scopes {
    #[inline]
    pub(super) fn of(&mut self, filter: FilterId, lenient: bool) -> &mut Scope {
        let at = filter.index() * 2 + usize::from(lenient);
        if self.of_filters.len() <= at {
            self.of_filters.resize(at + 1, Scope::default());
        }
        &mut self.of_filters[at]
    }
}

impl Index {
    pub(crate) fn release_filter(&mut self, filter: FilterId) {
        if self.filters.release(filter) {
            let scopes = self.scopes.of_filters.iter_mut().skip(filter.index() * 2).take(2);
            scopes.for_each(|scope| *scope = Scope::default());
            if !self.scopes.sums.is_empty() {
                self.scopes.sums = HashMap::default();
            }
            self.networks.forget(filter);
            self.shortlists.forget(filter);
        }
    }

    /// Drops the caches if they have outgrown the cluster. No walk may be in progress.
    #[inline]
    pub(crate) fn trim(&mut self) {
        if self.scopes.weight > (4 << 20) + 2048 * self.layout.nodes.len() {
            self.scopes = Scopes::default();
        }
    }

    #[inline]
    pub(crate) fn admits(
        &self,
        store: &Store,
        filter: FilterId,
        lenient: bool,
        rank: Rank,
    ) -> bool {
        self.filters.get(filter).admits(self.layout.node(store, rank), lenient)
    }

    pub(super) fn list_members(
        &mut self,
        store: &Store,
        filter: FilterId,
        lenient: bool,
        ranks: Vec<Rank>,
    ) {
        let admitted = ranks.into_iter().filter(|&rank| self.admits(store, filter, lenient, rank));
        let members: Area = admitted.collect();
        self.scopes.weight += members.len() * size_of::<Rank>();
        self.scopes.of(filter, lenient).members = Some(members);
    }

    /// The nodes that a filter admits.
    pub(crate) fn members(&mut self, store: &Store, filter: FilterId, lenient: bool) -> Area {
        if self.scopes.of(filter, lenient).members.is_none() {
            let few = self.layout.few_selected(store, &self.filters.get(filter).rules, usize::MAX);
            let ranks = few.unwrap_or_else(|| self.layout.ranks().collect());
            self.list_members(store, filter, lenient, ranks);
        }
        self.scopes.of(filter, lenient).members.clone().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn has_members(&mut self, store: &Store, filter: FilterId) -> bool {
        let known = self.scopes.of(filter, false).members.as_ref().map(|members| members.len());
        known.unwrap_or_else(|| self.members(store, filter, false).len()) > 0
    }

    /// What is free now on the nodes that any of these filters admits.
    pub(crate) fn free_on(&mut self, store: &Store, filters: &[FilterId]) -> Sum {
        let version = self.room(store, View::Now).version();
        if let Some((_, sum)) = self.scopes.sums.get(filters).filter(|known| known.0 == version) {
            return sum.clone();
        }
        let lists: Vec<_> = filters.iter().map(|&f| self.members(store, f, false)).collect();
        let mut ranks = lists.concat();
        ranks.sort();
        ranks.dedup();
        let (mut sum, room) = (Sum::default(), self.known_room(View::Now));
        ranks.iter().for_each(|rank| sum.add_rows(&room.free[rank.index()], 1));
        self.scopes.weight += size_of::<Sum>() * 2;
        self.scopes.sums.insert(filters.into(), (version, sum.clone()));
        sum
    }

    /// The pool of the query's filter within its area, once that area has been walked often.
    pub(super) fn pool_of_area(&mut self, query: Query<'_>) -> Option<usize> {
        let area = query.area.filter(|area| area.len() > FEW_NODES)?;
        let members = self.scopes.of(query.filter, query.lenient).members.clone()?;
        let key = [area, &members].map(|nodes| Arc::as_ptr(nodes).addr());
        let (_, scope) = self.scopes.of_areas.entry(key).or_insert_with(|| {
            self.scopes.weight += size_of::<Scope>() + size_of_val::<[Rank]>(area);
            ([area.clone(), members.clone()], Scope::default())
        });
        scope.spent += area.len();
        if scope.spent <= self.layout.nodes.len() + 4 * area.len() {
            return None;
        }
        let pool = scope.pool(query, self.scopes.pools.len());
        if pool == self.scopes.pools.len() {
            let inside = area.iter().copied().filter(|rank| members.binary_search(rank).is_ok());
            self.add_pool(inside, query);
        }
        Some(pool)
    }

    /// The pool of the query's filter if its members are given, and otherwise of all nodes.
    pub(super) fn pool_of(&mut self, members: Option<&Area>, query: Query<'_>) -> usize {
        let next = self.scopes.pools.len();
        let scope = match members {
            Some(_) => self.scopes.of(query.filter, query.lenient),
            None => &mut self.scopes.everything,
        };
        let pool = scope.pool(query, next);
        match members {
            _ if pool < next => {}
            Some(members) => self.add_pool(members.iter().copied(), query),
            None => self.add_pool(self.layout.ranks(), query),
        }
        pool
    }

    fn add_pool(&mut self, nodes: impl Iterator<Item = Rank>, query: Query<'_>) {
        let nodes = nodes.filter(|&rank| !self.scopes.vetoes.refuse(query.vetoed, rank));
        let is_taken = self.rules.taken(query.avoided, query.view);
        let pool = Pool::new(self.known_room(query.view), query.column, nodes, is_taken);
        self.scopes.weight += pool.weight();
        self.scopes.pools.push((query.pool_key(), pool));
    }

    pub(super) fn audit_pools(&mut self, faults: &mut Vec<String>) {
        let is_sound = |((view, _, avoided, _), pool): &mut (PoolKey, Pool)| {
            avoided.is_some_and(|avoided| !self.rules.still_watches(avoided))
                || pool.is_sound(&self.rooms[*view as usize], self.rules.taken(*avoided, *view))
        };
        if !self.scopes.pools.iter_mut().all(is_sound) {
            faults.push("a pool of nodes has lost one".into());
        }
    }
}
