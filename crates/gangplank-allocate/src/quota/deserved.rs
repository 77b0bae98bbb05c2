//! What each queue deserves: its stated amount, or its weight's part of what is left.

use smallvec::SmallVec;

use super::{Fraction, Quota};
use crate::ids::{Column, Id, QueueId, narrow};
use crate::store::Store;

/// One queue's claim on one resource.
#[derive(Clone, Copy, Debug)]
struct Claim {
    queue: QueueId,
    weight: u128,
    least: u128,
    most: u128,
}

impl Quota {
    pub(super) fn divide(&mut self, store: &Store) {
        let mut demands: SmallVec<[_; 4]> = SmallVec::new();
        for branch in &mut self.branches {
            branch.deserved.clear();
            demands.push(branch.account.demand());
        }
        let mut pots: SmallVec<[u128; 16]> = smallvec::smallvec![0; self.branches.len()];
        let mut claims = SmallVec::<[Claim; 8]>::new();
        for column in store.columns.all() {
            let whole = self.total.get(column).min(self.branch(QueueId::ROOT).most(column));
            self.grant(QueueId::ROOT, column, Fraction::new(whole, 1), &mut pots);
            for at in 0..self.top_down.len() {
                let parent = self.top_down[at];
                let children = std::mem::take(&mut self.branches[parent.index()].children);
                let left = self.grant_stated(&children, column, pots[parent.index()], &mut pots);
                claims.extend(children.iter().filter_map(|&queue| {
                    let branch =
                        Some(self.branch(queue)).filter(|b| b.stated_deserved.is_empty())?;
                    let least = branch.guarantee.get(column);
                    let most = demands[queue.index()].get(column).min(branch.most(column));
                    Some(Claim {
                        queue,
                        weight: branch.weight.into(),
                        least,
                        most: most.max(least),
                    })
                }));
                split(left, &mut claims, |queue, part| self.grant(queue, column, part, &mut pots));
                self.branches[parent.index()].children = children;
            }
        }
    }

    fn grant(&mut self, queue: QueueId, column: Column, part: Fraction, pots: &mut [u128]) {
        pots[queue.index()] = narrow(part.floor()).into();
        let branch = &mut self.branches[queue.index()];
        if column != Column::PODS || branch.stated_deserved.iter().any(|due| due.0 == column) {
            branch.deserved.push((column, part));
        }
    }

    /// Serves the queues that state what they deserve, and returns what is left of the pot.
    fn grant_stated(
        &mut self,
        queues: &[QueueId],
        column: Column,
        pot: u128,
        pots: &mut [u128],
    ) -> u128 {
        let (mut left, mut unmeasured) = (pot, SmallVec::<[QueueId; 8]>::new());
        for &queue in queues {
            let branch = self.branch(queue);
            let guarantee = branch.guarantee.get(column);
            match branch.stated_deserved.iter().find(|due| due.0 == column) {
                Some(&(_, stated)) => {
                    let part = stated.min(branch.most(column)).max(guarantee);
                    left = left.saturating_sub(part);
                    self.grant(queue, column, Fraction::new(part, 1), pots);
                }
                None if branch.stated_deserved.is_empty() => {}
                None => {
                    left = left.saturating_sub(guarantee);
                    unmeasured.push(queue);
                }
            }
        }
        // Such a queue is not measured on this resource, but its children may be.
        for queue in unmeasured {
            let branch = self.branch(queue);
            let reach = left.saturating_add(branch.guarantee.get(column));
            pots[queue.index()] = reach.min(branch.most(column));
        }
        left
    }
}

/// Splits a pot by weight, with each part kept between its least and its most. It empties `claims`.
fn split(
    mut pot: u128,
    claims: &mut SmallVec<[Claim; 8]>,
    mut grant: impl FnMut(QueueId, Fraction),
) {
    while !claims.is_empty() {
        let weights = claims.iter().map(|claim| claim.weight).fold(0, u128::saturating_add);
        // All amounts are compared times `weights`, to stay in integers.
        let fair = move |claim: &Claim| pot.saturating_mul(claim.weight);
        let over = |claim: &Claim| fair(claim).saturating_sub(claim.most.saturating_mul(weights));
        let under = |claim: &Claim| claim.least.saturating_mul(weights).saturating_sub(fair(claim));
        let all_over = claims.iter().map(over).fold(0, u128::saturating_add);
        let all_under = claims.iter().map(under).fold(0, u128::saturating_add);
        if all_over == 0 && all_under == 0 {
            return claims.drain(..).for_each(|c| grant(c.queue, Fraction::new(fair(&c), weights)));
        }
        // The side that is further out stays out, however the rest is then split.
        let mut spent = 0u128;
        claims.retain(|claim| {
            let fixed = match all_over >= all_under {
                true => (over(claim) > 0).then_some(claim.most),
                false => (under(claim) > 0).then_some(claim.least),
            };
            let Some(part) = fixed else { return true };
            spent = spent.saturating_add(part);
            grant(claim.queue, Fraction::new(part, 1));
            false
        });
        pot = pot.saturating_sub(spent);
    }
}
