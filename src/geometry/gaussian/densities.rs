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
use std::cell::RefCell;
use std::f64::consts::TAU;

use super::covariance::Form;
use super::groups::{outline, peak_and_least_q};
use crate::geometry::Query;
use crate::geometry::scores::{Scores, TileScores};
use crate::geometry::tile_index::{Key, Shape, TileIndex};
use crate::numeric::simd::{Block, LANES, Wide, level};
use crate::numeric::tiles::Tiles;
use crate::numeric::{self, cholesky, dot, plain::log_from_one};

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

/// A record is the summary, the mean, and the factor with its diagonal inverted.
#[derive(Clone, Copy)]
pub(super) struct Density {
    pub dim: usize,
    pub form: Form,
    /// The match is then an upper bound on −log det Σ after learning the row, and not −q / 2.
    pub has_volumes: bool,
}

impl Shape for Density {
    fn dim(&self) -> usize {
        self.dim
    }

    fn fields(&self) -> usize {
        SUMMARY_FIELDS + self.dim + self.form.factor_len(self.dim)
    }

    /// It ends with precisions for which q ≥ Σ precision (x − μ)².
    fn outline(&self, record: &[f64]) -> Key {
        let (mean, factor) = record[SUMMARY_FIELDS..].split_at(self.dim);
        let precision = |i: usize| match self.form {
            Form::Diagonal => factor[i],
            Form::Full => {
                let (row, inverse) = (&cholesky::row(factor, i)[..i], cholesky::row(factor, i)[i]);
                1.0 / (self.dim as f64 * (dot(row, row) + 1.0 / (inverse * inverse)))
            }
        };
        outline(record[0], mean, (0..self.dim).map(precision))
    }

    #[inline(always)]
    fn highest(
        &self,
        record: &[f64],
        outline: &[f64],
        squares: impl Iterator<Item = f64>,
    ) -> (f64, f64) {
        let (peak, q) = peak_and_least_q(outline, self.dim, squares);
        let matched = if self.has_volumes {
            -record[1] - log_from_one(1.0 + record[2] * q)
        } else {
            -0.5 * q
        };
        (peak - 0.5 * q, matched)
    }

    fn score(&self, tiles: &Tiles, x: &[f64], scores: &mut Scores) {
        self.score_run(tiles, 0, x, scores.tiles_for(tiles.len()));
    }
}

impl TileIndex<Density> {
    pub fn put_gaussian(
        &mut self,
        slot: usize,
        count: f64,
        mean: &[f64],
        mut factor: Vec<f64>,
    ) -> Summary {
        let Density { dim, form, .. } = self.shape;
        let volume = form.log_determinant(&factor, dim);
        let summary = Summary {
            peak: libm::log(count) - 0.5 * (volume + dim as f64 * libm::log(TAU)),
            shrunk_volume: volume + dim as f64 * libm::log(count / (count + 1.0)),
            gain: count / ((count + 1.0) * (count + 1.0)),
        };
        form.diagonal(dim).for_each(|at| factor[at] = 1.0 / factor[at]);
        let fields = [summary.peak, summary.shrunk_volume, summary.gain];
        self.put(slot, fields.iter().chain(mean).chain(&factor).copied());
        summary
    }

    /// Scores every Gaussian for each query.
    ///
    /// A large model does not fit the first cache, so several rows share each load of a tile.
    pub fn score_all(&self, queries: &mut [Query]) {
        let len = self.tiles.len().div_ceil(LANES);
        let run = if queries.len() == 1 {
            len.max(1)
        } else {
            CACHED_BLOCKS.div_ceil(self.shape.fields())
        };
        for first in (0..len).step_by(run) {
            for Query { input, scores, is_scored, .. } in queries.iter_mut() {
                let out = &mut scores.tiles_for(self.tiles.len())[first..len.min(first + run)];
                self.shape.score_run(&self.tiles, first, input, out);
                *is_scored = true;
            }
        }
    }
}

impl Density {
    /// Scores the tiles from `first` on.
    fn score_run(&self, tiles: &Tiles, first: usize, x: &[f64], out: &mut [TileScores]) {
        thread_local!(static SOLVED: RefCell<Vec<Block>> = const { RefCell::new(Vec::new()) });
        SOLVED.with_borrow_mut(|solved| {
            let solved = numeric::first(solved, if self.form == Form::Full { self.dim } else { 0 });
            dispatch!(level(), simd => for (offset, out) in out.iter_mut().enumerate() {
                let tile = tiles.get(first + offset);
                if self.has_volumes {
                    self.kernel::<_, true>(simd, tile, x, solved, out);
                } else {
                    self.kernel::<_, false>(simd, tile, x, solved, out);
                }
            });
        });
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
