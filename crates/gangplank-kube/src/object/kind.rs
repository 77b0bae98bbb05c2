//! Which objects we read, told by `apiVersion` and `kind` together.

use super::wording::{did_you_mean, likely, quoted};
use crate::syntax::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Pod,
    Node,
    Namespace,
    PriorityClass,
    Budget,
    BatchJob,
    VolcanoJob,
    PodGroup,
    NativePodGroup,
    Queue,
    HyperNode,
}

const VOLCANO: &str = "scheduling.volcano.sh/v1beta1";
const KUBE_BATCH: [&str; 2] =
    ["scheduling.incubator.k8s.io/v1alpha1", "scheduling.sigs.dev/v1alpha2"];
const COSCHEDULING: [&str; 2] = ["scheduling.x-k8s.io/v1alpha1", "scheduling.sigs.k8s.io/v1alpha1"];

/// Each kind's name and API versions, the commonest first.
const KINDS: [(Kind, &str, &[&str]); 11] = [
    (Kind::Pod, "Pod", &["v1"]),
    (
        Kind::PodGroup,
        "PodGroup",
        &[VOLCANO, KUBE_BATCH[0], KUBE_BATCH[1], COSCHEDULING[0], COSCHEDULING[1]],
    ),
    (Kind::Node, "Node", &["v1"]),
    (Kind::VolcanoJob, "Job", &["batch.volcano.sh/v1alpha1"]),
    (Kind::BatchJob, "Job", &["batch/v1"]),
    (Kind::NativePodGroup, "PodGroup", &["scheduling.k8s.io/v1alpha2"]),
    (Kind::Queue, "Queue", &[VOLCANO, KUBE_BATCH[0], KUBE_BATCH[1]]),
    (Kind::HyperNode, "HyperNode", &["topology.volcano.sh/v1alpha1"]),
    (Kind::PriorityClass, "PriorityClass", &["scheduling.k8s.io/v1", "scheduling.k8s.io/v1beta1"]),
    (Kind::Budget, "PodDisruptionBudget", &["policy/v1", "policy/v1beta1"]),
    (Kind::Namespace, "Namespace", &["v1"]),
];

/// Kinds that make no pods and do not bear on where pods go.
const HARMLESS: &[&str] = ignored!(
    ClusterRole ClusterRoleBinding ConfigMap ControllerRevision CustomResourceDefinition
    EndpointSlice Endpoints Event HorizontalPodAutoscaler Ingress Kustomization Lease
    MutatingWebhookConfiguration NetworkPolicy PersistentVolume PersistentVolumeClaim Role
    RoleBinding Secret Service ServiceAccount StorageClass ValidatingWebhookConfiguration
);

/// Kinds that can stop a pod that we would place.
const UNHEEDED: &[&str] = ignored!(ElasticQuota LimitRange ResourceQuota RuntimeClass);

/// The validator's paths as manifests spell them: the first rule that applies is used.
const PATHS: [(&str, &str); 15] = [
    (".partitions.size", ".partitionPolicy.partitionSize"),
    (".partitions.min", ".partitionPolicy.minPartitions"),
    (".partitions", ".partitionPolicy"),
    (".dependsOn[", ".dependsOn.name["),
    ("].spec.podRules.spread", "].template.spec.topologySpreadConstraints"),
    ("].spec.request", "].template.spec.containers"),
    (".podRules.spread", ".topologySpreadConstraints"),
    ("spec.request", "spec.containers"),
    ("spec.terms.", "spec."),
    ("spec.subGroups", "spec.subGroupPolicy"),
    ("spec.guarantee", "spec.guarantee.resource"),
    ("spec.allocatable", "status.allocatable"),
    ("spec.children", "spec.members"),
    ("spec.nodes", "spec.members"),
    ("spec.name", "metadata.name"),
];

/// What to make of an object of a kind that we do not read.
pub(super) enum Stranger {
    Harmless,
    Unheeded,
    /// It may stand for pods, which we do not expand.
    Unread,
    /// It is a slip for one of ours.
    NearMiss {
        field: &'static str,
        message: String,
        fix: String,
    },
}

