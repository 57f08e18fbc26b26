//! Seeded inputs for the unit tests.

use proptest::test_runner::{Config, RngSeed};
use std::sync::{Mutex, PoisonError};

use crate::art::search::best;
use crate::geometry::{Geometry, Query};
use crate::numeric::random;
use crate::numeric::simd::{available_levels, force_level};

/// Runs the same cases every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// Runs `check` with each instruction set. The choice is the process's, so tests take turns.
pub fn at_every_level(check: impl Fn()) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    for level in available_levels() {
        force_level(level).unwrap();
        check();
    }
}

/// `count` numbers in (0, 1].
pub fn uniform(seed: u64, count: usize) -> Vec<f64> {
    (0..count as u64).map(|i| random::uniform(seed, i)).collect()
}

/// Numbers on a grid of `steps`, where ties abound, or anywhere when `steps` is 0.
pub fn points(seed: u64, count: usize, steps: u8) -> Vec<f64> {
    let snap =
        |v: f64| if steps == 0 { v } else { (v * f64::from(steps)).round() / f64::from(steps) };
    uniform(seed, count).into_iter().map(snap).collect()
}

/// Categories of all sizes, built through every edit that an index has to follow.
pub fn grown<G: Geometry>(mut geometry: G, rows: &[f64], dim: usize) -> G {
    let mut query = Query::default();
    for (row, x) in rows.chunks(dim).enumerate() {
        geometry.present(x, &mut query);
        match (row % 8, best(&geometry, &query, f64::NEG_INFINITY, |_| true)) {
            (1 | 3, Some(nearest)) => drop(geometry.learn(nearest.index, &query)),
            (5, _) => drop(geometry.learn(row % geometry.len(), &query)),
            (7, _) => geometry.commit(row % geometry.len(), &query),
            (6, _) if row % 3 == 0 => geometry.remove(row % geometry.len()),
            _ => geometry.commit(geometry.len(), &query),
        }
    }
    geometry
}
