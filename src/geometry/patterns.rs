//! ART1's binary patterns. A coordinate above ½ is a set bit, and |v| counts the set bits.
//!
//! ```text
//! choice = |x ∧ w| / (α + |w|)        match = |x ∧ w| / |x|
//! ```

use fearless_simd::dispatch;

use super::layer::{Layer, Quantity};
use super::{
    Candidate, Change, Geometry, Offsets, Query, Visitor, centroids::Centroids, space::Space,
};
use crate::error::Result;
use crate::numeric::{put, simd::level};
use crate::tensors::{Reader, Writer, consistent};

const THRESHOLD: f64 = 0.5;
const WORD: usize = u32::BITS as usize;

/// What only patterns keep in a [`Query`].
#[derive(Clone, Default)]
pub(super) struct PatternScratch {
    words: Vec<u32>,
    /// |x|.
    size: u32,
    /// |x ∧ w| for each category.
    overlaps: Vec<u32>,
}

#[derive(Clone)]
pub(crate) struct Patterns {
    dim: usize,
    alpha: f64,
    /// For each run of axes, its bits in every category.
    words: Vec<Vec<u32>>,
    /// |w| of each category.
    sizes: Vec<u32>,
    /// The mean of each category's rows. Bits alone are too coarse to say what is familiar.
    means: Centroids,
}

fn packed(bits: impl Iterator<Item = bool>, words: &mut Vec<u32>) {
    words.clear();
    for (axis, is_set) in bits.enumerate() {
        words.resize(axis / WORD + 1, 0);
        words[axis / WORD] |= u32::from(is_set) << (axis % WORD);
    }
}

impl Patterns {
    pub fn new(space: Space, alpha: f64) -> Self {
        let words = vec![Vec::new(); space.dim.div_ceil(WORD)];
        Self { dim: space.dim, alpha, words, sizes: Vec::new(), means: Centroids::new(space) }
    }

    fn pattern(&self, category: usize) -> impl Iterator<Item = u32> {
        self.words.iter().map(move |words| words[category])
    }

    fn bits(&self, category: usize) -> impl Iterator<Item = bool> {
        (0..self.dim).map(move |axis| self.words[axis / WORD][category] >> (axis % WORD) & 1 == 1)
    }

    fn set(&mut self, slot: usize, pattern: &[u32]) {
        self.words.iter_mut().zip(pattern).for_each(|(words, &word)| put(words, slot, word));
        put(&mut self.sizes, slot, pattern.iter().map(|word| word.count_ones()).sum());
    }

    fn push(&mut self, bits: impl Iterator<Item = bool>) {
        let mut pattern = Vec::new();
        packed(bits, &mut pattern);
        self.set(self.len(), &pattern);
    }
}

impl Geometry for Patterns {
    fn len(&self) -> usize {
        self.sizes.len()
    }

    fn numbers_per_category(&self) -> usize {
        self.words.len() + self.means.numbers_per_category()
    }

    fn present(&self, x: &[f64], query: &mut Query) {
        query.set_input(x);
        let PatternScratch { words, size, overlaps } = &mut query.patterns;
        packed(x.iter().map(|&at| at > THRESHOLD), words);
        *size = words.iter().map(|word| word.count_ones()).sum();
        overlaps.clear();
        overlaps.resize(self.len(), 0);
        dispatch!(level(), _simd => {
            for (&word, learned) in words.iter().zip(&self.words).filter(|(word, _)| **word != 0) {
                for (overlap, learned) in overlaps.iter_mut().zip(learned) {
                    *overlap += (word & learned).count_ones();
                }
            }
        });
    }

    /// The equations give 0 / 0 for a row without a set bit. It fits only a pattern without one.
    fn scan(&self, query: &Query, floor: f64, visit: &mut impl Visitor) {
        let PatternScratch { size, overlaps, .. } = &query.patterns;
        let least_overlap = (floor * f64::from(*size)) as u32;
        for (index, &overlap) in overlaps.iter().enumerate() {
            if overlap < least_overlap {
                continue;
            }
            let (overlap, learned) = (f64::from(overlap), f64::from(self.sizes[index]));
            let (choice, matched) = match size {
                0 => (f64::from(learned == 0.0), f64::from(learned == 0.0)),
                _ => (overlap / (self.alpha + learned), overlap / f64::from(*size)),
            };
            visit(Candidate { index, choice, matched });
        }
    }

