//! Small random clusters with one waiting group, and changes made to them as a host would.

use std::sync::Arc;

use fastrand::Rng;
use gangplank_allocate::explain::Change;
use gangplank_allocate::{Config, PodEvent, Scheduler};
use gangplank_model::*;
use gangplank_resource::Resources;

pub(crate) const SUBJECT: &str = "subject";

#[derive(Clone, Debug)]
pub(crate) struct World {
    config: Config,
    nodes: Vec<Node>,
    domains: Vec<Domain>,
    queues: Vec<Queue>,
    /// Jobs that are started first, as far as they fit.
    earlier: Vec<Job>,
    subject: Job,
    /// Whether the subject arrives as a pod group with pods.
    watched: bool,
}

fn resources(cpu: u32, gibibytes: u32, gpus: u32) -> Resources {
    format!("cpu={cpu},memory={gibibytes}Gi,nvidia.com/gpu={gpus}").parse().unwrap()
}

fn sometimes(rng: &mut Rng) -> bool {
    rng.u8(..5) == 0
}

fn node(rng: &mut Rng, at: usize) -> Node {
    let name = format!("n{at}");
    let node = Node::new(&*name, resources(rng.u32(1..4) * 4, 16, rng.u32(..3) * 2))
        .label("host", name)
        .label("pool", ["a", "b"][rng.usize(..2)])
        .cordoned(rng.u8(..10) == 0);
    if sometimes(rng) { node.taint(Taint::new("special", "", TaintEffect::Forbid)) } else { node }
}

fn queue(rng: &mut Rng, name: &str) -> Queue {
    let mut queue = Queue::new(name);
    if sometimes(rng) {
        queue.capability = resources(rng.u32(4..24), rng.u32(8..40), rng.u32(2..9)).into();
    }
    queue.max_running_groups = sometimes(rng).then(|| rng.u32(..3));
    queue
}

fn subject_task(rng: &mut Rng, name: &str) -> Task {
    let request = resources(rng.u32(1..7), rng.u32(1..10), rng.u32(..3));
    let mut spec = PodSpec::new(request).label("task", name);
    if sometimes(rng) {
        spec = spec.node_rules(NodeRules::default().select("pool", ["a", "c"][rng.usize(..2)]));
    }
    if sometimes(rng) {
        let peers = PodTerm::new(Selector::default().equal("task", name), "host");
        spec = spec.pod_rules(PodRules::default().apart_from(peers));
    }
    let mut task = Task::with_spec(name, rng.u32(1..5), spec);
    task.min_available = sometimes(rng).then(|| rng.u32(1..=task.replicas));
    task
}

impl World {
    pub(crate) fn random(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let nodes: Vec<_> = (0..rng.usize(1..7)).map(|at| node(rng, at)).collect();
        let racks = nodes.chunks(2).zip(0..).map(|(nodes, at)| {
            nodes.iter().fold(Domain::new(format!("rack{at}"), 1), |rack, n| rack.node(&n.name))
        });
        let mut domains: Vec<_> = racks.collect();
        domains.push(domains.iter().take(2).fold(Domain::new("block", 2), |b, r| b.child(&r.name)));

        let mut idle = Queue::new("idle");
        if sometimes(rng) {
            idle.guarantee = resources(rng.u32(1..20), 0, 0);
        }
        let [ours, theirs] = ["ours", "theirs"].map(|name| queue(rng, name).parent("lab"));
        let queues = vec![queue(rng, "lab"), ours.open(rng.u8(..20) > 0), theirs, idle];
        let earlier = (0..rng.u32(..5)).map(|at| {
            let request = resources(rng.u32(1..5), rng.u32(1..8), rng.u32(..2));
            let job = Job::new(format!("j{at}")).queue(["ours", "theirs"][rng.usize(..2)]);
            job.priority(rng.i32(0..3)).task(Task::new("t", rng.u32(1..4), request))
        });
        let earlier = earlier.collect();

        let tasks = ["worker", "server"].iter().take(rng.usize(1..3));
        let subject = Job::new(SUBJECT).queue("ours").priority(1);
        let mut subject = tasks.fold(subject, |job, name| job.task(subject_task(rng, name)));
        subject.terms.topology = sometimes(rng).then(|| Topology::hard(Within::Tier(1)));
        let config = Config::default().reserve_after(None).preempt(sometimes(rng));
        let watched = rng.bool();
        if watched {
            // As a controller would, state what its minimum asks for.
            let resolved = gangplank_validate::resolve_job(&subject).resolved.unwrap();
            subject = resolved.job.min_resources(resolved.group.terms.min_resources);
        }
        Self { config, nodes, domains, queues, earlier, subject, watched }
    }

    /// A scheduler that has started the earlier jobs, and then been given the changes and the
    /// subject.
    pub(crate) fn build(&self, changes: &[Change]) -> Scheduler {
        self.build_with(|world, scheduler| changes.iter().for_each(|c| world.apply(c, scheduler)))
    }

    pub(crate) fn build_with(&self, change: impl FnOnce(&mut Self, &mut Scheduler)) -> Scheduler {
        let mut scheduler = Scheduler::new(self.config.clone());
        self.describe_cluster(&mut scheduler);
        self.earlier.iter().for_each(|job| scheduler.submit(job).unwrap());
        for binding in scheduler.cycle(Time::from_secs(0)).bindings() {
            scheduler.report(&binding.pod, binding.incarnation, PodEvent::Running);
        }
        scheduler.waiting().iter().for_each(|waiting| end(&mut scheduler, &waiting.group));

        let mut changed = self.clone();
        change(&mut changed, &mut scheduler);
        changed.describe_cluster(&mut scheduler);
        changed.submit(&mut scheduler);
        scheduler
    }

