//! The scheduling rules, written plainly: scans and exhaustive search, for small clusters only.

mod cycle;
mod filter;
mod minimum;
mod quota;
mod search;
mod vector;
mod victims;
mod world;

pub use filter::Scope;
pub(crate) use filter::may_use;
pub use vector::Vector;
pub(crate) use vector::{RESOURCES, occupied_by, request_of};
pub use world::{Gang, World};
pub(crate) use world::{PART_LABEL, holds, is_live, is_waiting};

/// What each queue deserves, as the scheduler reports it. It is checked on its own, so that the
/// order does not hang on how a split is rounded.
pub type Deserved =
    std::collections::BTreeMap<gangplank_model::Name, gangplank_resource::Resources>;
