//! A regressor's intervals, by split conformal prediction.
//!
//! A second map field learns the size of the errors. Rows that the model had not learned show how
//! many times that size an error can be.

use std::collections::VecDeque;

use super::loss::{Loss, size_of_score};
use super::map_field::{MapField, Rates};
use crate::error::Result;
use crate::tensors::{Reader, Writer};

/// What G starts at.
const FIRST_SQUARE: f32 = 20.0;
const RATE: f64 = 0.05;
/// What G is multiplied by at each step of a stream.
const DECAY: f32 = 0.999;
/// A stream keeps the ratios of so many of its latest rows.
const STREAM_RATIOS: usize = 512;
/// On a stream, the mean size moves by this share of the gradient.
const OFFSET_RATE: f32 = 0.02;

#[derive(Clone)]
pub(super) struct ErrorSizes {
    pub field: MapField,
    /// For each output, the logarithm of the mean size of an error.
    offsets: Vec<f32>,
    /// For each output, errors over their expected sizes, oldest first.
    ratios: Vec<VecDeque<f32>>,
}

impl ErrorSizes {
    pub fn new(n_outputs: usize) -> Result<Self> {
        Self::on_modules(std::iter::empty(), n_outputs)
    }

    pub fn on_modules(sizes: impl Iterator<Item = usize>, n_outputs: usize) -> Result<Self> {
        Ok(Self {
            field: MapField::new(sizes, n_outputs, FIRST_SQUARE)?,
            offsets: vec![0.0; n_outputs],
            ratios: vec![VecDeque::new(); n_outputs],
        })
    }

    pub fn rates(&self) -> Vec<f32> {
        let n_modules = self.field.n_modules();
        vec![(RATE / (n_modules as f64).sqrt()) as f32; n_modules]
    }

    /// Takes the mean sizes from absolute `errors`, and divides those by them.
    pub fn set_offsets(&mut self, errors: &mut [f32]) {
        let n_outputs = self.offsets.len();
        let n_rows = (errors.len() / n_outputs) as f32;
        for (output, offset) in self.offsets.iter_mut().enumerate() {
            let total: f32 = errors[output..].iter().step_by(n_outputs).sum();
            *offset = libm::logf((total / n_rows).max(1e-8));
            for error in errors[output..].iter_mut().step_by(n_outputs) {
                *error /= size_of_score(*offset);
            }
        }
    }

    /// The size to expect of an error, in units, at this score of the field.
    pub fn expected(&self, output: usize, score: f32) -> f32 {
        size_of_score(self.offsets[output] + score)
    }

    /// Keeps the ratio for a row that the model had not learned.
    pub fn calibrate(&mut self, output: usize, error: f32, score: f32) {
        let ratio = error.abs() / self.expected(output, score);
        self.ratios[output].push_back(ratio);
    }

    /// Learns from the `errors` that were made on a row of a stream.
    pub fn learn(&mut self, winners: &[u16], errors: &[f64]) {
        let rates = Rates { rates: &self.rates(), decay: DECAY, most_gain: None };
        let Self { field, offsets, ratios } = self;
        field.train(&mut [(0, winners)].into_iter(), rates, &mut |_, scores| {
            for (output, score) in scores.iter_mut().enumerate() {
                let error = errors[output].abs() as f32;
                *score += offsets[output];
                let ratios = &mut ratios[output];
                if ratios.len() >= STREAM_RATIOS {
                    ratios.pop_front();
                }
                ratios.push_back(error / size_of_score(*score));
                Loss::Size.gradient(&[error], 1.0, std::slice::from_mut(score));
                offsets[output] = (offsets[output] - OFFSET_RATE * *score).clamp(-20.0, 20.0);
            }
        });
    }

    /// Keeps the sizes as they were in the targets' units, when lengths in units grow by `factors`.
    pub fn rescale(&mut self, factors: &[f64]) {
        for (offset, &factor) in self.offsets.iter_mut().zip(factors).filter(|it| *it.1 > 0.0) {
            *offset = (*offset + libm::log(factor) as f32).clamp(-20.0, 20.0);
        }
    }

    /// The ratio that a new row stays within with the chance `coverage`. It is infinite if the
    /// ratios are too few to tell.
    pub fn ratio(&self, output: usize, coverage: f64) -> f64 {
        let mut ratios: Vec<f32> = self.ratios[output].iter().copied().collect();
        let place = ((ratios.len() + 1) as f64 * coverage - 1e-9).ceil().max(1.0) as usize - 1;
        if place >= ratios.len() {
            return f64::INFINITY;
        }
        f64::from(*ratios.select_nth_unstable_by(place, f32::total_cmp).1)
    }

    pub fn write<'a>(&'a self, sizes: Vec<usize>, out: &mut Writer<'a>) {
        self.field.write("map_field", sizes, out);
        out.floats("offsets", &[self.offsets.len()], self.offsets.iter().map(|&it| it.into()));
        let shape = [self.ratios[0].len(), self.ratios.len()];
        let rows = (0..shape[0]).flat_map(|row| self.ratios.iter().map(move |it| it[row].into()));
        out.floats("ratios", &shape, rows);
    }

    pub fn read(&mut self, saved: &mut Reader) -> Result<()> {
        self.field.read(saved, "map_field")?;
        let n_outputs = self.offsets.len();
        let offsets = saved.floats("offsets", &[n_outputs], -1e3..=1e3)?;
        self.offsets = offsets.into_iter().map(|offset| offset as f32).collect();
        let ratios = saved.floats("ratios", &[saved.rows("ratios")?, n_outputs], 0.0..=1e30)?;
        for (place, ratio) in ratios.into_iter().enumerate() {
            self.ratios[place % n_outputs].push_back(ratio as f32);
        }
        Ok(())
    }
}
