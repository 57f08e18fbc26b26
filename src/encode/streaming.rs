//! How an encoder takes in a stream row by row: new levels, new axes and new columns.

use std::borrow::Cow;
use std::sync::Arc;

use super::axes::{INDICATOR, Role};
use super::column::{Column, Scale};
use super::curve::Curve;
use super::levels::codeword_of;
use super::ranges::Range;
use super::translation::label_of;
use super::weights::{WeightStep, Weighting};
use super::{Encoder, EncoderChange};
use crate::data::{columns::Columns, labels::Label, rows::Rows};
use crate::error::Result;
use crate::params::options::Options;

/// Anything smaller is lost in the rounding of a range that is about to overflow.
const HUGE: f64 = 1e290;

impl Encoder {
    /// Takes more columns, which have been empty so far. `features` has the old ones first.
    pub fn widen(&mut self, options: &Options, features: &Columns) -> Result<()> {
        let place = self.n_features();
        let new_columns = Column::all_empty(options, features)?.split_off(place);
        if let Weighting::Learned(weights) = &mut self.weighting {
            weights.insert(place, new_columns.len(), 0.0);
        } else if let Weighting::Balanced(weights) = &mut self.weighting {
            weights.insert(place, new_columns.len(), weights.largest());
        } else {
            self.weighting = Weighting::new(&options.feature_weights, features, false)?;
            for column in place..self.width() {
                self.weighting.add_parts_of(self.feature_of(column), 1);
            }
        }
        self.insert_columns(place, new_columns);
        Ok(())
    }

    /// Refuses translated rows that [`Encoder::observe`] could not take in.
    pub fn check_range(&self, rows: Rows, describe: impl Fn(usize) -> String) -> Result<()> {
        if !rows.values().iter().any(|value| value.abs() > HUGE) {
            return Ok(());
        }
        let mut ranges = self.ranges.clone();
        ranges.observe(rows);
        ranges.check(describe)
    }

    /// Whether these translated rows are just one, and [`Encoder::observe`] is all that it needs.
    pub fn already_covers(&self, rows: Rows) -> bool {
        rows.count() == 1 && self.spread.is_none() && self.ranges.hold(rows)
    }

    /// Whether a row has a level to count or needs an axis. `values` is its translation.
    pub fn must_change_for(&self, row: Rows, values: &[f64]) -> bool {
        let lacks_axis = |(column, &value): (usize, &f64)| match self.needed_role(column, value) {
            Some(role) => !self.axes.has(column, role),
            None => !value.is_nan() && self.ranges.is_empty(column),
        };
        values.iter().enumerate().any(lacks_axis)
            || (0..self.width()).any(|column| self.level_to_count(row, column).is_some())
    }

    /// The axis that tells this translated value from the earlier ones of its column.
    #[inline]
    fn needed_role(&self, column: usize, value: f64) -> Option<Role> {
        if self.ranges.is_empty(column) {
            return None;
        }
        if value.is_nan() {
            return (!self.keeps_densities()).then_some(Role::Missing);
        }
        match &self.columns[column] {
            Column::Levels(levels) if levels.is_identifier && self.is_adaptive() => None,
            Column::Levels(_) if codeword_of(value).is_some() => Some(Role::CodewordBit(0)),
            Column::Levels(_) => (value >= 0.0).then_some(Role::Level(value as u8)),
            Column::Numbers(_) => {
                let differs = value != self.ranges.get(column).least;
                (differs || self.needs_number_axis(column)).then_some(Role::Number)
            }
        }
    }

    #[inline]
    fn level_to_count<'a>(&self, row: Rows<'a>, column: usize) -> Option<Cow<'a, Label>> {
        let levels = self.columns[column].levels()?;
        let label = label_of(row, column, row.present(column).next()?);
        (!label.is_blank() && levels.needs_counting(&label)).then_some(label)
    }

    /// Notes the new and the rare levels of one row.
    pub fn count_levels(&mut self, row: Rows) {
        for column in 0..self.width() {
            if let Some(label) = self.level_to_count(row, column)
                && let Some(levels) = self.column_mut(column).levels_mut()
            {
                levels.count(label.into_owned());
            }
        }
    }

    /// Takes in the range and the codewords of one translated row.
    pub fn observe(&mut self, values: &[f64]) {
        self.ranges.observe(Rows::of(values, values.len()));
        if self.axes.is_plain() {
            return;
        }
        for (column, &value) in values.iter().enumerate() {
            if let Some(levels) = self.columns[column].levels()
                && let Some(codeword) = codeword_of(value)
                && !(levels.knows_codeword(codeword) || levels.is_identifier && self.is_adaptive())
                && let Some(levels) = self.column_mut(column).levels_mut()
            {
                levels.add_codeword(codeword);
            }
        }
    }

    /// The same, and appends the axes that the row needs.
    pub fn add_axes_for(&mut self, values: &[f64]) -> EncoderChange {
        let mut change = EncoderChange::default();
        for (column, &value) in values.iter().enumerate() {
            if self.ranges.is_empty(column) && !value.is_nan() {
                self.ranges.set(column, Range { least: value, most: value });
                self.start_curve(column, value);
                // The value was missing in all the earlier rows.
                if !self.keeps_densities() {
                    self.add_axis(column, Role::Missing, INDICATOR, &mut change);
                }
            }
            let Some(role) = self.needed_role(column, value) else { continue };
            if self.axes.has(column, role) {
                continue;
            }
            if let Role::CodewordBit(_) = role {
                for role in Role::of_codeword() {
                    self.add_axis(column, role, 0.0, &mut change);
                }
                continue;
            }
            let mut earlier_coordinate = 0.0;
            if role == Role::Number {
                self.start_curve(column, value);
                earlier_coordinate = self.coordinate(column, f64::NAN, false);
            }
            self.add_axis(column, role, earlier_coordinate, &mut change);
        }
        self.observe(values);
        change
    }

    /// Gives a column that has been constant a straight scale from that constant to `value`.
    fn start_curve(&mut self, column: usize, value: f64) {
        let constant = self.ranges.get(column).least;
        if let Some(numbers) = self.column_mut(column).numbers_mut()
            && let Scale::Robust(curve) = &mut numbers.scale
        {
            *curve = Curve::straight(constant.min(value), constant.max(value));
            numbers.median = constant;
        }
    }

    /// Appends an axis on which all the earlier rows have one coordinate.
    fn add_axis(&mut self, column: usize, role: Role, coordinate: f64, change: &mut EncoderChange) {
        Arc::make_mut(&mut self.axes).push(column, role);
        if let Some(spread) = &mut self.spread {
            spread.push(coordinate);
        }
        if let Weighting::Learned(weights) = &mut self.weighting {
            weights.activate(column);
        }
        change.added.push(coordinate);
    }

    /// See [`ColumnWeights::step`](super::weights::ColumnWeights::step).
    pub fn step_weights(&mut self, step: WeightStep) {
        if let Weighting::Learned(weights) = &mut self.weighting {
            weights.step(&self.axes.columns, step);
        }
    }
}
