//! Dense numbers for the host's names, so that deciding hashes and compares no text.

mod classes;
mod columns;
mod few;
mod named;
mod slots;
mod vector;

pub(crate) use classes::classify;
pub(crate) use columns::{Column, Columns, MAX_COLUMNS};
pub(crate) use few::{append, few};
pub(crate) use named::{HasName, Named};
pub(crate) use slots::{Id, Slots};
pub(crate) use vector::{Row, Sum, narrow, product};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(u32);

        impl Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

// Slots are reused and follow the order of arrival, so only a `Rank` may break a tie.
ids! {
    /// A node's slot.
    NodeId;
    /// A pod's slot.
    PodId;
    /// The slot of some like pods of one group.
    CohortId;
    /// A group's slot.
    GroupId;
    /// A queue's slot.
    QueueId;
    /// The slot of one set of node rules.
    FilterId;
    /// The slot of one count of pods by domain.
    WatchId;
    /// The slot of some sleeping groups that lack much the same.
    LaneId;
    /// The slot of one class of pods that the host's filters judge alike.
    VetoId;
    /// A node's position by name, valid until the nodes change.
    Rank;
}

impl QueueId {
    pub(crate) const ROOT: Self = Self(0);
    pub(crate) const DEFAULT: Self = Self(1);
    /// Where the pods of a group that was never given are counted.
    pub(crate) const UNKNOWN: Self = Self(2);
}
