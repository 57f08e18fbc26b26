//! Rows that are typical of each column taken alone. They are made up from its scale or its levels.

use super::Encoder;
use super::column::Column;
use crate::numeric::random::{draw, splitmix64};

impl Encoder {
    /// Translated rows, in which each feature's values are spread evenly along its axis.
    pub fn typical_rows(&self, count: usize, seed: u64) -> Vec<f64> {
        let mut rows = vec![f64::NAN; count * self.width()];
        for feature in (0..self.n_features()).filter(|&feature| !self.ranges.is_empty(feature)) {
            let places = draw(count, count, splitmix64(!seed, feature as u64));
            for (row, place) in rows.chunks_exact_mut(self.width()).zip(places) {
                row[feature] = self.typical_value(feature, (place as f64 + 0.5) / count as f64);
            }
        }
        for row in rows.chunks_exact_mut(self.width()) {
            self.fill_parts(row);
        }
        rows
    }

    fn typical_value(&self, column: usize, share: f64) -> f64 {
        match &self.columns[column] {
            Column::Levels(levels) => (share * levels.labels().len() as f64).floor(),
            Column::Numbers(numbers) => {
                let seen = self.ranges.get(column);
                let value = numbers.value_at(share).clamp(seen.least, seen.most);
                if self.ranges.are_whole(column) { value.round() } else { value }
            }
        }
    }

    /// Copies a feature, with any parts that it has, from one translated row to another.
    pub fn copy_feature(&self, feature: usize, from: &[f64], to: &mut [f64]) {
        to[feature] = from[feature];
        for part in (self.n_features()..self.width()).filter(|&it| self.feature_of(it) == feature) {
            to[part] = from[part];
        }
    }
}
