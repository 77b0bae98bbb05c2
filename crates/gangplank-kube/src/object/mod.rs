//! One object at a time, from its tree to the model. What takes two objects is [`crate::link`]'s.

#[macro_use]
mod field;

mod amounts;
mod group;
mod job;
mod kind;
mod meta;
mod node;
mod pod;
mod policy;
mod queue;
mod record;
mod scope;
mod selector;
mod topology;
mod wording;

use gangplank_model::{DisruptionBudget, Labels, Name, Node, Time};

pub(crate) use group::GroupObject;
pub(crate) use job::{BatchJob, VolcanoJob};
pub(crate) use kind::Kind;
pub(crate) use pod::{
    Membership, NAMESPACE_LABEL, Open, OpenTerm, Owner, PodObject, Slot, Template,
};
pub(crate) use policy::Class;
pub(crate) use queue::QueueObject;
pub(crate) use record::{Need, Origin, Record, SpecLines};
pub(crate) use scope::Reading;
pub(crate) use topology::{HyperNode, compile_pattern};

use crate::syntax::{self, Fault, Sink, Value};
use crate::{Diagnostic, Severity};
use kind::Stranger;
use scope::Scope;

macro_rules! objects {
    ($($(#[$doc:meta])* $list:ident: $item:ty,)*) => {
        /// Objects as they were read, copies included.
        #[derive(Debug, Default)]
        pub(crate) struct Objects {
            $($(#[$doc])* pub(crate) $list: Vec<$item>,)*
            /// The newest creation or condition time.
            pub(crate) newest: Option<Time>,
        }

        impl Objects {
            pub(crate) fn is_empty(&self) -> bool {
                $(self.$list.is_empty())&&*
            }

            pub(crate) fn append(&mut self, mut other: Self) {
                $(if self.$list.is_empty() {
                    self.$list = other.$list;
                } else {
                    self.$list.append(&mut other.$list);
                })*
                self.newest = self.newest.max(other.newest);
            }
        }
    };
}

objects! {
    pods: Record<PodObject>,
    nodes: Record<Node>,
    groups: Record<GroupObject>,
    volcano_jobs: Record<VolcanoJob>,
    batch_jobs: Record<BatchJob>,
    queues: Record<QueueObject>,
    hyper_nodes: Record<HyperNode>,
    classes: Record<Class>,
    namespaces: Record<Labels>,
    budgets: Record<DisruptionBudget>,
    /// About objects that are of none of these kinds.
    strangers: Diagnostic,
}

impl Objects {
    /// The objects that `parse` gives to its sink.
    pub(crate) fn read(
        reading: &mut Reading,
        parse: impl FnOnce(&mut dyn Sink) -> Result<(), Fault>,
    ) -> Result<Self, Fault> {
        let mut collector = Collector { reading, objects: Self::default() };
        parse(&mut collector)?;
        Ok(collector.objects)
    }
}

struct Collector<'s> {
    reading: &'s mut Reading,
    objects: Objects,
}

impl Sink for Collector<'_> {
    fn take(&mut self, value: Value<'_>, list: Value<'_>) {
        let (mut next, mut waiting) = (Some((value, list)), Vec::new());
        while let Some((value, list)) = next {
            let (api_version, kind) = type_of(value, list);
            let items =
                if value.shape() == syntax::Shape::List { value } else { value.get("items") };
            if let Some(kind) = Kind::of(api_version, kind, value) {
                self.object(value, kind);
            } else if items.shape() == syntax::Shape::List
                || (items.is_null() && kind.ends_with("List"))
            {
                waiting.extend(items.items().map(|item| (item, value)));
            } else if value.has_children() || !value.text().is_empty() {
                self.stranger(value, api_version, kind);
            }
            next = waiting.pop();
        }
    }

    fn restart(&mut self) {
        self.objects = Objects::default();
    }
}

/// An item of a typed list, such as a `PodList`, takes what it lacks from the list.
fn type_of<'v>(value: Value<'v>, list: Value<'v>) -> (&'v str, &'v str) {
    let (api_version, kind) = (value.get("apiVersion"), value.get("kind"));
    let listed = || list.get("kind").text().strip_suffix("List").filter(|kind| !kind.is_empty());
    match (api_version.is_null() || kind.is_null()).then(listed).flatten() {
        Some(listed) => {
            let kind = if kind.is_null() { listed } else { kind.text() };
            (api_version.or(list.get("apiVersion")).text(), kind)
        }
        None => (api_version.text(), kind.text()),
    }
}

impl Collector<'_> {
    fn object(&mut self, value: Value<'_>, kind: Kind) {
        let (mut scope, objects) = (Scope::new(self.reading, value, kind), &mut self.objects);
        macro_rules! read {
            ($method:ident => $list:ident) => {{
                let body = scope.$method();
                objects.newest = objects.newest.max(scope.newest);
                objects.$list.push(scope.finish(body));
            }};
        }
        match kind {
            Kind::Pod => read!(pod => pods),
            Kind::Node => read!(node => nodes),
            Kind::PodGroup => read!(pod_group => groups),
            Kind::NativePodGroup => read!(native_pod_group => groups),
            Kind::VolcanoJob => read!(volcano_job => volcano_jobs),
            Kind::BatchJob => read!(batch_job => batch_jobs),
            Kind::Queue => read!(queue => queues),
            Kind::HyperNode => read!(hyper_node => hyper_nodes),
            Kind::PriorityClass => read!(priority_class => classes),
            Kind::Namespace => read!(namespace_labels => namespaces),
            Kind::Budget => read!(budget => budgets),
        }
    }

    fn stranger(&mut self, value: Value<'_>, api_version: &str, kind: &str) {
        let metadata = value.get("metadata");
        let created = field::parse_time(metadata.get("creationTimestamp").text());
        self.objects.newest = self.objects.newest.max(created);
        let warning = |code, message| Diagnostic::general(Severity::Warning, code, message);
        let mut line = value.line();
        let diagnostic = match Stranger::of(api_version, kind, value) {
            _ if api_version.is_empty() && kind.is_empty() && metadata.is_null() => {
                warning("NotAnObject", "this has no apiVersion or kind, and is skipped".into())
            }
            Stranger::Harmless => return,
            Stranger::Unheeded => {
                warning(Diagnostic::OPTIMISTIC, Diagnostic::optimistic_message(kind))
            }
            Stranger::Unread => {
                let message =
                    format!("the kind {} is not read, and stands for no pods", Name::from(kind));
                warning(Diagnostic::UNREAD, message)
                    .with_fix("to plan its pods, add them to the input")
            }
            Stranger::NearMiss { field, message, fix } => {
                line = value.path_to(value.get(field)).1;
                let error = Diagnostic::general(Severity::Error, "UnknownKind", message);
                Diagnostic { field: field.into(), ..error.with_fix(fix) }
            }
        };
        let name = match (metadata.get("namespace").text(), metadata.get("name").text()) {
            (_, "") => Name::default(),
            ("", name) if Kind::is_cluster_wide(kind) => name.into(),
            ("", name) => self.reading.pool.join(meta::DEFAULT_NAMESPACE, name).into(),
            (namespace, name) => self.reading.pool.join(namespace, name).into(),
        };
        let (kind, file) = (self.reading.pool.name(kind), self.reading.file.clone());
        let line = file.as_ref().and(Some(line));
        self.objects.strangers.push(Diagnostic { kind, name, file, line, ..diagnostic });
    }
}
