//! Writes why things wait where `kubectl describe` shows it, and admits PodGroups.
//!
//! Each round patches the objects that differ from what the scheduler says now. A patch names the
//! version that it was made for, so a stale one fails with 409, and the next round makes it anew.

use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
use gangplank::{Config, GroupStatus, ReasonCode, Scheduler, StatusChange, Waiting};
use gangplank_kube::status::{self, Condition};
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::api::events::v1::Event;
use k8s_openapi::jiff::Timestamp;
use kube::api::{DynamicObject, Patch, PatchParams, PostParams};
use kube::{Api, Client, Resource, ResourceExt};
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use crate::mirror::{Mirror, volcano};
use crate::writer::{brief, until_answered};

/// Few, so that status never crowds out binds.
const CONCURRENCY: usize = 4;
/// How often a message is rewritten when only its figures changed.
const REWORD_EVERY: Duration = Duration::from_secs(30);

type Request = BoxFuture<'static, kube::Result<()>>;

pub struct Reporter {
    client: Client,
    name: String,
    round: Option<JoinHandle<()>>,
    reworded: Instant,
}

impl Reporter {
    pub fn new(client: &Client, name: &str) -> Self {
        Self { client: client.clone(), name: name.into(), round: None, reworded: Instant::now() }
    }

    /// Starts a round of writes, unless the last one is still under way.
    pub fn report(&mut self, scheduler: &mut Scheduler, mirror: &Mirror) {
        if self.round.as_ref().is_some_and(|round| !round.is_finished()) {
            return;
        }
        let reword = self.reworded.elapsed() >= REWORD_EVERY;
        if reword {
            self.reworded = Instant::now();
        }

        let mut requests = Vec::new();
        for (name, object) in mirror.groups.iter() {
            if let Some(group) = scheduler.group(name).filter(|group| is_ours(group, object)) {
                requests.extend(self.patch_group(object, &group, &scheduler.config(), reword));
            }
        }
        for change in scheduler.status_changes() {
            requests.extend(self.record(&change, scheduler, mirror).into_iter().flatten());
        }
        for waiting in scheduler.waiting() {
            let unbound = scheduler.pods(&waiting.group).into_iter().filter(|p| p.node.is_none());
            requests.extend(unbound.filter_map(|pod| {
                self.patch_pod(mirror.pods.get(&pod.name)?, &pod, &waiting, reword)
            }));
        }
        let round = stream::iter(requests).for_each_concurrent(CONCURRENCY, |request| async {
            if let Err(error) = request.await {
                eprintln!("writing status: {}", brief(&error));
            }
        });
        self.round = Some(tokio::spawn(round));
    }

    fn patch_group(
        &self,
        object: &DynamicObject,
        group: &GroupStatus,
        config: &Config,
        reword: bool,
    ) -> Option<Request> {
        let phase = match &group.waiting {
            None => "Running",
            Some(waiting) if is_admitted(object) || may_admit(waiting, config) => "Inqueue",
            Some(_) => "Pending",
        };
        let old = &object.data["status"];
        let conditions = status::group_conditions(group.waiting.as_ref());
        if old["phase"] == phase && conditions.iter().all(|new| says(old, new, reword)) {
            return None;
        }
        let status = json!({"phase": phase, "conditions": conditions.map(|new| dated(old, &new))});
        let (name, patch) = (object.name_any(), Patch::Merge(status_patch(object, status)));
        let kind = volcano("PodGroup");
        let api =
            Api::<DynamicObject>::namespaced_with(self.client.clone(), &object.namespace()?, &kind);
        // Volcano's PodGroup has no status subresource.
        Some(
            async move { api.patch(&name, &PatchParams::default(), &patch).await.map(drop) }
                .boxed(),
        )
    }

