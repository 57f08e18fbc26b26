//! Taking out of an encoder what only some forgotten rows may have shown it.
//!
//! Nothing records which rows set the ends of a range or brought a level, and their categories may
//! be long gone. So the encoder keeps only what the remaining categories and sample still reach.

use super::axes::{INDICATOR, Role};
use super::column::Scale;
use super::curve::REDRAWN_SEGMENTS;
use super::linear::Linear;
use super::ranges::Range;
use super::view::View;
use super::{Encoder, EncoderChange, Scaling};
use crate::data::rows::Rows;
use crate::error::Result;
use crate::geometry::layer::{Layer, Quantity};
use crate::support::monitor::Monitor;

/// Far above the rounding of a coordinate.
const MARGIN: f64 = 1e-9;
const NOTHING: (f64, f64) = (f64::MAX, f64::MIN);

/// The least and the most coordinate on each of the encoder's axes.
pub(crate) struct Extents(Vec<(f64, f64)>);

impl Extents {
    /// Those that reach nothing.
    pub fn none(encoder: &Encoder) -> Self {
        Self(vec![NOTHING; encoder.dim()])
    }

    /// Takes in translated rows.
    pub fn include_rows(&mut self, encoder: &Encoder, rows: Rows) {
        let mut x = vec![0.0; encoder.dim()];
        for row in rows.iter() {
            encoder.encode(row, &mut x);
            for (axis, &at) in x.iter().enumerate() {
                self.reach(encoder, axis, at);
            }
        }
    }

    /// Has some columns reach just as far as their translated values.
    pub fn replace(&mut self, encoder: &Encoder, columns: &[Option<Vec<f64>>]) {
        for (axis, (column, role)) in encoder.axes.iter().enumerate() {
            let Some(values) = &columns[column] else { continue };
            self.0[axis] = NOTHING;
            let seen = encoder.ranges.get(column);
            for &value in values {
                let at = match role {
                    // It is no row's value, so it cannot vouch for the very end of the range.
                    Role::Number if value <= seen.least || value >= seen.most => continue,
                    Role::Number => encoder.coordinate(column, value, true),
                    _ => role.indicator(value),
                };
                self.reach(encoder, axis, at);
            }
        }
    }

    /// Takes in the corners, the centres and the widths of a network's categories.
    pub fn include(&mut self, encoder: &Encoder, layer: &Layer, view: &View) {
        let axes = view.axes.iter().copied().zip(&view.scales).cycle();
        for (_, quantity, tensor) in &layer.fields {
            if matches!(quantity, Quantity::Position | Quantity::Lower | Quantity::Upper) {
                for (at, (axis, scale)) in tensor.as_floats().iter().zip(axes.clone()) {
                    self.reach(encoder, axis, at / scale);
                }
            }
        }
        for ((centre, width), (axis, scale)) in layer.widths().zip(axes) {
            let column = encoder.axes.columns[axis];
            if encoder.axes.roles[axis] != Role::Number {
                continue;
            }
            let seen = encoder.ranges.get(column);
            let least = encoder.coordinate(column, seen.least, true);
            let most = encoder.coordinate(column, seen.most, true);
            // A width is no row's value, so it cannot vouch for the very end of the range.
            for at in [-1.0, -0.5, 0.5, 1.0].map(|share| (centre + share * width) / scale) {
                if least + MARGIN < at && at < most - MARGIN {
                    self.reach(encoder, axis, at);
                }
            }
        }
    }

    /// The same on a network's axes. They are unbounded for levels, and where nothing reaches.
    pub fn in_view(&self, encoder: &Encoder, view: &View) -> Vec<(f64, f64)> {
        let on_axis = |(&axis, scale): (&usize, &f64)| {
            let (least, most) = self.0[axis];
            if least > most || encoder.axes.roles[axis] != Role::Number {
                return (f64::MIN, f64::MAX);
            }
            // The margin spares the categories that set the extents.
            ((least - MARGIN) * scale, (most + MARGIN) * scale)
        };
        view.axes.iter().zip(&view.scales).map(on_axis).collect()
    }

