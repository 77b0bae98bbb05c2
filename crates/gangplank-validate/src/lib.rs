//! Checks jobs and queues, and resolves their minimums.

mod minimum;

pub use minimum::{Minimum, Progress, Source, Stages, TaskFacts};
