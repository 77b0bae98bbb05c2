//! Nothing waits that could start, and what is said about each wait is true.

use std::sync::Arc;

use gangplank_allocate::{Reason, ReasonCode, Scheduler, Waiting};
use gangplank_model::{Name, Pod, Queue};

use crate::harness::Verdict;
use crate::reference::{Gang, Scope, Vector, World, is_waiting, may_use, request_of};

pub(crate) fn waits(world: &World, scheduler: &Scheduler) -> Verdict {
    let all = scheduler.waiting();
    let reserving = all.iter().any(|waiting| waiting.reservation.is_some());
    // How nominated pods count toward others' affinity and spread is left open.
    let has_rules = world.pods.values().any(|pod| pod.spec.pod_rules.is_some());
    let decidable = !(reserving || has_rules && world.has_nominations());
    let released = world.released();
    for gang in world.gangs.values().filter(|gang| !gang.cancelled) {
        let (name, waiting) = (gang.name(), all.iter().find(|w| w.group == *gang.name()));
        ensure_eq!(waiting.is_none(), world.is_running(gang), "the list of waiting groups: {name}");
        let Some(waiting) = waiting else {
            let grows = |pods: &Vec<&Pod>| {
                world.quota_allows(gang, request_of(pods.iter().copied()))
                    && world.can_place(pods, Scope::ALL)
            };
            ensure!(!decidable || !world.extras(gang).iter().any(grows), "left room idle: {name}");
            continue;
        };
        let has = |code| waiting.reasons.iter().any(|reason| reason.code() == code);
        ensure!(!waiting.reasons.is_empty(), "waits for no reason: {name}");
        ensure!(!has(ReasonCode::SearchLimit), "gave up on a small input: {name}");
        ensure!(!has(ReasonCode::AwaitingCycle), "ended the cycle early: {name}");
        ensure_eq!(
            has(ReasonCode::WaitingForRelease),
            world.is_nominated(gang),
            "nominated: {name}"
        );
        if world.is_nominated(gang) {
            ensure!(!waiting.never_fits, "a nominated group never fits: {name}");
            continue;
        }
        never_fits(world, gang, waiting)?;
        if decidable {
            ensure!(!world.can_start(gang), "refused a gang that fits: {waiting}");
            ensure!(
                released.pods.len() == world.pods.len() || !released.can_start(gang),
                "did not nominate a gang that will fit: {waiting}"
            );
            if let [members] = &world.minimums(gang)[..] {
                Figures { world, gang, members, need: request_of(members.iter().copied()) }
                    .check(waiting)?;
            }
        }
    }
    Ok(())
}

fn never_fits(world: &World, gang: &Gang, waiting: &Waiting) -> Verdict {
    let own = |pod: &Pod| pod.group.as_ref() == Some(gang.name());
    let mut alone = world.without(|pod| !own(pod) && (pod.group.is_some() || pod.terminating));
    for node in alone.nodes.values_mut().map(Arc::make_mut) {
        (node.ready, node.cordoned) = (true, false);
    }
    for queue in alone.queues.values_mut().map(Arc::make_mut) {
        (queue.open, queue.max_running_groups) = (true, None);
    }
    if !alone.queue_is_usable(gang) {
        return Ok(());
    }
    let fits = alone.can_start(gang);
    ensure!(!(fits && waiting.never_fits), "said that it never fits, but it can: {waiting}");
    // It may err toward false where pods that come and go could decide.
    let untouched = world.pods_of(gang).all(is_waiting);
    let rules = || world.pods_of(gang).filter_map(|pod| pod.spec.pod_rules.as_deref());
    let in_flux = world.gangs.len() > 1 || world.pods.values().any(|pod| pod.terminating);
    let leans_on_others =
        rules().any(|rules| !rules.affinity.is_empty() || (in_flux && !rules.spread.is_empty()));
    // Guarantees are taken as they are now scaled, which may be less than with every node back.
    let rescaled =
        world.queues.values().any(|queue| world.guarantee(queue) != alone.guarantee(queue));
    let certain = untouched && !rescaled && !world.nodes.is_empty() && !leans_on_others;
    ensure!(fits || waiting.never_fits || !certain, "missed that it never fits: {waiting}");
    Ok(())
}

/// A waiting gang that has only one choice of members, so that every figure is determined.
struct Figures<'a> {
    world: &'a World,
    gang: &'a Gang,
    members: &'a [&'a Pod],
    need: Vector,
}

