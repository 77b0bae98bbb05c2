//! `plan -o json`.

use std::collections::BTreeMap;
use std::fmt::Display;

use gangplank::{
    Binding, DeviceSet, Eviction, EvictionCause, GroupPhase, GroupStatus, Limits, Name, Queue,
    QueueStatus, Reservation, Resources,
};
use gangplank_kube::Diagnostic;
use serde::Serialize;

use super::{Each, worded};
use crate::commands::plan::Report;
use crate::values::timestamp;

pub(crate) fn plan(report: &Report<'_>) -> impl Serialize {
    #[derive(Serialize)]
    struct Document<'a, B, E, N, G, Q> {
        bindings: B,
        evictions: E,
        nominations: N,
        groups: G,
        queues: Q,
        diagnostics: &'a [Diagnostic],
        timing: BTreeMap<&'static str, f64>,
    }
    let timing = [("loadSeconds", report.load_time), ("cycleSeconds", report.cycle_time)];
    Document {
        bindings: Each(report.plan.bindings().iter().map(placed)),
        evictions: Each(report.plan.evictions().iter().map(evicted)),
        nominations: Each(report.nominations.iter().map(placed)),
        groups: Each(report.groups.iter().map(group)),
        queues: Each(report.queues.iter().map(queue)),
        diagnostics: report.diagnostics,
        timing: timing.map(|(name, time)| (name, time.as_secs_f64())).into(),
    }
}

#[derive(Serialize)]
pub(super) struct Placed<'a> {
    pod: &'a Name,
    group: &'a Name,
    node: &'a Name,
    #[serde(skip_serializing_if = "Option::is_none")]
    devices: Option<DeviceSet>,
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    claimant: Option<&'a Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<EvictionCause>,
}

pub(super) fn placed(Binding { pod, group, node, devices, .. }: &Binding) -> Placed<'_> {
    let devices = Some(*devices).filter(|devices| !devices.is_empty());
    Placed { pod, group, node, devices, claimant: None, rule: None }
}

fn evicted(Eviction { victim, cause, claimant, .. }: &Eviction) -> Placed<'_> {
    Placed { claimant: claimant.as_ref(), rule: Some(*cause), ..placed(victim) }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Group<'a, R, P> {
    name: &'a Name,
    queue: &'a Name,
    phase: GroupPhase,
    min_member: u32,
    min_task_member: &'a BTreeMap<Name, u32>,
    min_resources: &'a Resources,
    never_fits: bool,
    reasons: R,
    protections: P,
    #[serde(skip_serializing_if = "Option::is_none")]
    reservation: Option<Reserved<'a>>,
}

pub(super) fn group(status: &GroupStatus) -> impl Serialize {
    let waiting = status.waiting.as_ref();
    let protections = waiting.map_or(&[][..], |waiting| &waiting.protections);
    Group {
        name: &status.name,
        queue: &status.queue,
        phase: status.phase,
        min_member: status.min_member,
        min_task_member: &status.min_task_member,
        min_resources: &status.min_resources,
        never_fits: waiting.is_some_and(|waiting| waiting.never_fits),
        reasons: worded(waiting.map_or(&[][..], |waiting| &waiting.reasons)),
        protections: sentences(protections),
        reservation: waiting.and_then(|waiting| waiting.reservation.as_ref()).map(reserved),
    }
}

fn sentences(list: &[impl Display]) -> impl Serialize {
    Each(list.iter().map(ToString::to_string))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reserved<'a> {
    nodes: &'a [Name],
    expected_start: Option<String>,
}

fn reserved(reservation: &Reservation) -> Reserved<'_> {
    let expected_start = reservation.expected_start.and_then(timestamp);
    Reserved { nodes: &reservation.nodes, expected_start }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Account<'a, C> {
    name: &'a Name,
    parent: Option<&'a str>,
    allocated: &'a Resources,
    deserved: &'a Resources,
    guaranteed: &'a Resources,
    capability: &'a Limits,
    max_running_groups: Option<u32>,
    running_groups: u32,
    waiting_groups: u32,
    conditions: C,
}

pub(super) fn queue(status: &QueueStatus) -> impl Serialize {
    let Queue { name, parent, capability, max_running_groups, .. } = &status.queue;
    Account {
        name,
        parent: (*name != Queue::ROOT).then(|| parent.as_deref().unwrap_or(Queue::ROOT)),
        allocated: &status.allocated,
        deserved: &status.deserved,
        guaranteed: &status.guaranteed,
        capability,
        max_running_groups: *max_running_groups,
        running_groups: status.running_groups,
        waiting_groups: status.waiting_groups,
        conditions: worded(&status.conditions),
    }
}
