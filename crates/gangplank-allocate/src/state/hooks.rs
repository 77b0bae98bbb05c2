//! The host's filters and preferences, and telling the filters where pods are.

use std::fmt;
use std::sync::Arc;

use gangplank_model::{Name, PodSpec};

use super::State;
use crate::ids::{CohortId, NodeId};
use crate::store::{Hold, Status, Store, View};
use crate::{Member, NodeFilter, NodePreference};

#[derive(Default)]
pub(crate) struct Hooks {
    pub filters: Vec<Box<dyn NodeFilter>>,
    pub preferences: Vec<Box<dyn NodePreference>>,
    revisions: Vec<u64>,
    /// Whether the filters have been told that leaving pods are gone.
    leaving_are_hidden: bool,
    /// What the filters were told during a what-if, to take it back afterwards.
    journal: Option<Vec<Entry>>,
}

struct Entry {
    /// How many filters there were.
    filters: usize,
    group: Option<Name>,
    task: Name,
    spec: Arc<PodSpec>,
    node: Name,
    pods: i32,
}

/// A hook cannot be copied, so a copy of the state has none until it is lent them.
impl Clone for Hooks {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl fmt::Debug for Hooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.filters.iter().map(|filter| filter.name())).finish()
    }
}

fn tell(filters: &mut [Box<dyn NodeFilter>], member: Member<'_>, node: &str, pods: i32) {
    for filter in filters {
        for _ in 0..pods.unsigned_abs() {
            if pods > 0 { filter.placed(member, node) } else { filter.released(member, node) }
        }
    }
}

impl Store {
    #[inline]
    pub(crate) fn member(&self, cohort: CohortId) -> Member<'_> {
        let cohort = &self.cohorts[cohort];
        let group = cohort.group.map(|group| &self.groups[group].name);
        Member { group, task: &cohort.task, spec: &cohort.spec }
    }
}

/// How to give lent hooks back as they were.
pub(crate) struct Loan {
    filters: usize,
    preferences: usize,
    revisions: Vec<u64>,
    outer_journal: Option<Vec<Entry>>,
}

impl Hooks {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.filters.is_empty() && self.preferences.is_empty()
    }

    /// Tells the filters of pods on trial, which are always taken back.
    #[inline]
    pub(crate) fn tell(&mut self, store: &Store, cohort: CohortId, node: NodeId, pods: i32) {
        tell(&mut self.filters, store.member(cohort), &store.nodes[node].name, pods);
    }

    #[inline]
    pub(super) fn pods_moved(
        &mut self,
        store: &Store,
        cohort: CohortId,
        node: NodeId,
        hold: Hold,
        pods: i32,
    ) {
        if !(self.filters.is_empty() || (hold == Hold::Leaving && self.leaving_are_hidden)) {
            self.tell_and_record(store, cohort, node, pods);
        }
    }

    fn tell_and_record(&mut self, store: &Store, cohort: CohortId, node: NodeId, pods: i32) {
        self.tell(store, cohort, node, pods);
        let Some(journal) = &mut self.journal else { return };
        let Member { group, task, .. } = store.member(cohort);
        let (spec, node) = (store.cohorts[cohort].spec.clone(), store.nodes[node].name.clone());
        let (filters, group, task) = (self.filters.len(), group.cloned(), task.clone());
        journal.push(Entry { filters, group, task, spec, node, pods });
    }

    #[inline]
    pub(crate) fn revisions(&self) -> impl Iterator<Item = u64> + Clone {
        self.filters.iter().map(|filter| filter.revision())
    }

    /// Whether any filter's answers have changed since [`Self::note_revisions`].
    #[inline]
    pub(crate) fn are_revised(&self) -> bool {
        !self.revisions().eq(self.revisions.iter().copied())
    }

    pub(crate) fn note_revisions(&mut self) {
        self.revisions = self.revisions().collect();
    }

    pub(crate) fn lend(&mut self) -> (Self, Loan) {
        let loan = Loan {
            filters: self.filters.len(),
            preferences: self.preferences.len(),
            revisions: self.revisions.clone(),
            outer_journal: self.journal.replace(Vec::new()),
        };
        (std::mem::take(self), loan)
    }

    pub(crate) fn given_back(mut self, loan: Loan) -> Self {
        self.filters.truncate(loan.filters);
        self.preferences.truncate(loan.preferences);
        for told in self.journal.take().unwrap_or_default().into_iter().rev() {
            let member = Member { group: told.group.as_ref(), task: &told.task, spec: &told.spec };
            let listeners = told.filters.min(self.filters.len());
            tell(&mut self.filters[..listeners], member, &told.node, -told.pods);
        }
        Self { revisions: loan.revisions, journal: loan.outer_journal, ..self }
    }
}

impl State {
    pub(crate) fn add_filter(&mut self, filter: Box<dyn NodeFilter>) {
        let mut newcomer = [filter];
        for pod in self.store.pods.values() {
            if let Some(node) = pod.node {
                tell(&mut newcomer, self.store.member(pod.cohort), &self.store.nodes[node].name, 1);
            }
        }
        self.hooks.filters.extend(newcomer);
    }

    /// Lets the filters see the cluster in a view. Between calls of the host, it is `Now`.
    #[inline]
    pub(crate) fn show_hooks(&mut self, view: View) {
        let hides = view == View::Later;
        if self.hooks.filters.is_empty() || self.hooks.leaving_are_hidden == hides {
            return;
        }
        self.hooks.leaving_are_hidden = hides;
        // Every leaving pod has a timer, except on trial, and the view never changes during one.
        for pod in self.timers.pods.keys().map(|&pod| &self.store.pods[pod]) {
            if let (Status::Leaving, Some(node)) = (pod.status, pod.node) {
                self.hooks.tell_and_record(
                    &self.store,
                    pod.cohort,
                    node,
                    if hides { -1 } else { 1 },
                );
            }
        }
    }
}
