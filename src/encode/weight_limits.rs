//! How much a column may count where the steps of the weights cannot judge it.
//!
//! Nearly all rows differ in a column of many levels by the same amount, so the steps of the
//! weights barely move it. On noisy data they lower every other weight, and it would end as the
//! weightiest.

use std::collections::BTreeSet;

use super::Encoder;
use super::fitting::sorted_values;
use super::levels::{OTHER, is_identifier};
use super::weights::Weighting;
use crate::data::rows::Rows;

/// With no more levels than this, near rows often share one, and the steps can judge the column.
pub(crate) const FEW_LEVELS: usize = 20;
/// A column whose levels explain this share of the variance of the classes has no limit.
const TELLING_SHARE: f64 = 0.25;
/// The limit for one that explains nothing, as a share of the weightiest column's weight.
const LEAST_LIMIT: f64 = 0.01;
/// Fewer rows than this cannot show that a column is no identifier after all.
const LEAST_REVIEWED_ROWS: usize = 32;

impl Encoder {
    /// Lowers the weight of each column of many levels to what the `sample` has shown it to tell of
    /// any list of `groups`, and that of any part of a timestamp that has not come round.
    pub fn limit_weights(&mut self, sample: Rows, groups: &[Vec<usize>]) {
        let limit = |column: usize| {
            if self.repeats_its_timestamp(column) {
                return Some(LEAST_LIMIT);
            }
            let levels = self.columns[column].levels()?;
            let has_many =
                levels.labels().len() > FEW_LEVELS && n_distinct(sample, column) > FEW_LEVELS;
            if !((has_many || levels.is_identifier) && self.axes.is_used(column)) {
                return None;
            }
            let shares = groups.iter().map(|groups| explained_share(sample, column, groups));
            let share = shares.reduce(f64::max)?;
            (share < TELLING_SHARE).then(|| (share / TELLING_SHARE).max(LEAST_LIMIT))
        };
        let limits: Vec<Option<f64>> = (0..self.width()).map(limit).collect();
        if let Weighting::Learned(weights) = &mut self.weighting
            && limits.iter().any(Option::is_some)
        {
            weights.limit(&limits);
        }
    }

    /// Notes which columns look like identifiers in the first rows of a stream.
    pub fn find_identifiers(&mut self, rows: Rows) {
        for column in 0..self.width() {
            if let Some(levels) = self.column_mut(column).levels_mut() {
                levels.is_identifier = looks_like_identifier(rows, column);
            }
        }
    }

    /// Lets a column get axes again once its levels recur in a stream's `sample`.
    pub fn review_identifiers(&mut self, sample: Rows) {
        for column in 0..self.width() {
            if self.columns[column].levels().is_some_and(|levels| levels.is_identifier)
                && sample.present(column).count() >= LEAST_REVIEWED_ROWS
                && !looks_like_identifier(sample, column)
                && let Some(levels) = self.column_mut(column).levels_mut()
            {
                levels.is_identifier = false;
            }
        }
    }
}

fn n_distinct(rows: Rows, column: usize) -> usize {
    rows.present(column).map(f64::to_bits).collect::<BTreeSet<_>>().len()
}

fn looks_like_identifier(rows: Rows, column: usize) -> bool {
    let values = sorted_values(rows, column);
    is_identifier(values.chunk_by(|a, b| a == b && *a != OTHER).map(<[f64]>::len))
}

/// The adjusted R² of the groups' indicators on the column's levels, less two standard errors.
fn explained_share(sample: Rows, column: usize, groups: &[usize]) -> f64 {
    let mut rows: Vec<(u64, usize)> =
        sample.iter().map(|row| row[column].to_bits()).zip(groups.iter().copied()).collect();
    rows.sort_unstable();
    let levels = rows.chunk_by(|a, b| a.0 == b.0);
    let n_levels = levels.clone().count();
    let within: f64 = levels.map(sum_of_squares).sum();
    rows.sort_unstable_by_key(|&(_, group)| group);
    let total = sum_of_squares(&rows);
    if n_levels == rows.len() || total == 0.0 {
        return 0.0;
    }
    let freedom = (rows.len() - 1) as f64;
    let freedom_within = (rows.len() - n_levels) as f64;
    let adjusted = 1.0 - (within / freedom_within) / (total / freedom);
    let standard_error = (2.0 * (freedom - freedom_within) / (freedom_within * freedom)).sqrt();
    adjusted - 2.0 * standard_error
}

/// That of the groups' indicators about their means, for rows that are sorted by group.
fn sum_of_squares(rows: &[(u64, usize)]) -> f64 {
    let squares: usize = rows.chunk_by(|a, b| a.1 == b.1).map(|group| group.len().pow(2)).sum();
    rows.len() as f64 - squares as f64 / rows.len() as f64
}
