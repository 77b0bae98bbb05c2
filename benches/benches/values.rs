//! Quantities, resource arithmetic and validation.
#![allow(missing_docs)]

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use gangplank::validate::{check_queue_tree, resolve_job};
use gangplank::{Job, Quantity, Resources, Task};
use gangplank_benches::workload::QUEUE_TREE;

fn quantities(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("quantity");
    for text in ["8", "250m", "1.5Gi", "12e6", "9223372036854775807"] {
        group.bench_function(format!("parse/{text}"), |b| {
            b.iter(|| black_box(text).parse::<Quantity>())
        });
    }
    let quantity: Quantity = "1.5Gi".parse().unwrap();
    group.bench_function("print", |b| b.iter(|| black_box(quantity).to_string()));
}

fn arithmetic(criterion: &mut Criterion) {
    let text = "cpu=96,memory=1000Gi,nvidia.com/gpu=8,pods=110";
    let node: Resources = text.parse().unwrap();
    let pod: Resources = "cpu=8,memory=64Gi,nvidia.com/gpu=1".parse().unwrap();
    let mut group = criterion.benchmark_group("resources");
    group.bench_function("parse", |b| b.iter(|| black_box(text).parse::<Resources>()));
    group.bench_function("add", |b| b.iter(|| black_box(&node) + black_box(&pod)));
    group.bench_function("subtract", |b| b.iter(|| black_box(&node) - black_box(&pod)));
    group.bench_function("how-many-fit", |b| b.iter(|| black_box(&node).how_many_fit(&pod)));
    group.bench_function("dominant-share", |b| b.iter(|| black_box(&pod).dominant_share(&node)));
}

fn validation(criterion: &mut Criterion) {
    let task = |name, replicas| Task::new(name, replicas, "cpu=8,memory=64Gi".parse().unwrap());
    let sound = Job::new("train")
        .task(task("server", 2))
        .task(task("worker", 64).min_available(32))
        .task(task("launcher", 1).depends_on("worker"));
    let faulty = sound.clone().min_available(100).task(task("worker", 1).depends_on("nothing"));
    let queues = QUEUE_TREE.build(1, 1).queues;
    let mut group = criterion.benchmark_group("validate");
    group.bench_function("sound-job", |b| b.iter(|| resolve_job(black_box(&sound))));
    group.bench_function("faulty-job", |b| b.iter(|| resolve_job(black_box(&faulty))));
    group.bench_function("queue-tree", |b| b.iter(|| check_queue_tree(black_box(&queues))));
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    targets = quantities, arithmetic, validation
}
criterion_main!(benches);
