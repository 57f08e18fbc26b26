//! The rows that a network learns from.

use crate::error::Result;
use crate::support::monitor::Monitor;

/// Writes the coordinates of the rows with these numbers, one after another.
pub(crate) type RowSource<'a> = &'a (dyn Fn(&[usize], &mut [f64]) + Sync);

/// How many coordinates are read before they are needed, in at most so many rows.
const READ_AHEAD_NUMBERS: usize = 1024;
const READ_AHEAD_ROWS: usize = 32;

/// A regressor's targets for one row or several, in the data's units. Other tasks have none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Outputs<'a> {
    pub values: &'a [f64],
    /// The length of each output's range, by which its errors are measured.
    pub spans: &'a [f64],
}

impl Outputs<'_> {
    #[inline]
    pub fn row(self, row: usize) -> Self {
        let width = self.spans.len();
        Self { values: &self.values[row * width..][..width], ..self }
    }
}

/// One encoded row, with what it is to be mapped to.
#[derive(Clone, Copy)]
pub(crate) struct Example<'a> {
    pub x: &'a [f64],
    pub class: usize,
    pub outputs: Outputs<'a>,
}

/// Rows to learn, in order. They are encoded as they are read, so no copy is kept.
#[derive(Clone, Copy)]
pub(crate) struct TrainingSet<'a> {
    pub source: RowSource<'a>,
    pub dim: usize,
    /// The class of each row of `source`.
    pub classes: &'a [usize],
    pub outputs: Outputs<'a>,
    /// Which of them to learn.
    pub order: &'a [usize],
    pub threads: usize,
}

impl TrainingSet<'_> {
    /// The first row of each class, in the order.
    pub fn first_of_each_class(&self) -> impl Iterator<Item = usize> {
        let mut is_seen = vec![false; self.classes.iter().max().map_or(0, |last| last + 1)];
        let n_classes = is_seen.len();
        let is_first =
            move |&row: &usize| !std::mem::replace(&mut is_seen[self.classes[row]], true);
        self.order.iter().copied().filter(is_first).take(n_classes)
    }

    /// Calls `visit` with each row and its number.
    #[inline]
    pub fn for_each(
        &self,
        monitor: &mut Monitor,
        mut visit: impl FnMut(&[f64], usize) -> Result<()>,
    ) -> Result<()> {
        // Shuffled rows miss the cache. Read several at a time, they wait for memory together.
        let together = (READ_AHEAD_NUMBERS / self.dim).clamp(1, READ_AHEAD_ROWS);
        let mut buffer = vec![0.0; together * self.dim];
        for rows in self.order.chunks(together) {
            // Their classes are only brought into the cache.
            std::hint::black_box(rows.iter().map(|&row| self.classes[row]).max());
            (self.source)(rows, &mut buffer[..rows.len() * self.dim]);
            for (place, &row) in rows.iter().enumerate() {
                visit(&buffer[place * self.dim..][..self.dim], row)?;
                monitor.tick()?;
            }
        }
        Ok(())
    }
}
