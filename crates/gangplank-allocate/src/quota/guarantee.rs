//! Guarantees, scaled to what there is, and how much of each lies idle.

use super::Quota;
use crate::ids::{Id, QueueId, Sum, narrow};
use crate::store::View;

impl Quota {
    pub(super) fn scale_guarantees(&mut self) {
        self.has_guarantees =
            self.top_down.iter().any(|&queue| !self.branch(queue).stated_guarantee.is_zero());
        if !self.has_guarantees {
            return;
        }
        let top_down = self.top_down.clone();
        for &queue in top_down.iter().rev() {
            let mut promised = self.children_guarantees(queue);
            let branch = &mut self.branches[queue.index()];
            promised.raise_to(&branch.stated_guarantee);
            branch.guarantee = Sum::default();
            for (column, units) in promised.iter() {
                branch.guarantee.set(column, units.min(branch.most(column)));
            }
            branch.promised =
                if branch.parent.is_some() { promised } else { branch.stated_guarantee.clone() };
            (branch.idle, branch.idle_below) = Default::default();
        }
        self.branches[QueueId::ROOT.index()].guarantee.lower_to(&self.total);
        for &queue in &top_down {
            let there_is = self.branch(queue).guarantee.clone();
            for (column, asked) in self.children_guarantees(queue).iter() {
                let there_is = there_is.get(column);
                for child in
                    self.branch(queue).children.clone().into_iter().filter(|_| asked > there_is)
                {
                    let guarantee = &mut self.branches[child.index()].guarantee;
                    let product =
                        u128::from(narrow(guarantee.get(column))).saturating_mul(there_is);
                    guarantee.set(column, product.checked_div(asked).unwrap_or(0));
                }
            }
        }
        top_down.iter().rev().for_each(|&queue| self.recount_idle(queue));
    }

    fn children_guarantees(&self, queue: QueueId) -> Sum {
        let mut sum = Sum::default();
        self.branch(queue)
            .children
            .iter()
            .for_each(|&child| sum.add(&self.branch(child).guarantee));
        sum
    }

    /// Call it for a queue before its parent.
    pub(super) fn recount_idle(&mut self, queue: QueueId) {
        if self.branch(queue).guarantee.is_zero() {
            return;
        }
        for view in View::ALL {
            let (branch, at) = (&mut self.branches[queue.index()], view as usize);
            let mut idle = branch.guarantee.beyond(&branch.account.used(view));
            idle.raise_to(&branch.idle_below[at]);
            let before = std::mem::replace(&mut branch.idle[at], idle.clone());
            if let Some(parent) = branch.parent {
                let below = &mut self.branches[parent.index()].idle_below[at];
                below.sub(&before);
                below.add(&idle);
            }
        }
    }
}
