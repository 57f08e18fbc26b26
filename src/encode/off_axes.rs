//! What is strange about a row that its coordinates do not show.

use super::axes::{INDICATOR, Role};
use super::levels::OTHER;
use super::{Coding, Encoder};

/// A row that lies farther off the axes is strange, whatever its coordinates.
pub(crate) const FAMILIAR_OFFSET: f64 = 0.25;
/// A new level is strange in full if the known ones have this many rows each, and not at all with
/// half as many.
const ROWS_PER_LEVEL: f64 = 20.0;
/// A value is *far* if it lies this share of its column's range beyond that range.
const FAR: f64 = 0.25;
/// With so many rows for each column, hardly any ordinary row has a far value.
const ROWS_PER_COLUMN: u64 = 100;

impl Encoder {
    /// How far a translated row lies off the axes, once the encoder has seen so many rows.
    pub fn offset(&self, row: &[f64], rows_seen: u64) -> f64 {
        self.offsets(row, rows_seen).sum()
    }

    /// The same, column by column.
    pub fn offsets(&self, row: &[f64], rows_seen: u64) -> impl Iterator<Item = f64> {
        // Weights say what tells the known classes apart, and a mean over many columns dilutes one.
        // A new fault can show anywhere. Deviations show it already.
        let minds_far_values = !self.is_linear()
            && self.coding != Coding::Deviations
            && self.has_settled_ranges(rows_seen);
        row.iter().enumerate().map(move |(column, &value)| {
            if !self.axes.has(column, Role::Number) {
                return match self.has_numbers(column) {
                    true => self.coordinate(column, value, self.is_later(column, value)).abs(),
                    false => self.offset_of_level(column, value, rows_seen),
                };
            }
            let is_newly_missing = value.is_nan() && self.lacks_axis_for_missing(column);
            if minds_far_values
                && (is_newly_missing || self.far_from(column, value).is_some())
                && !self.is_later(column, value)
                && self.given_weight(column) > 0.0
            {
                return INDICATOR;
            }
            if is_newly_missing { INDICATOR / self.width() as f64 } else { 0.0 }
        })
    }

    /// Whether it has seen enough rows for a far value to mean something.
    pub fn has_settled_ranges(&self, rows_seen: u64) -> bool {
        rows_seen >= ROWS_PER_COLUMN * self.width() as u64
    }

    /// The end of a column's range that a number lies far beyond, if it does.
    pub fn far_from(&self, column: usize, value: f64) -> Option<f64> {
        let seen = self.ranges.get(column);
        let end = value.max(seen.least).min(seen.most);
        let is_far = (value - end).abs() > FAR * (seen.most - seen.least);
        (is_far && self.has_numbers(column)).then_some(end)
    }

    fn offset_of_level(&self, column: usize, value: f64, rows_seen: u64) -> f64 {
        let is_new = value == OTHER && self.ranges.get(column).least > OTHER;
        let Some(levels) = self.columns[column].levels().filter(|_| is_new) else { return 0.0 };
        if levels.is_identifier || self.given_weight(column) == 0.0 {
            return 0.0;
        }
        let rate = levels.len() as f64 / rows_seen as f64;
        (INDICATOR - FAMILIAR_OFFSET * ROWS_PER_LEVEL * rate).max(0.0)
    }
}
