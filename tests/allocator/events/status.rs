//! What a host can ask.

use gangplank_allocate::{Config, Forecast, PodEvent, ReasonCode, Scheduler, StatusChange};
use gangplank_model::{Node, Queue};

use super::{Scene, cpus, job};

#[test]
fn a_change_of_reason_is_reported_once() {
    let changes = |scene: &mut Scene| -> Vec<_> {
        let codes = scene.scheduler.status_changes().into_iter().map(|change| match change {
            StatusChange::Group { name, code, .. } if name == "b" => code,
            other => panic!("{other:?}"),
        });
        codes.collect()
    };
    let mut scene = Scene::new(&[4]);
    scene.submit(job("a", 2, 2)).submit(job("b", 1, 4)).plans("a-w-0>n1 a-w-1>n1");
    assert_eq!(changes(&mut scene), [Some(ReasonCode::InsufficientResources)]);
    assert_eq!(changes(scene.report("a-w-0", PodEvent::Succeeded).plans("")), []);
    scene.scheduler.upsert_node(&Node::new("n2", cpus(2))).unwrap();
    assert_eq!(changes(scene.plans("")), [Some(ReasonCode::Fragmented)]);
    scene.report("a-w-1", PodEvent::Succeeded).plans("b-w-0>n1");
    assert_eq!(changes(&mut scene), [None]);
    assert_eq!(changes(&mut scene), []);
}

#[test]
fn a_queue_condition_is_reported_once_and_clears() {
    let mut scene = Scene::new(&[4]);
    scene.scheduler.upsert_queue(&Queue::new("q").guarantee(cpus(8))).unwrap();
    for (cpu, expected) in [(4, vec![1]), (6, vec![]), (8, vec![0])] {
        scene.scheduler.upsert_node(&Node::new("n1", cpus(cpu))).unwrap();
        let changes = scene.plans("").scheduler.status_changes();
        let counts = changes.iter().filter_map(|change| match change {
            StatusChange::Queue { name, conditions, .. } if *name == "q" => Some(conditions.len()),
            _ => None,
        });
        assert_eq!(counts.collect::<Vec<_>>(), expected, "with {cpu} cpus");
    }
}

#[test]
fn the_next_cycle_is_due_when_there_is_something_to_do() {
    let mut scene = Scene::with(Config::default().reserve_after(None), &[2]);
    let due = |scene: &mut Scene| scene.scheduler.next_cycle().map(|next| next <= scene.now);
    assert_eq!(due(scene.plans("")), None);
    assert_eq!(due(scene.submit(job("a", 1, 2)).submit(job("b", 1, 2))), Some(true));
    assert_eq!(due(scene.plans("a-w-0>n1")), None);
    assert_eq!(due(scene.report("a-w-0", PodEvent::Succeeded)), Some(true));
    scene.plans("b-w-0>n1").scheduler.remove_group("b");
    assert_eq!(due(&mut scene), Some(true));
}

#[test]
fn a_forecast_puts_the_group_first_in_line() {
    let mut scene = Scene::with(Config::default().preempt(true), &[4]);
    scene.submit(job("running", 1, 2)).plans("running-w-0>n1");
    for job in [job("a", 1, 2), job("b", 1, 2), job("large", 1, 4), job("urgent", 1, 4).priority(1)]
    {
        scene.submit(job);
    }
    let before = scene.scheduler.save();
    let forecast = |group| scene.scheduler.forecast(group);
    assert_eq!((forecast("running"), forecast("unknown")), (Some(Forecast::Running), None));
    assert!(matches!(forecast("b"), Some(Forecast::Starts(pods)) if pods[0].node == "n1"));
    assert!(matches!(forecast("large"), Some(Forecast::Waits(waiting)) if !waiting.never_fits));
    let Some(Forecast::Nominated { evictions, .. }) = forecast("urgent") else { panic!() };
    assert_eq!(evictions[0].victim.pod, "running-w-0");
    assert_eq!(scene.scheduler.save(), before);
}

#[test]
fn what_if_sees_its_changes_and_leaves_none() {
    let mut scene = Scene::new(&[2]);
    scene.submit(job("a", 2, 2)).plans("");
    let (before, now) = (scene.scheduler.save(), scene.now);
    let imagined = scene.scheduler.what_if(|scheduler| {
        scheduler.upsert_node(&Node::new("n2", cpus(2))).unwrap();
        scheduler.cycle(now)
    });
    assert_eq!((imagined.bindings().len(), scene.scheduler.save()), (2, before));
    scene.plans("").waits("a", "InsufficientResources(cpu=2)");
}

#[test]
fn running_jobs_are_restored_even_where_they_no_longer_fit() {
    let mut scene = Scene::new(&[4]);
    let mut saved = scene.submit(job("a", 2, 2)).plans("a-w-0>n1 a-w-1>n1").scheduler.save();
    saved.nodes[0].allocatable = cpus(1);
    scene.scheduler = Scheduler::restore(&saved).unwrap();
    scene
        .submit(job("b", 1, 1))
        .plans("")
        .waits("a", "")
        .waits("b", "InsufficientResources(cpu=1)");
    saved.version += 1;
    assert!(Scheduler::restore(&saved).is_err());
}
