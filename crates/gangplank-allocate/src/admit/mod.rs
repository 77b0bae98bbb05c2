//! The only answer to "can it start?": members first, then quota, then nodes.

mod alternatives;
mod anchors;
mod barriers;
mod gang;
mod growth;
mod offers;
mod selection;

use smallvec::SmallVec;

pub(crate) use growth::Growth;
use offers::Offer;
pub(crate) use offers::Request;
pub(crate) use selection::Selection;

use crate::RuleKind;
use crate::ids::{PodId, Rank, Sum};
use crate::pack::{Budget, Verdict};
use crate::place::{Enforced, Gang, Outlook, Ranking, Take, Takes, place};
use crate::quota::{Ask, Objection};
use crate::state::State;
use crate::store::{Presence, Status, View};

/// Pods that may start, and where.
#[derive(Debug)]
pub(crate) struct Admitted {
    takes: Takes,
    /// In the order of the takes. It is empty if only the verdict was wanted.
    pods: SmallVec<[PodId; 8]>,
}

impl Admitted {
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Rank> {
        self.takes.iter().map(|take| take.rank)
    }

    pub(crate) fn pods(&self) -> u32 {
        self.pods.len() as u32
    }

    #[inline]
    pub(crate) fn by_node(&self) -> impl Iterator<Item = (Take, &[PodId])> {
        let mut rest = &self.pods[..];
        self.takes
            .iter()
            .map_while(move |take| Some((*take, rest.split_off(..take.count as usize)?)))
    }
}

impl Request {
    /// The steps that one attempt may take. A small input gets enough for any search to end.
    #[inline]
    pub(crate) fn budget(&self, state: &State) -> Budget {
        let pods = self.offers.iter().map(|offer| offer.available).sum::<u32>();
        let is_small = state.index.layout.nodes.len() <= 12 && pods <= 24;
        Budget(state.config.search_steps.saturating_mul(if is_small { 32 } else { 1 }))
    }

    /// Whether the group's minimum can start. Its barriers are the caller's to check.
    #[inline(always)]
    pub(crate) fn admit(&self, state: &mut State, outlook: &Outlook) -> Verdict<Admitted> {
        let mut budget = self.budget(state);
        let first = match &self.preferred {
            Some(preferred) => self.admit_these(state, preferred, outlook, &mut budget),
            None => Verdict::Impossible,
        };
        if first.is_found() || !self.has_alternatives() {
            return first;
        }
        self.admit_another(state, outlook, &mut budget)
    }

    /// Whether these pods can start.
    #[inline]
    pub(crate) fn admit_these(
        &self,
        state: &mut State,
        selection: &Selection,
        outlook: &Outlook,
        budget: &mut Budget,
    ) -> Verdict<Admitted> {
        if !self.is_within_quota(state, selection, outlook) {
            return Verdict::Impossible;
        }
        let (gang, shape_of) = self.gang(state, selection);
        place(state, &gang, outlook, budget).map(|takes| {
            let mut pods = SmallVec::new();
            if outlook.ranking != Ranking::Any {
                self.list_pods(state, selection, &shape_of, &mut pods);
            }
            Admitted { takes, pods }
        })
    }

    /// Whether these nominated pods are a minimum that can start just where they were promised.
    pub(crate) fn admit_as_promised(
        &self,
        state: &mut State,
        promise: &Promise,
        outlook: &Outlook,
    ) -> Option<Admitted> {
        let is_allowed = self.is_within_quota(state, &promise.selection, outlook);
        let mut budget = is_allowed.then(|| self.budget(state))?;
        // Its spread held when it was nominated, and every pod since has counted it as placed.
        let outlook = Outlook { rules: Enforced::AllBut(RuleKind::Spread), ..outlook.clone() };
        let takes = place(state, &promise.gang, &outlook, &mut budget).found()?;
        Some(Admitted { takes, pods: promise.pods.iter().copied().collect() })
    }

