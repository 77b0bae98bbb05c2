//! Whom evictions take, and what becomes of a nomination.

use gangplank_allocate::{Config, PodEvent, Protection};
use gangplank_model::{
    DisruptionBudget, Job, Node, NodeRules, PodSpec, Queue, Selector, Task, Time,
};

use gangplank_resource::Resources;

use super::{Scene, cpus, job};

fn preempting(nodes: &[u32]) -> Scene {
    Scene::with(Config::default().preempt(true), nodes)
}

/// `high` is nominated to the room of `low`, which has been told to go.
fn claimed() -> Scene {
    let mut scene = preempting(&[4]);
    scene.submit(job("low", 1, 2)).plans("low-w-0>n1");
    scene.submit(job("high", 1, 4).priority(1)).plans("high-w-0?n1 low-w-0!n1");
    scene
}

#[test]
fn victims_are_surplus_then_lowest_then_smallest_then_youngest() {
    let at = |job: Job, second| job.created(Time::from_secs(second));
    let elastic = job("b", 2, 2).min_available(1).priority(5);
    for (a, b, victims) in [
        (job("a", 1, 4), elastic, "g-w-0?n2 b-w-1!n2"),
        (job("a", 1, 4).priority(1), job("b", 1, 4), "g-w-0?n2 b-w-0!n2"),
        (job("a", 1, 4), job("b", 1, 3), "g-w-0?n2 b-w-0!n2"),
        (at(job("a", 1, 4), -9), at(job("b", 1, 4), -5), "g-w-0?n2 b-w-0!n2"),
        (at(job("a", 1, 4), -5), at(job("b", 1, 4), -9), "g-w-0?n1 a-w-0!n1"),
    ] {
        let mut scene = preempting(&[4, 4]);
        scene.submit(a).plans("a-w-0>n1").submit(b);
        drop(scene.scheduler.cycle(scene.now));
        scene.submit(job("g", 1, 2).priority(9)).plans(victims);
    }
}

#[test]
fn an_elastic_gang_goes_whole_when_its_surplus_is_not_enough() {
    let pair = |name, cpu| {
        Job::new(name).task(Task::new("a", 1, cpus(1))).task(Task::new("b", 1, cpus(cpu)))
    };
    let mut scene = preempting(&[4]);
    scene.submit(pair("low", 3).min_available(1)).plans("low-a-0>n1 low-b-0>n1");
    scene.submit(pair("high", 3).task(Task::new("c", 1, cpus(3))).min_available(2).priority(1));
    scene.plans("high-a-0?n1 high-b-0?n1 low-a-0!n1 low-b-0!n1");
}

#[test]
fn a_group_that_could_not_evict_says_what_protected_the_room() {
    let high = || job("high", 1, 4).priority(1);
    for (low, high, allowed, protection) in [
        (job("low", 1, 4).priority(1), high(), 1, Protection::Priority),
        (job("low", 1, 4).protected(), high(), 1, Protection::ProtectedPods),
        (job("low", 1, 4), high().never_evicts(), 1, Protection::NeverEvicts),
        (job("low", 2, 2), high(), 1, Protection::Budget("all".into())),
    ] {
        let mut scene = preempting(&[4]);
        scene.scheduler.upsert_budget(&DisruptionBudget::new("all", Selector::default(), allowed));
        drop(scene.submit(low).scheduler.cycle(Time::default()));
        scene.submit(high).plans("");
        assert_eq!(scene.scheduler.waiting()[0].protections, [protection]);
    }
}

#[test]
fn a_renewed_budget_lets_evictions_go_ahead() {
    let mut scene = preempting(&[4]);
    let budget = |allowed| DisruptionBudget::new("all", Selector::default(), allowed);
    scene.scheduler.upsert_budget(&budget(0));
    scene
        .submit(job("low", 1, 4))
        .plans("low-w-0>n1")
        .submit(job("high", 1, 4).priority(1))
        .plans("");
    scene.scheduler.upsert_budget(&budget(1));
    scene.plans("high-w-0?n1 low-w-0!n1");
}

#[test]
fn a_nominated_group_evicts_no_more_and_starts_first() {
    let mut scene = claimed();
    scene.fail_over().plans("").submit(job("small", 1, 1)).plans("");
    scene.report("low-w-0", PodEvent::Gone).plans("high-w-0>n1");
}

#[test]
fn a_nominated_group_takes_room_that_comes_sooner() {
    let mut scene = claimed();
    scene.scheduler.upsert_node(&Node::new("n2", cpus(4))).unwrap();
    scene.plans("high-w-0>n2");
}

#[test]
fn a_nomination_is_dropped_when_it_cannot_succeed() {
    let changes: [fn(&mut Scene); 4] = [
        |scene| scene.scheduler.remove_node("n1"),
        |scene| scene.scheduler.upsert_node(&Node::new("n1", cpus(3))).unwrap(),
        |scene| scene.scheduler.upsert_node(&Node::new("n1", cpus(4)).cordoned(true)).unwrap(),
        |scene| scene.now = scene.now + scene.scheduler.config().release_timeout,
    ];
    for change in changes {
        let mut scene = claimed();
        change(&mut scene);
        assert_eq!(scene.plans("high-w-0~n1").scheduler.nominations(), []);
    }
}

#[test]
fn cancelling_a_nominated_job_frees_its_room() {
    let mut scene = claimed();
    scene.submit(job("small", 1, 2)).plans("").scheduler.remove_group("high");
    let plan = scene.scheduler.cycle(scene.now);
    assert_eq!(
        (plan.bindings()[0].pod.as_str(), scene.scheduler.nominations()),
        ("small-w-0", vec![])
    );
}

