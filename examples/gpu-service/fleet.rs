//! The machines, simulated. They outlive the service, and an order that is repeated does nothing.

use std::collections::BTreeMap;

use gangplank::{Binding, Incarnation, Name, PodEvent};

pub(crate) struct Process {
    pub binding: Binding,
    pub rank: usize,
    /// The node of each rank.
    pub hosts: Vec<Name>,
    pub state: PodEvent,
}

#[derive(Default)]
pub(crate) struct Fleet {
    processes: BTreeMap<(Name, Incarnation), Process>,
}

impl Fleet {
    pub(crate) fn launch(&mut self, binding: &Binding, rank: usize, hosts: &[Name]) {
        self.processes.entry((binding.pod.clone(), binding.incarnation)).or_insert_with(|| {
            let gpus: Vec<_> = binding.devices.iter().collect();
            println!("  {}: rank {rank} of {hosts:?}, GPUs {gpus:?}", binding.pod);
            Process {
                binding: binding.clone(),
                rank,
                hosts: hosts.into(),
                state: PodEvent::Running,
            }
        });
    }

    /// Ends the running processes that `which` picks.
    pub(crate) fn end(&mut self, state: PodEvent, which: impl Fn(&Binding) -> bool) {
        for process in self.processes.values_mut() {
            if process.state == PodEvent::Running && which(&process.binding) {
                println!("  {}: {state:?}", process.binding.pod);
                process.state = state;
            }
        }
    }

    /// Every process that was ever launched.
    pub(crate) fn processes(&self) -> impl Iterator<Item = &Process> {
        self.processes.values()
    }
}
