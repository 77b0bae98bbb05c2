//! What happens to a cluster, what it does to the host's books, and how the scheduler is told.

use std::sync::Arc;

use gangplank_allocate::{Config, PodEvent};
use gangplank_model::{
    DisruptionBudget, Domain, Job, Name, Node, Pod, PodGroup, PodPhase, Queue, Selector,
    SubGroupPolicy,
};
use serde::Serialize;

use super::Call;
use crate::reference::{Gang, PART_LABEL, World, holds};

/// Something that happens. Lost pods are always created again.
#[derive(Clone, Debug, Serialize)]
pub enum Event {
    /// The scheduler is set up anew.
    Config(Config),
    /// A node is added or changed.
    Node(Node),
    /// A node is lost, with its pods.
    NodeLost(Name),
    /// A queue is added or changed.
    Queue(Queue),
    /// A network domain is added or changed.
    Domain(Domain),
    /// A disruption budget is added or renewed.
    Budget(DisruptionBudget),
    /// A new job arrives. Its minimum is unset, or no lower than its tasks' together, and each
    /// task's pods have the label `task`.
    Submit(Job),
    /// A job is cancelled.
    Cancel(Name),
    /// Another scheduler binds a pod.
    Foreign(Pod),
    /// The bind of a pod fails.
    BindFailed(Name),
    /// A bound pod ends well.
    Succeeded(Name),
    /// A bound pod ends badly.
    Failed(Name),
    /// A bound pod is gone.
    Gone(Name),
}

impl World {
    pub(super) fn apply(&mut self, event: Event) -> Vec<Call> {
        match event {
            Event::Config(config) => {
                self.config = config.clone();
                vec![Call::SetConfig(config)]
            }
            Event::Node(node) => {
                self.nodes.insert(node.name.clone(), node.clone().into());
                vec![Call::UpsertNode(node)]
            }
            Event::NodeLost(name) => self.lose_node(name),
            Event::Queue(queue) => {
                self.queues.insert(queue.name.clone(), queue.clone().into());
                vec![Call::UpsertQueue(queue)]
            }
            Event::Domain(domain) => {
                self.domains.insert(domain.name.clone(), domain.clone().into());
                vec![Call::UpsertDomain(domain)]
            }
            Event::Budget(budget) => {
                self.budgets.insert(budget.name.clone(), budget.clone());
                vec![Call::UpsertBudget(budget)]
            }
            Event::Submit(job) => self.submit(job),
            Event::Cancel(name) => self.cancel(name),
            Event::Foreign(pod) => {
                self.pods.insert(pod.name.clone(), pod.clone());
                vec![Call::UpsertPod(pod)]
            }
            Event::BindFailed(name) => {
                self.pods.get_mut(&name).unwrap().node = None;
                vec![self.report(&name, PodEvent::BindFailed { bar_node_for: None })]
            }
            Event::Succeeded(name) => {
                self.pods.get_mut(&name).unwrap().phase = PodPhase::Succeeded;
                vec![self.report(&name, PodEvent::Succeeded)]
            }
            Event::Failed(name) => self.lose_pod(&name, PodEvent::Failed),
            Event::Gone(name) => self.lose_pod(&name, PodEvent::Gone),
        }
    }

    /// The calls that give a new scheduler this cluster, in which no job's own pod is placed.
    pub fn calls(&self) -> Vec<Call> {
        let nodes = self.nodes.values().map(|node| Call::UpsertNode(Node::clone(node)));
        let queues = self.queues.values().map(|queue| Call::UpsertQueue(Queue::clone(queue)));
        let domains = self.domains.values().map(|domain| Call::UpsertDomain(Domain::clone(domain)));
        let budgets = self.budgets.values().cloned().map(Call::UpsertBudget);
        let gangs = self.gangs.values().flat_map(|gang| self.introduce(gang));
        let foreign = self.pods.values().filter(|pod| pod.group.is_none()).cloned();
        nodes
            .chain(queues)
            .chain(domains)
            .chain(budgets)
            .chain(gangs)
            .chain(foreign.map(Call::UpsertPod))
            .collect()
    }

