//! Other pods that stand in when the preferred minimum cannot start.
//!
//! An odometer runs over the offers, each counting down, so that earlier offers keep as many pods
//! as they can.

use smallvec::smallvec;

use super::{Admitted, Request, Selection};
use crate::ids::{Sum, product};
use crate::pack::{Budget, Verdict};
use crate::place::{Gauge, Outlook};
use crate::state::State;

struct Odometer<'a> {
    request: &'a Request,
    /// The most that each offer could place alone.
    most: Vec<u32>,
    /// For each offer of an untouched sub-group, the same offer of the like sub-group just before.
    twins: Vec<Option<usize>>,
    counts: Selection,
    limits: Vec<Limit>,
}

/// The most of one resource that there is, and the offers by what each pod asks of it.
struct Limit {
    most: u128,
    smallest_first: Vec<(u64, usize)>,
}

impl Odometer<'_> {
    /// Sets the offers from `from` on to the most that is of use. Returns whether that could be
    /// enough.
    fn fill(&mut self, from: usize) -> bool {
        let Request { offers, roster, owed, .. } = self.request;
        let mut owed = owed.clone();
        let (mut for_tasks, mut in_part) =
            (owed.tasks.iter().map(|&n| u64::from(n)).sum::<u64>(), 0);
        for (at, offer) in offers.iter().enumerate() {
            in_part = if at > 0 && offers[at - 1].part == offer.part { in_part } else { 0 };
            let part = offer.part.map(|part| roster.parts[part]);
            if at >= from {
                let for_anyone = u64::from(owed.total).saturating_sub(for_tasks) as u32;
                let wanted = owed.tasks[offer.task].saturating_add(for_anyone);
                let is_needed =
                    part.is_some_and(|p| wanted > 0 || in_part > 0 || owed.parts[p.policy] > 0);
                let lacking = part
                    .filter(|_| is_needed)
                    .map_or(0, |part| part.lacking.saturating_sub(in_part));
                // Of two like sub-groups, the later is never begun with more than the earlier.
                let twin = self.twins[at].filter(|_| offers[at - 1].part != offer.part);
                let most = twin.map_or(u32::MAX, |twin| self.counts[twin]).min(self.most[at]);
                self.counts[at] = wanted.max(lacking).min(most);
            }
            let count = self.counts[at];
            if let Some(part) =
                part.filter(|part| in_part < part.lacking && in_part + count >= part.lacking)
            {
                owed.parts[part.policy] = owed.parts[part.policy].saturating_sub(1);
            }
            in_part += count;
            for_tasks = for_tasks.saturating_sub(owed.tasks[offer.task].min(count).into());
            owed.total = owed.total.saturating_sub(count);
            owed.tasks[offer.task] = owed.tasks[offer.task].saturating_sub(count);
        }
        owed.is_paid() || !roster.parts.is_empty()
    }

    /// Lowers the last offer that has pods, and refills those after it.
    fn turn(&mut self, budget: &mut Budget) -> bool {
        let mut end = self.counts.len();
        while let Some(at) = self.counts[..end].iter().rposition(|&count| count > 0) {
            self.counts[at] -= 1;
            let is_enough = self.fill(at + 1);
            if !budget.spend(4 * self.counts.len()) {
                return false;
            }
            end = match self.first_short_part() {
                _ if !is_enough || !self.could_be_enough(at) => at,
                Some(end) => end,
                None if !self.could_fit(at + 1) => at + 1,
                None => return true,
            };
        }
        false
    }

    /// Whether the total can still be met with the offers up to `fixed` as they are.
    fn could_be_enough(&self, fixed: usize) -> bool {
        let pods = self.counts[..=fixed].iter().chain(&self.most[fixed + 1..]);
        pods.map(|&count| u64::from(count)).sum::<u64>() >= self.request.owed.total.into()
    }

    /// Whether the first `fixed` offers as they are, and the smallest pods of the rest, fit in sum.
    fn could_fit(&self, fixed: usize) -> bool {
        let lacking = self.request.owed.total.saturating_sub(self.counts[..fixed].iter().sum());
        self.limits.iter().all(|limit| {
            let mut lacking = lacking;
            let amounts = limit.smallest_first.iter().map(|&(each, at)| {
                let count = if at < fixed { self.counts[at] } else { self.most[at].min(lacking) };
                lacking -= if at < fixed { 0 } else { count };
                product(each, count)
            });
            amounts.fold(0, u128::saturating_add) <= limit.most
        })
    }

    /// The end of the first sub-group that is begun and not whole.
    fn first_short_part(&self) -> Option<usize> {
        let mut end = 0;
        self.request.offers.chunk_by(|a, b| a.part == b.part).find_map(|members| {
            end += members.len();
            let added: u32 = self.counts[end - members.len()..end].iter().sum();
            (1..self.request.roster.parts[members[0].part?].lacking).contains(&added).then_some(end)
        })
    }
}

