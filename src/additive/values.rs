//! A regressor's outputs.
//!
//! ```text
//! output = centre + unit · (line + Σ w) − bias − share · recent error
//! ```
//!
//! It stays within the range of the targets.

use super::inputs::Cells;
use super::intervals::ErrorSizes;
use super::line::Line;
use crate::error::Result;
use crate::numeric::quantile;
use crate::tensors::{FINITE, Reader, Writer};

/// Targets count as if they lay at most this many times the span of the ordinary ones beyond them.
const FENCE: f64 = 10.0;
/// So many targets at each end need not be ordinary. More would be a real, rare group.
const MOST_WILD: usize = 2;
/// Targets stop here, so that their differences stay finite.
const LARGEST: f64 = 1e300;
/// An error on a stream counts as at most so many units, or twice the largest that has counted.
const LARGEST_ERROR: f64 = 4.0;
/// The share of the recent error's correction that the centre takes over at each row.
const CENTRE_RATE: f64 = 0.01;
/// The share of an error on a stream that the line takes away.
const LINE_RATE: f64 = 0.01;
/// What the sums of [`RecentError`] are multiplied by at each row, and what the divisor starts at.
const DECAY: f64 = 0.995;
const PRIOR_SQUARE: f64 = 0.01;
/// The weight of the latest row in the recent error, and in the bias.
const RECENT_RATE: f64 = 0.3;
const BIAS_RATE: f64 = 0.002;
/// In units. A larger error that lasts is drift.
const LARGEST_BIAS: f64 = 0.25;

/// Where one output's targets lie.
#[derive(Clone, Copy, Default)]
pub(super) struct TargetScale {
    pub centre: f64,
    /// Their standard deviation. It is 0 while they are all equal.
    pub unit: f64,
    least: f64,
    most: f64,
}

impl TargetScale {
    pub fn of(targets: &[f64], weights: &[f64]) -> Self {
        let mut sorted: Vec<f64> = targets.iter().map(|it| it.clamp(-LARGEST, LARGEST)).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let n_extreme = MOST_WILD.min(sorted.len() / 8);
        let (low, high) = (sorted[n_extreme], sorted[sorted.len() - 1 - n_extreme]);
        let reach = if high > low { FENCE * (high - low) } else { LARGEST };
        let least = sorted[0].max(low - reach);
        let most = sorted[sorted.len() - 1].min(high + reach);
        let median = quantile(&sorted, 0.5);
        if least == most {
            return Self { centre: median, unit: 0.0, least, most };
        }
        // In shares of the span, squares neither overflow nor vanish.
        let span = most - least;
        let total: f64 = weights.iter().sum();
        let mean_of = |term: &dyn Fn(f64) -> f64| -> f64 {
            let shares = targets.iter().map(|target| (target.clamp(least, most) - median) / span);
            shares.zip(weights).map(|(share, weight)| term(share) * (weight / total)).sum()
        };
        let mean = mean_of(&|share| share);
        let variance = mean_of(&|share| (share - mean) * (share - mean));
        Self { centre: median + span * mean, unit: span * variance.sqrt(), least, most }
    }

    /// A target of `fit`, in units from the centre.
    pub fn standard(&self, target: f64) -> f64 {
        self.in_units(target.clamp(self.least, self.most) - self.centre)
    }

    pub fn in_units(&self, length: f64) -> f64 {
        if self.unit > 0.0 { (length / self.unit).clamp(-1e9, 1e9) } else { 0.0 }
    }
}

/// Where errors come in runs, as they do when a stream drifts, the latest foretell the next. The
/// share of them that is taken away is found by least squares, so it is about 0 on a steady stream.
#[derive(Clone, Copy, Default)]
struct RecentError {
    /// A running mean of the errors, in the target's units.
    mean: f64,
    /// Adagrad takes short steps on large errors, so where those are all on one side it leaves this.
    bias: f64,
    largest: f64,
    /// Decaying sums of mean × next error and of mean², in squares of the unit.
    product: f64,
    square: f64,
}

impl RecentError {
    fn correction(&self) -> f64 {
        self.mean * (self.product / (self.square + PRIOR_SQUARE)).clamp(0.0, 1.0)
    }

