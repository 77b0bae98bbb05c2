//! A well-behaved host: it carries plans out, keeps its own books, and checks every plan.

mod call;
mod event;

use std::time::Duration;

use gangplank_allocate::{Config, Plan, Scheduler};
use gangplank_model::{Name, PodPhase, Time};

pub use call::Call;
pub use event::Event;

use crate::check;
use crate::harness::{Verdict, note};
use crate::reference::{Deserved, World, holds};

/// A scheduler, and what its host knows without asking it.
pub struct Host {
    /// The scheduler under test.
    pub scheduler: Scheduler,
    /// The host's own books.
    pub world: World,
    /// The time of the next cycle.
    pub now: Time,
}

impl Host {
    /// An empty cluster.
    pub fn new(config: Config) -> Self {
        note(&config);
        Self {
            scheduler: Scheduler::new(config.clone()),
            world: World::new(config),
            now: Time::default(),
        }
    }

    /// Records events, and tells the scheduler.
    pub fn apply(&mut self, events: impl IntoIterator<Item = Event>) -> Verdict {
        for event in events {
            note(&event);
            for call in self.world.apply(event) {
                call.on(&mut self.scheduler)
                    .map_err(|error| format!("refused a valid call: {error}"))?;
            }
        }
        Ok(())
    }

    /// Lets time pass.
    pub fn wait(&mut self, time: Duration) {
        self.now = self.now + time;
    }

    /// Runs a cycle, carries it out, and checks the plan and every status after it.
    pub fn cycle(&mut self) -> Result<Plan, String> {
        let plan = self.scheduler.cycle(self.now);
        note(&("cycle", self.now, outline(&plan)));
        let before = self.world.clone();
        self.world.carry_out(&plan)?;
        let (after, deserved) = (&self.world, self.deserved());
        check::plan(&before, &plan, after)?;
        check::accounts(after, &self.scheduler)?;
        check::shares(after, &self.scheduler)?;
        let reserving =
            self.scheduler.waiting().iter().any(|waiting| waiting.reservation.is_some());
        check::evictions(&before, &plan, after, &deserved, reserving)?;
        check::waits(after, &self.scheduler)?;
        Ok(plan)
    }

    /// Reports every terminating pod gone.
    pub fn release(&mut self) -> Verdict {
        let leaving = self.world.pods.values().filter(|pod| pod.terminating && holds(pod));
        self.apply(leaving.map(|pod| Event::Gone(pod.name.clone())).collect::<Vec<_>>())
    }

    /// What the scheduler says that each queue deserves.
    pub fn deserved(&self) -> Deserved {
        self.scheduler
            .queues()
            .into_iter()
            .map(|status| (status.queue.name, status.deserved))
            .collect()
    }
}

/// The group and node of every binding, sorted.
pub fn placements(plan: &Plan) -> Vec<(Name, Name)> {
    let mut all: Vec<_> =
        plan.bindings().iter().map(|b| (b.group.clone(), b.node.clone())).collect();
    all.sort();
    all
}

/// A plan in a few words, such as `a-0>n1 b-0?n2 c-0!n2`: bound, nominated and evicted.
pub fn outline(plan: &Plan) -> String {
    let bound = plan.bindings().iter().map(|pod| (pod, ">"));
    let nominated = plan.nominations().iter().map(|pod| (pod, "?"));
    let withdrawn = plan.withdrawn().iter().map(|pod| (pod, "~"));
    let evicted = plan.evictions().iter().map(|eviction| (&eviction.victim, "!"));
    let all = bound.chain(nominated).chain(withdrawn).chain(evicted);
    all.map(|(pod, sign)| format!("{}{sign}{}", pod.pod, pod.node)).collect::<Vec<_>>().join(" ")
}

impl World {
    fn carry_out(&mut self, plan: &Plan) -> Verdict {
        let unknown = |pod: &Name| format!("planned for an unknown pod: {pod}");
        for withdrawn in plan.withdrawn() {
            // The pod may have gone since it was nominated.
            if let Some(pod) = self.pods.get_mut(&withdrawn.pod) {
                pod.nominated_node = None;
            }
        }
        for (promise, binds) in [(plan.nominations(), false), (plan.bindings(), true)] {
            for binding in promise {
                let pod = self.pods.get_mut(&binding.pod).ok_or_else(|| unknown(&binding.pod))?;
                let waiting = pod.node.is_none() && pod.phase == PodPhase::Pending;
                ensure!(
                    waiting && !pod.terminating,
                    "placed a pod that does not wait: {}",
                    pod.name
                );
                pod.incarnation = binding.incarnation;
                pod.node = binds.then(|| binding.node.clone());
                pod.nominated_node = (!binds).then(|| binding.node.clone());
            }
        }
        for eviction in plan.evictions().iter().filter(|eviction| eviction.claimant.is_some()) {
            let victim = &eviction.victim;
            let pod = self.pods.get_mut(&victim.pod).ok_or_else(|| unknown(&victim.pod))?;
            let known = (pod.node.as_ref(), pod.incarnation, pod.terminating);
            ensure_eq!(known, (Some(&victim.node), victim.incarnation, false), "wrong victim");
            pod.terminating = true;
            for budget in self.budgets.values_mut() {
                let covered = budget.namespace == pod.spec.namespace
                    && budget.selector.matches(&pod.spec.labels);
                budget.allowed = budget.allowed.saturating_sub(covered.into());
            }
        }
        Ok(())
    }
}
