//! What runs out with time. An event has no time of its own, so the next cycle starts each clock.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use gangplank_model::{Name, Time};
use serde::{Deserialize, Serialize};

use super::State;
use crate::ids::{GroupId, Id, PodId};
use crate::store::Status;

/// A node that a group may not use for a while.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Bar {
    pub node: Name,
    pub lasts: Duration,
    pub until: Option<Time>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Timers {
    /// For a leaving pod, when nobody waits for it any more. For a running one, when it may be
    /// evicted again after a refusal.
    pub pods: BTreeMap<PodId, Option<Time>>,
    /// The same by time, those that have not started first.
    order: BTreeSet<(Option<Time>, PodId)>,
    /// The same by id, which the search for victims asks of every pod.
    is_timed: Vec<bool>,
    pub bars: BTreeMap<GroupId, Vec<Bar>>,
}

impl Timers {
    /// Stops a pod's clock, and lets the next cycle start a new one if it `runs`.
    #[inline]
    pub(crate) fn restart(&mut self, pod: PodId, runs: bool) {
        if let Some(end) = self.pods.remove(&pod) {
            self.order.remove(&(end, pod));
            self.is_timed[pod.index()] = false;
        }
        if runs {
            self.set(pod, None);
        }
    }

    pub(crate) fn set(&mut self, pod: PodId, end: Option<Time>) {
        if let Some(old) = self.pods.insert(pod, end) {
            self.order.remove(&(old, pod));
        }
        self.order.insert((end, pod));
        self.is_timed.resize(self.is_timed.len().max(pod.index() + 1), false);
        self.is_timed[pod.index()] = true;
    }

    #[inline]
    pub(crate) fn is_timed(&self, pod: PodId) -> bool {
        self.is_timed.get(pod.index()) == Some(&true)
    }

    /// When the first clock runs out.
    #[inline]
    pub(crate) fn next(&self) -> Option<Time> {
        let bars = self.bars.values().flatten().map(|bar| bar.until);
        let ends = self.order.first().map(|entry| entry.0).into_iter().chain(bars);
        ends.map(|end| end.unwrap_or(Time::MIN)).min()
    }
}

impl State {
    /// Starts the new clocks, and acts on those that have run out.
    pub(crate) fn run_timers(&mut self, now: Time) {
        while let Some(&(end, pod)) = self.timers.order.first().filter(|first| first.0 <= Some(now))
        {
            match (end, self.store.pods[pod].status) {
                (None, _) => self.timers.set(pod, Some(now + self.config.release_timeout)),
                (_, Status::Leaving) => {
                    self.set_status(pod, Status::Stuck, self.store.pods[pod].node)
                }
                (_, status) if status.is_active() => self.forget_refusal(pod),
                _ => self.timers.restart(pod, false),
            }
        }
        self.timers.bars.retain(|_, bars| {
            bars.retain_mut(|bar| *bar.until.get_or_insert(now + bar.lasts) > now);
            !bars.is_empty()
        });
    }

    /// Starts the clocks of the pods that a cycle evicted. None runs out in that cycle.
    pub(crate) fn start_timers(&mut self, now: Time) {
        while let Some(&(None, pod)) = self.timers.order.first() {
            self.timers.set(pod, Some(now + self.config.release_timeout));
        }
    }
}
