//! Picks a network domain for the gang and one for each sub-group: lowest tier, then tightest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::{Confinement, Ranking, Trial};
use crate::ids::{Id, Rank, classify};
use crate::index::{Area, Network, Query};
use crate::pack::{Budget, Verdict};

/// The nodes of `area` that are also in `within`.
pub(super) fn narrowed(within: Option<&Area>, area: &Area) -> Area {
    let Some(within) = within else { return area.clone() };
    let (few, many) = if within.len() < area.len() { (within, area) } else { (area, within) };
    few.iter().copied().filter(|rank| many.binary_search(rank).is_ok()).collect()
}

/// A domain that may do. The derived order is the order of trying.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Choice {
    tier: u32,
    slots: u64,
    domain: u32,
}

/// A sub-group with its shapes, scarcest first.
struct Part<'a> {
    confined: &'a Confinement,
    shapes: Vec<usize>,
}

impl<'a> Trial<'a> {
    #[inline]
    pub(super) fn place_in_domains(&mut self, budget: &mut Budget) -> Verdict {
        let order = std::mem::take(&mut self.order);
        let Some(confined) =
            self.gang.confined.as_ref().filter(|c| self.heeds(c) && !order.is_empty())
        else {
            return self.place_parts(&order, None, budget);
        };
        let (network, choices) = self.choices(confined, &order, None);
        let mut choices: BinaryHeap<_> = choices.into_iter().map(Reverse).collect();
        let mut any_unknown = false;
        while let Some(Reverse(choice)) = choices.pop() {
            match self.place_parts(&order, Some(&network.areas[choice.domain as usize]), budget) {
                Verdict::Found(()) => return Verdict::Found(()),
                verdict => any_unknown |= verdict == Verdict::Unknown,
            }
        }
        if confined.topology.required {
            return Verdict::exhausted(any_unknown);
        }
        // A wish must not use up the steps that starting needs.
        budget.lend(self.state.config.search_steps, |own| self.place_parts(&order, None, own))
    }

    fn heeds(&self, confined: &Confinement) -> bool {
        self.outlook.topology
            && (confined.topology.required || self.outlook.ranking == Ranking::Policy)
    }

    fn confine(&mut self, shapes: &[usize], outer: Option<&Area>, inner: Option<&Area>) {
        let area = inner.map(|inner| narrowed(outer, inner));
        for &shape in shapes {
            let own = self.gang.shapes[shape].area.as_ref();
            self.shapes[shape].area =
                area.as_ref().or(outer).map(|area| narrowed(own, area)).or(own.cloned());
        }
    }

    /// The allowed domains that hold the anchors, meet `outer`, and may have room for the scarcest
    /// shape.
    fn choices(
        &mut self,
        confined: &Confinement,
        shapes: &[usize],
        outer: Option<&Area>,
    ) -> (Arc<Network>, Vec<Choice>) {
        let network = self.state.index.network(&self.state.store, &confined.topology.within);
        let highest = match confined.topology.required {
            true => network.highest_tier(&confined.topology.within),
            false => Some(u32::MAX),
        };
        let (first, holders) =
            (&self.shapes[shapes[0]], |rank: &Rank| &network.of_node[rank.index()]);
        let like_first = shapes.iter().map(|&at| &self.shapes[at]);
        let like_first = like_first
            .filter(|other| (&other.request, other.filter) == (&first.request, first.filter));
        let pods: u64 = like_first.map(|shape| u64::from(shape.left)).sum();
        let mut domains: Vec<u32> = match (confined.anchors.split_first(), outer) {
            (Some((anchor, others)), _) => {
                let holds_all =
                    |domain: &u32| others.iter().all(|rank| holders(rank).contains(domain));
                holders(anchor).iter().copied().filter(holds_all).collect()
            }
            (None, Some(outer)) => outer.iter().flat_map(holders).copied().collect(),
            (None, None) => {
                (0..network.tiers.partition_point(|&tier| Some(tier) <= highest) as u32).collect()
            }
        };
        domains.sort_unstable();
        domains.dedup();
        let query = first.query(self.outlook, self.state.config.placement);
        let slots = self.state.index.slots(&self.state.store, &network, query);
        let choice = |domain: u32| Choice {
            tier: network.tiers[domain as usize],
            slots: slots[domain as usize],
            domain,
        };
        let mut choices: Vec<_> = domains
            .into_iter()
            .map(choice)
            .filter(|c| c.slots >= pods && Some(c.tier) <= highest)
            .collect();
        if self.outlook.ranking == Ranking::Soonest {
            self.rank_by_clearing(&network, &mut choices, shapes[0], pods);
        }
        (network, choices)
    }

