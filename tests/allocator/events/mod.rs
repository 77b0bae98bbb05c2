//! Each event and query, in small scenarios whose whole outcome is spelled out.

mod evicting;
mod hooks;
mod jobs;
mod nodes_and_queues;
mod reserving;
mod status;
mod watched;

use std::collections::BTreeMap;
use std::time::Duration;

use gangplank_allocate::{Config, Plan, PodEvent, Scheduler};
use gangplank_model::{Incarnation, Job, Name, Node, Pod, PodSpec, Task, Time};
use gangplank_resource::Resources;
use gangplank_tests::host::outline;

fn cpus(count: u32) -> Resources {
    format!("cpu={count}").parse().unwrap()
}

/// A job with one task `w`.
fn job(name: &str, replicas: u32, cpus_each: u32) -> Job {
    Job::new(name).task(Task::new("w", replicas, cpus(cpus_each)))
}

fn pod(name: &str, group: &str, cpu: u32) -> Pod {
    Pod::new(name, PodSpec::new(cpus(cpu))).group(group)
}

/// A scheduler with a clock, that remembers the incarnations of its bindings.
struct Scene {
    scheduler: Scheduler,
    now: Time,
    plan: Plan,
    incarnations: BTreeMap<Name, Incarnation>,
}

impl Scene {
    /// Nodes `n1`, `n2` and so on, with this many cpus each.
    fn new(nodes: &[u32]) -> Self {
        Self::with(Config::default(), nodes)
    }

    fn with(config: Config, nodes: &[u32]) -> Self {
        let mut scheduler = Scheduler::new(config);
        for (number, &cpu) in (1..).zip(nodes) {
            scheduler.upsert_node(&Node::new(format!("n{number}"), cpus(cpu))).unwrap();
        }
        Self {
            scheduler,
            now: Time::default(),
            plan: Plan::default(),
            incarnations: BTreeMap::new(),
        }
    }

    fn submit(&mut self, job: Job) -> &mut Self {
        self.scheduler.submit(&job).unwrap();
        self
    }

    fn pods(&mut self, pods: impl IntoIterator<Item = Pod>) -> &mut Self {
        pods.into_iter().for_each(|pod| self.scheduler.upsert_pod(&pod).unwrap());
        self
    }

    fn report(&mut self, pods: &str, event: PodEvent) -> &mut Self {
        for pod in pods.split(' ') {
            self.scheduler.report(
                pod,
                self.incarnations.get(pod).copied().unwrap_or_default(),
                event,
            );
        }
        self
    }

    fn after(&mut self, minutes: u64) -> &mut Self {
        self.now = self.now + Duration::from_mins(minutes);
        self
    }

    /// Runs a cycle, and compares its [`outline`].
    #[track_caller]
    fn plans(&mut self, expected: &str) -> &mut Self {
        self.plan = self.scheduler.cycle(self.now);
        let bindings = self.plan.bindings().iter();
        self.incarnations
            .extend(bindings.map(|binding| (binding.pod.clone(), binding.incarnation)));
        assert_eq!(outline(&self.plan), expected);
        assert_eq!(self.scheduler.audit(), [""; 0]);
        self
    }

    /// Compares a group's reasons, each as its code and any shortfall.
    #[track_caller]
    fn waits(&mut self, group: &str, expected: &str) -> &mut Self {
        let waiting = self.scheduler.group(group).unwrap().waiting;
        let reasons = waiting.iter().flat_map(|waiting| &waiting.reasons).map(|reason| {
            let shortfall = reason.shortfall().map(|short| format!("({short})"));
            format!("{}{}", reason.code().as_str(), shortfall.unwrap_or_default())
        });
        assert_eq!(reasons.collect::<Vec<_>>().join(" "), expected, "{group}");
        self
    }

    /// Replaces the scheduler by one restored from its saved state.
    fn fail_over(&mut self) -> &mut Self {
        self.scheduler = Scheduler::restore(&self.scheduler.save()).unwrap();
        self
    }
}
