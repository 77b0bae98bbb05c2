//! The units that like claimants may take, in order of preference, kept up through one pass.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use gangplank_model::Name;

use super::Rights;
use super::rights::Reach;
use super::units::{Cost, Unit, units_of};
use crate::ids::GroupId;
use crate::state::State;
use crate::store::Presence;

/// A unit's cost, its group's name, and its position among that group's units.
type Key = (Cost, Reverse<Name>, usize);

#[derive(Debug)]
pub(super) struct Ranked {
    pub reach: Reach,
    units: BTreeMap<Key, Unit>,
    keys: HashMap<GroupId, Vec<Key>>,
    /// How many of the pass's changes it has seen.
    seen: usize,
}

impl Ranked {
    pub(super) fn of(state: &State, rights: &Rights, changed: &[GroupId]) -> Self {
        let (units, keys) = Default::default();
        let mut ranked = Self { reach: rights.reach(), units, keys, seen: changed.len() };
        state.store.groups.iter().for_each(|(group, _)| ranked.add(state, rights, group));
        ranked
    }

    /// Reads anew the groups that have changed. No pod may be lifted.
    pub(super) fn catch_up(&mut self, state: &State, rights: &Rights, changed: &[GroupId]) {
        let mut unseen = changed[self.seen..].to_vec();
        unseen.sort_unstable();
        unseen.dedup();
        for group in unseen {
            for key in self.keys.remove(&group).unwrap_or_default() {
                self.units.remove(&key);
            }
            self.add(state, rights, group);
        }
        self.seen = changed.len();
    }

    fn add(&mut self, state: &State, rights: &Rights, id: GroupId) {
        let group = &state.store.groups[id];
        let runs = group.standing.presence == Presence::Running;
        let Some(cause) = rights.over(state, id).filter(|_| runs) else { return };
        for (at, unit) in units_of(state, id, cause).into_iter().enumerate() {
            let key = (unit.cost, Reverse(group.name.clone()), at);
            self.keys.entry(id).or_default().push(key.clone());
            self.units.insert(key, unit);
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Unit> {
        self.units.values()
    }
}
