//! One scheduler with every feature on, under calls that no sane host would make.
//!
//! Events repeat, come out of order and name unknown objects; amounts are extreme and time runs
//! backwards. After each step the audit must pass, and at each cycle a scheduler restored from
//! the saved state must decide and explain alike.

mod objects;

use gangplank_allocate::{Config, Member, NodeFilter, Plan, Scheduler, Snapshot};
use gangplank_model::{Node, Time};
use gangplank_resource::{Amount, ResourceName};

use crate::harness::{Dice, Verdict, note};
use crate::host::{Call, outline};

/// Drives a scheduler until the dice say stop.
pub fn run(dice: &mut Dice) -> Verdict {
    let hooked = dice.one_in(4);
    let config = Config::default().preempt(true).reclaim(true);
    let scheduler = with_hooks(Scheduler::new(config), hooked);
    let mut run =
        Run { scheduler, hooked, now: Time::default(), plans: Vec::new(), calls: Vec::new() };
    note(&("hooks", hooked));
    dice.repeat(0..=120, |dice, _| {
        run.step(dice)?;
        ensure_eq!(run.scheduler.audit(), [""; 0], "failed the audit");
        Ok(())
    })?;
    run.cycle()
}

struct Run {
    scheduler: Scheduler,
    hooked: bool,
    now: Time,
    plans: Vec<Plan>,
    calls: Vec<Call>,
}

impl Run {
    fn step(&mut self, dice: &mut Dice) -> Verdict {
        match dice.below(20) {
            0..=3 => {
                let later = self.now + objects::duration(dice);
                let odd = [Time::default(), Time::MIN, Time::MAX];
                self.now = if dice.one_in(16) { dice.pick(&odd) } else { later };
                self.cycle()
            }
            4 => {
                self.reject(dice);
                Ok(())
            }
            5 => self.ask(dice),
            6 => {
                dice.any(self.calls.iter().rev()).cloned().map_or(Ok(()), |again| self.call(again))
            }
            _ => {
                let call = objects::call(dice, &self.scheduler.save().pods);
                self.call(call)
            }
        }
    }

    fn call(&mut self, call: Call) -> Verdict {
        note(&call);
        let before = self.scheduler.save();
        if let Err(error) = call.on(&mut self.scheduler) {
            ensure!(self.scheduler.save() == before, "a refused call left a trace: {error}");
        }
        self.calls.push(call);
        Ok(())
    }

    /// Rejects any plan, however old and however often.
    fn reject(&mut self, dice: &mut Dice) {
        let Some(plan) = dice.any(self.plans.iter().rev().take(3)) else { return };
        let group = dice.sometimes(2, objects::group_name);
        note(&("reject", &group, outline(plan)));
        match group {
            Some(group) => self.scheduler.reject_group(plan, &group),
            None => self.scheduler.reject(plan),
        }
    }

    fn ask(&mut self, dice: &mut Dice) -> Verdict {
        let before = self.scheduler.save();
        let (group, call) = (objects::group_name(dice), objects::call(dice, &before.pods));
        note(&("forecast and what if", &group, &call));
        drop((self.scheduler.forecast(&group), self.scheduler.status_changes()));
        let faults = self.scheduler.what_if(|imagined| {
            drop((call.on(imagined), imagined.cycle(self.now)));
            imagined.audit()
        });
        ensure_eq!(faults, [""; 0], "failed the audit in a what-if");
        ensure!(self.scheduler.save() == before, "a question left a trace");
        Ok(())
    }

    fn cycle(&mut self) -> Verdict {
        note(&("cycle", self.now));
        let saved = self.scheduler.save();
        let restored =
            Scheduler::restore(&saved).map_err(|error| format!("cannot restore: {error}"))?;
        same_state(&restored.save(), &saved)?;
        let mut restored = with_hooks(restored, self.hooked);
        let (plan, its_plan) = (self.scheduler.cycle(self.now), restored.cycle(self.now));
        note(&outline(&plan));
        ensure_eq!(outline(&plan), outline(&its_plan), "a restored scheduler decides otherwise");
        ensure_eq!(plan, its_plan, "a restored scheduler's plan differs");
        ensure_eq!(
            self.scheduler.waiting(),
            restored.waiting(),
            "a restored one explains otherwise"
        );
        ensure_eq!(self.scheduler.queues(), restored.queues(), "a restored one's queues differ");
        same_state(&restored.save(), &self.scheduler.save())?;
        for (start, bindings) in plan.starts() {
            let status = self.scheduler.group(&start.group).ok_or("started an unknown group")?;
            ensure!(status.placed >= status.min_member, "started part of a gang: {}", start.group);
            bindings.iter().try_for_each(|binding| self.has_room(&binding.pod, &binding.node))?;
        }
        self.plans.push(plan);
        Ok(())
    }

    /// Sums a node's pods in wide integers, which the scheduler's own sums could not fool.
    fn has_room(&self, pod: &str, node: &str) -> Verdict {
        let status = self.scheduler.node(node).ok_or("bound to an unknown node")?;
        let mut pods = self.scheduler.save().pods;
        pods.retain(|other| status.pods.contains(&other.name));
        let new = pods.iter().find(|other| other.name == pod).ok_or("lost a bound pod")?;
        for (resource, _) in new.spec.request.iter().filter(|(_, amount)| amount.units() > 0) {
            let used: u128 =
                pods.iter().map(|p| u128::from(p.spec.request.get(resource).units())).sum();
            let unnamed = if *resource == ResourceName::PODS { Amount::MAX } else { Amount::ZERO };
            let most = status.node.allocatable.named(resource).unwrap_or(unnamed).units();
            ensure!(used <= most.into(), "overcommitted a node: {node} in {resource}");
        }
        Ok(())
    }
}

/// Compares two saved states, and shows the first part in which they differ.
pub fn same_state(one: &Snapshot, other: &Snapshot) -> Verdict {
    if one == other {
        return Ok(());
    }
    let [one, other] = [one, other].map(|state| format!("{state:#?}"));
    let [one, other] = [&one, &other].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let at = one.iter().zip(&other).take_while(|(a, b)| a == b).count();
    let around = |lines: &[&str]| lines[at.saturating_sub(12)..lines.len().min(at + 8)].join(" ");
    let field = one[at].split([':', '(', '{']).next().unwrap_or_default();
    Err(format!("saved states differ in {field}:\n  {}\n  {}", around(&one), around(&other)))
}

fn with_hooks(mut scheduler: Scheduler, hooked: bool) -> Scheduler {
    if hooked {
        scheduler.add_filter(Seats(5));
        scheduler.add_preference(|_: Member<'_>, node: &Node| match node.name.as_str() {
            "n1" => i64::MAX,
            "n2" => i64::MIN,
            _ => 0,
        });
    }
    scheduler
}

/// Allows only so many pods of the task `t1` in the cluster.
struct Seats(i64);

impl NodeFilter for Seats {
    fn name(&self) -> &str {
        "seats"
    }

    fn allows(&self, pod: Member<'_>, _: &Node) -> bool {
        *pod.task != "t1" || self.0 > 0
    }

    fn placed(&mut self, pod: Member<'_>, _: &str) {
        self.0 -= i64::from(*pod.task == "t1");
    }

    fn released(&mut self, pod: Member<'_>, _: &str) {
        self.0 += i64::from(*pod.task == "t1");
    }
}
