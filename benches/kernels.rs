//! The kernels on synthetic tables: `cargo bench --features bench [-- FILTER]`.

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};

fn kernels(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernels");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(1));
    for case in coreflab::bench::cases() {
        group.bench_function(case.name, |bencher| bencher.iter(&case.run));
    }
    group.finish();
}

criterion_group!(benches, kernels);
criterion_main!(benches);
