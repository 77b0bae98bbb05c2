//! Every eviction is allowed, needed, and starts a gang.

use std::collections::BTreeSet;

use gangplank_allocate::{EvictionCause, Plan};
use gangplank_model::Pod;

use crate::harness::Verdict;
use crate::reference::{Deserved, World};

pub(crate) fn evictions(
    before: &World,
    plan: &Plan,
    after: &World,
    deserved: &Deserved,
    reserving: bool,
) -> Verdict {
    let (mut victims, mut claimants) = (Vec::new(), BTreeSet::new());
    for eviction in plan.evictions() {
        let victim = &before.pods[&eviction.victim.pod];
        let owner = before.gang_of(victim).ok_or("evicted a foreign pod")?;
        let Some(name) = &eviction.claimant else {
            let cancelled = owner.cancelled && eviction.cause == EvictionCause::Cancelled;
            ensure!(cancelled, "evicted for nobody: {}", victim.name);
            continue;
        };
        let claimant = &before.gangs[name];
        before.may_take(claimant, victim)?;
        ensure!(after.is_nominated(claimant), "evicted for a group that is not nominated: {name}");
        let preempts = owner.queue() == claimant.queue();
        let cause = if preempts { EvictionCause::Preempted } else { EvictionCause::Reclaimed };
        ensure_eq!(eviction.cause, cause, "evicted under the wrong rule");
        victims.push(victim);
        claimants.insert(name);
    }
    if victims.is_empty() {
        return Ok(());
    }
    // A victim's gang may have grown in the same cycle, so judge it with those pods in.
    let mut unharmed = after.clone();
    unharmed.budgets = before.budgets.clone();
    unharmed.pods.extend(victims.iter().map(|&pod| (pod.name.clone(), pod.clone())));
    unharmed.may_lose(&victims)?;

    // The rest needs the cluster as it was at the claimant's turn, which is known if it was alone.
    let name = claimants.first().unwrap();
    let mut placed = plan.bindings().iter().chain(plan.nominations()).chain(plan.withdrawn());
    if claimants.len() > 1 || placed.any(|binding| binding.group != **name) {
        return Ok(());
    }
    let claimant = &before.gangs[*name];
    let mut before = before.clone();
    for pod in before.pods.values_mut().filter(|pod| pod.group.as_ref() == Some(name)) {
        pod.nominated_node = None;
    }
    before.may_take_all(claimant, &victims, deserved)?;
    ensure!(before.starts_after(claimant, &victims, deserved), "evicted in vain: for {name}");
    // The reference knows no reservations, which can put free room out of reach.
    for unit in before.victim_units(&victims).into_iter().filter(|_| !reserving) {
        let rest: Vec<&Pod> = victims.iter().copied().filter(|pod| !unit.contains(pod)).collect();
        let enough = before.may_take_all(claimant, &rest, deserved).is_ok()
            && before.starts_after(claimant, &rest, deserved);
        ensure!(!enough, "evicted needlessly: {}", unit[0].name);
    }
    Ok(())
}
