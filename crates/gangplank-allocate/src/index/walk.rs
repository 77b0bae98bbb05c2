//! Walks over the nodes that may fit a pod, in packing order, without looking at the others.
//!
//! A filter starts with no cache of its own: it shares the pool of all nodes, and tests each node
//! that it meets. Once that has cost as much as a cache would, it gets a list of its nodes, and
//! then a pool. So thousands of one-off selectors stay cheap, and so does one that is always used.

use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::pool::{Cursor, Pool};
use super::vetoes::Vetoes;
use super::{Area, Avoided, Index, step};
use crate::ids::{Column, FilterId, Id, Rank, Row, Sum, VetoId};
use crate::store::{Store, View};

/// So few nodes are sorted faster than a pool is kept up.
const FEW_NODES: usize = 48;

/// The nodes to walk over.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Query<'a> {
    pub view: View,
    pub filter: FilterId,
    pub lenient: bool,
    pub area: Option<&'a Area>,
    pub request: &'a Row,
    pub column: Column,
    pub emptiest_first: bool,
    /// Nodes that the caller would refuse anyway, and that the walk may leave out.
    pub avoided: Option<Avoided>,
    pub vetoed: Option<VetoId>,
}

/// What tells the pools of one filter apart.
type PoolKey = (View, Column, Option<Avoided>, Option<VetoId>);

impl Query<'_> {
    #[inline]
    fn pool_key(&self) -> PoolKey {
        (self.view, self.column, self.avoided, self.vetoed)
    }

    /// Where a node with this step of free room comes in the walk; lower is earlier.
    #[inline]
    pub(crate) fn order(emptiest_first: bool, step: u16, rank: Rank) -> u64 {
        u64::from(if emptiest_first { !step } else { step }) << 32 | rank.index() as u64
    }

    /// Equal for the nodes of one step.
    #[inline]
    pub(crate) fn step(order: u64) -> u64 {
        order >> 32
    }

    #[inline]
    pub(crate) fn rank(order: u64) -> Rank {
        Rank::new(order as u32 as usize)
    }
}

/// A walk in progress. The room must not change before it ends.
#[derive(Debug)]
pub(crate) struct Walk(Source);

#[derive(Debug)]
enum Source {
    /// The orders that are left, the earliest last.
    Listed(SmallVec<[u64; 8]>),
    Pooled {
        pool: usize,
        cursor: Cursor,
        view: View,
        emptiest_first: bool,
        untested: Option<(FilterId, bool)>,
        area: Option<Area>,
    },
}

