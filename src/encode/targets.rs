//! The scale of a regressor's targets: straight, but for empty stretches.

use super::column::{Column, Numbers, Scale};
use super::curve::Curve;
use super::stretches::Runs;
use super::weights::Weighting;
use super::{Encoder, EncoderChange, Scaling};
use crate::data::rows::Rows;
use crate::error::Result;
use crate::support::monitor::Monitor;

/// A stream's first few targets have long steps by chance, so a stretch must be far longer.
const STRETCH_RATIO: f64 = 10.0;

impl Encoder {
    /// An encoder whose scales [`Encoder::include_targets`] keeps wild values from squeezing.
    pub fn robust_for_targets(width: usize) -> Self {
        let column = Column::Numbers(Numbers::new(Scale::Robust(Curve::straight(0.0, 0.0))));
        Self::of(Scaling::Robust { ranks_all: false }, vec![column; width], Weighting::Equal)
    }

    /// Takes in more targets. `edges` gives the coordinates that stand for a column's earlier ones.
    pub fn include_targets(
        &mut self,
        targets: Rows,
        edges: impl Fn(usize) -> Vec<f64>,
    ) -> Result<EncoderChange> {
        let describe = |column| format!("column {column} of y");
        let before = self.clone();
        let change = self.include(targets, describe, &mut Monitor::silent())?;
        let mut has_changed = false;
        for column in 0..self.width() {
            let Some(curve) = before.columns[column].curve() else { return Ok(change) };
            let seen = self.ranges.get(column);
            // With more than two knots it has stretches, which a new target may fall into.
            if seen == before.ranges.get(column) && curve.knots.len() <= 2 {
                continue;
            }
            let earlier = edges(column).into_iter().map(|at| curve.invert(at).0);
            let knots = curve.values().filter(|_| !before.ranges.is_empty(column));
            let values = targets.present(column).chain(earlier).chain(knots);
            let mut sorted: Vec<f64> = values.map(|it| it.clamp(seen.least, seen.most)).collect();
            sorted.sort_unstable_by(f64::total_cmp);
            let fitted = match Runs::find(&sorted, seen.least, seen.most, STRETCH_RATIO) {
                Some(runs) => runs.reopened(&Curve::straight(0.0, runs.closed(seen.most))),
                None => Curve::straight(seen.least, seen.most),
            };
            has_changed |= fitted != *curve;
            self.set_scale(column, Scale::Robust(fitted));
        }
        Ok(if has_changed { self.rescaled_from(&before) } else { change })
    }
}
