//! PodGroups: Volcano's, with kube-batch's and coscheduling's as subsets, and the native one.

use gangplank_model::{Blocker, Name, PodGroup, SubGroupPolicy, Terms, Time, Topology, Within};
use gangplank_validate::check_group;

use super::field::INT32;
use super::meta::{Meta, PREEMPTABLE, forbids_eviction};
use super::record::Position;
use super::scope::Scope;
use crate::syntax::Value;

#[derive(Debug, PartialEq)]
pub(crate) struct GroupObject {
    pub(crate) group: PodGroup,
    pub(crate) class: Option<Name>,
    /// Nearly every group names a class, and a line costs less than a warning kept in reserve.
    pub(crate) class_line: Position<u32>,
    /// The Volcano Job that it was made from.
    pub(crate) owner: Option<Name>,
}

/// The terms that metadata gives. Without a creation time, a group is the youngest.
pub(super) fn terms_of(meta: &Meta<'_>) -> Terms {
    let mut terms = Terms::default();
    terms.created = Some(meta.created.unwrap_or(Time::MAX));
    terms.protected = forbids_eviction(meta.marks.get(PREEMPTABLE));
    terms
}

impl Scope<'_> {
    pub(super) fn pod_group(&mut self) -> GroupObject {
        let (meta, spec, status) = self.open();
        fields!(self, spec, &["scheduleTimeoutSeconds"], {
            "minMember" => minimum,
            "queue" => queue,
            "priorityClassName" => class,
            "minResources" => resources,
            "minTaskMember" => tasks,
            "networkTopology" => topology,
            "subGroupPolicy" => policies,
        });
        if minimum.or(tasks).or(policies).is_null() && self.origin.uid.is_none() {
            let message = "it sets no minMember, so its pods start one by one";
            self.warn(spec.or(self.root), "NotAGang", message, "set minMember");
        }
        let mut group = self.new_group(&meta, minimum, status);
        group.terms.queue = self.name(queue);
        group.terms.min_resources = self.plain_amounts(resources);
        group.terms.topology = self.network_topology(topology);
        for (task, value) in self.entries(tasks) {
            let Some(minimum) = self.count(value) else { continue };
            if group.min_task_member.insert(self.reading.pool.name(task), minimum).is_some() {
                self.repeated(value);
            }
        }
        group.sub_groups =
            self.each(policies, |scope, policy| Some(scope.sub_group_policy(policy)));
        self.adopt(check_group(&group));
        let owner = self.sibling(meta.owning_job("batch.volcano.sh"));
        GroupObject {
            group,
            class: self.name(class),
            class_line: Position(class.key_line()),
            owner,
        }
    }

    fn new_group(&mut self, meta: &Meta<'_>, minimum: Value<'_>, status: Value<'_>) -> PodGroup {
        let mut group = PodGroup::new(self.origin.name.clone(), self.count(minimum).unwrap_or(0));
        group.terms = terms_of(meta);
        self.unheeded_group_settings(meta);
        let (mut blocked, mut started) = (None, None);
        self.conditions(status.get("conditions"), |c| match (c.kind, c.holds) {
            ("Unschedulable", true) | ("PodGroupScheduled", false) => blocked = c.since,
            ("Scheduled" | "PodGroupScheduled", true) => started = c.since,
            _ => {}
        });
        // Volcano never sets a condition back to false, so the later one counts.
        group.terms.blocked_since = blocked.filter(|_| blocked >= started);
        group.terms.started = started.filter(|_| started > blocked);
        group
    }

    pub(super) fn unheeded_group_settings(&mut self, meta: &Meta<'_>) {
        let [full, short] = ["volcano.sh/sla-waiting-time", "sla-waiting-time"]
            .map(|key| meta.marks.annotations.get(key));
        if !full.or(short).is_null() {
            self.optimistic(full.or(short), "sla-waiting-time");
        }
    }

    fn sub_group_policy(&mut self, value: Value<'_>) -> SubGroupPolicy {
        fields!(self, value, &[], {
            "name" => name,
            "labelSelector" => selector,
            "matchLabelKeys" => keys,
            "subGroupSize" => size,
            "minSubGroups" => minimum,
            "networkTopology" => topology,
        });
        let name = self.name(name).unwrap_or_default();
        let mut policy = SubGroupPolicy::new(name, self.count(size).unwrap_or(1));
        policy.selector = self.label_selector(selector).unwrap_or_default();
        policy.keys = self.names(keys);
        policy.min_sub_groups = self.count(minimum).unwrap_or(0);
        policy.topology = self.network_topology(topology);
        policy
    }

    pub(super) fn native_pod_group(&mut self) -> GroupObject {
        let (meta, spec, status) = self.open();
        fields!(self, spec, &["podGroupTemplateRef"], {
            "schedulingPolicy" => policy,
            "schedulingConstraints" => constraints,
            "disruptionMode" => disruption,
            "priorityClassName" => class,
            "priority" => priority,
            "resourceClaims" => claims,
        });
        let [gang, basic] = self.fields(policy, ["gang", "basic"], &[]);
        let [minimum] = self.fields(gang, ["minCount"], &[]);
        if gang.is_null() == basic.is_null() {
            let at = policy.or(spec).or(self.root);
            let fix = "give schedulingPolicy exactly one of gang and basic";
            self.error(at, "Contradiction", "it needs one scheduling policy", fix);
        } else if basic.is_null() && minimum.is_null() {
            self.missing(gang, "minCount");
        }
        let mut group = self.new_group(&meta, minimum, status);
        group.min_member = group.min_member.max(1);
        group.terms.priority = self.integer(priority, INT32);
        group.terms.indivisible =
            self.choice(disruption, &[("Pod", false), ("PodGroup", true)]) == Some(true);
        group.terms.topology = self.topology_key(constraints);
        if claims.has_children() {
            group.terms.blocker =
                Some(Blocker::Unsupported(self.unsupported(claims, "resourceClaims")));
        }
        let class_line = Position(class.key_line());
        GroupObject { group, class: self.name(class), class_line, owner: None }
    }

    fn topology_key(&mut self, constraints: Value<'_>) -> Option<Topology> {
        let [list] = self.fields(constraints, ["topology"], &[]);
        let mut keys = self.each(list, |scope, entry| {
            scope.fields(entry, ["key"], &[]);
            Some(scope.required_name(entry, "key"))
        });
        if keys.len() > 1 {
            self.error(list, "Contradiction", "it has more than one key", "keep one");
        }
        keys.pop().map(|key| Topology::hard(Within::Label(key)))
    }
}
