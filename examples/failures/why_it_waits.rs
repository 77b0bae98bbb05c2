//! A gang that does not fit says why, by how much, and whether it ever could.

use gangplank::{Job, Node, ReasonCode, Resources, Scheduler, Task, Time};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scheduler = Scheduler::default();
    for name in ["n1", "n2"] {
        scheduler.upsert_node(&Node::new(name, "cpu=8".parse()?))?;
    }
    scheduler.submit(&Job::new("running").task(Task::new("worker", 2, "cpu=5".parse()?)))?;
    assert_eq!(scheduler.cycle(Time::from_secs(0)).bindings().len(), 2);

    // Each node has 3 cpu free.
    for (name, pods, request, code, shortfall, never_fits) in [
        ("large", 4, "cpu=2", ReasonCode::InsufficientResources, Some("cpu=2"), false),
        ("wide", 1, "cpu=4", ReasonCode::Fragmented, None, false),
        ("too-large", 5, "cpu=4", ReasonCode::InsufficientResources, Some("cpu=14"), true),
    ] {
        scheduler.submit(&Job::new(name).task(Task::new("worker", pods, request.parse()?)))?;
        assert!(scheduler.cycle(Time::from_secs(1)).bindings().is_empty());

        let waiting = scheduler.group(name).and_then(|group| group.waiting).ok_or("it started")?;
        println!("{waiting}");
        let shortfall = shortfall.map(str::parse::<Resources>).transpose()?;
        assert_eq!(waiting.reasons[0].code(), code);
        assert_eq!(waiting.reasons[0].shortfall(), shortfall.as_ref());
        assert_eq!(waiting.never_fits, never_fits);
    }
    Ok(())
}
