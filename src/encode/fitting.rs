//! How an encoder learns its scales, axes, spread and weights from many rows at once.

use std::sync::Arc;

use super::axes::{Axes, Role};
use super::column::{Column, Scale};
use super::curve::Curve;
use super::levels::{MAX_LEVELS, OTHER, is_identifier};
use super::linear::Linear;
use super::ranges::{Range, check_span};
use super::weights::{ColumnWeights, ReferenceRows, Weighting};
use super::{Encoder, EncoderChange, Scaling, Spread, has_missing};
use crate::data::rows::Rows;
use crate::error::{Result, require};
use crate::numeric::quantile;
use crate::support::{memory::check_free, monitor::Monitor};

/// In a whole table, missing numbers or known levels count only in more than this share of the
/// rows. Tuned on the benchmark tables.
const RARE_SHARE: f64 = 0.02;

impl Encoder {
    /// Takes in the range of translated training rows, and widens linear bounds to hold it.
    pub fn include(
        &mut self,
        rows: Rows,
        describe: impl Fn(usize) -> String,
        monitor: &mut Monitor,
    ) -> Result<EncoderChange> {
        let before = self.clone();
        for block in rows.blocks() {
            self.ranges.observe(block);
            monitor.advance(0)?;
        }
        if !self.is_linear() {
            self.ranges.check(describe)?;
            return Ok(EncoderChange::default());
        }
        let mut has_widened = false;
        for (column, old) in before.columns.iter().enumerate() {
            let Some(old) = old.linear().filter(|_| !self.ranges.is_empty(column)) else {
                continue;
            };
            let seen = self.ranges.get(column);
            if self.is_fixed() {
                old.check_holds(seen, || describe(column))?;
            } else if before.ranges.is_empty(column) {
                check_span(seen.least, seen.most, || describe(column))?;
                self.set_scale(column, Scale::Linear(Linear::new(seen.least, seen.most)));
            } else if seen.least < old.low || seen.most > old.high {
                self.set_scale(column, Scale::Linear(old.widened(seen, || describe(column))?));
                has_widened = true;
            }
        }
        self.update_row_scale();
        Ok(if has_widened { self.rescaled_from(&before) } else { EncoderChange::default() })
    }

    pub(super) fn set_scale(&mut self, column: usize, scale: Scale) {
        if let Some(numbers) = self.column_mut(column).numbers_mut() {
            numbers.scale = scale;
        }
    }

    /// Whether [`Encoder::choose_axes`] needs a sample of these rows. If not, any one will do.
    pub fn needs_sample(&self, rows: Rows) -> bool {
        self.is_adaptive() || !self.is_fixed() || has_missing(rows.values())
    }

    /// Chooses the scales and the axes afresh, from a `sample` of the rows that it has included.
    pub fn choose_axes(&mut self, sample: Rows) {
        self.fit_whole_ranges(sample);
        let mut axes = Axes::none(self.width());
        for column in (0..self.width()).filter(|&column| self.needs_number_axis(column)) {
            axes.push(column, Role::Number);
        }
        for column in (0..self.width()).filter(|&column| !self.ranges.is_empty(column)) {
            let n_levels = self.levels(column).map_or(0, <[_]>::len);
            if n_levels == 2 {
                axes.push(column, Role::TwoLevels);
            } else {
                for level in 0..n_levels {
                    axes.push(column, Role::Level(level as u8));
                }
            }
            let negligible = if n_levels > 0 { 0.0 } else { RARE_SHARE };
            if missing_share(sample, column) > negligible {
                axes.push(column, Role::Missing);
            }
        }
        if axes.len() == 0 {
            axes.push(0, Role::Constant);
        }
        self.axes = Arc::new(axes);
        if self.learns_weights() {
            self.weighting = Weighting::Learned(self.starting_weights(sample));
        }
        self.reset_spread();
    }

    /// Linear scales keep every column, as the papers do. Robust ones wait until it varies.
    pub(super) fn needs_number_axis(&self, column: usize) -> bool {
        self.has_numbers(column) && (self.is_linear() || self.ranges.get(column).varies())
    }

    /// Equal, but 0 for a column in which no two rows differ, or agree. No step could lower it.
    fn starting_weights(&self, sample: Rows) -> ColumnWeights {
        let is_informative = |column: usize| match self.columns[column] {
            _ if !self.axes.is_used(column) => false,
            Column::Numbers(_) => true,
            Column::Levels(_) => has_informative_levels(sample, column),
        };
        let mut weights: Vec<f64> =
            (0..self.width()).map(|column| f64::from(is_informative(column))).collect();
        if !weights.contains(&1.0) {
            for &column in &self.axes.columns {
                weights[column] = 1.0;
            }
        }
        ColumnWeights::of(weights)
    }

    /// Fits each column's median, and any curve, over all the range that it has shown.
    pub(super) fn fit_whole_ranges(&mut self, sample: Rows) {
        for column in 0..self.width() {
            if self.has_numbers(column) && !self.is_fixed() {
                let seen = self.ranges.get(column);
                let mut sorted = sorted_values(sample, column);
                if sorted.is_empty() {
                    sorted = vec![seen.least, seen.most];
                }
                self.fit_numbers(column, &sorted, seen, 0.0);
            }
        }
    }