impl Kind {
    #[inline]
    pub(super) fn of(api_version: &str, kind: &str, object: Value<'_>) -> Option<Self> {
        let known =
            KINDS.iter().find(|(_, name, apis)| *name == kind && apis.contains(&api_version));
        known.map(|&(kind, ..)| kind).filter(|kind| kind.suits(object))
    }

    /// Whether the fields are not plainly those of the other kind of the same name.
    fn suits(self, object: Value<'_>) -> bool {
        let (own, others) = match self {
            Self::BatchJob => ("template", "tasks"),
            Self::VolcanoJob => ("tasks", "template"),
            Self::PodGroup => ("minMember", "schedulingPolicy"),
            Self::NativePodGroup => ("schedulingPolicy", "minMember"),
            _ => return true,
        };
        let spec = object.get("spec");
        !spec.get(own).is_null() || spec.get(others).is_null()
    }

    pub(crate) fn as_str(self) -> &'static str {
        KINDS.iter().find(|&&(kind, ..)| kind == self).map_or("", |&(_, name, _)| name)
    }

    pub(super) fn is_namespaced(self) -> bool {
        !matches!(
            self,
            Self::Node | Self::Namespace | Self::PriorityClass | Self::Queue | Self::HyperNode
        )
    }

    /// Whether a kind, however it is capitalised, is one of ours that has no namespace.
    pub(super) fn is_cluster_wide(written: &str) -> bool {
        KINDS
            .iter()
            .any(|(kind, name, _)| !kind.is_namespaced() && name.eq_ignore_ascii_case(written))
    }

    pub(super) fn manifest_path(self, model_path: &str) -> String {
        let path = format!("spec.{model_path}").replace("].size", "].subGroupSize");
        let rule = PATHS.iter().find(|(model, _)| path.contains(model));
        let path = rule.map_or(path.clone(), |(model, manifest)| path.replacen(model, manifest, 1));
        if self == Self::BatchJob { format!("spec.template.{path}") } else { path }
    }
}

impl Stranger {
    pub(super) fn of(api_version: &str, kind: &str, object: Value<'_>) -> Self {
        if HARMLESS.contains(&kind) {
            return Self::Harmless;
        }
        if UNHEEDED.contains(&kind) {
            return Self::Unheeded;
        }
        let near_miss = |field, message, fix| Self::NearMiss { field, message, fix };
        let suited = KINDS.iter().filter(|(kind, ..)| kind.suits(object));
        let served = suited.clone().filter(|(.., apis)| apis.contains(&api_version));
        let served = || served.clone().map(|&(_, name, _)| name);
        if kind.is_empty() {
            let fix = format!("set it, for example to {}", served().next().unwrap_or("Pod"));
            return near_miss("kind", "it is missing".into(), fix);
        }
        let short_for = match kind.to_lowercase().as_str() {
            "vcjob" | "volcanojob" => "Job",
            _ => kind,
        };
        if let Some(meant) = likely(short_for, served()) {
            let message = format!("{api_version} has no kind {}", quoted(kind));
            return near_miss("kind", message, did_you_mean(meant));
        }
        let named = suited.filter(|(_, name, _)| name.eq_ignore_ascii_case(kind));
        let apis = named.flat_map(|(.., apis)| apis.iter().copied());
        match apis.clone().min_by_key(|api| strsim::levenshtein(api, cut(api_version))) {
            Some(api) if !is_another_projects(api_version, apis) => {
                let message =
                    format!("this {kind} is not of the API version {}", quoted(api_version));
                near_miss("apiVersion", message, did_you_mean(api))
            }
            _ => Self::Unread,
        }
    }
}

fn cut(text: &str) -> &str {
    text.get(..text.floor_char_boundary(64)).unwrap_or_default()
}

/// Other projects have a Queue, a Job or a Node too.
fn is_another_projects<'k>(api_version: &str, ours: impl Iterator<Item = &'k str>) -> bool {
    fn group(api_version: &str) -> &str {
        api_version.split('/').next().unwrap_or_default()
    }
    let written = group(api_version);
    written.contains('.')
        && !written.contains("volcano")
        && likely(written, ours.map(group)).is_none()
}
