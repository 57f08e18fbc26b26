//! Which training rows are *calibration rows*: every member scores them just before it learns them.
//!
//! A row that has come before would meet its own copy, and seem far more familiar than a new one.
//! So rows are picked by their checksums, and those that were picked are remembered.

use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::art::training::TrainingSet;
use crate::data::rows::Rows;
use crate::error::Result;
use crate::numeric::random::splitmix64;
use crate::tensors::{Reader, Writer};

/// The most scores that a member keeps.
pub(crate) const MOST_SCORES: usize = 512;
/// So many of the first rows are all picked. The stride then doubles whenever half as many more
/// have been, up to the longest. So the kept scores are of the latest quarter of the rows, or less.
const FIRST_ROWS: u64 = 4096;
const LONGEST_STRIDE: u64 = 8;
const MOST_CHECKSUMS: usize = 12_288;
/// With fewer distinct rows, repeats are what ordinary rows look like.
pub(super) const FEW_STATES: usize = 64;

/// The same for equal translated rows.
pub(crate) fn checksum(row: &[f64]) -> u32 {
    // Adding 0 makes −0 the same as 0.
    let bits = |value: &f64| if value.is_nan() { 1 } else { (value + 0.0).to_bits() };
    let mix =
        |sum: u64, value| (sum.rotate_left(29) ^ bits(value)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    // Without the top bit, a pair of them is a count that a file can hold.
    splitmix64(row.iter().fold(0, mix), 0) as u32 >> 1
}

#[derive(Clone, Default)]
pub(crate) struct RowPicker {
    /// Those of the rows that were picked.
    checksums: Arc<FxHashSet<u32>>,
    n_picked: u64,
}

impl RowPicker {
    /// Whether the row that comes after `time` others is a calibration row.
    pub(super) fn picks(&mut self, checksum: u32, time: u64) -> bool {
        // Strides are powers of two, so a row that is passed over once always is.
        let doublings = (self.n_picked / (FIRST_ROWS / 2)).saturating_sub(1);
        let stride = 1 << doublings.min(LONGEST_STRIDE.ilog2().into());
        if !u64::from(checksum).is_multiple_of(stride) && self.checksums.len() >= FEW_STATES {
            return false;
        }
        let is_new = self.remember(checksum);
        let is_picked = match self.checksums.len() {
            ..FEW_STATES => splitmix64(0, time).is_multiple_of(stride),
            _ => is_new,
        };
        self.n_picked += u64::from(is_picked);
        is_picked && time > 0
    }

    /// Returns whether it is new.
    fn remember(&mut self, checksum: u32) -> bool {
        if self.checksums.contains(&checksum) {
            return false;
        }
        let checksums = Arc::make_mut(&mut self.checksums);
        if checksums.len() == MOST_CHECKSUMS {
            checksums.retain(|&it| splitmix64(it.into(), self.n_picked).is_multiple_of(2));
        }
        checksums.insert(checksum)
    }

    /// How many scores are kept now. Earlier rows met too small a model.
    pub(super) fn kept_scores(&self) -> usize {
        let n_picked = self.n_picked as usize;
        (n_picked / 2).min(MOST_SCORES / 2).max(n_picked / 4).clamp(1, MOST_SCORES)
    }

    /// Gives up the checksums, which could confirm that a row was learned.
    pub(super) fn forget(&mut self) {
        self.checksums = Arc::default();
    }

    pub(super) fn write<'a>(&'a self, out: &mut Writer<'a>) {
        let mut checksums: Vec<u64> = self.checksums.iter().map(|&it| it.into()).collect();
        checksums.sort_unstable();
        // Two to a number. An odd one out is there twice.
        let pairs: Vec<u64> =
            checksums.chunks(2).map(|it| it[0] << u32::BITS | it[it.len() - 1]).collect();
        out.counts("checksums", &[pairs.len()], pairs.into_iter());
        out.count("n_picked", self.n_picked);
    }

    pub(super) fn read(saved: &mut Reader) -> Result<Self> {
        let len = saved.rows("checksums")?.min(MOST_CHECKSUMS / 2);
        let pairs = saved.counts("checksums", &[len], u64::MAX)?;
        let halves = pairs.into_iter().flat_map(|pair| [(pair >> u32::BITS) as u32, pair as u32]);
        let checksums = Arc::new(halves.collect());
        Ok(Self { checksums, n_picked: saved.count("n_picked")? })
    }
}

/// The calibration rows of `fit`: those whose scores a stream in the same order would end with.
pub(super) struct CalibrationIndices {
    /// The place of each among them, by its row.
    places: BTreeMap<usize, usize>,
    /// A bit for each row. Every row is looked up, and bits are few enough to stay in the cache.
    bits: Vec<u8>,
    pub len: usize,
    /// How many rows come before the first.
    pub start: usize,
    /// As that stream would leave it, but for the checksums: `fit` keeps no trace of single rows.
    pub picker: RowPicker,
}

impl CalibrationIndices {
    /// `rows` are those of `data`, translated.
    pub fn of(data: TrainingSet, rows: Rows) -> Self {
        let checksums: Vec<u32> = rows.iter().map(checksum).collect();
        let mut picker = RowPicker::default();
        let mut times = VecDeque::new();
        for (time, &row) in data.order.iter().enumerate() {
            if picker.picks(checksums[row], time as u64) {
                times.push_back(time);
                times.drain(..times.len().saturating_sub(picker.kept_scores()));
            }
        }
        picker.forget();
        let mut places = BTreeMap::new();
        let mut bits = vec![0; data.classes.len().div_ceil(8)];
        for (place, &time) in times.iter().enumerate() {
            let row = data.order[time];
            places.insert(row, place);
            bits[row / 8] |= 1 << (row % 8);
        }
        Self { places, bits, len: times.len(), start: times.front().copied().unwrap_or(0), picker }
    }

    pub fn contains(&self, row: usize) -> bool {
        self.bits[row / 8] & 1 << (row % 8) != 0
    }

    pub fn place(&self, row: usize) -> Option<usize> {
        self.places.get(&row).copied()
    }
}