    fn reach(&mut self, encoder: &Encoder, axis: usize, at: f64) {
        let is_neither_level =
            encoder.axes.roles[axis] == Role::TwoLevels && (at - INDICATOR).abs() < MARGIN;
        if !is_neither_level {
            let (least, most) = self.0[axis];
            self.0[axis] = (least.min(at), most.max(at));
        }
    }
}

impl Encoder {
    /// Narrows each range to what is `reached`. The scales are fitted again to the `sample`, if
    /// there is one that stands for all the remaining rows.
    pub fn withdraw(&mut self, reached: &Extents, sample: Option<Rows>) -> Result<EncoderChange> {
        let old = self.clone();
        for ((column, role), &extent) in old.axes.iter().zip(&reached.0) {
            if role == Role::Number {
                self.narrow(column, old.reached_range(column, extent));
            }
        }
        self.update_row_scale();
        match sample {
            Some(sample) => self.fit_whole_ranges(sample),
            None => self.redraw_columns(),
        }
        let change =
            if self.is_fixed() { EncoderChange::default() } else { self.rescaled_from(&old) };
        if let Some(sample) = sample {
            self.reset_spread();
            self.add_to_spread(sample, &mut Monitor::silent())?;
        }
        Ok(change)
    }

    /// The part of a column's range that lies between two coordinates.
    fn reached_range(&self, column: usize, (low, high): (f64, f64)) -> Range {
        if low > high {
            // No category uses the column, so any constant will do.
            let constant = if self.is_fixed() { self.decode(column, 0.0) } else { 0.0 };
            return Range { least: constant, most: constant };
        }
        let Range { mut least, mut most } = self.ranges.get(column);
        if low > self.coordinate(column, least, true) + MARGIN {
            least = self.decode(column, low).clamp(least, most);
        }
        if high < self.coordinate(column, most, true) - MARGIN {
            most = self.decode(column, high).clamp(least, most);
        }
        Range { least, most }
    }

    fn narrow(&mut self, column: usize, range: Range) {
        if self.scaling == Scaling::MinMax && range != self.ranges.get(column) {
            self.set_scale(column, Scale::Linear(Linear::new(range.least, range.most)));
        }
        self.ranges.set(column, range);
        if let Some(numbers) = self.column_mut(column).numbers_mut() {
            numbers.median = numbers.median.clamp(range.least, range.most);
        }
    }

    /// Moves each knot and median a little, since it may be a forgotten row's value.
    fn redraw_columns(&mut self) {
        let steps = REDRAWN_SEGMENTS as f64;
        for column in 0..self.width() {
            if !self.axes.has(column, Role::Number) {
                continue;
            }
            let seen = self.ranges.get(column);
            let Some(numbers) = self.column_mut(column).numbers_mut() else { continue };
            if let Scale::Robust(curve) = &mut numbers.scale {
                *curve = curve.redrawn(seen.least, seen.most);
            }
            if !numbers.median.is_nan() {
                let rounded = (numbers.at(numbers.median, seen, true) * steps).round() / steps;
                numbers.median = numbers.value_at(rounded).clamp(seen.least, seen.most);
            }
        }
    }

    /// Gives up the names of the levels that are not `reached`. Their axes have to stay, since
    /// categories are stored by them.
    pub fn forget_levels(&mut self, reached: &Extents) {
        for ((column, role), &(least, most)) in self.axes.clone().iter().zip(&reached.0) {
            let Some(levels) = self.column_mut(column).levels_mut() else { continue };
            if role == Role::TwoLevels && least > 1.0 - MARGIN {
                levels.forget(0);
            }
            match role {
                Role::TwoLevels if most < MARGIN => levels.forget(1),
                Role::Level(level) if most < MARGIN => levels.forget(level.into()),
                _ => {}
            }
        }
    }
}
