//! Node selectors, node affinity and tolerations.

use std::sync::Arc;

use gangplank_model::{Name, NodeRules, NodeTerm, Selector, TaintEffect, Test, Toleration};

use crate::object::node::{CORDON_TAINT, EFFECTS};
use crate::object::scope::Scope;
use crate::syntax::Value;

pub(super) const STRENGTHS: [&str; 2] = [
    "requiredDuringSchedulingIgnoredDuringExecution",
    "preferredDuringSchedulingIgnoredDuringExecution",
];

impl Scope<'_> {
    /// `pinned` is the `nodeName` of a template: its pods can go nowhere else.
    pub(super) fn node_rules(
        &mut self,
        selector: Value<'_>,
        affinity: Value<'_>,
        tolerations: Value<'_>,
        pinned: Option<Name>,
    ) -> Option<Arc<NodeRules>> {
        if selector.or(affinity).or(tolerations).is_null() && pinned.is_none() {
            return None;
        }
        let mut rules = NodeRules::default();
        rules.selector = self.equalities(selector);
        let [required, preferred] = self.fields(affinity, STRENGTHS, &[]);
        rules.any_of = self.alternatives(required);
        rules.preferred = self.each(preferred, |scope, entry| {
            let [_, term] = scope.fields(entry, ["weight", "preference"], &[]);
            Some((scope.weight(entry)?, scope.node_term(term)?))
        });
        if let Some(node) = pinned {
            rules.any_of.resize_with(rules.any_of.len().max(1), NodeTerm::default);
            rules.any_of.iter_mut().for_each(|term| term.name.push(Test::In(vec![node.clone()])));
        }
        rules.tolerations = self.each(tolerations, Self::toleration);
        rules.enters_cordoned = rules.tolerations.iter().any(|toleration| {
            toleration.key.as_deref().is_none_or(|key| key == CORDON_TAINT)
                && toleration.value.as_deref().is_none_or(str::is_empty)
                && toleration.effect.is_none_or(|effect| effect == TaintEffect::Forbid)
        });
        (rules != NodeRules::default()).then(|| self.reading.pool.node_rules.share(rules))
    }

    pub(super) fn weight<T: TryFrom<i64>>(&mut self, entry: Value<'_>) -> Option<T> {
        let weight = entry.get("weight");
        if weight.is_null() {
            self.missing(entry, "weight");
        }
        self.integer(weight, [1, 100])
    }

    fn alternatives(&mut self, required: Value<'_>) -> Vec<NodeTerm> {
        let [terms] = self.fields(required, ["nodeSelectorTerms"], &[]);
        let mut alternatives = self.each(terms, Self::node_term);
        if alternatives.is_empty() && !required.is_null() {
            let message = "it has no term with an expression, so it matches no node";
            self.warn(required, "MatchesNothing", message, "add one, or remove it");
            alternatives.push(NodeTerm::new(Selector::nothing()));
        }
        alternatives
    }

    /// `None` for an empty term, which matches no node.
    fn node_term(&mut self, value: Value<'_>) -> Option<NodeTerm> {
        let [expressions, fields] = self.fields(value, ["matchExpressions", "matchFields"], &[]);
        let mut term = NodeTerm::default();
        term.labels.requirements = self.requirements(expressions);
        for field in fields.items() {
            self.choice(field.get("key"), &[("metadata.name", ())]);
        }
        term.name = self.requirements(fields).into_iter().map(|required| required.test).collect();
        (term != NodeTerm::default()).then_some(term)
    }

    fn toleration(&mut self, entry: Value<'_>) -> Option<Toleration> {
        let [key, operator, value, effect] =
            self.fields(entry, ["key", "operator", "value", "effect"], &["tolerationSeconds"]);
        if matches!(operator.text(), "Lt" | "Gt") {
            let message = "Lt and Gt are not supported, so this tolerates nothing";
            self.warn(operator, "MatchesNothing", message, "use Equal or Exists");
            return None;
        }
        let any_value = self.choice(operator, &[("Exists", true), ("Equal", false)]) == Some(true);
        let mut toleration = Toleration::default();
        (toleration.key, toleration.effect) = (self.name(key), self.choice(effect, &EFFECTS));
        match (any_value, self.name(value)) {
            (true, None) => {}
            (true, Some(_)) => {
                self.warn(value, "UnusedValue", "Exists takes no value", "remove it")
            }
            (false, _) if toleration.key.is_none() => self.missing(entry, "key"),
            (false, value) => toleration.value = Some(value.unwrap_or_default()),
        }
        Some(toleration)
    }
}
