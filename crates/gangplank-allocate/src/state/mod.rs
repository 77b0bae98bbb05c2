//! Owns the store, the indexes and the accounts, and keeps them in step.
//!
//! Every change of a pod's status or node goes through [`State::move_pods`], for events, plans
//! and trials alike.

mod audit;
mod budgets;
mod groups;
mod hooks;
mod nodes;
mod outbox;
mod pods;
mod queues;
mod reserved;
mod standing;
mod timers;
mod unposted;

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use budgets::Charges;
use gangplank_model::{Name, Time};
pub(crate) use hooks::{Hooks, Loan};
pub(crate) use pods::NewPod;
pub(crate) use reserved::{Bearer, Claim, Reserved, Streak};
pub(crate) use timers::{Bar, Timers};

use crate::ids::{CohortId, GroupId, NodeId};
use crate::index::Index;
use crate::quota::{Quota, Uncovered};
use crate::store::{Store, View};
use crate::{Config, Plan};

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub config: Config,
    pub store: Store,
    pub index: Index,
    pub quota: Quota,
    pub hooks: Hooks,
    pub reserved: Reserved,
    pub timers: Timers,
    /// By the name of the disruption budget.
    pub charges: BTreeMap<Name, Charges>,
    pub news: News,
    /// The time of the last cycle, which never goes back.
    pub now: Option<Time>,
    /// The incarnation that the next plan gives to jobs' pods, less one.
    pub attempt: u64,
    /// What the next plan has to say so far.
    pub plan: Plan,
    uncovered: BTreeMap<GroupId, Uncovered>,
    /// Nodes with GPU pods whose devices may only be assumed.
    unpinned: BTreeSet<NodeId>,
    /// The cohort that took the last pod, which the next is likely to join.
    last_cohort: CohortId,
    leaving_pods: usize,
    unposted: unposted::Unposted,
}

/// What has happened since the agenda last looked.
#[derive(Clone, Debug, Default)]
pub(crate) struct News {
    /// Whether a cycle might decide anything.
    pub any: bool,
    /// Whether something changed that bears on every waiting group.
    pub for_all: bool,
    /// Whether other schedulers' pods gave up room.
    pub foreign_left: bool,
    /// Nodes that gained room, unless there are more than [`Self::MOST_FREED`].
    pub freed: Vec<NodeId>,
    /// Groups that lost a pod.
    pub bereft: Vec<GroupId>,
    pub unseated: Vec<GroupId>,
    unsettled: Vec<GroupId>,
}

impl News {
    pub(crate) const MOST_FREED: usize = 32;

    pub(crate) fn shrink_to(&mut self, capacity: usize) {
        self.unseated.shrink_to(capacity);
        self.unsettled.shrink_to(capacity);
    }

    #[inline]
    pub(crate) fn node_freed(&mut self, node: NodeId) {
        if self.freed.len() <= Self::MOST_FREED && !self.freed.contains(&node) {
            self.freed.push(node);
        }
    }
}

impl State {
    pub(crate) fn new(config: Config) -> Self {
        Self { config, ..Self::default() }
    }

    /// Brings everything that is derived up to date, as deciding and answering need.
    #[inline]
    pub(crate) fn refresh(&mut self) {
        self.settle();
        if self.index.refresh(&mut self.store) {
            self.reserved.rank_nodes(&self.store, self.index.layout.nodes.len());
        }
        self.index.note_revisions(self.hooks.revisions());
        self.quota.refresh(&self.store);
        self.quota.refresh_deserved(&self.store);
    }

    /// Whether any pod is on its way out, so that the views `Now` and `Later` differ.
    #[inline]
    pub(crate) fn has_leaving_pods(&self) -> bool {
        self.leaving_pods > 0
    }

    /// The roomier of the views `Now` and `Later`.
    #[inline]
    pub(crate) fn roomiest_view(&self) -> View {
        if self.has_leaving_pods() { View::Later } else { View::Now }
    }
}
