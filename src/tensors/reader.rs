//! Taking tensors out of a file that may hold anything.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::{Tensor, Values};
use crate::error::{Error, Result};
use crate::limits::MAX_COUNT;

pub(crate) const ANY_COUNT: u64 = MAX_COUNT as u64;
pub(crate) const FINITE: RangeInclusive<f64> = f64::MIN..=f64::MAX;
/// Coordinates, with room for the logarithmic tails beyond 0 and 1.
pub(crate) const SCALED: RangeInclusive<f64> = -1e3..=1e3;

pub(crate) fn inconsistent(name: &str) -> Error {
    Error::Damaged(format!("{name:?} is missing or does not fit the rest of the model"))
}

/// Refuses the file, naming a tensor, unless the condition holds.
pub(crate) fn consistent(condition: bool, name: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(inconsistent(name)) }
}

/// Tensors by name. Reading takes a tensor out, and checks its shape and range.
pub(crate) struct Reader {
    prefix: String,
    tensors: BTreeMap<String, Tensor>,
}

impl Reader {
    pub fn new(tensors: BTreeMap<String, Tensor>) -> Self {
        Self { prefix: String::new(), tensors }
    }

    /// Has `read` read the tensors whose names begin with `section.`.
    pub fn section<T>(&mut self, section: &str, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.prefix.len();
        self.prefix += &format!("{section}.");
        let result = read(self);
        self.prefix.truncate(outer);
        result
    }

    pub fn has(&self, name: &str) -> bool {
        self.rows(name).is_ok()
    }

    /// Values that are finite or missing.
    pub fn cells(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f64>> {
        match self.take(name, shape) {
            Some(Values::Floats(values)) if !values.iter().any(|v| v.is_infinite()) => Ok(values),
            _ => Err(inconsistent(name)),
        }
    }

    /// The length of a tensor's first dimension.
    pub fn rows(&self, name: &str) -> Result<usize> {
        let tensor = self.tensors.get(&format!("{}{name}", self.prefix));
        tensor.and_then(|tensor| tensor.shape.first().copied()).ok_or_else(|| inconsistent(name))
    }

    pub fn floats(
        &mut self,
        name: &str,
        shape: &[usize],
        range: RangeInclusive<f64>,
    ) -> Result<Vec<f64>> {
        match self.take(name, shape) {
            Some(Values::Floats(values)) if values.iter().all(|v| range.contains(v)) => Ok(values),
            _ => Err(inconsistent(name)),
        }
    }

    /// Counts that are all below `end`.
    pub fn counts(&mut self, name: &str, shape: &[usize], end: u64) -> Result<Vec<u64>> {
        match self.take(name, shape) {
            Some(Values::Counts(values)) if values.iter().all(|&v| v < end) => Ok(values),
            _ => Err(inconsistent(name)),
        }
    }

    /// A list of any length, of indices that are all below `end`.
    pub fn indices(&mut self, name: &str, end: usize) -> Result<Vec<usize>> {
        let counts = self.counts(name, &[self.rows(name)?], end as u64)?;
        Ok(counts.into_iter().map(|index| index as usize).collect())
    }

    pub fn float(&mut self, name: &str, range: RangeInclusive<f64>) -> Result<f64> {
        Ok(self.floats(name, &[], range)?[0])
    }

    pub fn count(&mut self, name: &str) -> Result<u64> {
        Ok(self.counts(name, &[], ANY_COUNT)?[0])
    }

    fn take(&mut self, name: &str, shape: &[usize]) -> Option<Values> {
        let tensor = self.tensors.remove(&format!("{}{name}", self.prefix))?;
        (tensor.shape == shape).then_some(tensor.values)
    }
}
