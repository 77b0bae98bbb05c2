//! Changes that the host has to be told of in the next plan.

use super::State;
use crate::ids::{GroupId, NodeId, PodId};
use crate::store::{Roster, Status};
use crate::{Binding, Eviction, EvictionCause};

impl State {
    /// Stops a pod for its own job's sake.
    pub(crate) fn evict(&mut self, pod: PodId, cause: EvictionCause) {
        self.set_status(pod, Status::Leaving, self.store.pods[pod].node);
        self.plan.evictions.extend(self.store.binding(pod).map(|victim| Eviction {
            victim,
            cause,
            claimant: None,
        }));
    }

    /// Notes what is lost if a pod is about to lose its node.
    pub(crate) fn note_loss(&mut self, pod: PodId) {
        match (self.store.pods[pod].status, self.store.cohort_of(pod).group) {
            (Status::Nominated, _) => self.plan.withdrawn.extend(self.store.binding(pod)),
            (Status::Bound | Status::Running, Some(group)) => self.note_bereft(group),
            _ => {}
        }
    }

    pub(crate) fn note_bereft(&mut self, group: GroupId) {
        if !std::mem::replace(&mut self.store.groups[group].lost_a_pod, true) {
            self.news.bereft.push(group);
        }
    }

    /// Makes a group's nominated pods pending, and returns where they were.
    pub(crate) fn lift_nominations(&mut self, group: GroupId) -> Vec<(PodId, NodeId, Binding)> {
        let pods = self.store.pods_of(group, |status| status == Status::Nominated);
        let promise =
            |pod: PodId| Some((pod, self.store.pods[pod].node?, self.store.binding(pod)?));
        let promised: Vec<_> = pods.into_iter().filter_map(promise).collect();
        promised.iter().for_each(|&(pod, ..)| self.move_pods(&[pod], Status::Pending, None));
        self.settle();
        promised
    }

    /// Whether all that a running job lacks is tasks that have yet to begin.
    pub(crate) fn is_next_stage(&self, group: GroupId) -> bool {
        let Some(details) = self.store.groups[group].job() else { return false };
        let roster = Roster::of(&self.store, group);
        let owed = roster.owed().tasks;
        let mut lacking =
            details.job.tasks.iter().enumerate().filter(|&(at, _)| owed[at] > 0).peekable();
        lacking.peek().is_some()
            && lacking.all(|(at, task)| roster.placed[at] == 0 && !task.depends_on.is_empty())
    }
}
