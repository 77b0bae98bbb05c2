//! The steps by which a group grows above its minimum: one pod each, or one whole sub-group.
//!
//! Others may have a turn after every step, so the group is read once and a step costs no more
//! than its own pods.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use smallvec::SmallVec;

use super::anchors::add_anchors;
use super::offers::{Offer, Precedence};
use super::selection::Look;
use super::{Admitted, Request, Selection};
use crate::Placement;
use crate::ids::{CohortId, GroupId, Rank, Sum, classify};
use crate::pack::Budget;
use crate::place::{Confinement, Gauge, Outlook};
use crate::state::State;
use crate::store::{Seat, Status};

/// Invariant: nothing but its own steps changes the group while this is kept.
#[derive(Debug)]
pub(crate) struct Growth {
    group: GroupId,
    batches: Vec<Batch>,
    line: BinaryHeap<Reverse<(Precedence, usize)>>,
    /// The batches that cannot be placed. Room only shrinks, so only a rule can let them back in.
    refused: Vec<usize>,
    /// By the first batch of each kind.
    is_kind_refused: Vec<bool>,
    anchors: Vec<Rank>,
    /// The same for each sub-group that has a topology.
    parts: Vec<Option<Confinement>>,
    budget: Budget,
    pub can_be_opened: bool,
    /// Whether [`Request::admit_a_run`] applies.
    pub can_run: bool,
    /// What its active pods ask for.
    pub held: Sum,
}

/// The seats of a sub-group that is not whole, or one seat that grows pod by pod.
#[derive(Debug)]
struct Batch {
    seats: SmallVec<[Seat; 1]>,
    /// The first batch that fits wherever this one does.
    kind: usize,
    /// For a sub-group, the batches that take its place once it is whole.
    heirs: Option<Range<usize>>,
}

impl Growth {
    pub(crate) fn of(state: &mut State, request: &Request) -> Self {
        let batches = request.batches();
        let mut growth = Self {
            group: request.group,
            line: BinaryHeap::with_capacity(batches.len()),
            refused: Vec::new(),
            is_kind_refused: vec![false; batches.len()],
            batches,
            anchors: request.anchors.clone(),
            parts: (0..request.roster.parts.len())
                .map(|part| request.confinement_of(part))
                .collect(),
            budget: request.budget(state),
            can_be_opened: request.can_be_opened(state),
            can_run: request.can_run(state),
            held: state.store.request_of(request.group, Status::is_active),
        };
        let mut next = 0;
        while let Some(batch) = growth.batches.get(next) {
            let after = batch.heirs.as_ref().map_or(next + 1, |heirs| heirs.end);
            growth.line_up(state, std::mem::replace(&mut next, after));
        }
        growth
    }

    /// Puts a batch in line, if it has pods that wait.
    fn line_up(&mut self, state: &mut State, batch: usize) {
        let places = self.batches[batch].seats.iter().filter_map(|seat| {
            let waits = state.store.cohorts[seat.cohort].count_if(Status::is_waiting) > 0;
            waits.then(|| Precedence::of(state, seat.cohort, seat.task, seat.part))
        });
        self.line.extend(places.min().map(|place| Reverse((place, batch))));
    }

    pub(crate) fn has_waiting_pods(&self) -> bool {
        !self.line.is_empty() || !self.refused.is_empty()
    }

    /// The first step that can be taken, with its batch. `scratch` is overwritten.
    pub(crate) fn next_step(
        &mut self,
        state: &mut State,
        scratch: &mut Request,
        outlook: &Outlook,
    ) -> Option<(usize, Admitted)> {
        while self.can_be_opened
            && let Some(batch) = self.refused.pop()
        {
            self.is_kind_refused[self.batches[batch].kind] = false;
            self.line_up(state, batch);
        }
        let mut budget = self.budget;
        while let Some(Reverse((_, batch))) = self.line.pop() {
            let kind = self.batches[batch].kind;
            if !self.is_kind_refused[kind] {
                self.read_batch(state, batch, scratch);
                if let Some(admitted) = scratch.admit_one_more(state, outlook, &mut budget) {
                    return Some((batch, admitted));
                }
                self.is_kind_refused[kind] = true;
            }
            self.refused.push(batch);
        }
        None
    }

    /// Makes a request that offers only one batch.
    fn read_batch(&self, state: &mut State, batch: usize, request: &mut Request) {
        let Batch { seats, heirs, .. } = &self.batches[batch];
        let cohorts: SmallVec<[CohortId; 4]> = seats.iter().map(|seat| seat.cohort).collect();
        request.roster.read(&state.store, self.group, &cohorts);
        // The pods that make it due, or its sub-group whole, are not in this roster.
        request.roster.tasks.iter_mut().for_each(|task| task.due = true);
        if heirs.is_none() {
            request.roster.parts.iter_mut().for_each(|part| part.lacking = 0);
        }
        request.read_offers(state, self.group);
        request.anchors.clone_from(&self.anchors);
        request.part_anchors.clear();
        let confined = seats[0].part.and_then(|part| self.parts[part].as_ref());
        request.part_anchors.extend(confined.map(|confined| confined.anchors.clone()));
        request.preferred = None;
    }

