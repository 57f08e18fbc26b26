//! Pattern completion for cells that are no evidence: a missing value in a column that never had
//! one, and a level of a kind that training never showed.
//!
//! Any fixed stand-in would vote for the class that lies near it. So the row takes those
//! coordinates from the category that is nearest to it on its other columns.

use super::axes::Role;
use super::levels::OTHER;
use super::view::View;
use super::{Encoder, has_missing};
use crate::data::rows::Rows;
use crate::geometry::extent_cost;
use crate::geometry::layer::{Layer, Quantity};

impl Encoder {
    /// Whether any of the translated rows has a cell that is no evidence.
    pub fn has_unknown_cells(&self, rows: Rows) -> bool {
        if self.axes.is_plain() && !has_missing(rows.values()) {
            return false;
        }
        let mut cells = rows.iter().flat_map(|row| row.iter().enumerate());
        cells.any(|(column, &value)| self.is_unknown(column, value))
    }

    #[inline]
    fn is_unknown(&self, column: usize, value: f64) -> bool {
        if value.is_nan() {
            return self.axes.is_used(column) && self.lacks_axis_for_missing(column);
        }
        value == OTHER && self.ranges.get(column).least > OTHER && self.levels(column).is_some()
    }
}

/// The corners or the centres of one network's categories, in its own coordinates.
pub(crate) struct PatternCompleter<'a> {
    encoder: &'a Encoder,
    view: &'a View,
    lower: Vec<f64>,
    upper: Vec<f64>,
}

impl<'a> PatternCompleter<'a> {
    pub fn new(encoder: &'a Encoder, view: &'a View, layers: &[Layer]) -> Self {
        let points = |quantity: Quantity| {
            let fields = layers.iter().filter_map(|it| it.corners(quantity));
            fields.flat_map(|tensor| tensor.as_floats()).copied().collect()
        };
        Self { encoder, view, lower: points(Quantity::Lower), upper: points(Quantity::Upper) }
    }

    /// Fills in the coordinates `x` of a translated row where its cells are no evidence.
    pub fn complete_unknown(&self, row: &[f64], x: &mut [f64]) {
        self.complete(x, |column| self.encoder.is_unknown(column, row[column]));
    }

    /// The same where they lie beyond the training rows only because time has gone on.
    pub fn complete_later_times(&self, row: &[f64], x: &mut [f64]) {
        self.complete(x, |column| self.encoder.is_later(column, row[column]));
    }

    /// Fills in those cells of the translated `row` itself, from its completed coordinates `x`.
    pub fn complete_cells(&self, row: &mut [f64], x: &[f64]) {
        let encoder = self.encoder;
        let is_unknown: Vec<bool> = row
            .iter()
            .enumerate()
            .map(|(column, &value)| encoder.is_unknown(column, value))
            .collect();
        let mut strongest = vec![0.0; row.len()];
        for ((column, role), &at) in encoder.axes.iter().zip(x) {
            match role {
                _ if !is_unknown[column] => {}
                Role::Number => row[column] = encoder.decode(column, at),
                Role::TwoLevels => row[column] = at.round().clamp(0.0, 1.0),
                Role::Level(level) if at > strongest[column] => {
                    strongest[column] = at;
                    row[column] = level.into();
                }
                _ => {}
            }
        }
    }

    fn complete(&self, x: &mut [f64], is_unknown: impl Fn(usize) -> bool) {
        let View { axes, scales, .. } = self.view;
        let (unknown, known): (Vec<usize>, Vec<usize>) =
            (0..axes.len()).partition(|&place| is_unknown(self.encoder.axes.columns[axes[place]]));
        if unknown.is_empty() || known.is_empty() {
            return;
        }
        let mut nearest = None;
        let mut least_cost = f64::INFINITY;
        for (lower, upper) in
            self.lower.chunks_exact(axes.len()).zip(self.upper.chunks_exact(axes.len()))
        {
            let mut cost = 0.0;
            for &place in &known {
                let at = x[axes[place]] * scales[place];
                cost += extent_cost(lower[place], upper[place], at);
            }
            if cost < least_cost {
                least_cost = cost;
                nearest = Some((lower, upper));
            }
        }
        let Some((lower, upper)) = nearest else { return };
        for place in unknown {
            x[axes[place]] = (lower[place] + upper[place]) / 2.0 / scales[place];
        }
    }
}
