//! Weights that keep a column of few values from splitting every cluster by those values.
//!
//! Such a *discrete* column has a gap between any two of its values, so the gap is no evidence. Any
//! other column has the weight 1, and a discrete one has
//!
//! ```text
//! w = association · min(1, r² / step²)
//! ```
//!
//! Its association is how much it explains of other columns' variance. Its step is the way
//! from one of its values to the next, and r is the usual distance between neighbouring rows. So
//! columns that go together can part two clusters, and no single one can.

use super::axes::{INDICATOR, Role};
use super::curve::DEVIATIONS;
use super::fitting::sorted_values;
use super::weights::{ColumnWeights, Weighting};
use super::{Coding, Encoder};
use crate::data::rows::Rows;
use crate::numeric::median;

/// A column of numbers is discrete if it has at most so many values, with so many rows to each.
const MOST_VALUES: usize = 10;
const ROWS_PER_VALUE: usize = 4;
/// Fewer rows show no association.
const LEAST_ROWS: usize = 16;
const MOST_ROWS: usize = 1024;
/// A column is compared with at most so many others, so that the time is linear in the columns.
const MOST_PARTNERS: usize = 64;
const LEAST_ASSOCIATION: f64 = 1e-4;
/// r is the median, over the first rows, of the distance to this neighbour among so many. That is
/// about the width of a category's neighbourhood.
const QUERIED_ROWS: usize = 64;
const NEIGHBOUR: usize = 8;
const SEARCHED_ROWS: usize = 256;
/// r depends on the weights, so the two are found in turn.
const ROUNDS: usize = 6;
/// Among standardised numbers, two levels lie about two standard deviations apart.
const LEVEL_WEIGHT: f64 = (2.0 / DEVIATIONS) * (2.0 / DEVIATIONS);

/// The coordinates of some rows on each axis of one column, less their mean. A missing one is 0.
type CentredAxes = Vec<Vec<f64>>;

struct Discrete {
    column: usize,
    association: f64,
    squared_step: f64,
}

impl Encoder {
    /// Sets the weights, if they are to be balanced, from a sample in no particular order.
    pub fn balance_weights(&mut self, sample: Rows) {
        if self.balances_weights() && self.coding == Coding::Deviations {
            let weight = |column| if self.levels(column).is_some() { LEVEL_WEIGHT } else { 1.0 };
            let weights = (0..self.width()).map(weight).collect();
            self.weighting = Weighting::Balanced(ColumnWeights::of(weights));
            return;
        }
        if !self.balances_weights() || sample.count() < LEAST_ROWS {
            return;
        }
        let rows = sample.slice(0, sample.count().min(MOST_ROWS));
        let steps: Vec<(usize, f64)> = (0..self.n_features())
            .filter_map(|column| Some((column, self.squared_step(rows, column)?)))
            .collect();
        // The parts of a timestamp start again at midnight and New Year, which would part rows too.
        let mut weights = vec![1.0; self.n_features()];
        weights.resize(self.width(), 0.0);
        if !steps.is_empty() {
            let columns = self.centred_axes(rows);
            let mut is_discrete = vec![false; self.n_features()];
            steps.iter().for_each(|&(column, _)| is_discrete[column] = true);
            let describe = |(column, squared_step)| Discrete {
                column,
                association: association(rows, column, &columns, &is_discrete),
                squared_step,
            };
            let discrete: Vec<Discrete> = steps.into_iter().map(describe).collect();
            discrete.iter().for_each(|it| weights[it.column] = it.association);
            for _ in 0..ROUNDS {
                let squared_radius = squared_radius(&columns, &weights, rows.count());
                for it in discrete.iter().filter(|_| squared_radius > 0.0) {
                    weights[it.column] =
                        it.association * (squared_radius / it.squared_step).min(1.0);
                }
            }
        }
        self.weighting = Weighting::Balanced(ColumnWeights::of(weights));
    }

