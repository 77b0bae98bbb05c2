//! The remedies for what the random worlds do not hold.

use gangplank_allocate::{Config, Scheduler};
use gangplank_model::*;
use gangplank_resource::Resources;

fn cpu(count: u32) -> Resources {
    format!("cpu={count}").parse().unwrap()
}

/// Nodes `n0`, `n1` and so on, each a rack and a zone of its own, in one block.
fn cluster(cpus: &[u32]) -> Scheduler {
    let mut scheduler = Scheduler::new(Config::default().preempt(true));
    let mut block = Domain::new("block", 2);
    for (at, &cpus) in cpus.iter().enumerate() {
        let node = Node::new(format!("n{at}"), cpu(cpus)).label("zone", format!("z{at}"));
        scheduler.upsert_node(&node).unwrap();
        scheduler.upsert_domain(&Domain::new(format!("rack{at}"), 1).node(node.name)).unwrap();
        block = block.child(format!("rack{at}"));
    }
    scheduler.upsert_domain(&block).unwrap();
    scheduler
}

fn job(name: &str, task: Task) -> Job {
    Job::new(name).task(task)
}

fn remedies(mut scheduler: Scheduler, job: &Job) -> Vec<String> {
    scheduler.submit(job).unwrap();
    let _ = scheduler.cycle(Time::from_secs(60));
    scheduler.explain(&job.name).unwrap().remedies.iter().map(ToString::to_string).collect()
}

#[test]
fn each_cause_has_its_remedy() {
    let workers = |replicas, cpus| Task::new("worker", replicas, cpu(cpus));
    let in_racks = Partitions::new(1, 2).min(1).topology(Topology::hard(Within::Tier(1)));
    let spread =
        PodRules::default().spread(Spread::new(Selector::default().equal("job", "a"), "zone", 1));
    let in_pool = PodSpec::new(cpu(2)).node_rules(NodeRules::default().select("pool", "new"));
    let launcher = Task::new("launcher", 1, cpu(1)).depends_on("worker");
    for (cpus, job, remedy) in [
        (&[4][..], job("a", workers(1, 1)).queue("q"), "create queue q"),
        (&[], job("a", workers(3, 2)), "add 3 nodes with 2 cpu"),
        (&[4], job("a", workers(1, 6)), "add 1 node with 6 cpu"),
        (
            &[4],
            job("a", Task::with_spec("worker", 1, in_pool)),
            "add 1 node with 2 cpu, labelled pool=new",
        ),
        (&[4], job("a", workers(1, 1)).min_resources(cpu(5)), "lower its minResources to 4 cpu"),
        (
            &[5],
            job("a", workers(8, 1).partitions(Partitions::new(4, 2).min(4))),
            "lower the minimum to 4, that of task worker to 4",
        ),
        (
            &[3],
            job("a", workers(5, 1)).task(launcher),
            "lower the minimum to 4, that of task worker to 3",
        ),
        (
            &[4, 4],
            job("a", workers(2, 3).partitions(in_racks)),
            "allow network tier 2 for the sub-groups of worker",
        ),
        (
            &[8, 1],
            job(
                "a",
                Task::with_spec(
                    "worker",
                    4,
                    PodSpec::new(cpu(1)).label("job", "a").pod_rules(spread),
                ),
            ),
            "add 1 node like n1 (1 cpu)",
        ),
    ] {
        let found = remedies(cluster(cpus), &job);
        assert!(found.iter().any(|one| one == remedy), "{remedy:?} is not among {found:#?}");
    }
}

#[test]
fn a_nominated_group_waits_for_just_the_pods_in_its_way() {
    let mut scheduler = cluster(&[4]);
    let low = job("low", Task::new("worker", 4, cpu(1))).min_available(1);
    scheduler.submit(&low).unwrap();
    let _ = scheduler.cycle(Time::from_secs(0));
    let high = job("high", Task::new("worker", 1, cpu(2))).priority(1);
    scheduler.submit(&high).unwrap();
    let plan = scheduler.cycle(Time::from_secs(1));
    let [a, b] = [0, 1].map(|at| &plan.evictions()[at].victim.pod);
    let found = remedies(scheduler, &high);
    assert!(found.contains(&format!("wait for {a} and {b} to go")), "{found:#?}");
}

#[test]
fn a_remedy_says_when_it_leads_to_evictions() {
    let mut scheduler = cluster(&[4]);
    scheduler.submit(&job("low", Task::new("worker", 1, cpu(4)))).unwrap();
    let _ = scheduler.cycle(Time::from_secs(0));
    let found = remedies(scheduler, &job("high", Task::new("worker", 5, cpu(1))).priority(1));
    assert_eq!(found[0], "lower the minimum to 4 (it would then evict 1 pod)");
}

#[test]
fn there_is_nothing_to_remedy_in_a_running_unknown_or_unsupported_group() {
    let mut fits = job("a", Task::new("worker", 1, cpu(1)));
    assert_eq!(remedies(cluster(&[4]), &fits), [""; 0]);
    fits.terms.blocker = Some(Blocker::Unsupported("magic".into()));
    assert_eq!(remedies(cluster(&[4]), &fits), [""; 0]);
    assert_eq!(cluster(&[4]).explain("a"), None);
}

#[test]
fn a_pod_group_lowers_its_minimum_to_the_pods_and_sub_groups_that_it_can_start() {
    let in_pairs = SubGroupPolicy::new("pairs", 2).key("pair").min_sub_groups(3);
    for (group, pods, remedy) in [
        (PodGroup::new("a", 5), 3, "lower the minimum to 3"),
        (
            PodGroup::new("a", 6).sub_group(in_pairs),
            6,
            "lower the minimum to 4, the sub-groups of pairs to 2",
        ),
    ] {
        let mut scheduler = cluster(&[5]);
        scheduler.upsert_group(&group).unwrap();
        for at in 0..pods {
            let spec = PodSpec::new(cpu(1)).label("pair", (at / 2).to_string());
            scheduler.upsert_pod(&Pod::new(format!("a-{at}"), spec).group("a")).unwrap();
        }
        assert_eq!(scheduler.explain("a").unwrap().remedies[0].to_string(), remedy);
    }
}
