//! What is wrong with an input, and where.

use std::fmt;

use gangplank_model::Name;
use gangplank_validate::Severity;
use serde::Serialize;

/// Something wrong with, or worth knowing about, one object or the input as a whole.
///
/// ```
/// let mut reader = gangplank_kube::Reader::new();
/// reader.read("a.yaml", b"{apiVersion: v1, kind: node, metadata: {name: n1}}")?;
/// let found = &reader.validate().diagnostics[0];
/// assert!(found.is_error());
/// assert_eq!((found.code, found.fix.as_deref()), ("UnknownKind", Some("did you mean Node?")));
/// # Ok::<(), gangplank_kube::ReadError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// An error sets the object aside; a warning does not.
    pub severity: Severity,
    /// The object's kind, such as `Job`. Empty if this is about the input as a whole.
    pub kind: Name,
    /// `NAMESPACE/NAME`, or the bare name of an object that has no namespace.
    pub name: Name,
    /// The path of the field, such as `spec.tasks[0].replicas`. It may be empty.
    pub field: Name,
    /// What kind of fault it is, such as `UnknownField`.
    pub code: &'static str,
    /// What is wrong. Text from the input is escaped, so it is safe to print.
    pub message: String,
    /// What would mend it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// The name of the source.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<Name>,
    /// The line in that source, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

impl Diagnostic {
    /// Diagnostics with one of these two codes are reported once for each message.
    pub(crate) const OPTIMISTIC: &'static str = "Optimistic";
    pub(crate) const UNREAD: &'static str = "UnreadKind";

    /// Whether its object is set aside.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// One about the input as a whole.
    pub(crate) fn general(severity: Severity, code: &'static str, message: String) -> Self {
        let (kind, name, field, fix, file, line) = Default::default();
        Self { severity, kind, name, field, code, message, fix, file, line }
    }

    pub(crate) fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub(crate) fn optimistic_message(what: &str) -> String {
        format!("{what} is left out of account, so the plan may be optimistic")
    }

    /// What a group that it sets aside gives as its reason.
    pub(crate) fn summary(&self) -> Name {
        let colon = if self.field.is_empty() { "" } else { ": " };
        format!("{}{colon}{}", self.field, self.message).into()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            write!(f, "{file}:{line}: ")?;
        }
        if !self.kind.is_empty() {
            let space = if self.name.is_empty() { "" } else { " " };
            write!(f, "{}{space}{}: ", self.kind, self.name)?;
        }
        if !self.field.is_empty() {
            write!(f, "{}: ", self.field)?;
        }
        f.write_str(&self.message)?;
        self.fix.iter().try_for_each(|fix| write!(f, "; {fix}"))
    }
}

/// A source that cannot be read at all: bad syntax or encoding, or past a limit.
///
/// ```
/// let error = gangplank_kube::Reader::new().read("a.json", b"{\n\"kind\":").unwrap_err();
/// assert_eq!(error.to_string(), "a.json:2: the JSON ends early: expected a value");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}:{line}: {cause}")]
#[non_exhaustive]
pub struct ReadError {
    /// The name of the source.
    pub file: Name,
    /// The line at which reading stopped, from 1.
    pub line: u32,
    /// Why. It is safe to print.
    pub cause: String,
}
