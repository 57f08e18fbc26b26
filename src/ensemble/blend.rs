//! Pooling an additive model with an ensemble's voters.
//!
//! ```text
//! P = softmax(a₁ log(p_additive + 0.001) + a₂ log(p_voters + 0.001) + b)
//! ```
//!
//! The voters alone decide a class that the additive model does not know, and the other classes
//! share what is left.

use super::pooling::{LearnedPooling, PoolingExample, PoolingParams};
use super::prequential::PoolingFit;
use crate::error::Result;
use crate::numeric::plain::log_from_one;
use crate::support::monitor::Monitor;
use crate::tensors::{Reader, Writer};

const SMOOTHING: f64 = 0.001;
const PARAMS: PoolingParams = PoolingParams { start: 1.0, rate: 0.002, goes_by_nearness: false };
/// The weight of |a − ½|² beside the summed log loss.
const PENALTY: f64 = 10.0;

/// Its methods take the `classes` that the additive model knows, in the order of its probabilities.
#[derive(Clone)]
pub(crate) struct Blend(LearnedPooling);

impl Blend {
    /// `answers` has the additive model's probabilities for rows that it had not learned.
    pub fn fitted<'a>(
        classes: &[usize],
        answers: impl Iterator<Item = (usize, &'a [f64])>,
        voters: &PoolingFit,
        row_classes: &[usize],
        monitor: &mut Monitor,
    ) -> Result<Self> {
        let example = |(row, own): (usize, &[f64])| {
            Some(PoolingExample {
                log_votes: log_votes(classes, own, voters.answers.get(&row)?),
                class: classes.binary_search(&row_classes[row]).ok()?,
                weight: voters.weights[row],
            })
        };
        let examples: Vec<_> = answers.filter_map(example).collect();
        let mut pooling = LearnedPooling::new(2, PARAMS);
        pooling.fit(&examples, classes.len(), PENALTY, monitor)?;
        Ok(Self(pooling))
    }

    /// Turns the probabilities that were `voted` into those of the blend.
    pub fn apply(&self, classes: &[usize], own: &[f64], voted: &mut [f64]) {
        let mut pooled = vec![0.0; classes.len()];
        self.0.probabilities(&log_votes(classes, own, voted), &mut pooled);
        let left: f64 = classes.iter().map(|&class| voted[class]).sum();
        for (&class, probability) in classes.iter().zip(pooled) {
            voted[class] = left * probability;
        }
    }

    /// One gradient step on a, for a row of this `class`.
    pub fn step(&mut self, classes: &[usize], own: &[f64], voted: &[f64], class: usize) {
        if let Some(place) = classes.iter().position(|&known| known == class) {
            self.0.step(&log_votes(classes, own, voted), place, &vec![1; classes.len()]);
        }
    }

    /// The additive model has gone on to more rows, of which the blend was fitted on this `share`.
    #[cfg(feature = "python")]
    pub fn favour_additive(&mut self, share: f64) {
        self.0.favour_first(share);
    }

    pub fn forget(&mut self, classes: &[usize], is_forgotten: &[bool]) {
        self.0.forget(&classes.iter().map(|&class| is_forgotten[class]).collect::<Vec<_>>());
    }

    pub fn write<'a>(&'a self, out: &mut Writer<'a>) {
        self.0.write(out);
    }

    pub fn read(saved: &mut Reader, n_classes: usize) -> Result<Self> {
        let mut pooling = LearnedPooling::new(2, PARAMS);
        pooling.read(saved, n_classes)?;
        Ok(Self(pooling))
    }
}

fn log_votes(classes: &[usize], own: &[f64], voted: &[f64]) -> Vec<f64> {
    let probabilities = own.iter().chain(classes.iter().map(|&class| &voted[class]));
    probabilities.map(|probability| log_from_one(1.0 + probability / SMOOTHING)).collect()
}