    /// What these pods ask for together.
    #[inline]
    pub(crate) fn request_of(&self, state: &State, selection: &Selection) -> Sum {
        let mut sum = Sum::default();
        for (offer, &count) in self.offers.iter().zip(selection) {
            sum.add_rows(&state.store.cohorts[offer.cohorts[0]].request, count);
        }
        sum
    }

    /// What starting these pods asks of the queues.
    pub(crate) fn ask(&self, state: &State, selection: &Selection, view: View) -> Ask {
        let group = &state.store.groups[self.group];
        let pods = self.request_of(state, selection);
        let (mut amount, mut beyond_pods) = (pods.clone(), Sum::default());

        if let Some(least) = group.min_resources() {
            let runs =
                group.standing.presence == Presence::Running && !group.standing.has_nominations;
            amount.raise_to(&match runs {
                // It holds back just what its pods do not cover.
                true => state.held_back(self.group),
                false => {
                    least.wide().beyond(&state.store.request_of(self.group, Status::is_placed))
                }
            });
            if view != View::Empty {
                amount.sub(&state.held_back(self.group));
            }
            beyond_pods = amount.beyond(&pods);
        }
        if view == View::Empty && !state.is_next_stage(self.group) {
            // The empty cluster has none of the group's own pods either.
            let own = state.store.room_taken_alone(self.group);
            for (column, units) in amount.clone().iter() {
                amount.set(column, units.saturating_add(own.get(column)));
            }
        }
        let State { store, index, .. } = state;
        let tolerates = |offer: &Offer| {
            index.filters.get(store.cohorts[offer.cohorts[0]].filter).rules.enters_cordoned
        };
        let enters_cordoned =
            index.layout.has_cordons && view != View::Empty && self.offers.iter().any(tolerates);
        Ask {
            queue: group.queue,
            amount,
            beyond_pods,
            presence: group.standing.presence,
            enters_cordoned,
        }
    }

    #[inline]
    pub(crate) fn is_within_quota(
        &self,
        state: &mut State,
        selection: &Selection,
        outlook: &Outlook,
    ) -> bool {
        let group = &state.store.groups[self.group];
        let is_free = !state.quota.can_object(group.queue)
            && group.min_resources().is_none()
            && self.ceiling.is_empty();
        is_free || self.meets_limits(state, selection, outlook)
    }

    #[inline(never)]
    fn meets_limits(&self, state: &mut State, selection: &Selection, outlook: &Outlook) -> bool {
        let ask = self.ask(state, selection, outlook.neighbours);
        let asked = self.ceiling.iter().map(|&(column, most)| (ask.amount.get(column), most));
        let mut allowed = asked.clone().all(|(units, most)| units <= most)
            && (self.ceiling.is_empty() || asked.clone().any(|(units, _)| units > 0));
        // What the cluster as a whole lacks is room too, so it is judged in the view of the room.
        let is_imagined = outlook.room != outlook.neighbours;
        let is_room = |objection: &Objection| matches!(objection, Objection::Cluster(_));
        object(state, &ask, outlook.neighbours, |found| allowed &= is_imagined && is_room(&found));
        if is_imagined {
            let ask = self.ask(state, selection, outlook.room);
            object(state, &ask, outlook.room, |found| allowed &= !is_room(&found));
        }
        allowed
    }
}

/// Nominated pods as a gang that is held to their nodes.
#[derive(Debug)]
pub(crate) struct Promise {
    selection: Selection,
    gang: Gang,
    /// In the order of the gang's shapes.
    pods: Vec<PodId>,
}

/// Reports each objection that the queues have to an ask.
#[inline]
pub(crate) fn object(state: &mut State, ask: &Ask, view: View, report: impl FnMut(Objection)) {
    // A cluster with no nodes proves nothing about what could ever fit.
    let is_known = view != View::Empty || !state.index.layout.nodes.is_empty();
    let free = (is_known && state.quota.reads_free(ask))
        .then(|| &state.index.room(&state.store, view).total);
    state.quota.object(ask, view, free, report);
}
