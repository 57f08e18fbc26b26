//! How points and simplexes are filed in a [`Tree`], and the search for the nearest of them.

use smallvec::SmallVec;

use crate::numeric::{greater, tree::Tree};

/// Covers the tolerance by which a simplex contains points outside its bounding box.
const PADDING: f64 = 1e-7;
/// Lengths are compared in steps of this, so that rounding does not decide ties.
const RESOLUTION: f64 = 1e-9;

pub(super) type Key = SmallVec<[f64; 16]>;

pub(super) fn tree(dim: usize) -> Tree {
    Tree::new(2 * dim + 3, 2 * dim)
}

/// The bounding box, the class, its negative and a tier. A group's minima then give its
/// bounding box, its range of classes and its lowest tier.
pub(super) fn key(bounding_box: impl Iterator<Item = f64>, class: usize, tier: u8) -> Key {
    bounding_box.chain([class as f64, -(class as f64), f64::from(tier)]).collect()
}

#[inline]
pub(super) fn may_have_class(key: &[f64], class: usize) -> bool {
    (key[key.len() - 3]..=-key[key.len() - 2]).contains(&(class as f64))
}

#[inline]
pub(super) fn may_have_other_class(key: &[f64], class: usize) -> bool {
    key[key.len() - 3] != class as f64 || -key[key.len() - 2] != class as f64
}

#[inline]
pub(super) fn may_have_tier(key: &[f64], at_most: u8) -> bool {
    key[key.len() - 1] <= f64::from(at_most)
}

/// Whether the boxes of two keys touch.
#[inline]
pub(super) fn boxes_touch(a: &[f64], b: &[f64]) -> bool {
    let dim = (a.len() - 3) / 2;
    (0..dim).all(|i| a[i] + b[dim + i] <= PADDING && b[i] + a[dim + i] <= PADDING)
}

#[inline]
pub(super) fn box_contains(key: &[f64], x: &[f64]) -> bool {
    squared_distance_to_box(key, x) <= PADDING * PADDING
}

#[inline]
fn squared_distance_to_box(key: &[f64], x: &[f64]) -> f64 {
    let gaps = x
        .iter()
        .zip(key)
        .zip(&key[x.len()..])
        .map(|((x, lower), upper)| greater(greater(lower - x, x + upper), 0.0));
    gaps.map(|gap| gap * gap).sum()
}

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
