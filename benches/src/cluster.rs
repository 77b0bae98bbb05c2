//! A cluster as model objects, its floor and its cold cycle.

use std::collections::HashMap;
use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;
use gangplank::{
    Capacity, Config, Domain, Error, Member, Node, NodeFilter, Plan, Pod, PodGroup, Queue,
    Scheduler, Time, Waiting,
};

/// The time of every first cycle, which is after every group was created.
pub const NOW: Time = Time::from_secs(10_000_000);

/// Runs `work`, and returns its result, not yet dropped, with the CPU time that it took.
///
/// The scheduler never waits, so this is its wall time on a machine that does nothing else.
pub fn timed<R>(work: impl FnOnce() -> R) -> (R, Duration) {
    let start = ThreadTime::now();
    let result = black_box(work());
    (result, start.elapsed())
}

/// Has the allocator merge what was freed lately. It would otherwise do so at the next large
/// request, and charge one measurement for the drop of another's result.
fn tidy_heap() {
    black_box(Vec::<u8>::with_capacity(1 << 16));
}

/// What a host that watches pods would tell a scheduler.
#[derive(Clone, Debug, Default)]
pub struct Cluster {
    /// How the scheduler decides.
    pub config: Config,
    /// Whether a filter hook is installed, which refuses one node in ten.
    pub filtered: bool,
    /// The queues, parents first.
    pub queues: Vec<Queue>,
    /// The nodes.
    pub nodes: Vec<Node>,
    /// The network.
    pub domains: Vec<Domain>,
    /// The groups.
    pub groups: Vec<PodGroup>,
    /// The pods, in the order of their groups.
    pub pods: Vec<Pod>,
}

/// A new scheduler after its first cycle, and what each step cost.
pub struct ColdCycle {
    /// The scheduler.
    pub scheduler: Scheduler,
    /// Its first plan.
    pub plan: Plan,
    /// The groups that still wait.
    pub waiting: Vec<Waiting>,
    /// The time for the events, for the cycle, and for the status of the waiting groups.
    pub steps: [Duration; 3],
}

impl ColdCycle {
    /// The time for all steps.
    pub fn total(&self) -> Duration {
        self.steps.iter().sum()
    }
}

impl Cluster {
    /// The time to clone every node, group and pod name into a pre-sized standard hash map.
    pub fn floor(&self) -> Duration {
        let nodes = self.nodes.iter().map(|node| &node.name);
        let groups = self.groups.iter().map(|group| &group.name);
        let names = nodes.chain(groups).chain(self.pods.iter().map(|pod| &pod.name));
        tidy_heap();
        let (_map, time) = timed(|| {
            let mut map = HashMap::with_capacity(names.size_hint().0);
            map.extend(names.map(|name| name.as_str().to_owned()).zip(0u32..));
            map
        });
        time
    }

    /// A scheduler that has been told of every object.
    ///
    /// # Errors
    /// If it refuses one.
    pub fn load(&self) -> Result<Scheduler, Error> {
        let capacity =
            Capacity { nodes: self.nodes.len(), groups: self.groups.len(), pods: self.pods.len() };
        self.load_into(Scheduler::with_capacity(self.config.clone(), capacity))
    }

    /// Tells a scheduler of every object.
    ///
    /// # Errors
    /// If it refuses one.
    pub fn load_into(&self, mut scheduler: Scheduler) -> Result<Scheduler, Error> {
        if self.filtered {
            scheduler.add_filter(Maintenance);
        }
        self.queues.iter().try_for_each(|queue| scheduler.upsert_queue(queue))?;
        self.nodes.iter().try_for_each(|node| scheduler.upsert_node(node))?;
        self.domains.iter().try_for_each(|domain| scheduler.upsert_domain(domain))?;
        self.groups.iter().try_for_each(|group| scheduler.upsert_group(group))?;
        self.pods.iter().try_for_each(|pod| scheduler.upsert_pod(pod))?;
        Ok(scheduler)
    }

    /// Builds a scheduler, runs its first cycle, and asks why each waiting group waits.
    ///
    /// # Errors
    /// If it refuses an object.
    pub fn cold_cycle(&self) -> Result<ColdCycle, Error> {
        tidy_heap();
        let (scheduler, events) = timed(|| self.load());
        let mut scheduler = scheduler?;
        let (plan, cycle) = timed(|| scheduler.cycle(NOW));
        let (waiting, status) = timed(|| scheduler.waiting());
        Ok(ColdCycle { scheduler, plan, waiting, steps: [events, cycle, status] })
    }

    /// Each group with its pods.
    pub fn gangs(&self) -> impl Iterator<Item = (&PodGroup, &[Pod])> {
        self.groups.iter().zip(self.pods.chunk_by(|a, b| a.group == b.group))
    }

    /// The pods that are not bound.
    pub fn pending(&self) -> impl Iterator<Item = &Pod> {
        self.pods.iter().filter(|pod| pod.node.is_none())
    }
}

struct Maintenance;

impl NodeFilter for Maintenance {
    fn name(&self) -> &str {
        "maintenance"
    }

    fn allows(&self, _: Member<'_>, node: &Node) -> bool {
        !node.name.ends_with('7')
    }

    fn class(&self, _: Member<'_>) -> Option<u64> {
        Some(0)
    }
}