impl Figures<'_> {
    fn check(&self, waiting: &Waiting) -> Verdict {
        for reason in &waiting.reasons {
            ensure!(
                self.is_true(reason),
                "a false {}: {waiting} {reason:?}",
                reason.code().as_str()
            );
        }
        if !self.world.queue_is_usable(self.gang) {
            return Ok(());
        }
        let lineage = || self.world.lineage(self.gang.queue());
        let capped = |queue: &Queue| self.world.over_capability(queue, self.need) != Vector::ZERO;
        let homeless = self.members.iter().any(|pod| self.has_no_node(pod));
        let short = !homeless && self.shortfall(self.members) != Vector::ZERO;
        let limited = lineage().any(|queue| self.world.at_group_limit(self.gang, queue));
        for (code, applies) in [
            (ReasonCode::QueueCapability, lineage().any(capped)),
            (ReasonCode::QueueGroupLimit, limited),
            (ReasonCode::NoMatchingNodes, homeless),
            (ReasonCode::InsufficientResources, short),
        ] {
            let listed = waiting.reasons.iter().any(|reason| reason.code() == code);
            ensure!(listed || !applies, "left out {}: {waiting}", code.as_str());
        }
        Ok(())
    }

    fn is_true(&self, reason: &Reason) -> bool {
        let Self { world, gang, members, need } = *self;
        let stated = reason.shortfall().map(Vector::of).unwrap_or_default();
        let above = |name: &Name| world.lineage(gang.queue()).find(|queue| queue.name == *name);
        let fits = |scope| world.can_place(members, scope);
        match reason {
            Reason::QueueNotFound { queue, .. } => !world.queues.contains_key(queue),
            Reason::QueueNotLeaf { queue, .. } => world.children(&world.queues[queue]).count() > 0,
            Reason::QueueClosed { queue, .. } => above(queue).is_some_and(|queue| !queue.open),
            Reason::QueueGroupLimit { queue, .. } => {
                above(queue).is_some_and(|queue| world.at_group_limit(gang, queue))
            }
            Reason::QueueCapability { queue, .. } => {
                stated != Vector::ZERO
                    && above(queue)
                        .is_some_and(|queue| world.over_capability(queue, need) == stated)
            }
            Reason::GuaranteedToOthers { .. } => {
                let kept = world.kept_by_guarantees(gang, need);
                !world.queue_is_usable(gang) || (stated != Vector::ZERO && kept == stated)
            }
            Reason::NoMatchingNodes { task, .. } => {
                members.iter().any(|pod| pod.task == *task && self.has_no_node(pod))
            }
            Reason::InsufficientResources { .. } => {
                stated != Vector::ZERO && self.is_short_by(stated)
            }
            Reason::Fragmented { .. } => {
                self.shortfall(members) == Vector::ZERO && !fits(Scope::RESOURCES)
            }
            Reason::PlacementRules { .. } => {
                world.pods.values().any(|pod| pod.spec.pod_rules.is_some()) && !fits(Scope::ALL)
            }
            Reason::Topology { topology, .. } => topology.required && !fits(Scope::ALL),
            _ => false,
        }
    }

    fn has_no_node(&self, pod: &Pod) -> bool {
        !self.world.nodes.values().any(|node| may_use(pod, node))
    }

    /// What some pods need beyond the free sum of the nodes that any of them may use.
    fn shortfall(&self, pods: &[&Pod]) -> Vector {
        let usable =
            self.world.nodes.values().filter(|node| pods.iter().any(|pod| may_use(pod, node)));
        request_of(pods.iter().copied()) - usable.map(|node| self.world.free_on(node)).sum()
    }

    /// Whether each amount is the shortfall of some of the tasks, and none hides the whole gang's.
    fn is_short_by(&self, stated: Vector) -> bool {
        let tasks: Vec<_> = self.members.chunk_by(|a, b| a.task == b.task).collect();
        let of_subset = |subset: u32| {
            let chosen = tasks.iter().enumerate().filter(|(at, _)| subset >> at & 1 == 1);
            self.shortfall(&chosen.flat_map(|(_, pods)| pods.iter().copied()).collect::<Vec<_>>())
        };
        let all: Vec<_> = (1..1 << tasks.len()).map(of_subset).collect();
        let homeless = self.members.iter().any(|pod| self.has_no_node(pod));
        (homeless || self.shortfall(self.members).fits_in(stated))
            && stated.asked().all(|at| all.iter().any(|short| short.0[at] == stated.0[at]))
    }
}
