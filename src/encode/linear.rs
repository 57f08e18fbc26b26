//! The linear map from each column's bounds to [0, 1].

use super::seen::{Seen, are_ranges};
use crate::data::rows::Rows;
use crate::error::{Error, Result, require};
use crate::geometry::space::Motion;
use crate::numeric::{greater, lesser};
use crate::params::options::{BOUNDS, Bounds};
use crate::support::monitor::Monitor;
use crate::tensors::{FINITE, Reader, Writer, consistent};

/// A stream's range widens by at least this share, so that a feature that grows for ever
/// moves the categories only logarithmically often.
const LEAST_WIDENING: f64 = 1.0 / 16.0;
/// Unclipped coordinates stop here, so that their squares stay finite.
const FARTHEST: f64 = 1e40;

#[derive(Clone)]
pub(super) struct Scaler {
    pub is_fixed: bool,
    pub low: Vec<f64>,
    pub high: Vec<f64>,
    pub seen: Seen,
    /// What one scaled unit is in the data's units.
    pub unit: Vec<f64>,
    /// Where the class is chosen: within the bounds, and on the value of a constant column.
    clip: Vec<(f64, f64)>,
}

/// How scaled coordinates move when the bounds widen.
pub(crate) struct Widening {
    scale: Vec<f64>,
    shift: Vec<f64>,
}

impl Motion for Widening {
    fn position(&self, axis: usize, old: f64) -> f64 {
        (old * self.scale[axis] + self.shift[axis]).clamp(0.0, 1.0)
    }

    /// A constant column had no unit, so its lengths stay.
    fn stretch(&self, axis: usize) -> f64 {
        if self.scale[axis] > 0.0 { self.scale[axis] } else { 1.0 }
    }
}

impl Scaler {
    pub fn new(bounds: &Bounds, width: usize) -> Result<Self> {
        let (low, high) = match bounds {
            Bounds::Auto => (vec![0.0; width], vec![0.0; width]),
            Bounds::Given(low, high) => {
                let sides = low.spelled_out(width).zip(high.spelled_out(width));
                let refusal =
                    || Error::Invalid(format!("bounds must be {BOUNDS}; there are {width}"));
                sides.filter(|(low, high)| are_ranges(low, high)).ok_or_else(refusal)?
            }
        };
        let (is_fixed, seen) = (*bounds != Bounds::Auto, Seen::nothing(width));
        Ok(Self {
            is_fixed,
            low,
            high,
            seen,
            unit: vec![1.0; width],
            clip: vec![(0.0, 0.0); width],
        })
    }

    pub fn width(&self) -> usize {
        self.low.len()
    }

    /// The scaler after these training rows, and how it moved if it did.
    pub fn including(
        &self,
        rows: Rows,
        describe: impl Fn(usize) -> String,
        monitor: &mut Monitor,
    ) -> Result<(Self, Option<Widening>)> {
        let mut next = self.clone();
        for block in rows.blocks() {
            next.seen.observe(block);
            monitor.advance(0)?;
        }
        let mut has_widened = false;
        for i in 0..self.width() {
            let (least, most) = (next.seen.least[i], next.seen.most[i]);
            let (low, high) = (self.low[i], self.high[i]);
            if self.is_fixed {
                require!(
                    low <= least && most <= high,
                    "{} has the value {:?}, outside bounds=({low:?}, {high:?}); widen the bounds or use \"auto\"",
                    describe(i),
                    if least < low { least } else { most }
                );
            } else if self.seen.is_nothing() {
                (next.low[i], next.high[i]) = (least, most);
            } else if least < low || most > high {
                let step = LEAST_WIDENING * (high - low);
                next.low[i] = if least < low { least.min(low - step) } else { low };
                next.high[i] = if most > high { most.max(high + step) } else { high };
                has_widened = true;
            }
            require!(
                (next.high[i] - next.low[i]).is_finite(),
                "the range of {}, {least:e} to {most:e}, overflows a float; rescale it",
                describe(i)
            );
        }
        next.derive();
        let widening = has_widened.then(|| Widening {
            scale: (0..self.width()).map(|i| (self.high[i] - self.low[i]) / next.unit[i]).collect(),
            shift: (0..self.width()).map(|i| (self.low[i] - next.low[i]) / next.unit[i]).collect(),
        });
        Ok((next, widening))
    }

    /// Takes in what another scaler with the same bounds has seen. One that has seen nothing
    /// takes the other's bounds too.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        if self.seen.is_nothing() && !self.is_fixed {
            (self.low, self.high) = (other.low.clone(), other.high.clone());
        }
        require!(
            self.low == other.low && self.high == other.high,
            "models to merge must have equal bounds"
        );
        self.seen.merge(&other.seen);
        self.derive();
        Ok(())
    }

    fn derive(&mut self) {
        for i in 0..self.width() {
            // A constant column has no range, so novelty in it is measured against its size.
            let lengths = [self.high[i] - self.low[i], self.low[i].abs()];
            self.unit[i] = lengths.into_iter().find(|&length| length > 0.0).unwrap_or(1.0);
            let constant = (self.seen.least[i] - self.low[i]) / self.unit[i];
            self.clip[i] = if self.seen.varies(i) { (0.0, 1.0) } else { (constant, constant) };
        }
    }

    #[inline]
    pub fn scale(&self, row: &[f64], out: &mut [f64]) {
        self.scale_unclipped(row, out);
        for (value, &(least, most)) in out.iter_mut().zip(&self.clip) {
            *value = lesser(greater(*value, least), most);
        }
    }

    #[inline]
    pub fn scale_unclipped(&self, row: &[f64], out: &mut [f64]) {
        for (((out, value), low), unit) in out.iter_mut().zip(row).zip(&self.low).zip(&self.unit) {
            *out = lesser(greater((value - low) / unit, -FARTHEST), FARTHEST);
        }
    }

    /// A scaled length in the data's units.
    pub fn length(&self, column: usize, scaled: f64) -> f64 {
        scaled * (self.high[column] - self.low[column])
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.vector("low", &self.low);
        out.vector("high", &self.high);
        self.seen.write(out);
    }

    pub fn read(&mut self, saved: &mut Reader) -> Result<()> {
        self.low = saved.floats("low", &[self.width()], FINITE)?;
        self.high = saved.floats("high", &[self.width()], FINITE)?;
        self.seen.read(saved)?;
        consistent(are_ranges(&self.low, &self.high), "high")?;
        consistent(are_ranges(&self.low, &self.seen.least), "seen_low")?;
        consistent(are_ranges(&self.seen.most, &self.high), "seen_high")?;
        self.derive();
        Ok(())
    }
}
