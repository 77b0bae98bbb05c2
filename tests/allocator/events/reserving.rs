//! Room that is kept for an overdue gang.

use std::time::Duration;

use gangplank_allocate::PodEvent;
use gangplank_model::Time;

use super::{Scene, job};

fn minute(count: i64) -> Time {
    Time::from_secs(60 * count)
}

/// `big` has been blocked for the default 30 minutes by `a`, which runs for an hour if it is timed.
fn overdue(timed: bool) -> Scene {
    let mut scene = Scene::new(&[4]);
    let mut running = job("a", 1, 2);
    running.terms.run_time = timed.then_some(Duration::from_hours(1));
    scene.submit(running).plans("a-w-0>n1").submit(job("big", 1, 4)).plans("");
    assert_eq!(scene.scheduler.next_cycle(), Some(minute(30)));
    scene.after(30).plans("");
    scene
}

#[test]
fn only_a_higher_priority_or_a_job_that_ends_in_time_enters() {
    let lasting = |minutes| job("b", 1, 2).run_time(Duration::from_mins(minutes));
    for (timed, newcomer, plan, reasons) in [
        (false, job("b", 1, 2), "", "Reserved"),
        (false, job("b", 1, 2).priority(1), "b-w-0>n1", ""),
        (false, lasting(1), "", "Reserved"),
        (true, lasting(30), "b-w-0>n1", ""),
        (true, lasting(31), "", "Reserved"),
    ] {
        overdue(timed).fail_over().submit(newcomer).plans(plan).waits("b", reasons);
    }
}

#[test]
fn a_reservation_names_its_nodes_and_its_start() {
    for (timed, start) in [(false, None), (true, Some(minute(60)))] {
        let mut scene = overdue(timed);
        let reservation = scene.scheduler.waiting().remove(0).reservation.unwrap();
        assert_eq!((reservation.nodes, reservation.expected_start), (vec!["n1".into()], start));
        scene.submit(job("b", 1, 2)).report("a-w-0", PodEvent::Succeeded).plans("big-w-0>n1");
        assert_eq!(scene.plan.starts().next().unwrap().0.blocked_since, Some(minute(0)));
    }
}

#[test]
fn a_reservation_without_progress_lapses() {
    let mut scene = overdue(false);
    let lapse = minute(30) + scene.scheduler.config().reservation_lapse;
    scene.submit(job("b", 1, 2)).plans("").now = Time::from_millis(lapse.as_millis() - 1);
    scene.fail_over().plans("");
    assert_eq!(scene.scheduler.next_cycle(), Some(lapse));
    scene.now = lapse;
    scene.plans("b-w-0>n1");
}

#[test]
fn cancelling_the_holder_ends_its_reservation() {
    let mut scene = overdue(false);
    scene.submit(job("b", 1, 2)).plans("").scheduler.remove_group("big");
    scene.plans("b-w-0>n1");
}

#[test]
fn a_gang_that_can_never_fit_reserves_nothing() {
    let mut scene = Scene::new(&[4]);
    scene.submit(job("big", 2, 4)).plans("").after(600).plans("");
    scene.submit(job("b", 1, 2)).plans("b-w-0>n1");
}
