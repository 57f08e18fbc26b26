//! The training rows that a model keeps.
//!
//! While a stream is *young* they are all its rows, in order, so that they can be learned again
//! at a better scale. After that, an adaptive encoder keeps a sample to learn from: a uniform
//! one, or the latest rows if the model forgets. `fit` keeps none, and a later stream starts its own.

use crate::data::rows::Rows;
use crate::encode::Encoder;
use crate::encode::weights::{REFERENCE_ROWS, ReferenceRows};
use crate::error::Result;
use crate::models::Algorithm;
use crate::numeric::{put, put_row, quantile, widened};
use crate::tensors::{FINITE, Reader, Writer, consistent};

/// Wide rows are fewer, so that the sample has at most about this many numbers.
const MOST_NUMBERS: usize = 1 << 20;

#[derive(Clone, Default)]
pub(super) struct Sample {
    /// Translated, but in the data's units.
    rows: Vec<f64>,
    pub classes: Vec<usize>,
    /// A regressor's targets.
    targets: Vec<f64>,
    /// The count of rows at which the scales are next fitted, or 0 while the stream is young.
    pub next_refit: u64,
    /// Parameters that have changed while it was young, each with the row at which that happened.
    pub earlier: Vec<(usize, Algorithm)>,
    /// The rows under the present encoder, if they have been needed since that last changed.
    pub peers: Option<ReferenceRows>,
}

impl Sample {
    /// How many rows are kept: a power of two.
    pub fn capacity(encoder: &Encoder) -> usize {
        let most =
            if encoder.is_adaptive() { MOST_NUMBERS / encoder.width() } else { REFERENCE_ROWS };
        1 << most.clamp(16, REFERENCE_ROWS).ilog2()
    }

    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// Whether it holds every one of a stream's `rows_seen`, to learn them again.
    pub fn is_young(&self, rows_seen: u64) -> bool {
        self.next_refit == 0 && self.len() as u64 == rows_seen
    }

    /// What is left of it once its rows are no longer to be learned again.
    pub fn grown_up(&self, encoder: &Encoder) -> Self {
        if !encoder.is_adaptive() {
            return Self::default();
        }
        let next_refit = if self.next_refit == 0 { 2 * self.len() as u64 } else { self.next_refit };
        Self { next_refit, earlier: Vec::new(), ..self.clone() }
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows::of(&self.rows, self.width())
    }

    /// The targets of one of the rows. Only a regressor has any.
    pub fn targets(&self, slot: usize) -> &[f64] {
        let width = self.targets.len() / self.len();
        &self.targets[slot * width..][..width]
    }

    /// Keeps a row in place of the one at `slot`, or after the last.
    pub fn put(&mut self, slot: usize, row: &[f64], class: usize, targets: &[f64]) {
        put_row(&mut self.rows, slot, row);
        put(&mut self.classes, slot, class);
        put_row(&mut self.targets, slot, targets);
    }

    /// Keeps only the first rows.
    fn truncate(&mut self, len: usize) {
        let (old, len) = (self.len(), len.min(self.len()));
        self.rows = self.rows[..self.rows.len() / old * len].to_vec();
        self.targets = self.targets[..self.targets.len() / old * len].to_vec();
        self.classes.truncate(len);
    }

    /// What the weights are to tell apart: each row's class, or else the quartile of one of its
    /// outputs. The row with `class` and `targets`, if there is one, comes last.
    pub fn groups(&self, output: usize, last: Option<(usize, &[f64])>) -> Vec<usize> {
        if self.targets.is_empty() {
            return self.classes.iter().copied().chain(last.map(|row| row.0)).collect();
        }
        let rows = (0..self.len()).map(|slot| self.targets(slot)).chain(last.map(|row| row.1));
        let values: Vec<f64> = rows.map(|targets| targets[output % targets.len()]).collect();
        let mut sorted = values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let cuts = [0.25, 0.5, 0.75].map(|share| quantile(&sorted, share));
        values.iter().map(|value| cuts.partition_point(|cut| cut < value)).collect()
    }

    /// The groups by each of the first few outputs, or just by class.
    pub fn all_groups(&self) -> Vec<Vec<usize>> {
        (0..self.targets(0).len().clamp(1, 32)).map(|output| self.groups(output, None)).collect()
    }

    /// Adds to `earlier` that the rows so far were learned under `old`.
    pub fn note_change(&self, old: &Algorithm, earlier: &mut Vec<(usize, Algorithm)>) {
        if self.next_refit == 0 && self.len() > earlier.last().map_or(0, |last| last.0) {
            earlier.push((self.len(), old.clone()));
        }
    }

    /// Drops the rows of some classes.
    pub fn forget(&mut self, is_forgotten: &[bool]) {
        let rows = self.rows.chunks_exact(self.width()).zip(&self.classes);
        self.rows =
            rows.filter(|row| !is_forgotten[*row.1]).flat_map(|row| row.0).copied().collect();
        self.classes.retain(|&class| !is_forgotten[class]);
    }

    /// Gives every row gaps in `count` more columns.
    pub fn widen(&mut self, count: usize) {
        self.rows = widened(&self.rows, self.width(), &vec![f64::NAN; count]);
    }

    /// Wider rows may leave room for fewer.
    pub fn fit_capacity(&mut self, encoder: &Encoder) {
        if self.len() >= Self::capacity(encoder) {
            self.truncate(Self::capacity(encoder));
            *self = Self { peers: None, ..self.grown_up(encoder) };
        }
    }

    fn width(&self) -> usize {
        self.rows.len().checked_div(self.len()).unwrap_or(1)
    }

    pub fn relabel(&mut self, new_classes: &[usize]) {
        self.classes.iter_mut().for_each(|class| *class = new_classes[*class]);
    }

    pub fn write<'a>(&'a self, width: usize, out: &mut Writer<'a>) {
        out.matrix("rows", &self.rows, width);
        out.indices("classes", &self.classes);
        out.vector("targets", &self.targets);
        out.count("next_refit", self.next_refit);
    }

    pub fn read(
        &mut self,
        saved: &mut Reader,
        encoder: &Encoder,
        n_classes: usize,
        n_outputs: usize,
    ) -> Result<()> {
        self.classes = saved.indices("classes", n_classes)?;
        self.rows = saved.cells("rows", &[self.len(), encoder.width()])?;
        self.targets = saved.floats("targets", &[self.len() * n_outputs], FINITE)?;
        self.next_refit = saved.count("next_refit")?;
        consistent(self.len() <= Self::capacity(encoder), "classes")
    }
}
