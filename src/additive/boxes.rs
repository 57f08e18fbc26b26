//! Fuzzy ART on a few axes of bytes.
//!
//! With D the L1 distance from a row to a box, and its size the sum of its sides, the winner has
//! the least D + size / 4. A box passes vigilance if D + size is within a limit. Sums stop at 255,
//! and of equal boxes the first wins.

use fearless_simd::{Simd, prelude::*, u8x64};

pub(super) const MOST_AXES: usize = 6;
/// So that a byte can number them.
pub(super) const MOST_BOXES: usize = 256;
const LANES: usize = 64;
/// The vectors of rows that share each load of a box.
const VECTORS: usize = 2;
pub(crate) const ROWS_TOGETHER: usize = VECTORS * LANES;

/// A row or a corner. Axes beyond the module's are 0.
pub(super) type Point = [u8; MOST_AXES];
/// Rows, axis by axis.
pub(super) type Points = [[u8; ROWS_TOGETHER]; MOST_AXES];

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([u8; LANES]);

#[derive(Clone)]
pub(super) struct ByteBoxes {
    n_axes: usize,
    len: usize,
    /// The greatest size of a box. It is below 255.
    pub size_limit: u8,
    pub most_boxes: usize,
    /// Tile by tile: the sizes, and then each axis's lower and upper edges.
    tiles: Vec<Lanes>,
}

/// The box that has learned a row, or that answers for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Resonance {
    pub category: usize,
    /// If the box is new, the one that would have answered.
    pub parent: Option<usize>,
}