    /// `None` unless the column is discrete.
    fn squared_step(&self, rows: Rows, column: usize) -> Option<f64> {
        if self.levels(column).is_some() {
            let has_one_axis = self.axes.has(column, Role::TwoLevels);
            return Some(if has_one_axis { 1.0 } else { 2.0 * INDICATOR * INDICATOR });
        }
        let mut values = sorted_values(rows, column);
        let most = MOST_VALUES.min(values.len() / ROWS_PER_VALUE);
        values.dedup();
        if !(2..=most).contains(&values.len()) {
            return None;
        }
        let at = |value| self.coordinate(column, value, true);
        let step = median(values.windows(2).map(|pair| at(pair[1]) - at(pair[0])).collect());
        Some(step * step)
    }

    fn centred_axes(&self, rows: Rows) -> Vec<CentredAxes> {
        let mut encoded = vec![0.0; rows.count() * self.dim()];
        for (row, x) in rows.iter().zip(encoded.chunks_exact_mut(self.dim())) {
            self.encode(row, x);
        }
        let mut columns = vec![Vec::new(); self.width()];
        for (axis, &column) in self.axes.columns.iter().enumerate() {
            let coordinates = encoded[axis..].iter().step_by(self.dim());
            let present = coordinates.clone().filter(|at| !at.is_nan());
            let mean = present.clone().sum::<f64>() / present.count() as f64;
            let centred = coordinates.map(|at| if at.is_nan() { 0.0 } else { at - mean });
            columns[column].push(centred.collect());
        }
        columns
    }
}

/// The share of another column's variance that lies between the values of this one, less twice what
/// chance would give. That is the largest among the continuous columns, or else the median of all:
/// a name and its code go together, and are no structure.
fn association(rows: Rows, column: usize, columns: &[CentredAxes], is_discrete: &[bool]) -> f64 {
    let mut values: Vec<f64> = rows.iter().map(|row| row[column]).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup_by_key(|value| value.to_bits());
    let group_of = |row: &[f64]| values.partition_point(|it| it.total_cmp(&row[column]).is_lt());
    let groups: Vec<usize> = rows.iter().map(group_of).collect();
    let sums_by_group = |terms: &mut dyn Iterator<Item = f64>| {
        let mut sums = vec![0.0; values.len()];
        groups.iter().zip(terms).for_each(|(&group, term)| sums[group] += term);
        sums
    };
    let sizes = sums_by_group(&mut std::iter::repeat(1.0));
    let explained_share = |axes: &CentredAxes| {
        let mut between = 0.0;
        for axis in axes {
            let sums = sums_by_group(&mut axis.iter().copied());
            between += sums.iter().zip(&sizes).map(|(sum, size)| sum * sum / size).sum::<f64>();
        }
        let total: f64 = axes.iter().flatten().map(|at| at * at).sum();
        // A constant column is left with only the rounding of its mean.
        if total > 1e-12 { between / total } else { 0.0 }
    };
    let partners = (column + 1..is_discrete.len()).chain(0..column);
    let partners = partners.filter(|&other| !columns[other].is_empty()).take(MOST_PARTNERS);
    let mut shares: Vec<(f64, bool)> =
        partners.map(|other| (explained_share(&columns[other]), is_discrete[other])).collect();
    shares.sort_by(|a, b| b.0.total_cmp(&a.0));
    let of_continuous = shares.iter().find(|(_, is_discrete)| !is_discrete);
    let best = of_continuous.into_iter().chain(shares.get(shares.len() / 2));
    let chance = (values.len() - 1) as f64 / rows.count() as f64;
    (best.map(|it| it.0).fold(0.0, f64::max) - 2.0 * chance).max(LEAST_ASSOCIATION)
}

fn squared_radius(columns: &[CentredAxes], weights: &[f64], n_rows: usize) -> f64 {
    let radius_of = |row: usize| {
        let mut squares = vec![0.0; n_rows.min(SEARCHED_ROWS)];
        for (axes, weight) in columns.iter().zip(weights) {
            for axis in axes {
                let own = axis[row];
                for (square, at) in squares.iter_mut().zip(axis) {
                    *square += weight * (at - own) * (at - own);
                }
            }
        }
        *squares.select_nth_unstable_by(NEIGHBOUR, f64::total_cmp).1
    };
    median((0..n_rows.min(QUERIED_ROWS)).map(radius_of).collect())
}
