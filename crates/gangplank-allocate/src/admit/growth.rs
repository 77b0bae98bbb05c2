//! The steps by which a group grows above its minimum: one pod each, or one whole sub-group.
//!
//! Others may have a turn after every step, so the group is read once and a step costs no more
//! than its own pods.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::anchors::add_anchors;
use super::offers::Precedence;
use super::{Admitted, Request, Selection};
use crate::Placement;
use crate::ids::{CohortId, GroupId, Rank, Sum, classify};
use crate::pack::Budget;
use crate::place::{Gauge, Outlook};
use crate::state::State;
use crate::store::{Seat, Status};

/// Invariant: nothing but its own steps changes the group while this is kept.
#[derive(Debug)]
pub(crate) struct Growth {
    group: GroupId,
    /// The seats of each sub-group, and each other seat alone.
    batches: Vec<Batch>,
    line: BinaryHeap<Reverse<(Precedence, usize)>>,
    /// The batches that cannot be placed. Room only shrinks, so only a rule can let them back in.
    refused: Vec<usize>,
    /// By the first batch of each kind.
    is_kind_refused: Vec<bool>,
    anchors: Vec<Rank>,
    budget: Budget,
    pub can_be_opened: bool,
    /// Whether [`Request::admit_a_run`] applies.
    pub can_run: bool,
    /// What its active pods ask for.
    pub held: Sum,
}

#[derive(Debug)]
struct Batch {
    seats: SmallVec<[Seat; 1]>,
    /// The first batch that fits wherever this one does, unless it is a sub-group that has begun.
    kind: Option<usize>,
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
            budget: request.budget(state),
            can_be_opened: request.can_be_opened(state),
            can_run: request.can_run(state),
            held: state.store.request_of(request.group, Status::is_active),
        };
        (0..growth.batches.len()).for_each(|batch| growth.line_up(state, batch));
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
            self.batches[batch]
                .kind
                .into_iter()
                .for_each(|kind| self.is_kind_refused[kind] = false);
            self.line_up(state, batch);
        }
        let mut budget = self.budget;
        while let Some(Reverse((_, batch))) = self.line.pop() {
            let kind = self.batches[batch].kind;
            if kind.is_none_or(|kind| !self.is_kind_refused[kind]) {
                self.read_batch(state, batch, scratch);
                if let Some(admitted) = scratch.admit_one_more(state, outlook, &mut budget) {
                    return Some((batch, admitted));
                }
                kind.into_iter().for_each(|kind| self.is_kind_refused[kind] = true);
            }
            self.refused.push(batch);
        }
        None
    }

    /// Makes a request that offers only one batch.
    fn read_batch(&self, state: &mut State, batch: usize, request: &mut Request) {
        let seats = &self.batches[batch].seats;
        let cohorts: SmallVec<[CohortId; 4]> = seats.iter().map(|seat| seat.cohort).collect();
        request.roster.read(&state.store, self.group, &cohorts);
        // The batch is due, though the tasks that it waited for are not in this roster.
        request.roster.tasks.iter_mut().for_each(|task| task.due = true);
        request.read_offers(state, self.group);
        request.anchors.clone_from(&self.anchors);
        request.preferred = None;
    }

    /// Notes that a step has been bound.
    pub(crate) fn note_step(&mut self, state: &mut State, at: usize, admitted: &Admitted) {
        for &pod in &admitted.pods {
            self.held.add_rows(&state.store.cohort_of(pod).request, 1);
        }
        add_anchors(state, self.group, &mut self.anchors, admitted.nodes());
        let batch = &mut self.batches[at];
        batch.kind = batch.kind.filter(|_| batch.seats.iter().all(|seat| seat.part.is_none()));
        self.line_up(state, at);
    }
}

impl Request {
    fn batches(&self) -> Vec<Batch> {
        let mut of_parts = vec![SmallVec::new(); self.roster.parts.len()];
        for seat in &self.roster.seats {
            seat.part.into_iter().for_each(|part| of_parts[part].push(*seat));
        }
        let (mut seats, mut looks) = (Vec::new(), Vec::new());
        for (at, offer) in self.offers.iter().enumerate() {
            let Some(part) = offer.part else {
                for &cohort in &offer.cohorts {
                    seats.push([Seat { cohort, task: offer.task, part: None }].into());
                    looks.push((Some(offer.class), None));
                }
                continue;
            };
            if !of_parts[part].is_empty() {
                seats.push(std::mem::take(&mut of_parts[part]));
                looks.push((None, self.look_of_part(at)));
            }
        }
        let kinds = classify(looks.len(), |at| &looks[at], |a, b| looks[a] == looks[b]);
        let kinds = kinds
            .into_iter()
            .zip(&looks)
            .map(|(kind, look)| (*look != (None, None)).then_some(kind));
        seats.into_iter().zip(kinds).map(|(seats, kind)| Batch { seats, kind }).collect()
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
