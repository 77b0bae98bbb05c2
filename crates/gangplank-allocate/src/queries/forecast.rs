//! What a group would get if its turn came now, and whose turn comes first.

use gangplank_model::Name;

use super::Round;
use crate::admit::{Admitted, Request};
use crate::agenda::{Line, Turn};
use crate::cycle::{Decision, decide};
use crate::evict::{Scouts, spare};
use crate::ids::GroupId;
use crate::state::State;
use crate::store::Status;
use crate::{Binding, Eviction, Forecast};

impl State {
    pub(crate) fn forecast(&mut self, group: GroupId) -> Forecast {
        self.start_of(group).unwrap_or_else(|| {
            let why = |state: &mut Self| state.waiting_as(group, None, &mut Round::default());
            Forecast::Waits(self.without_nominations(group, why))
        })
    }

    /// The forecast, unless it is to wait: the reasons cost more than the answer.
    pub(crate) fn start_of(&mut self, group: GroupId) -> Option<Forecast> {
        match self.store.groups[group].standing.below_minimum {
            true => self.without_nominations(group, |state| state.try_to_start(group)),
            false => Some(Forecast::Running),
        }
    }

    fn try_to_start(&mut self, group: GroupId) -> Option<Forecast> {
        let mut request = Request::of(self, group);
        let decision = (!request.is_barred(self))
            .then(|| decide(self, &mut Scouts::default(), &mut request, None));
        match decision {
            Some(Decision::Bind(admitted)) => {
                Some(Forecast::Starts(self.bindings_of(group, &admitted)))
            }
            Some(Decision::Nominate(admitted, victims)) => {
                let claimant = Some(self.store.groups[group].name.clone());
                let eviction = |victim: &crate::evict::Victim| {
                    Some(Eviction {
                        victim: self.store.binding(victim.pod)?,
                        cause: victim.cause,
                        claimant: claimant.clone(),
                    })
                };
                let mut evictions: Vec<_> = victims.iter().filter_map(eviction).collect();
                evictions.sort_by(|a, b| a.victim.order().cmp(&b.victim.order()));
                spare(self, &victims);
                let nominations = self.bindings_of(group, &admitted);
                Some(Forecast::Nominated { nominations, evictions })
            }
            _ => None,
        }
    }

    /// Answers a question as if a group had no nominations.
    pub(crate) fn without_nominations<R>(
        &mut self,
        group: GroupId,
        question: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let promised = self.lift_nominations(group);
        let answer = question(self);
        for (pod, node, binding) in promised {
            self.move_pods(&[pod], Status::Nominated, Some(node));
            self.store.pods[pod].devices = binding.devices;
        }
        self.settle();
        answer
    }

    fn bindings_of(&self, group: GroupId, admitted: &Admitted) -> Vec<Binding> {
        let placed =
            admitted.by_node().flat_map(|(take, pods)| pods.iter().map(move |&pod| (take, pod)));
        let bindings = placed.map(|(take, pod)| {
            self.store.binding_to(pod, group, self.index.layout.id(take.rank), take.devices)
        });
        let mut bindings: Vec<_> = bindings.collect();
        bindings.sort_by(|a, b| a.order().cmp(&b.order()));
        bindings
    }

    /// The waiting groups that would be tried before this one if none started.
    pub(crate) fn ahead_of(&self, group: GroupId) -> Vec<Name> {
        let waiting = self.store.groups.iter().filter(|(_, group)| group.standing.below_minimum);
        let (mut order, mut line): (Vec<_>, _) = (Vec::new(), Line::default());
        let (urgent, others): (Vec<_>, Vec<_>) =
            waiting.partition(|(_, group)| group.standing.is_urgent());
        order.extend(urgent.into_iter().map(|(id, _)| id));
        order.sort_by_cached_key(|&id| Turn::of(self, id));
        let is_urgent =
            |id: GroupId| self.store.groups.get(id).is_none_or(|group| group.standing.is_urgent());
        order.extend(
            self.reserved.claims.iter().map(|claim| claim.group).filter(|&id| !is_urgent(id)),
        );
        line.open(
            self,
            others.into_iter().map(|(id, _)| id).filter(|&id| self.reserved.claim_of(id).is_none()),
        );
        line.order_queues(self);
        order.extend(line.drain(self));
        let ahead = order.iter().position(|&id| id == group).unwrap_or(0);
        order[..ahead].iter().map(|&id| self.store.groups[id].name.clone()).collect()
    }
}
