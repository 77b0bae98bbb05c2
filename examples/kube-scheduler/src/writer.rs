//! Carries out plans, many requests at a time, and hands back what the API server refused.

use std::num::NonZeroU16;
use std::sync::Arc;
use std::time::Duration;

use gangplank::{Binding, Plan, PodEvent};
use k8s_openapi::api::core::v1::Pod;
use kube::api::PostParams;
use kube::core::Status;
use kube::{Api, Client, ResourceExt};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::mirror::node_of;
use crate::watch::Watch;

/// How long a refusal is kept from the scheduler, which would try again at once.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(1);
/// How long a group avoids a node after a bind to it was refused.
const BAR_NODE_FOR: Duration = Duration::from_secs(5);
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(10);

pub struct Writer {
    client: Client,
    /// Given out in order, so one gang's binds go together.
    slots: Arc<Semaphore>,
    requests: JoinSet<Option<(Binding, PodEvent)>>,
}

impl Writer {
    pub fn new(client: &Client, concurrency: NonZeroU16) -> Self {
        let slots = Arc::new(Semaphore::new(concurrency.get().into()));
        Self { client: client.clone(), slots, requests: JoinSet::new() }
    }

    /// Starts the plan's requests, and returns without waiting for them.
    pub fn carry_out(&mut self, plan: &Plan, pods: &Watch<Pod>) {
        let (client, slots) = (&self.client, &self.slots);
        let target = |binding: &Binding| {
            let pod = pods.get(&binding.pod)?;
            Some(Target {
                api: Api::namespaced(client.clone(), &pod.namespace()?),
                name: pod.name_any(),
                uid: pod.uid()?,
                binding: binding.clone(),
                slots: Arc::clone(slots),
            })
        };
        for victim in plan.evictions().iter().filter_map(|eviction| target(&eviction.victim)) {
            self.requests.spawn(victim.evict());
        }
        for pod in plan.bindings().iter().filter_map(target) {
            self.requests.spawn(pod.bind());
        }
    }

    /// The next request that failed, or `None` once there are no more in flight.
    pub async fn next_failure(&mut self) -> Option<(Binding, PodEvent)> {
        loop {
            if let Ok(Some(failure)) = self.requests.join_next().await? {
                return Some(failure);
            }
        }
    }
}

/// One pod. Every request names its uid, so that none can reach a later pod of the same name.
struct Target {
    api: Api<Pod>,
    name: String,
    uid: String,
    binding: Binding,
    slots: Arc<Semaphore>,
}

impl Target {
    async fn bind(self) -> Option<(Binding, PodEvent)> {
        let body = json!({
            "metadata": {"name": self.name, "uid": self.uid},
            "target": {"name": self.binding.node},
        });
        // A bind with no answer may have landed, so its room is held until the answer is certain.
        let refusal = until_answered(|| self.post("binding", &body)).await.err()?;
        eprintln!("binding {} to {}: {}", self.binding.pod, self.binding.node, brief(&refusal));
        sleep(PAUSE_AFTER_REFUSAL).await;

        // A 409 may mean that an earlier attempt landed, or another's. The watch will say where.
        let pod = until_answered(|| self.api.get(&self.name)).await.ok();
        let bound = pod.as_ref().and_then(node_of).is_some();
        (!bound)
            .then_some((self.binding, PodEvent::BindFailed { bar_node_for: Some(BAR_NODE_FOR) }))
    }

    async fn evict(self) -> Option<(Binding, PodEvent)> {
        let body = json!({
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": self.name},
            "deleteOptions": {"preconditions": {"uid": self.uid}},
        });
        let refusal = until_answered(|| self.post("eviction", &body)).await.err()?;
        eprintln!("evicting {}: {}", self.binding.pod, brief(&refusal));
        sleep(PAUSE_AFTER_REFUSAL).await;
        Some((self.binding, PodEvent::EvictionFailed))
    }

    async fn post(&self, subresource: &str, body: &Value) -> kube::Result<Status> {
        let _slot = self.slots.acquire().await;
        self.api.create_subresource(subresource, &self.name, &PostParams::default(), body).await
    }
}

/// Repeats a request through throttling, server errors and lost connections.
pub async fn until_answered<T, F>(request: impl Fn() -> F) -> kube::Result<T>
where
    F: Future<Output = kube::Result<T>>,
{
    let mut backoff = FIRST_BACKOFF;
    loop {
        match request().await {
            Err(error) if !is_refusal(&error) => {
                eprintln!("retrying in {backoff:?}: {}", brief(&error))
            }
            answer => return answer,
        }
        sleep(backoff).await;
        backoff = LONGEST_BACKOFF.min(backoff * 2);
    }
}

fn is_refusal(error: &kube::Error) -> bool {
    let kube::Error::Api(status) = error else { return false };
    // Disruption budgets refuse with 429 when spent, and with 500 when two cover one pod.
    matches!(status.code, 400..=428)
        || status.message.replace(' ', "").to_lowercase().contains("disruptionbudget")
}

pub fn brief(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) => format!("{} ({})", status.message, status.code),
        _ => error.to_string(),
    }
}
