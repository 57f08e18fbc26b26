//! Scores every box, one in each SIMD lane.
//!
//! ```text
//! for each tile:  overlap = 0
//!     for each of the 2d components, in order:  overlap += min(I[k], w[k])
//! ```
//!
//! The overlaps are exact. Division is slow, so the search runs on products with reciprocals,
//! and only the boxes that it visits are divided.

use fearless_simd::Simd;

use super::BoxWeights;
use crate::geometry::scores::Scores;
use crate::geometry::{Candidate, Visitor};
use crate::numeric::simd::Wide;
use crate::numeric::tiles::Tiles;

/// Groups are split by size as well as by place, and sooner: one large box makes its whole
/// group hard to rule out. A power of two keeps the norm exact.
pub(super) const SIZE_WEIGHT: f64 = 4.0;

/// A box's fields: w, 1 / (α + |w|), a multiple of −|w| for the groups, and its least overlap.
pub(super) fn record(category: usize, weights: &BoxWeights) -> impl Iterator<Item = f64> {
    weights.get(category).iter().copied().chain([
        1.0 / weights.denominator(category),
        -SIZE_WEIGHT * weights.norms[category],
        weights.least_overlap(category),
    ])
}

#[inline(always)]
pub(super) fn score<S: Simd>(
    simd: S,
    tiles: &Tiles,
    input: &[f64],
    weights: &BoxWeights,
    scores: &mut Scores,
) {
    // Told the length, the compiler unrolls the loop and keeps a plane's row in registers.
    match <&[f64; 4]>::try_from(input) {
        Ok(&plane) => kernel(simd, tiles, &plane, weights, scores),
        Err(_) => kernel(simd, tiles, input, weights, scores),
    }
}

#[inline(always)]
fn kernel<S: Simd>(
    simd: S,
    tiles: &Tiles,
    input: &[f64],
    weights: &BoxWeights,
    scores: &mut Scores,
) {
    let out = scores.tiles_for(tiles.len());
    let (surplus, has_vigilances) = (weights.surplus(), !weights.vigilances.is_empty());
    let pairs = input.as_chunks::<2>().0;
    for (tile, out) in tiles.iter().zip(out) {
        let mut overlap = Wide::splat(simd, 0.0);
        for (weights, values) in tile[..input.len()].as_chunks::<2>().0.iter().zip(pairs) {
            overlap = overlap + Wide::splat(simd, values[0]).min(Wide::load(simd, &weights[0]));
            overlap = overlap + Wide::splat(simd, values[1]).min(Wide::load(simd, &weights[1]));
        }
        overlap = overlap - surplus;
        (overlap * Wide::load(simd, &tile[input.len()])).store(&mut out.choices);
        if has_vigilances {
            overlap = overlap.or_lowest_below(Wide::load(simd, &tile[input.len() + 2]));
        }
        overlap.store(&mut out.matches);
    }
}

/// Visits the scored boxes from `cutoff` up, and returns the last cutoff.
#[inline]
pub(super) fn scan(
    scores: &Scores,
    weights: &BoxWeights,
    floor: f64,
    mut cutoff: f64,
    category_of: impl Fn(usize) -> usize,
    visit: &mut impl Visitor,
) -> f64 {
    let lowered = |value: f64| value - value.abs() * 1e-14 - f64::MIN_POSITIVE;
    scores.sweep_from(
        lowered(cutoff),
        lowered(floor * weights.total),
        |Candidate { index, matched: overlap, .. }| {
            if overlap > f64::NEG_INFINITY {
                cutoff = visit(weights.candidate(category_of(index), overlap));
            }
            lowered(cutoff)
        },
    );
    cutoff
}
