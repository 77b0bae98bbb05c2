//! Nodes in the order in which they would be reserved, kept up as pods come and go.
//!
//! A reservation is chosen anew in every cycle. With a list, that costs what changed.

use std::collections::BTreeSet;

use gangplank_model::Time;

use super::Index;
use crate::ids::{FilterId, GroupId, Id, Rank, Row};
use crate::store::{Store, View};

/// Lower is reserved first: a node's merit, then its place in the walk.
pub(crate) type Place = ((i64, i64), u64);

/// The pods that a list is for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Need {
    pub filter: FilterId,
    pub request: Row,
    pub count: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Shortlist {
    need: Need,
    version: usize,
    /// By rank; `None` for a node that could not take one such pod even if it were empty.
    places: Vec<Option<Place>>,
    sorted: BTreeSet<Place>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Shortlists {
    /// The one that was used last comes last.
    lists: Vec<Shortlist>,
    /// Each group's expected end, as the lists know it.
    ends: Vec<Option<Time>>,
}

impl Shortlist {
    /// Enters the places of the nodes that [`Index::take_shortlist`] named.
    pub(crate) fn update(&mut self, changes: impl Iterator<Item = (Rank, Option<Place>)>) {
        let is_new = self.sorted.is_empty();
        for (rank, new) in changes {
            let old = std::mem::replace(&mut self.places[rank.index()], new);
            if old != new && !is_new {
                if let Some(old) = old {
                    self.sorted.remove(&old);
                }
                self.sorted.extend(new);
            }
        }
        if is_new {
            self.sorted = self.places.iter().flatten().copied().collect();
        }
    }
}

impl Shortlists {
    pub(crate) fn in_order(&self, need: &Need) -> Option<impl Iterator<Item = Place>> {
        Some(self.lists.iter().rfind(|list| list.need == *need)?.sorted.iter().copied())
    }

    /// Puts back a list that is up to date, and keeps at most `most`.
    pub(crate) fn keep(&mut self, list: Shortlist, most: usize) {
        self.lists.push(list);
        self.lists.drain(..self.lists.len().saturating_sub(most));
    }

    pub(super) fn clear(&mut self) {
        self.lists.clear();
    }

    pub(super) fn forget(&mut self, filter: FilterId) {
        self.lists.retain(|list| list.need.filter != filter);
    }
}

impl Index {
    /// Takes out the list for a need, with the nodes whose places in it are out of date.
    pub(crate) fn take_shortlist(&mut self, store: &Store, need: Need) -> (Shortlist, Vec<Rank>) {
        let version = self.room(store, View::Now).version();
        let lists = &mut self.shortlists.lists;
        if let Some(list) =
            lists.iter().rposition(|list| list.need == need).map(|at| lists.remove(at))
            && let Some(changed) = self.known_room(View::Now).changed_since(list.version)
        {
            let is_listed = |rank: &Rank| {
                list.places[rank.index()].is_some() || self.admits(store, need.filter, false, *rank)
            };
            let changed = changed.iter().copied().filter(is_listed).collect();
            return (Shortlist { version, ..list }, changed);
        }
        let (members, places) = (self.members(store, need.filter, false), self.layout.nodes.len());
        let (places, sorted) = (vec![None; places], BTreeSet::new());
        (Shortlist { need, version, places, sorted }, members.to_vec())
    }

    /// Notes when a group is now expected to end, on which the places of its nodes depend.
    #[inline]
    pub(crate) fn note_end(&mut self, store: &Store, group: GroupId) {
        let (ends, end) = (&mut self.shortlists.ends, store.groups[group].expected_end());
        if ends.get(group.index()).copied().flatten() == end {
            return;
        }
        ends.resize(ends.len().max(group.index() + 1), None);
        ends[group.index()] = end;
        for pod in store.pods_of(group, |status| status.hold().is_some()) {
            store.pods[pod]
                .node
                .into_iter()
                .for_each(|node| self.node_use_changed(store, node, false));
        }
    }
}
