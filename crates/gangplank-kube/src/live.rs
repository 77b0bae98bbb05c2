//! Objects from an API server into the model, one at a time.
//!
//! Each is written as JSON and read as a manifest, so the two ways in cannot disagree.

use gangplank_model::{DisruptionBudget, Name, Node, Pod, PodGroup, Queue};
use k8s_openapi::api::{core::v1 as core, policy::v1 as policy, scheduling::v1 as scheduling};
use serde::Serialize;

use crate::link::catalog::Catalog;
use crate::link::gangs::{block, group_of_one, set_apart};
use crate::link::report::{Purpose, Report, Settled};
use crate::link::trees::usable_queue;
use crate::link::{add_devices, shares_a_gpu};
use crate::object::{Membership, Objects, Reading, Record};
use crate::{Diagnostic, Severity, syntax};

/// Beyond this many shared things the pool starts afresh, so that it does not grow with history.
const MAX_POOLED: usize = 50_000;

/// An object as the model, and what is wrong with it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Converted<T> {
    /// `None` if it is set aside: remove any earlier version from the scheduler.
    pub object: Option<T>,
    /// Sorted, errors first.
    pub diagnostics: Vec<Diagnostic>,
}

/// Converts what a host sees in its watches. It keeps what later objects refer to by name.
///
/// What was converted earlier does not change with a PriorityClass, Namespace or Queue: convert
/// those first, and the groups and pods again when they change.
///
/// ```
/// use gangplank_kube::Converter;
/// use k8s_openapi::api::core::v1::Node;
///
/// let mut node = Node::default();
/// node.metadata.name = Some("n1".into());
/// let converted = Converter::new("gangplank").node(&node);
/// assert_eq!(converted.object.unwrap().name, "n1");
/// assert_eq!(converted.diagnostics[0].code, "NoResources");
/// ```
#[derive(Debug)]
pub struct Converter {
    reading: Reading,
    catalog: Catalog,
    shared_gpus: bool,
    json: Vec<u8>,
}

impl Converter {
    /// Only pods with this `schedulerName` get a group.
    pub fn new(scheduler_name: impl Into<Name>) -> Self {
        let reading = Reading { schedulers: vec![scheduler_name.into()], ..Reading::default() };
        Self { reading, catalog: Catalog::default(), shared_gpus: false, json: Vec::new() }
    }

    /// Gives nodes their GPUs as devices, for a host that can start a pod on a part of one.
    /// Without this, a pod with the annotation `gpu-fraction` waits as unsupported.
    #[must_use]
    pub fn shared_gpus(self) -> Self {
        Self { shared_gpus: true, ..self }
    }

    /// Adds or changes a priority class.
    pub fn upsert_priority_class(&mut self, class: &scheduling::PriorityClass) -> Vec<Diagnostic> {
        let keep = |this: &mut Self, class: Settled<_>| {
            let valid = class.is_valid();
            this.catalog.set_class(class.origin.name, valid.then_some(class.body));
            Some(())
        };
        self.convert(class, |read| read.classes.pop(), keep).diagnostics
    }

    /// Forgets a priority class.
    pub fn remove_priority_class(&mut self, name: &str) {
        self.catalog.set_class(name.into(), None);
    }

    /// Adds or changes a namespace, for the `namespaceSelector` of pod affinity.
    pub fn upsert_namespace(&mut self, namespace: &core::Namespace) -> Vec<Diagnostic> {
        let keep = |this: &mut Self, namespace: Settled<_>| {
            this.catalog.set_namespace(namespace.origin.name, Some(namespace.body));
            Some(())
        };
        self.convert(namespace, |read| read.namespaces.pop(), keep).diagnostics
    }

    /// Forgets a namespace.
    pub fn remove_namespace(&mut self, name: &str) {
        self.catalog.set_namespace(name.into(), None);
    }

    /// Converts a node.
    pub fn node(&mut self, node: &core::Node) -> Converted<Node> {
        self.convert(
            node,
            |read| read.nodes.pop(),
            |this, mut node| {
                if this.shared_gpus {
                    add_devices(&mut node.body);
                }
                node.is_valid().then_some(node.body)
            },
        )
    }

