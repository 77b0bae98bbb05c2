//! A host's own policy: a filter that counts licences, and a preference for nodes with a warm
//! cache.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use gangplank::{Job, Member, Node, NodeFilter, PodSpec, Scheduler, Task, Time};

/// Each pod labelled `licence` takes one seat, on whichever node.
struct Licences {
    /// Shared with the host, which may buy more.
    seats: Arc<AtomicU64>,
    taken: u64,
}

fn seats_needed(pod: Member<'_>) -> u64 {
    pod.spec.labels.get("licence").is_some().into()
}

impl NodeFilter for Licences {
    fn name(&self) -> &str {
        "licences"
    }

    fn allows(&self, pod: Member<'_>, _: &Node) -> bool {
        seats_needed(pod) <= self.seats.load(Ordering::Relaxed).saturating_sub(self.taken)
    }

    // Trials are reported too, so a gang's fourth pod sees the seats that its first three took.
    fn placed(&mut self, pod: Member<'_>, _: &str) {
        self.taken += seats_needed(pod);
    }

    fn released(&mut self, pod: Member<'_>, _: &str) {
        self.taken -= seats_needed(pod);
    }

    // A new number makes the scheduler try again the groups that this filter refused.
    fn revision(&self) -> u64 {
        self.seats.load(Ordering::Relaxed)
    }
}

fn warm_cache(pod: Member<'_>, node: &Node) -> i64 {
    let wanted = pod.spec.labels.get("dataset");
    (wanted.is_some() && wanted == node.labels.get("cached")).into()
}

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seats = Arc::new(AtomicU64::new(3));
    let mut scheduler = Scheduler::default();
    scheduler.add_filter(Licences { seats: Arc::clone(&seats), taken: 0 });
    scheduler.add_preference(warm_cache);
    scheduler.upsert_node(&Node::new("cold", "cpu=32".parse()?))?;
    scheduler.upsert_node(&Node::new("warm", "cpu=32".parse()?).label("cached", "wing"))?;

    let solver = PodSpec::new("cpu=4".parse()?).label("licence", "cfd").label("dataset", "wing");
    scheduler.submit(&Job::new("airflow").task(Task::with_spec("solver", 4, solver)))?;
    assert!(scheduler.cycle(Time::from_secs(0)).bindings().is_empty());
    let why = scheduler.waiting()[0].to_string();
    println!("{why}");
    assert!(why.contains("licences"));

    seats.store(4, Ordering::Relaxed);
    let plan = scheduler.cycle(Time::from_secs(1));
    let nodes: Vec<_> = plan.bindings().iter().map(|binding| binding.node.as_str()).collect();
    println!("with a fourth seat: {nodes:?}");
    assert_eq!(nodes, ["warm"; 4]);
    Ok(())
}
