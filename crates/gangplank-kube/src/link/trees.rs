//! Queues and HyperNodes as trees.

use gangplank_model::{Domain, Name, Node, Queue};
use gangplank_validate::{Code, Finding, check_domain_tree, check_queue_tree};

use super::catalog::Catalog;
use super::report::{Report, Settled};
use crate::object::{HyperNode, QueueObject, SpecLines, compile_pattern};

pub(super) fn queues(
    mut read: Vec<Settled<QueueObject>>,
    catalog: &mut Catalog,
    report: &mut Report,
) -> Vec<Queue> {
    let all = Vec::from_iter(read.iter().map(|queue| queue.body.queue.clone()));
    blame(check_queue_tree(&all), &mut read, |queue| &queue.lines, report);
    let usable = |Settled { fault, body: QueueObject { queue, unsupported, .. }, .. }| {
        catalog.set_queue(&queue.name, queue.parent.as_ref(), unsupported);
        usable_queue(queue, fault.as_ref())
    };
    read.into_iter().filter_map(usable).collect()
}

/// Without an invalid `root` or `default`, one with no limits would take its place: it is closed.
pub(crate) fn usable_queue(queue: Queue, fault: Option<&Name>) -> Option<Queue> {
    let built_in = [Queue::ROOT, Queue::DEFAULT].contains(&queue.name.as_str());
    if fault.is_none() { Some(queue) } else { built_in.then(|| Queue::new(queue.name).open(false)) }
}

pub(super) fn domains(
    mut read: Vec<Settled<HyperNode>>,
    nodes: &[Node],
    report: &mut Report,
) -> Vec<Domain> {
    let all = Vec::from_iter(read.iter().map(|hyper| hyper.body.domain.clone()));
    blame(check_domain_tree(&all), &mut read, |hyper| &hyper.lines, report);
    let with_matches = |HyperNode { mut domain, patterns, .. }| {
        for pattern in patterns.iter().filter_map(|pattern| compile_pattern(pattern).ok()) {
            let matching = nodes.iter().filter(|node| pattern.is_match(node.name.as_bytes()));
            domain.nodes.extend(matching.map(|node| node.name.clone()));
        }
        domain.nodes.sort_unstable();
        domain.nodes.dedup();
        domain
    };
    read.into_iter().filter(Settled::is_valid).map(|hyper| with_matches(hyper.body)).collect()
}

/// Reports findings about a tree at the objects that they name, and sets aside those in error.
fn blame<T>(
    findings: Vec<Finding>,
    read: &mut [Settled<T>],
    lines: fn(&T) -> &SpecLines,
    report: &mut Report,
) {
    for finding in findings {
        let Ok(at) = read.binary_search_by(|object| object.origin.name.cmp(&finding.name)) else {
            continue;
        };
        let (object, code) = (&mut read[at], finding.code);
        let mut diagnostic = object.origin.translate(finding);
        diagnostic.line = lines(&object.body).line(&diagnostic.field).or(diagnostic.line);
        // The queue stays, so that its groups can say which ancestor is missing.
        if code == Code::MissingParent {
            diagnostic.severity = report.if_complete();
            report.add(diagnostic);
        } else if let Some(fault) = report.add(diagnostic) {
            object.fault = Some(fault);
        }
    }
}
