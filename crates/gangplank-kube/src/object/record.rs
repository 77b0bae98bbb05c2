//! An object as it was read, with where it came from and what is wrong with it.

use std::fmt;
use std::num::NonZeroU64;

use gangplank_model::Name;
use gangplank_validate::Finding;

use super::kind::Kind;
use crate::syntax::{Value, path_step};
use crate::{Diagnostic, Severity};

#[derive(Debug)]
pub(crate) struct Record<T> {
    pub(crate) origin: Origin,
    pub(crate) notes: Box<[Note]>,
    /// As much as could be understood, also after an error.
    pub(crate) body: T,
}

#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) kind: Kind,
    /// `NAMESPACE/NAME`, or the bare name. Empty if the object has none.
    pub(crate) name: Name,
    pub(crate) file: Option<Name>,
    pub(crate) line: u32,
    /// A hash of its `uid`. Only an object that a cluster has stored has one.
    pub(crate) uid: Option<NonZeroU64>,
    pub(crate) resource_version: u64,
}

impl Origin {
    pub(super) fn new(kind: Kind, file: Option<Name>, line: u32) -> Self {
        Self { kind, name: Name::default(), file, line, uid: None, resource_version: 0 }
    }

    pub(crate) fn diagnostic(
        &self,
        severity: Severity,
        code: &'static str,
        field: impl Into<Name>,
        message: String,
    ) -> Diagnostic {
        Diagnostic {
            kind: self.kind.as_str().into(),
            name: self.name.clone(),
            field: field.into(),
            file: self.file.clone(),
            line: self.file.as_ref().and(Some(self.line)),
            ..Diagnostic::general(severity, code, message)
        }
    }

    /// A finding about the model, in the words of the manifest.
    pub(crate) fn translate(&self, finding: Finding) -> Diagnostic {
        let Finding { severity, code, field, message, fix, .. } = finding;
        let field = self.kind.manifest_path(&field);
        self.diagnostic(severity, code.as_str(), field, message).with_fix(fix)
    }
}

/// A diagnostic that may yet be withdrawn.
#[derive(Debug)]
pub(crate) struct Note {
    pub(crate) diagnostic: Diagnostic,
    pub(crate) unless: Option<Need>,
}

/// What an object needs of others, which may come later in the input.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Class(Name),
    Tier(Name),
    Namespaces,
}

impl Need {
    /// The code, message and fix for when it is not met.
    pub(crate) fn wording(&self) -> (&'static str, String, &'static str) {
        match self {
            Self::Class(class) => (
                "UnknownPriorityClass",
                format!("there is no PriorityClass {class}, so it has no effect"),
                "add that class, or name another",
            ),
            Self::Tier(tier) => (
                "UnknownTier",
                format!("no HyperNode has the tier name {tier}"),
                "add the HyperNodes, or name another tier",
            ),
            Self::Namespaces => (
                "NoNamespaces",
                "there is no Namespace, so this matches namespaces only by name".into(),
                "add the Namespaces",
            ),
        }
    }
}

/// A position in the source. Where an object stands is no part of what it says, so all positions
/// are equal and print alike.
#[derive(Default)]
pub(crate) struct Position<T>(pub(crate) T);

impl<T> PartialEq for Position<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> fmt::Debug for Position<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

/// The line of each field of a `spec`, for faults that only other objects reveal.
pub(crate) type SpecLines = Position<Vec<(Name, u32)>>;

impl SpecLines {
    pub(super) fn of(spec: Value<'_>) -> Self {
        Self(spec.entries().map(|(key, value)| (key.into(), value.key_line())).collect())
    }

    pub(crate) fn line(&self, field: &str) -> Option<u32> {
        let path = path_step(field, "spec")?;
        self.0.iter().find(|(key, _)| path_step(path, key).is_some()).map(|&(_, line)| line)
    }
}
