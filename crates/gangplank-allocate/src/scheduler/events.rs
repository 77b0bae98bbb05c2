//! The calls that tell a scheduler what changed.

use gangplank_model::{DisruptionBudget, Domain, Incarnation, Job, Node, Pod, PodGroup, Queue};

use super::Scheduler;
use crate::{Error, Plan, PodEvent};

/// Events. One that fails changes nothing, and removing what is not there does nothing.
impl Scheduler {
    /// Adds or changes a node. Its pods stay, even if they no longer fit.
    ///
    /// # Errors
    /// If it is invalid, or names too many new resources.
    pub fn upsert_node(&mut self, node: &Node) -> Result<(), Error> {
        self.change().upsert_node(node)
    }

    /// Removes a node, which fails its pods and drops the nominations to it.
    pub fn remove_node(&mut self, name: &str) {
        self.change().remove_node(name);
    }

    /// Adds or changes a queue. Its parent may come later.
    ///
    /// # Errors
    /// If it is invalid, or names too many new resources.
    pub fn upsert_queue(&mut self, queue: &Queue) -> Result<(), Error> {
        self.change().upsert_queue(queue)
    }

    /// Removes a queue. Its groups keep their pods and start no more. `root` and `default` are
    /// reset.
    pub fn remove_queue(&mut self, name: &str) {
        self.change().remove_queue(name);
    }

    /// Adds or changes a network domain.
    ///
    /// # Errors
    /// If it is invalid.
    pub fn upsert_domain(&mut self, domain: &Domain) -> Result<(), Error> {
        self.change().upsert_domain(domain)
    }

    /// Removes a network domain.
    pub fn remove_domain(&mut self, name: &str) {
        self.change().remove_domain(name);
    }

    /// Adds or replaces a disruption budget.
    pub fn upsert_budget(&mut self, budget: &DisruptionBudget) {
        self.change().upsert_budget(budget);
    }

    /// Removes a disruption budget.
    pub fn remove_budget(&mut self, name: &str) {
        self.change().remove_budget(name);
    }

    /// Adds or changes a job. Unless it is [`watched`](Job::watched), the scheduler creates its
    /// pods.
    ///
    /// A changed spec applies to the pods that have yet to be bound. The next plan evicts bound
    /// pods that the job has been scaled down past.
    ///
    /// # Errors
    /// If it is invalid, names too many new resources, or one of its pod names is taken.
    pub fn submit(&mut self, job: &Job) -> Result<(), Error> {
        self.change().submit(job)
    }

    /// Adds or changes a pod group. Its pods may come before or after it.
    ///
    /// # Errors
    /// If it is invalid, or names too many new resources.
    pub fn upsert_group(&mut self, group: &PodGroup) -> Result<(), Error> {
        self.change().upsert_group(group)
    }

    /// Removes a job or a pod group. Do this also when it has ended, or it is kept for ever.
    ///
    /// The next plan evicts the bound pods that the scheduler created. Those that the host
    /// watches stay until they are reported gone.
    pub fn remove_group(&mut self, name: &str) {
        self.change().remove_group(name);
    }

    /// Adds or changes a pod that the host watches.
    ///
    /// One incarnation never moves backwards, so a stale event after a binding is harmless. A
    /// nominated node is read only when a pod is first seen.
    ///
    /// # Errors
    /// If it is invalid, names too many new resources, or belongs to a job that is not watched.
    pub fn upsert_pod(&mut self, pod: &Pod) -> Result<(), Error> {
        self.change().upsert_pod(pod)
    }

    /// Says what became of a pod. A report about an unknown pod or another incarnation is ignored.
    pub fn report(&mut self, pod: &str, incarnation: Incarnation, event: PodEvent) {
        self.change().report(pod, incarnation, event);
    }

    /// Undoes a plan of which nothing was carried out. Its groups keep their place in the order.
    pub fn reject(&mut self, plan: &Plan) {
        self.change().reject(plan, |_| true);
    }

    /// Undoes one group's bindings and nominations, and the evictions that were made for it.
    pub fn reject_group(&mut self, plan: &Plan, group: &str) {
        self.change().reject(plan, |name| name == group);
    }
}
