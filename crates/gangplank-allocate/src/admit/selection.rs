//! Which waiting pods make up a minimum, or the next step above it.

use std::ops::Range;

use foldhash::HashSet;
use smallvec::{SmallVec, smallvec};

use super::Request;
use crate::ids::few;
use crate::store::Owed;

/// How many pods are taken from each offer.
pub(crate) type Selection = SmallVec<[u32; 4]>;

/// A sub-group's policy, and the class, task and size of each of its offers.
pub(super) type Look = (usize, Vec<(usize, usize, u32)>);

/// A selection being made, with what it still owes.
struct Tally<'a> {
    request: &'a Request,
    counts: Selection,
    owed: Owed,
    is_whole: Vec<bool>,
}

impl<'a> Tally<'a> {
    #[inline]
    fn new(request: &'a Request) -> Self {
        let is_whole = request.roster.parts.iter().map(|part| part.lacking == 0).collect();
        Self {
            request,
            counts: smallvec![0; request.offers.len()],
            owed: request.owed.clone(),
            is_whole,
        }
    }

    #[inline]
    fn add(&mut self, at: usize, wanted: u32) -> u32 {
        let offer = &self.request.offers[at];
        let count = wanted.min(offer.available - self.counts[at]);
        self.counts[at] += count;
        self.owed.total = self.owed.total.saturating_sub(count);
        self.owed.tasks[offer.task] = self.owed.tasks[offer.task].saturating_sub(count);
        count
    }

    /// Makes the sub-group of an offer whole, if it has one. Returns whether the offer can be drawn
    /// on.
    #[inline]
    fn open(&mut self, at: usize) -> bool {
        let Some(index) = self.request.offers[at].part.filter(|&part| !self.is_whole[part]) else {
            return true;
        };
        let part = self.request.roster.parts[index];
        let members = self.request.offers_of_part(at);
        if self.request.offers[members.clone()].iter().map(|offer| offer.available).sum::<u32>()
            < part.lacking
        {
            return false;
        }
        let mut lacking = part.lacking;
        for at in members.clone() {
            lacking -= self.add(at, lacking.min(self.owed.tasks[self.request.offers[at].task]));
        }
        members.for_each(|at| lacking -= self.add(at, lacking));
        self.is_whole[index] = true;
        self.owed.parts[part.policy] = self.owed.parts[part.policy].saturating_sub(1);
        true
    }
}

impl Request {
    /// The offers that share a sub-group with this one.
    pub(super) fn offers_of_part(&self, at: usize) -> Range<usize> {
        let is_outside = |offer: &super::offers::Offer| offer.part != self.offers[at].part;
        let start = self.offers[..at].iter().rposition(is_outside).map_or(0, |before| before + 1);
        start
            ..self.offers[at..]
                .iter()
                .position(is_outside)
                .map_or(self.offers.len(), |after| at + after)
    }

    /// Required sub-groups first, then each task's minimum, then the rest in order.
    #[inline]
    pub(super) fn select(&self) -> Option<Selection> {
        if let ([offer], []) = (&self.offers[..], &self.roster.policies[..]) {
            let count = self.owed.total.max(self.owed.tasks[offer.task]);
            let others_owe =
                self.owed.tasks.iter().enumerate().any(|(at, &n)| n > 0 && at != offer.task);
            return (count <= offer.available && !others_owe).then(|| few([count]));
        }
        let mut tally = Tally::new(self);
        // A sub-group that has lost pods is mended before a new one is begun.
        for is_begun in [true, false] {
            for (at, offer) in self.offers.iter().enumerate() {
                let Some(part) = offer.part.map(|part| self.roster.parts[part]) else { continue };
                let is_owed = tally.owed.parts[part.policy] > 0
                    || (is_begun && tally.owed.total.max(tally.owed.tasks[offer.task]) > 0);
                if is_owed && (part.placed > 0) == is_begun {
                    tally.open(at);
                }
            }
        }
        for (at, offer) in self.offers.iter().enumerate() {
            if tally.owed.tasks[offer.task] > 0 && tally.open(at) {
                tally.add(at, tally.owed.tasks[offer.task]);
            }
        }
        for at in 0..self.offers.len() {
            if tally.owed.total > 0 && tally.open(at) {
                tally.add(at, tally.owed.total);
            }
        }
        if tally.owed.is_paid() && !self.roster.parts.is_empty() {
            self.trim(&mut tally.counts);
        }
        tally.owed.is_paid().then_some(tally.counts)
    }

