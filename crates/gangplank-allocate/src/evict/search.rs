//! The general case: any victims at all, for want of nodes, quota or a placement rule.
//!
//! It first finds the victims that it would like, as if each could be taken whatever else is. If
//! they are not allowed together, it bans some and looks again. Any allowed set lacks one of
//! them, so banning each in turn misses nothing.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::ledger::Ledger;
use super::ranked::Ranked;
use super::sweep::Sweep;
use super::units::Unit;
use super::{Rights, VictimCache};
use crate::pack::Verdict;
use crate::state::State;

/// Up to so many units, every ban is tried.
const SMALL: usize = 64;
/// Up to so many, every subset can be.
const TINY: usize = 14;
/// The rounds that a large search gets.
const ROUNDS: usize = 6;

impl VictimCache {
    /// The units within a claimant's reach, brought up to date.
    fn ranked(&mut self, state: &State, rights: &Rights) -> &Ranked {
        /// Each list may be as large as the cluster.
        const MOST_LISTS: usize = 8;
        let reach = rights.reach();
        let at = self.ranked.iter().position(|ranked| ranked.reach == reach).unwrap_or_else(|| {
            self.ranked.drain(..self.ranked.len().saturating_sub(MOST_LISTS - 1));
            self.ranked.push(Ranked::of(state, rights, &self.changed));
            self.ranked.len().saturating_sub(1)
        });
        self.ranked[at].catch_up(state, rights, &self.changed);
        &self.ranked[at]
    }

    pub(super) fn anywhere(
        &mut self,
        sweep: &mut Sweep<'_>,
        rights: &Rights,
    ) -> Verdict<Vec<Unit>> {
        if self.wasted > sweep.state.config.search_steps {
            return Verdict::Unknown;
        }
        let mut ranked = self.ranked(sweep.state, rights).iter();
        let mut units = Vec::new();
        // The first few are nearly always enough, and then the rest are never read.
        loop {
            let more = units.len().saturating_mul(3).max(2 * SMALL);
            let wanted = units.len().saturating_add(more);
            units.extend(ranked.by_ref().filter(|unit| is_allowed(sweep, rights, unit)).take(more));
            if units.len() < wanted {
                break;
            }
            if let Some(found) = ban_and_retry(sweep, rights, &units, BTreeSet::new(), 1).found() {
                return Verdict::Found(found.into_iter().cloned().collect());
            }
        }
        drop(ranked);
        let mut verdict = ban_and_retry(sweep, rights, &units, BTreeSet::new(), usize::MAX);
        if !verdict.is_found() {
            let leaned_on: BTreeSet<_> =
                (0..units.len()).filter(|&at| sweep.is_leaned_on(units[at])).collect();
            if !leaned_on.is_empty() {
                verdict = spare_some(sweep, rights, &units, leaned_on);
            }
        }
        let (verdict, count) =
            (verdict.map(|found| found.into_iter().cloned().collect()), units.len());
        if !verdict.is_found() && count > SMALL {
            let effort = sweep.effort.saturating_add((count as u64).saturating_mul(32));
            self.wasted = self.wasted.saturating_add(effort);
        }
        match verdict {
            Verdict::Impossible if sweep.any_unknown => Verdict::Unknown,
            verdict => verdict,
        }
    }

    /// In a small cluster, victims of which none is a whole gang, if there are such.
    pub(super) fn surplus_only(
        &mut self,
        sweep: &mut Sweep<'_>,
        rights: &Rights,
    ) -> Option<Vec<Unit>> {
        if sweep.state.store.pods.len() > 4 * SMALL {
            return None;
        }
        let surplus = self.ranked(sweep.state, rights).iter().filter(|unit| !unit.cost.whole);
        let units: Vec<_> = surplus.filter(|unit| is_allowed(sweep, rights, unit)).collect();
        let verdict = ban_and_retry(sweep, rights, &units, BTreeSet::new(), 16 * ROUNDS);
        // The next search reads the standing of the groups whose pods were put back.
        sweep.state.settle();
        Some(verdict.found()?.into_iter().cloned().collect())
    }
}

/// Whether a unit could be taken alone.
fn is_allowed(sweep: &Sweep<'_>, rights: &Rights, unit: &Unit) -> bool {
    Ledger::default().allows(sweep.state, rights, unit)
}

