//! Every category's choice and match for one row, and the way to the best of them.

use fearless_simd::{Simd, dispatch};

use super::{Candidate, Visitor};
use crate::numeric::simd::{Block, LANES, Wide, level, set_bits};

/// The scores of one tile.
#[derive(Clone, Copy, Default)]
pub(super) struct TileScores {
    pub choices: Block,
    pub matches: Block,
}

#[derive(Clone, Default)]
pub(super) struct Scores {
    len: usize,
    tiles: Vec<TileScores>,
}

impl Scores {
    /// Has `kernel` fill in the scores of `len` categories.
    #[inline(always)]
    pub fn fill(&mut self, len: usize, kernel: impl FnOnce(&mut [TileScores])) {
        self.len = len;
        self.tiles.resize(len.div_ceil(LANES), TileScores::default());
        kernel(&mut self.tiles);
        if let Some(last) = self.tiles.last_mut() {
            last.choices.0[(len - 1) % LANES + 1..].fill(f64::NEG_INFINITY);
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Candidate {
        let (tile, lane) = (&self.tiles[index / LANES], index % LANES);
        Candidate { index, choice: tile.choices.0[lane], matched: tile.matches.0[lane] }
    }

    /// [`Geometry::scan`](super::Geometry::scan) over these scores.
    pub fn sweep(&self, floor: f64, visit: Visitor) {
        dispatch!(level(), simd => self.sweep_with(simd, floor, visit));
    }

    /// Visits the best passing category first, so that its cutoff excludes nearly all others.
    #[inline(always)]
    fn sweep_with<S: Simd>(&self, simd: S, floor: f64, visit: Visitor) {
        let (floor, nothing) = (Wide::splat(simd, floor), Wide::splat(simd, f64::NEG_INFINITY));
        let (mut top, mut top_tiles, mut position) = (nothing, nothing, Wide::splat(simd, 0.0));
        for tile in &self.tiles {
            let choices = Wide::load(simd, &tile.choices);
            let passing = Wide::load(simd, &tile.matches).select_at_least(floor, choices, nothing);
            top_tiles = top.select_at_least(passing, top_tiles, position);
            top = top.max(passing);
            position = position + 1.0;
        }
        let best = top.largest();
        if best == f64::NEG_INFINITY {
            return;
        }
        let mut tile_of_lane = Block::default();
        top_tiles.store(&mut tile_of_lane);
        let lane = set_bits(top.at_least(Wide::splat(simd, best))).next().unwrap_or(0);
        let first = (tile_of_lane.0[lane] as usize * LANES + lane).min(self.len - 1);
        let mut cutoff = visit(self.get(first));
        for (position, tile) in self.tiles.iter().enumerate() {
            let contenders = Wide::load(simd, &tile.choices).at_least(Wide::splat(simd, cutoff));
            if contenders == 0 {
                continue;
            }
            for lane in set_bits(contenders & Wide::load(simd, &tile.matches).at_least(floor)) {
                let index = position * LANES + lane;
                if index != first && index < self.len && tile.choices.0[lane] >= cutoff {
                    cutoff = visit(self.get(index));
                }
            }
        }
    }
}
