//! Finds remedies: pulls levers until the group starts, then eases each back as far as it goes.

use gangplank_model::Node;

use super::levers::{self, Lever, Moves, parts};
use super::sandbox::Sandbox;
use super::subject::Subject;
use super::{Change, Remedy};
use crate::{Forecast, Reason, ReasonCode, Scheduler};

/// The most changes in a trial that is remembered, and in a list whose entries are tried alone.
const FEW: usize = 16;

/// Near the edge of what fits, every trial of a mixed gang may spend its whole search budget, so
/// such trials get this part of it.
const BUDGET_DIVISOR: u64 = 32;

const QUEUE_STOPS_IT: [ReasonCode; 4] = [
    ReasonCode::QueueNotFound,
    ReasonCode::QueueClosed,
    ReasonCode::QueueGroupLimit,
    ReasonCode::QueueCapability,
];

pub(super) fn remedies(scheduler: &mut Scheduler, subject: &Subject) -> Vec<Remedy> {
    use ReasonCode::{Invalid, QueueNotLeaf, Unsupported};
    if subject.waits_for(&[Invalid, Unsupported, QueueNotLeaf]) {
        return Vec::new();
    }
    let (reasons, nominated) = match scheduler.forecast(&subject.status.name) {
        Some(Forecast::Waits(waiting)) => (waiting.reasons, false),
        Some(Forecast::Nominated { evictions, .. }) if evictions.is_empty() => (Vec::new(), true),
        _ => return behind_reservations(subject),
    };
    let waiting = match nominated {
        true => levers::terminating_pods(scheduler, subject),
        false => levers::other_groups(scheduler, subject),
    };
    let nodes = levers::more_nodes(scheduler, subject);
    let permissions = levers::permissions(scheduler, subject);
    scheduler.what_if(|copy| {
        let steps = copy.config().search_steps;
        let mut search = Search::new(copy, subject, reasons);
        search.must_bind = nominated;
        if subject.kinds.len() > 1 {
            search.sandbox.limit_search(steps / BUDGET_DIVISOR);
        }
        search.alternatives(subject, &nodes, permissions, &waiting);
        let Search { mut found, mut sandbox, .. } = search;
        if subject.kinds.len() > 1 {
            sandbox.limit_search(steps);
            found.retain(|remedy| sandbox.attempt(&remedy.changes).is_some());
        }
        found.sort_by_key(|remedy| remedy.changes.len());
        found
    })
}

/// A group that would start if it were first in line has only to wait for those before it.
fn behind_reservations(subject: &Subject) -> Vec<Remedy> {
    let holders = subject.reasons().iter().filter_map(|reason| match reason {
        Reason::Reserved { holder } => Some(Change::WaitFor { groups: vec![holder.clone()] }),
        _ => None,
    });
    let remedy = Remedy::new(holders.collect(), 0);
    Vec::from_iter((!remedy.changes.is_empty()).then_some(remedy))
}

pub(super) fn nodes_needed(
    scheduler: &mut Scheduler,
    subject: &Subject,
    like: &Node,
) -> Option<u32> {
    let Forecast::Waits(waiting) = scheduler.forecast(&subject.status.name)? else {
        return Some(0);
    };
    if subject.waits_for(&QUEUE_STOPS_IT) {
        return None;
    }
    let lever = levers::nodes_like(scheduler, subject, like);
    let dials =
        scheduler.what_if(|copy| Search::new(copy, subject, waiting.reasons).settle(&[&lever]));
    dials?.first()?.to_owned().try_into().ok()
}

/// How many pods the group evicts to start, or `None` if it waits.
type Verdict = Option<u32>;

struct Search<'a> {
    sandbox: Sandbox<'a>,
    /// Why it waits with no change.
    reasons: Vec<Reason>,
    /// Whether a nomination is not enough, because the group has one already.
    must_bind: bool,
    remembered: Vec<(Vec<Change>, Verdict)>,
    found: Vec<Remedy>,
}

impl<'a> Search<'a> {
    fn new(copy: &'a mut Scheduler, subject: &'a Subject, reasons: Vec<Reason>) -> Self {
        let (sandbox, remembered) = (Sandbox::new(copy, subject), vec![(Vec::new(), None)]);
        Self { sandbox, reasons, must_bind: false, remembered, found: Vec::new() }
    }

    /// Tries each sort of remedy alone, and where that fails, with whatever else blocks it lifted.
    fn alternatives(
        &mut self,
        subject: &Subject,
        nodes: &[Lever],
        permissions: Vec<Vec<Lever>>,
        waiting: &[Lever],
    ) {
        let (queues, stated) = (levers::queues(subject), levers::min_resources(subject));
        let (minimums, requests) = (levers::minimums(subject), levers::requests(subject));
        let queue_stops_it = subject.waits_for(&QUEUE_STOPS_IT);
        let queues_suffice = self.offer(&[&queues]);
        let with_queues = !queues.is_empty() && !queues_suffice;

        let minimums = || minimums.iter().map(Vec::as_slice);
        for smaller in minimums().chain([&requests[..]]) {
            if !self.offer(&[smaller, &stated]) && with_queues {
                self.offer(&[smaller, &stated, &queues]);
            }
        }
        for more_room in [nodes].into_iter().chain(permissions.iter().map(Vec::as_slice)) {
            if !more_room.is_empty() && (queue_stops_it || !self.offer(&[more_room])) && with_queues
            {
                self.offer(&[more_room, &queues]);
            }
        }
        if !waiting.is_empty() && !self.offer(&[waiting]) && with_queues {
            self.offer(&[waiting, &queues]);
        }

        // New nodes get round nearly anything, so they do not count as having found the way.
        let adds = |change: &Change| matches!(change, Change::AddNodes { .. });
        if self.found.iter().any(|remedy| !remedy.changes.iter().any(adds)) {
            return;
        }
        let allowed: Vec<_> = permissions.into_iter().flatten().chain(queues).collect();
        if self.offer(&[&allowed]) {
            return;
        }
        for sized in minimums().chain([&requests[..], nodes, waiting]) {
            self.offer(&[sized, &stated, &allowed]);
        }
        if self.found.is_empty() {
            minimums().any(|minimum| {
                self.offer(&[&requests, minimum, nodes, waiting, &stated, &allowed])
            });
        }
    }

