//! What a refusal tells about when the group is worth trying again.

use super::Cycle;
use crate::admit::Request;
use crate::agenda::Lack;
use crate::place::{Gauge, Outlook};
use crate::store::Presence;

impl Cycle<'_> {
    /// What a refused group is certain to need before it can start.
    pub(super) fn lack(&mut self, request: &Request) -> Option<Lack> {
        let standing = self.state.store.groups[request.group].standing;
        let is_simple = standing.below_minimum
            && standing.presence == Presence::Absent
            && !request.has_alternatives();
        // Evictions can make room of anything that runs.
        let preferred =
            request.preferred.as_ref().filter(|_| is_simple && !self.state.config.evicts())?;
        let (view, bearer) = (self.state.roomiest_view(), self.state.bearer(request.group));
        let has_quota = request.is_within_quota(self.state, preferred, &Outlook::of(view, bearer));
        if let ([offer], []) = (&request.offers[..], &request.roster.parts[..])
            && has_quota
            && request.is_plain(self.state)
        {
            return Some(Lack::Room(offer.cohorts[0], preferred[0]));
        }
        // Of several lacks, room for the scarcest shape tends to last longest.
        let shapes = request.gang(self.state, preferred).0.shapes;
        let room = Gauge::scarcest_short(self.state, &shapes, view, bearer);
        room.map(|(shape, _)| Lack::Room(shape.cohort, shape.count)).or_else(|| {
            let amount = || request.ask(self.state, preferred, view).amount.narrow();
            (!has_quota).then(|| Lack::Quota(amount().into()))
        })
    }
}
