//! Walks that pass over the nodes which the host's filters refuse for a shape's whole class.

use super::Trial;
use crate::ids::{VetoId, few};
use crate::index::{Class, Classes, Walk};
use crate::state::State;

impl Trial<'_> {
    /// A walk for a caller that has no use for refused nodes, and the veto to count them under.
    #[inline]
    pub(super) fn walk_unrefused(&mut self, shape: usize) -> (Walk, Option<VetoId>) {
        let veto = if self.state.hooks.filters.is_empty() { None } else { self.veto(shape) };
        let listed = veto.and_then(|(veto, is_listed)| is_listed.then_some(veto));
        (self.walk_without(shape, listed), veto.map(|(veto, _)| veto))
    }

    /// `None` if no filter names a class. Otherwise, also whether the refused nodes are listed.
    fn veto(&mut self, shape: usize) -> Option<(VetoId, bool)> {
        let (State { store, index, hooks, .. }, placing) = (&mut *self.state, &self.shapes[shape]);
        let member = store.member(placing.cohort);
        let class =
            |filter: usize| Some(Class { filter, number: hooks.filters[filter].class(member)? });
        let classes: Classes = few(placing.tests.as_ref()?.hooks.clone().filter_map(class));
        let veto = (!classes.is_empty()).then(|| index.veto(classes.clone()))?;
        let refuses = |node: &_| {
            classes.iter().any(|class| !hooks.filters[class.filter].allows(member, node))
        };
        Some((veto, index.list_veto(store, veto, refuses)))
    }
}
