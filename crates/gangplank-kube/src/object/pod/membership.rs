//! Whether a pod is ours, and which group it is in.

use gangplank_model::{Name, Terms, Within};

use crate::object::field::COUNT;
use crate::object::meta::Marks;
use crate::object::scope::Scope;
use crate::object::wording::likely;
use crate::syntax::Value;

const GROUP_ANNOTATION: &str = "scheduling.k8s.io/group-name";
const GROUP_LABELS: [&str; 2] =
    ["scheduling.x-k8s.io/pod-group", "pod-group.scheduling.sigs.k8s.io"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Membership {
    /// Another scheduler's.
    Foreign,
    Group(Name),
    /// Ours, as a group of one on these terms.
    Alone(Box<Terms>),
}

impl Scope<'_> {
    pub(in crate::object) fn membership(
        &mut self,
        marks: Marks<'_>,
        spec: Value<'_>,
    ) -> Membership {
        let scheduler = self.text(spec.get("schedulerName"));
        let named_us = self.reading.schedulers.iter().any(|name| *name == scheduler);
        if !named_us && !self.reading.takes_all_groups {
            return Membership::Foreign;
        }
        if let Some(group) = self.group_named(marks, spec) {
            return Membership::Group(group);
        }
        if named_us || self.origin.uid.is_none() {
            self.check_group_keys(marks);
        }
        match named_us {
            true => Membership::Alone(Box::new(self.own_terms(marks.annotations))),
            false => Membership::Foreign,
        }
    }

    fn group_named(&mut self, marks: Marks<'_>, spec: Value<'_>) -> Option<Name> {
        self.sibling(marks.annotations.get(GROUP_ANNOTATION))
            .or_else(|| GROUP_LABELS.iter().find_map(|key| self.sibling(marks.labels.get(key))))
            .or_else(|| {
                let [name] = self.fields(spec.get("schedulingGroup"), ["podGroupName"], &[]);
                self.sibling(name)
            })
    }

    /// A gang whose pods name it in the wrong place would start one pod at a time.
    fn check_group_keys(&mut self, marks: Marks<'_>) {
        let keys = [GROUP_ANNOTATION, GROUP_LABELS[0], "scheduling.volcano.sh/group-name"];
        for (key, value) in marks.annotations.entries().chain(marks.labels.entries()) {
            if key.len() < 24 || value.text().is_empty() {
                continue;
            }
            let fix = match likely(key, keys) {
                Some(meant) if meant == GROUP_LABELS[0] => format!("use the label {meant}"),
                Some(_) => format!("use the annotation {GROUP_ANNOTATION}"),
                None => continue,
            };
            self.warn(value, "NotAGang", "this does not put the pod in a group", &fix);
        }
    }

    fn own_terms(&mut self, annotations: Value<'_>) -> Terms {
        let mut terms = Terms::default();
        terms.queue = self.name(annotations.get("scheduling.volcano.sh/queue-name"));
        let mode = annotations.get("volcano.sh/network-topology-mode");
        let tier = annotations.get("volcano.sh/network-topology-highest-tier");
        if !mode.or(tier).is_null() {
            let within = self.integer_in_text(tier, COUNT).map_or(Within::AnyTier, Within::Tier);
            terms.topology = Some(self.topology(mode, within));
        }
        terms
    }
}
