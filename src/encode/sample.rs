//! Some training rows, from which an encoder learns its scales and weights.

use super::{Encoder, weights::REFERENCE_ROWS};
use crate::data::rows::{Rows, WEIGHTS};
use crate::error::Result;
use crate::numeric::{put, put_row, quantile};
use crate::support::monitor::Monitor;
use crate::tensors::{FINITE, Reader, Writer, consistent};

/// Wide rows are fewer, so that the sample has at most about this many numbers.
const MOST_NUMBERS: usize = 1 << 20;
/// Fewer rows than this say nothing of a scale, however wide they are.
const LEAST_CAPACITY: usize = 16;
/// The weights are learned from this many of a regressor's outputs, to bound the time.
const MOST_OUTPUTS: usize = 32;

/// One translated row, with its class and, for a regressor, its targets.
#[derive(Clone, Copy)]
pub(crate) struct LabelledRow<'a> {
    pub values: &'a [f64],
    pub class: usize,
    pub targets: &'a [f64],
    pub weight: f64,
}

#[derive(Clone, Default)]
pub(crate) struct Sample {
    values: Vec<f64>,
    classes: Vec<usize>,
    targets: Vec<f64>,
    weights: Vec<f64>,
}

impl Sample {
    pub const EMPTY: Self =
        Self { values: Vec::new(), classes: Vec::new(), targets: Vec::new(), weights: Vec::new() };

    /// How many rows a stream keeps: a power of two.
    pub fn capacity(encoder: &Encoder) -> usize {
        let most =
            if encoder.is_adaptive() { MOST_NUMBERS / encoder.width() } else { REFERENCE_ROWS };
        1 << most.clamp(LEAST_CAPACITY, REFERENCE_ROWS).ilog2()
    }

    pub fn len(&self) -> usize {
        self.classes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows::of(&self.values, self.width())
    }

    pub fn get(&self, slot: usize) -> LabelledRow<'_> {
        let targets = &self.targets[slot * self.n_outputs()..][..self.n_outputs()];
        LabelledRow {
            values: self.rows().get(slot),
            class: self.classes[slot],
            targets,
            weight: self.weights[slot],
        }
    }

    pub fn push(&mut self, row: LabelledRow) {
        self.put(self.len(), row);
    }

    /// Keeps a row in place of the one at `slot`, or after the last.
    pub fn put(&mut self, slot: usize, row: LabelledRow) {
        put_row(&mut self.values, slot, row.values);
        put(&mut self.classes, slot, row.class);
        put_row(&mut self.targets, slot, row.targets);
        put(&mut self.weights, slot, row.weight);
    }

    /// Has an encoder choose its axes and its weights by the sample, and its spread by `all_rows`.
    pub fn fit_encoder(
        &self,
        encoder: &mut Encoder,
        all_rows: Rows,
        seed: u64,
        monitor: &mut Monitor,
    ) -> Result<()> {
        encoder.choose_axes(self.rows(), all_rows);
        if encoder.learns_weights() {
            encoder.learn_weights(self.rows(), &self.all_groups(), seed, monitor)?;
        }
        encoder.balance_weights(self.rows());
        encoder.add_to_spread(all_rows, monitor)?;
        encoder.adopt_spread(true);
        Ok(())
    }

    /// The [`Sample::groups`] by each of the first outputs, or just by class.
    pub fn all_groups(&self) -> Vec<Vec<usize>> {
        let outputs = 0..self.n_outputs().clamp(1, MOST_OUTPUTS);
        outputs.map(|output| self.groups(output, None)).collect()
    }

    /// What the weights are to tell apart: each row's class, or else the quartile of one of its
    /// outputs. An `extra` row comes last.
    pub fn groups(&self, output: usize, extra: Option<LabelledRow>) -> Vec<usize> {
        if self.targets.is_empty() {
            return self.classes.iter().copied().chain(extra.map(|row| row.class)).collect();
        }
        let n_outputs = self.n_outputs();
        let rows = self.targets.chunks_exact(n_outputs).chain(extra.map(|row| row.targets));
        let values: Vec<f64> = rows.map(|targets| targets[output]).collect();
        let mut sorted = values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let quartiles = [0.25, 0.5, 0.75].map(|share| quantile(&sorted, share));
        values.iter().map(|value| quartiles.partition_point(|cut| cut < value)).collect()
    }

    /// Keeps only the first `len` of its rows.
    pub fn truncate(&mut self, len: usize) {
        self.values = self.values[..len * self.width()].to_vec();
        self.targets = self.targets[..len * self.n_outputs()].to_vec();
        self.classes.truncate(len);
        self.weights.truncate(len);
    }

    /// Drops a classifier's rows of some classes.
    pub fn forget(&mut self, is_forgotten: &[bool]) {
        let mut kept = Self::default();
        for slot in 0..self.len() {
            if !is_forgotten[self.classes[slot]] {
                kept.push(self.get(slot));
            }
        }
        *self = kept;
    }

    pub fn relabel(&mut self, new_classes: &[usize]) {
        for class in &mut self.classes {
            *class = new_classes[*class];
        }
    }

    /// Gives every row missing values in `count` more columns, from `place` on.
    pub fn insert_columns(&mut self, place: usize, count: usize) {
        let mut values = Vec::with_capacity(self.len() * (self.width() + count));
        for row in self.rows().iter() {
            values.extend(&row[..place]);
            values.extend(std::iter::repeat_n(f64::NAN, count));
            values.extend(&row[place..]);
        }
        self.values = values;
    }

    fn width(&self) -> usize {
        self.values.len().checked_div(self.len()).unwrap_or(1)
    }

    fn n_outputs(&self) -> usize {
        self.targets.len().checked_div(self.len()).unwrap_or(0)
    }

    pub fn write<'a>(&'a self, width: usize, out: &mut Writer<'a>) {
        out.matrix("rows", &self.values, width);
        out.indices("classes", &self.classes);
        out.vector("targets", &self.targets);
        if self.weights.iter().any(|&weight| weight != 1.0) {
            out.vector("weights", &self.weights);
        }
    }

    pub fn read(
        saved: &mut Reader,
        encoder: &Encoder,
        n_classes: usize,
        n_outputs: usize,
    ) -> Result<Self> {
        let classes = saved.indices("classes", n_classes)?;
        consistent(classes.len() <= Self::capacity(encoder), "classes")?;
        let values = saved.cells("rows", &[classes.len(), encoder.width()])?;
        let n_targets = classes.len() * n_outputs;
        let targets = saved.floats("targets", &[n_targets], FINITE)?;
        let mut weights = vec![1.0; classes.len()];
        if saved.has("weights") {
            weights = saved.floats("weights", &[classes.len()], WEIGHTS)?;
        }
        Ok(Self { values, classes, targets, weights })
    }
}
