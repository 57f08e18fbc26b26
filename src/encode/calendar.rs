//! The parts of a timestamp. Under robust scales each is a column of the encoder, with a weight of
//! its own. They come after the user's columns.

use std::sync::Arc;

use super::Encoder;
use super::column::{Column, Numbers, Scale};
use super::curve::Curve;
use crate::data::format::{Format, SECONDS_PER_DAY, date_and_time};
use crate::data::{columns::Columns, labels::Label, rows::Rows};

const PARTS: [&str; 3] = ["hour", "weekday", "day_of_year"];
/// How long each takes to come round.
const PERIOD_DAYS: [f64; 3] = [1.0, 7.0, 365.0];
const HOUR: usize = 0;
const WEEKDAY: usize = 1;
const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

impl Encoder {
    /// The number of the user's columns.
    pub fn n_features(&self) -> usize {
        self.width() - PARTS.len() * self.timestamps.len()
    }

    /// The user's column that a column of the encoder is, or is a part of.
    pub fn feature_of(&self, column: usize) -> usize {
        column
            .checked_sub(self.n_features())
            .map_or(column, |part| self.timestamps[part / PARTS.len()])
    }

    /// The name of each of its columns, such as `hour(at)`. A feature without one is `x0`, and so on.
    pub fn column_names(&self, features: &Columns) -> Vec<String> {
        let name = |feature: usize| match features.names() {
            Some(names) => names[feature].clone(),
            None => format!("x{feature}"),
        };
        let mut names: Vec<String> = (0..self.n_features()).map(name).collect();
        for &feature in self.timestamps.iter() {
            names.extend(PARTS.map(|part| format!("{part}({})", name(feature))));
        }
        names
    }

    /// Appends the parts of a column of timestamps. They have been missing so far.
    pub(super) fn add_parts_of(&mut self, feature: usize) {
        let part = |place: usize| {
            let mut numbers = Numbers::new(Scale::Robust(Curve::straight(0.0, 0.0)));
            if place == WEEKDAY {
                numbers.format = Format::Ordered(WEEKDAYS.map(Label::from).to_vec());
            }
            Column::Numbers(numbers)
        };
        self.weighting.add_parts_of(feature, PARTS.len());
        self.insert_columns(self.width(), (0..PARTS.len()).map(part).collect());
        Arc::make_mut(&mut self.timestamps).push(feature);
    }

    /// Fills in the parts of a row whose other columns have been translated.
    pub(super) fn fill_parts(&self, row: &mut [f64]) {
        let (features, parts) = row.split_at_mut(self.n_features());
        for (parts, &feature) in parts.as_chunks_mut().0.iter_mut().zip(self.timestamps.iter()) {
            *parts = parts_of(features[feature]);
        }
    }

    /// Whether a column is a part that has not come round yet. It then only repeats the time, and
    /// would mislead as soon as it starts again.
    pub(super) fn repeats_its_timestamp(&self, column: usize) -> bool {
        let Some(part) = column.checked_sub(self.n_features()) else { return false };
        let seen = self.ranges.get(self.feature_of(column));
        seen.most - seen.least < PERIOD_DAYS[part % PARTS.len()] * SECONDS_PER_DAY
    }

    /// Whether a value lies beyond the training rows only because time has gone on, and has come to
    /// days that training never had. That is not strange.
    pub(super) fn is_later(&self, column: usize, value: f64) -> bool {
        let seen = self.ranges.get(column);
        match column.checked_sub(self.n_features()) {
            Some(part) => part % PARTS.len() != HOUR && (value < seen.least || value > seen.most),
            None => value > seen.most && *self.format(column) == Format::Timestamp,
        }
    }

    /// Whether any of the translated rows has such a value.
    pub fn has_later_times(&self, rows: Rows) -> bool {
        let is_dated = |&column: &usize| *self.format(self.feature_of(column)) == Format::Timestamp;
        let mut columns = (0..self.width()).filter(is_dated);
        columns.any(|column| rows.present(column).any(|value| self.is_later(column, value)))
    }
}

fn parts_of(seconds: f64) -> [f64; PARTS.len()] {
    let Some(at) = date_and_time(seconds) else { return [f64::NAN; PARTS.len()] };
    [at.hour().into(), at.weekday().to_monday_zero_offset().into(), at.day_of_year().into()]
}
