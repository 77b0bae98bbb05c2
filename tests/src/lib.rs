//! An independent check of the allocator, shared by its tests and its fuzz target.
//!
//! A [`Host`](host::Host) keeps its own record of a cluster, tells a scheduler of each event, and
//! holds every plan against the [`reference`](mod@reference): the rules written as plainly as
//! possible, with no index and no cache. [`hostile`] drives a scheduler with arbitrary calls.

/// Fails the property with a message unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

/// Fails the property unless two values are equal, and shows both.
#[macro_export]
macro_rules! ensure_eq {
    ($left:expr, $right:expr, $($message:tt)+) => {
        let (left, right) = (&$left, &$right);
        $crate::ensure!(left == right, "{}:\n  {left:?}\n  {right:?}", format!($($message)+));
    };
}

mod check;
pub mod generate;
pub mod harness;
pub mod host;
pub mod hostile;
pub mod reference;
