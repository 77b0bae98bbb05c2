//! Preemption and reclaim: one search for victims, with two rules for who may be one.
//!
//! Victims are lifted for real, by marking them as leaving, and the gang is then admitted as any
//! other. So every placement rule and every quota applies without being mentioned here.

mod clearing;
mod ledger;
mod nearby;
mod ranked;
mod rights;
mod search;
mod sweep;
mod units;

pub(crate) use rights::Rights;
use sweep::Sweep;

use crate::EvictionCause;
use crate::admit::{Admitted, Request};
use crate::ids::{GroupId, PodId};
use crate::pack::Verdict;
use crate::place::Outlook;
use crate::state::{Bearer, State};
use crate::store::{Status, View};

/// A pod that has been marked as leaving.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Victim {
    pub pod: PodId,
    pub was: Status,
    pub cause: EvictionCause,
}

/// What the searches of one pass over the groups share.
#[derive(Debug, Default)]
pub(crate) struct VictimCache {
    scouts: Vec<nearby::Scout>,
    ranked: Vec<ranked::Ranked>,
    /// The groups that have gained or lost pods since the first was ranked.
    changed: Vec<GroupId>,
    /// The steps spent on large searches that found nothing.
    wasted: u64,
}

impl VictimCache {
    const MOST_SCOUTS: usize = 64;

    #[inline]
    pub(crate) fn note_changed(&mut self, group: GroupId) {
        if !self.ranked.is_empty() {
            self.changed.push(group);
        }
    }
}

/// Finds victims that let a group's minimum start, and leaves them marked as leaving.
pub(crate) fn make_room(
    state: &mut State,
    victim_cache: &mut VictimCache,
    request: &mut Request,
    bearer: Option<Bearer>,
) -> Verdict<(Admitted, Vec<Victim>)> {
    let rights = Rights::of(state, request);
    let mut attempt = |request: &Request, rights: &Rights| {
        if !rights.reach_anyone() {
            return Verdict::Impossible;
        }
        let mut sweep = Sweep::new(state, request, Outlook::of(View::Later, bearer));
        let surplus = victim_cache.surplus_only(&mut sweep, rights).map(Verdict::Found);
        let units = match surplus.unwrap_or_else(|| victim_cache.nearby(&mut sweep, rights)) {
            Verdict::Unknown => victim_cache.anywhere(&mut sweep, rights),
            verdict => verdict,
        };
        let Verdict::Found(units) = units else {
            return Verdict::exhausted(units == Verdict::Unknown);
        };
        let Some((admitted, victims)) = sweep.finish(&units) else { return Verdict::Unknown };
        victim_cache.note_freed(state, &victims);
        units.iter().for_each(|unit| victim_cache.note_changed(unit.group));
        Verdict::Found((admitted, victims))
    };
    if !request.has_alternatives() || rights.donors.is_empty() {
        return attempt(request, &rights);
    }
    // Only reclaim holds stand-ins to a ceiling. Were it tried first, its victims could be needless
    // for those above the ceiling.
    let preempting = attempt(request, &Rights { donors: Vec::new(), ..rights.clone() });
    if preempting.is_found() {
        return preempting;
    }
    request.ceiling.clone_from(&rights.ceiling);
    let reclaiming = attempt(request, &rights);
    request.ceiling.clear();
    if matches!(reclaiming, Verdict::Impossible) { preempting } else { reclaiming }
}

/// Takes back the marks of [`make_room`].
pub(crate) fn spare(state: &mut State, victims: &[Victim]) {
    for victim in victims {
        state.move_pods(&[victim.pod], victim.was, state.store.pods[victim.pod].node);
    }
    state.settle();
}
