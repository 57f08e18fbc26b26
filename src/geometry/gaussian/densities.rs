//! Scores every Gaussian for a row, one in each SIMD lane.
//!
//! ```text
//! q      = (x − μ)ᵀ Σ⁻¹ (x − μ)
//! choice = log N + log Normal(x; μ, Σ) = peak − q / 2                     (eq. 3 and 4)
//! ```
//!
//! Were the category to learn x, its determinant would be (N/(N+1))^d det Σ times a *growth*:
//! 1 + g q for a full Σ and Π(1 + g z²) for a diagonal one, where g = N/(N+1)² and Σz² = q.

use fearless_simd::{Simd, dispatch};
use std::f64::consts::TAU;

use super::covariance::Form;
use crate::geometry::{Query, scores::TileScores};
use crate::numeric::cholesky;
use crate::numeric::simd::{Block, LANES, Wide, level};
use crate::numeric::tiles::Tiles;

/// What a Gaussian's scores need besides q.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// The choice at the mean.
    pub peak: f64,
    /// log det Σ after learning a row at the mean.
    pub shrunk_volume: f64,
    /// g.
    pub gain: f64,
}

const SUMMARY_FIELDS: usize = 3;
/// Half of a first-level cache of 32 KiB.
const CACHED_BLOCKS: usize = 128;

#[derive(Clone)]
pub(super) struct Densities {
    dim: usize,
    form: Form,
    /// The summary, the mean, and the factor with its diagonal inverted.
    tiles: Tiles,
    tiles_in_cache: usize,
}

impl Densities {
    pub fn new(dim: usize, form: Form) -> Self {
        let fields = SUMMARY_FIELDS + dim + form.factor_len(dim);
        Self {
            dim,
            form,
            tiles: Tiles::new(fields),
            tiles_in_cache: CACHED_BLOCKS.div_ceil(fields),
        }
    }

    pub fn put(&mut self, slot: usize, count: f64, mean: &[f64], factor: &[f64]) -> Summary {
        let (dim, volume) = (self.dim as f64, self.form.log_determinant(factor, self.dim));
        let summary = Summary {
            peak: libm::log(count) - 0.5 * (volume + dim * libm::log(TAU)),
            shrunk_volume: volume + dim * libm::log(count / (count + 1.0)),
            gain: count / ((count + 1.0) * (count + 1.0)),
        };
        let mut factor = factor.to_vec();
        self.form.diagonal(self.dim).for_each(|at| factor[at] = 1.0 / factor[at]);
        let fields = [summary.peak, summary.shrunk_volume, summary.gain];
        self.tiles.put(slot, fields.iter().chain(mean).chain(&factor).copied());
        summary
    }

    pub fn truncate(&mut self, len: usize) {
        self.tiles.truncate(len);
    }

    /// Scores each query, with −q / 2 for the match.
    ///
    /// A large model does not fit the first cache, so several rows share each load of a tile.
    pub fn score(&self, queries: &mut [Query]) {
        dispatch!(level(), simd => self.score_with::<_, false>(simd, queries));
    }

    /// Scores with, for the match, an upper bound on −log det Σ after learning the row.
    pub fn score_with_volumes(&self, queries: &mut [Query]) {
        dispatch!(level(), simd => self.score_with::<_, true>(simd, queries));
    }

    #[inline(always)]
    fn score_with<S: Simd, const VOLUMES: bool>(&self, simd: S, queries: &mut [Query]) {
        let (len, run) = (self.tiles.len().div_ceil(LANES), self.tiles_in_cache);
        let mut first = 0;
        while first < len {
            for Query { input, scores, work, .. } in queries.iter_mut() {
                work.resize(if self.form == Form::Full { self.dim } else { 0 }, Block::default());
                let (x, work) = (&input[..], &mut work[..]);
                let out = &mut scores.tiles_for(self.tiles.len())[first..len.min(first + run)];
                for (offset, out) in out.iter_mut().enumerate() {
                    self.kernel::<_, VOLUMES>(simd, self.tiles.get(first + offset), x, work, out);
                }
            }
            first += run;
        }
    }

    #[inline(always)]
    fn kernel<S: Simd, const VOLUMES: bool>(
        &self,
        simd: S,
        tile: &[Block],
        x: &[f64],
        solved: &mut [Block],
        out: &mut TileScores,
    ) {
        let (means, factor) = tile[SUMMARY_FIELDS..].split_at(x.len());
        let gain = Wide::load(simd, &tile[2]);
        let (mut q, mut growth) = (Wide::splat(simd, 0.0), Wide::splat(simd, 1.0));
        if self.form == Form::Diagonal {
            for ((&x, mean), precision) in x.iter().zip(means).zip(factor) {
                let deviation = Wide::splat(simd, x) - Wide::load(simd, mean);
                let term = deviation * deviation * Wide::load(simd, precision);
                q = q + term;
                if VOLUMES {
                    growth = growth * (term * gain + 1.0);
                }
            }
        } else {
            // Forward substitution: L z = x − μ, and q = |z|².
            for (i, (&x, mean)) in x.iter().zip(means).enumerate() {
                let row = cholesky::row(factor, i);
                let mut rest = Wide::splat(simd, x) - Wide::load(simd, mean);
                for (entry, z) in row.iter().zip(&solved[..i]) {
                    rest = rest - Wide::load(simd, entry) * Wide::load(simd, z);
                }
                let z = rest * Wide::load(simd, &row[i]);
                z.store(&mut solved[i]);
                q = q + z * z;
            }
            growth = q * gain + 1.0;
        }
        (Wide::load(simd, &tile[0]) - q * 0.5).store(&mut out.choices);
        let matched = if VOLUMES {
            (Wide::load(simd, &tile[1]) + growth.log_lower_bound()) * -1.0
        } else {
            q * -0.5
        };
        matched.store(&mut out.matches);
    }
}