    /// Fits the curves and the medians again to a later sample of a stream. The axes stay.
    ///
    /// The present curves and spread stand for the `unsampled` share of the rows.
    pub fn refit(&mut self, sample: Rows, unsampled: f64) -> EncoderChange {
        let before = self.clone();
        for column in 0..self.width() {
            if self.has_numbers(column) && !self.is_fixed() {
                let sorted = sorted_values(sample, column);
                if let [least, .., most] = sorted[..]
                    && least < most
                {
                    self.fit_numbers(column, &sorted, Range { least, most }, unsampled);
                }
            }
        }
        if self.is_linear() { EncoderChange::default() } else { self.rescaled_from(&before) }
    }

    fn fit_numbers(&mut self, column: usize, sorted: &[f64], range: Range, unsampled: f64) {
        let ranks_all = self.scaling == Scaling::Robust { ranks_all: true };
        let Some(numbers) = self.column_mut(column).numbers_mut() else { return };
        if unsampled < 0.5 {
            numbers.median = quantile(sorted, 0.5);
        }
        if let Scale::Robust(curve) = &mut numbers.scale {
            let fitted = Curve::fit(sorted, range.least, range.most, ranks_all);
            let is_blended = unsampled > 0.0 && fitted != *curve;
            *curve = if is_blended { fitted.blended(curve, unsampled) } else { fitted };
        }
    }

    /// Adds translated rows to the spread, if it is kept.
    pub fn add_to_spread(&mut self, rows: Rows, monitor: &mut Monitor) -> Result<()> {
        let Some(mut spread) = self.spread.take() else { return Ok(()) };
        let mut x = vec![0.0; self.dim()];
        for block in rows.blocks() {
            for row in block.iter() {
                self.encode(row, &mut x);
                spread.add(&x);
            }
            monitor.advance(0)?;
        }
        self.spread = Some(spread);
        Ok(())
    }

    /// Forgets the spread of the rows so far.
    pub fn reset_spread(&mut self) {
        if self.spread.is_some() {
            self.spread = Some(Spread::new(self.dim()));
        }
    }

    /// Adopts the present spread if it has drifted, or in any case if `is_forced`.
    pub fn adopt_spread(&mut self, is_forced: bool) -> bool {
        let Some(spread) = &mut self.spread else { return false };
        let varies = |axis: usize| {
            self.axes.roles[axis] != Role::Number
                || self.ranges.get(self.axes.columns[axis]).varies()
        };
        spread.adopt(varies, is_forced)
    }

    /// Encodes translated rows for the steps of the weights, with places for `capacity` in all.
    pub fn reference_rows(&self, rows: Rows, capacity: usize) -> Result<ReferenceRows> {
        check_free(capacity * self.dim() * size_of::<f64>())?;
        let mut reference = ReferenceRows::new(capacity, self.dim());
        let mut x = vec![0.0; self.dim()];
        for (slot, row) in rows.iter().enumerate() {
            self.encode(row, &mut x);
            reference.set(slot, &x);
        }
        Ok(reference)
    }

    /// Learns the weights, if it is to, from a sample in random order. See [`ColumnWeights::learn`].
    pub fn learn_weights(
        &mut self,
        sample: Rows,
        groups: &[Vec<usize>],
        seed: u64,
        monitor: &mut Monitor,
    ) -> Result<()> {
        let Weighting::Learned(mut weights) = self.weighting.clone() else { return Ok(()) };
        let reference = self.reference_rows(sample, sample.count())?;
        weights.learn(&self.axes.columns, &reference, groups, seed, monitor)?;
        self.weighting = Weighting::Learned(weights);
        Ok(())
    }

    /// Takes in what an encoder with the same scales, axes and weights has seen of other rows.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let mut columns = self.columns.iter().zip(other.columns.iter());
        require!(
            columns.all(|(own, other)| own.encodes_like(other))
                && self.axes == other.axes
                && self.weighting == other.weighting,
            "models to merge must have equal bounds, levels and weights"
        );
        if let (Some(spread), Some(other)) = (&mut self.spread, &other.spread) {
            spread.merge(other);
        }
        self.ranges.merge(&other.ranges);
        self.update_row_scale();
        Ok(())
    }
}

fn sorted_values(sample: Rows, column: usize) -> Vec<f64> {
    let mut values: Vec<f64> = sample.present(column).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

fn missing_share(sample: Rows, column: usize) -> f64 {
    1.0 - sample.present(column).count() as f64 / sample.count() as f64
}

/// Whether missing values or known levels set a fair share of a column's rows apart.
fn has_informative_levels(sample: Rows, column: usize) -> bool {
    if missing_share(sample, column) > RARE_SHARE {
        return true;
    }
    let mut counts = [0; MAX_LEVELS];
    for code in sample.present(column).filter(|&code| code != OTHER) {
        counts[code as usize] += 1;
    }
    let are_rare = counts.iter().sum::<usize>() as f64 <= RARE_SHARE * sample.count() as f64;
    let is_constant = counts.contains(&sample.count());
    !(are_rare || is_constant || is_identifier(counts.into_iter()))
}
