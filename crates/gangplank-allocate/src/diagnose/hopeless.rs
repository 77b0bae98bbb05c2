//! Whether a group could not start even if every other group were gone.

use foldhash::HashMap;
use smallvec::smallvec;

use crate::admit::{Request, Selection};
use crate::ids::{FilterId, Row};
use crate::pack::Verdict;
use crate::place::Outlook;
use crate::state::State;
use crate::store::{Presence, View};

/// For each filter: how many nodes it admits, and the least room that one of them has when empty.
/// It is valid while the state does not change.
#[derive(Default)]
pub(crate) struct Smallest(HashMap<FilterId, (usize, Row)>);

impl Smallest {
    fn of(&mut self, state: &mut State, filter: FilterId) -> &(usize, Row) {
        let State { store, index, .. } = state;
        self.0.entry(filter).or_insert_with(|| {
            let members = index.members(store, filter, false);
            let rooms =
                members.iter().map(|&rank| store.nodes[index.layout.id(rank)].free(View::Empty));
            let least = rooms.reduce(|mut least, room| {
                least.lower_to(&room);
                least
            });
            (members.len(), least.unwrap_or_default())
        })
    }

    /// Whether each pod could have an empty node of its own, which spares most groups a search.
    fn hold(&mut self, state: &mut State, request: &Request, selection: &Selection) -> bool {
        let group = &state.store.groups[request.group];
        let is_plain = group.standing.presence == Presence::Absent
            && group.topology().is_none()
            && request.roster.parts.is_empty()
            && !state.index.layout.has_devices
            && request.is_plain(state);
        let pods = selection.iter().sum::<u32>() as usize;
        is_plain
            && request.offers.iter().all(|offer| {
                let cohort = offer.cohorts[0];
                let (nodes, least) = self.of(state, state.store.cohorts[cohort].filter);
                *nodes >= pods && least.covers(&state.store.cohorts[cohort].request)
            })
    }
}

pub(super) fn never_fits(state: &mut State, request: &Request, smallest: &mut Smallest) -> bool {
    let outlook = Outlook::alone();
    let Some(preferred) = &request.preferred else {
        return !request.is_within_quota(state, &smallvec![0; request.offers.len()], &outlook);
    };
    if state.index.layout.nodes.is_empty() {
        return !request.has_alternatives() && !request.is_within_quota(state, preferred, &outlook);
    }
    if smallest.hold(state, request, preferred)
        && request.is_within_quota(state, preferred, &outlook)
    {
        return false;
    }
    // The domain that gives a tier its name may yet arrive.
    let group = &state.store.groups[request.group];
    let policies = request.roster.policies.iter().filter_map(|policy| policy.topology.as_ref());
    let topology = group.topology().into_iter().chain(policies).all(|topology| {
        state.index.network(&state.store, &topology.within).highest_tier(&topology.within).is_some()
    });
    matches!(request.admit(state, &Outlook { topology, ..outlook }), Verdict::Impossible)
}
