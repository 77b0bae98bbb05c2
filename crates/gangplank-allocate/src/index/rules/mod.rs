//! Counts of pods by domain, for host ports, affinity, anti-affinity and spread.
//!
//! Each distinct question that a rule asks is a [`Watch`]. A cohort is linked to the watches that
//! it tests and to those that count it, so placing a pod touches no others.

mod subject;
mod watch;

use std::collections::BTreeSet;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use smallvec::SmallVec;
pub(crate) use subject::Rule;
use subject::{Question, Tag};
pub(crate) use watch::{Side, Watch};

use super::layout::Layout;
use super::partition::{Partition, Split};
use crate::ids::{CohortId, Id, Rank, Slots, WatchId};
use crate::store::{Hold, Store, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Test {
    pub watch: WatchId,
    pub rule: Rule,
}

/// The nodes that a rule keeps a pod off, each by the pods on it alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Avoided {
    test: Test,
    /// Tells the watch from a later one in its slot.
    serial: u64,
}

/// What a cohort has to do with the watches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Links {
    /// Its own rules.
    pub tests: SmallVec<[Test; 1]>,
    /// The watches that count it, in order.
    pub feeds: SmallVec<[WatchId; 4]>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Rules {
    pub watches: Slots<WatchId, Watch>,
    ids: HashMap<Arc<Question>, WatchId>,
    links: HashMap<CohortId, Links>,
    partitions: HashMap<Split, Weak<Partition>>,
    /// The last one made, which the next gang is likely to need after this one is gone.
    last_partition: Arc<Partition>,
    /// Kept from the first rule on, so that a cluster without rules pays nothing.
    cohorts_by_tag: Option<BTreeSet<(Tag, CohortId)>>,
    watches_by_tag: BTreeSet<(Tag, WatchId)>,
    hasher: RandomState,
    watches_started: u64,
}

fn tagged<I: Id + Ord>(set: &BTreeSet<(Tag, I)>, tag: Tag) -> impl Iterator<Item = I> {
    set.range((tag, I::new(0))..).take_while(move |entry| entry.0 == tag).map(|entry| entry.1)
}

impl Links {
    /// The counts that a pod adds to.
    pub(crate) fn sides(&self) -> impl Iterator<Item = (WatchId, Side)> {
        let repelling = self.tests.iter().filter(|test| test.rule == Rule::Apart);
        let matching = self.feeds.iter().map(|&watch| (watch, Side::Matching));
        matching.chain(repelling.map(|test| (test.watch, Side::Repelling)))
    }
}

impl Rules {
    #[inline]
    pub(crate) fn links(&self, cohort: CohortId) -> Option<&Links> {
        if self.links.is_empty() { None } else { self.links.get(&cohort) }
    }

    /// The test that rules out most nodes, if those are enough to be worth a pool without them.
    pub(crate) fn avoided(&self, tests: &[Test], view: View, nodes: usize) -> Option<Avoided> {
        let excluding = tests.iter().map(|test| (test, &self.watches[test.watch]));
        let (&test, watch) = excluding
            .filter(|(test, watch)| !test.rule.can_open() && watch.partition.is_per_node)
            .max_by_key(|(test, watch)| watch.total(view, test.rule))?;
        // By then, walking past those nodes for each next pod has cost about as much as a pool.
        let is_worth_it = watch.total(view, test.rule) as usize >= 64.max(2 * nodes.isqrt());
        is_worth_it.then_some(Avoided { test, serial: watch.serial })
    }

    pub(super) fn still_watches(&self, avoided: Avoided) -> bool {
        self.watches.get(avoided.test.watch).is_some_and(|watch| watch.serial == avoided.serial)
    }

    /// Whether a node is avoided, leaving pods on trial aside.
    #[inline]
    pub(super) fn taken(&self, avoided: Option<Avoided>, view: View) -> impl Fn(Rank) -> bool {
        move |rank| {
            avoided.is_some_and(|Avoided { test, .. }| {
                self.watches[test.watch].holds_any(rank, view, test.rule)
            })
        }
    }

    /// Links a cohort that has no pods yet.
    #[inline]
    pub(crate) fn add(&mut self, store: &Store, layout: &Layout, cohort: CohortId) {
        if self.cohorts_by_tag.is_some() || store.cohorts[cohort].spec.pod_rules.is_some() {
            self.link(store, layout, cohort);
        }
    }

    fn link(&mut self, store: &Store, layout: &Layout, cohort: CohortId) {
        let spec = &store.cohorts[cohort].spec;
        let by_tag = self.cohorts_by_tag.get_or_insert_with(|| {
            let all = store.cohorts.iter();
            all.flat_map(|(id, c)| Tag::of_pod(&self.hasher, &c.spec).map(move |t| (t, id)))
                .collect()
        });
        let mut links = Links::default();
        for tag in Tag::of_pod(&self.hasher, spec) {
            by_tag.insert((tag, cohort));
            links.feeds.extend(tagged(&self.watches_by_tag, tag));
        }
        links.feeds.extend(tagged(&self.watches_by_tag, Tag::ANY));
        links.feeds.retain(|watch| self.watches[*watch].question.counts(spec));
        links.feeds.sort_unstable();
        links.feeds.dedup();
        if !links.feeds.is_empty() {
            self.links.insert(cohort, links);
        }
        for (question, rule) in Question::asked_by(spec) {
            let known = self.ids.get(&question).copied();
            let watch = known.unwrap_or_else(|| self.start_watching(store, layout, question));
            self.watches[watch].askers += 1;
            self.links.entry(cohort).or_default().tests.push(Test { watch, rule });
        }
    }

