//! Every category's choice and match for one row, and the way to the best of them.

use fearless_simd::{Simd, dispatch, f64x8, prelude::*, u64x8};

use super::Candidate;
use crate::numeric::simd::{Block, LANES, Wide, level, set_bits};
use crate::numeric::{first, greater};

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

/// The low bits of a choice make way for its category's index, so that one maximum finds both.
const INDEX_BITS: u64 = (1 << 30) - 1;
/// More than the share of a choice that those bits can change.
const INDEX_ERROR: f64 = 1e-6;
/// The choice of a lane that does not compete. Its index would turn −∞ into NaN.
const NOTHING: f64 = -1e308;

impl Scores {
    /// A buffer for a kernel to write the scores of `len` categories. Later lanes are ignored.
    #[inline(always)]
    pub fn tiles_for(&mut self, len: usize) -> &mut [TileScores] {
        self.len = len;
        first(&mut self.tiles, len.div_ceil(LANES))
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Candidate {
        let (tile, lane) = (&self.tiles[index / LANES], index % LANES);
        Candidate { index, choice: tile.choices.0[lane], matched: tile.matches.0[lane] }
    }

    #[inline(always)]
    pub fn set(&mut self, Candidate { index, choice, matched }: Candidate) {
        let (tile, lane) = (&mut self.tiles[index / LANES], index % LANES);
        (tile.choices.0[lane], tile.matches.0[lane]) = (choice, matched);
    }

    /// [`Geometry::scan`](super::Geometry::scan) over these scores.
    #[inline(always)]
    pub fn sweep(&self, floor: f64, visit: impl FnMut(Candidate) -> f64) {
        self.sweep_from(f64::NEG_INFINITY, floor, visit);
    }

    /// The same, from a cutoff that is already known. The first category visited is within a
    /// millionth of the best that passes, so its cutoff nearly always ends the sweep.
    #[inline(always)]
    pub fn sweep_from(&self, cutoff: f64, floor: f64, mut visit: impl FnMut(Candidate) -> f64) {
        dispatch!(level(), simd => self.sweep_with(simd, cutoff, floor, &mut visit));
    }

    #[inline(always)]
    fn sweep_with<S: Simd>(
        &self,
        simd: S,
        cutoff: f64,
        floor: f64,
        visit: &mut impl FnMut(Candidate) -> f64,
    ) {
        let is_out = |tagged: f64, cutoff: f64| {
            tagged < NOTHING / 2.0
                || tagged + INDEX_ERROR * tagged.abs() + f64::MIN_POSITIVE < cutoff
        };
        let (best, second) = self.best_two(simd, floor);
        if is_out(best, cutoff) {
            return;
        }
        let first = ((best.to_bits() & INDEX_BITS) as usize).min(self.len - 1);
        let cutoff = visit(self.get(first));
        if is_out(second, cutoff) {
            return;
        }
        // A visitor that wants several would replace most of them again and again, if they came
        // in the order of their indices. So the best of each lane go first.
        let wants_several = cutoff < NOTHING && floor < NOTHING && self.len > 2 * LANES;
        let threshold = if wants_several { self.middle_of_best(simd) } else { f64::INFINITY };
        let cutoff = if wants_several {
            self.visit_between(simd, (threshold, f64::INFINITY), cutoff, floor, first, visit)
        } else {
            cutoff
        };
        if cutoff < threshold {
            self.visit_between(simd, (NOTHING, threshold), cutoff, floor, first, visit);
        }
    }

    /// A choice that at least nine categories reach: half the lanes and one more.
    #[inline(always)]
    fn middle_of_best<S: Simd>(&self, simd: S) -> f64 {
        let full = &self.tiles[..self.len / LANES];
        let mut best = Wide::load(simd, &full[0].choices);
        for tile in &full[1..] {
            best = best.max(Wide::load(simd, &tile.choices));
        }
        let mut lanes = Block::default();
        best.store(&mut lanes);
        let is_reached = |choice: f64| best.at_least(choice).count_ones() as usize > LANES / 2;
        lanes.0.iter().fold(NOTHING, |threshold, &choice| {
            greater(if is_reached(choice) { choice } else { NOTHING }, threshold)
        })
    }

    /// Visits all but `first` whose choice is at least `from` and below `to`. Returns the cutoff.
    #[inline(always)]
    fn visit_between<S: Simd>(
        &self,
        simd: S,
        (from, to): (f64, f64),
        mut cutoff: f64,
        floor: f64,
        first: usize,
        visit: &mut impl FnMut(Candidate) -> f64,
    ) -> f64 {
        for (position, tile) in self.tiles[..self.len.div_ceil(LANES)].iter().enumerate() {
            let choices = Wide::load(simd, &tile.choices);
            let least = greater(from, cutoff);
            if !choices.any_at_least(least) {
                continue;
            }
            let passing = Wide::load(simd, &tile.matches).at_least(floor);
            for lane in set_bits(choices.at_least(least) & !choices.at_least(to) & passing) {
                let index = position * LANES + lane;
                if index != first && index < self.len && tile.choices.0[lane] >= cutoff {
                    cutoff = visit(self.get(index));
                }
            }
        }
        cutoff
    }

    /// The two largest choices that pass, tagged with their indices. No branch depends on the
    /// scores, since it would be mispredicted for every row.
    #[inline(always)]
    fn best_two<S: Simd>(&self, simd: S, floor: f64) -> (f64, f64) {
        let nothing = f64x8::splat(simd, NOTHING);
        let (mut top, mut second) = (nothing, nothing);
        let mut indices = u64x8::from_fn(simd, |lane| lane as u64);
        for (position, tile) in self.tiles[..self.len.div_ceil(LANES)].iter().enumerate() {
            for start in [0, 8] {
                let mut choices = f64x8::from_slice(simd, &tile.choices.0[start..][..8]);
                if floor > f64::NEG_INFINITY {
                    let matches = f64x8::from_slice(simd, &tile.matches.0[start..][..8]);
                    choices = matches.simd_ge(floor).select(choices, nothing);
                }
                if (position + 1) * LANES > self.len {
                    choices = indices.simd_lt(self.len as u64).select(choices, nothing);
                }
                let tagged = f64x8::from_bits((choices.to_bits() & !INDEX_BITS) | indices);
                second = second.max(top.min(tagged));
                top = top.max(tagged);
                indices += 8;
            }
        }
        let best = top.reduce_max();
        (best, top.simd_eq(best).select(second, top).reduce_max())
    }
}
