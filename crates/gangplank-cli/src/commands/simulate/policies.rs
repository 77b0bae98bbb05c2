//! From flags to policies. A flag with several values gives every combination.

use std::str::FromStr;

use clap::ValueEnum;
use gangplank::{Config, Placement};
use gangplank_sim::Policy;

use crate::values::ReserveAfter;

const HEADING: &str = "Policies (give values as a,b to compare them)";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Rule {
    Pack,
    Spread,
    LeastStranded,
    /// The baseline of published results
    BestFit,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Durations {
    Hidden,
    Known,
}

/// A duration or `never`, with the text that it was given as.
#[derive(Clone)]
struct Period(ReserveAfter, String);

impl FromStr for Period {
    type Err = <ReserveAfter as FromStr>::Err;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self(text.parse()?, text.into()))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = HEADING)]
pub(super) struct Placements {
    /// Which of the fitting nodes a pod takes
    #[arg(long, value_enum, value_delimiter = ',', default_value = "pack")]
    placement: Vec<Rule>,
}

#[derive(clap::Args)]
#[command(next_help_heading = HEADING)]
pub(super) struct Scheduling {
    #[command(flatten)]
    placements: Placements,
    /// Reserve nodes for a job that has been blocked this long, or never
    #[arg(long, value_delimiter = ',', default_value = "30m", value_name = "DURATION")]
    reserve_after: Vec<Period>,
    /// Give up a reservation that has made no progress for this long, or never
    #[arg(long, value_delimiter = ',', value_name = "DURATION")]
    reservation_lapse: Vec<Period>,
    /// Whether the scheduler is told how long jobs will run, which lets them backfill
    #[arg(long, value_enum, value_delimiter = ',', default_value = "hidden")]
    durations: Vec<Durations>,
    /// Put all jobs in one queue, instead of in their own with equal weights
    #[arg(long)]
    one_queue: bool,
    /// Let a job evict jobs of lower priority in its queue
    #[arg(long)]
    preempt: bool,
    /// Let a queue within its share evict from queues above theirs
    #[arg(long)]
    reclaim: bool,
}

impl Placements {
    pub(super) fn policies(&self) -> Vec<Policy> {
        self.placement.iter().map(|&rule| policy(rule)).collect()
    }
}

fn policy(rule: Rule) -> Policy {
    let placement = match rule {
        Rule::Pack | Rule::BestFit => Placement::Pack,
        Rule::Spread => Placement::Spread,
        Rule::LeastStranded => Placement::LeastStranded,
    };
    let config = Config::default().placement(placement);
    Policy::new(spelling(&rule), config).best_fit(rule == Rule::BestFit)
}

fn spelling(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

impl Scheduling {
    pub(super) fn policies(&self) -> Vec<Policy> {
        let mut policies = self.placements.policies();
        let others = [self.reserve_after.len(), self.reservation_lapse.len(), self.durations.len()];
        let placement_tells_nothing = policies.len() == 1 && others.iter().any(|&count| count > 1);
        for policy in &mut policies {
            policy.config = policy.config.clone().preempt(self.preempt).reclaim(self.reclaim);
            policy.one_queue = self.one_queue;
            if placement_tells_nothing {
                policy.name = "".into();
            }
        }
        let policies = vary(policies, &self.reserve_after, |policy, Period(after, text)| {
            policy.config.reserve_after = after.0;
            format!("reserve {text}")
        });
        let policies = vary(policies, &self.reservation_lapse, |policy, Period(lapse, text)| {
            policy.config.reservation_lapse = lapse.0.unwrap_or(std::time::Duration::MAX);
            format!("lapse {text}")
        });
        vary(policies, &self.durations, |policy, durations| {
            policy.known_durations = *durations == Durations::Known;
            format!("durations {}", spelling(durations))
        })
    }
}

/// Each policy with each value. If there are several, the words that `set` returns join its name.
fn vary<T>(
    policies: Vec<Policy>,
    values: &[T],
    set: impl Fn(&mut Policy, &T) -> String,
) -> Vec<Policy> {
    if values.is_empty() {
        return policies;
    }
    let pairs = policies.iter().flat_map(|policy| values.iter().map(move |value| (policy, value)));
    let with_value = |(policy, value): (&Policy, &T)| {
        let mut policy = policy.clone();
        let words = set(&mut policy, value);
        if values.len() > 1 {
            policy.name = format!("{}, {words}", policy.name).trim_start_matches(", ").into();
        }
        policy
    };
    pairs.map(with_value).collect()
}
