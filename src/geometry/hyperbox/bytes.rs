//! Rules out most boxes with byte arithmetic, and scores only the rest exactly.
//!
//! With D the L1 distance from the row to a box and size = d − |w|:
//!
//! ```text
//! match  ≥ floor   ⇔  D + size ≤ d (1 − floor)
//! choice ≥ cutoff  ⇒  D (1 + size / (α + |w|)) ≤ d − cutoff (α + d)
//! ```
//!
//! Both left sides are computed in steps of 1/255. Every rounding and every saturation lowers
//! them, so no box is ruled out wrongly.

use fearless_simd::{Simd, dispatch, prelude::*, u8x64, u16x32, u32x16};

use super::Weights;
use crate::geometry::Visitor;
use crate::numeric::simd::{level, set_bits};

const STEPS: f64 = 255.0;
/// Keeps a value that lies on a step from being rounded to the next one.
const NUDGE: f64 = 1e-9;
/// Steps allowed for each feature, to cover the nudge and the rounding of exact sums.
const SLACK: f64 = 1e-3;
const BYTE_LANES: usize = 64;
const WORD_LANES: usize = 32;
/// Features summed in bytes before widening. Such sums seldom saturate for a near box.
const FEATURES_PER_SUM: usize = 4;
/// If even the nearest box is this many steps away for each feature, its sums do saturate and
/// rule out little, so the row is scored again one feature at a time.
const FAR: usize = 32;
/// Up to this many, distances differ enough for even saturated sums to tell boxes apart.
const FEW_FEATURES: usize = 20;
/// Distances and sizes stop here, so that their sum stays below [`ABSENT`].
const LONGEST: u16 = 32_000;
/// The size of a lane without a box.
const ABSENT: u16 = u16::MAX;
/// Fractional bits of size / (α + |w|).
const GAIN_BITS: u32 = 5;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Edges {
    lower: [u8; BYTE_LANES],
    upper: [u8; BYTE_LANES],
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Sizes {
    size: [u16; WORD_LANES],
    gain: [u16; WORD_LANES],
    /// The largest D + size that the box's own vigilance allows.
    room: [u16; WORD_LANES],
}

/// The boxes, rounded outwards to bytes.
#[derive(Clone, Default)]
pub(super) struct ByteBounds {
    /// Tile by tile, then feature by feature.
    edges: Vec<Edges>,
    sizes: Vec<[Sizes; 2]>,
}

/// The two left sides above, for each box.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Costs {
    choice: [u16; WORD_LANES],
    matched: [u16; WORD_LANES],
}

/// A row in bytes, and its costs.
#[derive(Clone, Default)]
pub(crate) struct CoarseScores {
    /// Each byte four times over, because a word broadcasts straight from memory.
    codes: Vec<u32>,
    costs: Vec<[Costs; 2]>,
}

#[inline(always)]
fn round_down(value: f64) -> u8 {
    (value * STEPS + NUDGE) as u8
}

#[inline(always)]
fn limit_in_steps(length: f64, dim: usize) -> u16 {
    ((length * STEPS + SLACK * dim as f64) as u16).min(ABSENT - 1)
}

impl ByteBounds {
    pub fn put(&mut self, category: usize, weights: &Weights) {
        let (dim, tile, lane) = (weights.dim, category / BYTE_LANES, category % BYTE_LANES);
        if tile == self.sizes.len() {
            self.edges.resize((tile + 1) * dim, Edges { lower: [u8::MAX; _], upper: [0; _] });
            self.sizes.push([Sizes { size: [ABSENT; _], gain: [0; _], room: [0; _] }; 2]);
        }
        let (lower, complement) = weights.get(category).split_at(dim);
        for ((edges, &lower), &complement) in
            self.edges[tile * dim..].iter_mut().zip(lower).zip(complement)
        {
            // The row is rounded down too, which brings it up to a step farther from this edge.
            edges.lower[lane] = round_down(lower).saturating_sub(1);
            edges.upper[lane] = u8::MAX - round_down(complement);
        }
        let norm = weights.norms[category];
        let size = weights.total - norm;
        let sizes = &mut self.sizes[tile][lane / WORD_LANES];
        let vigilance = weights.vigilances.get(category).copied().unwrap_or(f64::NEG_INFINITY);
        sizes.room[lane % WORD_LANES] = limit_in_steps(weights.total * (1.0 - vigilance), dim);
        sizes.size[lane % WORD_LANES] = ((size * STEPS) as u16).min(LONGEST);
        let gain = if norm < 0.0 { 0.0 } else { size / (weights.alpha + norm) };
        sizes.gain[lane % WORD_LANES] = (gain.min(1.0) * f64::from(1 << GAIN_BITS)) as u16;
    }

    pub fn drop_last(&mut self, category: usize, dim: usize) {
        let (tile, lane) = (category / BYTE_LANES, category % BYTE_LANES);
        let sizes = &mut self.sizes[tile][lane / WORD_LANES];
        (sizes.size[lane % WORD_LANES], sizes.room[lane % WORD_LANES]) = (ABSENT, 0);
        self.sizes.truncate(category.div_ceil(BYTE_LANES));
        self.edges.truncate(self.sizes.len() * dim);
    }

