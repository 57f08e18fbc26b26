//! Seeded inputs for the unit tests.

use proptest::test_runner::{Config, RngSeed};

use crate::numeric::random;

/// Runs the same cases every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// `count` numbers in (0, 1].
pub fn uniform(seed: u64, count: usize) -> Vec<f64> {
    (0..count as u64).map(|i| random::uniform(seed, i)).collect()
}
