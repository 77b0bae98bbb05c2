//! Nodes.

use gangplank_model::{Node, Taint, TaintEffect};
use gangplank_validate::check_node;

use super::scope::Scope;
use crate::syntax::Value;

pub(super) const CORDON_TAINT: &str = "node.kubernetes.io/unschedulable";
const UNREADY_TAINTS: [&str; 2] =
    ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

pub(super) const EFFECTS: [(&str, TaintEffect); 3] = [
    ("NoSchedule", TaintEffect::Forbid),
    ("NoExecute", TaintEffect::Expel),
    ("PreferNoSchedule", TaintEffect::Avoid),
];

impl Scope<'_> {
    pub(super) fn node(&mut self) -> Node {
        let (meta, spec, status) = self.open();
        let [taints, unschedulable] = self.fields(
            spec,
            ["taints", "unschedulable"],
            ignored!(podCIDR podCIDRs providerID externalID configSource),
        );
        let [allocatable, capacity, conditions] = self.fields(
            status,
            ["allocatable", "capacity", "conditions"],
            ignored!(
                addresses config daemonEndpoints declaredFeatures features images nodeInfo phase
                runtimeHandlers volumesAttached volumesInUse
            ),
        );
        if !allocatable.or(capacity).has_children() {
            let at = allocatable.or(status).or(self.root);
            self.warn(at, "NoResources", "it offers no resources", "set status.allocatable");
        }
        let mut node = Node::new(self.origin.name.clone(), self.amounts(allocatable.or(capacity)));
        node.labels = self.labels(meta.marks.labels);
        node.cordoned = self.flag(unschedulable).unwrap_or(false);
        self.conditions(conditions, |c| node.ready &= c.kind != "Ready" || c.holds);
        // These taints only echo a passing state. As taints they would make a group never fit.
        for taint in self.each(taints, Self::taint) {
            match taint.key.as_str() {
                CORDON_TAINT => node.cordoned = true,
                key if UNREADY_TAINTS.contains(&key) => node.ready = false,
                _ => node.taints.push(taint),
            }
        }
        node.taints.shrink_to_fit();
        self.adopt(check_node(&node));
        node
    }

    fn taint(&mut self, taint: Value<'_>) -> Option<Taint> {
        let [_, value, effect] = self.fields(taint, ["key", "value", "effect"], &["timeAdded"]);
        let (key, value) = (self.required_name(taint, "key"), self.name(value).unwrap_or_default());
        self.required_name(taint, "effect");
        Some(Taint::new(key, value, self.choice(effect, &EFFECTS)?))
    }
}
