//! A gang's whole minimum is checked against its queue when its turn comes, so one that would
//! pass the limit takes nothing, and leaves the room to one that fits.

use gangplank::{Job, Node, Queue, ReasonCode, Scheduler, Task, Time};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scheduler = Scheduler::default();
    scheduler.upsert_node(&Node::new("n1", "nvidia.com/gpu=64".parse()?))?;
    scheduler.upsert_queue(&Queue::new("team").capability("nvidia.com/gpu=8".parse()?))?;

    // Each fits the queue alone. After `a`, four of the six pods of `b` would.
    for (name, pods) in [("a", 4), ("b", 6), ("c", 4)] {
        let workers = Task::new("worker", pods, "nvidia.com/gpu=1".parse()?);
        scheduler.submit(&Job::new(name).queue("team").task(workers))?;
    }

    let plan = scheduler.cycle(Time::from_secs(0));
    let started: Vec<_> = plan.starts().map(|(start, _)| start.group.as_str()).collect();
    let waiting = &scheduler.waiting()[0];
    println!("{started:?} start; {waiting}");
    assert_eq!(started, ["a", "c"]);
    assert_eq!(waiting.reasons[0].code(), ReasonCode::QueueCapability);
    assert_eq!(waiting.reasons[0].shortfall(), Some(&"nvidia.com/gpu=6".parse()?));
    Ok(())
}
