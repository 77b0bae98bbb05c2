//! A host's own filters and preferences.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use gangplank_allocate::{Config, Member, NodeFilter, PodEvent, Reason, RuleKind, Scheduler};
use gangplank_model::{Job, Node, Task};

use super::{Scene, cpus, job};

/// One licence for each pod, with counts that the test can see and change.
#[derive(Clone, Default)]
struct Licences {
    owned: Arc<AtomicI64>,
    used: Arc<AtomicI64>,
}

impl Licences {
    fn added_to(scene: &mut Scene, owned: i64) -> Self {
        let licences = Self { owned: Arc::new(owned.into()), ..Self::default() };
        scene.scheduler.add_filter(licences.clone());
        licences
    }
}

impl NodeFilter for Licences {
    fn name(&self) -> &str {
        "licences"
    }

    fn allows(&self, _: Member<'_>, _: &Node) -> bool {
        self.used.load(Relaxed) < self.owned.load(Relaxed)
    }

    fn placed(&mut self, _: Member<'_>, _: &str) {
        self.used.fetch_add(1, Relaxed);
    }

    fn released(&mut self, _: Member<'_>, _: &str) {
        self.used.fetch_sub(1, Relaxed);
    }

    fn revision(&self) -> u64 {
        self.owned.load(Relaxed).unsigned_abs()
    }
}

#[test]
fn a_filter_counts_tentative_pods_and_is_named_when_it_refuses() {
    let mut scene = Scene::new(&[8]);
    let licences = Licences::added_to(&mut scene, 2);
    scene.submit(job("a", 3, 1)).plans("");
    let waiting = scene.scheduler.waiting().remove(0);
    let hook = RuleKind::Hook("licences".into());
    assert!(matches!(&waiting.reasons[..], [Reason::PlacementRules { rule, .. }] if *rule == hook));
    assert_eq!((licences.used.load(Relaxed), waiting.never_fits), (0, false));
    licences.owned.store(3, Relaxed);
    scene.plans("a-w-0>n1 a-w-1>n1 a-w-2>n1").submit(job("b", 1, 1)).plans("");
    scene.report("a-w-0", PodEvent::Succeeded).plans("b-w-0>n1");
}

#[test]
fn a_filter_is_told_of_every_pod_that_comes_or_goes() {
    type Change = fn(&mut Scene);
    let changes: [(Change, i64); 5] = [
        (|_| {}, 2),
        (|scene| scene.scheduler.reject(&scene.plan), 0),
        (|scene| scene.scheduler.remove_node("n1"), 0),
        (|scene| scene.scheduler.what_if(|imagined| imagined.remove_node("n1")), 2),
        (|scene| drop(scene.submit(job("b", 1, 1)).scheduler.forecast("b")), 2),
    ];
    for (change, used) in changes {
        let mut scene = Scene::new(&[8]);
        let licences =
            Licences::added_to(scene.submit(job("a", 2, 1)).plans("a-w-0>n1 a-w-1>n1"), 9);
        change(&mut scene);
        assert_eq!(licences.used.load(Relaxed), used);
    }
}

#[test]
fn an_eviction_can_free_what_a_filter_counts() {
    let mut scene = Scene::with(Config::default().preempt(true), &[8]);
    Licences::added_to(&mut scene, 1);
    scene.submit(job("low", 1, 1)).plans("low-w-0>n1");
    scene.submit(job("high", 1, 1).priority(1)).plans("high-w-0?n1 low-w-0!n1");
    scene.report("low-w-0", PodEvent::Gone).plans("high-w-0>n1");
}

#[test]
fn a_preference_outranks_packing_and_never_blocks() {
    let mut scene = Scene::new(&[2, 4]);
    scene.scheduler.add_preference(|_: Member<'_>, node: &Node| i64::from(node.name == "n2"));
    scene
        .submit(job("a", 1, 2))
        .plans("a-w-0>n2")
        .submit(job("b", 1, 2).priority(1))
        .plans("b-w-0>n2");
    scene.submit(job("c", 1, 2)).plans("c-w-0>n1");
}

#[test]
fn a_scheduler_with_hooks_can_be_shared_between_threads() {
    let mut scene = Scene::new(&[1]);
    Licences::added_to(&mut scene, 0);
    let scheduler: &Scheduler = &scene.submit(job("a", 1, 1)).plans("").scheduler;
    let elsewhere = std::thread::scope(|scope| scope.spawn(|| scheduler.waiting()).join().unwrap());
    assert_eq!(elsewhere, scheduler.waiting());
}

/// Keeps each task off the nodes whose number it divides, counting from an offset.
#[derive(Clone)]
struct Divisors {
    names_classes: bool,
    offset: Arc<AtomicI64>,
    questions: Arc<AtomicI64>,
}

impl NodeFilter for Divisors {
    fn name(&self) -> &str {
        "divisors"
    }

    fn allows(&self, pod: Member<'_>, node: &Node) -> bool {
        self.questions.fetch_add(1, Relaxed);
        let number = node.name[1..].parse::<i64>().unwrap() + self.offset.load(Relaxed);
        number % pod.task.parse::<i64>().unwrap() != 0
    }

    fn class(&self, pod: Member<'_>) -> Option<u64> {
        pod.task.parse().ok().filter(|_| self.names_classes)
    }

    fn revision(&self) -> u64 {
        self.offset.load(Relaxed).unsigned_abs() % 2
    }
}

#[test]
fn classes_spare_a_filter_questions_and_change_no_plan() {
    let [(plain, asked), (classed, asked_by_class)] = [false, true].map(|names_classes| {
        let filter = Divisors { names_classes, offset: Arc::default(), questions: Arc::default() };
        let mut scene = Scene::new(&[2; 1200]);
        scene.scheduler.add_filter(filter.clone());
        // The last round has the revision of the first, and other answers.
        let plans = [0, 1, 2].map(|round| {
            filter.offset.store(round, Relaxed);
            for serial in 0..250 {
                let task = Task::new(["2", "4"][serial % 2], 2, cpus(1));
                scene.submit(Job::new(format!("j{round}-{serial}")).task(task));
            }
            scene.scheduler.cycle(scene.now)
        });
        assert_eq!(scene.scheduler.audit(), [""; 0]);
        (plans, filter.questions.load(Relaxed))
    });
    assert_eq!(classed, plain);
    assert_eq!(plain.map(|plan| plan.bindings().len()), [500; 3]);
    assert!(2 * asked_by_class < asked, "{asked_by_class} against {asked}");
}