    /// Converts a pod, with the group of one that it needs if it is ours and names none.
    ///
    /// That group is named `NAMESPACE/pod/NAME`, so that no PodGroup can come to have its name.
    /// A bound pod is never set aside, since it holds its node whatever is wrong with it.
    pub fn pod(&mut self, pod: &core::Pod) -> Converted<(Pod, Option<PodGroup>)> {
        self.convert(
            pod,
            |read| read.pods.pop(),
            |this, Settled { fault, mut body, .. }| {
                if fault.is_some() && body.pod.node.is_none() {
                    return None;
                }
                let (spec, pool) = (&mut body.pod.spec, &mut this.reading.pool);
                this.catalog.complete_spec(spec, &body.open, pool);
                if shares_a_gpu(spec) && !this.shared_gpus {
                    std::sync::Arc::make_mut(spec).unsupported = Some(pool.name("gpu-fraction"));
                }
                let (name, group) = match &body.membership {
                    Membership::Foreign => (None, None),
                    Membership::Group(name) => (Some(name.clone()), None),
                    Membership::Alone(terms) => {
                        let mut group = group_of_one(&body, (**terms).clone(), &this.catalog);
                        group.name = set_apart(&group.name);
                        (Some(group.name.clone()), Some(group))
                    }
                };
                body.pod.group = name;
                Some((body.pod, group))
            },
        )
    }

    /// Converts a disruption budget. An invalid one allows nothing.
    pub fn budget(&mut self, budget: &policy::PodDisruptionBudget) -> Converted<DisruptionBudget> {
        self.convert(budget, |read| read.budgets.pop(), |_, budget| Some(budget.body))
    }

    /// Converts anything that serialises as a Volcano Queue, with its `apiVersion` and `kind`.
    pub fn queue(&mut self, queue: &impl Serialize) -> Converted<Queue> {
        self.convert(
            queue,
            |read| read.queues.pop(),
            |this, Settled { fault, body, .. }| {
                this.catalog.set_queue(
                    &body.queue.name,
                    body.queue.parent.as_ref(),
                    body.unsupported,
                );
                usable_queue(body.queue, fault.as_ref())
            },
        )
    }

    /// Forgets a queue.
    pub fn remove_queue(&mut self, name: &str) {
        self.catalog.set_queue(&name.into(), None, None);
    }

    /// Converts anything that serialises as a PodGroup, with its `apiVersion` and `kind`.
    ///
    /// An invalid one is given with a blocker, so that its bound pods keep their queue.
    pub fn pod_group(&mut self, group: &impl Serialize) -> Converted<PodGroup> {
        self.convert(
            group,
            |read| read.groups.pop(),
            |this, Settled { fault, mut body, .. }| {
                this.catalog.complete_terms(&mut body.group.terms, body.class.as_ref());
                Some(block(body.group, fault))
            },
        )
    }

    fn convert<R, T>(
        &mut self,
        object: &impl Serialize,
        pick: fn(&mut Objects) -> Option<Record<R>>,
        finish: impl FnOnce(&mut Self, Settled<R>) -> Option<T>,
    ) -> Converted<T> {
        let mut read = self.read(object);
        let record = read.as_mut().ok().and_then(pick);
        let (cause, strangers) = match read {
            Ok(read) => ("it is not of the kind that was expected".into(), read.strangers),
            Err(cause) => (cause, Vec::new()),
        };
        let mut report = Report::new(Purpose::Plan, strangers);
        if record.is_none() {
            report.add(Diagnostic::general(Severity::Error, "Unreadable", cause));
        }
        let settled = record.map(|record| report.accept(record, &self.catalog));
        let named = settled.filter(|settled| !settled.origin.name.is_empty());
        Converted {
            object: named.and_then(|settled| finish(self, settled)),
            diagnostics: report.finish(),
        }
    }

    fn read(&mut self, object: &impl Serialize) -> Result<Objects, String> {
        if self.reading.pool.len() > MAX_POOLED {
            self.reading.pool = Default::default();
        }
        self.json.clear();
        serde_json::to_writer(&mut self.json, object).map_err(|error| error.to_string())?;
        let read = Objects::read(&mut self.reading, |sink| syntax::parse(&self.json, sink));
        read.map_err(|fault| fault.cause)
    }
}
