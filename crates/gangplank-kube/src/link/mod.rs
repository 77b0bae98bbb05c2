//! From objects read one by one to a cluster: copies, references, trees and future pods.
//!
//! Invariant: every list is put in order of name first, so the order of input never shows.

mod batch;
pub(crate) mod catalog;
mod future;
pub(crate) mod gangs;
mod minimums;
pub(crate) mod report;
mod tally;
pub(crate) mod trees;
mod volcano;

use gangplank_model::{DeviceSet, Devices, Node, PodSpec};
use gangplank_resource::ResourceName;

use crate::object::{Objects, PodObject};
use crate::pool::Pool;
use crate::{Cluster, Diagnostic, Severity};
use catalog::Catalog;
pub use future::MAX_FUTURE_PODS;
use gangs::Gangs;
pub(crate) use minimums::minimums;
use report::{Copies, Purpose, Report};

pub(crate) fn link(objects: Objects, mut pool: Pool, purpose: Purpose) -> Cluster {
    pool.end_reading();
    let empty = objects.is_empty();
    let mut report = Report::new(purpose, objects.strangers);
    if empty && purpose == Purpose::Validate {
        let message = "the input has no objects that bear on scheduling".into();
        report.add(Diagnostic::general(Severity::Warning, "NoObjects", message));
    }
    let mut catalog = Catalog::default();
    let mut cluster = Cluster { now: objects.newest.unwrap_or_default(), ..Cluster::default() };

    for class in report.settle(objects.classes, &catalog).into_iter().filter(|c| c.is_valid()) {
        catalog.set_class(class.origin.name, Some(class.body));
    }
    for namespace in report.settle(objects.namespaces, &catalog) {
        catalog.set_namespace(namespace.origin.name, Some(namespace.body));
    }
    let has_nodes = !objects.nodes.is_empty();
    let nodes = report.settle(objects.nodes, &catalog).into_iter();
    cluster.nodes = nodes.filter(|node| node.is_valid()).map(|node| node.body).collect();
    let hyper_nodes = report.settle(objects.hyper_nodes, &catalog);
    cluster.domains = trees::domains(hyper_nodes, &cluster.nodes, &mut report);
    catalog.tiers = Some(cluster.domains.iter().filter_map(|d| d.tier_name.clone()).collect());
    let queues = report.settle(objects.queues, &catalog);
    cluster.queues = trees::queues(queues, &mut catalog, &mut report);
    for mut budget in report.settle(objects.budgets, &catalog) {
        if !budget.is_valid() {
            budget.body.allowed = 0;
        }
        cluster.budgets.push(budget.body);
    }

    let holds_a_node = |pod: &PodObject| pod.pod.node.is_some() && !pod.has_ended();
    let rules = Copies { must_stay: holds_a_node, ..Copies::default() };
    let mut pods = report.settle_with(objects.pods, &catalog, rules);
    let groups = report.settle(objects.groups, &catalog);
    groups.iter().for_each(|group| report.check_class(group, &catalog));
    let batch_jobs = report.settle(objects.batch_jobs, &catalog);
    let rules = Copies { inherit: volcano::inherit, ..Copies::default() };
    let volcano_jobs = report.settle_with(objects.volcano_jobs, &catalog, rules);
    let templates = volcano_jobs.iter().flat_map(|job| &job.body.templates);
    let templates = templates.chain(batch_jobs.iter().map(|job| &job.body.template));
    let specs = pods.iter().map(|pod| &pod.body.pod.spec).chain(templates.map(|t| &t.spec));
    catalog.see_namespaces(specs.map(|spec| &spec.namespace));

    let mut gangs = Gangs::new(groups, &catalog, &mut pool, &mut report);
    gangs.add_volcano_jobs(volcano_jobs, &mut pods);
    gangs.add_batch_jobs(batch_jobs, &mut pods);
    gangs.finish(pods, &mut cluster);

    if cluster.pods.iter().any(|pod| shares_a_gpu(&pod.spec)) {
        cluster.nodes.iter_mut().for_each(add_devices);
    }
    if !has_nodes && purpose == Purpose::Plan {
        let message = "the input has no nodes, so nothing can start".into();
        let warning = Diagnostic::general(Severity::Warning, "NoNodes", message);
        report.add(warning.with_fix(match empty {
            // A kubectl that does not know one of the kinds prints nothing at all.
            true => "it has nothing else either; see whether the command that made it failed",
            false => "add the output of kubectl get nodes -o json",
        }));
    }
    cluster.diagnostics = report.finish();
    cluster
}

pub(crate) fn shares_a_gpu(spec: &PodSpec) -> bool {
    !spec
        .request
        .get(&ResourceName::GPU)
        .units()
        .is_multiple_of(ResourceName::GPU.units_per_whole())
}

/// A node whose count of GPUs cannot be one of devices stays as it is.
pub(crate) fn add_devices(node: &mut Node) {
    let (gpus, one) =
        (node.allocatable.get(&ResourceName::GPU).units(), ResourceName::GPU.units_per_whole());
    let most = one.saturating_mul(DeviceSet::CAPACITY.into());
    if gpus.is_multiple_of(one) && (one..=most).contains(&gpus) {
        node.devices = Some(Devices::new(ResourceName::GPU));
    }
}
