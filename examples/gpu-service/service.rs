//! The host: it owns a scheduler, and stores each decision before it acts on it.

use gangplank::{Job, Node, OnPodLoss, Plan, PodEvent, Scheduler, Task, Time};

use crate::Result;
use crate::fleet::Fleet;
use crate::store::{Record, Store};

pub(crate) struct Service {
    scheduler: Scheduler,
    store: Store,
}

impl Service {
    pub(crate) fn new(store: Store) -> Self {
        Self { scheduler: Scheduler::default(), store }
    }

    /// Carries on from where a failed service stopped.
    pub(crate) fn take_over(store: Store, fleet: &mut Fleet) -> Result<Self> {
        let Record { snapshot, plan } = store.read()?;
        let scheduler = Scheduler::restore(&snapshot)?;
        carry_out(&plan, fleet);
        Ok(Self { scheduler, store })
    }

    pub(crate) fn add_node(&mut self, node: &Node) -> Result<()> {
        Ok(self.scheduler.upsert_node(node)?)
    }

    pub(crate) fn lose_node(&mut self, name: &str) {
        self.scheduler.remove_node(name);
    }

    /// Queues a job. The next tick stores it.
    pub(crate) fn submit(&mut self, name: &str, ranks: u32, gpus_each: u32) -> Result<()> {
        let task = Task::new("rank", ranks, format!("nvidia.com/gpu={gpus_each}").parse()?);
        // Ranks learn their peers once, at launch, so losing one restarts them all.
        Ok(self.scheduler.submit(&Job::new(name).task(task).on_pod_loss(OnPodLoss::Restart))?)
    }

    pub(crate) fn tick(&mut self, now: Time, fleet: &mut Fleet) -> Result<()> {
        carry_out(&self.decide(now, fleet)?, fleet);
        self.scheduler.waiting().iter().for_each(|waiting| println!("  {waiting}"));
        Ok(())
    }

    /// Makes a plan and stores it, or else takes it back.
    pub(crate) fn decide(&mut self, now: Time, fleet: &Fleet) -> Result<Plan> {
        // Repeats and news of earlier attempts are harmless, so nothing tracks what was reported.
        for process in fleet.processes() {
            self.scheduler.report(&process.binding.pod, process.binding.incarnation, process.state);
        }
        let plan = self.scheduler.cycle(now);
        let record = Record { snapshot: self.scheduler.save(), plan };
        self.store.write(&record).inspect_err(|_| self.scheduler.reject(&record.plan))?;
        Ok(record.plan)
    }
}

fn carry_out(plan: &Plan, fleet: &mut Fleet) {
    for eviction in plan.evictions() {
        let victim = (&eviction.victim.pod, eviction.victim.incarnation);
        fleet.end(PodEvent::Gone, |binding| (&binding.pod, binding.incarnation) == victim);
    }
    for (_, bindings) in plan.starts() {
        let hosts: Vec<_> = bindings.iter().map(|binding| binding.node.clone()).collect();
        for (rank, binding) in bindings.iter().enumerate() {
            fleet.launch(binding, rank, &hosts);
        }
    }
}
