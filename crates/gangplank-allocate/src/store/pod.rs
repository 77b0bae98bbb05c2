//! Pods, and the cohorts that hold what like pods share.

use std::sync::Arc;

use gangplank_model::{DeviceSet, Incarnation, Name, PodSpec};
use smallvec::SmallVec;

use crate::ids::{CohortId, Column, FilterId, GroupId, HasName, NodeId, PodId, Row};

/// How far a pod has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Status {
    Gated,
    Pending,
    Nominated,
    Bound,
    Running,
    /// Told to stop. It holds its room, and others may wait for that.
    Leaving,
    /// Told to stop, but nobody waits for it: that was too long ago, or its job restarts.
    Stuck,
    Succeeded,
    Failed,
}

/// How a pod weighs on its node and its queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hold {
    Staying,
    Leaving,
    Nominated,
}

impl Status {
    pub(crate) const ALL: [Self; 9] = {
        use Status::*;
        [Gated, Pending, Nominated, Bound, Running, Leaving, Stuck, Succeeded, Failed]
    };

    /// `None` if it has no node.
    #[inline]
    pub(crate) fn hold(self) -> Option<Hold> {
        match self {
            Self::Bound | Self::Running | Self::Stuck => Some(Hold::Staying),
            Self::Leaving => Some(Hold::Leaving),
            Self::Nominated => Some(Hold::Nominated),
            Self::Gated | Self::Pending | Self::Succeeded | Self::Failed => None,
        }
    }

    /// Bound, and not told to stop.
    #[inline]
    pub(crate) fn is_active(self) -> bool {
        matches!(self, Self::Bound | Self::Running)
    }

    #[inline]
    pub(crate) fn is_terminating(self) -> bool {
        matches!(self, Self::Leaving | Self::Stuck)
    }

    #[inline]
    pub(crate) fn is_bound(self) -> bool {
        self.is_active() || self.is_terminating()
    }

    /// Whether it counts toward its group's minimum.
    #[inline]
    pub(crate) fn is_placed(self) -> bool {
        self.is_active() || self == Self::Succeeded
    }

    /// Whether it is still to be bound.
    #[inline]
    pub(crate) fn is_waiting(self) -> bool {
        matches!(self, Self::Pending | Self::Nominated)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct PodSlot {
    pub name: Name,
    pub incarnation: Incarnation,
    pub devices: DeviceSet,
    pub cohort: CohortId,
    pub index: u32,
    /// Set exactly when its status has a hold.
    pub node: Option<NodeId>,
    pub position_in_cohort: u32,
    pub position_on_node: u32,
    pub status: Status,
    /// Whether it ran before it was told to stop.
    pub ran: bool,
    /// Whether it was bound by the cycle that is under way.
    pub just_bound: bool,
    /// Whether the scheduler created it for a job.
    pub is_owned: bool,
    /// Whether it failed only because its node was removed, which the host may yet take back.
    pub is_orphaned: bool,
}

impl PodSlot {
    /// The order in which a task's pods are taken. Length first puts `w-2` before `w-10`.
    #[inline]
    pub(crate) fn order(&self) -> (u32, usize, &str) {
        (self.index, self.name.len(), &self.name)
    }
}

impl HasName for PodSlot {
    #[inline]
    fn name(&self) -> &Name {
        &self.name
    }
}

/// Pods of one group and task with one spec. Equal pods may lie in several cohorts.
#[derive(Clone, Debug)]
pub(crate) struct Cohort {
    /// `None` for another scheduler's pod.
    pub group: Option<GroupId>,
    pub position_in_group: u32,
    pub task: Name,
    /// Which of a job task's partitions, or 0.
    pub partition: u32,
    pub spec: Arc<PodSpec>,
    /// The spec's request, with one `pods`.
    pub request: Row,
    pub filter: FilterId,
    /// Whether the spec has a need that cannot be honoured. It saves reading the spec at every
    /// turn.
    pub is_unsupported: bool,
    pub counts: Counts,
    pub pods: SmallVec<[PodId; 4]>,
    /// If `pods` is known to be in order, a position before which none is pending.
    pub first_pending: Option<u32>,
}

/// What a spec asks for, with the place of the pod itself.
#[inline]
pub(crate) fn pod_request(mut request: Row) -> Row {
    request.set(Column::PODS, request.get(Column::PODS).saturating_add(1));
    request
}

impl Cohort {
    #[inline]
    pub(crate) fn count(&self, status: Status) -> u32 {
        self.counts.0[status as usize]
    }

    #[inline(always)]
    pub(crate) fn count_if(&self, keep: impl Fn(Status) -> bool) -> u32 {
        self.counts.of(keep)
    }

    /// Its pods that have neither failed nor been told to stop.
    #[inline]
    pub(crate) fn existing(&self) -> u32 {
        self.count_if(|status| status != Status::Failed && !status.is_terminating())
    }
}

/// How many pods have each status.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts([u32; Status::ALL.len()]);

impl Counts {
    #[inline(always)]
    pub(crate) fn of(&self, keep: impl Fn(Status) -> bool) -> u32 {
        Status::ALL
            .into_iter()
            .zip(self.0)
            .map(|(status, n)| if keep(status) { n } else { 0 })
            .sum()
    }

    #[inline]
    pub(crate) fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at].saturating_add(other.0[at])))
    }

    #[inline]
    pub(crate) fn change(&mut self, status: Status, pods: i32) {
        self.0[status as usize] = self.0[status as usize].saturating_add_signed(pods);
    }
}
