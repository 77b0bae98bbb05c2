//! A queue limits how many groups it runs and what they hold, even in an idle cluster.

use gangplank::{Job, Node, Queue, ReasonCode, Scheduler, Task, Time};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (queue, code) in [
        (Queue::new("team").max_running_groups(2), ReasonCode::QueueGroupLimit),
        (Queue::new("team").capability("cpu=8".parse()?), ReasonCode::QueueCapability),
    ] {
        let mut scheduler = Scheduler::default();
        scheduler.upsert_node(&Node::new("n1", "cpu=1000".parse()?))?;
        scheduler.upsert_queue(&queue)?;
        for name in ["a", "b", "c"] {
            let workers = Task::new("worker", 2, "cpu=2".parse()?);
            scheduler.submit(&Job::new(name).queue("team").task(workers))?;
        }

        let plan = scheduler.cycle(Time::from_secs(0));
        let started: Vec<_> = plan.starts().map(|(start, _)| start.group.as_str()).collect();
        let waiting = &scheduler.waiting()[0];
        println!("{started:?} start; {waiting}");
        assert_eq!(started, ["a", "b"]);
        assert_eq!(waiting.reasons[0].code(), code);
    }
    Ok(())
}
