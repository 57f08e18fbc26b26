//! Scores every box exactly, one in each SIMD lane.
//!
//! ```text
//! for each tile:  overlap = 0
//!     for each of the 2d components, in order:  overlap += min(I[k], w[k])
//! ```

use fearless_simd::{Simd, dispatch};

use super::Weights;
use crate::geometry::scores::{Scores, TileScores};
use crate::numeric::simd::{Wide, level};
use crate::numeric::tiles::Tiles;

/// A box's fields: w, then α + |w|.
pub(super) fn record(category: usize, weights: &Weights) -> impl Iterator<Item = f64> {
    weights.get(category).iter().copied().chain([weights.alpha + weights.norms[category]])
}

pub(super) fn score(tiles: &Tiles, input: &[f64], scores: &mut Scores) {
    scores.fill(tiles.len(), |out| dispatch!(level(), simd => kernel(simd, tiles, input, out)));
}

#[inline(always)]
fn kernel<S: Simd>(simd: S, tiles: &Tiles, input: &[f64], out: &mut [TileScores]) {
    for (tile, out) in tiles.iter().zip(out) {
        let mut overlap = Wide::splat(simd, 0.0);
        for (weights, &value) in tile.iter().zip(input) {
            overlap = overlap + Wide::splat(simd, value).min(Wide::load(simd, weights));
        }
        (overlap / Wide::load(simd, &tile[input.len()])).store(&mut out.choices);
        (overlap / (input.len() / 2) as f64).store(&mut out.matches);
    }
}
