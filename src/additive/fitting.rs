//! Learning a whole table: choosing the modules, and then training the map field by epochs.

use super::batch::Batch;
use super::drawing::MOST_TABLES;
use super::inputs::Cells;
use super::intervals::ErrorSizes;
use super::loss::Loss;
use super::map_field::{MapField, Rates};
use super::module::Module;
use super::trainer::Trainer;
use super::{Additive, Outputs};
use crate::data::rows::Rows;
use crate::encode::Encoder;
use crate::error::Result;
use crate::numeric::random::draw;
use crate::support::monitor::Monitor;

/// One row in so many is held out, up to a most.
const HELD_OUT_EVERY: usize = 5;
pub(super) const MOST_HELD_OUT: usize = 4000;
/// A smaller table could not spare any. It is trained for the most epochs, of so many visits each.
pub(crate) const LEAST_ROWS: usize = 20;
const LEAST_VISITS: usize = 512;
/// With this many times the held-out rows to train on, those would add nothing.
const AMPLE_RATIO: usize = 20;
/// The rows that candidates are judged on, and that importances are measured on.
pub(super) const JUDGED_ROWS: usize = 8000;
const MEASURED_ROWS: usize = 512;
/// The rate of the first epoch, and what G starts at.
const FIRST_RATE: f64 = 0.08;
pub(super) const FIRST_SQUARE: f32 = 10.0;
/// What a rate is multiplied by for the squared error, and for a table of intervals, which has to
/// learn its detail alone.
const REGRESSION_RATE: f64 = 0.4;
const TABLE_RATE: f32 = 4.0;
const MOST_EPOCHS: usize = 14;
/// Training stops so many epochs after the best.
const PATIENCE: usize = 2;

/// Translated rows in any order, with what they are mapped to.
#[derive(Clone, Copy)]
pub(crate) struct WeightedRows<'a> {
    pub rows: Rows<'a>,
    pub classes: &'a [usize],
    /// A regressor's targets, row by row.
    pub values: &'a [f64],
    /// About 1 for an ordinary row.
    pub weights: &'a [f64],
}

/// The probabilities of a classifier's outputs for rows that it had not learned.
#[derive(Default)]
pub(crate) struct HeldOutAnswers {
    pub rows: Vec<usize>,
    pub probabilities: Vec<f64>,
}

impl Additive {
    /// Trains a model that has learned nothing. Returns the number of epochs.
    pub fn fit(
        &mut self,
        encoder: &Encoder,
        data: WeightedRows,
        threads: usize,
        monitor: &mut Monitor,
    ) -> Result<(usize, HeldOutAnswers)> {
        let order = draw(data.rows.count(), usize::MAX, self.spec.seed);
        let (held_out_rows, training_rows) = order.split_at(n_held_out(order.len()));
        self.start(encoder, data, training_rows);
        let capacity = self.modules.len() + MOST_TABLES + self.spec.n_modules;
        let mut batches = self.batches(encoder, data, training_rows, capacity);
        if held_out_rows.is_empty() {
            batches[0].visits = batches[0].visits.repeat(LEAST_VISITS.div_ceil(order.len()));
        }
        self.note_reaches(data, training_rows, &batches);
        let mut trainer = Trainer { batches, threads, monitor };
        let measured = || training_rows.iter().take(MEASURED_ROWS).map(|&row| data.rows.get(row));
        self.choose_modules(encoder, &mut trainer, &|it| {
            Cells::of(&it.inputs, encoder, measured())
        })?;

        let mut held_out = self.batches(encoder, data, held_out_rows, capacity).pop();
        if let Some(batch) = &mut held_out {
            batch.find_winners(&self.modules, threads, trainer.monitor)?;
        }
        let epochs = self.train(&mut trainer, MOST_EPOCHS, held_out.as_ref())?;
        let mut answers = HeldOutAnswers::default();
        if let Some(batch) = held_out {
            self.note_reaches(data, held_out_rows, std::slice::from_ref(&batch));
            answers.rows = held_out_rows.to_vec();
            answers.probabilities = self.held_out_probabilities(&batch);
            self.fit_error_sizes(&mut trainer, &batch)?;
            if training_rows.len() < AMPLE_RATIO * batch.len() {
                trainer.batches.push(batch);
                self.train(&mut trainer, epochs, None)?;
            }
        }
        self.importances =
            self.measure_importances(&mut Cells::of(&self.inputs, encoder, measured()));
        self.field.set_first_square(super::streaming::FIRST_SQUARE);
        Ok((epochs, answers))
    }

