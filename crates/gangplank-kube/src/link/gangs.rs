//! Puts every pod in its group, and gives each group what only its pods can tell.

use std::mem;

use gangplank_model::{Blocker, Job, Name, Pod, PodGroup, Terms};
use gangplank_resource::Resources;
use gangplank_validate::check_members;
use hashbrown::{HashMap, HashSet};

use super::catalog::Catalog;
use super::report::{Purpose, Report, Settled};
use super::tally::Tally;
use crate::object::{GroupObject, Membership, Origin, PodObject};
use crate::pool::Pool;
use crate::{Cluster, Diagnostic, Severity};

pub(super) struct Gangs<'a> {
    pub(super) catalog: &'a Catalog,
    pub(super) pool: &'a mut Pool,
    pub(super) report: &'a mut Report,
    /// The PodGroups, by name.
    pub(super) groups: Vec<Settled<GroupObject>>,
    /// The names of the groups that Jobs stand for. A PodGroup of that name is part of its Job.
    pub(super) taken: HashSet<Name>,
    /// Stored pods that an edited Job no longer has.
    pub(super) dropped: HashSet<Name>,
    pub(super) jobs: Vec<Job>,
    /// Groups that no PodGroup declares: lone pods and invalid Jobs.
    pub(super) made: Vec<PodGroup>,
    /// The position in `made` of each lone pod's group, and in `pods` of the pod.
    lone: Vec<[usize; 2]>,
    /// What each future pod's name begins with.
    pub(super) prefixes: HashSet<String>,
    pub(super) future_pods: u64,
    pods: Vec<Pod>,
    tallies: HashMap<Name, Tally>,
    /// How many pending pods are other schedulers', and the first by name.
    left: Option<(u64, Name)>,
}

impl<'a> Gangs<'a> {
    pub(super) fn new(
        groups: Vec<Settled<GroupObject>>,
        catalog: &'a Catalog,
        pool: &'a mut Pool,
        report: &'a mut Report,
    ) -> Self {
        let (taken, dropped, jobs, made, lone, prefixes, future_pods, pods, left) =
            Default::default();
        let tallies = HashMap::with_capacity(groups.len());
        Self {
            catalog,
            pool,
            report,
            groups,
            taken,
            dropped,
            jobs,
            made,
            lone,
            prefixes,
            future_pods,
            pods,
            tallies,
            left,
        }
    }

    /// Makes room for this many Jobs at once, since growing a table hashes every name again.
    pub(super) fn expect_jobs(&mut self, jobs: usize) {
        self.jobs.reserve_exact(jobs);
        self.prefixes.reserve(jobs);
        self.tallies.reserve(jobs);
    }

    pub(super) fn declared(&self, name: &str) -> Option<&Settled<GroupObject>> {
        let at = self.groups.binary_search_by(|group| group.origin.name.as_str().cmp(name)).ok()?;
        self.groups.get(at)
    }

    pub(super) fn leave_to_others(&mut self, name: &Name, pods: u64) {
        let (count, first) = self.left.take().unwrap_or((0, name.clone()));
        self.left = Some((count.saturating_add(pods), first.min(name.clone())));
    }

    pub(super) fn spoil(&mut self, group: Name, by: &Origin, fault: &Name) {
        let why = || format!("{} {}: {fault}", by.kind.as_str(), by.name).into();
        self.tallies.entry(group).or_default().spoiled.get_or_insert_with(why);
    }

    /// Adds a valid or bound pod whose spec is complete.
    pub(super) fn add_pod(&mut self, mut object: PodObject, fault: Option<Name>) {
        match mem::replace(&mut object.membership, Membership::Foreign) {
            Membership::Group(group) => {
                self.tallies.entry_ref(&group).or_default().count(&object);
                object.pod.group = Some(group);
            }
            _ if object.has_ended() => return,
            Membership::Alone(terms) => {
                let group = group_of_one(&object, *terms, self.catalog);
                self.lone.push([self.made.len(), self.pods.len()]);
                object.pod.group = Some(group.name.clone());
                self.made.push(block(group, fault.filter(|_| object.pod.node.is_none())));
            }
            Membership::Foreign if object.pod.node.is_none() => {
                if !object.pod.terminating {
                    self.leave_to_others(&object.pod.name, 1);
                }
                return;
            }
            Membership::Foreign => {}
        }
        self.pods.push(object.pod);
    }