    /// Replaces each choice's slots by how many nodes of the cluster clear before it has enough.
    fn rank_by_clearing(
        &mut self,
        network: &Network,
        choices: &mut [Choice],
        shape: usize,
        pods: u64,
    ) {
        let mut walk = self.walk(shape);
        let fitting = std::iter::from_fn(|| self.state.index.next(&self.state.store, &mut walk));
        let mut nodes: Vec<_> = fitting.map(Query::rank).collect();
        nodes.sort_by_cached_key(|&rank| (self.merit(shape, rank), rank));
        let mut progress = vec![(0, u64::MAX); network.areas.len()];
        for (rank, position) in nodes.into_iter().zip(0..) {
            for &domain in &network.of_node[rank.index()] {
                let (slots, reached) = &mut progress[domain as usize];
                *slots = u64::saturating_add(*slots, self.room_for(shape, rank, u32::MAX).into());
                *reached = if *slots >= pods { position.min(*reached) } else { *reached };
            }
        }
        choices.iter_mut().for_each(|choice| choice.slots = progress[choice.domain as usize].1);
    }

    #[inline]
    fn place_parts(
        &mut self,
        order: &[usize],
        outer: Option<&Area>,
        budget: &mut Budget,
    ) -> Verdict {
        if outer.is_some() || self.gang.confined.is_some() {
            self.confine(order, outer, None);
        }
        if !self.gang.parts.iter().any(|part| self.heeds(part)) {
            return self.search(order, budget);
        }
        let gang = self.gang;
        let mut parts: Vec<_> =
            gang.parts.iter().map(|confined| Part { confined, shapes: Vec::new() }).collect();
        for &shape in order {
            gang.shapes[shape].part.into_iter().for_each(|part| parts[part].shapes.push(shape));
        }
        parts.retain(|part| self.heeds(part.confined) && !part.shapes.is_empty());
        // The largest have the fewest domains to choose from.
        parts.sort_by_key(|part| {
            Reverse(part.shapes.iter().map(|&at| gang.shapes[at].count).sum::<u32>())
        });
        let before = self.takes.len();
        if self.place_each_part(&parts, outer, budget) {
            let rest: Vec<_> =
                order.iter().copied().filter(|&shape| self.shapes[shape].left > 0).collect();
            if self.search(&rest, budget).is_found() {
                return Verdict::Found(());
            }
        }
        self.undo_to(before);
        self.confine(order, outer, None);
        // Without their domains the pods must fit too, and that is far quicker to refute.
        let unconfined = self.search(order, budget);
        parts.retain(|part| part.confined.topology.required);
        if parts.is_empty() || unconfined == Verdict::Impossible {
            return unconfined;
        }
        self.undo_to(before);
        self.assign_domains(&parts, order, outer, budget)
    }

    fn are_twins(&self, a: &Part<'_>, b: &Part<'_>) -> bool {
        let look = |&at: &usize| {
            let (placing, shape) = (&self.shapes[at], &self.gang.shapes[at]);
            let hooks_see = (!self.state.hooks.is_empty())
                .then(|| &self.state.store.cohorts[shape.cohort].spec);
            (
                &placing.request,
                placing.filter,
                shape.count,
                &shape.area,
                self.state.index.rules.links(shape.cohort),
                hooks_see,
            )
        };
        a.confined == b.confined && a.shapes.iter().map(look).eq(b.shapes.iter().map(look))
    }

