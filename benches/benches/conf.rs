//! What every job pays for its configuration: loading, copying, look-ups and `job.xml`.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use howdah_conf::{Configuration, Environment};

fn load(criterion: &mut Criterion) {
    let site = tempfile::tempdir().unwrap();
    for name in ["core", "mapred", "yarn", "hdfs"] {
        let property = |number| {
            format!(
                "  <property>\n    <name>{name}.key.{number}</name>\n    <value>{number}</value>\n  </property>\n"
            )
        };
        let xml = format!(
            "<configuration>\n{}</configuration>\n",
            (0..100).map(property).collect::<String>()
        );
        std::fs::write(site.path().join(format!("{name}-site.xml")), xml).unwrap();
    }
    let environment = Environment::new().with_var("HADOOP_CONF_DIR", site.path().to_str().unwrap());
    let conf = Configuration::with_defaults();
    let mut group = criterion.benchmark_group("conf/load");
    group.bench_function("defaults", |bencher| {
        bencher.iter(Configuration::with_defaults)
    });
    group.bench_function("defaults and 400 site properties", |bencher| {
        bencher.iter(|| Configuration::load(&environment).unwrap())
    });
    group.bench_function("clone", |bencher| bencher.iter(|| conf.clone()));
    group.bench_function("clone and set", |bencher| {
        bencher.iter(|| black_box(conf.clone()).set("mapreduce.task.partition", 7))
    });
}

fn look_up(criterion: &mut Criterion) {
    let conf = Configuration::with_defaults();
    let mut group = criterion.benchmark_group("conf/get");
    for (name, key) in [
        ("plain", "fs.defaultFS"),
        ("unset", "no.such.key"),
        ("deprecated", "fs.default.name"),
        ("two variables", "mapreduce.cluster.local.dir"),
    ] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| conf.get(black_box(key)).unwrap())
        });
    }
    group.bench_function("number", |bencher| {
        bencher.iter(|| conf.get_i32(black_box("mapreduce.job.reduces"), 0).unwrap())
    });
}

fn job_xml(criterion: &mut Criterion) {
    let conf = Configuration::with_defaults();
    let mut xml = Vec::new();
    conf.write_xml(&mut xml).unwrap();
    let mut group = criterion.benchmark_group("conf/job.xml");
    group.bench_function("write", |bencher| {
        bencher.iter(|| conf.write_xml(black_box(&mut Vec::new())).unwrap())
    });
    group.bench_function("read", |bencher| {
        bencher.iter(|| Configuration::from_xml("job.xml", &xml).unwrap())
    });
}

criterion_group! {
    name = benches;
    config = howdah_benches::criterion!();
    targets = load, look_up, job_xml
}
criterion_main!(benches);