/// A gang may need a victim to stay, so those that it leans on are spared: all, or in each
/// combination.
fn spare_some<'u>(
    sweep: &mut Sweep<'_>,
    rights: &Rights,
    units: &[&'u Unit],
    leaned_on: BTreeSet<usize>,
) -> Verdict<Vec<&'u Unit>> {
    if leaned_on.len() > TINY || units.len() > SMALL {
        return Some(ban_and_retry(sweep, rights, units, leaned_on, usize::MAX))
            .filter(Verdict::is_found)
            .unwrap_or(Verdict::Unknown);
    }
    let mut any_unknown = false;
    for spared in (0..1u32 << leaned_on.len()).rev() {
        let banned = leaned_on
            .iter()
            .enumerate()
            .filter(|(bit, _)| spared >> bit & 1 == 1)
            .map(|(_, &at)| at);
        match ban_and_retry(sweep, rights, units, banned.collect(), usize::MAX) {
            Verdict::Found(found) => return Verdict::Found(found),
            verdict => any_unknown |= verdict == Verdict::Unknown,
        }
    }
    Verdict::exhausted(any_unknown)
}

fn ban_and_retry<'u>(
    sweep: &mut Sweep<'_>,
    rights: &Rights,
    units: &[&'u Unit],
    banned: BTreeSet<usize>,
    most_rounds: usize,
) -> Verdict<Vec<&'u Unit>> {
    let is_small = units.len() <= SMALL;
    let most_rounds = if is_small { most_rounds } else { most_rounds.min(ROUNDS) };
    let (mut bans, mut seen, mut rounds) = (vec![banned], HashSet::default(), 0);
    while let Some(banned) = bans.pop() {
        rounds += 1;
        let is_spent = is_small && sweep.effort > sweep.state.config.search_steps.saturating_mul(8);
        if is_spent || rounds > most_rounds {
            return Verdict::Unknown;
        }
        let open = || (0..units.len()).filter(|at| !banned.contains(at));
        let Some(wanted) = shortest_prefix(sweep, open().map(|at| units[at]).collect()) else {
            continue;
        };
        let wanted = sweep.keep_needed(wanted);
        let (ledger, are_allowed) = Ledger::of(sweep.state, rights, &wanted);
        if are_allowed {
            return Verdict::Found(wanted);
        }
        wanted.iter().for_each(|unit| sweep.put_back(unit));
        let with = |more: &mut dyn Iterator<Item = usize>| {
            banned.iter().copied().chain(more).collect::<BTreeSet<_>>()
        };
        let each = open()
            .filter(|&at| is_small && wanted.iter().any(|unit| std::ptr::eq(*unit, units[at])));
        // The likeliest way out, which is tried first, keeps what was allowed and bans what then is
        // not.
        let likeliest =
            with(&mut open().filter(|&at| !ledger.allows(sweep.state, rights, units[at])));
        let next = each.map(|at| with(&mut [at].into_iter())).chain([likeliest]);
        bans.extend(next.filter(|banned| seen.insert(banned.clone())));
    }
    Verdict::exhausted(!is_small && rounds > 1)
}

/// Lifts the fewest of the first units that let the gang start, or none if all of them do not.
fn shortest_prefix<'u>(sweep: &mut Sweep<'_>, mut units: Vec<&'u Unit>) -> Option<Vec<&'u Unit>> {
    let mut lifted = 0;
    let mut lift_to = |sweep: &mut Sweep<'_>, length: usize| {
        units[lifted.min(length)..length].iter().for_each(|unit| sweep.lift(unit));
        units[length..lifted.max(length)].iter().for_each(|unit| sweep.put_back(unit));
        lifted = length;
    };
    let (mut failing, mut passing, mut stride) = (0, None, 1);
    while passing.unwrap_or(units.len() + 1) > failing + 1 {
        let length = passing.map_or((failing + stride).min(units.len()), |passing| {
            usize::midpoint(failing, passing)
        });
        lift_to(sweep, length);
        if sweep.fits() {
            passing = Some(length)
        } else {
            failing = length
        }
        stride = if sweep.is_short() { 1 } else { stride * 2 };
    }
    lift_to(sweep, passing.unwrap_or(0));
    units.truncate(passing?);
    Some(units)
}
