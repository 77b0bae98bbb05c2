//! Why a group waits. A cycle records none of this: it is worked out when asked, by the same tests.

mod hopeless;
mod nodes;

pub(crate) use hopeless::Smallest;
use smallvec::smallvec;

use crate::admit::{Request, Selection, object};
use crate::ids::{GroupId, Sum};
use crate::pack::Verdict;
use crate::place::{Outlook, Ranking};
use crate::quota::Objection;
use crate::state::{Bearer, State};
use crate::store::{Kind, View};
use crate::{Reason, Reservation, Waiting};

/// Everything that blocks a group that is below its minimum, apart from what evictions add.
pub(crate) fn diagnose(
    state: &mut State,
    request: &Request,
    bearer: Option<Bearer>,
    smallest: &mut Smallest,
) -> Waiting {
    let group = &state.store.groups[request.group];
    let mut waiting = Waiting {
        group: group.name.clone(),
        reasons: Vec::with_capacity(1),
        never_fits: false,
        protections: Vec::new(),
        reservation: reservation(state, request.group),
    };
    let is_barred = request.is_barred(state);
    if is_barred {
        waiting.reasons = request.barriers(state);
    }
    if group.kind == Kind::Missing || matches!(waiting.reasons[..], [Reason::Invalid { .. }]) {
        return waiting;
    }
    if group.standing.has_nominations && !is_barred {
        waiting.reasons.push(Reason::WaitingForRelease {});
        return waiting;
    }
    let outlook = Outlook { ranking: Ranking::Any, ..Outlook::of(View::Now, bearer) };
    let stand_ins = request.has_alternatives().then(|| request.admit(state, &outlook).map(drop));
    if stand_ins != Some(Verdict::Found(())) {
        let nobody: Selection = smallvec![0; request.offers.len()];
        let selection = request.preferred.as_ref().unwrap_or(&nobody);
        let in_cluster = quota_reasons(state, request, selection, &mut waiting.reasons);
        nodes::reasons(state, request, selection, in_cluster, &outlook, &mut waiting.reasons);
    }
    let gave_up = stand_ins == Some(Verdict::Unknown)
        || (!is_barred && state.store.groups[request.group].gave_up_evicting);
    if gave_up && !waiting.reasons.is_empty() && !waiting.reasons.contains(&Reason::SearchLimit {})
    {
        waiting.reasons.push(Reason::SearchLimit {});
    }
    match waiting.reasons.is_empty() {
        true => waiting.reasons.push(Reason::AwaitingCycle {}),
        false => {
            waiting.never_fits = stand_ins != Some(Verdict::Found(()))
                && hopeless::never_fits(state, request, smallest)
        }
    }
    waiting
}

fn reservation(state: &State, group: GroupId) -> Option<Reservation> {
    let claim = state.reserved.claim_of(group)?;
    let nodes = claim.nodes.iter().map(|node| state.store.nodes[*node].name.clone());
    Some(Reservation { nodes: nodes.collect(), expected_start: claim.expected_start })
}

/// Adds the queues' reasons. Returns what it needs of the cluster as a whole, and what of that is
/// short.
fn quota_reasons(
    state: &mut State,
    request: &Request,
    selection: &Selection,
    reasons: &mut Vec<Reason>,
) -> Option<(Sum, Sum)> {
    let group = &state.store.groups[request.group];
    if !state.quota.can_object(group.queue) && group.min_resources().is_none() {
        return None;
    }
    let (ask, mut objections) = (request.ask(state, selection, View::Now), Vec::new());
    object(state, &ask, View::Now, |objection| objections.push(objection));
    let (store, mut in_cluster) = (&state.store, None);
    for objection in objections {
        reasons.push(match objection {
            Objection::GroupLimit(queue, limit) => {
                Reason::QueueGroupLimit { queue: store.queues[queue].name.clone(), limit }
            }
            Objection::Capability(queue, excess) => Reason::QueueCapability {
                queue: store.queues[queue].name.clone(),
                shortfall: store.columns.resources(&excess),
            },
            Objection::Guaranteed(kept) => {
                Reason::GuaranteedToOthers { shortfall: store.columns.resources(&kept) }
            }
            Objection::Cluster(short) => {
                in_cluster = Some((ask.amount.clone(), short));
                continue;
            }
        });
    }
    in_cluster
}
