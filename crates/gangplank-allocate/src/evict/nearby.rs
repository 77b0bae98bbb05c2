//! The usual case: a shape lacks room, and the nodes that are cheapest to clear are cleared for it.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::ledger::Ledger;
use super::rights::is_evictable;
use super::sweep::Sweep;
use super::units::{Cost, Unit, is_divisible, units_of};
use super::{Rights, Victim};
use crate::ids::{FilterId, GroupId, PodId, QueueId, Rank, Row};
use crate::pack::Verdict;
use crate::place::Gauge;
use crate::state::State;
use crate::store::{Status, View};

type Nodes = BinaryHeap<Reverse<(Cost, Rank)>>;

/// What the searches of one pass over the groups share.
#[derive(Debug, Default)]
pub(crate) struct Scouts {
    known: Vec<Scout>,
    /// The steps spent on large searches that found nothing.
    pub(super) wasted: u64,
}

/// The nodes where a little of one resource can be freed, each at no more than it would cost.
#[derive(Debug)]
struct Scout {
    subject: (Option<(QueueId, i32)>, Vec<QueueId>, FilterId, Row),
    nodes: Nodes,
}

/// The cheapest pods on a node whose going would free `wanted`, and their cost. The `essential`
/// pods are known to go only with their whole group.
fn clearing(
    state: &State,
    rights: &Rights,
    rank: Rank,
    wanted: &Row,
    essential: &[PodId],
) -> Option<(Cost, SmallVec<[PodId; 8]>)> {
    let (store, node) = (&state.store, &state.store.nodes[state.index.layout.id(rank)]);
    let mut short = node.short_later(wanted);
    let mut options = SmallVec::<[(Cost, GroupId, PodId); 8]>::new();
    for &pod in node.pods.iter().take_while(|_| !short.is_zero()) {
        let group = store.cohort_of(pod).group;
        let group = group.filter(|&g| rights.over(state, g).is_some() && is_evictable(state, pod));
        options.extend(group.map(|group| (Cost::NOTHING, group, pod)));
    }
    // Of one group's pods, its surplus is the lowest in priority, one that is enough, the last.
    options.sort_unstable_by(|&(_, a_group, a), &(_, b_group, b)| {
        let rank = |pod: PodId| {
            let cohort = store.cohort_of(pod);
            (cohort.spec.priority, !cohort.request.wide().covers(&short))
        };
        let [a_slot, b_slot] = [a, b].map(|pod| &store.pods[pod]);
        let by_cohort =
            || if a_slot.cohort == b_slot.cohort { Ordering::Equal } else { rank(a).cmp(&rank(b)) };
        a_group.cmp(&b_group).then_with(by_cohort).then_with(|| b_slot.order().cmp(&a_slot.order()))
    });
    for of_group in options.chunk_by_mut(|a, b| a.1 == b.1) {
        let group = of_group[0].1;
        let standing = store.groups[group].standing;
        let mut surplus = if is_divisible(state, group) { standing.surplus } else { 0 };
        let (mut of_whole, mut of_last) = (None, None);
        for (cost, _, pod) in of_group {
            *cost = if surplus > 0 && !essential.contains(pod) {
                surplus -= 1;
                let cohort = store.pods[*pod].cohort;
                let of_pod = || {
                    (cohort, Cost::new(state, group, false, &store.cohorts[cohort].request.wide()))
                };
                let known = of_last.filter(|last: &(_, Cost)| last.0 == cohort);
                of_last.insert(known.unwrap_or_else(of_pod)).1
            } else {
                let all = || store.request_of(group, Status::is_active);
                *of_whole.get_or_insert_with(|| Cost::new(state, group, true, &all()))
            };
        }
    }
    options.sort_by(|a, b| {
        let order = |pod: PodId| Reverse(store.pods[pod].order());
        a.0.cmp(&b.0).then_with(|| order(a.2).cmp(&order(b.2)))
    });
    let (mut total, mut pods, mut last_whole) = (Cost::NOTHING, SmallVec::new(), None);
    for (cost, group, pod) in options {
        let request = &store.cohort_of(pod).request;
        if short.iter().any(|(column, _)| request.get(column) > 0) {
            short.sub_rows(request, 1);
            total = if cost.whole && last_whole.replace(group) == Some(group) {
                total
            } else {
                total.and(cost)
            };
            pods.push(pod);
        }
    }
    short.is_zero().then_some((total, pods))
}

/// The same for one more pod of a shape than the node now takes.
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

impl Scouts {
    const MOST_KEPT: usize = 64;

    /// Takes out the scout for a shape, which like shapes share.
    fn scout(&mut self, state: &mut State, rights: &Rights, gauge: &Gauge) -> Scout {
        let (column, mut little) =
            (state.index.layout.scarcest(&state.store, &gauge.each).0, Row::default());
        let units = gauge.each.get(column);
        let dropped = units.checked_ilog2().unwrap_or(0).saturating_sub(2);
        little.set(column, units >> dropped << dropped);
        let subject = (
            rights.outranks.map(|priority| (rights.queue, priority)),
            rights.donors.clone(),
            gauge.filter,
            little,
        );
        if let Some(at) = self.known.iter().position(|scout| scout.subject == subject) {
            return self.known.remove(at);
        }
        self.known.drain(..self.known.len().saturating_sub(Self::MOST_KEPT));
        let members = state.index.members(&state.store, gauge.filter, false);
        let costs = members.iter().filter_map(|&rank| {
            Some(Reverse((clearing(state, rights, rank, &subject.3, &[])?.0, rank)))
        });
        Scout { nodes: costs.collect(), subject }
    }

    /// Tells the scouts of nodes that became cheaper to clear.
    pub(super) fn note_freed(&mut self, state: &State, victims: &[Victim]) {
        let store = &state.store;
        let mut ranks: Vec<_> =
            victims.iter().filter_map(|v| store.nodes[store.pods[v.pod].node?].rank).collect();
        ranks.dedup();
        for scout in &mut self.known {
            let admitted = ranks
                .iter()
                .filter(|&&rank| state.index.admits(store, scout.subject.2, false, rank));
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
            Some(Reverse((clearing(sweep.state, rights, rank, &scout.subject.3, &[])?.0, rank)))
        };
        let fresh: Vec<_> = drawn.into_iter().filter_map(cost).collect();
        scout.nodes.extend(fresh);
        self.known.push(scout);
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
