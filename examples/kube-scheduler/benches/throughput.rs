//! How fast this scheduler and the stock kube-scheduler bind the same pods.
//!
//! Each run has a new control plane, in which every node and pod exists before the scheduler
//! starts. Both schedulers act as its administrator, so that the API server throttles neither.

#[path = "../tests/support/mod.rs"]
mod support;

use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use kube::api::{ListParams, WatchEvent, WatchParams};
use serde_json::Value;

use crate::support::objects::{check_capacity, collection, node, pod};
use crate::support::{ControlPlane, SCHEDULER, output};

const NODES: usize = 1000;
const PODS: usize = 5000;
const ROUNDS: usize = 3;
const PATIENCE: Duration = Duration::from_mins(10);
const STOCK_FLAGS: [&str; 4] =
    ["--kube-api-qps=5000", "--kube-api-burst=5000", "--leader-elect=false", "--secure-port=0"];

#[tokio::main]
async fn main() {
    println!("{NODES} nodes, {PODS} pods. Seconds, from the scheduler's start to the last bind:");
    println!("scheduler           wall  first bind  CPU: scheduler  API server   etcd  pods/s");
    let mut ratios = Vec::new();
    for _ in 0..ROUNDS {
        ratios.push(run("gangplank").await / run("default-scheduler").await);
    }
    ratios.sort_by(f64::total_cmp);
    println!("gangplank's pods/s over the stock scheduler's, in each round: {ratios:.2?}");
}

/// Prints a row, and returns the pods bound a second between the first bind and the last.
async fn run(name: &str) -> f64 {
    let plane = ControlPlane::start().await;
    let nodes = (0..NODES).map(|index| node(&format!("node-{index}"), 8));
    let pods = (0..PODS).map(|index| pod(&format!("pod-{index}"), 1, name));
    stream::iter(nodes.chain(pods)).for_each_concurrent(32, |object| plane.create(object)).await;

    let api = Api::<Pod>::default_namespaced(plane.admin.clone());
    let list = api.list_metadata(&ListParams::default().limit(1)).await.unwrap();
    let servers = ["kube-apiserver.pid", "etcd.pid"]
        .map(|file| fs::read_to_string(plane.file(file)).unwrap());
    let before = servers.each_ref().map(|id| cpu_seconds(id));
    let start = Instant::now();
    let scheduler = plane.spawn(&mut command(name, &plane));
    let times = bind_times(&api, list.metadata.resource_version.unwrap(), start).await;
    let own = cpu_seconds(&scheduler.child.id().to_string());
    let [api_server, etcd] = [0, 1].map(|at| cpu_seconds(&servers[at]) - before[at]);

    let list =
        async |kind| plane.request("GET", collection(kind), &Value::Null).await["items"].take();
    let (nodes, pods) = (list("Node").await, list("Pod").await);
    let pods = pods.as_array().unwrap();
    assert!(pods.iter().all(|pod| pod["spec"]["nodeName"].is_string()));
    check_capacity(nodes.as_array().unwrap(), pods);

    let (first, wall) = (times[0].as_secs_f64(), times[PODS - 1].as_secs_f64());
    let rate = PODS as f64 / (wall - first);
    println!(
        "{name:17} {wall:6.2} {first:11.2} {own:15.2} {api_server:11.2} {etcd:6.2} {rate:7.0}"
    );
    rate
}

/// When each pod was seen to be bound. The API server may end a watch at any time.
async fn bind_times(api: &Api<Pod>, mut version: String, start: Instant) -> Vec<Duration> {
    let (bound, mut times) = (WatchParams::default().fields("spec.nodeName!="), Vec::new());
    while times.len() < PODS {
        assert!(start.elapsed() < PATIENCE, "only {} pods were bound", times.len());
        let mut events = api.watch_metadata(&bound, &version).await.unwrap().boxed();
        while times.len() < PODS
            && let Some(event) = events.try_next().await.unwrap()
        {
            match event {
                WatchEvent::Added(pod) => {
                    version = pod.metadata.resource_version.unwrap();
                    times.push(start.elapsed());
                }
                WatchEvent::Error(status) => panic!("{status}"),
                _ => {}
            }
        }
    }
    times
}

fn command(name: &str, plane: &ControlPlane) -> Command {
    let kubeconfig = plane.file("kubeconfig");
    let mut command = Command::new(if name == "gangplank" { SCHEDULER } else { "kube-scheduler" });
    if name == "gangplank" {
        command.env("KUBECONFIG", kubeconfig);
    } else {
        command.args(STOCK_FLAGS).arg("--kubeconfig").arg(kubeconfig);
    }
    command
}

/// A process's user and system time so far, from Linux's `/proc`.
fn cpu_seconds(process_id: &str) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{}/stat", process_id.trim())).unwrap();
    let after_name = stat.rsplit_once(") ").unwrap().1.split(' ');
    let ticks: f64 = after_name.skip(11).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum();
    ticks / output(Command::new("getconf").arg("CLK_TCK")).trim().parse::<f64>().unwrap()
}
