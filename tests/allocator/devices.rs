//! Parts of GPUs: no device is overfilled, and a gang starts whenever its parts can be packed.

use gangplank_allocate::{Config, Placement, Scheduler};
use gangplank_model::{Devices, Job, Node, Task, Time};
use gangplank_resource::{Amount, ResourceName, Resources};
use gangplank_tests::harness::{check, note};
use gangplank_tests::{ensure, ensure_eq};

const WHOLE: u64 = 1000;

fn gpus(thousandths: u64) -> Resources {
    Resources::new().with(ResourceName::GPU, Amount::new(thousandths))
}

/// Brute force over the thousandths that are free on each device of each node.
fn fits(free: &[Vec<u64>], pods: &[u64]) -> bool {
    let Some((&asked, rest)) = pods.split_first() else { return true };
    let (count, each) = (asked.div_ceil(WHOLE) as usize, asked.min(WHOLE));
    (0..free.len()).any(|node| {
        let able: Vec<_> = (0..free[node].len()).filter(|&at| free[node][at] >= each).collect();
        able.windows(count).any(|devices| {
            let mut free = free.to_vec();
            devices.iter().for_each(|&at| free[node][at] -= each);
            fits(&free, rest)
        })
    })
}

#[test]
fn a_gang_starts_whenever_its_parts_fit_on_devices() {
    check(1000, |dice| {
        let placement = dice.pick(&[Placement::Pack, Placement::Spread, Placement::LeastStranded]);
        let mut scheduler = Scheduler::new(Config::default().placement(placement));
        let mut free = dice
            .list(1..=2, |dice, _| dice.list(1..=3, |dice, _| WHOLE * u64::from(!dice.one_in(8))));
        note(&(placement, &free));
        for (at, devices) in free.iter().enumerate() {
            let unhealthy = (0..).zip(devices).filter(|&(_, &free)| free == 0).map(|(at, _)| at);
            let node = Node::new(at.to_string(), gpus(WHOLE * devices.len() as u64));
            scheduler
                .upsert_node(&node.devices(Devices::new(ResourceName::GPU).unhealthy(unhealthy)))
                .unwrap();
        }
        dice.repeat(1..=4, |dice, serial| {
            let tasks = dice.list(1..=3, |dice, _| {
                (dice.within(1..=2), dice.pick(&[500, 200, 300, 400, 600, 700, 1000, 2000]))
            });
            note(&tasks);
            let mut job = Job::new(format!("j{serial}"));
            for (at, &(replicas, asked)) in tasks.iter().enumerate() {
                job = job.task(Task::new(at.to_string(), replicas, gpus(asked)));
            }
            scheduler.submit(&job).unwrap();
            let pods: Vec<_> =
                tasks.iter().flat_map(|&(count, asked)| vec![asked; count as usize]).collect();
            let expected = if fits(&free, &pods) { pods.len() } else { 0 };
            let plan = scheduler.cycle(Time::default());
            ensure_eq!(plan.bindings().len(), expected, "the verdict is not that of brute force");
            for (binding, asked) in plan.bindings().iter().zip(pods) {
                ensure_eq!(binding.devices.iter().count() as u64, asked.div_ceil(WHOLE), "devices");
                for device in binding.devices.iter() {
                    let left =
                        &mut free[binding.node.parse::<usize>().unwrap()][usize::from(device)];
                    ensure!(*left >= asked.min(WHOLE), "overfilled a device: {binding:?}");
                    *left -= asked.min(WHOLE);
                }
            }
            if expected == 0 {
                scheduler.remove_group(&job.name);
            }
            ensure_eq!(scheduler.audit(), [""; 0], "failed the audit");
            Ok(())
        })
    });
}
