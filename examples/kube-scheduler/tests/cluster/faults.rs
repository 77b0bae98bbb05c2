//! Crashes, refusals, and answers that are late or lost.

use std::fs;

use serde_json::json;

use crate::cluster::{Cluster, linger, until};
use crate::proxy::Fault;
use crate::support::Process;

async fn until_logged(scheduler: &Process, text: &str) {
    let logged = async || fs::read_to_string(&scheduler.log).unwrap().contains(text);
    until(&format!("the log says {text:?}"), logged).await;
}

#[tokio::test]
async fn killed_in_mid_gang_it_finishes_that_gang_first() {
    let cluster = Cluster::with_nodes(&[4, 4]).await;
    let proxy = cluster.proxy().await;
    proxy.inject("train-2/binding", Fault::Hold);
    proxy.inject("train-3/binding", Fault::Hold);
    cluster.gang("train", 4, 2, json!({})).await;
    let scheduler = cluster.start_scheduler_behind(&proxy, &[]);
    cluster.until_bound("train", 2).await;
    drop(scheduler);

    // It outranks the broken gang, and fits exactly the room that is left.
    cluster.gang("rival", 2, 2, json!({"priorityClassName": "urgent"})).await;
    assert_eq!(cluster.nodes_of("train").await.len(), 2);
    let _scheduler = cluster.start_scheduler(&[]);
    cluster.until_bound("train", 4).await;
    cluster.until_refused("rival", "InsufficientResources").await;
}

#[tokio::test]
async fn nothing_is_decided_until_every_first_list_is_complete() {
    let cluster = Cluster::with_nodes(&[8]).await;
    cluster.volcano("Queue", json!({"name": "default"}), json!({"capability": {"cpu": "2"}})).await;
    cluster.gang("train", 2, 2, json!({})).await;
    let proxy = cluster.proxy().await;
    proxy.inject("/queues", Fault::Hold);
    let _scheduler = cluster.start_scheduler_behind(&proxy, &[]);

    until("the other six lists are in", async || proxy.received("watch=true") == 6).await;
    linger().await;
    assert_eq!(proxy.received("POST") + proxy.received("PATCH"), 0);
    proxy.lift("/queues");
    cluster.until_refused("train", "QueueCapability").await;
}

#[tokio::test]
async fn a_stale_event_after_its_own_bind_frees_no_room() {
    let cluster = Cluster::with_nodes(&[4]).await;
    cluster.gang("train", 2, 2, json!({})).await;
    let proxy = cluster.proxy().await;
    proxy.inject("/binding", Fault::Hold);
    let _scheduler = cluster.start_scheduler_behind(&proxy, &[]);
    until("both binds are in flight at once", async || proxy.received("/binding") == 2).await;

    // The watch now shows the pods without the node that the scheduler gave them.
    for pod in ["train-0", "train-1"] {
        cluster.patch("Pod", pod, json!({"metadata": {"labels": {"touched": "yes"}}})).await;
    }
    cluster.gang("rival", 2, 2, json!({"priorityClassName": "urgent"})).await;
    cluster.until_refused("rival", "InsufficientResources").await;
    proxy.lift("/binding");
    cluster.until_bound("train", 2).await;
    assert_eq!(proxy.received("/binding"), 2);
}

#[tokio::test]
async fn a_bind_refused_in_mid_gang_is_placed_again_elsewhere() {
    let cluster = Cluster::with_nodes(&[4, 4]).await;
    cluster.gang("train", 2, 2, json!({})).await;
    let proxy = cluster.proxy().await;
    proxy.inject("train-1/binding", Fault::Answer(403));
    let scheduler = cluster.start_scheduler_behind(&proxy, &[]);

    until_logged(&scheduler, "injected 403").await;
    proxy.lift("train-1/binding");
    cluster.until_bound("train", 2).await;
    assert_eq!(cluster.nodes_of("train").await, ["n1", "n2"]);
}

#[tokio::test]
async fn throttled_writes_and_lost_answers_are_retried_and_keep_their_room() {
    let cluster = Cluster::with_nodes(&[4]).await;
    cluster.gang("train", 2, 2, json!({})).await;
    let proxy = cluster.proxy().await;
    let faults = [
        ("train-0/binding", Fault::Answer(429)),
        ("train-1/binding", Fault::LoseAnswer),
        ("PATCH", Fault::Answer(429)),
        ("/events", Fault::Answer(429)),
    ];
    faults.iter().for_each(|&(text, fault)| proxy.inject(text, fault));
    let scheduler = cluster.start_scheduler_behind(&proxy, &[]);

    cluster.until_bound("train", 1).await;
    cluster.gang("rival", 1, 2, json!({"priorityClassName": "urgent"})).await;
    until("each is retried", async || faults.iter().all(|(text, _)| proxy.received(text) > 1))
        .await;
    faults.iter().for_each(|(text, _)| proxy.lift(text));

    until_logged(&scheduler, "already assigned").await;
    cluster.until_bound("train", 2).await;
    cluster.until_event("podgroup rival", "Unschedulable").await;
    linger().await;
    cluster.until_refused("rival", "InsufficientResources").await;
}

