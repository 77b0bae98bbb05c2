//! Where a group stands, and why it waits.

use std::cmp::Reverse;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::admit::Request;
use crate::diagnose::{Smallest, diagnose};
use crate::evict::Rights;
use crate::ids::{GroupId, QueueId, Sum};
use crate::state::{Bearer, State};
use crate::store::{Roster, Status, pod_request};
use crate::{GroupPhase, GroupStatus, Protection, Reason, Waiting};

/// What one round of questions about groups shares.
#[derive(Default)]
pub(crate) struct Round {
    /// What protects running pods from like claimants.
    protections: HashMap<(QueueId, Option<i32>, bool, bool), Vec<Protection>>,
    request: Request,
    smallest: Smallest,
}

impl State {
    pub(crate) fn waiting(&mut self, group: GroupId, round: &mut Round) -> Waiting {
        self.waiting_as(group, self.bearer(group), round)
    }

    pub(super) fn waiting_as(
        &mut self,
        group: GroupId,
        bearer: Option<Bearer>,
        round: &mut Round,
    ) -> Waiting {
        let Round { protections: known, request, smallest } = round;
        request.read(self, group);
        let mut waiting = diagnose(self, request, bearer, smallest);
        let is_refused = !matches!(
            waiting.reasons[..],
            [Reason::WaitingForRelease {} | Reason::AwaitingCycle {}]
        );
        if self.config.evicts() && is_refused && !waiting.never_fits && !request.is_barred(self) {
            let rights = Rights::of(self, request);
            waiting
                .protections
                .clone_from(known.entry(rights.key()).or_insert_with(|| rights.protections(self)));
        }
        waiting
    }

    pub(crate) fn group_status(&mut self, id: GroupId, round: &mut Round) -> GroupStatus {
        let standing = self.store.groups[id].standing;
        let waiting = standing.below_minimum.then(|| self.waiting(id, round));
        let (store, group, roster) =
            (&self.store, &self.store.groups[id], Roster::of(&self.store, id));
        let minimums = Roster::task_names(group).zip(&roster.tasks);
        let mut least = self.request_of_minimum(id, &roster);
        group.min_resources().into_iter().for_each(|stated| least.raise_to(&stated.wide()));
        GroupStatus {
            name: group.name.clone(),
            queue: store.queues[group.queue].name.clone(),
            priority: standing.priority,
            phase: if standing.below_minimum { GroupPhase::Pending } else { GroupPhase::Running },
            min_member: roster.minimum.total,
            min_task_member: minimums
                .filter_map(|(name, facts)| Some((name.clone(), facts.minimum?)))
                .collect(),
            min_resources: store.columns.resources(&least),
            placed: roster.placed_total(),
            pending: store.cohorts_of(id).map(|cohort| cohort.count_if(Status::is_waiting)).sum(),
            allocated: store.columns.resources(&store.request_of(id, Status::is_bound)),
            blocked_since: group.blocked_since.filter(|_| standing.below_minimum),
            waiting,
        }
    }

    /// What the pods that make up a group's minimum ask for.
    fn request_of_minimum(&self, id: GroupId, roster: &Roster) -> Sum {
        let store = &self.store;
        // Each batch is the key of its order, its task, how many pods it has, and what each asks
        // for.
        let mut batches = SmallVec::<[_; 2]>::new();
        if let Some(details) = store.groups[id].job() {
            for (at, task) in details.job.tasks.iter().enumerate() {
                let each = pod_request(store.columns.known_row(&task.spec.request));
                batches.push(((Reverse(task.spec.priority), None), at, task.replicas, each));
            }
        } else {
            for (seat, cohort) in
                roster.seats.iter().map(|seat| (seat, &store.cohorts[seat.cohort]))
            {
                let first = cohort
                    .pods
                    .iter()
                    .map(|&pod| store.pods[pod].order())
                    .take_while(|_| roster.seats.len() > 1)
                    .min();

                batches.push((
                    (Reverse(cohort.spec.priority), Some((&cohort.task, first))),
                    seat.task,
                    cohort.existing(),
                    cohort.request.clone(),
                ));
            }
        }
        batches.sort_by_key(|batch| batch.0);
        let mut members: SmallVec<[_; 4]> =
            batches.iter().map(|batch| (batch.1, batch.2)).collect();
        roster.minimum.pick_members(&roster.tasks, &mut members);
        let mut sum = Sum::default();
        batches.iter().zip(members).for_each(|(batch, (_, pods))| sum.add_rows(&batch.3, pods));
        sum
    }
}
