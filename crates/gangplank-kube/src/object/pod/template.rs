//! A pod's `spec`, in a Pod or in a Job's template.

use std::sync::Arc;
use std::time::Duration;

use gangplank_model::{Name, PodPhase, PodSpec};
use gangplank_resource::Resources;

use super::pod_rules::OpenTerm;
use super::request::Resize;
use crate::object::field::INT32;
use crate::object::meta::{Marks, PREEMPTABLE, UNUSED_METADATA, forbids_eviction};
use crate::object::scope::Scope;
use crate::syntax::Value;

#[derive(Debug, PartialEq)]
pub(crate) struct Template {
    pub(crate) spec: Arc<PodSpec>,
    pub(crate) open: Open,
    pub(crate) deadline: Option<Duration>,
    gated: bool,
}

impl Template {
    /// The phase of a pod that has no node.
    pub(crate) fn phase(&self) -> PodPhase {
        if self.gated { PodPhase::Gated } else { PodPhase::Pending }
    }
}

/// The parts of a spec that depend on other objects, which may come later.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Open {
    pub(crate) class: Option<Name>,
    pub(crate) states_priority: bool,
    pub(crate) states_policy: bool,
    pub(crate) terms: Box<[OpenTerm]>,
}

/// What the object around a spec adds to it.
pub(in crate::object) struct Circumstances<'v> {
    /// Whether we are to find it a node. If not, what we cannot honour does not matter.
    pub(in crate::object) to_place: bool,
    /// A Pod's status. A template has none.
    pub(in crate::object) resize: Option<Resize<'v>>,
    /// Labels that a controller adds.
    pub(in crate::object) labels: &'v [(&'v str, &'v str)],
    /// A Job's mark, which overrides its template's.
    pub(in crate::object) preemptable: Value<'v>,
}

const UNUSED: &[&str] = ignored!(
    schedulerName restartPolicy dnsPolicy enableServiceLinks securityContext serviceAccount
    serviceAccountName terminationGracePeriodSeconds automountServiceAccountToken dnsConfig
    ephemeralContainers hostAliases hostIPC hostPID hostUsers hostname hostnameOverride
    imagePullSecrets os readinessGates runtimeClassName schedulingGroup setHostnameAsFQDN
    shareProcessNamespace subdomain
);

impl Scope<'_> {
    pub(in crate::object) fn template_parts<'v>(
        &mut self,
        template: Value<'v>,
        parent: Value<'v>,
    ) -> (Marks<'v>, Value<'v>) {
        let [metadata, spec] = self.fields(template, ["metadata", "spec"], &[]);
        let [labels, annotations] =
            self.fields(metadata, ["labels", "annotations"], UNUSED_METADATA);
        if spec.is_null() {
            self.no_containers(template.or(parent));
        }
        (self.marks(labels, annotations), spec)
    }

    fn no_containers(&mut self, at: Value<'_>) {
        self.warn(at, "NoContainers", "it has no containers, so it asks for nothing", "add one");
    }

    pub(in crate::object) fn pod_spec<'v>(
        &mut self,
        marks: Marks<'v>,
        spec: Value<'v>,
        around: Circumstances<'v>,
    ) -> Template {
        fields!(self, spec, UNUSED, {
            "containers" => containers,
            "priority" => priority,
            "priorityClassName" => class,
            "nodeName" => node,
            "nodeSelector" => selector,
            "tolerations" => tolerations,
            "affinity" => affinity,
            "preemptionPolicy" => policy,
            "initContainers" => init,
            "volumes" => volumes,
            "topologySpreadConstraints" => spread,
            "hostNetwork" => host_network,
            "overhead" => overhead,
            "resources" => resources,
            "schedulingGates" => gates,
            "activeDeadlineSeconds" => deadline,
            "resourceClaims" => claims,
            "workloadRef" => workload,
        });
        if !containers.has_children() && (!spec.is_null() || around.resize.is_some()) {
            self.no_containers(spec);
        }
        let host_network = self.flag(host_network).unwrap_or(false);
        let mut usage = self.containers([containers, init], host_network, around.resize);
        let mut read =
            PodSpec::new(self.request(&mut usage, resources, overhead, marks.annotations));
        read.namespace = self.namespace.clone();
        let mut labels = self.pairs(marks.labels);
        if !around.labels.is_empty() {
            labels.retain(|(key, _)| !around.labels.iter().any(|(added, _)| added == key));
            labels.extend_from_slice(around.labels);
            labels.sort_unstable();
        }
        read.labels = self.reading.pool.labels(&labels);

        let wanted = ["nodeAffinity", "podAffinity", "podAntiAffinity"];
        let [node_affinity, near, apart] = self.fields(affinity, wanted, &[]);
        let pinned = if around.resize.is_none() { self.name(node) } else { None };
        read.node_rules = self.node_rules(selector, node_affinity, tolerations, pinned);
        let mut terms = Vec::new();
        read.pod_rules = self.pod_rules(usage.ports, [near, apart], spread, &mut terms);

        let stored = self.integer(priority, INT32);
        let priority = self
            .integer_in_text(marks.annotations.get("volcano.sh/task-priority"), INT32)
            .or(stored);
        let never_evicts = self.never_evicts(policy);
        (read.priority, read.never_evicts) = (priority.unwrap_or(0), never_evicts.unwrap_or(false));
        read.protected = self.namespace == "kube-system"
            || forbids_eviction(around.preemptable.or(marks.get(PREEMPTABLE)));
        if around.to_place {
            let needs = [(claims, "resourceClaims"), (workload, "workloadRef")];
            read.unsupported = self.unmet_need(&read.request, marks.annotations, containers, needs);
            self.unheeded_pod_settings(volumes, marks.annotations);
        }
        let open = Open {
            // A stored priority stands, whatever has become of its class.
            class: if stored.is_some() { self.name(class) } else { self.class(class) },
            states_priority: priority.is_some(),
            states_policy: never_evicts.is_some(),
            terms: terms.into(),
        };
        let (gated, deadline) = (self.items(gates).next().is_some(), self.seconds(deadline));
        Template { spec: self.reading.pool.specs.share(read), open, deadline, gated }
    }

    fn unmet_need(
        &mut self,
        request: &Resources,
        annotations: Value<'_>,
        containers: Value<'_>,
        fields: [(Value<'_>, &str); 2],
    ) -> Option<Name> {
        let is_slice =
            |name: &&str| name.starts_with("volcano.sh/vgpu-") || name.ends_with("/gpu-memory");
        let slice = request.iter().map(|(resource, _)| resource.as_str()).find(is_slice);
        let annotated = annotations.entries().find(|&(key, value)| {
            key == "gpu-memory" || (key == "gpu-fraction-num-devices" && value.text() != "1")
        });
        let (at, need) = fields
            .into_iter()
            .find(|(value, _)| value.has_children())
            .or(slice.map(|name| (containers, name)))
            .or(annotated.map(|(key, value)| (value, key)))?;
        Some(self.unsupported(at, need))
    }

    fn unheeded_pod_settings(&mut self, volumes: Value<'_>, annotations: Value<'_>) {
        let claim = |volume: Value<'_>| {
            !volume.get("persistentVolumeClaim").or(volume.get("ephemeral")).is_null()
        };
        if let Some(volume) = self.items(volumes).find(|&volume| claim(volume)) {
            self.optimistic(volume, "a volume claim");
        }
        let numa = annotations.get("volcano.sh/numa-topology-policy");
        if !matches!(numa.text(), "" | "none") {
            self.optimistic(numa, "a NUMA policy");
        }
    }
}
