//! Carries decisions into the state and the plan.

use foldhash::HashMap;
use gangplank_model::Incarnation;

use super::{Cycle, Decision, decide};
use crate::admit::{Admitted, Request};
use crate::evict::Victim;
use crate::ids::{GroupId, NodeId, PodId, QueueId};
use crate::state::{Bearer, State};
use crate::store::{Presence, Status, View};
use crate::{Binding, Eviction, Plan, Start, StartKind};

/// Moves admitted pods onto their nodes.
#[inline]
fn settle_in(
    state: &mut State,
    admitted: &Admitted,
    status: Status,
    mut each: impl FnMut(&mut State, PodId, NodeId),
) {
    for (take, mut pods) in admitted.by_node() {
        let node = state.index.layout.id(take.rank);
        while let Some(&first) = pods.first() {
            let cohort = state.store.pods[first].cohort;
            let alike =
                pods.iter().take_while(|&&pod| state.store.pods[pod].cohort == cohort).count();
            let (alike, rest) = pods.split_at(alike);
            state.move_pods(alike, status, Some(node));
            for &pod in alike {
                state.store.pods[pod].devices = take.devices;
                each(state, pod, node);
            }
            pods = rest;
        }
    }
}

impl Cycle<'_> {
    /// Tries a group's minimum. Returns whether it is now bound or nominated.
    #[inline]
    pub(super) fn start(&mut self, request: &mut Request, bearer: Option<Bearer>) -> bool {
        let decision = decide(self.state, &mut self.victim_cache, request, bearer);
        let gave_up = matches!(decision, Decision::Refuse { gave_up_evicting: true });
        self.state.store.groups[request.group].gave_up_evicting = gave_up;
        match &decision {
            Decision::Bind(admitted) => self.bind(request.group, admitted),
            Decision::Nominate(admitted, victims) => {
                self.has_changed |= !victims.is_empty() || bearer.is_some();
                self.nominate(request.group, admitted, victims);
            }
            Decision::Refuse { .. } => return false,
        }
        true
    }

    /// Notes whether the nodes of a start call for another pass, as a spoilt reservation does.
    #[inline]
    fn note_nodes(&mut self, admitted: &Admitted) {
        let State { index, quota, reserved, .. } = &*self.state;
        let is_reserved = |rank| reserved.claim_on(rank).is_some();
        self.may_have_opened |= !reserved.claims.is_empty() && admitted.nodes().any(is_reserved);
        // With room outside the cluster total, using a guarantee can free what it held.
        self.may_have_opened |= index.layout.has_cordons && quota.has_guarantees();
    }

    #[inline]
    pub(super) fn bind(&mut self, id: GroupId, admitted: &Admitted) {
        self.bind_unsettled(id, admitted);
        self.state.settle();
    }

    /// The same, for a caller that knows what becomes of the group's standing.
    #[inline]
    pub(super) fn bind_unsettled(&mut self, id: GroupId, admitted: &Admitted) {
        self.victim_cache.note_changed(id);
        self.has_changed = true;
        self.note_nodes(admitted);
        let (evicts, first) = (self.state.config.evicts(), self.state.plan.bindings.len());
        let group = &mut self.state.store.groups[id];
        let (before, blocked_since) = (group.standing, group.blocked_since.take());
        let has_begun = before.presence == Presence::Running;
        let attempt = self.state.attempt.saturating_add(1);
        let is_again = std::mem::replace(&mut group.last_start, attempt) == attempt;
        group.started = if has_begun { group.started } else { Some(self.now) };
        let name = group.name.clone();
        let kind = match has_begun {
            false => StartKind::Start,
            true if before.below_minimum && !self.state.is_next_stage(id) => StartKind::Replace,
            true => StartKind::Grow,
        };
        if is_again {
            self.is_scattered = true;
        } else {
            self.state.plan.starts.push(Start { group: name, kind, blocked_since });
        }
        self.state.plan.bindings.reserve(admitted.pods() as usize);
        settle_in(self.state, admitted, Status::Bound, |state, pod_id, node| {
            let pod = &mut state.store.pods[pod_id];
            if pod.is_owned {
                pod.incarnation = Incarnation(attempt);
            }
            if evicts {
                pod.just_bound = true;
                self.bound.push(pod_id);
            }
            let devices = pod.devices;
            state.plan.bindings.push(state.store.binding_to(pod_id, id, node, devices));
        });
        let bindings = &mut self.state.plan.bindings[first..];
        if !bindings
            .is_sorted_by(|a, b| (a.task == b.task && a.index < b.index) || a.order() < b.order())
        {
            bindings.sort_by(|a, b| a.order().cmp(&b.order()));
        }
    }

    pub(super) fn nominate(&mut self, group: GroupId, admitted: &Admitted, victims: &[Victim]) {
        self.nominated.insert(group);
        self.victim_cache.note_changed(group);
        if !victims.is_empty() {
            // A victim's group has changed, and the quota that it held back is free.
            self.growths.clear();
        }
        self.note_nodes(admitted);
        let state = &mut *self.state;
        let (first_eviction, first) = (state.plan.evictions.len(), state.plan.nominations.len());
        for &Victim { pod, cause, .. } in victims {
            state.timers.restart(pod, true);
            state.charge_budgets(pod);
            let claimant = Some(state.store.groups[group].name.clone());
            state.plan.evictions.extend(state.store.binding(pod).map(|victim| Eviction {
                victim,
                cause,
                claimant,
            }));
        }
        settle_in(state, admitted, Status::Nominated, |state, pod, _| {
            state.plan.nominations.extend(state.store.binding(pod))
        });
        state.settle();
        state.plan.evictions[first_eviction..]
            .sort_by(|a, b| a.victim.order().cmp(&b.victim.order()));
        state.plan.nominations[first..].sort_by(|a, b| a.order().cmp(&b.order()));
    }

    pub(super) fn finish(self) -> Plan {
        let state = self.state;
        state.show_hooks(View::Now);
        state.start_timers(self.now);
        self.agenda.shrink(state);
        self.bound.iter().for_each(|&pod| state.store.pods[pod].just_bound = false);
        let mut plan = std::mem::take(&mut state.plan);
        if self.is_scattered {
            let turns: HashMap<_, _> =
                plan.starts.iter().map(|start| &start.group).zip(0u32..).collect();
            let mut ranked: Vec<_> =
                plan.bindings.drain(..).map(|b| (turns.get(&b.group).copied(), b)).collect();
            ranked.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.order().cmp(&b.1.order())));
            plan.bindings.extend(ranked.into_iter().map(|(_, binding)| binding));
        }
        let status = |binding: &Binding| {
            let pod = &state.store.pods[state.store.pods.find(&binding.pod)?];
            (pod.incarnation == binding.incarnation || pod.is_owned)
                .then_some((pod.status, pod.incarnation))
        };
        plan.withdrawn.retain(|old| status(old).is_none_or(|(status, _)| status.hold().is_none()));
        plan.withdrawn.sort_by(|a, b| a.order().cmp(&b.order()));
        plan.withdrawn.dedup_by(|a, b| a.pod == b.pod);
        plan.evictions.retain(|e| {
            status(&e.victim)
                .is_some_and(|(s, of)| s.is_terminating() && of == e.victim.incarnation)
        });
        state.attempt = state.attempt.saturating_add((!plan.bindings.is_empty()).into());
        // The next cycle may evict what this one bound, and may bind elsewhere what it nominated.
        let anyone_waits = state.quota.branch(QueueId::ROOT).account.waiting_groups > 0;
        state.news.any = anyone_waits && (!self.bound.is_empty() || !plan.nominations.is_empty());
        plan
    }
}
