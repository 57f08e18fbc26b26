//! How widely the scaled training rows are spread, for sizes that are set to `"auto"`.

use crate::error::Result;
use crate::persist::archive::{Archive, SCALED};
use crate::scaling::{Scaler, Widening};

/// The standard deviation of a uniform feature, used until some feature varies.
pub(crate) const UNIFORM_SPREAD: f64 = 0.288_675_134_594_812_9;

/// Sizes follow a stream only once its spread is off by this factor, because every change
/// means going over all categories.
const DRIFT: f64 = 1.1;

/// A running mean and variance of each feature (Welford's method).
#[derive(Clone)]
pub(crate) struct Spread {
    count: u64,
    means: Vec<f64>,
    squares: Vec<f64>,
    /// The spread that the sizes were last set by, or 0.
    adopted: f64,
}

impl Spread {
    pub fn new(width: usize) -> Self {
        Self { count: 0, means: vec![0.0; width], squares: vec![0.0; width], adopted: 0.0 }
    }

    pub fn add(&mut self, x: &[f64]) {
        self.count += 1;
        let weight = 1.0 / self.count as f64;
        for ((mean, squares), value) in self.means.iter_mut().zip(&mut self.squares).zip(x) {
            let deviation = value - *mean;
            *mean += weight * deviation;
            *squares += deviation * (value - *mean);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        let share = other.count as f64 / (self.count + other.count).max(1) as f64;
        for i in 0..self.means.len() {
            let gap = other.means[i] - self.means[i];
            self.means[i] += share * gap;
            self.squares[i] += other.squares[i] + gap * gap * share * self.count as f64;
        }
        self.count += other.count;
    }

    pub fn widen(&mut self, widening: &Widening) {
        widening.move_point(&mut self.means);
        for (i, squares) in self.squares.iter_mut().enumerate() {
            *squares *= widening.stretch(i) * widening.stretch(i);
        }
    }

    /// The spread to set sizes by from now on: if it has drifted, or in any case if `is_forced`.
    pub fn adopt(&mut self, scaler: &Scaler, is_forced: bool) -> Option<f64> {
        let spread = self.root_mean_variance(scaler);
        let has_drifted = !(self.adopted / DRIFT..=self.adopted * DRIFT).contains(&spread);
        (is_forced || has_drifted).then(|| {
            self.adopted = spread;
            spread
        })
    }

    /// The root of the mean variance of the features that vary.
    fn root_mean_variance(&self, scaler: &Scaler) -> f64 {
        let varying = (0..self.squares.len()).filter(|&i| scaler.varies(i));
        let total: f64 = varying.clone().map(|i| self.squares[i]).sum();
        let variance = total / (varying.count() as f64 * self.count as f64);
        if variance > 0.0 { variance.sqrt().clamp(1e-20, 1.0) } else { UNIFORM_SPREAD }
    }

    pub fn write(&self, archive: &mut Archive) {
        archive.put_counts("count", &[], [self.count]);
        archive.put_floats("adopted", &[], [self.adopted]);
        archive.put_floats("means", &[self.means.len()], self.means.clone());
        archive.put_floats("squares", &[self.means.len()], self.squares.clone());
    }

    pub fn read(&mut self, archive: &mut Archive) -> Result<()> {
        self.count = archive.count("count")?;
        self.adopted = archive.float("adopted", 0.0..=1.0)?;
        self.means = archive.floats("means", &[self.means.len()], SCALED)?;
        self.squares = archive.floats("squares", &[self.means.len()], 0.0..=1e30)?;
        Ok(())
    }
}
