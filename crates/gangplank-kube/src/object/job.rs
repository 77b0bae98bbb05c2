//! Volcano Jobs and `batch/v1` Jobs.

use std::time::Duration;

use gangplank_model::{Job, Name, Partitions, Queue, Task};
use gangplank_validate::{Code, TASK_LABEL, check_job, check_pod_spec};

use super::field::Pairs;
use super::group::terms_of;
use super::meta::PREEMPTABLE;
use super::pod::{Circumstances, Membership, Template};
use super::scope::Scope;
use crate::syntax::Value;

/// Each phase, and whether the controller still creates pods in it.
const PHASES: [(&str, bool); 10] = [
    ("Pending", true),
    ("Running", true),
    ("Restarting", true),
    ("Completing", false),
    ("Completed", false),
    ("Aborting", false),
    ("Aborted", false),
    ("Terminating", false),
    ("Terminated", false),
    ("Failed", false),
];

#[derive(Debug, PartialEq)]
pub(crate) struct VolcanoJob {
    pub(crate) job: Job,
    /// One for each task.
    pub(crate) templates: Vec<Template>,
    pub(crate) class: Option<Name>,
    /// `NAMESPACE/JOB-UID`, the name that the controller gives its PodGroup.
    pub(crate) stored_group: Option<Name>,
    pub(crate) creates_pods: bool,
}

#[derive(Debug, PartialEq)]
pub(crate) struct BatchJob {
    pub(crate) template: Template,
    pub(crate) membership: Membership,
    /// The most pods that run at once; 0 if it is suspended, ending or ended.
    pub(crate) parallelism: u32,
    pub(crate) completions: Option<u32>,
    pub(crate) succeeded: u32,
    pub(crate) deadline: Option<Duration>,
}