    /// Notes that a step has been bound. Returns what its pods ask for.
    pub(crate) fn note_step(
        &mut self,
        state: &mut State,
        batch: usize,
        admitted: &Admitted,
    ) -> Sum {
        let mut request = Sum::default();
        admitted
            .pods
            .iter()
            .for_each(|&pod| request.add_rows(&state.store.cohort_of(pod).request, 1));
        self.held.add(&request);
        let State { store, index, .. } = state;
        if let Some(topology) = store.groups[self.group].topology() {
            add_anchors(
                &index.network(store, &topology.within),
                &mut self.anchors,
                admitted.nodes(),
            );
        }
        let Batch { seats, heirs, .. } = &self.batches[batch];
        if let Some(Confinement { topology, anchors }) =
            seats[0].part.and_then(|part| self.parts[part].as_mut())
        {
            add_anchors(&index.network(store, &topology.within), anchors, admitted.nodes());
        }
        heirs.clone().unwrap_or(batch..batch + 1).for_each(|next| self.line_up(state, next));
        request
    }
}

/// What decides where a batch fits.
#[derive(PartialEq, Eq, Hash)]
enum Fit {
    /// One pod of a class, in this sub-group if any.
    Pod(usize, Option<usize>),
    Untouched(Look),
    Begun(usize),
}

impl Request {
    /// Each sub-group's batch comes just before its heirs.
    fn batches(&self) -> Vec<Batch> {
        let mut of_parts = vec![SmallVec::new(); self.roster.parts.len()];
        for seat in &self.roster.seats {
            seat.part.into_iter().for_each(|part| of_parts[part].push(*seat));
        }
        let (mut batches, mut fits, mut start) = (Vec::new(), Vec::new(), 0);
        for offers in self.offers.chunk_by(|a, b| a.part == b.part) {
            if let Some(part) = offers[0].part.filter(|&part| self.roster.parts[part].lacking > 0) {
                let (first, count) =
                    (batches.len() + 1, offers.iter().map(|o| o.cohorts.len()).sum::<usize>());
                let seats = std::mem::take(&mut of_parts[part]);
                batches.push(Batch { seats, kind: 0, heirs: Some(first..first + count) });
                fits.push(self.look_of_part(start).map_or(Fit::Begun(part), Fit::Untouched));
            }
            for &Offer { ref cohorts, task, part, class, .. } in offers {
                for &cohort in cohorts {
                    batches.push(Batch {
                        seats: [Seat { cohort, task, part }].into(),
                        kind: 0,
                        heirs: None,
                    });
                    fits.push(Fit::Pod(class, part));
                }
            }
            start += offers.len();
        }
        let kinds = classify(fits.len(), |at| &fits[at], |a, b| fits[a] == fits[b]);
        batches.iter_mut().zip(kinds).for_each(|(batch, kind)| batch.kind = kind);
        batches
    }

    /// One more pod above the minimum, or one more whole sub-group.
    fn admit_one_more(
        &self,
        state: &mut State,
        outlook: &Outlook,
        budget: &mut Budget,
    ) -> Option<Admitted> {
        self.extras().into_iter().find_map(|extra| {
            self.admit_these(state, &self.select_extra(extra)?, outlook, budget).found()
        })
    }

    /// Whether its pods are all alike, and none has a say in the next one's domain, or in the mix
    /// that stranding is judged by.
    fn can_run(&self, state: &State) -> bool {
        self.offers.len() == 1
            && self.roster.parts.is_empty()
            && state.store.groups[self.group].topology().is_none()
            && state.config.placement != Placement::LeastStranded
            && self.is_plain(state)
    }

    /// Many steps at once, each just where it would go in turn.
    pub(crate) fn admit_a_run(&self, state: &mut State, outlook: &Outlook) -> Option<Admitted> {
        let offer = self.offers.first().filter(|_| self.can_run(state))?;
        let outlook = Outlook { keeps_order: true, ..outlook.clone() };
        let gauge = Gauge::new(state, offer.cohorts[0], offer.available, outlook.bearer);
        let room = gauge.total(state, outlook.room);
        let halves = std::iter::successors(Some(room), |count| Some(count / 2));
        halves.take_while(|&count| count > 1).find_map(|count| {
            self.admit_these(state, &Selection::from_slice(&[count]), &outlook, &mut Budget(0))
                .found()
        })
    }
}