    fn patch_pod(
        &self,
        object: &Pod,
        pod: &gangplank::Pod,
        waiting: &Waiting,
        reword: bool,
    ) -> Option<Request> {
        let (old, new) = (json!(object.status), status::pod_condition(waiting));
        let nominated = json!(pod.nominated_node);
        // A gated pod keeps the condition that says so.
        if pod.phase != gangplank::PodPhase::Pending
            || old["nominatedNodeName"] == nominated && says(&old, &new, reword)
        {
            return None;
        }
        let status = json!({"nominatedNodeName": nominated, "conditions": [dated(&old, &new)]});
        let (name, patch) = (object.name_any(), Patch::Strategic(status_patch(object, status)));
        let api = Api::<Pod>::namespaced(self.client.clone(), &object.namespace()?);
        Some(
            async move { api.patch_status(&name, &PatchParams::default(), &patch).await.map(drop) }
                .boxed(),
        )
    }

    /// The Events for a change, on its PodGroup or Queue.
    fn record(
        &self,
        change: &StatusChange,
        scheduler: &Scheduler,
        mirror: &Mirror,
    ) -> Option<Vec<Request>> {
        let regarding = match change {
            StatusChange::Queue { name, .. } => {
                mirror.queues.get(name)?.object_ref(&volcano("Queue"))
            }
            StatusChange::Group { name, .. } => {
                let (group, object) = (scheduler.group(name)?, mirror.groups.get(name)?);
                is_ours(&group, object).then(|| object.object_ref(&volcano("PodGroup")))?
            }
            _ => return None,
        };
        let namespace = regarding.namespace.as_deref().unwrap_or("default");
        let requests = status::events(scheduler, change).into_iter().map(|said| {
            let mut event = Event {
                regarding: Some(regarding.clone()),
                type_: Some(said.type_.into()),
                reason: Some(said.reason.into()),
                note: Some(said.message),
                action: Some("Scheduling".into()),
                event_time: Some(Timestamp::now().into()),
                reporting_controller: Some(self.name.clone()),
                reporting_instance: Some(self.name.clone()),
                ..Event::default()
            };
            event.metadata.generate_name.clone_from(&regarding.name);
            let (api, options) =
                (Api::namespaced(self.client.clone(), namespace), PostParams::default());
            // A change is told once, so no later round would make up for a lost Event.
            async move { until_answered(|| api.create(&options, &event)).await.map(drop) }.boxed()
        });
        Some(requests.collect())
    }
}

/// A PodGroup names no scheduler. It is ours if it has pods of ours, or has yet to be admitted.
fn is_ours(group: &GroupStatus, object: &DynamicObject) -> bool {
    group.placed > 0 || group.pending > 0 || !is_admitted(object)
}

fn is_admitted(object: &DynamicObject) -> bool {
    object.data["status"]["phase"].as_str().is_some_and(|phase| phase != "Pending")
}

/// Whether Volcano's Job controller should create the group's pods: nothing else is lacking.
fn may_admit(waiting: &Waiting, config: &Config) -> bool {
    // Only pods can claim the room that evictions would free.
    let may_evict = (config.preempt || config.reclaim) && !waiting.never_fits;
    waiting.reasons.iter().all(|reason| match reason.code() {
        ReasonCode::NotEnoughMembers | ReasonCode::WaitingForRelease => true,
        _ => may_evict && reason.shortfall().is_some(),
    })
}

fn status_patch(object: &impl Resource, status: Value) -> Value {
    json!({"metadata": {"resourceVersion": object.resource_version()}, "status": status})
}

/// The condition in an object's status that has this one's type and truth.
fn like<'a>(status: &'a Value, new: &Condition) -> Option<&'a Value> {
    let conditions = status["conditions"].as_array()?;
    conditions.iter().find(|old| old["type"] == new.type_ && old["status"] == new.status)
}

fn says(status: &Value, new: &Condition, to_the_word: bool) -> bool {
    like(status, new).is_some_and(|old| {
        old["reason"] == new.reason && (!to_the_word || old["message"] == new.message)
    })
}

/// Keeps the time of the last transition, from which a restarted scheduler counts a group's wait.
fn dated(status: &Value, new: &Condition) -> Value {
    let mut condition = json!(new);
    condition["lastTransitionTime"] = match like(status, new) {
        Some(old) => old["lastTransitionTime"].clone(),
        None => json!(format!("{:.0}", Timestamp::now())),
    };
    condition
}
