//! The linear map from each column's bounds to [0, 1].

use super::seen::Seen;
use crate::error::{Error, Result, require};
use crate::numeric::{greater, lesser};
use crate::params::options::{BOUNDS, PerFeature};
use crate::tensors::{FINITE, Reader, Writer, consistent};

/// A stream's range widens by at least this share, so that a feature that grows for ever
/// moves the categories only logarithmically often.
const LEAST_WIDENING: f64 = 1.0 / 16.0;
/// Unclipped coordinates stop here, so that their squares stay finite.
const FARTHEST: f64 = 1e40;

#[derive(Clone)]
pub(super) struct Linear {
    pub is_fixed: bool,
    pub low: Vec<f64>,
    pub high: Vec<f64>,
    /// What one scaled unit is in the data's units.
    pub unit: Vec<f64>,
    /// Where the class is chosen: within the bounds, and on the value of a constant column.
    clip: Vec<(f64, f64)>,
}

impl Linear {
    /// A map that takes its bounds from the data.
    pub fn min_max(width: usize) -> Self {
        let (zeros, clip) = (vec![0.0; width], vec![(0.0, 0.0); width]);
        Self { is_fixed: false, low: zeros.clone(), high: zeros, unit: vec![1.0; width], clip }
    }

    pub fn given(low: &PerFeature, high: &PerFeature, width: usize) -> Result<Self> {
        let sides = low.spelled_out(width).zip(high.spelled_out(width));
        let refusal = || Error::Invalid(format!("bounds must be {BOUNDS}; there are {width}"));
        let (low, high) = sides.filter(|(low, high)| are_ranges(low, high)).ok_or_else(refusal)?;
        Ok(Self { is_fixed: true, low, high, ..Self::min_max(width) })
    }

    /// Takes the columns that a `wider` map has beyond its own.
    pub fn widen(&mut self, wider: &Self) {
        let old = self.low.len();
        self.low.extend(&wider.low[old..]);
        self.high.extend(&wider.high[old..]);
        self.unit.extend(&wider.unit[old..]);
        self.clip.extend(&wider.clip[old..]);
    }

    /// Makes room in `columns` for what is `seen` now. Returns whether any bounds have moved.
    pub fn include(
        &mut self,
        columns: impl Iterator<Item = usize>,
        before: &Seen,
        seen: &Seen,
        describe: impl Fn(usize) -> String,
    ) -> Result<bool> {
        let mut has_widened = false;
        for i in columns.filter(|&i| !seen.is_empty(i)) {
            let (least, most, low, high) = (seen.least[i], seen.most[i], self.low[i], self.high[i]);
            if self.is_fixed {
                // A scaler's own rounding can leave a value just outside, which is then clipped.
                let slack = 1e-12 * (high - low);
                require!(
                    low - slack <= least && most <= high + slack,
                    "{} has the value {:?}, outside bounds=({low:?}, {high:?}); widen the bounds or use \"auto\"",
                    describe(i),
                    if least < low - slack { least } else { most }
                );
            } else if before.is_empty(i) {
                (self.low[i], self.high[i]) = (least, most);
            } else if least < low || most > high {
                let step = LEAST_WIDENING * (high - low);
                self.low[i] = if least < low { least.min(low - step) } else { low };
                self.high[i] = if most > high { most.max(high + step) } else { high };
                has_widened = true;
            }
            check_range(self.low[i], self.high[i], || describe(i))?;
        }
        self.derive(seen);
        Ok(has_widened)
    }

    pub fn derive(&mut self, seen: &Seen) {
        for i in 0..self.low.len() {
            // A constant column has no range, so novelty in it is measured against its size.
            let lengths = [self.high[i] - self.low[i], self.low[i].abs()];
            self.unit[i] = lengths.into_iter().find(|&length| length > 0.0).unwrap_or(1.0);
            let constant = ((seen.least[i] - self.low[i]) / self.unit[i]).clamp(0.0, 1.0);
            self.clip[i] = if seen.varies(i) { (0.0, 1.0) } else { (constant, constant) };
        }
    }

    #[inline]
    pub fn at(&self, column: usize, value: f64, is_clipped: bool) -> f64 {
        let (least, most) = if is_clipped { self.clip[column] } else { (-FARTHEST, FARTHEST) };
        lesser(greater((value - self.low[column]) / self.unit[column], least), most)
    }

    /// [`Linear::at`], clipped, for a whole row.
    #[inline]
    pub fn scale(&self, row: &[f64], out: &mut [f64]) {
        let columns = self.low.iter().zip(&self.unit).zip(&self.clip);
        for ((out, value), ((low, unit), clip)) in out.iter_mut().zip(row).zip(columns) {
            *out = lesser(greater((value - low) / unit, clip.0), clip.1);
        }
    }

    pub fn range(&self, column: usize) -> f64 {
        self.high[column] - self.low[column]
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.vector("low", &self.low);
        out.vector("high", &self.high);
    }

    pub fn read(&mut self, saved: &mut Reader, seen: &Seen) -> Result<()> {
        self.low = saved.floats("low", &[self.low.len()], FINITE)?;
        self.high = saved.floats("high", &[self.low.len()], FINITE)?;
        self.derive(seen);
        consistent(are_ranges(&self.low, &self.high), "high")
    }
}

pub(super) fn check_range(low: f64, high: f64, column: impl FnOnce() -> String) -> Result<()> {
    require!(
        (high - low).is_finite(),
        "the range of {}, {low:e} to {high:e}, overflows a float; rescale it",
        column()
    );
    Ok(())
}

fn are_ranges(low: &[f64], high: &[f64]) -> bool {
    low.iter().zip(high).all(|(low, high)| (0.0..=f64::MAX).contains(&(high - low)))
}
