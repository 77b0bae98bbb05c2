//! Volcano and kube-batch Queues.

use gangplank_model::{Name, Queue};
use gangplank_validate::check_queue;

use super::field::{COUNT, INT32};
use super::record::SpecLines;
use super::scope::Scope;
use crate::syntax::Value;

const STATES: [(&str, bool); 4] =
    [("Open", true), ("Closing", false), ("Closed", false), ("Unknown", false)];

#[derive(Debug, PartialEq)]
pub(crate) struct QueueObject {
    pub(crate) queue: Queue,
    /// What keeps the groups in and below it waiting.
    pub(crate) unsupported: Option<Name>,
    pub(crate) lines: SpecLines,
}

impl Scope<'_> {
    pub(super) fn queue(&mut self) -> QueueObject {
        let (meta, spec, status) = self.open();
        fields!(self, spec, &["type", "extendClusters"], {
            "weight" => weight,
            "capability" => capability,
            "deserved" => deserved,
            "guarantee" => guarantee,
            "reclaimable" => reclaimable,
            "priority" => priority,
            "parent" => parent,
            "podGroupNumber" => limit,
            "podgroupnumber" => old_limit,
            "state" => old_state,
            "affinity" => affinity,
            "dequeueStrategy" => strategy,
        });
        let counts = ignored!(allocated completed inqueue pending reservation running unknown);
        let [state] = self.fields(status, ["state"], counts);
        let [guarantee] = self.fields(guarantee, ["resource"], &[]);
        let annotations = meta.marks.annotations;

        let mut queue = Queue::new(&self.origin.name);
        queue.parent = self.name(parent).filter(|parent| *parent != Queue::ROOT);
        queue.capability = self.limits(capability);
        queue.deserved = self.amounts(deserved);
        queue.guarantee = self.amounts(guarantee);
        // Volcano's webhook takes a weight of 0 as unset.
        queue.weight = self.count(weight).unwrap_or(1).max(1);
        queue.priority = self.integer(priority, INT32).unwrap_or(0);
        queue.reclaimable = self.flag(reclaimable).unwrap_or(true);
        queue.open = [state, old_state]
            .map(|state| self.choice(state, &STATES))
            .iter()
            .all(|&open| open != Some(false));
        let annotated =
            self.integer_in_text(annotations.get("gangplank/max-running-groups"), COUNT);
        queue.max_running_groups =
            [self.count(limit), self.count(old_limit), annotated].into_iter().flatten().min();
        self.adopt(check_queue(&queue));

        self.unheeded_queue_settings(annotations, strategy);
        let lists = self.entries(affinity).flat_map(|(_, rule)| rule.entries());
        let has_affinity =
            lists.clone().any(|(_, groups)| groups.has_children() || !groups.text().is_empty());
        let unsupported = has_affinity.then(|| self.unsupported(affinity, "Queue affinity"));
        QueueObject { queue, unsupported, lines: SpecLines::of(spec) }
    }

    fn unheeded_queue_settings(&mut self, annotations: Value<'_>, strategy: Value<'_>) {
        if self.choice(strategy, &[("fifo", true), ("traverse", false)]) == Some(true) {
            self.optimistic(strategy, "dequeueStrategy: fifo");
        }
        for key in ["volcano.sh/hierarchy", "volcano.sh/nodegroup-resource-limits"] {
            let value = annotations.get(key);
            if !value.is_null() {
                self.optimistic(value, key);
            }
        }
    }
}
