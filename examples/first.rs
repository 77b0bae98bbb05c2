//! Two gangs want one node's GPUs: one starts whole, and the other says why it waits.

use gangplank::{Job, Node, Scheduler, Task, Time};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scheduler = Scheduler::default();
    scheduler.upsert_node(&Node::new("n1", "cpu=64,nvidia.com/gpu=8".parse()?))?;
    for name in ["train", "tune"] {
        scheduler.submit(&Job::new(name).task(Task::new(
            "worker",
            3,
            "nvidia.com/gpu=2".parse()?,
        )))?;
    }

    let plan = scheduler.cycle(Time::from(std::time::SystemTime::now()));
    for binding in plan.bindings() {
        println!("start {} on {}", binding.pod, binding.node);
    }
    let why = scheduler.waiting()[0].to_string();
    println!("{why}");

    assert_eq!(plan.bindings().len(), 3);
    assert_eq!(why, "tune: needs 6 nvidia.com/gpu, 2 free: 4 short");
    Ok(())
}
