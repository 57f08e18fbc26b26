//! Borrowed tables of input.

use crate::error::{Result, require};

/// Rows of equal width, one after another in memory.
#[derive(Clone, Copy, Debug)]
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

    /// The same for values that are known to fit.
    #[inline]
    pub(crate) fn of(values: &'a [f64], width: usize) -> Self {
        Self { values, width }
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
        Self::of(&self.values[first * self.width..][..count * self.width], self.width)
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
