//! The encoder for a model that takes each column as a whole, and not as axes.

use super::Encoder;
use super::axes::Role;
use super::weights::Weighting;

impl Encoder {
    /// Whether a column can tell rows apart in a way that will hold for later ones.
    pub fn is_informative(&self, column: usize) -> bool {
        let is_identifier = self.columns[column].levels().is_some_and(|it| it.is_identifier);
        let varies = self.ranges.get(column).varies() || self.axes.has(column, Role::Missing);
        self.axes.is_used(column)
            && varies
            && !is_identifier
            && !self.repeats_its_timestamp(column)
            && self.given_weight(column) > 0.0
    }

    /// The weight that the user gave a column, or else 1.
    pub fn given_weight(&self, column: usize) -> f64 {
        if let Weighting::Given(weights) = &self.weighting { weights.late[column] } else { 1.0 }
    }

    /// Where a number lies on its column's axis, within what training has shown.
    #[inline]
    pub fn clipped_coordinate(&self, column: usize, value: f64) -> f64 {
        self.coordinate(column, value, true)
    }

    pub fn unclipped_coordinate(&self, column: usize, value: f64) -> f64 {
        self.coordinate(column, value, false)
    }

    /// Whether a column's numbers, if it has any, lie as they did in an `earlier` encoder.
    pub fn has_scale_of(&self, earlier: &Self, column: usize) -> bool {
        self.columns[column].scale() == earlier.columns[column].scale()
    }
}