    fn describe_cluster(&self, scheduler: &mut Scheduler) {
        self.nodes.iter().for_each(|node| scheduler.upsert_node(node).unwrap());
        self.domains.iter().for_each(|domain| scheduler.upsert_domain(domain).unwrap());
        self.queues.iter().for_each(|queue| scheduler.upsert_queue(queue).unwrap());
    }

    fn submit(&self, scheduler: &mut Scheduler) {
        let job = &self.subject;
        if !self.watched {
            return scheduler.submit(job).unwrap();
        }
        let mut group = PodGroup::new(SUBJECT, job.min_available.unwrap());
        group.terms = job.terms.clone();
        for task in &job.tasks {
            group.min_task_member.extend(task.min_available.map(|n| (task.name.clone(), n)));
            for index in 0..task.replicas {
                let pod = Pod::new(job.pod_name(task, index), task.spec.clone()).index(index);
                scheduler.upsert_pod(&pod.group(SUBJECT).task(&task.name)).unwrap();
            }
        }
        scheduler.upsert_group(&group).unwrap();
    }

    fn queue(&mut self, name: &Name) -> &mut Queue {
        self.queues.iter_mut().find(|queue| queue.name == *name).unwrap()
    }

    fn task(&mut self, name: &Name) -> &mut Task {
        self.subject.tasks.iter_mut().find(|task| task.name == *name).unwrap()
    }

    fn apply(&mut self, change: &Change, scheduler: &mut Scheduler) {
        fn set(resources: &mut Resources, to: &Resources) {
            to.iter().for_each(|(name, amount)| resources.set(name.clone(), amount));
        }
        fn rules(task: &mut Task) -> &mut NodeRules {
            Arc::make_mut(Arc::make_mut(&mut task.spec).node_rules.get_or_insert_default())
        }
        match change {
            Change::LowerMinimum { to, tasks, .. } => {
                self.subject.min_available = Some(*to);
                tasks.iter().for_each(|(task, to)| self.task(task).min_available = Some(*to));
            }
            Change::LowerRequest { task, to, .. } => {
                set(&mut Arc::make_mut(&mut self.task(task).spec).request, to);
            }
            Change::LowerMinResources { to, .. } => set(&mut self.subject.terms.min_resources, to),
            Change::AddNodes { count, like, .. } => (0..*count).for_each(|_| self.add_node(like)),
            Change::OpenQueue { queue, .. } => self.queue(queue).open = true,
            Change::RaiseCapability { queue, by, .. } => {
                let queue = self.queue(queue);
                queue.capability = (queue.capability.limited() + by).into();
            }
            Change::RaiseGroupLimit { queue, to, .. } => {
                self.queue(queue).max_running_groups = Some(*to)
            }
            Change::Tolerate { taint, .. } => {
                let tasks = self.subject.tasks.iter_mut();
                tasks.for_each(|task| rules(task).tolerations.push(Toleration::key(&taint.key)));
            }
            Change::DropSelector { task, .. } => {
                rules(self.task(task)).selector = Selector::default()
            }
            Change::SoftenRule { task, .. } => {
                let spec = Arc::make_mut(&mut self.task(task).spec);
                let rules = Arc::make_mut(spec.pod_rules.as_mut().unwrap());
                rules.preferred.extend(rules.anti_affinity.drain(..).map(|term| (-1, term)));
            }
            Change::Uncordon { nodes, .. } => {
                self.nodes.iter_mut().for_each(|node| node.cordoned &= !nodes.contains(&node.name));
            }
            Change::AllowTier { tier, .. } => {
                self.subject.terms.topology = Some(Topology::hard(Within::Tier(*tier)));
            }
            Change::SoftenTopology { .. } => {
                self.subject.terms.topology.as_mut().unwrap().required = false
            }
            Change::WaitFor { groups, .. } => groups.iter().for_each(|group| end(scheduler, group)),
            other => panic!("nothing in these worlds calls for {other:?}"),
        }
    }

    pub(crate) fn add_node(&mut self, like: &Node) {
        let name = Name::from(format!("new{}", self.nodes.len()));
        let mut node = like.clone().cordoned(false);
        if like.labels.get("host").is_some() {
            node = node.label("host", &name);
        }
        node.name = name.clone();
        self.nodes.push(node);
        let racks = self.domains.iter_mut().filter(|rack| rack.nodes.contains(&like.name));
        racks.for_each(|rack| rack.nodes.push(name.clone()));
    }

    /// Whether no change puts a task's minimum above its replicas.
    pub(crate) fn allows(&self, changes: &[Change]) -> bool {
        changes.iter().all(|change| {
            let Change::LowerMinimum { tasks, .. } = change else { return true };
            self.subject.tasks.iter().all(|task| tasks.get(&task.name) <= Some(&task.replicas))
        })
    }

    pub(crate) fn first_node(&self) -> &Node {
        &self.nodes[0]
    }
}

fn end(scheduler: &mut Scheduler, group: &str) {
    let pods = scheduler.pods(group);
    scheduler.remove_group(group);
    pods.iter().for_each(|pod| scheduler.report(&pod.name, pod.incarnation, PodEvent::Gone));
}
