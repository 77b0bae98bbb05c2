//! A plan breaks no limit and no rule, and leaves no gang in part.

use gangplank_allocate::{Binding, Plan};
use gangplank_model::{Name, Pod};

use crate::harness::Verdict;
use crate::reference::{Gang, Scope, Vector, World, holds, request_of};

pub(crate) fn plan(before: &World, plan: &Plan, after: &World) -> Verdict {
    let runs = plan.bindings().chunk_by(|a, b| a.group == b.group).count();
    ensure_eq!(plan.starts().count(), runs, "starts do not match bindings");
    let mut started = Vec::new();
    for (start, bindings) in plan.starts() {
        let own = bindings.iter().all(|binding| binding.group == start.group);
        ensure!(own && !started.contains(&&start.group), "bindings are not by group");
        started.push(&start.group);
        binds_whole(after, &after.gangs[&start.group], bindings)?;
    }
    // Evicted and nominated pods join the counts in mid-cycle, at a moment that a plan does not
    // tell.
    let settled = !before.has_nominations() && !after.has_nominations();
    let placement: Vec<_> =
        plan.bindings().iter().map(|b| (&before.pods[&b.pod], &b.node)).collect();
    let mut judge = before.without_nominations();
    for eviction in plan.evictions() {
        judge.pods.entry(eviction.victim.pod.clone()).and_modify(|pod| pod.terminating = true);
    }
    ensure!(judge.accepts(&placement, Scope::RESOURCES), "bound to a node that cannot take it");
    ensure!(judge.accepts(&placement, Scope { ordered: settled, ..Scope::ALL }), "broke a rule");
    if settled && plan.starts().count() == 1 {
        let on_open_nodes = placement.iter().filter(|(_, node)| !before.nodes[*node].cordoned);
        let need = request_of(on_open_nodes.map(|&(pod, _)| pod));
        let gang = &before.gangs[&plan.bindings()[0].group];
        ensure_eq!(before.kept_by_guarantees(gang, need), Vector::ZERO, "took a guarantee");
    }
    let released = after.released();
    after.gangs.values().try_for_each(|gang| nominates_whole(&released, gang))?;
    within_queues(before, plan, after)
}

fn binds_whole(after: &World, gang: &Gang, bindings: &[Binding]) -> Verdict {
    let pods: Vec<_> = bindings.iter().map(|binding| &after.pods[&binding.pod]).collect();
    ensure!(after.is_running(gang), "started part of a gang: {}", gang.name());
    ensure!(gang.keeps_whole(&pods, &after.counted(gang)), "started part of a sub-group");
    ensure!(after.queue_is_usable(gang), "started in a queue that takes none: {}", gang.name());
    let told: Vec<_> = bindings.iter().map(|binding| (&binding.task, binding.index)).collect();
    let known: Vec<_> = pods.iter().map(|pod| (&pod.task, pod.index)).collect();
    ensure!(told == known && told.is_sorted(), "bindings are not by task and index: {told:?}");
    Ok(())
}

fn nominates_whole(released: &World, gang: &Gang) -> Verdict {
    let promised: Vec<(&Pod, &Name)> = released
        .pods_of(gang)
        .filter_map(|pod| Some((pod, pod.nominated_node.as_ref()?)))
        .collect();
    if promised.is_empty() {
        return Ok(());
    }
    let pods: Vec<_> = promised.iter().map(|&(pod, _)| pod).collect();
    let name = gang.name();
    ensure!(gang.is_met_by(&[released.counted(gang), pods].concat()), "nominated in part: {name}");
    let scope = Scope { ordered: false, ..Scope::ALL };
    ensure!(released.accepts(&promised, scope), "kept a nomination that cannot succeed: {name}");
    Ok(())
}

fn within_queues(before: &World, plan: &Plan, after: &World) -> Verdict {
    let (now, later) = (after.without_nominations(), after.released());
    for queue in after.queues.values() {
        let among =
            |list: &[Binding], pod: &Pod| list.iter().any(|binding| binding.pod == pod.name);
        let bound = after.sum_in(queue, |pod| among(plan.bindings(), pod));
        let promised = after.sum_in(queue, |pod| among(plan.nominations(), pod));
        for (world, added) in [(&now, bound), (&later, bound + promised)] {
            let excess =
                queue.capability.excess(&world.held(queue).only_those_in(added).resources());
            ensure!(excess.is_empty(), "passed a capability: {} by {excess}", queue.name);
        }
        let idle_before =
            |gang: &&Gang| !before.is_active(gang) && !before.pods_of(gang).any(holds);
        let joined = after.gangs_in(queue).filter(idle_before).any(|gang| after.is_active(gang));
        let most = queue.max_running_groups.unwrap_or(u32::MAX);
        ensure!(
            !joined || later.active_groups(queue).max(now.active_groups(queue)) <= most,
            "passed a group limit: {}",
            queue.name
        );
    }
    Ok(())
}
