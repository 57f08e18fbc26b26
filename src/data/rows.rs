//! Borrowed tables of input.

use std::ops::RangeInclusive;

use super::format::Format;
use super::labels::Label;
use crate::error::{Result, require};

/// What a row's weight may be, unless it is 0.
pub(crate) const WEIGHTS: RangeInclusive<f64> = f64::MIN_POSITIVE..=1e100;

/// Rows of equal width, one after another in memory. NaN is a missing value.
///
/// For rows with text, see [`Table`](crate::Table).
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    values: &'a [f64],
    width: usize,
    types: &'a ColumnTypes,
    weights: Option<&'a [f64]>,
}

/// The columns of a batch that are not plain numbers. Both lists are by rising column.
#[derive(Clone, Debug, Default)]
pub(crate) struct ColumnTypes {
    /// Those whose values are places in a list of levels.
    pub coded: Vec<CodedColumn>,
    /// Those whose numbers are booleans or seconds.
    pub formats: Vec<(usize, Format)>,
}

static ALL_PLAIN: ColumnTypes = ColumnTypes { coded: Vec::new(), formats: Vec::new() };

/// A column of text or categories within one batch of rows.
#[derive(Clone, Debug)]
pub(crate) struct CodedColumn {
    pub column: usize,
    pub levels: Vec<Label>,
    pub kind: LevelKind,
}

/// What the type of a column says of its levels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LevelKind {
    /// Nothing. They may be meant as numbers or dates.
    Text,
    /// They are categories, whatever they look like.
    Declared,
    /// They are all the categories that there are, in order.
    Ordered,
}

impl<'a> Rows<'a> {
    /// Views `values` as rows of `width` numbers.
    pub fn new(values: &'a [f64], width: usize) -> Result<Self> {
        require!(
            width > 0 && !values.is_empty() && values.len().is_multiple_of(width),
            "{} values do not make one or more rows of {width}",
            values.len()
        );
        Ok(Self::of(values, width))
    }

    /// The same for values that are known to fit.
    #[inline]
    pub(crate) fn of(values: &'a [f64], width: usize) -> Self {
        Self { values, width, types: &ALL_PLAIN, weights: None }
    }

    /// The same rows, with types for some columns.
    pub(crate) fn with_types(self, types: &'a ColumnTypes) -> Result<Self> {
        let ColumnTypes { coded, formats } = types;
        require!(
            formats.is_sorted_by(|a, b| a.0 < b.0) && formats.iter().all(|it| it.0 < self.width),
            "the formats do not fit the rows"
        );
        if coded.is_empty() {
            return Ok(Self { types, ..self });
        }
        let is_code = |value: f64, coded: &CodedColumn| {
            value.is_nan() || (value >= 0.0 && (value as usize) < coded.levels.len())
        };
        require!(
            coded.is_sorted_by(|a, b| a.column < b.column)
                && coded.iter().all(|coded| coded.column < self.width)
                && self
                    .iter()
                    .all(|row| coded.iter().all(|coded| is_code(row[coded.column], coded))),
            "the levels do not fit the rows"
        );
        Ok(Self { types, ..self })
    }

    /// The same rows with a weight for each, for the models that can learn by weights. A row of
    /// weight 2 counts as two such rows, and one of weight 0 is left out.
    pub fn weighted(self, weights: &'a [f64]) -> Result<Self> {
        let count = self.count();
        require!(
            weights.len() == count,
            "X has {count} rows, but sample_weight has {}",
            weights.len()
        );
        for (row, weight) in weights.iter().enumerate() {
            require!(
                *weight == 0.0 || WEIGHTS.contains(weight),
                "sample_weight must have numbers from 0 to 1e100, and row {row} has {}",
                if weight.is_nan() { "a missing value".to_owned() } else { format!("{weight:?}") }
            );
        }
        Ok(Self { weights: Some(weights), ..self })
    }

    pub(crate) fn weights(&self) -> Option<&'a [f64]> {
        self.weights
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// Each row's weight over the mean weight.
    pub(crate) fn relative_weights(&self) -> Vec<f64> {
        let weights = (0..self.count()).map(|row| self.weight(row));
        let mean = weights.clone().sum::<f64>() / self.count() as f64;
        weights.map(|weight| weight / mean).collect()
    }

    /// Other rows with the same columns.
    pub(crate) fn with_values(self, values: &'a [f64], weights: Option<&'a [f64]>) -> Self {
        Self { values, weights, ..self }
    }

    pub(crate) fn types(&self) -> &'a ColumnTypes {
        self.types
    }

    pub(crate) fn levels_of(&self, column: usize) -> Option<&'a CodedColumn> {
        let coded = &self.types.coded;
        Some(&coded[coded.binary_search_by_key(&column, |coded| coded.column).ok()?])
    }

    /// What the numbers of a column that has no levels stand for.
    pub(crate) fn format_of(&self, column: usize) -> &'a Format {
        let formats = &self.types.formats;
        let place = formats.binary_search_by_key(&column, |(column, _)| *column);
        place.map_or(&Format::Plain, |place| &formats[place].1)
    }

    /// The values of a column that are not missing.
    pub(crate) fn present(&self, column: usize) -> impl Iterator<Item = f64> + use<'a> {
        self.iter().map(move |row| row[column]).filter(|value| !value.is_nan())
    }

    /// How many rows there are.
    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn values(&self) -> &'a [f64] {
        self.values
    }

    pub(crate) fn slice(&self, first: usize, count: usize) -> Self {
        let values = &self.values[first * self.width..][..count * self.width];
        self.with_values(values, self.weights.map(|weights| &weights[first..][..count]))
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> &'a [f64] {
        &self.values[row * self.width..][..self.width]
    }

    /// Runs of rows that fit the cache, for passes too quick to tick each row.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = Self> {
        let width = self.width;
        self.values
            .chunks((1usize << 14).next_multiple_of(width))
            .map(move |values| Self::of(values, width))
    }

    pub(crate) fn iter(&self) -> std::slice::ChunksExact<'a, f64> {
        self.values.chunks_exact(self.width)
    }
}