    /// A whole sub-group can overshoot the minimum. This drops what it made needless, the last
    /// first.
    fn trim(&self, counts: &mut Selection) {
        let mut spare =
            Owed { total: counts.iter().sum::<u32>() - self.owed.total, ..Owed::default() };
        if spare.total == 0 {
            return;
        }
        (spare.tasks, spare.parts) =
            (smallvec![0; self.owed.tasks.len()], vec![0; self.owed.parts.len()]);
        let mut runs = Vec::new();
        let mut start = 0;
        for members in self.offers.chunk_by(|a, b| a.part == b.part) {
            let run = start..start + members.len();
            start = run.end;
            let added: u32 = counts[run.clone()].iter().sum();
            let opened = members[0]
                .part
                .map(|part| self.roster.parts[part])
                .filter(|part| part.lacking > 0 && added > 0);
            run.clone().for_each(|at| spare.tasks[self.offers[at].task] += counts[at]);
            opened.iter().for_each(|part| spare.parts[part.policy] += 1);
            runs.push((run, added, opened));
        }
        let have = spare.tasks.iter_mut().chain(&mut spare.parts);
        have.zip(self.owed.tasks.iter().chain(&self.owed.parts))
            .for_each(|(have, owed)| *have -= owed);
        for (run, added, opened) in runs.into_iter().rev() {
            let of_task = |task| {
                run.clone()
                    .filter(|&at| self.offers[at].task == task)
                    .map(|at| counts[at])
                    .sum::<u32>()
            };
            let mut tasks = self.offers[run.clone()].iter().map(|offer| offer.task);
            let mut loose = added;
            if let Some(part) = opened {
                if added <= spare.total
                    && spare.parts[part.policy] > 0
                    && tasks.all(|task| of_task(task) <= spare.tasks[task])
                {
                    spare.parts[part.policy] -= 1;
                } else {
                    loose -= part.lacking;
                }
            }
            for at in run.rev() {
                let of_task = &mut spare.tasks[self.offers[at].task];
                let dropped = counts[at].min(loose).min(spare.total).min(*of_task);
                for count in [&mut counts[at], &mut loose, &mut spare.total, of_task] {
                    *count -= dropped;
                }
            }
        }
    }

    /// Whether these pods make up the minimum, with no sub-group begun and left short.
    pub(super) fn is_minimum(&self, selection: &Selection) -> bool {
        let (mut owed, mut added) = (self.owed.clone(), vec![0; self.roster.parts.len()]);
        for (offer, &count) in self.offers.iter().zip(selection) {
            owed.total = owed.total.saturating_sub(count);
            owed.tasks[offer.task] = owed.tasks[offer.task].saturating_sub(count);
            offer.part.into_iter().for_each(|part| added[part] += count);
        }
        let mut grown =
            self.roster.parts.iter().zip(added).filter(|(part, n)| *n > 0 && part.lacking > 0);
        grown.all(|(part, added)| {
            owed.parts[part.policy] = owed.parts[part.policy].saturating_sub(1);
            added >= part.lacking
        }) && owed.is_paid()
    }

    /// Whether other pods than the preferred ones could make up the minimum.
    #[inline]
    pub(crate) fn has_alternatives(&self) -> bool {
        let Some(preferred) = &self.preferred else { return false };
        let mut spare =
            self.offers.iter().zip(preferred).filter(|(offer, count)| offer.available > **count);
        if self.offers.len() == 1 || spare.clone().next().is_none() {
            return false;
        }
        let beyond_tasks =
            self.owed.total > self.owed.tasks.iter().fold(0, |sum, &n| n.saturating_add(sum));
        let has_rival =
            |task| self.offers.iter().filter(|other| other.task == task).nth(1).is_some();
        beyond_tasks
            || !self.roster.parts.is_empty()
            || spare.any(|(offer, _)| self.owed.tasks[offer.task] > 0 && has_rival(offer.task))
    }

    /// What tells one untouched sub-group from another, or `None` if the offer is in no such group.
    pub(super) fn look_of_part(&self, at: usize) -> Option<Look> {
        let part =
            Some(self.roster.parts[self.offers[at].part?]).filter(|part| part.placed == 0)?;
        let members = self.offers[self.offers_of_part(at)].iter();
        Some((
            part.policy,
            members.map(|offer| (offer.class, offer.task, offer.available)).collect(),
        ))
    }

    /// The offers to try for a step above the minimum, in order, leaving out those like an earlier
    /// one.
    pub(super) fn extras(&self) -> SmallVec<[usize; 4]> {
        if self.offers.len() == 1 {
            return smallvec![0];
        }
        let mut seen = HashSet::default();
        (0..self.offers.len()).filter(|&at| seen.insert(self.offers[at].class)).collect()
    }

    /// One pod of an offer, or all that its sub-group lacks.
    pub(super) fn select_extra(&self, at: usize) -> Option<Selection> {
        let mut tally = Tally::new(self);
        let lacking = self.offers[at].part.map_or(0, |part| self.roster.parts[part].lacking);
        // Taking this offer's pods first lets each kind of pod in a sub-group have its turn.
        let taken = tally.add(at, lacking.max(1));
        let mut lacking = lacking.saturating_sub(taken);
        if lacking > 0 {
            self.offers_of_part(at).for_each(|other| lacking -= tally.add(other, lacking));
        }
        (lacking == 0).then_some(tally.counts)
    }
}
