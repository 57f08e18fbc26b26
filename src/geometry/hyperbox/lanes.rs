//! Scores every box, one in each SIMD lane.
//!
//! ```text
//! for each tile:  overlap = 0
//!     for each of the 2d components, in order:  overlap += min(I[k], w[k])
//! ```
//!
//! The overlaps are exact. Division is slow, so the search runs on products with reciprocals,
//! and only the boxes that it visits are divided.

use fearless_simd::{Simd, dispatch};

use super::Weights;
use crate::geometry::scores::{Scores, TileScores};
use crate::geometry::{Candidate, Visitor};
use crate::numeric::simd::{Wide, level};
use crate::numeric::tiles::Tiles;

/// A box's fields: w, then 1 / (α + |w|).
pub(super) fn record(category: usize, weights: &Weights) -> impl Iterator<Item = f64> {
    weights.get(category).iter().copied().chain([1.0 / weights.denominator(category)])
}

#[inline]
pub(super) fn score(tiles: &Tiles, input: &[f64], surplus: f64, scores: &mut Scores) {
    let out = scores.tiles_for(tiles.len());
    dispatch!(level(), simd => kernel(simd, tiles, input, surplus, out));
}

#[inline(always)]
fn kernel<S: Simd>(simd: S, tiles: &Tiles, input: &[f64], surplus: f64, out: &mut [TileScores]) {
    let pairs = input.as_chunks::<2>().0;
    for (tile, out) in tiles.iter().zip(out) {
        let mut overlap = Wide::splat(simd, 0.0);
        for (weights, values) in tile.as_chunks::<2>().0.iter().zip(pairs) {
            overlap = overlap + Wide::splat(simd, values[0]).min(Wide::load(simd, &weights[0]));
            overlap = overlap + Wide::splat(simd, values[1]).min(Wide::load(simd, &weights[1]));
        }
        overlap = overlap - surplus;
        (overlap * Wide::load(simd, &tile[input.len()])).store(&mut out.choices);
        overlap.store(&mut out.matches);
    }
}

/// Visits the scored boxes from `cutoff` up, and returns the last cutoff.
#[inline]
pub(super) fn scan(
    scores: &Scores,
    weights: &Weights,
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
            let category = category_of(index);
            cutoff = visit(weights.candidate(category, overlap));
            lowered(cutoff)
        },
    );
    cutoff
}
