//! All that a scheduler knows, as data that another can start from.

use gangplank_model::{DisruptionBudget, Domain, Job, Name, Node, Pod, PodGroup, Queue, Time};
use serde::{Deserialize, Serialize};

use crate::ids::QueueId;
use crate::state::{Bar, Charges, State, Streak};
use crate::store::{Kind, Status};
use crate::{Capacity, Config, Error, Plan};

/// Everything needed to restore a scheduler, apart from its hooks. Each list is by name.
///
/// ```
/// # use gangplank_allocate::Scheduler;
/// # use gangplank_model::Node;
/// let mut scheduler = Scheduler::default();
/// scheduler.upsert_node(&Node::new("n1", "cpu=8".parse()?))?;
/// let standby = Scheduler::restore(&scheduler.save())?;
/// assert_eq!(standby.nodes(), scheduler.nodes());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Snapshot {
    /// The version of the format.
    pub version: u32,
    /// How the scheduler decides.
    pub config: Config,
    /// The nodes.
    pub nodes: Vec<Node>,
    /// The queues, the built-in ones too.
    pub queues: Vec<Queue>,
    /// The network domains.
    pub domains: Vec<Domain>,
    /// The disruption budgets, less what has been evicted.
    pub budgets: Vec<DisruptionBudget>,
    /// The jobs, with the times that the scheduler has stamped on them.
    pub jobs: Vec<Job>,
    /// The pod groups, likewise.
    pub groups: Vec<PodGroup>,
    /// Every pod, with its node or nomination. Those of jobs are among them.
    pub pods: Vec<Pod>,
    memory: Memory,
}

