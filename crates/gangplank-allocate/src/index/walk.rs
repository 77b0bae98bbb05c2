//! Walks over the nodes that may fit a pod, in packing order, without looking at the others.

use std::sync::Arc;

use smallvec::SmallVec;

use super::pool::Cursor;
use super::scopes::FEW_NODES;
use super::{Area, Avoided, Index, step};
use crate::ids::{Column, FilterId, Id, Rank, Row, VetoId};
use crate::store::{Store, View};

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
pub(super) type PoolKey = (View, Column, Option<Avoided>, Option<VetoId>);

impl Query<'_> {
    #[inline]
    pub(super) fn pool_key(&self) -> PoolKey {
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

impl Index {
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
        if let Some(pool) = self.pool_of_area(query) {
            return self.pooled(pool, Query { area: None, ..query }, false);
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
}
