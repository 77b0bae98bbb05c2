//! Reading manifests.

use std::io::{Read, Seek};

use gangplank_model::Name;

use crate::link::report::Purpose;
use crate::link::{link, minimums};
use crate::object::{Objects, Reading};
use crate::syntax::{self, Fault, Sink};
use crate::{Cluster, ReadError, Validation};

const SCHEDULER_NAMES: [&str; 3] = ["volcano", "kube-batch", "gangplank"];

/// Reads YAML and JSON manifests from any number of sources.
///
/// ```
/// use gangplank_kube::Reader;
///
/// let mut reader = Reader::new();
/// reader.read("group.yaml", b"
/// apiVersion: scheduling.volcano.sh/v1beta1
/// kind: PodGroup
/// metadata: {name: train}
/// spec: {minMember: 4, queu: research}
/// ")?;
/// assert_eq!(
///     reader.validate().diagnostics[0].to_string(),
///     "group.yaml:5: PodGroup default/train: spec.queu: \
///      this field is not known here, and is ignored; did you mean queue?"
/// );
/// # Ok::<(), gangplank_kube::ReadError>(())
/// ```
#[derive(Debug)]
pub struct Reader {
    reading: Reading,
    objects: Objects,
}

impl Default for Reader {
    fn default() -> Self {
        Self::new()
    }
}

impl Reader {
    /// A reader that takes the pods that name a group, `volcano`, `kube-batch` or `gangplank`.
    pub fn new() -> Self {
        let schedulers = SCHEDULER_NAMES.map(Name::from).into();
        let reading = Reading { schedulers, takes_all_groups: true, ..Reading::default() };
        Self { reading, objects: Objects::default() }
    }

    /// Also takes the pods with this `schedulerName`, in what is read from now on.
    #[must_use]
    pub fn scheduler_name(mut self, name: impl Into<Name>) -> Self {
        self.reading.schedulers.push(name.into());
        self
    }

    /// Reads one source: YAML or JSON, in UTF-8 or marked UTF-16. Nothing is borrowed afterwards.
    ///
    /// # Errors
    /// If its syntax or encoding is wrong, or it passes a limit. Nothing of it is then kept.
    /// A fault in one object is no error here, but a [`Diagnostic`](crate::Diagnostic) later.
    pub fn read(&mut self, source: &str, bytes: &[u8]) -> Result<(), ReadError> {
        self.collect(source, |sink| syntax::parse(bytes, sink))
    }

    /// As [`read`](Self::read), from the start of a file. JSON is never in memory all at once.
    ///
    /// # Errors
    /// As for `read`, and if the file cannot be read or cannot seek, as a pipe cannot.
    pub fn read_file(&mut self, source: &str, file: impl Read + Seek) -> Result<(), ReadError> {
        self.collect(source, |sink| syntax::parse_file(file, sink))
    }

    fn collect(
        &mut self,
        source: &str,
        parse: impl FnOnce(&mut dyn Sink) -> Result<(), Fault>,
    ) -> Result<(), ReadError> {
        let file = Name::from(source);
        self.reading.file = Some(file.clone());
        let read = Objects::read(&mut self.reading, parse);
        self.objects.append(read.map_err(|fault| ReadError {
            file,
            line: fault.line,
            cause: fault.cause,
        })?);
        Ok(())
    }

    /// Takes what was read as a whole cluster, ready for a scheduler.
    pub fn finish(self) -> Cluster {
        link(self.objects, self.reading.pool, Purpose::Plan)
    }

    /// Checks what was read, which may be only a part of a cluster.
    pub fn validate(self) -> Validation {
        let cluster = link(self.objects, self.reading.pool, Purpose::Validate);
        Validation { groups: minimums(&cluster), diagnostics: cluster.diagnostics }
    }
}
