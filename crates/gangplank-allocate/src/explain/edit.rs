//! What a change does to a model object. One that is about something else does nothing.

use std::sync::Arc;

use gangplank_model::{Name, Node, PodSpec, Queue, Terms, Toleration, Topology, Within};

use super::Change;
use super::facts::Definition;
use crate::RuleKind;

impl Definition {
    /// Each topology that it asks for, with the part that asks, or `None` for the whole.
    pub(super) fn topologies(&self) -> impl Iterator<Item = (Option<&Name>, &Topology)> {
        let (terms, tasks, policies) = match self {
            Self::Job(job) => (&job.terms, &job.tasks[..], &[][..]),
            Self::Group(group) => (&group.terms, &[][..], &group.sub_groups[..]),
        };
        let tasks = tasks.iter().filter_map(|t| Some((&t.name, &t.partitions.as_ref()?.topology)));
        let parts = tasks.chain(policies.iter().map(|policy| (&policy.name, &policy.topology)));
        let all = [(None, &terms.topology)].into_iter().chain(parts.map(|(p, t)| (Some(p), t)));
        all.filter_map(|(part, topology)| Some((part, topology.as_ref()?)))
    }
}

impl Change {
    pub(super) fn edit_definition(&self, definition: &mut Definition) {
        match definition {
            Definition::Job(job) => {
                self.edit_terms(&mut job.terms);
                if let Self::LowerMinimum { to, .. } = self {
                    job.min_available = Some(*to);
                }
                job.tasks.iter_mut().for_each(|task| self.edit_task(task));
            }
            Definition::Group(group) => {
                self.edit_terms(&mut group.terms);
                if let Self::LowerMinimum { to, tasks, .. } = self {
                    group.min_member = *to;
                    group.min_task_member.extend(tasks.clone());
                }
                for policy in &mut group.sub_groups {
                    self.edit_topology(Some(&policy.name), &mut policy.topology);
                    if let Self::LowerMinimum { sub_groups, .. } = self
                        && let Some(&count) = sub_groups.get(&policy.name)
                    {
                        policy.min_sub_groups = count;
                    }
                }
            }
        }
    }

    fn edit_task(&self, task: &mut gangplank_model::Task) {
        self.edit_spec(&task.name, &mut task.spec);
        let lowered = match self {
            Self::LowerMinimum { tasks, .. } => tasks.get(&task.name).copied(),
            _ => None,
        };
        task.min_available = lowered.or(task.min_available);
        if let Some(partitions) = &mut task.partitions {
            self.edit_topology(Some(&task.name), &mut partitions.topology);
            let whole = lowered.and_then(|pods| pods.checked_div(partitions.size));
            partitions.min = partitions.min.min(whole.unwrap_or(u32::MAX));
        }
    }

    fn edit_terms(&self, terms: &mut Terms) {
        self.edit_topology(None, &mut terms.topology);
        if let Self::LowerMinResources { to } = self {
            to.iter().for_each(|(name, amount)| terms.min_resources.set(name.clone(), amount));
        }
    }

    fn edit_topology(&self, of: Option<&Name>, topology: &mut Option<Topology>) {
        match (self, topology) {
            (Self::AllowTier { part, tier }, Some(topology)) if part.as_ref() == of => {
                topology.within = Within::Tier(*tier);
            }
            (Self::SoftenTopology { part }, Some(topology)) if part.as_ref() == of => {
                topology.required = false;
            }
            _ => {}
        }
    }

    pub(super) fn edit_spec(&self, of: &Name, spec: &mut Arc<PodSpec>) {
        fn rules(spec: &mut Arc<PodSpec>) -> &mut gangplank_model::NodeRules {
            Arc::make_mut(Arc::make_mut(spec).node_rules.get_or_insert_default())
        }
        match self {
            Self::LowerRequest { task, to } if task == of => {
                for (name, most) in to.iter() {
                    if spec.request.get(name) > most {
                        Arc::make_mut(spec).request.set(name.clone(), most);
                    }
                }
            }
            Self::Tolerate { taint } => {
                let toleration = Toleration::key(&taint.key).value(&taint.value);
                rules(spec).tolerations.push(toleration.effect(taint.effect));
            }
            Self::DropSelector { task, key } if task == of => {
                rules(spec).selector.requirements.retain(|required| required.key != *key);
            }
            // A preference never keeps a gang from starting, so for a trial it can simply go.
            Self::SoftenRule { task, rule } if task == of && spec.pod_rules.is_some() => {
                let rules = Arc::make_mut(Arc::make_mut(spec).pod_rules.get_or_insert_default());
                match rule {
                    RuleKind::Affinity => rules.affinity.clear(),
                    RuleKind::AntiAffinity => rules.anti_affinity.clear(),
                    _ => rules.spread.clear(),
                }
            }
            _ => {}
        }
    }

    pub(super) fn edit_queue(&self, of: &mut Queue) {
        match self {
            Self::OpenQueue { queue } if *queue == of.name => of.open = true,
            Self::RaiseGroupLimit { queue, to } if *queue == of.name => {
                of.max_running_groups = Some(*to);
            }
            Self::RaiseCapability { queue, by } if *queue == of.name => {
                let limits = of.capability.limited().iter();
                let raised = limits.map(|(name, most)| (name.clone(), most + by.get(name)));
                of.capability = raised.collect::<gangplank_resource::Resources>().into();
            }
            _ => {}
        }
    }
}

/// A new machine of the same make: healthy, open, and with a host name of its own.
pub(super) fn copy_of(like: &Node, name: Name) -> Node {
    let mut copy = like.clone().ready(true).cordoned(false);
    let labels = like.labels.iter();
    copy.labels = labels.map(|(k, v)| (k, if names_host(like, k) { &name } else { v })).collect();
    copy.devices = copy.devices.map(|devices| devices.unhealthy([]));
    copy.name = name;
    copy
}

/// Whether a label tells this node from all others.
pub(super) fn names_host(node: &Node, key: &str) -> bool {
    key.ends_with("hostname") || node.labels.get(key) == Some(&node.name)
}
