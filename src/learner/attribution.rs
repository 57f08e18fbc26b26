//! How much each feature adds to an answer, in the answer's own units: Shapley values, by sampling.
//!
//! A *path* starts at a typical row, and takes over the features of the row one by one, in a random
//! order. Each feature is credited with the change that it makes. Every order is also taken
//! backwards, which is exact wherever features act at most in pairs.

use super::Model;
use crate::data::rows::Rows;
use crate::error::Result;
use crate::numeric::argmax;
use crate::numeric::random::{draw, splitmix64};
use crate::task::{PredictionBatch, Task};

/// The paths for one row have about this many rows in all, within these counts of pairs.
const PATH_ROWS: usize = 1200;
const MOST_PAIRS: usize = 64;
/// The rows of paths are answered once they have so many numbers.
const MOST_NUMBERS: usize = 1 << 20;

/// One row's answer as a sum. That is the probability of the predicted class, or each output.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Attribution {
    /// The mean answer for typical rows.
    pub base: Vec<f64>,
    /// For each feature, what it adds to each of those numbers.
    pub contributions: Vec<Vec<f64>>,
}

impl Model {
    /// For each row, how much each feature adds to a classifier's or a regressor's answer.
    pub fn attribute(&self, rows: Rows) -> Result<Vec<Attribution>> {
        self.ask(rows, attributions)
    }
}

pub(crate) fn attributions(
    task: &dyn Task,
    mut batch: PredictionBatch,
) -> Result<Vec<Attribution>> {
    let rows = batch.rows;
    let encoder = &batch.pipeline.encoder;
    let seed = batch.pipeline.spec.seed;
    let n_features = encoder.n_features();
    let n_pairs = (PATH_ROWS / (2 * n_features)).clamp(1, MOST_PAIRS);
    let typical = encoder.typical_rows(n_pairs, seed);
    let mut paths = Vec::new();
    for (pair, start) in typical.chunks_exact(encoder.width()).enumerate() {
        let order = draw(n_features, n_features, splitmix64(seed, pair as u64));
        paths.push((start, order.iter().rev().copied().collect()));
        paths.push((start, order));
    }
    let mut answer = |values: &[f64]| {
        let batch = PredictionBatch { rows: Rows::of(values, rows.width()), ..batch.again() };
        if task.classes().is_some() {
            task.probabilities(batch)
        } else {
            task.predict_values(batch)
        }
    };
    let starts = answer(&typical)?;
    let width = starts.len() / n_pairs;

    let mut attributions = Vec::with_capacity(rows.count());
    for row in rows.iter() {
        let mut shown = 0..width;
        if task.classes().is_some() {
            let class = argmax(&answer(row)?);
            shown = class..class + 1;
        }
        let mut steps = Vec::new();
        let mut waiting = Vec::new();
        for (start, order) in &paths {
            let mut current = start.to_vec();
            for &feature in order {
                encoder.copy_feature(feature, row, &mut current);
                waiting.extend(&current);
                if waiting.len() >= MOST_NUMBERS {
                    steps.extend(answer(&std::mem::take(&mut waiting))?);
                }
            }
        }
        if !waiting.is_empty() {
            steps.extend(answer(&waiting)?);
        }

        let share = 1.0 / paths.len() as f64;
        let mut base = vec![0.0; shown.len()];
        let mut contributions = vec![base.clone(); n_features];
        let mut steps = steps.chunks_exact(width).map(|step| &step[shown.clone()]);
        for (number, (_, order)) in paths.iter().enumerate() {
            let mut before = &starts[number / 2 * width..][shown.clone()];
            base.iter_mut().zip(before).for_each(|(base, start)| *base += share * start);
            for (&feature, after) in order.iter().zip(&mut steps) {
                for (output, total) in contributions[feature].iter_mut().enumerate() {
                    *total += share * (after[output] - before[output]);
                }
                before = after;
            }
        }
        attributions.push(Attribution { base, contributions });
    }
    Ok(attributions)
}
