//! What has changed in why groups and queues wait, since the host last asked.

use std::collections::BTreeMap;

use gangplank_model::Name;

use super::Round;
use crate::state::State;
use crate::{QueueCondition, ReasonCode, StatusChange};

/// What the host was last told.
#[derive(Clone, Debug, Default)]
pub(crate) struct Told {
    groups: BTreeMap<Name, ReasonCode>,
    queues: BTreeMap<Name, Vec<&'static str>>,
    /// Whether no event or plan has come since.
    pub is_current: bool,
}

/// The names whose values differ, or that only one side has.
fn differing<'a, V: PartialEq>(
    old: &'a BTreeMap<Name, V>,
    new: &'a BTreeMap<Name, V>,
) -> Vec<&'a Name> {
    let changed =
        new.iter().filter(|&(name, value)| old.get(name) != Some(value)).map(|(name, _)| name);
    let mut names: Vec<_> =
        changed.chain(old.keys().filter(|name| !new.contains_key(*name))).collect();
    names.sort();
    names
}

impl Told {
    pub(crate) fn changes(&mut self, state: &mut State) -> Vec<StatusChange> {
        let (waiting, mut round) =
            (state.store.groups.sorted(|g| g.standing.below_minimum), Round::default());
        let mut groups = BTreeMap::new();
        for waiting in waiting.into_iter().map(|group| state.waiting(group, &mut round)) {
            let code = waiting.reasons.first().map(|reason| reason.code());
            // That nothing blocks it is no news: the next cycle starts it.
            let code = code
                .filter(|&code| code != ReasonCode::AwaitingCycle)
                .or(self.groups.get(&waiting.group).copied());
            groups.extend(code.map(|code| (waiting.group, code)));
        }
        let of_queues = state
            .store
            .queues
            .iter()
            .map(|(id, slot)| (slot.name.clone(), state.queue_conditions(id)));
        let conditions: BTreeMap<_, _> =
            of_queues.filter(|(_, conditions)| !conditions.is_empty()).collect();
        let queues = conditions
            .iter()
            .map(|(name, all)| (name.clone(), all.iter().map(QueueCondition::code).collect()))
            .collect();
        let of_groups = differing(&self.groups, &groups).into_iter();
        let of_groups = of_groups.map(|name| StatusChange::Group {
            name: name.clone(),
            code: groups.get(name).copied(),
        });
        let of_queues =
            differing(&self.queues, &queues).into_iter().map(|name| StatusChange::Queue {
                name: name.clone(),
                conditions: conditions.get(name).cloned().unwrap_or_default(),
            });
        let changes = of_groups.chain(of_queues).collect();
        *self = Self { groups, queues, is_current: true };
        changes
    }
}
