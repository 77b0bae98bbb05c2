//! What users see when the API server is healthy.

use serde_json::json;

use crate::cluster::{Cluster, linger, until};
use crate::support::objects::{node, pod};

#[tokio::test]
async fn a_gang_that_does_not_fit_says_why_and_starts_when_a_node_is_added() {
    let cluster = Cluster::with_nodes(&[4]).await;
    cluster.gang("train", 3, 2, json!({})).await;
    let _scheduler = cluster.start_scheduler(&[]);

    let why = "needs 6 cpu, 4 free: 2 short";
    cluster.until_refused("train", "InsufficientResources").await;
    assert!(cluster.until_event("podgroup train", "Unschedulable").await.contains(why));
    let described = cluster.plane.kubectl("describe podgroup train");
    assert!(described.lines().any(|line| line.contains("Message:") && line.contains(why)));
    let reasons = async || cluster.each("train", "/status/conditions/0/reason").await;
    until("each pod says so", async || reasons().await == ["Unschedulable"; 3]).await;

    // While nothing changes, nothing is written.
    let version = async || cluster.get("PodGroup", "train").await["metadata"].take();
    let before = (version().await, cluster.pods("").await);
    linger().await;
    assert_eq!((version().await, cluster.pods("").await), before);

    cluster.plane.create(node("n2", 2)).await;
    cluster.until_bound("train", 3).await;
    cluster.until_phase("train", "Running").await;
    cluster.until_event("podgroup train", "Scheduled").await;
    assert_eq!(cluster.each("train", "/status/conditions/0/status").await, ["True"; 3]);
}

#[tokio::test]
async fn a_queues_limits_hold_in_an_idle_cluster() {
    let cluster = Cluster::with_nodes(&[64]).await;
    let capability = json!({"capability": {"cpu": "6"}});
    cluster.volcano("Queue", json!({"name": "small"}), capability).await;
    let single = json!({"name": "single", "annotations": {"gangplank/max-running-groups": "1"}});
    cluster.volcano("Queue", single, json!({})).await;
    for (name, queue) in [("a", "small"), ("b", "small"), ("c", "single"), ("d", "single")] {
        cluster.gang(name, 2, 2, json!({"queue": queue})).await;
    }
    let _scheduler = cluster.start_scheduler(&[]);

    for (first, second, limit) in [("a", "b", "QueueCapability"), ("c", "d", "QueueGroupLimit")] {
        cluster.until_bound(first, 2).await;
        cluster.until_refused(second, limit).await;
        cluster.set_phase(first, "Succeeded").await;
        cluster.until_bound(second, 2).await;
    }
}

#[tokio::test]
async fn an_oversized_guarantee_is_an_event_on_its_queue_and_scheduling_goes_on() {
    let cluster = Cluster::with_nodes(&[16]).await;
    let guarantee = json!({"guarantee": {"resource": {"cpu": "100"}}});
    cluster.volcano("Queue", json!({"name": "team"}), guarantee).await;
    cluster.gang("train", 2, 4, json!({"queue": "team"})).await;
    let _scheduler = cluster.start_scheduler(&[]);

    let event = cluster.until_event("queue team", "GuaranteeUnmet").await;
    assert!(event.contains("Warning") && event.contains("84 cpu"), "{event}");
    cluster.until_bound("train", 2).await;

    cluster.plane.create(node("n2", 84)).await;
    cluster.until_event("queue team", "ConditionsCleared").await;
}

