//! What the scheduler tells its host: owned, serialisable values in the host's names.

mod plan;
mod reason;
mod status;
mod wording;

pub use plan::{Binding, Eviction, EvictionCause, Plan, Start, StartKind};
pub use reason::{Protection, Reason, ReasonCode, RuleKind, Waiting};
pub use status::{
    Forecast, GroupPhase, GroupStatus, NodeStatus, QueueCondition, QueueStatus, Reservation,
    StatusChange,
};
pub(crate) use wording::join;
