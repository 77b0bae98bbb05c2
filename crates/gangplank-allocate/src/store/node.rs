//! A node, and what its pods hold.

use gangplank_model::{Name, Node};
use gangplank_resource::ResourceName;
use smallvec::SmallVec;

use super::Hold;
use crate::ids::{Column, Columns, HasName, PodId, Rank, Row, Sum};

/// Which pods are taken to hold their room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum View {
    /// All that are bound, and nominations as far as leaving pods do not already cover them.
    Now,
    /// Those that stay, and nominations.
    Later,
    /// Only other schedulers' pods.
    Empty,
}

impl View {
    pub(crate) const ALL: [Self; 3] = [Self::Now, Self::Later, Self::Empty];
}

#[derive(Clone, Debug, Default)]
pub(crate) struct NodeSlot {
    pub name: Name,
    /// `None` while it is only named by pods.
    pub node: Option<Node>,
    pub allocatable: Row,
    pub rank: Option<Rank>,
    /// Every pod with a hold here.
    pub pods: SmallVec<[PodId; 10]>,
    pub held: Held,
}

/// What a node's pods hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Held {
    staying: Sum,
    rare: Option<Box<RarelyHeld>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct RarelyHeld {
    leaving: Sum,
    nominated: Sum,
    /// Other schedulers' part of `staying`, and of `leaving`.
    foreign: [Sum; 2],
}

impl Held {
    #[inline]
    pub(crate) fn post(&mut self, hold: Hold, foreign: bool, each: &Row, count: u32, enters: bool) {
        match hold {
            Hold::Staying => &mut self.staying,
            Hold::Leaving => &mut self.rare.get_or_insert_default().leaving,
            Hold::Nominated => &mut self.rare.get_or_insert_default().nominated,
        }
        .post(each, count, enters);
        if foreign {
            let foreign = &mut self.rare.get_or_insert_default().foreign;
            foreign[usize::from(hold == Hold::Leaving)].post(each, count, enters);
        }
    }
}

impl PartialEq for Held {
    fn eq(&self, other: &Self) -> bool {
        let rare = |held: &Self| held.rare.clone().unwrap_or_default();
        self.staying == other.staying && rare(self) == rare(other)
    }
}

impl NodeSlot {
    /// As many pods as ids can number, which stands for no limit.
    const ANY_NUMBER_OF_PODS: u64 = u32::MAX as u64;

    #[inline]
    pub(crate) fn define(&mut self, node: &Node, columns: &mut Columns) {
        self.allocatable = columns.row(&node.allocatable);
        if node.allocatable.named(&ResourceName::PODS).is_none() {
            self.allocatable.set(Column::PODS, Self::ANY_NUMBER_OF_PODS);
        }
        self.node = Some(node.clone());
    }

    /// Whether it is ready and not cordoned.
    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.node.as_ref().is_some_and(|node| node.ready && !node.cordoned)
    }

    #[inline]
    pub(crate) fn free(&self, view: View) -> Row {
        let whole = self.allocatable.clone();
        match (view, &self.held.rare) {
            (View::Empty, None) => whole,
            (View::Empty, Some(rare)) => whole.less(&rare.foreign[0]),
            (_, None) => whole.less(&self.held.staying),
            (View::Later, Some(rare)) => whole.less(&self.held.staying).less(&rare.nominated),
            (View::Now, Some(rare)) => {
                let mut passing = rare.leaving.clone();
                passing.raise_to(&rare.nominated);
                whole.less(&self.held.staying).less(&passing)
            }
        }
    }

    /// How much must go, beyond the pods that are leaving, for `wanted` to be free.
    #[inline]
    pub(crate) fn short_later(&self, wanted: &Row) -> Sum {
        let mut short = Sum::default();
        wanted.for_each(|column, units| {
            let nominated = self.held.rare.as_ref().map_or(0, |rare| rare.nominated.get(column));
            let used = self.held.staying.get(column).saturating_add(nominated);
            let needed = used.saturating_add(units.into());
            short.set(column, needed.saturating_sub(self.allocatable.get(column).into()));
        });
        short
    }

    /// Its part of the cluster total.
    #[inline]
    pub(crate) fn offered(&self) -> Row {
        match (self.is_open(), &self.held.rare) {
            (false, _) => Row::default(),
            (true, None) => self.allocatable.clone(),
            (true, Some(rare)) => self.free(View::Empty).less(&rare.foreign[1]),
        }
    }
}

impl HasName for NodeSlot {
    #[inline]
    fn name(&self) -> &Name {
        &self.name
    }
}
