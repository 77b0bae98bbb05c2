//! What all objects share: `metadata` and `status.conditions`.

use std::num::NonZeroU64;

use gangplank_model::{Name, Time};

use super::Kind;
use super::record::Need;
use super::scope::Scope;
use super::wording::{did_you_mean, likely, quoted};
use crate::syntax::Value;

pub(super) const PREEMPTABLE: &str = "volcano.sh/preemptable";
pub(super) const DEFAULT_NAMESPACE: &str = "default";
pub(super) const UNUSED_METADATA: &[&str] = ignored!(
    managedFields generation finalizers deletionGracePeriodSeconds selfLink clusterName
    name generateName namespace uid resourceVersion creationTimestamp ownerReferences
);

/// The annotations that would change a plan.
const ANNOTATIONS: [&str; 10] = [
    "scheduling.k8s.io/group-name",
    "volcano.sh/task-spec",
    "volcano.sh/task-index",
    "volcano.sh/task-priority",
    PREEMPTABLE,
    "scheduling.volcano.sh/queue-name",
    "volcano.sh/network-topology-mode",
    "volcano.sh/network-topology-highest-tier",
    "gangplank/max-running-groups",
    "gpu-fraction",
];

/// The labels and annotations of an object or a template.
#[derive(Clone, Copy)]
pub(super) struct Marks<'v> {
    pub(super) labels: Value<'v>,
    pub(super) annotations: Value<'v>,
}

impl<'v> Marks<'v> {
    /// The annotation with this key, else the label.
    #[inline]
    pub(super) fn get(self, key: &str) -> Value<'v> {
        self.annotations.get(key).or(self.labels.get(key))
    }
}

/// Volcano reads any text but these as "not preemptable".
pub(super) fn forbids_eviction(preemptable: Value<'_>) -> bool {
    !preemptable.is_null() && !["1", "t", "T", "true", "True", "TRUE"].contains(&preemptable.text())
}

pub(super) struct Meta<'v> {
    pub(super) bare_name: &'v str,
    pub(super) uid: &'v str,
    pub(super) marks: Marks<'v>,
    pub(super) created: Option<Time>,
    pub(super) deleting: bool,
    owners: Value<'v>,
}

impl<'v> Meta<'v> {
    /// The name of the Job of this API group that owns the object.
    pub(super) fn owning_job(&self, api_group: &str) -> Value<'v> {
        let is_job = |owner: &Value<'_>| {
            owner.get("kind").text() == "Job"
                && owner.get("apiVersion").text().split('/').next() == Some(api_group)
        };
        self.owners.items().find(is_job).map_or(self.owners.absent(), |owner| owner.get("name"))
    }
}

/// An entry of `status.conditions`.
pub(super) struct Condition<'v> {
    pub(super) kind: &'v str,
    pub(super) holds: bool,
    pub(super) reason: &'v str,
    pub(super) since: Option<Time>,
}

impl<'a> Scope<'a> {
    /// Reads the metadata of an object that has a `spec` and a `status`, and gives those too.
    #[inline]
    pub(super) fn open(&mut self) -> (Meta<'a>, Value<'a>, Value<'a>) {
        let meta = self.metadata();
        let wanted = ["apiVersion", "kind", "metadata", "spec", "status"];
        let [.., spec, status] = self.fields(self.root, wanted, &[]);
        (meta, spec, status)
    }