impl Scope<'_> {
    pub(super) fn volcano_job(&mut self) -> VolcanoJob {
        let (meta, spec, status) = self.open();
        let unused =
            ignored!(schedulerName maxRetry minSuccess policies plugins ttlSecondsAfterFinished);
        fields!(self, spec, unused, {
            "tasks" => tasks,
            "minAvailable" => minimum,
            "queue" => queue,
            "priorityClassName" => class,
            "networkTopology" => topology,
            "runningEstimate" => estimate,
            "volumes" => volumes,
        });
        self.conditions(status.get("conditions"), drop);
        let phase = self.choice(status.get("state").get("phase"), &PHASES);
        let creates_pods = phase.unwrap_or(true) && !meta.deleting;
        if creates_pods && volumes.has_children() {
            self.optimistic(volumes, "a volume claim");
        }
        let mut job = Job::new(&self.origin.name);
        (job.watched, job.defaulted) = (true, self.origin.uid.is_some());
        job.min_available = self.count(minimum);
        job.terms = terms_of(&meta);
        self.unheeded_group_settings(&meta);
        job.terms.queue = self.name(queue);
        job.terms.topology = self.network_topology(topology);
        job.terms.run_time = self.duration(estimate);
        let class = self.class(class);

        let namespace = self.namespace.clone();
        let queue = job.terms.queue.clone().unwrap_or_else(|| Queue::DEFAULT.into());
        let labels = [
            ("volcano.sh/job-name", meta.bare_name),
            ("volcano.sh/job-namespace", &namespace),
            ("volcano.sh/queue-name", &queue),
        ];
        let preemptable = meta.marks.get(PREEMPTABLE);
        let around =
            Circumstances { to_place: creates_pods, resize: None, labels: &labels, preemptable };
        job.tasks.reserve_exact(tasks.items().count());
        let (mut templates, mut counts_known) = (Vec::with_capacity(job.tasks.capacity()), true);
        for (position, value) in self.items(tasks).enumerate() {
            let (task, mut template) = self.task(value, position, &around, &mut counts_known);
            template.open.class = template.open.class.or_else(|| class.clone());
            job.tasks.push(task);
            templates.push(template);
        }
        // A count that could not be read would be blamed a second time, as 0.
        let follows = |code| matches!(code, Code::MinimumAboveReplicas | Code::PartitionMismatch);
        let mut findings = check_job(&job);
        findings.retain(|finding| counts_known || !follows(finding.code));
        self.adopt(findings);
        let stored_group = job.defaulted.then(|| [&job.name, meta.uid].join("-").into());
        VolcanoJob { job, templates, class, stored_group, creates_pods }
    }

    fn task(
        &mut self,
        value: Value<'_>,
        position: usize,
        around: &Circumstances<'_>,
        counts_known: &mut bool,
    ) -> (Task, Template) {
        fields!(self, value, ignored!(maxRetry policies), {
            "name" => name,
            "replicas" => replicas,
            "minAvailable" => minimum,
            "template" => template,
            "dependsOn" => depends_on,
            "partitionPolicy" => partitions,
            "topologyPolicy" => numa,
        });
        self.check_name(name);
        let name = self.name(name).unwrap_or_else(|| format!("default{position}").into());
        let mut labels = Pairs::from_slice(around.labels);
        labels.push((TASK_LABEL, &name));
        let (marks, spec) = self.template_parts(template, value);
        let template = self.pod_spec(marks, spec, Circumstances { labels: &labels, ..*around });
        if !matches!(self.text(numa), "" | "none") {
            self.optimistic(numa, "a NUMA policy");
        }
        if replicas.is_null() && self.origin.uid.is_none() {
            self.warn(
                value,
                "NoReplicas",
                "it sets no replicas, so it has no pods",
                "set replicas",
            );
        }
        let errors = self.errors;
        let mut task =
            Task::with_spec(&name, self.count(replicas).unwrap_or(0), template.spec.clone());
        task.min_available = self.count(minimum);
        task.partitions = self.partitions(partitions);
        *counts_known &= self.errors == errors;
        let [names, iteration] = self.fields(depends_on, ["name", "iteration"], &[]);
        task.depends_on = self.names(names);
        task.any_dependency =
            self.choice(iteration, &[("all", false), ("any", true)]) == Some(true);
        (task, template)
    }

    fn partitions(&mut self, policy: Value<'_>) -> Option<Partitions> {
        let wanted = ["totalPartitions", "partitionSize", "minPartitions", "networkTopology"];
        let [total, size, minimum, topology] = self.fields(policy, wanted, &[]);
        let [total, size, minimum] = [total, size, minimum].map(|n| self.count(n).unwrap_or(0));
        let mut partitions = Partitions::new(total, size).min(minimum);
        partitions.topology = self.network_topology(topology);
        (!policy.is_null()).then_some(partitions)
    }

    pub(super) fn batch_job(&mut self) -> BatchJob {
        let (meta, spec, status) = self.open();
        let [template, parallelism, completions, suspend, deadline] = self.fields(
            spec,
            ["template", "parallelism", "completions", "suspend", "activeDeadlineSeconds"],
            ignored!(
                backoffLimit backoffLimitPerIndex completionMode managedBy manualSelector
                maxFailedIndexes podFailurePolicy podReplacementPolicy selector successPolicy
                ttlSecondsAfterFinished
            ),
        );
        let mut stopped = self.flag(suspend) == Some(true) || meta.deleting;
        let ends = ["Complete", "Failed", "FailureTarget", "SuccessCriteriaMet"];
        self.conditions(status.get("conditions"), |c| stopped |= c.holds && ends.contains(&c.kind));

        let (marks, pod_spec) = self.template_parts(template, spec);
        let mut membership = self.membership(marks, pod_spec);
        if let Membership::Alone(terms) = &mut membership {
            terms.created = terms_of(&meta).created;
            let minimum = meta.marks.annotations.get("scheduling.volcano.sh/group-min-member");
            if !minimum.is_null() {
                let message = "it is not read, so each pod is placed alone";
                self.warn(
                    minimum,
                    "NotAGang",
                    message,
                    "add a PodGroup, and name it in the template",
                );
            }
        }
        let labels =
            [("batch.kubernetes.io/job-name", meta.bare_name), ("job-name", meta.bare_name)];
        let to_place = !stopped && membership != Membership::Foreign;
        let around =
            Circumstances { to_place, resize: None, labels: &labels, preemptable: spec.absent() };
        let template = self.pod_spec(marks, pod_spec, around);
        self.adopt(check_pod_spec(&template.spec));
        let parallelism = self.count(parallelism).unwrap_or(1);
        BatchJob {
            template,
            membership,
            parallelism: if stopped { 0 } else { parallelism },
            completions: self.count(completions),
            succeeded: self.count(status.get("succeeded")).unwrap_or(0),
            deadline: self.seconds(deadline),
        }
    }
}