#[tokio::test]
async fn preemption_completes_across_a_restart() {
    let cluster = Cluster::with_nodes(&[4, 4]).await;
    let scheduler = cluster.start_scheduler(&["--preempt"]);
    for name in ["low-a", "low-b"] {
        cluster.gang(name, 2, 2, json!({})).await;
        cluster.until_bound(name, 2).await;
    }
    cluster.set_phase("low", "Running").await;

    cluster.gang("high", 2, 2, json!({"priorityClassName": "urgent"})).await;
    cluster.until_refused("high", "WaitingForRelease").await;
    let nominated = async || cluster.each("high", "/status/nominatedNodeName").await;
    until("it is nominated", async || nominated().await.len() == 2).await;
    until("a gang is evicted", async || cluster.terminating("low").await == 2).await;
    let promised = nominated().await;

    drop(scheduler);
    let _scheduler = cluster.start_scheduler(&["--preempt"]);
    cluster.gang("late", 1, 2, json!({})).await;
    cluster.until_refused("late", "InsufficientResources").await;
    let victim = if cluster.terminating("low-a").await == 2 { "low-a" } else { "low-b" };
    cluster.delete("Pod", &format!("{victim}-0")).await;
    linger().await;
    assert_eq!(cluster.nodes_of("high").await, [""; 0], "half of its room is still in use");

    cluster.delete("Pod", &format!("{victim}-1")).await;
    cluster.until_bound("high", 2).await;
    assert_eq!(cluster.nodes_of("high").await, promised);
    assert_eq!((cluster.nodes_of("low").await.len(), cluster.terminating("low").await), (2, 0));
    assert_eq!(cluster.nodes_of("late").await, [""; 0]);
}

#[tokio::test]
async fn a_group_without_pods_is_inqueue_once_its_min_resources_can_be_met() {
    let cluster = Cluster::with_nodes(&[4]).await;
    let spec = json!({"minMember": 3, "minResources": {"cpu": "6"}});
    cluster.volcano("PodGroup", json!({"name": "train"}), spec).await;
    let _scheduler = cluster.start_scheduler(&[]);

    cluster.until_phase("train", "Pending").await;
    assert!(cluster.until_event("podgroup train", "Unschedulable").await.contains("2 short"));

    cluster.plane.create(node("n2", 2)).await;
    cluster.until_phase("train", "Inqueue").await;
    cluster.members("train", 3, 2).await;
    cluster.until_bound("train", 3).await;
    cluster.until_phase("train", "Running").await;
}

#[tokio::test]
async fn other_schedulers_pods_hold_room_and_are_left_alone() {
    let cluster = Cluster::with_nodes(&[4, 4]).await;
    let mut resident = pod("resident", 3, "default-scheduler");
    resident["spec"]["nodeName"] = "n1".into();
    cluster.plane.create(resident).await;
    cluster.plane.create(pod("stranger-a", 1, "default-scheduler")).await;
    cluster.plane.create(pod("stranger-b", 1, "volcano")).await;
    let strangers = cluster.pods("stranger").await;
    cluster.plane.create(pod("lone", 2, "mine")).await;
    let _scheduler = cluster.start_scheduler(&["--scheduler-name", "mine"]);

    cluster.until_bound("lone", 1).await;
    assert_eq!(cluster.nodes_of("lone").await, ["n2"]);
    linger().await;
    assert_eq!(cluster.pods("stranger").await, strangers);
}

#[tokio::test]
async fn a_pod_named_like_a_pod_group_is_no_part_of_it() {
    let cluster = Cluster::with_nodes(&[4]).await;
    cluster.gang("twin", 3, 2, json!({})).await;
    let _scheduler = cluster.start_scheduler(&[]);
    cluster.until_refused("twin", "InsufficientResources").await;

    cluster.plane.create(pod("twin", 1, "gangplank")).await;
    cluster.until_bound("twin", 1).await;
    assert_eq!(cluster.nodes_of("twin-").await, [""; 0]);

    cluster.delete("Pod", "twin").await;
    cluster.plane.create(node("n2", 2)).await;
    cluster.until_bound("twin-", 3).await;
}

#[tokio::test]
async fn a_node_that_registers_again_still_holds_its_pods() {
    let cluster = Cluster::with_nodes(&[4]).await;
    let _scheduler = cluster.start_scheduler(&[]);
    cluster.gang("first", 2, 2, json!({})).await;
    cluster.until_bound("first", 2).await;

    cluster.delete("Node", "n1").await;
    linger().await;
    cluster.plane.create(node("n1", 4)).await;
    cluster.gang("second", 2, 2, json!({})).await;
    linger().await;
    cluster.until_refused("second", "InsufficientResources").await;
}
