//! The groups that go first. A nomination is made good, kept, moved or dropped.

use foldhash::HashMap;

use super::Cycle;
use crate::admit::Request;
use crate::ids::GroupId;
use crate::pack::Verdict;
use crate::place::Outlook;
use crate::store::{Status, View};

impl Cycle<'_> {
    pub(super) fn serve_urgent(&mut self, group: GroupId) {
        if self.nominated.contains(&group) || !self.state.store.groups[group].standing.is_urgent() {
            return;
        }
        let promised = self.state.lift_nominations(group);
        self.victim_cache.note_changed(group);
        let (mut request, nominations) =
            (Request::of(self.state, group), self.state.plan.nominations.len());
        self.may_have_opened |= request.can_be_opened(self.state) || !promised.is_empty();
        if self.state.store.groups[group].standing.below_minimum && !request.is_barred(self.state) {
            let ranks =
                promised.iter().map(|(pod, node, _)| (*pod, self.state.store.nodes[*node].rank));
            let promise = request.promise(self.state, ranks).filter(|_| !promised.is_empty());
            let [now, later] = [View::Now, View::Later].map(|view| Outlook::of(view, None));
            let mut as_promised =
                |outlook| request.admit_as_promised(self.state, promise.as_ref()?, outlook);
            match (as_promised(&now), as_promised(&later)) {
                (Some(admitted), _) => self.bind(group, &admitted),
                (None, Some(kept)) => match request.admit(self.state, &now) {
                    Verdict::Found(elsewhere) => self.bind(group, &elsewhere),
                    _ => self.nominate(group, &kept, &[]),
                },
                (None, None) => drop(self.start(&mut request, None)),
            }
        }
        // The plan tells only what differs from the promise.
        let mut before: HashMap<_, _> =
            promised.iter().map(|(_, _, binding)| (&binding.pod, &binding.node)).collect();
        let mut renewed = self.state.plan.nominations.split_off(nominations);
        renewed.retain(|binding| before.remove(&binding.pod) != Some(&binding.node));
        if renewed.is_empty() {
            self.nominated.remove(&group);
        }
        self.has_changed |= !renewed.is_empty() || !before.is_empty();
        self.state.plan.nominations.extend(renewed);
        for (pod, node, binding) in promised {
            if self.state.store.pods[pod].status == Status::Pending {
                self.state.plan.withdrawn.push(binding);
            }
            self.state.forget_node_if_unused(node);
        }
    }
}
