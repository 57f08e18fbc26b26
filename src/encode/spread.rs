//! How widely the scaled training rows are spread, for sizes that are set to `"auto"`.

use crate::error::Result;
use crate::geometry::space::{AxisMap, UNIFORM_SPREAD};
use crate::tensors::{Reader, SCALED, Writer};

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
            let shift = other.means[i] - self.means[i];
            self.means[i] += share * shift;
            self.squares[i] += other.squares[i] + shift * shift * share * self.count as f64;
        }
        self.count += other.count;
    }

    pub fn follow(&mut self, axis_map: &dyn AxisMap) {
        for (axis, (squares, &mean)) in self.squares.iter_mut().zip(&self.means).enumerate() {
            // A range that narrows stretches forgotten rows too, but the rest are all within it.
            let stretch = axis_map.stretch(axis, mean);
            *squares = (*squares * (stretch * stretch)).min(self.count as f64);
        }
        axis_map.move_point(&mut self.means);
    }

    /// Adds an axis on which all rows so far have had one coordinate.
    pub fn push(&mut self, coordinate: f64) {
        self.means.push(coordinate);
        self.squares.push(0.0);
    }

    /// The spread for a mean variance.
    pub fn root(variance: f64) -> f64 {
        if variance > 0.0 { variance.sqrt().clamp(1e-20, 1.0) } else { UNIFORM_SPREAD }
    }

    pub fn variance(&self, axis: usize) -> f64 {
        self.squares[axis] / self.count as f64
    }

    /// The spread that sizes are set by.
    pub fn adopted(&self) -> f64 {
        if self.adopted > 0.0 { self.adopted } else { UNIFORM_SPREAD }
    }

    /// Adopts the present spread if it has drifted, or in any case if `is_forced`.
    pub fn adopt(&mut self, varies: impl Fn(usize) -> bool, is_forced: bool) -> bool {
        let varying: Vec<usize> = (0..self.squares.len()).filter(|&axis| varies(axis)).collect();
        let total: f64 = varying.iter().map(|&axis| self.squares[axis]).sum();
        let variance = total / (varying.len() as f64 * self.count as f64);
        let spread = Self::root(variance);
        let has_drifted = !(self.adopted / DRIFT..=self.adopted * DRIFT).contains(&spread);
        if is_forced || has_drifted {
            self.adopted = spread;
        }
        is_forced || has_drifted
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        out.count("count", self.count);
        out.float("adopted", self.adopted);
        out.vector("means", &self.means);
        out.vector("squares", &self.squares);
    }

    pub fn read(&mut self, saved: &mut Reader) -> Result<()> {
        self.count = saved.count("count")?;
        self.adopted = saved.float("adopted", 0.0..=1.0)?;
        self.means = saved.floats("means", &[self.means.len()], SCALED)?;
        self.squares = saved.floats("squares", &[self.means.len()], 0.0..=1e30)?;
        Ok(())
    }
}
