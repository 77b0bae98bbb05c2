//! One cycle: passes over the waiting groups, in the order of the rules, until nothing more can
//! start.

mod commit;
mod decide;
mod grow;
mod nominated;
mod refused;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(crate) use decide::{Decision, decide};
use foldhash::{HashMap, HashSet};
use gangplank_model::{OnPodLoss, Time};

use crate::admit::{Growth, Request};
use crate::agenda::Agenda;
use crate::evict::VictimCache;
use crate::ids::{GroupId, PodId};
use crate::reserve::{self, Outcome};
use crate::state::State;
use crate::store::{Kind, Status};
use crate::{EvictionCause, Plan};

struct Cycle<'a> {
    state: &'a mut State,
    agenda: &'a mut Agenda,
    now: Time,
    victim_cache: VictimCache,
    /// The groups that are in line to grow further.
    growths: HashMap<GroupId, Growth>,
    /// Whether the pass changed anything, and whether that might let a group in that it has
    /// refused.
    has_changed: bool,
    may_have_opened: bool,
    /// The groups that this cycle nominated, which it does not look at again.
    nominated: HashSet<GroupId>,
    /// The pods that it bound, if it may also evict.
    bound: Vec<PodId>,
    /// Whether the plan's bindings still have to be put in order.
    is_scattered: bool,
}

/// When a cycle is next worth running if no event comes first.
#[inline]
pub(crate) fn next_cycle(state: &State, agenda: &Agenda) -> Option<Time> {
    if state.news.any || state.hooks.are_revised() {
        return Some(state.now.unwrap_or(Time::MIN));
    }
    let timers = [state.timers.next(), agenda.overdue.next_due(), agenda.overdue.lapses_at];
    timers.into_iter().flatten().min()
}

pub(crate) fn run(state: &mut State, agenda: &mut Agenda, now: Time) -> Plan {
    // A deadline that saturates must still lie ahead.
    let now = state.now.map_or(now, |last| last.max(now)).min(Time::from_millis(i64::MAX - 1));
    let is_idle = next_cycle(state, agenda).is_none_or(|next| next > now);
    state.now = Some(now);
    if is_idle {
        return Plan::default();
    }
    if state.hooks.are_revised() {
        state.hooks.note_revisions();
    }
    state.run_timers(now);
    state.pin_devices();
    report_broken_groups(state);
    state.refresh();
    let mut cycle = Cycle {
        state,
        agenda,
        now,
        victim_cache: VictimCache::default(),
        growths: HashMap::default(),
        has_changed: false,
        may_have_opened: false,
        nominated: HashSet::default(),
        bound: Vec::new(),
        is_scattered: false,
    };
    cycle.agenda.reseat(cycle.state, now);
    cycle.state.quota.refresh_deserved(&cycle.state.store);
    while cycle.pass() {}
    cycle.finish()
}

/// Names the groups that fell below their minimum, and releases the rest of those that restart.
fn report_broken_groups(state: &mut State) {
    state.settle();
    for id in std::mem::take(&mut state.news.bereft) {
        let group = &mut state.store.groups[id];
        if !std::mem::take(&mut group.lost_a_pod) || !group.standing.below_minimum {
            continue;
        }
        if group.blocked_since.is_none() && group.kind != Kind::Missing {
            state.plan.broken.push(group.name.clone());
        }
        if group.owning_job().is_some_and(|details| details.job.on_pod_loss == OnPodLoss::Restart) {
            for pod in state.store.pods_of(id, Status::is_active) {
                state.evict(pod, EvictionCause::Restarted);
                // The job cannot ask again until they are gone. Were their room promised to another
                // in the meantime, it would lose its place in line.
                state.set_status(pod, Status::Stuck, state.store.pods[pod].node);
            }
        }
    }
    state.plan.broken.sort();
    state.plan.broken.dedup();
    state.plan.evictions.sort_by(|a, b| a.victim.order().cmp(&b.victim.order()));
}

