//! What training has shown of each column.

use fearless_simd::dispatch;

use super::linear::check_range;
use crate::data::rows::Rows;
use crate::error::Result;
use crate::limits::MAX_COUNT;
use crate::numeric::{greater, lesser, simd::level};
use crate::tensors::{FINITE, Reader, Writer, consistent};

/// Stands for more than 6 decimal places.
const ANY_DECIMALS: u64 = 7;

#[derive(Clone)]
pub(super) struct Seen {
    pub least: Vec<f64>,
    pub most: Vec<f64>,
    /// The fewest decimal places that write every value, or [`ANY_DECIMALS`]. Rules use them.
    pub decimals: Vec<u64>,
}

impl Seen {
    pub fn nothing(width: usize) -> Self {
        Self { least: vec![f64::MAX; width], most: vec![f64::MIN; width], decimals: vec![0; width] }
    }

    pub fn widen(&mut self, width: usize) {
        self.least.resize(width, f64::MAX);
        self.most.resize(width, f64::MIN);
        self.decimals.resize(width, 0);
    }

    /// Whether every value so far has been missing.
    pub fn is_empty(&self, column: usize) -> bool {
        self.least[column] > self.most[column]
    }

    pub fn varies(&self, column: usize) -> bool {
        self.least[column] < self.most[column]
    }

    pub fn observe(&mut self, rows: Rows) {
        dispatch!(level(), _simd => for row in rows.iter() {
            for ((least, most), &value) in self.least.iter_mut().zip(&mut self.most).zip(row) {
                (*least, *most) = (lesser(value, *least), greater(value, *most));
            }
        });
        if self.decimals.iter().all(|&places| places == ANY_DECIMALS) {
            return;
        }
        dispatch!(level(), _simd => for row in rows.iter() {
            // Without an early exit the test is vectorised.
            let cells = row.iter().zip(&self.decimals);
            if !cells.fold(true, |all, (&value, &places)| all & is_written_with(value, places)) {
                for (&value, places) in row.iter().zip(&mut self.decimals) {
                    while !is_written_with(value, *places) {
                        *places += 1;
                    }
                }
            }
        });
    }

    /// Whether no value of these rows is beyond what has been seen.
    pub fn spans(&self, rows: Rows) -> bool {
        let is_within =
            |((least, most), value): ((&f64, &f64), &f64)| (least..=most).contains(&value);
        rows.iter().all(|row| self.least.iter().zip(&self.most).zip(row).all(is_within))
    }

    /// Refuses a range that overflows.
    pub fn check(&self, describe: impl Fn(usize) -> String) -> Result<()> {
        let mut filled = (0..self.least.len()).filter(|&i| !self.is_empty(i));
        filled.try_for_each(|i| check_range(self.least[i], self.most[i], || describe(i)))
    }

    pub fn merge(&mut self, other: &Self) {
        for i in 0..self.least.len() {
            self.least[i] = self.least[i].min(other.least[i]);
            self.most[i] = self.most[i].max(other.most[i]);
            self.decimals[i] = self.decimals[i].max(other.decimals[i]);
        }
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.vector("seen_low", &self.least);
        out.vector("seen_high", &self.most);
        out.counts("decimals", &[self.decimals.len()], self.decimals.iter().copied());
    }

    pub fn read(&mut self, saved: &mut Reader) -> Result<()> {
        let shape = [self.least.len()];
        self.least = saved.floats("seen_low", &shape, FINITE)?;
        self.most = saved.floats("seen_high", &shape, FINITE)?;
        self.decimals = saved.counts("decimals", &shape, ANY_DECIMALS + 1)?;
        let is_range = |i: usize| self.is_empty(i) || (self.most[i] - self.least[i]).is_finite();
        consistent((0..shape[0]).all(is_range), "seen_high")
    }
}

/// Whether `value` is missing, or is the float nearest to a number with so many decimal places.
#[inline(always)]
fn is_written_with(value: f64, places: u64) -> bool {
    // Adding and taking away 1.5 × 2^52 rounds to a whole number without a library call.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let factor = |bit: u64, power: f64| if places & bit == 0 { 1.0 } else { power };
    let scale = factor(1, 1e1) * factor(2, 1e2) * factor(4, 1e4);
    let whole = (value * scale + ROUNDER) - ROUNDER;
    let is_exact = (whole.abs() < MAX_COUNT as f64) & (whole / scale == value);
    is_exact | value.is_nan() | (places == ANY_DECIMALS)
}
