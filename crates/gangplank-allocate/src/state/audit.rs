//! Every account recomputed from the pods, and compared with the one that was kept.

use super::State;
use crate::ids::{Id, Sum};
use crate::quota::Account;
use crate::store::{Held, Standing, Status};

impl State {
    pub(crate) fn audit(&mut self) -> Vec<String> {
        let mut faults = Vec::new();
        self.audit_pods(&mut faults);
        self.audit_nodes(&mut faults);
        self.audit_queues(&mut faults);
        self.index.audit(&self.store, &mut faults);
        faults
    }

    fn audit_pods(&self, faults: &mut Vec<String>) {
        let store = &self.store;
        for (id, pod) in store.pods.iter() {
            let on_node = pod.node.map(|n| store.nodes[n].pods.get(pod.position_on_node as usize));
            let in_cohort = store.cohorts[pod.cohort].pods.get(pod.position_in_cohort as usize);
            if in_cohort != Some(&id) || on_node != pod.status.hold().map(|_| Some(&id)) {
                faults.push(format!("pod {} is misfiled", pod.name));
            }
            if pod.status == Status::Leaving && !self.timers.is_timed(id) {
                faults.push(format!("pod {} is leaving, and has no deadline", pod.name));
            }
        }
        for cohort in store.cohorts.values() {
            let with = |status| {
                cohort.pods.iter().filter(|&&pod| store.pods[pod].status == status).count()
            };
            let passed = cohort.pods.get(..cohort.first_pending.unwrap_or(0) as usize);
            if passed.is_none_or(|passed| {
                passed.iter().any(|&pod| store.pods[pod].status == Status::Pending)
            }) {
                faults
                    .push(format!("a pending pod of a task {} would be passed over", cohort.task));
            }
            if cohort.pods.is_empty()
                || Status::ALL.iter().any(|&s| with(s) != cohort.count(s) as usize)
            {
                faults.push(format!("the pods of a task {} are miscounted", cohort.task));
            }
        }
        if store.pods.values().filter(|pod| pod.status == Status::Leaving).count()
            != self.leaving_pods
        {
            faults.push("the leaving pods are miscounted".into());
        }
    }

    fn audit_nodes(&self, faults: &mut Vec<String>) {
        let mut total = Sum::default();
        for slot in self.store.nodes.values() {
            let mut held = Held::default();
            for &pod in &slot.pods {
                let cohort = self.store.cohort_of(pod);
                if let Some(hold) = self.store.pods[pod].status.hold() {
                    held.post(hold, cohort.group.is_none(), &cohort.request, 1, true);
                }
            }
            if held != slot.held || (slot.node.is_none() && slot.pods.is_empty()) {
                faults.push(format!("the account of node {} is wrong", slot.name));
            }
            total.add_rows(&slot.offered(), 1);
        }
        if total != *self.quota.total() {
            faults.push("the cluster total is wrong".into());
        }
    }

    fn audit_queues(&self, faults: &mut Vec<String>) {
        let mut accounts = vec![Account::default(); self.store.queues.bound()];
        let mut held_back = Sum::default();
        for (id, group) in self.store.groups.iter() {
            if group.standing != self.standing_of(id) {
                faults.push(format!("the standing of group {} is stale", group.name));
            }
            let account = &mut accounts[group.queue.index()];
            self.store.cohorts_of(id).for_each(|cohort| account.post_cohort(cohort, true));
            account.recount_group(Standing::default(), group.standing);
            self.uncovered_of(id).iter().for_each(|rest| account.post_uncovered(rest, true));
            held_back.add(&self.held_back(id));
        }
        for (id, slot) in self.store.queues.iter() {
            if accounts[id.index()] != self.quota.own(id) {
                faults.push(format!("the account of queue {} is wrong", slot.name));
            }
        }
        if held_back != *self.quota.held_back() || !self.quota.is_sound(&self.store) {
            faults.push("the sums of the queue tree are wrong".into());
        }
    }
}
