//! Skips whole groups of boxes in few dimensions.
//!
//! With D the L1 distance from the row to a box, |I ∧ w| = |w| − D. A group's bounding box is
//! no farther than any member, so with the group's largest |w| it bounds choice and match.

use smallvec::SmallVec;

use super::Weights;
use crate::geometry::Visitor;
use crate::numeric::{greater, tree::Tree};

/// Far above the rounding error of a bound, far below a difference worth pruning.
const SLACK: f64 = 1e-12;

/// w, then −|w|: the tree's minima are then the bounding box and the largest norm.
pub(super) fn key(category: usize, weights: &Weights) -> SmallVec<[f64; 16]> {
    let mut key = SmallVec::from_slice(weights.get(category));
    key.push(-weights.norms[category]);
    key
}

pub(super) fn scan(tree: &Tree, weights: &Weights, input: &[f64], floor: f64, visit: Visitor) {
    // A length known at compile time unrolls the bound.
    match weights.dim {
        2 => search(tree, weights, &input[..4], floor, visit, || 4),
        3 => search(tree, weights, &input[..6], floor, visit, || 6),
        _ => search(tree, weights, input, floor, visit, || input.len()),
    }
}

#[inline(always)]
fn search(
    tree: &Tree,
    weights: &Weights,
    input: &[f64],
    floor: f64,
    visit: Visitor,
    len: impl Fn() -> usize,
) {
    let least_overlap = floor * weights.dim as f64;
    let lowered_choice = |key: &[f64]| {
        let (key, input) = (&key[..=len()], &input[..len()]);
        let distance: f64 = key.iter().zip(input).map(|(w, i)| greater(w - i, 0.0)).sum();
        let norm = -key[len()];
        let overlap = norm - distance * (1.0 - SLACK) + SLACK;
        if overlap < least_overlap { f64::INFINITY } else { -overlap / (weights.alpha + norm) }
    };
    tree.search(f64::INFINITY, lowered_choice, |index, key| {
        -visit(weights.respond_with(index, &key[..len()], -key[len()], input))
    });
}
