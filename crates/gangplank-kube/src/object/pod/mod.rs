//! Pods, and the pod specs that Jobs share with them.

mod membership;
mod node_rules;
mod pod_rules;
mod request;
mod template;

use std::num::NonZeroU64;
use std::time::Duration;

use gangplank_model::{Incarnation, Name, Pod, PodPhase, Time};
use gangplank_validate::{TASK_LABEL, check_pod_spec};

pub(crate) use membership::Membership;
pub(crate) use pod_rules::{NAMESPACE_LABEL, OpenTerm, Slot};
pub(crate) use template::{Open, Template};

use super::group::terms_of;
use super::meta::Meta;
use super::scope::Scope;
use request::Resize;
pub(super) use template::Circumstances;

const PHASES: [(&str, PodPhase); 5] = [
    ("Pending", PodPhase::Pending),
    ("Running", PodPhase::Running),
    ("Succeeded", PodPhase::Succeeded),
    ("Failed", PodPhase::Failed),
    ("Unknown", PodPhase::Pending),
];

#[derive(Debug, PartialEq)]
pub(crate) struct PodObject {
    /// Its group is not set yet, and its spec still lacks what `open` names.
    pub(crate) pod: Pod,
    pub(crate) open: Open,
    pub(crate) membership: Membership,
    pub(crate) owner: Option<Owner>,
    pub(crate) started: Option<Time>,
    pub(crate) deadline: Option<Duration>,
}

/// The Job that created a pod.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Volcano(Name),
    Batch(Name),
}

impl PodObject {
    pub(crate) fn has_ended(&self) -> bool {
        matches!(self.pod.phase, PodPhase::Succeeded | PodPhase::Failed)
    }
}

impl Scope<'_> {
    pub(super) fn pod(&mut self) -> PodObject {
        let (meta, spec, status) = self.open();
        let unused = ignored!(
            hostIP hostIPs podIP podIPs qosClass observedGeneration message reason resize
            ephemeralContainerStatuses resourceClaimStatuses extendedResourceClaimStatus
            allocatedResources resources
        );
        fields!(self, status, unused, {
            "phase" => phase,
            "conditions" => conditions,
            "startTime" => started,
            "nominatedNodeName" => nominated,
            "containerStatuses" => containers,
            "initContainerStatuses" => init_containers,
        });
        let (mut blocked_since, mut infeasible) = (None, false);
        self.conditions(conditions, |c| match (c.kind, c.reason) {
            ("PodScheduled", "Unschedulable") if !c.holds => blocked_since = c.since,
            ("PodResizePending", "Infeasible") => infeasible = true,
            _ => {}
        });
        let mut membership = self.membership(meta.marks, spec);
        if let Membership::Alone(terms) = &mut membership {
            (terms.created, terms.blocked_since) = (terms_of(&meta).created, blocked_since);
        }
        let mut phase = self.choice(phase, &PHASES).unwrap_or_default();
        let node = self.name(spec.get("nodeName"));
        let unbound = node.is_none() && phase <= PodPhase::Running;
        let circumstances = Circumstances {
            to_place: unbound && membership != Membership::Foreign,
            resize: Some(Resize { statuses: [containers, init_containers], infeasible }),
            labels: &[],
            preemptable: spec.absent(),
        };
        let template = self.pod_spec(meta.marks, spec, circumstances);
        self.adopt(check_pod_spec(&template.spec));
        if unbound && phase == PodPhase::Running {
            let message = "it runs but has no node, so it is taken as pending";
            self.warn(status.get("phase"), "NoNode", message, "set spec.nodeName");
        }
        if unbound {
            phase = template.phase();
        }

        let mut pod = Pod::new(&self.origin.name, template.spec);
        pod.incarnation = Incarnation(self.origin.uid.map_or(0, NonZeroU64::get));
        pod.task = self.name(meta.marks.get(TASK_LABEL)).unwrap_or_default();
        pod.index = index_of(&meta);
        (pod.phase, pod.terminating, pod.node) = (phase, meta.deleting, node);
        pod.nominated_node = self.name(nominated).filter(|_| unbound);
        let (owner, started) = (self.owner(&meta), self.time(started));
        PodObject {
            pod,
            open: template.open,
            membership,
            owner,
            started,
            deadline: template.deadline,
        }
    }

    fn owner(&mut self, meta: &Meta<'_>) -> Option<Owner> {
        let volcano = meta.owning_job("batch.volcano.sh").or(meta.marks.get("volcano.sh/job-name"));
        self.sibling(volcano).map(Owner::Volcano).or_else(|| {
            let label = |key| meta.marks.labels.get(key);
            let batch = meta.owning_job("batch").or(label("batch.kubernetes.io/job-name"));
            self.sibling(batch.or(label("job-name"))).map(Owner::Batch)
        })
    }
}

/// The index that its controller gave it, else the number that its name ends in.
fn index_of(meta: &Meta<'_>) -> u32 {
    let given = meta.marks.get("volcano.sh/task-index");
    let given = given.or(meta.marks.get("batch.kubernetes.io/job-completion-index"));
    let last_part = || meta.bare_name.rsplit('-').next()?.parse().ok();
    given.text().parse().ok().or_else(last_part).unwrap_or(0)
}
