//! What one group's minimum gets at its turn.

use crate::admit::{Admitted, Request};
use crate::evict::{Victim, VictimCache, make_room};
use crate::pack::Verdict;
use crate::place::Outlook;
use crate::state::{Bearer, State};
use crate::store::View;

pub(crate) enum Decision {
    Bind(Admitted),
    /// The victims are already marked as leaving.
    Nominate(Admitted, Vec<Victim>),
    Refuse {
        gave_up_evicting: bool,
    },
}

/// It starts now if it can, else once leaving pods are gone, else by evicting.
#[inline(always)]
pub(crate) fn decide(
    state: &mut State,
    victim_cache: &mut VictimCache,
    request: &mut Request,
    bearer: Option<Bearer>,
) -> Decision {
    if let Verdict::Found(admitted) = request.admit(state, &Outlook::of(View::Now, bearer)) {
        return Decision::Bind(admitted);
    }
    if state.has_leaving_pods()
        && let Verdict::Found(admitted) = request.admit(state, &Outlook::of(View::Later, bearer))
    {
        return Decision::Nominate(admitted, Vec::new());
    }
    match state.config.evicts().then(|| make_room(state, victim_cache, request, bearer)) {
        Some(Verdict::Found((admitted, victims))) => Decision::Nominate(admitted, victims),
        verdict => Decision::Refuse { gave_up_evicting: matches!(verdict, Some(Verdict::Unknown)) },
    }
}