#[test]
fn a_victim_that_cannot_be_evicted_runs_on() {
    let mut scene = claimed();
    scene.report("low-w-0", PodEvent::EvictionFailed).waits("low", "");
    scene.scheduler.set_config(Config::default());
    scene.plans("high-w-0~n1");
}

#[test]
fn rejecting_a_claimant_spares_its_victims_and_refunds_their_budget() {
    let mut scene = preempting(&[4]);
    scene.scheduler.upsert_budget(&DisruptionBudget::new("all", Selector::default(), 1));
    scene.submit(job("low", 1, 4)).plans("low-w-0>n1");
    scene.submit(job("high", 1, 4).priority(1)).plans("high-w-0?n1 low-w-0!n1");
    scene.scheduler.reject_group(&scene.plan, "high");
    scene.waits("low", "").plans("high-w-0?n1 low-w-0!n1");
}

fn budget(name: &str, allowed: u32) -> DisruptionBudget {
    DisruptionBudget::new(name, Selector::default(), allowed)
}

/// `low` is being evicted under the budgets `a` and `b`, which allowed 1 each.
fn charged() -> Scene {
    let mut scene = preempting(&[4]);
    ["a", "b"].into_iter().for_each(|name| scene.scheduler.upsert_budget(&budget(name, 1)));
    scene.submit(job("low", 1, 4)).plans("low-w-0>n1");
    scene.submit(job("high", 1, 4).priority(1)).plans("high-w-0?n1 low-w-0!n1").fail_over();
    scene
}

#[test]
fn a_budget_is_refunded_only_what_still_stands_against_it() {
    for (case, stated, meanwhile, afterwards) in
        [("repeated", 1, 0, 1), ("lowered", 0, 0, 0), ("raised", 2, 2, 2)]
    {
        let mut scene = charged();
        scene.scheduler.upsert_budget(&budget("a", stated));
        assert_eq!(
            scene.scheduler.save().budgets,
            [budget("a", meanwhile), budget("b", 0)],
            "{case}"
        );
        scene.scheduler.reject(&scene.plan);
        assert_eq!(
            scene.scheduler.save().budgets,
            [budget("a", afterwards), budget("b", 1)],
            "{case}"
        );
    }
}

#[test]
fn the_same_budget_counts_anew_once_the_victim_is_gone() {
    let mut scene = charged();
    scene.report("low-w-0", PodEvent::Gone).scheduler.upsert_budget(&budget("a", 1));
    assert_eq!(scene.scheduler.save().budgets, [budget("a", 1), budget("b", 0)]);
}

#[test]
fn a_refused_eviction_is_tried_again_under_the_same_budget() {
    let mut scene = charged();
    scene.report("low-w-0", PodEvent::EvictionFailed).plans("high-w-0~n1");
    scene.after(15).plans("high-w-0?n1 low-w-0!n1");
}

#[test]
fn no_order_of_victims_takes_a_queue_below_its_guarantee() {
    let asking =
        |name, request: &str| Job::new(name).task(Task::new("w", 1, request.parse().unwrap()));
    let amounts = |text: &str| text.parse::<Resources>().unwrap();
    let mut scene = Scene::with(Config::default().reclaim(true), &[]);
    scene.scheduler.upsert_node(&Node::new("n1", amounts("cpu=4,memory=4"))).unwrap();
    let owed = Queue::new("owed").guarantee(cpus(1)).deserved(amounts("cpu=1,memory=0"));
    for queue in [owed, Queue::new("q").deserved(amounts("memory=4"))] {
        scene.scheduler.upsert_queue(&queue).unwrap();
    }
    // Once `a` is gone, the queue borrows only memory, and `b` holds its last cpu.
    scene.submit(asking("a", "cpu=1,memory=1").queue("owed"));
    scene.submit(asking("b", "cpu=1,memory=3").queue("owed")).plans("a-w-0>n1 b-w-0>n1");
    scene.submit(asking("c", "memory=4").queue("q")).plans("");
    scene.submit(asking("c", "memory=3").queue("q")).plans("c-w-0?n1 b-w-0!n1");
}

#[test]
fn each_claimant_in_a_full_queue_takes_the_youngest_that_is_left() {
    let mut scene = preempting(&[1000]);
    scene.scheduler.upsert_queue(&Queue::new("default").capability(cpus(300).into())).unwrap();
    for age in 0..300 {
        scene.submit(job(&format!("low{age}"), 1, 1).created(Time::from_secs(age)));
    }
    drop(scene.scheduler.cycle(scene.now));
    scene.submit(job("a", 1, 2).priority(1)).submit(job("b", 1, 1).priority(1));
    scene.plans("a-w-0?n1 b-w-0?n1 low298-w-0!n1 low299-w-0!n1 low297-w-0!n1");
}

#[test]
fn a_pod_above_a_minimum_evicts_nothing() {
    let mut scene = preempting(&[4]);
    scene.submit(job("low", 1, 2)).plans("low-w-0>n1");
    scene.submit(job("high", 2, 2).min_available(1).priority(1)).plans("high-w-0>n1").plans("");
}

#[test]
fn a_claim_is_judged_on_the_pods_that_stand_in() {
    let nowhere = || PodSpec::default().node_rules(NodeRules::default().select("zone", "none"));
    let mut scene = Scene::with(Config::default().reclaim(true), &[2]);
    scene.scheduler.upsert_queue(&Queue::new("q")).unwrap();
    scene.submit(job("a", 2, 1).min_available(1)).plans("a-w-0>n1 a-w-1>n1");
    // The preferred pod asks for nothing that the queue is measured on, and has no node.
    let job =
        Job::new("b").queue("q").min_available(1).task(Task::with_spec("first", 1, nowhere()));
    scene.submit(job.task(Task::new("w", 1, cpus(1)))).plans("b-w-0?n1 a-w-1!n1");
}
