//! The range of the values that training has shown in each column.

use fearless_simd::dispatch;

use crate::data::rows::Rows;
use crate::error::{Result, require};
use crate::limits::MAX_COUNT;
use crate::numeric::{greater, lesser, simd::level};
use crate::tensors::{FINITE, Reader, Writer, consistent};

/// Stands for more than 6 decimal places.
pub(crate) const ANY_DECIMALS: u64 = 7;

/// The least and the greatest value of one column.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Range {
    pub least: f64,
    pub most: f64,
}

impl Range {
    pub fn varies(self) -> bool {
        self.least < self.most
    }
}

/// Every row updates these, so they are kept side by side for SIMD, and not in the columns.
#[derive(Clone)]
pub(super) struct Ranges {
    least: Vec<f64>,
    most: Vec<f64>,
    /// The fewest decimal places that write every value, or [`ANY_DECIMALS`]. Rules use them.
    pub decimals: Vec<u64>,
}

impl Ranges {
    pub fn empty(width: usize) -> Self {
        Self { least: vec![f64::MAX; width], most: vec![f64::MIN; width], decimals: vec![0; width] }
    }

    #[inline]
    pub fn get(&self, column: usize) -> Range {
        Range { least: self.least[column], most: self.most[column] }
    }

    pub fn set(&mut self, column: usize, range: Range) {
        self.least[column] = range.least;
        self.most[column] = range.most;
    }

    pub fn insert_columns(&mut self, place: usize, count: usize) {
        self.least.splice(place..place, vec![f64::MAX; count]);
        self.most.splice(place..place, vec![f64::MIN; count]);
        self.decimals.splice(place..place, vec![0; count]);
    }

    /// Whether all of a column's values have been whole numbers.
    pub fn are_whole(&self, column: usize) -> bool {
        self.decimals[column] == 0
    }

    /// Whether every value so far has been missing.
    pub fn is_empty(&self, column: usize) -> bool {
        self.least[column] > self.most[column]
    }

    pub fn observe(&mut self, rows: Rows) {
        dispatch!(level(), _simd => for row in rows.iter() {
            for ((least, most), &value) in self.least.iter_mut().zip(&mut self.most).zip(row) {
                *least = lesser(value, *least);
                *most = greater(value, *most);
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
    pub fn hold(&self, rows: Rows) -> bool {
        let is_within =
            |((least, most), value): ((&f64, &f64), &f64)| (least..=most).contains(&value);
        rows.iter().all(|row| self.least.iter().zip(&self.most).zip(row).all(is_within))
    }

    /// Refuses a range that overflows.
    pub fn check(&self, describe: impl Fn(usize) -> String) -> Result<()> {
        for column in (0..self.least.len()).filter(|&column| !self.is_empty(column)) {
            check_span(self.least[column], self.most[column], || describe(column))?;
        }
        Ok(())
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

pub(super) fn check_span(low: f64, high: f64, column: impl FnOnce() -> String) -> Result<()> {
    require!(
        (high - low).is_finite(),
        "the range of {}, {low:e} to {high:e}, overflows a float; rescale it",
        column()
    );
    Ok(())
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
