//! The search for the nearest points or simplexes in their trees.

use smallvec::SmallVec;

use super::keys::{PADDING, squared_distance_to_box};
use crate::numeric::tree::Tree;

/// Lengths are compared in steps of this, so that rounding does not decide ties.
const RESOLUTION: f64 = 1e-9;

/// A length as a whole number of steps, for comparing.
pub(super) fn in_steps(length: f64) -> f64 {
    (length / RESOLUTION).round()
}

/// The few nearest items found so far, with ties to the lowest `T`.
pub(super) struct Nearest<T> {
    count: usize,
    /// (distance in steps, item, distance), nearest first.
    found: SmallVec<[(f64, T, f64); 10]>,
}

impl<T: PartialOrd + Copy> Nearest<T> {
    pub fn new(count: usize) -> Self {
        Self { count, found: SmallVec::new() }
    }

    /// Looks through the keys that pass `may_hold`. `measure` gives an item and its distance.
    pub fn search(
        &mut self,
        tree: &Tree,
        x: &[f64],
        may_hold: impl Fn(&[f64]) -> bool,
        measure: impl Fn(usize) -> Option<(T, f64)>,
    ) {
        let bound = |key: &[f64]| {
            if may_hold(key) { squared_distance_to_box(key, x) } else { f64::INFINITY }
        };
        tree.search(self.cutoff(), bound, |id| {
            if let Some((item, distance)) = measure(id) {
                let entry = (in_steps(distance), item, distance);
                self.found.insert(self.found.partition_point(|other| *other < entry), entry);
                self.found.truncate(self.count);
            }
            self.cutoff()
        });
    }

    fn cutoff(&self) -> f64 {
        let farthest = self.found.get(self.count - 1).map_or(f64::INFINITY, |last| last.2);
        let padded = farthest * (1.0 + PADDING) + PADDING;
        padded * padded
    }

    /// Each item with its distance, nearest first.
    pub fn into_items(self) -> impl Iterator<Item = (T, f64)> {
        self.found.into_iter().map(|(_, item, distance)| (item, distance))
    }
}
