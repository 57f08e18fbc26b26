//! Rules out most boxes with byte arithmetic, and scores only the rest exactly.
//!
//! With D the L1 distance from the row to a box and size = d − |w|:
//!
//! ```text
//! match  ≥ floor   ⇔  D + size ≤ d (1 − floor)
//! choice ≥ cutoff  ⇒  D (1 + size / (α + |w|)) ≤ d − cutoff (α + d)
//! ```
//!
//! Both left sides, and a neighbour's cost, are computed in steps of 1/255. Every rounding and
//! every saturation lowers them, so no box is ruled out wrongly.

use fearless_simd::{Simd, dispatch, prelude::*, u8x64, u16x32, u32x16};
use smallvec::{SmallVec, smallvec};
use std::cell::RefCell;

use super::shortlist::{NEIGHBOURS, SIZE_COST, Shortlist};
use super::top_k::{ABSENT, Steps, TopK, WORD_LANES};
use super::{BoxScratch, BoxWeights};
use crate::geometry::{Query, TOGETHER, Visitor};
use crate::numeric::plain::map_in_eights;
use crate::numeric::simd::{level, set_bits};
use crate::numeric::{first, greater, lesser};

const STEPS: f64 = 255.0;
/// Keeps a value that lies on a step from being rounded to the next one.
const ROUNDING_MARGIN: f64 = 1e-9;
/// Steps allowed for each feature, to cover the margin and the rounding of exact sums.
const SLACK: f64 = 1e-3;
const BYTE_LANES: usize = 64;
/// Where in memory a word has its low byte, and its high one.
const BYTE_OF_HALF: [u8; 2] = 0x0100_u16.to_ne_bytes();
/// Features summed in bytes before widening. Such sums seldom saturate for a near box.
const FEATURES_PER_SUM: usize = 4;
/// If even the nearest box is this many steps away for each feature, its sums do saturate and
/// rule out little, so the row is scored again one feature at a time.
const FAR: usize = 32;
/// Up to this many, distances differ enough for even saturated sums to tell boxes apart.
const FEW_FEATURES: usize = 20;
/// Distances and sizes stop here, so that their sum stays below [`ABSENT`].
const LONGEST: u16 = 32_000;
/// Fractional bits of size / (α + |w|).
const GAIN_BITS: u32 = 5;

/// The two halves of a tile take turns, so that a mask and a shift widen the bytes to words.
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
    max_reach: [u16; WORD_LANES],
    /// What the size adds to its cost as a neighbour.
    size_cost: [u16; WORD_LANES],
}

/// The boxes, rounded outwards to bytes.
#[derive(Clone, Default)]
pub(super) struct ByteBounds {
    /// Tile by tile, then feature by feature.
    edges: Vec<Edges>,
    sizes: Vec<[Sizes; 2]>,
}

/// A row in bytes, and its distance from each box.
#[derive(Clone, Default)]
pub(super) struct CoarseScores {
    /// Each byte four times over, because a word broadcasts straight from memory.
    codes: Vec<u32>,
    distances: Vec<[Steps; 2]>,
    /// Working space for a [`TopK`].
    costs: RefCell<Vec<[Steps; 2]>>,
}

/// Unlike a cast, this is compiled to SIMD.
#[inline(always)]
fn round_down(value: f64) -> u8 {
    // Adding 2^52 leaves the nearest whole number in the low bits.
    (lesser(greater(value * STEPS + (ROUNDING_MARGIN - 0.5), 0.0), STEPS) + (1u64 << 52) as f64)
        .to_bits() as u8
}

#[inline(always)]
fn limit_in_steps(length: f64, dim: usize) -> u16 {
    ((length * STEPS + SLACK * dim as f64) as u16).min(ABSENT - 1)
}

