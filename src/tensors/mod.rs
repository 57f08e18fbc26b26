//! Named arrays, in which a model writes down what it has learned.

mod reader;
mod writer;

pub(crate) use reader::{ANY_COUNT, FINITE, Reader, SCALED, consistent, inconsistent};
pub(crate) use writer::{Entry, Writer};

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

impl Tensor {
    pub(crate) fn floats(shape: &[usize], values: impl IntoIterator<Item = f64>) -> Self {
        Self { shape: shape.to_vec(), values: Values::Floats(values.into_iter().collect()) }
    }

    pub(crate) fn counts(shape: &[usize], values: impl IntoIterator<Item = u64>) -> Self {
        Self { shape: shape.to_vec(), values: Values::Counts(values.into_iter().collect()) }
    }

    /// Its entries, or none if they are counts.
    pub(crate) fn as_floats(&self) -> &[f64] {
        if let Values::Floats(values) = &self.values { values } else { &[] }
    }
}
