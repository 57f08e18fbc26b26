//! The map between the data's units and the unit cube.

use serde_json::Value;

use crate::error::{Result, require};
use crate::limits::MAX_COUNT;
use crate::monitor::Monitor;
use crate::numeric::{greater, lesser};
use crate::params::{Params, unless};
use crate::persist::archive::{Archive, FINITE, consistent};
use crate::rows::{Columns, Rows};

/// A stream's range widens by at least this share, so that a feature that grows for ever
/// moves the categories only logarithmically often.
const LEAST_WIDENING: f64 = 1.0 / 16.0;
/// Unclipped coordinates stop here, so that their squares stay finite.
const FARTHEST: f64 = 1e40;
/// Powers of ten for the decimal places that a column may be found to keep to.
const DECIMAL_STEPS: [f64; 7] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6];

/// Each column's bounds, and what training has shown of it.
#[derive(Clone)]
pub(crate) struct Scaler {
    is_fixed: bool,
    low: Vec<f64>,
    high: Vec<f64>,
    seen_low: Vec<f64>,
    seen_high: Vec<f64>,
    /// The fewest decimal places that write every value seen, or 7 for more than 6.
    decimals: Vec<u64>,
    /// What one scaled unit is in the data's units.
    unit: Vec<f64>,
    /// Where the class is chosen: within the bounds, and on the value of a constant column.
    clip: Vec<(f64, f64)>,
}

/// How scaled coordinates move when the bounds widen.
pub(crate) struct Widening {
    scale: Vec<f64>,
    shift: Vec<f64>,
}

impl Widening {
    pub fn position(&self, column: usize, old: f64) -> f64 {
        (old * self.scale[column] + self.shift[column]).clamp(0.0, 1.0)
    }

    /// What a length is multiplied by. A constant column had no unit, so its lengths stay.
    pub fn stretch(&self, column: usize) -> f64 {
        if self.scale[column] > 0.0 { self.scale[column] } else { 1.0 }
    }

    pub fn move_point(&self, point: &mut [f64]) {
        point.iter_mut().enumerate().for_each(|(i, value)| *value = self.position(i, *value));
    }
}

impl Scaler {
    /// A scaler that takes its bounds from the data.
    pub fn automatic(width: usize) -> Self {
        let (none_below, none_above) = (vec![f64::MAX; width], vec![f64::MIN; width]);
        Self {
            is_fixed: false,
            low: vec![0.0; width],
            high: vec![0.0; width],
            seen_low: none_below,
            seen_high: none_above,
            decimals: vec![0; width],
            unit: vec![1.0; width],
            clip: vec![(0.0, 0.0); width],
        }
    }

    pub fn from_params(params: &Params, width: usize) -> Result<Self> {
        let side = |side: &Value| match side.as_array() {
            Some(values) if values.len() == width => values.iter().map(Value::as_f64).collect(),
            _ => Some(vec![side.as_f64()?; width]),
        };
        let pair = |value: &Value| -> Option<(Vec<f64>, Vec<f64>)> {
            let [low, high] = &value.as_array()?[..] else { return None };
            Some((side(low)?, side(high)?)).filter(|(low, high)| are_ranges(low, high))
        };
        let expected = format!(
            "\"auto\" or (low, high) with low <= high, each a finite number or {width} of them"
        );
        let bounds =
            params.read("bounds", &expected, |value| unless(value == "auto", pair(value)))?;
        Ok(match bounds {
            None => Self::automatic(width),
            Some((low, high)) => Self { is_fixed: true, low, high, ..Self::automatic(width) },
        })
    }

    pub fn width(&self) -> usize {
        self.low.len()
    }

    pub fn is_fixed(&self) -> bool {
        self.is_fixed
    }

    pub fn varies(&self, column: usize) -> bool {
        self.seen_low[column] < self.seen_high[column]
    }

    /// The scaler after these training rows, and how it moved if it did.
    pub fn including(
        &self,
        rows: Rows,
        columns: Columns,
        monitor: &mut Monitor,
    ) -> Result<(Self, Option<Widening>)> {
        columns.check(rows)?;
        let mut next = self.clone();
        for block in rows.blocks() {
            next.observe(block);
            monitor.advance(0)?;
        }
        let is_first = self.seen_low[0] > self.seen_high[0];
        let mut has_widened = false;
        for i in 0..self.width() {
            let (least, most) = (next.seen_low[i], next.seen_high[i]);
            let (low, high) = (self.low[i], self.high[i]);
            if self.is_fixed {
                require!(
                    low <= least && most <= high,
                    "{} has the value {:?}, outside bounds=({low:?}, {high:?}); widen the bounds or use \"auto\"",
                    columns.name(i),
                    if least < low { least } else { most }
                );
            } else if is_first {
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
                columns.name(i)
            );
        }
        next.derive();
        let widening = has_widened.then(|| Widening {
            scale: (0..self.width()).map(|i| (self.high[i] - self.low[i]) / next.unit[i]).collect(),
            shift: (0..self.width()).map(|i| (self.low[i] - next.low[i]) / next.unit[i]).collect(),
        });
        Ok((next, widening))
    }

