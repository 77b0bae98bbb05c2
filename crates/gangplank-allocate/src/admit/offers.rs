//! A group's waiting pods, in the order in which they fill its minimum.

use std::cmp::Reverse;

use gangplank_model::Name;
use smallvec::SmallVec;

use super::Selection;

use crate::ids::{CohortId, Column, GroupId, Rank, classify, few};
use crate::state::State;
use crate::store::{Owed, Roster, Status};

/// What a group needs and what it has to offer, as of one moment.
#[derive(Debug, Default)]
pub(crate) struct Request {
    pub group: GroupId,
    pub roster: Roster,
    pub owed: Owed,
    /// By pod priority, then task, then pod. Those of one sub-group are together.
    pub offers: SmallVec<[Offer; 2]>,
    /// The minimum, if the order alone can make one.
    pub preferred: Option<Selection>,
    /// While it reclaims, the most that it may ask for of some resources. It must ask for one.
    pub ceiling: Vec<(Column, u128)>,
    /// If it has a topology, nodes that lie in just the domains which hold all its running pods.
    pub(super) anchors: Vec<Rank>,
    /// The same for each sub-group.
    pub(super) part_anchors: Vec<Vec<Rank>>,
}

/// Waiting pods that are interchangeable.
#[derive(Debug)]
pub(crate) struct Offer {
    pub cohorts: SmallVec<[CohortId; 4]>,
    pub task: usize,
    pub part: Option<usize>,
    pub available: u32,
    /// The first offer whose pods are alike for placement.
    pub class: usize,
}

/// The place of a cohort's next pod among the waiting pods of its group. Lower goes first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Precedence {
    priority: Reverse<i32>,
    /// A job's tasks go in its order, and a pod group's by name.
    task: (usize, Name),
    part: Option<usize>,
    pod: Option<(u32, usize, Name)>,
}

impl Precedence {
    pub(super) fn of(state: &mut State, id: CohortId, task: usize, part: Option<usize>) -> Self {
        let first = state.first_pending(id, 1).next();
        let (store, cohort) = (&state.store, &state.store.cohorts[id]);
        let is_job = cohort.group.is_some_and(|group| store.groups[group].job().is_some());
        let pod = first.map(|pod| {
            let (index, length, _) = store.pods[pod].order();
            (index, length, store.pods[pod].name.clone())
        });
        let task = (if is_job { task } else { 0 }, cohort.task.clone());
        Self { priority: Reverse(cohort.spec.priority), task, part, pod }
    }
}

impl Request {
    pub(crate) fn of(state: &mut State, group: GroupId) -> Self {
        let mut request = Self::default();
        request.read(state, group);
        request
    }

    /// Makes it the request of a group. It is large, so that costs less than a new one.
    #[inline]
    pub(crate) fn read(&mut self, state: &mut State, group: GroupId) {
        self.roster.read(&state.store, group, &state.store.groups[group].cohorts);
        self.read_offers(state, group);
        self.read_anchors(state);
        self.preferred = self.select();
    }

    #[inline(always)]
    pub(super) fn read_offers(&mut self, state: &mut State, group: GroupId) {
        (self.group, self.owed) = (group, self.roster.owed());
        self.offers.clear();
        for seat in self.roster.waiting_seats(&state.store) {
            self.offers.push(Offer {
                cohorts: SmallVec::from_buf_and_len([seat.cohort; 4], 1),
                task: seat.task,
                part: seat.part,
                available: state.store.cohorts[seat.cohort].count_if(Status::is_waiting),
                class: 0,
            });
        }
        if self.offers.len() > 1 {
            self.arrange(state);
        }
    }

    /// Whether only room, node rules and topology decide where its pods may go.
    pub(crate) fn is_plain(&self, state: &State) -> bool {
        let State { index, hooks, timers, .. } = state;
        hooks.filters.is_empty()
            && !timers.bars.contains_key(&self.group)
            && self.offers.iter().all(|offer| index.rules.links(offer.cohorts[0]).is_none())
    }

    /// Whether its pods have a rule whose no another pod's arrival can turn into a yes.
    pub(crate) fn can_be_opened(&self, state: &State) -> bool {
        let links =
            self.offers.iter().filter_map(|offer| state.index.rules.links(offer.cohorts[0]));
        links.flat_map(|links| &links.tests).any(|test| test.rule.can_open())
    }

    /// Sorts and merges the offers, so that nothing depends on how pods happened to be filed.
    fn arrange(&mut self, state: &mut State) {
        let ranked = self
            .offers
            .drain(..)
            .map(|offer| (Precedence::of(state, offer.cohorts[0], offer.task, offer.part), offer));
        let mut offers: SmallVec<[_; 2]> = few(ranked);
        offers.sort_by(|a, b| a.0.cmp(&b.0));
        let (store, state) = (&state.store, &*state);
        let cohort = |offer: &Offer| &store.cohorts[offer.cohorts[0]];
        let mut offers: SmallVec<[Offer; 2]> = few(offers.into_iter().map(|(_, offer)| offer));
        if !self.roster.parts.is_empty() {
            let firsts = classify(
                offers.len(),
                |at| offers[at].part,
                |a, b| offers[a].part.is_some() && offers[a].part == offers[b].part,
            );
            offers.iter_mut().zip(firsts).for_each(|(offer, first)| offer.class = first);
            offers.sort_by_key(|offer| offer.class);
        }
        let look = |at: usize| {
            let (id, cohort) = (offers[at].cohorts[0], cohort(&offers[at]));
            let hooks_see = (!state.hooks.is_empty()).then_some((&cohort.task, &cohort.spec));
            (cohort.filter, &cohort.request, state.index.rules.links(id), hooks_see)
        };
        let classes = classify(offers.len(), look, |a, b| look(a) == look(b));
        let role = |at: usize| {
            let (offer, cohort) = (&offers[at], cohort(&offers[at]));
            (classes[at], offer.task, offer.part, cohort.spec.priority, &cohort.task)
        };
        let firsts = classify(offers.len(), role, |a, b| role(a) == role(b));
        let mut positions: SmallVec<[_; 4]> = few(firsts.iter().copied());
        for (at, offer) in offers.into_iter().enumerate() {
            if firsts[at] == at {
                positions[at] = self.offers.len();
                self.offers.push(Offer { class: positions[classes[at]], ..offer });
            } else {
                let merged = &mut self.offers[positions[firsts[at]]];
                merged.cohorts.extend(offer.cohorts);
                merged.available += offer.available;
            }
        }
    }
}
