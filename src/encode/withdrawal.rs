//! Taking out of an encoder what only some forgotten rows had shown it.

use std::sync::Arc;

use super::axes::Role;
use super::motion::Rescaling;
use super::view::View;
use super::{Encoder, Revision, Scales};
use crate::data::rows::Rows;
use crate::error::Result;
use crate::geometry::layer::{Layer, Quantity};
use crate::support::monitor::Monitor;
use crate::tensors::Values;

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
            x.iter().enumerate().for_each(|(axis, &at)| extents.reach(axis, at));
        }
        extents
    }

    /// Takes in the corners and the centres of a network's categories.
    pub fn include(&mut self, layer: &Layer, view: &View) {
        for (_, quantity, tensor) in &layer.fields {
            if let (
                Quantity::Position | Quantity::Lower | Quantity::Upper,
                Values::Floats(values),
            ) = (quantity, &tensor.values)
            {
                for (at, (&axis, scale)) in
                    values.iter().zip(view.axes.iter().zip(&view.scales).cycle())
                {
                    self.reach(axis, at / scale);
                }
            }
        }
    }

    fn reach(&mut self, axis: usize, at: f64) {
        let (least, most) = self.0[axis];
        self.0[axis] = (least.min(at), most.max(at));
    }
}

impl Encoder {
    /// Gives up the ends of ranges that the model reached `before` but not `after`.
    /// Robust scales are fitted to what is left of the `sample`.
    pub fn withdraw(
        &mut self,
        before: &Extents,
        after: &Extents,
        sample: Rows,
    ) -> Result<Revision> {
        let old = self.clone();
        for ((column, role), (before, after)) in old.axes.iter().zip(before.0.iter().zip(&after.0))
        {
            let (has_risen, has_fallen) =
                (after.0 > before.0 + MARGIN, after.1 < before.1 - MARGIN);
            if role == Role::Number && after.0 <= after.1 {
                let (least, most) = (old.seen.least[column], old.seen.most[column]);
                let value = |at: f64| old.decode(column, at).clamp(least, most);
                let least = if has_risen { value(after.0) } else { least };
                self.narrow(
                    column,
                    least,
                    if has_fallen { value(after.1).max(least) } else { most },
                );
            }
        }
        match &mut self.scales {
            Scales::Linear(linear) => linear.derive(&self.seen),
            Scales::Robust(_) => self.fit_columns(sample, true),
        }
        let rescaling = (!self.is_fixed()).then(|| Rescaling::between(&old, self));
        if self.is_adaptive() {
            self.reset_spread();
            self.measure(sample, &mut Monitor::silent())?;
        } else {
            self.spread
                .iter_mut()
                .zip(&rescaling)
                .for_each(|(spread, motion)| spread.follow(motion));
        }
        Ok(Revision { rescaling, ..Revision::default() })
    }

    fn narrow(&mut self, column: usize, least: f64, most: f64) {
        if let Scales::Linear(linear) = &mut self.scales
            && !linear.is_fixed
            && (least, most) != (self.seen.least[column], self.seen.most[column])
        {
            (linear.low[column], linear.high[column]) = (least, most);
        }
        (self.seen.least[column], self.seen.most[column]) = (least, most);
        let median = &mut Arc::make_mut(&mut self.medians)[column];
        *median = median.clamp(least, most);
    }

    /// Gives up the names of the levels that the model held `before` but not `after`. Their axes
    /// have to stay, since categories are stored by them.
    pub fn unname_levels(&mut self, before: &Extents, after: &Extents) {
        for ((column, role), (before, after)) in self.axes.iter().zip(before.0.iter().zip(&after.0))
        {
            let level = match role {
                Role::Level(level) if after.1 < MARGIN && before.1 >= MARGIN => level.into(),
                Role::Pair if after.1 < MARGIN && before.1 >= MARGIN => 1,
                Role::Pair if after.0 > 1.0 - MARGIN && before.0 <= 1.0 - MARGIN => 0,
                _ => continue,
            };
            if let Some(levels) = Arc::make_mut(&mut self.vocabulary).0.get_mut(&column) {
                levels.labels[level] = format!("(forgotten {level})").into();
            }
        }
    }
}