    fn start_watching(&mut self, store: &Store, layout: &Layout, question: Question) -> WatchId {
        const ENOUGH_TO_COMPARE: usize = 16;
        let users = |tags: &Vec<Tag>| {
            let of_tag = |&tag| self.cohorts_by_tag.iter().flat_map(move |set| tagged(set, tag));
            tags.iter().flat_map(of_tag).take(ENOUGH_TO_COMPARE).count()
        };
        let rarest = question.tags(&self.hasher).into_iter().min_by_key(users);
        let tags = rarest.unwrap_or_else(|| vec![Tag::ANY]);
        let partition = self.partition(store, layout, &question.split);
        let question = Arc::new(question);
        let id = self.watches.insert(Watch::new(question.clone(), tags.clone(), partition));
        self.watches_started = self.watches_started.wrapping_add(1);
        self.watches[id].serial = self.watches_started;
        self.ids.insert(question, id);
        self.watches_by_tag.extend(tags.into_iter().map(|tag| (tag, id)));
        for cohort in self.counted_by(store, id) {
            let feeds = &mut self.links.entry(cohort).or_default().feeds;
            feeds.insert(feeds.partition_point(|&known| known < id), id);
            if layout.is_current {
                self.watches[id].count_cohort(store, cohort, Side::Matching);
            }
        }
        id
    }

    fn counted_by(&self, store: &Store, watch: WatchId) -> Vec<CohortId> {
        let watch = &self.watches[watch];
        let mut cohorts = match (&watch.tags[..], &self.cohorts_by_tag) {
            ([Tag::ANY], _) | (_, None) => store.cohorts.ids(),
            (tags, Some(set)) => tags.iter().flat_map(|&tag| tagged(set, tag)).collect(),
        };
        cohorts.sort_unstable();
        cohorts.dedup();
        cohorts.retain(|&cohort| watch.question.counts(&store.cohorts[cohort].spec));
        cohorts
    }

    fn partition(&mut self, store: &Store, layout: &Layout, split: &Split) -> Arc<Partition> {
        if !layout.is_current {
            return self.last_partition.clone();
        }
        self.partitions.get(split).and_then(Weak::upgrade).unwrap_or_else(|| {
            self.partitions.retain(|_, partition| partition.strong_count() > 0);
            self.last_partition = Partition::new(store, layout, split).into();
            self.partitions.insert(split.clone(), Arc::downgrade(&self.last_partition));
            self.last_partition.clone()
        })
    }

    /// Unlinks a cohort that has no pods left.
    pub(crate) fn remove(&mut self, store: &Store, cohort: CohortId) {
        let Some(by_tag) = &mut self.cohorts_by_tag else { return };
        for tag in Tag::of_pod(&self.hasher, &store.cohorts[cohort].spec) {
            by_tag.remove(&(tag, cohort));
        }
        for test in self.links.remove(&cohort).unwrap_or_default().tests {
            self.watches[test.watch].askers -= 1;
            if self.watches[test.watch].askers == 0 {
                self.stop_watching(store, test.watch);
            }
        }
    }

    fn stop_watching(&mut self, store: &Store, id: WatchId) {
        for cohort in self.counted_by(store, id) {
            let Some(links) = self.links.get_mut(&cohort) else { continue };
            links.feeds.retain(|watch| *watch != id);
            if *links == Links::default() {
                self.links.remove(&cohort);
            }
        }
        let Some(watch) = self.watches.remove(id) else { return };
        self.ids.remove(&watch.question);
        for tag in watch.tags {
            self.watches_by_tag.remove(&(tag, id));
        }
    }

    /// Counts pods that enter or leave a node.
    #[inline]
    pub(crate) fn post(&mut self, cohort: CohortId, rank: Rank, how: (Hold, bool), pods: i32) {
        if self.links.is_empty() {
            return;
        }
        let Some(links) = self.links.get(&cohort) else { return };
        links.sides().for_each(|(watch, side)| self.watches[watch].post(rank, side, how, pods));
    }

    /// Counts every pod anew, after the nodes changed.
    pub(super) fn recount(&mut self, store: &Store, layout: &Layout) {
        self.partitions.clear();
        for id in self.watches.ids() {
            let question = self.watches[id].question.clone();
            let partition = self.partition(store, layout, &question.split);
            self.watches[id].reset(partition);
        }
        for (&cohort, links) in &self.links {
            links.sides().for_each(|(id, side)| self.watches[id].count_cohort(store, cohort, side));
        }
    }

    pub(super) fn audit(&self, store: &Store, layout: &Layout, faults: &mut Vec<String>) {
        let mut fresh = self.clone();
        fresh.recount(store, layout);
        for (id, watch) in self.watches.iter() {
            let is_linked = |cohort| self.links(cohort).is_some_and(|l| l.feeds.contains(&id));
            let mut cohorts = store.cohorts.iter();
            if !cohorts.all(|(at, cohort)| watch.question.counts(&cohort.spec) == is_linked(at)) {
                faults.push(format!("{:?} counts the wrong pods", watch.question));
            }
            if !watch.has_counts_of(&fresh.watches[id]) {
                faults.push(format!("the counts of {:?} are stale", watch.question));
            }
        }
    }
}