impl ByteBounds {
    pub fn put(&mut self, category: usize, weights: &BoxWeights) {
        let (dim, tile, lane) = (weights.dim, category / BYTE_LANES, category % BYTE_LANES);
        if tile == self.sizes.len() {
            self.edges.resize((tile + 1) * dim, Edges { lower: [u8::MAX; _], upper: [0; _] });
            self.sizes.push(
                [Sizes {
                    size: [ABSENT; _],
                    gain: [0; _],
                    max_reach: [0; _],
                    size_cost: [ABSENT; _],
                }; 2],
            );
        }
        let mut codes: SmallVec<[u8; 128]> = smallvec![0; 2 * dim];
        dispatch!(level(), _simd => map_in_eights(weights.get(category), &mut codes, round_down));
        let (lower, complement) = codes.split_at(dim);
        let place = 2 * (lane % WORD_LANES) + usize::from(BYTE_OF_HALF[lane / WORD_LANES]);
        for ((edges, lower), complement) in
            self.edges[tile * dim..].iter_mut().zip(lower).zip(complement)
        {
            // The row is rounded down too, which brings it up to a step farther from this edge.
            let (lower, upper) = (lower.saturating_sub(1), u8::MAX - complement);
            (edges.lower[place], edges.upper[place]) = (lower.min(upper), upper);
        }
        let norm = weights.norms[category];
        let size = weights.total - norm;
        let sizes = &mut self.sizes[tile][lane / WORD_LANES];
        let vigilance = weights.vigilances.get(category).copied().unwrap_or(f64::NEG_INFINITY);
        sizes.max_reach[lane % WORD_LANES] = limit_in_steps(weights.total * (1.0 - vigilance), dim);
        sizes.size[lane % WORD_LANES] = ((size * STEPS) as u16).min(LONGEST);
        sizes.size_cost[lane % WORD_LANES] = ((SIZE_COST * size * STEPS) as u16).min(LONGEST);
        let gain = if norm < 0.0 { 0.0 } else { size / (weights.alpha + norm) };
        sizes.gain[lane % WORD_LANES] = (gain.min(1.0) * f64::from(1 << GAIN_BITS)) as u16;
    }

    pub fn drop_last(&mut self, category: usize, dim: usize) {
        let (tile, lane) = (category / BYTE_LANES, category % BYTE_LANES);
        let sizes = &mut self.sizes[tile][lane / WORD_LANES];
        (sizes.size[lane % WORD_LANES], sizes.max_reach[lane % WORD_LANES]) = (ABSENT, 0);
        sizes.size_cost[lane % WORD_LANES] = ABSENT;
        self.sizes.truncate(category.div_ceil(BYTE_LANES));
        self.edges.truncate(self.sizes.len() * dim);
    }

    /// Scores each query, whose input is set.
    #[inline(always)]
    pub fn score<S: Simd>(&self, simd: S, dim: usize, queries: &mut [Query]) {
        for Query { input, boxes: BoxScratch { coarse, .. }, .. } in queries.iter_mut() {
            let codes = first(&mut coarse.codes, dim);
            map_in_eights(&input[..dim], codes, |value| u32::from(round_down(value)) * 0x0101_0101);
            first(&mut coarse.distances, self.sizes.len());
        }
        let (groups, rest) = queries.as_chunks_mut::<TOGETHER>();
        for group in groups {
            self.kernel::<_, FEATURES_PER_SUM, _>(simd, dim, group.each_mut());
        }
        for query in rest {
            self.kernel::<_, FEATURES_PER_SUM, _>(simd, dim, [query]);
        }
        for query in queries.iter_mut().filter(|_| dim > FEW_FEATURES) {
            let mut nearest = u16x32::splat(simd, ABSENT);
            for distances in query.boxes.coarse.distances[..self.sizes.len()].as_flattened() {
                nearest = nearest.min(u16x32::from_slice(simd, &distances.0));
            }
            if usize::from(nearest.reduce_min()) > FAR * dim {
                self.kernel::<_, 1, _>(simd, dim, [query]);
            }
        }
    }

    /// Fills in the distances of `ROWS` rows, which share each load of the edges.
    #[inline(always)]
    fn kernel<S: Simd, const N: usize, const ROWS: usize>(
        &self,
        simd: S,
        dim: usize,
        queries: [&mut Query; ROWS],
    ) {
        let (tiles, zero) = (self.sizes.len(), u16x32::splat(simd, 0));
        let mut rows = queries.map(|Query { boxes: BoxScratch { coarse, .. }, .. }| {
            (coarse.codes[..dim].as_chunks::<N>(), &mut coarse.distances[..tiles])
        });
        for tile in 0..tiles {
            let (groups, last) = self.edges[tile * dim..][..dim].as_chunks::<N>();
            let mut sums = [[zero; 2]; ROWS];
            for (group, edges) in groups.iter().enumerate() {
                for (sums, (codes, _)) in sums.iter_mut().zip(&rows) {
                    add_gaps(simd, edges, &codes.0[group], sums);
                }
            }
            for (sums, (codes, distances)) in sums.iter_mut().zip(&mut rows) {
                if !last.is_empty() {
                    add_gaps(simd, last, codes.1, sums);
                }
                sums[0].min(LONGEST).store_slice(&mut distances[tile][0].0);
                sums[1].min(LONGEST).store_slice(&mut distances[tile][1].0);
            }
        }
    }

