//! The usual case: a shape lacks room, and the nodes that are cheapest to clear are cleared for it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::clearing::clearing;
use super::ledger::Ledger;
use super::rights::Reach;
use super::sweep::Sweep;
use super::units::{Cost, Unit, units_of};
use super::{Rights, Victim, VictimCache};
use crate::ids::{FilterId, GroupId, PodId, Rank, Row};
use crate::pack::Verdict;
use crate::place::Gauge;
use crate::state::State;
use crate::store::View;

type Nodes = BinaryHeap<Reverse<(Cost, Rank)>>;

/// The nodes where a little of one resource can be freed, each at no more than it would cost.
#[derive(Debug)]
pub(super) struct Scout {
    subject: (Reach, FilterId, Row),
    nodes: Nodes,
}

/// The [`clearing`] for one more pod of a shape than the node now takes.
fn one_more(
    state: &mut State,
    rights: &Rights,
    gauge: &Gauge,
    rank: Rank,
    essential: &[PodId],
) -> Option<(Cost, SmallVec<[PodId; 8]>)> {
    let fitting = gauge.on(state, View::Later, rank);
    let mut wanted = state.reserved.kept_from(rank, gauge.bearer).is_none().then(Row::default)?;
    wanted.give(&gauge.each, fitting.saturating_add(1));
    clearing(state, rights, rank, &wanted, essential)
}

impl VictimCache {
    /// Takes out the scout for a shape, which like shapes share.
    fn scout(&mut self, state: &mut State, rights: &Rights, gauge: &Gauge) -> Scout {
        let (column, mut little) =
            (state.index.layout.scarcest(&state.store, &gauge.each).0, Row::default());
        let units = gauge.each.get(column);
        let dropped = units.checked_ilog2().unwrap_or(0).saturating_sub(2);
        little.set(column, units >> dropped << dropped);
        let subject = (rights.reach(), gauge.filter, little);
        if let Some(at) = self.scouts.iter().position(|scout| scout.subject == subject) {
            return self.scouts.remove(at);
        }
        self.scouts.drain(..self.scouts.len().saturating_sub(Self::MOST_SCOUTS));
        let members = state.index.members(&state.store, gauge.filter, false);
        let costs = members.iter().filter_map(|&rank| {
            Some(Reverse((clearing(state, rights, rank, &subject.2, &[])?.0, rank)))
        });
        Scout { nodes: costs.collect(), subject }
    }

    /// Tells the scouts of nodes that became cheaper to clear.
    pub(super) fn note_freed(&mut self, state: &State, victims: &[Victim]) {
        let store = &state.store;
        let mut ranks: Vec<_> =
            victims.iter().filter_map(|v| store.nodes[store.pods[v.pod].node?].rank).collect();
        ranks.dedup();
        for scout in &mut self.scouts {
            let admitted = ranks
                .iter()
                .filter(|&&rank| state.index.admits(store, scout.subject.1, false, rank));
            scout.nodes.extend(admitted.map(|&rank| Reverse((Cost::NOTHING, rank))));
        }
    }

    /// Lifts victims until the shape that lacks room has it. `Unknown` leaves the question to a
    /// full search.
    pub(super) fn nearby(&mut self, sweep: &mut Sweep<'_>, rights: &Rights) -> Verdict<Vec<Unit>> {
        /// After so many nodes whose pods may not be taken, a limit has most likely been reached.
        const PATIENCE: usize = 32;
        let Some((gauge, _)) = sweep.meter.clone() else { return Verdict::Unknown };
        if (Gauge { bearer: None, ..gauge.clone() }).total(sweep.state, View::Empty) < gauge.count {
            return Verdict::Impossible;
        }
        let mut scout = self.scout(sweep.state, rights, &gauge);
        let (mut drawn, mut nodes) = (HashSet::default(), Nodes::new());
        let (mut taking, mut refusals) = (Taking::default(), 0);
        while sweep.is_short() && refusals < PATIENCE {
            sweep.state.settle();
            let draws =
                scout.nodes.peek().is_some_and(|next| nodes.peek().is_none_or(|best| next > best));
            let Some(Reverse((expected, rank))) =
                (if draws { scout.nodes.pop() } else { nodes.pop() })
            else {
                break;
            };
            if draws && !drawn.insert(rank) {
                continue;
            }
            let essential = taking.essential.len();
            let Some((cost, pods)) = one_more(sweep.state, rights, &gauge, rank, &taking.essential)
            else {
                continue;
            };
            if cost > expected {
                nodes.push(Reverse((cost, rank)));
            } else if !pods.is_empty()
                && (pods.iter().all(|&pod| taking.take(sweep, rights, pod, cost.whole))
                    || taking.essential.len() > essential)
            {
                nodes.push(Reverse((Cost::NOTHING, rank)));
            } else {
                refusals += 1;
            }
        }
        let is_hopeless =
            sweep.is_short() && refusals == 0 && !sweep.state.index.layout.has_devices;
        let mut lifted: Vec<_> = taking.lifted.iter().collect();
        lifted.sort_by_key(|unit| unit.cost);
        let verdict = if sweep.fits() {
            Verdict::Found(sweep.keep_needed(lifted).into_iter().cloned().collect())
        } else {
            lifted.iter().for_each(|unit| sweep.put_back(unit));
            Verdict::exhausted(!is_hopeless)
        };
        sweep.state.settle();
        let cost = |rank| {
            Some(Reverse((clearing(sweep.state, rights, rank, &scout.subject.2, &[])?.0, rank)))
        };
        let fresh: Vec<_> = drawn.into_iter().filter_map(cost).collect();
        scout.nodes.extend(fresh);
        self.scouts.push(scout);
        verdict
    }
}

#[derive(Default)]
struct Taking {
    ledger: Ledger,
    units: HashMap<GroupId, Vec<Unit>>,
    lifted: Vec<Unit>,
    /// Pods that looked like surplus, but that a minimum of their task or sub-group needs.
    essential: Vec<PodId>,
}

impl Taking {
    /// Lifts the smallest allowed unit that has this pod. Returns whether the pod is lifted.
    fn take(
        &mut self,
        sweep: &mut Sweep<'_>,
        rights: &Rights,
        pod: PodId,
        may_go_whole: bool,
    ) -> bool {
        let state = &*sweep.state;
        let group =
            state.store.cohort_of(pod).group.filter(|_| state.store.pods[pod].status.is_active());
        let Some((group, cause)) =
            group.and_then(|group| Some((group, rights.over(state, group)?)))
        else {
            return true;
        };
        let units = self.units.entry(group).or_insert_with(|| units_of(state, group, cause));
        let mut holding =
            units.iter().filter(|unit| unit.members.iter().any(|member| member.pod == pod));
        let Some(unit) = holding.find(|unit| {
            (may_go_whole || !unit.cost.whole) && self.ledger.take(state, rights, unit)
        }) else {
            self.essential.extend((!may_go_whole).then_some(pod));
            return false;
        };
        sweep.lift(unit);
        self.lifted.push(unit.clone());
        true
    }
}