/// What the scheduler remembers that the objects do not say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Memory {
    now: Option<Time>,
    attempt: u64,
    next_plan: Plan,
    groups: Vec<GroupMemory>,
    pods: Vec<PodMemory>,
    budgets: Vec<BudgetMemory>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct BudgetMemory {
    name: Name,
    /// What the host said that it allows.
    stated: u32,
    /// The pods whose eviction may still be refunded.
    charged: Vec<Name>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct GroupMemory {
    name: Name,
    /// The queue that the pods of a removed group still count against.
    last_queue: Option<Name>,
    lost_a_pod: bool,
    reservation: Option<Streak>,
    bars: Vec<Bar>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct PodMemory {
    name: Name,
    /// Whether it belongs to a job that has been removed.
    of_removed_job: bool,
    orphaned: bool,
    stuck: bool,

    timed: bool,
    deadline: Option<Time>,
}

impl Snapshot {
    /// The version that this release writes.
    pub const VERSION: u32 = 1;
}

impl State {
    pub(crate) fn save(&self) -> Snapshot {
        let store = &self.store;
        let (groups, pods) =
            (store.groups.sorted(|group| !group.is_forgotten()), store.pods.sorted(|_| true));
        let of_groups =
            groups.iter().map(|id| (id, &store.groups[*id])).filter_map(|(id, group)| {
                let is_removed = group.kind == Kind::Missing && group.queue != QueueId::UNKNOWN;
                let memory = GroupMemory {
                    last_queue: is_removed.then(|| store.queues[group.queue].name.clone()),
                    lost_a_pod: group.lost_a_pod,
                    reservation: self.reserved.streaks.get(id).copied(),
                    bars: self.timers.bars.get(id).cloned().unwrap_or_default(),
                    ..GroupMemory::default()
                };
                (memory != GroupMemory::default())
                    .then(|| GroupMemory { name: group.name.clone(), ..memory })
            });
        let of_pods = pods.iter().map(|id| (id, &store.pods[*id])).filter_map(|(id, pod)| {
            let has_job = store
                .cohort_of(*id)
                .group
                .is_some_and(|group| store.groups[group].owning_job().is_some());
            let memory = PodMemory {
                of_removed_job: pod.is_owned && !has_job,
                orphaned: pod.is_orphaned,
                stuck: pod.status == Status::Stuck,

                timed: self.timers.is_timed(*id),
                deadline: self.timers.pods.get(id).copied().flatten(),
                ..PodMemory::default()
            };
            (memory != PodMemory::default()).then(|| PodMemory { name: pod.name.clone(), ..memory })
        });
        let of_budgets = self.charges.iter().map(|(name, Charges { stated, pods })| {
            let mut charged: Vec<_> =
                pods.iter().map(|&pod| store.pods[pod].name.clone()).collect();
            charged.sort();
            BudgetMemory { name: name.clone(), stated: *stated, charged }
        });
        let mut next_plan = self.plan.clone();
        next_plan.evictions.sort_by(|a, b| a.victim.order().cmp(&b.victim.order()));
        next_plan.withdrawn.sort_by(|a, b| a.order().cmp(&b.order()));
        Snapshot {
            version: Snapshot::VERSION,
            config: self.config.clone(),
            nodes: store
                .nodes
                .sorted(|_| true)
                .into_iter()
                .filter_map(|id| store.nodes[id].node.clone())
                .collect(),
            queues: store
                .queues
                .sorted(|_| true)
                .into_iter()
                .filter_map(|id| store.queues[id].queue.clone())
                .collect(),
            domains: store.domains.values().cloned().collect(),
            budgets: store.budgets.values().cloned().collect(),
            jobs: groups.iter().filter_map(|&id| store.as_job(id)).collect(),
            groups: groups.iter().filter_map(|&id| store.as_pod_group(id)).collect(),
            pods: pods.iter().map(|&id| self.pod(id)).collect(),
            memory: Memory {
                now: self.now,
                attempt: self.attempt,
                next_plan,
                groups: of_groups.collect(),
                pods: of_pods.collect(),
                budgets: of_budgets.collect(),
            },
        }
    }

    pub(crate) fn restore(snapshot: &Snapshot) -> Result<Self, Error> {
        if snapshot.version != Snapshot::VERSION {
            return Err(Error::UnknownFormat {
                version: snapshot.version,
                known: Snapshot::VERSION,
            });
        }
        let mut state = Self::new(snapshot.config.clone());
        let groups = snapshot.groups.len().saturating_add(snapshot.jobs.len());
        state.store.make_room(Capacity {
            nodes: snapshot.nodes.len(),
            groups,
            pods: snapshot.pods.len(),
        });
        snapshot.nodes.iter().try_for_each(|node| state.upsert_node(node))?;
        snapshot.queues.iter().try_for_each(|queue| state.upsert_queue(queue))?;
        snapshot.domains.iter().try_for_each(|domain| state.upsert_domain(domain))?;
        state.store.budgets =
            snapshot.budgets.iter().map(|budget| (budget.name.clone(), budget.clone())).collect();
        // Pods come first, so that each job finds its own and creates none.
        snapshot.pods.iter().try_for_each(|pod| state.upsert_pod(pod))?;
        snapshot.groups.iter().try_for_each(|group| state.upsert_group(group))?;
        snapshot.jobs.iter().try_for_each(|job| state.submit(job))?;
        state.recall(&snapshot.memory);
        Ok(state)
    }

    fn recall(&mut self, memory: &Memory) {
        // So far below the end of the numbers that no scheduler lives to count there.
        (self.now, self.attempt) = (memory.now, memory.attempt.min(u64::MAX / 2));
        self.plan.evictions.extend_from_slice(&memory.next_plan.evictions);
        self.plan.withdrawn.extend_from_slice(&memory.next_plan.withdrawn);
        self.plan.broken.extend_from_slice(&memory.next_plan.broken);
        self.news.any |= !self.plan.is_empty();
        for known in &memory.groups {
            let Some(id) = self.store.groups.find(&known.name) else { continue };
            if let Some(queue) =
                known.last_queue.as_ref().filter(|_| self.store.groups[id].kind == Kind::Missing)
            {
                let queue = self.queue_named(queue);
                self.set_queue_of(id, queue);
            }
            if known.lost_a_pod {
                self.note_bereft(id);
            }
            self.reserved.streaks.extend(known.reservation.map(|streak| (id, streak)));
            self.timers.bars.extend((!known.bars.is_empty()).then(|| (id, known.bars.clone())));
        }
        for known in
            memory.budgets.iter().filter(|known| self.store.budgets.contains_key(&known.name))
        {
            let pods = known.charged.iter().filter_map(|name| self.store.pods.find(name));
            let pods = pods.filter(|&pod| self.store.pods[pod].status.is_bound()).collect();
            self.charges.insert(known.name.clone(), Charges { stated: known.stated, pods });
        }
        for known in &memory.pods {
            let Some(id) = self.store.pods.find(&known.name) else { continue };
            let pod = &mut self.store.pods[id];
            pod.is_owned |= known.of_removed_job;
            pod.is_orphaned = known.orphaned;

            match (pod.status, pod.node) {
                (Status::Leaving, node) if known.stuck => self.set_status(id, Status::Stuck, node),
                (status, _) if known.timed && status.is_bound() => {
                    self.timers.set(id, known.deadline)
                }
                _ => {}
            }
        }
    }
}
