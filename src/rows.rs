//! Borrowed tables of input.

use crate::error::{Error, Result, require};

/// Rows of equal width, one after another in memory.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    values: &'a [f64],
    width: usize,
}

impl<'a> Rows<'a> {
    /// Views `values` as rows of `width` numbers.
    pub fn new(values: &'a [f64], width: usize) -> Result<Self> {
        require!(
            width > 0 && !values.is_empty() && values.len().is_multiple_of(width),
            "{} values do not make one or more rows of {width}",
            values.len()
        );
        Ok(Self { values, width })
    }

    /// How many rows there are.
    pub fn count(&self) -> usize {
        self.values.len() / self.width
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub(crate) fn get(&self, row: usize) -> &'a [f64] {
        &self.values[row * self.width..][..self.width]
    }

    /// Runs of rows that take about a millisecond to read, for passes too quick to tick each row.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = Self> {
        let width = self.width;
        self.values
            .chunks((1usize << 18).next_multiple_of(width))
            .map(move |values| Self { values, width })
    }

    pub(crate) fn iter(&self) -> std::slice::ChunksExact<'a, f64> {
        self.values.chunks_exact(self.width)
    }
}

/// What training rows are to be mapped to.
#[derive(Clone, Copy)]
pub enum Targets<'a> {
    /// Nothing, for a clusterer.
    None,
    /// A class for each row, below the model's number of classes.
    Classes(&'a [usize]),
    /// Real outputs for each row, for a regressor.
    Values(Rows<'a>),
}

/// The columns that a table must have, and what to call them in an error.
#[derive(Clone, Copy)]
pub(crate) struct Columns<'a> {
    pub table: &'static str,
    pub width: usize,
    pub names: Option<&'a [String]>,
}

impl Columns<'_> {
    pub fn name(&self, column: usize) -> String {
        match self.names.and_then(|names| names.get(column)) {
            Some(name) => format!("column {name:?} of {}", self.table),
            None => format!("column {column} of {}", self.table),
        }
    }

    /// Refuses rows of another width, or with a value that is not finite.
    pub fn check(&self, rows: Rows) -> Result<()> {
        let Self { table, width, .. } = self;
        require!(
            rows.width == *width,
            "{table} has {} columns, but the model expects {width}",
            rows.width
        );
        // Without an early exit the test is vectorised.
        if rows.values.iter().fold(true, |finite, value| finite & (value.abs() < f64::INFINITY)) {
            return Ok(());
        }
        let at = rows.values.iter().position(|value| !value.is_finite()).unwrap_or(0);
        let kind = if rows.values[at].is_nan() { "NaN" } else { "infinity" };
        Err(Error::Invalid(format!(
            "{} has {kind} in row {}; every value must be finite, so impute or drop it first",
            self.name(at % width),
            at / width
        )))
    }
}