    pub(super) fn finish(mut self, pods: Vec<Settled<PodObject>>, cluster: &mut Cluster) {
        self.pods.reserve_exact(pods.len());
        for Settled { origin, fault, mut body } in pods {
            if let (Some(fault), None, Membership::Group(group)) =
                (&fault, &body.pod.node, &body.membership)
            {
                self.spoil(group.clone(), &origin, fault);
                continue;
            }
            self.catalog.complete_spec(&mut body.pod.spec, &body.open, self.pool);
            self.add_pod(body, fault);
        }
        self.rename_lone_groups();
        self.check_task_minimums();
        for job in &mut self.jobs {
            let Some(tally) = self.tallies.get(&job.name) else { continue };
            tally.apply(&mut job.terms, job.tasks.iter().all(|task| task.depends_on.is_empty()));
        }
        let declared =
            self.groups.into_iter().filter(|group| !self.taken.contains(&group.origin.name));
        let complete = |Settled {
                            mut fault, body: GroupObject { mut group, class, .. }, ..
                        }: Settled<_>| {
            self.catalog.complete_terms(&mut group.terms, class.as_ref());
            if let Some(tally) = self.tallies.get(&group.name) {
                tally.apply(&mut group.terms, true);
                fault = fault
                    .or(tally.spoiled.clone().filter(|_| tally.members < group.min_member.max(1)));
            }
            block(group, fault)
        };
        cluster.groups = declared.map(complete).collect();
        cluster.groups.append(&mut self.made);
        if let (Some((count, first)), Purpose::Plan) = (self.left, self.report.purpose) {
            let message = match count {
                1 => format!("1 pending pod, {first}, is left to another scheduler"),
                _ => format!("{count} pending pods, such as {first}, are left to other schedulers"),
            };
            let warning = Diagnostic::general(Severity::Warning, "OtherScheduler", message);
            self.report.add(warning.with_fix("to plan them, give their schedulerName as ours"));
        }
        (cluster.jobs, cluster.pods) = (self.jobs, self.pods);
    }

    /// A lone pod gives way to any other group of its name, even one that pods only ask for.
    fn rename_lone_groups(&mut self) {
        for [group, pod] in mem::take(&mut self.lone) {
            let name = &self.made[group].name;
            if self.taken.contains(name)
                || self.tallies.contains_key(name)
                || self.declared(name).is_some()
            {
                let name = set_apart(name);
                (self.made[group].name, self.pods[pod].group) = (name.clone(), Some(name));
            }
        }
    }

    fn check_task_minimums(&mut self) {
        let with_tasks = self.groups.iter().filter(|group| {
            !group.body.group.min_task_member.is_empty() && !self.taken.contains(&group.origin.name)
        });
        let members = members_of(with_tasks.clone().map(|group| &group.origin.name), &self.pods);
        for group in with_tasks {
            let pods = members.get(&group.origin.name).into_iter().flatten().copied();
            for finding in check_members(&group.body.group, pods) {
                self.report.add(group.origin.translate(finding));
            }
        }
    }
}

/// The pods of each of some groups.
pub(super) fn members_of<'a>(
    groups: impl Iterator<Item = &'a Name>,
    pods: &'a [Pod],
) -> HashMap<&'a Name, Vec<&'a Pod>> {
    let mut members: HashMap<_, _> = groups.map(|name| (name, Vec::new())).collect();
    for pod in if members.is_empty() { &[] } else { pods } {
        if let Some(list) = pod.group.as_ref().and_then(|group| members.get_mut(group)) {
            list.push(pod);
        }
    }
    members
}

/// A name for the group of a lone pod that no PodGroup or Job can have.
pub(crate) fn set_apart(pod: &Name) -> Name {
    pod.replacen('/', "/pod/", 1).into()
}

pub(crate) fn group_of_one(object: &PodObject, terms: Terms, catalog: &Catalog) -> PodGroup {
    let mut group = PodGroup::new(&object.pod.name, 1);
    group.terms = terms;
    (group.terms.run_time, group.terms.started) = (object.deadline, object.started);
    catalog.complete_terms(&mut group.terms, None);
    group
}

/// An invalid group stays, so that its bound pods keep their queue, but without what may be wrong.
pub(crate) fn block(mut group: PodGroup, fault: Option<Name>) -> PodGroup {
    if let Some(fault) = fault {
        group.terms.blocker = Some(Blocker::Invalid(fault));
        (group.terms.min_resources, group.terms.topology) = (Resources::new(), None);
        (group.min_task_member, group.sub_groups) = Default::default();
    }
    group
}
