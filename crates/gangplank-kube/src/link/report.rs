//! Decides which copy of an object counts and whether it is valid, and keeps the diagnostics.

use std::fmt::Debug;

use gangplank_model::Name;

use super::catalog::Catalog;
use crate::object::{GroupObject, Need, Origin, Record};
use crate::{Diagnostic, Severity};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The input is the whole cluster.
    Plan,
    /// The input may be one file of many.
    Validate,
}

/// The one copy of an object that counts.
pub(crate) struct Settled<T> {
    pub(crate) origin: Origin,
    /// Its first error.
    pub(crate) fault: Option<Name>,
    pub(crate) body: T,
}

impl<T> Settled<T> {
    pub(crate) fn is_valid(&self) -> bool {
        self.fault.is_none()
    }
}

/// What a kind of object adds to the rules for copies.
pub(crate) struct Copies<T> {
    /// Sees a written copy and the stored one that it replaces.
    pub(crate) inherit: fn(&mut T, &T),
    /// Whether this is the one to keep of copies that conflict.
    pub(crate) must_stay: fn(&T) -> bool,
}

impl<T> Default for Copies<T> {
    fn default() -> Self {
        Self { inherit: |_, _| {}, must_stay: |_| false }
    }
}

pub(crate) struct Report {
    pub(crate) purpose: Purpose,
    diagnostics: Vec<Diagnostic>,
}

impl Report {
    pub(crate) fn new(purpose: Purpose, diagnostics: Vec<Diagnostic>) -> Self {
        Self { purpose, diagnostics }
    }

    /// The severity of a fault that another file could mend.
    pub(crate) fn if_complete(&self) -> Severity {
        if self.purpose == Purpose::Plan { Severity::Error } else { Severity::Warning }
    }

    /// Gives the summary of an error.
    pub(crate) fn add(&mut self, diagnostic: Diagnostic) -> Option<Name> {
        let fault = diagnostic.is_error().then(|| diagnostic.summary());
        self.diagnostics.push(diagnostic);
        fault
    }

    /// Adds an error, and gives its summary.
    pub(crate) fn refuse(&mut self, error: Diagnostic) -> Name {
        self.add(error).unwrap_or_default()
    }

    pub(crate) fn settle<T: PartialEq + Debug>(
        &mut self,
        records: Vec<Record<T>>,
        catalog: &Catalog,
    ) -> Vec<Settled<T>> {
        self.settle_with(records, catalog, Copies::default())
    }

    /// One object for each name, in order.
    pub(crate) fn settle_with<T: PartialEq + Debug>(
        &mut self,
        mut records: Vec<Record<T>>,
        catalog: &Catalog,
        rules: Copies<T>,
    ) -> Vec<Settled<T>> {
        if !records.is_sorted_by(|a, b| a.origin.name <= b.origin.name) {
            records.sort_by_cached_key(|record| record.origin.name.clone());
        }
        let repeats = records.windows(2).map(|pair| pair[0].origin.name == pair[1].origin.name);
        let mut repeats = Vec::from_iter(repeats).into_iter();
        let mut copies = Vec::new();
        let settle = |record: Record<T>| {
            let (nameless, more) = (record.origin.name.is_empty(), repeats.next() == Some(true));
            if nameless || (!more && copies.is_empty()) {
                return Some(self.accept(record, catalog)).filter(|_| !nameless);
            }
            copies.push(record);
            if more { None } else { self.choose(std::mem::take(&mut copies), catalog, &rules) }
        };
        records.into_iter().filter_map(settle).collect()
    }

    #[inline]
    pub(crate) fn accept<T>(&mut self, record: Record<T>, catalog: &Catalog) -> Settled<T> {
        let mut fault = None;
        for mut note in record.notes {
            match &note.unless {
                Some(need) if catalog.meets(need) => continue,
                Some(Need::Tier(_)) => note.diagnostic.severity = self.if_complete(),
                _ => {}
            }
            fault = fault.or(self.add(note.diagnostic));
        }
        Settled { origin: record.origin, fault, body: record.body }
    }