impl ByteBoxes {
    pub fn new(n_axes: usize, size_limit: u8, most_boxes: usize) -> Self {
        Self { n_axes, len: 0, size_limit, most_boxes, tiles: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn tile_len(&self) -> usize {
        1 + 2 * self.n_axes
    }

    /// The lower and the upper corner.
    pub fn get(&self, category: usize) -> [Point; 2] {
        let tile = &self.tiles[category / LANES * self.tile_len()..];
        let mut corners = [Point::default(); 2];
        for axis in 0..self.n_axes {
            corners[0][axis] = tile[1 + 2 * axis].0[category % LANES];
            corners[1][axis] = tile[2 + 2 * axis].0[category % LANES];
        }
        corners
    }

    /// Sets a box, or appends one.
    #[inline(always)]
    pub fn put(&mut self, category: usize, [lower, upper]: [Point; 2]) {
        let start = category / LANES * self.tile_len();
        if start == self.tiles.len() {
            // A lane without a box has this size, and is this far from any row.
            self.tiles.push(Lanes([u8::MAX; LANES]));
            for _ in 0..self.n_axes {
                self.tiles.extend([Lanes([u8::MAX; LANES]), Lanes([0; LANES])]);
            }
        }
        let mut size = 0u8;
        for axis in 0..self.n_axes {
            self.tiles[start + 1 + 2 * axis].0[category % LANES] = lower[axis];
            self.tiles[start + 2 + 2 * axis].0[category % LANES] = upper[axis];
            size = size.saturating_add(upper[axis] - lower[axis]);
        }
        self.tiles[start].0[category % LANES] = size;
        self.len = self.len.max(category + 1);
    }

    /// The best box that passes, and its cost. With `None` for the limit, all pass.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, x: &Point, limit: Option<u8>) -> (usize, u8) {
        let mut best = (0, u8::MAX);
        for (number, tile) in self.tiles.chunks_exact(self.tile_len()).enumerate() {
            let mut distances = u8x64::splat(simd, 0);
            for ([lower, upper], &at) in tile[1..].as_chunks().0.iter().zip(x) {
                let lower = u8x64::from_slice(simd, &lower.0);
                let upper = u8x64::from_slice(simd, &upper.0);
                distances = distances.saturating_add(lower.max(at) - upper.min(at));
            }
            let sizes = u8x64::from_slice(simd, &tile[0].0);
            let mut costs = distances.saturating_add(sizes >> 2);
            if let Some(limit) = limit {
                let passes = distances.saturating_add(sizes).simd_le(limit);
                costs = passes.select(costs, u8x64::splat(simd, u8::MAX));
            }
            let cost = costs.reduce_min();
            let lane = costs.simd_eq(cost).to_bitmask().trailing_zeros() as usize;
            if cost < best.1 {
                best = (number * LANES + lane, cost);
            }
        }
        best
    }

    #[inline(always)]
    pub fn winner<S: Simd>(&self, simd: S, x: &Point) -> usize {
        self.search(simd, x, None).0
    }

    /// The best box that passes vigilance grows to hold the row. If none does, the row founds a
    /// box, unless the module is full.
    #[inline(always)]
    pub fn learn<S: Simd>(&mut self, simd: S, x: &Point) -> Resonance {
        let (category, cost) = self.search(simd, x, Some(self.size_limit));
        if cost < u8::MAX {
            let [mut lower, mut upper] = self.get(category);
            for axis in 0..MOST_AXES {
                lower[axis] = lower[axis].min(x[axis]);
                upper[axis] = upper[axis].max(x[axis]);
            }
            self.put(category, [lower, upper]);
            return Resonance { category, parent: None };
        }
        let winner = self.winner(simd, x);
        if self.len >= self.most_boxes {
            return Resonance { category: winner, parent: None };
        }
        self.put(self.len, [*x, *x]);
        Resonance { category: self.len - 1, parent: Some(winner) }
    }

    /// The [`ByteBoxes::winner`] of each row.
    #[inline(always)]
    pub fn winners<S: Simd>(&self, simd: S, rows: &Points) -> [u8; ROWS_TOGETHER] {
        match self.n_axes {
            1 => self.winners_on::<S, 1>(simd, rows),
            2 => self.winners_on::<S, 2>(simd, rows),
            3 => self.winners_on::<S, 3>(simd, rows),
            4 => self.winners_on::<S, 4>(simd, rows),
            5 => self.winners_on::<S, 5>(simd, rows),
            _ => self.winners_on::<S, MOST_AXES>(simd, rows),
        }
    }

    #[inline(always)]
    fn winners_on<S: Simd, const AXES: usize>(
        &self,
        simd: S,
        rows: &Points,
    ) -> [u8; ROWS_TOGETHER] {
        let mut least_costs = [u8x64::splat(simd, u8::MAX); VECTORS];
        let mut winners = [u8x64::splat(simd, 0); VECTORS];
        let mut category = u8x64::splat(simd, 0);
        for (number, tile) in self.tiles.chunks_exact(1 + 2 * AXES).enumerate() {
            for lane in 0..LANES.min(self.len - number * LANES) {
                let mut costs = [u8x64::splat(simd, tile[0].0[lane] >> 2); VECTORS];
                for axis in 0..AXES {
                    let lower = tile[1 + 2 * axis].0[lane];
                    let upper = tile[2 + 2 * axis].0[lane];
                    for (cost, x) in costs.iter_mut().zip(rows[axis].as_chunks::<LANES>().0) {
                        let x = u8x64::from_slice(simd, x);
                        *cost = cost.saturating_add(x.max(lower) - x.min(upper));
                    }
                }
                for vector in 0..VECTORS {
                    let is_better = costs[vector].simd_lt(least_costs[vector]);
                    winners[vector] = is_better.select(category, winners[vector]);
                    least_costs[vector] = least_costs[vector].min(costs[vector]);
                }
                category += 1;
            }
        }
        let mut bytes = [0; ROWS_TOGETHER];
        for (winners, bytes) in winners.iter().zip(bytes.chunks_exact_mut(LANES)) {
            winners.store_slice(bytes);
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;
    use proptest::prelude::*;

    use super::*;
    use crate::numeric::{random::splitmix64, simd::level};
    use crate::support::testing::{at_every_level, seeded};

    fn plain_winner(boxes: &ByteBoxes, x: &Point) -> usize {
        let cost = |&category: &usize| {
            let [lower, upper] = boxes.get(category);
            let mut distance = 0;
            let mut size = 0;
            for axis in 0..MOST_AXES {
                distance += u32::from(x[axis].abs_diff(x[axis].clamp(lower[axis], upper[axis])));
                size += u32::from(upper[axis] - lower[axis]);
            }
            (distance + size / 4).min(255)
        };
        (0..boxes.len()).min_by_key(cost).unwrap()
    }

    proptest! {
        #![proptest_config(seeded(32))]

        #[test]
        fn both_kernels_give_the_plain_winner(n_axes in 1..=MOST_AXES, limit in 0..255u8, seed: u64) {
            let point = |row: usize| -> Point {
                let bytes = splitmix64(seed, row as u64).to_le_bytes();
                std::array::from_fn(|axis| if axis < n_axes { bytes[axis] } else { 0 })
            };
            let rows: Points =
                std::array::from_fn(|axis| std::array::from_fn(|row| point(1000 + row)[axis]));
            at_every_level(|| {
                let mut boxes = ByteBoxes::new(n_axes, limit, MOST_BOXES);
                for row in 0..400 {
                    dispatch!(level(), simd => boxes.learn(simd, &point(row)));
                }
                let winners = dispatch!(level(), simd => boxes.winners(simd, &rows));
                for (row, winner) in winners.into_iter().enumerate() {
                    let x = point(1000 + row);
                    assert_eq!(usize::from(winner), plain_winner(&boxes, &x));
                    assert_eq!(usize::from(winner), dispatch!(level(), simd => boxes.winner(simd, &x)));
                }
            });
        }
    }
}
