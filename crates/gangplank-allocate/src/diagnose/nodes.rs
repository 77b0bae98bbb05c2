//! Why the nodes do not take a gang: found by lifting one kind of constraint at a time.

use smallvec::SmallVec;

use crate::admit::{Request, Selection};
use crate::ids::{FilterId, Sum};
use crate::pack::Verdict;
use crate::place::{Enforced, Gang, Outlook, Shape, Takes, Trial, place};
use crate::state::State;
use crate::store::View;
use crate::{Reason, RuleKind};

/// `in_cluster` is a need of the cluster as a whole, with the part of it that is short.
pub(super) fn reasons(
    state: &mut State,
    request: &Request,
    selection: &Selection,
    in_cluster: Option<(Sum, Sum)>,
    outlook: &Outlook,
    reasons: &mut Vec<Reason>,
) {
    let gang = request.gang(state, selection).0;
    let (mut needed, mut short) = in_cluster.unwrap_or_default();
    let mut filters = SmallVec::<[FilterId; 4]>::new();
    for shape in &gang.shapes {
        let cohort = &state.store.cohorts[shape.cohort];
        if state.index.has_members(&state.store, cohort.filter) {
            filters.push(cohort.filter);
        } else if !reasons.iter().any(|reason| matches!(reason, Reason::NoMatchingNodes { .. })) {
            reasons.push(Reason::NoMatchingNodes { task: cohort.task.clone() });
        }
    }
    let all_have_nodes = filters.len() == gang.shapes.len();
    filters.sort_unstable();
    filters.dedup();
    let each_alone = filters.chunks(1).filter(|_| filters.len() > 1);
    for filters in [&filters[..]].into_iter().filter(|all| !all.is_empty()).chain(each_alone) {
        let mut sum = Sum::default();
        for (shape, cohort) in
            gang.shapes.iter().map(|shape| (shape, &state.store.cohorts[shape.cohort]))
        {
            if filters.binary_search(&cohort.filter).is_ok() {
                sum.post(&cohort.request, shape.count, true);
            }
        }
        sum.beyond(&state.index.free_on(&state.store, filters)).for_each(|column, units| {
            if (units, sum.get(column)) > (short.get(column), needed.get(column)) {
                short.set(column, units);
                needed.set(column, sum.get(column));
            }
        });
    }
    let is_short = !short.is_zero();
    if is_short {
        let mut of_short = Sum::default();
        short.iter().for_each(|(column, _)| of_short.set(column, needed.get(column)));
        let [needed, shortfall] = [of_short, short].map(|sum| state.store.columns.resources(&sum));
        reasons.push(Reason::InsufficientResources { needed, shortfall });
    }
    if !all_have_nodes || gang.shapes.is_empty() {
        return;
    }
    let mut lacks_room = is_short;
    if !is_short {
        let found = Inquiry { state, request, gang: &gang, outlook }.reasons();
        lacks_room = matches!(found[..], [Reason::Fragmented { .. }]);
        reasons.extend(found);
    }
    let has_rules = |shape: &Shape| state.index.rules.links(shape.cohort).is_some();
    if lacks_room && (gang.hard_topology().is_some() || gang.shapes.iter().any(has_rules)) {
        // What would still stop it if the room were there.
        let outlook = &Outlook { room: View::Empty, bearer: None, ..outlook.clone() };
        let others = Inquiry { state, request, gang: &gang, outlook }.reasons().into_iter();
        reasons.extend(others.filter(|other| {
            matches!(other, Reason::PlacementRules { .. } | Reason::Topology { .. })
        }));
    }
}

struct Inquiry<'a> {
    state: &'a mut State,
    request: &'a Request,
    gang: &'a Gang,
    outlook: &'a Outlook,
}

impl Inquiry<'_> {
    fn place(&mut self, outlook: &Outlook) -> Verdict<Takes> {
        let mut budget = self.request.budget(self.state);
        place(self.state, self.gang, outlook, &mut budget)
    }

    /// Places it with no reservation in its way, and only these constraints.
    fn place_under(&mut self, rules: Enforced, topology: bool) -> Verdict<Takes> {
        self.place(&Outlook { bearer: None, rules, topology, ..self.outlook.clone() })
    }

    fn reasons(&mut self) -> SmallVec<[Reason; 1]> {
        let verdict = self.place(self.outlook);
        if verdict.is_found() {
            return SmallVec::new();
        }
        let may_be_reserved =
            self.outlook.bearer.is_some() && !self.state.reserved.claims.is_empty();
        if may_be_reserved && let Verdict::Found(takes) = self.place_under(Enforced::All, true) {
            let claims = takes
                .iter()
                .filter_map(|take| self.state.reserved.kept_from(take.rank, self.outlook.bearer));
            let holder = claims.map(|claim| claim.holder.clone()).next();
            return [holder.map_or(Reason::SearchLimit {}, |holder| Reason::Reserved { holder })]
                .into();
        }
        let kinds = Trial::new(self.state, self.gang, self.outlook).rule_kinds();
        let topology = self.gang.hard_topology().cloned();
        let is_plain = kinds.is_empty() && topology.is_none() && !may_be_reserved;
        let by_room_alone =
            if is_plain { verdict.clone() } else { self.place_under(Enforced::None, false) };
        match (by_room_alone, verdict) {
            (Verdict::Impossible, _) => {
                return [Reason::Fragmented { pods: self.gang.pods() }].into();
            }
            (Verdict::Unknown, _) | (_, Verdict::Unknown) => {
                return [Reason::SearchLimit {}].into();
            }
            _ => {}
        }
        let by_rules = !kinds.is_empty()
            && (topology.is_none() || !self.place_under(Enforced::All, false).is_found());
        let by_topology = topology.is_some()
            && (kinds.is_empty() || !self.place_under(Enforced::None, true).is_found());
        let mut reasons = SmallVec::new();
        // If neither blocks it alone, both do together.
        if by_rules || !by_topology {
            let is_only = kinds.len() == 1;
            let blocks = |kind: &RuleKind| {
                is_only || !self.place_under(Enforced::Only(kind.clone()), !by_rules).is_found()
            };
            let blocking: Vec<_> = kinds.into_iter().filter(blocks).collect();
            let rules = if blocking.is_empty() { vec![RuleKind::Several] } else { blocking };
            reasons.extend(rules.into_iter().map(|rule| Reason::PlacementRules { rule }));
        }
        reasons.extend(
            topology
                .filter(|_| by_topology || !by_rules)
                .map(|topology| Reason::Topology { topology }),
        );
        reasons
    }
}
