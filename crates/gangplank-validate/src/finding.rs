//! What a check found, as data.

use std::fmt;

use gangplank_model::Name;
use serde::{Deserialize, Serialize};

/// One thing that is wrong with an object, and how to put it right.
///
/// ```
/// # use gangplank_model::Queue;
/// let findings = gangplank_validate::check_queue(&Queue::new("team").weight(0));
/// assert_eq!(
///     findings[0].to_string(),
///     "error: Queue team: weight: the weight is 0; set it to 1 or more"
/// );
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Finding {
    /// Whether the object can still be used.
    pub severity: Severity,
    /// What is wrong, for programs.
    pub code: Code,
    /// The type of the object.
    pub kind: Kind,
    /// The object.
    pub name: Name,
    /// The path to the field in the object's serde form, such as `tasks[0].minAvailable`.
    pub field: String,
    /// What is wrong, for people.
    pub message: String,
    /// What to change.
    pub fix: String,
}

impl Finding {
    /// Whether the object must be refused.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { severity, kind, name, field, message, fix, .. } = self;
        let space = if name.is_empty() { "" } else { " " };
        write!(f, "{severity}: {kind}{space}{name}: {field}: {message}; {fix}")
    }
}

/// Whether an object can still be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    /// It contradicts itself or cannot be understood.
    Error,
    /// It has one clear meaning, which its author may not intend.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// Declares an enum whose text is the name of the variant.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $type {
            /// The name of the variant.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($variant),)*
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

named! {
    /// The type of object that a [`Finding`] is about.
    Kind {
        /// A [`Job`](gangplank_model::Job).
        Job,
        /// A [`PodGroup`](gangplank_model::PodGroup).
        PodGroup,
        /// A [`Pod`](gangplank_model::Pod).
        Pod,
        /// A [`PodSpec`](gangplank_model::PodSpec) alone, which has no name.
        PodSpec,
        /// A [`Queue`](gangplank_model::Queue).
        Queue,
        /// A [`Node`](gangplank_model::Node).
        Node,
        /// A [`Domain`](gangplank_model::Domain).
        Domain,
    }
}

named! {
    /// What a [`Finding`] found.
    Code {
        /// Error: the object has no name.
        MissingName,
        /// Error: two tasks, sub-group policies, queues or domains have one name.
        DuplicateName,
        /// Error: the object passes one of this crate's `MAX_` limits, or has too many devices.
        LimitExceeded,
        /// Error: a weight, skew or size that must be at least 1 is 0.
        MustBePositive,
        /// Error: tasks, queues or domains refer to each other in a circle.
        Cycle,
        /// Error: a job has no tasks.
        NoTasks,
        /// Error: a minimum is above the replicas.
        MinimumAboveReplicas,
        /// Error: a task depends on one that the job does not have.
        UnknownDependency,
        /// Error: a task's partitions disagree with its replicas or its minimum.
        PartitionMismatch,
        /// Error: an amount of GPUs must be whole, and is not.
        FractionalGpus,
        /// Error: a node has devices of a resource that is not a GPU.
        DevicesNotGpus,
        /// Error: a queue is guaranteed more than it may hold.
        GuaranteeAboveCapability,
        /// Error: the root queue has a parent.
        RootHasParent,
        /// Warning: the task minimums add up to more than the stated minimum, and they hold.
        MinimumRaised,
        /// Warning: a task names one dependency twice.
        RepeatedDependency,
        /// Warning: a queue is guaranteed a resource that it deserves less of, or none.
        GuaranteeAboveDeserved,
        /// Warning: a queue deserves more than it may hold.
        DeservedAboveCapability,
        /// Warning: a queue's capability is above an ancestor's.
        CapabilityAboveParent,
        /// Warning: a queue's children are guaranteed, or deserve, more than it.
        ChildrenAboveParent,
        /// Warning: a queue's parent is not among those given.
        MissingParent,
        /// Warning: a domain's child is not among those given.
        MissingChild,
        /// Warning: a domain has no members.
        EmptyDomain,
        /// Warning: a domain is inside two others.
        SeveralParents,
        /// Warning: a domain's tier is not above its child's, or one name stands for two tiers.
        TierMismatch,
    }
}

impl Code {
    fn severity(self) -> Severity {
        // The errors are declared first.
        if self < Self::MinimumRaised { Severity::Error } else { Severity::Warning }
    }
}

/// Collects the findings about one object.
pub(crate) struct Findings<'a> {
    kind: Kind,
    name: &'a str,
    pub(crate) list: Vec<Finding>,
}

impl<'a> Findings<'a> {
    #[inline]
    pub(crate) fn about(kind: Kind, name: &'a str) -> Self {
        Self { kind, name, list: Vec::new() }
    }

    /// Starts the check of an object that must have a name.
    #[inline]
    pub(crate) fn about_named(kind: Kind, name: &'a str) -> Self {
        let mut findings = Self::about(kind, name);
        if name.is_empty() {
            findings.add(Code::MissingName, "name", "it has no name", "give it one");
        }
        findings
    }

    /// Turns to another object of the same kind.
    pub(crate) fn of(&mut self, name: &'a str) -> &mut Self {
        self.name = name;
        self
    }

    #[cold]
    pub(crate) fn add(
        &mut self,
        code: Code,
        field: impl Into<String>,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        self.list.push(Finding {
            severity: code.severity(),
            code,
            kind: self.kind,
            name: self.name.into(),
            field: field.into(),
            message: message.into(),
            fix: fix.into(),
        });
    }
}
