//! What stops a group before any amount is looked at.

use gangplank_model::Blocker;

use super::Request;
use crate::Reason;
use crate::state::State;
use crate::store::{Kind, Roster};

impl Request {
    /// Whether something other than quota and nodes keeps all of its pods from being placed.
    #[inline]
    pub(crate) fn is_barred(&self, state: &State) -> bool {
        let group = &state.store.groups[self.group];
        group.kind == Kind::Missing
            || self.preferred.is_none()
            || !state.quota.branch(group.queue).barriers.is_empty()
            || group.says(|terms| terms.blocker.is_some())
            || self.unsupported_need(state).is_some()
    }

    /// The same, as reasons.
    pub(crate) fn barriers(&self, state: &State) -> Vec<Reason> {
        let group = &state.store.groups[self.group];
        if group.kind == Kind::Missing {
            return vec![Reason::GroupNotFound {}];
        }
        let mut reasons = Vec::new();
        match group.details.as_ref().and_then(|details| details.terms.blocker.clone()) {
            Some(Blocker::Invalid(detail)) => return vec![Reason::Invalid { detail }],
            Some(Blocker::Unsupported(need)) => reasons.push(Reason::Unsupported { need }),
            _ => reasons.extend(
                self.unsupported_need(state).map(|need| Reason::Unsupported { need: need.clone() }),
            ),
        }
        reasons.extend(state.quota.branch(group.queue).barriers.iter().cloned());
        if self.preferred.is_none() {
            reasons.push(self.missing_members(state));
        }
        reasons
    }

    #[inline]
    fn unsupported_need<'a>(&self, state: &'a State) -> Option<&'a gangplank_model::Name> {
        let cohorts = self.offers.iter().flat_map(|offer| &offer.cohorts);
        let unsupported =
            cohorts.map(|&id| &state.store.cohorts[id]).filter(|cohort| cohort.is_unsupported);
        unsupported.filter_map(|cohort| cohort.spec.unsupported.as_ref()).min()
    }

    /// The first minimum that the pods fall short of: the total, a task's, or a sub-group policy's.
    fn missing_members(&self, state: &State) -> Reason {
        let roster = &self.roster;
        let mut have = roster.placed.clone();
        self.offers.iter().for_each(|offer| have[offer.task] += offer.available);
        let (in_all, need) = (have.iter().sum(), roster.minimum.total);
        let mut whole = vec![0u32; roster.policies.len()];
        let mut stranded = 0;
        for part in &roster.parts {
            whole[part.policy] += u32::from(part.waiting >= part.lacking);
            stranded += if part.waiting < part.lacking { part.waiting } else { 0 };
        }
        let tasks = Roster::task_names(&state.store.groups[self.group]).enumerate();
        let of_tasks = tasks.map(|(at, name)| (Some(name), have[at], roster.task_minimum(at)));
        let of_policies = roster.policies.iter().zip(whole).map(|(policy, whole)| {
            (
                Some(&policy.name),
                whole.saturating_mul(policy.size),
                policy.min_parts.saturating_mul(policy.size),
            )
        });
        let short = [(None, in_all, need)]
            .into_iter()
            .chain(of_tasks)
            .chain(of_policies)
            .find(|(_, have, need)| have < need);
        // Otherwise the pods are there, but in sub-groups that cannot be whole.
        let (task, have, need) = short.unwrap_or((
            None,
            in_all.saturating_sub(stranded).min(need.saturating_sub(1)),
            need,
        ));
        Reason::NotEnoughMembers { task: task.cloned(), have, need }
    }
}
