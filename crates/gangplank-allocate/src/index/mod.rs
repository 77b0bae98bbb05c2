//! What is derived from the store to make deciding fast. None of it may change a decision.
//!
//! Everything here is built when first asked for, and dropped when the nodes change.

mod census;
mod filters;
mod layout;
mod network;
mod overlay;
mod partition;
mod pool;
mod room;
mod rules;
mod scopes;
mod shortlist;
mod sketch;
mod vetoes;
mod walk;
mod worth;

pub(crate) use census::Census;
pub(crate) use network::{Area, Network};
pub(crate) use overlay::Spot;
pub(crate) use partition::Partition;
pub(crate) use rules::{Avoided, Links, Rule, Side, Test, Watch};
pub(crate) use shortlist::Need;
pub(crate) use sketch::step;
pub(crate) use vetoes::{Class, Classes};
pub(crate) use walk::{Query, Walk};

use crate::ids::NodeId;
use crate::store::{Store, View};

#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pub layout: layout::Layout,
    pub filters: filters::Filters,
    pub rules: rules::Rules,
    pub census: Census,
    pub overlay: overlay::Overlay,
    pub shortlists: shortlist::Shortlists,
    rooms: [room::Room; View::ALL.len()],
    scopes: scopes::Scopes,
    networks: network::Networks,
}

impl Index {
    /// Notes that a node or a network domain was added, changed or removed.
    #[inline]
    pub(crate) fn nodes_changed(&mut self) {
        self.layout.is_current = false;
    }

    /// Notes that what a node's pods hold has changed.
    #[inline]
    pub(crate) fn node_use_changed(&mut self, store: &Store, node: NodeId, foreign: bool) {
        if let Some(rank) = store.nodes[node].rank.filter(|_| self.layout.is_current) {
            let views = if foreign { &mut self.rooms[..] } else { &mut self.rooms[..2] };
            views.iter_mut().for_each(|room| room.mark(rank));
        }
    }

    /// Brings ranks and rule counts up to date. Returns whether the ranks changed.
    pub(crate) fn refresh(&mut self, store: &mut Store) -> bool {
        if self.layout.is_current {
            return false;
        }
        self.layout = layout::Layout::of(store);
        (self.rooms, self.scopes, self.networks) = Default::default();
        self.shortlists.clear();
        self.overlay = overlay::Overlay::for_nodes(self.layout.nodes.len());
        self.rules.recount(store, &self.layout);
        true
    }

    /// Lists what differs from a computation from scratch.
    pub(crate) fn audit(&mut self, store: &Store, faults: &mut Vec<String>) {
        for view in View::ALL {
            self.room(store, view);
            self.rooms[view as usize].audit(store, &self.layout, view, faults);
        }
        self.audit_pools(faults);
        self.census.audit(store, faults);
        self.filters.audit(store, faults);
        self.rules.audit(store, &self.layout, faults);
    }
}
