//! Victims on trial: lifting them, putting them back, and asking whether the gang then starts.

use foldhash::{HashMap, HashSet};

use super::Victim;
use super::units::Unit;
use crate::admit::{Admitted, Request};
use crate::ids::{PodId, Rank};
use crate::pack::Verdict;
use crate::place::{Gauge, Outlook, Ranking};
use crate::state::State;
use crate::store::{Status, View};

/// Invariant: dropping it puts back every pod that [`Sweep::finish`] did not take.
pub(super) struct Sweep<'a> {
    pub state: &'a mut State,
    request: &'a Request,
    outlook: Outlook,
    /// For each lifted pod, its status before and how many lifted units have it.
    lifted: HashMap<PodId, (Status, u32)>,
    /// A shape that lacks room, with how many of it fit now. Until that is enough, nothing is.
    pub meter: Option<(Gauge, u64)>,
    /// Whether any admission ended at its limit.
    pub any_unknown: bool,
    /// The steps that lifting and admitting have cost.
    pub effort: u64,
}

impl<'a> Sweep<'a> {
    pub(super) fn new(state: &'a mut State, request: &'a Request, outlook: Outlook) -> Self {
        state.show_hooks(View::Later);
        let fixed = request.preferred.as_ref().filter(|_| !request.has_alternatives());
        let shapes =
            fixed.map(|preferred| request.gang(state, preferred).0.shapes).unwrap_or_default();
        let short = Gauge::scarcest_short(state, &shapes, View::Later, outlook.bearer);
        let meter = short.map(|(shape, fitting)| {
            (Gauge::new(state, shape.cohort, shape.count, outlook.bearer), fitting.into())
        });
        Self {
            state,
            request,
            outlook,
            lifted: HashMap::default(),
            meter,
            any_unknown: false,
            effort: 0,
        }
    }

    /// Whether one of the gang's affinities or spreads counts a pod of the unit.
    pub(super) fn is_leaned_on(&self, unit: &Unit) -> bool {
        let State { store, index, .. } = &*self.state;
        let links =
            self.request.offers.iter().filter_map(|offer| index.rules.links(offer.cohorts[0]));
        links.flat_map(|links| &links.tests).filter(|test| test.rule.can_open()).any(|test| {
            let mut fed = unit
                .members
                .iter()
                .filter_map(|member| index.rules.links(store.pods[member.pod].cohort));
            fed.any(|links| links.feeds.contains(&test.watch))
        })
    }

    pub(super) fn lift(&mut self, unit: &Unit) {
        for member in &unit.members {
            let entry = self
                .lifted
                .entry(member.pod)
                .or_insert((self.state.store.pods[member.pod].status, 0));
            entry.1 += 1;
            if entry.1 == 1 {
                self.set(member.pod, Status::Leaving);
            }
        }
    }

    pub(super) fn put_back(&mut self, unit: &Unit) {
        for member in &unit.members {
            let Some(entry) = self.lifted.get_mut(&member.pod) else { continue };
            entry.1 -= 1;
            if let (was, 0) = *entry {
                self.lifted.remove(&member.pod);
                self.set(member.pod, was);
            }
        }
    }

    fn rank_of(&self, pod: PodId) -> Option<Rank> {
        self.state.store.nodes[self.state.store.pods[pod].node?].rank
    }

    fn set(&mut self, pod: PodId, status: Status) {
        self.effort = self.effort.saturating_add(32);
        let (node, rank) = (self.state.store.pods[pod].node, self.rank_of(pod));
        let State { store, index, .. } = &*self.state;
        let metered = self
            .meter
            .as_mut()
            .zip(rank)
            .filter(|((gauge, _), rank)| index.admits(store, gauge.filter, false, *rank));
        let Some(((gauge, fitting), rank)) = metered else {
            return self.state.move_pods(&[pod], status, node);
        };
        *fitting = fitting.saturating_sub(gauge.on(self.state, View::Later, rank).into());
        self.state.move_pods(&[pod], status, node);
        *fitting = fitting.saturating_add(gauge.on(self.state, View::Later, rank).into());
    }

