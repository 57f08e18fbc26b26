//! The search kernels, through `predict`. An element is one feature of one category for one row.
//!
//! Box models of several sizes show where one way of scanning gives way to the next.

use artmap_rs::*;
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use std::hint::black_box;
use std::time::Duration;

const QUERIES: usize = 500;

fn uniform(count: usize, seed: u64) -> Vec<f64> {
    let step = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    let states = std::iter::successors(Some(seed), step).skip(2).take(count);
    states.map(|state| (state >> 11) as f64 / (1u64 << 53) as f64).collect()
}

/// At a vigilance of 1, every row founds a category of its own.
fn measure(criterion: &mut Criterion, params: impl Into<Params>, dim: usize, len: usize) {
    let bounds = Bounds::Given(PerFeature::All(0.0), PerFeature::All(1.0));
    let mut model =
        Model::new(Config::new(params, Options { bounds, ..Default::default() }), dim).unwrap();
    let (training, queries) = (uniform(len * dim, 1), uniform(QUERIES * dim, 2));
    let (training, queries) =
        (Rows::new(&training, dim).unwrap(), Rows::new(&queries, dim).unwrap());
    model.fit(training, Targets::Labels(&vec![0.into(); len])).unwrap();
    assert_eq!(model.n_categories(), len);
    let mut group = criterion.benchmark_group(model.config().kind());
    group.throughput(Throughput::Elements((QUERIES * len * dim) as u64));
    group.bench_function(format!("{len} x {dim}"), |bencher| {
        bencher.iter(|| model.predict(black_box(queries)).unwrap());
    });
}

fn kernels(criterion: &mut Criterion) {
    let boxes =
        [(2, 690), (2, 710), (2, 20_000), (3, 2900), (3, 3100), (64, 32), (64, 33), (64, 2048)];
    let vigilance = 1.0;
    for (dim, len) in boxes {
        measure(criterion, FuzzyArtmap { vigilance, ..Default::default() }, dim, len);
    }
    let initial_std = Setting::Given(0.05);
    measure(criterion, GaussianArtmap { vigilance, initial_std, ..Default::default() }, 16, 1024);
    measure(criterion, HypersphereArtmap { vigilance, ..Default::default() }, 16, 1024);
    measure(criterion, EllipsoidArtmap { vigilance, ..Default::default() }, 16, 1024);
}

/// The core's peak for the box kernel's two instructions, with every operand in a register.
fn peak(criterion: &mut Criterion) {
    use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};
    const ROUNDS: usize = 10_000;

    #[inline(always)]
    fn min_and_add<S: Simd>(simd: S, mut sums: [[f64; 8]; 6]) -> [[f64; 8]; 6] {
        let (step, limit) =
            (f64x8::splat(simd, black_box(1.0)), f64x8::splat(simd, black_box(9.0)));
        let mut lanes = sums.map(|sum| f64x8::from_slice(simd, &sum));
        for _ in 0..ROUNDS {
            for lane in &mut lanes {
                *lane = lane.min(limit) + step;
            }
        }
        lanes.iter().zip(&mut sums).for_each(|(lane, sum)| lane.store_slice(sum));
        sums
    }

    let mut group = criterion.benchmark_group("peak");
    // A box's feature takes two such pairs.
    group.throughput(Throughput::Elements((ROUNDS * 6 * 8 / 2) as u64));
    group.bench_function("f64 min and add", |bencher| {
        bencher
            .iter(|| dispatch!(Level::new(), simd => min_and_add(simd, black_box([[0.0; 8]; 6]))));
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1)).sample_size(20);
    targets = kernels, peak
}
criterion_main!(benches);
