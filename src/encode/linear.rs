//! The linear map from a column's bounds to [0, 1].

use super::ranges::{Range, Ranges, check_span};
use crate::error::{Error, Result, require};
use crate::numeric::{greater, lesser};
use crate::params::options::{BOUNDS, PerFeature};

/// A stream's range widens by at least this share, so that a feature that grows for ever
/// moves the categories only logarithmically often.
const LEAST_WIDENING: f64 = 1.0 / 16.0;
/// Unclipped coordinates stop here, so that their squares stay finite.
const FARTHEST: f64 = 1e40;
/// A scaler's own rounding can leave a value this share of the span outside given bounds.
const SLACK: f64 = 1e-12;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Linear {
    pub low: f64,
    pub high: f64,
    /// What one scaled unit is in the data's units.
    pub unit: f64,
}

impl Default for Linear {
    fn default() -> Self {
        Self::new(0.0, 0.0)
    }
}

impl Linear {
    pub fn new(low: f64, high: f64) -> Self {
        // A constant column has no range, so novelty in it is measured against its size.
        let lengths = [high - low, low.abs()];
        let unit = lengths.into_iter().find(|&length| length > 0.0).unwrap_or(1.0);
        Self { low, high, unit }
    }

    /// The map of each column under the user's bounds.
    pub fn given(low: &PerFeature, high: &PerFeature, width: usize) -> Result<Vec<Self>> {
        let refusal = || Error::Invalid(format!("bounds must be {BOUNDS}; there are {width}"));
        let lows = low.spelled_out(width).ok_or_else(refusal)?;
        let highs = high.spelled_out(width).ok_or_else(refusal)?;
        let maps: Vec<Self> =
            lows.into_iter().zip(highs).map(|(low, high)| Self::new(low, high)).collect();
        if maps.iter().all(Self::is_valid) { Ok(maps) } else { Err(refusal()) }
    }

    pub fn is_valid(&self) -> bool {
        (0.0..=f64::MAX).contains(&self.span())
    }

    pub fn span(&self) -> f64 {
        self.high - self.low
    }

    /// Refuses values outside bounds that the user has given.
    pub fn check_holds(&self, seen: Range, column: impl Fn() -> String) -> Result<()> {
        let Self { low, high, .. } = *self;
        let slack = SLACK * self.span();
        let is_too_low = seen.least < low - slack;
        require!(
            !is_too_low && seen.most <= high + slack,
            "{} has the value {:?}, outside bounds=({low:?}, {high:?}); widen the bounds or use \"auto\"",
            column(),
            if is_too_low { seen.least } else { seen.most }
        );
        Ok(())
    }

    /// The map whose bounds hold what is `seen` too.
    pub fn widened(&self, seen: Range, column: impl FnOnce() -> String) -> Result<Self> {
        let step = LEAST_WIDENING * self.span();
        let low = if seen.least < self.low { seen.least.min(self.low - step) } else { self.low };
        let high = if seen.most > self.high { seen.most.max(self.high + step) } else { self.high };
        check_span(low, high, column)?;
        Ok(Self::new(low, high))
    }

    #[inline]
    pub fn at(&self, value: f64) -> f64 {
        lesser(greater((value - self.low) / self.unit, -FARTHEST), FARTHEST)
    }

    #[inline]
    pub fn clipped_at(&self, value: f64, seen: Range) -> f64 {
        let (least, most) = self.clip(seen);
        lesser(greater((value - self.low) / self.unit, least), most)
    }

    /// The coordinates at which the class is chosen: within the bounds, and on the value of a
    /// constant column.
    #[inline]
    fn clip(&self, seen: Range) -> (f64, f64) {
        if seen.varies() {
            return (0.0, 1.0);
        }
        let constant = ((seen.least - self.low) / self.unit).clamp(0.0, 1.0);
        (constant, constant)
    }
}

/// [`Linear::clipped_at`] for a whole row at once.
pub(super) struct RowScale {
    lows: Vec<f64>,
    units: Vec<f64>,
    clips: Vec<(f64, f64)>,
}

impl RowScale {
    pub fn new(maps: impl Iterator<Item = Linear> + Clone, ranges: &Ranges) -> Self {
        let clip = |(column, map): (usize, Linear)| map.clip(ranges.get(column));
        Self {
            lows: maps.clone().map(|map| map.low).collect(),
            units: maps.clone().map(|map| map.unit).collect(),
            clips: maps.enumerate().map(clip).collect(),
        }
    }

    #[inline]
    pub fn apply(&self, row: &[f64], out: &mut [f64]) {
        let columns = self.lows.iter().zip(&self.units).zip(&self.clips);
        for ((out, value), ((low, unit), clip)) in out.iter_mut().zip(row).zip(columns) {
            *out = lesser(greater((value - low) / unit, clip.0), clip.1);
        }
    }
}
