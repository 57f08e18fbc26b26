//! What `fit` sets up before it trains a map field: the inputs, the outputs and the batches.

use super::batch::Batch;
use super::classes::ClassOutputs;
use super::drawing::own_modules;
use super::fitting::JUDGED_ROWS;
use super::inputs::Cells;
use super::line::Line;
use super::selection::{Residuals, learn_some, worths};
use super::values::TargetScale;
use super::{Additive, Outputs, WeightedRows};
use crate::encode::Encoder;
use crate::numeric::random::splitmix64;

const BATCH_ROWS: usize = 1 << 15;
/// It keeps one input for so many rows, but at least this many.
const ROWS_PER_INPUT: usize = 16;
const LEAST_KEPT_INPUTS: usize = 32;

impl Additive {
    /// Sets up the inputs, their own modules and the outputs.
    pub(super) fn start(&mut self, encoder: &Encoder, data: WeightedRows, training_rows: &[usize]) {
        self.rows = data.rows.count() as u64;
        self.fitted_rows = self.rows;
        self.total_weight = self.rows as f64;
        self.add_inputs(encoder);
        self.inputs.iter_mut().for_each(|input| input.add_levels(data.rows));
        let some_rows = &training_rows[..training_rows.len().min(JUDGED_ROWS)];
        match &mut self.outputs {
            Outputs::Classes(outputs) => {
                let mut totals = vec![(0, 0.0); data.classes.iter().max().map_or(0, |it| it + 1)];
                for (&class, weight) in data.classes.iter().zip(data.weights) {
                    totals[class].0 += 1;
                    totals[class].1 += weight;
                }
                *outputs = ClassOutputs::of_totals(&totals, self.spec.least_class_rows);
            }
            Outputs::Values(outputs) => {
                let n_outputs = self.spec.n_values;
                for (output, scale) in outputs.scales.iter_mut().enumerate() {
                    let own = data.values[output..].iter().step_by(n_outputs);
                    *scale = TargetScale::of(&own.copied().collect::<Vec<_>>(), data.weights);
                }
            }
        }
        let mut sample = self.with_own_modules(encoder, data, some_rows);
        let most_inputs = LEAST_KEPT_INPUTS.max(data.rows.count() / ROWS_PER_INPUT);
        if self.inputs.len() > most_inputs {
            self.keep_best_inputs(&sample, most_inputs);
            sample = self.with_own_modules(encoder, data, some_rows);
        }
        if let Outputs::Values(outputs) = &mut self.outputs {
            outputs.line = Line::fit(&self.inputs, &sample.cells, &sample.targets, &sample.weights);
        }
    }

    /// Gives the inputs their own modules and no others. Returns the batch of `rows` that they learned.
    fn with_own_modules(&mut self, encoder: &Encoder, data: WeightedRows, rows: &[usize]) -> Batch {
        let batch = self.batch(encoder, data, rows, 0);
        let inputs = self.inputs.iter().enumerate();
        self.modules = inputs.flat_map(|(place, input)| own_modules(place, input)).collect();
        for (number, module) in self.modules.iter_mut().enumerate() {
            learn_some(module, &batch.cells, splitmix64(self.spec.seed, number as u64));
        }
        batch
    }

    /// Drops all but `count` inputs, by what their own modules are worth. In a table that is wide
    /// for its rows, the others' noise would drown them.
    fn keep_best_inputs(&mut self, batch: &Batch, count: usize) {
        let mut gradients = vec![0.0; batch.len() * self.n_scores()];
        for (row, scores) in gradients.chunks_exact_mut(self.n_scores()).enumerate() {
            self.loss().gradient(batch.target(row), 1.0, scores);
        }
        let residuals =
            Residuals { cells: &batch.cells, gradients: &gradients, weights: &batch.weights };
        let mut totals = vec![0.0; self.inputs.len()];
        for (module, worth) in
            self.modules.iter().zip(worths(&self.modules, &self.inputs, residuals))
        {
            totals[module.inputs()[0]] += worth;
        }
        let mut best: Vec<usize> = (0..totals.len()).collect();
        best.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        best.truncate(count);
        best.sort_unstable();
        self.inputs = best.into_iter().map(|input| self.inputs[input].clone()).collect();
        self.importances.truncate(count);
    }

    pub(super) fn batches(
        &self,
        encoder: &Encoder,
        data: WeightedRows,
        rows: &[usize],
        capacity: usize,
    ) -> Vec<Batch> {
        let len = rows.len().div_ceil(rows.len().div_ceil(BATCH_ROWS).max(1)).max(1);
        rows.chunks(len).map(|rows| self.batch(encoder, data, rows, capacity)).collect()
    }

    fn batch(
        &self,
        encoder: &Encoder,
        data: WeightedRows,
        rows: &[usize],
        capacity: usize,
    ) -> Batch {
        let cells = Cells::of(&self.inputs, encoder, rows.iter().map(|&row| data.rows.get(row)));
        let mut weights: Vec<f32> = rows.iter().map(|&row| data.weights[row] as f32).collect();
        let mut targets = Vec::new();
        match &self.outputs {
            Outputs::Classes(outputs) => {
                let mut by_class = vec![None; outputs.classes().max().map_or(0, |class| class + 1)];
                for (output, class) in outputs.classes().enumerate() {
                    by_class[class] = Some(output as f32);
                }
                for (&row, weight) in rows.iter().zip(&mut weights) {
                    let output = by_class.get(data.classes[row]).copied().flatten();
                    // A row whose class has no output counts for nothing.
                    *weight *= f32::from(output.is_some());
                    targets.push(output.unwrap_or(0.0));
                }
            }
            Outputs::Values(outputs) => {
                let width = self.spec.n_values;
                let line = outputs.line.values(&cells, width, None);
                for (&row, line) in rows.iter().zip(line.chunks_exact(width)) {
                    let own = outputs.scales.iter().zip(&data.values[row * width..]).zip(line);
                    targets
                        .extend(own.map(|((scale, &it), line)| (scale.standard(it) - line) as f32));
                }
            }
        }
        Batch::new(cells, targets, weights, capacity)
    }

    /// Notes how far a classifier's classes reach in these `rows`, which the `batches` hold.
    pub(super) fn note_reaches(&mut self, data: WeightedRows, rows: &[usize], batches: &[Batch]) {
        let Outputs::Classes(outputs) = &mut self.outputs else { return };
        let places = batches.iter().flat_map(|batch| (0..batch.len()).map(move |at| (batch, at)));
        for (&row, (batch, place)) in rows.iter().zip(places) {
            let reach = &mut outputs.reaches[batch.target(place)[0] as usize];
            reach.include(&self.inputs, &batch.cells, place, data.rows.get(row));
        }
    }
}
