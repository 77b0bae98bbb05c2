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
        if !request.is_within_quota(self.state, preferred, &Outlook::of(view, bearer)) {
            return Some(Lack::Quota(request.ask(self.state, preferred, view).amount));
        }
        if let ([offer], true) =
            (&request.offers[..], request.is_plain(self.state) && request.roster.parts.is_empty())
        {
            return Some(Lack::Room(offer.cohorts[0], preferred[0]));
        }
        request.gang(self.state, preferred).0.shapes.iter().find_map(|shape| {
            let gauge = Gauge::new(self.state, shape.cohort, shape.count, bearer);
            (gauge.total(self.state, view) < shape.count)
                .then_some(Lack::Room(shape.cohort, shape.count))
        })
    }
}