    /// Takes in an error from before the correction. Returns it within bounds.
    fn add(&mut self, error: f64, weight: f64, scale: &TargetScale) -> f64 {
        let bound = (LARGEST_ERROR * scale.unit).max(2.0 * self.largest).min(LARGEST);
        let bounded = if bound > 0.0 { error.clamp(-bound, bound) } else { error };
        self.largest = self.largest.max(bounded.abs());
        let error = bounded - self.bias;
        let most_bias = LARGEST_BIAS * scale.unit;
        self.bias += (BIAS_RATE * weight).min(1.0) * (error - self.correction());
        self.bias = self.bias.clamp(-most_bias, most_bias);
        let mean = scale.in_units(self.mean);
        self.product = DECAY * self.product + weight * mean * scale.in_units(error);
        self.square = DECAY * self.square + weight * mean * mean;
        self.mean += (RECENT_RATE * weight).min(1.0) * (error - self.mean);
        bounded
    }
}

#[derive(Clone)]
pub(super) struct ValueOutputs {
    pub scales: Vec<TargetScale>,
    pub line: Line,
    pub sizes: ErrorSizes,
    recent: Vec<RecentError>,
}

impl ValueOutputs {
    pub fn new(n_outputs: usize) -> Result<Self> {
        Ok(Self {
            scales: vec![TargetScale::default(); n_outputs],
            line: Line::default(),
            sizes: ErrorSizes::new(n_outputs)?,
            recent: vec![RecentError::default(); n_outputs],
        })
    }

    /// One output, given the sum of the line and the modules.
    #[inline]
    pub fn value(&self, output: usize, sum: f64) -> f64 {
        let scale = &self.scales[output];
        let recent = &self.recent[output];
        let value = scale.centre + scale.unit * sum - recent.bias - recent.correction();
        value.clamp(scale.least, scale.most)
    }

    /// Takes the steps for one row of a stream, given the `sums` of the line and the modules.
    /// Returns the errors that were made, in units.
    pub fn step(&mut self, cells: &Cells, sums: &[f64], targets: &[f64], weight: f64) -> Vec<f64> {
        let mut errors = Vec::with_capacity(sums.len());
        for (output, scale) in self.scales.iter_mut().enumerate() {
            let recent = &mut self.recent[output];
            let correction = recent.correction();
            let target = targets[output].clamp(-LARGEST, LARGEST);
            let error =
                recent.add(scale.centre + scale.unit * sums[output] - target, weight, scale);
            scale.centre -= (CENTRE_RATE * weight).min(1.0) * correction;
            scale.least = scale.least.min(target);
            scale.most = scale.most.max(target);
            errors.push(scale.in_units(error - correction));
        }
        self.line.step(cells, &errors, (LINE_RATE * weight).min(1.0));
        errors
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        let shape = [self.scales.len(), 4];
        let scales = self.scales.iter().flat_map(|it| [it.centre, it.unit, it.least, it.most]);
        out.floats("scales", &shape, scales);
        let recent =
            self.recent.iter().flat_map(|it| [it.mean, it.bias, it.largest, it.product, it.square]);
        out.floats("recent_errors", &[shape[0], 5], recent);
        out.section("line", |out| self.line.write(shape[0], out));
    }

    pub fn read(&mut self, saved: &mut Reader, n_inputs: usize) -> Result<()> {
        let shape = [self.scales.len(), 4];
        let scale = |&[centre, unit, least, most]: &[f64; 4]| TargetScale {
            centre,
            unit: unit.abs(),
            least,
            most: most.max(least),
        };
        let scales = saved.floats("scales", &shape, FINITE)?;
        self.scales = scales.as_chunks().0.iter().map(scale).collect();
        let recent = |&[mean, bias, largest, product, square]: &[f64; 5]| RecentError {
            mean,
            bias,
            largest: largest.abs(),
            product,
            square: square.abs(),
        };
        let errors = saved.floats("recent_errors", &[shape[0], 5], FINITE)?;
        self.recent = errors.as_chunks().0.iter().map(recent).collect();
        self.line = saved.section("line", |saved| Line::read(saved, n_inputs, shape[0]))?;
        Ok(())
    }
}
