//! The boxes that are cheapest as a row's neighbours. With D the L1 distance from the row to a box:
//!
//! ```text
//! cost = (D + size / 16) / d + 0.01, rounded to an f32
//! ```
//!
//! The rounding makes costs that are equal on paper equal in fact.

use fearless_simd::{Simd, f64x8, prelude::*, u64x8};

use super::BoxWeights;
use crate::numeric::greater;

pub(super) const NEIGHBOURS: usize = 8;
/// What a box's size costs, beside its distance from the row.
pub(super) const SIZE_COST: f64 = 1.0 / 16.0;
/// Added to every cost, so that a row inside a box is not yet a certainty.
const SOFTNESS: f64 = 0.01;
/// Up to so many keys are sorted by counting, which has no branch to mispredict.
pub(super) const COUNTED: usize = 16;

/// A box's cost and then its index, in one number that sorts by both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Neighbour(u64);

impl Neighbour {
    #[inline(always)]
    pub fn cost(self) -> f64 {
        f32::from_bits((self.0 >> 32) as u32).into()
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

impl BoxWeights {
    /// D is summed in eight lanes. Its last eight terms overlap, and count only what is new.
    #[inline(always)]
    pub(super) fn neighbour<S: Simd>(&self, simd: S, category: usize, input: &[f64]) -> Neighbour {
        let weight = &self.values[category * input.len()..][..input.len()];
        let distance = match (weight.last_chunk::<8>(), input.last_chunk::<8>()) {
            (Some(last_weights), Some(last_inputs)) => {
                let zero = f64x8::splat(simd, 0.0);
                let gaps =
                    f64x8::from_slice(simd, last_weights) - f64x8::from_slice(simd, last_inputs);
                let is_new =
                    f64x8::from_fn(simd, |lane| lane as f64).simd_ge((8 - input.len() % 8) as f64);
                let mut sums = is_new.select(gaps.max(zero), zero);
                for (w, i) in weight.as_chunks::<8>().0.iter().zip(input.as_chunks::<8>().0) {
                    sums += (f64x8::from_slice(simd, w) - f64x8::from_slice(simd, i)).max(zero);
                }
                sums.reduce_sum()
            }
            _ => weight.iter().zip(input).map(|(w, i)| greater(w - i, 0.0)).sum(),
        };
        let size = greater(self.total - self.norms[category], 0.0);
        let cost = (distance + SIZE_COST * size) * (1.0 / self.total) + SOFTNESS;
        Neighbour(u64::from((cost as f32).to_bits()) << 32 | category as u64)
    }
}

/// The cheapest of the boxes that it is offered, and some more.
pub(super) struct Shortlist<'a, S> {
    simd: S,
    weights: &'a BoxWeights,
    input: &'a [f64],
    buffer: &'a mut [Neighbour],
    len: usize,
    /// Eight boxes are known that are no costlier.
    threshold: Neighbour,
}

impl<'a, S: Simd> Shortlist<'a, S> {
    /// `buffer` has a place for every box, and at least [`COUNTED`].
    #[inline(always)]
    pub fn new(
        simd: S,
        weights: &'a BoxWeights,
        input: &'a [f64],
        buffer: &'a mut [Neighbour],
    ) -> Self {
        Self { simd, weights, input, buffer, len: 0, threshold: Neighbour(u64::MAX) }
    }

    #[inline(always)]
    pub fn offer(&mut self, category: usize) {
        let neighbour = self.weights.neighbour(self.simd, category, self.input);
        self.buffer[self.len] = neighbour;
        self.len += usize::from(neighbour <= self.threshold);
    }

    /// Lowers the threshold to the costliest of the first eight.
    #[inline(always)]
    pub fn set_threshold(&mut self) {
        let costliest =
            self.buffer[..NEIGHBOURS].iter().fold(0, |costliest, it| it.0.max(costliest));
        self.threshold = Neighbour(costliest | u64::from(u32::MAX));
    }

    /// [`Shortlist::offer`], when there may be many more. Returns whether the threshold has moved.
    #[inline(always)]
    pub fn offer_and_thin_out(&mut self, category: usize) -> bool {
        self.offer(category);
        let is_full = self.len == COUNTED;
        if is_full {
            self.finish();
            self.set_threshold();
        }
        is_full
    }

    /// The most that D + size / 16 can be, for a box that passes the threshold.
    #[inline(always)]
    pub fn reach(&self) -> f64 {
        (self.threshold.cost() * (1.0 + 1e-6) - SOFTNESS) * self.weights.total
    }

    /// The least choice, (|w| − D) / (α + |w|), of such a box, which has no size, or no distance.
    pub fn least_choice(&self) -> f64 {
        let (BoxWeights { alpha, total, .. }, reach) = (self.weights, self.reach());
        let norm = total - reach / SIZE_COST;
        let least = f64::min((total - reach) / (alpha + total), norm / (alpha + norm));
        if norm > 0.0 { least - 1e-9 } else { f64::NEG_INFINITY }
    }

    /// Leaves the eight cheapest in order, and any more that tie with the first. Returns how many.
    #[inline(always)]
    pub fn finish(&mut self) -> usize {
        if self.len > COUNTED {
            self.buffer[..self.len].sort_unstable();
        } else {
            self.sort_by_counting();
        }
        let is_first = |other: &&Neighbour| other.cost() == self.buffer[0].cost();
        let more = self.buffer[..self.len].iter().skip(NEIGHBOURS).take_while(is_first).count();
        self.len = self.len.min(NEIGHBOURS) + more;
        self.len
    }

    /// A key's place is the number of smaller ones.
    #[inline(always)]
    fn sort_by_counting(&mut self) {
        let keys: [u64; COUNTED] = std::array::from_fn(|at| self.buffer[..COUNTED][at].0);
        let low = u64x8::from_slice(self.simd, &keys[..8]);
        let high = u64x8::from_slice(self.simd, &keys[8..]);
        let mut places = [u64x8::splat(self.simd, 0); 2];
        for &key in &keys[..self.len] {
            let key = u64x8::splat(self.simd, key);
            places = [places[0] + ((key - low) >> 63), places[1] + ((key - high) >> 63)];
        }
        let places = places.map(u64x8::to_array);
        for (&key, &place) in keys[..self.len].iter().zip(places.as_flattened()) {
            self.buffer[place as usize] = Neighbour(key);
        }
    }
}
