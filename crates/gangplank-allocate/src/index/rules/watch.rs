//! The answer to one question: how many pods are in each domain.

use std::sync::Arc;

use foldhash::HashMap;

use super::subject::{Question, Rule, Tag};
use crate::ids::{CohortId, Rank};
use crate::index::{Area, Partition};
use crate::store::{Hold, Store, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    /// Pods that the question counts.
    Matching,
    /// Pods that keep those away.
    Repelling,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Counts {
    staying: u32,
    leaving: u32,
    nominated: u32,
    /// Other schedulers' part of `staying`.
    foreign: u32,
    on_trial: u32,
}

impl Counts {
    /// The pods that count for a rule. A nominated pod repels, but attracts only once it is bound.
    #[inline]
    fn seen(&self, view: View, rule: Rule) -> u32 {
        let is_spread = matches!(rule, Rule::Spread { .. } | Rule::PreferFewer);
        let leaving = if view == View::Now && !is_spread { self.leaving } else { 0 };
        let nominated = if rule == Rule::Near { 0 } else { self.nominated };
        let settled = if view == View::Empty { self.foreign } else { self.staying + nominated };
        settled + leaving + self.on_trial
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Watch {
    pub partition: Arc<Partition>,
    pub(super) question: Arc<Question>,
    pub(super) tags: Vec<Tag>,
    pub(super) askers: usize,
    pub(super) serial: u64,
    /// By side, for the domains that have any pod.
    domains: HashMap<u32, [Counts; 2]>,
    totals: [Counts; 2],
}

impl Watch {
    pub(super) fn new(question: Arc<Question>, tags: Vec<Tag>, partition: Arc<Partition>) -> Self {
        let (askers, serial, domains, totals) = Default::default();
        Self { partition, question, tags, askers, serial, domains, totals }
    }

    pub(super) fn reset(&mut self, partition: Arc<Partition>) {
        (self.partition, self.domains, self.totals) =
            (partition, HashMap::default(), <_>::default());
    }

    #[inline]
    fn change(&mut self, rank: Rank, side: Side, change: impl Fn(&mut Counts)) {
        let Some(domain) = self.partition.domain(rank) else { return };
        change(&mut self.totals[side as usize]);
        let counts = self.domains.entry(domain).or_default();
        change(&mut counts[side as usize]);
        if *counts == <[Counts; 2]>::default() {
            self.domains.remove(&domain);
        }
    }

    #[inline]
    pub(super) fn post(
        &mut self,
        rank: Rank,
        side: Side,
        (hold, foreign): (Hold, bool),
        pods: i32,
    ) {
        self.change(rank, side, |counts| {
            let count = match hold {
                Hold::Staying => &mut counts.staying,
                Hold::Leaving => &mut counts.leaving,
                Hold::Nominated => &mut counts.nominated,
            };
            *count = count.saturating_add_signed(pods);
            if foreign && hold == Hold::Staying {
                counts.foreign = counts.foreign.saturating_add_signed(pods);
            }
        });
    }

    #[inline]
    pub(crate) fn post_trial(&mut self, rank: Rank, side: Side, pods: i32) {
        self.change(rank, side, |c| c.on_trial = c.on_trial.saturating_add_signed(pods));
    }

    pub(super) fn count_cohort(&mut self, store: &Store, cohort: CohortId, side: Side) {
        let cohort = &store.cohorts[cohort];
        if cohort.count_if(|status| status.hold().is_some()) == 0 {
            return;
        }
        for pod in cohort.pods.iter().map(|&pod| &store.pods[pod]) {
            let rank = pod.node.and_then(|node| store.nodes[node].rank);
            if let Some((rank, hold)) = rank.zip(pod.status.hold()) {
                self.post(rank, side, (hold, cohort.group.is_none()), 1);
            }
        }
    }

    fn side_of(rule: Rule) -> usize {
        (if rule == Rule::Repelled { Side::Repelling } else { Side::Matching }) as usize
    }

    /// The pods that a rule sees in a node's domain, or `None` if the node is in none.
    #[inline]
    pub(crate) fn at(&self, rank: Rank, view: View, rule: Rule) -> Option<u32> {
        let counts = self.domains.get(&self.partition.domain(rank)?);
        Some(counts.map_or(0, |counts| counts[Self::side_of(rule)].seen(view, rule)))
    }

    /// Whether a rule sees a pod in a node's domain that is not on trial.
    pub(super) fn holds_any(&self, rank: Rank, view: View, rule: Rule) -> bool {
        let counts = self.partition.domain(rank).and_then(|domain| self.domains.get(&domain));
        counts
            .map(|counts| counts[Self::side_of(rule)])
            .is_some_and(|counts| counts.seen(view, rule) > counts.on_trial)
    }

    #[inline]
    pub(crate) fn total(&self, view: View, rule: Rule) -> u32 {
        self.totals[Self::side_of(rule)].seen(view, rule)
    }

    /// The few nodes that can pass a rule about whole domains, if so few are left.
    pub(crate) fn few_passing(&self, view: View, rule: Rule, most: usize) -> Option<Area> {
        let is_occupied =
            |(_, counts): &(&u32, &[Counts; 2])| counts[Self::side_of(rule)].seen(view, rule) > 0;
        let occupied =
            (self.domains.len() <= most).then(|| self.domains.iter().filter(is_occupied))?;
        if rule != Rule::Near {
            let is_full =
                self.partition.is_total && occupied.count() == self.partition.domains as usize;
            return is_full.then(Area::default);
        }
        let areas = occupied.map(|(&domain, _)| &self.partition.areas()[domain as usize]);
        let is_few = areas.clone().map(|area| area.len()).sum::<usize>() <= most;
        let mut nodes: Vec<_> =
            is_few.then(|| areas.flat_map(|area| area.iter().copied()).collect())?;
        nodes.sort_unstable();
        Some(nodes.into())
    }

    /// The count of the emptiest domain, and a number that at least so many domains have.
    pub(crate) fn least(&self, view: View) -> (u32, u32) {
        let unseen = self.partition.domains.saturating_sub(self.domains.len() as u32);
        if unseen > 0 {
            return (0, unseen);
        }
        let counts = self.domains.values().map(|counts| counts[0].seen(view, Rule::PreferFewer));
        let least = counts.clone().min().unwrap_or(0);
        (least, counts.filter(|&count| count == least).count() as u32)
    }

    pub(super) fn has_counts_of(&self, other: &Self) -> bool {
        (&self.domains, &self.totals) == (&other.domains, &other.totals)
    }
}
