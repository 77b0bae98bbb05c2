//! Why an event was refused.

use gangplank_model::Name;
use gangplank_validate::Finding;

/// A call that was refused, and changed nothing.
///
/// ```
/// # use gangplank_allocate::{Error, Scheduler};
/// # use gangplank_model::Job;
/// let refused = Scheduler::default().submit(&Job::new("empty"));
/// assert!(matches!(refused, Err(Error::Invalid(findings)) if findings[0].field == "tasks"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The object contradicts itself. These are its errors, at least one.
    #[error("{}", .0.iter().map(Finding::to_string).collect::<Vec<_>>().join("\n"))]
    Invalid(Vec<Finding>),
    /// One of a job's pods would have the name of a pod that is not the job's.
    #[error("job {job}: its pod name {pod} is taken by a pod of {}", owner.clone().unwrap_or("another scheduler".into()))]
    #[non_exhaustive]
    PodNameTaken {
        /// The job.
        job: Name,
        /// The name.
        pod: Name,
        /// The group of the pod that has it.
        owner: Option<Name>,
    },
    /// The scheduler creates this job's pods, so the host may only report on them.
    #[error(
        "pod {pod}: the scheduler creates the pods of job {job}; submit it as watched to give them yourself"
    )]
    #[non_exhaustive]
    OwnedByJob {
        /// The pod.
        pod: Name,
        /// The job.
        job: Name,
    },
    /// The object would bring the resource names in use past what one scheduler can hold.
    #[error("{object}: it would bring the resource names in use past {limit}")]
    #[non_exhaustive]
    TooManyResources {
        /// The object.
        object: Name,
        /// The most names.
        limit: usize,
    },
    /// The snapshot is in a format that this release does not know.
    #[error("snapshot: version: it is {version}, and this release reads only {known}")]
    #[non_exhaustive]
    UnknownFormat {
        /// The snapshot's version.
        version: u32,
        /// The one that this release reads.
        known: u32,
    },
}