impl Request {
    #[cold]
    pub(super) fn admit_another(
        &self,
        state: &mut State,
        outlook: &Outlook,
        budget: &mut Budget,
    ) -> Verdict<Admitted> {
        let most = (0..self.offers.len()).map(|at| self.most_alone(state, at, outlook)).collect();
        let mut odometer = Odometer {
            request: self,
            most,
            twins: self.twins(),
            limits: self.limits(state, outlook),
            counts: smallvec![0; self.offers.len()],
        };
        // Where a pod can let another in, pods that fail alone may yet succeed with more.
        let is_monotone = !self.can_be_opened(state);
        let (mut any_unknown, mut goes_on) =
            (false, odometer.fill(0) && odometer.could_be_enough(0) && odometer.could_fit(0));
        while goes_on {
            if self.is_minimum(&odometer.counts) {
                match self.admit_charged(state, &odometer.counts, outlook, budget) {
                    Verdict::Impossible if is_monotone => {
                        self.cut_to_failing(state, &mut odometer.counts, outlook, budget);
                    }
                    Verdict::Impossible => {}
                    Verdict::Unknown => any_unknown = true,
                    found => return found,
                }
            }
            goes_on = odometer.turn(budget);
        }
        Verdict::exhausted(any_unknown || budget.0 == 0)
    }

    fn admit_charged(
        &self,
        state: &mut State,
        counts: &Selection,
        outlook: &Outlook,
        budget: &mut Budget,
    ) -> Verdict<Admitted> {
        budget.spend(64 + 4 * counts.iter().sum::<u32>() as usize);
        self.admit_these(state, counts, outlook, budget)
    }

    /// Cuts a selection to the fewest of its first pods that fail.
    fn cut_to_failing(
        &self,
        state: &mut State,
        counts: &mut Selection,
        outlook: &Outlook,
        budget: &mut Budget,
    ) {
        let first = |mut pods: u32| -> Selection {
            let take = |&count: &u32| {
                let taken = count.min(pods);
                pods -= taken;
                taken
            };
            counts.iter().map(take).collect()
        };
        let (mut passing, mut failing) = (0, counts.iter().sum::<u32>());
        while failing - passing > 1 {
            let pods = u32::midpoint(passing, failing);
            match self.admit_charged(state, &first(pods), outlook, budget) {
                Verdict::Impossible => failing = pods,
                _ => passing = pods,
            }
        }
        *counts = first(failing);
    }

    fn most_alone(&self, state: &mut State, at: usize, outlook: &Outlook) -> u32 {
        let offer = &self.offers[at];
        let gauge = Gauge::new(state, offer.cohorts[0], offer.available, outlook.bearer);
        if outlook.lenient { offer.available } else { gauge.total(state, outlook.room) }
    }

    fn limits(&self, state: &mut State, outlook: &Outlook) -> Vec<Limit> {
        let (mut asked, mut free) = (Sum::default(), Sum::default());
        let room = state.index.room(&state.store, outlook.room);
        room.free.iter().for_each(|on_node| free.add_rows(on_node, 1));
        let requests =
            || self.offers.iter().map(|offer| &state.store.cohorts[offer.cohorts[0]].request);
        requests().for_each(|each| asked.add_rows(each, 1));
        let (queue, own) = (state.store.groups[self.group].queue, state.held_back(self.group));
        let limit = |(column, _)| {
            let mut smallest_first: Vec<_> =
                requests().map(|each| each.get(column)).zip(0..).collect();
            smallest_first.sort_unstable();
            let quota = state
                .quota
                .headroom(queue, outlook.neighbours, column)
                .saturating_add(own.get(column));
            Limit { most: free.get(column).min(quota), smallest_first }
        };
        asked.iter().map(limit).collect()
    }

    fn twins(&self) -> Vec<Option<usize>> {
        let (mut twins, mut previous) = (Vec::new(), None);
        for members in self.offers.chunk_by(|a, b| a.part == b.part) {
            let (start, look) = (twins.len(), self.look_of_part(twins.len()));
            let is_twin = look.is_some() && look == previous;
            twins.extend(
                (start..start + members.len()).map(|at| is_twin.then(|| at - members.len())),
            );
            previous = look;
        }
        twins
    }
}
