//! What a group would get if its turn came now, and how each node looks to it.

use std::sync::Arc;

use gangplank_model::{Name, Node, PodSpec};
use gangplank_resource::{Amount, ResourceName};

use super::Protections;
use crate::admit::{Admitted, Request};
use crate::agenda::{Line, Turn};
use crate::cycle::{Decision, decide};
use crate::evict::{Scouts, spare};
use crate::ids::{Columns, GroupId, Row};
use crate::place::{Outlook, Ranking, Trial};
use crate::state::State;
use crate::store::{Status, View};
use crate::{Binding, Eviction, Forecast, RuleKind};

/// One node, as one kind of pod finds it.
pub(crate) struct NodeVerdict<'a> {
    /// The kind of rule that keeps the pod away.
    pub rule: Option<RuleKind>,
    /// How many such pods it takes, if its labels, taints and state let them in at all.
    pub fit: u32,
    free: Row,
    columns: &'a Columns,
}

impl NodeVerdict<'_> {
    pub(crate) fn free(&self, name: &ResourceName) -> Amount {
        Amount::new(self.columns.find(name).map_or(0, |column| self.free.get(column)))
    }
}

impl State {
    pub(crate) fn forecast(&mut self, group: GroupId) -> Forecast {
        let standing = self.store.groups[group].standing;
        if !standing.below_minimum {
            return Forecast::Running;
        }
        let promised = self.lift_nominations(group);
        let mut request = Request::of(self, group);
        let decision = (!request.is_barred(self))
            .then(|| decide(self, &mut Scouts::default(), &mut request, None));
        let forecast = match decision {
            Some(Decision::Bind(admitted)) => Forecast::Starts(self.bindings_of(group, &admitted)),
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
                Forecast::Nominated { nominations: self.bindings_of(group, &admitted), evictions }
            }
            _ => Forecast::Waits(self.waiting_as(group, None, &mut Protections::default())),
        };
        for (pod, node, binding) in promised {
            self.move_pods(&[pod], Status::Nominated, Some(node));
            self.store.pods[pod].devices = binding.devices;
        }
        self.settle();
        forecast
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

    /// Visits every node for each kind of pod that a group's minimum needs.
    pub(crate) fn node_verdicts(
        &mut self,
        group: GroupId,
        mut visit: impl FnMut(&Name, &Arc<PodSpec>, u32, &Node, NodeVerdict<'_>),
    ) {
        let request = Request::of(self, group);
        let everyone = || request.offers.iter().map(|offer| offer.available).collect();
        let gang = request.gang(self, &request.preferred.clone().unwrap_or_else(everyone)).0;
        let outlook = Outlook { ranking: Ranking::Any, ..Outlook::of(View::Now, None) };
        let ranks = self.index.layout.ranks();
        let (ranks, mut trial) = (ranks.collect::<Vec<_>>(), Trial::new(self, &gang, &outlook));
        for (at, shape) in gang.shapes.iter().enumerate() {
            for &rank in &ranks {
                let (rule, fit, free) =
                    (trial.rule_against(at, rank), trial.capacity(at, rank), trial.spot(rank).free);
                let State { store, index, .. } = trial.state();
                let (cohort, node) = (&store.cohorts[shape.cohort], index.layout.node(store, rank));
                let fit = if index.admits(store, cohort.filter, false, rank) { fit } else { 0 };
                visit(
                    &cohort.task,
                    &cohort.spec,
                    shape.count,
                    node,
                    NodeVerdict { rule, fit, free, columns: &store.columns },
                );
            }
        }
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
