//! Finds the cheapest of many boxes by their costs in 16 bits, with few branches.

use fearless_simd::{Simd, prelude::*, u16x32};

pub(super) const WORD_LANES: usize = 32;
/// The cost of a lane without a box, or of one that has been taken.
pub(super) const ABSENT: u16 = u16::MAX;

/// A number of steps for each box of half a tile.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Steps(pub [u16; WORD_LANES]);

/// A cost for every box. It also keeps the cheapest box of each lane.
pub(super) struct TopK<'a, S: Simd> {
    simd: S,
    costs: &'a mut [[Steps; 2]],
    /// The least cost in each lane, and the half tile that it is in.
    least: u16x32<S>,
    halves: u16x32<S>,
    /// The second least cost in each lane.
    second: u16x32<S>,
}

impl<'a, S: Simd> TopK<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, costs: &'a mut [[Steps; 2]]) -> Self {
        let absent = u16x32::splat(simd, ABSENT);
        Self { simd, costs, least: absent, halves: u16x32::splat(simd, 0), second: absent }
    }

    #[inline(always)]
    pub fn enter(&mut self, half: usize, costs: u16x32<S>) {
        costs.store_slice(&mut self.costs.as_flattened_mut()[half].0);
        // Boxes beyond the numbers that a word can hold are never a lane's cheapest.
        let Ok(half) = u16::try_from(half) else { return self.second = self.second.min(costs) };
        self.halves = costs.simd_lt(self.least).select(u16x32::splat(self.simd, half), self.halves);
        self.second = self.second.min(self.least.max(costs));
        self.least = self.least.min(costs);
    }

    /// Takes out a lane's cheapest box, and returns its index.
    #[inline(always)]
    pub fn take_lane_best(&mut self, lane: usize) -> usize {
        let half = usize::from(self.halves[lane]);
        self.costs.as_flattened_mut()[half].0[lane] = ABSENT;
        half * WORD_LANES + lane
    }

    #[inline(always)]
    pub fn take_cheapest(&mut self, limit: u16) -> Option<usize> {
        if !self.least.simd_le(limit).any_true() {
            return None;
        }
        let lane = self.least.simd_eq(self.least.reduce_min()).to_bitmask().trailing_zeros();
        let is_taken = u16x32::from_fn(self.simd, |lane| lane as u16).simd_eq(lane as u16);
        self.least = is_taken.select(u16x32::splat(self.simd, ABSENT), self.least);
        Some(self.take_lane_best(lane as usize))
    }

    /// Whether a box that is not its lane's cheapest costs at most `limit`.
    #[inline(always)]
    pub fn may_have_more(&self, limit: u16) -> bool {
        self.second.simd_le(limit).any_true()
    }

    /// A bit for each lane whose cheapest box is beaten by fewer than `count` others.
    #[inline(always)]
    pub fn leading_lanes(&self, count: usize) -> u64 {
        let (mut beaten, one) = (u16x32::splat(self.simd, 0), u16x32::splat(self.simd, 1));
        for other in self.least.to_array() {
            beaten += self.least.saturating_sub(u16x32::splat(self.simd, other)).min(one);
        }
        beaten.simd_lt(count as u16).to_bitmask()
    }

    #[inline(always)]
    pub fn cost(&self, category: usize) -> u16 {
        self.costs.as_flattened()[category / WORD_LANES].0[category % WORD_LANES]
    }

    /// A bit for each box of a tile that costs at most `limit`.
    #[inline(always)]
    pub fn within(&self, tile: usize, limit: u16) -> u64 {
        let [low, high] = &self.costs[tile];
        u16x32::from_slice(self.simd, &low.0).simd_le(limit).to_bitmask()
            | u16x32::from_slice(self.simd, &high.0).simd_le(limit).to_bitmask() << WORD_LANES
    }
}
