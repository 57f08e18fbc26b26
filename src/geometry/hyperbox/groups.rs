//! Skips whole groups of boxes in few dimensions, and scores the other groups in lanes.
//!
//! With D the L1 distance from the row to a box, |I ∧ w| = |w| − D. A group's bounding box is
//! no farther than any member, so with the group's largest |w| it bounds choice and match.

use fearless_simd::dispatch;
use smallvec::SmallVec;

use super::BoxWeights;
use super::lanes::{self, SIZE_WEIGHT};
use crate::geometry::{Query, Visitor};
use crate::numeric::{greater, simd::level, tree::Tree};

/// Far above the rounding error of a bound, far below a difference worth pruning.
const SLACK: f64 = 1e-12;

pub(super) fn tree(dim: usize) -> Tree {
    Tree::tiled(2 * dim + 4, 0..2 * dim + 2)
}

/// The record of the lanes, and minus the D that its own vigilance allows.
/// A group's minima have its bounding box, its largest norm and its longest such D.
pub(super) fn key(category: usize, weights: &BoxWeights) -> SmallVec<[f64; 16]> {
    let norm = weights.norms[category];
    lanes::record(category, weights).chain([weights.least_overlap(category) - norm]).collect()
}

pub(super) fn scan(
    tree: &Tree,
    weights: &BoxWeights,
    query: &Query,
    floor: f64,
    visit: &mut impl Visitor,
) {
    let (input, least_overlap) = (&query.input[..], floor * weights.total);
    let negated_choice = |minima: &[f64]| {
        let gaps = minima.as_chunks::<2>().0.iter().zip(input.as_chunks::<2>().0);
        let distance: f64 =
            gaps.map(|(w, i)| greater(w[0] - i[0], 0.0) + greater(w[1] - i[1], 0.0)).sum();
        let overlap = -minima[input.len() + 1] / SIZE_WEIGHT - distance * (1.0 - SLACK) + SLACK;
        if overlap < least_overlap || distance > -minima[input.len() + 3] {
            f64::INFINITY
        } else {
            -overlap * minima[input.len()]
        }
    };
    let scores = &mut query.group_scores.borrow_mut();
    tree.search_leaves(f64::INFINITY, negated_choice, |leaf, cutoff| {
        dispatch!(level(), simd => lanes::score(simd, &leaf.tiles, input, weights, scores));
        -lanes::scan(scores, weights, floor, -cutoff, |lane| leaf.ids[lane], visit)
    });
}
