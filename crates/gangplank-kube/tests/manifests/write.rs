//! Manifests in a line each, and what the reader makes of them.

use std::io::Cursor;

use gangplank_kube::{Cluster, Diagnostic, ReadError, Reader};
use gangplank_model::{Blocker, Pod, PodGroup};

pub(crate) const VOLCANO: &str = "scheduling.volcano.sh/v1beta1";
pub(crate) const CONTAINERS: &str = "containers: [{resources: {requests: {cpu: 1}}}]";

/// A document whose `rest` begins on its fifth line. `name` may be followed by more metadata.
pub(crate) fn object(api: &str, kind: &str, name: &str, rest: &str) -> String {
    format!("---\napiVersion: {api}\nkind: {kind}\nmetadata: {{name: {name}}}\n{rest}\n")
}

pub(crate) fn node(name: &str) -> String {
    object("v1", "Node", name, "status: {allocatable: {cpu: 8, nvidia.com/gpu: 4}}")
}

/// A pod of ours that asks for one CPU, unless `spec` names containers.
pub(crate) fn pod(name: &str, spec: &str) -> String {
    let containers = if spec.contains("containers") { "" } else { CONTAINERS };
    let fields = ["schedulerName: volcano", containers, spec];
    let fields = Vec::from_iter(fields.into_iter().filter(|field| !field.is_empty()));
    object("v1", "Pod", name, &format!("spec: {{{}}}", fields.join(", ")))
}

/// Metadata for a pod of a group.
pub(crate) fn member(name: &str, group: &str) -> String {
    format!("{name}, annotations: {{scheduling.k8s.io/group-name: {group}}}")
}

pub(crate) fn group(name: &str, spec: &str) -> String {
    object(VOLCANO, "PodGroup", name, &format!("spec: {{{spec}}}"))
}

pub(crate) fn queue(name: &str, spec: &str) -> String {
    object(VOLCANO, "Queue", name, &format!("spec: {{{spec}}}"))
}

pub(crate) fn class(name: &str, rest: &str) -> String {
    object("scheduling.k8s.io/v1", "PriorityClass", name, rest)
}

pub(crate) fn task(name: &str, rest: &str) -> String {
    format!("{{name: {name}, {rest}, template: {{spec: {{{CONTAINERS}}}}}}}")
}

pub(crate) fn job(name: &str, spec: &str) -> String {
    object("batch.volcano.sh/v1alpha1", "Job", name, &format!("spec: {{{spec}}}"))
}

/// A Volcano Job with the one task `w`.
pub(crate) fn workers(name: &str, replicas: u32) -> String {
    job(name, &format!("tasks: [{}]", task("w", &format!("replicas: {replicas}"))))
}

pub(crate) fn reader(bytes: impl AsRef<[u8]>) -> Result<Reader, ReadError> {
    let mut reader = Reader::new();
    reader.read_file("in", Cursor::new(bytes)).map(|()| reader)
}

/// Reads documents, without the warning that there are no nodes.
pub(crate) fn read(documents: &[String]) -> Cluster {
    let mut cluster = reader(documents.concat()).unwrap().finish();
    cluster.diagnostics.retain(|diagnostic| diagnostic.code != "NoNodes");
    cluster
}

/// Reads documents that nothing is wrong with.
#[track_caller]
pub(crate) fn clean(documents: &[String]) -> Cluster {
    let cluster = read(documents);
    assert_eq!(cluster.diagnostics, []);
    cluster
}

pub(crate) fn codes(diagnostics: &[Diagnostic]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

pub(crate) fn pod_names(cluster: &Cluster) -> Vec<&str> {
    let mut names = Vec::from_iter(cluster.pods.iter().map(|pod| &pod.name["default/".len()..]));
    names.sort_unstable();
    names
}

#[track_caller]
pub(crate) fn find_pod<'c>(cluster: &'c Cluster, name: &str) -> &'c Pod {
    cluster.pods.iter().find(|pod| pod.name.ends_with(&format!("/{name}"))).unwrap()
}

pub(crate) fn is_invalid(group: &PodGroup) -> bool {
    matches!(group.terms.blocker, Some(Blocker::Invalid(_)))
}