    pub fn score(&self, x: &[f64], scores: &mut CoarseScores) {
        scores.codes.clear();
        scores.codes.extend(x.iter().map(|&value| u32::from(round_down(value)) * 0x0101_0101));
        scores.costs.resize(self.sizes.len(), Default::default());
        let CoarseScores { codes, costs } = scores;
        dispatch!(level(), simd => {
            let nearest = self.kernel::<_, FEATURES_PER_SUM>(simd, codes, costs);
            if usize::from(nearest) > FAR * x.len() && x.len() > FEW_FEATURES {
                self.kernel::<_, 1>(simd, codes, costs);
            }
        });
    }

    /// Fills in the costs, and returns the least distance.
    #[inline(always)]
    fn kernel<S: Simd, const N: usize>(
        &self,
        simd: S,
        codes: &[u32],
        costs: &mut [[Costs; 2]],
    ) -> u16 {
        let (code_groups, last_codes) = codes.as_chunks::<N>();
        let mut nearest = u16x32::splat(simd, ABSENT);
        for ((tile, sizes), costs) in
            self.edges.chunks_exact(codes.len()).zip(&self.sizes).zip(costs)
        {
            let (edge_groups, last_edges) = tile.as_chunks::<N>();
            let mut distances: [u16x32<S>; 2] = gaps(simd, last_edges, last_codes).widen().into();
            for (edges, codes) in edge_groups.iter().zip(code_groups) {
                let (first, second) = gaps(simd, edges, codes).widen();
                distances =
                    [distances[0].saturating_add(first), distances[1].saturating_add(second)];
            }
            for half in 0..2 {
                let distance = distances[half].min(LONGEST);
                nearest = nearest.min(distance);
                let gain = u16x32::from_slice(simd, &sizes[half].gain);
                let extra = (distance.min(u16::MAX >> GAIN_BITS) * gain) >> GAIN_BITS;
                (distance + extra).store_slice(&mut costs[half].choice);
                let size = u16x32::from_slice(simd, &sizes[half].size);
                let reach = distance.saturating_add(size);
                let fits = reach.simd_le(u16x32::from_slice(simd, &sizes[half].room));
                fits.select(reach, u16x32::splat(simd, ABSENT))
                    .store_slice(&mut costs[half].matched);
            }
        }
        nearest.reduce_min()
    }
}

/// The distance from the row to each box of a tile, along a few features.
#[inline(always)]
fn gaps<S: Simd>(simd: S, edges: &[Edges], codes: &[u32]) -> u8x64<S> {
    let mut sum = u8x64::splat(simd, 0);
    for (edges, &code) in edges.iter().zip(codes) {
        let x: u8x64<S> = u32x16::splat(simd, code).bitcast();
        let below = u8x64::from_slice(simd, &edges.lower).saturating_sub(x);
        let above = x.saturating_sub(u8x64::from_slice(simd, &edges.upper));
        sum = sum.saturating_add(below | above);
    }
    sum
}

impl CoarseScores {
    /// [`Geometry::scan`](crate::geometry::Geometry::scan), scoring exactly what the costs allow.
    pub(super) fn sweep(
        &self,
        weights: &Weights,
        input: &[f64],
        floor: f64,
        visit: &mut impl Visitor,
    ) {
        let dim = weights.total;
        let mut examine = |category: usize| {
            let cutoff = visit(weights.respond(category, input));
            limit_in_steps(dim - cutoff * (weights.alpha + dim), weights.dim)
        };
        let match_limit = limit_in_steps(dim * (1.0 - floor), weights.dim);
        dispatch!(level(), simd => self.sweep_with(simd, match_limit, &mut examine));
    }

    /// Examines boxes in bands of rising cost, so that the limit soon excludes nearly all others.
    #[inline(always)]
    fn sweep_with<S: Simd>(
        &self,
        simd: S,
        match_limit: u16,
        examine: &mut dyn FnMut(usize) -> u16,
    ) {
        let costs = self.costs.as_flattened();
        let mut minima = u16x32::splat(simd, ABSENT);
        for costs in costs {
            minima = minima.min(costs.passing(simd, match_limit));
        }
        let (mut from, mut to, mut limit) = (0, minima.reduce_min(), ABSENT - 1);
        while from <= limit && to < ABSENT {
            for (block, costs) in costs.iter().enumerate() {
                // Costs below `from` wrap round, and so fail this test too.
                let lanes = (costs.passing(simd, match_limit) - from).simd_le(to - from);
                if !lanes.any_true() {
                    continue;
                }
                for lane in set_bits(lanes.to_bitmask()) {
                    if costs.choice[lane] <= limit {
                        limit = examine(block * WORD_LANES + lane);
                    }
                }
            }
            // A visitor that wants several boxes gets a band with a dozen or more before the rest.
            let wants_several = from == 0 && limit == ABSENT - 1;
            let dozenth = || *minima.to_array().select_nth_unstable(11).1;
            from = to + 1;
            to = if wants_several { dozenth().max(from).min(limit) } else { limit };
        }
    }
}

impl Costs {
    /// The choice costs, with [`ABSENT`] for boxes that cannot match.
    #[inline(always)]
    fn passing<S: Simd>(&self, simd: S, match_limit: u16) -> u16x32<S> {
        let passes = u16x32::from_slice(simd, &self.matched).simd_le(match_limit);
        passes.select(u16x32::from_slice(simd, &self.choice), u16x32::splat(simd, ABSENT))
    }
}
