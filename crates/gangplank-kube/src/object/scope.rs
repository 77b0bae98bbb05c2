//! The state of reading one object: where it is, and what is wrong with it so far.

use gangplank_model::{Name, Time};
use gangplank_validate::Finding;

use super::kind::Kind;
use super::record::{Need, Note, Origin, Record};
use crate::pool::Pool;
use crate::syntax::Value;
use crate::{Diagnostic, Severity};

/// The most diagnostics of each severity about one object.
const MAX_NOTES: usize = 50;

/// What lasts from one object to the next.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    pub(crate) pool: Pool,
    /// The values of `schedulerName` that make a pod ours.
    pub(crate) schedulers: Vec<Name>,
    /// Whether a pod that names a group is ours whatever its `schedulerName`.
    pub(crate) takes_all_groups: bool,
    /// The source being read, if it is a file.
    pub(crate) file: Option<Name>,
}

pub(super) struct Scope<'a> {
    pub(super) reading: &'a mut Reading,
    pub(super) root: Value<'a>,
    pub(super) origin: Origin,
    pub(super) namespace: Name,
    /// The newest creation or condition time in the object.
    pub(super) newest: Option<Time>,
    pub(super) errors: usize,
    warnings: usize,
    notes: Vec<Note>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(reading: &'a mut Reading, root: Value<'a>, kind: Kind) -> Self {
        let origin = Origin::new(kind, reading.file.clone(), root.line());
        let (namespace, newest, notes) = Default::default();
        Self { reading, root, origin, namespace, newest, errors: 0, warnings: 0, notes }
    }

    pub(super) fn finish<T>(mut self, body: T) -> Record<T> {
        // The name may have been read after the first notes were made.
        self.notes.iter_mut().for_each(|note| note.diagnostic.name = self.origin.name.clone());
        Record { origin: self.origin, notes: self.notes.into(), body }
    }

    #[cold]
    fn note(&mut self, severity: Severity, at: Value<'_>, code: &'static str) -> Option<&mut Note> {
        let count = if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        *count = count.saturating_add(1);
        if *count > MAX_NOTES {
            return None;
        }
        let (field, line) = self.root.path_to(at);
        let mut diagnostic = self.origin.diagnostic(severity, code, field, String::new());
        diagnostic.line = diagnostic.line.and(Some(line));
        self.notes.push(Note { diagnostic, unless: None });
        self.notes.last_mut()
    }

    fn report(
        &mut self,
        severity: Severity,
        at: Value<'_>,
        code: &'static str,
        [message, fix]: [&str; 2],
    ) -> Option<&mut Note> {
        let note = self.note(severity, at, code)?;
        note.diagnostic.message = message.into();
        note.diagnostic.fix = (!fix.is_empty()).then(|| fix.into());
        Some(note)
    }

    /// Sets the object aside. An empty `fix` is none.
    pub(super) fn error(&mut self, at: Value<'_>, code: &'static str, message: &str, fix: &str) {
        self.report(Severity::Error, at, code, [message, fix]);
    }

    pub(super) fn warn(&mut self, at: Value<'_>, code: &'static str, message: &str, fix: &str) {
        self.report(Severity::Warning, at, code, [message, fix]);
    }

    /// Warns, unless another object turns out to meet the need.
    pub(super) fn expect(&mut self, at: Value<'_>, need: Need) {
        if self.notes.iter().any(|note| note.unless.as_ref() == Some(&need)) {
            return;
        }
        let (code, message, fix) = need.wording();
        if let Some(note) = self.report(Severity::Warning, at, code, [&message, fix]) {
            note.unless = Some(need);
        }
    }

    pub(super) fn missing(&mut self, parent: Value<'_>, key: &str) {
        let at = parent.or(self.root);
        if let Some(note) =
            self.report(Severity::Error, at, "MissingField", ["it is missing", "set it"])
        {
            let Diagnostic { field, .. } = &mut note.diagnostic;
            let dot = if field.is_empty() { "" } else { "." };
            *field = [field.as_str(), dot, key].concat().into();
        }
    }

    /// Says that a placement would be wrong without something, and gives its name for the reason.
    pub(super) fn unsupported(&mut self, at: Value<'_>, need: &str) -> Name {
        let need = self.reading.pool.name(need);
        let message = format!("{need} is not supported, so pods that need it wait");
        self.warn(at, "Unsupported", &message, "");
        need
    }

    /// Says that something is left out of the plan, which can only make it too hopeful.
    pub(super) fn optimistic(&mut self, at: Value<'_>, what: &str) {
        self.warn(at, Diagnostic::OPTIMISTIC, &Diagnostic::optimistic_message(what), "");
    }

    /// Takes over the validator's findings about the model object made from this one.
    #[inline]
    pub(super) fn adopt(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            // A missing name is reported with the metadata.
            if finding.code == gangplank_validate::Code::MissingName {
                continue;
            }
            let found = self.origin.translate(finding);
            let count = if found.is_error() { self.errors } else { self.warnings };
            let at = if count < MAX_NOTES { self.root.follow(&found.field) } else { self.root };
            if let Some(note) = self.note(found.severity, at, found.code) {
                note.diagnostic = Diagnostic { line: note.diagnostic.line, ..found };
            }
        }
    }
}
