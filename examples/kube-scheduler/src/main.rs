//! A Kubernetes gang scheduler: watches go in, one [`Scheduler`] decides, and writes go out.
//!
//! It stores nothing. After a restart, the API server's objects are all the state that it needs.

#![deny(clippy::expect_used, clippy::unwrap_used)]

mod mirror;
mod status;
mod watch;
mod writer;

use std::error::Error;
use std::num::NonZeroU16;
use std::time::{Duration, SystemTime};

use clap::Parser;
use gangplank::{Config, Scheduler};
use kube::Client;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{MissedTickBehavior, interval};

use crate::mirror::Mirror;
use crate::status::Reporter;
use crate::writer::Writer;

/// Schedules gangs in the cluster that KUBECONFIG names, or in the one that it runs in.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Take the pods with this `schedulerName`, and no others
    #[arg(long, default_value = "gangplank")]
    scheduler_name: String,
    /// Let a group evict groups of lower priority in its queue
    #[arg(long)]
    preempt: bool,
    /// Let a queue within its share evict from queues above theirs
    #[arg(long)]
    reclaim: bool,
    /// How many binds and evictions may be in flight
    #[arg(long, default_value = "32")]
    concurrency: NonZeroU16,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { scheduler_name, preempt, reclaim, concurrency } = Arguments::parse();
    let mut connection = kube::Config::infer().await?;
    // The client would retry an eviction for minutes, as a spent disruption budget answers 429.
    connection.default_retry = false;
    let client = Client::try_from(connection)?;

    let mut scheduler = Scheduler::new(Config::default().preempt(preempt).reclaim(reclaim));
    let mut mirror = Mirror::new(&client, &scheduler_name);
    let mut writer = Writer::new(&client, concurrency);
    let mut reporter = Reporter::new(&client, &scheduler_name);
    let mut second = interval(Duration::from_secs(1));
    second.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut terminate = signal(SignalKind::terminate())?;

    loop {
        let mut report = false;
        tokio::select! {
            () = mirror.receive() => {}
            Some((pod, event)) = writer.next_failure() => {
                scheduler.report(&pod.pod, pod.incarnation, event);
                // What the watch said of the pod in the meantime outranks the failure.
                mirror.pods.touch(pod.pod);
            }
            _ = second.tick() => report = true,
            _ = terminate.recv() => return Ok(()),
        }
        // Half a list would show occupied nodes as empty, and limited queues as missing.
        if !mirror.is_complete() {
            continue;
        }
        mirror.feed(&mut scheduler);
        writer.carry_out(&scheduler.cycle(SystemTime::now().into()), &mirror.pods);
        if report {
            reporter.report(&mut scheduler, &mirror);
        }
    }
}
