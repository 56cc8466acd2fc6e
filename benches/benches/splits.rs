//! The split hot path: plan, sort, write and mapped read, from a thousand to ten million splits.

use std::hint::black_box;

use criterion::{
    BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use howdah_conf::Configuration;
use howdah_fs::{FileSystemRegistry, FileSystems, Path};
use howdah_security::User;
use howdah_splits::{Planner, SplitFile, SplitPlan};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

const FILES: u64 = 1000;
const BLOCK_SIZE: u64 = 32 << 20;

/// Sparse files that give `splits` splits. Each ends in a short one, so that there is something to sort.
fn write_input(directory: &std::path::Path, splits: u64, rng: &mut SmallRng) {
    std::fs::create_dir_all(directory).unwrap();
    for index in 0..FILES {
        let file = std::fs::File::create(directory.join(format!("part-{index:05}"))).unwrap();
        file.set_len(splits / FILES * BLOCK_SIZE - rng.random_range(0..BLOCK_SIZE / 2))
            .unwrap();
    }
}

/// The same splits as HDFS would place them, so that no two neighbours can share an entry.
fn on_many_hosts(plan: &SplitPlan) -> SplitPlan {
    let hosts = Vec::from_iter((0..100).map(|host| format!("node{host}")));
    let mut placed = SplitPlan::new(plan.api());
    for ((split, _), replicas) in plan.iter().zip(hosts.windows(3).cycle()) {
        placed.push(split, replicas);
    }
    placed
}

fn hot_path(criterion: &mut Criterion) {
    let conf = Configuration::new();
    let file_systems = FileSystems::new(
        FileSystemRegistry::default(),
        conf.clone(),
        User::remote("bench").unwrap(),
    );
    let local = file_systems.local().unwrap();
    let mut rng = SmallRng::seed_from_u64(0);
    let mut group = criterion.benchmark_group("splits");
    group.sampling_mode(SamplingMode::Flat);

    for splits in [1_000, 10_000, 100_000, 1_000_000, 10_000_000] {
        let scratch = tempfile::tempdir().unwrap();
        write_input(&scratch.path().join("in"), splits, &mut rng);
        let [input, staging] =
            ["in", "staging"].map(|name| Path::from_local(scratch.path().join(name)).unwrap());
        let planner = Planner::new(&conf, &file_systems).inputs(vec![input]);
        let mut plan = planner.plan().unwrap();
        assert_eq!(plan.len() as u64, splits);
        let id = |step| BenchmarkId::new(step, splits);

        group.throughput(Throughput::Elements(splits));
        group.bench_function(id("plan"), |bencher| {
            bencher.iter(|| planner.plan().unwrap())
        });
        for (step, plan) in [
            ("sort", &plan),
            ("sort on many hosts", &on_many_hosts(&plan)),
        ] {
            group.bench_function(id(step), |bencher| {
                bencher.iter_batched_ref(
                    || plan.clone(),
                    |plan| plan.sort(),
                    BatchSize::PerIteration,
                )
            });
        }
        plan.write(&*local, &staging, &conf).unwrap();
        group.bench_function(id("write"), |bencher| {
            bencher.iter(|| plan.write(&*local, &staging, &conf).unwrap())
        });
        group.bench_function(id("open"), |bencher| {
            bencher.iter(|| SplitFile::open(&*local, &staging).unwrap())
        });

        let file = SplitFile::open(&*local, &staging).unwrap();
        group.throughput(Throughput::Elements(1));
        group.bench_function(id("read one at random"), |bencher| {
            bencher.iter(|| {
                file.get(black_box(rng.random_range(0..file.len())))
                    .unwrap()
            })
        });
    }
}

criterion_group! { name = benches; config = howdah_benches::criterion!(); targets = hot_path }
criterion_main!(benches);
