//! A GPU job service without Kubernetes, taken through a bad day: its store goes away, a node
//! dies under a gang, and the service itself dies between storing a plan and acting on it.

mod fleet;
mod service;
mod store;

use std::fs;

use gangplank::{Devices, Node, PodEvent, Time};

use crate::fleet::Fleet;
use crate::service::Service;
use crate::store::Store;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[cfg_attr(test, test)]
fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let store = Store(folder.path().join("store"));
    let mut fleet = Fleet::default();
    let mut service = Service::new(store.clone());
    for name in ["n1", "n2", "n3"] {
        let node = Node::new(name, "nvidia.com/gpu=8".parse()?);
        service.add_node(&node.devices(Devices::new("nvidia.com/gpu".into())))?;
    }
    service.submit("train", 4, 4)?;
    service.submit("tune", 2, 8)?;

    println!("The store is away, so nothing starts.");
    assert!(service.tick(Time::from_secs(0), &mut fleet).is_err());
    assert_eq!(fleet.processes().count(), 0);

    println!("The store is back.");
    fs::create_dir(&store.0)?;
    service.tick(Time::from_secs(10), &mut fleet)?;
    assert_eq!(hosts(&fleet, "train"), ["n1", "n1", "n2", "n2"]);
    assert!(hosts(&fleet, "tune").is_empty());

    println!("n2 dies, and the rest of its gang is stopped.");
    fleet.end(PodEvent::Failed, |binding| binding.node == "n2");
    service.lose_node("n2");
    service.tick(Time::from_secs(20), &mut fleet)?;
    assert!(hosts(&fleet, "train").is_empty());

    println!("The service stores the restart, and dies. A standby takes over.");
    let _never_carried_out = service.decide(Time::from_secs(30), &fleet)?;
    drop(service);
    let mut standby = Service::take_over(store, &mut fleet)?;
    standby.tick(Time::from_secs(40), &mut fleet)?;
    assert_eq!(hosts(&fleet, "train"), ["n1", "n1", "n3", "n3"]);
    assert!(hosts(&fleet, "tune").is_empty());

    println!("The gang finishes, and the job that waited all along starts.");
    fleet.end(PodEvent::Succeeded, |binding| binding.group == "train");
    standby.tick(Time::from_secs(50), &mut fleet)?;
    assert_eq!(hosts(&fleet, "tune"), ["n1", "n3"]);
    assert_eq!(fleet.processes().count(), 4 + 4 + 2, "nothing was launched twice");
    Ok(())
}

/// The node of each running rank of a job. Checks that each was told the same.
fn hosts<'a>(fleet: &'a Fleet, job: &str) -> Vec<&'a str> {
    let running =
        || fleet.processes().filter(|p| p.binding.group == job && p.state == PodEvent::Running);
    let hosts: Vec<_> = running().map(|process| process.binding.node.as_str()).collect();
    for (rank, process) in running().enumerate() {
        assert_eq!(process.rank, rank);
        assert_eq!(process.hosts, hosts);
    }
    hosts
}
