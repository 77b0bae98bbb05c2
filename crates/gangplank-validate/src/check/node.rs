//! Nodes and their devices.

use gangplank_model::{DeviceSet, Node};
use gangplank_resource::ResourceName;

use super::{check_resource_names, is_whole};
use crate::finding::{Code, Finding, Findings, Kind};

/// Checks a node.
///
/// ```
/// # use gangplank_model::Node;
/// assert!(gangplank_validate::check_node(&Node::new("n1", "cpu=64".parse()?)).is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[inline]
pub fn check_node(node: &Node) -> Vec<Finding> {
    let mut findings = Findings::about_named(Kind::Node, &node.name);
    check_resource_names(&mut findings, "allocatable", [&node.allocatable].into_iter());
    if let Some(devices) = &node.devices {
        check_devices(&mut findings, node, &devices.resource);
    }
    findings.list
}

fn check_devices(findings: &mut Findings<'_>, node: &Node, resource: &ResourceName) {
    if !resource.is_gpu() {
        let message = format!("{resource} is not a GPU resource");
        let fix = "name gpu or a resource that ends in /gpu, or give the node no devices";
        return findings.add(Code::DevicesNotGpus, "devices.resource", message, fix);
    }
    let amount = node.allocatable.get(resource);
    let field = || format!("allocatable.{resource}");
    if !is_whole(resource, amount) {
        let message = format!("{} is not a whole number of devices", resource.readable(amount));
        findings.add(Code::FractionalGpus, field(), message, "give the number of devices");
    }
    let count = amount.units().checked_div(resource.units_per_whole()).unwrap_or(0);
    let most = DeviceSet::CAPACITY;
    if count > most.into() {
        let message = format!("it has {count} devices, and the limit is {most}");
        findings.add(Code::LimitExceeded, field(), message, "count its GPUs without devices");
    }
}
