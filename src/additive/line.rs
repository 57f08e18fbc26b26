//! A regressor's straight line on the inputs of numbers. The modules learn what it leaves.

use super::inputs::{Cells, GAP, Input, coordinate_of, position_of};
use crate::error::Result;
use crate::numeric::dot;
use crate::tensors::{Reader, Writer};

/// Rounds of coordinate descent.
const SWEEPS: usize = 30;
/// The weight of the slopes' squares beside the summed squared error, for each term.
const PENALTY: f64 = 2.0;
/// How far to each side of an input's mean a change of its scale is measured.
const SECANT: f64 = 0.2;
const LEAST_DEVIATION: f64 = 0.05;

#[derive(Clone)]
struct Term {
    input: usize,
    mean: f64,
    deviation: f64,
    /// For each output.
    slopes: Vec<f64>,
}

impl Term {
    /// A gap counts as the mean.
    #[inline]
    fn standard(&self, position: u16) -> f64 {
        if position == GAP { 0.0 } else { (coordinate_of(position) - self.mean) / self.deviation }
    }
}

#[derive(Clone, Default)]
pub(super) struct Line(Vec<Term>);

impl Line {
    /// Adds a level term for an input that lies as in these cells.
    pub fn add_term(&mut self, input: usize, cells: &Cells, n_outputs: usize) {
        let present = cells.positions(input).iter().filter(|&&position| position != GAP);
        let values: Vec<f64> = present.map(|&position| coordinate_of(position)).collect();
        let count = values.len().max(1) as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / count;
        let deviation = variance.sqrt().max(LEAST_DEVIATION);
        self.0.push(Term { input, mean, deviation, slopes: vec![0.0; n_outputs] });
    }

    /// Ridge regression on standardised `targets`, which come row by row.
    pub fn fit(inputs: &[Input], cells: &Cells, targets: &[f32], weights: &[f32]) -> Self {
        let n_outputs = targets.len() / cells.n_rows;
        let mut line = Self::default();
        for input in (0..inputs.len()).filter(|&input| inputs[input].levels.is_none()) {
            line.add_term(input, cells, n_outputs);
        }
        let roots: Vec<f64> = weights.iter().map(|&weight| f64::from(weight).sqrt()).collect();
        let column = |term: &Term| -> Vec<f64> {
            let positions = cells.positions(term.input).iter().zip(&roots);
            positions.map(|(&position, root)| root * term.standard(position)).collect()
        };
        let columns: Vec<Vec<f64>> = line.0.iter().map(column).collect();
        let squares: Vec<f64> = columns.iter().map(|column| dot(column, column)).collect();
        let penalty = PENALTY * columns.len() as f64;
        for output in 0..n_outputs {
            let own = targets[output..].iter().step_by(n_outputs).zip(&roots);
            let mut residuals: Vec<f64> = own.map(|(&it, root)| root * f64::from(it)).collect();
            for _ in 0..SWEEPS {
                for ((term, column), square) in line.0.iter_mut().zip(&columns).zip(&squares) {
                    let slope = &mut term.slopes[output];
                    let step = (dot(column, &residuals) - penalty * *slope) / (square + penalty);
                    *slope += step;
                    for (residual, value) in residuals.iter_mut().zip(column) {
                        *residual -= step * value;
                    }
                }
            }
        }
        line
    }

    /// Its outputs, row by row. With `only`, just that input's part.
    pub fn values(&self, cells: &Cells, n_outputs: usize, only: Option<usize>) -> Vec<f64> {
        let mut values = vec![0.0; cells.n_rows * n_outputs];
        for term in self.0.iter().filter(|term| only.is_none_or(|input| input == term.input)) {
            for (output, slope) in term.slopes.iter().enumerate() {
                let own = values[output..].iter_mut().step_by(n_outputs);
                for (value, &position) in own.zip(cells.positions(term.input)) {
                    *value += slope * term.standard(position);
                }
            }
        }
        values
    }

    /// Takes away about `share` of the `errors` on the one row of `cells`.
    pub fn step(&mut self, cells: &Cells, errors: &[f64], share: f64) {
        let value = |term: &Term| term.standard(cells.positions(term.input)[0]);
        let length: f64 = self.0.iter().map(|term| (1.0 + value(term) * value(term)) / 2.0).sum();
        for term in &mut self.0 {
            let step = share * value(term) / length;
            for (slope, error) in term.slopes.iter_mut().zip(errors) {
                *slope -= step * error;
            }
        }
    }

    /// Multiplies each output by its factor.
    pub fn rescale(&mut self, factors: &[f64]) {
        for term in &mut self.0 {
            term.slopes.iter_mut().zip(factors).for_each(|(slope, factor)| *slope *= factor);
        }
    }

    /// Stays as near as a line can to what it was, when the positions of an input have `moved`.
    pub fn follow(&mut self, input: usize, moved: &dyn Fn(u16) -> u16) {
        let Some(term) = self.0.iter_mut().find(|term| term.input == input) else { return };
        let [low, mean, high] = [-SECANT, 0.0, SECANT]
            .map(|shift| coordinate_of(moved(position_of(term.mean + shift))));
        term.mean = mean;
        term.deviation =
            (term.deviation * (high - low) / (2.0 * SECANT)).clamp(LEAST_DEVIATION, 1.0);
    }

    pub fn write<'a>(&'a self, n_outputs: usize, out: &mut Writer<'a>) {
        let len = self.0.len();
        out.counts("inputs", &[len], self.0.iter().map(|term| term.input as u64));
        out.floats("means", &[len], self.0.iter().map(|term| term.mean));
        out.floats("deviations", &[len], self.0.iter().map(|term| term.deviation));
        out.floats("slopes", &[len, n_outputs], self.0.iter().flat_map(|it| &it.slopes).copied());
    }

    pub fn read(saved: &mut Reader, n_inputs: usize, n_outputs: usize) -> Result<Self> {
        let inputs = saved.indices("inputs", n_inputs)?;
        let means = saved.floats("means", &[inputs.len()], -1.0..=2.0)?;
        let deviations = saved.floats("deviations", &[inputs.len()], LEAST_DEVIATION..=1.0)?;
        let slopes = saved.floats("slopes", &[inputs.len(), n_outputs], -1e20..=1e20)?;
        let term = |(place, input): (usize, usize)| Term {
            input,
            mean: means[place],
            deviation: deviations[place],
            slopes: slopes[place * n_outputs..][..n_outputs].to_vec(),
        };
        Ok(Self(inputs.into_iter().enumerate().map(term).collect()))
    }
}
