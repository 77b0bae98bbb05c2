//! Changes to pods that the queues have yet to hear of.
//!
//! Like pods come and move in runs, so a run is entered in the queue tree once.

use super::State;
use crate::ids::CohortId;
use crate::quota::Entry;
use crate::store::Status;

/// Invariant: it is empty after [`State::settle`], and when its cohort goes or changes its queue.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Unposted {
    cohort: CohortId,
    by_entry: [i32; Entry::ALL.len()],
}

impl State {
    #[inline]
    pub(super) fn post_to_queues(&mut self, cohort: CohortId, status: Status, pods: i32) {
        let Some(entry) = Entry::of(status) else { return };
        if self.unposted.cohort != cohort {
            self.flush_to_queues();
            self.unposted.cohort = cohort;
        }
        let unposted = &mut self.unposted.by_entry[entry as usize];
        *unposted = unposted.saturating_add(pods);
    }

    #[inline]
    pub(super) fn flush_to_queues(&mut self) {
        if self.unposted.by_entry != Unposted::default().by_entry {
            self.enter_unposted();
        }
    }

    fn enter_unposted(&mut self) {
        let by_entry = std::mem::take(&mut self.unposted.by_entry);
        let cohort = &self.store.cohorts[self.unposted.cohort];
        let Some(group) = cohort.group else { return };
        self.quota.post(self.store.groups[group].queue, |account| {
            for (entry, pods) in Entry::ALL.into_iter().zip(by_entry) {
                if pods != 0 {
                    account.post_pods(entry, &cohort.request, pods.unsigned_abs(), pods > 0);
                }
            }
        });
    }
}
