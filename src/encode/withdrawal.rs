//! Taking out of an encoder what only some forgotten rows may have shown it.
//!
//! Nothing records which rows set the ends of a range or brought a level, and their categories may
//! be long gone. So the encoder keeps only what the remaining categories and sample still reach.

use std::sync::Arc;

use super::axes::{MARK, Role};
use super::axis_map::Rescaling;
use super::curve::REDRAWN_SEGMENTS;
use super::view::View;
use super::{Encoder, EncoderChange, Scales};
use crate::data::rows::Rows;
use crate::error::Result;
use crate::geometry::layer::{Layer, Quantity};
use crate::support::monitor::Monitor;

/// Far above the rounding of a coordinate.
const MARGIN: f64 = 1e-9;

/// The least and the most coordinate on each of the encoder's axes.
pub(crate) struct Extents(Vec<(f64, f64)>);

impl Extents {
    /// Those of translated rows.
    pub fn of(encoder: &Encoder, rows: Rows) -> Self {
        let mut extents = Self(vec![(f64::MAX, f64::MIN); encoder.dim()]);
        let mut x = vec![0.0; encoder.dim()];
        for row in rows.iter() {
            encoder.encode(row, &mut x);
            for (axis, &at) in x.iter().enumerate() {
                extents.reach(encoder, axis, at);
            }
        }
        extents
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
            let [least, most] = [encoder.seen.least[column], encoder.seen.most[column]]
                .map(|value| encoder.coordinate(column, value, true));
            // A width is no row's value, so it cannot vouch for the very end of the range.
            for at in [-1.0, -0.5, 0.5, 1.0].map(|share| (centre + share * width) / scale) {
                if least + MARGIN < at && at < most - MARGIN {
                    self.reach(encoder, axis, at);
                }
            }
        }
    }

    fn reach(&mut self, encoder: &Encoder, axis: usize, at: f64) {
        let is_neither_level = encoder.axes.roles[axis] == Role::Pair && (at - MARK).abs() < MARGIN;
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
                let (least, most) = old.reached_range(column, extent);
                self.narrow(column, least, most);
            }
        }
        if let Scales::Linear(linear) = &mut self.scales {
            linear.derive(&self.seen);
        }
        match sample {
            Some(sample) => self.fit_columns(sample, true),
            None => self.redraw_columns(),
        }
        let rescaling = (!self.is_fixed()).then(|| Rescaling::between(&old, self));
        if let Some(sample) = sample {
            self.reset_spread();
            self.measure(sample, &mut Monitor::silent())?;
        } else if let (Some(spread), Some(rescaling)) = (&mut self.spread, &rescaling) {
            spread.follow(rescaling);
        }
        Ok(EncoderChange { rescaling, ..EncoderChange::default() })
    }

    /// The part of a column's range that lies between two coordinates.
    fn reached_range(&self, column: usize, (low, high): (f64, f64)) -> (f64, f64) {
        if low > high {
            // No category uses the column, so any constant will do.
            let constant = if self.is_fixed() { self.decode(column, 0.0) } else { 0.0 };
            return (constant, constant);
        }
        let (mut least, mut most) = (self.seen.least[column], self.seen.most[column]);
        if low > self.coordinate(column, least, true) + MARGIN {
            least = self.decode(column, low).clamp(least, most);
        }
        if high < self.coordinate(column, most, true) - MARGIN {
            most = self.decode(column, high).clamp(least, most);
        }
        (least, most)
    }

    fn narrow(&mut self, column: usize, least: f64, most: f64) {
        if let Scales::Linear(linear) = &mut self.scales
            && !linear.is_fixed
            && (least, most) != (self.seen.least[column], self.seen.most[column])
        {
            linear.low[column] = least;
            linear.high[column] = most;
        }
        self.seen.least[column] = least;
        self.seen.most[column] = most;
        let median = &mut Arc::make_mut(&mut self.medians)[column];
        *median = median.clamp(least, most);
    }

    /// Moves each knot and median a little, since it may be a forgotten row's value.
    fn redraw_columns(&mut self) {
        let steps = REDRAWN_SEGMENTS as f64;
        for column in 0..self.width() {
            if !self.axes.has(column, Role::Number) {
                continue;
            }
            let (least, most) = (self.seen.least[column], self.seen.most[column]);
            if let Scales::Robust(curves) = &mut self.scales {
                let curve = &mut Arc::make_mut(curves)[column];
                *curve = curve.redrawn(least, most);
            }
            if !self.medians[column].is_nan() {
                let at = self.coordinate(column, self.medians[column], true);
                let median = self.decode(column, (at * steps).round() / steps).clamp(least, most);
                Arc::make_mut(&mut self.medians)[column] = median;
            }
        }
    }

    /// Gives up the names of the levels that are not `reached`. Their axes have to stay, since
    /// categories are stored by them.
    pub fn unname_levels(&mut self, reached: &Extents) {
        for ((column, role), &(least, most)) in self.axes.iter().zip(&reached.0) {
            let Some(levels) = Arc::make_mut(&mut self.vocabulary).0.get_mut(&column) else {
                continue;
            };
            if role == Role::Pair && least > 1.0 - MARGIN {
                levels.forget(0);
            }
            match role {
                Role::Pair if most < MARGIN => levels.forget(1),
                Role::Level(level) if most < MARGIN => levels.forget(level.into()),
                _ => {}
            }
        }
    }
}
