//! A copy of the scheduler on which changes are tried, one list after another.
//!
//! Invariant: during a question, the copy is the original with exactly its changes. Only what
//! differs from the last question is touched.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gangplank_model::{Name, Node, Pod, PodSpec, Queue};

use super::Change;
use super::edit::copy_of;
use super::facts::Definition;
use super::subject::Subject;
use crate::state::State;
use crate::{Config, Error, Forecast, PodEvent, Reason, Scheduler};

pub(super) struct Sandbox<'a> {
    scheduler: &'a mut Scheduler,
    subject: &'a Subject,
    applied: Vec<Change>,
    /// The other groups' pods, for those that have been waited for.
    members: BTreeMap<Name, Vec<Pod>>,
    /// The terminating pods that have been waited for.
    leaving: BTreeMap<Name, Pod>,
}

/// What a change is about.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Group,
    Pods,
    Queues,
    Nodes,
    Others,
}

impl Change {
    fn target(&self) -> Target {
        match self {
            Self::AddNodes { .. } | Self::Uncordon { .. } => Target::Nodes,
            Self::WaitFor { .. } | Self::WaitForPods { .. } => Target::Others,
            Self::CreateQueue { .. }
            | Self::OpenQueue { .. }
            | Self::RaiseCapability { .. }
            | Self::RaiseGroupLimit { .. } => Target::Queues,
            Self::LowerRequest { .. }
            | Self::Tolerate { .. }
            | Self::DropSelector { .. }
            | Self::SoftenRule { .. } => Target::Pods,
            _ => Target::Group,
        }
    }
}

impl<'a> Sandbox<'a> {
    pub(super) fn new(scheduler: &'a mut Scheduler, subject: &'a Subject) -> Self {
        let (applied, members, leaving) = Default::default();
        Self { scheduler, subject, applied, members, leaving }
    }

    /// Sets the most steps of each search from now on.
    pub(super) fn limit_search(&mut self, search_steps: u64) {
        self.scheduler.set_config(Config { search_steps, ..self.scheduler.config() });
    }

    /// How the group would start with these changes; `None` if it would wait, or one is refused.
    pub(super) fn attempt(&mut self, changes: &[Change]) -> Option<Forecast> {
        let accepted = self.make(changes);
        self.scheduler.ask_about(&self.subject.status.name, State::start_of)?.filter(|_| accepted)
    }

    /// Why the group would wait with these changes.
    pub(super) fn reasons(&mut self, changes: &[Change]) -> Vec<Reason> {
        self.make(changes);
        match self.scheduler.forecast(&self.subject.status.name) {
            Some(Forecast::Waits(waiting)) => waiting.reasons,
            _ => Vec::new(),
        }
    }

    /// Says whether the scheduler accepted them all.
    fn make(&mut self, changes: &[Change]) -> bool {
        let before = std::mem::replace(&mut self.applied, changes.to_vec());
        let mut accepted = true;
        for target in [Target::Group, Target::Pods, Target::Queues, Target::Nodes, Target::Others] {
            let about = |change: &&Change| change.target() == target;
            let [old, new] = [&before, changes].map(|all| Vec::from_iter(all.iter().filter(about)));
            let outcome = match target {
                _ if old == new => Ok(()),
                Target::Group => self.set_group(changes),
                Target::Pods => self.set_group(changes).and_then(|()| self.set_pods(&new)),
                Target::Queues => self.set_queues(&old, &new),
                Target::Nodes => self.set_nodes(&old, &new),
                Target::Others => self.set_others(&old, &new),
            };
            accepted &= outcome.is_ok();
        }
        accepted
    }

    fn set_group(&mut self, changes: &[Change]) -> Result<(), Error> {
        let mut definition = self.subject.definition.clone();
        changes.iter().for_each(|change| change.edit_definition(&mut definition));
        match &definition {
            Definition::Job(job) => self.scheduler.submit(job),
            Definition::Group(group) => self.scheduler.upsert_group(group),
        }
    }

    fn set_pods(&mut self, changes: &[&Change]) -> Result<(), Error> {
        let pending: Vec<_> = self.subject.pods.iter().filter(|pod| pod.node.is_none()).collect();
        // Like pods keep sharing one spec, which the scheduler then reads once.
        for alike in pending.chunk_by(|a, b| a.task == b.task && Arc::ptr_eq(&a.spec, &b.spec)) {
            let mut spec: Arc<PodSpec> = alike[0].spec.clone();
            changes.iter().for_each(|change| change.edit_spec(&alike[0].task, &mut spec));
            for &pod in alike {
                let mut pod = pod.clone();
                pod.spec = spec.clone();
                self.scheduler.upsert_pod(&pod)?;
            }
        }
        Ok(())
    }

