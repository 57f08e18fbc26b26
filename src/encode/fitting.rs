//! How an encoder learns its scales, axes, spread and weights from many rows at once.

use std::sync::Arc;

use super::axes::{Axes, Role};
use super::column::Scale;
use super::curve::Curve;
use super::levels::codeword_of;
use super::linear::Linear;
use super::ranges::{Range, check_span};
use super::weights::{ColumnWeights, ReferenceRows, Weighting};
use super::{Coding, Encoder, EncoderChange, Scaling, Spread, has_missing};
use crate::data::rows::Rows;
use crate::error::{Result, require};
use crate::numeric::quantile;
use crate::support::{memory::check_free, monitor::Monitor};

/// A model that forgets fits its scales again once its latest rows take up less than this share
/// of an axis, or reach this far beyond its ends. Fitting sooner cost the benchmark streams.
const STALE_SHARE: f64 = 0.25;
const STALE_REACH: f64 = 1.0;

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

    /// Chooses the scales and the axes afresh, for all the rows that it has included. The scales
    /// come from a `sample` of those.
    pub fn choose_axes(&mut self, sample: Rows, all_rows: Rows) {
        self.fit_whole_ranges(sample);
        let is_ever_missing = missing_columns(all_rows);
        let mut axes = Axes::none(self.width());
        for column in (0..self.width()).filter(|&column| self.needs_number_axis(column)) {
            axes.push(column, Role::Number);
        }
        for column in (0..self.width()).filter(|&column| !self.ranges.is_empty(column)) {
            for role in self.level_roles(column, all_rows) {
                axes.push(column, role);
            }
            if is_ever_missing[column] && !self.keeps_densities() {
                axes.push(column, Role::Missing);
            }
        }
        if axes.len() == 0 {
            axes.push(0, Role::Constant);
        }
        self.axes = Arc::new(axes);
        if self.learns_weights() {
            self.weighting = Weighting::Learned(self.starting_weights());
        }
        self.reset_spread();
    }

    /// The axes that tell a column's levels apart.
    fn level_roles(&self, column: usize, rows: Rows) -> Vec<Role> {
        let Some(levels) = self.columns[column].levels().filter(|it| !it.is_identifier) else {
            return Vec::new();
        };
        let n_named = levels.labels().len();
        if n_named == 2 && self.coding != Coding::Bits {
            return vec![Role::TwoLevels];
        }
        let mut roles: Vec<Role> = (0..n_named as u8).map(Role::Level).collect();
        let has_codeword = || rows.present(column).any(|value| codeword_of(value).is_some());
        if levels.has_codewords() || (n_named > 0 && has_codeword()) {
            roles.extend(Role::of_codeword());
        }
        roles
    }

    /// Linear scales keep every column, as the papers do. Robust ones wait until it varies.
    pub(super) fn needs_number_axis(&self, column: usize) -> bool {
        self.has_numbers(column) && (self.is_linear() || self.ranges.get(column).varies())
    }

    /// Equal, but 0 for a column in which no two rows differ. No step could lower it.
    fn starting_weights(&self) -> ColumnWeights {
        let is_informative = |column: usize| {
            let is_constant = self.columns[column].levels().is_some()
                && !self.ranges.get(column).varies()
                && !self.axes.has(column, Role::Missing);
            self.axes.is_used(column) && !is_constant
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

    /// Whether a robust scale no longer suits the latest rows, as after a change of units.
    pub fn has_stale_scale(&self, latest: Rows) -> bool {
        let is_stale = |column: usize, curve: &Curve| {
            let least = latest.present(column).fold(f64::MAX, f64::min);
            let most = latest.present(column).fold(f64::MIN, f64::max);
            if least >= most {
                return false;
            }
            let (low, high) = (curve.at(least), curve.at(most));
            high - low < STALE_SHARE || low < -STALE_REACH || high > 1.0 + STALE_REACH
        };
        let mut columns = self.columns.iter().enumerate();
        columns.any(|(column, it)| it.curve().is_some_and(|curve| is_stale(column, curve)))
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
                    // A straight scale would follow the chance ends of the sample.
                    let seen = self.ranges.get(column);
                    let range = if self.keeps_densities() { seen } else { Range { least, most } };
                    self.fit_numbers(column, &sorted, range, unsampled);
                }
            }
        }
        if self.is_linear() { EncoderChange::default() } else { self.rescaled_from(&before) }
    }

    fn fit_numbers(&mut self, column: usize, sorted: &[f64], range: Range, unsampled: f64) {
        let ranks_all = self.scaling == Scaling::Robust { ranks_all: true };
        let coding = self.coding;
        let Some(numbers) = self.column_mut(column).numbers_mut() else { return };
        if unsampled < 0.5 {
            numbers.median = quantile(sorted, 0.5);
        }
        if let Scale::Robust(curve) = &mut numbers.scale {
            let Range { least, most } = range;
            let fitted = match coding {
                Coding::Densities => Curve::between_whiskers(sorted, least, most),
                Coding::Deviations => Curve::standardised(sorted, least, most),
                Coding::Distances | Coding::Bits => Curve::fit(sorted, least, most, ranks_all),
            };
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
        self.limit_weights(sample, groups);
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

pub(super) fn sorted_values(sample: Rows, column: usize) -> Vec<f64> {
    let mut values: Vec<f64> = sample.present(column).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// For each column, whether any of the rows is missing in it.
fn missing_columns(rows: Rows) -> Vec<bool> {
    let mut is_missing = vec![false; rows.width()];
    if has_missing(rows.values()) {
        for row in rows.iter() {
            for (is_missing, value) in is_missing.iter_mut().zip(row) {
                *is_missing |= value.is_nan();
            }
        }
    }
    is_missing
}