    pub(super) fn loss(&self) -> Loss<'_> {
        match &self.outputs {
            Outputs::Classes(outputs) => outputs.loss(),
            Outputs::Values(_) => Loss::Squared,
        }
    }

    pub(super) fn n_scores(&self) -> usize {
        match &self.outputs {
            Outputs::Classes(outputs) => outputs.n_scores(),
            Outputs::Values(_) => self.spec.n_values,
        }
    }

    pub(super) fn empty_field(&self, first_square: f32) -> Result<MapField> {
        MapField::new(self.sizes(), self.n_scores(), first_square)
    }

    /// Each module's part of a `rate`.
    pub(super) fn rates(&self, rate: f64) -> Vec<f32> {
        let rate = (rate / (self.modules.len() as f64).sqrt()) as f32;
        let is_fine = |module: &Module| matches!(module, Module::Table { shift: 1.., .. });
        self.modules.iter().map(|it| if is_fine(it) { TABLE_RATE * rate } else { rate }).collect()
    }

    pub(super) fn fit_rates(&self, rate: f64) -> Vec<f32> {
        self.rates(if self.spec.n_values > 0 { REGRESSION_RATE * rate } else { rate })
    }

    /// Noisy tables stop early, at a low rate, and clean ones get to a high one.
    pub(super) fn epoch_rates(&self, epoch: usize) -> Vec<f32> {
        let epoch = epoch as f64;
        self.fit_rates(FIRST_RATE * (1.0 + 0.7 * epoch + 0.2 * epoch * epoch))
    }

    /// Trains the map field from zero, and keeps the epoch that is best on any held-out rows.
    /// Returns how many epochs that took.
    fn train(
        &mut self,
        trainer: &mut Trainer,
        epochs: usize,
        held_out: Option<&Batch>,
    ) -> Result<usize> {
        let mut field = self.empty_field(FIRST_SQUARE)?;
        let mut best_epochs = 0;
        let mut least_loss = f64::INFINITY;
        for epoch in 0..epochs {
            let mean = trainer.epoch(self, &mut field, &self.epoch_rates(epoch))?;
            let loss = held_out.map(|batch| batch.loss(&mean, self.loss()));
            if epoch == 0 || loss.is_none_or(|loss| loss < least_loss) {
                least_loss = loss.unwrap_or(0.0);
                best_epochs = epoch + 1;
                self.field = mean;
            } else if epoch + 1 >= best_epochs + PATIENCE {
                break;
            }
        }
        if let (Outputs::Values(outputs), None) = (&self.outputs, held_out)
            && outputs.sizes.field.n_modules() == 0
        {
            self.set_error_sizes(ErrorSizes::on_modules(self.sizes(), self.spec.n_values)?);
        }
        Ok(best_epochs)
    }

    fn set_error_sizes(&mut self, sizes: ErrorSizes) {
        if let Outputs::Values(outputs) = &mut self.outputs {
            outputs.sizes = sizes;
        }
    }

    fn held_out_probabilities(&self, batch: &Batch) -> Vec<f64> {
        let Outputs::Classes(outputs) = &self.outputs else { return Vec::new() };
        let n_classes = outputs.classes().len();
        let mut probabilities = vec![0.0; batch.len() * n_classes];
        let scores = batch.scores(&self.field, batch.len());
        let rows = scores.chunks_exact(outputs.n_scores());
        for (scores, out) in rows.zip(probabilities.chunks_exact_mut(n_classes)) {
            outputs.probabilities(scores, out);
        }
        probabilities
    }

    /// Learns the sizes of a regressor's errors on training rows, and their ratios on held-out ones.
    fn fit_error_sizes(&mut self, trainer: &mut Trainer, held_out: &Batch) -> Result<()> {
        let n_outputs = self.spec.n_values;
        if n_outputs == 0 {
            return Ok(());
        }
        let mut sizes = ErrorSizes::on_modules(self.sizes(), n_outputs)?;
        let batch = &mut trainer.batches[0];
        batch.find_winners(&self.modules, trainer.threads, trainer.monitor)?;
        let mut errors = batch.gradients(&self.field, Loss::Squared, batch.len());
        errors.iter_mut().for_each(|error| *error = error.abs());
        sizes.set_offsets(&mut errors);
        let targets = std::mem::replace(&mut batch.targets, errors);
        let rates = sizes.rates();
        batch.train(&mut sizes.field, &batch.visits, Loss::Size, Rates::plain(&rates), &mut []);
        batch.targets = targets;

        let errors = held_out.gradients(&self.field, Loss::Squared, held_out.len());
        let scores = held_out.scores(&sizes.field, held_out.len());
        for &row in held_out.visits.iter().take(MOST_HELD_OUT) {
            for (output, at) in (row * n_outputs..(row + 1) * n_outputs).enumerate() {
                sizes.calibrate(output, errors[at], scores[at]);
            }
        }
        self.set_error_sizes(sizes);
        Ok(())
    }
}

pub(super) fn n_held_out(n_rows: usize) -> usize {
    if n_rows < LEAST_ROWS { 0 } else { (n_rows / HELD_OUT_EVERY).min(MOST_HELD_OUT) }
}
