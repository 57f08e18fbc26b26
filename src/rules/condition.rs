//! What a rule can ask of one column, in the data's own units.

use serde::Serialize;

use crate::data::format::{Format, SECONDS_PER_DAY, SECONDS_PER_HOUR};
use crate::encode::MAX_LEVELS;

/// The bit of [`Test::Among`] for all the levels that the model does not tell apart.
pub(crate) const OTHER_BIT: usize = MAX_LEVELS;

/// A test of one column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Condition {
    /// The column's place among [`Model::column_names`](crate::Model::column_names).
    pub column: usize,
    /// What a value must pass.
    pub test: Test,
    /// Whether a missing value passes.
    pub takes_gaps: bool,
}

/// What a value that is not missing must pass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    /// A number up to this.
    AtMost(f64),
    /// A number above this.
    Above(f64),
    /// Bit k is set if the k-th of [`Model::levels`](crate::Model::levels) passes, and bit 30 if
    /// any level passes that is none of them.
    Among(u32),
    /// Every number passes, or none does.
    Any(bool),
}

impl Condition {
    #[inline]
    pub(super) fn holds(&self, row: &[f64]) -> bool {
        let value = row[self.column];
        match self.test {
            _ if value.is_nan() => self.takes_gaps,
            Test::AtMost(bound) => value <= bound,
            Test::Above(bound) => value > bound,
            Test::Among(levels) => levels >> level_bit(value) & 1 == 1,
            Test::Any(passes) => passes,
        }
    }
}

/// The bit of a translated level.
pub(super) fn level_bit(code: f64) -> usize {
    if code < 0.0 { OTHER_BIT } else { (code as usize).min(OTHER_BIT) }
}

/// The threshold that is at least `low` and below `high`, and is shortest to write in a format.
pub(super) fn threshold_between(low: f64, high: f64, format: &Format) -> f64 {
    if format.is_temporal() {
        for unit in [SECONDS_PER_DAY, SECONDS_PER_HOUR, 60.0, 1.0] {
            let middle = (low / 2.0 + high / 2.0) / unit;
            let nearby = [middle.floor() * unit, middle.ceil() * unit];
            if let Some(round) = nearby.into_iter().find(|round| (low..high).contains(round)) {
                return round;
            }
        }
    }
    match format {
        Format::Ordered(_) => ((low + high - 1.0) / 2.0).floor(),
        _ => shortest_between(low, high),
    }
}

/// The number with the fewest digits that is at least `low` and below `high`.
fn shortest_between(low: f64, high: f64) -> f64 {
    let rounded = |digits: usize| {
        [low / 2.0 + high / 2.0, low]
            .map(|value| format!("{value:.digits$e}").parse().unwrap_or(low))
    };
    let mut tries = [0.0].into_iter().chain((0..17).flat_map(rounded));
    // A reader who holds the column as `f32` rounds the threshold too, and 0.8 is then not below
    // the value that prints as 0.8.
    let is_single = |value: f64| f64::from(value as f32) == value;
    let is_clear = |value: f64| !(is_single(low) && is_single(high)) || value as f32 != high as f32;
    tries.find(|&value| (low..high).contains(&value) && is_clear(value)).unwrap_or(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_has_no_more_digits_than_it_needs() {
        for (low, high, expected) in [
            (5.0, 6.0, 5.0),
            (5.93, 6.2, 6.0),
            (-0.3, 0.2, 0.0),
            (0.1234, 0.1261, 0.125),
            (17_500.0, 23_000.0, 20_000.0),
            (0.7f32.into(), 0.8f32.into(), 0.7),
            (0.3, 0.3f64.next_up(), 0.3),
        ] {
            assert_eq!(shortest_between(low, high), expected);
        }
    }
}
