//! A guarantee larger than the cluster is a condition on its queue, and scheduling goes on.

use gangplank::{Job, Node, Queue, QueueCondition, Resources, Scheduler, Task, Time};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (cluster, guarantee): (Resources, Resources) = ("cpu=16".parse()?, "cpu=100".parse()?);

    // Subtraction stops at zero, and returns what was missing.
    let missing = (&cluster - &guarantee).shortfall;
    assert_eq!(missing, "cpu=84".parse()?);

    let mut scheduler = Scheduler::default();
    scheduler.upsert_node(&Node::new("n1", cluster))?;
    scheduler.upsert_queue(&Queue::new("team").guarantee(guarantee))?;
    scheduler.submit(&Job::new("a").queue("team").task(Task::new(
        "worker",
        2,
        "cpu=4".parse()?,
    )))?;
    assert_eq!(scheduler.cycle(Time::from_secs(0)).bindings().len(), 2);

    let conditions = scheduler.queue("team").ok_or("no such queue")?.conditions;
    println!("team: {}", conditions[0]);
    assert!(matches!(
        &conditions[..],
        [QueueCondition::GuaranteeUnmet { shortfall, .. }] if *shortfall == missing
    ));
    Ok(())
}
