//! Runs a property on many seeds, and shrinks what fails.

mod dice;
mod runner;
mod story;

pub use dice::Dice;
pub(crate) use runner::skip_case;
pub use runner::{check, check_tape};
pub use story::note;

/// `Err` says which rule was broken. Up to the first colon, it names the kind of failure.
pub type Verdict = Result<(), String>;