    pub(super) fn is_short(&self) -> bool {
        self.meter.as_ref().is_some_and(|(gauge, fitting)| *fitting < gauge.count.into())
    }

    fn admit(&mut self, ranking: Ranking) -> Option<Admitted> {
        if self.is_short() {
            return None;
        }
        self.state.settle();
        let steps = u64::from(self.request.owed.total).saturating_mul(4).saturating_add(128);
        self.effort = self.effort.saturating_add(steps);
        let verdict = self.request.admit(self.state, &Outlook { ranking, ..self.outlook.clone() });
        self.any_unknown |= matches!(verdict, Verdict::Unknown);
        verdict.found()
    }

    pub(super) fn fits(&mut self) -> bool {
        self.admit(Ranking::Any).is_some()
    }

    /// Puts back every lifted unit that the gang can do without, the last first. Returns the
    /// others.
    pub(super) fn keep_needed<'u>(&mut self, mut units: Vec<&'u Unit>) -> Vec<&'u Unit> {
        /// With so few, each is weighed alone, in order of preference.
        const FEW: usize = 16;
        if units.len() > FEW
            && let Some(admitted) = self.admit(Ranking::Any)
        {
            let hosts: HashSet<_> = admitted.nodes().collect();
            let is_in_the_way = |unit: &&Unit| {
                unit.members.iter().any(|m| self.rank_of(m.pod).is_some_and(|r| hosts.contains(&r)))
            };
            let (near, far): (Vec<_>, Vec<_>) = units.iter().copied().partition(is_in_the_way);
            units = if self.can_spare(&far) { near } else { units };
        }
        loop {
            let mut needed = Vec::new();
            self.sift(&units, &mut needed);
            needed.reverse();
            // Sparing one victim can make another needless, if the gang leans on it.
            let is_final = needed.len() == units.len() || !self.request.can_be_opened(self.state);
            units = needed;
            if is_final {
                return units;
            }
        }
    }

    /// Puts these back if the gang still starts then.
    fn can_spare(&mut self, units: &[&Unit]) -> bool {
        units.iter().for_each(|unit| self.put_back(unit));
        let fits = self.fits();
        units.iter().filter(|_| !fits).for_each(|unit| self.lift(unit));
        fits
    }

    fn sift<'u>(&mut self, units: &[&'u Unit], needed: &mut Vec<&'u Unit>) {
        match units {
            [] => {}
            [unit] => needed.extend((!self.can_spare(units)).then_some(unit)),
            // With a meter, a needed victim is found out at once, and halving would only repeat
            // lifts.
            _ if self.meter.is_some() && units.len() <= 4 * self.request.owed.total as usize => {
                units.rchunks(1).for_each(|unit| self.sift(unit, needed));
            }
            _ if self.can_spare(units) => {}
            _ => units.rchunks(units.len().div_ceil(2)).for_each(|half| self.sift(half, needed)),
        }
    }

    /// Places the gang in the room of these lifted units, and leaves them lifted.
    pub(super) fn finish(mut self, units: &[Unit]) -> Option<(Admitted, Vec<Victim>)> {
        let admitted = self.admit(Ranking::Policy)?;
        let members = units
            .iter()
            .flat_map(|unit| unit.members.iter().map(|member| (member.pod, unit.cause)));
        let victims = members.filter_map(|(pod, cause)| {
            Some(Victim { pod, was: self.lifted.remove(&pod)?.0, cause })
        });
        Some((admitted, victims.collect()))
    }
}

impl Drop for Sweep<'_> {
    fn drop(&mut self) {
        for (pod, (was, _)) in self.lifted.drain() {
            self.state.move_pods(&[pod], was, self.state.store.pods[pod].node);
        }
        self.state.settle();
    }
}