    /// Warns of a group's class if there is none of that name, unless its priority is stored.
    pub(crate) fn check_class(&mut self, group: &Settled<GroupObject>, catalog: &Catalog) {
        let class = group.body.class.clone().filter(|_| group.body.group.terms.priority.is_none());
        if let Some(need) = class.map(Need::Class).filter(|need| !catalog.meets(need)) {
            let (code, message, fix) = need.wording();
            let mut warning =
                group.origin.diagnostic(Severity::Warning, code, "spec.priorityClassName", message);
            warning.line = warning.line.and(Some(group.body.class_line.0));
            self.add(warning.with_fix(fix));
        }
    }

    fn choose<T: PartialEq + Debug>(
        &mut self,
        mut copies: Vec<Record<T>>,
        catalog: &Catalog,
        rules: &Copies<T>,
    ) -> Option<Settled<T>> {
        // A written copy outranks every stored one.
        let rank = |copy: &Record<T>| {
            copy.origin.uid.map_or((true, 0), |_| (false, copy.origin.resource_version))
        };
        let best = copies.iter().map(rank).max()?;
        let stored = copies
            .extract_if(.., |copy| rank(copy) != best)
            .max_by_key(|copy| (rank(copy), copy.origin.uid));
        let same = |a: &Record<T>, b: &Record<T>| a.body == b.body && errors_of(a) == errors_of(b);
        // The printed form gives an order that depends only on what the copies say.
        let differ = copies.iter().any(|copy| !same(copy, &copies[0]));
        copies.sort_by_cached_key(|copy| {
            let content = differ.then(|| {
                ((rules.must_stay)(&copy.body), format!("{:?}", copy.body), errors_of(copy))
            });
            (content, copy.notes.len(), copy.origin.file.clone(), copy.origin.line)
        });
        copies.dedup_by(|a, b| same(a, b));

        let mut kept = self.accept(copies.pop()?, catalog);
        if let (true, Some(stored)) = (best.0, stored) {
            (rules.inherit)(&mut kept.body, &stored.body);
        }
        for other in copies {
            let conflict = conflict(&kept.origin, &other.origin, self.if_complete());
            self.accept(other, catalog);
            if self.add(conflict).is_some() {
                kept.fault = Some("it is given more than once, and the copies differ".into());
            }
        }
        Some(kept)
    }

    /// The diagnostics in order, errors first, with those that stand for a whole kind folded.
    pub(crate) fn finish(mut self) -> Vec<Diagnostic> {
        let folds =
            |d: &mut Diagnostic| [Diagnostic::OPTIMISTIC, Diagnostic::UNREAD].contains(&d.code);
        let mut general = Vec::from_iter(self.diagnostics.extract_if(.., folds));
        general.sort_unstable_by(|a, b| a.message.cmp(&b.message).then_with(|| a.cmp(b)));
        general.dedup_by(|a, b| (&a.message, &a.kind, &a.name) == (&b.message, &b.kind, &b.name));
        for alike in general.chunk_by(|a, b| a.message == b.message) {
            let mut first = alike[0].clone();
            if let more @ 1.. = alike[1..].len() {
                first.message += &format!(" (here and in {more} more)");
            }
            self.diagnostics.push(first);
        }
        self.diagnostics.sort_unstable();
        self.diagnostics.dedup();
        self.diagnostics
    }
}

fn errors_of<T>(record: &Record<T>) -> Vec<Name> {
    let diagnostics = record.notes.iter().map(|note| &note.diagnostic);
    diagnostics.filter(|diagnostic| diagnostic.is_error()).map(Diagnostic::summary).collect()
}

fn conflict(kept: &Origin, other: &Origin, severity: Severity) -> Diagnostic {
    let [here, there] =
        [kept, other].map(|at| format!("{}:{}", at.file.clone().unwrap_or_default(), at.line));
    let message = format!("it is given at {here} and at {there}, and the two differ");
    kept.diagnostic(severity, "Duplicate", "", message).with_fix("remove or rename one")
}