impl Walk {
    /// Passes over the other nodes in the step of the one that it gave last.
    #[inline]
    pub(crate) fn skip_step(&mut self, last: u64) {
        match &mut self.0 {
            Source::Listed(orders) => {
                orders.truncate(orders.partition_point(|&o| Query::step(o) > Query::step(last)));
            }
            Source::Pooled { cursor, .. } => cursor.skip_step(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Scopes {
    /// Two for each filter: strict, then lenient.
    of_filters: Vec<Scope>,
    everything: Scope,
    pools: Vec<(PoolKey, Pool)>,
    /// Free sums over the nodes of several filters, with the version of the room.
    sums: HashMap<SmallVec<[FilterId; 4]>, (usize, Sum)>,
    pub(super) vetoes: Vetoes,
    /// Roughly the bytes that all of this holds.
    pub(super) weight: usize,
}

#[derive(Clone, Debug, Default)]
struct Scope {
    members: Option<Area>,
    /// How many nodes were looked at for want of a cache.
    spent: usize,
    pools: Vec<(PoolKey, usize)>,
}

impl Scopes {
    #[inline]
    fn of(&mut self, filter: FilterId, lenient: bool) -> &mut Scope {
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

    fn list_members(&mut self, store: &Store, filter: FilterId, lenient: bool, ranks: Vec<Rank>) {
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

    #[inline]
    pub(crate) fn walk(&mut self, store: &Store, query: Query<'_>) -> Walk {
        self.room(store, query.view);
        let scope = self.scopes.of(query.filter, query.lenient);
        let known = scope.pools.iter().find(|pool| pool.0 == query.pool_key());
        match (known.map(|pool| pool.1), query.area) {
            (Some(pool), None) => self.pooled(pool, query, false),
            _ => self.walk_without_pool(store, query),
        }
    }

    fn walk_without_pool(&mut self, store: &Store, query: Query<'_>) -> Walk {
        let Query { filter, lenient, .. } = query;
        let worth_a_cache = self.layout.nodes.len() / 8;
        let small = |nodes: &&Area| nodes.len() <= FEW_NODES.max(worth_a_cache / 2);
        let scope = self.scopes.of(filter, lenient);
        if scope.members.is_none() {
            if scope.spent >= worth_a_cache {
                self.members(store, filter, lenient);
            } else if scope.spent == 0 {
                scope.spent = 1;
                let rules = &self.filters.get(filter).rules;
                if let Some(few) = self.layout.few_selected(store, rules, 4 * FEW_NODES) {
                    self.list_members(store, filter, lenient, few);
                }
            }
        }
        let scope = self.scopes.of(filter, lenient);
        match (scope.members.clone(), query.area) {
            (Some(members), Some(area))
                if members.len().min(area.len()) <= FEW_NODES || small(&area) =>
            {
                let (few, many) =
                    if area.len() < members.len() { (area, &members) } else { (&members, area) };
                let is_all = many.len() == self.layout.nodes.len();
                self.listed(few, query, |rank| is_all || many.binary_search(&rank).is_ok())
            }
            (None, Some(area)) if small(&area) => {
                scope.spent += area.len();
                self.listed(area, query, |rank| self.admits(store, filter, lenient, rank))
            }
            (Some(members), None) if members.len() <= FEW_NODES || scope.spent < worth_a_cache => {
                scope.spent += members.len();
                self.listed(&members, query, |_| true)
            }
            (members, _) => {
                let pool = self.pool_of(members.as_ref(), query);
                self.pooled(pool, query, members.is_none())
            }
        }
    }

    fn listed(&self, nodes: &[Rank], query: Query<'_>, keep: impl Fn(Rank) -> bool) -> Walk {
        let room = self.known_room(query.view);
        let fitting = nodes.iter().filter_map(|&rank| {
            let free = &room.free[rank.index()];
            let order = || Query::order(query.emptiest_first, step(free.get(query.column)), rank);
            (free.covers(query.request) && keep(rank)).then(order)
        });
        let mut orders: SmallVec<[u64; 8]> = fitting.collect();
        orders.sort_unstable_by(|a, b| b.cmp(a));
        Walk(Source::Listed(orders))
    }

    /// The pool of the query's filter if its members are given, and otherwise of all nodes.
    fn pool_of(&mut self, members: Option<&Area>, query: Query<'_>) -> usize {
        let (room, next) = (&self.rooms[query.view as usize], self.scopes.pools.len());
        let scope = match members {
            Some(_) => self.scopes.of(query.filter, query.lenient),
            None => &mut self.scopes.everything,
        };
        if let Some(pool) = scope.pools.iter().find(|pool| pool.0 == query.pool_key()) {
            return pool.1;
        }
        scope.pools.push((query.pool_key(), next));
        let is_taken = self.rules.taken(query.avoided, query.view);
        let is_open = |rank: &Rank| !self.scopes.vetoes.refuse(query.vetoed, *rank);
        let pool = match members {
            Some(members) => {
                Pool::new(room, query.column, members.iter().copied().filter(is_open), is_taken)
            }
            None => Pool::new(room, query.column, self.layout.ranks().filter(is_open), is_taken),
        };
        self.scopes.weight += pool.weight();
        self.scopes.pools.push((query.pool_key(), pool));
        next
    }

    #[inline]
    fn pooled(&mut self, pool: usize, query: Query<'_>, is_shared: bool) -> Walk {
        let Query { view, emptiest_first, request, .. } = query;
        self.scopes.pools[pool]
            .1
            .catch_up(&self.rooms[view as usize], self.rules.taken(query.avoided, view));
        let wanted = self.layout.sketcher.sketch(request);
        let cursor = Cursor::new(wanted, request.get(query.column), emptiest_first);
        let untested = is_shared.then_some((query.filter, query.lenient));
        let area = query.area.map(Arc::clone);
        Walk(Source::Pooled { pool, cursor, view, emptiest_first, untested, area })
    }

    /// The [`Query::order`] of the next node. It passes the filter, and may yet be a little short.
    #[inline]
    pub(crate) fn next(&mut self, store: &Store, walk: &mut Walk) -> Option<u64> {
        let (pool, cursor, view, emptiest_first, untested, area) = match &mut walk.0 {
            Source::Listed(orders) => return orders.pop(),
            Source::Pooled { pool, cursor, view, emptiest_first, untested, area } => {
                (*pool, cursor, *view, *emptiest_first, *untested, area)
            }
        };
        loop {
            let (step, rank) =
                self.scopes.pools[pool].1.next(cursor, &self.rooms[view as usize])?;
            let is_admitted = untested.is_none_or(|(filter, lenient)| {
                self.scopes.of(filter, lenient).spent += 1;
                self.admits(store, filter, lenient, rank)
            });
            if is_admitted && area.as_ref().is_none_or(|area| area.binary_search(&rank).is_ok()) {
                return Some(Query::order(emptiest_first, step, rank));
            }
        }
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