    fn observe(&mut self, rows: Rows) {
        for row in rows.iter() {
            for ((least, most), &value) in
                self.seen_low.iter_mut().zip(&mut self.seen_high).zip(row)
            {
                (*least, *most) = (lesser(value, *least), greater(value, *most));
            }
            for (places, &value) in self.decimals.iter_mut().zip(row) {
                while DECIMAL_STEPS
                    .get(*places as usize)
                    .is_some_and(|&step| !is_decimal(value, step))
                {
                    *places += 1;
                }
            }
        }
    }

    /// Takes in what another scaler with the same bounds has seen.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        require!(
            self.low == other.low && self.high == other.high,
            "models to merge must have equal bounds"
        );
        for i in 0..self.width() {
            self.seen_low[i] = self.seen_low[i].min(other.seen_low[i]);
            self.seen_high[i] = self.seen_high[i].max(other.seen_high[i]);
            self.decimals[i] = self.decimals[i].max(other.decimals[i]);
        }
        self.derive();
        Ok(())
    }

    fn derive(&mut self) {
        for i in 0..self.width() {
            // A constant column has no range, so novelty in it is measured against its size.
            let lengths = [self.high[i] - self.low[i], self.low[i].abs()];
            self.unit[i] = lengths.into_iter().find(|&length| length > 0.0).unwrap_or(1.0);
            let constant = (self.seen_low[i] - self.low[i]) / self.unit[i];
            self.clip[i] = if self.varies(i) { (0.0, 1.0) } else { (constant, constant) };
        }
    }

    /// Scales a row for learning or for choosing its class.
    #[inline]
    pub fn scale(&self, row: &[f64], out: &mut [f64]) {
        self.scale_unclipped(row, out);
        for (value, &(least, most)) in out.iter_mut().zip(&self.clip) {
            *value = lesser(greater(*value, least), most);
        }
    }

    /// Scales a row for judging how familiar it is.
    #[inline]
    pub fn scale_unclipped(&self, row: &[f64], out: &mut [f64]) {
        for (((out, value), low), unit) in out.iter_mut().zip(row).zip(&self.low).zip(&self.unit) {
            *out = lesser(greater((value - low) / unit, -FARTHEST), FARTHEST);
        }
    }

    /// A scaled coordinate in the data's units.
    pub fn position(&self, column: usize, scaled: f64) -> f64 {
        self.low[column] + self.length(column, scaled)
    }

    /// A scaled length in the data's units.
    pub fn length(&self, column: usize, scaled: f64) -> f64 {
        scaled * (self.high[column] - self.low[column])
    }

    /// Scaled rows in the data's units.
    pub fn positions<'a>(
        &'a self,
        scaled: impl IntoIterator<Item = f64> + 'a,
    ) -> impl Iterator<Item = f64> + 'a {
        scaled.into_iter().enumerate().map(|(i, value)| self.position(i % self.width(), value))
    }

    pub fn unit(&self, column: usize) -> f64 {
        self.unit[column]
    }

    pub fn write(&self, archive: &mut Archive) {
        let shape = [self.width()];
        archive.put_floats("low", &shape, self.low.clone());
        archive.put_floats("high", &shape, self.high.clone());
        archive.put_floats("seen_low", &shape, self.seen_low.clone());
        archive.put_floats("seen_high", &shape, self.seen_high.clone());
        archive.put_counts("decimals", &shape, self.decimals.clone());
    }

    pub fn read(&mut self, archive: &mut Archive) -> Result<()> {
        let shape = [self.width()];
        self.low = archive.floats("low", &shape, FINITE)?;
        self.high = archive.floats("high", &shape, FINITE)?;
        self.seen_low = archive.floats("seen_low", &shape, FINITE)?;
        self.seen_high = archive.floats("seen_high", &shape, FINITE)?;
        self.decimals = archive.counts("decimals", &shape, DECIMAL_STEPS.len() as u64 + 1)?;
        consistent(are_ranges(&self.low, &self.high), "high")?;
        consistent(are_ranges(&self.low, &self.seen_low), "seen_low")?;
        consistent(are_ranges(&self.seen_low, &self.seen_high), "seen_high")?;
        consistent(are_ranges(&self.seen_high, &self.high), "seen_high")?;
        self.derive();
        Ok(())
    }
}

fn are_ranges(low: &[f64], high: &[f64]) -> bool {
    low.iter().zip(high).all(|(low, high)| (0.0..=f64::MAX).contains(&(high - low)))
}

/// Whether `value` is the float nearest to a whole number of `1 / step`.
#[inline]
fn is_decimal(value: f64, step: f64) -> bool {
    // Adding and taking away 1.5 × 2^52 rounds to a whole number without a library call.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    let whole = (value * step + ROUNDER) - ROUNDER;
    whole.abs() < MAX_COUNT as f64 && whole / step == value
}