impl Cycle<'_> {
    /// Returns whether another pass is needed.
    fn pass(&mut self) -> bool {
        (self.has_changed, self.may_have_opened, self.victim_cache) = Default::default();
        let old_claims = self.state.reserved.take(&self.state.store);
        for group in self.agenda.urgent(self.state) {
            self.serve_urgent(group);
        }
        self.reseat_if_changed();
        self.serve_overdue();
        for claim in old_claims.iter().filter(|claim| !self.state.reserved.claims.contains(claim)) {
            claim.nodes.iter().for_each(|&node| self.state.news.node_freed(node));
        }
        self.reseat_if_changed();
        self.agenda.open_line(self.state);
        let mut request = Request::default();
        while let Some(group) = self.agenda.next(self.state) {
            let evictions = self.state.plan.evictions.len();
            let has_started = self.serve(group, &mut request);
            self.agenda.end_turn(
                self.state,
                has_started,
                self.state.plan.evictions.len() > evictions,
            );
        }
        self.agenda.reseat(self.state, self.now);
        // Those that a trial only touched were overdue before, and have had their turn.
        self.agenda.overdue.promote(self.state, self.now);
        self.agenda.stamp_blocked(self.state, self.now);
        (self.has_changed && (self.may_have_opened || self.state.config.evicts()))
            || self.agenda.overdue.next_due().is_some_and(|due| due <= self.now)
    }

    fn reseat_if_changed(&mut self) {
        if !self.state.news.unseated.is_empty() {
            self.agenda.reseat(self.state, self.now);
        }
    }

    /// Gives the most senior overdue groups their turn, and reserves for those that still cannot
    /// start.
    fn serve_overdue(&mut self) {
        let mut firsts = BinaryHeap::from(self.agenda.overdue.firsts(self.state, self.now));
        self.agenda.overdue.lapses_at = None;
        while let Some(Reverse((seniority, filter))) = firsts.pop() {
            if !reserve::is_contested(self.state, filter) {
                self.serve_one_overdue(seniority.group);
                firsts.extend(
                    self.agenda
                        .overdue
                        .after(filter, &seniority)
                        .map(|next| Reverse((next, filter))),
                );
            }
        }
        let reserved = &mut self.state.reserved;
        if reserved.streaks.len() > reserved.claims.len() {
            let holders: HashSet<_> = reserved.claims.iter().map(|claim| claim.group).collect();
            reserved.streaks.retain(|group, streak| {
                streak.best = streak.best.filter(|_| holders.contains(group));
                streak.best.is_some() || streak.lapses > 0
            });
        }
    }

    fn serve_one_overdue(&mut self, group: GroupId) {
        let standing = self.state.store.groups[group].standing;
        if !standing.below_minimum || standing.has_nominations {
            return;
        }
        let mut request = Request::of(self.state, group);
        if request.is_barred(self.state) {
            return self.agenda.overdue.shelve(group);
        }
        let filters: Vec<_> =
            request.offers.iter().map(|o| self.state.store.cohorts[o.cohorts[0]].filter).collect();
        if filters.into_iter().any(|filter| reserve::is_contested(self.state, filter))
            || self.start(&mut request, None)
        {
            return;
        }
        // A start that changes the queues' answer, or its rules', changes whether it is overdue.
        self.may_have_opened |= self.state.quota.can_object(self.state.store.groups[group].queue)
            || !request.is_plain(self.state);
        match reserve::reserve(self.state, &request, self.now) {
            Outcome::Reserved(lapses_at) => {
                let first = &mut self.agenda.overdue.lapses_at;
                *first = Some(first.unwrap_or(Time::MAX).min(lapses_at));
            }
            Outcome::Lapsed(resumes) => self.agenda.overdue.postpone(group, resumes),
            Outcome::Hopeless
                if request.is_plain(self.state) && !self.state.quota.has_guarantees() =>
            {
                self.agenda.overdue.shelve(group)
            }
            Outcome::Hopeless | Outcome::Blocked => {}
        }
    }

    /// Gives a group its ordinary turn. Returns whether anything started.
    #[inline]
    fn serve(&mut self, group: GroupId, request: &mut Request) -> bool {
        let standing = self.state.store.groups[group].standing;
        if standing.is_urgent() {
            return false;
        }
        if self.state.reserved.claim_of(group).is_some() {
            self.agenda.try_again(group);
            return false;
        }
        if !standing.below_minimum {
            return self.grow(group, request);
        }
        request.read(self.state, group);
        if request.is_barred(self.state) {
            return false;
        }
        let has_started = self.start(request, self.state.bearer(group));
        if has_started {
            self.line_up_for_more(group);
        } else if let Some(lack) = self.lack(request) {
            self.agenda.put_to_sleep(self.state, group, lack);
        } else {
            self.may_have_opened |= request.can_be_opened(self.state);
            self.agenda.try_again(group);
        }
        has_started
    }
}