    /// [`Geometry::scan`](crate::geometry::Geometry::scan), scoring exactly what the costs allow.
    pub fn sweep(&self, weights: &BoxWeights, query: &Query, floor: f64, visit: &mut impl Visitor) {
        let total = weights.total;
        let mut examine = |category: usize| {
            let cutoff = visit(weights.respond(category, &query.input));
            limit_in_steps(total - cutoff * (weights.alpha + total), weights.dim)
        };
        let max_reach = limit_in_steps(total * (1.0 - floor), weights.dim);
        dispatch!(level(), simd => self.sweep_with(simd, &query.boxes.coarse, max_reach, &mut examine));
    }

    /// The cheapest boxes go first, so that the limit soon excludes nearly all others.
    #[inline(always)]
    fn sweep_with<S: Simd>(
        &self,
        simd: S,
        scores: &CoarseScores,
        max_reach: u16,
        examine: &mut dyn FnMut(usize) -> u16,
    ) {
        let costs = &mut scores.costs.borrow_mut();
        let mut top_k = TopK::new(simd, first(costs, self.sizes.len()));
        let halves = self.sizes.as_flattened().iter().zip(scores.distances.as_flattened());
        for (half, (sizes, distance)) in halves.enumerate() {
            let distance = u16x32::from_slice(simd, &distance.0);
            let gain = u16x32::from_slice(simd, &sizes.gain);
            let extra = (distance.min(u16::MAX >> GAIN_BITS) * gain) >> GAIN_BITS;
            let reach = distance.saturating_add(u16x32::from_slice(simd, &sizes.size));
            let fits = reach.simd_le(u16x32::from_slice(simd, &sizes.max_reach).min(max_reach));
            top_k.enter(half, fits.select(distance + extra, u16x32::splat(simd, ABSENT)));
        }
        let mut limit = ABSENT - 1;
        while let Some(category) = top_k.take_cheapest(limit) {
            limit = examine(category);
        }
        if !top_k.may_have_more(limit) {
            return;
        }
        for tile in 0..self.sizes.len() {
            for lane in set_bits(top_k.within(tile, limit)) {
                if top_k.cost(tile * BYTE_LANES + lane) <= limit {
                    limit = examine(tile * BYTE_LANES + lane);
                }
            }
        }
    }

    /// Lists at least the cheapest neighbours, from more boxes than there are lanes.
    #[inline(always)]
    pub fn list_neighbours<S: Simd>(
        &self,
        simd: S,
        scores: &CoarseScores,
        dim: usize,
        list: &mut Shortlist<S>,
    ) {
        let costs = &mut scores.costs.borrow_mut();
        let mut top_k = TopK::new(simd, first(costs, self.sizes.len()));
        let halves = self.sizes.as_flattened().iter().zip(scores.distances.as_flattened());
        for (half, (sizes, distance)) in halves.enumerate() {
            let size_cost = u16x32::from_slice(simd, &sizes.size_cost);
            top_k.enter(half, u16x32::from_slice(simd, &distance.0).saturating_add(size_cost));
        }
        for lane in set_bits(top_k.leading_lanes(NEIGHBOURS)).take(NEIGHBOURS) {
            list.offer(top_k.take_lane_best(lane));
        }
        list.set_threshold();
        let mut limit = limit_in_steps(list.reach(), dim);
        for tile in 0..self.sizes.len() {
            for lane in set_bits(top_k.within(tile, limit)) {
                if list.offer_and_thin_out(tile * BYTE_LANES + lane) {
                    limit = limit_in_steps(list.reach(), dim);
                }
            }
        }
    }
}

/// Adds the distance from the row to each box of a tile, along a few features.
#[inline(always)]
fn add_gaps<S: Simd>(simd: S, edges: &[Edges], codes: &[u32], sums: &mut [u16x32<S>; 2]) {
    let mut sum = u8x64::splat(simd, 0);
    for (edges, &code) in edges.iter().zip(codes) {
        let x: u8x64<S> = u32x16::splat(simd, code).bitcast();
        let (lower, upper) =
            (u8x64::from_slice(simd, &edges.lower), u8x64::from_slice(simd, &edges.upper));
        sum = sum.saturating_add(x.max(lower) - x.min(upper));
    }
    let pairs: u16x32<S> = sum.bitcast();
    *sums = [sums[0].saturating_add(pairs & 0xff), sums[1].saturating_add(pairs >> 8)];
}
