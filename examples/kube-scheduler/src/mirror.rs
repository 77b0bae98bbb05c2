//! Keeps the scheduler's picture of the cluster equal to the API server's.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use gangplank::{Incarnation, Name, PodEvent, Scheduler};
use gangplank_kube::{Converted, Converter};
use k8s_openapi::api::core::v1::{Namespace, Node, Pod};
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::api::scheduling::v1::PriorityClass;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use kube::{Api, Client};
use serde_json::Value;

use crate::watch::Watch;

pub fn volcano(kind: &str) -> ApiResource {
    ApiResource::from_gvk(&GroupVersionKind::gvk("scheduling.volcano.sh", "v1beta1", kind))
}

pub struct Mirror {
    pub pods: Watch<Pod>,
    pub groups: Watch<DynamicObject>,
    pub queues: Watch<DynamicObject>,
    nodes: Watch<Node>,
    budgets: Watch<PodDisruptionBudget>,
    classes: Watch<PriorityClass>,
    namespaces: Watch<Namespace>,
    converter: Converter,
    /// Tells a change to a queue from the frequent updates of its status.
    queue_specs: HashMap<Name, Value>,
    /// What must be taken back when a pod goes: its incarnation, and its group of one.
    fed_pods: HashMap<Name, (Incarnation, Option<Name>)>,
}

impl Mirror {
    pub fn new(client: &Client, scheduler_name: &str) -> Self {
        Self {
            pods: Watch::new(Api::all(client.clone())),
            groups: Watch::new(Api::all_with(client.clone(), &volcano("PodGroup"))),
            queues: Watch::new(Api::all_with(client.clone(), &volcano("Queue"))),
            nodes: Watch::new(Api::all(client.clone())),
            budgets: Watch::new(Api::all(client.clone())),
            classes: Watch::new(Api::all(client.clone())),
            namespaces: Watch::new(Api::all(client.clone())),
            converter: Converter::new(scheduler_name),
            queue_specs: HashMap::new(),
            fed_pods: HashMap::new(),
        }
    }

    /// Waits for news of any kind.
    pub async fn receive(&mut self) {
        tokio::select! {
            () = self.pods.receive() => {}
            () = self.groups.receive() => {}
            () = self.queues.receive() => {}
            () = self.nodes.receive() => {}
            () = self.budgets.receive() => {}
            () = self.classes.receive() => {}
            () = self.namespaces.receive() => {}
        }
    }

    /// Whether no list, first or later, is under way.
    pub fn is_complete(&self) -> bool {
        self.pods.is_listed()
            && self.groups.is_listed()
            && self.queues.is_listed()
            && self.nodes.is_listed()
            && self.budgets.is_listed()
            && self.classes.is_listed()
            && self.namespaces.is_listed()
    }

    /// Tells the scheduler what changed. An object that is unusable counts as gone.
    pub fn feed(&mut self, scheduler: &mut Scheduler) {
        if self.feed_definitions(scheduler) {
            self.groups.touch_where(|_| true);
            self.pods.touch_where(|_| true);
        }
        self.feed_nodes(scheduler);
        let converter = &mut self.converter;
        for (name, budget) in self.budgets.take_changes() {
            match budget.and_then(|budget| usable(converter.budget(budget))) {
                Some(budget) => scheduler.upsert_budget(&budget),
                None => scheduler.remove_budget(&name),
            }
        }
        for (name, group) in self.groups.take_changes() {
            match group.and_then(|group| usable(converter.pod_group(group))) {
                Some(group) => log(scheduler.upsert_group(&group).err()),
                None => scheduler.remove_group(&name),
            }
        }
        self.feed_pods(scheduler);
    }

    /// Feeds what groups and pods refer to, and says whether they must be converted again.
    fn feed_definitions(&mut self, scheduler: &mut Scheduler) -> bool {
        let (converter, mut changed) = (&mut self.converter, false);
        for (name, class) in self.classes.take_changes() {
            match class {
                Some(class) => log(converter.upsert_priority_class(class)),
                None => converter.remove_priority_class(&name),
            }
            changed = true;
        }
        for (name, namespace) in self.namespaces.take_changes() {
            match namespace {
                Some(namespace) => log(converter.upsert_namespace(namespace)),
                None => converter.remove_namespace(&name),
            }
            changed = true;
        }
        for (name, queue) in self.queues.take_changes() {
            match queue.and_then(|queue| usable(converter.queue(queue))) {
                Some(queue) => log(scheduler.upsert_queue(&queue).err()),
                None => scheduler.remove_queue(&name),
            }
            let old_spec = self.queue_specs.remove(&name);
            let spec = queue.map(|queue| queue.data["spec"].clone());
            changed |= spec != old_spec;
            match spec {
                Some(spec) => self.queue_specs.extend([(name, spec)]),
                None => converter.remove_queue(&name),
            }
        }
        changed
    }

    fn feed_nodes(&mut self, scheduler: &mut Scheduler) {
        let mut arrived = HashSet::new();
        for (name, node) in self.nodes.take_changes() {
            let Some(node) = node.and_then(|node| usable(self.converter.node(node))) else {
                scheduler.remove_node(&name);
                continue;
            };
            if scheduler.node(&name).is_none() {
                arrived.insert(name);
            }
            log(scheduler.upsert_node(&node).err());
        }
        // Removing a node failed its pods. If it registers again, they may have lived on.
        if !arrived.is_empty() {
            self.pods.touch_where(|pod| node_of(pod).is_some_and(|node| arrived.contains(node)));
        }
    }

    fn feed_pods(&mut self, scheduler: &mut Scheduler) {
        for (name, pod) in self.pods.take_changes() {
            let pod = pod.and_then(|pod| usable(self.converter.pod(pod)));
            if let Some((incarnation, own_group)) = self.fed_pods.remove(&name)
                && pod.as_ref().is_none_or(|(pod, _)| pod.incarnation != incarnation)
            {
                scheduler.report(&name, incarnation, PodEvent::Gone);
                own_group.iter().for_each(|group| scheduler.remove_group(group));
            }
            if let Some((pod, own_group)) = pod {
                log(own_group.iter().filter_map(|group| scheduler.upsert_group(group).err()));
                // An event from before our own bind shows no node. The scheduler keeps the binding.
                log(scheduler.upsert_pod(&pod).err());
                self.fed_pods.insert(name, (pod.incarnation, own_group.map(|group| group.name)));
            }
        }
    }
}

pub fn node_of(pod: &Pod) -> Option<&str> {
    pod.spec.as_ref()?.node_name.as_deref()
}

fn usable<T>(converted: Converted<T>) -> Option<T> {
    log(converted.diagnostics);
    converted.object
}

fn log(faults: impl IntoIterator<Item: Display>) {
    faults.into_iter().for_each(|fault| eprintln!("{fault}"));
}
