//! Distances in single precision, which rule out nearly all the categories in a third of the time.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};

use crate::numeric::first;
use crate::numeric::simd::{LANES, level, set_bits};

/// One value for each category of a tile.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Singles([f32; LANES]);

/// The rough squared distances from one row.
#[derive(Clone, Default)]
pub(in crate::geometry) struct RoughSquares {
    /// The axes on which the row is not missing, and its coordinates there.
    known: Vec<(usize, f32)>,
    /// The most that rounding the row and a mean can add to a distance, beside a share of it.
    error: f64,
    tiles: Vec<Singles>,
    least: f32,
}

/// The means in tiles, axis by axis. A lane without a category is infinitely far.
#[derive(Clone)]
pub(super) struct Screen {
    dim: usize,
    len: usize,
    means: Vec<Singles>,
}

/// So many tiles share each load of the row.
const TOGETHER: usize = 4;
const EPSILON: f64 = f32::EPSILON as f64;
/// More than all the squares that underflow.
const TINY: f64 = 1e-30;

impl Screen {
    pub fn new(dim: usize) -> Self {
        Self { dim, len: 0, means: Vec::new() }
    }

    /// Sets mean `slot`, or appends it when `slot` is one past the end.
    pub fn put(&mut self, slot: usize, mean: &[f64]) {
        self.len = self.len.max(slot + 1);
        let n_tiles = self.len.div_ceil(LANES).next_multiple_of(TOGETHER);
        self.means.resize(n_tiles * self.dim, Singles([f32::INFINITY; LANES]));
        for (lanes, &at) in self.means[slot / LANES * self.dim..].iter_mut().zip(mean) {
            lanes.0[slot % LANES] = at as f32;
        }
    }

    pub fn pop(&mut self) {
        self.put(self.len - 1, &vec![f64::INFINITY; self.dim]);
        self.len -= 1;
    }

    pub fn measure(&self, x: &[f64], rough: &mut RoughSquares) {
        let known = x.iter().enumerate().filter(|(_, at)| !at.is_nan());
        rough.known.clear();
        rough.known.extend(known.clone().map(|(axis, &at)| (axis, at as f32)));
        rough.error = 2.0 * EPSILON * known.map(|(_, at)| at.abs()).sum::<f64>();
        dispatch!(level(), simd => self.measure_with(simd, rough));
    }

    #[inline(always)]
    fn measure_with<S: Simd>(&self, simd: S, rough: &mut RoughSquares) {
        let n_tiles = self.len.div_ceil(LANES).next_multiple_of(TOGETHER);
        let groups = first(&mut rough.tiles, n_tiles).as_chunks_mut::<TOGETHER>().0;
        let mut least = f32x16::splat(simd, f32::INFINITY);
        for (group, out) in groups.iter_mut().enumerate() {
            let means: [&[Singles]; TOGETHER] = std::array::from_fn(|tile| {
                &self.means[(group * TOGETHER + tile) * self.dim..][..self.dim]
            });
            let mut sums = [f32x16::splat(simd, 0.0); TOGETHER];
            for &(axis, at) in &rough.known {
                for (sum, means) in sums.iter_mut().zip(means) {
                    let deviation = f32x16::from_slice(simd, &means[axis].0) - at;
                    *sum = deviation.mul_add(deviation, *sum);
                }
            }
            for (sum, out) in sums.into_iter().zip(out) {
                sum.store_slice(&mut out.0);
                least = least.min(sum);
            }
        }
        rough.least = least.reduce_min();
    }

    /// Visits the roughly nearest categories, and then any other that may be within the squared
    /// distance that `visit` last returned.
    #[inline(always)]
    pub fn sweep(&self, rough: &RoughSquares, mut visit: impl FnMut(usize) -> f64) {
        let growth = 1.0 + (self.dim + 4) as f64 * EPSILON;
        let rough_limit = |square: f64| {
            let distance = (square.max(0.0).sqrt() + rough.error) * growth;
            (distance * distance + TINY) as f32
        };
        let tiles = &rough.tiles[..self.len.div_ceil(LANES)];
        let mut limit = f32::INFINITY;
        dispatch!(level(), simd => {
            for wants_nearest in [true, false] {
                for (position, tile) in tiles.iter().enumerate() {
                    let squares = f32x16::from_slice(simd, &tile.0);
                    let nearest = squares.simd_eq(rough.least).to_bitmask();
                    // A NaN, which overflow can give, rules nothing out.
                    let lanes = match wants_nearest {
                        true => nearest,
                        false => !(nearest | squares.simd_gt(limit).to_bitmask()) & 0xFFFF,
                    };
                    for index in set_bits(lanes).map(|lane| position * LANES + lane) {
                        if index < self.len {
                            limit = rough_limit(visit(index));
                        }
                    }
                }
            }
        });
    }
}
