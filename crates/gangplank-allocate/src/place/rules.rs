//! Whether the pods around a node, a bar or a hook keep a pod off it.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Enforced, Ranking, Trial};
use crate::RuleKind;
use crate::ids::{CohortId, Rank, WatchId, few};
use crate::index::{Links, Rule, Side, Test, Watch};
use crate::state::State;
use crate::store::View;

#[derive(Clone, Debug, Default)]
pub(super) struct Tests {
    pub required: SmallVec<[Test; 4]>,
    pub preferred: SmallVec<[Test; 2]>,
    /// The watches that count this shape.
    pub feeds: SmallVec<[WatchId; 4]>,
    /// Affinities that its area already makes true of every node.
    pub gathered: SmallVec<[WatchId; 2]>,
    pub barred: Vec<Rank>,
    /// The filters to ask.
    pub hooks: Range<usize>,
}

/// What kept a pod off a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    Rule(Rule),
    Barred,
    Hook(usize),
}

fn kind_of(rule: Rule) -> RuleKind {
    match rule {
        Rule::Port => RuleKind::HostPort,
        Rule::Near => RuleKind::Affinity,
        Rule::Apart | Rule::Repelled => RuleKind::AntiAffinity,
        _ => RuleKind::Spread,
    }
}

impl Trial<'_> {
    #[inline]
    pub(super) fn watch(&self, watch: WatchId) -> &Watch {
        &self.state.index.rules.watches[watch]
    }

    #[inline]
    pub(super) fn tests_of(&self, cohort: CohortId) -> Option<Box<Tests>> {
        let State { index, hooks, timers, .. } = &*self.state;
        let links = index.rules.links(cohort);
        if links.is_none() && hooks.filters.is_empty() && timers.bars.is_empty() {
            return None;
        }
        self.gather_tests(links.unwrap_or(&Links::default()))
    }

    fn gather_tests(&self, links: &Links) -> Option<Box<Tests>> {
        let State { store, hooks, timers, .. } = &*self.state;
        let enforces = |kind: RuleKind| match &self.outlook.rules {
            Enforced::Only(only) => *only == kind,
            Enforced::AllBut(spared) => *spared != kind,
            rules => *rules == Enforced::All,
        };
        let mut tests = Tests { feeds: links.feeds.clone(), ..Tests::default() };
        let repelled = links.feeds.iter().map(|&watch| Test { watch, rule: Rule::Repelled });
        let repelled = repelled.filter(|test| self.may_be_repelled(test.watch));
        for test in links.tests.iter().copied().chain(repelled) {
            match test.rule.is_required() {
                true => tests.required.extend(enforces(kind_of(test.rule)).then_some(test)),
                false => tests
                    .preferred
                    .extend((self.outlook.ranking == Ranking::Policy).then_some(test)),
            }
        }
        // Bars and hooks pass with time, so they prove nothing about an empty cluster.
        if self.outlook.neighbours != View::Empty {
            let bars = timers.bars.get(&self.gang.group).filter(|_| enforces(RuleKind::Barred));
            let nodes = bars.into_iter().flatten().filter_map(|bar| store.nodes.find(&bar.node));
            tests.barred.extend(nodes.filter_map(|node| store.nodes[node].rank));
            tests.hooks = match &self.outlook.rules {
                Enforced::All | Enforced::AllBut(_) => 0..hooks.filters.len(),
                Enforced::Only(RuleKind::Hook(name)) => {
                    let at = hooks.filters.iter().position(|filter| *name == filter.name());
                    at.map_or(0..0, |at| at..at + 1)
                }
                _ => 0..0,
            };
        }
        let is_plain = self.outlook.rules == Enforced::None
            || (*links == Links::default() && tests.barred.is_empty() && tests.hooks.is_empty());
        (!is_plain).then(|| tests.into())
    }

    fn may_be_repelled(&self, watch: WatchId) -> bool {
        let State { store, index, .. } = &*self.state;
        let repels = |&cohort: &CohortId| {
            index
                .rules
                .links(cohort)
                .is_some_and(|l| l.tests.contains(&Test { watch, rule: Rule::Apart }))
        };
        self.watch(watch).total(View::Now, Rule::Repelled) > 0
            || store.groups[self.gang.group].cohorts.iter().any(repels)
    }

    pub(super) fn prepare_rules(&mut self) {
        let view = self.outlook.neighbours;
        for shape in 0..self.shapes.len() {
            let Some(mut tests) = self.shapes[shape].tests.clone() else { continue };
            // The pod that an affinity needs may yet arrive, so its absence proves nothing.
            let is_unanswered = |test: &Test| {
                test.rule == Rule::Near
                    && self.watch(test.watch).total(view, Rule::Near) == 0
                    && !(0..self.shapes.len()).any(|other| self.feeds(other, test.watch))
            };
            tests.required.retain(|test| view != View::Empty || !is_unanswered(test));
            for test in
                tests.required.iter().filter(|test| matches!(test.rule, Rule::Spread { .. }))
            {
                if self.floors.iter().all(|floor| floor.0 != test.watch) {
                    self.floors.push((test.watch, self.watch(test.watch).least(view)));
                }
            }
            self.shapes[shape].tests = Some(tests);
        }
    }

    #[inline]
    pub(super) fn feeds(&self, shape: usize, watch: WatchId) -> bool {
        self.shapes[shape].tests.as_ref().is_some_and(|tests| tests.feeds.contains(&watch))
    }

    #[inline]
    pub(super) fn required(&self, shape: usize) -> &[Test] {
        self.shapes[shape].tests.as_ref().map_or(&[], |tests| &tests.required)
    }

    pub(super) fn count_for_rules(&mut self, cohort: CohortId, rank: Rank, pods: i32) {
        let (rules, view) = (&mut self.state.index.rules, self.outlook.neighbours);
        let Some(links) = rules.links(cohort) else { return };
        let sides: SmallVec<[_; 4]> = few(links.sides());
        for &(id, side) in &sides {
            let watch = &mut rules.watches[id];
            watch.post_trial(rank, side, pods);
            let floor =
                self.floors.iter_mut().find(|floor| floor.0 == id && side == Side::Matching);
            let Some(((_, floor), count)) =
                floor.and_then(|f| Some((f, watch.at(rank, view, Rule::PreferFewer)?)))
            else {
                continue;
            };
            if count < floor.0 {
                *floor = (count, 1);
            } else if pods > 0 && count.checked_add_signed(-pods) == Some(floor.0) {
                *floor = if floor.1 > 1 { (floor.0, floor.1 - 1) } else { watch.least(view) };
            }
        }
    }

    /// The first thing that keeps one more pod of a shape off a node, among the tests that are
    /// `heeded`.
    #[inline]
    pub(super) fn refusal(
        &self,
        shape: usize,
        rank: Rank,
        heeded: impl Fn(Test) -> bool,
    ) -> Option<Refusal> {
        let tests = self.shapes[shape].tests.as_deref()?;
        // A spread comes last, since only it is worth asking again.
        let mut failed =
            tests.required.iter().filter(|&&test| heeded(test) && !self.passes(tests, test, rank));
        let first = failed.next().map(|test| test.rule);
        if let Some(lasting) = first
            .into_iter()
            .chain(failed.map(|t| t.rule))
            .find(|r| !matches!(r, Rule::Spread { .. }))
        {
            return Some(Refusal::Rule(lasting));
        }
        if tests.barred.contains(&rank) {
            return Some(Refusal::Barred);
        }
        let State { store, index, hooks, .. } = &*self.state;
        let refuses = |&at: &usize| {
            !hooks.filters[at]
                .allows(store.member(self.shapes[shape].cohort), index.layout.node(store, rank))
        };
        first.map(Refusal::Rule).or_else(|| tests.hooks.clone().find(refuses).map(Refusal::Hook))
    }

    #[inline]
    fn passes(&self, tests: &Tests, Test { watch: id, rule }: Test, rank: Rank) -> bool {
        let (watch, view) = (self.watch(id), self.outlook.neighbours);
        let Some(count) = watch.at(rank, view, rule) else { return !rule.can_open() };
        match rule {
            Rule::Near => count > 0 || self.may_go_first(tests),
            Rule::Spread { max_skew, min_domains } => {
                let floor = self.floors.iter().find(|floor| floor.0 == id);
                let least =
                    floor.filter(|_| watch.partition.domains >= min_domains).map_or(0, |f| f.1.0);
                (count + u32::from(tests.feeds.contains(&id))).saturating_sub(least) <= max_skew
            }
            _ => count == 0,
        }
    }

    /// Whether no pod answers its affinity yet, and it does so itself.
    pub(super) fn may_go_first(&self, tests: &Tests) -> bool {
        tests.required.iter().filter(|test| test.rule == Rule::Near).all(|test| {
            tests.feeds.contains(&test.watch)
                && self.watch(test.watch).total(self.outlook.neighbours, Rule::Near) == 0
        })
    }

    /// The kind of rule that keeps one more pod of a shape off a node.
    pub(crate) fn rule_against(&self, shape: usize, rank: Rank) -> Option<RuleKind> {
        self.refusal(shape, rank, |_| true).map(|refusal| match refusal {
            Refusal::Rule(rule) => kind_of(rule),
            Refusal::Barred => RuleKind::Barred,
            Refusal::Hook(at) => RuleKind::Hook(self.state.hooks.filters[at].name().into()),
        })
    }

    /// The kinds of rule that apply to any of the shapes.
    pub(crate) fn rule_kinds(&self) -> Vec<RuleKind> {
        let mut kinds = Vec::new();
        for tests in self.shapes.iter().filter_map(|shape| shape.tests.as_deref()) {
            let hooks = self.state.hooks.filters[tests.hooks.clone()].iter();
            let all = (tests.required.iter().map(|test| kind_of(test.rule)))
                .chain((!tests.barred.is_empty()).then_some(RuleKind::Barred))
                .chain(hooks.map(|filter| RuleKind::Hook(filter.name().into())));
            for kind in all {
                if !kinds.contains(&kind) {
                    kinds.push(kind);
                }
            }
        }
        kinds
    }

    /// How many more pods of a shape a node takes, up to `most`, under the tests that are `heeded`.
    pub(super) fn probe(
        &mut self,
        shape: usize,
        rank: Rank,
        most: u32,
        heeded: impl Fn(Test) -> bool,
    ) -> u32 {
        let room = self.room_for(shape, rank, most.min(self.shapes[shape].left));
        if self.shapes[shape].tests.is_none() {
            return room;
        }
        let (before, mut taken) = (self.takes.len(), 0);
        while taken < room && self.refusal(shape, rank, &heeded).is_none() {
            taken += 1;
            if taken < room {
                self.take(shape, rank, 1);
            }
        }
        self.undo_to(before);
        taken
    }

    /// How many pods of a shape a node takes under every rule, if there were no end of them.
    pub(crate) fn capacity(&mut self, shape: usize, rank: Rank) -> u32 {
        const MOST_PROBED: u32 = 1024;
        let most = if self.shapes[shape].tests.is_some() { MOST_PROBED } else { u32::MAX };
        let left = std::mem::replace(&mut self.shapes[shape].left, most);
        let capacity = self.probe(shape, rank, most, |_| true);
        self.shapes[shape].left = left;
        capacity
    }
}