    /// Gives each sub-group in turn the best domain that is left. A soft one may stay unplaced.
    fn place_each_part(
        &mut self,
        parts: &[Part<'_>],
        outer: Option<&Area>,
        budget: &mut Budget,
    ) -> bool {
        let (mut network, mut choices) = (Arc::default(), Vec::new());
        for (at, part) in parts.iter().enumerate() {
            if at == 0 || !self.are_twins(&parts[at - 1], part) {
                (network, choices) = self.choices(part.confined, &part.shapes, outer);
                choices.sort_unstable_by(|a, b| b.cmp(a));
            }
            // A domain that was the tightest stays so until it is full, and then is no use to a
            // twin.
            while let Some(choice) = choices.last() {
                self.confine(&part.shapes, outer, Some(&network.areas[choice.domain as usize]));
                if self.search(&part.shapes, budget).is_found() {
                    break;
                }
                choices.pop();
            }
            self.confine(&part.shapes, outer, None);
            if choices.is_empty() && part.confined.topology.required {
                return false;
            }
        }
        true
    }

    /// The domains of a sub-group that lie in no other that it may use, each with how many twins it
    /// might hold.
    fn widest_domains(&mut self, part: &Part<'_>, outer: Option<&Area>) -> Vec<(Area, u32)> {
        let (network, mut choices) = self.choices(part.confined, &part.shapes, outer);
        let area = |choice: &Choice| &network.areas[choice.domain as usize];
        choices.sort_by_key(|choice| Reverse(area(choice).len()));
        let (mut is_kept, mut widest) = (vec![false; network.areas.len()], Vec::new());
        for choice in &choices {
            let holders = |rank: &Rank| &network.of_node[rank.index()];
            let holds_all =
                |domain: &u32| area(choice).iter().all(|rank| holders(rank).contains(domain));
            let mut around = area(choice).first().into_iter().flat_map(holders);
            if !around.any(|domain| is_kept[*domain as usize] && holds_all(domain)) {
                is_kept[choice.domain as usize] = true;
                self.confine(&part.shapes, outer, Some(area(choice)));
                let copies =
                    |&at: &usize| self.room_in_all(at, u32::MAX) / self.shapes[at].left.max(1);
                widest.push((
                    area(choice).clone(),
                    part.shapes.iter().map(copies).min().unwrap_or(0),
                ));
            }
        }
        widest.retain(|&(_, copies)| copies > 0);
        widest
    }

    /// Tries every way to give the sub-groups domains, twins in one order only.
    fn assign_domains(
        &mut self,
        parts: &[Part<'_>],
        order: &[usize],
        outer: Option<&Area>,
        budget: &mut Budget,
    ) -> Verdict {
        let key =
            |at: usize| (&parts[at].confined.anchors, &self.shapes[parts[at].shapes[0]].request);
        let classes = classify(parts.len(), key, |a, b| self.are_twins(&parts[a], &parts[b]));
        let mut turns: Vec<_> = (0..parts.len()).collect();
        turns.sort_by_key(|&part| classes[part]);
        let mut domains = vec![Vec::new(); parts.len()];
        for twins in turns.chunk_by(|&a, &b| classes[a] == classes[b]) {
            let widest = self.widest_domains(&parts[twins[0]], outer);
            if widest.iter().map(|domain| domain.1 as usize).sum::<usize>() < twins.len() {
                return Verdict::Impossible;
            }
            domains[classes[twins[0]]] = widest;
        }
        let is_ordered =
            order.iter().any(|&at| self.required(at).iter().any(|test| test.rule.can_open()));
        let (before, mut any_unknown) = (self.takes.len(), false);
        let mut picks = vec![0];
        while let Some(depth) = picks.len().checked_sub(1) {
            let (part, is_last) = (turns[depth], depth + 1 == turns.len());
            let Some((area, copies)) = domains[classes[part]].get(picks[depth]).cloned() else {
                picks.pop();
                picks.last_mut().into_iter().for_each(|pick| *pick += 1);
                continue;
            };
            let is_twin_here =
                |&at: &usize| classes[turns[at]] == classes[part] && picks[at] == picks[depth];
            if (0..=depth).rev().take_while(is_twin_here).count() > copies as usize {
                picks[depth] += 1;
                continue;
            }
            self.confine(&parts[part].shapes, outer, Some(&area));
            let mut shapes: Vec<_> =
                turns[..=depth].iter().flat_map(|&at| parts[at].shapes.iter().copied()).collect();
            if is_last {
                shapes = order.to_vec();
            }
            if !budget.spend(shapes.len() * (32 + area.len())) {
                return Verdict::Unknown;
            }
            let verdict = if is_last || !is_ordered {
                self.search(&shapes, budget)
            } else {
                Verdict::Unknown
            };
            if is_last && verdict.is_found() {
                return verdict;
            }
            self.undo_to(before);
            any_unknown |= is_last && verdict == Verdict::Unknown;
            if is_last || verdict == Verdict::Impossible {
                picks[depth] += 1;
            } else {
                picks.push(if classes[turns[depth + 1]] == classes[part] {
                    picks[depth]
                } else {
                    0
                });
            }
        }
        Verdict::exhausted(any_unknown)
    }
}
