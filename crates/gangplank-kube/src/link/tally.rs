//! What only a group's pods can tell: how many it has, when it started and how long it may run.

use std::time::Duration;

use gangplank_model::{Name, PodPhase, Terms, Time};

use crate::object::PodObject;

#[derive(Default)]
pub(super) struct Tally {
    pub(super) members: u32,
    /// Why a member was set aside.
    pub(super) spoiled: Option<Name>,
    longest_deadline: Option<Duration>,
    lacks_deadline: bool,
    starts: Option<[Time; 2]>,
}

impl Tally {
    pub(super) fn count(&mut self, object: &PodObject) {
        self.members = self.members.saturating_add((object.pod.phase != PodPhase::Failed).into());
        if !object.has_ended() {
            self.longest_deadline = self.longest_deadline.max(object.deadline);
            self.lacks_deadline |= object.deadline.is_none();
        }
        if let Some(time) = object.started.filter(|_| !object.has_ended()) {
            let [first, last] = self.starts.unwrap_or([time; 2]);
            self.starts = Some([first.min(time), last.max(time)]);
        }
    }

    /// An estimate counts from the first pod's start, and deadlines from the last one's.
    pub(super) fn apply(&self, terms: &mut Terms, in_one_stage: bool) {
        let deadline = self.longest_deadline.filter(|_| in_one_stage && !self.lacks_deadline);
        let by_deadline =
            deadline.is_some() && terms.run_time.is_none_or(|time| Some(time) > deadline);
        terms.started =
            self.starts.map(|starts| starts[usize::from(by_deadline)]).or(terms.started);
        if by_deadline {
            terms.run_time = deadline;
        }
    }
}