    /// Records the least use of these levers that starts the group, and says whether there is one.
    /// The earlier levers are spared first.
    fn offer(&mut self, levers: &[&[Lever]]) -> bool {
        let levers: Vec<_> = levers.iter().copied().flatten().collect();
        let Some(dials) = self.settle(&levers) else { return false };
        let mut parts = parts(&levers, &dials);
        for (at, lever) in levers.iter().enumerate() {
            if let Moves::Pick(list) = &lever.moves {
                self.prune(&mut parts, at, list);
            }
        }
        let Some(evictions) = self.verdict(parts.concat()) else { return false };
        let remedy = Remedy::new(parts.concat(), evictions);
        let minimum = |remedy: &Remedy| match remedy.changes.first() {
            Some(Change::LowerMinimum { to, .. }) => Some(*to),
            _ => None,
        };
        match self.found.iter_mut().find(|known| known.code() == remedy.code()) {
            Some(known) if minimum(&remedy) > minimum(known) => *known = remedy,
            Some(_) => {}
            None => self.found.push(remedy),
        }
        true
    }

    /// Settings at which the group starts, and waits if any one is a step lower.
    fn settle(&mut self, levers: &[&Lever]) -> Option<Vec<u64>> {
        let guessed = levers.iter().map(|lever| lever.guess(&self.reasons)).collect();
        let utmost = levers.iter().map(|lever| lever.most).collect();
        let mut dials: Vec<u64> = [guessed, utmost]
            .into_iter()
            .find(|dials: &Vec<_>| self.at(levers, dials).is_some())?;
        // Easing one lever can, rarely, free another: more nodes may mean more zones to spread
        // over.
        loop {
            let before = dials.clone();
            (0..levers.len()).for_each(|at| self.ease(levers, &mut dials, at));
            if dials == before {
                return Some(dials);
            }
        }
    }

    /// Lowers one dial to just above a setting at which the group waits, or to 0.
    fn ease(&mut self, levers: &[&Lever], dials: &mut [u64], at: usize) {
        let highest = dials[at];
        let mut starts = |search: &mut Self, setting| {
            dials[at] = setting;
            search.at(levers, dials).is_some()
        };
        let Some(mut starts_at) = highest.checked_sub(1).filter(|&lower| starts(self, lower))
        else {
            dials[at] = highest;
            return;
        };
        if starts(self, 0) {
            return;
        }
        let estimate = match levers[at].has_estimate() {
            true => levers[at].guess(&self.sandbox.reasons(&parts(levers, dials).concat())),
            false => 0,
        };
        // Gallop outward from the estimate until the answer is hemmed in, and then bisect.
        let (mut waits_at, mut next, mut stride) = (0, estimate, 1u64);
        while starts_at.abs_diff(waits_at) > 1 {
            if next <= waits_at || next >= starts_at {
                (next, stride) = (waits_at.midpoint(starts_at), u64::MAX);
            }
            dials[at] = next;
            if self.at(levers, dials).is_some() {
                (starts_at, next) = (next, next.saturating_sub(stride));
            } else {
                (waits_at, next) = (next, next.saturating_add(stride));
            }
            stride = stride.saturating_mul(2);
        }
        dials[at] = starts_at;
    }

    /// Drops the needless entries of one picked part, or swaps them all for one that is enough.
    fn prune(&mut self, parts: &mut [Vec<Change>], at: usize, list: &[Change]) {
        // Its last entry is needed, or the dial would be lower.
        for entry in (0..parts[at].len().saturating_sub(1)).rev() {
            let spared = parts[at].remove(entry);
            if self.verdict(parts.concat()).is_none() {
                parts[at].insert(entry, spared);
            }
        }
        let alone = parts.iter().filter(|part| !part.is_empty()).count() == 1;
        if alone && parts[at].len() > 1 && list.len() <= FEW {
            let enough = list.iter().find(|&one| self.verdict(vec![one.clone()]).is_some());
            enough.into_iter().for_each(|one| parts[at] = vec![one.clone()]);
        }
    }

    fn at(&mut self, levers: &[&Lever], dials: &[u64]) -> Verdict {
        self.verdict(parts(levers, dials).concat())
    }

    fn verdict(&mut self, changes: Vec<Change>) -> Verdict {
        if let Some(&(_, verdict)) = self.remembered.iter().find(|(known, _)| *known == changes) {
            return verdict;
        }
        let verdict = match self.sandbox.attempt(&changes) {
            Some(Forecast::Running | Forecast::Starts(_)) => Some(0),
            Some(Forecast::Nominated { evictions, .. }) if !self.must_bind => {
                Some(evictions.len().try_into().unwrap_or(u32::MAX))
            }
            _ => None,
        };
        if changes.len() <= FEW {
            self.remembered.push((changes, verdict));
        }
        verdict
    }
}
