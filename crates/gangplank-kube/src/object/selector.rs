//! Label selectors and their expressions.

use gangplank_model::{Requirement, Selector, Test};

use super::scope::Scope;
use crate::syntax::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

const OPERATORS: [(&str, Operator); 6] = [
    ("In", Operator::In),
    ("NotIn", Operator::NotIn),
    ("Exists", Operator::Exists),
    ("DoesNotExist", Operator::DoesNotExist),
    ("Gt", Operator::Gt),
    ("Lt", Operator::Lt),
];

impl Scope<'_> {
    /// A mapping in which every pair must match.
    pub(super) fn equalities(&mut self, map: Value<'_>) -> Selector {
        let pairs = self.pairs(map);
        let pool = &mut self.reading.pool;
        pairs.iter().fold(Selector::default(), |all, (k, v)| all.equal(pool.name(k), pool.name(v)))
    }

    /// `None` if it is absent, which each user of a selector reads in its own way.
    pub(super) fn label_selector(&mut self, value: Value<'_>) -> Option<Selector> {
        let [labels, expressions] = self.fields(value, ["matchLabels", "matchExpressions"], &[]);
        let mut selector = self.equalities(labels);
        selector.requirements.extend(self.requirements(expressions));
        (!value.is_null()).then_some(selector)
    }

    pub(super) fn requirements(&mut self, expressions: Value<'_>) -> Vec<Requirement> {
        self.each(expressions, Self::requirement)
    }

    fn requirement(&mut self, expression: Value<'_>) -> Option<Requirement> {
        let [_, operator, values] = self.fields(expression, ["key", "operator", "values"], &[]);
        let (key, values) = (self.required_name(expression, "key"), self.names(values));
        self.required_name(expression, "operator");
        let bound = values.first().filter(|_| values.len() == 1).and_then(|v| v.parse().ok());
        let test = match (self.choice(operator, &OPERATORS)?, values.is_empty(), bound) {
            (Operator::In, false, _) => Test::In(values),
            (Operator::NotIn, false, _) => Test::NotIn(values),
            (Operator::Exists, true, _) => Test::Exists,
            (Operator::DoesNotExist, true, _) => Test::Absent,
            (Operator::Gt, _, Some(bound)) => Test::Above(bound),
            (Operator::Lt, _, Some(bound)) => Test::Below(bound),
            (operator, ..) => {
                let fix = match operator {
                    Operator::In | Operator::NotIn => "give at least one value",
                    Operator::Exists | Operator::DoesNotExist => "remove the values",
                    Operator::Gt | Operator::Lt => "give exactly one integer",
                };
                let message = "its values do not suit its operator, so it matches nothing";
                self.warn(expression, "MatchesNothing", message, fix);
                Test::In(Vec::new())
            }
        };
        Some(Requirement::new(key, test))
    }
}
