//! Whose turn comes before a group's.

use gangplank_model::Name;

use super::{Line, Turn};
use crate::ids::GroupId;
use crate::state::State;

impl State {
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
