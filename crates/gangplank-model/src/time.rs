//! Wall-clock time as a value that the host passes in.

use std::fmt;
use std::num::NonZeroU64;
use std::ops::{Add, Sub};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// A moment, in milliseconds since the Unix epoch. Arithmetic saturates.
///
/// ```
/// # use gangplank_model::Time;
/// # use std::time::Duration;
/// assert_eq!(Time::from_secs(60) + Duration::from_secs(30), Time::from_secs(90));
/// assert_eq!(Time::MIN - Duration::from_secs(1), Time::MIN);
/// let now = Time::from(std::time::SystemTime::now());
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "Millis", into = "Millis")]
// Counted from just before the earliest moment, so that an `Option` of it is one word.
pub struct Time(NonZeroU64);

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Millis(i64);

impl Time {
    /// The earliest moment.
    pub const MIN: Self = Self(NonZeroU64::MIN);
    /// The latest moment.
    pub const MAX: Self = Self(NonZeroU64::MAX);

    /// This many seconds after the epoch.
    pub const fn from_secs(seconds: i64) -> Self {
        Self::from_millis(seconds.saturating_mul(1000))
    }

    /// This many milliseconds after the epoch.
    pub const fn from_millis(milliseconds: i64) -> Self {
        match NonZeroU64::new(milliseconds.abs_diff(i64::MIN)) {
            Some(count) => Self(count),
            None => Self::MIN,
        }
    }

    /// Milliseconds since the epoch.
    pub const fn as_millis(self) -> i64 {
        i64::MIN.saturating_add_unsigned(self.0.get())
    }

    /// How long after `earlier` this is; zero if it is not after.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.get().saturating_sub(earlier.0.get()))
    }
}

impl Default for Time {
    /// The epoch.
    fn default() -> Self {
        Self::from_millis(0)
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Time").field(&self.as_millis()).finish()
    }
}

impl From<Millis> for Time {
    fn from(Millis(milliseconds): Millis) -> Self {
        Self::from_millis(milliseconds)
    }
}

impl From<Time> for Millis {
    fn from(time: Time) -> Self {
        Self(time.as_millis())
    }
}

fn millis(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        Self::from_millis(self.as_millis().saturating_add(millis(duration)))
    }
}

impl Sub<Duration> for Time {
    type Output = Self;

    fn sub(self, duration: Duration) -> Self {
        Self::from_millis(self.as_millis().saturating_sub(millis(duration)))
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        match time.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(after) => Self::from_millis(millis(after)),
            Err(before) => Self::from_millis(millis(before.duration()).saturating_neg()),
        }
    }
}
