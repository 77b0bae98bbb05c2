//! A job's minimum, its tasks' minimums and its dependencies resolve to one gang, which is
//! enforced.

use gangplank::{Job, Node, PodEvent, Scheduler, Task, Time};

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The job asks for 2 pods, the tasks that are due at first for 4, and `report` comes later.
    let job = Job::new("train")
        .min_available(2)
        .task(Task::new("server", 1, "cpu=2".parse()?).min_available(1))
        .task(Task::new("worker", 6, "cpu=1".parse()?).min_available(3))
        .task(Task::new("report", 1, "cpu=0".parse()?).depends_on("worker"));
    let mut scheduler = Scheduler::default();
    scheduler.upsert_node(&Node::new("n1", "cpu=4".parse()?))?;
    scheduler.submit(&job)?;

    let group = scheduler.group("train").ok_or("no such group")?;
    println!("the gang is {} pods, which ask for {}", group.min_member, group.min_resources);
    assert_eq!(group.min_member, 4);
    assert_eq!(group.min_resources, "cpu=5,pods=4".parse()?);

    // Two pods would fit, but they are not the gang.
    assert!(scheduler.cycle(Time::from_secs(0)).bindings().is_empty());
    println!("{}", scheduler.waiting()[0]);

    scheduler.upsert_node(&Node::new("n2", "cpu=1".parse()?))?;
    let plan = scheduler.cycle(Time::from_secs(1));
    let tasks: Vec<_> = plan.bindings().iter().map(|binding| binding.task.as_str()).collect();
    println!("with one more cpu: {tasks:?}");
    assert_eq!(tasks, ["server", "worker", "worker", "worker"]);

    for binding in plan.bindings() {
        scheduler.report(&binding.pod, binding.incarnation, PodEvent::Running);
    }
    let plan = scheduler.cycle(Time::from_secs(2));
    let pods: Vec<_> = plan.bindings().iter().map(|binding| binding.pod.as_str()).collect();
    println!("once the workers run: {pods:?}");
    assert_eq!(pods, ["train-report-0"]);
    Ok(())
}
