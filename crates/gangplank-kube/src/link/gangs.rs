//! Puts every pod in its group, and gives each group what only its pods can tell.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use gangplank_model::{Blocker, Job, Name, Pod, PodGroup, PodPhase, PodSpec, Terms, Time};
use gangplank_resource::Resources;
use gangplank_validate::check_members;
use hashbrown::{HashMap, HashSet};

use super::catalog::Catalog;
use super::report::{Purpose, Report, Settled};
use crate::object::{GroupObject, Membership, Origin, PodObject, Template};
use crate::pool::Pool;
use crate::{Cluster, Diagnostic, Severity};

/// The most pods that all the Jobs of an input may have yet to create. One that is in no
/// group counts as ten.
pub const MAX_FUTURE_PODS: u64 = 2_000_000;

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
    prefixes: HashSet<String>,
    future_pods: u64,
    pods: Vec<Pod>,
    tallies: HashMap<Name, Tally>,
    /// How many pending pods are other schedulers', and the first by name.
    left: Option<(u64, Name)>,
}

/// What a group's pods say about it.
#[derive(Default)]
struct Tally {
    members: u32,
    /// Why a member was set aside.
    spoiled: Option<Name>,
    longest_deadline: Option<Duration>,
    lacks_deadline: bool,
    starts: Option<[Time; 2]>,
}

impl Tally {
    fn count(&mut self, object: &PodObject) {
        self.members = self.members.saturating_add((object.pod.phase != PodPhase::Failed).into());
        if !object.has_ended() {
            self.longest_deadline = self.longest_deadline.max(object.deadline);
            self.lacks_deadline |= object.deadline.is_none();
        }
        if let Some(time) = object.started.filter(|_| !object.has_ended()) {
            let [first, last] = self.starts.unwrap_or([time; 2]);
            self.starts = Some([first.min(time), last.max(time)]);
        }
    }

    /// An estimate counts from the first pod's start, and deadlines from the last one's.
    fn apply(&self, terms: &mut Terms, in_one_stage: bool) {
        let deadline = self.longest_deadline.filter(|_| in_one_stage && !self.lacks_deadline);
        let by_deadline =
            deadline.is_some() && terms.run_time.is_none_or(|time| Some(time) > deadline);
        terms.started =
            self.starts.map(|starts| starts[usize::from(by_deadline)]).or(terms.started);
        if by_deadline {
            terms.run_time = deadline;
        }
    }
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

    /// Sets names aside for a Job's future pods, given as prefixes and counts, or gives the error
    /// that sets the Job aside.
    pub(super) fn reserve<'p>(
        &mut self,
        job: &Origin,
        batches: impl Iterator<Item = (&'p str, u32)> + Clone,
    ) -> Result<(), Name> {
        let batches = batches.filter(|&(_, count)| count > 0);
        if let Some((prefix, _)) =
            batches.clone().find(|&(prefix, _)| self.prefixes.contains(prefix))
        {
            return Err(self.name_taken(job, &format!("{prefix}0")));
        }
        let counts = batches.clone().map(|(_, count)| u64::from(count));
        let total = counts.fold(self.future_pods, u64::saturating_add);
        if total > MAX_FUTURE_PODS {
            let message = format!(
                "with it, Jobs pass the limit of {MAX_FUTURE_PODS} pods to create, \
                 of which one in no group counts as ten"
            );
            let error = job.diagnostic(Severity::Error, "LimitExceeded", "spec", message);
            return Err(self.report.refuse(error.with_fix("ask for fewer pods")));
        }
        self.future_pods = total;
        self.prefixes.extend(batches.map(|(prefix, _)| prefix.into()));
        Ok(())
    }

    pub(super) fn name_taken(&mut self, job: &Origin, pod: &str) -> Name {
        let message = format!("its pod {} would have the name of another group's", Name::from(pod));
        let error = job.diagnostic(Severity::Error, "NameTaken", "metadata.name", message);
        self.report.refuse(error.with_fix("rename one of them"))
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

/// A pod that a controller has yet to create, with a spec that is already complete.
pub(super) fn future_pod(
    name: Name,
    index: u32,
    spec: Arc<PodSpec>,
    template: &Template,
    membership: Membership,
) -> PodObject {
    let pod = Pod::new(name, spec).index(index).phase(template.phase());
    PodObject {
        pod,
        open: Default::default(),
        membership,
        owner: None,
        started: None,
        deadline: template.deadline,
    }
}

/// The positions and indexes of the pods whose names are `prefix` and an index.
pub(super) fn named_after(prefix: &str, pods: &[Settled<PodObject>]) -> Vec<(usize, u32)> {
    let bound = |digit: &str| {
        pods.partition_point(|pod| match pod.origin.name.strip_prefix(prefix) {
            Some(rest) => rest < digit,
            None => *pod.origin.name < *prefix,
        })
    };
    let index = |at: usize| {
        let digits = pods[at].origin.name.strip_prefix(prefix)?;
        Some((at, digits.parse().ok().filter(|_| digits == "0" || !digits.starts_with('0'))?))
    };
    // The colon follows the digits in ASCII.
    (bound("0")..bound(":")).filter_map(index).collect()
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
