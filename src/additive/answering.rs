//! The answers for a block of translated rows, module by module.

use fearless_simd::dispatch;

use super::inputs::Cells;
use super::map_field::MapField;
use super::{Additive, Outputs};
use crate::data::rows::Rows;
use crate::encode::Encoder;
use crate::geometry::layer::{Layer, Quantity};
use crate::numeric::simd::level;

impl Additive {
    /// The sums of each field for each row, with the field's stride.
    fn sums<const N: usize>(&self, fields: [&MapField; N], cells: &Cells) -> [Vec<f32>; N] {
        let mut sums = fields.map(|field| vec![0.0; cells.n_rows * field.stride()]);
        let mut winners = vec![0; cells.n_rows];
        for (number, module) in self.modules.iter().enumerate() {
            module.find_winners(cells, 0, &mut winners);
            for (field, sums) in fields.iter().zip(&mut sums) {
                dispatch!(level(), _simd => field.add_scores(number, &winners, sums));
            }
        }
        sums
    }

    /// The class of each of a classifier's outputs.
    pub fn classes(&self) -> Vec<usize> {
        match &self.outputs {
            Outputs::Classes(outputs) => outputs.classes().collect(),
            Outputs::Values(_) => Vec::new(),
        }
    }

    /// For each row, the probability of each of [`Additive::classes`].
    pub fn probabilities(&self, encoder: &Encoder, rows: Rows) -> Vec<f64> {
        let Outputs::Classes(outputs) = &self.outputs else { return Vec::new() };
        let n_classes = outputs.classes().len();
        let mut probabilities = vec![0.0; rows.count() * n_classes];
        let [sums] = self.sums([&self.field], &Cells::of_all(&self.inputs, encoder, rows));
        let rows = probabilities.chunks_exact_mut(n_classes.max(1));
        for (out, sums) in rows.zip(sums.chunks_exact(self.field.stride())) {
            outputs.probabilities(sums, out);
        }
        probabilities
    }

    /// Writes a regressor's outputs.
    pub fn values(&self, encoder: &Encoder, rows: Rows, out: &mut [f64]) {
        let cells = Cells::of_all(&self.inputs, encoder, rows);
        let [sums] = self.sums([&self.field], &cells);
        self.write_values(&cells, &sums, out);
    }

    fn write_values(&self, cells: &Cells, sums: &[f32], out: &mut [f64]) {
        let Outputs::Values(outputs) = &self.outputs else { return };
        let n_outputs = self.spec.n_values;
        let line = outputs.line.values(cells, n_outputs, None);
        let rows = sums.chunks_exact(self.field.stride()).zip(line.chunks_exact(n_outputs));
        for (out, (sums, line)) in out.chunks_exact_mut(n_outputs).zip(rows) {
            for (output, out) in out.iter_mut().enumerate() {
                *out = outputs.value(output, line[output] + f64::from(sums[output]));
            }
        }
    }

    /// Two deviations to each side of a regressor's mean targets. A classifier has none.
    pub fn target_range(&self) -> Option<Layer> {
        let Outputs::Values(outputs) = &self.outputs else { return None };
        let shape = [1, self.spec.n_values];
        let end = |side: f64| outputs.scales.iter().map(move |it| it.centre + side * it.unit);
        let layer = Layer::new("target_boxes").floats("lower", Quantity::Plain, &shape, end(-2.0));
        Some(layer.floats("upper", Quantity::Plain, &shape, end(2.0)))
    }

    /// For each output, the `ratios` that give intervals this `coverage`.
    pub fn interval_ratios(&self, coverage: f64) -> Vec<f64> {
        let Outputs::Values(outputs) = &self.outputs else { return Vec::new() };
        (0..self.spec.n_values).map(|output| outputs.sizes.ratio(output, coverage)).collect()
    }

    /// Writes the lower and the upper bound of each output of each row.
    pub fn intervals(&self, encoder: &Encoder, rows: Rows, ratios: &[f64], out: &mut [f64]) {
        let Outputs::Values(outputs) = &self.outputs else { return };
        let cells = Cells::of_all(&self.inputs, encoder, rows);
        let [sums, sizes] = self.sums([&self.field, &outputs.sizes.field], &cells);
        let mut values = vec![0.0; out.len() / 2];
        self.write_values(&cells, &sums, &mut values);
        for (place, (bounds, value)) in out.as_chunks_mut().0.iter_mut().zip(values).enumerate() {
            let (row, output) = (place / ratios.len(), place % ratios.len());
            let score = sizes[row * self.field.stride() + output];
            let size =
                outputs.scales[output].unit * f64::from(outputs.sizes.expected(output, score));
            let reach =
                if ratios[output].is_finite() { size * ratios[output] } else { f64::INFINITY };
            *bounds = [value - reach, value + reach];
        }
    }

    /// Writes each row's winner in each module.
    pub fn winners(&self, encoder: &Encoder, rows: Rows, out: &mut [Option<usize>]) {
        let cells = Cells::of_all(&self.inputs, encoder, rows);
        for (number, module) in self.modules.iter().enumerate() {
            let own = out[number..].iter_mut().step_by(self.modules.len());
            for (out, winner) in own.zip(module.winners(&cells, cells.n_rows)) {
                *out = Some(winner.into());
            }
        }
    }
}
