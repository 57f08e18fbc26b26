//! How much the sums depend on each input, and on each module.

use super::inputs::Cells;
use super::{Additive, Outputs};
use crate::encode::Encoder;

impl Additive {
    /// The sum over these modules for each row, with the stride of the map field.
    fn sums_over(&self, modules: &[usize], cells: &Cells) -> Vec<f32> {
        let mut sums = vec![0.0; cells.n_rows * self.field.stride()];
        let mut winners = vec![0; cells.n_rows];
        for &module in modules {
            self.modules[module].find_winners(cells, 0, &mut winners);
            self.field.add_scores(module, &winners, &mut sums);
        }
        sums
    }

    /// For each input, the root mean square of the change in the sums when each row gets another
    /// row's value of it.
    pub(super) fn measure_importances(&self, cells: &mut Cells) -> Vec<f64> {
        let mut users = vec![Vec::new(); self.inputs.len()];
        for (number, module) in self.modules.iter().enumerate() {
            for input in module.inputs() {
                users[input].push(number);
            }
        }
        let n_outputs = self.field.n_outputs();
        let part = |input: usize, cells: &Cells| {
            let mut part = match &self.outputs {
                Outputs::Values(values) => values.line.values(cells, n_outputs, Some(input)),
                Outputs::Classes(_) => vec![0.0; cells.n_rows * n_outputs],
            };
            let sums = self.sums_over(&users[input], cells);
            let sums = sums.chunks_exact(self.field.stride()).flat_map(|row| &row[..n_outputs]);
            part.iter_mut().zip(sums).for_each(|(part, &sum)| *part += f64::from(sum));
            part
        };
        let importance = |input: usize| {
            let before = part(input, cells);
            let after = cells.with_rotated(input, |cells| part(input, cells));
            crate::numeric::distance(&before, &after) / (cells.n_rows as f64).sqrt()
        };
        (0..self.inputs.len()).map(importance).collect()
    }

    /// The mean of a module's numbers over the rows, and their summed variance.
    pub(super) fn moments(&self, module: usize, cells: &Cells) -> (Vec<f32>, f32) {
        let sums = self.sums_over(&[module], cells);
        let share = 1.0 / cells.n_rows as f32;
        let own = |output: usize| sums[output..].iter().step_by(self.field.stride());
        let means: Vec<f32> =
            (0..self.field.n_outputs()).map(|output| share * own(output).sum::<f32>()).collect();
        let squares = |(output, mean): (usize, &f32)| -> f32 {
            own(output).map(|sum| (sum - mean) * (sum - mean)).sum()
        };
        let variance = share * means.iter().enumerate().map(squares).sum::<f32>();
        (means, variance)
    }

    /// The importances by which inputs are drawn, with any weights that the user gave.
    pub(super) fn drawing_weights(&self, encoder: &Encoder) -> Vec<f64> {
        let inputs = self.inputs.iter().zip(&self.importances);
        inputs.map(|(input, importance)| importance * encoder.given_weight(input.column)).collect()
    }

    /// The importance of each of the encoder's columns.
    pub fn column_importances(&self, encoder: &Encoder) -> Vec<f64> {
        let mut importances = vec![0.0; encoder.width()];
        for (input, &importance) in self.inputs.iter().zip(&self.importances) {
            importances[input.column] = importance;
        }
        importances
    }
}
