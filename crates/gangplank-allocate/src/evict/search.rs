//! The general case: any victims at all, for want of nodes, quota or a placement rule.
//!
//! It first finds the victims that it would like, as if each could be taken whatever else is. If
//! they are not allowed together, it bans some and looks again. Any allowed set lacks one of
//! them, so banning each in turn misses nothing.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::ledger::Ledger;
use super::sweep::Sweep;
use super::units::{Unit, units_of};
use super::{Rights, Scouts};
use crate::pack::Verdict;
use crate::store::Presence;

/// Up to so many units, every ban is tried.
const SMALL: usize = 64;
/// Up to so many, every subset can be.
const TINY: usize = 14;
/// The rounds that a large search gets.
const ROUNDS: usize = 6;

impl Scouts {
    pub(super) fn anywhere(
        &mut self,
        sweep: &mut Sweep<'_>,
        rights: &Rights,
    ) -> Verdict<Vec<Unit>> {
        let steps = sweep.state.config.search_steps;
        if self.wasted > steps {
            return Verdict::Unknown;
        }
        let units = all_units(sweep, rights);
        let mut verdict = ban_and_retry(sweep, rights, &units, BTreeSet::new(), usize::MAX);
        if !verdict.is_found() && sweep.is_order_sensitive() {
            let leaned_on: BTreeSet<_> =
                (0..units.len()).filter(|&at| sweep.is_leaned_on(&units[at])).collect();
            if !leaned_on.is_empty() {
                verdict = spare_some(sweep, rights, &units, leaned_on);
            }
        }
        if !verdict.is_found() && units.len() > SMALL {
            self.wasted += sweep.effort + 32 * units.len() as u64;
        }
        match verdict {
            Verdict::Impossible if sweep.any_unknown => Verdict::Unknown,
            verdict => verdict.map(|found| found.into_iter().cloned().collect()),
        }
    }
}

/// In a small cluster, victims of which none is a whole gang, if there are such.
pub(super) fn surplus_only(sweep: &mut Sweep<'_>, rights: &Rights) -> Option<Vec<Unit>> {
    let mut units =
        (sweep.state.store.pods.len() <= 4 * SMALL).then(|| all_units(sweep, rights))?;
    units.retain(|unit| !unit.cost.whole);
    let verdict = ban_and_retry(sweep, rights, &units, BTreeSet::new(), 16 * ROUNDS);
    // The next search reads the standing of the groups whose pods were put back.
    sweep.state.settle();
    let Verdict::Found(found) = verdict else { return None };
    Some(found.into_iter().cloned().collect())
}

/// Every unit that could be taken alone, in order of preference.
fn all_units(sweep: &Sweep<'_>, rights: &Rights) -> Vec<Unit> {
    let (state, nothing_taken) = (&*sweep.state, Ledger::default());
    let running =
        state.store.groups.iter().filter(|(_, group)| group.standing.presence == Presence::Running);
    let of_groups =
        running.filter_map(|(group, _)| Some(units_of(state, group, rights.over(state, group)?)));
    let mut units: Vec<_> =
        of_groups.flatten().filter(|unit| nothing_taken.allows(state, rights, unit)).collect();
    units.sort_by_key(|unit| (unit.cost, std::cmp::Reverse(&state.store.groups[unit.group].name)));
    units
}

/// A gang may need a victim to stay, so those that it leans on are spared: all, or in each
/// combination.
fn spare_some<'u>(
    sweep: &mut Sweep<'_>,
    rights: &Rights,
    units: &'u [Unit],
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
    units: &'u [Unit],
    banned: BTreeSet<usize>,
    most_rounds: usize,
) -> Verdict<Vec<&'u Unit>> {
    let is_small = units.len() <= SMALL;
    let most_rounds = if is_small { most_rounds } else { ROUNDS };
    let (mut bans, mut seen, mut rounds) = (vec![banned], HashSet::default(), 0);
    while let Some(banned) = bans.pop() {
        rounds += 1;
        let is_spent = is_small && sweep.effort > sweep.state.config.search_steps.saturating_mul(8);
        if is_spent || rounds > most_rounds {
            return Verdict::Unknown;
        }
        let open = || (0..units.len()).filter(|at| !banned.contains(at));
        let Some(wanted) = shortest_prefix(sweep, open().map(|at| &units[at]).collect()) else {
            continue;
        };
        let wanted = sweep.keep_needed(wanted);
        let (ledger, is_allowed) = Ledger::of(sweep.state, rights, &wanted);
        if is_allowed {
            return Verdict::Found(wanted);
        }
        wanted.iter().for_each(|unit| sweep.put_back(unit));
        let with = |more: &mut dyn Iterator<Item = usize>| {
            banned.iter().copied().chain(more).collect::<BTreeSet<_>>()
        };
        let each = open()
            .filter(|&at| is_small && wanted.iter().any(|unit| std::ptr::eq(*unit, &units[at])));
        // The likeliest way out, which is tried first, keeps what was allowed and bans what then is
        // not.
        let likeliest =
            with(&mut open().filter(|&at| !ledger.allows(sweep.state, rights, &units[at])));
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