#[tokio::test]
async fn a_pod_that_another_bound_first_holds_that_node_and_frees_the_planned_one() {
    let cluster = Cluster::with_nodes(&[4, 4]).await;
    cluster.gang("train", 1, 4, json!({})).await;
    let proxy = cluster.proxy().await;
    proxy.inject("/binding", Fault::Hold);
    let scheduler = cluster.start_scheduler_behind(&proxy, &[]);
    until("its bind is in flight", async || proxy.received("/binding") == 1).await;

    let binding = json!({"metadata": {"name": "train-0"}, "target": {"name": "n2"}});
    cluster
        .plane
        .request("POST", "/api/v1/namespaces/default/pods/train-0/binding", &binding)
        .await;
    proxy.lift("/binding");
    until_logged(&scheduler, "already assigned").await;
    linger().await;

    cluster.gang("next", 1, 4, json!({})).await;
    cluster.until_bound("next", 1).await;
    assert_eq!(cluster.nodes_of("next").await, ["n1"]);
}

#[tokio::test]
async fn a_late_bind_does_not_reach_a_new_pod_of_the_same_name() {
    let cluster = Cluster::with_nodes(&[4]).await;
    cluster.gang("train", 1, 4, json!({})).await;
    let proxy = cluster.proxy().await;
    proxy.inject("/binding", Fault::Hold);
    let scheduler = cluster.start_scheduler_behind(&proxy, &[]);
    until("its bind is in flight", async || proxy.received("/binding") == 1).await;

    cluster.delete("Pod", "train-0").await;
    cluster.members("train", 1, 8).await;
    proxy.lift("/binding");
    until_logged(&scheduler, "Precondition failed").await;
    cluster.until_refused("train", "InsufficientResources").await;
}

#[tokio::test]
async fn a_relist_shows_what_came_and_went_while_the_watch_was_down() {
    let cluster = Cluster::with_nodes(&[4]).await;
    let proxy = cluster.proxy().await;
    let _scheduler = cluster.start_scheduler_behind(&proxy, &[]);
    cluster.gang("old", 2, 2, json!({})).await;
    cluster.until_bound("old", 2).await;

    let (watch, list) = ("/pods?&watch", "/pods?&limit");
    proxy.inject(watch, Fault::Expire);
    proxy.inject(list, Fault::Hold);
    cluster.delete("Pod", "old-0").await;
    until("it lists again", async || proxy.received(list) == 2).await;
    cluster.gang("new", 1, 2, json!({})).await;
    cluster.gang("surplus", 1, 2, json!({})).await;
    proxy.lift(watch);
    proxy.lift(list);

    cluster.until_bound("new", 1).await;
    cluster.until_refused("surplus", "InsufficientResources").await;
}

#[tokio::test]
async fn an_eviction_that_a_budget_refuses_waits_until_the_budget_allows_it() {
    let cluster = Cluster::with_nodes(&[4]).await;
    let spec = json!({"maxUnavailable": 1, "selector": {"matchLabels": {"group": "low"}}});
    let budget = json!({"kind": "PodDisruptionBudget", "metadata": {"name": "low"}, "spec": spec});
    cluster.plane.create(budget).await;
    let allow = async |disruptions: u32| {
        let status = json!({"observedGeneration": 1, "disruptionsAllowed": disruptions});
        cluster.patch("PodDisruptionBudget", "low/status", json!({"status": status})).await;
    };
    allow(1).await;
    let proxy = cluster.proxy().await;
    proxy.inject("/eviction", Fault::Hold);
    let scheduler = cluster.start_scheduler_behind(&proxy, &["--preempt"]);
    cluster.gang("low", 1, 4, json!({})).await;
    cluster.until_bound("low", 1).await;
    cluster.set_phase("low", "Running").await;

    cluster.gang("high", 1, 4, json!({"priorityClassName": "urgent"})).await;
    until("the eviction is in flight", async || proxy.received("/eviction") == 1).await;
    allow(0).await;
    proxy.lift("/eviction");
    until_logged(&scheduler, "disruption budget").await;
    cluster.until_refused("high", "InsufficientResources").await;
    assert_eq!((cluster.terminating("low").await, proxy.received("/eviction")), (0, 1));

    // Throttling has the same code, and is no refusal.
    proxy.inject("/eviction", Fault::Answer(429));
    allow(1).await;
    until_logged(&scheduler, "injected 429").await;
    proxy.lift("/eviction");
    until("it is evicted", async || cluster.terminating("low").await == 1).await;
    cluster.delete("Pod", "low-0").await;
    cluster.until_bound("high", 1).await;
}