    fn closeness(&self, category: usize, choice: f64, query: &Query) -> f64 {
        self.means.closeness(category, choice, query)
    }

    fn all_closeness(&self, query: &Query) -> Vec<f64> {
        self.means.all_closeness(query)
    }

    /// The bits of the pattern that the row lacks, over d.
    fn offsets(&self, category: usize, x: &[f64]) -> Offsets {
        let part = |(is_set, &at): (bool, &f64)| f64::from(is_set && at <= THRESHOLD);
        let parts: Vec<f64> =
            self.bits(category).zip(x).map(|pair| part(pair) / self.dim as f64).collect();
        Offsets { is_inside: parts.iter().all(|&part| part == 0.0), parts }
    }

    /// A pattern always passes vigilance for its own row.
    fn duplicates(&self, _query: &Query) -> Vec<usize> {
        Vec::new()
    }

    fn are_identical(&self, _first: usize, _second: usize) -> bool {
        false
    }

    /// w ← x ∧ w.
    fn learn(&mut self, category: usize, query: &Query) -> bool {
        self.means.learn(category, query);
        let PatternScratch { words, overlaps, .. } = &query.patterns;
        self.words.iter_mut().zip(words).for_each(|(learned, word)| learned[category] &= word);
        std::mem::replace(&mut self.sizes[category], overlaps[category]) != overlaps[category]
    }

    fn commit(&mut self, slot: usize, query: &Query) {
        self.means.commit(slot, query);
        self.set(slot, &query.patterns.words);
    }

    fn remove(&mut self, category: usize) {
        self.means.remove(category);
        for words in self.words.iter_mut().chain([&mut self.sizes]) {
            words.swap_remove(category);
        }
    }

    fn append(&mut self, other: &Self) {
        self.means.append(&other.means);
        for category in 0..other.len() {
            self.set(self.len(), &other.pattern(category).collect::<Vec<_>>());
        }
    }

    /// A bit cannot move with a scale.
    fn follow(&mut self, change: Change) {
        self.means.follow(change);
        let added = change.added.iter().map(|&at| at > THRESHOLD);
        let widened = |category| self.bits(category).chain(added.clone()).collect();
        let patterns: Vec<Vec<bool>> = (0..self.len()).map(widened).collect();
        self.dim += change.added.len();
        self.words = vec![Vec::new(); self.dim.div_ceil(WORD)];
        self.sizes.clear();
        patterns.into_iter().for_each(|bits| self.push(bits.into_iter()));
    }

    fn write<'a>(&'a self, out: &mut Writer<'a>) {
        let words = (0..self.len()).flat_map(|category| self.pattern(category)).map(u64::from);
        out.counts("patterns", &[self.len(), self.words.len()], words);
        self.means.write(out);
    }

    fn read(&mut self, saved: &mut Reader) -> Result<()> {
        let shape = [saved.rows("patterns")?, self.words.len()];
        for words in saved.counts("patterns", &shape, 1 << WORD)?.chunks_exact(shape[1]) {
            self.push((0..self.dim).map(|axis| words[axis / WORD] >> (axis % WORD) & 1 == 1));
        }
        self.means.read(saved)?;
        consistent(self.means.len() == self.len(), "means")
    }

    /// A pattern is the box of the rows that have all its bits.
    fn export(&self) -> Layer {
        let shape = [self.len(), self.dim];
        let bits = (0..self.len()).flat_map(|category| self.bits(category));
        Layer::new("boxes")
            .floats("lower", Quantity::Lower, &shape, bits.map(|bit| THRESHOLD * f64::from(bit)))
            .floats("upper", Quantity::Upper, &shape, vec![1.0; self.len() * self.dim])
    }
}
