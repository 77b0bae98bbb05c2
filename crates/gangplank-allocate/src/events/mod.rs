//! What the host tells the scheduler: each event is checked, then applied. None decides anything.

mod groups;
mod plans;
mod pods;

use foldhash::HashSet;
use gangplank_model::{Domain, Name, Node, Queue};
use gangplank_resource::Resources;
use gangplank_validate::{Finding, MAX_RESOURCE_NAMES, check_domain, check_node, check_queue};
pub use pods::PodEvent;

use crate::Error;
use crate::ids::MAX_COLUMNS;
use crate::state::State;
use crate::store::lists_of;

#[inline(always)]
fn accept(mut findings: Vec<Finding>) -> Result<(), Error> {
    if !findings.is_empty() {
        findings.retain(Finding::is_error);
    }
    if findings.is_empty() { Ok(()) } else { Err(Error::Invalid(findings)) }
}

impl State {
    /// Makes sure that an object's resource names can all have a column.
    #[inline(always)]
    fn make_columns<'a>(
        &mut self,
        object: &Name,
        lists: impl Iterator<Item = &'a Resources>,
    ) -> Result<(), Error> {
        if self.store.columns.spare() >= 3 * MAX_RESOURCE_NAMES {
            return Ok(());
        }
        self.make_last_columns(object, lists)
    }

    #[cold]
    fn make_last_columns<'a>(
        &mut self,
        object: &Name,
        lists: impl Iterator<Item = &'a Resources>,
    ) -> Result<(), Error> {
        let names: HashSet<_> = lists.flat_map(Resources::iter).map(|(name, _)| name).collect();
        let fit = |state: &Self| {
            names.iter().filter(|n| state.store.columns.find(n).is_none()).count()
                <= state.store.columns.spare()
        };
        if !fit(self) {
            self.free_unused_columns();
        }
        fit(self)
            .then_some(())
            .ok_or_else(|| Error::TooManyResources { object: object.clone(), limit: MAX_COLUMNS })
    }

    fn free_unused_columns(&mut self) {
        self.settle();
        let store = &self.store;
        let details = || store.groups.values().filter_map(|group| group.details.as_deref());
        let tasks =
            details().filter_map(|details| details.job.as_ref()).flat_map(|job| &job.job.tasks);
        let lists = (store
            .nodes
            .values()
            .filter_map(|slot| Some(&slot.node.as_ref()?.allocatable)))
        .chain(store.queues.values().filter_map(|slot| slot.queue.as_ref()).flat_map(lists_of))
        .chain(store.cohorts.values().map(|cohort| &cohort.spec.request))
        .chain(tasks.map(|task| &task.spec.request))
        .chain(details().map(|details| &details.terms.min_resources));
        let used = lists.flat_map(Resources::iter).map(|(name, _)| name.clone()).collect();
        self.store.columns.keep_only(&used);
        self.quota.queues_changed();
        self.network_changed();
    }

    #[inline]
    pub(crate) fn upsert_node(&mut self, node: &Node) -> Result<(), Error> {
        accept(check_node(node))?;
        self.make_columns(&node.name, [&node.allocatable].into_iter())?;
        let id = self.node_named(&node.name);
        self.set_node(id, Some(node));
        Ok(())
    }

    pub(crate) fn remove_node(&mut self, name: &str) {
        let Some(node) = self.store.nodes.find(name) else { return };
        let pods = self.store.nodes[node].pods.clone();
        self.set_node(node, None);
        pods.into_iter().for_each(|pod| self.lose_node(pod));
    }

    pub(crate) fn upsert_queue(&mut self, queue: &Queue) -> Result<(), Error> {
        accept(check_queue(queue))?;
        self.make_columns(&queue.name, lists_of(queue).into_iter())?;
        let id = self.queue_named(&queue.name);
        self.set_queue(id, Some(queue));
        Ok(())
    }

    pub(crate) fn remove_queue(&mut self, name: &str) {
        self.store.queues.find(name).into_iter().for_each(|queue| self.set_queue(queue, None));
    }

    pub(crate) fn upsert_domain(&mut self, domain: &Domain) -> Result<(), Error> {
        accept(check_domain(domain))?;
        if self.store.domains.insert(domain.name.clone(), domain.clone()).as_ref() != Some(domain) {
            self.network_changed();
        }
        Ok(())
    }

    pub(crate) fn remove_domain(&mut self, name: &str) {
        if self.store.domains.remove(name).is_some() {
            self.network_changed();
        }
    }
}
