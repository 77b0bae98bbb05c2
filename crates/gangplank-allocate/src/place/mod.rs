//! Finds nodes for one gang, or proves that there are none. It changes nothing.
//!
//! The layers, outermost first: [`topology`] picks domains, [`search`] climbs from a greedy pass
//! to an exact one within them, and [`trial`] holds the tentative placements.

mod backtrack;
mod gauge;
mod greedy;
mod ranking;
mod rules;
mod search;
mod soonest;
mod stranded;
mod topology;
mod trial;
mod vetoes;

use gangplank_model::{DeviceSet, Topology};
pub(crate) use gauge::Gauge;
use smallvec::SmallVec;
pub(crate) use soonest::Way;
pub(crate) use trial::Trial;

use crate::RuleKind;
use crate::ids::{CohortId, GroupId, Rank};
use crate::index::Area;
use crate::pack::{Budget, Verdict};
use crate::state::{Bearer, State};
use crate::store::View;

/// Pods to place together.
#[derive(Clone, Debug)]
pub(crate) struct Gang {
    pub group: GroupId,
    pub shapes: SmallVec<[Shape; 2]>,
    pub confined: Option<Confinement>,
    /// The sub-groups that have a topology of their own.
    pub parts: Vec<Confinement>,
}

/// Some pods that are alike for placement.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// Any one of their cohorts.
    pub cohort: CohortId,
    pub count: u32,
    pub part: Option<usize>,
    /// The only nodes that they may use.
    pub area: Option<Area>,
}

/// A wish for one domain, which must hold the nodes that the pods already have.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Confinement {
    pub topology: Topology,
    pub anchors: Vec<Rank>,
}

/// Pods of one shape on one node. Where devices are named, it is one pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Take {
    pub shape: u32,
    pub rank: Rank,
    pub count: u32,
    pub devices: DeviceSet,
}

pub(crate) type Takes = SmallVec<[Take; 4]>;

/// The cluster as one question about a gang sees it.
#[derive(Clone, Debug)]
pub(crate) struct Outlook {
    pub room: View,
    /// Whose pods the rules and the hooks see.
    pub neighbours: View,
    /// Whether cordoned and unready nodes count as if they were back.
    pub lenient: bool,
    /// `None` if reservations do not bind it.
    pub bearer: Option<Bearer>,
    pub rules: Enforced,
    pub topology: bool,
    pub ranking: Ranking,
    /// Whether pods get their nodes in the order of choosing, and not in that of the names.
    pub keeps_order: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Enforced {
    All,
    Only(RuleKind),
    AllBut(RuleKind),
    None,
}

/// Which of the fitting nodes come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ranking {
    /// By preferences, then by the configured placement.
    Policy,
    /// Those whose pods will be out of the way first.
    Soonest,
    /// It does not matter: only the verdict is wanted.
    Any,
}

impl Outlook {
    #[inline]
    pub(crate) fn of(view: View, bearer: Option<Bearer>) -> Self {
        let (rules, ranking) = (Enforced::All, Ranking::Policy);
        Self {
            room: view,
            neighbours: view,
            lenient: false,
            bearer,
            rules,
            topology: true,
            keeps_order: false,
            ranking,
        }
    }

    /// As if every other group were gone, and every node were back.
    pub(crate) fn alone() -> Self {
        Self { lenient: true, ranking: Ranking::Any, ..Self::of(View::Empty, None) }
    }
}

impl Gang {
    pub(crate) fn pods(&self) -> u32 {
        self.shapes.iter().map(|shape| shape.count).sum()
    }

    /// The hard topology of the gang, or else of one of its sub-groups.
    pub(crate) fn hard_topology(&self) -> Option<&Topology> {
        let all = self.confined.iter().chain(&self.parts);
        all.map(|confined| &confined.topology).find(|topology| topology.required)
    }
}

/// Where the gang's pods go, by shape and then by node.
#[inline]
pub(crate) fn place(
    state: &mut State,
    gang: &Gang,
    outlook: &Outlook,
    budget: &mut Budget,
) -> Verdict<Takes> {
    let mut trial = Trial::new(state, gang, outlook);
    trial.place_in_domains(budget).map(|()| trial.takes())
}
