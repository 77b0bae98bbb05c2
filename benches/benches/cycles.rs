//! Scheduling cycles. Set `GANGPLANK_BENCH_LARGE` to add 100,000 nodes and ten million jobs.
#![allow(missing_docs)]

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use gangplank::Placement;
use gangplank_benches::workload::{ADVERSARIAL, BACKLOG, FRACTIONS, PRESETS, QUEUE_TREE, planted};
use gangplank_benches::{Churn, Cluster, NOW, Steady, timed};

const SEED: u64 = 1;

fn large() -> bool {
    std::env::var_os("GANGPLANK_BENCH_LARGE").is_some()
}

fn sizes() -> impl Iterator<Item = usize> {
    [1000, 10_000].into_iter().chain(large().then_some(100_000))
}

/// Benchmarks a run that times itself. Its input is built only if the filter selects it.
fn bench<Input>(
    criterion: &mut Criterion,
    (group, name): (&str, &str),
    build: impl FnOnce() -> Input,
    run: impl Fn(&mut Input) -> Duration,
) {
    let mut input = LazyCell::new(build);
    criterion.benchmark_group(group).sampling_mode(SamplingMode::Flat).bench_function(name, |b| {
        let input = &mut *input;
        b.iter_custom(|turns| (0..turns).map(|_| run(input)).sum());
    });
}

fn cold(cluster: &mut Cluster) -> Duration {
    cluster.cold_cycle().unwrap().total()
}

fn presets(criterion: &mut Criterion) {
    for preset in PRESETS.map(|(preset, _)| preset).into_iter().chain([QUEUE_TREE]) {
        for nodes in sizes() {
            let (name, build) = (format!("{}/{nodes}", preset.name), || preset.build(nodes, SEED));
            bench(criterion, ("floor", &name), build, |cluster| cluster.floor());
            bench(criterion, ("cold", &name), build, cold);
        }
    }
}

fn placements(criterion: &mut Criterion) {
    for placement in [Placement::Pack, Placement::Spread, Placement::LeastStranded] {
        let build = || {
            let mut cluster = FRACTIONS.build(1000, SEED);
            cluster.config.placement = placement;
            cluster
        };
        bench(criterion, ("placement", &format!("{placement:?}")), build, cold);
    }
}

fn warm(criterion: &mut Criterion) {
    for nodes in [100].into_iter().chain(sizes()) {
        let mut cold = LazyCell::new(|| BACKLOG.build(nodes, SEED).cold_cycle().unwrap());
        criterion.bench_function(&format!("unchanged/backlog/{nodes}"), |b| {
            let scheduler = &mut cold.scheduler;
            b.iter(|| scheduler.cycle(NOW));
        });
    }
    for nodes in sizes() {
        let build = || Steady::new(&BACKLOG.build(nodes, SEED), Duration::ZERO, SEED).unwrap();
        let name = format!("backlog/{nodes}");
        bench(criterion, ("steady", &name), build, |steady| steady.step().unwrap());
    }
    let build = || BACKLOG.build(10_000, SEED).cold_cycle().unwrap();
    bench(criterion, ("explain", "backlog/10000"), build, |cold| {
        timed(|| cold.scheduler.explain(&cold.waiting[cold.waiting.len() / 2].group)).1
    });
    for jobs in [0, 200_000].into_iter().chain(large().then_some(10_000_000)) {
        let build = || {
            let mut churn = Churn::new().unwrap();
            churn.pass(jobs).unwrap();
            churn
        };
        bench(criterion, ("churn", &jobs.to_string()), build, |churn| churn.pass(1).unwrap());
    }
}

fn adversarial(criterion: &mut Criterion) {
    for (input, full) in ADVERSARIAL {
        for size in [full / 4, full] {
            let name = format!("{}/{size}", input.name);
            bench(criterion, ("adversarial", &name), || input.build(size, SEED), cold);
        }
    }
    let build = || (0..8).map(planted).collect::<Vec<_>>();
    bench(criterion, ("adversarial", "planted/8"), build, |all| all.iter_mut().map(cold).sum());
}

#[cfg(feature = "peer")]
fn peer(criterion: &mut Criterion) {
    use gangplank_benches::workload::{UNIFORM, UNIQUE};

    for preset in [UNIFORM, UNIQUE] {
        let (name, build) = (format!("{}/10000", preset.name), || preset.build(10_000, SEED));
        let theirs = |cluster: &mut Cluster| gangplank_benches::peer::first_cycle(cluster).1;
        bench(criterion, ("first-cycle/forge", &name), build, theirs);
        let ours = |cluster: &mut Cluster| cluster.cold_cycle().unwrap().steps[1];
        bench(criterion, ("first-cycle/gangplank", &name), build, ours);
    }
}

#[cfg(not(feature = "peer"))]
fn peer(_: &mut Criterion) {}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = presets, placements, warm, adversarial, peer
}
criterion_main!(benches);
