//! What a test does to a cluster and sees of it. It also does the work of the missing kubelets.
//!
//! Only a test frees room, and capacity is checked before it does, so no overcommit goes unseen.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use kube::config::Kubeconfig;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::proxy::Proxy;
use crate::support::objects::{self, collection};
use crate::support::{ControlPlane, Process, SCHEDULER, connect};

const VOLCANO: &str = "scheduling.volcano.sh/v1beta1";
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Cluster {
    pub plane: ControlPlane,
    /// A kubeconfig for the scheduler's service account.
    account: PathBuf,
}

impl Cluster {
    /// Nodes `n1`, `n2`, ... with so many CPUs each, and the priority class `urgent`.
    pub async fn with_nodes(cpus: &[u32]) -> Self {
        let plane = ControlPlane::start().await;
        let token = plane.kubectl("create token gangplank-scheduler --namespace kube-system");
        let mut config = json!(Kubeconfig::read_from(plane.file("kubeconfig")).unwrap());
        config["users"][0]["user"] = json!({"token": token.trim()});
        let account = plane.file("account");
        fs::write(&account, config.to_string()).unwrap();

        let urgent = json!({"kind": "PriorityClass", "metadata": {"name": "urgent"}, "value": 100});
        plane.create(urgent).await;
        for (number, &cpus) in (1..).zip(cpus) {
            plane.create(objects::node(&format!("n{number}"), cpus)).await;
        }
        Self { plane, account }
    }

    pub fn start_scheduler(&self, flags: &[&str]) -> Process {
        self.spawn(&self.account, flags)
    }

    /// A proxy that acts as the scheduler's service account.
    pub async fn proxy(&self) -> Proxy {
        Proxy::start(connect(&self.account).await, self.plane.file("proxy")).await
    }

    pub fn start_scheduler_behind(&self, proxy: &Proxy, flags: &[&str]) -> Process {
        self.spawn(&proxy.kubeconfig, flags)
    }

    fn spawn(&self, kubeconfig: &Path, flags: &[&str]) -> Process {
        self.plane.spawn(Command::new(SCHEDULER).args(flags).env("KUBECONFIG", kubeconfig))
    }

    pub async fn volcano(&self, kind: &str, metadata: Value, spec: Value) {
        let object =
            json!({"apiVersion": VOLCANO, "kind": kind, "metadata": metadata, "spec": spec});
        self.plane.create(object).await;
    }

    /// A PodGroup that needs all of its pods `NAME-0`, `NAME-1`, ...
    pub async fn gang(&self, name: &str, pods: u32, cpus: u32, mut spec: Value) {
        spec["minMember"] = pods.into();
        self.volcano("PodGroup", json!({"name": name}), spec).await;
        self.members(name, pods, cpus).await;
    }

    pub async fn members(&self, group: &str, pods: u32, cpus: u32) {
        for index in 0..pods {
            let mut pod = objects::pod(&format!("{group}-{index}"), cpus, "gangplank");
            pod["metadata"]["labels"] = json!({"group": group});
            pod["metadata"]["annotations"] = json!({"scheduling.k8s.io/group-name": group});
            self.plane.create(pod).await;
        }
    }

    pub async fn get(&self, kind: &str, name: &str) -> Value {
        self.plane.request("GET", &format!("{}/{name}", collection(kind)), &Value::Null).await
    }

    pub async fn patch(&self, kind: &str, name: &str, patch: Value) {
        self.plane.request("PATCH", &format!("{}/{name}", collection(kind)), &patch).await;
    }

    pub async fn delete(&self, kind: &str, name: &str) {
        self.pods("").await;
        let path = format!("{}/{name}?gracePeriodSeconds=0", collection(kind));
        self.plane.request("DELETE", &path, &Value::Null).await;
    }

    pub async fn set_phase(&self, prefix: &str, phase: &str) {
        for pod in self.pods(prefix).await {
            let name = pod["metadata"]["name"].as_str().unwrap();
            let status =
                json!({"phase": phase, "conditions": [{"type": "Ready", "status": "True"}]});
            self.patch("Pod", &format!("{name}/status"), json!({"status": status})).await;
        }
    }

    /// The pods whose names start so, by name.
    pub async fn pods(&self, prefix: &str) -> Vec<Value> {
        let list = async |kind| match self.get(kind, "").await["items"].take() {
            Value::Array(items) => items,
            other => panic!("not a list: {other}"),
        };
        let mut pods = list("Pod").await;
        objects::check_capacity(&list("Node").await, &pods);
        pods.retain(|pod| pod["metadata"]["name"].as_str().unwrap().starts_with(prefix));
        pods
    }

    /// A field of each of those pods that has it.
    pub async fn each(&self, prefix: &str, pointer: &str) -> Vec<String> {
        let field = |pod: &Value| Some(pod.pointer(pointer)?.as_str()?.to_owned());
        self.pods(prefix).await.iter().filter_map(field).collect()
    }

    pub async fn nodes_of(&self, prefix: &str) -> Vec<String> {
        self.each(prefix, "/spec/nodeName").await
    }

    pub async fn terminating(&self, prefix: &str) -> usize {
        self.each(prefix, "/metadata/deletionTimestamp").await.len()
    }

    pub async fn until_bound(&self, prefix: &str, pods: usize) {
        let what = format!("{pods} pods of {prefix} are bound");
        until(&what, async || self.nodes_of(prefix).await.len() == pods).await;
    }

    /// Waits for a PodGroup's condition to give this reason, and checks that none of it is bound.
    pub async fn until_refused(&self, group: &str, reason: &str) {
        until(&format!("{group} waits with {reason}"), async || {
            let condition = &self.get("PodGroup", group).await["status"]["conditions"][0];
            condition["status"] == "True" && condition["reason"] == reason
        })
        .await;
        assert_eq!(self.nodes_of(group).await, [""; 0]);
    }

    pub async fn until_phase(&self, group: &str, phase: &str) {
        let has_phase = async || self.get("PodGroup", group).await["status"]["phase"] == phase;
        until(&format!("{group} is {phase}"), has_phase).await;
    }

    /// Waits for `kubectl describe` to list an Event with this reason, and returns its line.
    pub async fn until_event(&self, object: &str, reason: &str) -> String {
        let mut found = None;
        until(&format!("{object} has the event {reason}"), async || {
            let described = self.plane.kubectl(&format!("describe {object}"));
            let mut events = described.lines().skip_while(|line| !line.starts_with("Events:"));
            found = events.find(|line| line.contains(reason)).map(str::to_owned);
            found.is_some()
        })
        .await;
        found.unwrap()
    }
}

pub async fn until(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let start = Instant::now();
    while !holds().await {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        sleep(Duration::from_millis(200)).await;
    }
}

/// Gives the scheduler time for several cycles and rounds of status, before checking that it did nothing.
pub async fn linger() {
    sleep(Duration::from_secs(3)).await;
}
