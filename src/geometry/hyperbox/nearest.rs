//! The boxes that are cheapest as a row's neighbours. With D the L1 distance from the row to a box:
//!
//! ```text
//! cost = (D + size / 16) / d + 0.01, rounded to an f32
//! ```
//!
//! The rounding makes costs that are equal on paper equal in fact.

use fearless_simd::{Simd, dispatch, f64x8, prelude::*, u64x8};

use super::index::Index;
use super::race::WORD_LANES;
use super::{Hyperboxes, Weights};
use crate::geometry::{Candidate, Geometry, Query};
use crate::numeric::simd::level;
use crate::numeric::{first, greater};

pub(super) const NEIGHBOURS: usize = 8;
/// What a box's size costs, beside its distance from the row.
pub(super) const SIZE_COST: f64 = 1.0 / 16.0;
/// Added to every cost, so that a row inside a box is not yet a certainty.
const SOFTNESS: f64 = 0.01;
/// Up to so many keys are sorted by counting, which has no branch to mispredict.
const COUNTED: usize = 16;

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

impl Weights {
    /// D is summed in eight strands. Its last eight terms overlap, and count only what is new.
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
    weights: &'a Weights,
    input: &'a [f64],
    /// Room for every box.
    room: &'a mut [Neighbour],
    len: usize,
    /// Eight boxes are known that are no dearer.
    bar: Neighbour,
}

impl<S: Simd> Shortlist<'_, S> {
    #[inline(always)]
    pub fn offer(&mut self, category: usize) {
        let neighbour = self.weights.neighbour(self.simd, category, self.input);
        self.room[self.len] = neighbour;
        self.len += usize::from(neighbour <= self.bar);
    }

    /// Lowers the bar to the dearest of the first eight.
    #[inline(always)]
    pub fn set_bar(&mut self) {
        let dearest = self.room[..NEIGHBOURS].iter().fold(0, |dearest, it| it.0.max(dearest));
        self.bar = Neighbour(dearest | u64::from(u32::MAX));
    }

    /// [`Shortlist::offer`], when there may be many more. Returns whether the bar has moved.
    #[inline(always)]
    pub fn offer_and_thin_out(&mut self, category: usize) -> bool {
        self.offer(category);
        let is_full = self.len == COUNTED;
        if is_full {
            self.finish();
            self.set_bar();
        }
        is_full
    }

    /// The most that D + size / 16 can be, for a box that passes the bar.
    #[inline(always)]
    pub fn reach(&self) -> f64 {
        (self.bar.cost() * (1.0 + 1e-6) - SOFTNESS) * self.weights.total
    }

    /// The least choice, (|w| − D) / (α + |w|), of such a box, which has no size, or no distance.
    fn least_choice(&self) -> f64 {
        let (Weights { alpha, total, .. }, reach) = (self.weights, self.reach());
        let norm = total - reach / SIZE_COST;
        let least = f64::min((total - reach) / (alpha + total), norm / (alpha + norm));
        if norm > 0.0 { least - 1e-9 } else { f64::NEG_INFINITY }
    }

    /// For an index that knows only of choices.
    fn fill_by_scan(&mut self, boxes: &Hyperboxes, query: &Query) {
        let mut cutoff = f64::NEG_INFINITY;
        boxes.scan(query, f64::NEG_INFINITY, &mut |Candidate { index, .. }| {
            if self.offer_and_thin_out(index) {
                cutoff = self.least_choice();
            }
            cutoff
        });
    }

    /// Leaves the eight cheapest in order, and any more that tie with the first.
    #[inline(always)]
    fn finish(&mut self) {
        if self.len > COUNTED {
            self.room[..self.len].sort_unstable();
        } else {
            self.sort_by_counting();
        }
        let is_first = |other: &&Neighbour| other.cost() == self.room[0].cost();
        let more = self.room[..self.len].iter().skip(NEIGHBOURS).take_while(is_first).count();
        self.len = self.len.min(NEIGHBOURS) + more;
    }

    /// A key's place is the number of smaller ones.
    #[inline(always)]
    fn sort_by_counting(&mut self) {
        let keys: [u64; COUNTED] = std::array::from_fn(|at| self.room[..COUNTED][at].0);
        let low = u64x8::from_slice(self.simd, &keys[..8]);
        let high = u64x8::from_slice(self.simd, &keys[8..]);
        let mut places = [u64x8::splat(self.simd, 0); 2];
        for &key in &keys[..self.len] {
            let key = u64x8::splat(self.simd, key);
            places = [places[0] + ((key - low) >> 63), places[1] + ((key - high) >> 63)];
        }
        let places = places.map(u64x8::to_array);
        for (&key, &place) in keys[..self.len].iter().zip(places.as_flattened()) {
            self.room[place as usize] = Neighbour(key);
        }
    }
}

impl Hyperboxes {
    /// The eight cheapest boxes for the presented row, in order, and any more that tie with the first.
    #[inline]
    pub fn nearest<'a>(&self, query: &Query, room: &'a mut Vec<Neighbour>) -> &'a [Neighbour] {
        let room = first(room, self.len().max(COUNTED));
        let len = dispatch!(level(), simd => self.list_in_order(simd, query, room));
        &room[..len]
    }

    #[inline(always)]
    fn list_in_order<S: Simd>(&self, simd: S, query: &Query, room: &mut [Neighbour]) -> usize {
        let (weights, input, bar) = (&self.weights, &query.input[..], Neighbour(u64::MAX));
        let mut list = Shortlist { simd, weights, input, room, len: 0, bar };
        match &self.index {
            _ if self.len() <= WORD_LANES => {
                for category in 0..self.len() {
                    list.offer_and_thin_out(category);
                }
            }
            Index::Bytes(bounds) => {
                bounds.list_neighbours(simd, &query.coarse, weights.dim, &mut list)
            }
            _ => list.fill_by_scan(self, query),
        }
        list.finish();
        list.len
    }
}