    pub(super) fn metadata(&mut self) -> Meta<'a> {
        let metadata = self.root.get("metadata");
        // Whether it is stored decides what is said of unknown fields, so this comes first.
        let uid = self.text(metadata.get("uid"));
        self.origin.uid = (!uid.is_empty()).then(|| stable_hash(uid));
        fields!(self, metadata, UNUSED_METADATA, {
            "name" => name,
            "namespace" => namespace,
            "labels" => labels,
            "annotations" => annotations,
            "creationTimestamp" => created,
            "resourceVersion" => version,
            "ownerReferences" => owners,
            "deletionTimestamp" => deleted,
            "generateName" => prefix,
        });
        let bare_name = match self.text(name) {
            "" => self.text(prefix).trim_end_matches('-'),
            name => name,
        };
        self.identify(bare_name, name.or(prefix), namespace);
        self.origin.resource_version = self.text(version).parse().unwrap_or(0);
        let created = self.time(created);
        self.newest = self.newest.max(created);
        let (marks, deleting) = (self.marks(labels, annotations), self.time(deleted).is_some());
        Meta { bare_name, uid, marks, created, deleting, owners }
    }

    pub(super) fn marks<'v>(&mut self, labels: Value<'v>, annotations: Value<'v>) -> Marks<'v> {
        for (key, _) in self.pairs(annotations) {
            if ANNOTATIONS.contains(&key) {
                continue;
            }
            let alike =
                ANNOTATIONS.into_iter().filter(|known| known.len().abs_diff(key.len()) <= 2);
            if let Some(meant) = likely(key, alike) {
                let message = "this annotation is not known, and is ignored";
                self.warn(annotations.get(key), "UnknownField", message, &did_you_mean(meant));
            }
        }
        Marks { labels, annotations }
    }

    fn identify(&mut self, name: &str, at: Value<'_>, namespace: Value<'_>) {
        let kind = self.origin.kind;
        if kind.is_namespaced() {
            let text = Some(self.text(namespace)).filter(|text| !text.is_empty());
            self.namespace = self.reading.pool.name(text.unwrap_or(DEFAULT_NAMESPACE));
            self.check_name(namespace);
        }
        if name.is_empty() {
            return self.missing(self.root, "metadata.name");
        }
        self.check_name(at);
        let pool = &mut self.reading.pool;
        self.origin.name = match kind {
            // Nothing that is kept refers to these, so their names are not worth sharing.
            Kind::Pod | Kind::VolcanoJob | Kind::BatchJob => {
                pool.join(&self.namespace, name).into()
            }
            _ if kind.is_namespaced() => pool.qualified(&self.namespace, name),
            _ => pool.name(name),
        };
    }

    pub(super) fn check_name(&mut self, value: Value<'_>) {
        let name = value.text();
        let allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.');
        // A `generateName` may end in a dash.
        let ends_well = !name.starts_with(['-', '.']) && !name.ends_with('.');
        if name.len() <= 253 && name.bytes().all(allowed) && ends_well {
            return;
        }
        let message = format!("Kubernetes refuses the name {}", quoted(name));
        let fix =
            "use at most 253 lower-case letters and digits, with '-' and '.' only between them";
        // A slash would let two objects have one `NAMESPACE/NAME`, and future pods repeat a name.
        if name.contains('/') || name.len() > 253 {
            self.error(value, "InvalidName", &message, fix);
        } else {
            self.warn(value, "InvalidName", &message, fix);
        }
    }

    pub(super) fn conditions<'v>(&mut self, list: Value<'v>, mut visit: impl FnMut(Condition<'v>)) {
        for entry in self.items(list) {
            let [kind, status, reason, since] = self.fields(
                entry,
                ["type", "status", "reason", "lastTransitionTime"],
                ignored!(lastProbeTime lastHeartbeatTime message observedGeneration transitionID),
            );
            let since = self.time(since);
            self.newest = self.newest.max(since);
            let holds = self.text(status).eq_ignore_ascii_case("true");
            visit(Condition { kind: self.text(kind), holds, reason: reason.text(), since });
        }
    }

    /// A `priorityClassName`, with a warning unless the class turns up.
    pub(super) fn class(&mut self, value: Value<'_>) -> Option<Name> {
        let class = self.name(value)?;
        self.expect(value, Need::Class(class.clone()));
        Some(class)
    }
}

/// FNV-1a: the same in every run and release, since hosts save incarnations.
fn stable_hash(text: &str) -> NonZeroU64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    NonZeroU64::new(text.bytes().fold(0xcbf2_9ce4_8422_2325, step)).unwrap_or(NonZeroU64::MIN)
}
