//! The turn of a group that has its minimum, and more pods that wait.

use super::Cycle;
use crate::admit::{Growth, Request};
use crate::agenda::Turn;
use crate::ids::GroupId;
use crate::place::Outlook;
use crate::store::View;

impl Cycle<'_> {
    /// Returns whether anything started. `scratch` is overwritten.
    pub(super) fn grow(&mut self, group: GroupId, scratch: &mut Request) -> bool {
        let outlook = Outlook::of(View::Now, self.state.bearer(group));
        // With nobody else in line, all its turns would come in a row.
        let is_alone = self.agenda.is_line_empty();
        let known = self.growths.remove(&group).filter(|growth| !(is_alone && growth.can_run));
        let mut growth = match known {
            Some(growth) => growth,
            None => {
                scratch.read(self.state, group);
                if scratch.is_barred(self.state) {
                    return false;
                }
                if is_alone && let Some(run) = scratch.admit_a_run(self.state, &outlook) {
                    self.bind(group, &run);
                    self.line_up_for_more(group);
                    return true;
                }
                Growth::of(self.state, scratch)
            }
        };
        let Some((step, admitted)) = growth.next_step(self.state, scratch, &outlook) else {
            self.may_have_opened |= growth.can_be_opened;
            self.agenda.try_again(group);
            return false;
        };
        self.bind_unsettled(group, &admitted);
        let request = growth.note_step(self.state, step, &admitted);
        self.state.settle_growth(group, (admitted.pods(), &request), growth.has_waiting_pods());
        if growth.has_waiting_pods() {
            self.agenda.line_up(self.state, Turn::holding(self.state, group, &growth.held));
            self.growths.insert(group, growth);
        }
        true
    }

    /// Puts a group that has just started back in line, if it has other pods.
    pub(super) fn line_up_for_more(&mut self, group: GroupId) {
        let standing = self.state.store.groups[group].standing;
        if standing.has_waiting_pods && !standing.is_urgent() {
            self.agenda.line_up(self.state, Turn::of(self.state, group));
        }
    }
}