    fn set_queues(&mut self, old: &[&Change], new: &[&Change]) -> Result<(), Error> {
        for change in old {
            if let Change::CreateQueue { queue } = change {
                self.scheduler.remove_queue(queue);
            }
        }
        let created = new.iter().filter_map(|change| match change {
            Change::CreateQueue { queue } => Some(Queue::new(queue)),
            _ => None,
        });
        self.subject.queues.iter().cloned().chain(created).try_for_each(|mut queue| {
            new.iter().for_each(|change| change.edit_queue(&mut queue));
            self.scheduler.upsert_queue(&queue)
        })
    }

    fn set_nodes(&mut self, old: &[&Change], new: &[&Change]) -> Result<(), Error> {
        let uncordoned = |changes: &[&Change]| {
            names(changes, |change| match change {
                Change::Uncordon { nodes } => nodes,
                _ => &[],
            })
        };
        let [were_open, open] = [old, new].map(uncordoned);
        for name in were_open.symmetric_difference(&open) {
            if let Some(status) = self.scheduler.node(name) {
                self.scheduler.upsert_node(&status.node.cordoned(!open.contains(name)))?;
            }
        }
        let [had, has] = [old, new].map(copies);
        had.keys()
            .filter(|name| !has.contains_key(*name))
            .for_each(|n| self.scheduler.remove_node(n));
        for (name, like) in has.iter().filter(|&(name, like)| had.get(name) != Some(like)) {
            self.scheduler.upsert_node(&copy_of(like, name.clone()))?;
        }
        let originals: BTreeSet<_> = had.values().chain(has.values()).map(|n| &n.name).collect();
        for domain in &self.subject.domains {
            let members: Vec<_> = domain.nodes.iter().filter(|n| originals.contains(n)).collect();
            if !members.is_empty() {
                let mut domain = domain.clone();
                let joining = has.iter().filter(|(_, like)| members.contains(&&like.name));
                domain.nodes.extend(joining.map(|(name, _)| name.clone()));
                self.scheduler.upsert_domain(&domain)?;
            }
        }
        Ok(())
    }

    fn set_others(&mut self, old: &[&Change], new: &[&Change]) -> Result<(), Error> {
        let [had_ended, ended] = [old, new].map(|changes| {
            names(changes, |change| match change {
                Change::WaitFor { groups } => groups,
                _ => &[],
            })
        });
        for group in had_ended.symmetric_difference(&ended) {
            self.watch(group)?;
            for pod in self.members.get(group).into_iter().flatten() {
                set_gone(self.scheduler, pod, ended.contains(group))?;
            }
        }
        let [had_gone, gone] = [old, new].map(|changes| {
            names(changes, |change| match change {
                Change::WaitForPods { pods } => pods,
                _ => &[],
            })
        });
        if self.leaving.is_empty() && !gone.is_empty() {
            let pods = self.scheduler.terminating_pods().into_iter();
            self.leaving = pods.map(|pod| (pod.name.clone(), pod)).collect();
        }
        for name in had_gone.symmetric_difference(&gone) {
            let Some(pod) = self.leaving.get(name).cloned() else { continue };
            pod.group.iter().try_for_each(|group| self.watch(group))?;
            set_gone(self.scheduler, &pod, gone.contains(name))?;
        }
        Ok(())
    }

    /// Takes over a group's pods from the scheduler, which would replace those that go.
    fn watch(&mut self, group: &Name) -> Result<(), Error> {
        if self.members.contains_key(group) {
            return Ok(());
        }
        let pods = self.scheduler.pods(group);
        if let Some(Definition::Job(mut job)) = self.scheduler.definition(group)
            && !job.watched
        {
            job.watched = true;
            self.scheduler.submit(&job)?;
        }
        self.members.insert(group.clone(), pods);
        Ok(())
    }
}

fn set_gone(scheduler: &mut Scheduler, pod: &Pod, gone: bool) -> Result<(), Error> {
    if gone {
        scheduler.report(&pod.name, pod.incarnation, PodEvent::Gone);
        return Ok(());
    }
    scheduler.upsert_pod(pod)
}

fn names(changes: &[&Change], of: impl Fn(&Change) -> &[Name]) -> BTreeSet<Name> {
    changes.iter().flat_map(|change| of(change)).cloned().collect()
}

/// The nodes to add, each with its original. A NUL keeps their names apart from the host's.
fn copies<'a>(changes: &[&'a Change]) -> BTreeMap<Name, &'a Node> {
    let batches = changes.iter().filter_map(|change| match change {
        Change::AddNodes { count, like } => Some((*count, &**like)),
        _ => None,
    });
    let named = batches.enumerate().flat_map(|(batch, (count, like))| {
        (0..count).map(move |at| (format!("\0{batch}-{at}").into(), like))
    });
    named.collect()
}