    fn introduce(&self, gang: &Gang) -> Vec<Call> {
        if !gang.job.watched {
            return vec![Call::Submit(gang.job.clone())];
        }
        let pods = self.pods_of(gang).cloned().map(Call::UpsertPod);
        [Call::UpsertGroup(gang.group.clone())].into_iter().chain(pods).collect()
    }

    fn submit(&mut self, job: Job) -> Vec<Call> {
        let mut group = PodGroup::new(&job.name, 0);
        group.terms = job.terms.clone();
        for task in &job.tasks {
            let partitions = task.partitions.as_ref();
            let minimum = (task.min_available)
                .or(partitions.map(|p| p.min * p.size).filter(|&pods| pods > 0))
                .or(job.min_available.is_none().then_some(task.replicas));
            group.min_task_member.extend(minimum.map(|minimum| (task.name.clone(), minimum)));
            group.sub_groups.extend(partitions.map(|partitions| {
                let mut policy = SubGroupPolicy::new(&task.name, partitions.size)
                    .selector(Selector::default().equal("task", &task.name))
                    .key(PART_LABEL)
                    .min_sub_groups(partitions.min);
                policy.topology = partitions.topology.clone();
                policy
            }));
            for index in 0..task.replicas {
                let spec = partitions.map_or(task.spec.clone(), |partitions| {
                    let part = (index / partitions.size).to_string();
                    (*task.spec).clone().label(PART_LABEL, part).into()
                });
                let pod = Pod::new(job.pod_name(task, index), spec).task(&task.name).index(index);
                self.pods.insert(pod.name.clone(), pod.group(&job.name));
            }
        }
        group.min_member = job.min_available.unwrap_or(group.min_task_member.values().sum());
        let gang = Arc::new(Gang { job, group, cancelled: false });
        self.gangs.insert(gang.name().clone(), gang.clone());
        self.introduce(&gang)
    }

    fn cancel(&mut self, name: Name) -> Vec<Call> {
        let gang = Arc::make_mut(self.gangs.get_mut(&name).unwrap());
        gang.cancelled = true;
        let (watched, mut calls) = (gang.job.watched, Vec::new());
        self.pods.retain(|_, pod| {
            if pod.group.as_ref() != Some(&name) {
                return true;
            }
            pod.terminating = true;
            calls.push(match holds(pod) {
                true => Call::UpsertPod(pod.clone()),
                false => Call::Report(pod.name.clone(), pod.incarnation, PodEvent::Gone),
            });
            holds(pod)
        });
        if !watched {
            calls = vec![Call::RemoveGroup(name.clone())];
        }
        calls.extend(self.forget_if_ended(&name));
        calls
    }

    fn forget_if_ended(&mut self, name: &Name) -> Option<Call> {
        let gang = self.gangs[name].clone();
        (gang.cancelled && self.pods_of(&gang).next().is_none()).then_some(())?;
        self.gangs.remove(name);
        gang.job.watched.then(|| Call::RemoveGroup(name.clone()))
    }

    fn lose_node(&mut self, name: Name) -> Vec<Call> {
        self.nodes.remove(&name);
        let there = self.pods.values().filter(|pod| holds(pod) && pod.node.as_ref() == Some(&name));
        let there: Vec<_> = there.map(|pod| pod.name.clone()).collect();
        let follow_ups = there.iter().flat_map(|pod| self.lose_pod(pod, PodEvent::Gone));
        [Call::RemoveNode(name)].into_iter().chain(follow_ups).collect()
    }

    fn lose_pod(&mut self, name: &Name, how: PodEvent) -> Vec<Call> {
        let mut calls = vec![self.report(name, how)];
        let mut pod = self.pods.remove(name).unwrap();
        let Some(gang) = pod.group.as_ref().map(|group| self.gangs[group].clone()) else {
            return calls;
        };
        if gang.cancelled {
            calls.extend(self.forget_if_ended(gang.name()));
            return calls;
        }
        (pod.node, pod.phase, pod.terminating) = (None, PodPhase::Pending, false);
        if gang.job.watched {
            pod.incarnation.0 += 1;
            calls.push(Call::UpsertPod(pod.clone()));
        }
        self.pods.insert(name.clone(), pod);
        calls
    }

    fn report(&self, pod: &Name, event: PodEvent) -> Call {
        Call::Report(pod.clone(), self.pods[pod].incarnation, event)
    }
}
