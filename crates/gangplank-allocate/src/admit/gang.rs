//! From selected pods to the shapes that placement works on, and back.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::{Promise, Request, Selection};
use crate::ids::{PodId, Rank, append, classify, few};
use crate::place::{Confinement, Gang, Shape};
use crate::state::State;
use crate::store::Store;

/// For each offer, the shape that its pods belong to.
pub(crate) type ShapeOf = SmallVec<[usize; 4]>;

impl Request {
    /// The sub-group of an offer, if it has a topology of its own.
    #[inline]
    fn confined_part(&self, at: usize) -> Option<usize> {
        let has_topology =
            |&part: &usize| self.roster.policies[self.roster.parts[part].policy].topology.is_some();
        self.offers[at].part.filter(has_topology)
    }

    #[inline(always)]
    pub(crate) fn gang(&self, state: &State, selection: &Selection) -> (Gang, ShapeOf) {
        let look = |at: usize| (self.offers[at].class, self.confined_part(at), selection[at] > 0);
        let mut shape_of = classify(self.offers.len(), look, |a, b| look(a) == look(b));
        let mut shapes = SmallVec::<[Shape; 2]>::new();
        for (at, &count) in selection.iter().enumerate().filter(|(_, count)| **count > 0) {
            if shape_of[at] == at {
                shape_of[at] = shapes.len();
                let (cohort, part) = (self.offers[at].cohorts[0], self.confined_part(at));
                shapes.push(Shape { cohort, count, part, area: None });
            } else {
                shape_of[at] = shape_of[shape_of[at]];
                shapes[shape_of[at]].count += count;
            }
        }
        (self.confine(&state.store, shapes), shape_of)
    }

    /// Adds the topologies, and renumbers the shapes' sub-groups to match.
    #[inline(always)]
    fn confine(&self, store: &Store, shapes: SmallVec<[Shape; 2]>) -> Gang {
        let group = &store.groups[self.group];
        let confined = group.topology().map(|topology| Confinement {
            topology: topology.clone(),
            anchors: self.anchors.clone(),
        });
        let mut gang = Gang { group: self.group, shapes, confined, parts: Vec::new() };
        if !self.roster.parts.is_empty() {
            self.confine_parts(&mut gang);
        }
        gang
    }

    fn confine_parts(&self, gang: &mut Gang) {
        let mut numbers = vec![None; self.roster.parts.len()];
        for shape in &mut gang.shapes {
            let Some(part) = shape.part else { continue };
            if numbers[part].is_none()
                && let Some(confined) = self.confinement_of(part)
            {
                numbers[part] = Some(gang.parts.len());
                gang.parts.push(confined);
            }
            shape.part = numbers[part];
        }
    }

    /// Lists the selected pods, shape by shape.
    #[inline]
    pub(super) fn list_pods(
        &self,
        state: &mut State,
        selection: &Selection,
        shape_of: &ShapeOf,
        pods: &mut SmallVec<[PodId; 8]>,
    ) {
        let mut used: SmallVec<[usize; 4]> =
            few((0..selection.len()).filter(|&at| selection[at] > 0));
        if used.len() > 1 {
            used.sort_by_key(|&at| shape_of[at]);
        }
        for &at in &used {
            let (offer, start, count) = (&self.offers[at], pods.len(), selection[at]);
            pods.reserve(count as usize);
            offer
                .cohorts
                .iter()
                .for_each(|&cohort| append(pods, state.first_pending(cohort, count)));
            if offer.cohorts.len() > 1 {
                pods[start..].sort_by_key(|&pod| state.store.pods[pod].order());
                pods.truncate(start + count as usize);
            }
        }
    }

    /// Pending pods held to the nodes that they were nominated to, if they make up the minimum.
    pub(crate) fn promise(
        &self,
        state: &State,
        nominated: impl Iterator<Item = (PodId, Option<Rank>)>,
    ) -> Option<Promise> {
        let of_cohorts = self
            .offers
            .iter()
            .enumerate()
            .flat_map(|(at, o)| o.cohorts.iter().map(move |&c| (c, at)));
        let offer_of: HashMap<_, _> = of_cohorts.collect();
        let (mut selection, mut pods): (Selection, _) =
            (smallvec![0; self.offers.len()], Vec::new());
        for (pod, rank) in nominated {
            let at = *offer_of.get(&state.store.pods[pod].cohort)?;
            selection[at] += 1;
            pods.push(((self.offers[at].class, self.confined_part(at), rank?), pod));
        }
        pods.sort_by_key(|&(spot, pod)| (spot, state.store.pods[pod].order()));
        let shapes = pods.chunk_by(|a, b| a.0 == b.0).map(|alike| {
            let ((_, part, rank), pod) = alike[0];
            Shape {
                cohort: state.store.pods[pod].cohort,
                count: alike.len() as u32,
                part,
                area: Some([rank].into()),
            }
        });
        let mut gang = self.confine(&state.store, shapes.collect());
        for shape in &gang.shapes {
            let of_part = shape.part.and_then(|part| gang.parts.get_mut(part));
            for confined in gang.confined.iter_mut().chain(of_part) {
                confined.anchors.extend(shape.area.iter().flat_map(|area| area.iter()));
            }
        }
        let pods = pods.into_iter().map(|(_, pod)| pod).collect();
        self.is_minimum(&selection).then_some(Promise { selection, gang, pods })
    }
}
