//! Pods that a Job's controller has yet to create: their names, and the limit on their number.

use std::sync::Arc;

use gangplank_model::{Name, Pod, PodSpec};

use super::gangs::Gangs;
use super::report::Settled;
use crate::Severity;
use crate::object::{Membership, Origin, PodObject, Template};

/// The most pods that all the Jobs of an input may have yet to create. One that is in no
/// group counts as ten.
pub const MAX_FUTURE_PODS: u64 = 2_000_000;

impl Gangs<'_> {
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
