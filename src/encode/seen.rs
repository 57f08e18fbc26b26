//! What training has shown of each column.

use super::linear::check_range;
use crate::data::rows::Rows;
use crate::error::Result;
use crate::limits::MAX_COUNT;
use crate::numeric::{greater, lesser};
use crate::tensors::{FINITE, Reader, Writer, consistent};

/// Powers of ten for the decimal places that a column may be found to keep to.
const DECIMAL_STEPS: [f64; 7] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];

#[derive(Clone)]
pub(super) struct Seen {
    pub least: Vec<f64>,
    pub most: Vec<f64>,
    /// The fewest decimal places that write every value, or 7 for more than 6. Rules use them.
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
        for row in rows.iter() {
            for ((least, most), &value) in self.least.iter_mut().zip(&mut self.most).zip(row) {
                (*least, *most) = (lesser(value, *least), greater(value, *most));
            }
            for (places, &value) in self.decimals.iter_mut().zip(row) {
                while DECIMAL_STEPS
                    .get(*places as usize)
                    .is_some_and(|&step| !is_decimal(value, step) && !value.is_nan())
                {
                    *places += 1;
                }
            }
        }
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
        self.decimals = saved.counts("decimals", &shape, DECIMAL_STEPS.len() as u64 + 1)?;
        let is_range = |i: usize| self.is_empty(i) || (self.most[i] - self.least[i]).is_finite();
        consistent((0..shape[0]).all(is_range), "seen_high")
    }
}

/// Whether `value` is the float nearest to a whole number of `1 / step`.
#[inline]
fn is_decimal(value: f64, step: f64) -> bool {
    // Adding and taking away 1.5 × 2^52 rounds to a whole number without a library call.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let whole = (value * step + ROUNDER) - ROUNDER;
    whole.abs() < MAX_COUNT as f64 && whole / step == value
}
