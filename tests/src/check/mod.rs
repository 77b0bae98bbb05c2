//! What must be true after every cycle, judged from the host's own books.

mod accounts;
mod evictions;
mod plan;
mod waits;

pub(crate) use accounts::{accounts, shares};
pub(crate) use evictions::evictions;
pub(crate) use plan::plan;
pub(crate) use waits::waits;
