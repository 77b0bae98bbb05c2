//! What a group would get if its turn came now.

use super::Round;
use crate::admit::{Admitted, Request};

use crate::cycle::{Decision, decide};
use crate::evict::{VictimCache, spare};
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
            .then(|| decide(self, &mut VictimCache::default(), &mut request, None));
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
}
