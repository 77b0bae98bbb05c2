//! The calls that ask a scheduler where things stand.

use gangplank_model::Pod;

use super::{Core, Scheduler};
use crate::ids::GroupId;
use crate::queries::Round;
use crate::state::State;
use crate::store::Status;
use crate::{Binding, Forecast, GroupStatus, NodeStatus, QueueStatus, StatusChange, Waiting};

/// Queries. They see every event so far, and change no later plan. Lists are by name.
impl Scheduler {
    pub(crate) fn ask_about<R>(
        &self,
        group: &str,
        question: impl FnOnce(&mut State, GroupId) -> R,
    ) -> Option<R> {
        self.ask(|state| {
            let id = state
                .store
                .groups
                .find(group)
                .filter(|&id| !state.store.groups[id].is_forgotten())?;
            Some(question(state, id))
        })
    }

    /// Every group that is below its minimum, with all that blocks it.
    pub fn waiting(&self) -> Vec<Waiting> {
        self.ask(|state| {
            let (groups, mut round) =
                (state.store.groups.sorted(|g| g.standing.below_minimum), Round::default());
            groups.into_iter().map(|group| state.waiting(group, &mut round)).collect()
        })
    }

    /// One job or pod group.
    pub fn group(&self, name: &str) -> Option<GroupStatus> {
        self.ask_about(name, |state, group| state.group_status(group, &mut Round::default()))
    }

    /// Every job and pod group, and every group that only pods name.
    pub fn groups(&self) -> Vec<GroupStatus> {
        self.ask(|state| {
            let (groups, mut round) =
                (state.store.groups.sorted(|g| !g.is_forgotten()), Round::default());
            groups.into_iter().map(|group| state.group_status(group, &mut round)).collect()
        })
    }

    /// One queue.
    pub fn queue(&self, name: &str) -> Option<QueueStatus> {
        self.ask(|state| state.queue_status(state.store.queues.find(name)?))
    }

    /// Every queue.
    pub fn queues(&self) -> Vec<QueueStatus> {
        self.ask(|state| {
            state
                .store
                .queues
                .sorted(|_| true)
                .into_iter()
                .filter_map(|id| state.queue_status(id))
                .collect()
        })
    }

    /// One node.
    pub fn node(&self, name: &str) -> Option<NodeStatus> {
        self.ask(|state| state.node_status(state.store.nodes.find(name)?))
    }

    /// Every node.
    pub fn nodes(&self) -> Vec<NodeStatus> {
        self.ask(|state| {
            state
                .index
                .layout
                .nodes
                .clone()
                .into_iter()
                .filter_map(|id| state.node_status(id))
                .collect()
        })
    }

    /// A group's pods as the scheduler now sees them, by task and index.
    pub fn pods(&self, group: &str) -> Vec<Pod> {
        let state = &self.lock().state;
        let mut pods = state
            .store
            .groups
            .find(group)
            .map(|id| state.store.pods_of(id, |_| true))
            .unwrap_or_default();
        state.store.sort_pods(&mut pods);
        pods.into_iter().map(|pod| state.pod(pod)).collect()
    }

    /// Every nomination that stands, by group.
    pub fn nominations(&self) -> Vec<Binding> {
        self.ask(|State { store, .. }| {
            let groups = store.groups.iter().filter(|(_, group)| group.standing.has_nominations);
            let pods = groups
                .flat_map(|(group, _)| store.pods_of(group, |status| status == Status::Nominated));
            let mut nominations: Vec<_> = pods.filter_map(|pod| store.binding(pod)).collect();
            nominations.sort_by(|a, b| a.order().cmp(&b.order()));
            nominations
        })
    }

    /// What has changed since the last call in why groups wait, and in queues' conditions.
    ///
    /// Each change is given once. After any event or plan, this costs as much as
    /// [`waiting`](Self::waiting).
    pub fn status_changes(&mut self) -> Vec<StatusChange> {
        let Core { state, told, .. } = self.core();
        if told.is_current && !state.hooks.are_revised() {
            return Vec::new();
        }
        state.refresh();
        told.changes(state)
    }

    /// What a group would get if it were first in line now.
    ///
    /// ```
    /// # use gangplank_allocate::{Forecast, Scheduler};
    /// # use gangplank_model::{Job, Node, Task};
    /// # let mut scheduler = Scheduler::default();
    /// # scheduler.upsert_node(&Node::new("n1", "cpu=8".parse()?))?;
    /// let job = Job::new("a").task(Task::new("worker", 2, "cpu=4".parse()?));
    /// let forecast = scheduler.what_if(|copy| copy.submit(&job).map(|()| copy.forecast("a")))?;
    /// assert!(matches!(forecast, Some(Forecast::Starts(bindings)) if bindings[0].node == "n1"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn forecast(&self, group: &str) -> Option<Forecast> {
        self.ask_about(group, State::forecast)
    }
}
