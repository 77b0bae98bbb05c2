//! Whether victims are allowed together: minimums, disruption budgets, shares and guarantees.

use foldhash::{HashMap, HashSet};
use gangplank_model::Name;
use smallvec::SmallVec;

use super::Rights;
use super::units::{Member, Unit};
use crate::EvictionCause;
use crate::ids::{Column, GroupId, PodId, QueueId, Sum};
use crate::state::State;

/// What has been taken so far. It reads nothing that lifting a victim changes.
#[derive(Debug, Default)]
pub(super) struct Ledger {
    pods: HashSet<PodId>,
    of_groups: HashMap<GroupId, Vec<Member>>,
    of_budgets: HashMap<Name, u32>,
    of_queues: HashMap<QueueId, Sum>,
}

impl Ledger {
    fn fresh(&self, unit: &Unit) -> SmallVec<[Member; 4]> {
        unit.members.iter().copied().filter(|member| !self.pods.contains(&member.pod)).collect()
    }

    pub(super) fn allows(&self, state: &State, rights: &Rights, unit: &Unit) -> bool {
        let fresh = self.fresh(unit);
        fresh.is_empty()
            || ((unit.cost.whole || self.keeps_minimum(unit, &fresh))
                && self.keeps_budgets(state, &fresh)
                && (unit.cause != EvictionCause::Reclaimed
                    || self.keeps_queues(state, rights, unit, &fresh)))
    }

    /// Enters a unit if it is allowed, and says whether it was.
    pub(super) fn take(&mut self, state: &State, rights: &Rights, unit: &Unit) -> bool {
        self.allows(state, rights, unit).then(|| self.enter(state, unit)).is_some()
    }

    fn enter(&mut self, state: &State, unit: &Unit) {
        let fresh = self.fresh(unit);
        for budget in fresh.iter().flat_map(|member| state.store.budgets_over(member.pod)) {
            *self.of_budgets.entry(budget.name.clone()).or_default() += 1;
        }
        if unit.cause == EvictionCause::Reclaimed {
            let lost = request_of(state, unit, &fresh);
            for queue in state.quota.path(state.store.groups[unit.group].queue) {
                self.of_queues.entry(queue).or_default().add(&lost);
            }
        }
        self.pods.extend(fresh.iter().map(|member| member.pod));
        self.of_groups.entry(unit.group).or_default().extend(fresh);
    }

    fn keeps_minimum(&self, unit: &Unit, fresh: &[Member]) -> bool {
        let roster = &unit.roster;
        let taken = || self.of_groups.get(&unit.group).into_iter().flatten().chain(fresh);
        let keeps_task = |task: usize| {
            roster.placed[task] - taken().filter(|m| m.task == task).count() as u32
                >= roster.task_minimum(task)
        };
        if roster.placed_total() - (taken().count() as u32) < roster.minimum.total
            || !fresh.iter().all(|m| keeps_task(m.task))
        {
            return false;
        }
        let Some(touched) = fresh.iter().find_map(|member| member.part) else { return true };
        let mut left: Vec<_> = roster.parts.iter().map(|part| part.placed).collect();
        taken().filter_map(|member| member.part).for_each(|part| left[part] -= 1);
        let (policy, is_last) =
            (roster.parts[touched].policy, unit.members.len() > 1 || left[touched] == 0);
        let size = roster.policies[policy].size;
        let whole = roster
            .parts
            .iter()
            .zip(&left)
            .filter(|(part, left)| part.policy == policy && **left >= size);
        (is_last || left[touched] >= size || roster.parts[touched].lacking > 0)
            && whole.count() as u32 >= roster.policies[policy].min_parts
    }

    fn keeps_budgets(&self, state: &State, fresh: &[Member]) -> bool {
        let mut spent = HashMap::default();
        fresh.iter().flat_map(|member| state.store.budgets_over(member.pod)).all(|budget| {
            let before = || self.of_budgets.get(&budget.name).copied().unwrap_or(0);
            let spent = spent.entry(&budget.name).or_insert_with(before);
            *spent += 1;
            *spent <= budget.allowed
        })
    }

    fn keeps_queues(&self, state: &State, rights: &Rights, unit: &Unit, fresh: &[Member]) -> bool {
        let (quota, lost) = (&state.quota, request_of(state, unit, fresh));
        let at_first = |queue: QueueId| {
            let at = rights.used.binary_search_by_key(&queue, |used| used.0).ok();
            at.map(|at| rights.used[at].1.clone()).unwrap_or_default()
        };
        let left = |queue: QueueId| {
            let taken = self.of_queues.get(&queue);
            taken.map_or_else(|| at_first(queue), |taken| at_first(queue).beyond(taken))
        };
        let leaf = state.store.groups[unit.group].queue;
        let is_lost = |column: &Column| lost.get(*column) > 0;
        if !quota.branch(leaf).above_deserved(&left(leaf)).any(|column| is_lost(&column)) {
            return false;
        }
        // What was borrowed at first stays guarded, or the order of victims could lift the guard.
        let of_leaf = at_first(leaf);
        let borrowed = quota.branch(leaf).above_deserved(&of_leaf);
        let is_shared = |queue: &QueueId| quota.path(rights.queue).any(|own| own == *queue);
        quota.path(leaf).take_while(|queue| !is_shared(queue)).all(|queue| {
            let (branch, at_first, left) = (quota.branch(queue), at_first(queue), left(queue));
            let mut guarded =
                borrowed.clone().chain(branch.above_deserved(&at_first)).filter(is_lost);
            guarded.all(|column| {
                left.get(column).saturating_sub(lost.get(column)) >= branch.guarantee.get(column)
            })
        })
    }

    /// Enters as many of the units as some order allows. Returns whether that is all of them.
    pub(super) fn of(state: &State, rights: &Rights, units: &[&Unit]) -> (Self, bool) {
        /// Beyond this, only one order is tried.
        const FEW: usize = 12;
        // A queue gives while it is above its share, so its largest loss had best come last.
        let mut order = units.to_vec();
        order.sort_by_key(|unit| unit.cost.share);
        let enter = |order: &[&Unit]| {
            let mut ledger = Self::default();
            let refused = order.iter().filter(|unit| !ledger.take(state, rights, unit)).count();
            (ledger, refused == 0)
        };
        let first = enter(&order);
        if first.1 || order.len() > FEW || rights.donors.is_empty() {
            return first;
        }
        // With several resources no order is best, so peel off whichever unit may come last.
        for end in (1..order.len()).rev() {
            let may_be_last = |&at: &usize| {
                let mut ledger = Self::default();
                let others = order[..=end].iter().enumerate().filter(|(other, _)| *other != at);
                others.for_each(|(_, unit)| ledger.enter(state, unit));
                ledger.allows(state, rights, order[at])
            };
            let Some(last) = (0..=end).rev().find(may_be_last) else { return first };
            order[last..=end].rotate_left(1);
        }
        Some(enter(&order)).filter(|second| second.1).unwrap_or(first)
    }
}

fn request_of(state: &State, unit: &Unit, members: &[Member]) -> Sum {
    let mut sum = unit.released.wide();
    members.iter().for_each(|member| sum.add_rows(&state.store.cohort_of(member.pod).request, 1));
    sum
}
