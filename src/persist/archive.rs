//! Named arrays: what a model saves, and how it shows its shapes.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use crate::error::{Error, Result};
use crate::limits::MAX_COUNT;

/// The entries of a [`Tensor`], row by row.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Real numbers.
    Floats(Vec<f64>),
    /// Counts and indices.
    Counts(Vec<u64>),
}

/// An array of any number of dimensions.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    /// The length of each dimension; empty for a scalar.
    pub shape: Vec<usize>,
    /// The entries.
    pub values: Values,
}

/// Tensors by name. Reading takes a tensor out, and checks its shape and range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Archive(pub BTreeMap<String, Tensor>);

pub(crate) const ANY_COUNT: u64 = MAX_COUNT as u64;
pub(crate) const FINITE: RangeInclusive<f64> = f64::MIN..=f64::MAX;
/// Scaled coordinates, with room for rounding and for centres that overshoot.
pub(crate) const SCALED: RangeInclusive<f64> = -2.0..=2.0;

pub(crate) fn inconsistent(name: &str) -> Error {
    Error::Damaged(format!("{name:?} is missing or does not fit the rest of the model"))
}

/// Refuses the file, naming a tensor, unless the condition holds.
pub(crate) fn consistent(condition: bool, name: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(inconsistent(name)) }
}

impl Archive {
    pub(crate) fn put_floats(
        &mut self,
        name: &str,
        shape: &[usize],
        values: impl IntoIterator<Item = f64>,
    ) {
        let values = Values::Floats(values.into_iter().collect());
        self.0.insert(name.to_owned(), Tensor { shape: shape.to_vec(), values });
    }

    pub(crate) fn put_counts(
        &mut self,
        name: &str,
        shape: &[usize],
        values: impl IntoIterator<Item = u64>,
    ) {
        let values = Values::Counts(values.into_iter().collect());
        self.0.insert(name.to_owned(), Tensor { shape: shape.to_vec(), values });
    }

    /// The length of a tensor's first dimension.
    pub(crate) fn rows(&self, name: &str) -> Result<usize> {
        let rows = self.0.get(name).and_then(|tensor| tensor.shape.first());
        rows.copied().ok_or_else(|| inconsistent(name))
    }

    fn take(&mut self, name: &str, shape: &[usize]) -> Option<Values> {
        self.0.remove(name).filter(|tensor| tensor.shape == shape).map(|tensor| tensor.values)
    }

    pub(crate) fn floats(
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
    pub(crate) fn counts(&mut self, name: &str, shape: &[usize], end: u64) -> Result<Vec<u64>> {
        match self.take(name, shape) {
            Some(Values::Counts(values)) if values.iter().all(|&v| v < end) => Ok(values),
            _ => Err(inconsistent(name)),
        }
    }

    pub(crate) fn float(&mut self, name: &str, range: RangeInclusive<f64>) -> Result<f64> {
        Ok(self.floats(name, &[], range)?[0])
    }

    pub(crate) fn count(&mut self, name: &str) -> Result<u64> {
        Ok(self.counts(name, &[], ANY_COUNT)?[0])
    }

    /// Adds what `write` writes, with `section.` before each name.
    pub(crate) fn write_section(&mut self, section: &str, write: impl FnOnce(&mut Archive)) {
        let mut inner = Archive::default();
        write(&mut inner);
        self.0.extend(
            inner.0.into_iter().map(|(name, tensor)| (format!("{section}.{name}"), tensor)),
        );
    }

    /// Takes out the tensors of a section, under their names within it.
    pub(crate) fn section(&mut self, section: &str) -> Archive {
        let prefix = format!("{section}.");
        let mut inner = self.0.split_off(&prefix);
        self.0.append(&mut inner.split_off(&format!("{section}/")));
        Archive(inner.into_iter().map(|(name, t)| (name[prefix.len()..].to_owned(), t)).collect())
    }

    /// Appends the rows of each of `other`'s tensors, and keeps the larger of each two scalars.
    pub(crate) fn concatenate(&mut self, other: Archive) -> Result<()> {
        for (name, tail) in other.0 {
            let head = self.0.get_mut(&name).ok_or_else(|| inconsistent(&name))?;
            consistent(head.shape.get(1..) == tail.shape.get(1..), &name)?;
            match (head.shape.first_mut(), &mut head.values, tail.values) {
                (None, Values::Floats(a), Values::Floats(b)) => a[0] = a[0].max(b[0]),
                (None, Values::Counts(a), Values::Counts(b)) => a[0] = a[0].max(b[0]),
                (Some(rows), Values::Floats(a), Values::Floats(b)) => {
                    *rows += tail.shape[0];
                    a.extend(b);
                }
                (Some(rows), Values::Counts(a), Values::Counts(b)) => {
                    *rows += tail.shape[0];
                    a.extend(b);
                }
                _ => return Err(inconsistent(&name)),
            }
        }
        Ok(())
    }
}
